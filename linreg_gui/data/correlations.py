"""Pearson correlations between numeric columns, each pair on the rows that have both values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.passes import NARROW, blocks, cross_products, mapped
from linreg_gui.data.defaults import is_id
from linreg_gui.data.summaries import summarise
from linreg_gui.data.table import Column, Table

MAX_COLUMNS = 2500
MIN_ROWS = 3  # two points always lie on a line


class Pair(NamedTuple):
    first: str
    second: str
    r: float
    rows: int


@dataclass(frozen=True, eq=False)
class Correlations:
    names: tuple[str, ...]
    r: Floats  # (columns, columns); NaN where a column is constant or there are too few rows
    rows: Floats  # the same shape: how many rows each is computed from
    ids: Flags  # (columns,); true for an ID or a row number

    @cached_property
    def order(self) -> Ints:
        """An order that puts related columns together: average-linkage clustering on 1 − |r|."""
        if (size := len(self.names)) < 3:
            return np.arange(size)
        from scipy.cluster.hierarchy import leaves_list, linkage

        distances = 1 - np.abs(np.nan_to_num(self.r[np.triu_indices(size, 1)]))
        return np.asarray(leaves_list(linkage(distances, "average", optimal_ordering=size <= 200)))

    def strongest(self, most: int, name: str | None = None) -> list[Pair]:
        """The pairs of largest |r|, among all or among those with the column `name`.

        IDs and row numbers are left out, unless one is `name`.
        """
        measured = np.flatnonzero(~self.ids)
        if name is None:
            first, second = measured[np.array(np.triu_indices(len(measured), 1))]
        elif name in self.names:
            second = measured[measured != (own := self.names.index(name))]
            first = np.full(len(second), own)
        else:
            return []
        weakness = -np.abs(self.r[first, second])
        kept = (
            np.argpartition(weakness, most)[:most] if len(first) > most else np.arange(len(first))
        )
        kept = kept[np.lexsort((kept, weakness[kept]))]
        return [
            Pair(self.names[i], self.names[j], float(self.r[i, j]), int(self.rows[i, j]))
            for i, j in zip(first[kept], second[kept], strict=True)
            if np.isfinite(self.r[i, j])
        ]


@cache_last
def correlations_of(table: Table) -> Correlations:
    """Correlate the table's numeric columns that vary, up to `MAX_COLUMNS` of them."""
    numeric = [column for column in table.columns if column.kind != "text"]
    summaries = mapped(summarise, numeric, together=len(table) > 20_000)
    varying = [column for column, each in zip(numeric, summaries, strict=True) if each.distinct > 1]
    return correlate(varying[:MAX_COLUMNS])


@np.errstate(all="ignore")
def correlate(columns: Sequence[Column]) -> Correlations:
    """Compute the Pearson correlation matrix, each pair on the rows that have both values."""
    names, size = tuple(column.name for column in columns), len(columns)
    ids = np.array([is_id(column) for column in columns], dtype=bool)
    if not size:
        return Correlations(names, np.empty((0, 0)), np.empty((0, 0)), ids)
    summaries, length = [summarise(column) for column in columns], len(columns[0].values)
    gaps = np.flatnonzero([summary.missing for summary in summaries])

    def block_sums(block: slice) -> tuple[Floats, Floats]:
        """Cross products of z-scores, and the sums over the rows where each column has a value."""
        scores = np.empty((size, block.stop - block.start))
        for score, column, summary in zip(scores, columns, summaries, strict=True):
            np.subtract(column.values[block], summary.mean, out=score)
            score *= 1 / (summary.sd or 1.0)
        if not len(gaps):
            return cross_products(scores), np.empty((3, size, 0))
        known = np.isfinite(scores)
        scores[~known] = 0
        weights = known[gaps].T.astype(float)
        return cross_products(scores), np.stack(
            [each @ weights for each in (known, scores, scores**2)]
        )

    products, partial = np.zeros((size, size)), np.zeros((3, size, len(gaps)))
    together = size <= NARROW and not len(gaps)  # otherwise BLAS starts threads of its own
    for more_products, more_sums in mapped(block_sums, blocks(length, size), together=together):
        products += more_products
        partial += more_sums
    # Entry (i, j) is a sum for column i, over the rows where column j has a value too.
    sums = np.empty((3, size, size))
    totals = [[each.count for each in summaries], np.zeros(size), products.diagonal()]
    sums[:] = np.array(totals)[:, :, None]
    sums[:, :, gaps] = partial
    rows, total, squares = sums
    spread = squares - total**2 / rows
    r = (products - total * total.T / rows) / np.sqrt(spread * spread.T)
    # The subtraction loses digits if a column hardly varies on a pair's rows, so redo those pairs.
    for i, j in np.argwhere((spread <= 1e-4 * squares) & (rows >= MIN_ROWS)):
        progress.report()
        r[i, j] = r[j, i] = _pearson(columns[i].values, columns[j].values)
    r[rows < MIN_ROWS] = np.nan
    return Correlations(names, np.clip(r, -1, 1), rows.copy(), ids)


def _pearson(x: Floats, y: Floats) -> float:
    both = np.isfinite(x) & np.isfinite(y)
    x, y = x[both], y[both]
    return float(np.corrcoef(x - x[0], y - y[0])[0, 1])
