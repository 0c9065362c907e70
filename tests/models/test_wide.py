"""Penalised fits with more terms than rows, and the quick routes along a path of λ."""

import threading
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.signal import lfilter
from scipy.special import expit
from sklearn.linear_model import ElasticNet, Lasso, Ridge, RidgeCV

from linreg_gui import InputError, fit
from linreg_gui.charts.catalogue import CHARTS
from linreg_gui.core import progress
from linreg_gui.data import limits
from linreg_gui.design import matrix
from linreg_gui.design.folds import fold_weights
from linreg_gui.inference import newton_path
from linreg_gui.inference.matrix_fits import MatrixFits
from linreg_gui.inference.penalty_path import penalty_path
from linreg_gui.inference.refitting import refit_errors
from linreg_gui.inference.validation_shortcuts import (
    _ridge_error_estimates,
    by_leverages,
    by_ridge_spectrum,
    by_warm_starts,
)
from linreg_gui.linalg.cancellable import cancellable
from linreg_gui.models import wide as wide_models
from linreg_gui.models.penalties.homotopy import homotopy
from linreg_gui.presentation.worked.topics import topics_for, worked
from linreg_gui.study.actions.steering import steer
from tests.charts.scenes import scene_of

MODELS = ["linear", "logistic", "softmax", "poisson", "gamma", "negative-binomial", "huber"]
PENALTIES = [{"ridge": 3.0}, {"lasso": 1.5}, {"ridge": 20.0, "lasso": 0.1}]


def generated(rows, predictors, model="linear", seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, predictors)) + 0.5 * random.normal(size=(rows, 1))
    h = x[:, :3] @ [1.0, -0.7, 0.5] + 0.5 * random.normal(size=rows)
    y = {
        "logistic": 1.0 * (h > 0),
        "softmax": 1.0 * (h > -0.5) + (h > 0.5),
        "poisson": np.round(np.exp(h)),
        "negative-binomial": np.round(np.exp(1 + h)),
        "gamma": np.exp(h),
    }.get(model, 50 + h)
    x = x * random.uniform(0.5, 3, predictors) + random.uniform(-2, 2, predictors)
    return {f"x{i}": column for i, column in enumerate(x.T)} | {"y": y}, x, y


