"""The Lomb–Scargle periodogram, which gives the search its starting frequencies.

Evenly spaced x cannot show a frequency above the Nyquist limit of two rows a cycle. Unevenly
spaced x has no such limit, so the periodogram goes on far beyond it.
"""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.models.curve.residuals import Residuals

CYCLES_A_ROW = 5
"""On uneven x, the highest frequency has this many cycles in the mean spacing."""

MAX_CELLS = 2**19
"""x is rounded to a grid of at most this many cells, so that an FFT can form the sums."""


class Band(NamedTuple):
    """The highest peaks in a part of the periodogram, strongest first."""

    frequencies: Floats  # angular
    power: float  # the fraction of the variance that the strongest explains


class Periodogram(NamedTuple):
    slow: Band  # up to two distinct x a cycle, on average
    fast: Band  # above that; empty if x is evenly spaced


@np.errstate(all="ignore")
def periodogram(residuals: Residuals, values: Floats) -> Periodogram:
    """Find the strongest frequencies of `values`, less their trend, along the first column."""
    x = next(iter(residuals.columns.values()))
    span, gaps = np.ptp(x), np.diff(np.unique(x))
    if not 0 < span < np.inf:
        return Periodogram(*[Band(np.zeros(0), 0.0)] * 2)
    nyquist = len(gaps) / 2  # in cycles over the span, like the other frequencies here
    if np.ptp(gaps) < 1e-3 * gaps.max():
        cycles, cells = nyquist, 2 * len(gaps)
    else:
        # Rows that come in bursts resolve the cycles within a burst.
        cycles = max(CYCLES_A_ROW * len(gaps), min(span / np.median(gaps) / 2, 100 * len(gaps)))
        cells = 2 ** int(np.ceil(np.log2(8 * cycles)))
    cells = min(cells, MAX_CELLS)
    oversampling = 8 if len(x) < 100 else 4
    count = int(min(cycles, cells / 4) * oversampling) + 1
    weights = residuals.weighted(np.ones(len(x))) ** 2
    u, first_alias = (x - x.min()) / span, int(nyquist * oversampling)
    power, window = _power(u, values, weights, cells, oversampling, count)
    # If x lies on a lattice, the frequencies above half of the lattice's are exact aliases.
    whole = np.flatnonzero(window[::oversampling] > 0.85)
    for steps in whole[whole >= len(gaps)][:8]:
        if np.cos(2 * np.pi * steps * u).mean() > 0.9999:
            power = power[: steps * oversampling // 2 + 1]
            break
    peaks = np.flatnonzero((power > np.r_[np.inf, power[:-1]]) & (power >= np.r_[power[1:], 0]))
    peaks = peaks[np.argsort(-power[peaks])]
    slow, fast = (
        Band(2 * np.pi * some[:8] / oversampling / span, float(power[some].max(initial=0)))
        for some in (peaks[peaks <= first_alias], peaks[peaks > first_alias])
    )
    return Periodogram(slow, fast)


def _power(
    u: Floats, values: Floats, weights: Floats, cells: int, oversampling: int, count: int
) -> tuple[Floats, Floats]:
    """R² of a sine and a constant at `count` frequencies, and the spectral window at twice as many.

    u runs from 0 to 1. The formula is Zechmeister and Kürster's (2009), in complex numbers.
    """
    weights = weights / weights.sum()
    centred, values = u - weights @ u, values - weights @ values
    values = values - centred * (weights @ (centred * values)) / (weights @ centred**2)
    places = np.rint(u * cells).astype(np.intp)
    window, sums = (
        np.fft.rfft(np.bincount(places, each), oversampling * cells)
        for each in (weights, weights * values)
    )
    once, twice, sums = window[:count], window[: 2 * count : 2], sums[:count]
    variance, skew = 1 - np.abs(once) ** 2, twice - once**2
    explained = 2 * (variance * np.abs(sums) ** 2 - (skew * sums.conj() ** 2).real)
    power = explained / np.maximum(variance**2 - np.abs(skew) ** 2, 1e-4) / (weights @ values**2)
    return np.nan_to_num(power), np.abs(window[: 2 * count])
