"""Details of the charts that a look at the whole picture would miss."""

import numpy as np
import pytest
from pytest import approx

from linreg_gui.charts.diagnostics.coefficients import coefficients_chart
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.convergence import convergence_chart
from linreg_gui.charts.optimisation.search import search_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from tests.charts.scenes import counts, legend, linear, scene_of, vertices
from tests.samples import sample


def test_the_y_axis_covers_both_ends_of_every_error_bar():
    data = {"x": [1, 2, 3, 4], "y": [1, 2.5, 2.8, 4], "u": [9, 1, 1, 20]}
    figure = fit_chart(scene_of(data, y="y", x=["x"], sigma="u"))
    _, ends = vertices(figure.marks["error bars"])
    assert (ends.min(), ends.max()) == (-16, 24)
    assert figure.y.low < -16 and figure.y.high > 24


def test_many_rows_of_two_classes_are_jittered_away_from_the_curve():
    random = np.random.default_rng(0)
    x, y = random.normal(size=300), random.integers(2, size=300)
    rows = fit_chart(scene_of({"x": x, "y": y}, y="y", x=["x"], model="logistic")).marks["rows"]
    outside = np.where(y[rows.rows], rows.y - 1, -rows.y)
    assert 0 <= outside.min() < 0.01 and 0.08 < outside.max() < 0.1


def test_an_angle_of_zero_is_written_without_rounding_error():
    # With one standardised predictor the Hessian is the identity, so d = −∇J.
    for steps in range(1, 9):
        scene = linear("a", steps, solver="newton", alpha=0.25)
        assert scene.study.state.note == "Newton's direction, 0° from −∇J"
        assert "d is 0° from −∇J" in legend(search_chart(scene))


def test_an_excluded_count_is_drawn_as_a_rate():
    data = counts()
    scene = scene_of(data, y="y", x=["a"], model="poisson", exposure="w", exclude=range(1, 11))
    excluded = fit_chart(scene).marks["excluded"]
    assert len(excluded.y) == 10 and excluded.y.any()
    assert excluded.y == approx((data["y"] / data["w"])[excluded.rows])


def test_of_many_coefficients_the_largest_are_shown():
    random = np.random.default_rng(0)
    x, slopes = random.normal(size=(35, 200)), np.r_[np.zeros(5), np.tile([1, -1], 15)]
    data = {f"x{index}": column for index, column in enumerate(x)}
    scene = scene_of(data | {"y": slopes @ x + random.normal(0, 0.1, 200)}, y="y", x=list(data))
    assert set(coefficients_chart(scene).y.levels) == set(list(data)[5:])


def test_a_summed_held_out_loss_is_scaled_to_the_number_of_fitted_rows():
    view, data = {"quantity": "loss", "logarithmic": False}, sample()
    scene = linear("a", 1, view, loss="sum", holdout="group == 'south'")
    held = data["group"] == "south"
    at_zero = np.mean(data["y"][held] ** 2) / 2 * np.sum(~held)
    assert convergence_chart(scene).marks["held out"].y[0] == approx(at_zero)


@pytest.mark.parametrize("steps", [0, 1])
def test_a_gradient_step_is_said_to_point_downhill(steps):
    figure = surface_chart(linear("a", steps, {"angle_test": True}))
    assert "d is 0° from −∇J, so it points downhill." in legend(figure)
    direction, gradient = figure.marks["direction"], figure.marks["negative gradient"]
    assert np.r_[direction.x[:2], direction.y[:2]] == approx(np.r_[gradient.x[:2], gradient.y[:2]])