def awkward(model, rows=24, predictors=40):
    """With a constant, a copy, a column that is 0 but in one row, a category and weights."""
    data, x, _ = generated(rows, predictors, model)
    index = np.arange(rows)
    return data | {
        "same": np.full(rows, 3.0),
        "copy": 2 * x[:, 0],
        "spike": 1.0 * (index == 5),
        "g": [*"abc"] * (rows // 3),
        "w": 1.0 + index % 2,
    }


@pytest.fixture
def narrow_limit(monkeypatch):
    """Makes small data wide, so that the same fit can be made both ways."""

    def lower():
        monkeypatch.setattr(matrix, "MAX_NARROW", 0)
        monkeypatch.setattr(newton_path, "MAX_NARROW", 0)

    return lower


@pytest.mark.parametrize(
    ("options", "peer"),
    [
        ({"ridge": 5.0}, Ridge(5.0)),
        ({"ridge": 1e-10}, Ridge(1e-10, solver="svd")),
        ({"lasso": 2.0}, Lasso(2 / 40, tol=1e-14, max_iter=10**6)),
        ({"ridge": 38.0, "lasso": 2.0}, ElasticNet(1.0, l1_ratio=0.05, tol=1e-14, max_iter=10**6)),
    ],
)
def test_wide_least_squares_matches_scikit_learn(options, peer):
    data, x, y = generated(40, 450)
    result = fit(data, y="y", **options)
    peer.fit((x - x.mean(axis=0)) / x.std(axis=0), y)
    assert result.problem.factor.wide
    assert result.raw[1:] * x.std(axis=0) == approx(peer.coef_, abs=1e-9)
    assert np.array_equal(result.raw[1:] == 0, peer.coef_ == 0)
    assert result.raw[0] + x.mean(axis=0) @ result.raw[1:] == approx(y.mean())


@pytest.mark.parametrize("penalty", PENALTIES, ids=str)
@pytest.mark.parametrize(
    "options",
    [
        *({"model": model, "weights": "w"} for model in MODELS),
        {"formula": "y ~ 0 + ."},
        {"formula": "y ~ . + x0:x1 + same:x2 + x3:g + x4^2"},
        {"model": "logistic", "ridge_scale": "raw", "standardize": False},
        {"model": "poisson", "exposure": "w"},
    ],
    ids=str,
)
def test_a_wide_fit_equals_the_fit_with_a_dense_hessian(options, penalty, narrow_limit):
    data = awkward(options.get("model", "linear"), predictors=46)
    options = options | penalty | ({} if "formula" in options else {"y": "y"})
    dense = fit(data, **options).problem
    narrow_limit()
    wide = fit(data, **options).problem
    assert wide.factor.wide
    assert not dense.factor.wide
    assert wide.best_raw == approx(dense.best_raw, abs=1e-7, nan_ok=True)
    assert wide.best_deviance == approx(dense.best_deviance)
    assert wide.null_deviance == approx(dense.null_deviance)
    assert wide.objective.floor == approx(dense.objective.floor)
    for theta in (np.zeros(wide.size), 0.9 * wide.objective.optimum):
        for ours, theirs in zip(*(p.objective.evaluate(theta) for p in (wide, dense)), strict=True):
            assert ours == approx(theirs, rel=1e-5, abs=1e-7)
    if options.get("model") != "huber":
        assert 0.5 < wide.objective.safe_alpha / dense.objective.safe_alpha < 1 + 1e-9
    if options.get("model") in (None, "linear", "logistic", "poisson", "softmax"):
        assert wide.effective_terms == approx(dense.effective_terms, abs=1e-4)
    if options.get("model") in (None, "linear", "logistic", "poisson"):
        assert wide.leverages()[1] == approx(dense.leverages()[1], rel=1e-4)


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("penalty", PENALTIES, ids=str)
@pytest.mark.parametrize(
    "options",
    [
        *({"model": model, "weights": "w"} for model in MODELS),
        {"model": "logistic", "intercept": False},
        {"model": "linear", "ridge_scale": "raw"},
        {"model": "poisson", "exposure": "w"},
    ],
    ids=str,
)
def test_warm_starts_agree_with_refitting(options, penalty, wide, narrow_limit):
    if wide:
        narrow_limit()
    data = awkward(options["model"], predictors=30 if wide else 4)
    problem = fit(data, y="y", **options, **penalty).problem
    name = [*penalty][-1]
    candidates = [problem.options.with_penalty(name, penalty[name] * k) for k in (9, 3, 1)]
    quick = by_warm_starts(problem, candidates, 3, 0)
    slow = refit_errors(problem, candidates, fold_weights(problem.design, problem.counts, 3, 0), 3)
    assert quick.totals == approx(slow.totals, rel=1e-4 if options["model"] == "huber" else 1e-5)
    assert quick.weights == approx(slow.weights)


def refitted_errors(x, y, strengths, weights, intercept=True):
    """(λ, rows): each row's weighted squared error under a ridge standardised without it."""
    totals = np.empty((len(strengths), len(y)))
    for row in range(len(y)):
        w = weights * (np.arange(len(y)) != row)
        means = w @ x / w.sum()
        deviations = np.sqrt(w @ (x - means) ** 2 / w.sum())
        z = ((x - intercept * means) / np.maximum(deviations, 1e-9))[:, deviations > 1e-9]
        target = y - intercept * (w @ y / w.sum())
        left, sizes, right = np.linalg.svd(z * np.sqrt(w)[:, None], full_matrices=False)
        parts = (target * np.sqrt(w)) @ left * sizes / (sizes**2 + strengths[:, None])
        totals[:, row] = weights[row] * (target[row] - parts @ (right @ z[row])) ** 2
    return totals


@pytest.mark.parametrize(
    ("rows", "predictors", "oddity"),
    [
        (24, 4, "weights"),
        (24, 40, "spike"),
        (60, 500, ""),
        (40, 410, "weights"),
        (40, 410, "spike"),
        (40, 410, "outlier"),
        (40, 410, "no intercept"),
        (120, 30, "outlier"),
        (120, 30, "huge units"),
        (120, 30, "no intercept"),
        (400, 5, ""),
    ],
)
def test_ridges_leave_one_out_agrees_with_refits_that_standardise(rows, predictors, oddity):
    data, x, y = generated(rows, predictors)  # the mapping's columns are views of x and y
    weights = 1.0 + np.arange(rows) % 3 * (oddity == "weights")
    strengths, intercept = np.array([3000, 300, 30, 0.1]), oddity != "no intercept"
    if oddity == "spike":
        x[:, 3] = np.arange(rows) == 1
    x[5, 0] *= 1000 if oddity == "outlier" else 1
    if oddity == "huge units":
        y *= 1e60
        weights, strengths = 1e45 * weights, 1e45 * strengths
    problem = fit(data | {"w": weights}, y="y", weights="w", ridge=1.0, intercept=intercept).problem
    candidates = [problem.options.with_penalty("ridge", each) for each in strengths]
    expected = refitted_errors(x, y, strengths, weights, intercept).sum(axis=1) ** 0.5
    found = by_ridge_spectrum(problem, candidates).totals.sum(axis=1) ** 0.5
    assert found == approx(expected, rel=1e-9 if rows == 24 else 5e-4)


@pytest.mark.parametrize("seed", [3, 5])
def test_a_level_of_one_row_does_not_switch_off_the_check_of_ridges_leave_one_out(seed):
    random = np.random.default_rng(seed)
    x = np.eye(12)[np.r_[0, random.integers(1, 12, 149)]]
    y, weights = 100 + random.normal(size=150), np.exp(random.normal(size=150))
    data = {f"x{i}": column for i, column in enumerate(x.T)} | {"y": y, "w": weights}
    problem = fit(data, y="y", weights="w", ridge=500.0, intercept=False).problem
    expected = refitted_errors(x, y, np.array([500.0]), weights, intercept=False).sum() ** 0.5
    found = by_ridge_spectrum(problem, [problem.options]).totals.sum() ** 0.5
    assert found == approx(expected, rel=5e-4)


def test_ridge_refits_a_dominant_row_whose_correction_is_zero_by_chance():
    plain, corrected = np.array([[50.0, 1, 1]]), np.array([[50.0, 1.1, 1]])
    estimates = _ridge_error_estimates(corrected, plain, np.array([0.5, 0.01, 0.01]))
    assert estimates == approx([np.inf, 0.1 / 52.1 * 0.01, 0])


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"intercept": False}], ids=str)
@pytest.mark.parametrize("predictors", [4, 40])
def test_in_raw_units_the_ridge_spectrum_gives_the_errors_from_leverages(predictors, options):
    data = awkward("linear", predictors=predictors)
    problem = fit(data, y="y", ridge=1.0, ridge_scale="raw", **options).problem
    candidates = [problem.options.with_penalty("ridge", each) for each in (100.0, 1.0, 0.01)]
    quick, slow = by_ridge_spectrum(problem, candidates), by_leverages(problem, candidates)
    assert quick.totals == approx(slow.totals, rel=1e-6)


