"""Scatter plots of the rows, and their axes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.fit import section
from linreg_gui.charts.fit.layout import applied
from linreg_gui.charts.fit.rows import Rows, RowSets, in_data_units, row_sets
from linreg_gui.charts.primitives.colouring import Colouring, coloured
from linreg_gui.charts.primitives.figure import Axis, Key, Mark, Points, point_size
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.targets import target_style
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import count
from linreg_gui.design.matrix import Design
from linreg_gui.models.problem import Problem
from linreg_gui.optim.batches import next_batch
from linreg_gui.study.actions import canvas

MAX_EXTENSION = 1.5
"""An axis stays extended for a whole run if the start is within this many lengths of it."""


@dataclass(frozen=True, eq=False)
class Scatter:
    across: Axis
    up: Axis
    used: Points
    held_out: Points
    excluded: Points
    remarks: tuple[Key, ...] = ()


class Drawn(NamedTuple):
    """Some marks and their legend entries."""

    marks: dict[str, Mark]
    keys: list[Key]


def layered(*layers: Drawn) -> Drawn:
    """Combine layers into one, from the bottom up."""
    marks = {name: mark for layer in layers for name, mark in layer.marks.items()}
    return Drawn(marks, [key for layer in layers for key in layer.keys])


def scatter_of(across: Axis, up: Axis, sets: RowSets, x: list[Floats], y: list[Floats]) -> Scatter:
    """Build a scatter from the positions of each set of rows, with axes that cover them all."""
    size = point_size(len(sets.used.y) + len(sets.held_out.y))
    used, held_out, excluded = (
        Points(x[n], y[n], rows=rows.indices, size=size) for n, rows in enumerate(sets)
    )
    remarks = []
    if "log" in (across.kind, up.kind) and (lost := int(np.isnan(used.x + used.y).sum())):
        remarks.append(Key(f"A log axis cannot show {count(lost, 'row')}."))
    return Scatter(
        across.including(*x),
        up.including(*y, margin=0.08),
        used,
        replace(held_out, colour="positive", symbol="triangle"),
        replace(excluded.part(np.isfinite(excluded.x + excluded.y)), size=8, hollow=True),
        tuple(remarks),
    )


def against_predictor(
    design: Design, name: str, logs: frozenset[str], label: str, y: list[Floats]
) -> Scatter:
    """Build a scatter against a predictor. `y` has an array for each of the `RowSets`."""
    sets, target = row_sets(design), target_style(design)
    across = section.predictor_axis(design, name, logarithmic="log_x" in logs)
    up = target.axis(label, logarithmic="log_y" in logs)
    x = [section.positions(design, across, rows.values[name], rows.indices) for rows in sets]
    y = [
        target.heights(up, rows.indices, in_data_units(design, y[n])) for n, rows in enumerate(sets)
    ]
    return scatter_of(across, up, sets, x, y)


@cache_last
def plain_scatter(design: Design, name: str, logs: frozenset[str]) -> Scatter:
    """y against a predictor. `logs` holds "log_x" or "log_y" for each logarithmic axis."""
    y = [rows.y for rows in row_sets(design)]
    return against_predictor(design, name, logs, target_style(design).label(), y)


def adjusted_target(problem: Problem, rows: Rows, shown: tuple[str, ...]) -> Floats:
    """y with the effects of the predictors that are not `shown` removed (partial residuals)."""
    best, varying = problem.best_scaled, {name: rows.values[name] for name in shown}
    usual = section.holding(section.usual_values(problem.design), varying)
    return rows.y + (problem.predictor_at(best, usual) - problem.predictor_at(best, rows.values))


@cache_last
def adjusted_scatter(problem: Problem, shown: tuple[str, ...], logs: frozenset[str]) -> Scatter:
    """`adjusted_target` against the first of the predictors that are `shown`."""
    design = problem.design
    y = [adjusted_target(problem, rows, shown) for rows in row_sets(design)]
    label = f"{target_style(design).label()}, adjusted for the others"
    return against_predictor(design, shown[0], logs, label, y)


def showing_start(scene: Scene, axis: Axis, positions: Callable[[Floats], Floats]) -> Axis:
    """Extend an axis so that the run's starting fit is in view.

    `positions` gives the fit's positions on the axis, from scaled coefficients. If the start is so
    far away that the data would be squashed, the axis closes in again as the fit approaches.
    """
    study, problem = scene.study, scene.study.problem
    if scene.answer or scene.result.exact or axis.kind == "share" or study.canvas:
        return axis
    span = axis.high - axis.low

    def distance(theta: Floats) -> float:
        """How far the middle of a fit is above or below the axis, in lengths of the axis."""
        at = positions(problem.scaled(theta))
        middle = np.median(at[np.isfinite(at)]) if np.isfinite(at).any() else axis.low
        return float(middle - np.clip(middle, axis.low, axis.high)) / span

    start = study.run.checkpoints[0].theta
    # A line that is dragged by hand is itself the start, and the axis must not follow it.
    by_hand = "handles" in applied(problem, scene.view)
    extra = distance(0 * start if by_hand else start)
    if by_hand and abs(extra) > 1:
        return axis
    if abs(extra) > MAX_EXTENSION:
        left = distance(study.state.theta) / extra
        extra *= min(2 ** np.ceil(np.log2(left)), 1) if left * abs(extra) > 0.02 else 0
    if not 0 < abs(extra * span) < 1e300:
        return axis
    edge = (extra + np.copysign(0.05 * (1 + abs(extra)), extra)) * span
    return axis._replace(low=axis.low + min(edge, 0), high=axis.high + max(edge, 0))


def axes_of(scene: Scene, scatter: Scatter) -> tuple[Axis, Axis]:
    """Return the scatter's axes. On the canvas they stay fixed as points are added."""

    def fixed(axis: Axis, positions: Floats) -> Axis:
        if not scene.study.canvas or axis.kind != "number" or axis.label not in ("x", "y"):
            return axis
        return axis.including(*canvas.SPAN, positions, margin=0)

    return fixed(scatter.across, scatter.used.x), fixed(scatter.up, scatter.used.y)


