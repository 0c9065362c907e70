"""Derived quantities: a field in which to type them, and their table."""

import re

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QLineEdit, QWidget

from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.inference.effects.derived import read_derived, usable_names
from linreg_gui.qt.analyse.effects import EstimateSection
from linreg_gui.qt.analyse.sections import INDENT
from linreg_gui.qt.widgets.basics import Scrolling, described, label, row, stack
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.results.effects import derived_in
from linreg_gui.study.settings.declarations import SETTINGS

EXAMPLES = {"rate": "half_life = log(2)/rate", "ec50": "log_ec50 = log10(ec50)"}
"""What is usually derived from a curve that has such a parameter."""
HOW = "Type a function of the coefficients and press Enter. Separate several with semicolons."


def definitions_in(text: str, names: list[str]) -> dict[str, str]:
    """Parse `name = expression; …`. An expression without a name is its own name."""
    definitions = {}
    for part in filter(str.strip, re.split(r";(?![^\[]*\])", text)):
        named = re.fullmatch(r"([^=\[(`]+)=(.*)", part)
        name, expression = named.groups() if named else (part, part)
        read_derived(expression.strip(), names)
        definitions[name.strip() or expression.strip()] = expression.strip()
    return definitions


class DerivedField(QWidget):
    """The field, with instructions under it. If it is `brief`, only a mistake is shown there."""

    def __init__(self, workbench: Workbench, *, brief: bool = False) -> None:
        super().__init__()
        self._brief = brief
        self._workbench, setting = workbench, SETTINGS["derive"]
        self.field = described(QLineEdit(), setting.label, setting.help)
        self.field.setObjectName("derive_parameters" if brief else "derive")
        self.field.editingFinished.connect(self._commit)
        self.help = label(wrap=True, muted=True)
        line = row(label("Derive", muted=True), self.field) if brief else self.field
        stack(self, line, self.help, margin=INDENT, gap=INDENT)
        workbench.controller.opened.connect(self._forget_typing)
        workbench.controller.follow(workbench.controller.caught_up, self._sync)

    @Slot()
    def _forget_typing(self) -> None:
        """Empty the field. `clear` would count as the user's edit, and delete the definitions."""
        self.field.setText("")

    @Slot()
    def _commit(self) -> None:
        if not (self.field.isModified() and (study := self._workbench.study)):
            return
        try:
            definitions = definitions_in(self.field.text(), usable_names(study.problem))
        except InputError as error:
            self.help.setText(str(error))
            self.help.show()
        else:
            self.field.setModified(False)
            self._workbench.controller.change({"derive": definitions})

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        if self.field.isModified():
            return
        names, asked = controls.study.problem.coefficient_names, controls.study.settings.derive
        self.field.setText(
            "; ".join(n if n == text else f"{n} = {text}" for n, text in asked.items())
        )
        usable = usable_names(controls.study.problem)
        usual = (text for name, text in EXAMPLES.items() if name in usable)
        # The last two coefficients of a grouped curve are one parameter in two groups.
        self.field.setPlaceholderText(next(usual, f"ratio = {' / '.join(names[:-3:-1])}"))
        self.help.setVisible(not self._brief)
        self.help.setText(f"{HOW} The coefficients are {listing(names, len(names), 20)}.")


class DerivedPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        typed = DerivedField(workbench)
        self.field, self.help = typed.field, typed.help
        self.section = EstimateSection(workbench, SETTINGS["derive"].label, derived_in)
        stack(self, typed, Scrolling(self.section, None))
