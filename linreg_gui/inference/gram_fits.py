"""Least-squares fits from Gram matrices alone, so that folds and paths cost nothing per row."""

from __future__ import annotations

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.inference.refitting import Candidates, FoldErrors, options_for_share
from linreg_gui.linalg.factor import holds_less_than
from linreg_gui.models.least_squares import LeastSquaresProblem
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.penalties.penalty import QuadraticPenalty, SparsePenalty
from linreg_gui.models.problem import Problem

JITTER = 1e-13
"""Added to the diagonal, relatively, so that a singular system can be solved."""

MAX_PATH_CONDITION = 100
"""Past this condition number, active sets find a lasso path sooner than gradient steps."""


class GramFits:
    """Fits with the problem's terms. They may be penalised only if the problem is."""

    def __init__(self, problem: LeastSquaresProblem) -> None:
        self._problem = problem
        self._columns = problem.kept + 1 - problem.basis.intercept  # in a Gram matrix

    @classmethod
    def of(cls, problem: Problem) -> GramFits | None:
        """`None` unless the problem is least squares, and its Gram matrix is accurate enough."""
        if not isinstance(problem, LeastSquaresProblem):
            return None
        return cls(problem) if problem.options.penalties or problem.has_modest_condition else None

    def coefficients(self, gram: Floats, candidates: Candidates) -> Floats:
        """(candidates, kept), for the centred y: standardised under a penalty, otherwise scaled."""
        problem, columns, weight = self._problem, self._columns, gram[0, 0]
        hessian, linear = gram[np.ix_(columns, columns)], gram[columns, -1]
        if not problem.options.penalties:
            return np.array([_solve(hessian, linear)] * len(candidates))

        standard = problem.standard.to_scaled
        hessian, linear = standard.T @ hessian @ standard, linear @ standard
        scales = problem.penalties_in(problem.standard)[0].scales
        if problem.options.ridge_scale == "standardized":  # by the training rows' SDs
            variances = hessian.diagonal() / weight - (gram[0, columns] @ standard / weight) ** 2
            scales = np.where((scales > 0) & (variances > 1e-12), np.abs(variances) ** 0.5, scales)
        if all([*each.penalties] == ["lasso"] for each in candidates):
            strengths = np.array([each.penalties["lasso"] for each in candidates])
            if (path := _lasso_path(hessian, linear, np.outer(strengths, scales))) is not None:
                return path
        theta, thetas = np.zeros(len(columns)), []
        for options in candidates:
            penalised, sparse = hessian, None
            for name, strength in options.penalties.items():
                penalty = PENALTIES[name](strength, scales)
                if isinstance(penalty, QuadraticPenalty):
                    penalised = penalised + penalty.rows.T @ penalty.rows
                elif isinstance(penalty, SparsePenalty):
                    sparse = penalty
            theta = (
                sparse.minimise(penalised, linear, theta) if sparse else _solve(penalised, linear)
            )
            thetas.append(theta)
        return np.array(thetas)

    def residual_squares(self, gram: Floats, coefficients: Floats) -> Floats:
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
                coefficients = self.coefficients(whole - gram, for_training)
                totals[:, fold] = self.residual_squares(gram, coefficients)
        return FoldErrors(totals, grams[:, 0, 0], np.zeros(len(problem.design), dtype=bool))


def _lasso_path(hessian: Floats, linear: Floats, limits: Floats) -> Floats | None:
    """The lasso at every λ at once, by accelerated proximal gradient; `None` if ill conditioned.

    `limits` is each λ times each coefficient's scale, as (λ, terms). The error falls at a known
    linear rate (Nesterov, 2004), so the number of steps gives about ten digits.
    """
    lowest, highest = np.linalg.eigvalsh(hessian)[[0, -1]]
    if not lowest * MAX_PATH_CONDITION > highest:
        return None
    root = (highest / lowest) ** 0.5
    update, pull = np.eye(len(linear)) - hessian / highest, linear / highest
    low, high, theta = -limits / highest, limits / highest, np.zeros_like(limits)
    ahead = theta
    for _ in range(int(27 * root)):
        moved = ahead @ update + pull
        moved -= np.minimum(np.maximum(moved, low), high)
        theta, ahead = moved, moved + (root - 1) / (root + 1) * (moved - theta)
    return theta


def _solve(hessian: Floats, linear: Floats) -> Floats:
    jitter = np.diag(JITTER * hessian.diagonal() + 1e-300)
    return np.asarray(np.linalg.solve(hessian + jitter, linear), float)
