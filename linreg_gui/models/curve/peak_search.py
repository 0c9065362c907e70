"""Greedy search for a sum of peaks: add one at a time, refine all, then try to move each one."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.design.expression import Expression
from linreg_gui.models.curve.descent import descend
from linreg_gui.models.curve.equation import Equation
from linreg_gui.models.curve.peaks import Peak, Spectrum, spectrum_of
from linreg_gui.models.curve.residuals import Residuals

SCANNED_ROWS = 50_000
"""With more rows than this, neighbours are averaged before the search."""

DESCENDED_ROWS = 300

Named = dict[str, float]
Place = tuple[float, float]
"""A peak's centre and its half width at half maximum."""


def representative_rows(residuals: Residuals, size: int, sets: Floats) -> Residuals:
    """About `size` rows that stand for all of them near these (sets, parameters).

    A random sample would miss a narrow peak. So if the equation has peaks, neighbouring rows are
    averaged in bins, which are narrow around each peak.
    """
    spectrum = spectrum_of(residuals.equation)
    if spectrum is None:
        return residuals.sample(size)
    if len(residuals) <= 2 * size:
        return residuals
    rows = _sorted_by(residuals, spectrum.column)
    x, names = rows.columns[spectrum.column], residuals.equation.parameters
    named = [dict(zip(names, each, strict=True)) for each in sets]
    places = np.array([peak.place(each) for each in named for peak in spectrum.peaks])
    # Edges at multiples of a power of two are shared by peaks that nearly coincide.
    steps = 2 ** np.floor(np.log2(places[:, 1:] / 3))
    edges = (np.rint(places[:, :1] / steps) + np.arange(-16, 17)) * steps
    return _binned(rows, size, np.searchsorted(x, edges[np.isfinite(edges)]))


def _sorted_by(residuals: Residuals, column: str) -> Residuals:
    x = residuals.columns[column]
    return residuals if (x[1:] >= x[:-1]).all() else residuals.part(np.argsort(x, kind="stable"))


def _binned(rows: Residuals, size: int, edges: Ints | None = None) -> Residuals:
    """Weighted means of sorted rows in `size` equal bins, which are also cut at the `edges`."""
    firsts = np.linspace(0, len(rows), size, endpoint=False).astype(np.intp)
    firsts = np.unique(firsts if edges is None else np.r_[firsts, edges[edges < len(rows)]])
    weights = rows.weighted(np.ones(len(rows))) ** 2
    totals = np.add.reduceat(weights, firsts)

    def mean(values: Floats) -> Floats:
        return np.add.reduceat(weights * values, firsts) / totals

    columns = {name: mean(values) for name, values in rows.columns.items()}
    return replace(rows, columns=columns, y=mean(rows.y), root_weights=np.sqrt(totals))


def _parameters_at(peak: Peak, place: Place) -> Named:
    """The parameters that put a peak at this place."""
    return {peak.centre: place[0]} | ({peak.width: peak.width_for(place[1])} if peak.width else {})


@np.errstate(all="ignore")
def search_peaks(
    residuals: Residuals, spectrum: Spectrum, search: Callable[[Residuals], Floats], sign: int
) -> Floats:
    """Find minima as (sets, parameters), lowest first. `search` does that for the baseline.

    A `sign` of 1 first looks only for peaks, −1 only for dips, and 0 for either.
    """
    rows = _sorted_by(residuals, spectrum.column)
    rows = _binned(rows, SCANNED_ROWS) if len(rows) > SCANNED_ROWS else rows
    peaks, names = spectrum.peaks, rows.equation.parameters
    part, values = _restricted(rows, spectrum.baseline), dict[str, float]()
    alone = len(peaks) == 1 and not part.equation.nonlinear  # then nothing can mislead the scan
    if len(part.equation):
        if not len(sets := search(part)):
            return np.zeros((0, len(names)))
        values = dict(zip(part.equation.parameters, sets[0], strict=True))
    for count, peak in enumerate(peaks):
        with progress.stage(count, len(peaks) + 1):
            starts = _insertions(peak, peaks[:count], values, _likely_places(part, values, sign))
            last = count + 1 == len(peaks)
            part = rows if last else _restricted(rows, spectrum.with_first(count + 1))
            if not len(sets := _descended(part, starts, 1e-7 if last else 1e-4)):
                return np.zeros((0, len(names)))
            values = dict(zip(part.equation.parameters, sets[0], strict=True))
    with progress.stage(len(peaks), len(peaks) + 1):
        for _ in range(0 if alone else 2 * len(peaks)):
            before = rows.squares(sets[:1])[0]
            sets = np.vstack(
                (sets, _descended(rows, _moves(rows, spectrum, sets[0], search), 1e-7))
            )
            squares = rows.squares(sets)
            sets = sets[np.argsort(squares)]
            if squares.min() + rows.margin(before, 1e-3) >= before:
                break
    return sets


def _restricted(rows: Residuals, expression: Expression) -> Residuals:
    """The residuals of a part of the equation."""
    names = [name for name in rows.equation.parameters if name in expression.names]
    return replace(rows, equation=Equation(expression, names))


