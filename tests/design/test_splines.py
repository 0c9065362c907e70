"""Natural cubic splines. The coefficients and tests are from R's lm, splines::ns and car::Anova."""

import runpy

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import CubicSpline

from linreg_gui import fit
from linreg_gui.core.errors import InputError
from linreg_gui.design import editing
from linreg_gui.design.folds import assign_folds
from linreg_gui.study.actions.opening import open_source
from tests.design.designs import design_of
from tests.samples import column

ROWS = np.arange(1, 13)
DATA = {"x": ROWS**1.5, "y": np.sin(ROWS), "g": ["a", "b"] * 6}


def test_the_motorcycle_data(reference):
    result = fit(reference / "files/mcycle.csv", formula="accel ~ spline(times, 8)")
    assert result.statistics["residual_sd"] ** 2 * (133 - 9) == approx(62877.356)
    assert result.predict({"times": [20, 70]})["value"] == approx([-118.90713, 21.755682])
    assert column(result, "estimate")[:3] == approx([-2.244089156, -2.717795675, -116.827112649])


@pytest.mark.parametrize(("shift", "unit"), [(0, 1), (1.7e9, 1e4), (0, 1e-110)])
def test_the_basis_is_that_of_r_in_any_units(shift, unit):
    data = DATA | {"x": shift + unit * DATA["x"]}
    expected = [0.9002490781, 1.1746584859, -2.9609392356, -0.9430200538]
    assert column(fit(data, formula="y ~ ns(x, df = 3)"), "estimate") == approx(expected)
    line = column(fit(data, formula="y ~ spline(x, 1)"), "estimate")
    assert line == approx([0.3740137315, -1.1184084344])


def test_it_is_tested_as_one_term():
    result = fit(DATA, formula="y ~ spline(x, 2) * g")
    assert column(result, "df", "term_tests") == [2, 1, 2]
    assert column(result, "p_value", "term_tests") == approx([0.57881, 0.95277, 0.96249], abs=1e-5)
    against = fit(DATA, formula="y ~ spline(x, 3)", against="~ x")
    assert against.comparison["df"] == 2


def test_ties_and_too_few_values():
    x = np.array([0.0] * 8 + [1, 2, 5, 9])
    result = fit(DATA | {"x": x}, formula="y ~ spline(x, 4)")
    means = [DATA["y"][x == each].mean() for each in x]
    assert result.predict({"x": x})["value"] == approx(means)
    with pytest.raises(InputError, match="at least 6 distinct values, but “x” has 5"):
        fit(DATA | {"x": x}, formula="y ~ spline(x, 5)")


def test_knots_come_from_the_fitted_rows_alone():
    formula, errors = "y ~ spline(x, 2)", []
    folds = assign_folds(design_of(DATA, formula), 3, 0)
    for fold in range(3):
        options = {"formula": formula, "holdout": f"fold == {fold}"}
        held = fit(DATA | {"fold": folds}, **options)
        alone = fit({name: DATA[name][folds != fold] for name in "xy"}, formula=formula)
        assert column(held, "estimate") == approx(column(alone, "estimate"))
        errors.append(held.statistics["holdout_error"] ** 2)
    assert fit(DATA, formula=formula, folds=3).statistics["cv_error"] ** 2 == approx(
        np.mean(errors)
    )


@pytest.mark.parametrize("options", [{}, {"ridge": 0.1}, {"model": "huber"}, {"solver": "lbfgs"}])
def test_every_export_has_it(options, tmp_path):
    result = fit(DATA, formula="y ~ spline(log(x), 3) + g", **options)
    new = {"x": np.array([0.2, 1, 7, 30, 500, np.nan]), "g": ["a"] * 6}
    expected = result.predict(new)["value"]
    for name in ("a.py", "a.linreg", "a.html", "a.tex", "a.csv", "a.svg"):
        result.save(tmp_path / name)
    assert runpy.run_path(str(tmp_path / "a.py"))["predict"](new) == approx(expected, nan_ok=True)
    assert open_source(tmp_path / "a.linreg", {}).result.raw == approx(column(result, "estimate"))
    intercept, *terms, _ = result.to_dict()["scaled_form"]
    total = intercept["coefficient"]
    for term in terms:
        curve = CubicSpline(*map(term["factors"][0].get, ("knots", "values")), bc_type="natural")
        total += term["coefficient"] * curve(np.log(new["x"][1:4]))
    assert total == approx(expected[1:4])


def test_editing_keeps_the_spline_and_its_interactions():
    design = design_of(DATA, "y ~ x * g")
    text = editing.set_spline(design.table, design.formula, "x", 3)["formula"]
    assert text == "y ~ spline(x, 3) * g"
    design = design_of(DATA, text)
    model = design.table, design.formula, "x"
    assert editing.set_transform(*model, "log")["formula"] == "y ~ spline(log(x), 3) * g"
    assert editing.set_degree(*model, 1)["formula"] == "y ~ x * g"
