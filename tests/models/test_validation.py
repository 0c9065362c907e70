"""Cross-validation, against fits that really leave the rows out."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import (
    Lasso,
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    Ridge,
)
from sklearn.metrics import log_loss, mean_poisson_deviance
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linreg_gui import fit
from tests.samples import sample

NEWTON = {"solver": "newton-cholesky", "tol": 1e-12}
PEERS = {
    "plain": ({}, LinearRegression()),
    "ridge": ({"ridge": 7}, Ridge(7)),
    "lasso": ({"lasso": 7}, Lasso(7 / 120, tol=1e-14)),
    "logistic": ({"model": "logistic", "ridge": 1}, LogisticRegression(**NEWTON)),
    "softmax": ({"model": "softmax", "ridge": 1}, LogisticRegression(**NEWTON)),
    "poisson": ({"model": "poisson"}, PoissonRegressor(alpha=0, **NEWTON)),
}


def left_out_error(result, data, peer, folds):
    x, y = np.column_stack([data["a"], data["b"]]), data["y"]
    classes = isinstance(peer, LogisticRegression)
    split = PredefinedSplit(result.problem.design.folds(folds, result.settings.seed))
    method = "predict_proba" if classes else "predict"
    predicted = cross_val_predict(
        make_pipeline(StandardScaler(), peer), x, y, cv=split, method=method
    )
    if isinstance(peer, PoissonRegressor):
        return mean_poisson_deviance(y, predicted)
    return log_loss(y, predicted) if classes else np.mean((y - predicted) ** 2) ** 0.5


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize("seed", [0, 3])
def test_folds(name, seed):
    options, peer = PEERS[name]
    data = sample(options.get("model", "linear"))
    result = fit(data, x=["a", "b"], folds=7, seed=seed, **options)
    assert result.statistics["cv_method"] == "7-fold"
    assert result.statistics["cv_error"] == approx(left_out_error(result, data, peer, 7), rel=1e-8)


def test_as_many_folds_as_rows_is_leave_one_out():
    data, options = sample(rows=30), {"x": ["a", "group"], "weights": "w"}
    errors = [fit(data, folds=folds, **options).statistics["cv_error"] for folds in (None, 100)]
    assert errors[0] == approx(errors[1], rel=1e-9)


def test_many_rows_get_ten_true_folds():
    data = sample(rows=700_000)
    result = fit(data, x=["a", "b"])
    assert result.statistics["cv_method"] == "10-fold"
    expected = left_out_error(result, data, LinearRegression(), 10)
    assert result.statistics["cv_error"] == approx(expected, rel=1e-10)


@pytest.mark.parametrize(("rows", "tolerance"), [(50_001, 1e-4), (150_000, 0.05)])
def test_a_polynomial_that_explodes_at_the_edges_is_ranked_last(rows, tolerance):
    """The larger gets ten folds, whose error is near that of leaving out single rows."""
    random = np.random.default_rng(1)
    x = random.lognormal(0, 1, (3, rows))
    y = np.log(x).sum(axis=0) + random.normal(size=rows)
    data = {"a": x[0], "b": x[1], "c": x[2], "y": y}
    line, wild = (fit(data, degree=degree).statistics["cv_error"] for degree in (1, 6))
    powers = np.column_stack([np.ones(rows), *((v / v.max()) ** n for v in x for n in range(1, 7))])
    q = np.linalg.qr(powers)[0]
    expected = np.mean(((y - q @ (q.T @ y)) / (1 - (q**2).sum(axis=1))) ** 2) ** 0.5
    assert wild == approx(expected, rel=tolerance)
    assert wild > 1.5 * line


def test_a_class_too_rare_for_the_folds_is_named():
    data = {"x": np.arange(30.0) % 7, "y": ["a", "b"] * 14 + ["a", "c"]}
    result = fit(data, model="softmax", ridge=1)
    assert result.statistics["cv_error"] is None
    assert any("too rare" in note for note in result.notes)


@pytest.mark.parametrize("model", ["linear", "logistic", "poisson", "softmax", "huber"])
def test_held_out_rows_score_as_new_rows_do(model):
    data = sample(model)
    kept = data["w"] <= 1.6
    options = {"x": ["a", "b"], "model": model, "ridge": "auto"}
    held = fit(data, holdout="w > 1.6", **options)
    parts = [{name: values[rows] for name, values in data.items()} for rows in (kept, ~kept)]
    apart = fit(parts[0], predict=parts[1], **options)
    assert held.raw == approx(apart.raw)
    assert held.statistics["holdout_rows"] == apart.score.rows == (~kept).sum()
    assert held.statistics["holdout_error"] == approx(apart.score.error)


def test_counts_are_dealt_to_folds_as_the_rows_that_they_stand_for():
    grouped = {"dose": np.tile([1, 2, 3, 4], 2), "dead": np.repeat([1, 0], 4)}
    counts = np.array([2, 6, 11, 17, 18, 14, 9, 3])
    long = {name: np.repeat(values, counts) for name, values in grouped.items()}
    options = {"y": "dead", "x": "dose", "model": "logistic", "lasso": 2}
    errors = [
        [fit(data, seed=seed, **options, **more).statistics["cv_error"] for seed in range(5)]
        for data, more in (({**grouped, "n": counts}, {"weights": "n"}), (long, {}))
    ]
    assert np.mean(errors[0]) == approx(np.mean(errors[1]), rel=0.02)
