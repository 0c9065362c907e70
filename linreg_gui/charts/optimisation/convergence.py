"""The convergence chart: the loss, or another measure of progress, against the step."""

import numpy as np

from linreg_gui.charts.optimisation.held_out_loss import HeldOutLoss, held_out_loss
from linreg_gui.charts.optimisation.runs import run_keys, strokes, theta_path
from linreg_gui.charts.primitives.figure import (
    Axis,
    Box,
    Figure,
    Key,
    Label,
    Line,
    Mark,
    dot,
    segment,
)
from linreg_gui.charts.primitives.palette import nth_colour
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number, shortened, signed
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.study.runs.run import Run
from linreg_gui.study.study import Study

QUANTITIES = {
    "loss": "Loss",
    "gap": "Loss above minimum",
    "gradient_norm": "Gradient norm",
    "alpha": "Learning rate α",
    "coefficients": "Coefficients",
}
STEP_LABELS = {"α": "learning rate α", "μ": "damping μ"}
MAX_COEFFICIENTS = 8
MAX_RACING_RISE = 100
"""A racing run that rises to this many times its start leaves the chart."""

DECADES = 30
"""Values more than this many powers of ten above the median are left outside the axis."""


def steps_axis(scene: Scene) -> Axis:
    """Return the x axis, in steps or passes. It grows in jumps, so that it is usually still."""
    per_pass = scene.view.per_pass
    end = max(
        float(_step_positions(run, per_pass, np.array([-1]))[0]) for run in scene.study.playing_runs
    )
    end = max(end, 1e-6 if per_pass and end else 10)
    unit = 10.0 ** np.floor(np.log10(end))
    end = next(unit * n for n in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if unit * n >= end)
    axis = Axis("passes over the data") if per_pass else Axis("step", kind="whole")
    return axis.including(0.0, end, margin=0.025)


def _step_positions(run: Run, per_pass: bool, steps: Ints) -> Floats:
    """Return the x positions of some steps of a run."""
    return run.trace["passes"][steps] if per_pass else (steps % run.trace.length).astype(float)


def step_at(run: Run, per_pass: bool, x: float) -> int:
    """The step number at a position on the x axis."""
    return int(np.searchsorted(run.trace["passes"], x)) if per_pass else round(x)


def extremes(values: Floats, buckets: int) -> Ints:
    """Downsample a series to the indices of each bucket's minimum and maximum."""
    size = len(values) // buckets
    if size < 3:
        return np.arange(len(values))
    whole = len(values) // size * size
    table, starts = values[:whole].reshape(-1, size), np.arange(0, whole, size)
    tail = np.arange(whole, len(values))
    return np.unique(
        np.r_[0, starts + table.argmin(1), starts + table.argmax(1), tail, len(values) - 1]
    )


def _values(run: Run, quantity: str, steps: Ints) -> Floats:
    """The values of a quantity, such as the loss, at some steps of a run."""
    if quantity == "alpha":
        return np.where(steps > 0, run.trace["alpha"][steps], np.nan)
    if quantity == "gradient_norm":
        return run.trace["gradient_norm"][steps]
    excess = run.trace["excess"][steps]
    return excess + run.problem.objective.floor if quantity == "loss" else excess


@cache_last
def _history(
    run: Run, quantity: str, per_pass: bool, span: tuple[float, ...]
) -> tuple[Ints, Floats]:
    """A run's steps within `span` and a quantity's values there, downsampled for drawing."""
    first, last = 0, run.trace.length
    if span:
        first, last = (
            max(step_at(run, per_pass, x) + d, 0) for x, d in zip(span, (-1, 2), strict=True)
        )
    column = run.trace[quantity if quantity in ("alpha", "gradient_norm") else "excess"]
    steps = first + extremes(column[first:last], 500)
    return steps, _values(run, quantity, steps)


