"""Multi-start search for the global minimum of a curve."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.models.curve.descent import Minimum, descend, polish
from linreg_gui.models.curve.draws import draw_starts
from linreg_gui.models.curve.identifiability import identify
from linreg_gui.models.curve.peak_search import representative_rows, search_peaks
from linreg_gui.models.curve.peaks import Spectrum, spectrum_of
from linreg_gui.models.curve.periodogram import Periodogram, periodogram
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

DECISIVE = 2 * np.log(100)
"""Two minima fit almost equally well if their likelihood ratio statistic is below this."""


class Round(NamedTuple):
    """The size of one round of the multi-start search."""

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


class SearchResult(NamedTuple):
    """The result of a search: the best minimum, and other local minima."""

    best: Minimum
    others: Floats  # sets × parameters: other minima, lowest first, as found on the searched rows


@np.errstate(all="ignore")
def best_minimum(residuals: Residuals) -> SearchResult | None:
    """Search for the lowest minimum. `None` if no parameters give a value on every row."""
    with progress.stage(0, 2):
        sets, aliases = _search(residuals)
    if not len(sets):
        return None
    with progress.stage(1, 2):
        judged = representative_rows(residuals, JUDGED_ROWS, sets)
        refined = representative_rows(residuals, REFINED_ROWS, sets)
        squares = judged.squares(sets)
        close = squares <= squares[0] * (1.001 if judged is residuals else 1 + UNRANKED)
        ends, _ = descend(refined, sets[close][:3], 200, gain=1e-7)
        minima = [minimum_near(residuals, preferred_form(refined, each, None)) for each in ends]
    best = min(minima, key=lambda each: each.squares)
    return SearchResult(best, np.vstack((aliases, sets[1:]))) if np.isfinite(best.squares) else None


@np.errstate(all="ignore")
def with_start(
    residuals: Residuals, found: SearchResult | None, start: Floats
) -> tuple[Minimum | None, bool]:
    """Descend from a start, and compare with `found`. Returns (minimum, start is worse).

    The minimum is the start's unless `found` is clearly lower. Of the equivalent forms of that
    curve, it is the one nearest the start.
    """
    near = np.array([start, found.best.parameters] if found else [start])
    few, rows = (representative_rows(residuals, n, near) for n in (SEARCHED_ROWS, JUDGED_ROWS))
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


@np.errstate(all="ignore")
def rival_minimum(residuals: Residuals, best: Minimum, found: SearchResult) -> Minimum | None:
    """Another local minimum that the data cannot rule out, if the search found one."""
    if not (len(found.others) and best.settled) or best.squares <= 1e6 * residuals.rounding:
        return None
    sets = np.vstack((best.parameters, found.others))
    rows = representative_rows(residuals, JUDGED_ROWS, sets)
    lowest, *squares = rows.squares(sets)
    close = _likelihood_ratio(rows, np.array(squares), lowest) < DECISIVE
    for each in found.others[close][:2]:
        other = polish(residuals, preferred_form(rows, each, None))
        distinct = abs(other.squares - best.squares) > residuals.margin(best.squares, CLEARLY_LOWER)
        plausible = _likelihood_ratio(residuals, other.squares, best.squares) < DECISIVE
        if other.settled and distinct and plausible:
            identified = identify(residuals, other)
            if not len(identified.unbounded) and not len(identified.confounded):
                return other
    return None


def _likelihood_ratio(rows: Residuals, squares: Floats | float, lower: float) -> Floats:
    """The likelihood ratio statistic of one sum of squares against a lower one."""
    df = max(len(rows) - len(rows.equation), 1)
    return df * np.log((squares + 1e6 * rows.rounding) / (lower + 1e6 * rows.rounding))


def _search(residuals: Residuals) -> tuple[Floats, Floats]:
    """Find distinct minima, lowest first, and any aliases of the lowest. See `_search_waves`."""
    equation = residuals.equation
    none = np.zeros((0, len(equation)))
    if spectrum := spectrum_of(equation):
        return _search_spectrum(residuals, spectrum), none
    if equation.is_periodic:
        return _search_waves(residuals)
    return _search_at_random(residuals), none


def _search_spectrum(residuals: Residuals, spectrum: Spectrum) -> Floats:
    """Search for peaks in several ways, until one leaves only noise."""
    ways: list[Callable[[], Floats]] = [
        partial(search_peaks, residuals, spectrum, lambda part: _search(part)[0], sign)
        for sign in (1, -1, 0)
    ]
    if len(spectrum.peaks) <= 3:  # with more, random starts hardly ever succeed
        ways.append(partial(_search_at_random, residuals))
    if np.mean(residuals.y) < np.median(residuals.y):  # then dips are likelier than peaks
        ways[:2] = ways[1::-1]
    sets = np.zeros((0, len(residuals.equation)))
    for number, way in enumerate(ways):
        with progress.stage(number, len(ways)):
            if not len(sets := np.vstack((sets, way()))):
                continue
        sets = _distinct(residuals, sets, residuals.squares(sets))[0]
        if len(sets) and _leaves_only_noise(residuals, sets[0], explained=0):
            break
    return sets


def _search_waves(residuals: Residuals) -> tuple[Floats, Floats]:
    """Search the frequencies below the mean Nyquist limit, and then those above it.

    Among so many high frequencies, one may fit a little better by chance, above all where x is
    almost evenly spaced. So it wins only if it is decisively better. Otherwise it is returned
    separately, as an alias.
    """
    slow, fast = periodogram(residuals, residuals.y)
    judged = residuals.sample(JUDGED_ROWS)
    sets = _search_at_random(residuals, slow.frequencies)
    if not len(sets) or not len(fast.frequencies):
        return sets, sets[:0]
    lowest = judged.squares(sets[:1])[0]
    clear = fast.power < 0.8 * slow.power and lowest < 0.1 * judged.total_squares
    hidden = _residual_periodogram(residuals, sets[0]).fast
    clear &= (1 - hidden.power) ** (len(judged) / 2) > 0.01 / len(judged)  # as chance would give
    if clear and _leaves_only_noise(judged, sets[0]):
        return sets, sets[:0]
    frequencies = np.r_[fast.frequencies, slow.frequencies[:2], hidden.frequencies[:2]]
    if not len(faster := _search_at_random(residuals, frequencies, past_nyquist=True)):
        return sets, sets[:0]
    if _likelihood_ratio(judged, lowest, judged.squares(faster[:1])[0]) < DECISIVE:
        return sets, faster[:2]
    sets = np.vstack((faster, sets))
    return _distinct(judged, sets, judged.squares(sets))[0], sets[:0]


def _residual_periodogram(residuals: Residuals, parameters: Floats) -> Periodogram:
    """The residuals' periodogram, which shows a wave that a trend or a stronger wave was hiding."""
    fitted = residuals.equation.values(residuals.columns, parameters)
    return periodogram(residuals, residuals.y - fitted)


