"""Categories, formulas and the other models beside their fastest peers. Answers must agree first.

Our time is for the coefficients with their errors. The whole result adds the term tests,
cross-validation, notes and every other statistic. glum and pyfixest are in the `bench` extra.
"""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.optimize import curve_fit
from sklearn.linear_model import HuberRegressor, LassoCV, LogisticRegression, PoissonRegressor
from sklearn.model_selection import PredefinedSplit

from benchmarks import common
from benchmarks.common import as_columns, generated, race, tuned_solvers
from linreg_gui import fit
from linreg_gui.design.folds import assign_folds
from linreg_gui.inference.penalty_path import penalty_path

agree = np.testing.assert_allclose


def grouped(rows, numbers, **levels):
    """A frame of numbers, and of a category with that many levels for each keyword."""
    random = np.random.default_rng()
    frame = pd.DataFrame(as_columns(*generated(rows, numbers)))
    for name, count in levels.items():
        codes = random.integers(0, count, rows)
        frame["y"] += random.normal(size=count)[codes]
        frame[name] = pd.Categorical.from_codes(codes, [f"{name}{n:04}" for n in range(count)])
    return frame


def glum(family, x, y, best):
    """glum's fit, at the loosest tolerance that brings it within 1e-7 of `best`."""
    from glum import GeneralizedLinearRegressor

    def peer(tol):
        options = {"family": family, "alpha": 0, "drop_first": True, "gradient_tol": tol}
        return GeneralizedLinearRegressor(**options).fit(x, y).coef_

    tolerances = (10.0**-digits for digits in range(4, 13))
    return partial(peer, next(t for t in tolerances if np.abs(peer(t) - best[1:]).max() < 1e-7))


def category(rows, levels, label, targets):
    import pyfixest

    frame = grouped(rows, 5, g=levels)
    x = frame.drop(columns="y")
    ours = partial(fit, frame, y="y", x=list(x))

    def fixed_effects():
        return pyfixest.feols("y ~ x0 + x1 + x2 + x3 + x4 | g", frame, vcov="iid").coef()

    agree((best := ours().raw)[1:6], fixed_effects(), atol=1e-7)
    peers = {"glum": glum("normal", x, frame["y"], best), "pyfixest": fixed_effects}
    race(f"linear, {label} × 5 and {levels:,} levels", ours, peers, targets)


def logistic_categories():
    frame = grouped(1_000_000, 5, g=50, h=12)
    frame["y"] = 1.0 * (frame["y"] / 2 > np.random.default_rng().logistic(size=len(frame)))
    x = frame.drop(columns="y")
    ours = partial(fit, frame, y="y", x=list(x), model="logistic")
    peers = {"glum": glum("binomial", x, frame["y"], ours().raw)}
    race("logistic, 1M × 5 and categories of 50 and 12 levels", ours, peers, 2)


def clustered():
    import pyfixest

    frame = pd.DataFrame(as_columns(*generated(1_000_000, 10)))
    formula = f"y ~ {' + '.join(frame.columns.drop('y'))}"
    frame["firm"] = np.random.default_rng().integers(0, 10_000, len(frame))
    ours = partial(fit, frame, formula=formula, cluster="firm")

    def theirs():
        return pyfixest.feols(formula, frame, vcov={"CRV1": "firm"}).se()

    agree([row["std_error"] for row in ours().coefficients], theirs(), rtol=1e-7)
    race("clustered errors, 1M × 10 in 10,000 clusters", ours, {"pyfixest": theirs}, 3)


def interaction():
    frame, formula = grouped(1_000_000, 3, g=8), "y ~ x0 * g + x1 + x2"
    ours = partial(fit, frame, formula=formula)

    def theirs():
        fitted = smf.ols(formula, frame).fit()
        return fitted.params, fitted.bse

    agree(np.sort(ours().raw), np.sort(theirs()[0]), atol=1e-9)
    race("a formula with an interaction, 1M rows", ours, {"statsmodels": theirs}, 20, rounds=3)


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
    ours = partial(fit, data, lasso="auto")
    race("lasso with 10-fold λ, 200k × 50", ours, {"LassoCV": theirs}, 8)