def _likely_places(rows: Residuals, values: Named, sign: int = 0, count: int = 4) -> list[Place]:
    """The separate places at which a new peak would lower the loss most.

    This is a matched filter: the score test of a box of each width, at each position.
    """
    (x,) = rows.columns.values()
    at = np.array([values[name] for name in rows.equation.parameters])
    stack = np.nan_to_num(rows.stacked(rows.equation.first_order, at), posinf=0, neginf=0)
    basis, roots = np.linalg.qr(stack[:-1].T)[0], rows.weighted(np.ones(len(x)))
    errors = stack[-1] - basis @ (stack[-1] @ basis)
    sums = np.cumsum(np.c_[roots, errors, basis] * roots[:, None], axis=0)
    sums = np.pad(sums, ((1, 0), (0, 0)))
    sizes = np.unique(np.geomspace(2, max(len(x) / 2, 2), 2 * len(x).bit_length()).astype(int))
    firsts = [np.arange(0, len(x) - size + 1, max(1, size // 4)) for size in sizes]
    first = np.concatenate(firsts)
    last = first + np.repeat(sizes, [len(each) for each in firsts]) - 1
    boxes = sums[last + 1] - sums[first]
    gains = boxes[:, 1] ** 2 / (1.01 * boxes[:, 0] - (boxes[:, 2:] ** 2).sum(axis=1))
    gains[sign * boxes[:, 1] < 0] = 0
    centres = (x[first] + x[last]) / 2
    halves = np.maximum((x[last] - x[first]) / 2.4, np.ptp(x) / len(x))
    places: list[Place] = []
    while len(places) < count and (gains >= 0).any():
        best = np.nanargmax(gains)
        places.append((centres[best], halves[best]))
        alike = np.abs(np.log(halves / halves[best])) < 1.2
        gains[alike & (np.abs(centres - centres[best]) <= halves + halves[best])] = -1
    return places


def _insertions(
    peak: Peak, others: Iterable[Peak], values: Named, places: list[Place]
) -> list[Named]:
    """Starts that put this peak at each of the places, or that split another peak in two."""
    values = dict.fromkeys(peak.parameters, 1.0) | values
    starts = [values | _parameters_at(peak, place) for place in places]
    for other in others:
        centre, half = other.place(values)
        left, right = (centre - 0.5 * half, 0.65 * half), (centre + 0.5 * half, 0.65 * half)
        starts.append(values | _parameters_at(other, left) | _parameters_at(peak, right))
    return starts


def _moves(
    rows: Residuals, spectrum: Spectrum, best: Floats, search: Callable[[Residuals], Floats]
) -> list[Named]:
    """Starts that move a peak elsewhere, swap two unlike peaks, or refit the baseline."""
    peaks, names = spectrum.peaks, rows.equation.parameters
    values = dict(zip(names, best, strict=True))
    places = _likely_places(rows, values)
    (x,) = rows.columns.values()
    removed = [values | {peak.centre: x[-1] + 1e6 * np.ptp(x)} for peak in peaks]
    losses = rows.with_linear_solved(_as_sets(rows, removed))[1]
    starts = []
    for rank, index in enumerate(np.argsort(losses)):
        others = peaks[:index] + peaks[index + 1 :] if rank < 3 else ()
        starts += _insertions(peaks[index], others, values, places if others else places[:2])
    for one, other in combinations(peaks, 2):
        if not np.isclose(one.area_factor, other.area_factor) or not (one.width and other.width):
            starts.append(
                values
                | _parameters_at(one, other.place(values))
                | _parameters_at(other, one.place(values))
            )
    if (baseline := _restricted(rows, spectrum.baseline)).equation.nonlinear:
        own = baseline.equation.parameters
        below = baseline.equation.values(rows.columns, np.array([values[name] for name in own]))
        without_peaks = rows.y - rows.equation.values(rows.columns, best) + below
        found = search(replace(baseline, y=without_peaks))
        starts += [values | dict(zip(own, each, strict=True)) for each in found[:2]]
    return starts


def _as_sets(rows: Residuals, starts: list[Named]) -> Floats:
    """Convert starts by name to an array of (sets, parameters)."""
    return np.array([[each[name] for name in rows.equation.parameters] for each in starts])


def _descended(rows: Residuals, starts: list[Named], gain: float) -> Floats:
    """Take a few descent steps from every start, and minimise the best. Lowest loss first."""
    if not starts:
        return np.zeros((0, len(rows.equation)))
    sets = _as_sets(rows, starts)
    for steps, kept in ((5, 6), (10, 3), (40, 3)):
        some = representative_rows(rows, DESCENDED_ROWS, sets)
        sets, squares = descend(some, sets, steps, gain=gain)
        if some is not rows:
            squares = rows.squares(sets)
        if not len(sets := sets[np.argsort(squares)[: min(kept, np.isfinite(squares).sum())]]):
            break
    return sets
