"""A model whose predictor is a sum of terms, under any loss and penalties."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.cache import cached_on
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import count
from linreg_gui.core.passes import for_blocks, per_row
from linreg_gui.design.matrix import Design
from linreg_gui.linalg.factor import TriangularFactor, factor_of, inverse_root, norms
from linreg_gui.linalg.reduction import Reduction
from linreg_gui.linalg.ridge_spectrum import RidgeSpectrum
from linreg_gui.linalg.triangular import outer_square
from linreg_gui.models.composite import Composite
from linreg_gui.models.coordinates import (
    Coordinates,
    for_each_output,
    raw_coordinates,
    scaling,
    spread,
    standard_coordinates,
)
from linreg_gui.models.families.family import Family
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.notes import ADD_RIDGE, dropped_terms
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.penalties.penalty import (
    Penalty,
    QuadraticPenalty,
    SparsePenalty,
    sparse_among,
)
from linreg_gui.models.predictor import PredictorFunction, Values
from linreg_gui.models.solver_problem import SIX_DIGITS, Convergence, SolverProblem
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.suggest import Curvature


class TermsProblem(SolverProblem, FittedModel):
    """The base class of models that are a sum of terms.

    A subclass finds the optimum in `__init__`, and calls `adopt` and `penalised`.
    """

    needs_rows = True  # as many as terms, unless there is a penalty
    factor_of = staticmethod(factor_of)
    reduction_type = Reduction

    def __init__(
        self,
        factor: TriangularFactor,
        options: ObjectiveOptions,
        family: Family,
        near: PredictorFunction | None = None,
    ) -> None:
        """`near` is a problem with the same terms whose optimum is a good start."""
        self.factor, self.options, self.family = factor, options, family
        self.design, self.basis = factor.design, factor.design.basis
        self.outputs, self.has_intercept = family.outputs(self.design), self.basis.intercept
        self.has_quadratic_loss = family.gaussian
        self.divisor = factor.weight if options.loss == "mean" else 1.0

        self.penalty_scales = np.ones(len(self.basis))  # of each raw coefficient
        if options.ridge_scale == "standardized":
            self.penalty_scales = factor.raw_deviations.copy()
        self.penalty_scales[: self.basis.intercept] = 0
        penalties = [
            PENALTIES[name](strength, self.penalty_scales)
            for name, strength in options.penalties.items()
        ]
        rows = [
            scaling(each.diagonal, compact=factor.wide)[each.scales > 0] @ factor.to_raw
            for each in penalties
            if isinstance(each, QuadraticPenalty)
        ]
        sparse = sparse_among(penalties) is not None
        self.reduction = self.reduction_type(factor, rows, keep_repeats=sparse)
        self._check_rank()

        starts = len(self.basis) * np.arange(self.outputs)
        self.kept = (starts[:, None] + self.reduction.kept).ravel()
        self.standard = standard_coordinates(self.reduction).repeated(self.outputs)
        self.coordinates = self.standard
        if not options.standardize:
            self.coordinates = raw_coordinates(self.reduction).repeated(self.outputs)
        self.penalty_rows = for_each_output(self.reduction.penalty, self.outputs)
        self.notes = dropped_terms(self.reduction, can_shrink=not options.penalties)

    def _check_rank(self) -> None:
        """Refuse a design whose numeric terms are aliased only because it has too few rows."""
        terms, rows, reduction = self.basis.terms, len(self.design), self.reduction
        saturated = len(reduction.kept) >= rows and not self.options.penalties and self.needs_rows
        if saturated and not all(terms[index].is_indicator for index in reduction.repeats):
            cause = f"{count(rows, 'row')} cannot determine {len(terms):,} coefficients."
            notes = map(str, self.design.notes)
            raise InputError(" ".join(["Too few rows:", cause, *notes]), [ADD_RIDGE])

    def adopt(self, scaled: Floats, raw: Floats) -> Floats:
        """Store these kept coefficients as the optimum, and return its θ."""
        self.best_raw = np.full(self.outputs * len(self.basis), np.nan)
        self.best_raw[self.kept] = raw
        shape = (self.outputs, -1) if self.outputs > 1 else -1
        self.best_scaled = self.with_dropped(scaled).reshape(shape)
        theta = self.coordinates.from_scaled @ scaled
        if sparse := self.sparse_penalty(self.coordinates):
            theta[(raw == 0) & (sparse.scales > 0)] = 0  # whatever the rounding on the way
        return theta

    def penalties_in(self, coordinates: Coordinates) -> list[Penalty]:
        """The penalties as functions of those coordinates, in which they are separable."""
        scales = np.tile(self.penalty_scales, self.outputs)[self.kept]
        scales *= np.abs(coordinates.to_raw.diagonal())
        return [PENALTIES[name](λ, scales) for name, λ in self.options.penalties.items()]

    @property
    def penalties(self) -> list[Penalty]:
        return self.penalties_in(self.coordinates)

    def sparse_penalty(self, coordinates: Coordinates) -> SparsePenalty | None:
        return sparse_among(self.penalties_in(coordinates))

    @property
    def standardised_terms(self) -> Floats:
        """The design matrix of a penalised fit in standard coordinates, as (kept terms, rows)."""
        kept = self.reduction.kept

        def compute() -> Floats:
            forward, matrix = self.standard.to_scaled[: len(kept), : len(kept)], self.design.matrix
            if self.basis.has_products:
                return spread(forward, kept, len(self.basis)).T @ matrix
            terms = matrix[kept] if self.reduction.repeats else matrix
            terms = terms * forward.diagonal()[:, None]
            terms[1:] += (np.eye(1, len(kept)) @ forward).T[1:]  # the first row centres them
            return terms

        return cached_on(self.factor, "standardised terms", kept.tobytes(), compute)

    @property
    def weighted_terms(self) -> Floats:
        """`standardised_terms` times the square root of each row's weight, as (rows, terms)."""
        terms, weights = self.standardised_terms, self.design.weights
        return (terms if weights is None else terms * np.sqrt(weights)).T

    @property
    def ridge_spectrum(self) -> RidgeSpectrum:
        """The spectrum of `weighted_terms`, which all penalised fits to these rows share."""
        scales = self.penalties_in(self.standard)[0].scales[: len(self.reduction.kept)]
        key = self.kept.tobytes(), self.options.ridge_scale
        return cached_on(
            self.factor, "spectrum", key, lambda: RidgeSpectrum(self.weighted_terms, scales)
        )

    def penalised(self, smooth: Objective) -> Objective:
        """The smooth objective, with any sparse penalty added."""
        sparse = self.sparse_penalty(self.coordinates)
        return Composite(smooth, sparse, self.divisor) if sparse else smooth

    def penalty_at(self, scaled: Floats) -> float:
        """The total penalty at scaled coefficients, on the scale of the summed loss."""
        kept = scaled.ravel()[self.kept]
        total = float(((self.penalty_rows @ kept) ** 2).sum()) / 2
        if sparse := self.sparse_penalty(self.standard):
            total += float(sparse.value(self.standard.from_scaled @ kept))
        return total

    @property
    def terms(self) -> TermsProblem:
        return self

    @property
    def output_classes(self) -> tuple[str, ...]:
        """The class that each output scores, if there are several."""
        return self.design.classes[-self.outputs :] if self.outputs > 1 else ()

    @cached_property
    def coefficient_names(self) -> list[str]:
        names = self.basis.names
        return [f"{label}: {name}" for label in self.output_classes for name in names] or names

    @property
    def coefficient_labels(self) -> Sequence[Mapping[str, str | None]]:
        names = self.basis.names
        by_class = [{"class": each, "term": name} for each in self.output_classes for name in names]
        return by_class or super().coefficient_labels

    @cached_property
    def scaled_to_raw(self) -> Floats:
        return for_each_output(self.reduction.to_raw, self.outputs)

    @cached_property
    def has_modest_condition(self) -> bool:
        """Whether the kept terms' cross-products keep about eight digits of a fit."""
        if self.factor.well_conditioned:
            return True
        lengths = norms(self.reduction.upper)
        if not (np.abs(self.reduction.upper.diagonal()) > 1e-4 * lengths).all():
            return False
        return bool(np.linalg.norm(lengths * norms(self.reduction.inverse, axis=1)) < 1e4)

    @property
    def mean_terms(self) -> Floats:
        """Each scaled term's weighted mean."""
        return self.factor.x_means

    @property
    def resolved(self) -> dict[str, Any]:
        classes = self.design.classes
        chosen: dict[str, Any] = {name: self.options.penalties.get(name, 0.0) for name in PENALTIES}
        if len(classes) == 2 and self.design.trials is None:
            chosen["positive"] = classes[1]
        return chosen

    @property
    @abstractmethod
    def null_gradient(self) -> Floats:
        """The summed loss's gradient at the null model, in scaled terms, as (outputs, terms)."""

    @cached_property
    def spans(self) -> dict[str, tuple[float, float]]:
        factor, scales = self.factor, self.penalty_scales
        deviations = factor.raw_deviations
        if not (varying := (scales > 0) & (deviations > 0)).any():
            return dict.fromkeys(PENALTIES, (1e-4, 100 * factor.weight))
        slopes = self.null_gradient.copy()
        slopes[:, : self.basis.intercept] = 0  # as it is at the intercept's optimum, less rounding
        pulls = np.abs(slopes @ factor.from_raw).max(axis=0)[varying] / scales[varying]
        curvatures = factor.weight * (deviations[varying] / scales[varying]) ** 2
        rows = len(self.design)
        return {
            name: penalty.lambda_range(pulls, curvatures, rows)
            for name, penalty in PENALTIES.items()
        }

    def carry_from(self, theirs: SolverProblem) -> Floats:
        """Convert the other problem's θ. A term that is absent here is held at its centre."""
        assert isinstance(theirs, TermsProblem)
        wide = self.factor.wide or theirs.factor.wide
        conversion = theirs.basis.conversion(self.basis, sparse=wide)
        kept = conversion[np.ix_(self.reduction.kept, theirs.reduction.kept)]
        if self.outputs > 1 or theirs.outputs > 1:
            from scipy import sparse

            kept = (sparse.kron if wide else np.kron)(_class_conversion(self, theirs), kept).astype(
                float
            )
        return self.coordinates.from_scaled @ kept @ theirs.coordinates.to_scaled

    def predictor(self, scaled: Floats, values: Values) -> Floats:
        return self.design.storage.block(values, len(next(iter(values.values())))).predictor(scaled)

    def full_gradients(self, values: Values) -> Floats:
        return self.basis.expand(values)

    def raw_gradients(self, places: Ints) -> tuple[Floats, Floats]:
        values, unit = super().raw_gradients(places)
        by_output = unit.reshape(-1, len(self.basis)) @ self.factor.to_raw
        return np.nan_to_num(values), by_output.reshape(unit.shape)

    def is_estimable(self, gradients: Floats) -> Flags:
        if not (null_space := self.reduction.null_space):
            return super().is_estimable(gradients)
        by_output = gradients.reshape(*gradients.shape[:-1], self.outputs, -1)
        return np.asarray(null_space.is_estimable(by_output).all(axis=-1))

    def aliased_predictors(self) -> set[str]:
        if not (null_space := self.reduction.null_space):
            return set()
        terms = (self.design.basis.terms[index] for index in null_space.cleaned.nonzero()[0])
        names = {name for term in terms for name in term.columns}
        return {name for name in names if len(set(self.design.ranges[name])) > 1}

    @np.errstate(all="ignore")
    def estimable(self, values: Values) -> Flags:
        flags, null_space = super().estimable(values), self.reduction.null_space

        def fill(rows: slice) -> None:
            part = {name: x[rows] for name, x in values.items()}
            flags[rows] = null_space.is_orthogonal(self.predictor(null_space.vectors.T, part))

        if null_space:
            for_blocks(fill, len(flags), self.design.width + len(null_space))
        return flags

    def predictor_on(self, design: Design, scaled: Floats) -> Floats:
        h = np.empty((*scaled.shape[:-1], len(design)))

        def fill(rows: slice) -> None:
            h[..., rows] = design.block(rows).predictor(scaled)

        for_blocks(fill, len(design), design.width)
        return h if design.offset is None else h + design.offset

    @cached_property
    def _unit_leverages(self) -> Floats:
        design = self.design
        if design.width >= len(self.basis):  # no category has many levels
            return super()._unit_leverages
        root = self.with_dropped(self.information_root)
        if self.has_modest_condition:
            inverse = outer_square(root)
            return per_row(lambda r: design.block(r).quadratic(inverse), len(design), design.width)
        # Forming the inverse would square the condition number.
        return design.per_row(lambda rows: (design.block(rows).predictor(root.T) ** 2).sum(axis=0))

    def gradients(self, values: Values) -> Floats:
        terms = self.basis.expand(values)
        return terms[self.reduction.kept] if self.reduction.repeats else terms

    @property
    @abstractmethod
    def best_hessian(self) -> Floats:
        """The Hessian of the smooth summed loss at the optimum, in standard coordinates."""

    @cached_property
    def active_root(self) -> Floats:
        """The information root over the active set: the coefficients that are not held at 0."""
        return self._active_root_of(self.best_hessian)

    def _active_root_of(self, information: Floats) -> Floats:
        """`active_root`, for any information matrix in standard coordinates."""
        sparse = self.sparse_penalty(self.standard)
        assert sparse is not None
        active = sparse.active(self.best_raw[self.kept])
        root = inverse_root(information[np.ix_(active, active)], least=1e-12, drop=True)
        return self.standard.to_scaled[:, active] @ root

    @property
    def _hessian_root(self) -> Floats:
        """A root of the inverse Hessian at the optimum. The information usually stands for it."""
        return self.information_root

    @cached_property
    @np.errstate(over="ignore")
    def curvature(self) -> Curvature:
        hessian = self.to_standard.T @ self.best_hessian @ self.to_standard / self.divisor
        steepest = 1 / self.objective.safe_alpha
        root = self.coordinates.from_scaled @ self._hessian_root
        lowest = min(1 / squared_norm(root) / self.divisor, steepest)
        highest = max(float(np.linalg.norm(hessian, 2)), lowest)
        trace = max(float(hessian.trace()), highest)
        return Curvature(steepest, lowest, highest, trace, self.objective.baseline)

    @cached_property
    def convergence(self) -> Convergence:
        """The convergence test. Slopes are tested apart, so a large intercept cannot hide them."""
        if self.no_optimum:
            return Convergence(None)
        optimum, best = self.objective.optimum, self.standard_optimum
        to_standard = None if self.options.standardize else self.to_standard
        first = int(self.basis.intercept)
        noise = 1e-6 * (
            self.factor.total_squares / self.factor.weight if self.family.link.is_identity else 0.25
        )
        whole = SIX_DIGITS**2 * max(best.dot(best), noise)
        slopes = max(SIX_DIGITS**2 * max(best[first:].dot(best[first:]), noise), 1e-16 * whole)

        def near(error: Floats) -> bool:
            return bool(error.dot(error) <= whole and error[first:].dot(error[first:]) <= slopes)

        def has_converged(theta: Floats) -> bool:
            return near(
                theta - optimum if to_standard is None else to_standard.dot(theta - optimum)
            )

        sparse = self.sparse_penalty(self.coordinates)
        if sparse is None:
            return Convergence(has_converged)

        # Where terms repeat each other, many θ are optimal. They share the fit and the penalty.
        lowest = sparse.value(optimum)

        def has_converged_up_to_aliasing(theta: Floats) -> bool:
            if abs(sparse.value(theta) - lowest) > 2 * SIX_DIGITS * lowest:
                return False
            error = self.to_standard @ (theta - optimum)
            return near(error) or near(self.determined_part(error))

        return Convergence(has_converged_up_to_aliasing)

    @cached_property
    def determined_part(self) -> Callable[[Floats], Floats]:
        """The projection of standardised coefficients off the null space of the Hessian."""
        values, vectors = np.linalg.eigh(self.best_hessian)
        determined = vectors[:, values > 1e-12 * values[-1]]
        return lambda error: determined @ (error @ determined)

    @cached_property
    def effective_terms(self) -> float:
        if not self.options.penalties:
            return self.size
        root = self.information_root
        return root.shape[1] - float(((self.penalty_rows @ root) ** 2).sum())

    @property
    def centred(self) -> bool:
        return self.basis.intercept

    def refit(self, design: Design, options: ObjectiveOptions | None = None) -> Self:
        return type(self)(self.factor_of(design), options or self.options, self.family, near=self)


def _class_conversion(mine: TermsProblem, theirs: TermsProblem) -> Floats:
    """The matrix from the class scores of `theirs` to those of `mine`.

    The new scores are relative to the baseline class, or sum to zero if there is none.
    """
    scores = 1.0 * (np.array(mine.design.classes)[:, None] == np.array(theirs.output_classes))
    if mine.outputs < len(scores):
        return scores[1:] - scores[0]
    return scores - scores.mean(axis=0)


def squared_norm(matrix: Floats) -> float:
    """The squared spectral norm, kept within the range of doubles."""
    largest = np.linalg.norm(matrix, 2) if matrix.size else 0.0
    return float(np.clip(largest, 1e-150, 1e150)) ** 2
