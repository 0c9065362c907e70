"""Choosing the columns that Data charts, and the sidebar's list of them."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QSize, Qt, Slot
from PySide6.QtWidgets import QFrame, QLineEdit, QListView, QWidget

from linreg_gui.qt.widgets.basics import described, label, stack, styled, tabbed
from linreg_gui.qt.widgets.table_view import DISPLAY, ROOT, Index
from linreg_gui.qt.workbench import Workbench

CHECK_STATE = Qt.ItemDataRole.CheckStateRole.value


def chosen_in(workbench: Workbench) -> tuple[str, ...]:
    """The chosen columns that the table still has."""
    known = workbench.study.table.by_name if workbench.study else {}
    return tuple(name for name in workbench.view.columns if name in known)


def choose_column(workbench: Workbench, name: str, adding: bool = False) -> None:
    """Choose one column, or add it to the others. One that is chosen already is dropped.

    The model's target goes first, so that it is drawn as y.
    """
    chosen, study = chosen_in(workbench), workbench.study
    others = tuple(each for each in chosen if each != name and adding)
    if name in chosen and (adding or len(chosen) == 1):
        workbench.show(columns=others)
    elif study and name == study.settings.y:
        workbench.show(columns=(name, *others))
    else:
        workbench.show(columns=(*others, name))


class _Names(QAbstractListModel):
    """The list model of column names, with the chosen ones ticked."""

    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self._owner, self._workbench = parent, workbench
        self.names: list[str] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == CHECK_STATE:
            chosen = self.names[index.row()] in self._workbench.view.columns
            return Qt.CheckState.Checked if chosen else Qt.CheckState.Unchecked
        if role == Qt.ItemDataRole.SizeHintRole.value:  # a line of text is lower than a tick box
            return QSize(1, self._owner.fontMetrics().height() + 6)
        return self.names[index.row()] if role == DISPLAY else None


class ColumnFinder(QWidget):
    """A list of all the columns with a search field, as a wide table shows only a few."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench, self._model = workbench, _Names(self, workbench)
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        described(
            self.search, "Find a column", "Type part of a name. Enter charts the first match."
        )
        self.list = tabbed(
            QListView(uniformItemSizes=True), "Columns", "Tick columns to chart them"
        )
        self.list.setObjectName("chart_columns")
        self.list.setModel(self._model)
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        stack(self, styled(label("Columns to chart"), "section"), self.search, self.list, gap=4)
        self.list.clicked.connect(self._toggle)
        self.search.textChanged.connect(self._sync)
        self.search.returnPressed.connect(self._choose_first)
        workbench.controller.opened.connect(self.search.clear)
        workbench.controller.changed.connect(self._follow_table)
        workbench.view_changed.connect(self.list.viewport().update)
        self._all: list[str] = []
        self._follow_table()

    @Slot()
    def _follow_table(self) -> None:
        study = self._workbench.study
        if (
            study
            and not self._workbench.controller.playing
            and list(study.table.by_name) != self._all
        ):
            self._all = list(study.table.by_name)
            self._sync()

    @Slot()
    def _sync(self) -> None:
        text = self.search.text().strip().casefold()
        matches = (name for name in self._all if text in name.casefold())
        self._model.beginResetModel()
        self._model.names = sorted(matches, key=lambda name: name.casefold() != text)
        self._model.endResetModel()

    @Slot(QModelIndex)
    def _toggle(self, index: QModelIndex) -> None:
        choose_column(self._workbench, self._model.names[index.row()], adding=True)

    @Slot()
    def _choose_first(self) -> None:
        if self._model.names:
            self._workbench.show(columns=(self._model.names[0],))
            self.search.clear()
