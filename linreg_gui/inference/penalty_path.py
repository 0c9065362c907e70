"""The regularisation path: the coefficients and the errors over a grid of λ, and the best λ."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.design.folds import DEFAULT_FOLDS
from linreg_gui.design.matrix import Design
from linreg_gui.inference.cross_validation import LEAVE_ONE_OUT, fold_errors, prefers_leave_one_out
from linreg_gui.inference.gram_fits import GramFits
from linreg_gui.inference.matrix_fits import MatrixFits
from linreg_gui.inference.refitting import FoldErrors
from linreg_gui.inference.validation_shortcuts import candidate_fits
from linreg_gui.linalg.factor import TriangularFactor
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.glm import MANY_COEFFICIENTS
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.optim.suggest import tidy

POINTS = 33
FINE_POINTS = 65
"""For K-fold least squares, where more values of λ cost little."""

EXTENSION = 8
"""The number of points that are added at a time, where the best λ is near an end of the grid."""

MAX_EXTENSIONS = 20
FLAT = 1e-6
"""Errors are equal if they differ by less than this share of the error at the strongest λ."""

FLAT_NEAR_SEPARATION = 1e-3
"""The same below the first grid, for classes and counts, whose error may fall for ever."""

LONG_ROWS = 200_000
"""Past this, a model of few terms is quickest to refit, because each refit starts on a sample."""

NO_CHOICE = "Cross-validation cannot choose λ, so give a number."


class PathFits(NamedTuple):
    """The fits to all the rows. Only charts need them."""

    names: list[str]  # of the coefficients, without intercepts
    coefficients: Floats  # (points, names), each times its column's standard deviation
    training: Floats  # (points,): the training error
    held_out: Floats | None  # (points,): the error on the held-out rows, which chooses nothing


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    problem: TermsProblem  # at a strong penalty
    name: str  # of the penalty that varies
    strengths: Floats  # (points,): each λ, ascending and rounded to two digits
    folds: FoldErrors  # each λ's error in each fold
    method: str  # of the cross-validation
    flat: float = FLAT

    @cached_property
    def errors(self) -> Floats:
        """(points,): the cross-validated error."""
        return np.array([self.problem.family.error(mean) for mean in self.folds.means.tolist()])

    @cached_property
    def best(self) -> int:
        """The index of the lowest error. On a plateau at an end, it is the inner edge's."""
        errors = np.nan_to_num(self.errors, nan=np.inf, posinf=np.inf)
        higher = np.flatnonzero(errors > errors.min() + self.flat * errors[-1])
        lowest = int(errors.argmin())
        if not len(higher):
            return len(errors) // 2
        if lowest < higher[0]:
            return int(higher[0]) - 1
        return int(higher[-1]) + 1 if lowest > higher[-1] else lowest

    @cached_property
    def within_one_standard_error(self) -> int:
        """The index of the largest λ whose error is within one standard error of the lowest.

        As in glmnet, that is the standard error of the folds' mean errors at the best λ.
        """
        means, scored = self.folds.means, self.folds.weights > 0
        weights = self.folds.weights[scored]
        deviations = self.folds.totals[self.best, scored] / weights - means[self.best]
        shares = weights / weights.sum() / max(len(weights) - 1, 1)
        error = np.hypot.reduce(deviations * shares**0.5, initial=0)  # their squares could overflow
        return int(np.flatnonzero(means <= means[self.best] + error)[-1])

    @property
    def suggestion(self) -> float:
        """The λ with the lowest cross-validated error."""
        return float(self.strengths[self.best])

    @cached_property
    def fits(self) -> PathFits:
        """The fit to all the training rows at each λ."""
        problem, (raw, scaled) = self.problem, self._coefficients()
        standardised = raw * np.tile(problem.factor.raw_deviations, problem.outputs)
        places = np.arange(raw.shape[1])
        slopes = places[places % len(problem.basis) >= problem.basis.intercept]

        def errors_on(design: Design) -> Floats:
            means = (problem.error_on(design, each) for each in scaled[::-1])
            return np.array([problem.family.error(mean) for mean in means])

        return PathFits(
            [problem.coefficient_names[index] for index in slopes],
            standardised[::-1, slopes],
            training=errors_on(problem.design),
            held_out=errors_on(problem.held_out) if problem.held_out else None,
        )

    def _coefficients(self) -> tuple[Floats, Floats]:
        """The raw and the scaled coefficients at each λ, strongest first, by the quickest route."""
        problem, design, standard = self.problem, self.problem.design, self.problem.standard
        candidates, thetas = _candidates(problem, self.name, self.strengths), None
        is_long = len(design) > LONG_ROWS and problem.size <= MANY_COEFFICIENTS
        if self.method != LEAVE_ONE_OUT and (gram_fits := GramFits.of(problem)):
            thetas = gram_fits.coefficients(design.gram, candidates)
            if thetas is not None:
                thetas[:, 0] += design.y_centre
        elif not is_long and (matrix_fits := MatrixFits.of(problem)):
            thetas = matrix_fits.coefficients(design.all_weights, candidates)
        if thetas is None:
            fits = ((fit.best_raw, fit.best_scaled) for fit in candidate_fits(problem, candidates))
            raw, scaled = map(np.array, zip(*fits, strict=True))
            return np.nan_to_num(raw), scaled
        flat = thetas.reshape(len(thetas), -1).T
        raw, scaled = (
            problem.with_dropped(to @ flat).T for to in (standard.to_raw, standard.to_scaled)
        )
        return raw, scaled.reshape(-1, *problem.best_scaled.shape)


