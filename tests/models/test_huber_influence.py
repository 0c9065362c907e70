"""Huber's leverages, Cook's distances and cross-validation, when a level has only outliers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from linreg_gui import fit
from linreg_gui.inference.influence import influence
from linreg_gui.study.actions.opening import open_source


def outliers(rows=120):
    """The level c has two rows, far above and far below its fit. Row 2 is a remote outlier."""
    random = np.random.default_rng(0)
    x, g = random.normal(size=rows), random.choice(["a", "b"], rows)
    y = x + random.standard_t(4, rows)
    g[:2], y[:2], x[2], y[2] = "c", x[:2] + np.array([8, -8]), 6, 30
    terms = np.column_stack([np.ones(rows), x, g == "b", g == "c"])
    return pd.DataFrame({"x": x, "g": g, "y": y}), terms


def rlm(y, terms):
    return sm.RLM(y, terms).fit(tol=1e-12, maxiter=500)


def huber(data, **options):
    return open_source(data, {"model": "huber", "y": "y", **options}).problem


def test_outliers_keep_their_leverage_and_have_a_limited_cooks_distance():
    data, terms = outliers()
    found, peer = influence(huber(data, x=["x", "g"])), rlm(data.y.to_numpy(), terms)
    hat = sm.OLS(data.y, terms).fit().get_influence().hat_matrix_diag
    assert found.leverage == pytest.approx(hat)
    assert found.standardized == pytest.approx(peer.sresid / np.sqrt(1 - hat), rel=1e-5)
    psi, slope = peer.model.M.psi(peer.sresid), peer.model.M.psi_deriv(peer.sresid).mean()
    cooks = psi**2 / slope * hat / (1 - hat) ** 2 / 4
    assert found.cooks_distance == pytest.approx(cooks, rel=1e-5)
    assert set(np.argsort(-found.cooks_distance)[:3]) == {0, 1, 2}


@pytest.mark.parametrize("columns", [4, 60])
@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_penalised_leverages_give_every_row_the_mean_curvature(penalty, columns):
    random = np.random.default_rng(1)
    x, weights = random.normal(size=(30, columns)), random.uniform(0.5, 2, 30)
    y = x[:, :3].sum(axis=1) + random.standard_t(2, 30)
    data = pd.DataFrame(x).add_prefix("x").assign(y=y, w=weights)
    strength = 60.0 if penalty == "ridge" else 0.3
    problem = huber(data, weights="w", ridge_scale="raw", **{penalty: strength})
    terms = np.column_stack([np.ones(30), x])
    sizes = np.abs(y - terms @ problem.best_raw) * weights**0.5
    inside = np.mean(sizes <= 1.345 * np.median(sizes) / 0.6745)
    terms = terms[:, problem.best_raw != 0] * (inside * weights[:, None]) ** 0.5
    ridge = np.diag(np.arange(terms.shape[1]) > 0) * strength * (penalty == "ridge")
    hat = np.diag(terms @ np.linalg.solve(terms.T @ terms + ridge, terms.T))
    assert influence(problem).leverage == pytest.approx(hat, rel=1e-6)


def test_leave_one_out_agrees_with_refitting():
    data, terms = outliers()
    y, rows = data.y.to_numpy(), np.arange(len(data))
    errors = [y[i] - terms[i] @ rlm(y[rows != i], terms[rows != i]).params for i in rows]
    found = fit(data, model="huber", formula="y ~ x + g").statistics["cv_error"]
    assert found == pytest.approx(np.mean(np.square(errors)) ** 0.5, rel=5e-4)
