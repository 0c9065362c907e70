"""Residual plots of the exact fit."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from linreg_gui.charts.diagnostics.binned import binned_residuals, calibration
from linreg_gui.charts.fit.layout import layout_of
from linreg_gui.charts.primitives.colouring import coloured, colouring_of
from linreg_gui.charts.primitives.figure import (
    Area,
    Axis,
    Box,
    Figure,
    Key,
    Label,
    Line,
    Mark,
    Points,
    message,
    point_size,
    segment,
)
from linreg_gui.charts.primitives.summaries import smoothed
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.support import support_for
from linreg_gui.charts.targets import target_style
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.design.rows import numbers_of
from linreg_gui.inference.influence import Influence, influence
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.problem import Problem

STANDARDISED = "standardised residual"
LABELLED = 3
LINE, TEXT = 20, 13  # the heights in pixels of a label, and of the digits in it
MIN_TO_SMOOTH = 10


def _scatter(
    problem: Problem, axes: tuple[Axis, Axis], x: Floats, y: Floats, extremity: Floats, rows: Ints
) -> Figure:
    """Rows as points. Those of the greatest `extremity` are labelled with their numbers."""
    across, up = axes[0].including(x, margin=0.06), axes[1].including(y, 0.0, margin=0.1)
    marks: dict[str, Mark] = {"rows": Points(x, y, rows=rows, size=point_size(len(x)))}
    ranks = np.where(np.isfinite(extremity + x + y), extremity, -np.inf)
    most = min(LABELLED, len(ranks) // 2)
    chosen = np.argpartition(-ranks, most)[:most]
    chosen = chosen[np.isfinite(ranks[chosen])]
    for index in chosen.tolist():
        number = int(numbers_of(problem.design.table, rows[index : index + 1])[0])
        marks[f"row {number}"] = Label(x[index], y[index], str(number))
    keys = (Key(f"Labels give the {_numbering(problem)}."),) if len(chosen) else ()
    return Figure(across, up, marks, keys)


def _numbering(problem: Problem) -> str:
    """Name the number that identifies a row. Under a header, the first row is on line 2."""
    table = problem.design.table
    if table.sheets:
        return "row in the sheet"
    return "row number" if table.row_word == "row" else "line in the file"


def _spread_labels(figure: Figure, box: Box, pixels: tuple[int, int]) -> Figure:
    """Each label beside its point, and moved towards the middle if another label is there."""
    labels = {name: mark for name, mark in figure.marks.items() if isinstance(mark, Label)}
    (width, height), placed = pixels, list[tuple[float, float]]()
    middle = (box.bottom + box.top) / 2
    for name, label in sorted(labels.items(), key=lambda each: -abs(each[1].y - middle)):
        # In pixels from the plot's centre.
        x = ((label.x - box.left) / box.width - 0.5) * width
        y = (label.y - middle) / box.height * height
        side, inwards = 1.0 if x > 0 else -1.0, -1.0 if y > 0 else 1.0
        centre = x - side * 5 * len(label.text)
        level = -inwards * min(abs(y), height / 2 - LINE / 2)
        while any(
            abs(centre - u) < 12 * len(label.text) + 12 and abs(level - v) < TEXT for u, v in placed
        ):
            level += inwards
        placed.append((centre, level))
        labels[name] = label._replace(anchor=(0.5 + 0.65 * side, 0.5 + (level - y) / LINE))
    return replace(figure, marks={**figure.marks, **labels})


def _with_guide(figure: Figure, guide: Line, hint: str, label: str = "") -> Figure:
    """Add a dashed line under a figure's marks, with its hint and any legend entry."""
    keys = (Key(label, "ink", "dashed"), *figure.keys) if label else figure.keys
    return replace(figure, marks={"guide": guide, **figure.marks}, keys=keys, hint=hint)


def _horizontal_line(figure: Figure, height: float) -> Line:
    return segment(figure.x[1:3], (height, height), "ink")


