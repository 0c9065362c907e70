"""A dialog for each kind of preparation step."""

from functools import partial
from typing import ClassVar

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import QLineEdit, QTableWidgetItem, QWidget

from linreg_gui.core.errors import InputError
from linreg_gui.data.table import Table
from linreg_gui.design.expression import ExpressionError, quote_name
from linreg_gui.preparation.computing import Compute
from linreg_gui.preparation.levels import Relevel
from linreg_gui.preparation.missing import Fill, FillMedian, MissingAsLevel
from linreg_gui.preparation.names import free_name
from linreg_gui.preparation.stacking import Stack, suggest_stack
from linreg_gui.preparation.step import Step
from linreg_gui.qt.preparation.step_dialog import NameTable, StepDialog, StepInput
from linreg_gui.qt.settings.expression_field import ExpressionEdit
from linreg_gui.qt.widgets.basics import beside, button, described, label, row, stack
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench

MAX_LEVELS = 2000
TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


def _name_field(text: str, name: str, explanation: str) -> QLineEdit:
    field = described(QLineEdit(text), name, explanation)
    field.setMaximumWidth(9 * field.fontMetrics().height())
    return field


class ComputeDialog(StepDialog):
    title, has_preview = "Compute a column", True
    explanation = (
        "Use the names of columns, + − * / ^ and functions. For example: price / area, log(dose), "
        "scale(age), cut(age, 18, 65), year(date) or ifelse(age > 65, 'old', 'young')."
    )

    def __init__(self, parent: QWidget, workbench: Workbench, given: StepInput) -> None:
        super().__init__(parent, workbench, given)
        old = given.old if isinstance(given.old, Compute) else None
        name = old.name if old else free_name("new_column", given.table.by_name)
        self.name = _name_field(name, "Name", "The name of the new column")
        self.expression = ExpressionEdit(lambda: given.table, "expression")
        described(self.expression, "Expression", "How the column is computed. Tab completes a name")
        self.expression.setText(
            old.expression if old else given.column and quote_name(given.column)
        )
        for field in (self.name, self.expression):
            field.textChanged.connect(self.try_step)
        self.expression.entered.connect(self.apply)
        self.accepted.connect(self._chart_column)
        fields = row(self.name, label("="), self.expression)
        self.lay_out(fields, self.preview_view, size=(620, 420))
        self.name.selectAll()
        (self.expression if old else self.name).setFocus()

    def _chart_column(self) -> None:
        """Chart the new column, once the table on screen has it and can scroll to it."""
        self._workbench.defer(partial(self._workbench.show, columns=self.step().makes))

    def step(self) -> Compute:
        return Compute(self.name.text().strip(), self.expression.text().strip())

    def previewed(self, after: Table) -> list[str]:
        return [*self.step().makes, *self.step().reads]

    def show_mistake(self, error: InputError) -> None:
        super().show_mistake(error)
        text = self.expression.text()
        if not text.strip():
            self.say("Type a name on the left, and an expression on the right.")
        elif isinstance(error, ExpressionError):
            indent = len(text) - len(text.lstrip())
            self.expression.underline((error.start + indent, error.end + indent))


class LevelsDialog(StepDialog):
    title = "Rename, merge or reorder levels"
    explanation = (
        "Click a new name to change it. Levels with the same new name are merged. "
        "The first level is the default baseline."
    )

    def __init__(self, parent: QWidget, workbench: Workbench, given: StepInput) -> None:
        super().__init__(parent, workbench, given)
        old = given.old if isinstance(given.old, Relevel) else None
        names = [each.name for each in given.table.columns if Relevel.suits(each)]
        self.column = Choice(
            "Category", "The column whose levels to change", self._choose_column, 20
        )
        self.column.offer({name: name for name in names}, old.column if old else given.column)
        self.column.setEnabled(not old)
        self.levels = NameTable(("Level", "New name"), "The levels, in their new order")
        self.levels.setSelectionMode(NameTable.SelectionMode.SingleSelection)
        self.levels.setSelectionBehavior(NameTable.SelectionBehavior.SelectRows)
        self._list_levels(old or Relevel(self.column.currentData()))
        self.levels.itemChanged.connect(self.try_step)
        up = button("Move up", "Put the selected level earlier", partial(self._move_level, -1))
        down = button("Move down", "Put the selected level later", partial(self._move_level, 1))
        top = row(label("Category"), self.column, None, up, down)
        self.lay_out(top, self.levels, size=(540, 460))

    def _list_levels(self, step: Relevel) -> None:
        column, names = self.given.table[step.column], dict(step.names)
        self._levels = column.levels if len(column.level_series) <= MAX_LEVELS else ()
        places = {name: place for place, name in enumerate(step.order)}
        pairs = [(level, names.get(level, level)) for level in self._levels]
        with QSignalBlocker(self.levels):
            self.levels.fill(sorted(pairs, key=lambda pair: places.get(pair[1], len(places))))

    def _choose_column(self, name: str) -> None:
        self._list_levels(Relevel(name))
        self.try_step()

    def try_step(self) -> None:
        if self._levels:
            super().try_step()
        else:
            self.say(
                f"A category needs from 1 to {MAX_LEVELS:,} levels to be listed.", warning=True
            )

    def _move_level(self, direction: int) -> None:
        at = self.levels.currentRow()
        if at >= 0 and 0 <= at + direction < self.levels.rowCount():
            self.levels.setCurrentCell(at, 0)  # this commits a name that is being typed
            pairs = self.levels.pairs()
            pairs.insert(at + direction, pairs.pop(at))
            with QSignalBlocker(self.levels):
                self.levels.fill(pairs)
            self.levels.setCurrentCell(at + direction, 0)
            self.try_step()

    def apply(self) -> None:
        if self.given.old or (step := self.step()).names or step.order:
            super().apply()
        else:
            self.reject()

    def step(self) -> Relevel:
        names = dict(self.levels.pairs())
        order = tuple(dict.fromkeys(names.values()))
        unmoved = order == tuple(dict.fromkeys(names[level] for level in self._levels))
        changed = tuple((old, new) for old, new in names.items() if old.strip() != new)
        return Relevel(self.column.currentData(), changed, () if unmoved else order)


