"""The best minimum of one curve within bounds."""

from dataclasses import replace

import numpy as np

from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.models.curve.batch import Batch
from linreg_gui.models.curve.bounds import Bounds
from linreg_gui.models.curve.descent import Minimum, polish
from linreg_gui.models.curve.draws import draw_starts
from linreg_gui.models.curve.identifiability import Identified, identify
from linreg_gui.models.curve.residuals import Residuals, triangular
from linreg_gui.models.curve.search import JUDGED_ROWS, SearchResult

DRAWS, DESCENTS = 600, 40


def starts_within(draws: Floats, bounds: Bounds) -> Floats:
    """Move draws into the bounds: to a random place between two, or reflected at a single one."""
    clipped = bounds.clip(draws)
    with np.errstate(invalid="ignore"):
        between = bounds.low + (bounds.high - bounds.low) * np.random.default_rng(0).random(
            draws.shape
        )
    moved = np.where(np.isfinite(between), between, 2 * clipped - draws)
    return np.where(clipped == draws, draws, moved)


@np.errstate(all="ignore")
def best_within(residuals: Residuals, found: SearchResult, bounds: Bounds) -> SearchResult | None:
    """The search's minimum if the bounds allow it, or else the best of a search within them."""
    if bounds.contain(found.best.parameters):
        return found
    rows = residuals.sample(JUDGED_ROWS)
    batch, free = Batch(rows, bounds), np.ones(len(bounds.low), dtype=bool)
    draws = draw_starts(rows, DRAWS, np.random.default_rng(0))
    draws = starts_within(rows.with_linear_solved(draws)[0], bounds)
    draws, squares = batch.with_linear_solved(draws, np.zeros(DRAWS, dtype=np.intp), free)
    known = np.vstack((found.best.parameters, found.others))
    starts = np.vstack(
        (bounds.clip(known), starts_within(known, bounds), draws[np.argsort(squares)[:DESCENTS]])
    )
    ends, grams = batch.descend(starts, np.zeros(len(starts), dtype=np.intp), free, 100, 1e-10)
    squares = grams[:, -1, -1]
    if not np.isfinite(lowest := squares.min()):
        return None
    first = np.argmax(squares <= lowest + rows.margin(lowest, 1e-8))
    best = minimum_within(residuals, ends[first], bounds)
    return SearchResult(best, ends[:0]) if np.isfinite(best.squares) else None


@np.errstate(all="ignore")
def minimum_within(residuals: Residuals, near: Floats, bounds: Bounds) -> Minimum:
    """The local minimum within the bounds, to full precision."""
    every, one = np.ones(len(near), dtype=bool), np.zeros(1, dtype=np.intp)
    parameters = Batch(residuals, bounds).descend(near[None], one, every, 200, 1e-14)[0][0]
    step, settled = np.zeros_like(parameters), True
    if (free := ~bounds.reached(parameters)).any():
        inner = polish(_holding(residuals, parameters, ~free), parameters[free])
        if bounds.select(np.flatnonzero(free)).contain(inner.parameters):
            parameters[free], step[free], settled = inner.parameters, inner.step, inner.settled
    triangle = residuals.linearised(parameters[None])[0]
    squares = float(np.fmin(triangle[:, -1] @ triangle[:, -1], np.inf))
    return Minimum(parameters, squares, triangle, step, settled)


def identify_within(residuals: Residuals, minimum: Minimum, bounds: Bounds) -> Identified:
    """Check identifiability, with the parameters that are on a bound held there."""
    held = bounds.reached(minimum.parameters)
    if not held.any():
        return identify(residuals, minimum)
    if not len(free := np.flatnonzero(~held)):
        return Identified(0, np.zeros((len(held), 1)), free, free)
    inner = minimum._replace(
        parameters=minimum.parameters[free],
        triangle=triangular(minimum.triangle[None][:, :, [*free, -1]])[0],
        step=minimum.step[free],
    )
    found = identify(_holding(residuals, minimum.parameters, held), inner)
    root = np.zeros((len(held), found.root.shape[1]))
    root[free] = found.root
    return Identified(found.rank, root, free[found.confounded], free[found.unbounded])


def _holding(residuals: Residuals, parameters: Floats, held: Flags) -> Residuals:
    """The residuals with the `held` parameters fixed at their values in `parameters`."""
    names = residuals.equation.parameters
    values = {names[index]: float(parameters[index]) for index in np.flatnonzero(held)}
    return replace(residuals, equation=residuals.equation.holding(values))