def _search_at_random(
    residuals: Residuals, frequencies: Floats | None = None, *, past_nyquist: bool = False
) -> Floats:
    """Find distinct minima from random starts, as (sets, parameters), lowest first."""
    equation, random = residuals.equation, np.random.default_rng(0)
    if not equation.nonlinear:
        return residuals.with_linear_solved(np.zeros((1, len(equation))))[0]
    judged = residuals.sample(JUDGED_ROWS)
    sets = np.zeros((0, len(equation)))
    lowest, unchanged, likely = np.inf, 0, frequencies
    for number, (draws, descents, size) in enumerate(ROUNDS):
        with progress.stage(number, len(ROUNDS)):
            rows = residuals.sample(size)
            if frequencies is not None and len(sets) and not unchanged:
                hidden = _residual_periodogram(residuals, sets[0])[: 1 + past_nyquist]
                likely = np.concatenate([frequencies, *(band.frequencies[:3] for band in hidden)])
            starts = draw_starts(rows, draws, random, likely)
            if number > 1 and len(sets) and len(equation.nonlinear) > 1:
                starts[::2] = _mutated(starts[::2], sets[:3], equation.nonlinear, random)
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


def _mutated(fresh: Floats, good: Floats, moved: list[int], random: np.random.Generator) -> Floats:
    """Mutate good sets by redrawing a few adjacent parameters, such as those of one peak."""
    first = random.integers(len(moved), size=(len(fresh), 1))
    place = np.arange(len(moved)) - first
    renewed = np.zeros(fresh.shape, dtype=bool)
    renewed[:, moved] = (place >= 0) & (place < random.integers(1, 4, size=first.shape))
    return np.where(renewed, fresh, good[random.integers(len(good), size=len(fresh))])


def _distinct(rows: Residuals, sets: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """Keep up to eight sets with different finite losses, lowest first. Ties keep the first."""
    kept: list[int] = []
    left = np.flatnonzero(np.isfinite(squares))
    while len(left) and len(kept) < 8:
        lowest = squares[left].min()
        equal = squares[left] <= lowest + rows.margin(lowest, CLEARLY_LOWER)
        kept.append(left[equal][0])
        left = left[~equal]
    return sets[kept], squares[kept]


def _leaves_only_noise(rows: Residuals, parameters: Floats, explained: float = 0.5) -> bool:
    """Whether the curve explains this share of y, and neighbouring residuals are unrelated."""
    errors = rows.stacked(rows.equation.value, parameters)[0]
    squares = errors @ errors
    if squares <= 1e6 * rows.rounding:
        return True
    ordered = (errors[np.argsort(x, kind="stable")] for x in rows.columns.values())
    related = max(each[1:] @ each[:-1] for each in ordered) / squares
    return bool(squares < (1 - explained) * rows.total_squares and related < 2 / len(rows) ** 0.5)
