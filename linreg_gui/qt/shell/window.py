"""The main window. It puts the parts together and ends their work when it closes."""

from PySide6.QtCore import QEvent, Qt, Signal, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QListWidget,
    QMainWindow,
    QStackedWidget,
    QTableView,
    QWidget,
)

from linreg_gui.core.assets import RESOURCES
from linreg_gui.fitted import Fit
from linreg_gui.qt.documents.documents import Documents
from linreg_gui.qt.documents.exports import Exports
from linreg_gui.qt.lessons.panel import LessonPanel
from linreg_gui.qt.shell.activity import Activity
from linreg_gui.qt.shell.commands import fill_menus
from linreg_gui.qt.shell.edited_mark import EditedMark
from linreg_gui.qt.shell.menus import Menus
from linreg_gui.qt.shell.notices import Notices
from linreg_gui.qt.shell.presenting import Presenter
from linreg_gui.qt.shell.screens import Screens
from linreg_gui.qt.shell.sizing import Sizing
from linreg_gui.qt.shell.workspace import Shell, Workspace
from linreg_gui.qt.start.welcome import Welcome
from linreg_gui.qt.widgets.basics import row, shortcut_key, stack
from linreg_gui.qt.workbench import Workbench

NAVIGATION_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End)


class Window(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("linreg-gui")
        self.sizing = sizing = Sizing(self)
        sizing.rescale(sizing.scale)
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.png")))
        self.workbench = workbench = Workbench(self)
        self.documents = Documents(self, workbench)
        self.exports = Exports(self, workbench, self.documents)
        self.menus = Menus(self, workbench)
        self.menuBar().insertMenu(self.menus.help.menuAction(), self.exports).setEnabled(False)
        shell = Shell(workbench, self.menus, self.documents, self.exports)
        self.notices, self.edited = Notices(workbench), EditedMark(workbench)
        self.welcome = Welcome(self.documents)
        self.screens = Screens(shell, self.welcome)
        self.lesson = LessonPanel(workbench, self.documents, self.screens.show_start)
        self.presenter = Presenter(self, shell, self.screens, sizing, self.lesson)
        fill_menus(self, shell, self.screens, sizing, self.presenter)
        self._edited_holder = row(self.edited)
        footer = row(self.notices, self._edited_holder, gap=0)
        footer.setContentsMargins(0, 0, 8, 0)
        self._lesson_holder = row(self.lesson)
        self._lesson_holder.setContentsMargins(8, 0, 8, 0)
        self.setCentralWidget(stack(QWidget(), self._lesson_holder, self.screens, footer))
        self.activity = Activity(self, workbench)

        self.screens.currentChanged.connect(self._follow_screen)
        self.documents.changed.connect(self._update_title)
        workbench.controller.reported.connect(self._mark_unsaved)
        workbench.written.connect(self._close_if_waiting)
        self._leaving = self._closing_soon = False
        sizing.place_window()
        self.screens.setFocus()

    @property
    def watch(self) -> Workspace:
        return self.screens.workspace("watch")

    @property
    def analyse(self) -> Workspace:
        return self.screens.workspace("analyse")

    @property
    def workspace(self) -> Workspace:
        """The current workspace."""
        return self.screens.current

    @Slot(int)
    def _follow_screen(self, screen: int) -> None:
        """Hide the lesson bar, the edited mark and the hint while the start screen shows."""
        for holder in (self._lesson_holder, self._edited_holder):
            holder.setVisible(screen > 0)
        if not screen:
            self.notices.hint.clear()

    def result(self) -> Fit | None:
        """The result at the current step, or `None` while loading or without a fit."""
        study = self.workbench.study
        if study is None or study.unfitted or self.workbench.controller.loading:
            return None
        return Fit(study, study.result, sources=(self.documents.source,))

    @Slot()
    def _update_title(self) -> None:
        if not (study := self.workbench.study):
            return
        name = self.documents.path.name if self.documents.path else study.title or study.table.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – linreg-gui")
        self._mark_unsaved()

    @Slot()
    def _mark_unsaved(self) -> None:
        """Update the title's unsaved mark, and enable Export only if there is a fit."""
        self.setWindowModified(self.documents.unsaved)
        study = self.workbench.study
        if (fitted := bool(study and not study.unfitted)) != self.exports.menuAction().isEnabled():
            for action in (self.exports.menuAction(), *self.exports.actions()):
                action.setEnabled(fitted)

    def event(self, event: QEvent) -> bool:
        """Space and the arrows run the fit, unless the focused control has a use for them."""
        if event.type() == QEvent.Type.ApplicationPaletteChange:
            self.sizing.rescale(self.sizing.scale)
        if (key := shortcut_key(event)) and self._focus_needs(key):
            event.accept()
            return True
        return super().event(event)

    def _focus_needs(self, event: QKeyEvent) -> bool:
        """Whether a key must go to the focused control, and not to the window's shortcuts."""
        focus, key = QApplication.focusWidget(), event.key()
        if key == Qt.Key.Key_Space:
            return isinstance(focus, QAbstractButton | QListWidget)
        if key == Qt.Key.Key_Delete:  # in other tables, it must not exclude rows of the data
            return (
                isinstance(focus, QTableView)
                and self.menus.actions["exclude"] not in focus.actions()
            )
        if key not in NAVIGATION_KEYS or isinstance(focus, QAbstractButton | QStackedWidget | None):
            return False
        control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        return not control or isinstance(focus, QAbstractItemView)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape and self.workbench.view.maximised:
            self.workbench.show(maximised="")
        elif key == Qt.Key.Key_Escape and self.screens.currentWidget() is self.welcome:
            self.screens.show_workspace()
        elif self.workbench.presenting:
            event.setAccepted(self.presenter.press(key))
        elif key == Qt.Key.Key_PageDown:
            self.lesson.next_step()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.documents.open(
            next(u.toLocalFile() for u in event.mimeData().urls() if u.isLocalFile())
        )

    @Slot(bool)
    def _close_if_waiting(self, written: bool) -> None:
        """Close if that was waiting for a write. After a failed write, stay open."""
        waiting, self._closing_soon = self._closing_soon, False
        if waiting and written:
            self.close()

    def _close_without_asking(self) -> None:
        self._leaving = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workbench.writing:
            event.ignore()
            self._closing_soon, self._leaving = True, False
            return
        if not self._leaving and self.documents.would_lose_work():
            event.ignore()
            self.documents.confirm(self._close_without_asking)
            return
        self._leaving = True
        if self.workbench.presenting:
            self.presenter.toggle()
        self.sizing.save_place()
        self.screens.save_layouts()
        self.workbench.stop()
        self.documents.close()
        self.closed.emit()