def test_wide_ridge_in_raw_units_keeps_small_columns_beside_a_huge_one():
    data, x, y = generated(30, 420)
    x[:, 7] *= 1e7  # the mapping's columns are views of x
    result = fit(data, y="y", ridge=2.0, ridge_scale="raw")
    assert result.raw[1:] == approx(Ridge(2.0, solver="svd").fit(x, y).coef_, abs=1e-8)


def test_automatic_ridge_of_wide_data_matches_scikit_learn():
    data, x, y = generated(60, 500)
    y += np.random.default_rng(1).normal(size=60)  # so that the best λ is not near 0
    x /= x.std(axis=0)  # RidgeCV does not standardise again without each row
    result = fit(data, y="y", ridge="auto", ridge_scale="raw")
    path = penalty_path(result.problem, "ridge", None, 0)
    peer = RidgeCV(path.strengths, store_cv_results=True).fit(x, y)
    assert result.settings.ridge == peer.alpha_
    assert result.statistics["cv_error"] == approx((-peer.best_score_) ** 0.5)
    assert path.fits.coefficients[path.best] == approx(peer.coef_)


@pytest.mark.parametrize("options", [{"ridge": "auto"}, {"lasso": "auto", "folds": 3}], ids=str)
def test_a_wide_fit_does_not_depend_on_the_order_of_rows_or_columns(options):
    data, random = awkward("linear", predictors=410), np.random.default_rng(0)
    order = random.permutation(24)
    shuffled = {name: np.array(data[name])[order] for name in random.permutation([*data])}
    one, other = (fit(each, formula="y ~ .", **options) for each in (data, shuffled))
    assert (one.settings.ridge, one.settings.lasso) == (other.settings.ridge, other.settings.lasso)
    assert one.statistics["cv_error"] == approx(other.statistics["cv_error"])
    estimates = [{row["term"]: row["estimate"] for row in f.coefficients} for f in (one, other)]
    assert estimates[0] == approx(estimates[1], abs=1e-9)


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_choosing_lambda_reports_progress_and_can_be_cancelled(model):
    problem = fit(generated(20, 410, model)[0], y="y", model=model, lasso=1.0).problem
    seen = []

    def cancel(fraction):
        seen.append(fraction or 0)
        if seen[-1] >= 0.5:
            raise progress.Cancelled

    with progress.watching(cancel), pytest.raises(progress.Cancelled):
        penalty_path(problem, "lasso", None, 0)
    assert {0.1, 0.2, 0.3, 0.4} <= set(seen)


