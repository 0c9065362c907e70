"""Figures that would be wrong if something were assumed for the user in silence."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from linreg_gui import fit
from tests.samples import column, sample


def weighted(factor, **options):
    data = sample()
    data["w"] = data["w"] * factor
    return fit(data, x="a", weights="w", predict={"a": [55]}, inverse=1.0, **options).to_dict()


def test_no_interval_for_a_new_row_of_unknown_weight():
    for report in map(weighted, (1, 100)):
        assert column(report, "pi_low", "predictions") == column(report, "low", "inverse") == [None]
        assert column(report, "ci_low", "predictions") != [None]
        assert sum("new_weight" in note for note in report["notes"]) == 1


def test_the_unit_of_the_weights_changes_no_interval():
    one, hundred = weighted(1, new_weight=0.7), weighted(100, new_weight=70)
    for part in ("coefficients", "predictions", "inverse"):
        assert one[part] == [approx(row) for row in hundred[part]]
    data = sample()
    theirs = sm.WLS(data["y"], sm.add_constant(data["a"]), data["w"]).fit()
    interval = theirs.get_prediction([[1, 55]], weights=0.7).conf_int(obs=True)[0]
    assert [one["predictions"][0][key] for key in ("pi_low", "pi_high")] == approx(interval)


@pytest.mark.parametrize("robust", [False, True])
def test_counts_as_weights_give_every_figure_of_the_rows_that_they_stand_for(robust):
    dead = np.array([2, 6, 11, 17])
    grouped = {"dose": np.tile([1, 2, 3, 4], 2), "dead": np.repeat([1, 0], 4)}
    counts = np.r_[dead, 20 - dead]
    options = {"y": "dead", "model": "logistic", "robust": robust}
    short = fit({**grouped, "count": counts}, weights="count", **options)
    long = fit({name: np.repeat(values, counts) for name, values in grouped.items()}, **options)
    assert short.confusion.tolist() == [[32, 12], [8, 28]]
    assert short.statistics == approx(long.statistics)
    assert short.coefficients == [approx(row) for row in long.coefficients]
    assert short.ranking.auc() == approx(long.ranking.auc())
    assert np.array(short.ranking.curve()) == approx(np.array(long.ranking.curve()))


def test_an_exact_fit_has_no_tests():
    x = np.arange(1, 7) / 10
    result = fit({"x": x, "z": [3, 1, 4, 1, 5, 9], "y": 1 + 3 * x})
    assert result.raw == approx([1, 3, 0], abs=1e-14)
    assert column(result, "p_value") == column(result, "ci_low") == [None] * 3
    assert result.statistics["f_p_value"] is None
    assert not any(row["p_value"] for row in result.to_dict()["term_tests"])
    assert any("fit is exact" in note for note in result.notes)


def test_a_fit_that_is_only_very_good_keeps_its_tests():
    x = np.arange(1, 7) / 10
    result = fit({"x": x, "y": 1 + 3 * x + 1e-12 * np.array([3, 1, 4, 1, 5, 9])})
    assert None not in column(result, "p_value")


@pytest.mark.parametrize("robust", [False, True])
def test_a_category_with_one_row_is_named_with_what_it_costs(robust):
    data = {"g": list("aaabbbc"), "x": [1, 2, 3, 4, 5, 7, 6], "y": [1, 3, 2, 5, 4, 8, 7]}
    result = fit(data, x=["x", "g"], robust=robust)
    told = [note for note in result.notes if "row 7 is the only one with “g” = c" in note]
    assert len(told) == robust
    others = fit({name: values[:6] for name, values in data.items()}, x=["x", "g"])
    assert result.statistics["cv_error"] == approx(others.statistics["cv_error"])
    assert any("leaves out 1 row" in note and "row 7" in note for note in result.notes)


def test_a_rare_class_keeps_its_place_as_the_target():
    random = np.random.default_rng(0)
    rare = np.zeros(100_000)
    rare[random.choice(100_000, 30, replace=False)] = 1
    data = {
        "x": random.normal(size=100_000),
        "other": random.integers(0, 2, 100_000),
        "event": rare,
    }
    assert fit(data, model="logistic").settings.y == "event"


def test_text_columns_that_are_left_out_by_default_are_named():
    assert any("“group”" in note for note in fit(sample()).notes)
    assert fit(sample(), x=["a", "b"]).notes == []
