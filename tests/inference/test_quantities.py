"""The delta method, against R's emmeans, marginaleffects and MASS, and against statsmodels."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from pytest import approx
from scipy import special

from linreg_gui import fit
from linreg_gui.inference.quantity import Quantity
from linreg_gui.study.actions.opening import open_source
from tests.design.designs import mixed


def fitted(data, formula, **options):
    inference = open_source(data, {"formula": formula, **options}).answer.inference
    return inference.problem, inference.covariance


def at(problem, **columns):
    """The linear predictor at some points, whose levels are given by their labels."""
    table = problem.design.table
    values = {
        name: np.array(
            [table[name].levels.index(v) if isinstance(v, str) else v for v in each], float
        )
        for name, each in columns.items()
    }
    return Quantity.predictor(problem, values)


def figures(quantity, covariance):
    estimate = quantity.estimate(covariance)
    return np.ravel([estimate.value, estimate.std_error], order="F")


def test_means_and_their_difference(reference):
    problem, covariance = fitted(reference / "files" / "chickwts.csv", "weight ~ feed")
    means = at(problem, feed=["casein", "meatmeal"])
    assert figures(means[0], covariance) == approx([323.58333, 15.833915])
    assert (means[0] - means[1]).estimate(covariance).value == approx(46.674242)


def test_an_average_effect_on_a_probability(reference):
    problem, covariance = fitted(reference / "files" / "mroz.csv", "lfp ~ .", model="logistic")
    rows = len(problem.design)
    no, yes = (
        Quantity.predictor(problem, {**problem.design.values, "wc": np.full(rows, code)})
        for code in (0.0, 1.0)
    )
    no, yes = (h.mapped(p := special.expit(h.value), p * (1 - p)) for h in (no, yes))
    change = yes - no
    effect = change.chained(change.value.mean(keepdims=True), np.full((1, rows), 1 / rows))
    assert figures(effect, covariance) == approx([0.16422471, 0.044057426], 1e-5)


def test_a_function_of_the_coefficients():
    data = {"conc": [1, 2, 4, 8], "dead": [2, 6, 13, 18], "total": [20] * 4}
    problem, covariance = fitted(data, "dead ~ log(conc)", model="logistic", trials="total")
    coefficients = Quantity.coefficients(problem, [0, 1])
    a, b = coefficients.value
    gradient = np.array([[-1 / b, a / b**2]])
    log_dose = coefficients.chained(np.array([-a / b]), gradient).estimate(covariance)
    assert log_dose.interval(0.95).transformed(np.exp).value == approx([2.9387], abs=5e-5)
    rows = pd.DataFrame({"conc": np.repeat(data["conc"], 20)})
    rows["dead"] = 1 * (np.tile(np.arange(20), 4) < np.repeat(data["dead"], 20))
    theirs = smf.logit("dead ~ np.log(conc)", rows).fit(disp=0).cov_params().to_numpy()
    assert log_dose.std_error**2 == approx((gradient @ theirs @ gradient.T)[0], 1e-5)


def test_the_probabilities_of_several_classes():
    """With only a category, they are its shares, with the errors of a multinomial."""
    data = mixed()
    means = fit(data, formula="g ~ h", model="softmax", means="h").means
    assert len(means) == 6
    for row in means:
        classes = data["g"][data["h"] == row["level"]]
        share = np.mean(classes == row["class"])
        assert row["estimate"] == approx(share)
        assert row["std_error"] == approx((share * (1 - share) / len(classes)) ** 0.5, 1e-5)


def test_a_difference_may_be_estimable_when_its_parts_are_not():
    data = mixed()
    data["h"][data["g"] == "r"] = "u"
    problem, covariance = fitted(data, "y ~ g*h + a")
    empty = at(problem, g=["r", "r"], h=["v", "v"], a=[7, 6])
    assert np.isnan(figures(empty, covariance)).all()
    theirs = smf.ols("y ~ 0 + cell + a", pd.DataFrame(data).assign(cell=lambda d: d.g + d.h)).fit()
    wanted = [theirs.params["a"], theirs.bse["a"]]
    assert figures(empty[0] - empty[1], covariance) == approx(wanted)
    tiny = empty[0].mapped(empty.value[0] * 1e-30, 1e-30)
    assert not tiny.estimable
    coefficients = dict(
        zip(
            problem.coefficient_names,
            Quantity.coefficients(problem, range(len(problem.best_raw))).estimable,
            strict=True,
        )
    )
    assert coefficients["a"] and not coefficients["g[r]:h[v]"]


def test_a_penalised_fit_has_values_and_no_errors():
    problem, covariance = fitted(mixed(), "y ~ a + g", ridge=2)
    value, error = figures(at(problem, a=[6], g=["q"]), covariance)
    assert np.isfinite(value) and np.isnan(error)
