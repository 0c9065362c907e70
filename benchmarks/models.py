"""Categories, formulas and the other models beside their fastest peers. Answers must agree first.

Our times include standard errors, tests, cross-validation and every other statistic.
"""

import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.optimize import curve_fit
from sklearn.linear_model import HuberRegressor, LassoCV, LogisticRegression, PoissonRegressor
from sklearn.model_selection import PredefinedSplit

from benchmarks.common import as_columns, fastest_solver, generated, medians, ratio, ratio_table
from linreg_gui import fit
from linreg_gui.design.folds import assign_folds
from linreg_gui.inference.penalty_path import penalty_path

agree = np.testing.assert_allclose


def grouped(rows, numbers, levels):
    random = np.random.default_rng()
    x, y = generated(rows, numbers)
    codes = random.integers(0, levels, rows)
    frame = pd.DataFrame(as_columns(x, y + random.normal(size=levels)[codes]))
    frame["g"] = pd.Categorical.from_codes(codes, [f"g{code:03}" for code in range(levels)])
    return frame


def category():
    """Needs the `bench` extra."""
    import pyfixest
    from glum import GeneralizedLinearRegressor

    frame = grouped(1_000_000, 5, 200)
    numbers = [f"x{i}" for i in range(5)]
    x, y = frame[[*numbers, "g"]], frame["y"]

    def ours():
        return fit(frame, y="y", x=[*numbers, "g"])

    def glum():
        return GeneralizedLinearRegressor(alpha=0, drop_first=True).fit(x, y).coef_

    def fixed_effects():
        return pyfixest.feols(f"y ~ {' + '.join(numbers)} | g", frame, vcov="iid").coef()

    agree(ours().raw[1:], glum(), atol=1e-7)
    agree(ours().raw[1:6], fixed_effects(), atol=1e-7)
    mine, *theirs = medians(lambda: ours().to_dict(), glum, fixed_effects)
    for name, time, target in zip(("glum", "pyfixest"), theirs, (2, 5), strict=True):
        ratio("linear, 1M × 5 and 200 levels", mine, name, time, target)


def clustered():
    """Needs the `bench` extra."""
    import pyfixest

    frame = pd.DataFrame(as_columns(*generated(1_000_000, 10)))
    formula = f"y ~ {' + '.join(frame.columns.drop('y'))}"
    frame["firm"] = np.random.default_rng().integers(0, 10_000, len(frame))

    def ours():
        return fit(frame, formula=formula, cluster="firm").to_dict()["coefficients"]

    def theirs():
        return pyfixest.feols(formula, frame, vcov={"CRV1": "firm"}).se()

    agree([row["std_error"] for row in ours()], theirs(), rtol=1e-7)
    mine, time = medians(ours, theirs)
    ratio("clustered errors, 1M × 10 in 10,000 clusters", mine, "pyfixest", time, 3)


def interaction():
    frame, formula = grouped(1_000_000, 3, 8), "y ~ x0 * g + x1 + x2"

    def theirs():
        fitted = smf.ols(formula, frame).fit()
        return fitted.params, fitted.bse

    agree(np.sort(fit(frame, formula=formula).raw), np.sort(theirs()[0]), atol=1e-9)
    mine, time = medians(lambda: fit(frame, formula=formula).to_dict(), theirs, rounds=3)
    ratio("a formula with an interaction, 1M rows", mine, "statsmodels", time, 20)


def lasso():
    """The peer gets our folds and our values of λ, and columns that are already standardised."""
    x, _ = generated(200_000, 50)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    random = np.random.default_rng()
    y = x[:, :10] @ random.normal(size=10) + random.normal(0, 3, len(x))
    data = as_columns(x, y)
    result = fit(data, lasso="auto")
    path = penalty_path(result.problem, "lasso", None, 0)
    folds = PredefinedSplit(assign_folds(result.problem.design))

    def theirs(**options):
        return LassoCV(alphas=path.strengths / len(y), cv=folds, **options).fit(x, y)

    peer = theirs(tol=1e-10, max_iter=100_000)
    agree(path.errors[::-1] ** 2, peer.mse_path_.mean(axis=1), rtol=1e-3)
    agree(fit(data, lasso=peer.alpha_ * len(y)).raw[1:], peer.coef_, atol=1e-7)
    mine, time = medians(lambda: fit(data, lasso="auto").to_dict(), theirs)
    ratio("lasso with 10-fold λ, 200k × 50", mine, "LassoCV", time, 8)


