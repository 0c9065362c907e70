"""A locally weighted curve, with the line and the weights at the query point."""

from functools import partial

import numpy as np

from linreg_gui.charts.fit.bands import bands
from linreg_gui.charts.fit.curve import LOGS, fitted, movable, off_plot_label
from linreg_gui.charts.fit.equation import score, stated
from linreg_gui.charts.fit.error_bars import bars_of, including_bars, with_error_bars
from linreg_gui.charts.fit.layout import FitLayout, applied
from linreg_gui.charts.fit.rows import in_data_units
from linreg_gui.charts.fit.scatter import Scatter, axes_of, layered, plain_scatter, row_marks
from linreg_gui.charts.fit.section import POINTS, Section, holding
from linreg_gui.charts.optimisation.runs import rival_keys, rival_lines
from linreg_gui.charts.primitives.density import MAX_POINTS
from linreg_gui.charts.primitives.figure import (
    Axis,
    Box,
    Figure,
    Key,
    Line,
    Mark,
    Points,
    Shade,
    dot,
    segment,
)
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number
from linreg_gui.core.sampling import sample_rows
from linreg_gui.data.table import format_value
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.problem import LocalProblem


@cache_last
def _through_query(problem: LocalProblem, axis: Axis, span: tuple[float, float]) -> Section:
    """The section along `axis`, with the other predictors held at the query point."""
    x = np.linspace(*span, POINTS if problem.smoother.single else 80)
    return Section(x[None], holding(problem.query, {axis.label: axis.values_at(x)}), ())


@cache_last
def _whole_curve(problem: LocalProblem, section: Section, tau: float) -> Floats:
    """The locally weighted curve on a section, for bandwidth `tau`, in the data's units."""
    points = problem.smoother.place(section.values)
    smooth = problem.smoother.quick(points, problem.kernel, tau, variance=False)
    return in_data_units(problem.design, smooth.value)


@cache_last
def _weighted_rows(problem: LocalProblem, scatter: Scatter, colour: str) -> Points:
    """Draw the rows with an opacity proportional to their kernel weights."""
    rows = sample_rows(len(problem.design), MAX_POINTS)
    strength = problem.closeness[rows] / problem.closeness.max()
    x, y, size = scatter.used.x[rows], scatter.used.y[rows], scatter.used.size + 1
    return Points(x, y, colour, size=size, opacity=strength).part(strength > 0.02)


def whole_curve_text(scene: Scene, problem: LocalProblem) -> str:
    """Return τ and R². R² is left out while the bandwidth slider is moving."""
    text = f"τ = {format_number(scene.bandwidth or problem.bandwidth, 3)}"
    if scene.bandwidth or problem.smoother.too_large:
        return text
    return f"{text},  {score(problem, 0)}"


def _query_text(problem: LocalProblem) -> str:
    shown = []
    for name, at in list(problem.query.items())[:2]:
        kind = problem.design.table[name].kind
        text = format_value(round(at) if kind == "date" else at, kind)
        shown.append(f"{name} = {format_number(at, 5) if kind == 'number' else text}")
    return ", ".join([*shown, "…"] if len(problem.query) > 2 else shown)


@np.errstate(all="ignore")
def local_figure(scene: Scene, problem: LocalProblem, layout: FitLayout) -> Figure:
    name = layout.against
    design, switches = problem.design, applied(problem, scene.view)
    scatter = plain_scatter(design, name, switches & LOGS)
    across, up = axes_of(scene, scatter)
    colouring = layout.colouring(design)
    bars = bars_of(scene, partial(plain_scatter, design, name), colouring)
    up = including_bars(up, bars)
    box = scene.box(across, up)
    section = _through_query(problem, across, box[:2])
    tau, hint = scene.bandwidth or problem.bandwidth, ""

    layers = [bands(scene.study.inference, section, up, ())] if "bands" in switches else []
    rows = row_marks(scene, scatter, colouring)
    layers.append(with_error_bars(rows, bars, colouring, up, box, scene.pixels[0]))
    marks, legend = layered(*layers)
    colour = scene.fit_colour if scene.answer else "ink"
    curve = Line(section.x[0], up.place(_whole_curve(problem, section, tau)), colour, 2.2)
    whole = f"Whole curve:  {whole_curve_text(scene, problem)}"
    keys = [Key(whole, colour, "line", whole_row=True, equation=True)]
    if not scene.answer:
        width = tau * problem.smoother.scale_of(name)
        offsets = (section.values[name] - problem.query[name]) / width
        weight = KERNELS[problem.kernel].weigh(offsets**2)
        kernel = Shade((36 * weight[None]).astype(np.uint8), box, scene.fit_colour)
        marks = {"kernel": kernel, **marks}
        if len(design) <= MAX_POINTS or not problem.smoother.single:
            marks["weights"] = _weighted_rows(problem, scatter, scene.fit_colour)
            if len(design) > MAX_POINTS:
                keys.append(Key(f"Weights are shown for {MAX_POINTS:,} random rows."))
        line = ":  ".join([f"At {_query_text(problem)}", *stated(scene)])
        keys.insert(0, Key(line, scene.fit_colour, "line", whole_row=True, equation=True))
        keys += rival_keys(scene)
        marks |= {"curve": curve} | _local_lines(scene, problem, (across, up), box, width)
        hint = "Drag the diamond, or click, to see the line that is fitted there."
    marks["curve"] = curve
    keys += legend
    if len(design.values) > 1:
        keys.append(Key("Other predictors are at the query point."))
    title = f"{design.formula.y} against {name}"
    return Figure(across, up, marks, tuple(keys), movable(problem, name), hint, title)


def _local_lines(
    scene: Scene, problem: LocalProblem, axes: tuple[Axis, Axis], box: Box, width: float
) -> dict[str, Mark]:
    """Draw each run's local line at the query point, and the handle that moves that point."""
    across, up = axes
    at = problem.query[across.label]
    reach = max(1.5 * width, 0 if across.kind == "log" else box.width / 12)
    values = at + reach * np.linspace(-1, 1, 41)
    x, middle = across.place(values), len(values) // 2

    def line(model: LocalProblem, scaled: Floats) -> Floats:
        return up.place(fitted(model, scaled, holding(model.query, {across.label: values})))

    marks: dict[str, Mark] = {"query": segment((x[middle], x[middle]), box[2:], "muted")}
    marks |= rival_lines(scene, lambda *fit: (x, line(*fit)))
    now = line(problem, scene.result.scaled)
    marks["now"] = Line(x, now, scene.fit_colour, 3)
    marks |= off_plot_label(now, box)
    if not scene.at_answer:
        marks["exact"] = Line(x, line(problem, problem.best_scaled), "ink", 1.3, dashed=True)
    if not scene.printed:
        height = float(np.clip(np.nan_to_num(now[middle]), box.bottom, box.top))
        marks["handle"] = dot(x[middle], height, "selected", 16, "diamond")
    return marks
