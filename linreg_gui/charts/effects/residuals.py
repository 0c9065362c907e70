"""Partial residuals: a row's residual, added to the line of an effect plot."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.effects.splits import Split
from linreg_gui.charts.fit.rows import in_data_units
from linreg_gui.charts.primitives.figure import Points
from linreg_gui.charts.primitives.summaries import binned
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.sampling import sample_of, sample_rows
from linreg_gui.inference.effects.grid import marginal_predictor
from linreg_gui.inference.effects.predictors import Grouping, Number, Varied
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.predictor import Values

MAX_ROWS = 1000
BINS, ROWS_IN_A_BIN = 12, 20


def _line_at(problem: FittedModel, along: Values, split: Split, lines: Ints) -> Floats:
    """The linear predictor on the plot's lines. It is NaN where it is not estimable."""
    held = {name: values[lines] for name, values in split.values.items()}
    h = marginal_predictor(problem, {**along, **held})
    return np.where(h.estimable, h.value, np.nan)


def partial_residuals(problem: FittedModel, predictor: Varied, split: Split) -> list[Points]:
    """The points of each line, in y's units. A category's levels are at 0, 1, 2…

    Under a log link the residual is a ratio. A probability has binned residuals.
    """
    design, family = problem.design, problem.family
    if family.response == "class":
        if problem.outputs > 1 or isinstance(predictor, Grouping):
            return []
        return [_binned(problem, predictor, split, line) for line in range(len(split.colours))]
    rows = sample_rows(len(design), MAX_ROWS)
    along, lines = {n: design.values[n][rows] for n in predictor.columns}, split.lines[rows]
    shift = _line_at(problem, along, split, lines) - problem.best_predictor[rows]
    y = in_data_units(design, family.mean(family.link.function(design.y[rows]) + shift))
    x = predictor.places(along) if isinstance(predictor, Grouping) else along[predictor.column]
    size, opacity = (6.0, 0.55) if len(y) <= 100 else (4.0, 0.3)
    points = Points(x.astype(float), y, rows=design.rows[rows], size=size, opacity=opacity)
    if len(split.colours) == 1:
        return [points]
    return [replace(points.part(lines == n), colour=each) for n, each in enumerate(split.colours)]


def _binned(problem: FittedModel, number: Number, split: Split, line: int) -> Points:
    """The line plus the mean residual, in bins with about equal numbers of the line's rows."""
    design, rows = problem.design, split.lines == line
    x, weights = design.values[number.column][rows], design.all_weights[rows]
    colour = split.colours[line] if split.values else "data"
    if not len(x):
        return Points(x, x, colour)
    residuals = design.y[rows] - problem.family.mean(problem.best_predictor[rows])
    count = int(np.clip(weights.sum() // ROWS_IN_A_BIN, 2, BINS))
    few = np.unique(sample_of(x))
    edges = few if len(few) <= count else np.quantile(sample_of(x), np.arange(1, count) / count)
    bins = binned(x, residuals, edges, weights)
    large = bins.weight >= bins.weight.max() / 50  # one or two rows would look like an outlier
    x, mean = bins.x[large], bins.y[large]
    h = _line_at(problem, {number.column: x}, split, np.full(len(x), line))
    return Points(x, problem.family.mean(h) + mean, colour, size=6.0)
