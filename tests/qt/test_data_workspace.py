"""Looking at data and typing a table, with clicks and keys."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytest import approx

import linreg_gui
from tests.qt.preparer import compute, confirm, open_step
from tests.qt.user import CTRL, LEFT, PLAIN, Key

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame({"a": RANDOM.integers(1, 6, 60), "b": RANDOM.normal(size=60)})
FRAME = FRAME.assign(g=RANDOM.choice(["u", "v"], 60), y=FRAME.a - 3 * FRAME.b + RANDOM.random(60))
FRAME.loc[:2, "a"] = np.nan


def heading(user, name):
    sheet = user.window.workspace.sheet
    left = sheet.header.sectionViewportPosition(sheet.model.headings.index(name))
    return sheet.header.viewport(), QPoint(left + 20, 35)


def choose(user, name, modifiers=PLAIN):
    user.click(*heading(user, name), modifiers)
    user.settle()


def typing(user, text):
    """Type without waiting for the fit, as a fast typist does."""
    user.focus()
    for letter in text:
        key = {"\t": Key.Key_Tab, "\n": Key.Key_Return}.get(letter, letter)
        QTest.keyClick(QApplication.focusWidget(), key)
    user.settle()


def new_table(user):
    user.start()
    user.press("New table")
    user.settle()
    user.until(user.window.workspace.sheet.table.hasFocus)
    return user.window.workspace


def cells(user):
    table = user.study.table
    return {each.name: [each.text(row) for row in range(len(table))] for each in table.columns}


def estimates(user):
    return [row["estimate"] for row in user.study.answer.coefficients]


def test_columns_are_charted_selected_and_fitted(user):
    user.start(FRAME)
    data = user.switch("data")
    plot, header = data.look.plot, data.sheet.header
    user.until(lambda: "a" in header.thumbnails)
    counts = FRAME.a.value_counts().sort_index()
    assert header.thumbnails["a"][1:] == (approx(list(counts / counts.max())), "1 to 5", 3)

    choose(user, "a")
    user.click_plot(plot, 2, 1)
    user.settle()
    assert data.sheet.model.marked.tolist() == (FRAME.a == 2).tolist()
    user.press("All columns")
    user.settle()
    figure = plot.canvas.figure
    user.click_plot(plot, figure.x.levels.index("b"), figure.y.levels.index("y"))
    user.settle()
    assert (plot.canvas.figure.y.label, plot.canvas.figure.x.label) == ("y", "b")

    choose(user, "g")
    choose(user, "b", CTRL)
    user.press("Fit this")
    user.settle()
    settings = user.study.settings
    assert (settings.model, settings.y, settings.x) == ("logistic", "g", ("b",))
    assert user.window.analyse.isVisible()


def test_keys_neither_edit_a_file_nor_run_the_fit(user):
    user.start(FRAME)
    data = user.switch("data")
    user.cell(data.sheet.table, 4, 1)
    typing(user, "7 8")
    user.key(Key.Key_Right)
    user.settle()
    assert (user.study.edits, user.study.step, data.isVisible()) == ({}, 0, True)
    user.edit(data.sheet.table, 4, 1, "7")
    assert user.study.table["b"].values[4] == 7 and user.window.edited.isVisible()


def test_summaries_are_copied_and_exported(user, tmp_path):
    user.start(FRAME)
    data = user.switch("data")
    assert [row[0] for row in user.tab("summaries").table.grid.rows] == list(FRAME)
    user.menu(data.toolbar.menu, "Copy the summaries")
    user.settle()
    copied = QGuiApplication.clipboard().text().splitlines()[2].split("\t")
    assert (copied[0], float(copied[5])) == ("b", approx(FRAME.b.mean()))
    user.menu(data.toolbar.menu, "Summaries as CSV…")
    saved = pd.read_csv(user.name_file(tmp_path / "s.csv")).set_index("column")
    assert saved.loc["y", "sd"] == approx(FRAME.y.std())


def test_eight_points_are_typed_and_a_line_is_fitted(user):
    data = new_table(user)
    x, y = [1, 2, 3, 4, 5, 6, 7, 8], [2.1, 3.9, 6, 8.3, 9.8, 12.2, -1, 16]
    typing(user, "".join(f"{a}\t{b}\n" for a, b in zip(x, y, strict=True)))
    assert data.look.plot.canvas.figure.marks["points"].y.tolist() == y
    QTest.mouseDClick(heading(user, "x")[0], LEFT, PLAIN, heading(user, "x")[1])
    typing(user, "dose mg\n")
    user.press("Fit this")
    user.settle()
    assert user.window.analyse.isVisible() and user.study.settings.x == ("dose mg",)
    assert estimates(user) == approx(np.polyfit(x, y, 1)[::-1])
    assert not user.window.edited.isVisible()


def test_a_name_is_dropped_if_its_column_is_undone_while_it_is_typed(user):
    data = new_table(user)
    empty = cells(user)
    QGuiApplication.clipboard().setText("a\tb\tc\n1\t2\t3\n4\t5\t7\n")
    user.key(Key.Key_V, CTRL)
    user.settle()
    QTest.mouseDClick(heading(user, "c")[0], LEFT, PLAIN, heading(user, "c")[1])
    user.window.menus.actions["undo"].trigger()
    user.settle()
    assert data.sheet.header.editor.hasFocus()
    typing(user, "mass\n")
    assert cells(user) == empty


def test_opening_a_file_closes_the_editor_of_a_heading(user):
    editor = new_table(user).sheet.header.editor
    QTest.mouseDClick(heading(user, "x")[0], LEFT, PLAIN, heading(user, "x")[1])
    assert editor.isVisible()
    user.window.documents.open({"a": [1, 2, 3], "b": [2, 4, 7]}, {})
    user.settle()
    assert editor.isHidden()


def test_a_pasted_block_grows_the_table_and_every_change_is_undone(user):
    data = new_table(user)
    QGuiApplication.clipboard().setText("t\tsite\tmass\n1\tnorth\t2\n2\tsouth\t5\n3\tnorth\t7\n")
    user.key(Key.Key_V, CTRL)
    user.settle()
    pasted = {"t": ["1", "2", "3"], "site": ["north", "south", "north"], "mass": ["2", "5", "7"]}
    assert cells(user) == pasted and not user.study.unfitted
    user.cell(data.sheet.table, 3, 3)
    typing(user, "a b\n")
    assert cells(user)["column4"] == ["", "", "", "a b"]
    user.cell(data.sheet.table, 0, 0)
    user.key(Key.Key_Delete)
    user.settle()
    assert (cells(user)["t"], user.study.settings.exclude) == (["", "2", "3", ""], ())
    data.sheet.table.customContextMenuRequested.emit(QPoint(5, 5))
    user.menu(data.sheet.cell_menu, "Delete the selected rows")
    user.settle()
    assert cells(user)["mass"] == ["5", "7", ""]
    for _ in range(3):
        user.key(Key.Key_Z, CTRL)
        user.settle()
    assert cells(user) == pasted
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert cells(user) == {"x": [], "y": []} and user.study.unfitted


def test_a_table_with_no_fit_shows_none_and_is_not_lost(user, tmp_path):
    window = user.start(FRAME)
    user.switch("analyse")  # its views exist, and must not read the new table
    user.key(Key.Key_N, CTRL)
    user.settle()
    user.until(window.workspace.sheet.table.hasFocus)
    typing(user, "4\n5")
    assert user.switch("watch").name == "data"
    assert window.result() is None and not window.exports.menuAction().isEnabled()
    assert not window.close()
    user.press("Save", user.dialog())
    user.until(lambda: user.dialog().windowTitle() == "Save the study")
    path = user.name_file(tmp_path / "typed.linreg")
    with pytest.raises(linreg_gui.InputError):
        linreg_gui.fit(path)
    data = user.start(path).workspace
    assert cells(user) == {"x": ["4", "5"], "y": ["", ""]}
    user.cell(data.sheet.table, 0, 1)
    typing(user, "1\n3\n")
    assert user.switch("analyse").name == "analyse" and estimates(user) == approx([-7, 2])


def test_a_file_that_cannot_be_fitted_opens_in_data(user, tmp_path):
    user.expects_errors = True
    (path := tmp_path / "one.csv").write_text("colour\nred\nblue\nred\n")
    window = user.start()
    window.documents.open(path)
    user.settle()
    user.press("Open in Data")
    user.settle()
    choose(user, "colour")
    assert window.workspace.look.plot.canvas.figure.x.levels == ("blue", "red")
    assert window.workspace.toolbar.advice.text().startswith("There is no fit yet.")


def test_ames_is_explored_prepared_and_fitted(user, reference):
    frame = pd.read_csv(path := reference / "files" / "ames.csv")
    user.start(path)
    data = user.switch("data")
    choose(user, "price")
    wanted = frame.corr(numeric_only=True).price.drop("price").abs().nlargest(3)
    listed = data.look.correlations.table.grid.rows[:3]
    assert listed == [[name, f"{r:.2f}"] for name, r in wanted.items()]

    compute(user, "rate", "price/area")
    confirm(user, open_step(user, "missing_as_level"))
    user.type(data.finder.search, "rate")
    for name in ("Overall.Qual", "Alley"):
        data.finder.search.clear()
        QTest.keyClicks(data.finder.search, name)
        user.settle()
        user.click(data.finder.list.viewport(), QPoint(12, 10))
    user.press("Fit this")
    user.settle()
    alley = pd.get_dummies(frame.Alley.fillna("none"), dtype=float)
    matrix, rate = alley.assign(quality=frame["Overall.Qual"]), frame.price / frame.area
    slope = np.linalg.lstsq(matrix, rate)[0][-1]
    assert len(user.study.problem.design) == len(frame) > 10 * frame.Alley.count()
    assert user.window.analyse.isVisible() and estimates(user)[1] == approx(slope)


def test_a_new_column_with_a_long_name_is_in_view_with_its_summary(user):
    user.start({f"column {n}": RANDOM.normal(size=20) for n in range(40)})
    workspace = user.switch("data")
    compute(user, "the first over the second", "`column 0` / `column 1`")
    sheet, summary = workspace.sheet.table, workspace.look.statistics.table
    user.until(lambda: not sheet._unfitted)
    assert sheet.columnViewportPosition(40) + sheet.columnWidth(40) <= sheet.viewport().width()
    assert summary.grid.headings == ["", "Value"]
