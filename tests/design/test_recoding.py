"""The texts of new rows are matched with the fit's own levels."""

import numpy as np
import pytest
from pytest import approx

from linreg_gui import fit


def predicted(levels, new):
    """Each level's mean is its place in the list."""
    data = {"g": levels * 2, "y": [at + d for d in (-0.1, 0.1) for at in range(len(levels))]}
    return fit(data, formula="y ~ g", types={"g": "text"}).predict({"g": new})["value"]


@pytest.mark.parametrize("new", [[20, 10, 30], [20.0, 10.0, np.nan], ["020", "10", "x"]])
def test_a_code_that_has_lost_its_zeros_is_found(new):
    assert predicted(["010", "020"], new) == approx([1, 0, np.nan], nan_ok=True)


def test_a_code_that_could_be_two_is_not_guessed():
    assert predicted(["010", "0010", "020"], [10, 20]) == approx([np.nan, 2], nan_ok=True)


def test_a_target_that_tests_a_text_is_scored_by_the_texts():
    data = {"x": [0] * 4 + [1] * 4, "g": list("abbc" + "bbba")}
    new = {"x": [1, 1], "g": ["b", "c"]}
    result = fit(data, formula="I(g == 'b') ~ x", model="logistic", predict=new)
    assert result.to_dict()["prediction_score"]["error"] == approx(-np.log(3 / 4 * 1 / 4) / 2)
