"""Least-squares fits from Gram matrices alone, so that folds and paths cost nothing per row."""

from __future__ import annotations

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.inference.refitting import Candidates, FoldErrors, options_for_share
from linreg_gui.linalg.factor import holds_less_than
from linreg_gui.linalg.triangular import cholesky
from linreg_gui.linalg.wide_hessian import Hessian, solve_part, solve_with_jitter, with_ridge
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.penalties.penalty import Penalty, sparse_among, total_ridge
from linreg_gui.models.terms_problem import TermsProblem


class GramFits:
    """Fits with the problem's terms. They may be penalised only if the problem is."""

    def __init__(self, problem: TermsProblem) -> None:
        self._problem = problem
        self._columns = problem.kept + 1 - problem.basis.intercept  # in a Gram matrix

    @classmethod
    def of(cls, problem: TermsProblem) -> GramFits | None:
        """`None` unless the problem is least squares, and its Gram matrix is accurate enough."""
        if not problem.has_quadratic_loss or problem.factor.wide:
            return None
        return cls(problem) if problem.options.penalties or problem.has_modest_condition else None

    def coefficients(self, gram: Floats, candidates: Candidates) -> Floats | None:
        """Fit each candidate to the centred y, as (candidates, kept).

        The coefficients are standardised under a penalty, and otherwise scaled. Returns `None` if
        rounding has made the Hessian indefinite, as high powers of an outlier can.
        """
        problem, columns = self._problem, self._columns
        hessian, linear = gram[np.ix_(columns, columns)], gram[columns, -1]
        if not problem.options.penalties:
            return np.array([solve_with_jitter(hessian, linear)] * len(candidates))

        standard = problem.standard.to_scaled
        hessian, linear = standard.T @ hessian @ standard, linear @ standard
        if cholesky(hessian + np.diag(1e-11 * hessian.diagonal() + 1e-300)) is None:
            return None
        scales = _scales_from(problem, gram[0, 0], gram[0, columns] @ standard, hessian.diagonal())
        return quadratic_path(hessian, linear, scales, candidates)

    def _residual_squares(self, gram: Floats, coefficients: Floats) -> Floats:
        """(candidates,): the residual sum of squares on the rows of this Gram matrix."""
        if self._problem.options.penalties:
            coefficients = coefficients @ self._problem.standard.to_scaled.T
        both = np.append(self._columns, -1)
        vectors = np.column_stack((coefficients, np.full(len(coefficients), -1)))
        return np.maximum(np.vecdot(vectors @ gram[np.ix_(both, both)], vectors), 0)

    def fold_errors(
        self, candidates: Candidates, grams: Floats, max_share: float = 0.999
    ) -> FoldErrors | None:
        """The errors of leaving out each of `grams` in turn.

        `None` if an unpenalised fold has over `max_share` of the information in some direction.
        """
        problem, terms = self._problem, np.ix_(self._columns, self._columns)
        whole, totals = grams.sum(axis=0), np.zeros((len(candidates), len(grams)))
        for fold, gram in enumerate(grams):
            if not (
                problem.options.penalties or holds_less_than(gram[terms], whole[terms], max_share)
            ):
                return None
            with progress.stage(fold, len(grams)):
                share = 1 - gram[0, 0] / whole[0, 0]
                for_training = [options_for_share(options, share) for options in candidates]
                if (coefficients := self.coefficients(whole - gram, for_training)) is None:
                    return None
                totals[:, fold] = self._residual_squares(gram, coefficients)
        return FoldErrors(totals, grams[:, 0, 0], np.zeros(len(problem.design), dtype=bool))


def training_scales(problem: TermsProblem, gram: Floats) -> Floats:
    """(size,): the penalty's scales in standard coordinates, for a fit to this Gram matrix's rows.

    Such a fit standardises by the standard deviations of its own rows.
    """
    columns = problem.reduction.kept + 1 - problem.basis.intercept
    standard = problem.standard.to_scaled[: len(columns), : len(columns)]
    squares = (standard.T @ gram[np.ix_(columns, columns)] @ standard).diagonal()
    return _scales_from(problem, gram[0, 0], gram[0, columns] @ standard, squares)


def _scales_from(problem: TermsProblem, weight: float, sums: Floats, squares: Floats) -> Floats:
    """`training_scales`, from the weighted sums and sums of squares of the standardised terms."""
    scales = problem.penalties_in(problem.standard)[0].scales
    if problem.options.ridge_scale != "standardized":
        return scales
    variances = np.tile(squares / weight - (sums / weight) ** 2, problem.outputs)
    return np.where((scales > 0) & (variances > 1e-12), np.abs(variances) ** 0.5, scales)


def penalties_of(options: ObjectiveOptions, scales: Floats) -> list[Penalty]:
    """Build the penalties that the options name, with these scales for the coefficients."""
    return [PENALTIES[name](strength, scales) for name, strength in options.penalties.items()]


def quadratic_path(
    hessian: Hessian, linear: Floats, scales: Floats, candidates: Candidates
) -> Floats:
    """(candidates, size): the minimiser of ½θᵀHθ − linearᵀθ plus each candidate's penalties."""
    penalties = [penalties_of(options, scales) for options in candidates]
    first, sparse = total_ridge(penalties[0]), [sparse_among(each) for each in penalties]
    if sparse[0] and np.array_equal(first, total_ridge(penalties[-1])):
        strengths = np.array([each.strength for each in sparse if each])
        return sparse[0].path(with_ridge(hessian, first), linear, strengths)
    theta = np.zeros(len(linear))
    thetas: list[Floats] = []
    for each, penalty in zip(penalties, sparse, strict=True):
        progress.report(len(thetas) / len(candidates))
        penalised = with_ridge(hessian, total_ridge(each))
        if penalty:
            theta = penalty.minimise(penalised, linear, theta)
        else:
            theta = solve_part(penalised, np.arange(len(linear)), linear)
        thetas.append(theta)
    return np.array(thetas)
