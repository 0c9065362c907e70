"""Replicates: rows with the same predictor values, and weights from their variance."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import format_number
from linreg_gui.core.passes import for_blocks
from linreg_gui.design.expression import quote_name

REPLICATE_WEIGHTS = ("1/s^2", "1/s²")
NO_WEIGHTS = Fix("Fit without weights", {"weights": None})


class Merged(NamedTuple):
    """Rows with replicates merged into one point, in ascending order of the first predictor."""

    x: Floats
    y: Floats
    weights: Floats
    order: Ints  # sorts the rows
    counts: Ints | None  # of the rows at each point; None if each has one
    pure_error: Floats | None  # Σw(y − ȳ)² at each point; None likewise


def merge_rows(x: Floats, y: Floats, weights: Floats | None, y_centre: float = 0.0) -> Merged:
    """Merge replicates into their weighted means, less `y_centre`. `x` is (predictors, rows)."""
    order = np.argsort(x[0])
    if len(x) > 1 and not np.diff(x[0, order]).all():
        order = np.lexsort(x[::-1])
    ordered, unsorted_y, y = np.empty(x.shape), y, np.empty(len(y))

    def gather(rows: slice) -> None:
        for source, target in zip(x, ordered, strict=True):
            target[rows] = source[order[rows]]
        y[rows] = unsorted_y[order[rows]] - y_centre

    for_blocks(gather, len(y), 8)
    weights = np.broadcast_to(1.0, len(y)) if weights is None else weights.take(order)
    differs = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
    if differs.all():
        return Merged(ordered, y, weights, order, None, None)
    starts = np.flatnonzero(np.concatenate(([True], differs)))
    counts, totals = np.diff(starts, append=len(y)), np.add.reduceat(weights, starts)
    means = np.add.reduceat(weights * y, starts) / totals
    pure_error = np.add.reduceat(weights * (y - np.repeat(means, counts)) ** 2, starts)
    return Merged(ordered.take(starts, axis=1), means, totals, order, counts, pure_error)


def _deviations(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return each distinct x and the standard deviation of y there, which is 0 for one row."""
    levels = merge_rows(x[None], y, None)
    if levels.counts is None or levels.pure_error is None:
        return levels.x[0], np.zeros(len(levels.y))
    deviations = np.sqrt(levels.pure_error / np.maximum(levels.counts - 1, 1))
    return levels.x[0], np.where(deviations > 1e-14 * np.abs(levels.y), deviations, 0)


def replicate_weights(
    values: Mapping[str, Floats], y: Floats, at: Mapping[str, Floats], by: str | None = None
) -> Floats:
    """Weights of 1/s² `at` some points. s is the standard deviation of `y` at each fitted x.

    Between those x, s is interpolated. Beyond them it is that of the nearest. Each level of
    the column `by` has its own.
    """
    if by is not None:
        weights = np.full(len(at[by]), np.nan)
        for level in np.intersect1d(values[by], at[by]):
            own, wanted = values[by] == level, at[by] == level
            fitted = {name: x[own] for name, x in values.items() if name != by}
            weights[wanted] = replicate_weights(
                fitted, y[own], {name: at[name][wanted] for name in fitted}
            )
        return weights
    if len(values) != 1:
        raise InputError("Weights of 1/s² need exactly one predictor.", [NO_WEIGHTS])
    ((name, x),) = values.items()
    levels, deviations = _deviations(x, y)
    if not deviations.all():
        level = levels[deviations.argmin()]
        cause = "only one row" if (x == level).sum() == 1 else "rows that all have the same value"
        raise InputError(
            f"Weights of 1/s² need replicates that differ at every value of “{name}”, "
            f"but {format_number(level)} has {cause}.",
            [NO_WEIGHTS],
        )
    return np.interp(at[name], levels, deviations) ** -2


def blank_error(weights: str, name: str, x: Floats, y: Floats, where: str | None) -> InputError:
    """The error for weights of 1/x or 1/x² where some x is 0, with its possible fixes."""
    condition = f"{quote_name(name)} != 0"
    fixes = [
        Fix("Leave out the blanks", {"where": f"({where}) and {condition}" if where else condition})
    ]
    if _deviations(x, y)[1].all():
        fixes.append(Fix("Weight by the replicates (1/s²)", {"weights": REPLICATE_WEIGHTS[0]}))
    return InputError(
        f"Weights of {weights} are infinite for a blank, where “{name}” is 0.", [*fixes, NO_WEIGHTS]
    )
