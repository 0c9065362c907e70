"""The coefficients as λ grows, with the λ that cross-validation suggests."""

import numpy as np

from linreg_gui.charts.figure import Axis, Figure, Key, Line, Mark, message, segment
from linreg_gui.charts.palette import RUN_COLOURS, nth_colour
from linreg_gui.charts.scene import Scene
from linreg_gui.core.formatting import format_number
from linreg_gui.inference.penalty_path import ridge_path
from linreg_gui.models.local.problem import LocalProblem

MOST_TERMS = 40


def penalty_path_chart(scene: Scene) -> Figure:
    problem = scene.study.problem
    if isinstance(problem, LocalProblem):
        return message("A local model has no penalty.")
    path, names = ridge_path(problem), problem.basis.names[problem.basis.intercept :]
    x, shown = np.log10(path.ridges), np.argsort(-np.abs(path.coefficients).max(0))[:MOST_TERMS]
    across = Axis("λ (click to set)", kind="log").round(x, margin=0.02)
    up = Axis("standardised coefficient").round(path.coefficients.ravel(), 0.0)
    suggested = float(np.log10(path.suggestion))
    marks: dict[str, Mark] = {"suggested": segment((suggested, suggested), up[1:3], "ink")}
    keys = [Key(f"cross-validation suggests {format_number(path.suggestion)}", "ink", "dashed")]
    for order, index in enumerate(shown):
        named = order < RUN_COLOURS
        colour = nth_colour(order) if named else "muted"
        marks[f"term {order}"] = Line(x, path.coefficients[:, index], colour, 2 if named else 1)
        keys += [Key(names[index], colour, "line")] * named
    if problem.options.ridge:
        now = float(np.log10(problem.options.ridge))
        marks["now"] = segment((now, now), up[1:3], "muted", dashed=False)
    return Figure(across, up, marks, tuple(keys))