def poisson():
    x, h = generated(1_000_000, 20)
    y = np.random.default_rng().poisson(np.exp(h / 3)).astype(float)
    data = as_columns(x, y)

    def peer(solver, tol):
        model = PoissonRegressor(alpha=0, solver=solver, tol=tol, max_iter=1000).fit(x, y)
        return np.r_[model.intercept_, model.coef_]

    ours = partial(fit, data, model="poisson")
    peers = tuned_solvers(peer, ("newton-cholesky", "lbfgs"), ours().raw)
    race("Poisson, 1M × 20", ours, peers, 3, rounds=3)


def overdispersed(model):
    """The peers are given our estimate of the negative binomial's θ, which saves them time."""
    from glum import NegativeBinomialDistribution

    x, h = generated(1_000_000, 20)
    random, with_ones = np.random.default_rng(), sm.add_constant(x)
    y = random.gamma(3, np.exp(h / 3) / 3)
    y = y if model == "gamma" else random.poisson(y).astype(float)
    result = (ours := partial(fit, as_columns(x, y), model=model))()
    if model == "gamma":
        families = "gamma", sm.families.Gamma(sm.families.links.Log())
    else:
        alpha = 1 / result.statistics["theta"]
        families = NegativeBinomialDistribution(alpha), sm.families.NegativeBinomial(alpha=alpha)

    def statsmodels():
        return sm.GLM(y, with_ones, families[1]).fit(method="newton", max_start_irls=0).params

    agree(result.raw, statsmodels(), atol=1e-7)
    peers = {"glum": glum(families[0], x, y, result.raw), "statsmodels": statsmodels}
    race(f"{model}, 1M × 20", ours, peers, 3, rounds=3)


def average_effects():
    x, y = generated(200_000, 10, classes=True)
    data, with_ones = as_columns(x, y), sm.add_constant(x)

    def ours():
        result = fit(data, model="logistic", effects=True)
        return result.effects and result

    def theirs():
        effects = sm.Logit(y, with_ones).fit(disp=False).get_margeff()
        return np.column_stack((effects.margeff, effects.margeff_se))

    agree([(row["estimate"], row["std_error"]) for row in ours().effects], theirs(), rtol=1e-6)
    race("logistic with average effects, 200k × 10", ours, {"statsmodels": theirs}, 3)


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

    ours = partial(fit, data, model="softmax")
    peers = tuned_solvers(peer, ("newton-cholesky", "newton-cg", "lbfgs"), ours().raw)
    race("softmax, 200k × 20, five classes", ours, peers, 2, rounds=3)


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
    race("Huber, 200k × 20", partial(fit, data, model="huber"), peers, 3, rounds=3)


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
    work = "4PL curve, 1M rows, from the same start, with Wald intervals"
    race(work, ours, {"curve_fit": theirs}, 2)


CASES = {
    "200-levels": partial(category, 1_000_000, 200, "1M", (2, 5)),
    "1500-levels": partial(category, 100_000, 1500, "100k", (1, 0)),
    "logistic-categories": logistic_categories,
    "clustered": clustered,
    "interaction": interaction,
    "lasso": lasso,
    "poisson": poisson,
    "gamma": partial(overdispersed, "gamma"),
    "negative-binomial": partial(overdispersed, "negative-binomial"),
    "effects": average_effects,
    "softmax": softmax,
    "huber": huber,
    "curve": curve,
}


def main(names):
    cases = common.chosen(CASES, names)
    warnings.simplefilter("ignore")  # the peers' own
    common.fit_table()
    for name, case in cases.items():
        try:
            case()
        except ImportError as error:
            common.line(name, f"needs `pip install -e .[bench]`: {error}")
