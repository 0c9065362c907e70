"""Ridge and the lasso with λ by cross-validation, beside scikit-learn.

Both sides standardise, validate the same values of λ on the same folds (linear ridge: by
leave-one-out), and fit the best. The peer keeps its default tolerance, which is looser than ours,
and standardises once, where we do so in each fold. First, our coefficients and our cross-validated
error are checked against the peer's own at a tight tolerance.
"""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import (
    Lasso,
    LassoCV,
    LogisticRegression,
    LogisticRegressionCV,
    RidgeCV,
)
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler, scale

from benchmarks import common
from linreg_gui import fit
from linreg_gui.design.folds import assign_folds
from linreg_gui.inference.penalty_path import penalty_path

CASES = (
    ("linear", "ridge", 200, 1500),
    ("linear", "ridge", 500, 10_000),
    ("linear", "lasso", 200, 1500),
    ("linear", "lasso", 20_000, 500),
    ("logistic", "ridge", 200, 1500),
    ("logistic", "ridge", 5000, 50),
    ("logistic", "lasso", 200, 1500),
    ("logistic", "lasso", 5000, 50),
)
INFORMATIVE = 20


def generated(model, rows, predictors):
    """Correlated predictors with offsets, of which the first twenty have an effect."""
    random = np.random.default_rng()
    x = random.normal(size=(rows, predictors)) + 0.5 * random.normal(size=(rows, 1))
    h = 0.3 + x[:, :INFORMATIVE] @ random.normal(size=INFORMATIVE) / 2
    noise = random.logistic(size=rows) if model == "logistic" else random.normal(size=rows)
    y = 1.0 * (h > noise) if model == "logistic" else h + noise
    return x + random.uniform(-1, 1, predictors), y


def validating_peer(model, name, strengths, folds):
    if (model, name) == ("linear", "ridge"):
        return RidgeCV(strengths)
    if model == "linear":
        return LassoCV(alphas=strengths / len(folds), cv=PredefinedSplit(folds))
    return LogisticRegressionCV(
        Cs=1 / strengths[::-1],
        cv=PredefinedSplit(folds),
        l1_ratios=(int(name == "lasso"),),
        solver="liblinear" if name == "lasso" else "lbfgs",
        scoring="neg_log_loss",
        use_legacy_attributes=False,
    )


def tight_peer(model, name, strength, rows):
    if name == "ridge":
        return LogisticRegression(C=1 / strength, tol=1e-10, max_iter=10**4)
    if model == "linear":
        return Lasso(strength / rows, tol=1e-10, max_iter=10**5, precompute=bool(rows > 1000))
    # liblinear penalises the intercept, unless that is scaled up.
    return LogisticRegression(
        C=1 / strength, l1_ratio=1, solver="liblinear", tol=1e-8, intercept_scaling=1000
    )


def check(result, model, name, x, y, peer, folds):
    """Assert that the coefficients, and the error on the first fold, are the peer's."""
    path = penalty_path(result.problem, name, None, 0)
    ours, strength = result.raw[1:] * x.std(axis=0), path.suggestion
    if (model, name) == ("linear", "ridge"):
        best = clone(peer).fit(scale(x), y)  # it keeps the standard deviations of all rows
        assert np.isclose(path.errors[path.best] ** 2, -best.best_score_, rtol=1e-2)
        assert np.allclose(ours, RidgeCV([strength]).fit(scale(x), y).coef_, atol=1e-8)
        return
    tight = tight_peer(model, name, strength, len(y)).fit(scale(x), y)
    assert np.allclose(ours, tight.coef_, atol=1e-3)
    test = folds == 0
    z = StandardScaler().fit(x[~test]).transform(x)
    share = (~test).mean() if name == "lasso" else 1
    fold = tight_peer(model, name, strength * share, (~test).sum()).fit(z[~test], y[~test])
    if model == "linear":
        error = mean_squared_error(y[test], fold.predict(z[test]))
    else:
        error = log_loss(y[test], fold.predict_proba(z[test]), labels=[0, 1])
    assert np.isclose(path.folds.totals[path.best, 0] / test.sum(), error, rtol=1e-3)


def compare(model, name, rows, predictors, rounds):
    x, y = generated(model, rows, predictors)
    data = common.as_columns(x, y)

    def ours():
        return fit(data, y="y", model=model, **{name: "auto"})

    result = ours()
    folds = assign_folds(result.problem.design)
    peer = validating_peer(
        model, name, penalty_path(result.problem, name, None, 0).strengths, folds
    )
    check(result, model, name, x, y, peer, folds)
    mine, whole, theirs = common.medians(
        lambda: ours().coefficients,
        lambda: ours().to_dict(),
        lambda: clone(peer).fit(scale(x), y),
        rounds=rounds,
    )
    common.line(
        f"{model}, {name} `auto`, {rows:,} × {predictors:,}",
        *map(common.duration, (mine, whole)),
        type(peer).__name__,
        common.duration(theirs),
        f"{theirs / mine:.2g}x",
    )


def high_degree_softmax():
    random = np.random.default_rng()
    a, b = random.normal(size=(2, 100))
    h = a + b**2 + 0.5 * random.normal(size=100)
    data = {"a": a, "b": b, "y": 1.0 * (h > 0) + (h > 1.5)}
    return fit(data, y="y", model="softmax", degree=16, lasso="auto").coefficients


def main(names, rounds=3):
    cases = {"-".join(map(str, case)): case for case in CASES} | {"softmax": None}
    cases = common.chosen(cases, names)
    warnings.simplefilter("ignore", ConvergenceWarning)
    common.table("work", "ours", "whole result", "peer", "its time", "ratio")
    for case in filter(None, cases.values()):
        compare(*case, rounds)
    if "softmax" in cases:
        (time,) = common.medians(high_degree_softmax, rounds=rounds)
        work = "Softmax, lasso `auto`, 100 rows, two predictors of degree 16"
        print(f"\n{work}: {common.duration(time)}")
