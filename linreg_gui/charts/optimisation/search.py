"""The current step's line search: the loss φ(α) along the direction, the trials and the rule."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linreg_gui.charts.primitives.figure import (
    Area,
    Axis,
    Figure,
    Key,
    Label,
    Line,
    Mark,
    Points,
    dot,
    message,
)
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import format_number
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.optim.directions.newton import describe_angle
from linreg_gui.optim.objective import Capability, Slice
from linreg_gui.optim.state import State, Trial
from linreg_gui.optim.step import slice_of
from linreg_gui.study.runs.segment import RunSegment

CHEAP_ROWS = 5000
KNOTS = 25
"""Where each value of h is a pass over many rows, it is interpolated between this many."""

Geometry = tuple[dict[str, Mark], list[Key]]


@dataclass(frozen=True)
class SearchPlot:
    """The data needed to draw a line-search rule. Its values are losses, not excesses."""

    segment: RunSegment
    state: State
    origin: Trial
    trials: list[Trial]  # those shown, ending with the selected one
    alphas: Floats
    floor: float
    up: Axis

    def line(self, through: Trial, slope: float, colour: str) -> Line:
        """Draw a dashed straight line with this slope through a trial."""
        values = through.value + slope * (self.alphas - through.alpha)
        return Line(self.alphas, values, colour, 1.3, dashed=True)


def _armijo(plot: SearchPlot) -> Geometry:
    """Draw the line of the Armijo (sufficient decrease) condition."""
    line = plot.line(plot.origin, plot.segment.method.c1 * plot.origin.slope, "negative")
    return {"armijo": line}, [Key("Armijo condition: accept below", "negative", "dashed")]


def _auto(plot: SearchPlot) -> Geometry:
    """Draw the non-monotone Armijo condition, which starts from the largest recent loss."""
    memory, origin = plot.state.search_memory, plot.origin
    level = origin._replace(value=plot.floor + float(memory[1].max())) if memory else origin
    line = plot.line(level, plot.segment.method.c1 * origin.slope, "negative")
    return {"armijo": line}, [Key("the largest of the last 10 losses", "negative", "dashed")]


def _bisection(plot: SearchPlot) -> Geometry:
    """Shade the bracket that bisection has reached."""
    earlier = plot.trials[:-1]
    low = max([0, *(trial.alpha for trial in earlier if trial.slope < 0)])
    high = min([plot.alphas[-1], *(trial.alpha for trial in earlier if trial.slope >= 0)])
    bottom, top = (np.full(2, edge) for edge in plot.up[1:3])
    bracket = Area(np.array([low, high]), bottom, top, "negative")
    return {"bracket": bracket}, [
        Key(f"bracket, {format_number(high - low, 2)} wide", "negative", "area")
    ]


def _quadratic(plot: SearchPlot) -> Geometry:
    """Draw the Armijo condition and the interpolating parabola."""
    marks, keys = _armijo(plot)
    origin, through, alphas = plot.origin, plot.trials[-2:][0], plot.alphas
    bend = (through.value - origin.value - origin.slope * through.alpha) / through.alpha**2
    values = origin.value + (origin.slope + bend * alphas) * alphas
    marks["parabola"] = Line(alphas, values, "positive", 2, dashed=True)
    return marks, [*keys, Key("fitted parabola", "positive", "dashed")]


def _wolfe(plot: SearchPlot) -> Geometry:
    """Draw the Armijo condition and the slopes that the Wolfe curvature condition allows."""
    marks, keys = _armijo(plot)
    trial, steepest = plot.trials[-1], plot.segment.method.c2 * plot.origin.slope
    offsets = np.array([-1, 0, 1]) * plot.alphas[-1] / 8
    reach = np.abs(steepest * offsets)
    x = trial.alpha + offsets
    marks["slopes"] = Area(x, trial.value - reach, trial.value + reach, "positive", 0.25)
    marks["slope"] = Line(x, trial.value + trial.slope * offsets, "positive", 2)
    return marks, [*keys, Key("Wolfe curvature condition", "positive", "area")]


GEOMETRY: dict[str | None, Callable[[SearchPlot], Geometry]] = {
    "armijo": _armijo,
    "auto": _auto,
    "bisection": _bisection,
    "quadratic": _quadratic,
    "wolfe": _wolfe,
}


def _interpolated(h: Slice, alphas: Floats) -> Floats:
    """Approximate h by cubic Hermite interpolation, which is exact for a quadratic loss."""
    knots = np.linspace(alphas[0], alphas[-1], KNOTS)
    values, slopes = np.array([h(knot) for knot in knots]).T
    width = knots[1] - knots[0]
    left = np.minimum(((alphas - knots[0]) / width).astype(int), KNOTS - 2)
    t = (alphas - knots[left]) / width
    rise = values[left + 1] - values[left]
    bow = (1 - t) * (slopes[left] * width - rise) - t * (slopes[left + 1] * width - rise)
    return values[left] + t * rise + t * (1 - t) * bow


@np.errstate(all="ignore")
def search_chart(scene: Scene) -> Figure:
    study, objective = scene.study, scene.study.problem.objective
    state, before, floor = study.state, study.before, objective.floor
    if before is None:
        return message("Take a step to see how its length was chosen.")
    if not np.isfinite(state.direction).all():
        return message(f"{state.note or 'The direction is not finite'}, so there is no line.")
    segment = study.run.segment_to(state.iteration)
    solver = SOLVERS[segment.resolved.solver]
    if "damping" in solver.searches:
        return _damping_chart(scene, segment, before)
    h = slice_of(objective, segment.method, before, state)
    origin = Trial(0.0, *h(0.0))
    every = list(state.trials) or [Trial(state.alpha, *h(state.alpha))]
    place = min(scene.view.trial or len(every), len(every))
    origin, *trials = (t._replace(value=t.value + floor) for t in (origin, *every[:place]))
    present = trials[-1]

    # To the far side of the dip if that is near, and always past the last two trials.
    bend = (h(present.alpha)[1] - origin.slope) / np.float64(present.alpha)
    dip = -origin.slope / bend if bend > 0 else 0
    end = max(*(t.alpha for t in trials[-2:]), min(2 * dip, 12 * present.alpha))
    second_order = solver.needs & (Capability.HESSIAN | Capability.RESIDUALS)
    end = (1.5 if second_order else 1.15) * max(
        [end, *(t.alpha for t in trials if t.alpha < 3 * end)]
    )
    if not (0 < end < 1e300 and np.isfinite(origin.value)):
        return message("This step has zero length, or is too long to draw.")
    left, right = (scene.zoom or (0, end))[:2]
    alphas = np.linspace(left, right, 200)
    cheap = objective.rows <= CHEAP_ROWS
    excess = np.array([h(at)[0] for at in alphas]) if cheap else _interpolated(h, alphas)
    values = floor + excess
    lowest = float(np.fmin.reduce(np.r_[values, origin.value]))
    depth = origin.value - lowest
    heights = [min(present.value, 1e300), origin.value + 0.25 * depth]
    heights += [t.value for t in trials if t.alpha < end and t.value < origin.value + 4 * depth]
    if second_order:  # where the solver's parabola is lowest
        heights.append(max(origin.value + origin.slope / 2, lowest - 3 * depth))
    if segment.resolved.search == "quadratic":  # where the parabola is lowest
        heights.append(max(origin.value + origin.slope * present.alpha / 2, lowest - 3 * depth))
    up = Axis("φ(α), the loss along the direction d").including(
        lowest, origin.value, *heights, margin=0.12
    )

    plot = SearchPlot(segment, state, origin, trials, alphas, floor, up)
    marks: dict[str, Mark] = {"h": Line(alphas, values, "data", 2.4)}
    marks["tangent"] = plot.line(origin, origin.slope, "muted")
    keys = [Key(_caption(state, present, place, len(every)), "ink", whole_row=True)]
    keys.append(Key("tangent at 0", "muted", "dashed"))
    if state.trials and (rule := GEOMETRY.get(segment.resolved.search)):
        geometry, legend = rule(plot)
        marks, keys = marks | geometry, keys + legend
    if second_order:
        if Capability.HESSIAN in solver.needs:
            name, hessian = "Newton", objective.hessian(before.theta)
        else:
            slopes = objective.gauss_newton(before.theta)[0]
            name, hessian = "Gauss–Newton", slopes.T @ slopes
        curvature = state.direction @ hessian @ state.direction
        model = origin.value + (origin.slope + curvature / 2 * alphas) * alphas
        marks["model"] = Line(alphas, model, "selected", 2, dashed=True)
        angle = describe_angle(state.direction, before.gradient)
        keys.append(Key(f"{name} model; d is {angle}", "selected", "dashed"))
    marks |= _trial_marks(plot, scene.pixels[0], scene.fit_colour)
    if not (cheap or objective.quadratic):
        keys.append(Key(f"The curve is interpolated between {KNOTS} values."))
    across = Axis("α").including(0.0, end, margin=0.02)
    return Figure(across, up, marks, tuple(keys), title=f"Line search at step {state.iteration:,}")


def _damping_chart(scene: Scene, segment: RunSegment, before: State) -> Figure:
    """Draw the loss after a Levenberg–Marquardt step against its damping μ."""
    state, objective = scene.study.state, scene.study.problem.objective
    path = segment.method.direction(objective, segment.method, before).path
    assert path is not None
    every = [t._replace(value=t.value + objective.floor) for t in state.trials]
    every = every or [Trial(state.alpha, state.excess + objective.floor, 0.0)]
    trials = every[: scene.view.trial or None]
    across = Axis("damping μ", kind="log")
    tried = across.place(np.array([trial.alpha for trial in every]))
    across = across.including(tried - 1.5, tried + 1.5, 1.0, margin=0)
    cheap = objective.rows <= CHEAP_ROWS
    x = np.linspace(*(scene.zoom or across[1:3])[:2], 120 if cheap else KNOTS)
    losses = objective.floor + np.array([objective.evaluate(path(mu))[0] for mu in 10**x])
    start = objective.floor + before.excess
    lowest = float(np.fmin.reduce(np.r_[losses, start]))
    up = Axis("loss after the step").including(lowest, 1.5 * start - 0.5 * lowest, margin=0.12)
    marks: dict[str, Mark] = {
        "before": Line(x[[0, -1]], np.full(2, start), "negative", 1.3, dashed=True),
        "h": Line(x, losses, "data", 2.4),
    }
    placed = [trial._replace(alpha=float(np.log10(trial.alpha))) for trial in trials]
    plot = SearchPlot(segment, state, placed[0], placed, x, objective.floor, up)
    marks |= _trial_marks(plot, scene.pixels[0], scene.fit_colour)
    caption = _caption(state, trials[-1], len(trials), len(every), symbol="μ")
    keys = Key(caption, "ink", whole_row=True), Key("loss before the step", "negative", "dashed")
    return Figure(across, up, marks, keys, title=f"Damping at step {state.iteration:,}")


def _trial_marks(plot: SearchPlot, width: int, colour: str) -> dict[str, Mark]:
    """Draw the trials, numbered where there is room. One that is too high is a triangle."""
    x, y = np.array([trial[:2] for trial in plot.trials]).T
    ceiling = plot.up.high - 0.09 * (plot.up.high - plot.up.low)
    high, y = y > plot.up.high, np.where(y > plot.up.high, ceiling, y)
    marks: dict[str, Mark] = {
        "trials": Points(x[~high], y[~high], "ink", size=7, opacity=0.9),
        "higher": Points(x[high], y[high], "ink", size=8, symbol="triangle"),
        "present": dot(x[-1], y[-1], colour, 12),
    }
    labelled: list[float] = []
    room = 26 * (plot.alphas[-1] - plot.alphas[0]) / width
    for index in [len(x) - 1, *range(len(x) - 1)] if plot.state.trials else ():
        if x[index] <= plot.alphas[-1] and all(abs(x[index] - at) > room for at in labelled):
            labelled.append(x[index])
            marks[f"trial {index}"] = Label(x[index], y[index], str(index + 1), anchor=(0.5, 1.15))
    return marks


def _caption(state: State, trial: Trial, place: int, total: int, symbol: str = "α") -> str:
    """Describe trial number `place` of `total`, with its loss and whether it was accepted."""
    value = format_number(trial.value) if np.isfinite(trial.value) else "too large to compute"
    numbers = f"{symbol} = {format_number(trial.alpha, 5)}, loss {value}"
    if not state.trials:
        return f"No line search: {numbers}"
    taken = ", accepted" if trial.alpha == state.alpha else ""
    return f"Trial {place} of {total}: {numbers}{taken}"
