"""Steering a fit by hand: the line, points, sliders and the canvas."""

import numpy as np
import statsmodels.api as sm
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from pytest import approx
from scipy.optimize import curve_fit
from sklearn.linear_model import Lasso

from linreg_gui.qt.threads.controller import Request
from linreg_gui.study.actions.canvas import Point, begin_canvas
from tests.qt.user import CTRL, PLAIN, Key
from tests.samples import sample

X = np.arange(1.0, 13)
LINE = {"x": X, "y": 2 + X + 0.3 * np.sin(5 * X)}


def test_dragging_a_handle_turns_the_line_and_dragging_the_line_lifts_it(user):
    panel = user.start(LINE, start=(8, 0)).watch.fit
    user.option(panel, "handles")
    left, right = panel.plot.canvas.figure.marks["line handles"].x
    user.drag(panel.plot, (right, 8), (right, 12))
    user.settle()
    line = np.polynomial.Polynomial(user.result.raw)
    assert [line(left), line(right)] == approx([8, 12], abs=0.15)
    user.drag(panel.plot, (8.5, line(8.5)), (8.5, line(8.5) - 3))
    user.settle()
    line = np.polynomial.Polynomial(user.result.raw)
    assert [line(left), line(right)] == approx([5, 9], abs=0.25)
    assert (user.result.iterations, len(user.study.runs)) == (0, 1)
    assert user.study.settings.start == approx(line.coef)


def test_a_huber_line_stays_when_a_point_is_dragged_away(user):
    plot = user.start(LINE, model="huber", search="auto").watch.fit.plot
    user.tool("to_end")
    user.settle()
    user.press("Edit points")
    user.drag(plot, (X[10], LINE["y"][10]), (X[10], 2))
    user.settle()
    x, y = (user.study.table[name].values for name in "xy")
    assert y[10] == approx(2, abs=0.15)
    assert user.result.converged
    assert user.result.raw == approx(sm.RLM(y, sm.add_constant(x)).fit().params, rel=1e-3)
    assert np.polyfit(x, y, 1)[0] < 0.7 < 0.95 < user.result.raw[1]


def test_the_fit_follows_the_lasso_slider(user):
    data = sample()
    user.start(data, x=["a", "b"], solver="exact")
    user.tool("step")
    slider = user.reach("lasso_slider")
    for _ in range(10):
        QTest.keyClick(slider, Key.Key_PageUp)
    user.settle()
    columns, strength = np.column_stack([data["a"], data["b"]]), user.study.settings.lasso
    assert strength > 0
    scales = columns.std(axis=0)
    wanted = Lasso(strength / len(columns), tol=1e-12).fit(columns / scales, data["y"]).coef_
    assert user.result.raw[1:] == approx(wanted / scales)
    assert float(user.find("lasso").text()) == strength


def test_clicks_add_points_of_either_class_to_a_canvas(user):
    plot = user.start().watch.fit.plot
    first = [Point(1, 1), Point(2, 3), Point(8, 7, True)]
    user.window.workbench.controller.do(
        Request(lambda _: begin_canvas(first, classes=True), opens=True)
    )
    user.settle()
    user.click_plot(plot, 3, 8)
    user.settle()
    QTest.mouseClick(
        plot.canvas.viewport(), Qt.MouseButton.RightButton, PLAIN, user.spot(plot, 7, 2)
    )
    user.settle()
    table = user.study.table
    assert [*table["x"].values[3:], *table["y"].values[3:]] == approx([3, 7, 8, 2], abs=0.1)
    assert [table["class"].text(row) for row in (3, 4)] == ["A", "B"]
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert len(user.study.table) == 4


def test_residuals_can_be_drawn_as_squares_and_a_plot_has_its_own_options(user):
    watch = user.start(sample(), x=["a"]).watch
    sticks = set(watch.fit.plot.canvas.figure.marks)
    user.choose("view_residuals", "squares")
    user.settle()
    assert "squares" in " ".join(set(watch.fit.plot.canvas.figure.marks) - sticks)
    user.option(watch.fit, "log_x")
    assert watch.fit.plot.canvas.figure.x.kind == "log"
    user.option(watch.progress, "per_pass")
    assert "pass" in watch.progress.plot.canvas.figure.x.label


def test_a_curves_parameters_can_be_slid_held_and_played_from(user):
    data = {"x": X, "y": 5 * X / (2 + X) + 0.05 * np.sin(5 * X)}
    user.start(data, model="curve", formula="y ~ top*x/(half + x)", solver="levenberg-marquardt")
    user.type("value_top", "4")
    user.settle()
    before = user.result.raw
    QTest.keyClick(user.find("slider_half"), Key.Key_PageUp)
    user.settle()
    assert (user.result.raw[0], user.result.iterations) == (approx(4), 0)
    assert user.result.raw[1] > before[1]
    half = user.result.raw[1]
    user.click(user.find("hold_half"))
    user.tool("to_end")
    user.settle()
    shape = X / (half + X)
    assert user.study.settings.fixed == {"half": approx(half)}
    assert float(user.find("value_top").text()) == approx(shape @ data["y"] / (shape @ shape), 1e-5)
    user.click(user.find("hold_half"))
    user.tool("to_end")
    user.settle()
    wanted = curve_fit(lambda x, top, half: top * x / (half + x), X, data["y"])[0]
    assert user.result.raw == approx(wanted, rel=1e-4)


def test_a_click_beyond_the_stable_limit_of_the_alpha_slider_goes_there(user):
    user.start(LINE)
    slider = user.find("alpha_slider")
    user.click(slider, QPoint(slider.width() - 12, slider.height() // 2))
    user.settle()
    assert user.study.settings.alpha > 2  # the limit for one standardised predictor
