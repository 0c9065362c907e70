"""A column's menu of transforms, interactions, baselines and row conditions."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from linreg_gui.core.sampling import sample_of
from linreg_gui.data.table import Column
from linreg_gui.design import editing
from linreg_gui.design.expression import label, parse, quote_name
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.presentation.targets import target_of
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.menu_entries import add_entry, clear_menu
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.revising import change_settings
from linreg_gui.study.study import Study
from linreg_gui.study.used_columns import conjuncts

MAX_VALUES = 40
MAX_DEGREES = 8
MAX_SPLINE_TERMS = 10
MAX_PARTNERS = 20


def change_from(workbench: Workbench, changes_for: Callable[[Study], Mapping[str, Any]]) -> None:
    """Change the settings. The changes are computed after any requests that are still waiting."""
    changes: dict[str, Any] = {}  # filled in on the worker, for a refusal's fixes to build on

    def change(study: Study) -> Study:
        changes.update(changes_for(study))
        return change_settings(study, changes)

    workbench.controller.do(Request(change, changes=changes))


def edit_formula(workbench: Workbench, edit: Callable[..., editing.Changes], *given: Any) -> None:
    """Apply one of `design.editing`'s functions of a table and a formula."""
    change_from(workbench, lambda study: edit(study.table, study.problem.design.formula, *given))


def narrow_rows(workbench: Workbench, condition: str, replacing: str | None = None) -> None:
    """Add a row condition. Earlier conditions on the column `replacing` alone are dropped."""

    def changes_for(study: Study) -> editing.Changes:
        where, narrowed = study.settings.where, condition
        for part in reversed(conjuncts(parse(where, study.table.by_name)) if where else []):
            if tuple(part.names) != (replacing,):
                narrowed = editing.both_conditions(label(part), narrowed)
        return {"where": narrowed}

    change_from(workbench, changes_for)


def typed_equation(study: Study) -> str:
    """The right side of a curve's typed formula, or "" if the model has none."""
    problem = study.problem
    return (
        problem.equation_text
        if study.settings.formula and isinstance(problem, CurveProblem)
        else ""
    )


class Value(NamedTuple):
    text: str
    row: int  # the first that holds it


def few_values(column: Column) -> list[Value]:
    """The column's distinct values in order, or none if there are too many for a menu."""
    sample = sample_of(column.values)
    if len(np.unique(sample[np.isfinite(sample)])) > MAX_VALUES:
        return []
    values, rows = np.unique(column.values, return_index=True)
    rows = rows[np.isfinite(values)].tolist()
    return [Value(column.text(row), row) for row in rows] if len(rows) <= MAX_VALUES else []


