"""Stray keys and unlucky timing change no data, lose no work and show nothing stale."""

import threading

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSlider, QApplication, QComboBox, QLineEdit

from linreg_gui.presentation.kinds import presenter
from linreg_gui.qt.analyse.notes import NoteList
from linreg_gui.qt.documents import documents
from linreg_gui.qt.documents.recovery import data_folder
from linreg_gui.qt.figures import grid_plot
from linreg_gui.study.actions import steering
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.saved.file import open_study, save_study
from tests.qt.analyst import analyse, formula
from tests.qt.user import CTRL, Key
from tests.samples import HOUSES, sample


@pytest.fixture
def hold(monkeypatch):
    """Make a module's function wait until the event that is returned is set."""
    gate = threading.Event()

    def held(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: gate.wait(60) and real(*given))
        return gate

    yield held
    gate.set()


def keys(user, *pressed):
    for key in pressed:
        user.key(key)
        user.settle()


def test_tab_in_a_cell_replaces_the_next_editable_cell(user):
    user.start({"x": [1, 2, 3, 4], "y": [6.2, 7, 8.5, 9]})
    user.cell(user.tab("data").table, 0, 0)
    keys(user, Key.Key_F2, "3", Key.Key_Tab, "9", Key.Key_Tab, Key.Key_Tab, "5", Key.Key_Return)
    assert user.study.edits == {(0, 0): 3, (0, 1): 9, (1, 1): 5}


def test_typing_in_the_next_cell_survives_a_slow_fit(user, hold):
    user.start(HOUSES)
    user.cell(user.tab("data").table, 0, 0)
    gate = hold(steering, "build_problem")
    for key in (Key.Key_F2, "3", Key.Key_Tab, "9"):
        user.key(key)
    gate.set()
    user.settle()
    keys(user, "1", Key.Key_Return)
    assert user.study.edits == {(0, 0): 3, (0, 1): 91}


def test_tab_fills_a_new_row_to_predict_and_del_there_excludes_nothing(user):
    user.start(sample(), x=["a", "b"])
    user.cell(user.tab("data").table, 0, 0)
    user.cell(user.tab("predict").table, 1, 5)
    keys(user, Key.Key_F2, "3", Key.Key_Tab, "9", Key.Key_Return, Key.Key_Delete)
    assert user.study.to_predict.rows[1] == {"a": "3", "b": "9"}
    assert user.study.settings.exclude == ()


def test_stray_keys_and_an_untouched_editor_change_no_cell(user):
    user.start({**HOUSES, "note": ["x" * 40_000, "a", "b", "c", "d"]})
    table = user.tab("data").table
    user.cell(table, 0, 2)
    keys(user, "b", Key.Key_Backspace, Key.Key_F2, Key.Key_Return)
    assert (user.study.edits, table.currentIndex().row()) == ({}, 0)
    with user.bot.waitSignal(user.window.workbench.said) as said:
        keys(user, Key.Key_Delete)
    assert said.args[0].startswith("1 row now excluded")


def test_the_wheel_changes_no_setting(user):
    window = user.start(sample(), x=["a", "b"], ridge=1)
    before = user.study.settings
    for name in ("watch", "analyse"):
        workspace = user.switch(name)
        for kind in (QComboBox, QAbstractSlider, QLineEdit):
            for control in filter(kind.isVisible, workspace.findChildren(kind)):
                at, held = QPointF(5, 5), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
                turn = QPoint(), QPoint(0, -120), *held, Qt.ScrollPhase.NoScrollPhase, False
                QApplication.sendEvent(control, QWheelEvent(at, at, *turn))
    user.settle()
    assert (user.study.settings, window.isWindowModified()) == (before, False)


def test_content_is_dimmed_until_it_is_of_the_current_fit(user, hold):
    analyse(user, HOUSES)
    table, plot = user.tab("coefficients").sections["Coefficients"], user.tab("fit").plot

    def darkest():
        area = table.table.rect().translated(table.table.mapTo(user.window, QPoint()))
        image = user.window.grab(area).toImage()
        return min(image.constBits())

    usual, gate = darkest(), hold(presenter, "parameter_grid")
    user.type("formula", "price ~ log(area)")
    user.until(lambda: table.dimmed and plot.shown.study.settings.formula)
    assert darkest() > usual + 100 and not plot.dimmed
    gate.set()
    user.settle()
    assert not table.dimmed


def test_a_renamed_column_is_named_on_f5_and_the_rest_stays(user, tmp_path):
    rows = "".join(f"{n},{n * n % 7},{n % 3},{n + n % 4}\n" for n in range(1, 13))
    (path := tmp_path / "data.csv").write_text("a,b,c,y\n" + rows)
    analyse(user, path, formula="y ~ log(a) + b", where="c < 2")
    path.write_text("a,B2,c,y\n" + rows)
    keys(user, Key.Key_F5)
    user.choose(user.dialog().choices["b"], "")
    user.press("OK", user.dialog())
    user.settle()
    assert (formula(user), user.find("where").text()) == ("y ~ log(a)", "c < 2")
    assert "no longer has “b”" in user.window.notices.error.message.text()


