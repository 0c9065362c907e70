"""A mark, shown in every workspace, that the data differs from its file."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame

from linreg_gui.core.formatting import count
from linreg_gui.qt.widgets.basics import button, explain, label, row, stack, styled
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.revising import revert_edits
from linreg_gui.study.data import Data


class EditedMark(QFrame):
    """The number of edited cells, with Revert. Data with no file is never marked."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        styled(self, "warning").setObjectName("edited")
        self._workbench, self.text = workbench, label()
        self._shown: Data | None = None
        revert = button(
            "Revert",
            "Give every edited cell its original value. Undo brings the edits back.",
            partial(workbench.controller.apply, revert_edits),
        )
        stack(self, row(self.text, revert, gap=10)).setContentsMargins(10, 3, 3, 3)
        self.hide()
        workbench.controller.reported.connect(self._sync)

    @Slot()
    def _sync(self) -> None:
        if not (study := self._workbench.study) or study.data == self._shown:
            return
        self._shown = study.data
        self.setVisible(bool(study.edits) and not (study.canvas or study.typed))
        self.text.setText(f"{count(len(study.edits), 'cell')} edited")
        explain(self.text, study.data.describe_edits())
