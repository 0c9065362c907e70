"""Multi-start search for the global minimum of a curve."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.models.curve.descent import Minimum, descend, polish
from linreg_gui.models.curve.draws import draw_starts, strong_frequencies
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.models.curve.symmetry import preferred_form

SEARCHED_ROWS = 300
"""Starts are tried on this many rows."""

JUDGED_ROWS = 1500
"""The minima that they lead to are compared on this many."""

REFINED_ROWS = 20_000
"""On large data, the minima of the search are moved to those of this many rows first."""

CLEARLY_LOWER = 1e-6
"""The share of the loss by which another minimum must be lower to count as a different one."""

UNRANKED = 0.2
"""Minima within this fraction of each other on a sample are compared on all rows."""


class Round(NamedTuple):
    draws: int
    descents: int  # the best draws, which are taken some steps down
    rows: int = SEARCHED_ROWS


ROUNDS = (
    Round(300, 12),
    Round(1500, 60),
    Round(1500, 60),
    Round(1000, 30, JUDGED_ROWS),
    *[Round(1500, 60)] * 4,
)


class Found(NamedTuple):
    best: Minimum
    others: Floats  # sets × parameters: other minima, lowest first, as found on the searched rows


@np.errstate(all="ignore")
def best_minimum(residuals: Residuals) -> Found | None:
    """Search for the lowest minimum. `None` if no parameters give a value on every row."""
    refined = residuals.sample(REFINED_ROWS)
    with progress.stage(0, 2):
        sets = _search(residuals)
    if not len(sets):
        return None
    with progress.stage(1, 2):
        judged = residuals.sample(JUDGED_ROWS)
        squares = judged.squares(sets)
        close = squares <= squares[0] * (1.001 if judged is residuals else 1 + UNRANKED)
        ends, _ = descend(refined, sets[close][:3], 200, gain=1e-7)
        minima = [minimum_near(residuals, preferred_form(refined, each, None)) for each in ends]
    best = min(minima, key=lambda each: each.squares)
    return Found(best, sets[1:]) if np.isfinite(best.squares) else None


@np.errstate(all="ignore")
def with_start(
    residuals: Residuals, found: Found | None, start: Floats
) -> tuple[Minimum | None, bool]:
    """The minimum reached from the start, unless `found` is clearly lower; and whether it is.

    Of the equivalent forms of that curve, it returns the one nearest the start.
    """
    few, rows = residuals.sample(SEARCHED_ROWS), residuals.sample(JUDGED_ROWS)
    sets, _ = descend(few, start[None], 30, project=False, gain=1e-3)
    if found:
        sets = np.vstack((sets, found.best.parameters))
    sets, squares = descend(rows, sets, 200)
    if found is None:
        minimum = minimum_near(residuals, sets[0])
        return minimum if np.isfinite(minimum.squares) else None, False
    close = CLEARLY_LOWER if rows is residuals else UNRANKED
    best, worse = found.best, not squares[0] <= squares[1] + rows.margin(squares[1], close)
    form = preferred_form(rows, sets[int(worse)], start)
    if np.allclose(form, sets[1], rtol=1e-3, atol=0) or (worse and not best.settled):
        return best, worse
    minimum = minimum_near(residuals, form)
    if minimum.squares <= best.squares + residuals.margin(best.squares, CLEARLY_LOWER):
        return minimum, worse
    return best, True


def minimum_near(residuals: Residuals, near: Floats) -> Minimum:
    """The local minimum on all rows, to full precision."""
    minimum = polish(residuals, near)
    if minimum.settled:
        return minimum
    steps = 300 if len(residuals) <= REFINED_ROWS else 30
    return polish(residuals, descend(residuals, minimum.parameters[None], steps, gain=1e-14)[0][0])


def _search(residuals: Residuals) -> Floats:
    """Find distinct minima, as (sets, parameters), lowest first."""
    equation, random = residuals.equation, np.random.default_rng(0)
    if not equation.nonlinear:
        return residuals.with_linear_solved(np.zeros((1, len(equation))))[0]
    judged = residuals.sample(JUDGED_ROWS)
    sets = np.zeros((0, len(equation)))
    lowest, unchanged, frequencies = np.inf, 0, strong_frequencies(residuals)
    for number, (draws, descents, size) in enumerate(ROUNDS):
        with progress.stage(number, len(ROUNDS)):
            rows = residuals.sample(size)
            starts = draw_starts(rows, draws, random, frequencies)
            if number > 1 and len(sets) and len(equation.nonlinear) > 1:
                starts[::2] = _mixed(starts[::2], sets[:3], equation.nonlinear, random)
            ends, agreeing = _best_descents(rows, starts, descents)
            if not len(sets := np.vstack((sets, ends))):
                continue
            sets, squares = _distinct(
                judged, *descend(judged, sets, 0 if rows is judged else 8, gain=1e-7)
            )
        if not len(sets):
            continue
        gained = squares[0] + judged.margin(squares[0], 1e-4) < lowest
        lowest, unchanged = squares[0], 0 if gained else unchanged + 1
        simple = len(equation.nonlinear) <= 2 and agreeing >= 4
        if _leaves_only_noise(judged, sets[0]) and (simple or unchanged >= 1 + (number < 2)):
            break
        if unchanged >= 3:
            break
    return sets


def _best_descents(rows: Residuals, starts: Floats, count: int) -> tuple[Floats, int]:
    """Descend from the best starts. Returns the lowest ends, and how many reached the best."""
    sets, squares = rows.with_linear_solved(starts)
    # Half are the very best. The others are spread wider, since the very best are often alike.
    order = np.argsort(squares)[: np.isfinite(squares).sum()]
    wider = order[count // 2 : max(count, len(order) // 4)]
    chosen = np.concatenate((order[: count // 2], wider[:: max(1, 2 * len(wider) // count)]))
    if not len(chosen):
        return sets[:0], 0
    sets, squares = descend(rows, sets[chosen], 15, gain=1e-7)
    agreeing = int((squares <= squares.min() + rows.margin(squares.min(), 1e-4)).sum())
    if 2 * agreeing < len(chosen):  # otherwise the stragglers are not worth waiting for
        sets, squares = descend(rows, _distinct(rows, sets, squares)[0], 80, gain=1e-8)
    return _distinct(rows, sets, squares)[0][:4], agreeing


def _mixed(fresh: Floats, good: Floats, moved: list[int], random: np.random.Generator) -> Floats:
    """Mutate good sets by redrawing a few adjacent parameters, such as those of one peak."""
    first = random.integers(len(moved), size=(len(fresh), 1))
    place = np.arange(len(moved)) - first
    renewed = np.zeros(fresh.shape, dtype=bool)
    renewed[:, moved] = (place >= 0) & (place < random.integers(1, 4, size=first.shape))
    return np.where(renewed, fresh, good[random.integers(len(good), size=len(fresh))])


def _distinct(rows: Residuals, sets: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """Up to eight sets of different finite losses, lowest first. Of equals, the earliest stays."""
    kept: list[int] = []
    left = np.flatnonzero(np.isfinite(squares))
    while len(left) and len(kept) < 8:
        lowest = squares[left].min()
        equal = squares[left] <= lowest + rows.margin(lowest, CLEARLY_LOWER)
        kept.append(left[equal][0])
        left = left[~equal]
    return sets[kept], squares[kept]


def _leaves_only_noise(rows: Residuals, parameters: Floats) -> bool:
    """Whether the curve explains most of y, and neighbouring residuals are unrelated."""
    errors = rows.stacked(rows.equation.value, parameters)[0]
    squares = errors @ errors
    if squares <= 1e6 * rows.rounding:
        return True
    ordered = (errors[np.argsort(x, kind="stable")] for x in rows.columns.values())
    related = max(each[1:] @ each[:-1] for each in ordered) / squares
    return bool(squares < rows.total_squares / 2 and related < 2 / len(rows) ** 0.5)
