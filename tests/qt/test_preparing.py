"""Preparing data and repeating an analysis, with clicks and keys."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QLineEdit

from tests.qt.analyst import estimates, formula
from tests.qt.preparer import compute, confirm, open_step, step_buttons, step_titles
from tests.qt.user import CTRL, Key

SHOPS = "area,kind,price\n2,a,5\n4,b,9\n6,c,13\n8,,17\n10,a,21\n,b,30\n12,c,25\n"


@pytest.fixture
def shops(user, tmp_path):
    (path := tmp_path / "shops.csv").write_text(SHOPS)
    user.start(path, y="price", x="area")
    user.switch("data")
    return path


def item_place(table, row, column):
    return table.visualItemRect(table.item(row, column))


def type_in(user, table, row, text):
    user.click(table.viewport(), item_place(table, row, 1).center())
    user.type(next(each for each in table.findChildren(QLineEdit) if each.isVisible()), text)
    user.settle()


def test_triplicates_are_stacked_as_suggested(user, reference):
    user.start(reference / "cases" / "triplicates.xlsx")
    assert "replicates" in user.window.notices.diagnosis.message.text()
    user.switch("data")
    dialog = open_step(user, "stack")
    assert dialog.preview.headings == ["Dose (nM)", "group", "value"]
    confirm(user, dialog)
    table = user.study.table
    assert (len(table), table["group"].levels) == (60, ("Drug A", "Drug B"))
    assert not user.window.notices.diagnosis.isVisible()
    assert table["value"].values[:4].tolist() == [101.4, 103.3, 101.3, 94.8]
    assert (user.study.settings.y, user.study.settings.x) == ("value", ("Dose (nM)",))
    assert not user.window.notices.error.isVisible()

    user.click(step_buttons(user)[0][0])
    dialog = user.dialog()
    user.click(dialog.columns.viewport(), QPoint(10, item_place(dialog.columns, 6, 0).center().y()))
    type_in(user, dialog.columns, 5, "Other")
    confirm(user, dialog)
    assert step_titles(user) == ["Stack 5 columns"]
    assert user.study.table["group"].levels == ("Drug A", "Drug B", "Other")
    for rows in (60, 10):
        user.key(Key.Key_Z, CTRL)
        user.settle()
        assert user.window.workspace.sheet.model.length == rows


def test_a_faulty_expression_is_underlined_and_changes_nothing(user, shops):
    before = user.study
    compute(user, "rate", "price / aera")
    dialog = user.dialog()
    assert dialog.expression.mistake == (8, 12)
    assert "Did you mean area?" in dialog.verdict.text()
    assert user.study is before
    user.type(dialog.expression, "price / area")
    user.settle()
    assert QApplication.activeModalWidget() is None
    assert user.study.table["rate"].values[0] == 2.5
    assert shops.read_text() == SHOPS


def test_removing_a_step_that_is_needed_asks_first(user, shops):
    for name, expression in (("half", "area / 2"), ("third", "half / 1.5"), ("more", "area + 1")):
        compute(user, name, expression)
    user.click(step_buttons(user)[2][1])
    user.settle()
    user.click(step_buttons(user)[0][1])
    assert "“third = half / 1.5”" in user.dialog().text()
    user.press("Cancel", user.dialog())
    assert step_titles(user) == ["half = area / 2", "third = half / 1.5"]
    user.click(step_buttons(user)[0][1])
    user.press("Remove", user.dialog())
    user.settle()
    assert step_titles(user) == []


def test_levels_are_merged_and_moved_and_missing_values_are_kept(user, shops):
    dialog = open_step(user, "levels")
    type_in(user, dialog.levels, 1, "a")
    user.click(dialog.levels.viewport(), item_place(dialog.levels, 2, 0).center())
    for _ in range(2):
        user.press("Move up", dialog)
    confirm(user, dialog)
    for kind in ("missing_as_level", "fill_median"):
        confirm(user, open_step(user, kind))
    assert user.study.table["kind"].levels == ("c", "a", "(missing)")
    assert user.study.table["area"].values[5] == 7
    assert len(user.study.problem.design) == 7


def test_a_typed_row_is_predicted_through_the_steps(user, shops):
    compute(user, "z", "scale(area)")
    user.switch("analyse")
    user.type("formula", "price ~ z")
    user.settle()
    panel = user.tab("predict")
    assert panel.model.headings[-3:-1] == ["area", "z"]
    user.edit(panel.table, 0, panel.model.headings.index("area"), "100")
    assert panel.model.predictions.result.predictions["value"] == pytest.approx([201])


def repeat_on(user, path, text):
    path.write_text(text)
    user.menu(user.window.menus.file, "repeat")
    user.name_file(path)


def test_the_same_analysis_on_other_files(user, shops, tmp_path):
    compute(user, "half", "area / 2")
    user.switch("analyse")
    user.type("formula", "price ~ half")
    user.settle()
    repeat_on(user, tmp_path / "second.csv", "price,area\n4,2\n7,4\n10,6\n")
    assert (user.study.table.name, formula(user)) == ("second.csv", "price ~ half")
    assert estimates(user)["half"] == pytest.approx(3)
    assert user.window.documents.unsaved

    repeat_on(user, third := tmp_path / "third.csv", "cost,size,area_m2\n5,1,2\n10,1,4\n15,2,6\n")
    dialog = user.dialog()
    assert list(dialog.choices) == ["price", "area"]
    assert dialog.choices["area"].currentText() == "area_m2"
    assert user.study.table.name == "second.csv"
    user.choose(dialog.choices["price"], "cost")
    confirm(user, dialog)
    assert (formula(user), estimates(user)["half"]) == ("cost ~ half", pytest.approx(5))

    third.write_text("cost,size,floor\n6,1,2\n12,1,4\n18,2,6\n")
    user.key(Key.Key_F5)
    confirm(user, user.dialog())
    assert user.study.preparation[0].expression == "floor / 2"
    assert estimates(user)["half"] == pytest.approx(6)


def test_edits_are_not_left_behind_without_a_question(user, shops, tmp_path):
    user.edit(user.window.workspace.sheet.table, 0, 2, "50")
    repeat_on(user, tmp_path / "second.csv", SHOPS)
    user.press("Discard", user.dialog())
    user.settle()
    assert (user.study.edits, user.study.table["price"].values[0]) == ({}, 5)


def test_a_column_can_be_computed_before_a_new_table_has_rows(user):
    user.start().documents.new_table()
    user.settle()
    compute(user, "double", "2 * x")
    assert list(user.study.table.by_name) == ["x", "y", "double"]


def test_replicates_are_stacked_from_the_message_and_get_a_dose_response_curve(user, reference):
    notices = user.start(reference / "cases" / "triplicates.xlsx").notices
    user.switch("analyse")
    user.press("Stack columns…", notices)
    dialog = user.dialog()
    user.settle()
    confirm(user, dialog)
    user.choose("model", "curve")
    user.settle()
    assert (len(user.study.table), user.study.settings.curve) == (60, "4pl")
    assert notices.hint.isVisible() and "a curve for each" in notices.hint.text()
