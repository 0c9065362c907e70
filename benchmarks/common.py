"""Fresh data, timing and tables."""

import statistics
import time
from functools import partial

import numpy as np

REST = 0.15
"""Seconds before each timing, in which the previous one's BLAS threads stop spinning."""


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
    times = [[time.sleep(REST) or seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def fastest_solver(ours, peer, solvers, best):
    """Our time, and the name and time of the peer's fastest solver.

    `peer(solver, tol)` gives coefficients. Each solver gets the loosest tolerance at which they
    are within 1e-8 of `best`, or else the tightest, if that brings them within 1e-6.
    """
    ways = {}
    for solver in solvers:
        for digits in range(4, 13):
            if (error := np.abs(peer(solver, 10.0**-digits) - best).max()) < 1e-8:
                break
        if error < 1e-6:
            ways[solver] = partial(peer, solver, 10.0**-digits)
    mine, *theirs = medians(ours, *ways.values())
    time, name = min(zip(theirs, ways, strict=True))
    return mine, name, time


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


def ratio(work, ours, peer, theirs, target):
    missed = " (missed)" * (theirs / ours < target)
    line(
        work,
        duration(ours),
        peer,
        duration(theirs),
        f"{theirs / ours:,.1f}x",
        f"{target:g}x{missed}",
    )
