"""The test error and accuracy on new rows that include the target."""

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


@np.errstate(all="ignore")
def score(problem: FittedModel, table: Table, h: Floats) -> tuple[Score | None, list[Note]]:
    """Score the predictor `h` at the table's rows, with their own weights if any.

    Also returns a note on any rows whose class the fit never saw.
    """
    design, family, formula = problem.design, problem.family, problem.design.formula
    columns, notes = new_columns(design, table), list[Note]()
    if not all(name in columns for name in (*formula.target_columns, formula.denominator) if name):
        return None, notes
    y = formula.target.values(columns) if formula.target else columns[formula.y]
    right = np.full(len(y), np.nan)
    if design.classes:
        if trials := formula.roles.get("trials"):
            y = y / columns[trials]
        else:
            codes = _class_codes(design, y)
            y, notes = codes, _unseen_classes(design, table, y, codes)
        right = np.where(h >= 0, y, 1 - y) if h.ndim == 1 else family.mean(h).argmax(axis=0) == y
    if (weights := row_weights(role_values(design, columns))) is None:
        weights = np.ones(len(table))
    known = np.isfinite(y) & np.isfinite(np.atleast_2d(h)[0]) & np.isfinite(weights) & (weights > 0)
    if not known.any():
        return None, notes
    errors, weights = family.row_errors(h[..., known], y[known]), weights[known]
    error = family.error(float(np.average(errors, weights=weights)))
    return Score(error, len(errors), float(np.average(right[known], weights=weights))), notes


def _class_codes(design: Design, y: Floats) -> Floats:
    """Each target value's place in `design.classes`; NaN if it is missing or a new class."""
    column = design.table[design.formula.y]
    kind = "number" if design.formula.target else column.kind
    code_of = {label: code for code, label in enumerate(design.classes)}
    distinct, places = np.unique(y, return_inverse=True)
    codes = np.full(len(distinct), np.nan)
    for place in np.flatnonzero(np.isfinite(distinct)):
        value = float(distinct[place])
        label = column.levels[int(value)] if kind == "text" else format_value(value, kind)
        codes[place] = code_of.get(label, np.nan)
    return codes[places]


def _unseen_classes(design: Design, table: Table, y: Floats, codes: Floats) -> list[Note]:
    """A note that counts and names the new rows that have a target `y`, but no class code."""
    target, computed = table[design.formula.y], design.formula.target
    values = y if computed else target.values
    rows = np.flatnonzero(np.isnan(codes) & np.isfinite(values))
    if not len(rows):
        return []
    firsts = rows[np.unique(values[rows], return_index=True)[1]].tolist()
    labels = (format_value(y[row], "number") if computed else target.text(row) for row in firsts)
    names = listing((f"“{label}”" for label in labels), len(firsts), 5)
    return [
        Remark(
            f"The error and accuracy leave out {count(len(rows), 'new row')} whose class is not in "
            f"the fitted data, and so cannot be predicted: {names}."
        )
    ]
