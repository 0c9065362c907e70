import threading

import numpy as np
import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLineEdit,
    QListWidget,
    QSlider,
    QTabBar,
    QTableView,
)
from pytest import approx

from linreg_gui.charts.diagnostics import residuals
from linreg_gui.core import progress
from linreg_gui.lessons.catalogue import LESSONS
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.elided import LinkButton
from linreg_gui.qt.widgets.number import typed_number
from tests.qt.user import CTRL, Key
from tests.samples import HOUSES, RAW, sample


def steps(user, count):
    for _ in range(count):
        user.tool("step")
    user.settle()


def pages(user):
    """The name of each page on offer, while its workspace is on show."""
    for name in ("watch", "analyse"):
        for pane in user.switch(name).panes:
            yield from filter(pane.offers, pane.pages)


def test_hidden_views_cost_nothing(user):
    window = user.start(HOUSES)
    assert {view.title for view in window.findChildren(AsyncView)} == {
        "Fit",
        "Contours",
        "Progress",
    }
    contours = user.tab("contours").plot
    user.tab("coefficients")
    steps(user, 2)
    assert contours.shown.study.step == 0


def test_the_loss_chart_is_the_timeline_and_a_change_there_branches(user):
    window = user.start(HOUSES)
    user.tool("to_end")
    user.settle()
    height = window.watch.progress.plot.canvas.box.top * 0.9
    user.drag(window.watch.progress.plot, (40, height), (30, height))
    user.settle()
    assert user.result.iterations == 30
    user.click_plot(window.watch.progress.plot, 20, height)
    user.settle()
    assert user.result.iterations == 20
    user.key(Key.Key_Left)
    user.settle()
    assert (user.result.iterations, user.stale_views()) == (19, [])
    user.type("alpha", "0.9")
    compare = user.tab("compare")
    assert [row[2] for row in compare.table.grid.rows] == ["51", "19"]
    assert "run 1" in window.watch.fit.plot.canvas.figure.marks
    user.cell(compare.table, 0, 0)
    user.settle()
    assert (user.result.iterations, user.find("alpha").text()) == (51, "0.25")


def test_a_click_on_the_contours_starts_from_there(user):
    user.start(HOUSES, **RAW, search="auto")
    plot = user.tab("contours").plot
    box = plot.canvas.box
    point = 0.7 * box.left + 0.3 * box.right, 0.2 * box.bottom + 0.8 * box.top
    user.click_plot(plot, *point)
    user.settle()
    assert np.abs(user.study.run.checkpoints[0].theta - point) / plot.canvas.pixel == approx(
        [0, 0], abs=2
    )
    assert user.result.converged


def test_walking_through_a_search(user):
    user.start(HOUSES, search="armijo", alpha=10)
    steps(user, 1)
    plot = user.tab("search").plot
    marks = plot.canvas.figure.marks
    assert [*marks["higher"].x, *marks["trials"].x] == [10, 5, 2.5, 1.25]
    user.press("Earlier")
    user.settle()
    assert plot.strip.keys[0].text.startswith("Trial 3 of 4: α = 2.5")


def test_the_step_in_numbers_is_the_hand_calculation(user):
    user.start(HOUSES, **RAW, alpha=1e-8)
    steps(user, 1)
    text = user.tab("working").text.toPlainText().split()
    assert {"8654", "19558680", "0.99991346", "0.8044132", "1e-8"} <= set(text)


def test_a_race(user):
    user.start(sample(), x=["a", "b"])
    compare = user.tab("compare")
    user.press("Race")
    user.press("Adam", user.dialog())
    user.press("Start", user.dialog())
    user.until(lambda: user.study.step > 1)
    user.tool("to_end")
    user.settle()
    assert [row[1] for row in compare.table.grid.rows] == ["converged"] * 3
    names = (compare.table.sizeHintForIndex(compare.table.grid.index(row, 0)) for row in range(3))
    assert compare.table.columnWidth(0) >= max(size.width() for size in names)


def test_the_runs_table_rounds_the_loss_of_a_diverging_run(user):
    user.start(HOUSES, **RAW, alpha=1e-7)
    steps(user, 1)
    (row,) = user.tab("compare").table.grid.rows
    x, y = np.c_[np.ones(5), HOUSES["area"]], np.array(HOUSES["price"])
    theta = 1 - 1e-7 * x.T @ (x.sum(axis=1) - y)
    excess = np.sum((x @ (theta - np.linalg.lstsq(x, y)[0])) ** 2) / 2
    assert 1e6 < excess < 1e9
    assert row[3].digits == f"{excess:.1e}".replace("e+0", "e")


