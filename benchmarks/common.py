"""Fresh data, timing and tables."""

import gc
import statistics
import sys
import time
from functools import partial

import numpy as np

REST = 0.15
"""Seconds before each timing, in which the previous one's BLAS threads stop spinning."""


def chosen(cases, names):
    """The named entries of a mapping, or all of them if there are no names."""
    if set(names) - set(cases):
        sys.exit(f"The cases of this part are: {', '.join(cases) or 'none'}.")
    return {name: cases[name] for name in names or cases}


def generated(rows, predictors, *, classes=False):
    """Correlated predictors with offsets, and a target. Other numbers on every call."""
    random = np.random.default_rng()
    x = random.normal(size=(rows, predictors))
    x += 0.5 * random.normal(size=(rows, 1))
    h = 0.3 + x @ random.normal(size=predictors) / predictors**0.5
    y = 1.0 * (random.logistic(size=rows) < h) if classes else h + random.normal(size=rows)
    x += random.uniform(-1, 1, predictors)
    return x, y


def as_columns(x, y):
    return {**{f"x{i}": np.ascontiguousarray(column) for i, column in enumerate(x.T)}, "y": y}


def write_csv(path, columns, **options):
    import polars as pl

    pl.DataFrame(columns).write_csv(path, float_precision=6, **options)
    return path


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(*works, rounds=5):
    """Each one's median time. They take turns, so that the machine's moods hit all alike."""

    def after_rest(work):
        gc.collect()  # or one side would pay for a full collection of the other's objects
        time.sleep(REST)
        return seconds(work)

    times = [[after_rest(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def tuned_solvers(peer, solvers, best):
    """A call of each of scikit-learn's solvers, by name.

    `peer(solver, tol)` gives coefficients. Each solver gets the loosest tolerance at which they
    are within 1e-8 of `best`, or else the tightest, if that brings them within 1e-6.
    """
    ways = {}
    for solver in solvers:
        for digits in range(6, 13):
            if (error := np.abs(peer(solver, 10.0**-digits) - best).max()) < 1e-8:
                break
        if error < 1e-6:
            ways[f"scikit-learn, {solver}"] = partial(peer, solver, 10.0**-digits)
    return ways


def duration(value):
    unit, scale = ("µs", 1e6) if value < 1e-3 else ("ms", 1e3) if value < 1 else ("s", 1)
    return f"{value * scale:.3g} {unit}"


def line(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def table(*headings):
    print()
    line(*headings)
    line(*["---"] * len(headings))


def ratio_table():
    table("work", "ours", "peer", "its time", "ratio", "target")


def _ratio_cells(ours, peer, theirs, target):
    missed = " (missed)" * (theirs / ours < target)
    return peer, duration(theirs), f"{theirs / ours:,.1f}x", f"{target:g}x{missed}" * bool(target)


def ratio(work, ours, peer, theirs, target):
    line(work, duration(ours), *_ratio_cells(ours, peer, theirs, target))


def fit_table():
    table("work", "ours", "peer", "its time", "ratio", "target", "whole result", "its ratio")


def race(work, ours, peers, targets, rounds=5):
    """Time the coefficient table and the whole result of the fit `ours()`, beside named peers.

    `targets` has a ratio for each peer, or else it is one ratio, for the fastest.
    """
    mine, whole, *theirs = medians(
        lambda: ours().coefficients, lambda: ours().to_dict(), *peers.values(), rounds=rounds
    )
    rows = list(zip(theirs, peers, strict=True))
    if not isinstance(targets, tuple):
        rows, targets = [min(rows)], (targets,)
    for (spent, name), target in zip(rows, targets, strict=True):
        cells = _ratio_cells(mine, name, spent, target)
        line(work, duration(mine), *cells, duration(whole), f"{spent / whole:,.1f}x")
