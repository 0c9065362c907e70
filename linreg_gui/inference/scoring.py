"""How well new rows were predicted, where they hold the target."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.table import Table, format_value
from linreg_gui.design.matrix import Design
from linreg_gui.design.recoding import in_codes_of
from linreg_gui.models.problem import Problem


class Score(NamedTuple):
    error: float  # as the loss measures it, on the model's scale
    rows: int
    accuracy: float  # the share whose likeliest class is right; NaN without classes


def _observed(design: Design, table: Table) -> Floats | None:
    """(rows,): the target as the fit encodes it, with NaN for a gap or a class that it lacks."""
    formula = design.formula
    needed = [*formula.target_columns, *filter(None, (formula.trials, formula.exposure))]
    if not all(
        name in table.by_name and table[name].kind == design.table[name].kind for name in needed
    ):
        return None
    columns = {
        name: in_codes_of(design.table[name], table[name]) for name in formula.target_columns
    }
    column = design.table[formula.y]
    y, kind = columns[formula.y], column.kind
    if formula.target:
        y, kind = formula.target.values(columns), "number"
    if formula.trials:
        return y / table[formula.trials].values
    if not design.classes:
        return y
    distinct, places = np.unique(y, return_inverse=True)
    codes = np.full(len(distinct), np.nan)
    for place, value in enumerate(distinct[np.isfinite(distinct)].tolist()):
        label = column.levels[int(value)] if kind == "text" else format_value(value, kind)
        if label in design.classes:
            codes[place] = design.classes.index(label)
    return codes[places]


@np.errstate(all="ignore")
def score(problem: Problem, table: Table, h: Floats) -> Score | None:
    """`h` is the predictor at the table's rows. They count by their own weights, if any."""
    design, loss = problem.design, problem.loss
    if (y := _observed(design, table)) is None:
        return None
    weights = np.ones(len(table))
    for name in (design.formula.weights, design.formula.trials):
        if name in table.by_name and table[name].kind == "number":
            weights = weights * table[name].values
    known = np.isfinite(y) & np.isfinite(np.atleast_2d(h)[0]) & (weights > 0)
    if not known.any():
        return None
    y, h, weights = y[known], h[..., known], weights[known]
    error = loss.error(float(np.average(loss.row_errors(h, y), weights=weights)))
    right = np.full(len(y), np.nan)
    if design.classes:
        right = np.where(h >= 0, y, 1 - y) if h.ndim == 1 else loss.mean(h).argmax(axis=0) == y
    return Score(error, len(y), float(np.average(right, weights=weights)))
