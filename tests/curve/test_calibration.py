"""Calibration against its textbook formulas and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats

from linreg_gui import fit
from linreg_gui.core.errors import InputError
from linreg_gui.inference.inverse_prediction import can_invert
from tests.samples import predicted

X = np.repeat([0.0, 1, 2, 5, 10, 20], 4)
Y = 0.5 + 2 * X + np.random.default_rng(0).normal(0, 0.2 + 0.03 * X)
STANDARDS = {"x": X, "y": Y}
SPREADS = np.repeat(Y.reshape(-1, 4).std(axis=1, ddof=1), 4)


def inverse(data, readings, **options):
    return fit(data, inverse=[readings], **options).to_dict()["inverse"][0]


def test_a_high_r_squared_can_hide_a_lack_of_fit(reference):
    result = fit(reference / "files" / "calibration.csv", y="signal", x="conc")
    figures = result.statistics
    assert figures["r_squared"] == approx(0.99265, abs=1e-5)
    assert [figures[key] for key in ("lack_of_fit_df", "pure_error_df")] == [4, 24]
    assert figures["lack_of_fit_f"] == approx(14.2017, abs=1e-4)
    assert figures["lack_of_fit_p"] == approx(4.4458e-6, rel=1e-4)
    assert any("lack of fit" in note for note in result.notes)


@pytest.mark.parametrize(
    "options", [{"degree": 2}, {"model": "curve", "formula": "y ~ a + b*x + c*x^2"}]
)
def test_lack_of_fit_is_the_test_against_a_mean_for_each_level(options):
    w = np.random.default_rng(1).uniform(0.5, 2, len(X))
    means = sm.WLS(Y, 1.0 * (X[:, None] == np.unique(X)), w).fit()
    _, p, _ = means.compare_f_test(sm.WLS(Y, np.vander(X, 3), w).fit())
    found = fit({**STANDARDS, "w": w, "y": Y}, y="y", weights="w", **options)
    assert found.statistics["lack_of_fit_p"] == approx(p)


def test_figures_are_absent_where_the_data_do_not_allow_them():
    single = fit({"x": X[::4], "y": Y[::4]}).statistics
    assert single.get("lack_of_fit_p") is None and single["lod"] > 0
    assert fit({"x": X[:8], "y": Y[:8]}).statistics.get("lack_of_fit_p") is None
    assert fit(STANDARDS, degree=2).statistics.get("lod") is None
    assert fit({"x": X, "y": np.tile([1, 2, 4, 3], 6)}).statistics.get("lod") is None


@pytest.mark.parametrize("power", [1, 2])
def test_reciprocal_weights_take_the_limits_from_the_intercept(power):
    options = {"where": "x > 0", "weights": "1/x" if power == 1 else "1/x^2"}
    x, y = (np.asarray(STANDARDS[name], dtype=float)[np.asarray(X) > 0] for name in "xy")
    (slope, _), covariance = np.polyfit(x, y, 1, w=x ** (-power / 2), cov=True)
    result, sigma = fit(STANDARDS, **options), covariance[1, 1] ** 0.5
    assert [result.statistics[name] * slope / sigma for name in ("lod", "loq")] == approx([3.3, 10])
    assert "intercept's standard error for σ" in str(result.notes)
    through_zero = fit(STANDARDS, intercept=False, **options)
    assert through_zero.statistics.get("lod") is None and "no intercept" in str(through_zero.notes)


def test_detection_limits_use_the_deviation_at_the_blank():
    plain = sm.OLS(Y, sm.add_constant(X)).fit()
    figures = fit(STANDARDS).statistics
    deviation = plain.scale**0.5 / plain.params[1]
    assert [figures["lod"], figures["loq"]] == approx([3.3 * deviation, 10 * deviation])
    weighted = sm.WLS(Y, sm.add_constant(X), SPREADS**-2).fit()
    wanted = 3.3 * weighted.scale**0.5 * SPREADS[0] / weighted.params[1]
    assert fit(STANDARDS, weights="1/s^2").statistics["lod"] == approx(wanted)
    by_column = fit({**STANDARDS, "w": 100 * SPREADS**-2}, y="y", x="x", weights="w")
    assert by_column.statistics["lod"] == approx(wanted)


def test_weights_from_replicates():
    theirs = sm.WLS(Y, sm.add_constant(X), SPREADS**-2).fit()
    result = fit(STANDARDS, weights="1/s^2", predict={"x": [3.5]})
    assert [row["std_error"] for row in result.coefficients] == approx(theirs.bse)
    half_way = (SPREADS[8] + SPREADS[12]) / 2
    frame = theirs.get_prediction([[1, 3.5]], weights=half_way**-2).summary_frame()
    assert predicted(result)["pi_high"] == approx(frame.obs_ci_upper.to_numpy())
    with pytest.raises(InputError, match="20 has only one row"):
        fit({"x": X[:-3], "y": Y[:-3]}, weights="1/s^2")


def test_each_way_on_from_a_blank_under_reciprocal_weights_gives_a_fit():
    with pytest.raises(InputError, match="blank") as caught:
        fit(STANDARDS, weights="1/x^2")
    fits = [fit(STANDARDS, **{"weights": "1/x^2", **fix.changes}) for fix in caught.value.fixes]
    assert [len(each.problem.design) for each in fits] == [20, 24, 24]


@pytest.mark.parametrize("readings", [[21.0], [20.5, 21.0, 21.8]])
def test_an_unknown_with_several_readings(readings):
    line, mean, count = stats.linregress(X, Y), np.mean(readings), len(readings)
    variance = np.sum((Y - line.intercept - line.slope * X) ** 2) / (len(X) - 2)

    def variance_at(x):
        return variance * (1 / count + 1 / len(X) + (x - X.mean()) ** 2 / (len(X) * X.var()))

    found, t = inverse(STANDARDS, readings), stats.t.ppf(0.975, len(X) - 2)
    assert (found["x"], found["readings"]) == (approx((mean - line.intercept) / line.slope), count)
    assert found["std_error"] == approx(variance_at(found["x"]) ** 0.5 / line.slope, rel=1e-9)
    for end in (found["low"], found["high"]):
        miss = abs(line.intercept + line.slope * end - mean)
        assert miss == approx(t * variance_at(end) ** 0.5, rel=1e-9)


DOSES = np.repeat(np.geomspace(0.01, 100, 8), 2)
RESPONSE = {"x": DOSES, "y": 1 + 4 / (1 + DOSES) + np.random.default_rng(2).normal(0, 0.05, 16)}


@pytest.mark.parametrize(
    "options", [{"model": "curve", "curve": "4pl"}, {"formula": "log(y) ~ log(x)"}]
)
def test_x_from_y_on_a_curve_ends_where_the_band_leaves_y(options):
    found = inverse(RESPONSE, 2.5, **options)
    at = fit(RESPONSE, predict={"x": [found[key] for key in ("x", "low", "high")]}, **options)
    band = predicted(at)
    assert [band["value"][0], band["pi_low"][1], band["pi_high"][2]] == approx([2.5] * 3, rel=1e-9)


def test_a_saturating_curve_has_no_x_for_some_y_and_no_end_to_some_intervals():
    result = fit(RESPONSE, model="curve", curve="4pl", inverse=[7, 1.08])
    beyond, flat = result.to_dict()["inverse"]
    assert beyond["x"] is None and any("never reaches y = 7" in note for note in result.notes)
    assert flat["low"] < flat["x"] and flat["high"] is None


def test_a_curve_that_turns_back_cannot_be_inverted():
    hump = {"x": X, "y": X * (20 - X) + Y}
    assert not can_invert(fit(hump, degree=2).problem)
    assert can_invert(fit(STANDARDS, degree=2).problem)
    with pytest.raises(InputError, match="only rises or only falls"):
        fit(hump, degree=2, inverse=50)


def test_x_from_y_under_huber_says_why_it_has_no_interval():
    data = {"x": [0, 1, 2, 3, 4], "y": [1, 3, 2, 5, 4], "w": [1, 2, 1, 2, 1]}
    result = fit(data, y="y", x="x", weights="w", model="huber", inverse=3)
    assert result.to_dict()["inverse"][0]["low"] is None
    assert result.notes == ["x from y has an interval only in least squares and logistic fits."]