def test_undo_brings_back_a_typed_equation_that_a_click_replaced(user):
    analyse(user, HOUSES, model="curve", formula="price ~ p * area^q")
    user.choose("model", "linear")
    user.settle()
    for key, expected in ((Key.Key_Z, "price ~ p * area^q"), (Key.Key_Y, None)):
        user.key(key, CTRL)
        user.settle()
        assert user.study.settings.formula == expected


def test_work_done_while_saving_to_close_is_asked_about(user, hold, tmp_path):
    window = user.start(HOUSES)
    table, gate = user.tab("data").table, hold(documents, "save_study")
    user.edit(table, 0, 1, "410")
    window.close()
    user.press("Save", user.dialog())
    path = user.name_file(tmp_path / "slow.linreg", wait=False)
    user.focus()
    user.cell(table, 3, 0)
    user.key(Key.Key_Delete)
    user.until(lambda: user.study.settings.exclude)
    gate.set()
    user.press("Save", user.dialog())
    user.until(window.isHidden)
    assert open_study(path).settings.exclude == (4,)


@pytest.mark.parametrize(
    ("setting", "text", "entered"),
    [
        ("formula", "price ~ log(area)", True),
        ("holdout", "area > 2900", True),
        ("holdout", "area > 2900", False),
    ],
)
def test_closing_asks_about_typed_text_that_is_not_fitted_yet(
    user, hold, tmp_path, setting, text, entered
):
    analyse(user, HOUSES)
    gate, field = hold(steering, "build_problem"), user.find(setting)
    if entered:
        user.type(field, text)
    else:
        field.setFocus()
        QTest.keyClicks(field, text)
    assert not user.window.close()
    user.press("Cancel", user.dialog())
    gate.set()
    user.settle()
    assert not user.window.close()
    user.press("Save", user.dialog())
    path = user.name_file(tmp_path / "typed.linreg", wait=False)
    user.until(user.window.isHidden)
    assert getattr(open_study(path).settings, setting) == text


def test_saving_includes_a_cell_that_is_being_typed(user, tmp_path):
    save_study(open_source(HOUSES, {}), path := tmp_path / "houses.linreg")
    user.start(path)
    user.cell(user.tab("data").table, 0, 1)
    keys(user, Key.Key_F2, "7")
    user.key(Key.Key_S, CTRL)
    user.settle()
    assert open_study(path).edits == {(0, 1): 7}


@pytest.mark.parametrize("lock", ["", "4321\npython\nanother-machine\nffff\neeee\n"])
def test_a_recovery_copy_with_an_empty_or_foreign_lock_is_offered(user, lock):
    (folder := data_folder() / "recovery").mkdir(parents=True)
    save_study(open_source(HOUSES, {"exclude": [2]}), folder / "old.linreg")
    (folder / "old.lock").write_text(lock)
    user.start()
    user.press("Recover", user.dialog())
    user.settle()
    assert user.study.settings.exclude == (2,)


def test_deleting_a_kept_model_deletes_no_other(user):
    analyse(user, HOUSES)
    panel = user.tab("models")
    for degree in (1, 2, 3):
        user.choose("degree", degree)
        user.settle()
        user.press("Keep this model")
        user.settle()
    user.cell(panel.table, 0, 1)
    user.settle()
    user.press("Delete", panel), user.press("Delete", panel)
    user.settle()
    assert [fit.settings.degree for fit in user.study.kept_fits] == [2, 3]


def test_a_report_from_the_window_does_not_call_the_target_a_guess(user, tmp_path):
    analyse(user, HOUSES)
    assert "is a guess" in " ".join(map(str, user.tab("notes").findChild(NoteList).notes))
    user.menu(user.window.exports, "export_report_html")
    report = user.name_file(tmp_path / "report.html").read_text("utf-8")
    assert "price" in report and "is a guess" not in report


def test_a_click_in_a_small_chart_selects_nothing_in_data_that_opens_meanwhile(user, monkeypatch):
    analyse(user, HOUSES)
    panels, gate = user.tab("residuals").overview.panels, threading.Event()
    monkeypatch.setattr(grid_plot, "row_near", lambda *_: gate.wait(60) and 1)
    axes, origin = panels._axes(0)
    user.click(panels.viewport(), origin + QPointF(axes.frame.center()).toPoint())
    QApplication.clipboard().setText("".join(f"{n}\t{n * n % 7}\n" for n in range(20)))
    user.menu(user.window.menus.file, "paste")
    user.until(lambda: len(user.study.table) == 20)
    gate.set()
    user.settle()
    assert user.window.workbench.selection is None


def test_a_value_for_a_parameter_that_is_being_removed_changes_nothing(user, hold):
    user.start(HOUSES, model="curve", formula="price ~ p * area^q")
    gate = hold(steering, "build_problem")
    user.choose("model", "linear")
    user.type("value_p", "2")
    gate.set()
    user.settle()
    assert (user.study.settings.model, user.study.settings.start) == ("linear", "zeros")
    assert not user.window.notices.error.isVisible()
