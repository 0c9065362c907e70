"""Checks of a fit of two classes: binned residuals (Gelman and Hill, 2007) and calibration."""

import numpy as np

from linreg_gui.charts.primitives.figure import (
    Area,
    Axis,
    Figure,
    Key,
    Line,
    Mark,
    Points,
    segment,
    separated,
)
from linreg_gui.charts.primitives.summaries import binned
from linreg_gui.core.arrays import Floats
from linreg_gui.inference.influence import Influence
from linreg_gui.models.problem import Problem

MAX_BINS, CALIBRATION_BINS = 40, 10


def _bin_edges(x: Floats, bins: int) -> Floats:
    """The upper edges of bins with equal numbers of rows. Equal values share a bin."""
    if len(np.unique(x[:1000])) <= bins and len(values := np.unique(x)) <= bins:
        return values
    return np.quantile(x, np.arange(1, bins) / bins, method="inverted_cdf")


def binned_residuals_against(problem: Problem, rows: Influence, x: Floats, across: Axis) -> Figure:
    """The mean residual in √rows bins of x, with the band that should hold 95% of them."""
    weights, p = problem.design.weights, rows.fitted
    bins = len(across.levels) or int(np.clip(problem.observations**0.5, 2, MAX_BINS))
    edges = _bin_edges(x, bins)
    means = binned(x, rows.residual, edges, weights)
    margin = 2 * np.sqrt(binned(x, p * (1 - p), edges, weights).y / means.weight)
    across = across.including(means.x, margin=0.2 if across.levels else 0.06)
    outside = np.abs(means.y) > margin
    band: Mark = Area(means.x, -margin, margin, "muted")
    if across.levels:
        band = Line(
            separated(means.x, means.x), separated(-margin, margin), "muted", 14, opacity=0.2
        )
    marks: dict[str, Mark] = {
        "band": band,
        "guide": segment(across[1:3], (0, 0), "ink"),
        "inside": Points(means.x[~outside], means.y[~outside]),
        "outside": Points(means.x[outside], means.y[outside], "accent"),
    }
    up = Axis("mean residual").including(means.y, margin, -margin, margin=0.08)
    keys = (Key("± 2 standard errors", "muted", "area"),)
    return Figure(across, up, marks, keys, hint="About 95% of the bins should lie inside the band.")


def binned_residuals(problem: Problem, rows: Influence) -> Figure:
    across = Axis("fitted probability", kind="share")
    return binned_residuals_against(problem, rows, rows.fitted, across)


def calibration(problem: Problem, rows: Influence) -> Figure:
    """The observed proportion in each tenth of the fitted probabilities, with Wilson intervals."""
    design = problem.design
    bins = int(np.clip(problem.observations // 5, 2, CALIBRATION_BINS))
    x, y, count = binned(rows.fitted, design.y, _bin_edges(rows.fitted, bins), design.weights)
    pull = 1.959964**2 / count
    centre, margin = y + pull / 2, np.sqrt(pull * np.abs(y * (1 - y)) + pull**2 / 4)
    low, high = (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)
    marks: dict[str, Mark] = {
        "guide": segment((0, 1), (0, 1), "ink"),
        "intervals": Line(separated(x, x), separated(low, high), "data", 1.2),
        "bins": Points(x, y, opacity=1.0),
    }
    across, up = (Axis(name, -0.03, 1.03) for name in ("fitted probability", "observed proportion"))
    hint = "A calibrated model's 95% intervals cross the diagonal."
    return Figure(across, up, marks, hint=hint)
