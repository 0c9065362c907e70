"""Assigning rows to cross-validation folds, whatever the order of the rows."""

from collections.abc import Iterator

import numpy as np

from linreg_gui.core import passes
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.data import limits
from linreg_gui.design.blocks import CrossProducts
from linreg_gui.design.matrix import Design

DEFAULT_FOLDS = 10


@cache_last
def canonical_order(design: Design) -> Ints:
    """The rows sorted by their values, so that only identical rows keep the file's order.

    The key is the target or, if that has ties, a fixed random combination of the model's columns.
    It reads the data's own columns, so baselines, term order and units do not change it.
    """
    rows = slice(None) if design.subset is None else design.subset
    targets = [design.table[name].values[rows] for name in design.formula.target_columns]
    order = np.argsort(targets[0])
    if np.diff(targets[0][order]).all():
        return order
    columns = [*targets, *(design.values[name] for name in sorted(design.values))]
    columns += [each for each in (design.weights, design.offset) if each is not None]
    key, factors = np.zeros(len(design)), np.random.default_rng(0).uniform(1, 2, len(columns))
    for column, factor in zip(columns, factors, strict=True):
        if not np.isfinite(spread := np.ptp(column)):  # a term such as missing(x) allows gaps
            column = np.unique(column, return_inverse=True)[1]
            spread = np.ptp(column)
        key += column * (factor / (spread or 1))
    return np.argsort(key)


def assign_folds(design: Design, count: int = DEFAULT_FOLDS, seed: int = 0) -> Ints:
    """(rows,): each row's fold, at random. The folds' sizes differ by one row at most."""
    folds = np.empty(len(design), dtype=np.intp)
    folds[canonical_order(design)] = np.random.default_rng(seed).permutation(len(design)) % count
    return folds


def fold_weights(design: Design, counts: Floats | None, count: int, seed: int) -> Iterator[Floats]:
    """Yield the weight of each row in each cross-validation fold, as (rows,).

    Under frequency weights, `counts` gives each row's number of observations. The first goes to
    the row's own fold, and each of the others to a random fold.
    """
    weights = design.all_weights
    folds = assign_folds(design, count, seed)
    if counts is None:
        yield from (weights * (folds == fold) for fold in range(count))
        return
    order, random = canonical_order(design), np.random.default_rng(seed)
    remaining = (np.ceil(np.minimum(counts, 1e15)) - 1).astype(np.int64)
    each = weights / np.maximum(counts, 1)
    first, drawn = weights - remaining * each, np.empty_like(remaining)
    for fold in range(count):
        drawn[order] = random.binomial(remaining[order], 1 / (count - fold))
        remaining -= drawn
        yield first * (folds == fold) + drawn * each


@cache_last
def fold_grams(design: Design, count: int, seed: int) -> Floats:
    """(folds, …): `design.gram` of each fold's rows, in one pass."""
    limits.check(design.table.name, count * design.gram.size, limits.MAX_CELLS, "values in folds")
    folds, grams = assign_folds(design, count, seed), np.zeros((count, *design.gram.shape))

    def products(rows: slice) -> list[CrossProducts]:
        block = design.augmented_block(
            rows.start + np.argsort(folds[rows].astype(np.uint8), kind="stable")
        )
        ends = np.bincount(folds[rows], minlength=count).cumsum()
        parts = map(slice, [0, *ends[:-1]], ends)
        return [block.part(part).cross_products() for part in parts]

    for block_grams in passes.over_blocks(products, len(design), design.width):
        for gram, part in zip(grams, block_grams, strict=True):
            part.add_to(gram)
    return grams