def with_smooth(figure: Figure, x: Floats, y: Floats) -> Figure:
    """Add a lowess curve to a figure, if there are enough points."""
    known = np.isfinite(x + y)
    if np.count_nonzero(known) < MIN_TO_SMOOTH:
        return figure
    marks = {**figure.marks, "smooth": Line(*smoothed(x[known], y[known]), "selected")}
    return replace(figure, marks=marks, keys=(Key("local mean", "selected", "line"), *figure.keys))


def _residuals(problem: Problem, rows: Influence) -> Figure:
    """Plot the residuals against the fitted values."""
    design, target = problem.design, target_style(problem.design)
    y, label = target.residuals(problem, rows)
    axes = Axis(target.fitted_label.format(target=design.formula.target_name)), Axis(label)
    figure = _scatter(problem, axes, rows.fitted, y, np.abs(y), design.rows)
    figure = with_smooth(figure, rows.fitted, y)
    return _with_guide(figure, _horizontal_line(figure, 0), target.residual_hint)


def _quantiles(problem: Problem, rows: Influence) -> Figure:
    """Draw the normal Q-Q plot of the standardised residuals."""
    from scipy.special import ndtri

    known = np.flatnonzero(np.isfinite(rows.standardized))
    order = known[np.argsort(rows.standardized[known])]
    x, y = ndtri((np.arange(len(order)) + 0.5) / len(order)), rows.standardized[order]
    axes = Axis("normal quantile"), Axis(STANDARDISED)
    figure = _scatter(problem, axes, x, y, np.abs(y), problem.design.rows[order])
    diagonal = segment(figure.x[1:3], figure.x[1:3], "ink")
    return _with_guide(figure, diagonal, "Normal residuals lie on the dashed line.")


def _scale_location(problem: Problem, rows: Influence) -> Figure:
    y = np.sqrt(np.abs(rows.standardized))
    axes = Axis(f"fitted {problem.design.formula.target_name}"), Axis("√|std. residual|")
    figure = _scatter(problem, axes, rows.fitted, y, y, problem.design.rows)
    hint = "With a constant variance, the local mean is level."
    return replace(with_smooth(figure, rows.fitted, y), hint=hint)


def _histogram(problem: Problem, rows: Influence) -> Figure:
    residuals, label = target_style(problem.design).residuals(problem, rows)
    residuals = residuals[np.isfinite(residuals)]
    sigma = float(np.sqrt(np.mean(residuals**2)))
    across = Axis(label).including(residuals, -3 * sigma, 3 * sigma, margin=0.02)
    bins = int(np.clip(3 * len(residuals) ** (1 / 3), 7, 120))
    density, edges = np.histogram(residuals, bins, across[1:3], density=True)
    x = np.linspace(across.low, across.high, 200)
    bell = np.exp(-((x / sigma) ** 2) / 2) / sigma / np.sqrt(2 * np.pi)
    bars = Area(np.repeat(edges, 2)[1:-1], np.zeros(2 * bins), np.repeat(density, 2), "data", 0.45)
    marks: dict[str, Mark] = {"bars": bars, "gaussian": Line(x, bell, "run0")}
    key = Key("fitted normal density", "run0", "line")
    return Figure(across, Axis("density").including(0.0, density, bell), marks, (key,))


def _leverage(problem: Problem, rows: Influence) -> Figure:
    """Plot the standardised residuals against leverage, with contours of Cook's distance."""
    x, y, axes = rows.leverage, rows.standardized, (Axis("leverage"), Axis(STANDARDISED))
    figure = _scatter(problem, axes, x, y, rows.cooks_distance, problem.design.rows)
    h = np.linspace(max(figure.x.low, 1e-9), min(figure.x.high, 1), 100)
    limit = np.sqrt(0.5 * problem.effective_terms * (1 - h) / h)
    cook = Line(np.r_[h, np.nan, h], np.r_[limit, np.nan, -limit], "accent", 1.2, dashed=True)
    in_view = limit.min() < max(figure.y.high, -figure.y.low)
    hint = "Rows far to the right and far from 0 pull the fit hardest."
    figure = _with_guide(with_smooth(figure, x, y), _horizontal_line(figure, 0), hint)
    if problem.family.dispersion is Dispersion.ROBUST:  # its limited influence has no such contour
        return figure
    keys = [Key("Cook's distance 0.5", "accent", "dashed")] if in_view else []
    return replace(figure, marks={"cook": cook, **figure.marks}, keys=(*keys, *figure.keys))


