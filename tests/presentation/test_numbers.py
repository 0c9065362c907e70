"""A number that is shown is whole, has the digits that matter, and is named for what it is."""

import re

import numpy as np
import pytest
from pytest import approx

from linreg_gui.charts.diagnostics.residuals import diagnostic_chart
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.primitives.figure import Axis
from linreg_gui.charts.primitives.ticks import rotation, ticks
from linreg_gui.core.formatting import keep_numbers_whole
from linreg_gui.export.report import as_html
from linreg_gui.presentation.equations import Coefficients
from linreg_gui.presentation.kinds.catalogue import presenter_for
from linreg_gui.presentation.result_tables import parameter_grid
from linreg_gui.study.actions.opening import solve
from tests.charts.scenes import legend, scene_of
from tests.samples import sample

YEARS = {"year": np.arange(2001, 2008), "y": [109, 104, 102, 100, 101, 105, 109]}
DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−·\xa0", "-0123456789-* ")


def evaluated(text, **values):
    """The right side of the last equation in `text`, as a reader would calculate it."""
    code = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"**\g<0>", text.rpartition(" = ")[2]).replace("×", "*")
    return eval(code.translate(DIGITS).replace("^", "**"), {"exp": np.exp}, values)


def test_the_equation_of_a_parabola_in_years_gives_its_fit_wherever_it_is_shown():
    scene = scene_of(YEARS, x=["year"], y="y", degree=2, answer=True)
    assert evaluated(fit_chart(scene).keys[0].text, year=2004) == approx(100.43, abs=0.005)
    page = as_html(scene.study, scene.result)
    line = re.sub("<.*?>", "", re.search('<p class="equation">.*', page)[0])
    assert evaluated(line, year=2004) == approx(100.43, abs=0.005)


@pytest.mark.parametrize("seed", range(12))
def test_any_equation_reproduces_its_fit(seed):
    random = np.random.default_rng(seed)
    x = 10.0 ** random.integers(0, 7) + random.random(30).round(3)
    data = {"x": x, "y": 10.0 ** random.integers(-9, 9) * random.normal(size=30)}
    degree = 1 + seed % 6
    _, result = solve(data, {"x": ["x"], "y": "y", "degree": degree})
    (text,) = presenter_for(result.problem).equations(Coefficients(result.raw, result.scaled))
    fitted = np.polynomial.Polynomial.fit(x, data["y"], degree)(x)
    assert evaluated(text, x=x) == approx(fitted, abs=6e-4 * np.ptp(fitted))


def test_a_curve_in_years_has_enough_digits():
    year = np.arange(2001.0, 2012)
    y = 50 * np.exp(-((year - 2006.37) ** 2) / 7.3)
    options = {"model": "curve", "formula": "y ~ a*exp(-(year - m)^2/w)"}
    scene = scene_of({"year": year, "y": y}, answer=True, **options)
    assert evaluated(fit_chart(scene).keys[0].text, year=year) == approx(y, abs=0.025)


def test_an_odds_ratio_near_1_shows_how_it_differs_from_1():
    data = sample("logistic", 500)
    _, result = solve({"a": data["a"] * 1e6, "y": data["y"]}, {"model": "logistic"})
    table, row = parameter_grid(result), result.coefficients[1]
    cells = dict(zip(table.keys, table.rows[1], strict=True))
    margin = (row["ci_high"] - row["ci_low"]) / 2
    for ratio, log in [("", "estimate"), ("_low", "ci_low"), ("_high", "ci_high")]:
        assert np.log(float(cells["odds_ratio" + ratio])) == approx(row[log], abs=margin / 20)


@pytest.mark.parametrize(
    ("text", "elided", "shown"),
    [
        ("F = 9.1, p = 5.2e-24", "F = 9.1, p = 5.…", "F = 9.1, p = …"),
        ("F = 9.1, p = 5.2e-24", "…2e-24", "…"),
        ("1,234.50", "1…0", "…"),
        ("dose 12 of the drug", "dose 12…drug", "dose 12…drug"),
    ],
)
def test_eliding_never_cuts_a_number(text, elided, shown):
    assert keep_numbers_whole(text, elided) == shown


def test_robust_errors_are_headed_as_such():
    _, result = solve(sample(), {"x": ["a"], "y": "y", "robust": True})
    assert "HC3 std. error" in parameter_grid(result).headings


def test_outliers_are_labelled_with_their_lines_and_the_chart_says_so(tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y\n1,1\n2,2\n3,30\n4,4\n5,5\n6,7\n")
    figure = diagnostic_chart(scene_of(path, view={"diagnostic": "cooks"}, answer=True))
    assert figure.marks["row 4"].x == 4
    assert figure.x.label == "line in the file"
    assert "Labels give the line in the file." in legend(figure)


def test_every_level_has_a_tick_and_crowded_labels_are_rotated():
    feeds = "casein", "horsebean", "linseed", "meatmeal", "soybean", "sunflower"
    found = ticks(Axis(kind="text", levels=feeds), -0.5, 5.5, 200, upright=False)
    assert found == list(enumerate(feeds))
    assert [rotation(spacing, 70, 16) for spacing in (100, 33, 14)] == [0, 45, 90]


@pytest.mark.parametrize("seed", range(8))
def test_the_equation_of_a_spline_can_be_evaluated(seed):
    random = np.random.default_rng(seed)
    x, z = [0, -3, 2000, 0][seed % 4] + random.lognormal(size=50), random.normal(size=50)
    data = {"x": x, "z": z, "y": np.sin(x) + z * np.cos(x)}
    _, result = solve(data, {"formula": f"y ~ spline(x, {2 + seed}) {'+*'[seed % 2]} z"})
    (text,) = presenter_for(result.problem).equations(Coefficients(result.raw, result.scaled))
    text = re.sub(r"(\([^()]*\))₊", r"positive\1", text)
    fitted = result.problem.predictor(result.scaled, result.problem.design.values).ravel()
    found = evaluated(text, x=x, z=z, positive=lambda each: np.maximum(each, 0))
    assert found == approx(fitted, abs=1e-3 * np.ptp(fitted))


def test_rounding_error_is_not_printed_as_a_coefficient():
    _, result = solve({"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}, {})
    assert presenter_for(result.problem).equations(Coefficients(result.raw, result.scaled)) == [
        "y = 0 + 1.1·x"
    ]


@pytest.mark.parametrize(
    ("name", "shown"), [("Dose (mg/L)", "Dose (mg/L)"), ("IL-6", "IL-6"), ("mg/L", "(mg/L)")]
)
def test_a_curve_s_equation_shows_a_name_without_backticks(name, shown):
    data = {name: [1, 2, 4, 8], "y": [8, 4, 2, 1]}
    _, result = solve(data, {"model": "curve", "formula": f"y ~ a/`{name}`"})
    fit = Coefficients(result.raw, result.scaled)
    assert presenter_for(result.problem).equations(fit) == [f"y = 8/{shown}"]


@pytest.mark.parametrize("pixels", range(130, 400, 30))
def test_a_narrow_dose_axis_keeps_its_scale(pixels):
    axis = Axis("dose", kind="log").with_zero(1, 10_000)
    labels = [label for _, label in ticks(axis, -0.9, 4.25, pixels, upright=False)]
    assert {"0", "1", "100", "10,000"} <= set(labels)
