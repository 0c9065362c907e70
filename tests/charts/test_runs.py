"""The marks of the charts of a run, against gradient descent written out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linreg_gui.charts.convergence import convergence_chart
from linreg_gui.charts.search import search_chart
from linreg_gui.charts.surface import surface_chart
from tests.charts.scenes import scene_of

DATA = {"x": [0, 1, 2, 3, 4], "y": [1, 3, 2, 5, 4]}
X, Y = np.column_stack([np.ones(5), DATA["x"]]), np.array(DATA["y"])
BEST = np.array([1.4, 0.8])


def loss(theta):
    return np.mean((theta @ X.T - Y) ** 2, axis=-1) / 2


def gradient(theta):
    return (theta @ X.T - Y) @ X / 5


def descent(steps, alpha=0.1):
    thetas = [np.zeros(2)]
    for _ in range(steps):
        thetas.append(thetas[-1] - alpha * gradient(thetas[-1]))
    return np.array(thetas)


def stepped(steps, view=None, **options):
    return scene_of(DATA, steps, view, **{"y": "y", "standardize": False, "alpha": 0.1} | options)


@pytest.mark.parametrize("logarithmic", [False, True])
@pytest.mark.parametrize(
    ("quantity", "label", "expected"),
    [
        ("loss", "mean loss", loss(descent(6))),
        ("gap", "gap to optimum", loss(descent(6)) - loss(BEST)),
        ("gradient_norm", "gradient norm", np.linalg.norm(gradient(descent(6)), axis=1)),
        ("alpha", "step size α", [np.nan] + [0.1] * 6),
    ],
)
def test_each_quantity_by_step(quantity, label, expected, logarithmic):
    figure = convergence_chart(stepped(6, {"quantity": quantity, "logarithmic": logarithmic}))
    line = figure.marks["run 1"]
    assert list(line.x) == list(range(7))
    assert_allclose(10**line.y if logarithmic else line.y, expected)
    assert figure.y.label == label


def test_the_lowest_loss_is_marked():
    marks = convergence_chart(stepped(6, {"logarithmic": False})).marks
    assert_allclose(marks["lowest"].y, loss(BEST))


def test_the_coefficients_by_step():
    marks = convergence_chart(stepped(6, {"quantity": "coefficients"})).marks
    assert_allclose([marks["term 0"].y, marks["term 1"].y], descent(6).T)
    assert_allclose([marks["best 0"].y[0], marks["best 1"].y[0]], BEST)


def test_the_path_on_the_contours():
    figure = surface_chart(stepped(6))
    path, star = figure.marks["path 1"], figure.marks["optimum"]
    assert_allclose([path.x, path.y], descent(6).T)
    assert_allclose([*star.x, *star.y], BEST)
    assert (figure.x.label, figure.y.label) == ("intercept", "x")


def test_the_search_draws_the_loss_along_the_direction():
    marks = search_chart(stepped(1, search="armijo", alpha=1, c1=0.2)).marks
    start, direction = np.zeros(2), -gradient(np.zeros(2))
    slope, h = -direction @ direction, marks["h"]
    assert_allclose(h.y, loss(h.x[:, None] * direction))
    assert_allclose(marks["tangent"].y, loss(start) + slope * h.x)
    assert_allclose(marks["armijo"].y, loss(start) + 0.2 * slope * h.x)
    taken = next(
        a for a in 0.5 ** np.arange(9) if loss(a * direction) < loss(start) + 0.2 * slope * a
    )
    assert_allclose([*marks["present"].x, *marks["present"].y], [taken, loss(taken * direction)])
