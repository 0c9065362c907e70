"""The workspaces, panes, hint line, sizes and presenting."""

import re
from types import SimpleNamespace

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QAccessible, QColor
from PySide6.QtWidgets import QComboBox, QToolButton, QWidget
from pytest import approx

from linreg_gui import explore
from linreg_gui.charts.primitives.palette import LIGHT
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.shell import help_texts
from linreg_gui.qt.shell.menus import Command
from linreg_gui.qt.shell.pane import Page, Pane
from linreg_gui.qt.shell.workspace import Workspace
from linreg_gui.qt.workspaces import WORKSPACES, WorkspaceEntry
from tests.qt.user import CTRL, PLAIN, SHIFT, Key
from tests.samples import HOUSES, RAW


def shown_panes(user):
    return [pane.name for pane in user.window.workspace.panes if pane.isVisible()]


def test_watch_is_the_default_and_the_choice_is_remembered(user):
    window = user.start(HOUSES)
    assert shown_panes(user) == ["fit", "contours", "data", "loss"]
    user.key(Key.Key_F6)
    user.settle()
    assert window.analyse.isVisible() and not window.watch.isVisible()
    window = user.start(HOUSES)
    assert window.analyse.isVisible()
    assert window.findChild(QComboBox, "solver").currentData() == "gradient"
    user.key(Key.Key_Right)
    user.settle()
    assert (window.watch.isVisible(), user.result.iterations) == (True, 1)


def test_nothing_plays_behind_analyse(user):
    window = user.start(HOUSES, search="auto")
    user.tool("to_end")
    user.settle()
    user.switch("analyse")
    user.choose("degree", 2)
    user.settle()
    assert (user.study.settings.degree, user.result.iterations) == (2, 0)
    assert not window.workbench.controller.playing


def test_a_key_finds_its_page_in_either_workspace(user):
    window = user.start(HOUSES)
    user.key(Key.Key_5, CTRL)
    user.settle()
    assert window.analyse.pane_with("residuals").page("residuals").isVisible()
    user.key(Key.Key_3, CTRL)
    user.settle()
    assert window.watch.tabs.page("search").isVisible()


def test_any_pane_can_be_maximised(user):
    user.start(HOUSES)
    for name in ("watch", "analyse"):
        for pane in user.switch(name).panes:
            usual = pane.size()
            user.click(pane.maximise)
            user.settle()
            assert shown_panes(user) == [pane.name]
            assert pane.width() > 1.5 * usual.width()
            assert pane.height() > (1.5 if name == "watch" else 0.99) * usual.height()
            user.key(Key.Key_Escape)
            user.settle()
            assert pane.size() == usual


def test_messages_move_nothing_and_the_most_pressing_is_shown(user):
    window = user.start(HOUSES, **RAW, alpha=0.1)
    notices, before = window.notices, [pane.geometry() for pane in window.watch.panes]
    assert notices.hint.isVisible() and "Press Play" in notices.hint.text()
    user.key(Key.Key_Space)
    user.settle()
    assert notices.diagnosis.isVisible() and not notices.hint.isVisible()
    user.type("alpha", "fast_" * 200)
    user.settle()
    assert notices.error.isVisible() and not notices.diagnosis.isVisible()
    assert [pane.geometry() for pane in window.watch.panes] == before
    user.press("More…", notices.error)
    assert user.dialog().text() == notices.error.message.text()
    user.dialog().accept()
    notices.error.clear()
    assert notices.diagnosis.isVisible()
    user.switch("analyse")
    assert notices.hint.isVisible()  # the answer has not diverged


def test_the_layout_is_remembered_and_can_be_reset(user):
    def rows():
        return user.window.watch.panes[0].parent().parent()

    user.start(HOUSES)
    usual = rows().sizes()
    rows().moveSplitter(300, 1)
    moved = rows().sizes()
    window = user.start(HOUSES)
    assert rows().sizes() == approx(moved, abs=3) != usual
    user.menu(window.menus.view, "reset_layout")
    assert rows().sizes() == approx(usual, abs=3)


def test_the_dark_theme_reaches_the_plots_and_the_controls(user):
    window = user.start(HOUSES)
    user.menu(window.menus.view, "dark")
    user.settle()
    for widget in (window.watch.fit.plot.canvas, user.find("alpha"), window.watch.sidebar):
        assert widget.grab().toImage().pixelColor(widget.width() - 5, 5).lightness() < 60