def poisson():
    x, h = generated(1_000_000, 20)
    y = np.random.default_rng().poisson(np.exp(h / 3)).astype(float)
    data = as_columns(x, y)

    def peer(solver, tol):
        model = PoissonRegressor(alpha=0, solver=solver, tol=tol, max_iter=1000).fit(x, y)
        return np.r_[model.intercept_, model.coef_]

    best = fit(data, model="poisson").raw
    mine, name, time = fastest_solver(
        lambda: fit(data, model="poisson").to_dict(), peer, ("newton-cholesky", "lbfgs"), best
    )
    ratio("Poisson, 1M × 20", mine, f"scikit-learn, {name}", time, 3)


def average_effects():
    x, y = generated(200_000, 10, classes=True)
    data, with_ones = as_columns(x, y), sm.add_constant(x)

    def ours():
        return fit(data, model="logistic", effects=True).to_dict()["effects"]

    def theirs():
        effects = sm.Logit(y, with_ones).fit(disp=False).get_margeff()
        return np.column_stack((effects.margeff, effects.margeff_se))

    agree([(row["estimate"], row["std_error"]) for row in ours()], theirs(), rtol=1e-6)
    mine, time = medians(ours, theirs)
    ratio("logistic with average effects, 200k × 10", mine, "statsmodels", time, 3)


def softmax():
    x, _ = generated(200_000, 20)
    random = np.random.default_rng()
    scores = x @ random.normal(0, 0.2, (20, 5)) + random.gumbel(size=(len(x), 5))
    y = scores.argmax(axis=1).astype(float)
    data = as_columns(x, y)

    def peer(solver, tol):
        model = LogisticRegression(C=np.inf, solver=solver, tol=tol, max_iter=1000).fit(x, y)
        both = np.column_stack((model.intercept_, model.coef_))
        return (both[1:] - both[0]).ravel()

    best, solvers = fit(data, model="softmax").raw, ("newton-cholesky", "newton-cg", "lbfgs")
    mine, name, time = fastest_solver(
        lambda: fit(data, model="softmax").to_dict(), peer, solvers, best
    )
    ratio("softmax, 200k × 20, five classes", mine, f"scikit-learn, {name}", time, 2)


def huber():
    """HuberRegressor estimates its scale in another way, so it agrees only roughly."""
    x, y = generated(200_000, 20)
    y[::20] += np.random.default_rng().normal(5, 10, len(y[::20]))
    data, with_ones = as_columns(x, y), sm.add_constant(x)
    peers = {
        "RLM": lambda: sm.RLM(y, with_ones).fit().params[1:],
        "HuberRegressor": lambda: HuberRegressor(epsilon=1.345, alpha=0).fit(x, y).coef_,
    }
    for peer, tolerance in zip(peers.values(), (1e-7, 1e-2), strict=True):
        agree(fit(data, model="huber").raw[1:], peer(), atol=tolerance)
    mine, *theirs = medians(lambda: fit(data, model="huber").to_dict(), *peers.values(), rounds=3)
    time, name = min(zip(theirs, peers, strict=True))
    ratio("Huber, 200k × 20", mine, name, time, 3)


def curve():
    def logistic(x, a, d, c, b):
        return d + (a - d) / (1 + (x / c) ** b)

    random = np.random.default_rng()
    x = np.exp(random.uniform(-2, 4, 1_000_000))
    data = {"x": x, "y": logistic(x, 0.1, 2.4, 4.5, 0.95) + random.normal(0, 0.05, len(x))}
    start = {"d": 2.0, "a": 0.0, "c": 3.0, "b": 1.0}

    def ours():
        formula = "y ~ d + (a - d)/(1 + (x/c)^b)"
        return fit(data, model="curve", formula=formula, start=start, intervals="wald")

    def theirs():
        return curve_fit(logistic, x, data["y"], [start[name] for name in "adcb"])[0]

    agree(ours().raw[[1, 0, 2, 3]], theirs(), rtol=1e-5)
    mine, time = medians(lambda: ours().to_dict(), theirs)
    ratio(
        "4PL curve, 1M rows, from the same start, with Wald intervals", mine, "curve_fit", time, 2
    )


def main():
    warnings.simplefilter("ignore")  # the peers' own
    ratio_table()
    for part in (interaction, lasso, poisson, average_effects, softmax, huber, curve):
        part()
    try:
        category()
        clustered()
    except ImportError as error:
        print(f"\nSome peers need `pip install -e .[bench]`: {error}.")
