"""The confidence intervals of a curve's parameters."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.notes import Note
from linreg_gui.inference.quantity import Interval
from linreg_gui.linalg.factor import norms
from linreg_gui.models.curve.notes import OpenEnded
from linreg_gui.models.curve.problem import CurveProblem


@np.errstate(all="ignore")
def parameter_intervals(problem: CurveProblem, wald: Interval, *, profiled: bool) -> Interval:
    """Profile intervals, or else Wald's within the bounds.

    A profile ends where the sum of squares has risen by as much as its quadratic approximation
    has at Wald's end. That is t²s² for classical errors, and z² for a known σ. For sandwich errors
    it rescales the profile by the ratio of their variance to the classical one (Stafford, 1996).
    """
    ends = problem.bounds.clip(np.array([wald.low, wald.high])[:, problem.kept])
    margins = (wald.high - wald.value)[problem.kept]
    if profiled and problem.is_nonlinear and (margins > 0).any():
        rises = (margins / norms(problem.information_root, axis=1)) ** 2
        ends = problem.profile_ends(margins, rises)
    return Interval(wald.value, *problem.with_dropped(ends.T, np.nan).T)


def open_ended(names: list[str], errors: Floats, intervals: Interval) -> Note | None:
    """A note on the coefficients that have a standard error, but an interval without an end."""
    below, above = (
        tuple(names[at] for at in np.flatnonzero((errors > 0) & np.isnan(end)))
        for end in (intervals.low, intervals.high)
    )
    return OpenEnded(below, above) if below or above else None
