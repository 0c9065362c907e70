"""One equation with a set of parameters for each group of rows. Some of them may be shared."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.design.expression import Program
from linreg_gui.design.expression.operations import Value
from linreg_gui.models.curve.equation import Equation
from linreg_gui.models.curve.residuals import Residuals, triangular
from linreg_gui.optim.damped_solve import RANK_TOLERANCE, column_lengths


class Groups(NamedTuple):
    """The levels of the column that divides the rows."""

    column: str
    values: Floats  # ascending
    labels: tuple[str, ...]

    def select(self, chosen: Flags) -> Groups:
        labels = tuple(self.labels[index] for index in np.flatnonzero(chosen))
        return Groups(self.column, self.values[chosen], labels)

    def of_rows(self, columns: Mapping[str, Floats]) -> Ints:
        """Each row's group. It is arbitrary for a row that is not `known`."""
        return np.searchsorted(self.values[:-1], columns[self.column])

    def known(self, columns: Mapping[str, Floats]) -> Flags:
        """Whether each row belongs to one of these groups."""
        return self.values[self.of_rows(columns)] == columns[self.column]

    def expand(self, parameters: Sequence[str], shared: Flags) -> tuple[list[str], Ints]:
        """Name the coefficients, as in `Km[treated]`, and index them as (groups, parameters)."""
        names, places = list[str](), np.empty((len(self.labels), len(parameters)), dtype=np.intp)
        for index, name in enumerate(parameters):
            own = [name] if shared[index] else [f"{name}[{label}]" for label in self.labels]
            places[:, index] = len(names) + np.arange(len(own))
            names += own
        return names, places


class GroupedEquation(Equation):
    """An equation in the coefficients of all groups. Each row uses those of its own group.

    The programs are those of the `base` equation, so a derivative is in the row's own parameter.
    """

    def __init__(self, base: Equation, groups: Groups, shared: Flags) -> None:
        self.base, self.groups, self.shared = base, groups, shared
        self.expression, self.value, self.first_order = (
            base.expression,
            base.value,
            base.first_order,
        )
        names, self.places = groups.expand(base.parameters, shared)
        self.parameters = tuple(names)
        self.linear = np.unique(self.places[:, base.linear]).tolist()
        self.nonlinear = np.unique(self.places[:, base.nonlinear]).tolist()

    def differentiated(self, column: str) -> GroupedEquation:
        return GroupedEquation(self.base.differentiated(column), self.groups, self.shared)

    def flattened(self, table: Floats) -> Floats:
        """Flatten a (groups, parameters) table to the vector of coefficients."""
        coefficients = np.empty(len(self), dtype=table.dtype)
        coefficients[self.places] = table
        return coefficients

    def row_places(self, columns: Mapping[str, Floats]) -> Ints:
        """(parameters, rows): the coefficient that each row reads for each parameter."""
        return self.places.T[:, self.groups.of_rows(columns)]

    def run(self, program: Program, columns: Mapping[str, Floats], at: Floats) -> list[Value]:
        own = (at[..., places] for places in self.row_places(columns))
        return program({**columns, **dict(zip(self.base.parameters, own, strict=True))})

    def jacobian(self, columns: Mapping[str, Floats], at: Floats) -> Floats:
        slopes = super().jacobian(columns, at)
        jacobian = np.zeros((len(self), slopes.shape[1]))
        np.put_along_axis(jacobian, self.row_places(columns), slopes, axis=0)
        return jacobian


class BlockInverse(NamedTuple):
    """G with GGᵀ the generalised inverse of JᵀJ, stored as blocks for each group."""

    own: Floats  # (groups, own parameters, own parameters)
    coupling: Floats  # (groups, own parameters, shared parameters)
    shared: Floats  # (shared parameters, shared parameters)
    own_ranks: Ints  # (groups,)
    shared_rank: int


