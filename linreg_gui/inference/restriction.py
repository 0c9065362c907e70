"""Wald and likelihood-ratio tests of linear hypotheses about the coefficients."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.passes import over_blocks
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.matrix import Design
from linreg_gui.design.terms import Basis
from linreg_gui.inference.covariance import Covariance
from linreg_gui.linalg.factor import TriangularFactor, norms
from linreg_gui.linalg.triangular import back_substitute, is_upper
from linreg_gui.models.coordinates import for_each_output
from linreg_gui.models.families.family import saturated_loss
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.optim.directions.lbfgs import two_loop

MODELS_PER_PASS = 128
"""The number of restricted models that share each pass over the rows."""

MAX_PASSES = 25

SAMPLE_ROWS = 30_000
"""On five times as many rows, a sample improves each restricted fit's start."""

MIN_ROUGH_CELLS = 1_000_000
"""From this many rows × coefficients, a likelihood-ratio test is computed to three digits."""

DECISIVE = 1000
"""From this rise in the scaled loss on, a p-value of a few degrees of freedom underflows to 0."""

WITHIN = 1e-8
"""A term or curve is nested in a model that reproduces it to this relative error."""


class Significance(NamedTuple):
    """The result of a hypothesis test."""

    method: str  # "F", "Likelihood-ratio χ²" or "Wald χ²"
    statistic: float
    df: int
    residual_df: float  # NaN for χ²
    p_value: float


@dataclass(frozen=True, eq=False)
class Restriction:
    """The linear hypothesis Hb = 0. b is the kept, scaled coefficients, with covariance CCᵀ."""

    estimates: Floats  # Hb at the optimum, (conditions,)
    root: Floats  # HC, (conditions, size)
    design: Callable[[], Design] | None = None  # of the restricted model, should it need a refit

    @property
    def df(self) -> int:
        return len(self.estimates)

    @cached_property
    def _whitened(self) -> tuple[Floats, Floats]:
        """An orthonormal basis of the rows of HC, and Hb whitened to unit covariance."""
        lengths = norms(self.root, axis=1)
        if self.df <= 1 and (lengths > 1e-300).all():
            return self.root.T / lengths, self.estimates / lengths
        directions, triangle = np.linalg.qr((self.root / lengths[:, None]).T)
        if np.count_nonzero(np.abs(triangle.diagonal()) > 1e-13) < self.df:
            return directions, np.full(directions.shape[1], np.nan)
        return directions, np.linalg.solve(triangle.T, self.estimates / lengths)

    def projected(self, z: Floats) -> Floats:
        """The part of a change z in b + Cz that leaves Hb as it is."""
        directions = self._whitened[0]
        return z - directions @ (z @ directions)

    @property
    def step(self) -> Floats:
        """The shortest z for which the hypothesis holds at b + Cz. ‖z‖² is the Wald χ²."""
        return -(self._whitened[0] @ self._whitened[1])


@dataclass(frozen=True, eq=False)
class RestrictionToFew(Restriction):
    """The hypothesis that most coefficients are 0. It works with the few that stay free.

    `estimates` and `root` are the whole of b and of C, which must be invertible.
    """

    free: Sequence[int] = ()

    @property
    def df(self) -> int:
        return len(self.estimates) - len(self.free)

    @cached_property
    def _free_space(self) -> tuple[Floats, Floats]:
        """An orthonormal basis of the z that change only free coefficients, and one valid step."""
        changes = np.zeros((len(self.estimates), 1 + len(self.free)))
        changes[:, 0] = -self.estimates
        changes[self.free] = np.eye(len(self.free), 1 + len(self.free), 1)
        solve = back_substitute if is_upper(self.root) else np.linalg.solve
        steps = np.asarray(solve(self.root, changes), float)
        return np.linalg.qr(steps[:, 1:]).Q, steps[:, 0]

    def projected(self, z: Floats) -> Floats:
        directions = self._free_space[0]
        return directions @ (z @ directions)

    @property
    def step(self) -> Floats:
        return self._free_space[1] - self.projected(self._free_space[1])


def restriction_to(
    problem: TermsProblem, root: Floats, smaller: Basis, values: Mapping[str, Floats]
) -> Restriction | None:
    """The hypothesis that a model with the `smaller` terms is true; `None` if it is not nested."""
    shares = _combinations(problem, smaller, values)
    if shares is None:
        return None
    # In the coordinates of the triangle, the restriction is to the smaller model's columns.
    upper = problem.reduction.upper
    columns = upper @ shares
    directions, sizes, _ = np.linalg.svd(columns / norms(columns).clip(1e-300))
    conditions = directions[:, np.count_nonzero(sizes > 1e-11) :].T @ upper
    conditions = for_each_output(conditions, problem.outputs)
    return Restriction(
        conditions @ problem.best_scaled.ravel()[problem.kept],
        conditions @ root,
        lambda: replace(problem.design, values=values).with_basis(smaller),
    )


