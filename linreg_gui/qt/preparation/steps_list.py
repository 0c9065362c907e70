"""The list of preparation steps, and the menu entries that add one."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu, QWidget

from linreg_gui.core.formatting import listing
from linreg_gui.preparation.missing import Fill
from linreg_gui.preparation.stacking import Stack
from linreg_gui.preparation.step import Learnt, Step
from linreg_gui.preparation.table import learnt_by, stack_in
from linreg_gui.qt.preparation.dialogs import DIALOGS
from linreg_gui.qt.preparation.step_dialog import replace_step
from linreg_gui.qt.preparation.step_opener import StepOpener
from linreg_gui.qt.widgets.basics import action, explain, heading, label, replace_widget, row, stack
from linreg_gui.qt.widgets.dialogs import ask
from linreg_gui.qt.widgets.elided import LinkButton
from linreg_gui.qt.widgets.icon_button import IconButton
from linreg_gui.qt.widgets.menu_entries import menu_button
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.preparing import dependants


class StepsList(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._opener = StepOpener(self, workbench)
        self._shown: list[tuple[Step, str]] = []
        self.rows: list[QWidget] = []
        self.menu = QMenu(self, toolTipsVisible=True)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.add = menu_button("Add a step…", "Compute a column, stack columns and more", self.menu)
        self._hint = label(
            "Compute or stack columns, or keep rows with missing values. The file is not changed.",
            wrap=True,
            muted=True,
        )
        self._list = QWidget()
        stack(self, row(heading("Prepare"), None, self.add), self._hint, self._list, gap=4)
        workbench.controller.changed.connect(self._sync)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        study = self._workbench.study
        steps = learnt_by(study.table) if study else ()
        if (shown := [(each.step, each.sentence) for each in steps]) == self._shown:
            return
        self._shown, self.rows = shown, [self._row(*each) for each in enumerate(steps, 1)]
        self._list = replace_widget(self._list, stack(QWidget(), *self.rows))
        self._hint.setVisible(not steps)

    def _row(self, number: int, learnt: Learnt) -> QWidget:
        step = learnt.step
        edit = LinkButton("Edit this step", partial(self._opener.open, type(step), step))
        edit.setText(step.title)
        explain(edit, f"{learnt.sentence}\nClick to edit this step.")
        remove = IconButton("close", f"Remove {step.title}", "Remove this step")
        remove.clicked.connect(lambda: self._remove(step))
        return row(label(f"{number}", muted=True), edit, remove, gap=4)

    @Slot()
    def _fill_menu(self) -> None:
        if not (study := self._workbench.study):
            return
        self.menu.clear()
        for kind in DIALOGS:
            if any(map(kind.suits, study.table.columns)):
                old = stack_in(study.preparation) if kind is Stack else None
                self._add_entry(self.menu, kind, old)

    @Slot(object, str)
    def add_entries(self, menu: QMenu, name: str) -> None:
        """Add the steps that suit this column to its menu."""
        if not (study := self._workbench.study) or name not in study.table.by_name:
            return
        menu.addSeparator()
        for step in study.preparation:
            if name in step.makes:
                do = partial(self._opener.open, type(step), step)
                menu.addAction(action(menu, "", "Edit its step…", step.title, do))
        for kind, dialog in DIALOGS.items():
            if kind is Stack or not kind.suits(study.table[name]):
                continue
            if not issubclass(kind, Fill):
                self._add_entry(menu, kind, None, name)
            elif study.table[name].gaps:  # there is nothing to choose in a dialog
                fill = partial(replace_step, self._workbench, None, kind(name))
                menu.addAction(action(menu, kind.kind, dialog.title, dialog.explanation, fill))

    def _add_entry(self, menu: QMenu, kind: type[Step], old: Step | None, column: str = "") -> None:
        dialog, do = DIALOGS[kind], partial(self._opener.open, kind, old, column)
        menu.addAction(action(menu, kind.kind, f"{dialog.title}…", dialog.explanation, do))

    def _remove(self, step: Step) -> None:
        workbench = self._workbench
        if workbench.controller.wait_for_requests(partial(self._remove, step)):
            return
        if not (study := workbench.study) or step not in study.preparation:
            return
        remove = partial(replace_step, workbench, step, None)
        if not (found := dependants(study, study.preparation.index(step))):
            remove()
            return
        ask(
            self,
            "Remove a step",
            f"Remove “{step.title}”?",
            f"These depend on it, and will be changed or removed: {listing(found, len(found))}. "
            "Undo brings them all back.",
            {"Remove": remove},
        )
