"""Penalised models of wide data. No matrix here has a row and a column for each coefficient.

The fit works on the standardised design matrix, in which the penalties are separable, and keeps
the Hessian as a `WideHessian`. So memory is in proportion to the data.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.data import limits
from linreg_gui.design.matrix import Design
from linreg_gui.linalg.factor import wide_factor_of
from linreg_gui.linalg.reduction import WideReduction
from linreg_gui.linalg.ridge_spectrum import RidgeSpectrum
from linreg_gui.linalg.wide_hessian import WideHessian, hessian_root
from linreg_gui.models.composite import Composite
from linreg_gui.models.coordinates import scaling, stacked
from linreg_gui.models.families.family import Family
from linreg_gui.models.glm import GlmObjective, GlmProblem
from linreg_gui.models.minimise import Minimum, Newton, minimise
from linreg_gui.models.negative_binomial import NegativeBinomialProblem
from linreg_gui.models.notes import ADD_RIDGE
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.penalties.penalty import total_ridge
from linreg_gui.models.predictor import PredictorFunction
from linreg_gui.models.quasi_newton import ridge_minimum
from linreg_gui.models.robust import HuberProblem
from linreg_gui.models.summed_loss import Evaluation, SummedLoss, dense_block
from linreg_gui.optim.objective import Capability
from linreg_gui.optim.suggest import Curvature

STEPS_PER_COMPONENT = 1 / 8
"""This many L-BFGS steps for each principal component cost about as much as the components."""

PRECONDITIONED_STEPS = 150


def needs_wide_fit(design: Design, options: ObjectiveOptions, family: Family) -> bool:
    """Whether a model is to be fitted as a `WideProblem`. Refuses one that is past the limits."""
    outputs = (family.under_penalty() if options.penalties else family).outputs(design)
    limits.check_coefficients(len(design), len(design.basis), outputs)
    many = (size := len(design.basis) * outputs) > limits.MAX_DENSE_TERMS
    if many and not options.penalties:
        raise InputError(
            f"The model has {size:,} coefficients. Without a penalty, the limit is "
            f"{limits.MAX_DENSE_TERMS:,}.",
            [ADD_RIDGE],
        )
    return many or (design.is_wide and bool(options.penalties))


@dataclass(frozen=True, eq=False)
class WideLoss(SummedLoss):
    """A summed loss whose Hessian is a `WideHessian`.

    Its `penalty` is a diagonal matrix. With several outputs, one more row follows.
    """

    least_curvature: float = 1e-300

    def curvatures(self, b: Floats) -> Floats:
        """Each row's second derivative in h, raised to at least `least_curvature`."""
        curvatures = self.derivatives(self.products(b), slice(None)).curvature
        return np.maximum(curvatures, self.least_curvature)

    def evaluate(self, b: Floats, *, hessian: bool = False, extents: bool = False) -> Evaluation:
        at = super().evaluate(b, extents=extents)
        if not hessian:
            return at
        terms = self.terms(slice(None)).dense()
        outputs = np.arange(self.size) // len(terms)
        terms = np.tile(terms, (self.outputs, 1)) if self.outputs > 1 else terms
        weights = self.weighted(np.full(len(self), self.multiple))
        root = hessian_root(terms, outputs, self.curvatures(b), weights)
        if self.to_terms is not None:
            root = root @ self.to_terms
        if self.outputs > 1:
            root = np.vstack((root, np.ones(1) @ self.penalty[self.size :]))
        return at._replace(hessian=cast(Floats, WideHessian(root, self.penalty.diagonal() ** 2)))


class WideObjective(GlmObjective):
    """An objective for first-order solvers. `steepest` gives one output's largest Hessian."""

    offers = Capability.SMOOTH | Capability.BATCHES | Capability.PROX

    @cached_property
    def _largest(self) -> WideHessian:
        return cast(WideHessian, self._steepest_root())

    @cached_property
    def safe_alpha(self) -> float:
        return self._divisor / float(np.clip(self._largest.largest_eigenvalue, 1e-300, 1e300))

    @cached_property
    def coordinate_curvatures(self) -> Floats:
        return np.resize(self._largest.diagonal(), len(self.optimum)) / self._divisor


class _WideQuadratic(WideObjective):
    quadratic = True


