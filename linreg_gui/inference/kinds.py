"""Inference for the kinds of model whose intervals are not those of the delta method."""

from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.notes import Note, Remark
from linreg_gui.inference.quantity import Estimate, Interval
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.linalg.factor import norms
from linreg_gui.models.curve.notes import OpenEnded
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.predictor import Values


class LocalInference(Inference):
    """A local fit is a linear function of y, and not of any coefficients."""

    problem: LocalProblem
    no_tests = Remark(
        "A local fit has no fixed set of coefficients, so there is no test against it."
    )

    def estimate_predictor(
        self, scaled: Floats, values: Values, *, quick: bool = False
    ) -> Estimate:
        return Estimate(*self.problem.predict_with_errors(values, quick=quick), self.covariance.df)


class CurveInference(Inference):
    """A curve's parameters have profile intervals, or else Wald's within their bounds."""

    problem: CurveProblem
    autocorrelation_means = (
        "the equation probably misses part of the shape. If it is right, the standard errors are "
        "too small"
    )

    @property
    def coefficient_intervals(self) -> Interval:
        wald = super().coefficient_intervals
        problem, ends = self.problem, np.array([wald.low, wald.high])
        if self.profiled and problem.is_nonlinear and (wald.high > wald.value).any():
            ends = self._profile_ends
        else:
            ends = problem.bounds.clip(ends[:, problem.kept])
        return Interval(wald.value, *problem.with_dropped(ends.T, np.nan).T)

    @cached_property
    @np.errstate(all="ignore")
    def _profile_ends(self) -> Floats:
        """The ends of the profile intervals, as (2, size).

        A profile ends where the sum of squares has risen by as much as its quadratic approximation
        has at Wald's end. That is t²s² for classical errors, and z² for a known σ. Sandwich errors
        rescale the profile by the ratio of their variance to the classical one (Stafford, 1996).
        """
        problem, wald = self.problem, self.coefficients.interval(self.level)
        margins = (wald.high - wald.value)[problem.kept]
        rises = (margins / norms(problem.information_root, axis=1)) ** 2
        return problem.profile_ends(margins, rises)

    def notes_on_intervals(self) -> list[Note]:
        """A note on the parameters that have a standard error, but an interval without an end."""
        names, has_error = self.problem.coefficient_names, self.coefficients.std_error > 0
        _, *ends = self.coefficient_intervals
        below, above = (
            tuple(names[at] for at in np.flatnonzero(has_error & np.isnan(end))) for end in ends
        )
        return [OpenEnded(below, above)] if below or above else []
