"""Axis titles and units for the parameters, so that a point can be read in the fit's equation."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.fit.layout import is_category
from linreg_gui.charts.optimisation.framing import Pair
from linreg_gui.charts.primitives.figure import Axis, Box, Label, Line, Mark, Points, Polygon
from linreg_gui.charts.support import support_for
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem


def _title_and_unit(problem: Problem, index: int) -> tuple[str, float]:
    """A parameter's axis title, and the factor that converts θ to that axis's units.

    A standardised slope is a multiple of the slope in the equation, so it is shown as that. A
    standardised intercept is the fit at the mean of the terms.
    """
    design, name = problem.design, problem.names[index]
    row = np.eye(1, problem.size, index)[0] @ problem.coordinates.to_raw  # it may be sparse
    title = name
    if name in design.values and not is_category(design, name):
        title = f"slope of {name}"
    elif name != "intercept":
        title = support_for(problem).parameter_title.format(name)
    if np.count_nonzero(row) == 1 and row[index] > 0:
        return title, float(row[index])
    if name == "intercept" and not isinstance(problem, LocalProblem):
        fit = design.formula.target_name if problem.family.link.is_identity else "θᵀx"
        if problem.size == 2 and problem.names[1] in design.values:
            return f"{fit} at mean {problem.names[1]}", float(row[index])
        return f"mean fitted {fit}", float(row[index])
    return f"{title} (standardised)", 1.0


@cache_last
def units_of(problem: Problem, pair: Pair) -> Floats:
    """The two factors that convert θ to the units of the axes."""
    return np.array([_title_and_unit(problem, index)[1] for index in pair])


def parameter_axes(problem: Problem, pair: Pair, box: Box) -> tuple[Axis, Axis]:
    """The axes that cover `box`, which is in the solver's coordinates."""
    across, up = (_title_and_unit(problem, index)[0] for index in pair)
    box = box.scaled(units_of(problem, pair))
    return Axis(across, *box[:2]), Axis(up, *box[2:])


def in_axis_units(mark: Mark, units: Floats) -> Mark:
    """Convert a mark from the solver's coordinates."""
    across, up = units.tolist()
    if isinstance(mark, Label):
        return mark._replace(x=mark.x * across, y=mark.y * up)
    assert isinstance(mark, Line | Points | Polygon)
    return _scaled(mark, across, up)


@cache_last
def _scaled(mark: Line | Points | Polygon, across: float, up: float) -> Mark:
    """Scale a mark's x and y. It is cached, as the window repaints only new objects."""
    return replace(mark, x=mark.x * across, y=mark.y * up)
