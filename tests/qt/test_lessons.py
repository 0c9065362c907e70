"""The start screen, following and writing a lesson, and the blank canvas."""

import numpy as np
from PySide6.QtTest import QTest
from pytest import approx

from linreg_gui.qt.lessons.editor import LessonEditor
from linreg_gui.qt.lessons.panel import LessonPanel
from tests.qt.user import CTRL, PLAIN, SHIFT, Key
from tests.samples import HOUSES


def test_the_first_lesson_is_followed_by_its_buttons(user):
    window = user.start()
    assert not any(card.icon().isNull() for card in window.welcome.gallery.cards)
    user.press("1  What is a loss?")
    user.settle()
    panel = window.findChild(LessonPanel)
    assert "Drag the line" in panel.texts.currentWidget().text()
    user.press("Take one step")
    user.settle()
    assert user.study.step == 1
    assert "steps downhill" in panel.texts.currentWidget().text()
    assert [each.property("variant") for each in panel.buttons] == ["", "current", "primary", ""]
    assert panel.buttons[2].text() == "Next:  3  Keep going"
    user.press("Race all three")
    user.until(lambda: user.study.step > 1 and len(user.study.runs) == 3)
    assert window.workbench.controller.playing and not window.workbench.view.handles
    assert window.close()  # nothing was made that a button could not make again


def test_a_lecturer_writes_a_lesson_and_hands_it_out(user, tmp_path):
    window = user.start(HOUSES)
    assert not window.findChild(LessonPanel).isVisible()
    user.menu(window.menus.examples, "edit_lesson")
    editor = window.findChild(LessonEditor)
    QTest.keyClicks(editor.title, "Week 2")
    for alpha, text in (("0.1", "<b>Slow"), ("1", "One step is enough")):
        user.type("alpha", alpha)
        user.settle()
        user.press("Add a step", editor)
        QTest.keyClicks(editor.text, text)
    QTest.keyClicks(editor.button, "Go & see")
    user.choose(editor.action, "step")
    user.press("Up", editor)
    user.press("Remove", editor)
    user.settle()
    user.find("alpha").clearFocus()  # or Ctrl+Z would undo its typing
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert [editor.steps.item(row).text() for row in (0, 1)] == [
        "1  One step is enough",
        "2  <b>Slow",
    ]
    user.press("Close", editor)
    user.key(Key.Key_S, CTRL)
    window = user.start(user.name_file(tmp_path / "week 2.linreg"))
    assert user.study.title == "Week 2"
    user.press("2  Show me")
    user.until(lambda: user.study.settings.alpha == 0.1 and user.study.step > 1)
    user.click(window.findChild(LessonPanel).buttons[0])
    user.settle()
    assert (user.study.step, user.result.converged) == (1, True)


def draw(user, choice, *points):
    window = user.start()
    user.press(choice)
    canvas = window.welcome.canvas
    for x, y, modifiers in points:
        user.click(canvas, canvas.position_of(x, y).toPoint(), modifiers)
    user.settle()
    return window.watch.fit.plot


def test_a_line_follows_the_points_on_a_blank_canvas(user):
    plot = draw(user, "Draw points for a line", (2, 2, PLAIN), (8, 5, PLAIN))
    assert user.result.raw == approx([1, 0.5], abs=0.05)
    user.click_plot(plot, 5, 4.8)
    user.settle()
    x, y = (user.study.table[name].values for name in "xy")
    assert (x[2], y[2]) == approx((5, 4.8), abs=0.1)
    assert user.result.raw == approx(np.polyfit(x, y, 1)[::-1])
    assert user.window.isWindowModified()
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert len(user.study.table) == 2


def test_the_first_points_stay_where_they_were_clicked(user):
    plot = draw(user, "Draw points for a line", (1, 1, PLAIN), (9, 9, PLAIN))
    canvas, window = user.window.welcome.canvas, user.window
    for at in (1, 9):
        clicked = canvas.mapTo(window, canvas.position_of(at, at).toPoint())
        drawn = plot.canvas.viewport().mapTo(window, user.spot(plot, at, at))
        assert (clicked - drawn).manhattanLength() < 30


def test_points_of_either_class_are_added(user):
    plot = draw(user, "Draw two classes", (2, 2, PLAIN), (3, 1, PLAIN), (8, 7, SHIFT))
    for x, y, modifiers in ((4, 6, SHIFT), (7, 2, PLAIN)):
        user.click_plot(plot, x, y, modifiers)
        user.settle()
    table = user.study.table
    assert [table["class"].text(row) for row in range(5)] == list("AABBA")
    assert list(user.study.result.predict(table)["value"] > 0.5) == [0, 0, 1, 1, 0]
