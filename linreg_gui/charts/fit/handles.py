"""Handles for dragging a straight line by hand."""

from collections.abc import Sequence

import numpy as np

from linreg_gui.charts.primitives.figure import Box, Points
from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.models.problem import Problem


def line_handles(box: Box, x: Floats, y: Floats) -> Points:
    """Return two handles on a line. Where the line is outside the plot, they stay at its edge."""
    places = (np.array([0.15, 0.85]) * len(x)).astype(int)
    inside = np.clip(y[places], box.bottom + 0.03 * box.height, box.top - 0.03 * box.height)
    return Points(x[places], inside, "selected", size=15, symbol="diamond", opacity=1.0)


@np.errstate(all="ignore")
def start_through(problem: Problem, xs: Sequence[float], ys: Sequence[float]) -> tuple[float, ...]:
    """Return the `start` setting for the line through two points, given in the data's units."""
    design = problem.design
    (name,), y = design.values, np.array(ys, dtype=float)
    terms = design.basis.raw.expand({name: np.array(xs, dtype=float)})
    if design.transform:
        y = design.transform.to_model(y)
    if not (np.isfinite([*terms.ravel(), *y]).all() and np.linalg.det(terms)):
        raise InputError("No line of this model goes through those two points.")
    return tuple(np.linalg.solve(terms.T, y).tolist())
