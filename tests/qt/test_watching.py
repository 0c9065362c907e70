"""The 3D views and the pace of playing, with real clicks and drags."""

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication
from pytest import approx

from linreg_gui.qt.threads.controller import Request
from linreg_gui.study.actions.canvas import Point, begin_canvas
from tests.qt.analyst import act
from tests.qt.user import CTRL, Key
from tests.samples import sample


@pytest.mark.parametrize(("name", "page"), [("surface", "contours"), ("fit", "fit")])
def test_one_click_shows_3d_and_a_drag_rotates_it(user, name, page):
    watch = user.start(sample(), x=["a", "b"]).watch
    plot, workbench = watch.pane_with(page).page(page).plot, user.window.workbench
    user.click(user.find(f"{name}_3d"))
    user.settle()
    assert plot.canvas.figure.projected
    before, floor = workbench.view, plot.canvas.figure.marks["floor"]
    user.drag(plot, (100, 100), (160, 80))
    user.settle()
    fields = f"{name}_azimuth", f"{name}_elevation"
    turned = [getattr(workbench.view, field) - getattr(before, field) for field in fields]
    assert turned == approx([30, 10], abs=1.5)
    assert not np.allclose(plot.canvas.figure.marks["floor"].x, floor.x)
    assert plot.canvas.zoom is None and user.study.step == 0
    user.click(user.find(f"{name}_3d"))
    user.settle()
    assert not plot.canvas.figure.projected


def test_play_on_the_canvas_shows_the_first_steps_one_by_one(user):
    user.start()
    controller, steps = user.window.workbench.controller, []
    points = [Point(1, 4), Point(5, 5), Point(8, 9)]
    controller.do(Request(lambda _: begin_canvas(points, classes=False), opens=True))
    user.settle()
    controller.changed.connect(lambda: steps.append(user.study.step))
    user.tool("play")
    user.until(lambda: user.study.step >= 2)
    controller.pause()
    assert steps[steps.index(0) :][-1] >= 2 and 1 in steps[steps.index(0) :]
    assert user.study.settings.solver == "gradient" and not user.study.ended


def test_a_typed_learning_rate_stays_only_where_it_means_the_same(user):
    user.start(sample(), x=["a", "b"])
    act(user, (user.type, "alpha", "0.03"), (user.choose, "solver", "momentum"))
    assert user.find("alpha").text() == "0.03"
    act(user, (user.choose, "solver", "newton"), (user.tool, "step"))
    assert user.find("alpha").text() == "1"
    assert user.study.result.raw == approx(user.study.answer.raw)
    act(user, (user.type, "alpha", "0.9"), (user.choose, "solver", "gradient"))
    assert user.study.settings.alpha is None


def test_the_confusion_matrix_of_the_current_step_is_copied(user):
    user.start({"x": [1, 2, 3, 4, 5, 6, 7], "y": list("aababbb")}, y="y", model="logistic")
    plot = user.tab("confusion")

    def copied():
        return [line.split("\t") for line in QApplication.clipboard().text().splitlines()]

    user.press("Copy", user.window.watch.sheets)
    heading = ["", "Predicted a", "Predicted b"]
    assert copied() == [heading, ["Actual a", "0", "3"], ["Actual b", "0", "4"]]
    act(user, (user.key, Key.Key_End), (user.click, plot.canvas.viewport()))
    plot.canvas.setFocus()
    user.key(Key.Key_C, CTRL)
    assert copied() == [heading, ["Actual a", "2", "1"], ["Actual b", "1", "3"]]


def test_the_list_of_predictors_opens_at_the_one_that_is_ticked(user):
    values = np.random.default_rng(0).normal(size=(60, 30))
    data = {f"column {n}": column for n, column in enumerate(values)}
    user.start(data | {"y": values[40] + 0.1 * values[0]}, y="y")
    for name in ("watch", "analyse"):
        user.switch(name)
        columns = user.find("x")
        assert columns.viewport().rect().contains(columns.visualItemRect(columns.item(40)))
