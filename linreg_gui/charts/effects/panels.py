"""Effect plots: the predicted y against each predictor, with the others on the reference grid."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.effects.residuals import partial_residuals
from linreg_gui.charts.effects.splits import Split, is_dashed, line_key, split_for
from linreg_gui.charts.fit.layout import applied, layout_of
from linreg_gui.charts.fit.section import predictor_axis
from linreg_gui.charts.primitives.figure import (
    Area,
    Axis,
    Figure,
    Key,
    Line,
    Mark,
    Points,
    jitter,
    message,
    separated,
)
from linreg_gui.charts.primitives.palette import nth_colour
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.targets import target_style
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing, shortened
from linreg_gui.inference.effects.grid import crossed, marginal_predictor
from linreg_gui.inference.effects.means import in_y_units, ratio_exponent
from linreg_gui.inference.effects.predictors import Grouping, Varied, predictors_of
from linreg_gui.inference.quantity import Interval
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.presentation.effects import mean_name
from linreg_gui.study.results.effects import has_effects, selected_predictor

MAX_PANELS = 30
MAX_LEVELS = 100
POINTS = 80


class _Series(NamedTuple):
    """One line of an effect plot, with its confidence interval."""

    x: Floats
    y: Interval
    colour: str
    dashed: bool


def dodged(places: Floats, line: Floats | Ints | int, lines: int) -> Floats:
    """Move each of several lines a little to the side of a category's positions."""
    return places + (line - (lines - 1) / 2) * min(0.2, 0.7 / lines)


def mean_marks(
    name: str, x: Floats, y: Interval, colour: str, *, joined: bool, dashed: bool = False
) -> dict[str, Mark]:
    """Draw means with their intervals, and perhaps a line that joins them."""
    marks: dict[str, Mark] = {}
    if joined:
        marks[f"line {name}"] = Line(x, y.value, colour, 1.5, dashed)
    marks[f"intervals {name}"] = Line(separated(x, x), separated(y.low, y.high), colour, 2.0)
    marks[f"means {name}"] = Points(x, y.value, colour, size=8, symbol="diamond", opacity=1.0)
    return marks


def _y_axis(problem: FittedModel) -> Axis:
    """The y axis of the effect plots. It is logarithmic if the target is a logarithm."""
    of_log = bool(problem.design.transform and ratio_exponent(problem))
    return target_style(problem.design).axis(mean_name(problem), logarithmic=of_log)


def _x_axis(problem: FittedModel, predictor: Varied, log_column: str) -> Axis:
    """A predictor's axis. That of a number has no range yet."""
    if isinstance(predictor, Grouping):
        labels = tuple(shortened(label, 24) for label in predictor.labels)
        return Axis(predictor.name, -0.5, len(labels) - 0.5, "text", labels)
    if predictor.column == log_column:
        return predictor_axis(problem.design, log_column, logarithmic=True)
    return Axis(predictor.column, kind=problem.design.table[predictor.column].kind)


def _series(inference: Inference, predictor: Varied, split: Split, across: Axis) -> list[_Series]:
    """A line for each part of the split, over the range of its own rows, or one for each class."""
    problem, found = inference.problem, []
    for line, colour in enumerate(split.colours):
        if isinstance(predictor, Grouping):
            x, along = np.arange(len(predictor), dtype=float), predictor.values
        else:
            own = problem.design.values[predictor.column][split.rows_spanned(line)]
            low, high = across.place(np.array([own.min(), own.max()]))
            x = np.linspace(low, high, POINTS)
            along = {predictor.column: across.values_at(x)}
            if gap := across.break_span:
                x = np.where((gap[0] < x) & (x < gap[1]), np.nan, x)
        held = {name: values[line : line + 1] for name, values in split.values.items()}
        h = marginal_predictor(problem, crossed(along, held) if held else along)
        for index, ends in enumerate(zip(*in_y_units(h, inference).interval, strict=True)):
            own_colour = nth_colour(index) if problem.outputs > 1 else colour
            y = Interval(*map(_y_axis(problem).place, ends))
            found.append(_Series(x, y, own_colour, is_dashed(split.first + line + index)))
    return found


