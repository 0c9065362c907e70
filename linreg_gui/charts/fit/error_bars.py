"""Error bars: each row's own error, or the mean of each set of replicates with its spread."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.fit.layout import applied, error_bar_kinds, error_bars_of
from linreg_gui.charts.fit.rows import in_data_units
from linreg_gui.charts.fit.scatter import Drawn, Scatter
from linreg_gui.charts.primitives.colouring import Colouring
from linreg_gui.charts.primitives.figure import Axis, Box, Key, Line, Mark, Points, separated
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.matrix import Design
from linreg_gui.inference.quantity import Estimate
from linreg_gui.models.problem import Problem
from linreg_gui.study.view import View

OF_REPLICATES = "sd", "sem", "ci"
MAX_BARS = 2000
CAP = 4
"""Half the width of a bar's cap, in pixels."""


class Bars(NamedTuple):
    """Error bars. x is a position on the axis, and the other numbers are in y's units."""

    x: Floats
    low: Floats  # NaN where there is no bar
    high: Floats
    groups: Ints  # of the colouring
    text: str  # for the legend
    means: Floats | None = None  # if the bars summarise replicates


def check_error_bars(problem: Problem, view: View, kind: str) -> None:
    """Refuse error bars that this fit cannot have, and say why."""
    if kind in (kinds := error_bar_kinds(problem, view)):
        return
    cause = f"There are no error bars called “{kind}”."
    if kind in OF_REPLICATES:
        cause = "Error bars of a mean need replicates: several measurements at each x."
    elif kind == "sigma":
        cause = "Error bars of σ need a known σ, which the option sigma gives."
    raise InputError(f"{cause} This chart can have {', '.join(kinds[1:]) or 'none'}.")


def bars_of(
    scene: Scene, scatter_with: Callable[[frozenset[str]], Scatter], colouring: Colouring | None
) -> Bars | None:
    """Compute the view's error bars. `scatter_with` gives the rows on some log axes."""
    problem = scene.study.problem
    if (kind := error_bars_of(problem, scene.view)) == "none":
        return None
    design, scatter = problem.design, scatter_with(applied(problem, scene.view) & {"log_x"})
    if kind in OF_REPLICATES and "ci" in error_bar_kinds(problem, scene.view):
        return _of_replicates(design, scatter, colouring, kind, scene.study.settings.level)
    return _of_rows(design, scatter, colouring, kind)


@cache_last
@np.errstate(all="ignore")
def _of_rows(design: Design, scatter: Scatter, colouring: Colouring | None, kind: str) -> Bars:
    """Each row's own error bar, from the known σ or from the column named `kind`."""
    some = sample_rows(len(design), MAX_BARS)
    x, y, rows = scatter.used.x[some], scatter.used.y[some], design.rows[some]
    if kind == "sigma" and "sigma" in design.roles:  # which is on the model's scale
        y = design.transform.to_model(y) if design.transform else y
        sigma, name = design.roles["sigma"][some], "known σ"
        low, high = np.sort([in_data_units(design, y + each) for each in (-sigma, sigma)], axis=0)
    else:
        errors, name = np.abs(design.table[kind].values[rows]), kind
        low, high = y - errors, y + errors
    which = f" of {len(x):,} random rows" if len(x) < len(design) else ""
    groups = colouring.groups[rows] if colouring else np.zeros(len(x), dtype=np.intp)
    return Bars(x, low, high, groups, f"error bars{which}: ± {name}")


@cache_last
@np.errstate(all="ignore")
def _of_replicates(
    design: Design, scatter: Scatter, colouring: Colouring | None, kind: str, level: float
) -> Bars:
    """The unweighted mean of the rows that share an x and a group, with its SD, SEM or interval."""
    across = scatter.across
    x = np.rint(scatter.used.x) if across.kind == "text" else scatter.used.x  # without the jitter
    shown = np.isfinite(x + scatter.used.y)
    x, y, rows = x[shown], scatter.used.y[shown], design.rows[shown]
    groups = colouring.groups[rows] if colouring else np.zeros(len(x), dtype=np.intp)
    # Rare levels share one colour, but they are not replicates of each other.
    by = design.table[colouring.name].values[rows] if colouring and colouring.values else groups
    levels, sets = np.unique(by, return_inverse=True)
    cells = np.unique(x, return_inverse=True)[1] * len(levels) + sets
    _, firsts, cell, n = np.unique(
        cells, return_index=True, return_inverse=True, return_counts=True
    )
    means = np.bincount(cell, y) / n
    spread = np.sqrt(np.bincount(cell, (y - means[cell]) ** 2) / (n - 1))
    if kind != "sd":
        spread /= np.sqrt(n)
    if kind == "ci":
        for size in np.unique(n).tolist():
            errors = spread[n == size]
            spread[n == size] = Estimate(0 * errors, errors, size - 1).interval(level).high
    x = x[firsts]
    if across.kind == "text":  # the groups stand side by side
        x = x + 0.5 * ((sets[firsts] + 0.5) / len(levels) - 0.5)
    what = f"and {100 * level:g}% confidence interval" if kind == "ci" else f"± {kind.upper()}"
    sizes = " to ".join(map(str, sorted({n.min(), n.max()} if len(n) else {0})))
    return Bars(
        x, means - spread, means + spread, groups[firsts], f"mean {what} (n = {sizes})", means
    )


def including_bars(up: Axis, bars: Bars | None) -> Axis:
    """Extend a y axis so that the bars are in view."""
    if bars is None:
        return up
    ends = up.including(up.place(bars.low), up.place(bars.high), margin=0.03)
    return up._replace(low=min(up.low, ends.low), high=max(up.high, ends.high))


def with_error_bars(
    rows: Drawn, bars: Bars | None, colouring: Colouring | None, up: Axis, box: Box, width: int
) -> Drawn:
    """Add the bars to the rows' marks. Behind means, the rows are drawn small and faint."""
    if bars is None:
        return rows
    lines: dict[str, Mark] = {}
    means: dict[str, Mark] = {}
    cap = (CAP if len(np.unique(bars.x)) <= 40 else 0) * box.width / width
    for group in np.unique(bars.groups).tolist():
        own, suffix = bars.groups == group, f" {group}" if colouring else ""
        colour = colouring.colours[group] if colouring else "data"
        x, low, high = bars.x[own], up.place(bars.low[own]), up.place(bars.high[own])
        # On a log axis, a bar that reaches 0 runs off the plot.
        low = np.where(np.isnan(low) & np.isfinite(high), box.bottom - box.height, low)
        across = np.r_[separated(x, x), np.tile(separated(x - cap, x + cap), 2)]
        heights = np.r_[separated(low, high), separated(low, low), separated(high, high)]
        lines[f"error bars{suffix}"] = Line(across, heights, colour, 1.3, solid=True)
        if bars.means is not None:
            means[f"means{suffix}"] = Points(
                x, up.place(bars.means[own]), colour, size=7, opacity=1
            )
    shrunk = {
        name: _smaller(mark, faint=bool(means)) if isinstance(mark, Points) else mark
        for name, mark in rows.marks.items()
        if name.startswith("rows")
    }
    # Beside the groups' own symbols, another one would look like one more group.
    key = Key(bars.text, "data", "circle" if means and not colouring else "")
    return Drawn({**lines, **rows.marks, **shrunk, **means}, [*rows.keys, key])


def _smaller(points: Points, *, faint: bool) -> Points:
    return replace(points, size=min(points.size, 5), opacity=0.3 if faint else points.opacity)
