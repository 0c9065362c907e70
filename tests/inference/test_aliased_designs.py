"""Empty cells, nesting and overlap. Expected values are from R 4 with car, or from arithmetic."""

import runpy

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from sklearn.linear_model import ElasticNet, Ridge
from statsmodels.genmod.families import Binomial

from linreg_gui import fit
from linreg_gui.charts.diagnostics.penalty_path import path_of
from linreg_gui.charts.diagnostics.validation import validation_chart
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.inference.quantity import Quantity
from tests.charts.scenes import legend, scene_of
from tests.design.designs import mixed
from tests.samples import column, predicted

TRIAL = {
    "arm": ["control"] * 2 + ["A"] * 4 + ["B"] * 4,
    "dose": ["none"] * 2 + ["low", "low", "high", "high"] * 2,
    "y": [9, 11, 14, 16, 17, 19, 15, 17, 22, 24],
}
BASELINES = [{}, {"arm": "control", "dose": "none"}, {"arm": "B", "dose": "low"}]


def by_term(result):
    return {row["term"]: (row["df"], row["statistic"]) for row in result.term_tests}


@pytest.mark.parametrize("baseline", BASELINES)
def test_overlapping_categories_are_tested_by_rank(baseline):
    crossed = fit(TRIAL, formula="y ~ arm*dose", baseline=baseline)
    assert by_term(crossed)["arm"] == (1, approx(9))
    assert crossed.term_tests[0]["p_value"] == approx(0.0301, abs=5e-5)
    for right in "arm + dose", "dose + arm", "0 + arm + dose", "0 + dose + arm":
        found = by_term(fit(TRIAL, formula=f"y ~ {right}", baseline=baseline))
        assert found == {"arm": (1, approx(6)), "dose": (1, approx(50 / 3))}


@pytest.mark.parametrize("right", ["C(cyl)*C(gear)", "C(gear)*C(cyl)", "0 + C(cyl):C(gear)"])
def test_an_empty_cell_has_no_prediction(right, reference, tmp_path):
    new = {"cyl": [8, 8], "gear": [4, 5], "mpg": [0, 16.4]}
    result = fit(reference / "files" / "mtcars.csv", formula=f"mpg ~ {right}", predict=new)
    empty, filled = result.predictions
    assert {empty[key] for key in ("value", "ci_low", "pi_high")} == {None}
    assert filled["value"] == approx(15.4)
    assert any("1 row is not estimable" in note for note in result.notes)
    assert (result.prediction_score["rows"], result.prediction_score["error"]) == (1, approx(1))
    result.save(tmp_path / "model.py")
    exported = runpy.run_path(str(tmp_path / "model.py"))["predict"]
    assert exported(new) == approx([np.nan, 15.4], nan_ok=True)


def test_held_out_rows_in_an_empty_cell_are_not_scored():
    data = TRIAL | {"late": [1, 0, 0, 0, 0, 0, 0, 0, 1, 1]}
    result = fit(data, formula="y ~ arm*dose", holdout="late == 1")
    assert result.statistics["holdout_rows"] == 1
    assert result.statistics["holdout_error"] == approx(2)
    assert any(note.startswith("2 held-out rows cannot be scored") for note in result.notes)


def test_a_chart_leaves_out_empty_cells_and_says_so():
    figure = fit_chart(scene_of(TRIAL, formula="y ~ arm*dose", answer=True))
    heights = np.concatenate([m.y for name, m in figure.marks.items() if name.startswith("mean")])
    assert set(heights[np.isfinite(heights)].round(9)) == {10, 15, 16, 18, 23}
    assert "not estimable" in str(legend(figure))


def test_collinear_numbers_are_estimable_only_together():
    data = mixed(40)
    data["twice"] = 2 * data["a"] + 1
    new = {"a": [100, 6], "twice": [201, 13.01]}
    wanted = np.polyval(np.polyfit(data["a"], data["y"], 1), 100)
    found = predicted(fit(data, formula="y ~ a + twice", predict=new))["value"]
    assert found == approx([wanted, np.nan], nan_ok=True)
    assert fit_chart(scene_of(data, formula="y ~ a + twice")).title == "Observed against fitted"


def test_nested_categories_may_have_more_terms_than_rows(reference):
    result = fit(reference / "files" / "pastes.csv", formula="strength ~ batch/sample")
    assert sum(value is not None for value in column(result, "estimate")) == 30
    assert result.statistics["residual_df"] == 30
    assert by_term(result) == {
        "batch": (9, approx(40.54452)),
        "batch:sample": (20, approx(25.87807)),
    }