def _panel(inference: Inference, predictor: Varied, log_column: str) -> Figure:
    """Draw one predictor's effect plot, with its partial residuals."""
    problem = inference.problem
    split, across = split_for(problem, predictor), _x_axis(problem, predictor, log_column)
    series = _series(inference, predictor, split, across)
    marks: dict[str, Mark] = {}
    for line, points in enumerate(partial_residuals(problem, predictor, split)):
        x = across.place(points.x)
        if isinstance(predictor, Grouping) and points.rows is not None:
            width = 0.4 / len(series) ** 1.5
            x = dodged(x, line, len(series)) + width * jitter(points.rows)
        marks[f"residuals {line}"] = replace(points, x=x, y=_y_axis(problem).place(points.y))
    if isinstance(predictor, Grouping):
        for line, (x, y, colour, dashed) in enumerate(series):
            x = dodged(x, line, len(series))
            marks |= mean_marks(str(line), x, y, colour, joined=len(series) > 1, dashed=dashed)
    else:
        across = across.including(*(each.x for each in series))
        for line, (x, y, colour, dashed) in enumerate(series):
            marks[f"band {line}"] = Area(x, y.low, y.high, colour, 0.2)
            marks[f"line {line}"] = Line(x, y.value, colour, 2.2, dashed)
    return Figure(across, marks=marks, keys=split.keys)


def _log_column(scene: Scene) -> str:
    """The predictor that the fit's plot has on a log axis, if that axis hides none of its rows."""
    problem = scene.study.problem
    if "log_x" not in applied(problem, scene.view):
        return ""
    name = layout_of(problem, scene.view).against
    return name if problem.design.ranges[name][0] >= 0 else ""


def shown_predictors(scene: Scene) -> list[Varied]:
    """The predictors that have a panel, in the order of the panels."""
    return _panels(scene.study.inference, (), _log_column(scene))[0]


@cache_last
@np.errstate(all="ignore")
def _panels(
    inference: Inference, only: tuple[Varied, ...], log_column: str
) -> tuple[list[Varied], list[Figure]]:
    """The predictors that are shown and their effect plots, which share one y axis."""
    problem, shown, panels = inference.problem, [], []
    for each in only or list(predictors_of(problem.design).values())[:MAX_PANELS]:
        if not isinstance(each, Grouping) or len(each) <= MAX_LEVELS:
            try:
                panels.append(_panel(inference, each, log_column))
            except InputError:  # its grid is too large, and a caption names it
                continue
            shown.append(each)
    marks = [mark for panel in panels for mark in panel.marks.values()]
    heights = [mark.y for mark in marks if isinstance(mark, Line | Points)]
    up = _y_axis(problem)
    up = up.including(0.0, 1.0) if up.kind == "share" else up.including(*heights)
    return shown, [replace(panel, y=up) for panel in panels]


def effects_chart(scene: Scene, only: tuple[Varied, ...] = ()) -> Figure:
    """Draw a panel for each predictor, or for `only` these."""
    inference, problem = scene.study.inference, scene.study.problem
    if not has_effects(problem) or problem.no_optimum:
        return message("This fit has no best coefficients, so it has no effects.")
    shown, panels = _panels(inference, only, _log_column(scene))
    legends = list(dict.fromkeys(panel.keys for panel in panels if panel.keys))
    keys = [key for legend in legends for key in legend]
    if scene.printed and len(legends) > 1:  # a printed legend has only one title
        keys = [k._replace(text=f"{title.text} {k.text}") for title, *own in legends for k in own]
    all_split = all(panel.keys for panel in panels)
    panels = [replace(panel, keys=()) for panel in panels]
    if problem.outputs > 1:
        classes = enumerate(problem.design.classes)
        keys += [line_key(name, nth_colour(index), index) for index, name in classes]
    if not inference.obstacle:
        keys.append(Key(f"{100 * inference.level:g}% confidence", "data", "area"))
    marks = (mark for each in panels for name, mark in each.marks.items() if "residuals" in name)
    if isinstance(residuals := next(marks, None), Points):
        binned = "binned " if residuals.rows is None else ""
        keys.append(Key(f"{binned}partial residuals", "data", "circle"))
    predictors = predictors_of(problem.design).values()
    if len(predictors) > 1 + all_split:
        keys.append(Key("Other predictors are averaged."))
    if absent := [each.name for each in only or predictors if each not in shown]:
        keys.append(Key(f"There is no room for {listing(absent, len(absent), 4)}."))
    if len(panels) > 1 and not scene.printed:
        chosen = selected_predictor(problem, scene.study.settings, scene.view.effect)
        for index, (each, panel) in enumerate(zip(shown, panels, strict=True)):
            if each is chosen:
                panels[index] = replace(panel, x=panel.x._replace(label=f"▸ {panel.x.label}"))
    return Figure(keys=tuple(keys), title="Effect of each predictor", panels=tuple(panels))
