"""The marks of the fit, against statsmodels and plain arithmetic."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas import DataFrame

from linreg_gui.charts.fit.chart import fit_chart
from tests.charts.scenes import binomial, legend, linear, logistic, ols, scene_of, vertices
from tests.samples import HOUSES, RAW, sample


def test_the_rows_and_both_lines_after_one_step():
    marks = fit_chart(scene_of(HOUSES, 1, alpha=1e-8, **RAW)).marks
    area, price = np.array(HOUSES["area"]), np.array(HOUSES["price"])
    errors = 1 + area - price
    stepped = 1 - 1e-8 * errors @ area, 1 - 1e-8 * errors.sum()
    assert_allclose([marks["rows"].x, marks["rows"].y], [area, price])
    assert_allclose(marks["now"].y, np.polyval(stepped, marks["now"].x))
    assert_allclose(marks["exact"].y, np.polyval(np.polyfit(area, price, 1), marks["exact"].x))


def test_the_bands_are_the_confidence_and_the_prediction_intervals():
    figure = fit_chart(linear("a", view={"bands": True}, level=0.9))
    narrow, wide = figure.marks["confidence band"], figure.marks["prediction band"]
    known = ols("y ~ a").get_prediction(DataFrame({"a": narrow.x})).summary_frame(alpha=0.1)
    assert_allclose([narrow.low, narrow.high], [known.mean_ci_lower, known.mean_ci_upper])
    assert_allclose([wide.low, wide.high], [known.obs_ci_lower, known.obs_ci_upper])
    assert "90% confidence" in legend(figure)


def test_the_scatter_is_adjusted_for_the_other_predictors():
    marks, data, known = fit_chart(linear("a b")).marks, sample(), ols("y ~ a + b")
    assert_allclose(marks["rows"].y, data["y"] - known.params["b"] * (data["b"] - data["b"].mean()))
    x = marks["now"].x
    assert_allclose(
        marks["now"].y, known.predict(DataFrame({"a": x, "b": x * 0 + data["b"].mean()}))
    )


def test_an_excluded_row_is_hollow_and_where_it_belongs():
    marks = fit_chart(scene_of(HOUSES, exclude=[3])).marks
    (row,) = marks["excluded"].rows
    assert marks["excluded"].hollow and row not in marks["rows"].rows
    assert [*marks["excluded"].x, *marks["excluded"].y] == [each[row] for each in HOUSES.values()]


def test_observed_is_up_and_fitted_across():
    rows = fit_chart(linear(view={"layout": "observed"})).marks["rows"]
    assert_allclose([rows.x, rows.y], [ols("y ~ a + b").fittedvalues, sample()["y"]])


def test_a_probability_curve_and_its_band():
    marks = fit_chart(logistic("a", view={"bands": True})).marks
    band = marks["confidence band"]
    known = binomial("y ~ a").get_prediction(DataFrame({"a": band.x})).summary_frame()
    assert_allclose(marks["now"].y, known["mean"], rtol=1e-6)
    assert_allclose([band.low, band.high], [known.mean_ci_lower, known.mean_ci_upper], rtol=1e-5)


@pytest.mark.parametrize("threshold", [0.5, 0.8])
def test_the_boundary_is_where_the_probability_is_the_threshold(threshold):
    marks, known = fit_chart(logistic(threshold=threshold)).marks, binomial("y ~ a + b")
    a, b = vertices(marks["now"])
    assert_allclose(known.predict(DataFrame({"a": a, "b": b})), threshold, atol=1e-6)


def test_each_side_of_the_boundary_has_its_own_class_colour():
    marks, data = fit_chart(logistic()).marks, sample("logistic")
    assert_allclose(marks["positive"].x, data["a"][data["y"] == 1])
    assert_allclose(marks["negative"].y, data["b"][data["y"] == 0])
    shade = marks["positive side"]
    corners = {"a": np.tile(shade.box[:2], 2), "b": np.repeat(shade.box[2:], 2)}
    likely = binomial("y ~ a + b").predict(DataFrame(corners)).to_numpy() > 0.5
    assert likely.any() and not likely.all()
    for name, expected in (("positive", likely), ("negative", ~likely)):
        shade = marks[f"{name} side"]
        assert shade.colour == marks[name].colour
        assert list(shade.opacity[[0, 0, -1, -1], [0, -1, 0, -1]] > 0) == list(expected)


def test_a_local_curve_and_its_line_are_weighted_least_squares():
    marks, data = fit_chart(linear("a", model="local", bandwidth=4, query=[55])).marks, sample()

    def line_at(query):
        weights = np.exp(-(((data["a"] - query) / 4) ** 2) / 2)
        return np.polyfit(data["a"], data["y"], 1, w=np.sqrt(weights))

    x, y = (values[40:-40:20] for values in vertices(marks["curve"]))
    assert_allclose(y, [np.polyval(line_at(at), at) for at in x], atol=1e-6)
    assert_allclose(marks["now"].y, np.polyval(line_at(55), marks["now"].x), atol=1e-6)
    assert list(marks["handle"].x) == [55]


def test_the_batch_on_show_is_the_one_that_made_the_step():
    scene = scene_of(HOUSES, 1, **RAW | {"solver": "stochastic", "alpha": 1e-9})
    batch = fit_chart(scene).marks["batch"]
    (x,), (y,) = batch.x, batch.y
    assert_allclose(scene.study.state.theta, 1 - 1e-9 * 5 * (1 + x - y) * np.array([1, x]))