class WideProblem(GlmProblem):
    """A generalised linear model of wide data, under a penalty."""

    factor_of = staticmethod(wide_factor_of)
    reduction_type = WideReduction
    objective_type = WideObjective
    has_modest_condition = False
    least_curvature = 1e-300
    _linear_in_y = False  # that shortcut would build the factor, which is a copy of the data

    def _summed_loss(self) -> SummedLoss:
        design, standard, terms = self.design, self.standard, self.standardised_terms
        self._mixing = None
        self._to_scaled, self._from_scaled = standard.to_scaled, standard.from_scaled
        penalty = scaling(np.sqrt(total_ridge(self.penalties_in(standard))), compact=True)
        if self.outputs > 1:
            from scipy import sparse

            last = self.penalty_rows[-1:] @ standard.to_scaled  # it fixes the intercepts' sum
            penalty = sparse.vstack((penalty, last), format="csr")
        return WideLoss(
            self.family,
            lambda rows: dense_block(terms[:, rows]),
            width=len(terms),
            y=design.y,
            weights=design.weights,
            offset=design.offset,
            penalty=penalty,
            outputs=self.outputs,
            least_curvature=self.least_curvature,
        )

    def _for_stepping(self) -> SummedLoss:
        return self._total if self.options.standardize else self._total.in_coordinates(self._to_b)

    def _newton(self, unit: float) -> Newton:
        # A penalised optimum is finite, so no test needs the reach of a step.
        return Newton(unit, np.zeros((0, self.size)), self._sparse)

    def _suits_quasi_newton(self, sample: SummedLoss | None) -> bool:
        return False  # it needs the inverse of the Gram matrix

    def _minimum(self, near: PredictorFunction | None) -> Minimum:
        """Try the cheapest method first. Each one starts where the one before it stopped."""
        newton, b = self._newton(self.factor.weight), self._start(near)
        converged = False
        if not self._sparse:
            steps = int(STEPS_PER_COMPONENT * min(len(self.design), len(self.basis)))
            curvatures = np.full(self.size, self.factor.weight * self._mean_curvature(b))
            b, converged = ridge_minimum(self._total, newton, b, curvatures, steps)
            unpenalised = np.count_nonzero(self.penalty_scales[self.reduction.kept] == 0)
            if not converged and unpenalised == self.basis.intercept:
                b, converged = self._minimiser_in_span(b), not self.ridge_spectrum.is_rough
        if converged:
            return Minimum(b, self._total.evaluate(b))
        return minimise(self._total, newton, b, finite=True)

    @np.errstate(all="ignore")
    def _mean_curvature(self, b: Floats) -> float:
        """The rows' mean second derivative in h, at b."""
        curvatures = cast(WideLoss, self._total).curvatures(b)
        if self.outputs > 1:  # they are then the probabilities
            curvatures = (curvatures * (1 - curvatures)).mean(axis=0)
        return float(np.average(curvatures, weights=self.design.weights))

    def _minimiser_in_span(self, start: Floats) -> Floats:
        """Fit ridge to the principal components, in which the Hessian is nearly diagonal.

        Ridge coefficients lie in the span of the rows, so this loses nothing. Only an intercept
        may be unpenalised.
        """
        spectrum, roots = self.ridge_spectrum, np.sqrt(self.design.all_weights)
        sizes, first = np.sqrt(spectrum.squares), int(self.basis.intercept)
        intercepts = start.reshape(self.outputs, -1)[:, :first]
        terms = np.vstack((np.ones((first, len(roots))), (spectrum.vectors * sizes).T / roots))
        is_slope = np.tile(np.arange(len(terms)) >= first, self.outputs)
        penalty = scaling(self.options.penalties["ridge"] ** 0.5 * is_slope)
        if self.outputs > 1:  # as in `penalty_rows`, one more row fixes the intercepts' sum
            penalty = stacked(penalty, ~is_slope * self.factor.weight**0.5 / self.outputs)
        total = SummedLoss(
            self._total.family,
            lambda rows: dense_block(terms[:, rows]),
            width=len(terms),
            y=self.design.y,
            weights=self.design.weights,
            offset=self.design.offset,
            penalty=penalty,
            outputs=self.outputs,
        )
        slopes = self._total.products(start) - intercepts.sum(axis=1, keepdims=True)
        along = slopes * roots @ spectrum.vectors
        parts = np.hstack((intercepts, along / np.where(sizes > 1e-8 * sizes.max(), sizes, np.inf)))
        newton = Newton(self.factor.weight, np.zeros((0, parts.size)))
        squares = np.tile(np.append([self.factor.weight] * first, spectrum.squares), self.outputs)
        curvatures = squares * self._mean_curvature(start)
        b, converged = ridge_minimum(total, newton, parts.ravel(), curvatures, PRECONDITIONED_STEPS)
        parts = (b if converged else minimise(total, newton, b, finite=True).b).reshape(parts.shape)
        b = spectrum.combined(parts[:, first:])
        b[:, :first] = parts[:, :first]
        return b.ravel()

    def _steepest(self) -> Any:
        terms, everywhere = self.standardised_terms, slice(None)
        own = slice(len(terms))
        if not self.options.standardize:
            terms = self._to_b[own, own].T @ terms
        curvatures = self.largest_curvatures(everywhere) * self.design.all_weights
        ridge = total_ridge(self.penalties_in(self.coordinates))[own]
        return WideHessian((terms * np.sqrt(curvatures)).T, ridge)

    @cached_property
    def best_hessian(self) -> Floats:
        return self._total.evaluate(self._best.b, hessian=True).hessian

    @cached_property
    def _active_hessian(self) -> WideHessian:
        """`best_hessian` in the coefficients that are not held at 0."""
        hessian = cast(WideHessian, self.best_hessian)
        return hessian.part(self._sparse.active(self._best.b)) if self._sparse else hessian

    @cached_property
    def _hat_diagonal(self) -> Floats:
        return self._active_hessian.leverages()[: self.outputs * len(self.design)]

    @cached_property
    def _unit_leverages(self) -> Floats:
        curvatures = cast(WideLoss, self._total).curvatures(self._best.b)
        return self._hat_diagonal / self._total.weighted(curvatures)

    @cached_property
    def effective_terms(self) -> float:
        return float(self._hat_diagonal.sum())

    @cached_property
    def curvature(self) -> Curvature:
        objective = self.objective
        hessian = cast(WideHessian, objective.hessian(objective.optimum))
        steepest = 1 / objective.safe_alpha
        if hessian.ridge.any():  # it is all the curvature that most directions have
            lowest = float(hessian.ridge[hessian.ridge > 0].min())
        else:
            root = hessian.part(cast(Composite, objective).penalty.active(objective.optimum)).root
            values = np.linalg.svdvals(root) ** 2 if root.size else np.array([steepest])
            lowest = float(values[values >= 1e-12 * values[0]][-1])
        lowest = min(lowest, steepest)
        highest = max(hessian.largest_eigenvalue, lowest)
        trace = max(float(hessian.diagonal().sum()), highest)
        return Curvature(steepest, lowest, highest, trace, objective.baseline)

    @cached_property
    def determined_part(self) -> Callable[[Floats], Floats]:
        hessian = cast(WideHessian, self.best_hessian)
        if hessian.ridge.any():
            return lambda error: error
        spectrum = RidgeSpectrum(hessian.root, np.ones(self.size))
        squares = spectrum.squares
        sizes = np.sqrt(np.where(squares > 1e-12 * squares.max(), squares, np.inf))
        return lambda error: spectrum.combined(hessian.root @ error @ spectrum.vectors / sizes)


