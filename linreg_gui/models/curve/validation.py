"""A curve's error on rows that were left out, one at a time."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.models.curve.descent import descend
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.models.statistic import CrossValidation

MAX_REFITS = 100
"""With more rows than this, no single one moves the curve far, and a linear step is close."""


@np.errstate(all="ignore")
def leave_one_out(residuals: Residuals, parameters: Floats, root: Floats) -> CrossValidation | None:
    """None if some row cannot be predicted from the others. `root` is `Identified.root`."""
    rows = np.arange(len(residuals))

    def linearised(block: Residuals) -> float:
        stack = block.stacked(block.equation.first_order, parameters)
        whitened = root.T @ stack[:-1]
        free = 1 - np.einsum("ij,ij->j", whitened, whitened)
        return float(np.sum((stack[-1] / free) ** 2)) if free.min() > 1e-10 else np.nan

    def refitted(row: int) -> float:
        others, _ = descend(residuals.part(np.delete(rows, row)), parameters[None], 30, gain=1e-13)
        return float(residuals.part(slice(row, row + 1)).squares(others)[0])

    squares, method = sum(residuals.over_blocks(linearised)), "approximate leave-one-out"
    if np.isfinite(squares) and len(rows) <= MAX_REFITS:
        squares, method = sum(map(refitted, rows.tolist())), "leave-one-out"
    roots = residuals.root_weights
    weight = len(rows) if roots is None else float(roots @ roots)
    return CrossValidation((squares / weight) ** 0.5, method) if np.isfinite(squares) else None