def _combinations(
    problem: TermsProblem, smaller: Basis, values: Mapping[str, Floats]
) -> Floats | None:
    """Each smaller term as a combination of the kept terms, as (kept, smaller); else `None`."""
    basis, kept = problem.basis, problem.reduction.kept
    if {term.key for term in smaller.terms} <= {term.key for term in basis.terms}:
        own, theirs = problem.factor.x[:, kept], problem.factor.x @ smaller.conversion(basis)
    else:  # as I(a + b) lies within a + b: only the rows can tell
        both = Basis((*(basis.terms[index] for index in kept), *smaller.terms))
        joint = TriangularFactor(replace(problem.design, values=values).with_basis(both)).x
        own, theirs = joint[:, : len(kept)], joint[:, len(kept) :]
    lengths = norms(own)
    shares = np.linalg.lstsq(own / lengths, theirs, rcond=1e-15)[0] / lengths[:, None]
    return shares if (norms(own @ shares - theirs) <= WITHIN * norms(theirs)).all() else None


def uses_deviance(covariance: Covariance) -> bool:
    """Whether tests compare deviances. For least squares, Wald's test is the same with no refit."""
    return covariance.model_based and not covariance.problem.family.link.is_identity


def root_for_tests(covariance: Covariance) -> Floats:
    """The covariance root C from which to build each `Restriction` for `nested_tests`."""
    return covariance.problem.information_root if uses_deviance(covariance) else covariance.root


def nested_tests(
    covariance: Covariance, pairs: Sequence[tuple[Restriction | None, Restriction]]
) -> list[Significance]:
    """Test each (larger, smaller) pair of nested models. `None` stands for the whole model."""
    dfs = [smaller.df - (larger.df if larger else 0) for larger, smaller in pairs]
    likelihood = uses_deviance(covariance)
    if likelihood:
        tested = (each for pair, df in zip(pairs, dfs, strict=True) if df for each in pair)
        fitted = list(dict.fromkeys(each for each in tested if each and each.df))
        # A difference of two rises needs more digits of each.
        rough = not any(larger and larger.df for larger, _ in pairs)
        found = _deviance_rises(covariance, fitted, rough=rough)
        rises: dict[Restriction | None, float] = dict(zip(fitted, found, strict=True))
        gains = (rises.get(smaller, 0.0) - rises.get(larger, 0.0) for larger, smaller in pairs)
        chi_squared = [gain / covariance.dispersion for gain in gains]
    else:  # the steps are nested projections, so this is the difference of their Wald χ²
        steps = (smaller.step - (larger.step if larger else 0) for larger, smaller in pairs)
        chi_squared = [float(step @ step) for step in steps]
    return [
        significance(covariance, statistic, df, likelihood=likelihood)
        for statistic, df in zip(chi_squared, dfs, strict=True)
    ]


def significance(
    covariance: Covariance, chi_squared: float, df: int, *, likelihood: bool
) -> Significance:
    """The F or χ² test, from Wald's χ² or, by `likelihood`, from the rise in scaled deviance."""
    from scipy import special

    chi_squared = max(chi_squared, 0.0) if df else np.nan
    if covariance.df != np.inf:
        statistic = chi_squared / max(df, 1)
        tail = special.fdtrc(df, covariance.df, statistic)
        return Significance("F", statistic, df, covariance.df, float(tail))
    method = "Likelihood-ratio χ²" if likelihood else "Wald χ²"
    return Significance(method, chi_squared, df, np.nan, float(special.chdtrc(df, chi_squared)))


def _deviance_rises(
    covariance: Covariance, restrictions: Sequence[Restriction], *, rough: bool
) -> list[float]:
    """The rise in deviance under each restriction. Their C must be the information root."""
    problem, rises = covariance.problem, list[float]()
    starts = range(0, len(restrictions), MODELS_PER_PASS)
    for stage, start in enumerate(starts):
        with progress.stage(stage, len(starts)):
            rises += (
                2
                * _restricted_minima(
                    covariance, restrictions[start:][:MODELS_PER_PASS], rough=rough
                )
            ).tolist()
    for place, restriction in enumerate(restrictions):
        if np.isnan(rises[place]) and restriction.design:
            refitted = problem.refit(restriction.design())
            rises[place] = refitted.best_deviance - problem.best_deviance
    return rises