@pytest.mark.parametrize("seed", range(5))
def test_the_homotopy_alone_meets_the_kkt_conditions(seed):
    _, x, y = generated(30, 80, seed=seed)
    x[:, 0], scales = 1, np.r_[0, np.random.default_rng(seed).uniform(0.5, 2, 79)]
    strengths = np.geomspace(500, 0.01, 20)
    thetas = homotopy(x.T @ x, y @ x, scales, strengths)
    pulls, thresholds = (y - thetas @ x.T) @ x, np.outer(strengths, scales)
    assert np.count_nonzero(thetas[[0, -1]], axis=1).tolist() == [1, 30]
    assert pulls[thetas != 0] == approx((thresholds * np.sign(thetas))[thetas != 0], abs=1e-6)
    assert (np.abs(pulls) < thresholds)[thetas == 0].all()


@pytest.mark.parametrize(
    ("model", "penalty", "solver"),
    [
        ("linear", {"ridge": 300.0}, "gradient"),
        ("linear", {"lasso": 10.0}, "fista"),
        ("logistic", {"ridge": 30.0, "standardize": False}, "lbfgs"),
        ("softmax", {"lasso": 5.0}, "fista"),
    ],
)
def test_first_order_solvers_step_a_wide_fit(model, penalty, solver):
    data = generated(30, 420, model)[0]
    result = fit(data, y="y", model=model, solver=solver, max_iter=20_000, **penalty)
    assert result.converged
    assert result.raw == approx(result.best().raw, abs=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"ridge": 3.0, "holdout": 0.2},
        {"model": "logistic", "lasso": 1.0, "solver": "fista", "standardize": False},
        {"model": "softmax", "ridge": 3.0, "solver": "minibatch"},
    ],
    ids=str,
)
def test_every_chart_and_worked_page_shows_a_wide_fit(options):
    scene = scene_of(generated(20, 410, options.get("model", "linear"))[0], 2, y="y", **options)
    for name, entry in CHARTS.items():
        if entry.applies(scene):
            figure = entry.chart(replace(scene, view=replace(scene.view, **entry.view)))
            assert figure.marks or figure.panels, name
    assert all(worked(scene.study, topic) for topic in topics_for(scene.study.problem))
    changed = steer(scene.study, {"x": [f"x{i}" for i in range(405)]})
    assert changed.problem.factor.wide


def test_a_wide_fit_predicts_and_has_derived_quantities():
    data, x, _ = generated(20, 410)
    result = fit(data, y="y", ridge=3.0, derive={"ratio": "x0 / x1"})
    assert result.predict(data)["value"] == approx(result.raw[0] + x @ result.raw[1:])
    assert result.derived[0]["estimate"] == approx(result.raw[1] / result.raw[2])


@pytest.mark.parametrize("options", [{"ridge": 1.0}, {"model": "logistic", "lasso": 2.0}], ids=str)
def test_memory_is_in_proportion_to_the_data(options):
    data = generated(20, 2100, "logistic")[0]
    fit(generated(20, 450, "logistic")[0], y="y", **options).to_dict()  # loads the libraries
    tracemalloc.start()
    try:
        result = fit(data, y="y", **options)
        found = result.to_dict()
        result.problem.surface(np.eye(2, 2101, 1), np.ones((3000, 2)))  # as for the contours
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(found["coefficients"]) == 2101
    assert peak < 2100 * 2100 * 8 / 2


