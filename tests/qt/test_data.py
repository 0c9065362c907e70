import re
import threading

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QToolTip
from pytest import approx

from linreg_gui.qt.documents import documents
from tests.qt.user import CTRL, SHIFT, Key
from tests.samples import HOUSES


def texts(model, column):
    return [model.data(model.index(row, column)) for row in range(model.rowCount())]


def selected(user):
    selection = user.window.workbench.selection
    return list(np.flatnonzero(selection.rows)) if selection else []


def test_sorting_keeps_the_files_row_numbers_and_edits_go_to_the_right_row(user, houses_csv):
    before = houses_csv.read_bytes()
    user.start(houses_csv)
    panel = user.tab("data")
    header = panel.table.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 15, 8))
    user.settle()
    assert texts(panel.model, 1) == ["232", "330", "369", "400", "540"]
    assert panel.model.headerData(0, panel.table.verticalHeader().orientation()) == "5"
    user.edit(panel.table, 0, 1, "300,5")
    assert user.result.best().raw[::-1] == approx(
        np.polyfit(HOUSES["area"], [400, 330, 369, 300.5, 540], 1)
    )
    user.edit(panel.table, 1, 1, "much")
    assert "needs a number" in user.window.notices.error.message.text()
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert (texts(panel.model, 1)[0], houses_csv.read_bytes()) == ("232", before)


def paste(user, table, row, column, text):
    QApplication.clipboard().setText(text)
    user.cell(table, row, column)
    user.key(Key.Key_V, CTRL)
    user.settle()


def test_pasted_cells_go_into_the_rows_on_screen_and_are_undone_as_one(user):
    user.start(HOUSES)
    panel = user.tab("data")
    header = panel.table.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 15, 8))
    user.settle()
    paste(user, panel.table, 1, 0, "1700\t335\r\n2500\t\r\n")
    table = user.study.table
    assert list(table["area"].values) == [2104, 1700, 2500, 1416, 3000]
    assert list(table["price"].values) == approx([400, 335, np.nan, 232, 540], nan_ok=True)
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert not user.study.edits


def test_a_paste_that_does_not_fit_changes_nothing(user):
    user.start(HOUSES)
    table, source = user.tab("data").table, user.study.source
    for row, column, text, complaint in [
        (3, 0, "1\t2\n3\t4\n5\t6", "room for 2 and 2"),
        (0, 1, "1\t2", "room for 5 and 1"),
        (0, 0, "area\tprice\n1\t2", "needs a number"),
        (0, 0, "1\n" * 20_000, "Up to 10,000 cells"),
    ]:
        with user.bot.waitSignal(user.window.workbench.problem) as said:
            paste(user, table, row, column, text)
        assert complaint in said.args[0]
    paste(user, table, 0, 2, "a\tb\n1\t2\n2\t5\n3\t4")  # the column of reasons
    assert user.study.source is source
    assert not user.study.edits


def test_cells_have_sensible_digits_and_edit_in_full(user):
    balance = [729.526495072861, 817.180406555498, 0, 1073.54916401173, 1e-7]
    user.start({"balance": balance, "year": [2001, 2002, 2003, 2004, 2006], "y": HOUSES["price"]})
    model = user.tab("data").model
    assert texts(model, 0) == ["729.53", "817.18", "0.00", "1073.55", "1e-7"]
    assert texts(model, 1)[0] == "2001"
    assert model.data(model.index(0, 0), Qt.ItemDataRole.EditRole.value) == "729.526495072861"


def test_selection_is_shared_and_excluded_rows_stay_visible(user):
    user.start(HOUSES)
    residuals = user.tab("residuals")
    user.choose("view_diagnostic", "residuals")
    residuals, plot, panel = residuals.plot, user.tab("fit").plot, user.tab("data")
    user.cell(panel.table, 1, 0)
    user.settle()
    assert list(plot.canvas._marks["rows selected"].x) == [1600]
    user.tab("residuals")
    assert len(residuals.canvas._marks["rows selected"].x) == 1
    user.page("fit")
    user.tab("data")
    user.drag(plot, (2000, 350), (2600, 450), SHIFT)
    user.settle()
    assert selected(user) == list(np.flatnonzero(panel.model.marked)) == [0, 2]
    user.click_plot(plot, 3000, 540)
    user.settle()
    user.press("Exclude", panel)
    user.settle()
    assert user.result.to_dict()["settings"]["exclude"] == [5]
    assert list(plot.canvas.figure.marks["excluded"].x) == [3000]
    assert texts(panel.model, 2)[4] == "excluded by choice"
    assert "1 left out" in panel.summary.text()
    user.press("Restore", panel)
    user.settle()
    assert len(user.study.problem.design) == 5


def test_a_selection_made_in_watch_is_marked_in_analyse(user):
    user.start(HOUSES)
    user.cell(user.tab("data").table, 3, 0)
    user.switch("analyse")
    assert list(np.flatnonzero(user.tab("data").model.marked)) == [3]