def test_a_large_fit_has_likelihood_ratio_tests():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(0, 2, 300_000) for name in "abcdef"})
    frame["rare"] = 1 * (frame.index < 60)
    frame["y"] = np.where(frame.rare, frame.index > 0, random.random(len(frame)) < 0.05) * 1
    test = fit(frame, y="y", x=[*"abcdef", "rare"], model="logistic").term_tests[-1]
    cells = frame.value_counts().reset_index()
    full, small = (
        smf.glm(f"y ~ a+b+c+d+e+f{x}", cells, family=Binomial(), freq_weights=cells["count"]).fit()
        for x in ("+rare", "")
    )
    assert test["statistic"] == approx(small.deviance - full.deviance)


def test_strong_effects_in_a_large_fit_have_three_digits_of_the_likelihood_ratio():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({name: random.integers(0, 4, 160_000) for name in "abc"})
    frame["y"] = 1 * (frame.a - 0.05 * frame.b - 2 > random.logistic(size=len(frame)))
    cells = frame.value_counts().reset_index()
    full, *smaller = (
        smf.glm(f"y ~ {x}", cells, family=Binomial(), freq_weights=cells["count"]).fit().deviance
        for x in ("a+b+c", "b+c", "a+c", "a+b")
    )
    found = column(fit(frame, formula="y ~ a+b+c", model="logistic"), "statistic", "term_tests")
    assert found == approx(np.array(smaller) - full, 2e-4)


def test_vifs_come_from_the_correlations_of_the_coefficients(reference):
    formula = "default ~ student + balance + income"
    result = fit(reference / "files" / "Default.csv", formula=formula, model="logistic")
    assert column(result, "vif")[1:] == approx([2.7612, 1.0769, 2.6746], abs=5e-5)


@pytest.mark.parametrize(
    ("target", "model", "wanted"),
    [
        ("mpg", "linear", [5.10581137, 2.580876517, 3.496014266]),
        ("carb", "poisson", [4.715274295, 2.189310127, 2.986113234]),
    ],
)
def test_a_category_has_one_generalised_vif(target, model, wanted, reference):
    path, formula = reference / "files" / "mtcars.csv", f"{target} ~ C(cyl) + wt + hp"
    result = fit(path, formula=formula, model=model, baseline={"cyl": 6})
    assert column(result, "gvif", "term_tests") == approx(wanted, 1e-5)


@pytest.mark.parametrize(
    ("penalty", "theirs"),
    [({"ridge": 30}, Ridge(30)), ({"lasso": 6}, ElasticNet(0.1, l1_ratio=1, tol=1e-12))],
)
def test_a_penalty_acts_on_every_level(penalty, theirs):
    data = mixed(60)
    x = pd.get_dummies(pd.DataFrame(data)[["a", "g"]], dtype=float)
    x = (x - x.mean()) / x.std(ddof=0)
    result = fit(data, formula="y ~ a + g", predict=data, baseline={"g": "r"}, **penalty)
    assert predicted(result)["value"] == approx(theirs.fit(x, data["y"]).predict(x))
    as_in_r = fit(data, formula="y ~ a + g", predict=data, coding="treatment", **penalty)
    x = x.drop(columns="g_p")
    assert predicted(as_in_r)["value"] == approx(theirs.fit(x, data["y"]).predict(x))


def test_the_path_of_an_unpenalised_fit_does_not_depend_on_the_baseline():
    data, formula = mixed(40), "y ~ a + g"
    levels = sorted(set(data["g"]))
    scenes = [scene_of(data, formula=formula, baseline={"g": level}) for level in levels[:2]]
    one, other = (path_of(scene, "ridge") for scene in scenes)
    assert {f"g[{level}]" for level in levels} <= set(one.fits.names)
    assert one.errors == approx(other.errors)


def test_the_validation_curve_scores_only_held_out_rows_that_are_estimable():
    data = {"g": list("aaaaabbbbbbb"), "x": [1, 2, 3, 4, 5, 7, 7, 7, 7, 7, 7, 9]}
    data |= {"y": [1, 3, 2, 5, 4, 7, 9, 7, 9, 8, 11, 50], "late": [0] * 10 + [1, 1]}
    marks = validation_chart(scene_of(data, formula="y ~ g*x", holdout="late == 1")).marks
    shown = 10 ** marks["held out"].y[0]  # the axis is logarithmic
    # Group b has no slope, so only its row at x = 7 is scored: 11 against a mean of 8.
    assert shown == approx(3)


def test_an_empty_cell_has_no_score_for_any_class():
    cells = [("a", "p"), ("a", "q"), ("b", "p")]
    rows = [(g, h, y) for g, h in cells for y in (0, 0, 1, 2, 2, 2)]
    data = dict(zip("ghy", map(list, zip(*rows, strict=True)), strict=True))
    problem = scene_of(data, formula="y ~ g*h", model="softmax").study.problem
    scores = Quantity.predictor(problem, {"g": np.array([1.0, 1.0]), "h": np.array([0.0, 1.0])})
    assert scores.estimable.tolist() == [[True, False]] * 2
