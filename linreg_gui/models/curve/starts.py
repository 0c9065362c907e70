"""Starting values for a stepped run on a curve."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.formatting import rounded_to
from linreg_gui.models.curve.descent import Minimum, descend
from linreg_gui.models.curve.draws import draw_starts
from linreg_gui.models.curve.fits import reaches
from linreg_gui.models.curve.peak_search import representative_rows
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.models.curve.search import JUDGED_ROWS, SEARCHED_ROWS, best_minimum


@np.errstate(all="ignore")
def automatic_start(residuals: Residuals, best: Minimum) -> Floats:
    """Rounded starting values that fit visibly badly but still lead to the best fit."""
    rows = representative_rows(residuals, SEARCHED_ROWS, best.parameters[None])
    count = len(best.parameters)
    reach, size = reaches(residuals, best), np.abs(best.parameters)
    nonlinear = rows.equation.nonlinear
    reach[nonlinear] = np.where(size > reach / 30, np.minimum(reach, size), reach)[nonlinear]
    outwards = np.where(best.parameters < 0, -1, 1)
    outwards[rows.equation.linear] *= -1
    patterns = np.array([outwards, -outwards, outwards * (-1) ** np.arange(count)])
    offsets = np.concatenate([share * reach * patterns for share in (0.6, 0.3, 0.1, 0.01)])
    starts = np.vectorize(rounded_to)(best.parameters + offsets, np.abs(offsets) / 4 + 1e-300)
    ends, squares = descend(rows, np.vstack((best.parameters, starts)), 40, project=False)
    returned = (np.abs(ends[1:] - ends[0]) < 0.05 * np.abs(offsets)).all(axis=1)
    tame = rows.squares(starts) < squares[0] + 2 * rows.total_squares
    equal = squares[1:] <= squares[0] + rows.margin(squares[0], 1e-4)
    for suitable in (tame & returned, tame & equal, tame):
        if suitable.any():
            return starts[suitable.argmax()]
    return best.parameters


def random_start(residuals: Residuals, seed: int) -> Floats | None:
    """A random start that suits the data's units and is inside the curve's domain."""
    rows = residuals.sample(SEARCHED_ROWS)
    sets, squares = rows.with_linear_solved(draw_starts(rows, 200, np.random.default_rng(seed)))
    usable = (each for each in sets[np.isfinite(squares)] if undefined_row(residuals, each) is None)
    return next(usable, None)


def moderate_value(residuals: Residuals, best: Minimum, place: int) -> float:
    """The best-fitting value that is not extreme, for a parameter that diverges."""
    rows = residuals.sample(SEARCHED_ROWS)
    sets, squares = rows.with_linear_solved(draw_starts(rows, 200, np.random.default_rng(0)))
    value = sets[squares.argmin(), place] if np.isfinite(squares.min()) else best.parameters[place]
    return float(f"{value:.3g}")


def completed_start(residuals: Residuals, given: Mapping[str, float]) -> Floats | None:
    """Complete a partial start with the best values of the other parameters, if any."""
    values = dict(given)
    if len(others := residuals.equation.holding(given)):
        found = best_minimum(replace(residuals.sample(JUDGED_ROWS), equation=others))
        if found is None:
            return None
        values |= dict(zip(others.parameters, found.best.parameters, strict=True))
    return np.array([values[name] for name in residuals.equation.parameters])


def hopeless_rows(residuals: Residuals) -> Ints:
    """The rows on which none of many draws gives the curve a value."""
    draws = draw_starts(residuals, 30, np.random.default_rng(0))
    hopeless = np.ones(len(residuals), dtype=bool)
    for each in draws:
        hopeless &= ~np.isfinite(residuals.equation.values(residuals.columns, each))
    return np.flatnonzero(hopeless)


@np.errstate(all="ignore")
def undefined_row(residuals: Residuals, parameters: Floats) -> int | None:
    """The first row at which the curve or a slope is not finite, or is too large to square."""

    def part(block: Residuals) -> Flags:
        stack = block.stacked(block.equation.first_order, parameters)
        return np.isfinite(stack).all(axis=0) & (np.abs(stack[-1]) < 1e150)

    defined = np.concatenate(residuals.over_blocks(part))
    return None if defined.all() else int(defined.argmin())