@np.errstate(all="ignore")
def value_axis(label: str, values: Floats, logarithmic: bool) -> tuple[Axis, str]:
    """Return a y axis that covers all but extreme values, and a caption about any that it omits."""
    ordinary = np.isfinite(values) & (values > 0 if logarithmic else True)
    if (positive := np.sort(values[ordinary & (values > 0)])).size:
        typical = np.log10(positive[(len(positive) - 1) // 2])
        ordinary &= ~(np.log10(values) > typical + DECADES)
    remark = ""
    if (huge := values[~ordinary & (values > 0)]).size:
        size = format_number(huge.max(), 2) if np.isfinite(huge.max()) else "infinity"
        remark = f"It rises beyond the chart, to {size}."
    elif logarithmic and (values <= 0).any():
        remark = "It reaches 0, which is drawn at the bottom edge."
    axis = Axis(label, kind="log" if logarithmic else "number")
    return axis.including(axis.place(values[ordinary]), margin=0.07), remark


@np.errstate(all="ignore")
def on_axis(axis: Axis, values: Floats) -> Floats:
    """Convert values to positions. On a log axis, zero is drawn at the bottom edge."""
    span = axis.high - axis.low
    if axis.kind == "log":
        values = np.where(values <= 0, axis.low + 0.01 * span, np.log10(values))
    return np.clip(values, axis.low - 10 * span, axis.high + 10 * span)


def convergence_chart(scene: Scene) -> Figure:
    study, view, across = scene.study, scene.view, steps_axis(scene)
    build = _coefficients if view.quantity == "coefficients" else _quantity_curves
    up, marks, keys = build(scene)
    box = scene.box(across, up)
    if not scene.printed:
        now = _step_positions(study.run, view.per_pass, np.array([study.state.iteration]))
        marks = {"now": Line(np.repeat(now, 2), np.array(box[2:]), "ink", 1, opacity=0.45), **marks}
    lines, labels = _changes(scene, box)
    return Figure(
        across,
        up,
        {"changes": lines, **marks, **labels},
        tuple(keys),
        hint="Click or drag to go to a step.",
        title=f"{QUANTITIES.get(view.quantity, 'Loss')} by {'pass' if view.per_pass else 'step'}",
    )


def _changes(scene: Scene, box: Box) -> tuple[Line, dict[str, Mark]]:
    """Return a vertical line and a label at each change of method. Later labels have priority."""
    run = scene.study.run
    changes = run.changes[-200:]
    places = _step_positions(
        run, scene.view.per_pass, np.array([at for at, _ in changes], dtype=np.intp)
    )
    x, y = np.repeat(places, 3), np.tile([box.bottom, box.top, np.nan], len(places))
    labels: dict[str, Mark] = {}
    free = [np.inf] * 3  # how far right each row of labels may reach
    for (at, text), place in list(zip(changes, places.tolist(), strict=True))[::-1]:
        width = (7 * len(text) + 14) / scene.pixels[0] * box.width
        flipped = place + width > box.right
        left = place - width if flipped else place
        row = next((row for row, edge in enumerate(free) if left + width < edge), None)
        if row is not None:
            free[row] = left
            height = box.top - 17 * row * box.height / scene.pixels[1]
            labels[f"change {at}"] = Label(place, height, text, "muted", (float(flipped), 0))
    return Line(x, y, "muted", 1, dashed=True), labels


def _quantity_curves(scene: Scene) -> tuple[Axis, dict[str, Mark], list[Key]]:
    """Draw each run's loss, or the view's other quantity, by step."""
    study, view = scene.study, scene.view
    quantity = view.quantity if view.quantity in QUANTITIES else "loss"
    runs, span = strokes(study), tuple((scene.zoom or ())[:2])
    histories = [_history(run, quantity, view.per_pass, span) for run in runs]
    floor = study.problem.objective.floor
    # A perfect fit's floor is rounding noise, and would stretch a log axis for nothing.
    show_floor = quantity == "loss" and abs(floor) > 1e-14 * study.problem.objective.baseline
    show_floor &= not study.problem.no_optimum
    label = f"{study.settings.loss} loss" if quantity == "loss" else QUANTITIES[quantity].lower()
    if quantity == "alpha":
        symbols = {SOLVERS[each.resolved.solver].symbol for run in runs for each in run.segments}
        label = " or ".join(STEP_LABELS[symbol] for symbol in sorted(symbols))
    everything = _values_in_range(study, dict(zip(runs, histories, strict=True)))
    if show_floor:
        everything.append(np.array([floor]))
    if held_out := held_out_loss(study.run) if quantity == "loss" else None:
        everything.append(held_out.losses)
    logarithmic = view.logarithmic and not (quantity == "loss" and floor < 0)
    up, remark = value_axis(label, np.concatenate(everything), logarithmic)

    marks: dict[str, Mark] = {}
    heads: dict[str, Mark] = {}
    keys = run_keys(study, runs)
    if show_floor:
        level, across = float(on_axis(up, np.array([floor]))[0]), steps_axis(scene)
        marks["lowest"] = segment((across.low, across.high), (level, level), "ink")
        keys.append(Key(f"minimum {signed(format_number(floor, 5))}", "ink", "dashed"))
    for (run, stroke), (steps, values) in zip(runs.items(), histories, strict=True):
        x, y = _step_positions(run, view.per_pass, steps), on_axis(up, values)
        now = np.array([min(study.step, run.head.iteration)])
        here = _step_positions(run, view.per_pass, now), on_axis(up, _values(run, quantity, now))
        if run is study.run:
            past, future = steps < now, steps > now
            ahead = np.r_[here[0], x[future]], np.r_[here[1], y[future]]
            marks["ahead"] = Line(*ahead, stroke.colour, 1.5, opacity=0.35)
            x, y = np.r_[x[past], here[0]], np.r_[y[past], here[1]]
        marks[f"run {run.number}"] = stroke.line(x, y)
        heads[f"at {run.number}"] = stroke.dots(*here, size=9)
    if held_out:
        drawn, legend = _held_out(scene, held_out, up)
        keys = [key._replace(text=f"training: {key.text}") for key in keys[:1]] + keys[1:]
        marks, keys = marks | drawn, keys + legend
    if remark:
        keys.append(Key(remark, "accent"))
    return up, marks | heads, keys


def _values_in_range(study: Study, histories: dict[Run, tuple[Ints, Floats]]) -> list[Floats]:
    """The values that set the y axis: the current run's, and those of its race within limits."""
    current, *racing = (histories[run][1] for run in study.playing_runs)
    known = np.concatenate([current, *(values[:2] for values in racing)])
    limit = MAX_RACING_RISE * np.abs(known[np.isfinite(known)]).max(initial=0)
    return [current, *(values[values <= limit] for values in racing)]


def _held_out(scene: Scene, loss: HeldOutLoss, up: Axis) -> tuple[dict[str, Mark], list[Key]]:
    """Draw the current run's held-out loss, and mark the step at which it is lowest."""
    x = _step_positions(scene.study.run, scene.view.per_pass, loss.steps)
    y = on_axis(up, loss.losses)
    best = int(np.nan_to_num(loss.losses, nan=np.inf).argmin())
    marks: dict[str, Mark] = {
        "held out": Line(x, y, "selected", dashed=True),
        "best step": dot(x[best], y[best], "selected", 13, "star"),
    }
    scaled = ", scaled to as many rows" if scene.study.settings.loss == "sum" else ""
    where = "at" if loss.every_step else "near"
    return marks, [
        Key(f"held out{scaled}", "selected", "dashed"),
        Key(f"best {where} step {loss.steps[best]:,}", "selected", "star"),
    ]


def _coefficients(scene: Scene) -> tuple[Axis, dict[str, Mark], list[Key]]:
    """Draw the coefficients by step, in the solver's coordinates, where their sizes are similar."""
    study, problem, per_pass = scene.study, scene.study.problem, scene.view.per_pass
    steps, thetas = theta_path(study.run)
    best = problem.objective.optimum
    shown = np.sort(np.argsort(-np.abs(best))[:MAX_COEFFICIENTS])
    label = "θ, standardised" if problem.options.standardize else "coefficient"
    up = Axis(label).including(thetas[:, shown].ravel(), 0.0 if problem.no_optimum else best[shown])
    x, across = _step_positions(study.run, per_pass, steps), steps_axis(scene)
    now = float(_step_positions(study.run, per_pass, np.array([study.state.iteration]))[0])
    marks: dict[str, Mark] = {}
    keys = []
    for order, index in enumerate(shown):
        colour = nth_colour(order)
        if not problem.no_optimum:
            marks[f"best {order}"] = segment(across[1:3], (best[index], best[index]), colour)
        marks[f"term {order}"] = Line(x, thetas[:, index], colour, 1.8)
        marks[f"at {order}"] = dot(now, study.state.theta[index], colour, 7)
        keys.append(Key(shortened(problem.names[index], 24), colour, "line"))
    if problem.size > len(shown):
        keys.append(Key(f"The {len(shown)} largest of {problem.size} coefficients are shown."))
    return up, marks, keys
