"""The gamma and negative binomial families, against R and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import optimize, stats

from linreg_gui import InputError, fit
from linreg_gui.models.catalogue import MODELS, of_terms
from linreg_gui.models.families.gamma import Gamma
from tests.samples import column, predicted, sample

GAMMA = sm.families.Gamma(sm.families.links.Log())


def matrix(data):
    return sm.add_constant(np.column_stack([data["a"], data["b"]]))


def figures(result, *keys):
    return [result.statistics[key] for key in keys]


@pytest.mark.parametrize("weighted", [False, True])
def test_gamma(weighted):
    data = sample("gamma", seed=weighted)
    weights = data["w"] if weighted else None
    theirs = sm.GLM(data["y"], matrix(data), GAMMA, var_weights=weights)
    theirs = theirs.fit(tol=1e-13, tol_criterion="params", use_t=True)
    ours = fit(data, x=["a", "b"], model="gamma", weights="w" if weighted else None, predict=data)
    assert ours.raw == approx(theirs.params, rel=1e-8)
    assert column(ours, "std_error") == approx(theirs.bse, rel=1e-8)
    assert column(ours, "p_value") == approx(theirs.pvalues, rel=1e-6)
    assert figures(ours, "deviance", "null_deviance", "dispersion", "residual_df") == approx(
        [theirs.deviance, theirs.null_deviance, theirs.scale, 117]
    )
    assert predicted(ours)["value"] == approx(theirs.mu)


def test_gamma_as_in_r(reference):
    """glm(foodexp ~ log(income), Gamma("log")), with its AIC and car::Anova(test = "F")."""
    result = fit(reference / "files/engel.csv", model="gamma", formula="foodexp ~ log(income)")
    slope = result.coefficients[1]
    assert (slope["estimate"], slope["std_error"]) == approx((0.86288870, 0.019792558), rel=1e-6)
    assert result.statistics["aic"] == approx(2718.055518)
    assert result.term_tests[0]["statistic"] == approx(1956.9429, rel=1e-5)


def test_an_exact_gamma_fit_has_no_tests():
    result = fit({"x": [0, 1, 2, 3, 4], "y": [3, 6, 12, 24, 48]}, y="y", x="x", model="gamma")
    assert result.raw == approx(np.log([3, 2]))
    assert set(column(result, "p_value")) == {None} and result.statistics["aic"] is None


def test_a_family_without_a_dispersion_has_no_errors(monkeypatch):
    unstated = type("Unstated", (Gamma,), {"dispersion": None})
    monkeypatch.setitem(MODELS, "unstated", of_terms("Unstated", "a test", unstated()))
    result = fit(sample("gamma"), x=["a", "b"], model="unstated")
    assert set(column(result, "std_error")) == {None} and "no dispersion" in str(result.notes)


def test_negative_binomial_as_in_r(reference):
    """MASS::glm.nb(Days ~ Eth + Sex + Age + Lrn), with its AIC, deviances and car::Anova."""
    formula = "Days ~ Eth + Sex + Age + Lrn"
    result = fit(reference / "files/quine.csv", model="negative-binomial", formula=formula)
    row = result.coefficients[1]
    assert (row["estimate"], row["std_error"]) == approx((-0.5693717, 0.1533334), rel=1e-6)
    assert figures(result, "theta", "aic", "deviance", "null_deviance") == approx(
        [1.2748927, 1109.1510183, 167.9518004, 195.2866360], rel=1e-6
    )
    tests = column(result, "statistic", "term_tests")
    assert tests == approx([13.0585573, 0.2500402, 11.9792218, 2.5249782], rel=1e-5)


@pytest.mark.parametrize("theta", [0.05, 1, 20])
def test_negative_binomial_maximises_the_likelihood(theta):
    data, random = sample(rows=300), np.random.default_rng(1)
    mean = data["w"] * np.exp(data["a"] / 20)
    data["y"] = y = random.negative_binomial(theta, theta / (theta + mean))
    ours = fit(data, y="y", x=["a", "b"], model="negative-binomial", exposure="w", predict=data)
    found, mean = ours.statistics["theta"], predicted(ours)["value"]

    def likelihood(theta):
        return stats.nbinom.logpmf(y, theta, theta / (theta + mean)).sum()

    best = optimize.minimize_scalar(lambda log: -likelihood(np.exp(log)), (-1, 1))
    assert (found, ours.statistics["log_likelihood"]) == approx((np.exp(best.x), -best.fun), 1e-5)
    family = sm.families.NegativeBinomial(alpha=1 / found)
    theirs = sm.GLM(y, matrix(data), family, exposure=data["w"])
    theirs = theirs.fit([0, 0.05, 0], method="newton", tol=1e-12)
    theirs = theirs.model.fit(theirs.params, tol=1e-12)  # IRLS gives the expected information
    assert ours.raw == approx(theirs.params) and column(ours, "std_error") == approx(theirs.bse)
    assert ours.statistics["null_deviance"] == approx(theirs.null_deviance)


def test_counts_without_overdispersion_get_the_poisson_fit():
    data = {"x": range(8), "y": [2, 3, 3, 4, 5, 6, 8, 9]}
    ours, poisson = (fit(data, y="y", x="x", model=m) for m in ("negative-binomial", "poisson"))
    assert ours.statistics["theta"] is None and "Poisson model suffices" in str(ours.notes)
    assert column(ours, "std_error") == approx(column(poisson, "std_error"))


@pytest.mark.parametrize(
    ("model", "value", "cause"),
    [("gamma", 0, "above 0, but “y” is 0"), ("negative-binomial", -1, "negative, but “y” is -1")],
)
def test_a_target_outside_the_range_is_named(model, value, cause):
    with pytest.raises(InputError, match=cause):
        fit({"x": [1, 2, 3, 4], "y": [2, value, 5, 9]}, y="y", x="x", model=model)


@pytest.mark.parametrize("model", ["logistic", "softmax", "poisson", "negative-binomial"])
def test_weights_that_sum_to_one_are_not_frequencies(model):
    data, options = sample(model), {"x": ["a", "b"], "model": model}
    plain = fit(data, **options)
    data["w"] = np.full(120, 1 / 120)
    result = fit(data, weights="w", **options)
    assert result.raw == approx(plain.raw)
    assert result.statistics["residual_df"] == plain.statistics["residual_df"]
    assert set(column(result, "std_error")) == {None} and "aic" not in result.statistics
    note = next(each for each in result.remarks if "120 rows sum to only 1." in str(each))
    mended = fit(data, **options, **note.fixes[0].changes)
    assert column(mended, "std_error") == approx(column(plain, "std_error"))
    if model != "softmax":
        robust = [fit(data, weights=w, robust=True, **options) for w in ("w", None)]
        assert column(robust[0], "std_error") == approx(column(robust[1], "std_error"))


def test_a_poisson_target_of_fractions_has_only_errors_that_ignore_its_units():
    data, options = sample("poisson"), {"x": ["a", "b"], "model": "poisson"}
    rates = data | {"y": data["y"] / 7, "w": np.full(120, 7.0)}
    result = fit(rates, **options)
    assert "has fractions" in str(result.notes) and set(column(result, "p_value")) == {None}
    assert result.statistics["log_likelihood"] is None
    quasi = [column(fit(each, quasi=True, **options), "std_error") for each in (data, rates)]
    assert quasi[1] == approx(quasi[0])
    weighted = fit(rates, weights="w", **options)
    assert column(weighted, "std_error") == approx(column(fit(data, **options), "std_error"))


@pytest.mark.parametrize("model", ["gamma", "negative-binomial"])
@pytest.mark.parametrize("solver", ["gradient", "adam"])
def test_the_default_run_converges_whatever_the_units(model, solver):
    data = sample(model)
    data["y"] *= 10_000
    result = fit(data, x=["a", "b"], model=model, solver=solver, max_iter=1000)
    assert result.converged and result.iterations > 5
