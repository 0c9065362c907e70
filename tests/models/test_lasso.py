"""The lasso and the elastic net: their optimality conditions, other libraries, and the path."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, softmax
from sklearn.linear_model import ElasticNet, Lasso

from linreg_gui import fit
from linreg_gui.inference.penalty_path import penalty_path
from linreg_gui.models.catalogue import MODELS
from tests.samples import column, target_for


def problem(model="linear", rows=80, terms=8, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, terms)) + random.normal(size=(rows, 1))
    y = target_for(MODELS[model].family, x[:, :3] @ [1, -0.8, 0.3], random)
    x = x * random.lognormal(0, 3, terms) + random.normal(size=terms)
    return {**{f"x{i}": values for i, values in enumerate(x.T)}, "y": y}, x, y


def standardised(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def residuals(model, result, x, y):
    """(rows, outputs): minus the slope of each row's loss, written out afresh."""
    raw = result.raw.reshape(-1, x.shape[1] + 1)
    h = raw[:, 0] + x @ raw[:, 1:].T
    if model == "softmax":
        return np.eye(3)[y.astype(int)] - softmax(h, axis=1)
    if model == "huber":
        limit = 1.345 * result.statistics["scale"]
        return np.clip(y[:, None] - h, -limit, limit)
    return y[:, None] - {"logistic": expit, "poisson": np.exp}.get(model, np.array)(h)


@pytest.mark.parametrize("model", ["linear", "logistic", "poisson", "softmax", "huber"])
@pytest.mark.parametrize(("rows", "terms"), [(80, 8), (25, 60)])
@pytest.mark.parametrize("ridge", [0, 2])
@pytest.mark.parametrize("seed", range(2))
def test_the_optimality_conditions_hold_to_rounding(model, rows, terms, ridge, seed):
    data, x, y = problem(model, rows, terms, seed)
    result = fit(data, model=model, lasso=2.5, ridge=ridge)
    slopes = result.raw.reshape(-1, terms + 1)[:, 1:] * x.std(axis=0)
    left = residuals(model, result, x, y)
    pulls = left.T @ standardised(x) - ridge * slopes
    assert left.sum(axis=0) == approx(0, abs=1e-9)
    assert pulls[slopes != 0] == approx(2.5 * np.sign(slopes[slopes != 0]), abs=1e-9)
    assert (np.abs(pulls[slopes == 0]) <= 2.5 + 1e-9).all()
    assert 0 < np.count_nonzero(slopes) < slopes.size or terms == 8
    assert set(column(result, "p_value")) == {None}


@pytest.mark.parametrize("ridge", [0, 30])
def test_salaries_agree_with_scikit_learn(reference, ridge):
    path, lasso = reference / "files/Hitters.csv", 2000
    frame = pd.read_csv(path).dropna().select_dtypes("number")
    x, y = frame.drop(columns="Salary"), frame.Salary
    theirs = ElasticNet((lasso + ridge) / len(y), l1_ratio=lasso / (lasso + ridge), tol=1e-14)
    theirs.set_params(max_iter=100_000).fit(standardised(x.to_numpy()), y)
    ours = fit(path, y="Salary", x=list(x), lasso=lasso, ridge=ridge).raw[1:]
    assert ours * x.to_numpy().std(axis=0) == approx(theirs.coef_, rel=1e-7, abs=0)


@pytest.mark.parametrize("solver", ["exact", "proximal", "fista", "coordinate"])
def test_powers_get_exact_zeros_in_their_raw_coefficients(solver):
    x = np.linspace(-1, 3, 40)
    y = x**2 + np.random.default_rng(0).normal(0, 0.3, 40)
    powers = np.column_stack([x, x**2, x**3, x**4])
    theirs = Lasso(8 / 40, tol=1e-14, max_iter=10**6).fit(standardised(powers), y).coef_
    ours = fit({"x": x, "y": y}, degree=4, lasso=8, solver=solver, max_iter=100_000).raw[1:]
    assert ours * powers.std(axis=0) == approx(theirs, rel=1e-4, abs=0)
    assert 0 in theirs


@pytest.mark.parametrize("solver", ["exact", "proximal", "coordinate"])
def test_twin_columns_share_one_coefficient(solver):
    data, _, _ = problem(terms=3)
    alone = fit(data, lasso=3)
    twins = fit({"twin": data["x0"], **data}, lasso=3, solver=solver)
    assert twins.converged
    assert twins.raw[1] + twins.raw[2] == approx(alone.raw[1], rel=1e-5)


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_the_path_runs_from_all_zeros_and_auto_takes_its_best(model):
    data, x, _ = problem(model)
    result = fit(data, model=model, lasso="auto")
    path = penalty_path(result.problem, "lasso", None, 0)
    assert not path.fits.coefficients[-1].any() and path.fits.coefficients[-2].any()
    assert result.settings.lasso == approx(path.strengths[path.errors.argmin()], rel=0.05)
    middle = len(path.strengths) * 3 // 4
    there = fit(data, model=model, lasso=path.strengths[middle])
    assert path.fits.coefficients[middle] == approx(there.raw[1:] * x.std(axis=0), abs=1e-9)
    assert path.errors[middle] == approx(there.statistics["cv_error"])
