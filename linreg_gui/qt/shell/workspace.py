"""The frame of a workspace: a toolbar, a sidebar, and up to four resizable panes."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, Slot
from PySide6.QtWidgets import QFrame, QSizePolicy, QSplitter, QWidget

from linreg_gui.qt.documents.documents import Documents
from linreg_gui.qt.documents.exports import Exports
from linreg_gui.qt.lessons.step_control import StepControl
from linreg_gui.qt.shell.menus import Menus
from linreg_gui.qt.shell.pane import Pane
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import Scrolling, beside, button, row, stack, styled
from linreg_gui.qt.widgets.dialogs import preferences
from linreg_gui.qt.workbench import Workbench
from linreg_gui.qt.workspaces import WORKSPACES

GAP = 8
SIDEBAR_WIDTH = 250
ROW_SHARES = [600, 400]


class Shell(NamedTuple):
    """The parts of the window that a workspace is built from."""

    workbench: Workbench
    menus: Menus  # a workspace may add its own commands
    documents: Documents
    exports: Exports


class WorkspaceSwitch(QFrame):
    def __init__(self, workbench: Workbench, current: str) -> None:
        super().__init__()
        styled(self, "switch")
        buttons = []
        for name, entry in WORKSPACES.items():
            made = button(
                entry.title, f"{entry.explanation} (F6)", partial(workbench.switch_to, name)
            )
            # Each workspace has its own switch, so a click never changes which side is down.
            made.setCheckable(name == current)
            made.setChecked(name == current)
            made.clicked.connect(partial(made.setChecked, True))
            buttons.append(made)
        beside(self, *buttons, margin=2, gap=0)


class Sidebar(Scrolling):
    def minimumSizeHint(self) -> QSize:
        return QSize(round(SIDEBAR_WIDTH * theme.scale_of(self)), 100)


class Toolbar(QWidget):
    """A toolbar of the same height in every workspace, so that switching moves nothing."""

    def sizeHint(self) -> QSize:
        return QSize(100, round(46 * theme.scale_of(self)))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


def _splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP)
    for part in parts:
        splitter.addWidget(part)
    return splitter


class Workspace(QWidget):
    pane_shares = (520, 480)  # of the width, for the left and right panes

    def __init__(
        self,
        workbench: Workbench,
        name: str,
        *,
        toolbar: QWidget,
        sidebar: QWidget,
        panes: Sequence[Pane],
        page_bar: QWidget | None = None,
    ) -> None:
        """`panes` are in reading order, two to a row. `page_bar` goes above them."""
        super().__init__()
        self.workbench, self.name, self.panes = workbench, name, tuple(panes)
        self.sidebar, self.switch = Sidebar(sidebar), WorkspaceSwitch(workbench, name)
        sidebar.setContentsMargins(2, 0, 2, 0)
        self._switch_holder = row(self.switch)
        self._tools, self.step_control = toolbar, StepControl(workbench)
        self._toolbar = beside(
            Toolbar(), self._switch_holder, (toolbar, 1), None, self.step_control, gap=2 * GAP
        )
        self._toolbar.setContentsMargins(0, 0, 0, 4)
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._rows = {"top": panes[:2], "bottom": panes[2:]} if panes[2:] else {"top": panes}
        halves = {part: _splitter(across, *pair) for part, pair in self._rows.items()}
        rows = _splitter(down, *halves.values())
        pages = stack(QWidget(), page_bar, rows, gap=4) if page_bar else rows
        rows.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._columns = _splitter(across, self.sidebar, pages)
        self._columns.setStretchFactor(1, 1)
        self._splitters = {"columns": self._columns, "rows": rows, **halves}
        stack(self, self._toolbar, (self._columns, 1)).setContentsMargins(GAP, 0, GAP, 0)
        self._shown: Collection[Pane] = self.panes
        self._bare = False  # whether the sidebar and the switch are hidden
        self.reset_layout()
        for part, splitter in self._splitters.items():
            if isinstance(state := preferences().value(f"layout/{name}_{part}"), QByteArray):
                splitter.restoreState(state)
        workbench.view_changed.connect(self._update_visible_parts)

    def lessons_need_toolbar(self) -> bool:
        """Whether the toolbar stays when a lesson's step shows only some of the panes."""
        return False

    def pane_with(self, page: str) -> Pane | None:
        return next((pane for pane in self.panes if pane.offers(page)), None)

    def reset_layout(self) -> None:
        self._columns.setSizes([SIDEBAR_WIDTH, 4 * SIDEBAR_WIDTH])
        self._splitters["rows"].setSizes(ROW_SHARES)
        for part in self._rows:
            self._splitters[part].setSizes(list(self.pane_shares))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and self.isVisible():
            self._columns.setSizes([1, self.width()])  # the sidebar is as narrow as its text allows

    def save_layout(self) -> None:
        if self._shown == self.panes and not self._bare:
            for part, splitter in self._splitters.items():
                preferences().setValue(f"layout/{self.name}_{part}", splitter.saveState())

    def toggle_presented(self, index: int) -> None:
        """Show or hide a pane while presenting. The last one cannot be hidden."""
        panes = set(self._shown) ^ set(self.panes[index : index + 1])
        if panes:
            names = tuple(pane.name for pane in self.panes if pane in panes)
            self.workbench.show(presented=names, maximised="")

    def _wanted_panes(self) -> tuple[Pane, ...]:
        view = self.workbench.view
        if large := tuple(pane for pane in self.panes if pane.name == view.maximised):
            return large
        names = view.presented or view.panes if self.workbench.presenting else view.panes
        if chosen := tuple(pane for pane in self.panes if pane.name in names):
            return chosen
        if not self.workbench.presenting:
            return self.panes
        return (*self.panes[:2], *self.panes[3:])  # all but the table

    @Slot()
    def _update_visible_parts(self) -> None:
        focused = bool(self.workbench.view.panes)
        if (bare := self.workbench.presenting or focused) != self._bare:
            self._bare = bare
            for widget in (self.sidebar, self._switch_holder):
                widget.setVisible(not bare)
        self.step_control.sync()
        self._tools.setVisible(not focused or self.lessons_need_toolbar())
        self._toolbar.setVisible(not (self._tools.isHidden() and self.step_control.isHidden()))
        if (wanted := self._wanted_panes()) == self._shown:
            return
        self._shown = wanted
        for part, panes in self._rows.items():
            for pane in panes:
                pane.setVisible(pane in wanted)
            self._splitters[part].setVisible(any(pane in wanted for pane in panes))
        # Two panes are side by side, even if they come from different rows.
        rows, paired = self._splitters["rows"], len(wanted) == 2
        if paired != (rows.orientation() == Qt.Orientation.Horizontal):
            rows.setOrientation(Qt.Orientation.Horizontal if paired else Qt.Orientation.Vertical)
            rows.setSizes(list(self.pane_shares) if paired else ROW_SHARES)
