"""Overlays on the fit: residuals, Gaussian noise, observed proportions and robust weights."""

import numpy as np

from linreg_gui.charts.fit.scatter import Drawn, Scatter
from linreg_gui.charts.primitives.colouring import Colouring
from linreg_gui.charts.primitives.figure import Area, Axis, Box, Key, Line, Mark, Points, separated
from linreg_gui.charts.primitives.summaries import binned
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.support import support_for
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number, signed
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.matrix import Design
from linreg_gui.models.problem import Problem

MAX_RESIDUALS = 400
MAX_DENSITIES = 8
BINS = 20
MIN_FOR_BINS = 100


def residual_rows(count: int) -> slice | Ints:
    """Return the sample of fitted rows whose residuals are drawn."""
    return sample_rows(count, MAX_RESIDUALS)


def residuals(scene: Scene, box: Box, up: Axis, x: Floats, y: Floats, fitted: Floats) -> Drawn:
    """Draw the residuals of `residual_rows` as vertical lines or as squares.

    The arrays are positions. Squares are used only where their areas are proportional to the loss.
    """
    problem = scene.study.problem
    design = problem.design
    which = f" of {len(x)} random rows" if len(x) < len(design) else ""
    areas_match = problem.family.gaussian and design.weights is None
    areas_match &= up.kind != "log" and design.transform is None
    if scene.view.residuals != "squares" or not areas_match:
        sticks = Line(separated(x, x), separated(y, fitted), "muted", 1.3, opacity=0.75)
        # On screen the pane's header names them, which saves a row of legend.
        keys = [Key(f"residuals{which}", "muted", "line")] if which or scene.printed else []
        return Drawn({"residuals": sticks}, keys)
    side = np.abs(y - fitted) * (box.width / scene.pixels[0]) / (box.height / scene.pixels[1])
    far = np.where(x > (box.left + box.right) / 2, x - side, x + side)  # towards the middle
    low, high = np.minimum(y, fitted), np.maximum(y, fitted)
    across = separated(np.minimum(x, far), np.maximum(x, far))
    outline = separated(x, x, far, far, x), separated(fitted, y, y, fitted, fitted)
    marks: dict[str, Mark] = {
        "squares": Area(across, separated(low, low), separated(high, high), scene.fit_colour, 0.14),
        "residuals": Line(*outline, scene.fit_colour, 1, opacity=0.6),
    }
    total = format_number(scene.result.deviance, 4)
    return Drawn(marks, [Key(f"squared residuals{which}; total {total}", scene.fit_colour, "area")])


def room_for_noise(problem: Problem, across: Axis, up: Axis, rows: Points) -> tuple[Axis, Axis]:
    """Widen the axes for the densities of the best fit, if each row has one."""
    if len(rows.x) > MAX_DENSITIES:
        return across, up
    reach = 3 * np.sqrt(problem.best_deviance / len(rows.x))
    right = rows.x.max() + 0.15 * (across.high - across.low)
    return (
        across.including(across.low, right, margin=0),
        up.including(up.low, up.high, rows.y - reach, rows.y + reach, margin=0),
    )


def noise(scene: Scene, box: Box, section: Floats, line: Floats, rows: Points) -> Drawn:
    """Draw normal densities along the line, with the maximum-likelihood σ.

    If there are only a few rows, each has its own density, with a bar for its value at that row.
    The widths share one scale, so they grow as the fit improves.
    """
    problem, count = scene.study.problem, len(rows.x)
    sigma = np.sqrt(np.float64(scene.result.deviance) / count)
    likelihood = -count / 2 * (np.log(2 * np.pi * sigma**2) + 1)
    few = count <= MAX_DENSITIES
    x = rows.x if few else section[(np.array([0.12, 0.35, 0.58, 0.81]) * len(section)).astype(int)]
    means = np.interp(x, section, line)
    narrowing = np.clip(np.sqrt(problem.best_deviance / scene.result.deviance), 0.2, 1)
    peak, z = min(0.12, 0.7 / len(x)) * box.width * narrowing, np.linspace(3.2, 0, 40)
    marks: dict[str, Mark] = {}
    for number, (place, mean) in enumerate(zip(x, means, strict=True)):
        across = place + peak * np.exp(-(z**2) / 2)
        low, high = mean - sigma * z, mean + sigma * z
        outline = np.r_[across, across[::-1], across[0]], np.r_[low, high[::-1], low[0]]
        marks[f"noise {number}"] = Area(across, low, high, "run2", 0.2)
        marks[f"bell {number}"] = Line(*outline, "run2", 1.2)
    spread, score = format_number(sigma, 3), signed(format_number(likelihood, 5))
    keys = [Key(f"Gaussian noise: σ = {spread}, log-likelihood {score}", "run2", "area")]
    if few:
        ends = x + peak * np.exp(-(((rows.y - means) / sigma) ** 2) / 2)
        marks["densities"] = Line(separated(x, ends), separated(rows.y, rows.y), "negative", 3.5)
        product = format_number(np.exp(likelihood), 3)
        keys.append(Key(f"density at each point; their product is {product}", "negative", "line"))
    return Drawn(marks, keys)


def shows_proportions(problem: Problem) -> bool:
    """Whether y is 0 or 1, with enough rows to draw the observed proportions in bins."""
    return "proportions" in support_for(problem).parts and len(problem.design) >= MIN_FOR_BINS


def proportions(x: Floats, y: Floats, weights: Floats | None, axis: Axis, colour: str) -> Points:
    """Return the observed proportion of y = 1 in equal-width bins of x, or in each level."""
    bins = min(BINS, max(5, len(x) // 20))
    edges: Floats = np.linspace(axis.low, axis.high, bins + 1)
    if axis.kind == "text":
        edges = np.arange(0.5, len(axis.levels), dtype=float)
    means = binned(x, y, edges, weights)
    return Points(means.x, means.y, colour, size=9, symbol="diamond", opacity=1.0)


@cache_last
@np.errstate(all="ignore")
def down_weighted(problem: Problem, scatter: Scatter) -> Drawn:
    """Draw a halo around each row whose robust weight is less than 1."""
    design = problem.design
    h = problem.predictor_on(design, problem.best_scaled)
    weights = problem.family.derivatives(h, design.y, design.weights).slope / (h - design.y)
    light = weights < 1 - 1e-9
    used, depth = scatter.used, 0.2 + 0.5 * (1 - weights[light])
    halos = Points(used.x[light], used.y[light], "positive", size=used.size + 9, opacity=depth)
    key = Key("down-weighted (darker is less weight)", "positive", "circle")
    return Drawn({"down-weighted": halos}, [key] if light.any() else [])


@cache_last
def proportions_by_group(scatter: Scatter, design: Design, colouring: Colouring | None) -> Drawn:
    x, axis = scatter.used.x, scatter.across
    parts = {"proportions": (np.isfinite(x), "ink")}
    if colouring:
        groups = colouring.groups[design.rows]
        parts = {
            f"proportions {group}": (np.isfinite(x) & (groups == group), colouring.colours[group])
            for group in np.flatnonzero(np.bincount(groups)).tolist()
        }
    marks: dict[str, Mark] = {}
    for name, (rows, colour) in parts.items():
        weights = None if design.weights is None else design.weights[rows]
        marks[name] = proportions(x[rows], design.y[rows], weights, axis, colour)
    return Drawn(marks, [Key("observed proportion", "ink", "diamond")])