def test_dragging_the_query_and_the_bandwidth(user):
    data = sample()
    plot = user.start(data, x="a", model="local", solver="exact").watch.fit.plot
    steps(user, 1)
    user.drag(plot, (user.study.problem.query["a"], 3.5), (60, 3.5))
    slider = next(
        each for each in user.window.findChildren(QSlider) if "Bandwidth" in each.accessibleName()
    )
    QTest.keyClick(slider, Key.Key_PageDown)
    user.settle()
    at, tau = user.study.problem.query["a"], user.study.settings.bandwidth
    assert at == approx(60, abs=0.3)
    root_weights = np.exp(-(((data["a"] - at) / tau) ** 2) / 4)
    assert user.result.raw[::-1] == approx(np.polyfit(data["a"], data["y"], 1, w=root_weights))


def test_a_converged_fit_follows_the_penalty(user):
    user.start(HOUSES, search="auto")
    user.tool("to_end")
    user.settle()
    user.type("ridge", "5")
    user.settle()
    assert user.result.converged
    assert user.result.raw[1] == approx(0.16511887807579714 / 2, rel=1e-5)


def test_long_work_shows_progress_and_can_be_cancelled(user, monkeypatch):
    started = threading.Event()

    def endless(*arguments):
        started.set()
        while True:
            progress.report(0.5)

    monkeypatch.setattr(residuals, "influence", endless)
    window = user.start(HOUSES)
    user.key(Key.Key_5, CTRL)
    user.until(started.is_set)
    user.cancel()
    assert window.activity.text.text() == "Cancelled."
    user.settle()


@pytest.mark.parametrize("name", LESSONS)
def test_every_view_of_every_lesson_draws_within_the_screen(user, name):
    window = user.start()
    user.click(window.welcome.gallery.cards[name])
    user.settle()
    user.press("All controls")
    user.switch("watch")
    steps(user, 2)
    for page in pages(user):
        user.tab(page)
        window.grab()
        assert not user.stale_views()
    assert not window.notices.error.isVisible()
    assert window.size().toTuple() == (1280, 800)


def test_every_control_has_a_name_a_tooltip_and_a_keyboard_route(user):
    window = user.start(sample("logistic"), model="logistic")
    for name in pages(user):
        user.tab(name)
    kinds = QAbstractButton, QComboBox, QLineEdit, QSlider, QListWidget, QTableView, QTabBar
    workspaces = window.watch, window.analyse
    controls = [
        each for kind in kinds for workspace in workspaces for each in workspace.findChildren(kind)
    ]
    ours = [
        each for each in controls if not isinstance(each.parent(), QTabBar | QTableView | QLineEdit)
    ]
    assert len(ours) > 70
    for each in ours:
        if isinstance(each, LinkButton) and not each.text():
            continue  # it has nothing to link to
        assert each.accessibleName() and each.toolTip() and each.focusPolicy().value & 1, (
            each,
            each.parent(),
        )
    anywhere = Qt.ShortcutContext.WindowShortcut
    actions = [each for each in window.findChildren(QAction) if each.shortcutContext() == anywhere]
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_space_ticks_a_focused_box_instead_of_playing(user):
    window = user.start(HOUSES)
    user.find("standardize").setFocus()
    user.key(Key.Key_Space)
    user.settle()
    assert (user.study.settings.standardize, user.study.step) == (False, 0)
    assert not window.workbench.controller.playing


@pytest.mark.parametrize(("locale", "thousand"), [("de_DE", 1.5), ("en_US", 1500)])
def test_number_fields_in_any_locale(locale, thousand, qapp):
    usual = QLocale()
    QLocale.setDefault(QLocale(locale))
    found = [typed_number(text) for text in ("0,25", "0.25", "2,5e-1", "0,250", "1,500")]
    whole = [typed_number(text, whole=True) for text in ("10.000", "10,000", "1e4")]
    QLocale.setDefault(usual)
    assert (found, whole) == ([0.25] * 4 + [thousand], [10_000] * 3)