def line_width(window):
    """How many pixels thick the fit's line is at step 0, where it is level."""
    canvas = window.watch.fit.plot.canvas
    image, ink = canvas.grab().toImage(), QColor(LIGHT["run0"])
    reds = [image.pixelColor(3 * image.width() // 4, y) for y in range(image.height())]
    return sum(
        (255 - each.red()) / (255 - ink.red()) for each in reds if each.blue() - each.red() > 50
    )


def test_scaling_enlarges_text_and_lines_and_is_remembered(user):
    window = user.start(HOUSES)
    text, line = user.find("alpha").font().pointSizeF(), line_width(window)
    user.key(Key.Key_Plus, CTRL), user.key(Key.Key_Plus, CTRL)
    user.settle()
    assert line_width(window) == approx(1.25 * line, abs=0.35)
    user.start(HOUSES)
    assert user.find("alpha").font().pointSizeF() == approx(1.25 * text)
    user.key(Key.Key_0, CTRL)
    assert user.find("alpha").font().pointSizeF() == approx(text)


def test_presenting_is_driven_from_the_keyboard(user):
    window = user.start(HOUSES, alpha=0.2)
    line = line_width(window)
    user.key(Key.Key_F11)
    user.settle()
    assert window.isFullScreen() and not window.watch.sidebar.isVisible()
    assert shown_panes(user) == ["fit", "contours", "loss"]
    assert line_width(window) >= 1.3 * line
    for key in (Key.Key_2, Key.Key_Up, Key.Key_Right, Key.Key_PageDown):
        user.key(key)
        user.settle()
    assert shown_panes(user) == ["fit", "loss"]
    assert (user.study.settings.alpha, user.result.iterations) == (0.3, 2)
    user.key(Key.Key_Escape)
    user.settle()
    assert not window.isFullScreen() and window.menuBar().isVisible()
    assert (len(shown_panes(user)), window.sizing.scale) == (4, 1)


def test_presenting_names_the_runs_only_once(user):
    window = user.start(HOUSES, alpha=0.2)
    user.tab("compare")
    user.press("Race")
    user.press("Start", user.dialog())
    user.until(lambda: user.study.step > 1)
    user.tool("to_end")
    plots = window.watch.fit.plot, user.tab("contours").plot, window.watch.progress.plot

    def naming():
        user.settle()
        return [any("Momentum" in key.text for key in plot.strip.keys) for plot in plots]

    assert naming() == [True, True, True]
    user.key(Key.Key_F11)
    assert naming() == [False, False, True]
    user.key(Key.Key_4)  # hides Progress
    assert naming()[:2] == [True, True]


def test_the_file_dialog_s_arrows_are_not_black(user):
    user.start(HOUSES)
    user.key(Key.Key_O, CTRL)
    for name in ("backButton", "forwardButton", "toParentButton"):
        image = user.dialog().findChild(QToolButton, name).icon().pixmap(16).toImage()
        middle = image.pixelColor(image.rect().center())
        assert middle.alpha() > 100 and 100 < middle.lightness() < 180


def test_keys_that_a_mac_laptop_has_exclude_and_restore(user):
    window = user.start(HOUSES)
    user.click_plot(window.watch.fit.plot, HOUSES["area"][0], HOUSES["price"][0])
    user.settle()
    user.key(Key.Key_Backspace, CTRL)
    user.settle()
    assert len(user.study.problem.design) == 4
    user.key(Key.Key_Backspace, CTRL | SHIFT)
    user.settle()
    assert len(user.study.problem.design) == 5


def test_the_help_leaves_the_spelling_of_modifiers_to_the_system():
    texts = " ".join([*help_texts.KEYS, *help_texts.KEYS.values()])
    assert not re.search("Ctrl|Alt", re.sub("{.+?}", "", texts))


def test_no_shortcut_types_a_character_on_a_mac(user, monkeypatch):
    monkeypatch.setattr(help_texts, "sys", SimpleNamespace(platform="darwin"))
    window = user.start(HOUSES)
    shortcuts = [key.toString() for each in window.actions() for key in each.shortcuts()]
    assert not [key for key in shortcuts if key.startswith("Alt")]
    user.key(Key.Key_3, CTRL | Qt.KeyboardModifier.AltModifier)
    user.settle()
    assert window.analyse.pane_with("predict").page("predict").isVisible()


def test_screen_readers_get_plain_text_and_a_name_for_each_plot(user):
    def spoken(item):
        yield item.text(QAccessible.Text.Name), item.text(QAccessible.Text.Description)
        for index in range(item.childCount()):
            yield from spoken(item.child(index))

    window = user.start(HOUSES)
    user.switch("analyse")
    texts = list(spoken(QAccessible.queryAccessibleInterface(window)))
    assert len(texts) > 200 and not [each for each in texts if "<qt>" in "".join(each)]
    for plot in window.findChildren(Plot):
        for part in (plot.canvas, plot.canvas.viewport()):
            assert plot.title in next(spoken(QAccessible.queryAccessibleInterface(part)))[0]


def test_the_first_window_leaves_room_on_the_screen_for_its_frame(user):
    user.window = window = explore()
    room = window.screen().availableGeometry()
    assert room.contains(QRect(window.pos(), window.size() + QSize(8, 32)))
    user.start(HOUSES)
    for name in ("watch", "analyse"):
        user.switch(name)
        least = user.window.minimumSizeHint()
        assert least.width() < 1350 and least.height() < 680  # 1366 × 768, less a task bar


class Notebook(Workspace):
    def __init__(self, shell):
        pane = Pane(shell.workbench, "notes", {"paper": Page("Paper", "", lambda _: QWidget())})
        super().__init__(
            shell.workbench, "notebook", toolbar=QWidget(), sidebar=QWidget(), panes=[pane]
        )
        self.jotted = []
        jot = Command(
            "jot", "Jot", "", lambda: self.jotted.append(1), ("Ctrl+J",), None, "notebook"
        )
        shell.menus.add(shell.menus.edit, jot)


def test_a_third_workspace_needs_one_entry_and_its_commands_work_only_there(user, monkeypatch):
    entry = WorkspaceEntry("Notebook", "", f"{__name__}:Notebook", "Write here.")
    monkeypatch.setitem(WORKSPACES, "notebook", entry)
    window = user.start(HOUSES)
    notebook = user.switch("notebook")
    assert (shown_panes(user), window.notices.hint.text()) == (["notes"], "Write here.")
    for key, modifiers in ((Key.Key_J, CTRL), (Key.Key_F6, PLAIN), (Key.Key_J, CTRL)):
        user.key(key, modifiers)
        user.settle()
    assert (notebook.jotted, window.workspace.name) == ([1], "data")
