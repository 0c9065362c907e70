"""The test error and accuracy on new rows that include the target."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import count, listing
from linreg_gui.core.notes import Note, Remark
from linreg_gui.data.table import Table, format_value
from linreg_gui.design.matrix import Design
from linreg_gui.design.roles import row_weights
from linreg_gui.design.weights import new_columns, role_values
from linreg_gui.models.fitted_model import FittedModel


class Score(NamedTuple):
    error: float  # as the family measures it, on the model's scale
    rows: int
    accuracy: float  # the share of rows whose predicted class is right; NaN without classes


def _encoded_target(design: Design, columns: Mapping[str, Floats]) -> Floats | None:
    """(rows,): the target as the fit encodes it, with NaN if it is missing or a new class."""
    formula = design.formula
    if not all(name in columns for name in (*formula.target_columns, formula.denominator) if name):
        return None
    column = design.table[formula.y]
    kind = "number" if formula.target else column.kind
    y = formula.target.values(columns) if formula.target else columns[formula.y]
    if trials := formula.roles.get("trials"):
        return y / columns[trials]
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
def unseen_class_notes(design: Design, table: Table) -> list[Note]:
    """A note that counts and names the new rows whose class the fit never saw."""
    columns, formula = new_columns(design, table), design.formula
    if not design.classes or (y := _encoded_target(design, columns)) is None or formula.denominator:
        return []
    target = table[formula.y]
    values = formula.target.values(columns) if formula.target else target.values
    rows = np.flatnonzero(np.isnan(y) & np.isfinite(values))
    if not len(rows):
        return []
    firsts = rows[np.unique(values[rows], return_index=True)[1]]
    labels = (
        format_value(values[row], "number") if formula.target else target.text(row)
        for row in firsts.tolist()
    )
    names = listing((f"“{label}”" for label in labels), len(firsts), 5)
    return [
        Remark(
            f"The error and accuracy leave out {count(len(rows), 'new row')} whose class is not in "
            f"the fitted data, and so cannot be predicted: {names}."
        )
    ]


@np.errstate(all="ignore")
def score(problem: FittedModel, table: Table, h: Floats) -> Score | None:
    """Score the linear predictor `h` at the table's rows, with their own weights if any."""
    design, family = problem.design, problem.family
    columns = new_columns(design, table)
    if (y := _encoded_target(design, columns)) is None:
        return None
    if (weights := row_weights(role_values(design, columns))) is None:
        weights = np.ones(len(table))
    known = np.isfinite(y) & np.isfinite(np.atleast_2d(h)[0]) & np.isfinite(weights) & (weights > 0)
    if not known.any():
        return None
    y, h, weights = y[known], h[..., known], weights[known]
    error = family.error(float(np.average(family.row_errors(h, y), weights=weights)))
    right = np.full(len(y), np.nan)
    if design.classes:
        right = np.where(h >= 0, y, 1 - y) if h.ndim == 1 else family.mean(h).argmax(axis=0) == y
    return Score(error, len(y), float(np.average(right, weights=weights)))
