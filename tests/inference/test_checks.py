"""The assumption checks against R, and the notes on violations that matter."""

import json
import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import special, stats
from statsmodels.stats.diagnostic import het_breuschpagan

from linreg_gui import fit
from linreg_gui.cli import main
from linreg_gui.core import passes
from linreg_gui.inference import violations
from linreg_gui.inference.penalty_path import penalty_path
from linreg_gui.study.actions.opening import open_source


def generated(seed, rows):
    """Mildly curved, autocorrelated data, from a Park–Miller generator that R can repeat."""
    state, draws = seed * 7919, []
    for _ in range(3 * rows):
        state = state * 16807 % 2147483647
        draws.append(state / 2147483647)
    a, b, e = np.reshape(draws, (3, rows))
    b, e, g = special.ndtri(b), special.ndtri(e), np.resize(["p", "q", "q"], rows)
    y = a + b + 0.1 * b**2 + (g == "p") + (e + 0.2 * np.r_[0, e[:-1]]) * (1 + a / 2)
    return {"a": a, "b": b, "g": g, "y": y}


# From R: the statistic and p of bptest, dwtest, shapiro.test, and anova with a² and with b².
# fmt: off
FROM_R = {
    (11, 8): [0.76723024, 0.85728798, 1.6072454, 0.2268528, 0.96250078, 0.83355836,
              1.5717506, 0.29875755, 0.0094369059, 0.92873847],
    (22, 30): [0.126131, 0.98852699, 1.2942741, 0.030115664, 0.97579801, 0.70623641,
               3.1749479, 0.086928091, 0.039767978, 0.84354803],
    (33, 99): [4.8463802, 0.1833978, 1.5346538, 0.010672855, 0.99302435, 0.89286601,
               0.24665456, 0.6206001, 5.5033615, 0.02108144],
    (44, 100): [1.608621, 0.65743664, 1.7173279, 0.086178427, 0.98871557, 0.56236401,
                0.084341641, 0.77213077, 12.505413, 0.00062935668],
    (55, 600): [14.520879, 0.002275434, 1.6776612, 4.2255195e-05, 0.99794762, 0.69108341,
                0.70017626, 0.40306041, 2.8195161, 0.093649483],
}
# fmt: on


def numbers(result):
    return [row[key] for row in result.checks for key in ("statistic", "p_value")]


def by_name(result):
    return {row["term"] or row["name"]: row for row in result.checks}


@pytest.mark.parametrize("case", FROM_R)
@pytest.mark.parametrize("formula", ["y ~ a + b + g", "y ~ 0 + g + a + b + I(a + b > 99)"])
def test_the_four_tests_match_r(case, formula):
    result = fit(generated(*case), formula=formula)
    assert numbers(result) == approx(FROM_R[case], rel=1e-6)
    assert list(by_name(result)) == ["breusch_pagan", "durbin_watson", "shapiro_wilk", "a", "b"]


def test_blocks_of_rows_change_nothing(monkeypatch):
    monkeypatch.setattr(
        passes,
        "blocks",
        lambda rows, width: [slice(at, min(at + 70, rows)) for at in range(0, rows, 70)],
    )
    result = fit(generated(55, 600), formula="y ~ a + b + g")
    assert numbers(result) == approx(FROM_R[55, 600], rel=1e-6)


def test_weights_robust_errors_and_logistic_fits_match_r():
    data = generated(55, 600)
    weighted = by_name(fit(data, formula="y ~ a + b", weights="1/(1 + a)"))
    assert weighted["breusch_pagan"]["statistic"] == approx(0.49036214168)
    assert weighted["durbin_watson"]["p_value"] == approx(0.040383896814)
    robust = by_name(fit(data, formula="y ~ a + b", robust=True))  # waldtest with vcovHC
    assert robust["b"]["statistic"] == approx(2.08952, abs=1e-5)
    logistic = by_name(
        fit(data | {"y": 1 * (data["y"] > 1)}, formula="y ~ a + b", model="logistic")
    )
    assert (list(logistic), logistic["b"]["statistic"]) == (["a", "b"], approx(2.45232438, 1e-3))


@pytest.mark.parametrize("rows", [5, 6, 11, 12, 5000])
def test_shapiro_wilk_matches_scipy(rows):
    x, y = np.random.default_rng(rows).standard_t(30, (2, rows))
    row = by_name(fit({"x": x, "y": y}))["shapiro_wilk"]
    expected = stats.shapiro(y - np.polyval(np.polyfit(x, y, 1), x))
    assert (row["statistic"], row["p_value"]) == approx(tuple(expected), rel=1e-4)


def test_lake_huron_warns_unasked_until_newey_west_errors_are_chosen(reference):
    path = reference / "files/lakehuron.csv"
    result = fit(path, formula="value ~ time")
    assert "Durbin–Watson 0.44" in result.notes[0] and "checks" not in result.to_dict()
    row = by_name(result)["durbin_watson"]
    assert (row["statistic"], row["p_value"]) == approx((0.43949, 1.0193762e-22), rel=1e-5, abs=0)
    fixed = fit(path, formula="value ~ time", checks=True, **result.remarks[0].fixes[0].changes)
    assert "autocorrelated" not in " ".join(fixed.notes) and "allowed for" in str(fixed)