class ColumnMenu(QMenu):
    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent, toolTipsVisible=True)
        self._workbench = workbench
        self._listing = Latest(workbench.pool, lambda seen: self._open(*seen), workbench.report)
        workbench.controller.rows_replaced.connect(self._listing.drop)
        workbench.controller.rows_replaced.connect(self.hide)

    def open_for(self, name: str, at: QPoint) -> None:
        """Open the menu at a point on the screen, once a worker has listed the values."""
        if study := self._workbench.study:
            self._listing.request(lambda: (study, name, few_values(study.table[name]), at))

    def _open(self, study: Study, name: str, values: list[Value], at: QPoint) -> None:
        clear_menu(self)
        use = editing.use_of(study.table, study.problem.design.formula, name)
        if study.settings.applies("baseline"):  # the model is a sum of terms
            self._add_transforms(study, name, use)
            if not use.is_target:
                self._add_interactions(study, name, use)
            self._add_baselines(study, name)
        self.addSeparator()
        workbench = self._workbench
        if not use.is_target:
            as_target = partial(choose_target, workbench, name)
            add_entry(self, "Use as the target", "Make this column the response, y", as_target)
        if workbench.view.workspace == "analyse":
            colours = workbench.view.colour == name
            colour = partial(workbench.show, colour="" if colours else name)
            add_entry(self, "Colour the points", "In the plot of the fit", colour, colours)
        if values:
            self._add_conditions(study, name, values)
        if not self.isEmpty():
            self.popup(at)

    def _edit(self, edit: Callable[..., editing.Changes], *given: Any) -> Callable[[], None]:
        """Return a callback that applies this edit to the formula."""
        return partial(edit_formula, self._workbench, edit, *given)

    def _add_transforms(self, study: Study, name: str, use: editing.ColumnUse) -> None:
        if study.table[name].kind == "text" or (use.is_target and study.problem.design.classes):
            return
        transforms = {
            "log": ("Log", "Use its natural logarithm"),
            "sqrt": ("Square root", "Use its square root"),
        }
        if not use.is_target:
            transforms[editing.CATEGORY] = "As a category", "Give each value its own coefficient"
        for transform, words in transforms.items():
            used = use.transform == transform
            toggle = self._edit(editing.set_transform, name, None if used else transform)
            add_entry(self, *words, toggle, used)
        if use.is_target:
            return
        toggle = self._edit(editing.set_degree, name, 1 if use.degree > 1 else 2)
        add_entry(self, "With its square", "Add a quadratic term", toggle, use.degree > 1)
        degrees, present = self.addMenu("Degree"), 0 if use.spline else use.degree
        for degree in range(1, MAX_DEGREES + 1):
            choose = self._edit(editing.set_degree, name, degree)
            add_entry(degrees, str(degree), "The polynomial's degree", choose, degree == present)
        splines = self.addMenu("Spline")
        splines.setToolTipsVisible(True)
        straight = self._edit(editing.set_degree, name, 1) if use.spline else lambda: None
        add_entry(splines, "None", "Use no spline", straight, not use.spline)
        for df in range(2, MAX_SPLINE_TERMS + 1):
            explanation = "A smooth curve (a natural cubic spline). More terms let it bend more"
            choose = self._edit(editing.set_spline, name, df)
            add_entry(splines, f"{df} terms", explanation, choose, df == use.spline)

    def _add_interactions(self, study: Study, name: str, use: editing.ColumnUse) -> None:
        """List the model's columns first, and other columns only if there are few."""
        formula = study.problem.design.formula
        others = [each for each in study.table.by_name if each not in (formula.y, *formula.x)]
        partners = [*formula.x, *(others if len(others) <= MAX_PARTNERS else ())]
        if not (partners := [each for each in partners if each != name]):
            return
        menu = self.addMenu("Interact with")
        menu.setToolTipsVisible(True)
        for other in partners:
            crossed = other in use.partners
            toggle = self._edit(editing.set_interaction, name, other, not crossed)
            add_entry(menu, other, f"Let the effect of {name} depend on {other}", toggle, crossed)

    def _add_baselines(self, study: Study, name: str) -> None:
        problem, design = study.problem, study.problem.design
        if category := design.categories.get(name):
            levels, baseline = category.labels, category.baseline.label
        elif name == design.formula.target_name and target_of(problem).baseline_classes():
            levels, baseline = list(design.classes), design.classes[0]
        else:
            return
        menu = self.addMenu("Baseline")
        for level in levels[: 5 * MAX_VALUES]:
            changes = editing.set_baseline(design.formula, name, level)
            choose = partial(self._workbench.controller.change, changes)
            explanation = "The level that the others are compared with"
            add_entry(menu, level, explanation, choose, level == baseline)

    def _add_conditions(self, study: Study, name: str, values: list[Value]) -> None:
        self.addSeparator()
        only, without, held = map(self.addMenu, ("Fit only", "Leave out", "Hold out"))
        for text, row in values:
            same, other = (editing.condition_for(study.table, name, row, s) for s in ("==", "!="))
            add_entry(only, text, same, partial(narrow_rows, self._workbench, same, name))
            add_entry(without, text, other, partial(narrow_rows, self._workbench, other))
            hold = partial(self._workbench.controller.change, {"holdout": same})
            add_entry(held, text, same, hold)


def choose_target(workbench: Workbench, name: str) -> None:
    def changes_for(study: Study) -> editing.Changes:
        if equation := typed_equation(study):
            return {"formula": f"{quote_name(name)} ~ {equation}"}
        if study.settings.formula:
            return editing.set_target(study.table, study.problem.design.formula, name)
        return {"y": name}

    change_from(workbench, changes_for)
