"""A locally weighted curve, with the line and the weights at the query point."""

import numpy as np

from linreg_gui.charts.density import MOST_POINTS
from linreg_gui.charts.figure import Box, Figure, Line, Mark, Points, Shade, dot, segment
from linreg_gui.charts.fit import section
from linreg_gui.charts.fit.curve import GRID, band_marks, grid_across, movable, plain_scatter
from linreg_gui.charts.palette import run_colour
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.sampling import sample_rows
from linreg_gui.inference.prediction import new_weights, predict
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.problem import LocalProblem


def _through_query(problem: LocalProblem, name: str, x: Floats) -> dict[str, Floats]:
    return {each: np.full_like(x, at) for each, at in problem.query.items()} | {name: x}


@cache_last
def _whole_curve(problem: LocalProblem, name: str, span: tuple[float, ...], tau: float) -> Line:
    smoother, x = problem.smoother, np.linspace(span[0], span[1], int(span[2]))
    points = smoother.place(_through_query(problem, name, x))
    return Line(x, smoother.quick(points, problem.kernel, tau, variance=False).value, "ink", 2)


@cache_last
def _bands(inference: Inference, name: str, span: tuple[float, ...]) -> dict[str, Mark]:
    problem, x = inference.problem, np.linspace(span[0], span[1], int(span[2]))
    assert isinstance(problem, LocalProblem)
    values = _through_query(problem, name, x)
    weights = new_weights(problem.design, values)
    band = predict(problem, values, problem.best_scaled, inference, weights, quick=True)
    return band_marks(x, band)


@cache_last
def _weighted_rows(problem: LocalProblem, name: str, colour: str) -> Points:
    design = problem.design
    rows = sample_rows(len(design), MOST_POINTS // 2 + 1)
    strength = problem.closeness[rows] / problem.closeness.max()
    near = strength > 0.02
    x, y = design.values[name][rows][near], design.y[rows][near]
    return Points(x, y, colour, size=section.point_size(len(design)) + 1, opacity=strength[near])


@np.errstate(all="ignore")
def local_figure(scene: Scene, problem: LocalProblem, name: str) -> Figure:
    study, design, single = scene.study, problem.design, problem.smoother.single
    scatter, colour = plain_scatter(design, name), run_colour(study.run.number)
    x, _ = grid_across(scene, scatter.across, GRID if single else 80)
    span, tau, at = (x[0], x[-1], len(x)), scene.bandwidth or problem.bandwidth, problem.query[name]
    width = tau * problem.smoother.scale_of(name)
    box = Box(x[0], x[-1], *(scene.zoom or (0, 0, scatter.up.low, scatter.up.high))[2:])

    weight = KERNELS[problem.kernel].weigh(((x - at) / width) ** 2)
    marks: dict[str, Mark] = {"kernel": Shade((36 * weight[None]).astype(np.uint8), box, colour)}
    if scene.view.bands and not study.inference.obstacle:
        marks |= _bands(study.inference, name, span)
    marks |= {"rows": scatter.used, "excluded": scatter.excluded}
    if len(design) <= MOST_POINTS or not single:
        marks["weights"] = _weighted_rows(problem, name, colour)
    marks |= section.batch_marks(scene, scatter.used.x, scatter.used.y)
    marks["curve"] = _whole_curve(problem, name, span, tau)
    marks["query"] = segment((at, at), box[2:], "muted")

    reach = max(1.5 * width, (x[-1] - x[0]) / 12)
    ends = np.array([at - reach, at, at + reach])

    def line(model: LocalProblem, scaled: Floats) -> Floats:
        return scaled @ model.basis.expand(_through_query(model, name, ends))

    for run, state in scene.compared():
        assert isinstance(run.problem, LocalProblem)
        y = line(run.problem, run.problem.scaled(state.theta))
        marks[f"run {run.number}"] = Line(ends, y, run_colour(run.number), 1.5)
    now = line(problem, study.result.scaled)
    marks["now"] = Line(ends, now, colour, 3)
    marks["exact"] = Line(ends, line(problem, problem.best_scaled), "ink", 1.3, dashed=True)
    marks["handle"] = dot(
        at, float(np.clip(now[1], box.bottom, box.top)), "selected", 16, "diamond"
    )
    return Figure(scatter.across, scatter.up, marks, movable=movable(design, name))
