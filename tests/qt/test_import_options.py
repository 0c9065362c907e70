"""The import dialog, by real clicks and keys."""

import numpy as np
import pytest
from PySide6.QtWidgets import QWidget

from linreg_gui.data.options import ReadOptions
from linreg_gui.qt.documents.import_options import ImportDialog
from linreg_gui.qt.threads.workers import WorkerPool


def until(qtbot, condition):
    qtbot.waitUntil(condition, timeout=60_000)


@pytest.fixture
def dialog(qtbot, tmp_path):
    path = tmp_path / "two.csv"
    path.write_text("x,y\n0,1\n1,3\n2,-1\n3,5\n\nlap,pulse\n8:10,101\n9:30,105\n")
    qtbot.addWidget(parent := QWidget())
    pool = WorkerPool(1)
    made = ImportDialog(parent, pool, path, ReadOptions(), lambda options: None)
    made.show()
    until(qtbot, lambda: "y" in made.model.table.by_name)
    yield made
    pool.stop()


def test_missing_codes_are_typed(dialog, qtbot):
    qtbot.keyClicks(dialog.missing, "-1; 5")
    until(qtbot, lambda: np.isnan(dialog.model.table["y"].values).tolist() == [0, 0, 1, 1])
    assert dialog.options.missing == ("-1", "5")


def test_another_table_brings_the_controls_that_apply_to_it(dialog, qtbot):
    shown = {name for name, choice in dialog.choices.items() if choice.isVisible()}
    assert shown == {"table", "delimiter", "decimal", "encoding", "header", "column", "kind"}
    qtbot.keyClicks(dialog.choices["table"], "A")
    until(qtbot, lambda: "pulse" in dialog.model.table.by_name)
    assert (dialog.options.header, dialog.choices["times"].isVisible()) == (7, True)


def test_a_later_table_without_a_header_can_be_chosen(dialog, qtbot, tmp_path):
    (tmp_path / "two.csv").write_text("# Run 1\n1,2\n2,4\n3,5\n# Run 2\n1,9\n2,8\n3,6\n")
    qtbot.keyClicks(dialog.missing, "?")  # reads the file again
    until(qtbot, lambda: dialog.choices["table"].findText("At line 5") > 0)
    qtbot.keyClicks(dialog.choices["table"], "A")
    until(qtbot, lambda: dialog.model.table.columns[-1].values.tolist() == [9, 8, 6])
    assert (dialog.options.skip, dialog.options.header) == (4, None)
