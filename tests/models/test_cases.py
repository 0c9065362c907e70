"""Small inputs that other tools get wrong."""

import math

import numpy as np
import pytest
from pytest import approx

from linreg_gui import InputError, fit
from tests.samples import column

K, Y = np.arange(5.0), [1, 3, 2, 5, 4]
STAMPS = 1_700_000_000 + 60 * K


def assert_base_fit(report):
    assert column(report, "estimate")[:2] == approx([1.4, 0.8], rel=1e-14)
    assert column(report, "std_error")[:2] == approx([0.848528, 0.346410], abs=1e-6)
    assert report["statistics"]["residual_df"] == 3


@pytest.mark.parametrize(
    ("offset", "unit"), [(0, 1), (1.7e9, 60), (1e15, 1e15), (0, 1e-9), (0, 1e-100), (0, 1e100)]
)
def test_offset_and_scale(offset, unit):
    report = fit({"x": offset + unit * K, "y": Y}).to_dict()
    assert column(report, "estimate") == approx(
        [1.4 - 0.8 * offset / unit, 0.8 / unit], rel=1e-13, abs=0
    )
    assert column(report, "std_error")[1] == approx(0.3464102 / unit, rel=1e-6, abs=0)
    assert column(report, "p_value")[1] == approx(0.104088, abs=1e-6)
    assert report["statistics"]["r_squared"] == approx(0.64)


def test_a_cubic_in_timestamps_predicts():
    result = fit({"x": STAMPS, "y": Y}, degree=3, predict={"x": STAMPS[:1]})
    assert column(result, "value", "predictions") == approx([17 / 14])


def test_a_repeated_column_is_named_and_dropped():
    report = fit({"x1": K, "x2": 2 * K, "y": Y}).to_dict()
    assert_base_fit(report)
    assert column(report, "estimate")[2] is None
    assert any("x2 repeats x1" in note and "ridge" in note for note in report["notes"])


def test_no_intercept():
    report = fit({"x": [1, 2, 3], "y": [11, 10, 12]}, intercept=False).to_dict()
    assert column(report, "estimate") == approx([67 / 14])
    assert report["statistics"]["r_squared"] == approx(0.878474, abs=1e-6)
    assert report["statistics"]["r_squared_kind"] == "uncentred"


def test_a_weight_of_zero():
    assert_base_fit(fit({"x": [*K, 5], "y": [*Y, 100], "w": [1] * 5 + [0]}, weights="w").to_dict())


def test_a_missing_value():
    report = fit({"x": [*K, 5], "y": [*Y, None]}).to_dict()
    assert_base_fit(report)
    assert report["rows_left_out"] == 1
    assert "1 row left out" in report["notes"][0]


@pytest.mark.parametrize("solver", ["exact", "gradient", "newton", "lbfgs"])
@pytest.mark.parametrize(
    ("x", "kind"), [([1, 2, 3, 4], "(complete"), ([1, 2, 2, 3], "(quasi-complete")]
)
def test_separation(x, kind, solver):
    data = {"x": x, "y": [0, 0, 1, 1]}
    result = fit(data, model="logistic", solver=solver, max_iter=200)
    assert result.status == "separated"
    assert kind in result.diagnosis.message
    assert fit(data, model="logistic", **result.diagnosis.fixes[0].changes).status == "converged"


def test_a_two_by_two_table():
    report = fit(
        {"x": [0] * 4 + [1] * 4, "y": [0, 0, 0, 1, 0, 1, 1, 1]}, model="logistic"
    ).to_dict()
    assert column(report, "estimate") == approx([-math.log(3), 2 * math.log(3)], rel=1e-13)
    assert column(report, "std_error") == approx([1.154701, 1.632993], abs=1e-6)


@pytest.mark.parametrize("kernel", ["gaussian", "tricube", "epanechnikov"])
def test_a_very_narrow_kernel(kernel):
    data = {"x": [1] * 4 + [2] * 4, "y": range(1, 9)}
    result = fit(data, model="local", kernel=kernel, bandwidth=1e-3, predict={"x": [1, 2, 1.5]})
    assert column(result, "value", "predictions") == [approx(2.5), approx(6.5), None]


def test_nothing_overflows_at_large_scores():
    data = {"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]}
    result = fit(data, model="logistic", predict={"x": [-1e300, 1e300]})
    assert column(result, "value", "predictions") == approx([0, 1])
    far = fit(data, model="logistic", solver="gradient", start=(1e6, -1e6), max_iter=1)
    assert far.loss == approx(1e6, rel=1e-3)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ({"x": K, "y": [2] * 5}, {}, "constant"),
        ({"x": [1], "y": [2]}, {}, "Too few rows"),
        ({"x": K, "y": Y}, {"degree": 7}, "Too few rows"),
        ({"a": ["p", "q"], "b": ["r", "s"]}, {}, "no numeric column"),
        ({"x": K, "y": Y}, {"model": "logistic"}, "two values"),
        ({"x": K, "y": Y}, {"x": "z"}, "no column “z”"),
        ({"x": K, "y": Y}, {"x": "y", "y": "y"}, "both"),
        ({"x": K, "y": Y, "w": K - 1}, {"weights": "w"}, "negative"),
        ({"id": list("abcde"), "y": Y}, {"x": "id"}, "is an ID"),
        ({"x": K * 1e200, "y": Y}, {}, "beyond 1e±120"),
        ({"x": [1, 2, 3, 4, 1e100], "y": Y}, {"degree": 4, "weights": "1/x^2"}, "Powers up to 4"),
        ({"x": K * 1e-50, "y": Y}, {"degree": 3}, "Powers up to 3"),
        ({"x": K, "y": Y}, {"alpha": -1}, "alpha must be"),
        ({"x": K, "y": Y}, {"alpha": float("nan")}, "alpha must be"),
        ({"x": K, "y": Y}, {"max_iter": 2.5}, "max_iter must be"),
        ({"x": K, "y": Y}, {"slover": "lbfgs"}, "no setting “slover”"),
        ({"x": K, "y": Y}, {"exclude": [9]}, "no row 9"),
        ({"x": K, "y": Y}, {"model": "local", "degree": 2}, "straight line"),
    ],
)
def test_bad_input_names_its_cause(data, options, cause):
    with pytest.raises(InputError, match=cause):
        fit(data, **options)


def test_a_name_may_differ_in_case_and_spacing():
    assert_base_fit(fit({"Floor area": K, "PRICE": Y}, y="price", x="floor  area").to_dict())


def test_default_columns():
    data = {"column_1": K + 1, "size": K**2, "sales": Y, "year": 2000 + K**3, "customer_id": K + 70}
    settings = fit(data).settings
    assert (settings.y, settings.x) == ("sales", ("size",))


def test_a_mistake_in_the_smaller_formula_is_refused_at_once():
    with pytest.raises(InputError, match="xx"):
        fit({"x": K, "z": K**2, "y": Y}, against="~ xx")