def test_hovering_shows_the_row_as_plain_text(user):
    plot = user.start({"<b>x</b>": HOUSES["area"], "y": HOUSES["price"]}).workspace.fit.plot
    user.point_at(plot, user.spot(plot, 2400, 369))
    user.until(QToolTip.text)
    assert "Row 3<br>y: 369<br>&lt;b&gt;x&lt;/b&gt;: 2400" in QToolTip.text()
    QToolTip.hideText()


def test_a_drag_from_a_point_pans_unless_edit_points_is_on_in_watch(user):
    def drag_pans(plot):
        user.drag(plot, (3000, 540), (2800, 400))
        user.settle()
        return plot.canvas.zoom is not None and not user.study.edits

    window = user.start(HOUSES)
    assert drag_pans(window.watch.fit.plot)
    user.press("Edit points")
    user.switch("analyse")
    assert drag_pans(user.tab("fit").plot)
    assert not user.find("edit_points").isVisible()
    window.documents.open(HOUSES)
    assert not user.switch("watch").workbench.editing_points


def test_the_mark_describes_an_edit_to_a_stacked_value(user):
    wide = {"A": [2, 4, 7], "B": [6, 9, 11], "C": [1, 5, 8], "dose": [1, 2, 3]}
    window = user.start(wide, stack="A,B,C")
    table = user.tab("data").table
    user.edit(table, 0, 0, "5")
    user.edit(table, 0, 2, "3")
    assert re.findall(r"from \d to \d", window.edited.text.toolTip()) == [
        "from 1 to 5",
        "from 2 to 3",
    ]


def test_edited_data_is_marked_in_every_workspace_and_can_be_reverted(user):
    window = user.start(HOUSES)
    table = user.tab("data").table
    user.edit(table, 0, 1, "410")
    user.edit(table, 0, 1, "400")
    assert not window.edited.isVisible()
    user.edit(table, 1, 1, "1")
    for name in ("watch", "analyse"):
        user.switch(name)
        assert window.edited.isVisible() and window.edited.text.text() == "1 cell edited"
    assert "from 330 to 1" in window.edited.text.toolTip()
    user.press("Revert")
    user.settle()
    assert list(user.study.table["price"].values) == list(HOUSES["price"])
    assert not window.edited.isVisible()
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert user.study.edits == {(1, 1): 1}


def test_dragging_a_point_moves_the_fit_and_is_undone_as_one(user):
    plot = user.start(HOUSES).workspace.fit.plot
    user.press("Edit points")
    user.drag(plot, (3000, 540), (2800, 300))
    user.settle()
    assert [user.study.table[name].values[4] for name in HOUSES] == approx([2800, 300], rel=0.01)
    assert user.result.best().raw[1] < 0.06
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert not user.study.edits


def test_unsaved_edits_are_asked_about(user, tmp_path):
    window = user.start(HOUSES)
    user.edit(user.tab("data").table, 0, 1, "410")
    assert not window.close()
    user.press("Cancel", user.dialog())
    assert window.isVisible()
    chapter = window.menus.lessons.actions()[-1].menu()
    example = chapter.actions()[-1]
    user.menu(chapter, example.objectName())
    user.press("Save", user.dialog())
    user.name_file(tmp_path / "mine.linreg")
    assert user.study.title == example.text()
    user.start(tmp_path / "mine.linreg")
    assert user.study.table["price"].values[0] == 410
    assert user.window.close()


def test_an_ambiguous_file_offers_the_choice_and_import_options_override(user, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("x;code;y\n1,100;1;2\n2,200;2;4\n3,300;1;6\n4,400;2;8\n")
    window = user.start(path)
    assert "1,100" in window.notices.error.message.text()
    user.click(window.notices.error.buttons[0])
    user.settle()
    first = user.study.table["x"].values[0]
    assert first in (1.1, 1100)

    user.choose("solver", "adam")
    user.click(user.tab("data").summary)
    dialog = user.dialog()
    user.choose(dialog.choices["decimal"], "." if first == 1.1 else ",")
    user.settle()
    user.choose(dialog.choices["column"], "code")
    user.choose(dialog.choices["kind"], "text")
    user.settle()
    assert {first, dialog.model.table["x"].values[0]} == {1.1, 1100}
    user.press("OK", dialog)
    user.settle()
    assert (user.study.table["code"].kind, user.study.settings.solver) == ("text", "adam")

    path.write_text(path.read_text() + "5,500;1;10\n")
    user.key(Key.Key_F5)
    user.settle()
    assert (len(user.study.table), user.study.table["code"].kind) == (5, "text")


def test_closing_waits_for_a_save(user, tmp_path, monkeypatch):
    allowed, save = threading.Event(), documents.save_study
    monkeypatch.setattr(documents, "save_study", lambda *both: allowed.wait(20) and save(*both))
    window = user.start(HOUSES)
    user.key(Key.Key_S, CTRL)
    path = user.name_file(tmp_path / "slow.linreg", wait=False)
    assert not window.close()
    allowed.set()
    user.until(window.isHidden)
    assert path.exists()


def test_explore_takes_rows_to_predict(user):
    user.start(HOUSES, predict={"area": [2104]})
    model = user.tab("predict").model
    assert (model.rowCount(), model.data(model.index(0, 0))) == (1, "374.2")
