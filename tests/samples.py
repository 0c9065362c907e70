"""Small generated data sets, and ways to look at a result."""

from fractions import Fraction

import numpy as np

from linreg_gui.data.table import Column
from linreg_gui.models.catalogue import MODELS
from linreg_gui.study.actions.opening import open_source

HOUSES = {"area": [2104, 1600, 2400, 1416, 3000], "price": [400, 330, 369, 232, 540]}
RAW = {"standardize": False, "loss": "sum", "start": "ones", "solver": "gradient"}


def target_for(family, h, random):
    """Noisy values that follow h, of the first kind that the family takes."""
    if family.link.is_identity:
        return h + random.normal(size=len(h))
    if family.response == "number":
        return random.gamma(3, np.exp(h / 2) / 3)
    if family.extra_parameters:  # overdispersed counts
        return random.poisson(random.gamma(2, np.exp(h / 2))).astype(float)
    noise = random.logistic(size=len(h))
    kinds = [np.digitize(h - noise, cuts).astype(float) for cuts in ([0], [-0.5, 1])]
    counts = random.poisson(np.exp(h / 2)).astype(float)
    return next(
        y
        for y in (kinds if family.response == "class" else [counts])
        if family.suits(Column("y", "number", y))
    )


def sample(model="linear", rows=120, seed=0):
    """Two correlated predictors in unlike units, a category, weights and a target."""
    random = np.random.default_rng(seed)
    a = random.normal(size=rows)
    b = 0.6 * a + 0.8 * random.normal(size=rows)
    group = random.choice(["north", "south", "west"], rows)
    h = 0.4 + 1.2 * a - 0.7 * b + 0.5 * (group == "south")
    y = target_for(MODELS[model].family, h, random)
    return {
        "a": 50 + 10 * a,
        "b": 0.01 * b,
        "group": group,
        "w": random.uniform(0.5, 2, rows),
        "y": y,
    }


def study_of(model="linear", rows=120, **options):
    return open_source(
        sample(model, rows), {"x": ["a", "b"], "model": model, **options}, watch=True
    )


def column(report, name, part="coefficients"):
    report = report if isinstance(report, dict) else report.to_dict()
    return [row[name] for row in report[part]]


def predicted(result):
    """A result's predictions as an array for each key, with NaN for null."""
    rows = result.predictions
    return {key: np.array([row[key] for row in rows], dtype=float) for key in rows[0]}


def exact_least_squares(columns, y):
    """The normal equations in fractions."""
    columns, y = [list(map(Fraction, c)) for c in columns], list(map(Fraction, y))
    rows = [[sum(map(Fraction.__mul__, a, b)) for b in [*columns, y]] for a in columns]
    for i, pivot in enumerate(rows):
        pivot[:] = [value / pivot[i] for value in pivot]
        for row in rows:
            if row is not pivot:
                row[:] = [value - row[i] * other for value, other in zip(row, pivot, strict=True)]
    return [row[-1] for row in rows]


def same_bits(one, other):
    """Whether two states, or parts of them, are equal to the last bit."""
    if isinstance(one, tuple):
        return len(one) == len(other) and all(map(same_bits, one, other))
    if isinstance(one, str):
        return one == other
    return np.array_equal(one, other, equal_nan=True)
