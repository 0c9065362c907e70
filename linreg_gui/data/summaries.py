"""Summary statistics and a histogram for each column. They use every row that has a value."""

import math
from dataclasses import dataclass

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.passes import mapped
from linreg_gui.data.table import Column, Table

MAX_BARS = 40


@dataclass(frozen=True, eq=False)
class Summary:
    """A column's statistics. One that does not apply, such as a category's mean, is NaN.

    Bar i counts the values from `edges[i]` up to, but not including, `edges[i + 1]`. A category
    has a bar for each of its levels, centred on the level's index.
    """

    count: int
    missing: int
    distinct: int
    edges: Floats
    bars: Ints
    mean: float = math.nan
    sd: float = math.nan  # the sample standard deviation
    quantiles: tuple[float, ...] = (math.nan,) * 5  # minimum, quartiles and maximum


@cache_last
def summarise(column: Column) -> Summary:
    values = column.values
    if column.kind == "text":
        codes = values[~np.isnan(values)].astype(np.intp)
        bars = np.bincount(codes, minlength=len(column.level_series))
        edges = np.arange(-0.5, len(bars), dtype=float)
        return Summary(len(codes), len(values) - len(codes), int((bars > 0).sum()), edges, bars)
    # One sort gives the quantiles, the number of distinct values and the histogram.
    ordered = np.sort(values)
    ordered = ordered[ordered.searchsorted(-np.inf, "right") : ordered.searchsorted(np.inf)]
    if not (count := len(ordered)):
        return Summary(0, len(values), 0, np.zeros(1), np.zeros(0, dtype=np.intp))
    quantiles = five_numbers(ordered)
    distinct = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    edges = _bin_edges(ordered, quantiles)
    bars = np.diff(ordered.searchsorted(edges))
    # Scaling by a power of two is exact, and keeps the squares from overflowing.
    unit = 2.0 ** (math.frexp(max(-quantiles[0], quantiles[4]))[1] - 1)
    ordered /= unit
    ordered -= (median := quantiles[2] / unit)
    ordered -= (shift := float(ordered.mean()))
    variance = np.einsum("i,i", ordered, ordered) / (count - 1) if count > 1 else math.nan
    mean, sd = (median + shift) * unit, math.sqrt(variance) * unit
    return Summary(count, len(values) - count, distinct, edges, bars, mean, sd, quantiles)


def summarise_all(table: Table) -> list[Summary]:
    return list(mapped(summarise, table.columns, together=len(table) > 20_000))


def five_numbers(ordered: Floats) -> tuple[float, ...]:
    """The minimum, quartiles and maximum of sorted values, interpolated as in R and numpy."""
    places = np.linspace(0, len(ordered) - 1, 5)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return tuple((below + (above - below) * (places % 1)).tolist())


def _bin_edges(ordered: Floats, quantiles: tuple[float, ...]) -> Floats:
    """Round edges, at about the finer of Sturges' and the Freedman–Diaconis widths."""
    low, first, _, third, high = quantiles
    span, rows = high - low, len(ordered)
    if not max(1e-12 * abs(low), 1e-300) < span < 1e300:
        margin = max(0.5, 1e-9 * abs(low))
        return np.array([low - margin, high + margin])
    width = min(span / (math.log2(rows) + 1), 2 * (third - first) / rows ** (1 / 3) or span)
    width = max(width, span / MAX_BARS)
    sample = ordered[:: rows // 1000 + 1]
    if (width <= 1 or span <= 12) and abs(low) < 1e15 and not np.r_[sample % 1, high % 1].any():
        return np.arange(low, high + 2) - 0.5  # a bar for each whole number
    power = math.floor(math.log10(width))
    digit = next(each for each in (1, 2, 5, 10) if 1.5 * each * 10.0**power >= width)
    step = digit * 10.0**power
    multiples = digit * np.arange(low // step - 1, high // step + 3)
    # Dividing gives 0.3, as the data has it, where multiplying gives 0.30000000000000004.
    edges = multiples * 10.0**power if power >= 0 else multiples / 10.0**-power
    return edges[edges.searchsorted(low, "right") - 1 : edges.searchsorted(high, "right") + 1]