class WideLeastSquaresProblem(WideProblem):
    """Penalised least squares on wide data, solved without Newton iteration."""

    objective_type = _WideQuadratic

    def _minimum(self, near: PredictorFunction | None) -> Minimum:
        design = self.design
        target = (design.y - design.y_centre) * np.sqrt(design.all_weights)
        hessian = WideHessian(self.weighted_terms, self._total.penalty.diagonal() ** 2)
        if self._sparse:
            start = np.zeros(self.size) if near is None else self._start(near)
            start[: self.basis.intercept] = 0
            b = self._sparse.minimise(hessian, target @ hessian.root, start)
        else:
            b = self.ridge_spectrum.coefficients(target, self._strength)[0]
        b[0] += design.y_centre
        return Minimum(b, self._total.evaluate(b))

    @property
    def _strength(self) -> Floats:
        """The ridge λ, as an array of one value."""
        return np.array([self.options.penalties["ridge"]])

    @cached_property
    def _hat_diagonal(self) -> Floats:
        if self._sparse:
            return self._active_hessian.leverages()
        return 1 - self.ridge_spectrum.residual_shares(self._strength)[0]

    def deviance_at(self, scaled: Floats, loss: float) -> float:
        return self.factor.residual_squares(scaled)

    @property
    def null_deviance(self) -> float:
        return self.factor.total_squares

    @property
    def fits_exactly(self) -> bool:
        return False


class WideHuberProblem(HuberProblem, WideProblem):
    least_curvature = 1e-6  # the loss is straight in places

    def _least_squares_start(self) -> Floats:
        return self._start(None)

    def _hessian_shift(self) -> float:
        return 0.0

    @cached_property
    def _active_hessian(self) -> WideHessian:
        hessian = cast(WideHessian, self._expected_hessian())
        return hessian.part(self._sparse.active(self._best.b)) if self._sparse else hessian

    @cached_property
    def _unit_leverages(self) -> Floats:
        return self._hat_diagonal / (self.design.all_weights * self.family.inside)


class WideNegativeBinomialProblem(NegativeBinomialProblem, WideProblem):
    pass
