"""Choosing the built-in curve that the window shows first, from the shape of the data."""

import math
from dataclasses import replace

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.core.sampling import sample_rows
from linreg_gui.data.table import Column, Table
from linreg_gui.design.matrix import Design
from linreg_gui.models.curve.gallery import DEFAULT_CURVE
from linreg_gui.models.problem import Problem
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.mistakes import likely_mistake
from linreg_gui.study.settings.problems import build_problem, design_of

MONOTONIC = (DEFAULT_CURVE, "michaelis-menten", "power", "4pl", "4pl-log", "logistic-growth")
TURNING = ("gaussian-peak", "sine", "damped-sine")
"""These take longer to fit, so they are tried only if no monotonic curve has `GOOD_R_SQUARED`."""

GOOD_R_SQUARED = 0.9
STRONG_EVIDENCE = 6.0  # a difference in BIC
VISIBLE_GAIN = 0.2  # a difference in BIC for each row, which is about a fifth of the squared error
ROUNDING = 1e-12  # a smaller share of the total sum of squares counts as an exact fit
MIN_TURNING_ROWS = 15  # a sine can pass through fewer by chance
MAX_ROWS = 300


def with_first_curve(table: Table, settings: Settings, known: Problem) -> Settings:
    """Try curves in order on a sample of the rows. Each must clearly beat the best so far."""
    if not settings.x:
        return settings
    sample = _sample(design_of(table, settings, [known]), settings.x[0])
    margin = max(STRONG_EVIDENCE, VISIBLE_GAIN * len(sample))
    chosen, least, r_squared = DEFAULT_CURVE, math.inf, 0.0
    for name in (*MONOTONIC, *TURNING):
        if name == TURNING[0] and (r_squared >= GOOD_R_SQUARED or len(sample) < MIN_TURNING_ROWS):
            break
        if likely_mistake(table, replace(settings, curve=name, weights=None)):
            continue
        bic, explained = _bic_and_r_squared(sample, name)
        if bic < least - margin:
            chosen, least, r_squared = name, bic, explained
    return replace(settings, curve=chosen)


def _sample(design: Design, predictor: str) -> Table:
    """The mean of y at each x in some fitted rows. It has both ends, where a curve may fail."""
    x = design.values[predictor]
    rows = np.union1d(np.arange(len(x))[sample_rows(len(x), MAX_ROWS)], [x.argmin(), x.argmax()])
    values, places = np.unique(x[rows], return_inverse=True)
    means = np.bincount(places, design.y[rows]) / np.bincount(places)
    columns = Column("x", "number", values), Column("y", "number", means)
    return Table(columns, range(1, len(values) + 1))


def _bic_and_r_squared(sample: Table, curve: str) -> tuple[float, float]:
    """Fit a curve. Its BIC is infinite if it has no best fit, or too few rows to be judged."""
    rows, total = len(sample), len(sample) * float(sample["y"].values.var())
    try:
        problem = build_problem(sample, Settings(y="y", x=("x",), model="curve", curve=curve))
        too_few = rows < 2 * problem.size and curve != DEFAULT_CURVE
        if too_few or not total or problem.no_optimum:
            return math.inf, 0.0
    except InputError:
        return math.inf, 0.0
    unexplained = max(problem.best_deviance / total, ROUNDING)
    return rows * math.log(unexplained) + problem.size * math.log(rows), 1 - unexplained
