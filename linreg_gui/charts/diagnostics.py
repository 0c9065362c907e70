"""Residual plots of the exact fit."""

from collections.abc import Callable

import numpy as np

from linreg_gui.charts.figure import Area, Axis, Figure, Key, Line, Mark, Points, message, segment
from linreg_gui.charts.fit.section import point_size
from linreg_gui.charts.scene import Scene
from linreg_gui.core.cache import cache_last
from linreg_gui.design.rows import numbers_of
from linreg_gui.inference.influence import Influence, influence
from linreg_gui.inference.statistics import effective_terms
from linreg_gui.models.problem import Problem

STANDARDISED = "standardised residual"


def _scatter(
    problem: Problem, across: Axis, up: Axis, x: np.ndarray, y: np.ndarray, guide: float, key: str
) -> Figure:
    """Rows as points, round a level guide."""
    across, up = across.round(x), up.round(y, guide)
    marks: dict[str, Mark] = {
        "guide": segment((across.low, across.high), (guide, guide), "ink"),
        "rows": Points(x, y, rows=problem.design.rows, size=point_size(len(x))),
    }
    return Figure(across, up, marks, (Key(key),))


def _residuals(problem: Problem, rows: Influence) -> Figure:
    caption = "Of the exact fit. A bend or a funnel is a bad sign."
    if problem.design.classes:
        caption = "Of the exact fit. Two classes always give two bands."
    return _scatter(
        problem, Axis("fitted"), Axis("residual"), rows.fitted, rows.residual, 0, caption
    )


def _quantiles(problem: Problem, rows: Influence) -> Figure:
    from scipy.special import ndtri

    order = np.argsort(rows.standardized)[: np.count_nonzero(np.isfinite(rows.standardized))]
    x, y = ndtri((np.arange(len(order)) + 0.5) / len(order)), rows.standardized[order]
    across = Axis("Gaussian quantile").round(x)
    marks: dict[str, Mark] = {
        "guide": segment(across[1:3], across[1:3], "ink"),
        "rows": Points(x, y, rows=problem.design.rows[order], size=point_size(len(x))),
    }
    caption = Key("Gaussian noise puts the points on the dashed line.")
    return Figure(across, Axis(STANDARDISED).round(y), marks, (caption,))


def _histogram(problem: Problem, rows: Influence) -> Figure:
    weights = problem.design.weights
    residuals = rows.residual if weights is None else rows.residual * np.sqrt(weights)
    sigma = float(np.sqrt(np.mean(residuals**2)))
    across = Axis("residual" if weights is None else "weighted residual")
    across = across.round(residuals, -3 * sigma, 3 * sigma, margin=0.02)
    bins = int(np.clip(3 * len(residuals) ** (1 / 3), 7, 120))
    density, edges = np.histogram(residuals, bins, across[1:3], density=True)
    x = np.linspace(across.low, across.high, 200)
    bell = np.exp(-((x / sigma) ** 2) / 2) / sigma / np.sqrt(2 * np.pi)
    marks: dict[str, Mark] = {
        "bars": Area(
            np.repeat(edges, 2)[1:-1], np.zeros(2 * bins), np.repeat(density, 2), "data", 0.45
        ),
        "gaussian": Line(x, bell, "run0"),
    }
    key = Key("the Gaussian under which least squares is maximum likelihood", "run0", "line")
    return Figure(across, Axis("density").round(0.0, density, bell), marks, (key,))


def _leverage(problem: Problem, rows: Influence) -> Figure:
    caption = "Rows far to the right and far from 0 pull the fit hardest."
    x, y = rows.leverage, rows.standardized
    figure = _scatter(problem, Axis("leverage"), Axis(STANDARDISED), x, y, 0, caption)
    h = np.linspace(max(figure.x.low, 1e-9), min(figure.x.high, 1), 100)
    limit = np.sqrt(0.5 * effective_terms(problem) * (1 - h) / h)
    cook = Line(np.r_[h, np.nan, h], np.r_[limit, np.nan, -limit], "accent", 1.2, dashed=True)
    keys = Key("Cook's distance 0.5", "accent", "dashed"), *figure.keys
    return Figure(figure.x, figure.y, {"cook": cook, **figure.marks}, keys)


def _cooks(problem: Problem, rows: Influence) -> Figure:
    design = problem.design
    x = numbers_of(design.table, design.rows).astype(float)
    caption = "How far the fit would move without each row. The dashed line is 4/rows."
    axes = Axis("row", kind="whole"), Axis("Cook's distance")
    return _scatter(problem, *axes, x, rows.cooks_distance, 4 / len(x), caption)


DIAGNOSTICS: dict[str, tuple[str, Callable[[Problem, Influence], Figure]]] = {
    "residuals": ("Residuals against fitted", _residuals),
    "quantiles": ("Q-Q plot", _quantiles),
    "histogram": ("Residual histogram", _histogram),
    "leverage": ("Leverage", _leverage),
    "cooks": ("Cook's distance", _cooks),
}


def diagnostics_for(problem: Problem) -> list[str]:
    """A logistic model does not assume Gaussian noise."""
    gaussian = ("quantiles", "histogram") if problem.design.classes else ()
    return [name for name in DIAGNOSTICS if name not in gaussian]


@cache_last
@np.errstate(all="ignore")
def _diagnostic(problem: Problem, name: str) -> Figure:
    if problem.separated:
        return message("The classes are separated, so there is no exact fit to examine.")
    rows = influence(problem)
    if name != "residuals" and not np.isfinite(rows.standardized).any():
        return message("The fit passes through every row, so the residuals have no scale.")
    return DIAGNOSTICS[name][1](problem, rows)


def diagnostic_chart(scene: Scene) -> Figure:
    problem, name = scene.study.problem, scene.view.diagnostic
    return _diagnostic(problem, name if name in diagnostics_for(problem) else "residuals")