def test_past_the_limits_a_fit_is_refused(monkeypatch):
    data = generated(12, 2100, "softmax")[0]
    with pytest.raises(InputError, match="Without a penalty, the limit is 2,000") as refusal:
        fit(data, y="y")
    assert len(fit(data, y="y", **refusal.value.fixes[0].changes).raw) == 2101
    with pytest.raises(InputError, match="newton solver needs"):
        fit(data, y="y", ridge=1.0, solver="newton")
    with pytest.raises(InputError, match="more than 20,000 coefficients"):
        fit(data, y="y", model="softmax", degree=4, ridge=1.0)
    monkeypatch.setattr(limits, "MAX_WIDE_CELLS", 22_000)
    with pytest.raises(InputError, match="under a penalty, 10 rows for that many"):
        fit(data, y="y", ridge=1.0)


@pytest.mark.parametrize("model", ["linear", "logistic", "negative-binomial"])
def test_ridge_on_every_level_of_two_categories_has_no_gradient(model):
    """It is large enough for the Cholesky factors that leave out each category's last level."""
    data, x, y = generated(1500, 4, model)
    codes = np.random.default_rng(1).integers((70, 3), size=(1500, 2)).T
    data |= {"g": [f"g{n:02}" for n in codes[0]], "h": [f"h{n}" for n in codes[1]]}
    result = fit(data, formula="y ~ .", model=model, ridge=5.0, ridge_scale="raw")
    terms = np.column_stack((np.ones(1500), x, np.eye(70)[codes[0]], np.eye(3)[codes[1]]))
    mean = {"linear": np.positive, "logistic": expit}.get(model, np.exp)(terms @ result.raw)
    slopes = (mean - y) / (1 + mean / result.statistics.get("theta", np.inf))
    assert result.problem.factor.by_cholesky
    assert slopes @ terms + 5 * np.r_[0, result.raw[1:]] == approx(0, abs=1e-7)
    correlations = np.corrcoef(np.delete(terms, [0, 74, 77], axis=1).T)
    vifs = [row["vif"] for row in result.coefficients[1:] if row["vif"] is not None]
    assert vifs == approx(np.linalg.inv(correlations).diagonal())


def test_a_long_decomposition_can_be_cancelled_before_it_ends():
    may_end, large = threading.Event(), np.broadcast_to(1.0, (1000, 1000))

    def cancel(fraction):
        raise progress.Cancelled

    try:
        with progress.watching(cancel), pytest.raises(progress.Cancelled):
            cancellable(lambda _: may_end.wait(10), large)
    finally:
        may_end.set()
    with progress.watching(lambda fraction: None):
        assert cancellable(np.sum, large) == 1e6


def autoregressive(rows, predictors, correlation):
    """Standardised columns, each of which is strongly correlated with its neighbours."""
    noise = np.random.default_rng(0).normal(size=(rows, predictors))
    noise[:, 1:] *= (1 - correlation**2) ** 0.5
    x = lfilter([1], [1, -correlation], noise)
    return (x - x.mean(axis=0)) / x.std(axis=0)


def as_data(x, y):
    return {f"x{i}": column for i, column in enumerate(x.T)} | {"y": y}


@pytest.mark.parametrize("strength", [1e-9, 1e-3, 10.0])
def test_refinement_gives_nearly_collinear_wide_ridge_the_digits_of_the_svd(strength):
    x = autoregressive(60, 450, 1 - 3e-8)
    y = x[:, 0] + np.random.default_rng(1).normal(size=60)
    result = fit(as_data(x, y), y="y", ridge=strength)
    expected = Ridge(strength, solver="svd").fit(x, y).coef_
    assert result.problem.ridge_spectrum.is_rough
    assert np.linalg.norm(result.raw[1:] - expected) < 1e-10 * np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("rows", "correlation", "strength", "route"),
    [
        (400, 0, 300.0, set()),
        (400, 0.99, 5.0, {"components"}),
        (40, 0.5, 1e-12, {"components"}),
        (60, 1 - 3e-8, 1e-6, {"components", "newton"}),
    ],
)
def test_each_route_to_a_wide_logistic_ridge_ends_at_the_optimum(
    rows, correlation, strength, route, monkeypatch
):
    used = set()

    def spy(owner, attribute, name):
        original = getattr(owner, attribute)
        monkeypatch.setattr(
            owner, attribute, lambda *given, **named: used.add(name) or original(*given, **named)
        )

    spy(wide_models.WideProblem, "_minimiser_in_span", "components")
    spy(wide_models, "minimise", "newton")
    x = autoregressive(rows, 450, correlation)
    y = 1.0 * (x[:, 0] > np.random.default_rng(1).logistic(size=rows))
    raw = fit(as_data(x, y), y="y", model="logistic", ridge=strength).raw
    assert used == route
    # At the optimum, Newton's step with the full Hessian is 0.
    terms, ridge = np.column_stack((np.ones(rows), x)), strength * (np.arange(451) > 0)
    h = terms @ raw
    gradient = terms.T @ np.where(y, -expit(-h), expit(h)) + ridge * raw
    hessian = terms.T * (expit(h) * expit(-h)) @ terms + np.diag(ridge)
    assert np.linalg.norm(np.linalg.solve(hessian, gradient)) < 1e-9 * np.linalg.norm(raw)


