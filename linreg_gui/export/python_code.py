"""A standalone `predict` function. Users' text enters the code only through `repr`."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.models.local.kernels import NEGLIGIBLE, VANISHED
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.presentation import summary
from linreg_gui.study.result import Result

PREAMBLE = '''"""A fitted model from linreg-gui. It needs only numpy.

Call predict({{"column": values, ...}}) with a number or a sequence for each of PREDICTORS. A data
frame works too. Dates may be ISO texts, datetimes or days since 1970-01-01.
"""

import numpy as np

ABOUT = [
{about}]
PREDICTORS = {predictors!r}
DATES = {dates!r}


def _numbers(data, name):
    values = np.asarray(data[name])
    if name in DATES and values.dtype.kind not in "fiu":
        return (values.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    return values.astype(float)
'''

GLOBAL = '''

INTERCEPT = {intercept!r}
# (column, centre, scale, power, coefficient). Centring keeps high powers accurate.
POWERS = [
{powers}]
# What each level of a text column adds. A level that the fit did not see predicts NaN.
LEVELS = {levels!r}


def predict(data):
    """{meaning}"""
    h = INTERCEPT
    for name, centre, scale, power, coefficient in POWERS:
        h = h + coefficient * ((_numbers(data, name) - centre) / scale) ** power
    for name, effects in LEVELS.items():
        effect = np.vectorize(lambda level: effects.get(str(level), np.nan), otypes=[float])
        h = h + effect(np.asarray(data[name], dtype=object))
    return {outcome}
'''

LOCAL = '''

# A local model is its data, so the rows that were fitted are here.
WIDTHS = np.array({widths!r})  # the bandwidth, in each predictor's units
X = np.array([{x}]).T
Y = np.array({y})
WEIGHTS = {weights}


def _at(point):
    squares = (((X - point) / WIDTHS) ** 2).sum(axis=1)
    closeness = {kernel}
    if not closeness.max() > {vanished!r}:
        return np.nan
    near = closeness > {negligible!r} * closeness.max()
    weights = (closeness * WEIGHTS)[near] / (closeness * WEIGHTS)[near].sum()
    anchor = X[squares.argmin()]
    offsets = X[near] - anchor
    sizes = np.sqrt(weights @ offsets**2) + 1e-100 * WIDTHS
    means, mean_y = weights @ offsets, weights @ Y[near]
    terms = (offsets - means) / sizes
    values, vectors = np.linalg.eigh(terms.T * weights @ terms)
    vectors, values = vectors[:, values > 1e-12], values[values > 1e-12]
    slopes = vectors @ (weights * (Y[near] - mean_y) @ terms @ vectors / values)
    return mean_y + (point - anchor - means) / sizes @ slopes


def predict(data):
    """The value of the local line at each point; NaN where no row has weight."""
    points = np.stack(np.broadcast_arrays(*(_numbers(data, name) for name in PREDICTORS)), -1)
    return np.apply_along_axis(_at, -1, points)[()]
'''

KERNEL_CODE = {
    "gaussian": "np.exp(-squares / 2)",
    "tricube": "(1 - np.minimum(squares, 1) ** 1.5) ** 3",
    "epanechnikov": "1 - np.minimum(squares, 1)",
}


def as_python(result: Result) -> str:
    problem, design = result.problem, result.problem.design
    about = [
        summary.heading(result),
        summary.status_line(result),
        *summary.all_notes(result),
    ]
    preamble = PREAMBLE.format(
        about="".join(f"    {line!r},\n" for line in about),
        predictors=list(design.values),
        dates=[name for name in design.values if design.table[name].kind == "date"],
    )
    return preamble + (_local(problem) if isinstance(problem, LocalProblem) else _global(result))


def _global(result: Result) -> str:
    design = result.problem.design
    if not np.isfinite(result.scaled).all():
        raise InputError("These coefficients are not finite, so there is no function to write.")
    levels = {
        name: {design.table[name].levels[int(code)]: 0.0 for code in np.unique(codes)}
        for name, codes in design.values.items()
        if design.table[name].kind == "text"
    }
    intercept, powers = 0.0, []
    for term, value in zip(design.basis.terms, result.scaled.tolist(), strict=True):
        if term.power == 0:
            intercept = value
        elif term.level is not None:
            levels[term.column][term.level] = value
        else:
            powers.append((term.column, term.centre, term.scale, term.power, value))
    return GLOBAL.format(
        intercept=intercept,
        powers="".join(f"    {power!r},\n" for power in powers),
        levels=levels,
        meaning="The probability of the positive class." if design.classes else "The fitted value.",
        outcome="np.exp(-np.logaddexp(0, -h))" if design.classes else "h",
    )


def _literal(values: Floats) -> str:
    pieces = (repr(values[at : at + 1000].tolist())[1:-1] for at in range(0, len(values), 1000))
    return "[" + ",\n    ".join(pieces) + "]"


def _local(problem: LocalProblem) -> str:
    design = problem.design
    return LOCAL.format(
        widths=[problem.bandwidth * problem.smoother.scale_of(name) for name in design.values],
        x=", ".join(map(_literal, design.values.values())),
        y=_literal(design.y),
        weights="1.0" if design.weights is None else f"np.array({_literal(design.weights)})",
        kernel=KERNEL_CODE[problem.kernel],
        vanished=VANISHED,
        negligible=NEGLIGIBLE,
    )