@dataclass(frozen=True)
class _PathKey:
    """A cache key. It is equal for problems that differ only in the λ that varies."""

    problem: TermsProblem = field(compare=False)
    family: type
    others: ObjectiveOptions
    name: str
    folds: int | None
    seed: int


def penalty_path(problem: FittedModel, name: str, folds: int | None, seed: int) -> PenaltyPath:
    """Cross-validate the penalty of this name over a grid of λ. Any other penalty stays fixed.

    The grid is extended until the best λ lies inside it. Raises `InputError` if no λ has an error.
    """
    assert isinstance(problem, TermsProblem)  # no other model takes a penalty
    options = problem.options
    others = ObjectiveOptions(options.with_penalty(name, 0).penalties, options.ridge_scale)
    return _cross_validated_path(
        problem.factor, _PathKey(problem, type(problem.family), others, name, folds, seed)
    )


def _candidates(problem: TermsProblem, name: str, strengths: Floats) -> list[ObjectiveOptions]:
    """The options for each of the ascending `strengths`, strongest first."""
    return [problem.options.with_penalty(name, strength) for strength in strengths[::-1].tolist()]


@cache_last
def _cross_validated_path(factor: TriangularFactor, request: _PathKey) -> PenaltyPath:
    """Compute `penalty_path`. It is cached by the data's factor and the request."""
    name, (low, high) = request.name, request.problem.spans[request.name]
    problem = request.problem.refit(factor.design, request.others.with_penalty(name, high))

    def validated(grid: Floats) -> PenaltyPath:
        strengths = np.array([tidy(strength) for strength in grid.tolist()])
        candidates = _candidates(problem, name, strengths)
        try:
            errors, method = fold_errors(problem, candidates, request.folds, request.seed)
        except InputError as error:
            raise InputError(f"{NO_CHOICE} {error}") from None
        return PenaltyPath(
            problem, name, strengths, errors._replace(totals=errors.totals[::-1]), method
        )

    fine = problem.has_quadratic_loss and (request.folds or not prefers_leave_one_out(problem))
    grid = np.geomspace(low, high, FINE_POINTS if fine else POINTS)
    steps = (grid[1] / grid[0]) ** np.arange(1, EXTENSION + 1)
    path = validated(grid)
    for _ in range(MAX_EXTENSIONS):
        if path.best < EXTENSION // 2:
            lower, upper = validated(path.strengths[0] / steps[::-1]), path
            if not problem.family.link.is_identity:
                lower = replace(lower, flat=FLAT_NEAR_SEPARATION)
        elif path.best == len(path.strengths) - 1:
            lower, upper = path, validated(path.strengths[-1] * steps)
        else:
            break
        if lower.method != upper.method:  # leave-one-out needs too many refits at some λ
            return _cross_validated_path(factor, replace(request, folds=DEFAULT_FOLDS))
        if not np.array_equal(lower.folds.unscored, upper.folds.unscored):
            break  # errors on different rows cannot be compared
        path = _joined(lower, upper)
    if not np.isfinite(path.errors[path.best]):
        raise InputError(f"{NO_CHOICE} No row can be predicted from the others.")
    return path


def _joined(lower: PenaltyPath, upper: PenaltyPath) -> PenaltyPath:
    """Concatenate the paths over two adjacent ranges of λ."""
    return replace(
        lower,
        strengths=np.concatenate((lower.strengths, upper.strengths)),
        folds=lower.folds._replace(totals=np.vstack((lower.folds.totals, upper.folds.totals))),
    )