def test_warm_starts_follow_hubers_scale_as_it_shrinks_with_lambda():
    data, x, y = generated(92, 85)
    problem = fit(data, y="y", model="huber", ridge=1.0).problem
    strengths = np.geomspace(1e4, 1e-4, 33)
    candidates = [problem.options.with_penalty("ridge", each) for each in strengths]
    training = np.arange(92) >= 18
    thetas = MatrixFits(problem).coefficients(1.0 * training, candidates)[:, 0]
    # With this many terms the scale's equation can have several roots, so test the equations.
    z = ((x - x.mean(axis=0)) / x.std(axis=0))[training]
    for strength, theta in zip(strengths, thetas, strict=True):
        residuals = y[training] - theta[0] - z @ theta[1:]
        limit = 1.345 * np.median(np.abs(residuals)) / 0.6744897501960817
        scores = np.clip(residuals, -limit, limit)
        assert scores.sum() == approx(0, abs=1e-2 * limit)
        assert scores @ z == approx(strength * z.var(axis=0) * theta[1:], abs=1e-2 * limit)


def test_the_softmax_hessian_by_pairs_of_classes_gives_the_errors_of_statsmodels():
    data, x, y = generated(900, 40, "softmax")
    noisy = np.where(np.arange(900) % 3, y, np.arange(900) // 3 % 3)
    weights = 1 + np.arange(900) % 2
    result = fit(data | {"y": noisy, "w": 1.0 * weights}, y="y", model="softmax", weights="w")
    repeated = sm.MNLogit(noisy.repeat(weights), sm.add_constant(x.repeat(weights, axis=0)))
    expected = repeated.fit(disp=False, tol=1e-12).bse.T.ravel()
    assert [row["std_error"] for row in result.coefficients] == approx(expected, rel=1e-7)


def test_warm_starts_of_a_larger_softmax_agree_with_refitting():
    problem = fit(generated(400, 30, "softmax")[0], y="y", model="softmax", ridge=2.0).problem
    candidates = [problem.options.with_penalty("ridge", each) for each in (20.0, 2.0, 0.01)]
    slow = refit_errors(problem, candidates, fold_weights(problem.design, None, 3, 0), 3)
    assert by_warm_starts(problem, candidates, 3, 0).totals == approx(slow.totals, rel=1e-5)


@pytest.mark.parametrize("model", ["poisson", "negative-binomial", "logistic"])
def test_a_very_weak_ridge_without_an_intercept_stays_in_the_span_of_the_rows(model):
    data, x, y = generated(60, 420, model)
    result = fit(data, y="y", model=model, ridge=1e-7, ridge_scale="raw", intercept=False)
    projected = np.linalg.lstsq(x, x @ result.raw)[0]
    assert np.linalg.norm(result.raw - projected) < 1e-9 * np.linalg.norm(projected)
    slopes = result.problem.family.slope(x @ result.raw, y)
    assert np.linalg.norm(slopes @ x / 1e-7 + result.raw) < 1e-2 * np.linalg.norm(result.raw)


def test_a_penalised_linear_fit_has_empty_keys_for_its_f_test():
    statistics = fit(generated(30, 3)[0], y="y", ridge=1.0).to_dict()["statistics"]
    assert (statistics["f_statistic"], statistics["f_p_value"]) == (None, None)
    assert "lr_statistic" not in statistics
