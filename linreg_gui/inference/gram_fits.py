"""Least-squares fits from cross-products alone, so that folds and paths cost nothing per row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.penalties.penalty import QuadraticPenalty, SparsePenalty
from linreg_gui.models.problem import ObjectiveOptions
from linreg_gui.models.terms_problem import TermsProblem

SHIFT = 1e-13
"""On the diagonal, relatively: a term that the rows do not determine then gets next to nothing."""


def options_for_share(options: ObjectiveOptions, share: float) -> ObjectiveOptions:
    """For a fit to this share of the rows. A sparse penalty keeps its strength per row."""
    penalties = {
        name: strength * share if issubclass(PENALTIES[name], SparsePenalty) else strength
        for name, strength in options.penalties.items()
    }
    return replace(options, penalties=penalties)


class GramFits:
    """Fits with the problem's terms. They may be penalised only if the problem is."""

    def __init__(self, problem: TermsProblem) -> None:
        self._problem = problem
        self._columns = problem.kept + 1 - problem.basis.intercept  # in a Gram matrix

    def coefficients(self, gram: Floats, choices: Sequence[ObjectiveOptions]) -> Floats:
        """(choices, kept), for the centred y: standardised under a penalty, and else scaled."""
        problem, columns, weight = self._problem, self._columns, gram[0, 0]
        hessian, linear = gram[np.ix_(columns, columns)], gram[columns, -1]
        if not problem.options.penalties:
            return np.array([_solve(hessian, linear)] * len(choices))

        standard = problem.standard.to_scaled
        hessian, linear = standard.T @ hessian @ standard, linear @ standard
        scales = problem.penalties_in(problem.standard)[0].scales
        if problem.options.ridge_scale == "standardized":  # by these rows' own deviations
            variances = hessian.diagonal() / weight - (gram[0, columns] @ standard / weight) ** 2
            scales = np.where((scales > 0) & (variances > 1e-12), np.abs(variances) ** 0.5, scales)
        theta, thetas = np.zeros(len(columns)), []
        for options in choices:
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

    def squares(self, gram: Floats, coefficients: Floats) -> Floats:
        """(choices,): the residual sums of squares of such coefficients on these rows."""
        if self._problem.options.penalties:
            coefficients = coefficients @ self._problem.standard.to_scaled.T
        both = np.append(self._columns, -1)
        vectors = np.column_stack((coefficients, np.full(len(coefficients), -1)))
        return np.maximum(np.vecdot(vectors @ gram[np.ix_(both, both)], vectors), 0)

    def fold_errors(self, choices: Sequence[ObjectiveOptions], folds: int, seed: int) -> Floats:
        """(choices,): the cross-validated root mean square errors."""
        grams = self._problem.design.fold_grams(folds, seed)
        whole, squares = grams.sum(axis=0), np.zeros(len(choices))
        for fold, gram in enumerate(grams):
            with progress.stage(fold, folds):
                share = 1 - gram[0, 0] / whole[0, 0]
                for_rest = [options_for_share(options, share) for options in choices]
                squares += self.squares(gram, self.coefficients(whole - gram, for_rest))
        return np.sqrt(squares / whole[0, 0])


def _solve(hessian: Floats, linear: Floats) -> Floats:
    shift = np.diag(SHIFT * hessian.diagonal() + 1e-300)
    return np.asarray(np.linalg.solve(hessian + shift, linear), float)