class FillDialog(StepDialog):
    """The base of the dialogs that fill missing values, in one column or in all."""

    kind: ClassVar[type[Fill]]
    every: ClassVar[str]

    def __init__(self, parent: QWidget, workbench: Workbench, given: StepInput) -> None:
        super().__init__(parent, workbench, given)
        old = given.old if isinstance(given.old, Fill) else None
        chosen = old.column if old else given.column
        suitable = [each.name for each in given.table.columns if self.kind.suits(each)]
        labels = {"": f"{self.every} except the target"}
        for name in suitable:
            if given.missing[name] or name == chosen:
                labels[name] = f"{name} ({given.missing[name]:,} missing)"
        self.column = Choice("Column", "The column to change", lambda _: self.try_step(), 30)
        self.column.offer(labels, chosen)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.lay_out(row(label("In"), self.column, None), size=(600, 330))

    def step(self) -> Fill:
        return self.kind(self.column.currentData())


class MissingLevelDialog(FillDialog):
    kind, every = MissingAsLevel, "All categories"
    title = "Treat missing as a level"
    explanation = (
        "A fit leaves out rows with a missing category. This keeps them, as one more level."
    )


class MedianDialog(FillDialog):
    kind, every = FillMedian, "All numbers"
    title = "Fill missing numbers with the median"
    explanation = (
        "A fit leaves out rows with a missing number. This keeps them, but the standard errors "
        "then treat the filled values as if they were measured."
    )


class StackDialog(StepDialog):
    title, has_preview = "Stack columns", True
    explanation = (
        "The ticked columns become one column of values, with another that names their groups. "
        "Give replicates the same group."
    )

    def __init__(self, parent: QWidget, workbench: Workbench, given: StepInput) -> None:
        super().__init__(parent, workbench, given)
        step = given.old if isinstance(given.old, Stack) else suggest_stack(given.table)
        groups = {name: group for group, names in step.groups for name in names}
        self.columns = NameTable(("Column", "Group"), "Tick the columns to stack")
        self.columns.fill([(name, groups.get(name, "")) for name in given.table.by_name])
        for place, name in enumerate(given.table.by_name):
            item = self.columns.cell(place, 0)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsUserCheckable)
            item.setCheckState(TICKED if name in groups else UNTICKED)
        self.columns.itemChanged.connect(self._changed)
        self.names = [
            _name_field(step.names[0], "Groups", "The name of the new column of groups"),
            _name_field(step.names[1], "Values", "The name of the new column of values"),
        ]
        for field in self.names:
            field.textChanged.connect(self.try_step)
        ticks = row(
            button("Tick all", "Stack every column", partial(self._tick_all, TICKED)),
            button("Tick none", "Start again", partial(self._tick_all, UNTICKED)),
            None,
        )
        names = row(label("New columns"), *self.names, None)
        left = stack(QWidget(), ticks, self.columns, gap=6)
        right = stack(QWidget(), names, self.preview_view, gap=6)
        self.lay_out(beside(QWidget(), (left, 1), (right, 1), gap=12), size=(780, 480))
        self.columns.scrollToItem(self.columns.cell(0, 0))

    @Slot(QTableWidgetItem)
    def _changed(self, item: QTableWidgetItem) -> None:
        """Update the edited row, so that a column has a group exactly when it is ticked."""
        if item.column():
            self._set_group(item.row(), item.text().strip())
        else:
            self._tick(item.row(), item.checkState())
        self.try_step()

    def _tick(self, place: int, state: Qt.CheckState) -> None:
        name, group = (self.columns.cell(place, column).text() for column in (0, 1))
        self._set_group(place, (group or name) if state == TICKED else "")

    def _set_group(self, place: int, group: str) -> None:
        with QSignalBlocker(self.columns):
            self.columns.cell(place, 0).setCheckState(TICKED if group else UNTICKED)
            self.columns.cell(place, 1).setText(group)

    def _tick_all(self, state: Qt.CheckState) -> None:
        for place in range(self.columns.rowCount()):
            self._tick(place, state)
        self.try_step()

    def step(self) -> Stack:
        groups: dict[str, list[str]] = {}
        for name, group in self.columns.pairs():
            if group:
                groups.setdefault(group, []).append(name)
        first, second = (field.text().strip() for field in self.names)
        return Stack(tuple((group, tuple(each)) for group, each in groups.items()), (first, second))

    def previewed(self, after: Table) -> list[str]:
        names = list(after.by_name)
        return [*names[:-2][:1], *names[-2:]]


DIALOGS: dict[type[Step], type[StepDialog]] = {
    Compute: ComputeDialog,
    Relevel: LevelsDialog,
    MissingAsLevel: MissingLevelDialog,
    FillMedian: MedianDialog,
    Stack: StackDialog,
}
