"""Observed against fitted, for a model of any shape. The points move as the fit does."""

import numpy as np

from linreg_gui.charts.figure import Axis, Figure, Mark, Points, segment
from linreg_gui.charts.fit import section
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.inference.influence import influence, linear_predictor
from linreg_gui.inference.prediction import predict
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem
from linreg_gui.study.result import Result


@cache_last
def _points(result: Result) -> tuple[Points, Points]:
    problem, design = result.problem, result.problem.design
    if isinstance(problem, LocalProblem):
        fitted = influence(problem).fitted
    else:
        fitted = problem.mean(linear_predictor(problem, result.scaled))
    values = section.excluded_values(design)
    excluded = predict(problem, values, result.scaled, None, quick=True).value
    observed = values[design.formula.y] if not design.classes else np.full_like(excluded, np.nan)
    used = Points(fitted, design.y, rows=design.rows, size=section.point_size(len(design)))
    return used, section.hollow(design, excluded, observed)


@cache_last
def _best_span(problem: Problem) -> Floats:
    if isinstance(problem, LocalProblem):
        return np.zeros(0)
    return np.array(Axis().round(problem.mean(linear_predictor(problem, problem.best_scaled)))[1:3])


@np.errstate(all="ignore")
def observed_figure(scene: Scene) -> Figure:
    problem = scene.study.problem
    name = problem.design.formula.y
    used, excluded = _points(scene.study.result)
    up = Axis(f"observed {name}").round(used.y, excluded.y)
    marks: dict[str, Mark] = {"rows": used, "excluded": excluded}
    marks |= section.batch_marks(scene, used.x, used.y)
    marks["equal"] = segment((up.low, up.high), (up.low, up.high), "muted")
    across = Axis(f"fitted {name}").round(np.array(up[1:3]), _best_span(problem), margin=0)
    return Figure(across, up, marks)
