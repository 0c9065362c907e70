"""Curves as users fit them. Figures marked R are from `nls`."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

from linreg_gui import fit
from linreg_gui.core.errors import InputError
from linreg_gui.models.curve.gallery import CURVES
from tests.curve.random_curves import random_problem
from tests.samples import predicted


def curve(data, formula=None, **options):
    return fit(data, model="curve", formula=formula, **options)


def column(result, key="estimate"):
    return {row["term"]: row[key] for row in result.coefficients}


def decay(rows=40, seed=0):
    random = np.random.default_rng(seed)
    x = np.linspace(0, 10, rows)
    y = 1 + 4 * np.exp(-0.5 * x) + random.normal(0, 0.1, rows)
    return {"x": x, "w": random.uniform(0.5, 2, rows), "y": y}


DECAY = "y ~ c + a*exp(-k*x)"


def decay_at(x, c, a, k):
    return c + a * np.exp(-k * x)


def slopes_at(x, c, a, k):
    return np.c_[np.ones_like(x), np.exp(-k * x), -a * x * np.exp(-k * x)]


def test_michaelis_menten_agrees_with_r(reference):
    path, rows = reference / "files" / "puromycin.csv", "state == 'treated'"
    result = curve(path, "rate ~ Vm*conc/(K + conc)", where=rows)
    assert column(result) == approx({"Vm": 212.68374, "K": 0.06412128}, rel=1e-7)
    assert column(result, "std_error") == approx({"Vm": 6.947155, "K": 0.008280949}, rel=1e-6)
    ready = curve(path, curve="michaelis-menten", y="rate", x="conc", where=rows)
    assert column(ready) == approx({"Vmax": 212.68374, "Km": 0.06412128}, rel=1e-7)


def test_dose_response_agrees_with_r(reference):
    result = curve(reference / "files" / "dnase.csv", "density ~ d + (a − d)/(1 + (conc/c)^b)")
    assert list(column(result)) == ["d", "a", "c", "b"]
    assert result.raw == approx([2.37724, -0.007897, 4.51499, 0.941107], abs=5e-6)


def test_a_text_column_can_shift_a_parameter(reference):
    formula = "rate ~ (Vm + extra*(state == 'treated'))*conc/(K + conc)"
    result = curve(reference / "files" / "puromycin.csv", formula)
    assert result.raw == approx([166.60410, 42.02597, 0.05797], rel=1e-4)  # R


@pytest.mark.parametrize("rows", [40, 60_000])
def test_weights_errors_and_bands_agree_with_scipy(rows):
    data, new = decay(rows), np.array([0.5, 4, 12])
    tight = {"xtol": 1e-14, "ftol": 1e-14, "jac": slopes_at}
    best, covariance = optimize.curve_fit(
        decay_at, data["x"], data["y"], (1, 4, 0.5), data["w"] ** -0.5, **tight
    )
    result = curve(data, DECAY, weights="w", predict={"x": new, "w": [1, 2, 4]})
    assert result.raw == approx(best, rel=1e-8)
    assert list(column(result, "std_error").values()) == approx(covariance.diagonal() ** 0.5)
    variance = np.einsum("ij,jk,ik->i", slopes_at(new, *best), covariance, slopes_at(new, *best))
    noise = data["w"] @ (data["y"] - decay_at(data["x"], *best)) ** 2 / (rows - 3)
    t, found = stats.t.ppf(0.975, rows - 3), predicted(result)
    assert found["ci_high"] - found["value"] == approx(t * variance**0.5)
    assert found["pi_high"] - found["value"] == approx(t * (variance + noise / [1, 2, 4]) ** 0.5)


@pytest.mark.parametrize("seed", range(40))
def test_random_problems_in_any_units_do_as_well_as_the_truth(seed):
    name, equation, data, true_squares = random_problem(seed)
    way = {"formula": f"y ~ {equation}"} if seed // 10 % 2 else {"curve": name}
    assert fit(data, model="curve", **way).deviance <= true_squares


@pytest.mark.parametrize("name", CURVES)
def test_a_ready_curve_gives_back_its_parameters_under_their_own_names(name):
    peaks = 3 if CURVES[name].peak else 1
    x, y = (ready := CURVES[name].with_peaks(peaks)).picture()
    wanted = {key: each.example for key, each in ready.parameters.items()}
    if name == "sine":
        y, wanted["phase"] = np.sin(2 * np.pi * x / 5 + 1), 1
    assert column(curve({"x": x, "y": y}, curve=name, peaks=peaks)) == approx(wanted, abs=1e-9)


def test_a_ready_curve_counts_from_the_first_year_and_avoids_the_columns_names():
    year = np.arange(2000.0, 2020)
    result = curve(
        {"year": year, "rate": 3 * np.exp(0.6 * (year - 2000))},
        curve="exponential-growth",
        y="rate",
        x="year",
    )
    assert result.problem.equation_text == "initial*exp(rate_*(year - 2000))"
    assert result.raw == approx([3, 0.6])


def test_the_cross_validated_error_leaves_each_row_out():
    def by_scipy(data):
        x, y, w = data["x"], data["y"], data["w"]
        errors = []
        for row in range(len(x)):
            rest = np.arange(len(x)) != row
            best, _ = optimize.curve_fit(decay_at, x[rest], y[rest], (1, 4, 0.5), w[rest] ** -0.5)
            errors.append(y[row] - decay_at(x[row], *best))
        return np.average(np.square(errors), weights=w) ** 0.5

    for rows, close in [(12, 1e-5), (120, 5e-4)]:
        found = curve(decay(rows), DECAY, weights="w").statistics
        assert found["cv_error"] == approx(by_scipy(decay(rows)), rel=close)
        assert found["cv_method"] == "leave-one-out"


def test_one_frequency_among_thousands_is_found():
    hours = np.arange(30_000.0)
    y = np.sin(2 * np.pi * hours / 24 - 1) + np.random.default_rng(0).normal(0, 1, len(hours))
    assert curve({"x": hours, "y": y}, curve="sine").raw == approx([0, 1, 24, -1], abs=0.04)


@pytest.mark.parametrize("seed", range(8))
def test_a_wave_at_whole_years_gets_its_slowest_positive_frequency(seed):
    random, year = np.random.default_rng(seed), np.arange(1990.0, 2020)
    frequency = random.uniform(0.2, 2.5)
    y = np.sin(frequency * year + random.uniform(0, 6)) + random.normal(0, 0.1, len(year))
    a, w, p = curve({"x": year, "y": y}, "y ~ a*sin(w*x + p)").raw
    assert (a, w) == (approx(1, abs=0.1), approx(frequency, abs=0.02)) and abs(p) <= np.pi


def test_a_rare_row_that_bounds_the_domain_is_not_missed_on_large_data():
    random = np.random.default_rng(0)
    x = np.append(random.uniform(2, 10, 80_000), 0.5)
    y = np.log(np.maximum(x - 1, 0.01)) + random.normal(0, 0.1, len(x))
    result = curve({"x": x, "y": y}, "y ~ a*log(x - c)")
    tight = {"bounds": (-9, [9, 0.5]), "xtol": 1e-14, "ftol": 1e-14}
    theirs = optimize.least_squares(lambda at: at[0] * np.log(x - at[1]) - y, (1, 0), **tight)
    assert result.deviance <= 2 * theirs.cost * (1 + 1e-9)


def test_a_held_parameter_keeps_its_value_and_costs_no_degree_of_freedom():
    data = decay()
    result = curve(data, DECAY, fixed={"k": 0.4})
    line = stats.linregress(np.exp(-0.4 * data["x"]), data["y"])
    assert column(result) == approx({"c": line.intercept, "a": line.slope, "k": 0.4})
    assert column(result, "std_error") == approx(
        {"c": line.intercept_stderr, "a": line.stderr, "k": None}
    )
    assert result.statistics["residual_df"] == 38


def test_a_start_chooses_among_the_forms_of_one_curve():
    x = np.linspace(-3, 3, 30)
    data = {"x": x, "y": np.exp(-(x**2) / 2) + np.random.default_rng(0).normal(0, 0.01, 30)}
    formula = "y ~ a*exp(-x^2/(2*s^2))"
    assert column(curve(data, formula))["s"] == approx(1, abs=0.02)
    assert column(curve(data, formula, start={"s": -3}))["s"] == approx(-1, abs=0.02)


def test_parameters_that_cannot_be_told_apart_are_named_and_get_no_errors():
    data = decay()
    result, plain = curve(data, "y ~ c + a*b*exp(-k*x)"), curve(data, DECAY)
    errors = column(plain, "std_error") | {"a": None, "b": None}
    assert column(result, "std_error") == approx(errors)
    (note,) = result.problem.notes
    assert note.names == ("a", "b")
    mended = curve(data, "y ~ c + a*b*exp(-k*x)", **note.fixes[0].changes)
    assert not mended.problem.notes and mended.deviance == approx(plain.deviance)


@pytest.mark.parametrize(
    ("formula", "shape", "names"),
    [
        ("y ~ V*x/(abs(K) + x)", lambda x: x + 0.01 * x**2, {"V", "K"}),
        ("y ~ top/(1 + exp(-k*(x - 5.5)))", lambda x: (x > 5.5) * 1.0, {"k"}),
    ],
)
def test_parameters_that_run_off_to_infinity_are_named(formula, shape, names):
    x = np.arange(1.0, 11)
    y = shape(x) + np.array([0, 1, -1, 0, -1, 1, 0, -1, 1, 0]) * 0.01
    result = curve({"x": x, "y": y}, formula)
    assert not result.converged
    assert set(result.problem.no_optimum.names) == names
    assert set(column(result, "std_error").values()) == {None}
    assert curve({"x": x, "y": y}, formula, **result.diagnosis.fixes[0].changes).converged


@pytest.mark.parametrize("typed", ["Conc", "cnoc", "con", "concc", "CONC"])
def test_a_name_that_is_nearly_a_column_is_queried(typed):
    data = {"conc": [1, 2, 3, 4], "rate": [1, 1.5, 1.8, 1.9]}
    with pytest.raises(InputError, match="Did you mean conc") as caught:
        curve(data, f"rate ~ Vm*conc/(K + {typed})")
    assert caught.value.fixes[0].changes == {"formula": "rate ~ Vm*conc/(K + conc)"}


@pytest.mark.parametrize("name", ["conc0", "conc_half", "c", "K", "rate2"])
def test_usual_names_of_parameters_are_not_queried(name):
    data = {"conc": [1, 2, 3, 4], "rate": [1, 1.5, 1.8, 1.9]}
    assert curve(data, f"rate ~ Vm*conc/({name} + conc)").converged


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs an equation"),
        ({"formula": "y ~ 2*x"}, "nothing to fit"),
        ({"formula": "y ~ a + b"}, "reads no column"),
        ({"formula": "y ~ a*log(x - 20)"}, "value on every row"),
        ({"formula": DECAY, "start": {"q": 1}}, "no parameter “q”"),
        ({"formula": DECAY, "start": [1, 2]}, "needs 3 numbers"),
        ({"formula": DECAY, "fixed": {"a": 1, "c": 1, "k": 1}}, "Every parameter is held"),
        ({"formula": DECAY, "where": "x < 0.3"}, "2 rows cannot determine 3"),
        ({"formula": DECAY, "curve": "sine"}, "one or the other"),
        ({"curve": "gaussian-peak", "x": "x", "peaks": 2}, "goes with gaussian-peaks"),
        ({"curve": "sine", "x": ["x", "w"]}, "exactly one predictor"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        fit(decay(), model="curve", **options)


def test_rows_outside_the_domain_are_named_and_can_be_excluded():
    data = {"x": [-1, 1, 2, 3, 4], "y": [0, 1, 4, 9, 16]}
    with pytest.raises(InputError, match="no value on row 1,") as caught:
        curve(data, curve="power")
    assert curve(data, curve="power", **caught.value.fixes[0].changes).raw == approx([1, 2])


def test_a_curve_is_tested_against_a_smaller_one():
    data = decay()
    large, small = curve(data, DECAY).deviance, curve(data, "y ~ a*exp(-k*x)").deviance
    found = curve(data, DECAY, against="y ~ a*exp(-k*x)").to_dict()["comparison"]
    statistic = (small - large) / (large / 37)
    assert (found["statistic"], found["df"]) == (approx(statistic), 1)
    assert found["p_value"] == approx(stats.f.sf(statistic, 1, 37))
    assert curve(data, DECAY, against="y ~ a/(1 + k*x)").to_dict()["comparison"] is None


def test_held_out_rows_take_no_part():
    data = decay()
    result, kept = curve(data, DECAY, holdout="x > 8"), data["x"] <= 8
    alone = curve({name: values[kept] for name, values in data.items()}, DECAY)
    assert result.raw == approx(alone.raw)
    errors = (data["y"] - decay_at(data["x"], *alone.raw))[~kept]
    assert result.statistics["holdout_error"] == approx(np.mean(errors**2) ** 0.5)


def test_the_exported_function_is_the_fitted_curve():
    result, scope = curve(decay(), DECAY, fixed={"c": 1}), {"np": np}
    exec(result.problem.source(result.scaled), scope)
    x = np.array([0.0, 3.0])
    assert scope["_model"]({"x": x}) == approx(decay_at(x, *result.raw))


def test_a_smaller_curve_takes_the_transformed_target_of_the_larger():
    data = {"x": [0, 1, 2, 3, 4], "y": np.exp([1, 3, 2, 5, 4])}
    found = curve(data, "log(y) ~ a + b*x", against="~ b*x").to_dict()["comparison"]
    assert found["statistic"] == approx((55 - 38**2 / 30 - 3.6) / 1.2)


def test_a_held_out_row_where_the_curve_overflows_raises_no_warning():
    x = np.array([0, 1, 2, 3, 600])
    data = {"x": x, "y": [*np.exp(x[:4]) * [1, 1.01, 0.99, 1], 1]}
    assert curve(data, "y ~ a*exp(b*x)", holdout="x > 9").statistics["holdout_error"] is None
