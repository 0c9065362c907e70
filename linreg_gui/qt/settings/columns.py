"""The target and the predictors."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QLineEdit, QListWidgetItem, QSizePolicy, QWidget

from linreg_gui.data.defaults import default_predictors
from linreg_gui.data.table import Table
from linreg_gui.design import editing
from linreg_gui.qt.settings.column_list import TICKED, ColumnList
from linreg_gui.qt.settings.column_menu import (
    ColumnMenu,
    change_from,
    choose_target,
    typed_equation,
)
from linreg_gui.qt.settings.gallery import CurveGallery
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.basics import described, heading, row, small_button, stack, styled
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.study import Study

MAX_WITHOUT_SEARCH = 10


def _kinds_and_gaps(table: Table) -> dict[str, tuple[str, int]]:
    return {column.name: (column.kind, column.gaps) for column in table.columns}


def _predictors(study: Study, names: Iterable[str]) -> editing.Changes:
    """Changes that select these predictors. Those that stay keep their transforms."""
    if study.settings.formula and not typed_equation(study):
        return editing.set_columns(study.table, study.problem.design.formula, names)
    return {"x": tuple(names)}


def _is_grouping_column(study: Study, name: str) -> bool:
    """Whether ticking this column asks for a curve for each of its levels."""
    settings = study.settings
    return settings.applies("by") and (name == settings.by or study.table[name].kind == "text")


def _changes_for_tick(study: Study, name: str, ticked: bool) -> editing.Changes:
    if _is_grouping_column(study, name):
        return {"by": name if ticked else None}
    others = [each for each in study.problem.design.formula.x if each != name]
    return _predictors(study, [*others, name] if ticked else others)


def _with_all_numeric(study: Study) -> tuple[str, ...]:
    formula = study.problem.design.formula
    return (*default_predictors(study.table, formula.special_columns(study.table)), *formula.x)


class ColumnsForm(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._described: tuple[Table, str] | None = None
        self.menu = ColumnMenu(self, workbench)
        self.target = Choice("Target y", SETTINGS["y"].help, partial(choose_target, workbench))
        self.target.setObjectName("y")
        self.target.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.target_menu = small_button(
            "▾", "Transform the target, for example by its log", self._open_target_menu
        )
        self._all = small_button(
            "All numeric", "Tick the numeric columns, except IDs and years", self._tick_all
        )
        policy = self._all.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # so that the list under it does not move
        self._all.setSizePolicy(policy)
        self.search = described(QLineEdit(), "Search the columns", "Show only matching columns")
        self.search.setClearButtonEnabled(True)
        self.list = ColumnList()
        self.search.textChanged.connect(self.list.search)
        self.list.itemChanged.connect(self._tick)
        self.list.itemDoubleClicked.connect(self._use_alone)
        self.list.menu_wanted.connect(self.menu.open_for)
        self.gallery = CurveGallery(workbench)
        self._counter = Latest(workbench.pool, self.list.describe, workbench.report)
        stack(
            self,
            row(heading("Target y"), self.target, styled(self.target_menu, "quiet"), gap=4),
            row(heading("Predictors x"), None, styled(self._all, "fold")),
            self.search,
            self.list,
            self.gallery,
            gap=5,
        )
        workbench.controller.opened.connect(self.search.clear)
        workbench.controller.follow(workbench.controller.controls_changed, self._sync)

    def _set_predictors(self, columns_for: Callable[[Study], Iterable[str]]) -> None:
        change_from(self._workbench, lambda study: _predictors(study, columns_for(study)))

    def _tick_all(self) -> None:
        self._set_predictors(_with_all_numeric)

    @Slot(QListWidgetItem)
    def _tick(self, item: QListWidgetItem) -> None:
        ticked = item.checkState() == TICKED
        change_from(self._workbench, partial(_changes_for_tick, name=item.text(), ticked=ticked))

    @Slot(QListWidgetItem)
    def _use_alone(self, item: QListWidgetItem) -> None:
        name = item.text()
        self._set_predictors(lambda study: [name])

    def _open_target_menu(self) -> None:
        corner = self.target_menu.mapToGlobal(self.target_menu.rect().bottomLeft())
        self.menu.open_for(self.target.currentData(), corner)

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        table, formula = controls.study.table, controls.study.problem.design.formula
        self.target.offer({name: name for name in table.by_name}, formula.y)
        names = [name for name in table.by_name if name != formula.y]
        self.list.show_columns(names, set(formula.x))
        if self._described != (table, formula.y):
            self._described = table, formula.y
            self._counter.request(partial(_kinds_and_gaps, table))
        settings = controls.study.settings
        curved = settings.applies("curve")
        self.gallery.setVisible(curved)
        if curved:
            self.gallery.show_settings(settings)
        typed = curved and bool(settings.formula)  # an equation names its columns, but not groups
        self.list.enable(lambda name: not typed or _is_grouping_column(controls.study, name))
        numeric = any(table[name].kind != "text" for name in names)
        self._all.setVisible(len(names) > 1 and numeric and not curved)
        self.search.setPlaceholderText(f"Search {len(names):,} columns")
        self.search.setVisible(len(names) > MAX_WITHOUT_SEARCH or bool(self.search.text()))