@np.errstate(all="ignore")
def inverse_roots(matrices: Floats, lengths: Floats | None = None) -> tuple[Floats, Floats, Ints]:
    """Invert a stack of M: G with GGᵀ a generalised inverse of MᵀM, the orthonormal MG, the rank.

    The rank is judged against the columns' `lengths`, which by default are their own.
    """
    lengths = column_lengths(matrices) if lengths is None else lengths
    left, values, right = np.linalg.svd(matrices / lengths[..., None, :], full_matrices=False)
    kept = values > RANK_TOLERANCE
    roots = right.mT * np.where(kept, 1 / values, 0)[..., None, :] / lengths[..., None]
    roots[lengths < 1e-290] = 0
    return roots, left * kept[..., None, :], kept.sum(axis=-1)


def block_inverse(jacobians: Floats, shared: Flags) -> BlockInverse:
    """Invert (groups, rows, parameters) Jacobians by eliminating each group's own parameters."""
    own, bases, own_ranks = inverse_roots(jacobians[:, :, ~shared])
    common = jacobians[:, :, shared]
    explained = bases.mT @ common
    rows = len(common) * common.shape[1], common.shape[2]
    rest, lengths = (common - bases @ explained).reshape(rows), column_lengths(common.reshape(rows))
    root, _, rank = inverse_roots(rest, lengths)
    return BlockInverse(own, -own @ explained @ root, root, own_ranks, int(rank))


@dataclass(frozen=True, eq=False)
class GroupedResiduals(Residuals):
    """The residuals of all groups, with matrices that are assembled from a block for each."""

    equation: GroupedEquation

    @cached_property
    def groups(self) -> Ints:
        return self.equation.groups.of_rows(self.columns)

    @cached_property
    def _groups_by_size(self) -> list[tuple[Ints, Ints]]:
        """Collect the groups by size: those of each size, and their rows as (groups, size)."""
        sizes, order = np.bincount(self.groups), np.argsort(self.groups, kind="stable")
        starts = sizes.cumsum() - sizes
        alike = (np.flatnonzero(sizes == size) for size in np.unique(sizes[sizes > 0]))
        return [(at, order[starts[at, None] + np.arange(sizes[at[0]])]) for at in alike]

    @np.errstate(all="ignore")
    def blocks(self, at: Floats) -> Floats:
        """Each group's R of √w[∂f/∂(its parameters), y − f], as (groups, p + 1, p + 1)."""
        stack = self.stacked(self.equation.first_order, at).T
        blocks = np.zeros((len(self.equation.places), stack.shape[1], stack.shape[1]))
        for groups, rows in self._groups_by_size:
            blocks[groups] = triangular(stack[rows])
        return blocks

    @np.errstate(all="ignore")
    def assembled(self, blocks: Floats) -> Floats:
        """The whole problem's R from the `blocks`. It is triangular only up to a permutation."""
        equation, size = self.equation, len(self.equation)
        order = np.argsort(np.append(equation.shared, True), kind="stable")
        places = np.pad(equation.places, ((0, 0), (0, 1)), constant_values=size)[:, order]
        blocks, own = triangular(blocks[:, :, order]), int((~equation.shared).sum())
        matrix = np.zeros((size + 1, size + 1))
        matrix[places[:, :own, None], places[:, None]] = blocks[:, :own]
        rest, common = blocks[:, own:, own:], places[0, own:]
        matrix[common[:, None], common] = triangular(rest.reshape(1, -1, len(common)))[0]
        return matrix

    def linearised(self, sets: Floats) -> Floats:
        return np.array([self.assembled(self.blocks(each)) for each in sets])

    @np.errstate(all="ignore")
    def sums(self, at: Floats) -> Floats:
        equation, stack = self.equation, self.stacked(self.equation.first_order, at)
        places, products = equation.row_places(self.columns), stack[:-1] * stack[-1]
        downhill = np.bincount(places.ravel(), products.ravel(), len(equation))
        return np.append(downhill, stack[-1] @ stack[-1])

    @np.errstate(all="ignore")
    def residual_hessian(self, at: Floats, scales: Floats) -> Floats:
        equation, size = self.equation, len(self.equation)
        stack = self.stacked(equation.base.second_order, at)
        first, second = equation.row_places(self.columns)[
            np.array(np.triu_indices(len(equation.base)))
        ]
        upper = np.bincount(
            (first * size + second).ravel(), -(stack[:-1] * stack[-1]).ravel(), size**2
        )
        upper = upper.reshape(size, size)
        return (upper + np.triu(upper, 1).T) * scales * scales[:, None]
