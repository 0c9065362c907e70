"""Cross-validation, against fits that really leave the rows out."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn.linear_model import (
    Lasso,
    LassoLars,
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
from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.design.folds import assign_folds, fold_weights
from linreg_gui.inference import validation_shortcuts as shortcuts
from linreg_gui.inference.gram_fits import GramFits
from linreg_gui.inference.penalty_path import penalty_path
from linreg_gui.inference.refitting import refit_errors
from linreg_gui.presentation.models_table import NamedFit, model_tables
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
    split = PredefinedSplit(assign_folds(result.problem.design, folds, result.settings.seed))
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


def press_error(x, y):
    q = np.linalg.qr(np.column_stack([np.ones(len(y)), *x]))[0]
    return np.mean(((y - q @ (q.T @ y)) / (1 - (q**2).sum(axis=1))) ** 2) ** 0.5


@pytest.mark.parametrize("outlier", [False, True])
def test_gcv_stands_in_for_leave_one_out_unless_a_row_has_high_leverage(outlier):
    random = np.random.default_rng(0)
    x = random.normal(size=(30, 130_000))
    y = x.sum(axis=0) + random.normal(size=x.shape[1])
    x[0, 77] += 300 * outlier
    result = fit({"y": y} | {f"x{i}": column for i, column in enumerate(x)}, y="y")
    assert (shortcuts.by_gcv(result.problem, [result.problem.options]) is None) == outlier
    assert result.statistics["cv_error"] == approx(press_error(x, y), rel=1e-5)


@pytest.mark.parametrize(("rows", "tolerance"), [(50_001, 1e-4), (250_000, 1e-4)])
def test_a_polynomial_that_explodes_at_the_edges_is_ranked_last(rows, tolerance):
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


def test_a_class_of_one_row_is_left_out_and_auto_still_chooses(reference):
    path = reference / "cases" / "rare-class.csv"
    for penalty in ("ridge", "lasso"):
        result = fit(path, y="k", model="softmax", **{penalty: "auto"})
        grid = penalty_path(result.problem, penalty, None, 0)
        assert 0 < grid.best < len(grid.strengths) - 1
        assert result.statistics["cv_error"] == approx(grid.errors.min(), rel=1e-5)
        assert any("leaves out 1 row" in note for note in result.notes)


def test_auto_refuses_where_no_penalty_can_be_validated():
    with pytest.raises(InputError, match=r"cannot choose λ.*too rare"):
        fit({"x": np.arange(20.0) % 7, "y": [0] * 19 + [1]}, model="logistic", ridge="auto")


def test_auto_searches_past_the_end_of_its_first_grid(reference):
    path = reference / "files" / "meats.csv"
    assert fit(path, y="fat", ridge="auto").statistics["cv_error"] == approx(2.25, abs=0.005)
    result = fit(path, y="fat", lasso="auto")
    design = result.problem.design
    x, split = np.column_stack([*design.values.values()]), PredefinedSplit(assign_folds(design))
    peer = make_pipeline(StandardScaler(), LassoLars(result.settings.lasso / len(x), max_iter=5000))
    error = np.mean((design.y - cross_val_predict(peer, x, design.y, cv=split)) ** 2) ** 0.5
    assert result.statistics["cv_error"] == approx(error, rel=0.01)
    assert error < 2.35  # it is 2.86 at the end of the first grid


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("signal", [0, 1e4])
def test_auto_returns_a_validated_penalty_from_inside_the_grid(penalty, signal):
    a, b, noise = np.random.default_rng(2).normal(size=(3, 60))
    result = fit({"a": a, "b": b, "y": signal * (a + b) + noise}, **{penalty: "auto"})
    path = penalty_path(result.problem, penalty, None, 0)
    assert getattr(result.settings, penalty) in path.strengths[1:-1]
    assert result.statistics["cv_error"] == approx(path.errors[path.best], rel=1e-8)
    assert path.folds.totals.shape == (len(path.strengths), 60 if penalty == "ridge" else 10)


@pytest.mark.parametrize(
    ("file", "formula", "model", "error"),
    [
        ("mtcars", "vs ~ hp + wt", "logistic", 1.35),
        ("ships", "incidents ~ service", "poisson", 30.25),
    ],
)
def test_small_data_is_refitted(reference, file, formula, model, error):
    found = fit(reference / "files" / f"{file}.csv", formula=formula, model=model).statistics
    assert (found["cv_error"], found["cv_method"]) == (approx(error, abs=0.005), "leave-one-out")


@pytest.mark.parametrize(("model", "peer"), [("logistic", sm.Logit), ("poisson", sm.Poisson)])
def test_checked_one_step_leave_one_out_agrees_with_statsmodels_refits(model, peer):
    data = sample(model, rows=150)
    data["a"][0] = 6  # a row of high leverage, where one step is not enough
    x, y = sm.add_constant(np.column_stack([data["a"], data["b"]])), np.asarray(data["y"], float)
    result = fit(data, x=["a", "b"], model=model)
    fits = (peer(np.delete(y, i), np.delete(x, i, 0)).fit(result.raw, disp=0) for i in range(150))
    predicted = [each.predict(row[None])[0] for each, row in zip(fits, x, strict=True)]
    expected = (log_loss if model == "logistic" else mean_poisson_deviance)(y, predicted)
    assert result.statistics["cv_method"] == "leave-one-out"
    assert result.statistics["cv_error"] == approx(expected, rel=5e-4)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("linear", {"lasso": 50}),
        ("linear", {"weights": "w"}),
        ("logistic", {"lasso": 20}),
        ("poisson", {"ridge": 9}),
        ("softmax", {}),
        ("huber", {}),
    ],
)
def test_k_fold_shortcuts_agree_with_refitting(model, options):
    problem = fit(sample(model, rows=20_000), x=["a", "b"], model=model, **options).problem
    quick = [each(problem, [problem.options], 5, 0) for each in shortcuts.K_FOLD_SHORTCUTS]
    exact = refit_errors(problem, [problem.options], fold_weights(problem.design, None, 5, 0), 5)
    assert any(quick)
    for taken in filter(None, quick):
        assert taken.means == approx(exact.means, rel=1e-5)
        assert taken.totals == approx(exact.totals, rel=1e-4)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("logistic", {"ridge": 3000}),
        ("logistic", {"ridge": 3000, "lasso": 200}),
        ("logistic", {"ridge": 3000, "ridge_scale": "raw", "standardize": False}),
        ("logistic", {"lasso": 300}),
        ("softmax", {"ridge": 3000}),
        ("gamma", {"ridge": 3000, "weights": "w"}),
    ],
)
def test_one_step_folds_hold_under_strong_penalties_and_uneven_variances(model, options):
    data = sample(model, rows=20_000)
    data["skewed"] = np.exp(np.clip(1.3 * data["a"] / np.std(data["a"]), -4, 4))
    problem = fit(data, x=["skewed", "b"], model=model, **options).problem
    quick = shortcuts.by_newton_steps(problem, [problem.options], 5, 0)
    exact = refit_errors(problem, [problem.options], fold_weights(problem.design, None, 5, 0), 5)
    assert quick.totals == approx(exact.totals, rel=2e-5)


def test_one_step_folds_are_declined_where_a_few_rows_decide_a_coefficient():
    data = sample("logistic", rows=20_000) | {"rare": 1.0 * (np.arange(20_000) < 6)}
    data["y"][:6] = [0, 1, 1, 1, 1, 1]
    problem = fit(data, x=["a", "rare"], model="logistic").problem
    assert shortcuts.by_newton_steps(problem, [problem.options], 10, 0) is None


@pytest.mark.parametrize("model", ["linear", "logistic", "softmax", "poisson"])
def test_folds_do_not_depend_on_the_order_of_rows_or_terms_or_on_units(model):
    data = {name: np.asarray(values) for name, values in sample(model).items()}
    order = np.random.default_rng(0).permutation(len(data["y"]))
    shuffled = {name: values[order] for name, values in data.items()}
    shuffled["a"] = 2.54 * shuffled["a"] + 10
    options = {"y": "y", "model": model, "folds": 4, "ridge": 1}
    one, other = fit(data, x=["a", "b"], **options), fit(shuffled, x=["b", "a"], **options)
    assert one.statistics["cv_error"] == approx(other.statistics["cv_error"], rel=1e-9)


def test_cross_validation_waits_until_it_is_read_and_can_be_cancelled(monkeypatch):
    result = fit(sample("logistic", rows=60), x=["a", "b"], model="logistic")
    with monkeypatch.context() as patch:
        patch.setattr("linreg_gui.inference.cross_validation.fold_errors", None)
        assert result.coefficients[1]["std_error"] > 0

    def cancel(fraction):
        if fraction and fraction > 0.5:
            raise progress.Cancelled

    with pytest.raises(progress.Cancelled), progress.watching(cancel):
        _ = result.statistics
    assert result.statistics["cv_error"] > 0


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


def test_counts_are_assigned_to_folds_as_the_rows_that_they_stand_for():
    grouped = {"dose": np.tile([1, 2, 3, 4], 2), "dead": np.repeat([1, 0], 4)}
    counts = np.array([2, 6, 11, 17, 18, 14, 9, 3])
    long = {name: np.repeat(values, counts) for name, values in grouped.items()}
    options = {"y": "dead", "x": "dose", "model": "logistic", "lasso": 2}
    errors = [
        [fit(data, seed=seed, **options, **more).statistics["cv_error"] for seed in range(5)]
        for data, more in (({**grouped, "n": counts}, {"weights": "n"}), (long, {}))
    ]
    assert np.mean(errors[0]) == approx(np.mean(errors[1]), rel=0.02)


@pytest.mark.parametrize("labels", [("a", "b", "c"), (0, 1, 7)])
def test_new_rows_in_an_unseen_class_are_counted_and_named(labels):
    data = {"x": [1, 2, 3, 4, 5, 6], "y": [labels[each] for each in (0, 0, 1, 0, 1, 1)]}
    new = {"x": [1, 6, 3, 2, 5, 4], "y": [*labels, *labels]}
    result = fit(data, y="y", model="logistic", predict=new)
    assert result.score.rows == 4
    assert any("2 new rows" in note and f"“{labels[2]}”" in note for note in result.notes)


def test_rows_that_a_fold_cannot_estimate_are_left_out_under_any_baseline():
    data = {
        "g": list("aaaabbbbc"),
        "x": [1, 2, 3, 4, 5, 7, 6, 9, 2],
        "y": [1, 3, 2, 5, 4, 8, 7, 9, 50],
    }
    expected = fit({name: values[:8] for name, values in data.items()}, x=["x", "g"])
    for baseline in "ac":
        result = fit(data, x=["x", "g"], folds=9, baseline={"g": baseline})
        assert result.statistics["cv_error"] == approx(expected.statistics["cv_error"])
        assert result.cross_validation.unscored == (9,)


def test_kept_models_show_their_errors_side_by_side_only_on_the_same_rows():
    data = sample()
    data["gappy"] = np.where(data["w"] > 1.2, np.nan, data["b"])
    choices = {"one": ["a"], "gaps": ["a", "gappy"], "two": ["a", "b"]}
    fits = [NamedFit(name, fit(data, y="y", x=x, holdout=0.3)) for name, x in choices.items()]
    table, _, remarks = model_tables(fits)
    errors = [row[1:] for row in table.rows if "RMS error" in row[0] or "IC" in row[0]]
    assert [[text == "not comparable" for text in row] for row in errors] == [[0, 1, 0]] * 4
    assert remarks[-1].startswith("gaps: scores on other rows")


def test_auto_stops_short_of_the_grids_end_where_classes_are_separated():
    x = np.r_[np.arange(10.0), 12 + np.arange(10.0)]
    result = fit({"x": x, "y": 1 * (x > 11)}, y="y", model="logistic", lasso="auto")
    path = penalty_path(result.problem, "lasso", None, 0)
    assert path.best > 0 and path.errors[path.best] < path.errors.min() + 1e-3
    assert result.settings.lasso > 1e-9


def test_gram_matrices_are_declined_where_rounding_has_made_one_indefinite():
    problem = fit(sample(), x=["a", "b"], ridge=1.0).problem
    fits, gram = GramFits.of(problem), problem.design.gram.copy()
    assert fits.coefficients(gram, [problem.options]) is not None
    gram[1, 2] = gram[2, 1] = 1.001 * np.sqrt(gram[1, 1] * gram[2, 2])
    assert fits.coefficients(gram, [problem.options]) is None
