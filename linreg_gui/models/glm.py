"""Generalised linear models: a sum of terms under any family with a smooth loss."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import over_blocks
from linreg_gui.core.sampling import sample_rows
from linreg_gui.data.limits import MAX_WIDE_CELLS
from linreg_gui.design.blocks import TermBlock
from linreg_gui.linalg.factor import (
    TriangularFactor,
    holds_less_than,
    inverse_root,
    newton_factor_of,
    norms,
)
from linreg_gui.models.composite import Composite
from linreg_gui.models.coordinates import compact, for_each_output, scaling, spread, stacked
from linreg_gui.models.families.family import Dispersion, Family, saturated_loss
from linreg_gui.models.minimise import (
    Minimum,
    Newton,
    chord_steps,
    minimise,
    rough_minimum,
    subsample,
)
from linreg_gui.models.notes import Separation
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.penalties.penalty import Penalty, sparse_among, total_ridge
from linreg_gui.models.predictor import PredictorFunction
from linreg_gui.models.quasi_newton import quasi_newton
from linreg_gui.models.separation import Existence
from linreg_gui.models.solver_problem import Start
from linreg_gui.models.summed_loss import Evaluation, Rows, SummedLoss, dense_block
from linreg_gui.models.terms_problem import TermsProblem, squared_norm
from linreg_gui.optim.directions.newton import solve_positive
from linreg_gui.optim.objective import Capability, Objective, Slice

CELLS_A_STEP = 100_000
"""Batch steps evaluate the full loss once for every this many cells of the design."""

SURFACE_ROWS = 2000

MANY_COEFFICIENTS = 64
"""With more than these, a Hessian costs several gradients, so L-BFGS finds the start."""

MAX_CODED_RIDGE_CONDITION = 1e9
"""Up to this, ridge keeps a large category as codes. Its fit needs no standard errors."""

MIN_RESTART_CELLS = 100_000
"""From this many rows × coefficients, L-BFGS from the optimum is quicker than a new fit."""


class GlmObjective(Objective):
    """The summed loss in the solver's coordinates, divided by the divisor."""

    offers = Capability.SMOOTH | Capability.HESSIAN | Capability.BATCHES | Capability.PROX

    def __init__(
        self,
        total: Callable[[], SummedLoss],
        steepest: Callable[[], Floats],
        *,
        rows: int,
        divisor: float,
        optimum: Floats,
        at_optimum: Evaluation,
        start: Floats,
        at_start: Callable[[], Evaluation],
    ) -> None:
        """`steepest` gives a root of the largest Hessian. The callables are evaluated lazily.

        The default `start` and the optimum are known, so an exact fit makes no further pass.
        """
        self._total, self._steepest_root = total, steepest
        self._start, self._at_start = start, cache(at_start)
        self._divisor, self._best_gradient = divisor, at_optimum.gradient / divisor
        self.rows, self.optimum, self.floor = rows, optimum, at_optimum.loss / divisor
        self.stride = max(1, rows * len(optimum) // CELLS_A_STEP)

    @cached_property
    def total(self) -> SummedLoss:
        """The summed loss as a function of θ."""
        return self._total()

    @cached_property
    def baseline(self) -> float:  # type: ignore[override]
        return max(self._at_start().loss / self._divisor - self.floor, 0.0)

    @cached_property
    def _steepest(self) -> Floats:
        return self._steepest_root() / self._divisor**0.5

    @cached_property
    def safe_alpha(self) -> float:
        return 1 / squared_norm(self._steepest)

    @cached_property
    def coordinate_curvatures(self) -> Floats:
        return norms(self._steepest) ** 2

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        if (theta == self.optimum).all():
            return 0.0, self._best_gradient
        here = self._at_start() if (theta == self._start).all() else self.total.evaluate(theta)
        return here.loss / self._divisor - self.floor, here.gradient / self._divisor

    def batch_gradient(self, theta: Floats, rows: Ints) -> Floats:
        return self.total.part(rows).evaluate(theta).gradient / self._divisor

    def hessian(self, theta: Floats) -> Floats:
        return self.total.evaluate(theta, hessian=True).hessian / self._divisor

    def newton_step(self, theta: Floats, gradient: Floats) -> Floats:
        return solve_positive(self.hessian(theta), gradient)

    def along(self, theta: Floats, direction: Floats) -> Slice:
        total = self.total
        start, move = total.products(theta), total.products(direction)
        penalty_start, penalty_move = total.penalty @ theta, total.penalty @ direction

        @np.errstate(over="ignore", invalid="ignore")
        def h(alpha: float) -> tuple[float, float]:
            def part(rows: slice) -> tuple[float, float]:
                moves = move[..., rows]
                values, slopes, _ = total.derivatives(start[..., rows] + alpha * moves, rows)
                slopes = total.weighted(slopes * moves, rows)
                return float(total.weighted(values, rows).sum()), float(slopes.sum())

            penalty = penalty_start + alpha * penalty_move
            value, slope = float(penalty.dot(penalty)) / 2, float(penalty.dot(penalty_move))
            for block_value, block_slope in over_blocks(part, len(total), 6 * total.outputs):
                value, slope = value + block_value, slope + block_slope
            return value / self._divisor - self.floor, slope / self._divisor

        return h


class GlmProblem(TermsProblem):
    """A generalised linear model, fitted by Newton's method in its own coordinates b."""

    objective_type = GlmObjective
    factor_of = staticmethod(newton_factor_of)

    def __init__(
        self,
        factor: TriangularFactor,
        options: ObjectiveOptions,
        family: Family,
        near: PredictorFunction | None = None,
    ) -> None:
        super().__init__(factor, options, family.under_penalty() if options.penalties else family)
        reduction, standard = self.reduction, self.standard
        if self.outputs == len(self.design.classes):
            # Adding one number to every score changes nothing, so the intercepts' sum is held at 0.
            means = np.tile(self.mean_terms[reduction.kept], self.outputs) * self.basis.intercept
            self.penalty_rows = stacked(
                self.penalty_rows, means * factor.weight**0.5 / self.outputs
            )

        self._sparse = self.sparse_penalty(standard)
        design, self._total = self.design, self._summed_loss()
        self._best = best = self._minimum(near)
        if best.existence is not Existence.FINITE:
            complete = best.existence is Existence.COMPLETE_SEPARATION
            self.no_optimum = Separation(self.family.separation, complete)

        scaled = self._to_scaled @ best.b
        to_raw = self.scaled_to_raw
        optimum = self.adopt(scaled, standard.to_raw @ best.b if self._sparse else to_raw @ scaled)
        self._to_b = self._from_scaled @ self.coordinates.to_scaled
        gradient = best.at.gradient @ self._to_b if self._sparse else np.zeros(self.size)
        smooth = self.objective_type(
            self._for_stepping,
            self._steepest,
            rows=len(design),
            divisor=self.divisor,
            optimum=optimum,
            at_optimum=best.at._replace(gradient=gradient),
            start=self.starting_point("zeros", 0),
            at_start=self._at_start,
        )
        if family.starts_at_null and self.basis.intercept:
            self.start_labels = {"zeros": "Null model", "ones": "Null model + 1"}
        self.objective = self.penalised(smooth)
        if len(design) > SURFACE_ROWS:
            self.surface_rows = SURFACE_ROWS

    def _summed_loss(self) -> SummedLoss:
        """Choose the coordinates b, and return the loss in them."""
        factor, reduction, standard = self.factor, self.reduction, self.standard
        self._mixing: Floats | None = None
        self._to_scaled, self._from_scaled = standard.to_scaled, standard.from_scaled
        to_terms: Floats | None = spread(
            standard.to_scaled, self.kept, self.outputs * len(self.basis)
        )
        limit = MAX_CODED_RIDGE_CONDITION if self.design.storage.groups else factor.max_condition
        if not (factor.well_conditioned or self._sparse or reduction.condition < limit):
            # Orthonormal terms keep the Hessian's condition from being squared.
            size = factor.weight**0.5
            self._mixing, to_terms = reduction.with_dropped(reduction.inverse).T * size, None
            self._to_scaled = for_each_output(reduction.inverse * size, self.outputs)
            self._from_scaled = for_each_output(reduction.upper / size, self.outputs)
        design, penalty = self.design, self.penalty_rows @ self._to_scaled
        return SummedLoss(
            self.family,
            design.block if self._mixing is None else self._mixed_block,
            width=design.width if self._mixing is None else len(self.basis),
            y=design.y,
            weights=design.weights,
            offset=design.offset,
            penalty=compact(penalty) if self._mixing is None and len(penalty) else penalty,
            outputs=self.outputs,
            to_terms=to_terms,
        )

    def _mixed_block(self, rows: Rows) -> TermBlock:
        """The orthonormalised terms of these rows."""
        assert self._mixing is not None
        return dense_block(self.design.block(rows).predictor(self._mixing))

    def _for_stepping(self) -> SummedLoss:
        """The summed loss in the solver's coordinates θ, for stepped runs."""
        total, design = self._total.in_coordinates(self._to_b), self.design
        if self._mixing is not None:
            return total.holding(self._mixing @ design.matrix)
        return total if design.width < len(self.basis) else total.holding(design.matrix)

    @property
    def _constant_fit(self) -> Floats:
        """The intercept of the null model, as (outputs,)."""
        return self.family.constant_fit(self.design) * self.basis.intercept

    def _start(self, near: PredictorFunction | None) -> Floats:
        """The starting b: the optimum of `near` if it is usable, or else the null model."""
        if near and not near.no_optimum and near.best_scaled.size == self.outputs * len(self.basis):
            scaled = near.best_scaled.ravel()[self.kept]
        else:
            scaled = np.outer(self._constant_fit, self.reduction.kept == 0).ravel()
        b = self._from_scaled @ scaled
        if self._sparse and near:
            b[(np.abs(b) < 1e-13 * np.abs(b).max()) & (self._sparse.scales > 0)] = 0
        return b

    @cached_property
    def _start_intercept(self) -> float:
        """The intercept at the default start of a stepped run."""
        return float(self._constant_fit[0]) if self.family.starts_at_null else 0.0

    def starting_point(self, start: Start, seed: int) -> Floats:
        """θ for the `start` setting. With `starts_at_null`, named starts add the null model."""
        theta = super().starting_point(start, seed)
        if isinstance(start, str) and (intercept := self._start_intercept):
            theta = theta + self.coordinates.from_scaled @ (intercept * (self.kept == 0))
        return theta

    def _newton(self, unit: float) -> Newton:
        """The Newton step rule for this problem. Decreases are measured in `unit`s of loss."""
        weights = self.design.weights
        lightest = 1.0 if weights is None else float(weights.min())
        return Newton(unit, self._gram_root() / lightest**0.5, self._sparse)

    def _minimum(self, near: PredictorFunction | None) -> Minimum:
        """Minimise the summed loss, after a cheap warm start if the problem is large."""
        newton, b = self._newton(self.factor.weight), self._start(near)
        total, sample = self._total, subsample(self._total)
        if self._suits_quasi_newton(sample):
            total, sample = self._held_total(), None
            b, _ = quasi_newton(total.evaluate, newton, b, self._inverse_gram_root())
        elif sample and (rough := rough_minimum(sample, newton, b)):
            closer = chord_steps(total.gradient, sample, newton, rough, self._gram_root())
            b = b if closer is None else closer
        return minimise(total, newton, b, finite=bool(self.options.penalties), sample=sample)

    def _gram_root(self) -> Floats:
        """The triangular factor of the terms, in the coordinates b."""
        columns = for_each_output(self.factor.x[:, self.reduction.kept], self.outputs)
        return columns @ self._to_scaled

    def _inverse_gram_root(self) -> Floats:
        """G in the coordinates b, with GGᵀ the inverse of the terms' Gram matrix."""
        return self._from_scaled @ for_each_output(self.reduction.inverse, self.outputs)

    def _suits_quasi_newton(self, sample: SummedLoss | None) -> bool:
        """Whether Hessians are costly, and the sample's is too rough for chord steps."""
        samples_well = sample is not None and len(sample) >= 200 * self.size
        return self.size > MANY_COEFFICIENTS and not (self._sparse or samples_well)

    def _held_total(self) -> SummedLoss:
        """The summed loss with its terms in memory, if they are of a modest size."""
        total = self._total
        if len(total) * total.width > MAX_WIDE_CELLS:
            return total
        return replace(total, terms=total.terms(slice(None)).part)

    @property
    def _linear_in_y(self) -> bool:
        """Whether, at a constant h, the gradient follows from the factor alone."""
        exponential = self.family.dispersion in (Dispersion.FIXED, Dispersion.PEARSON)
        return exponential and self.outputs == 1 and self.design.offset is None

    def _at_constant(self, h: Floats) -> tuple[float, Floats]:
        """The summed loss where every row has this h, and its gradient as (outputs, terms)."""
        factor, design, family = self.factor, self.design, self.family
        if not self._linear_in_y:
            rows = replace(self._total, terms=design.block, to_terms=None)
            scaled = np.outer(h, np.arange(len(self.basis)) == 0).ravel()
            at = replace(rows, penalty=np.zeros((0, len(scaled)))).evaluate(scaled)
            return at.loss, at.gradient.reshape(self.outputs, -1)
        mean_y = np.array([factor.means(factor.y) + design.y_centre])
        value, slope, _ = family.derivatives(h, mean_y)
        loss, slopes = float(value[0]) * factor.weight, -factor.y
        if not family.canonical:
            slopes *= family.information(h, mean_y) / family.link.derivative(h)
            loss = design.total(
                lambda rows: family.derivatives(np.full_like(y := design.y[rows], h[0]), y).value
            )
        slopes[0] = slope[0] * factor.weight**0.5
        return loss, (slopes @ factor.x)[None]

    def _at_start(self) -> Evaluation:
        """The summed loss and its gradient in θ at the default start of a stepped run."""
        at_null = self.family.starts_at_null
        loss, gradient = self._null if at_null else self._at_constant(np.zeros(self.outputs))
        return Evaluation(
            loss, gradient.ravel()[self.kept] @ self.coordinates.to_scaled, np.zeros(0)
        )

    @cached_property
    def _null(self) -> tuple[float, Floats]:
        """The null model's summed loss, and its gradient as (outputs, terms)."""
        return self._at_constant(self._constant_fit)

    @property
    def null_gradient(self) -> Floats:
        return self._null[1]

    def largest_curvatures(self, rows: slice | Ints) -> Floats | float:
        """The family's bound, or else 1.25 times the larger curvature at the start or optimum."""
        if np.isfinite(self.family.largest_curvature):
            return self.family.largest_curvature
        design, intercept = self.design, self._start_intercept
        start = np.zeros_like(design.y[rows]) if design.offset is None else design.offset[rows]
        end = start + self.predictor(self.best_scaled, design.part(rows))
        start = start + intercept
        ends = (self.family.derivatives(h, design.y[rows]).curvature for h in (start, end))
        return 1.25 * np.maximum(*ends)

    def _steepest(self) -> Floats:
        """A root of the Hessian in θ, with every row at its `largest_curvatures`."""
        to_scaled, design = self.coordinates.to_scaled, self.design
        if np.isfinite(self.family.largest_curvature):
            root = self.factor.x * self.family.largest_curvature**0.5
        else:
            curvatures = design.per_row(lambda rows: np.asarray(self.largest_curvatures(rows)))
            root = TriangularFactor(
                replace(design, weights=curvatures * design.weights_at(slice(None)))
            ).x
        root = for_each_output(root[:, self.reduction.kept], self.outputs)
        return np.vstack((root, self.penalty_rows)) @ to_scaled

    @cached_property
    def best_hessian(self) -> Floats:
        to_b = self._from_scaled @ self.standard.to_scaled
        return to_b.T @ self._best.at.hessian @ to_b

    @cached_property
    def information_root(self) -> Floats:
        if self._sparse:
            return self.active_root
        if self.family.constant_information:
            return self.reduction.inverse
        information = self._best.at.hessian
        if not self.family.canonical:
            information = self._total.expected_information(self._best.b)
        return self._to_scaled @ inverse_root(information, least=1e-16)

    def step_without(self, rows: Ints, penalties: list[Penalty]) -> Floats | None:
        """h at these rows before and after one Newton step without them, as (2, …, rows).

        `penalties` are those of the fit without them, in standard coordinates. Returns `None` if
        these rows hold over half of the information in some direction.
        """
        b, whole, newton = self._best.b, self._best.at, self._newton(1.0)
        fold = replace(self._total.part(rows), multiple=1.0, penalty=self._total.penalty[:0])
        own = fold.evaluate(b, hessian=True)
        if not holds_less_than(own.hessian, whole.hessian, 0.5):
            return None
        gradient, hessian = whole.gradient - own.gradient, whole.hessian - own.hessian
        if "ridge" in self.options.penalties:
            change = total_ridge(penalties) - total_ridge(self.penalties_in(self.standard))
            to_standard = self.standard.from_scaled @ self._to_scaled
            added = to_standard.T @ scaling(change) @ to_standard
            gradient, hessian = gradient + added @ b, hessian + added
        step, _ = newton._replace(sparse=sparse_among(penalties)).step(b, gradient, hessian)
        h = np.array([fold.products(b), fold.products(b + step)])
        return h if fold.offset is None else h + fold.offset

    def predictors_without(self, rows: Ints, weights: Floats) -> Floats | None:
        """Each row's h at the optimum without that much of its weight, by L-BFGS from this one.

        Each such optimum must exist. Returns `None` where refitting is needed or is as quick.
        """
        design = self.design
        relearns = self.family.link.is_identity or self.basis.learns()  # Huber's scale, or knots
        if relearns or self.options.penalties or len(design) * self.size < MIN_RESTART_CELLS:
            return None
        total, newton = self._held_total(), self._newton(self.factor.weight)
        root, h = self._from_scaled @ self.information_root, self.best_predictor[rows]
        for place, row in enumerate(rows):
            rest = design.all_weights.copy()
            rest[row] -= weights[place]
            evaluate = replace(total, weights=rest).evaluate
            b, converged = quasi_newton(evaluate, newton, self._best.b, root)
            if not converged:
                return None
            h[place] += total.terms(slice(row, row + 1)).predictor(
                total.coefficients(b - self._best.b)
            )[0]
        return h

    def deviance_at(self, scaled: Floats, loss: float) -> float:
        return 2 * (
            loss * self.divisor - self.penalty_at(scaled) - saturated_loss(self.design, self.family)
        )

    @cached_property
    def best_deviance(self) -> float:
        return self.deviance_at(self.best_scaled, self.objective.floor)

    @property
    def fits_exactly(self) -> bool:
        """Whether an estimated dispersion, which is relative to μ², is only rounding error."""
        return self.family.dispersion is Dispersion.PEARSON and self.dispersion < 1e-26

    @property
    def null_deviance(self) -> float:
        return 2 * (self._null[0] - saturated_loss(self.design, self.family))

    @np.errstate(over="ignore", invalid="ignore")
    def surface(self, directions: Floats, offsets: Floats) -> Floats:
        total = self._total.part(sample_rows(len(self.design), SURFACE_ROWS))
        spanning = np.vstack((self._best.b, directions @ self._to_b.T))
        points = np.pad(offsets, ((1, 0), (1, 0)))  # the optimum, then each offset from it
        points[:, 0] = 1
        products = np.array([total.products(b) for b in spanning]).reshape(3, self.outputs, -1)
        penalties = spanning @ total.penalty.T
        values = np.vecdot(points @ (penalties @ penalties.T), points) / 2
        count = max(1, 32_000 // products[0].size)
        # Several points at a time, as if they were more rows.
        one_term = total.holding(np.ones((1, len(total))))  # only h is needed from here on
        tiled = one_term.part(np.tile(np.arange(len(total)), count))
        for start in range(0, len(points), count):
            progress.report(start / len(points))
            some = points[start : start + count]
            h = np.einsum("pk,kor->opr", some, products).reshape(self.outputs, -1)
            rows = slice(0, h.shape[1])
            losses = tiled.derivatives(h[0] if self.outputs == 1 else h, rows).value
            sums = tiled.weighted(losses, rows).reshape(len(some), -1).sum(axis=1)
            values[start : start + count] += total.multiple * sums
        # A sample's loss slopes at the true optimum. Without that tilt, its lowest point is there.
        tilt = offsets @ (spanning[1:] @ total.evaluate(self._best.b).gradient)
        bowl = (values[1:] - values[0] - tilt) / self.divisor
        if isinstance(self.objective, Composite):
            return self.objective.surface(bowl, directions, offsets)
        return bowl