@cache_last
def _in_ink(points: Points) -> Points:
    """Recolour points in the text colour, so that they are not taken for one of the groups."""
    return replace(points, colour="ink")


def row_marks(scene: Scene, scatter: Scatter, colouring: Colouring | None) -> Drawn:
    """Draw the fitted, held-out and excluded rows, and the current mini-batch."""
    points, keys = coloured(scatter.used, colouring)
    held_out = _in_ink(scatter.held_out) if colouring else scatter.held_out
    rest = other_rows(scene, scatter)
    if len(held_out.x):
        points = {**points, "held out": held_out}
        keys = [*keys, Key("held out", held_out.colour, held_out.symbol)]
    return Drawn({**points, **rest.marks}, [*keys, *rest.keys])


def other_rows(scene: Scene, scatter: Scatter) -> Drawn:
    """Draw the excluded rows and the current step's mini-batch."""
    marks: dict[str, Mark] = {"excluded": scatter.excluded}
    keys = []
    study, problem = scene.study, scene.study.problem
    method = study.run.segment_to(study.state.iteration).method
    if method.batch and study.before and not scene.answer:
        batch = next_batch(problem.objective.rows, method.seed, study.before.drawn, method.batch)
        places = np.searchsorted(problem.design.rows, problem.objective_design.rows[batch])
        x, y, size = scatter.used.x[places], scatter.used.y[places], scatter.used.size + 3
        marks["batch"] = Points(x, y, "accent", size=size, symbol="diamond", opacity=1)
        keys.append(Key("current mini-batch", "accent", "diamond"))
    return Drawn(marks, [*keys, *scatter.remarks])
