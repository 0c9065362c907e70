"""The marks of the 3D charts, read back through their own tick labels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from tests.charts.scenes import binomial, legend, linear, logistic, ols, scene_of, vertices
from tests.charts.test_runs import BEST, DATA, descent, loss, stepped
from tests.samples import sample

FRONT, ABOVE = (0.0, 0.0), (0.0, 90.0)


def from_camera(scene, azimuth, elevation):
    angles = {"surface_azimuth": azimuth, "surface_elevation": elevation}
    angles |= {"fit_azimuth": azimuth, "fit_elevation": elevation}
    return replace(scene, view=replace(scene.view, surface_3d=True, layout="3d", **angles))


def read(figure, axis, side, pixels):
    """The values on an axis that runs along the `side` "x" or "y" of the screen."""
    ticks = [mark for name, mark in figure.marks.items() if name.startswith(f"{axis} tick")]
    values = [float(tick.text.replace("−", "-").replace(",", "")) for tick in ticks]
    return np.polyval(np.polyfit([getattr(tick, side) for tick in ticks], values, 1), pixels)


def points_of(chart, scene, name):
    """A mark's x, y and z, from its plan and its elevation."""
    front, above = (chart(from_camera(scene, *camera)) for camera in (FRONT, ABOVE))
    (x, y), (_, z) = vertices(above.marks[name]), vertices(front.marks[name])
    return read(above, "x", "x", x), read(above, "y", "y", y), read(front, "z", "y", z)


def test_the_path_and_the_ball_are_at_the_height_of_the_loss():
    scene, thetas = stepped(6), descent(6)
    expected = np.array([*thetas.T, loss(thetas)])
    assert_allclose(points_of(surface_chart, scene, "path 1"), expected, rtol=2e-3, atol=1e-9)
    assert_allclose(points_of(surface_chart, scene, "at 1"), expected[:, -1:], rtol=2e-3)
    on_floor = np.array([*thetas.T, np.full(len(thetas), loss(BEST))])
    assert_allclose(points_of(surface_chart, scene, "shadow"), on_floor, rtol=2e-3, atol=1e-9)
    star = np.ravel(points_of(surface_chart, scene, "optimum"))
    assert_allclose(star, [*BEST, loss(BEST)], rtol=2e-3)


@pytest.mark.parametrize("name", ["band 3", "band 27", "contour 2", "mesh"])
@pytest.mark.parametrize("ridge", [0, 4])
def test_the_surface_is_the_loss(name, ridge):
    x, y, z = points_of(surface_chart, stepped(2, ridge=ridge), name)
    penalty = ridge * np.var(DATA["x"]) * y**2 / (2 * 5)  # on the standardised slope
    assert_allclose(z, loss(np.column_stack([x, y])) + penalty, rtol=0.01)


@pytest.mark.parametrize("azimuth", [-150, -60, 30, 120])
def test_the_same_rows_are_drawn_from_any_angle(azimuth):
    """An orthographic projection is affine, keeps verticals upright and is not a mirror image."""
    data = sample()
    marks = fit_chart(from_camera(linear(), azimuth, 25)).marks
    points = marks["rows above"]
    known = np.column_stack([*(data[name][points.rows] for name in "aby"), np.ones(len(points.x))])
    pixels = np.column_stack([points.x, points.y])
    matrix = np.linalg.lstsq(known, pixels)[0]
    assert_allclose(known @ matrix, pixels)
    assert abs(matrix[2, 0]) < 1e-9 < matrix[2, 1] and np.linalg.det(matrix[:2]) > 0


def test_the_plane_the_rows_and_their_residuals():
    scene, fit, data = linear(view={"residuals": "sticks"}), ols("y ~ a + b"), sample()
    a, b, z = points_of(fit_chart, scene, "mesh")
    assert_allclose(z, fit.predict(pd.DataFrame({"a": a, "b": b})), atol=1e-8)
    for side, chosen in (("above", fit.resid > 0), ("below", fit.resid < 0)):
        rows = [data[name][chosen] for name in "aby"]
        assert_allclose(points_of(fit_chart, scene, f"rows {side}"), rows, atol=1e-8)
        tops, feet = points_of(fit_chart, scene, f"residuals {side}")[2].reshape(-1, 2).T
        assert_allclose([tops, feet], [rows[2], fit.fittedvalues[chosen]], atol=1e-8)
    order = list(fit_chart(from_camera(scene, 30, 20)).marks)
    assert order.index("rows below") < order.index("surface") < order.index("rows above")


def test_the_plane_moves_from_the_start_to_the_answer():
    scene = linear(steps=0)
    assert_allclose(points_of(fit_chart, scene, "now")[2], 0, atol=1e-8)
    a, b, z = points_of(fit_chart, scene, "exact")
    assert_allclose(z, ols("y ~ a + b").predict(pd.DataFrame({"a": a, "b": b})), atol=1e-8)


def test_a_classifier_s_surface_is_its_probability():
    a, b, z = points_of(fit_chart, logistic(), "mesh")
    assert_allclose(z, binomial("y ~ a + b").predict(pd.DataFrame({"a": a, "b": b})), atol=1e-7)


def test_many_rows_are_sampled_and_said_to_be():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 5000))
    scene = scene_of({"a": a, "b": b, "y": a - b + noise}, y="y")
    figure = fit_chart(from_camera(scene, 30, 20))
    assert len(figure.marks["rows above"].x) + len(figure.marks["rows below"].x) == 1500
    assert "1,500 random rows" in legend(figure)


@pytest.mark.parametrize("elevation", [0, 15, 60])
def test_the_fill_has_the_area_of_the_plane_from_above_or_below(elevation):
    def area(x, y):
        return np.nansum(x[:-1] * y[1:] - x[1:] * y[:-1]) / 2

    for azimuth in (30, -150):
        marks = fit_chart(from_camera(linear(), azimuth, elevation)).marks
        corners = [0, 24, 50, 26, 0]  # the ends of the first two edges, which are opposite
        expected = abs(area(marks["now"].x[corners], marks["now"].y[corners]))
        assert area(marks["surface"].x, marks["surface"].y) == pytest.approx(expected)


@pytest.mark.parametrize("azimuth", range(-180, 180, 20))
def test_the_axis_titles_stay_inside_a_narrow_plot(azimuth):
    figure = surface_chart(replace(from_camera(linear("a"), azimuth, 20), pixels=(360, 300)))
    for title in (mark for name, mark in figure.marks.items() if name.endswith("title")):
        width = 6.5 * len(title.text)
        assert -1e-9 <= title.x - title.anchor[0] * width <= 360 - width + 1e-9


def test_the_legends_name_the_ball_and_the_classes():
    assert "y = 0 + 0·x" in legend(surface_chart(from_camera(stepped(0), 30, 20)))
    figure = fit_chart(from_camera(logistic(), 30, 20))
    keys = {key.colour: key.text for key in figure.keys}
    assert keys[figure.marks["rows 1 above"].colour] == "1"
    assert keys[figure.marks["rows 0 below"].colour] == "0"
