"""The target and the predictors."""

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from linreg_gui.core.errors import InputError
from linreg_gui.data.defaults import default_predictors
from linreg_gui.qt.settings.form import Form
from linreg_gui.qt.widgets.basics import button, label, row, tabbed, tip
from linreg_gui.qt.widgets.checklist import TickedItems
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState

TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
MOST_ROWS = 6


class ColumnsForm(Form):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Data")
        self._target = self.choice("y", "Target y")
        self._all = button("All numeric", "Tick every numeric column", self._tick_all)
        self.add("heading", None, row(label("Predictors x"), None, self._all))
        self._list = QListWidget()
        self._list.setObjectName("x")
        self._list.setUniformItemSizes(True)
        self._list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._list.setItemDelegate(TickedItems(self._list))
        tabbed(self._list, "Predictors", "Tick any predictors. Double-click one to use it alone.")
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._list.itemChanged.connect(self._ticked)
        self._list.itemDoubleClicked.connect(lambda item: self.set("x", (item.text(),)))
        self.add("x", None, self._list)
        self._names: list[str] = []
        self._chosen: tuple[str, ...] = ()

    def _tick_all(self) -> None:
        if study := self.workbench.study:
            taken = (study.problem.design.formula.y, study.settings.weights or "")
            try:
                self.set("x", default_predictors(study.table, taken))
            except InputError as error:
                self.workbench.report(error)

    @Slot(QListWidgetItem)
    def _ticked(self, item: QListWidgetItem) -> None:
        others = tuple(name for name in self._chosen if name != item.text())
        self._chosen = (*others, item.text()) if item.checkState() == TICKED else others
        self.set("x", self._chosen)

    def sync(self, controls: ControlState) -> None:
        table, formula = controls.study.table, controls.study.problem.design.formula
        self._target.offer({name: name for name in table.by_name}, formula.y)
        names = [name for name in table.by_name if name != formula.y]
        if (names, formula.x) == (self._names, self._chosen):
            return
        with QSignalBlocker(self._list):
            fresh = names != self._names
            if fresh:
                self._list.clear()
                self._list.addItems(names)
            ticked = set(formula.x)
            for index, name in enumerate(names):
                item = self._list.item(index)
                item.setCheckState(TICKED if name in ticked else UNTICKED)
                item.setToolTip(tip(f"{name} ({table[name].kind})"))
        if fresh:
            self._list.setFixedHeight(self._list.sizeHintForRow(0) * min(len(names), MOST_ROWS) + 4)
            self._list.scrollToItem(self._list.item(names.index(formula.x[0])))
        self._all.setVisible(len(names) > 1)
        self._names, self._chosen = names, formula.x
