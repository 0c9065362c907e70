"""A spectrum and a dose–response plot, by clicks alone."""

import numpy as np
import pytest
from pytest import approx

from tests.charts.scenes import legend
from tests.charts.test_laboratory import assay
from tests.qt.analyst import analyse, estimates, figures, table_of


def test_a_spectrum_gives_chi_squared_and_peak_areas(user, reference):
    analyse(user, reference / "cases" / "spectrum.csv")
    choices = {"model": "curve", "curve": "gaussian-peaks", "peaks": 2, "standard_errors": "sigma"}
    for name, value in (choices | {"sigma": "sigma"}).items():
        user.choose(name, value)
        user.settle()
    assert estimates(user)["height1"] == approx(403.206, abs=1e-3)
    assert float(figures(user)["χ²"]) == approx(138.6, abs=0.05)
    assert float(figures(user)["χ² per degree of freedom"]) == approx(138.625 / 142, abs=1e-3)
    derived = table_of(user.tab("coefficients").sections["Derived quantities"].table)
    areas = [float(derived[name]["Estimate"].replace(",", "")) for name in ("area1", "area2")]
    assert areas == approx([12120, 8022], abs=1)  # from scipy's curve_fit
    figure = user.tab("fit").plot.canvas.figure
    assert {"peak 1", "peak 2", "error bars"} <= figure.marks.keys() and "known σ" in legend(figure)

    user.choose("curve", "sine")
    user.settle()
    assert user.study.settings.peaks == 1 and not user.find("peaks").isVisible()


def test_error_bars_and_the_dose_axis_are_one_click_each(user):
    analyse(user, assay(), model="curve", curve="4pl", y="y", x="dose")
    plot, log_x = user.tab("fit").plot, user.find("view_log_x")
    assert log_x.isChecked() and plot.canvas.figure.x.zero_gap
    user.choose("view_error_bars", "sem")
    user.click(log_x)
    user.settle()
    assert plot.canvas.figure.x.kind == "number"
    assert "mean ± SEM (n = 6)" in legend(plot.canvas.figure)


X = np.linspace(0.1, 10, 2000)
DOSES = np.repeat(np.logspace(-1, 3, 9), 3)
SHAPES = {
    "exponential-decay": (X, 1 + 3 * np.exp(-0.5 * X)),
    "4pl": (DOSES, 3 / (1 + (DOSES / 10) ** 2)),
    "gaussian-peak": (X, 3 * np.exp(-((X - 4) ** 2))),
    "damped-sine": (X, 3 * np.exp(-0.3 * X) * np.sin(4 * X)),
}


@pytest.mark.parametrize("curve", SHAPES)
def test_choosing_curve_starts_with_the_shape_of_the_data(user, curve):
    x, y = SHAPES[curve]
    analyse(user, {"x": x, "y": y + np.random.default_rng(0).normal(0, 0.05, len(x))}, y="y")
    user.choose("model", "curve")
    user.settle()
    assert user.find("curve").currentData() == curve


def test_the_list_of_columns_stays_in_place_when_curve_is_chosen(user, reference):
    columns = analyse(user, reference / "files" / "puromycin.csv").columns.list
    top = columns.y()
    user.choose("model", "curve")
    user.settle()
    assert columns.y() == top
