"""Forms that are built from the settings' declarations."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtWidgets import QFormLayout, QLabel, QSizePolicy, QWidget

from linreg_gui.qt.settings.controls import Control, control_for
from linreg_gui.qt.settings.standard_errors import StandardErrorsControl
from linreg_gui.qt.widgets.basics import explain, label, row, small_button, styled
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.settings.declarations import SETTINGS, STANDARD_ERRORS, Group
from linreg_gui.study.study import Study


def settings_of(*groups: Group, but: Iterable[str] = ()) -> list[str]:
    """The names of the settings in these groups that have a row in a form, except `but`."""
    but = {*but, *STANDARD_ERRORS[1:]}  # the first one's control serves them all
    return [name for name, each in SETTINGS.items() if each.group in groups and name not in but]


class SettingsForm(QWidget):
    """A row for each of some settings, shown only while it applies. It follows the study itself.

    Under a title, rare settings fold away until asked for, unless they are in use.
    """

    def __init__(
        self,
        workbench: Workbench,
        names: Iterable[str],
        title: str = "",
        *,
        rare: Iterable[str] = (),
    ) -> None:
        """`rare` names further settings, which are rare here though they are not declared so."""
        super().__init__()
        names, rare = list(names), list(rare)
        self._rare = {*rare, *(name for name in names if SETTINGS[name].rare)}
        self._workbench = workbench
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(5)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.more = styled(
            small_button("More", "Show or hide the advanced settings", self._toggle_rare_settings),
            "fold",
        )
        self.folded = bool(title)
        if title:
            self._form.addRow(row(styled(label(title), "title"), None, self.more))
        self.controls = {
            name: StandardErrorsControl(workbench, SETTINGS[name])
            if name in STANDARD_ERRORS
            else control_for(workbench, name)
            for name in (*names, *rare)
        }
        self._in_use: set[str] = set()  # they stay in sight, so that no row leaves mid-drag
        for control in sorted(
            self.controls.values(), key=lambda control: control.name in self._rare
        ):
            self._add_rows(control)
        workbench.controller.opened.connect(self._reset)
        workbench.controller.follow(workbench.controller.controls_changed, self.sync)

    def _add_rows(self, control: Control) -> None:
        if control.labelled:
            self._form.addRow(control.widget)
        else:
            caption = _Caption(control.setting.label)
            explain(caption, control.explanation)
            self._form.addRow(caption, control.widget)
        if control.slider:
            self._form.addRow(control.slider)
        self._set_control_visible(control, False)

    def _set_control_visible(self, control: Control, visible: bool) -> None:
        for widget in filter(None, (control.widget, control.slider)):
            if self._form.isRowVisible(widget) != visible:
                self._form.setRowVisible(widget, visible)

    @Slot()
    def _reset(self) -> None:
        self._in_use.clear()

    def _toggle_rare_settings(self) -> None:
        self.folded = not self.folded
        self.more.setText("More" if self.folded else "Fewer")
        self._in_use.clear()
        if controls := self._workbench.controller.controls:
            self.sync(controls)

    @Slot(object)
    def sync(self, controls: ControlState) -> None:
        settings, foldable = controls.study.settings, False
        for name, control in self.controls.items():
            control.sync(controls)
            if getattr(settings, name) != control.setting.default:
                self._in_use.add(name)
            applies = _applies(controls.study, name)
            spare = applies and name in self._rare and name not in self._in_use
            foldable |= spare
            self._set_control_visible(control, applies and not (spare and self.folded))
        if self.more.parent():
            self.more.setVisible(foldable or not self.folded)


def _applies(study: Study, name: str) -> bool:
    """Whether to show a setting. A model of categories alone has no degree."""
    if name == "degree" and not study.problem.design.formula.numeric_columns(study.table):
        return False
    if name == "coding" and not study.problem.design.categories:
        return False
    return study.settings.applies(name)


class _Caption(QLabel):
    """A label with a minimum width, so that the fields of several forms line up."""

    def sizeHint(self) -> QSize:
        usual = super().sizeHint()
        return usual.expandedTo(QSize(self.fontMetrics().horizontalAdvance("Bandwidth τ "), 0))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()
