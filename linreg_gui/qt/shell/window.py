"""The main window. It puts the parts together and ends their work when it closes."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QPoint, QSize, Qt, Signal, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QListWidget,
    QMainWindow,
    QSizePolicy,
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
from linreg_gui.qt.shell.edited_mark import EditedMark
from linreg_gui.qt.shell.menus import Menus
from linreg_gui.qt.shell.notices import Notices
from linreg_gui.qt.shell.presenting import Presenter
from linreg_gui.qt.shell.workspace import Workspace
from linreg_gui.qt.start.welcome import Welcome
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import row, stack
from linreg_gui.qt.widgets.dialogs import preferences
from linreg_gui.qt.workbench import Workbench

if TYPE_CHECKING:
    from linreg_gui.qt.analyse.workspace import AnalyseWorkspace
    from linreg_gui.qt.watch.workspace import WatchWorkspace

SCALES = (0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0)
SIZE = 1280, 800
FRAME = QSize(16, 48)
"""Room for the title bar and the borders, whose size is not known until the window is shown."""

MOVING = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End)


class Window(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("linreg-gui")
        stored = preferences().value("scale", 1.0, float)
        self.scale = next((scale for scale in SCALES if scale == stored), 1.0)
        self._restyle()
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.png")))
        self.workbench = Workbench(self)
        self.presenter = Presenter(self)
        self.documents = Documents(self, self.workbench)
        self.exports = Exports(self, self.workbench, self.documents)
        self.menus = Menus(self, self.workbench, self.documents, self.exports)
        self.notices = Notices(self.workbench)
        self.lesson = LessonPanel(self.workbench, self.documents)
        self.lesson.stepped.connect(self.notices.narrate)
        self.welcome = Welcome(self.documents, self.menus.actions["open"])
        self._pages = QStackedWidget()
        self._pages.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._pages.addWidget(self.welcome)
        self.lesson.setParent(self)  # until a workspace takes it
        self.edited = EditedMark(self.workbench)
        footer = row(self.notices, row(self.edited), gap=0)
        footer.setContentsMargins(0, 0, 8, 0)
        self.setCentralWidget(stack(QWidget(), self._pages, footer))
        self._pages.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.activity = Activity(self, self.workbench)

        self._used: set[Workspace] = set()
        self.workbench.controller.acted.connect(self.prepare)
        for signal in (self.workbench.view_changed, self.workbench.controller.acted):
            signal.connect(self._show_workspace)
        self.documents.changed.connect(self._arrive)
        self.workbench.controller.reported.connect(self._mark_edits)
        self.workbench.written.connect(self._close_if_waiting)
        self._leaving = self._closing_soon = False
        self._centre_on_screen(QSize(*SIZE) * self.scale)
        if isinstance(geometry := preferences().value("layout/window"), QByteArray):
            self.restoreGeometry(geometry)
        self._pages.setFocus()

    @cached_property
    def watch(self) -> WatchWorkspace:
        """The Watch workspace. The start screen does not wait for it, nor for its imports."""
        from linreg_gui.qt.watch.workspace import WatchWorkspace

        made = WatchWorkspace(self.workbench, self.menus.actions)
        self._pages.addWidget(made)
        return made

    @Slot()
    def prepare(self) -> None:
        """Build Watch. It must be there before the first study, whose signals fill it."""
        _ = self.watch

    @cached_property
    def analyse(self) -> AnalyseWorkspace:
        """The Analyse workspace, which is built when it is first wanted."""
        from linreg_gui.qt.analyse.workspace import AnalyseWorkspace

        self.prepare()  # first, so that a search by object name finds its controls
        made = AnalyseWorkspace(self.workbench, self.menus.actions, self.documents, self.exports)
        self._pages.addWidget(made)
        self.workbench.controller.catch_up()
        return made

    @property
    def workspace(self) -> Workspace:
        """The one on show."""
        return self.analyse if self.workbench.view.workspace == "analyse" else self.watch

    def show_page(self, name: str) -> None:
        """Bring a pane's page into sight, in the other workspace if this one has none."""
        for workspace in (self.workspace, self.watch, None):
            workspace = workspace or self.analyse
            if pane := workspace.pane_with(name):
                large = pane.name if self.workbench.view.maximised else ""
                self.workbench.show(workspace=workspace.name, maximised=large)
                pane.turn_to(name)
                return

    def zoom(self, direction: int) -> None:
        """Make everything a size larger (1) or smaller (−1), or the usual size (0)."""
        scale = 1.0
        if direction:
            beyond = [each for each in SCALES[::direction] if direction * (each - self.scale) > 0]
            scale = beyond[0] if beyond else self.scale
        if not self.workbench.presenting:
            preferences().setValue("scale", scale)
        size = self.size() * (scale / self.scale)
        self.rescale(scale)
        if not (self.isMaximized() or self.isFullScreen()):
            self._fit_on_screen(size)

    def _centre_on_screen(self, size: QSize) -> None:
        room = self.screen().availableGeometry()
        self.resize(size.boundedTo(room.size() - FRAME))
        spare = (room.size() - FRAME - self.size()) / 2
        self.move(room.topLeft() + QPoint(spare.width(), spare.height()))

    def _fit_on_screen(self, size: QSize) -> None:
        """Resize, as far as the screen allows, and stay on it."""
        room = self.screen().availableGeometry()
        self.resize(size.boundedTo(room.size() - (self.frameSize() - self.size())))
        corner = room.bottomRight() - self.frameGeometry().bottomRight()
        self.move(self.pos() + QPoint(min(corner.x(), 0), min(corner.y(), 0)))

    def rescale(self, scale: float) -> None:
        self.scale = scale
        self._restyle()

    def release_focus(self) -> None:
        """Take the focus from any control, so that Space and the arrows run the fit."""
        self._pages.setFocus()

    def show_start_screen(self) -> None:
        self.workbench.controller.pause()
        self._pages.setCurrentWidget(self.welcome)
        self.notices.hint.clear()

    def _restyle(self) -> None:
        if (sheet := theme.style_sheet(theme.palette_of(self), self.scale)) != self.styleSheet():
            self.setStyleSheet(sheet)

    @Slot()
    def _show_workspace(self) -> None:
        """One that has not been shown yet has many widgets to style, in a turn of its own."""
        if not self.workbench.study:
            return
        if self.workspace in self._used:
            self._bring_forward()
        else:
            self.workbench.defer(self._bring_forward)

    def _bring_forward(self) -> None:
        if self._pages.currentWidget() is not self.workspace:
            self._used.add(self.workspace)
            self.workspace.sidebar.put_on_top(self.lesson)
            self._pages.setCurrentWidget(self.workspace)
            self._pages.setFocus()

    def result(self) -> Fit | None:
        """The result at the step on show, or `None` while loading."""
        study = self.workbench.study
        if study is None or self.workbench.controller.loading:
            return None
        return Fit(study, study.result, sources=(self.documents.source,))

    @Slot()
    def _arrive(self) -> None:
        if not (study := self.workbench.study):
            return
        name = self.documents.path.name if self.documents.path else study.title or study.table.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – linreg-gui")
        self._mark_edits()

    @Slot()
    def _mark_edits(self) -> None:
        self.setWindowModified(self.documents.unsaved)

    def event(self, event: QEvent) -> bool:
        """Space and the arrows run the fit, unless the focused control has a use for them."""
        if event.type() == QEvent.Type.ApplicationPaletteChange:
            self._restyle()
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            focus = QApplication.focusWidget()
            ticking = event.key() == Qt.Key.Key_Space and isinstance(
                focus, QAbstractButton | QListWidget
            )
            moving = event.key() in MOVING and not isinstance(
                focus, QAbstractButton | QStackedWidget | None
            )
            plain = not event.modifiers() & Qt.KeyboardModifier.ControlModifier
            # Del in a table that has no use for it must not exclude rows of the data.
            deleting = event.key() == Qt.Key.Key_Delete and (
                isinstance(focus, QTableView)
                and self.menus.actions["exclude"] not in focus.actions()
            )
            if ticking or deleting or (moving and (plain or isinstance(focus, QAbstractItemView))):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape and self.workbench.view.maximised:
            self.workbench.show(maximised="")
        elif key == Qt.Key.Key_Escape and self._pages.currentWidget() is self.welcome:
            self._show_workspace()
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
        """After a failed write the window stays, to say so."""
        waiting, self._closing_soon = self._closing_soon, False
        if waiting and written:
            self.close()

    def _leave(self) -> None:
        self._leaving = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workbench.writing:
            event.ignore()
            self._closing_soon, self._leaving = True, False
            return
        if not self._leaving and self.documents.would_lose_work():
            event.ignore()
            self.documents.confirm(self._leave)
            return
        self._leaving = True
        if self.workbench.presenting:
            self.presenter.toggle()
        preferences().setValue("layout/window", self.saveGeometry())
        for workspace in self._used:
            workspace.save_layout()
        self.workbench.stop()
        self.documents.close()
        self.closed.emit()
