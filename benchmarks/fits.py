"""fit() and solver steps beside scikit-learn, statsmodels and numpy. Answers must agree first."""

import warnings
from functools import partial

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from benchmarks import common
from benchmarks.common import as_columns, generated, medians, race, ratio, tuned_solvers
from linreg_gui import fit
from linreg_gui.study.actions.opening import open_source


def coefficients(model):
    return np.r_[model.intercept_, np.ravel(model.coef_)]


def linear(rows, predictors, label, targets):
    x, y = generated(rows, predictors)
    data, with_ones = as_columns(x, y), sm.add_constant(x)

    def ols():
        fitted = sm.OLS(y, with_ones).fit()
        return fitted.params, fitted.bse

    peers = {
        "Ridge, Cholesky": lambda: coefficients(Ridge(0, solver="cholesky").fit(x, y)),
        "LinearRegression": lambda: coefficients(LinearRegression().fit(x, y)),
        "statsmodels": lambda: ols()[0],
    }
    result = fit(data)
    for peer in peers.values():
        np.testing.assert_allclose(result.raw, peer(), atol=1e-9)
    np.testing.assert_allclose([row["std_error"] for row in result.coefficients], ols()[1], 1e-8)
    race(f"linear, {label}", partial(fit, data), peers, targets, rounds=3 if rows > 1e6 else 5)
    if predictors == 20:
        views = {**{f"x{i}": column for i, column in enumerate(x.T)}, "y": y}
        ridge = {name: peers[name] for name in ("Ridge, Cholesky",)}
        race(f"linear, {label}, columns of a row-major array", partial(fit, views), ridge, 2)


def logistic(rows, predictors, label, target):
    x, y = generated(rows, predictors, classes=True)
    ours = partial(fit, as_columns(x, y), model="logistic")

    def peer(solver, tol):
        model = LogisticRegression(C=np.inf, solver=solver, tol=tol, max_iter=1000)
        return coefficients(model.fit(x, y))

    peers = tuned_solvers(peer, ("newton-cholesky", "newton-cg", "lbfgs"), ours().raw)
    race(f"logistic, {label}", ours, peers, target, rounds=3)


def stepper(x, y, count=2000):
    """Steps as the window takes them: judged, traced and kept."""
    options = {"solver": "gradient", "standardize": False, "alpha": 1e-4}
    run = open_source(as_columns(x, y), options).run
    return lambda: run.advanced(count)


def steps():
    x, y = generated(1_000_000, 20)
    with_ones = sm.add_constant(x)

    def plain():
        theta = np.zeros(21)
        for _ in range(10):
            theta -= 1e-4 * (with_ones.T @ (with_ones @ theta - y)) / len(y)
        return theta

    np.testing.assert_allclose(stepper(x, y, 10)().head.theta, plain(), atol=1e-12)
    ours, theirs = medians(stepper(x, y), plain)
    common.ratio_table()
    ratio("a gradient step, 1M × 20", ours / 2000, "numpy", theirs / 10, 200)
    large, small = medians(*(stepper(*generated(rows, 2)) for rows in (10**7, 1000)), rounds=15)
    ratio("a gradient step, 10M × 2", large / 2000, "ours at 1,000 rows", small / 2000, 0.95)


def local():
    """On evenly spread x, lowess's nearest tenth of the rows is a tricube of fixed width."""
    x = np.linspace(0, 10, 1_000_000)
    y = np.sin(x) + np.random.default_rng().normal(0, 0.3, len(x))
    order, grid = np.random.default_rng().permutation(len(x)), np.linspace(0.5, 9.5, 200)
    x, y = x[order], y[order]

    options = {"model": "local", "kernel": "tricube", "bandwidth": 0.5}

    def exact():
        return fit({"x": x, "y": y}, **options).predict({"x": grid})["value"]

    def lowess():
        return sm.nonparametric.lowess(y, x, frac=0.1, it=0, xvals=grid)

    np.testing.assert_allclose(exact(), lowess(), atol=1e-5)
    whole, theirs = medians(exact, lowess)
    common.ratio_table()
    ratio("local curve, exact with intervals, 1M rows", whole, "statsmodels lowess", theirs, 2)


CASES = {
    "linear": partial(linear, 1_000_000, 20, "1M × 20", (3, 5, 10)),
    "linear-long": partial(linear, 10_000_000, 1, "10M × 1", (1, 1, 1)),
    "linear-200": partial(linear, 100_000, 200, "100k × 200", (1, 1, 1)),
    "logistic": partial(logistic, 1_000_000, 20, "1M × 20", 6),
    "logistic-500": partial(logistic, 20_000, 500, "20,000 × 500", 2),
    "steps": steps,
    "local": local,
}


def main(names):
    cases = common.chosen(CASES, names)
    warnings.simplefilter("ignore")  # the peers' own
    common.fit_table()
    for case in cases.values():
        case()