def test_the_command_reports_engels_unequal_variances(reference, capsys, tmp_path):
    command = [
        "fit",
        str(reference / "files/engel.csv"),
        "--formula",
        "foodexp ~ income",
        "--checks",
    ]
    main([*command, "--json"])
    report = json.loads(capsys.readouterr().out)
    assert report["checks"][0]["statistic"] == approx(109.263, abs=1e-3)
    assert "heteroscedasticity" in report["notes"][0]
    main(command)
    assert "Breusch–Pagan" in (text := capsys.readouterr().out) and "--robust" in text
    main([*command, "-o", str(tmp_path / "report.html")])
    assert "Breusch–Pagan" in (tmp_path / "report.html").read_text("utf-8")


def symptoms(rows):
    random = np.random.default_rng(2)
    x, e = random.uniform(1, 5, rows), random.normal(size=rows)
    series = np.convolve(e, np.ones(6), "same")
    return {
        "": {"x": x, "y": x + e},
        "autocorrelated": {"x": np.sort(x), "y": np.sort(x) + series},
        "not constant": {"x": x**3, "y": 900 + x**3 * (3 + e)},
        "curved": {"x": x, "y": x**2 + e},
        "not normal": {"x": x, "y": 50 + x + np.where(np.arange(rows) % 25, e, 9 * e)},
    }


@pytest.mark.parametrize("symptom", symptoms(9))
def test_each_violation_is_named_and_its_first_fix_removes_it(symptom):
    data = symptoms(400)[symptom]
    notes = fit(data, formula="y ~ x").remarks
    assert bool(notes) == bool(symptom)
    if notes:
        assert symptom in str(notes[0])
        after = fit(data, **{"formula": "y ~ x", **notes[0].fixes[0].changes})
        assert symptom not in " ".join(after.notes)


@pytest.mark.parametrize("symptom", ["autocorrelated", "not constant", "curved"])
def test_the_screening_of_many_rows_finds_the_same_violations(symptom):
    result = fit(symptoms(25_000)[symptom], formula="y ~ x")
    assert symptom in result.notes[0]
    assert result.notes == fit(symptoms(25_000)[symptom], formula="y ~ x", checks=True).notes


def test_a_small_p_value_alone_makes_no_note():
    random = np.random.default_rng(0)
    x, e = random.uniform(size=15_000), random.normal(size=15_000)
    result = fit({"x": x, "y": x**2 + e * (1 + x / 4)}, checks=True, y="y")
    rows = by_name(result)
    assert max(rows["breusch_pagan"]["p_value"], rows["x"]["p_value"]) < 1e-6
    assert result.notes == [] and str(result).count("minor") >= 2


def test_autocorrelation_makes_no_note_in_rows_that_are_not_a_series():
    data = symptoms(400)["autocorrelated"] | {"x": symptoms(400)[""]["x"]}
    result = fit(data, formula="y ~ x", checks=True)
    assert result.notes == [] and "not a series" in str(result)
    dated = data | {"day": np.datetime64("2020-01-01") + np.arange(400).astype("m8[D]")}
    assert "along “day”" in fit(dated, formula="y ~ x").notes[0]


def test_reading_only_coefficients_runs_no_check(monkeypatch):
    monkeypatch.setattr(violations, "check_obstacle", None)
    assert fit(symptoms(400)["curved"], y="y").coefficients[1]["std_error"] > 0


@pytest.mark.parametrize("options", [{"ridge": 1}, {"model": "huber"}, {"model": "local"}])
def test_a_model_without_tests_has_an_empty_table(options):
    assert fit(symptoms(60)[""], y="y", checks=True, **options).to_dict()["checks"] == []


@pytest.mark.parametrize(
    ("name", "formula"),
    [("penguins", "body_mass_g ~ flipper_length_mm"), ("engel", "foodexp ~ income")],
)
def test_ties_in_observed_data_are_not_replicates(reference, name, formula):
    result = fit(reference / f"files/{name}.csv", formula=formula)
    assert result.statistics["lack_of_fit_p"] < 0.05
    assert "replicates" not in " ".join(result.notes)


def test_sensitivity_and_specificity_follow_the_threshold():
    data = {"x": [1, 2, 3, 4, 5, 6, 7], "y": [0, 0, 1, 0, 1, 1, 1]}
    for threshold, expected in [(0.5, (3 / 4, 2 / 3)), (0.2, (1, 2 / 3))]:
        figures = fit(data, model="logistic", threshold=threshold).statistics
        assert (figures["sensitivity"], figures["specificity"]) == approx(expected)