@np.errstate(all="ignore")
def _restricted_minima(
    covariance: Covariance, restrictions: Sequence[Restriction], *, rough: bool
) -> Floats:
    """Minimise the summed loss under each restriction. Returns its rise, or NaN on failure.

    At b + Cz the loss's Hessian is nearly the identity, so BFGS needs few passes and no Hessian.
    It needs no line search either: a step that overshoots is not taken, but its curvature is kept.
    If `rough`, large data needs only three digits of each rise and its p-value.
    """
    problem, design, scale = covariance.problem, covariance.problem.design, covariance.dispersion
    large = len(design) >= 5 * SAMPLE_ROWS
    points = np.array([each.step for each in restrictions])

    def projected(slopes: Floats) -> Floats:
        return np.array([each.projected(g) for each, g in zip(restrictions, slopes, strict=True)])

    if large:  # the sample estimates only the gradient's departure from linearity
        sample = design.subset_design(np.arange(len(design))[sample_rows(len(design), SAMPLE_ROWS)])
        _, slopes = _summed_losses(
            problem, sample, np.vstack((points, points / 1e4, 0 * points[0]))
        )
        far, near = np.split(slopes[:-1] - slopes[-1], 2)
        moves = projected(far - 1e4 * near) * (len(design) / len(sample))
        modest = norms(moves, axis=1) < norms(points, axis=1) / 2
        points = np.where(modest[:, None], points - moves, points)

    def evaluate(trials: Floats, active: Flags) -> tuple[Floats, Floats]:
        values, slopes = np.full(len(trials), np.inf), np.zeros_like(trials)
        values[active], slopes[active] = _summed_losses(problem, design, trials[active])
        return values, projected(slopes)

    floor = problem.best_deviance / 2 + saturated_loss(design, problem.family)
    rounding = 1e-14 * (abs(floor) + problem.observations)
    lowest, active = np.full(len(points), np.nan), np.isfinite(points).all(axis=1)
    values, gradients = evaluate(points, active)
    pairs: list[tuple[Floats, Floats, Floats]] = []
    for _ in range(MAX_PASSES):
        steps = two_loop(gradients, pairs)
        gains = -np.vecdot(gradients, steps) / 2
        rises = values - floor
        tolerances = 1e-10 * rises
        if rough and (large or len(design) * problem.size >= MIN_ROUGH_CELLS):
            tolerances = np.minimum(
                2e-4 * rises, np.where(rises > DECISIVE * scale, np.inf, 2e-4 * scale)
            )
        done = active & np.isfinite(values) & (gains <= tolerances + rounding)
        lowest[done] = (values - gains - floor)[done]
        active &= ~done & np.isfinite(gains) & np.isfinite(values)
        if not active.any():
            break
        new_values, new_gradients = evaluate(points + steps, active)
        # After so large an overshoot, the curvature estimate is useless near the minimum.
        active &= new_values - floor < 10 * (values - floor) + rounding
        changes = new_gradients - gradients
        pairs.append((steps, changes, 1 / np.vecdot(steps, changes)[:, None]))
        taken = active & (new_values <= values + rounding)
        points = np.where(taken[:, None], points + steps, points)
        values = np.where(taken, new_values, values)
        gradients = np.where(taken[:, None], new_gradients, gradients)
    return lowest


def _summed_losses(problem: FittedModel, design: Design, points: Floats) -> tuple[Floats, Floats]:
    """The summed loss and its gradient in z, at each z of (models, size), in one pass."""
    root = problem.with_dropped(problem.information_root)
    scaled = (problem.best_scaled.ravel() + points @ root.T).reshape(-1, len(design.basis))

    def part(rows: slice) -> tuple[Floats, Floats]:
        block, y = design.block(rows), design.y[rows]
        weights = None if design.weights is None else design.weights[rows]
        products = block.predictor(scaled)
        if design.offset is not None:
            products += design.offset[rows]
        totals = np.empty(len(points))
        for model, h in enumerate(products.reshape(-1, *problem.best_scaled.shape[:-1], len(y))):
            values = problem.family.losses_with_slopes(h, y, weights)
            totals[model] = values.sum() if weights is None else values @ weights
        if weights is not None:
            products *= weights
        return totals, block.gradient(products)

    totals, gradients = np.zeros(len(points)), np.zeros_like(scaled)
    if len(points):
        for values, slopes in over_blocks(part, len(design), max(design.width, len(scaled))):
            totals, gradients = totals + values, gradients + slopes
    return totals, gradients.reshape(len(points), len(root)) @ root
