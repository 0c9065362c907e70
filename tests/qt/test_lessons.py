"""The start screen, following and writing a lesson, and the blank canvas."""

import numpy as np
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel
from pytest import approx

from linreg_gui.qt.lessons.editor import LessonEditor
from linreg_gui.qt.lessons.panel import LessonPanel
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.maths_text import IMAGE
from tests.qt.user import CTRL, PLAIN, SHIFT, Key
from tests.samples import HOUSES


def shown_panes(window):
    return [pane.name for pane in window.workspace.panes if pane.isVisible()]


def open_lesson(user, title):
    window = user.start()
    user.press(title)
    user.settle()
    return window, window.lesson


def test_the_first_lesson_is_followed_to_the_next(user):
    window, panel = open_lesson(user, "1  What is a loss?")
    assert not any(card.icon().isNull() for card in window.welcome.gallery.cards.values())
    assert "Drag the line" in panel.sentence.as_typed()
    assert shown_panes(window) == ["fit"] and not window.watch.sidebar.isVisible()
    user.press("Next:  Take one step")
    user.settle()
    assert (user.study.step, shown_panes(window)) == (1, ["fit", "contours"])
    assert "steps downhill" in panel.sentence.as_typed()
    assert "$" not in panel.sentence.toPlainText()
    user.press("All controls")
    assert len(shown_panes(window)) == 4 and window.watch.sidebar.isVisible()
    user.press("All controls")
    assert len(shown_panes(window)) == 2
    user.menu(panel.steps, "4  Compare learning rates")
    user.until(lambda: user.study.step > 1 and len(user.study.runs) == 3)
    contours, loss = (pane.mapTo(window, QPoint()) for pane in window.watch.panes[1::2])
    assert contours.y() == loss.y() and contours.x() < loss.x()
    user.press("Next lesson")  # nothing was made that a button could not make again
    user.settle()
    assert user.study.title == "Why squares?" and "Gaussian" in panel.sentence.as_typed()


def test_the_sentence_stays_the_largest_text_when_presenting_a_diverging_run(user):
    window, panel = open_lesson(user, "The five houses")
    user.key(Key.Key_F11)
    for _ in range(2):
        user.key(Key.Key_PageDown)
    user.until(lambda: user.study.result.status == "diverged")
    user.settle()
    assert panel.sentence.isVisible() and "diverges" in panel.sentence.as_typed()
    assert not panel.sentence.verticalScrollBar().maximum()
    others = [each for each in window.findChildren(QLabel) if each.isVisible()]
    assert panel.sentence.font().pointSizeF() > max(each.font().pointSizeF() for each in others)
    assert shown_panes(window) == ["fit", "loss"]


def test_a_step_s_slider_and_field_stay_together_without_playback_buttons(user):
    window, _ = open_lesson(user, "Local regression")
    window.resize(2400, 800)
    user.settle()
    control = window.watch.step_control
    assert control.isVisible() and control.width() <= control.sizeHint().width()


def test_a_saved_lesson_opens_at_its_step(user, tmp_path):
    open_lesson(user, "The normal equation")
    user.key(Key.Key_PageDown)
    user.settle()
    user.key(Key.Key_S, CTRL)
    window = user.start(user.name_file(tmp_path / "mine.linreg"))
    assert window.lesson.choose.text() == "Step 2 of 3"
    assert "singular" in window.lesson.sentence.as_typed()
    assert shown_panes(window) == ["contours", "data"]


def test_a_step_offers_its_one_control(user):
    window, _ = open_lesson(user, "9  Overfitting")
    user.until(lambda: window.watch.findChild(QComboBox, "folds"))
    (degree,) = (each for each in window.watch.findChildren(QComboBox) if each.isVisible())
    user.choose(degree, 5)
    user.settle()
    assert user.study.settings.degree == 5


def ink_height(text):
    """The height of the first formula, whose darkest or lightest pixels must be the theme's ink."""
    image = text.document().resource(IMAGE, QUrl("formula:1"))
    colours = (image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height()))
    assert {c.name() for c in colours if c.alpha() == 255} == {theme.current_palette()["ink"]}
    return image.height()


def test_formulas_grow_with_their_pane_and_follow_the_theme(user):
    window = user.start(HOUSES)
    window.workbench.show(topic="gradient")
    text = user.tab("working").text
    small = ink_height(text)
    user.click(window.watch.tabs.maximise)
    user.until(lambda: text.width() > 900)
    theme.apply_theme("dark")
    try:
        user.settle()
        assert ink_height(text) > 1.3 * small
    finally:
        theme.apply_theme("system")


def test_a_lecturer_writes_a_lesson_and_hands_it_out(user, tmp_path):
    window = user.start(HOUSES)
    assert not window.findChild(LessonPanel).isVisible()
    user.menu(window.menus.lessons, "edit_lesson")
    editor = window.findChild(LessonEditor)
    QTest.keyClicks(editor.title, "Week 2")
    for alpha, text in (("0.1", "<b>$5, $x^2$"), ("1", "One step is enough")):
        user.type("alpha", alpha)
        user.settle()
        user.press("Add a step", editor)
        QTest.keyClicks(editor.text, text)
    QTest.keyClicks(editor.button, "Go & see")
    user.click(editor.panes["fit"])
    user.choose(editor.control, "degree")
    user.choose(editor.action, "step")
    user.press("Up", editor)
    user.press("Remove", editor)
    user.settle()
    user.find("alpha").clearFocus()  # or Ctrl+Z would undo its typing
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert [editor.steps.item(row).text() for row in (0, 1)] == [
        "1  One step is enough",
        "2  <b>$5, $x^2$",
    ]
    editor.steps.setCurrentRow(1)
    user.press("Try it", editor)
    user.until(lambda: window.lesson.sentence.as_typed() == "<b>$5, $x^2$")
    user.press("Close", editor)
    user.key(Key.Key_S, CTRL)
    window = user.start(user.name_file(tmp_path / "week 2.linreg"))
    assert user.study.title == "Week 2"
    user.menu(window.lesson.steps, "2  Show me")
    user.until(lambda: user.study.settings.alpha == 0.1 and user.study.step > 1)
    user.until(lambda: window.lesson.sentence.toPlainText() == "<b>$5, \ufffc")
    user.menu(window.lesson.steps, "1  Go && see")
    user.settle()
    assert shown_panes(window) == ["fit"] and window.watch.step_control.isVisible()
    assert (user.study.step, user.result.converged) == (1, True)


def draw(user, choice, *points):
    window = user.start()
    user.press(choice)
    user.settle()
    for x, y, modifiers in points:
        user.click_plot(window.welcome, x, y, modifiers)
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
    window = user.start()
    user.press("Draw points for a line")
    user.settle()
    canvas = window.welcome.canvas.viewport()
    spots = {at: user.spot(window.welcome, at, at) for at in (1, 9)}
    clicks = {at: canvas.mapTo(window, spot) for at, spot in spots.items()}
    for spot in spots.values():
        user.click(canvas, spot)
    user.settle()
    plot = window.watch.fit.plot
    for at, clicked in clicks.items():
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


def test_a_clicker_goes_on_to_the_next_lesson(user):
    window, _ = open_lesson(user, "The normal equation")
    user.key(Key.Key_F11)
    for _ in range(3):
        user.key(Key.Key_PageDown)
        user.settle()
    assert user.study.title == "Two predictors: a plane" and window.isFullScreen()
