"""Details of intervals, scores, labels and fixes in a result, against independent values."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy import optimize, stats
from sklearn.linear_model import Lasso

from linreg_gui import fit
from linreg_gui.inference.penalty_path import PenaltyPath, penalty_path
from linreg_gui.inference.refitting import FoldErrors


def sample(rows=80):
    random = np.random.default_rng(5)
    x, w = random.normal(size=rows), random.integers(1, 6, rows).astype(float)
    y = 50 + 2 * x + random.normal(size=rows)
    passed = 1.0 * (x > random.logistic(size=rows))
    return pd.DataFrame({"x": x, "w": w, "y": y, "passed": passed, "id": np.arange(rows) // 4})


def two_groups():
    """Two saturation curves, of which “low” was measured only up to x = 4."""
    x = np.r_[np.linspace(0.5, 4, 8), np.linspace(0.5, 20, 8)]
    noise = np.random.default_rng(1).normal(0, 0.02, 16)
    return {
        "x": x,
        "y": np.repeat([10, 11], 8) * x / (2 + x) + noise,
        "g": ["low"] * 8 + ["wide"] * 8,
    }


def test_x_from_y_is_extrapolated_by_the_range_of_its_own_group():
    result = fit(two_groups(), model="curve", formula="y ~ V*x/(K + x)", by="g", inverse=8)
    low, wide = result.inverse
    assert [low["x"], wide["x"]] == approx([8, 16 / 3], 0.05)
    assert (low["extrapolated"], wide["extrapolated"]) == (True, False)


def test_a_parameter_of_groups_has_an_extra_sum_of_squares_but_no_eta_squared():
    data = two_groups()
    x, y, wide = data["x"], data["y"], np.arange(16) >= 8

    def squares(curve, start):
        return 2 * optimize.least_squares(lambda p: curve(*p) - y, start).cost

    apart = squares(lambda v, u, k, j: np.where(wide, u * x / (j + x), v * x / (k + x)), [9] * 4)
    shared = squares(lambda v, k, j: v * x / (np.where(wide, j, k) + x), [9, 2, 2])
    row = fit(data, model="curve", formula="y ~ V*x/(K + x)", by="g").term_tests[0]
    assert (row["term"], row["sum_of_squares"]) == ("V", approx(shared - apart, 1e-4))
    assert row["partial_eta_squared"] is None


def test_the_interval_of_an_odds_ratio():
    data = sample()
    row = fit(data, formula="passed ~ x", model="logistic").coefficients[1]
    theirs = np.exp(smf.logit("passed ~ x", data).fit(disp=0).conf_int().loc["x"])
    assert [row["odds_ratio_low"], row["odds_ratio_high"]] == approx(list(theirs), 1e-5)


def test_the_training_error_along_a_lasso_path():
    data = sample()
    path = penalty_path(fit(data, formula="y ~ x + w", lasso=1).problem, "lasso", None, 0)
    terms = stats.zscore(data[["x", "w"]].to_numpy())
    for at in (0, len(path.strengths) // 2, -1):
        theirs = Lasso(path.strengths[at] / len(data), tol=1e-10).fit(terms, data.y)
        assert path.fits.training[at] == approx(np.std(data.y - theirs.predict(terms)), 1e-6)


@pytest.mark.parametrize("unit", [1, 1e200])
def test_the_one_standard_error_rule(unit):
    """At the best λ the folds' errors are 1 and 3, so their mean of 2 has a standard error of 1."""
    totals = np.array([[9, 9], [1, 3], [2.9, 2.9], [3.1, 3.1], [9, 9]])
    folds = FoldErrors(unit * totals, np.ones(2), np.zeros(2, dtype=bool))
    problem = fit(sample(), formula="y ~ x", lasso=1).problem
    path = PenaltyPath(problem, "lasso", np.arange(1.0, 6), folds, "2-fold")
    assert (path.best, path.within_one_standard_error) == (1, 2)


def test_the_accuracy_on_new_rows_uses_their_weights():
    new = {"x": [-5, 5, 5], "passed": [0, 1, 0], "w": [1, 2, 7]}
    result = fit(sample(), formula="passed ~ x", model="logistic", weights="w", predict=new)
    assert result.prediction_score["accuracy"] == approx(0.3)


def test_clustered_and_newey_west_errors_of_a_weighted_fit():
    data = sample()
    model = sm.WLS(data.y, sm.add_constant(data.x), weights=data.w)
    for ours, kind, keywords in (
        ({"cluster": "id"}, "cluster", {"groups": data.id}),
        ({"newey_west": 3}, "HAC", {"maxlags": 3, "use_correction": True}),
    ):
        rows = fit(data, formula="y ~ x", weights="w", **ours).coefficients
        theirs = model.fit(cov_type=kind, cov_kwds=keywords)
        assert [row["std_error"] for row in rows] == approx(list(theirs.bse))


def test_pseudo_r_squared_is_called_mcfaddens_only_where_it_equals_his():
    def pseudo_r_squared(result):
        return next(each for each in result.figures if each.key == "pseudo_r_squared")

    data = sample()
    binary = pseudo_r_squared(fit(data, formula="passed ~ x", model="logistic"))
    assert "McFadden" in binary.label
    assert binary.value == approx(smf.logit("passed ~ x", data).fit(disp=0).prsquared)
    doses = {"x": [1, 2, 3, 4], "dead": [2, 7, 12, 18], "total": [20] * 4}
    grouped = pseudo_r_squared(fit(doses, formula="dead ~ x", model="logistic", trials="total"))
    assert "McFadden" not in grouped.label


def test_the_mean_of_an_outer_level_averages_only_the_levels_nested_in_it():
    cells = {"a": 1.0, "b": 3.0, "c": 10.0, "d": 20.0, "e": 60.0}
    school = np.repeat(list(cells), 2)
    data = {
        "school": school,
        "town": np.where(school < "c", "east", "west"),
        "y": np.repeat(list(cells.values()), 2) + np.tile([-0.5, 0.5], 5),
    }
    means = fit(data, formula="y ~ town + school", means="town").means
    assert [row["estimate"] for row in means] == approx([2, 30])


def test_huber_is_offered_only_with_classical_errors():
    """A Huber model has only its own errors, so it would replace those that the user chose."""
    data = sample()
    data.loc[::10, "y"] += 15

    def offered(**options):
        notes = fit(data, formula="y ~ x", **options).remarks
        (note,) = (each for each in notes if "not normal" in str(each))
        return {"model": "huber"} in [fix.changes for fix in note.fixes]

    assert offered() and not offered(robust=True)
