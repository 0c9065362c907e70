"""What the sentences and small tables state, on data whose answer is known by construction."""

import re

import numpy as np
import pytest

from linreg_gui.export.copied_table import as_rich_text
from linreg_gui.export.latex import as_latex
from linreg_gui.presentation import numerals, summary
from linreg_gui.presentation.check_tables import checks_grid
from linreg_gui.presentation.methods import methods_paragraph
from linreg_gui.presentation.targets import target_of
from linreg_gui.presentation.text_table import TextTable
from linreg_gui.presentation.worked.topics import worked
from linreg_gui.study.actions.opening import solve
from tests.samples import sample


def test_accuracy_sensitivity_and_specificity():
    # It predicts “yes” at x = 1: 6 true and 2 false negatives, and 1 false and 3 true positives.
    data = {"x": [0] * 8 + [1] * 4, "y": ["no"] * 6 + ["yes"] * 2 + ["no"] + ["yes"] * 3}
    _, result = solve(data, {"model": "logistic"})
    assert target_of(result.problem).rates_grid(result).rows == [
        ["Accuracy", "all fitted rows", "75.0%"],
        ["Sensitivity", "actual yes", "60.0%"],
        ["Specificity", "actual no", "85.7%"],
    ]
    assert "is 75.0%. Always predicting the most frequent class would give 58.3%." in (
        summary.findings(result)
    )


def test_significant_terms_are_told_from_the_others():
    a, b, c = np.array(np.meshgrid(*[[-1.0, 1.0]] * 3)).reshape(3, -1)  # they are orthogonal
    _, result = solve(
        {"a": a, "b": b, "c": c, "y": 3 * a + 2 * c + 0.1 * a * b}, {"formula": "y ~ a + b + c"}
    )
    assert summary.findings(result).endswith(
        "There is evidence (p < 0.05) of an association with a and c. "
        "Given the other terms, there is no clear association with b."
    )


@pytest.mark.parametrize(
    ("model", "robust", "test"),
    [
        ("linear", False, "F"),
        ("logistic", False, "likelihood-ratio"),
        ("logistic", True, "Wald χ²"),
    ],
)
def test_the_methods_name_the_test_of_terms(model, robust, test):
    _, result = solve(sample(model), {"x": ["a", "group"], "model": model, "robust": robust})
    assert f"Terms were tested by type II {test} tests." in methods_paragraph(result, ())


def two_curves(**options):
    """Each y is 1 above or below a curve, so V is exactly 200 or 100, and K is 2."""
    x = np.tile(np.repeat([0.5, 1, 2, 4, 8, 16], 2), 2)
    y = np.repeat([200, 100], 12) * x / (2 + x) + np.tile([1, -1], 12)
    data = {"x": x, "enzyme": np.repeat(["fast", "slow"], 12), "y": y}
    return solve(data, {"model": "curve", "formula": "y ~ V*x/(K + x)", "by": "enzyme", **options})


def test_the_groups_that_differ_are_named_from_the_lowest_to_the_highest():
    assert summary.findings(two_curves()[1]).endswith(
        "The groups differ in V (p < 0.001), from 100 for slow to 200 for fast. "
        "There is no clear difference in K."
    )


def test_the_methods_state_shared_parameters_and_bounds():
    text = methods_paragraph(two_curves(share=["K"], bounds={"K": (0, 50)})[1], ())
    assert "Each of the 2 levels of enzyme had its own curve, with K in common." in text
    assert "The constraints were K ≥ 0, K ≤ 50." in text


def test_latex_has_each_parameter_of_a_group():
    text = as_latex(*two_curves())
    assert r"enzyme & V & $\pm$ SE & K & $\pm$ SE \\" in text
    assert re.search(r"\nfast & \$200\.0+\$ & [^&]+ & \$2\.0+\$ & ", text)


def test_latex_keeps_a_power_of_ten():
    data = {"x": np.arange(5) * 1e12, "y": [1, 3, 2, 5, 4]}  # the slope is 0.8 / 10¹²
    assert re.search(r"\$8\b.{0,12}\{\\times\}10\^\{-13\}", as_latex(*solve(data, {})))


def test_a_local_model_shows_the_rows_nearest_to_its_query():
    x = np.arange(1.0, 31)
    study, _ = solve({"x": x, "y": np.sin(x)}, {"model": "local", "query": [20.5], "bandwidth": 5})
    assert re.findall(r">row (\d+)<", worked(study, "model")) == [str(n) for n in range(18, 24)]


def test_a_copied_percentage_has_the_value_of_its_proportion():
    html = as_rich_text(TextTable("", ["", "Correct"], [["a", numerals.percentage(0.857)]]))
    assert float(re.search('sdval="([^"]+)"', html)[1]) == 0.857


@pytest.mark.parametrize(("robust", "finding"), [(False, "minor"), (True, "allowed for")])
def test_robust_errors_allow_for_a_changing_variance(robust, finding):
    x = np.linspace(0, 1, 4000)
    noise = np.random.default_rng(0).normal(size=len(x)) * (1 + 0.3 * x)
    _, result = solve({"x": x, "y": x + noise}, {"robust": robust})
    assumption, *_, found = checks_grid(result).rows[0]
    assert (assumption, found) == ("Constant variance (Breusch–Pagan)", finding)
