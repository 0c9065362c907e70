"""The least-squares solution, with iterative refinement in 32 digits where it is needed."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from linreg_gui.core import double_double, progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.double_double import Pair
from linreg_gui.design.blocks import CodedRows, TermStorage
from linreg_gui.design.terms import Basis
from linreg_gui.linalg.factor import norms, product_norms
from linreg_gui.linalg.reduction import EPSILON, Reduction
from linreg_gui.linalg.triangular import back_substitute

ALWAYS_REFINE = 20_000
"""Up to this many rows × terms, refinement is cheap enough to use always."""

CACHED_CELLS = 2**14
"""A dozen temporary arrays of this size share the cache."""


class Solution(NamedTuple):
    scaled: Floats  # coefficients of the kept terms
    raw: Floats  # the same in the data's units
    misfit: float  # the residual sum of squares, plus any penalty


def solve(reduction: Reduction, *, refine: bool) -> Solution:
    """Solve the least-squares system. With `refine`, use iterative refinement where needed."""
    centred = back_substitute(reduction.upper, reduction.target)
    scaled = centred.copy()
    scaled[0] += reduction.factor.design.y_centre
    solution = Solution(scaled, reduction.to_raw @ scaled, reduction.misfit)
    if refine and not reduction.penalised and _needs_refinement(reduction, solution, centred):
        return _refined(reduction, solution)
    return solution


def _needs_refinement(reduction: Reduction, solution: Solution, centred: Floats) -> bool:
    """Whether rounding may have left fewer than 11 good digits in a result that matters."""
    factor, root = reduction.factor, reduction.inverse
    rows = len(factor.design)
    if rows * len(centred) <= ALWAYS_REFINE:
        return True
    unit_errors = product_norms(reduction.to_raw, root)
    if factor.design.basis.has_products:  # multiplying out centred powers cancels digits
        first = int(factor.design.basis.intercept)
        spreads = product_norms(factor.conversions[1].T, factor.x[first:].T)
        root_vifs = spreads[reduction.kept] * unit_errors
        if (root_vifs[first:] > 100).any():
            return True
    squares = factor.y.dot(factor.y)
    if solution.misfit < (1e-5 if reduction.by_cholesky else 1e-10) * squares:
        return True
    lengths = norms(reduction.upper)
    size = np.hypot(squares**0.5, np.linalg.norm(lengths * centred))
    # A coefficient that is lost in the noise is judged against that noise.
    noise = 10 * unit_errors * (solution.misfit / rows) ** 0.5
    allowed = 1e-11 * np.maximum(np.abs(solution.raw), noise) / (EPSILON / 2 * size)
    # The Cauchy–Schwarz inequality clears most coefficients without a product of matrices.
    bounds = unit_errors * np.linalg.norm(norms(root, axis=1) * lengths)
    if not len(doubtful := np.flatnonzero(bounds > allowed)):
        return False
    rounding = norms(reduction.to_raw[doubtful] @ root @ root.T * lengths, axis=1)
    return bool((rounding > allowed[doubtful]).any())


def _refined(reduction: Reduction, solution: Solution) -> Solution:
    """Iterative refinement by the corrected semi-normal equations (Björck, 1987)."""
    root = reduction.inverse
    scaled: Pair = solution.scaled, np.zeros_like(solution.scaled)
    misfit, gain = solution.misfit, np.inf
    for _ in range(10):
        gradient, squares = _residuals(reduction, scaled)
        whitened = root.T @ gradient
        previous, gain = gain, float(whitened.dot(whitened))
        if not gain < previous:
            break
        correction = root @ whitened
        scaled = double_double.add(scaled[0], scaled[1] + correction)
        misfit = max(squares - gain, 0.0)
        # The next correction would be smaller by the factor's own relative error.
        change = abs(reduction.to_raw) @ np.abs(correction)
        settled = 1e-8 if reduction.by_cholesky else 1e-13
        if (change <= settled * np.abs(solution.raw)).all() and gain <= 0.1 * squares:
            break
    return Solution(scaled[0], _exactly_raw(reduction, scaled), misfit)


def _residuals(reduction: Reduction, scaled: Pair) -> tuple[Floats, float]:
    """XᵀWr and rᵀWr, from residuals r that have 32 digits."""
    design = reduction.factor.design
    negated = -np.array([reduction.with_dropped(part) for part in scaled])
    size = max(4096, CACHED_CELLS // design.storage.width)
    parts, squares = [], 0.0
    for start in range(0, len(design), size):
        progress.report(start / len(design))
        rows = slice(start, start + size)
        block = _ExactBlock(design.storage, design.part(rows), len(design.y[rows]))
        fitted = block.predictor(negated)
        leading, error = double_double.add(fitted[0], design.y[rows])
        weighted = residual = double_double.add(leading, error + fitted[1])
        if design.weights is not None:
            weighted = double_double.multiply(residual, (design.weights[rows], np.zeros(1)))
        squares += float(weighted[0].dot(residual[0]))
        parts.append(block.gradient(weighted))
    return _sum(parts)[0][reduction.kept], squares


class _ExactBlock:
    """A `TermBlock` in double-double precision. Large categories stay as codes."""

    def __init__(self, storage: TermStorage, values: Mapping[str, Floats], count: int) -> None:
        self._size, places = storage.size, storage.dense_places
        high, low = storage.dense.expand_exactly(values)
        step = max(1, CACHED_CELLS // count)
        slices = (slice(start, start + step) for start in range(0, len(places), step))
        self._dense = [(places[each], (high[each], low[each])) for each in slices]
        self._coded: list[tuple[CodedRows, Pair]] = []  # indicators, and their multiplier
        for rows in storage.coded(values, count):
            high, low = Basis((rows.group.multiplier,)).expand_exactly(values)
            self._coded.append((rows._replace(values=None), (high[0], low[0])))

    def predictor(self, coefficients: Floats) -> Pair:
        """θᵀX, from (2, terms): each coefficient as a pair."""
        parts = []
        for places, terms in self._dense:
            high, low = coefficients[:, places, None]
            parts.append(_dot(terms, (high, low), axis=0))
        for rows, multiplier in self._coded:
            high, low = rows.at_rows(coefficients)
            parts.append(np.array(double_double.multiply(multiplier, (high, low))))
        return _sum(parts)

    def gradient(self, values: Pair) -> Floats:
        """Xv, as (2, terms)."""
        totals = np.empty((2, self._size))
        for places, terms in self._dense:
            totals[:, places] = _dot(terms, values, axis=1)
        for (group, codes, _), multiplier in self._coded:
            products = double_double.multiply(multiplier, values)
            by_cell = np.array(double_double.totals_by(codes, products, math.prod(group.shape)))
            totals[:, group.places] = by_cell[:, group.cells]
        return totals


def _dot(a: Pair, b: Pair, axis: int) -> Floats:
    """The sums of products along an axis, as (2, …): a pair in one array."""
    return np.array(double_double.total(double_double.multiply(a, b), axis))


def _sum(pairs: Iterable[Floats]) -> Pair:
    """Add double-double numbers, each of which is a (2, …) array."""
    high, low = np.stack(list(pairs), axis=1)
    return double_double.total((high, low), axis=0)


def _exactly_raw(reduction: Reduction, scaled: Pair) -> Floats:
    """Convert to raw coefficients in exact fractions, since the conversion cancels many digits."""
    if reduction.expands_into_dropped:
        return reduction.to_raw @ scaled[0]
    basis = reduction.factor.design.basis
    high, low = (reduction.with_dropped(part).tolist() for part in scaled)
    exact = [Fraction(a) + Fraction(b) for a, b in zip(high, low, strict=True)]
    raw = [Fraction(0)] * len(basis)
    for there, here, share in basis.shares_in(basis.raw):
        raw[there] += share * exact[here]
    return np.array(raw, dtype=float)[reduction.kept]
