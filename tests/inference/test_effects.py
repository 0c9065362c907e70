"""Average effects, marginal means, slopes by group, derived quantities and the LD50."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from scipy.optimize import curve_fit

from linreg_gui import InputError, fit
from linreg_gui.cli import main
from linreg_gui.inference.effects.predictors import predictors_of
from linreg_gui.inference.effects.standardised import standardised_coefficients
from linreg_gui.inference.effects.tukey import tukey_critical_value, tukey_p_value
from linreg_gui.presentation.effect_sentences import effect_sentence
from tests.inference.random_effects import random_model

KEYS = "estimate", "std_error", "ci_low", "ci_high", "p_value"

# By seed, the second row of emmeans 1.8.4's emmeans(type = "response"), its pairs, and emtrends.
# The effects of x and g[c], each with its error, are by numerical derivatives of R's predictions.
FROM_R = {
    1: {
        "means": [1.9537126, 0.1190939, 1.719378, 2.1880473],
        "differences": [-0.56914311, 0.16212421, -0.98791318, -0.15037304, 0.0028748802],
        "slopes": [0.50836418, 0.04710202, 0.41568409, 0.60104428, 2.8843076e-23],
        "effects": [0.26982498, 0.025391754, 0.56914311, 0.16212421],
    },
    2: {
        "means": [1.4132932, 0.065078654, 1.2853193, 1.541267],
        "differences": [-0.69638542, 0.12162638, -0.98260415, -0.4101667, 6.4293076e-08],
        "slopes": [0.31136169, 0.026636181, 0.258983, 0.36374038, 4.744712e-27],
        "effects": [0.31136169, 0.026636181, 0.66991063, 0.11440656],
    },
    3: {
        "means": [1.2526794, 0.094898399, 1.0792879, 1.453927],
        "differences": [0.56118106, 0.057708183, 0.44055037, 0.71484264, 1.1644376e-07],
        "slopes": [0.31356194, 0.025542609, 0.26332953, 0.36379436, 3.7523572e-29],
        "effects": [0.2696793, 0.023577832, 0.71999639, 0.10394417],
    },
    4: {
        "means": [0.55721171, 0.06216286, 0.43439057, 0.67341395],
        "differences": [0.77167988, 0.24510387, 0.34123938, 1.7450794, 0.84694008],
        "slopes": [0.32511958, 0.12238889, 0.085241768, 0.56499738, 0.0078968885],
        "effects": [0.046003219, 0.012384064, 0.061881302, 0.072789458],
    },
    5: {
        "means": [1.4001423, 0.11677774, 1.1889906, 1.6487924],
        "differences": [0.75065176, 0.069858364, 0.59102509, 0.95339111, 0.011068219],
        "slopes": [0.19926942, 0.042088086, 0.11677829, 0.28176055, 2.1950894e-06],
        "effects": [0.52437695, 0.045286618, 0.81286488, 0.26090485],
    },
    6: {
        "means": [1.3798643, 0.091604419, 1.2108788, 1.5724327],
        "differences": [0.57135516, 0.055971864, 0.44360444, 0.73589595, 1.5842403e-07],
        "slopes": [0.27878119, 0.032844494, 0.21414815, 0.34341424, 9.6171805e-16],
        "effects": [0.28258542, 0.030957684, 0.91270604, 0.18174347],
    },
    8: {
        "means": [1.30429, 0.066192478, 1.1773522, 1.4377249],
        "differences": [-0.27076567, 0.040924084, -0.36709101, -0.17444033, 4.1435155e-10],
        "slopes": [0.14570404, 0.013897983, 0.1183697, 0.17303837, 1.5424099e-22],
        "effects": [0.25113286, 0.01878146, 0.63633839, 0.097242845],
    },
    16: {
        "means": [None, None, None, None],
        "differences": [-0.42779526, 0.14448556, -0.80093482, -0.054655703, 0.017283974],
        "slopes": [0.28192188, 0.027877568, 0.22707606, 0.33676769, 4.7274828e-21],
        "effects": [0.28192188, 0.027877568, 0.43793764, 0.14730589],
    },
}


def row_with(rows, **labels):
    (found,) = (row for row in rows if labels.items() <= row.items())
    return found


def pair(row):
    return row["estimate"], row["std_error"]


def numbers(rows):
    return np.array([[row.get(key) for key in KEYS] for row in rows], dtype=float)


@pytest.fixture
def data():
    return pd.DataFrame(random_model(0)[0])


@pytest.mark.parametrize("seed", FROM_R)
def test_random_models_match_r(seed):
    data, options = random_model(seed)
    result = fit(data, **options)
    for key in ("means", "differences", "slopes"):
        wanted = np.array(FROM_R[seed][key], dtype=float)
        found = numbers(getattr(result, key))[1, : len(wanted)]
        assert found == approx(wanted, 1e-5, 1e-8, nan_ok=True), key
    effects = [n for term in ("x", "g[c]") for n in pair(row_with(result.effects, term=term))]
    assert effects == approx(FROM_R[seed]["effects"], 1e-5)


def test_real_files_match_r(reference):
    feeds = fit(reference / "files/chickwts.csv", formula="weight ~ feed", means="feed")
    assert pair(feeds.means[0]) == approx((323.58333, 15.833915))
    less = row_with(feeds.differences, level="casein", versus="meatmeal")
    assert (less["estimate"], less["p_value"]) == approx((46.674242, 0.33245842))
    formula = "body_mass_g ~ flipper_length_mm * species"
    slopes = fit(reference / "files/penguins.csv", formula=formula).slopes
    assert [row["estimate"] for row in slopes] == approx([32.831690, 34.573394, 54.622502])
    assert slopes[0]["std_error"] == approx(4.6271837)
    effects = fit(reference / "files/mroz.csv", formula="lfp ~ .", model="logistic").effects
    assert pair(row_with(effects, term="age")) == approx((-0.013050225, 0.0024983233))
    assert pair(row_with(effects, term="wc[yes]")) == approx((0.16422471, 0.044057426))


@pytest.mark.parametrize("means, df", [(3, 1), (3, 4.5), (6, 65), (50, 3), (50, 9e4), (4, np.inf)])
def test_tukeys_adjustment_matches_scipy(means, df):
    t = np.array([0.0, 0.7, 2.9, 5.0])
    wanted = stats.studentized_range.sf(t * 2**0.5, means, df)
    assert tukey_p_value(t, means, df) == approx(wanted, 1e-5, 1e-9)
    critical = tukey_critical_value(0.9, means, df)
    assert stats.studentized_range.sf(critical * 2**0.5, means, df) == approx(0.1, 1e-5)


@pytest.mark.parametrize("df", [1, 7, 300])
def test_tukeys_far_tail_for_two_means_is_the_t_test(df):
    t = np.array([1.0, 8.0, 25.0])
    assert tukey_p_value(t, 2, df) == approx(2 * stats.t.sf(t, df), rel=1e-6, abs=0)


def test_softmax_effects_match_statsmodels(data):
    data["y"] = np.digitize(data.y, [1, 2])
    result = fit(data, formula="y ~ x + z", model="softmax")
    theirs = smf.mnlogit("y ~ x + z", data).fit(disp=False, tol=1e-12).get_margeff()
    wanted = np.column_stack((theirs.margeff.T.ravel(), theirs.margeff_se.T.ravel()))
    assert numbers(result.effects)[:, :2] == approx(wanted, 1e-6)


def test_softmax_slopes_in_a_full_interaction_are_each_groups_own(data):
    data["y"] = np.digitize(data.y, [1, 2])
    slopes = fit(data, formula="y ~ x * h", model="softmax").slopes
    own = smf.mnlogit("y ~ x", data[data.h == "q"]).fit(disp=False, tol=1e-12)
    theirs = own.get_margeff(at="mean", atexog={1: data.x.mean()})
    wanted = np.column_stack((theirs.margeff[0], theirs.margeff_se[0]))
    assert numbers(slopes[1::2])[:, :2] == approx(wanted, 1e-6)


def test_trials_count_as_their_rows(data):
    data["n"] = np.arange(len(data)) % 4 + 1
    data["k"] = np.minimum(data.y.round(), data.n)
    rows = data.loc[data.index.repeat(data.n)]
    rows = rows.assign(k=1.0 * (rows.groupby(level=0).cumcount() < rows.k))
    options = {"formula": "k ~ x * g + z", "model": "logistic"}
    grouped, single = fit(data, trials="n", **options), fit(rows, **options)
    for key in ("effects", "means", "slopes", "differences"):
        assert numbers(getattr(grouped, key)) == approx(numbers(getattr(single, key)), nan_ok=True)


def test_a_curve_that_is_linear_has_the_linear_models_estimates(data):
    curve = fit(data, model="curve", formula="y ~ a + b*x + c*log(z) + d*x*(h == 'q')")
    linear = fit(data, formula="y ~ x + log(z) + I(x*(h == 'q'))")
    for key in ("effects", "means", "slopes"):
        assert len(rows := getattr(linear, key)) > 1
        assert numbers(getattr(curve, key)) == approx(numbers(rows), 1e-6, nan_ok=True)


DOSE_RESPONSES = [
    {"y": "y", "curve": "4pl"},
    {"formula": "y ~ a + b/(1 + exp(h*(log(dose) - c)))", "start": {"h": 1, "c": 3}},
    {"formula": "y ~ a + b/(1 + (c/dose)^h)", "start": {"h": 1, "c": 30}},
]


def dose_response(hill, options):
    dose = np.repeat([0.0, 1, 3, 10, 25, 30, 35, 100, 300, 1000], 2)
    y = 5 + 95 / (1 + (dose / 30) ** hill) + np.tile([-0.5, 0.5], 10)
    return dose, fit({"dose": dose, "y": y}, model="curve", effects=True, **options)


@pytest.mark.parametrize("options", DOSE_RESPONSES)
@pytest.mark.parametrize("hill", [1.0001, 1.001, 1.01, 1.05, 1.3, 2, 9])
def test_a_hill_slope_above_one_is_flat_at_a_dose_of_zero(hill, options):
    dose, result = dose_response(hill, options)

    def curve(x, plateau, height, ec50, hill):
        return plateau + height / (1 + (x / ec50) ** hill)

    def mean_slope(plateau, height, ec50, hill):
        power = (dose[dose > 0] / ec50) ** hill
        return np.sum(-height * hill * power / dose[dose > 0] / (1 + power) ** 2) / len(dose)

    true = np.array([5, 95, 30, hill])
    _, covariance = curve_fit(curve, dose, result.problem.design.y, true)
    gradient = np.array([mean_slope(*(true + 1e-20j * unit)).imag / 1e-20 for unit in np.eye(4)])
    estimate, error = pair(result.effects[0])
    assert estimate == approx(mean_slope(*true), rel=1e-6)
    assert error == approx((gradient @ covariance @ gradient) ** 0.5, rel=1e-4)


@pytest.mark.parametrize("hill", [1 - 1e-6, 1 + 1e-6])
def test_a_slope_at_zero_that_rounding_errors_would_spoil_is_absent(hill):
    _, result = dose_response(hill, DOSE_RESPONSES[0] | {"fixed": {"hill": hill}})
    assert result.effects[0]["estimate"] is None


@pytest.mark.parametrize("options", DOSE_RESPONSES)
@pytest.mark.parametrize("hill", [0.5, 0.97, 0.999, 0.9999])
def test_a_hill_slope_below_one_has_no_average_slope_with_a_dose_of_zero(hill, options):
    _, result = dose_response(hill, options)
    assert result.effects[0]["estimate"] is None
    assert any("is infinite on some rows" in note for note in result.notes)


def test_a_hill_slope_held_at_one_has_a_finite_slope_at_a_dose_of_zero():
    dose, result = dose_response(1, DOSE_RESPONSES[0] | {"fixed": {"hill": 1}})
    assert result.effects[0]["estimate"] == approx(np.mean(-95 * 30 / (30 + dose) ** 2))


@pytest.mark.parametrize("power", [0.5, 1.5])
def test_the_slope_of_a_power_whose_base_is_zero_at_another_x(power):
    x = np.repeat(np.arange(1.0, 9), 2)
    data = {"x": x, "y": 3 * (x - 1) ** power + np.tile([-0.1, 0.1], 8)}
    result = fit(data, model="curve", formula="y ~ a*(x - 1)^b", effects=True)
    expected = approx(np.mean(4.5 * (x - 1) ** 0.5)) if power > 1 else None
    assert result.effects[0]["estimate"] == expected


def test_a_power_of_x_adds_nothing_to_the_slope_at_zero_or_to_its_error():
    x = np.arange(12.0)
    y = 1 + 2 * x + 3 * x**1.2 + np.random.default_rng(0).normal(0, 0.01, 12)
    curve = fit({"x": x, "y": y}, model="curve", formula="y ~ a + b*x + c*x^1.2", effects=True)
    line = smf.ols("y ~ x + I(x**1.2)", pd.DataFrame({"x": x, "y": y})).fit()
    expected = line.t_test([0, 1, np.mean(1.2 * x**0.2)])
    assert numbers(curve.effects)[0, :2] == approx([expected.effect[0], expected.sd.item()], 1e-6)


def test_step_functions_have_the_effect_of_their_steps(data):
    result = fit(data, formula="y ~ cut(x, c(4, 6)) + I(z > 5)")
    assert [row["term"] for row in result.effects] == [r["term"] for r in result.coefficients[1:]]
    assert numbers(result.effects) == approx(numbers(result.coefficients[1:]))


def test_a_nested_category_is_averaged_within_its_own_level(data):
    data["cask"] = data.g + np.where(data.g == "a", "p", data.h)
    result = fit(data, formula="y ~ g/cask", means="g")
    wanted = data.groupby(["g", "cask"]).y.mean().groupby("g").mean()
    assert numbers(result.means)[:, 0] == approx(wanted.to_numpy())


def test_an_empty_cell_is_not_estimable_and_a_penalty_has_no_errors(data):
    data.loc[data.g == "b", "h"] = "p"
    result = fit(data, formula="y ~ g * h", means="g")
    assert [row["level"] for row in result.means if row["estimate"] is None] == ["b"]
    assert any("1 mean is not estimable" in note for note in result.notes)
    ridge = fit(data, formula="y ~ g * h + x", ridge=2)
    for rows in (ridge.effects, ridge.means, ridge.differences):
        assert np.isfinite(numbers(rows)[:, 0]).all()
        assert np.isnan(numbers(rows)[:, 1:]).all()


def test_many_levels_have_means_but_no_differences(data):
    data["g"] = [f"g{row % 101}" for row in range(len(data))]
    result = fit(data, formula="y ~ x + g", means="g", effects=True)
    assert (len(result.means), result.differences, len(result.effects)) == (101, [], 1)
    assert "5,050 pairwise differences" in (notes := " ".join(result.notes))
    assert "no average effects of “g”" in notes


def test_derived_quantities_follow_the_delta_method_and_the_chosen_errors(data):
    derive = {"top": "-x/(2*x^2)", "gap": "g[c] - `g[b]`", "ratio": "exp(g[c])"}
    result = fit(data, formula="y ~ poly(x, 2) + g", robust=True, derive=derive)
    theirs = smf.ols("y ~ x + I(x**2) + g", data).fit(cov_type="HC3", use_t=True)
    names = ["x", "I(x ** 2)"]
    (b, c), covariance = theirs.params[names], theirs.cov_params().loc[names, names]
    gradient = np.array([-1 / (2 * c), b / (2 * c**2)])
    top, gap, ratio = result.derived
    assert pair(top) == approx((-b / (2 * c), (gradient @ covariance @ gradient) ** 0.5))
    test = theirs.t_test("g[T.c] - g[T.b]")
    assert [gap["ci_low"], gap["ci_high"]] == approx(test.conf_int()[0])
    assert [ratio["ci_low"], ratio["ci_high"]] == approx(
        np.exp(theirs.conf_int().loc["g[T.c]"].values)
    )


def test_a_derived_interval_does_not_cross_a_pole_or_a_turning_point():
    data = {"x": [1, 2, 3, 4, 5], "y": [1, 3, 1, 4, 2]}
    result = fit(data, derive={"inverse": "1/x", "square": "x*x", "none": "log(-x)"})
    slope, (inverse, square, none) = result.coefficients[1], result.derived
    assert slope["ci_low"] < 0 < slope["estimate"]
    assert (inverse["ci_low"], inverse["ci_high"]) == (approx(1 / slope["ci_high"]), None)
    assert square["ci_low"] + square["ci_high"] == approx(2 * square["estimate"])
    assert none["estimate"] is None
    assert len([note for note in result.notes if "“inverse”" in note or "“none”" in note]) == 2


@pytest.mark.parametrize("held", [{"fixed": {"a": 0.5}}, {"bounds": {"a": (0.5, None)}}], ids=str)
def test_a_held_parameter_is_a_constant_in_a_derived_quantity(data, held):
    options = {"model": "curve", "formula": "y ~ a*exp(k*x)", **held}
    result = fit(data, derive={"slope": "a*k"}, **options)
    assert numbers(result.derived)[0, :4] == approx(numbers(result.coefficients)[1, :4] / 2)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"means": "x"}, "is a number in this model"),
        ({"means": "w"}, "not a predictor"),
        ({"means": ["g", "g"]}, "its own group"),
        ({"slopes": ["g", "x"]}, "has no slope"),
        ({"slopes": "x"}, "a numeric predictor and a category"),
        ({"derive": {"q": "intercep"}}, "Did you mean intercept"),
        ({"derive": {"q": "g[zz]"}}, "The coefficients are"),
        ({"derive": {"q": "mean(x)"}}, "only arithmetic"),
        ({"derive": {"q": "2"}}, "uses no coefficient"),
    ],
)
def test_bad_requests_are_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        fit(data, formula="y ~ x + g", **options)


def test_a_request_that_a_new_formula_outdates_becomes_a_note_with_a_fix(data, tmp_path):
    fit(data, formula="y ~ x + g", means="g").save(path := tmp_path / "study.linreg")
    result = fit(path, formula="y ~ x")
    (note,) = (note for note in result.remarks if "“g” is not a predictor" in str(note))
    assert (result.means, note.fixes[0].changes) == ([], {"means": None})


def test_a_fit_with_more_terms_than_rows_has_effects_and_derived_quantities():
    columns = np.random.default_rng(0).normal(size=(2101, 20))
    data = {f"x{i}": column for i, column in enumerate(columns)}
    result = fit(data, y="x0", x=list(data)[1:], ridge=5, derive={"gap": "x1 - x2"})
    assert result.derived[0]["estimate"] == approx(result.raw[1] - result.raw[2])
    assert numbers(result.effects)[:, 0] == approx(result.raw[1:1001])


def test_standardised_coefficients_are_those_of_standardised_columns(data):
    result = fit(data, formula="y ~ x + z")
    found = standardised_coefficients(result.inference, result.problem)
    scaled = data[["x", "y", "z"]].apply(stats.zscore)
    theirs = smf.ols("y ~ x + z", scaled).fit()
    assert found.value[1:] == approx(theirs.params.values[1:])
    assert found.std_error[1:] == approx(theirs.bse.values[1:])


def test_ld50_matches_dose_p_and_fiellers_interval():
    doses = {"conc": [1, 2, 4, 8], "dead": [2, 6, 13, 18], "total": [20] * 4}
    options = {"formula": "dead ~ log(conc)", "model": "logistic", "trials": "total"}
    result = fit(doses, inverse=0.5, derive={"ld50": "exp(-intercept/log(conc))"}, **options)
    (found,) = result.inverse
    assert found["x"] == approx(2.9387, 1e-5)  # MASS::dose.p
    assert (found["x"], found["std_error"]) == approx(pair(result.derived[0]))
    band = result.predict({"conc": [found["low"], found["high"]]})
    assert (band["ci_high"][0], band["ci_low"][1]) == approx((0.5, 0.5))
    with pytest.raises(InputError, match="between 0 and 1"):
        fit(doses, inverse=50, **options)


def test_the_command_prints_and_writes_what_was_asked_for(data, tmp_path, capsys):
    data.to_csv(source := tmp_path / "data.csv", index=False)
    command = ["fit", str(source), "--formula", "log(y) ~ x * g"]
    main([*command, "--json"])
    keys = {"effects", "means", "slopes", "differences", "derived"}
    assert keys.isdisjoint(json.loads(capsys.readouterr().out))
    command += ["--effects", "--means", "g", "--slopes", "x", "g", "--derive", "twice=2*x"]
    main([*command, "--json", "-o", str(sheet := tmp_path / "out.csv"), "--table", "differences"])
    found = json.loads(capsys.readouterr().out)
    assert keys <= found.keys()
    assert pd.read_csv(sheet).estimate.tolist() == approx(numbers(found["differences"])[:, 0])
    for suffix in ("txt", "tex", "html"):
        main([*command, "-o", str(path := tmp_path / f"out.{suffix}")])
        text = path.read_text(encoding="utf-8")
        for title in (
            "Average effects on median y",
            "Pairwise ratios",
            "Slopes of log(y)",
            "twice",
        ):
            assert title in text


def test_sentences_state_the_effect():
    data = {"x": [0, 1, 2, 0, 1, 2], "g": list("aaabbb"), "y": [9.1, 6.8, 5.1, 11.9, 10.2, 7.9]}
    result = fit(data, formula="y ~ x + g")
    x, g = (effect_sentence(result, e) for e in predictors_of(result.problem.design).values())
    assert x == "On average, y is 2 lower for each extra unit of x (95% CI 1.68 to 2.32)."
    assert g.startswith("On average, y is 3 higher when g is b than when it is a (95% CI 2.48")


def test_a_slope_by_group_includes_a_ratio_with_another_number():
    random = np.random.default_rng(0)
    a, w, g = random.normal(size=40), random.uniform(1, 2, 40), np.tile(["p", "q"], 20)
    y = 2 * a + 3 * a * (g == "q") + 5 * a / w
    result = fit({"a": a, "w": w, "g": g, "y": y}, formula="y ~ a*g + I(a/w)", slopes=["a", "g"])
    assert [row["estimate"] for row in result.slopes] == approx(np.array([2, 5]) + 5 / w.mean())


def test_the_json_and_the_report_have_the_standardised_coefficients(data, tmp_path):
    result = fit(data, formula="y ~ x + z", level=0.9)
    theirs = smf.ols("y ~ x + z", data[["x", "y", "z"]].apply(stats.zscore)).fit()
    rows = result.to_dict()["standardised"]
    assert [row["term"] for row in rows] == ["x", "z"]
    ends = [[row["ci_low"], row["ci_high"]] for row in rows]
    assert ends == approx(theirs.conf_int(0.1).values[1:])
    result.save(tmp_path / "report.html")
    assert "Standardised coefficients" in (tmp_path / "report.html").read_text("utf-8")


def sentence_on(name, data, formula):
    result = fit(data, formula=formula)
    return effect_sentence(result, predictors_of(result.problem.design)[name])


def test_a_sentence_says_when_its_slope_varies_or_a_level_is_left_out(data):
    assert sentence_on("x", data, "y ~ spline(x, 3) + z").endswith("so this varies with x.")
    assert "varies" not in sentence_on("z", data, "y ~ spline(x, 3) + z")
    cells = {"g": list("aaaabbbbcc"), "h": list("ppqqppqqpp"), "y": [1, 2, 1, 2, 8, 9, 8, 9, 0, 1]}
    sentence = sentence_on("g", cells, "y ~ g * h")
    assert sentence.startswith("Among the levels of g that are estimable")
    assert "lowest for a (1.5), and the two differ at the 5% level" in sentence


def test_a_sentence_calls_a_0_1_columns_slope_a_difference_only_where_it_is_one():
    data = {"u": [0, 0, 0, 1, 1, 1], "y": [1, 2, 3, 6, 7, 8]}
    assert "y is 5 higher when u is 1 than when it is 0" in sentence_on("u", data, "y ~ u")
    assert sentence_on("u", data, "log(y) ~ u").endswith("make u a category.")


@pytest.mark.parametrize("logarithm", ["log", "log2", "log10"])
def test_a_ratio_and_its_error_do_not_depend_on_the_logarithms_base(data, logarithm):
    theirs = smf.ols("np.log(y) ~ h + x", data).fit()
    ratio = np.exp(-theirs.params["h[T.q]"])
    (row,) = fit(data, formula=f"{logarithm}(y) ~ h + x", means=["h"]).differences
    assert (row["estimate"], row["std_error"]) == approx((ratio, ratio * theirs.bse["h[T.q]"]))