def _cooks_distance_plot(problem: Problem, rows: Influence) -> Figure:
    design, y = problem.design, rows.cooks_distance
    x = numbers_of(design.table, design.rows).astype(float)
    axes = Axis(_numbering(problem), kind="whole"), Axis("Cook's distance")
    figure = _scatter(problem, axes, x, y, y, design.rows)
    hint = "How far the fit would move without each row."
    return _with_guide(figure, _horizontal_line(figure, 4 / len(x)), hint, "4 / rows")


def _own_class(problem: Problem, rows: Influence) -> Figure:
    """Plot the probability that the model gives to each row's true class."""
    design, y = problem.design, rows.fitted
    x = numbers_of(design.table, design.rows).astype(float)
    axes = Axis(_numbering(problem), kind="whole"), Axis("P(its own class)", kind="share")
    figure = _scatter(problem, axes, x, y, -y, design.rows)
    figure = replace(figure, y=figure.y.including(0.0, 1.0, margin=0.1))
    hint = "The lowest rows are those whose class surprises the model most."
    return _with_guide(figure, _horizontal_line(figure, 1 / len(design.classes)), hint, "chance")


DIAGNOSTICS: dict[str, tuple[str, Callable[[Problem, Influence], Figure]]] = {
    "residuals": ("Residuals against fitted", _residuals),
    "quantiles": ("Q-Q plot", _quantiles),
    "scale_location": ("Scale–location", _scale_location),
    "histogram": ("Residual histogram", _histogram),
    "leverage": ("Residuals against leverage", _leverage),
    "cooks": ("Cook's distance", _cooks_distance_plot),
    "binned": ("Binned residuals", binned_residuals),
    "calibration": ("Calibration", calibration),
    "own_class": ("Probability of own class", _own_class),
}


@cache_last
@np.errstate(all="ignore")
def _diagnostic(problem: Problem, name: str) -> Figure:
    """Draw the named residual plot, or a message if the fit cannot have it."""
    if problem.no_optimum:
        return message("There is no finite best fit to examine.")
    rows = influence(problem, True)
    scaled = name not in ("residuals", "own_class", "binned", "calibration")
    if scaled and (problem.fits_exactly or not np.isfinite(rows.standardized).any()):
        return message("The fit passes through the rows, so the residuals have no scale.")
    title, build = DIAGNOSTICS[name]
    figure = build(problem, rows)
    return replace(figure, keys=(*figure.keys, *sample_keys(rows)), title=title)


def sample_keys(rows: Influence) -> list[Key]:
    """A caption, if the fit is known only at a sample of the rows."""
    known = np.count_nonzero(np.isfinite(rows.fitted))
    return [Key(f"Of {known:,} random rows.")] if known < len(rows.fitted) else []


def diagnostic_chart(scene: Scene) -> Figure:
    problem, name = scene.study.problem, scene.view.diagnostic
    names, design = support_for(problem).diagnostics, problem.design
    figure = _diagnostic(problem, name if name in names else names[0])
    figure = _spread_labels(figure, scene.zoom or figure.box, scene.pixels)
    column = design.formula.y if problem.outputs > 1 else layout_of(problem, scene.view).colour
    if not column or not isinstance(rows := figure.marks.get("rows"), Points):
        return figure
    points, keys = coloured(rows, colouring_of(problem.design.table[column]))
    marks: dict[str, Mark] = {}
    for name, mark in figure.marks.items():
        marks |= points if mark is rows else {name: mark}
    return replace(figure, marks=marks, keys=(*keys, *figure.keys))
