"""Clustered and Newey–West errors and known σ, against R's sandwich, statsmodels and scipy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from scipy.optimize import curve_fit
from statsmodels.genmod.families import Gaussian, Poisson

from linreg_gui import InputError, fit
from linreg_gui.core import passes
from tests.design.designs import mixed
from tests.samples import column

MEASURED = {"x": [1, 2, 3, 4], "y": [2, 4, 6.1, 12], "sigma": [0.1, 0.1, 0.1, 5]}


def test_wages_clustered_by_person(reference, fit_json):
    formula = "lwage ~ educ + exper + union + married"
    report = fit_json(reference / "files" / "wagepan.csv", "--formula", formula, "--cluster", "nr")
    assert report["coefficients"][1]["std_error"] == approx(0.0086733597)
    assert report["statistics"]["clusters"] == 545


def test_lake_huron(reference, fit_json):
    path = reference / "files" / "lakehuron.csv"
    report = fit_json(path, "--formula", "value ~ time", "--newey-west", 4)
    assert report["coefficients"][1]["std_error"] == approx(0.0071782758)
    assert "3 lags" in str(fit(path, formula="value ~ time", newey_west="auto"))


@pytest.mark.parametrize("model", ["linear", "poisson"])
@pytest.mark.parametrize("kind", ["cluster", "newey_west"])
def test_errors_reach_tests_intervals_and_predictions(kind, model, monkeypatch):
    monkeypatch.setattr(passes, "BLOCK_CELLS", 1)  # so that there are several blocks
    rows = 9000
    data = pd.DataFrame(mixed(rows)).assign(firm=np.arange(rows) % 40 * 1.5)
    data["y"] = np.floor(np.abs(data["y"]))
    family = Gaussian() if model == "linear" else Poisson()
    options = {"groups": np.arange(rows) % 40} if kind == "cluster" else {"maxlags": 7}
    theirs = smf.glm("y ~ a + g", data, family=family).fit(
        cov_type="cluster" if kind == "cluster" else "HAC",
        cov_kwds=options | {"use_correction": False},
        tol=1e-12,
    )
    factor, df = rows / (rows - 4), rows - 4 if model == "linear" else np.inf
    if kind == "cluster":
        factor, df = 40 / 39 * ((rows - 1) / (rows - 4) if model == "linear" else 1), 39
    choice = {kind: "firm" if kind == "cluster" else 7}
    result = fit(data, formula="y ~ g + a", model=model, predict=data[:1], **choice)
    assert column(result, "std_error") == approx(theirs.bse.to_numpy() * factor**0.5, 1e-5)
    wald = theirs.wald_test(np.eye(4)[1:3], scalar=True).statistic / factor
    assert result.term_tests[0]["statistic"] == approx(wald / 2 if df < np.inf else wald, 1e-5)
    x = theirs.model.exog[0]
    margin = stats.t.ppf(0.975, df) * (factor * x @ theirs.cov_params() @ x) ** 0.5
    assert result.predictions[0]["ci_high"] == approx(family.fitted(x @ theirs.params + margin))
    assert ("Clustered" if kind == "cluster" else "Newey–West") + " std. error" in str(result)


def test_the_parameters_csv_names_the_errors(tmp_path):
    fit(mixed(), formula="y ~ a", newey_west=2).save(tmp_path / "fit.csv")
    assert set(pd.read_csv(tmp_path / "fit.csv")["standard_errors"]) == {"Newey–West"}


def test_few_clusters_are_named():
    data = mixed() | {"one": np.ones(300)}
    single = fit(data, formula="y ~ a", cluster="one")
    assert column(single, "std_error") == [None, None]
    assert "single cluster" in str(single.notes)
    assert "each cluster" in str(fit(data, formula="y ~ g", cluster="g").notes)
    few = fit(data, formula="y ~ a + b + c", cluster="g")
    assert "only 3 clusters" in str(few.notes) and few.statistics["f_statistic"] is None


@pytest.mark.parametrize("options", [{}, {"model": "curve", "formula": "y ~ a + b*x"}])
def test_known_sigma(options, tmp_path):
    new = {"x": [0], "sigma": [0.3]}
    result = fit(MEASURED, **{"formula": "y ~ x"} | options, sigma="sigma", predict=new)
    x, y, sigma = map(np.array, MEASURED.values())
    best, covariance = curve_fit(lambda x, a, b: a + b * x, x, y, sigma=sigma, absolute_sigma=True)
    assert column(result, "std_error") == approx(covariance.diagonal() ** 0.5, 1e-5)
    assert column(result, "z_value")[1] == approx(2.05155 / 0.07068, 1e-4)
    chi_squared = (((y - best[0] - best[1] * x) / sigma) ** 2).sum()
    assert result.statistics["chi_squared"] == approx(chi_squared)
    assert result.statistics["chi_squared_p"] == approx(stats.chi2.sf(chi_squared, 2))
    likelihood = stats.norm.logpdf(y, best[0] + best[1] * x, sigma).sum()
    assert result.statistics["log_likelihood"] == approx(likelihood)
    margin = stats.norm.ppf(0.975) * (covariance[0, 0] + 0.09) ** 0.5
    assert result.predictions[0]["pi_high"] == approx(best[0] + margin, 1e-5)
    assert "contradict" not in str(result.notes)
    result.save(tmp_path / "study.linreg")
    assert fit(tmp_path / "study.linreg").coefficients == result.coefficients
    assert "t_value" in fit(tmp_path / "study.linreg", robust=True).coefficients[0]


def test_a_sigma_that_the_residuals_contradict_is_named():
    assert "too small" in str(fit(MEASURED, formula="y ~ x", sigma="sigma/50").notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sigma": "sigma - 0.1"}, "above 0"),
        ({"sigma": "-sigma"}, "above 0"),
        ({"sigma": "sigma", "weights": "x"}, "other weights"),
        ({"robust": True, "cluster": "x"}, "different kinds"),
        ({"newey_west": 0, "sigma": "sigma"}, "different kinds"),
        ({"newey_west": -1}, "number of lags"),
        ({"cluster": "x", "model": "huber"}, "takes no “cluster”"),
    ],
)
def test_bad_choices_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        fit(MEASURED, formula="y ~ x", **options)


def test_clustered_poisson_errors_allow_for_the_exposure():
    random = np.random.default_rng(0)
    x, time, group = random.normal(size=80), random.uniform(1, 30, 80), np.arange(80) % 16
    y = random.poisson(time * np.exp(0.4 * x - 1))
    data = {"x": x, "y": y, "time": time, "group": group}
    result = fit(data, y="y", x="x", model="poisson", exposure="time", cluster="group")
    known = sm.GLM(y, sm.add_constant(x), Poisson(), exposure=time).fit(
        cov_type="cluster", cov_kwds={"groups": group}
    )
    errors = known.bse * (78 / 79) ** 0.5  # R's vcovCL has no (m − 1)/(m − p) in a GLM
    assert column(result, "std_error") == approx(list(errors), 1e-6)
