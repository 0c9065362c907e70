"""Drives the real window with clicks and keys, and waits on conditions."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QLineEdit,
    QListWidget,
    QToolButton,
    QWidget,
)

from linreg_gui import explore
from linreg_gui.qt.settings.form import SettingsForm
from linreg_gui.qt.shell.activity import SLOW_SECONDS
from linreg_gui.qt.threads.async_view import AsyncView

Key, LEFT, PLAIN = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


class User:
    expects_errors = False
    timeout_ms = 120_000

    def __init__(self, qtbot, folder):
        self.bot, self.folder, self.window = qtbot, folder, None

    def start(self, data=None, *, wait=True, **options):
        self.leave()
        self.window = explore(data, **options)
        self.window.resize(1280, 800)
        self.focus()
        if wait:
            self.settle()
        return self.window

    def leave(self):
        if self.window:
            for dialog in self.window.findChildren(QDialog):
                dialog.reject()
            self.until(lambda: not self.window.workbench.writing)
            if not self.window.close():
                self.press("Discard", self.dialog())
            self.window.deleteLater()
        self.window = None

    def focus(self):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def until(self, condition):
        self.bot.waitUntil(lambda: bool(condition()), timeout=self.timeout_ms)

    def wait(self, seconds):
        """Let time pass. A test of a result uses `until`."""
        QTest.qWait(round(1000 * seconds))

    def settle(self):
        """Wait until all work is done, and the progress card, which would take Esc, has gone."""
        workbench, cancel = self.window.workbench, self.window.activity.cancel

        def idle_after_events():
            QApplication.processEvents()
            return workbench.idle and not cancel.isVisible()

        # Qt shows new widgets, and lays them out, some turns after their content has arrived.
        self.until(lambda: all(idle_after_events() for _ in range(3)))

    def cancel(self):
        """Click Cancel once it applies to every task. A slow machine shows it for others too."""
        pool, cancel = self.window.workbench.pool, self.window.activity.cancel

        def all_are_slow():
            return min((task.age for task in pool.tasks), default=0) > SLOW_SECONDS

        self.until(lambda: cancel.isVisible() and all_are_slow())
        self.click(cancel)

    @property
    def study(self):
        return self.window.workbench.study

    @property
    def result(self):
        return self.window.result()

    def find(self, name, kind=QWidget):
        """By its object name, in the current workspace if that has one."""
        found = self.window.workspace.findChild(kind, name) or self.window.findChild(kind, name)
        assert found is not None, name
        return found

    def click(self, widget, position=None, modifiers=PLAIN):
        assert widget.isVisible()
        QTest.mouseClick(
            widget,
            LEFT,
            modifiers,
            position or QPoint(min(10, widget.width()), widget.height() // 2),
        )

    def tool(self, name):
        """Click the button of an action."""
        action = self.find(name, QAction)
        buttons = self.window.findChildren(QToolButton)
        self.click(next(b for b in buttons if b.defaultAction() is action and b.isVisible()))

    def press(self, text, within=None):
        """Click the button with this text."""
        buttons = (within or self.window).findChildren(QAbstractButton)
        self.click(next(b for b in buttons if b.isVisible() and text in b.text().replace("&", "")))

    def key(self, key, modifiers=PLAIN):
        self.focus()
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifiers)

    def menu(self, menu, name):
        """Open a menu and click the action with this name or text."""
        action = next(a for a in menu.actions() if name in (a.objectName(), a.text()))
        if not menu.isVisible():
            menu.popup(QPoint(0, 0))
        self.click(menu, menu.actionGeometry(action).center())

    def reach(self, name, kind=QWidget):
        """A setting's control, after a click on More if it is folded away."""
        control = self.find(name, kind)
        for form in self.window.workspace.findChildren(SettingsForm):
            if form.isAncestorOf(control) and not control.isVisible() and form.folded:
                self.click(form.more)
        return control

    def option(self, panel, name, value=None):
        """Choose from a plot's menu of options: a tick by its field, or a submenu's entry."""
        self.click(panel.options)
        menu = panel.options.entries
        if value is None:
            self.menu(menu, name)
        else:
            self.menu(next(a.menu() for a in menu.actions() if a.text() == name), value)
        menu.hide()
        self.settle()

    def type(self, field, text):
        field = self.reach(field, QLineEdit) if isinstance(field, str) else field
        assert field.isVisible()
        field.setFocus()
        QTest.keyClick(field, Key.Key_A, CTRL)
        QTest.keyClick(field, Key.Key_Backspace)
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Key.Key_Return)

    def choose(self, box, value):
        box = self.reach(box) if isinstance(box, str) else box
        place = box.findData(value)
        assert place >= 0, value
        self.click(box)
        QTest.keyClick(box.view(), Key.Key_Home)
        for _ in range(place):
            QTest.keyClick(box.view(), Key.Key_Down)
        QTest.keyClick(box.view(), Key.Key_Return)

    def tick(self, name):
        columns = self.find("x", QListWidget)
        (item,) = columns.findItems(name, Qt.MatchFlag.MatchExactly)
        columns.scrollToItem(item)
        self.click(columns.viewport(), QPoint(10, columns.visualItemRect(item).center().y()))

    def switch(self, name):
        """Click the switch to "watch" or "analyse", and give that workspace."""
        self.press(name.capitalize(), self.window.workspace.switch)
        self.settle()
        return self.window.workspace

    def page(self, name):
        """Click a page in Analyse's bar."""
        bar = self.window.analyse.bar
        self.click(bar, bar.tabRect(list(bar.questions).index(name)).center())
        self.settle()

    def tab(self, name):
        """Click a tab, in the other workspace if need be, and give its page once it is drawn."""
        if not self.window.workspace.pane_with(name):
            self.switch("analyse" if self.window.workspace is self.window.watch else "watch")
        pane = self.window.workspace.pane_with(name)
        if name not in pane.listed():
            self.page(pane.question_with(name))
        if pane.bar.isVisible():
            self.click(pane.bar, pane.bar.tabRect(list(pane.pages).index(name)).center())
        self.settle()
        return pane.page(name)

    def dialog(self):
        self.until(QApplication.activeModalWidget)
        return QApplication.activeModalWidget()

    def name_file(self, path, *, wait=True):
        """Answer a file dialog. The name is pasted, as typing brings up a list of completions."""
        field = self.dialog().findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        QTest.keyClick(field, Key.Key_Return)
        if wait:
            self.settle()
        return path

    def cell(self, table, row, column, modifiers=PLAIN):
        self.click(
            table.viewport(), table.visualRect(table.model().index(row, column)).center(), modifiers
        )

    def edit(self, table, row, column, text):
        self.focus()
        self.cell(table, row, column)
        QTest.keyClick(table, Key.Key_F2)
        self.type(next(each for each in table.findChildren(QLineEdit) if each.isVisible()), text)
        self.settle()

    def spot(self, plot, x, y):
        canvas = plot.canvas
        return canvas.mapFromScene(canvas.pad.mapViewToScene(QPointF(x, y)))

    def point_at(self, plot, position, buttons=Qt.MouseButton.NoButton, modifiers=PLAIN):
        viewport, scene = plot.canvas.viewport(), plot.canvas.scene()
        scene._lastMoveEventTime = 0  # pyqtgraph drops moves that come within 10 ms
        where = QPointF(position), QPointF(viewport.mapToGlobal(position))
        move = QMouseEvent(
            QEvent.Type.MouseMove, *where, Qt.MouseButton.NoButton, buttons, modifiers
        )
        QApplication.sendEvent(viewport, move)

    def click_plot(self, plot, x, y, modifiers=PLAIN):
        self.click(plot.canvas.viewport(), self.spot(plot, x, y), modifiers)

    def drag(self, plot, start, end, modifiers=PLAIN, *, release=True):
        start, end = self.spot(plot, *start), self.spot(plot, *end)
        QTest.mousePress(plot.canvas.viewport(), LEFT, modifiers, start)
        for position in ((start + end) / 2, end):
            self.point_at(plot, position, LEFT, modifiers)
        if release:
            QTest.mouseRelease(plot.canvas.viewport(), LEFT, modifiers, end)

    def stale_views(self):
        """Those on screen that were not made from the present study."""
        views = [view for view in self.window.findChildren(AsyncView) if view.isVisible()]
        return [
            view.title for view in views if not view.shown or view.shown.study is not self.study
        ]
