import numpy as np
import pytest
from numpy.testing import assert_allclose

from linreg_gui.charts.optimisation.convergence import extremes, on_axis, value_axis
from linreg_gui.charts.optimisation.parameter_axes import units_of
from linreg_gui.charts.optimisation.surface import surface_chart
from linreg_gui.charts.primitives.clipping import clipped
from linreg_gui.charts.primitives.density import thinned
from linreg_gui.charts.primitives.figure import Axis, Box, Points, Shade
from linreg_gui.charts.primitives.ticks import ticks
from linreg_gui.charts.scene import Scene
from linreg_gui.study.view import View
from tests.samples import study_of


@pytest.mark.parametrize(
    ("odd", "remark"), [(0, "reaches 0"), (1e308, "1e308"), (np.inf, "infinity")]
)
def test_an_odd_loss_leaves_the_others_in_view(odd, remark):
    values = np.array([100, 10, 1, odd])
    axis, said = value_axis("loss", values, logarithmic=True)
    assert -1 < axis.low < 0 < 2 < axis.high < 3
    assert remark in said
    assert np.isfinite(on_axis(axis, values)).all()


def test_a_lone_point_shows_in_a_dense_image_and_few_points_are_drawn_singly():
    x, y = np.append(np.random.default_rng(0).normal(size=(2, 100_000)), [[9], [9]], axis=1)
    points = Points(x, y)
    image = thinned(points, (), Box(-10, 10, -10, 10), (500, 500))[0]
    assert isinstance(image, Shade)
    assert image.opacity[190, 190] > 100
    assert np.count_nonzero(image.opacity[160:, 160:]) == 1
    assert list(thinned(points, (), Box(8, 10, 8, 10), (500, 500))[0].x) == [9]


def test_thinning_a_long_trace_keeps_its_spikes():
    values = np.ones(100_003)
    values[[777, 55_555]] = 9, 0
    assert {0, 777, 55_555, 100_002} <= set(extremes(values, 100))


@pytest.mark.parametrize(
    ("kind", "low", "high", "labels"),
    [
        ("number", -0.05, 0.31, ["0", "0.1", "0.2", "0.3"]),
        ("number", 1.7e9 - 1, 1.7e9 + 240, ["1,700,000,000", "1,700,000,200"]),
        ("log", -9.5, -2.5, ["10⁻⁸", "10⁻⁶", "10⁻⁴"]),
        ("log", 0.5, 4.2, ["10", "100", "1,000", "10,000"]),
        ("number", -0.6, 1.1, ["−0.5", "0", "0.5", "1.0"]),
        ("number", 0, 1.6e-7, ["0", "5.0e-8", "1.0e-7", "1.5e-7"]),
        ("duration", 0.32, 0.44, ["8:00:00", "9:00:00", "10:00:00"]),
        ("date", 19_700, 19_800, ["2024-01", "2024-02", "2024-03"]),
        ("date", 19_723.3, 19_723.8, ["09:00:00", "12:00:00", "15:00:00", "18:00:00"]),
    ],
)
def test_ticks(kind, low, high, labels):
    assert [text for _, text in ticks(Axis(kind=kind), low, high, 320, upright=False)] == labels


@pytest.mark.parametrize("model", ["linear", "logistic", "local"])
def test_contours_are_level_curves_of_the_loss(model):
    study = study_of(model)
    line = surface_chart(Scene(study, View(across=0, up=1))).marks["contours"]
    units = units_of(study.problem, (0, 1))
    objective, gaps = study.problem.objective, np.flatnonzero(np.isnan(line.x))
    end = gaps[np.diff(gaps).argmax() :]
    points = np.column_stack([line.x, line.y])[end[0] + 1 : end[1]] / units
    losses = [objective.evaluate(np.r_[point, objective.optimum[2]])[0] for point in points]
    assert len(losses) > 10
    assert np.ptp(losses) < 0.03 * np.mean(losses)


@pytest.mark.parametrize("kind", ["number", "whole", "log", "date", "duration", "text"])
def test_any_zoom_has_few_ticks_or_none(kind):
    """Ticks are laid out while Qt resizes a plot, where an exception can end the process."""
    random = np.random.default_rng(0)
    for _ in range(1500):
        centre, half = (
            10 ** random.uniform(*[(-323, 300), (-33, 7)][random.integers(2)], 2)
        ).tolist()
        centre *= int(random.integers(-1, 2))
        axis, pixels = Axis(kind=kind, levels=("a", "b")), random.uniform(10, 600)
        assert len(ticks(axis, centre - half, centre + half, pixels, upright=True)) < 25


def test_a_line_is_clipped_without_bending():
    x, y = clipped(np.array([0, 1e200, 0.5, 0.5]), np.array([0, 5e199, 0.25, 9]), Box(-1, 1, -1, 1))
    assert_allclose(x, [np.nan, 0, 1, np.nan, 1, 0.5, 0.5])
    assert_allclose(y, [np.nan, 0, 0.5, np.nan, 0.5, 0.25, 1])
    x, y = clipped(np.array([-3.0, 3, 9]), np.array([0.0, 0, 9]), Box(-1, 1, -1, 1))
    assert_allclose([x, y], [[np.nan, -1, 1], [np.nan, 0, 0]], atol=1e-12)


def test_crowded_scatters_share_the_picture_in_proportion():
    random = np.random.default_rng(0)
    few, many = (Points(*random.random((2, count))) for count in (100_000, 300_000))
    under, over = thinned(few, (many,), Box(0, 1, 0, 1), (250, 250))
    assert np.mean(under.opacity > 0) == pytest.approx(0.25, abs=0.02)
    assert ((under.opacity > 0) != (over.opacity > 0)).all()


def test_a_short_axis_has_two_ticks():
    assert len(ticks(Axis(kind="log"), 0.2, 7.9, 80, upright=True)) >= 2
    assert len(ticks(Axis(), 1, 9.5, 60, upright=True)) >= 2