def test_the_one_standard_error_rule_matches_its_definition():
    """Under leave-one-out, each row is a fold."""
    random = np.random.default_rng(3)
    x = random.normal(size=(40, 6))
    y = x[:, 0] + x[:, 1] + random.normal(size=40)
    data = {f"x{n}": column for n, column in enumerate(x.T)} | {"y": y}
    result = fit(data, y="y", ridge="1se", ridge_scale="raw")
    grid, terms = penalty_path(result.problem, "ridge", None, 0).strengths, np.c_[np.ones(40), x]

    def errors(strength):
        hat = terms @ np.linalg.solve(terms.T @ terms + np.diag([0] + [strength] * 6), terms.T)
        return ((y - hat @ y) / (1 - hat.diagonal())) ** 2

    every = np.array([errors(strength) for strength in grid])
    best = every[every.mean(axis=1).argmin()]
    expected = grid[every.mean(axis=1) <= best.mean() + stats.sem(best)].max()
    assert result.settings.ridge == expected > grid[every.mean(axis=1).argmin()]


def panel_data(effect):
    random = np.random.default_rng(3)
    person = np.repeat(random.permutation(60), 6)
    x, shift = random.normal(size=(2, 60))[:, person]
    y = x + effect * shift + random.normal(size=360)
    return {"visit": np.tile(np.arange(6), 60), "person": person, "x": x, "y": y}


@pytest.mark.parametrize("errors", [{}, {"robust": True}])
def test_similar_residuals_within_an_id_suggest_clustered_errors(errors):
    result = fit(panel_data(1), formula="y ~ x", checks=True, **errors)
    assert result.remarks[0].fixes[0].changes == {"cluster": "person"}
    fixed = fit(panel_data(1), formula="y ~ x", cluster="person")
    ratio = fixed.coefficients[1]["std_error"] / result.coefficients[1]["std_error"]
    assert f"up to {ratio:.2g} times" in result.notes[0] and "violated" in str(result)
    assert fixed.notes == fit(panel_data(0), formula="y ~ x", **errors).notes == []


def test_an_id_with_a_missing_value_or_scattered_rows_is_not_suggested():
    data = panel_data(1)
    for person in (np.r_[np.nan, data["person"][1:]], data["person"] % 20):
        assert "Clustered" not in " ".join(fit(data | {"person": person}, formula="y ~ x").notes)


def test_runs_in_a_curves_residuals_are_blamed_on_its_equation_first():
    x = np.linspace(0, 5, 80)
    data = {"x": x, "y": 9 * np.exp(-x) + np.sin(3 * x) / 2}
    assert "equation probably misses" in " ".join(
        fit(data, y="y", model="curve", curve="exponential-decay").notes
    )


def test_unequal_variances_that_affect_only_the_intercepts_error_make_no_note():
    random = np.random.default_rng(0)
    x = random.uniform(size=6000)
    data = {"x": x, "y": x + np.sqrt(x) * random.normal(size=6000)}
    plain, robust = (fit(data, formula="y ~ x", robust=each) for each in (False, True))
    assert robust.coefficients[0]["std_error"] < 0.75 * plain.coefficients[0]["std_error"]
    assert by_name(plain)["breusch_pagan"]["p_value"] < 1e-6 and plain.notes == []


def test_of_nested_ids_the_outer_one_is_suggested():
    data = panel_data(1) | {"pair": np.arange(360) // 2}
    assert fit(data, formula="y ~ x").remarks[0].fixes[0].changes == {"cluster": "person"}


def test_the_check_of_the_variance_needs_few_arrays_of_all_the_rows(monkeypatch):
    monkeypatch.setattr(passes, "BLOCK_CELLS", 0)  # the smallest blocks
    random, rows = np.random.default_rng(0), 400_000
    x = random.normal(size=rows)
    y = 100 + x + random.normal(size=rows) * np.exp(x / 2)
    inference = open_source({"x": x, "y": y}, {"y": "y"}).inference
    tracemalloc.start()
    try:
        (found,) = violations.quick_violations(inference)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 5 * y.nbytes  # the fitted values, residuals, leverages and HC3's residuals

    peer = sm.OLS(y, sm.add_constant(x)).fit()
    statistic = het_breuschpagan(peer.resid, peer.model.exog)[0]
    assert found.checks[0].statistic == approx(statistic, rel=1e-9)
    assert f"up to {peer.HC3_se[1] / peer.bse[1]:.2g} times" in str(found)
    assert [fix.label for fix in found.fixes] == ["Use robust errors", "Model log(y)"]


def test_many_rows_of_leverage_one_are_given_as_the_reason_for_no_robust_errors():
    random = np.random.default_rng(0)
    x = random.normal(size=600)
    levels = [f"only {row}" if row < 25 else "common" for row in range(600)]
    data = {"x": x, "g": levels, "y": x + random.normal(size=600) * np.exp(x / 2)}
    found = violations.violations(open_source(data, {"formula": "y ~ x + g"}).inference)[0]
    assert "heteroscedasticity" in str(found) and "do not exist" in str(found)
    assert not found.fixes


@pytest.mark.parametrize("text", ["y ~ x + z", "log(y) ~ x"])
def test_a_curve_is_offered_only_for_one_predictor_and_a_plain_target(text):
    x, z = np.random.default_rng(0).uniform(-2, 2, (2, 200))
    inference = open_source({"x": x, "z": z, "y": 5 + x**2 + z / 9}, {"formula": text}).inference
    assert [fix.label for fix in violations.violations(inference)[0].fixes] == ["Use a spline in x"]
