"""The window never drops the user's work without a question, and has it back after a crash."""

import os
import stat
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QLineEdit
from pytest import approx

from linreg_gui import explore
from linreg_gui.qt.app import Application
from linreg_gui.qt.documents import documents
from linreg_gui.qt.documents.recovery import data_folder
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.widgets.dialogs import ask_to_save
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.revising import exclude
from linreg_gui.study.actions.typed_table import new_table, type_block
from linreg_gui.study.saved.file import open_study, save_study
from tests.qt.user import CTRL, SHIFT, Key, User

LINES = "x,y\n1,2\n2,4\n3,6\n4,40\n5,50\n6,12\n"


@pytest.fixture
def data(tmp_path):
    (path := tmp_path / "data.csv").write_text(LINES)
    return path


def exclude_rows(user, *rows):
    table = user.tab("data").table
    for row in rows:
        user.cell(table, row, 0, CTRL)
    user.key(Key.Key_Delete)
    user.settle()


def press_key(user, *key):
    user.key(*key)
    user.settle()


def race(user):
    user.tab("compare")
    user.press("Race")
    user.press("Start", user.dialog())
    user.until(lambda: user.study.step > 1)
    user.window.workbench.controller.pause()
    user.settle()


def asks_before_closing(user):
    if user.window.close():
        return False
    user.press("Cancel", user.dialog())
    return user.window.isVisible()


def copies():
    return sorted((data_folder() / "recovery").glob("*"))


def test_exclusions_follow_a_reload_and_those_that_cannot_are_named(user, data):
    window = user.start(data)
    exclude_rows(user, 3, 4)
    data.write_text(LINES.replace("1,2", "0,0\n1,2"))
    press_key(user, Key.Key_F5)
    assert user.study.answer.raw == approx([0, 2])
    data.write_text(LINES.replace("4,40", "4,41"))
    press_key(user, Key.Key_F5)
    assert "1 exclusion could not be kept: line 6" in window.notices.error.message.text()
    user.press("Undo the reload")
    user.settle()
    assert (len(user.study.table), user.study.settings.exclude) == (7, (6, 7))


def test_a_change_during_a_slow_reload_is_kept(user, data, monkeypatch):
    window, go_on = user.start(data), threading.Event()
    monkeypatch.setattr(
        documents, "read_again", lambda source, *_: go_on.wait(30) and documents.read(source)
    )
    data.write_text(LINES.replace("1,2", "0,0\n1,2"))
    table = user.tab("data").table
    user.key(Key.Key_F5)
    table.model().setData(table.model().index(3, 1), "8")
    go_on.set()
    user.settle()
    assert list(user.study.table["y"].values) == [0, 2, 4, 6, 8, 50, 12]
    assert window.documents.unsaved


def test_a_reload_and_a_save_that_wait_for_the_same_fit_both_happen(user, data):
    window, go_on = user.start(data), threading.Event()
    window.workbench.controller.do(Request(lambda study: go_on.wait(30) and study))
    data.write_text(LINES + "7,14\n")
    user.key(Key.Key_F5)
    user.key(Key.Key_S, CTRL)
    go_on.set()
    assert len(open_study(user.name_file(user.folder / "both.linreg")).table) == 7


def test_a_change_while_other_data_opens_is_refused_aloud(user, data):
    window, go_on = user.start(data), threading.Event()
    window.documents.open(partial(lambda: go_on.wait(30) and open_source(data, {})))
    window.workbench.controller.change({"degree": 2})
    assert "was not made" in window.notices.error.message.text()
    go_on.set()
    user.settle()


@pytest.mark.parametrize("typed", [False, True])
def test_the_same_analysis_asks_before_it_leaves_changed_cells_behind(user, data, typed):
    if typed:
        study = type_block(new_table(), 0, 0, [["1", "2"], ["2", "5"], ["3", "6"]])
        save_study(study, user.folder / "typed.linreg")
    window = user.start(user.folder / "typed.linreg" if typed else data)
    user.edit(user.switch("data").sheet.table, 0, 1, "9")
    window.documents.repeat(data)
    user.settle()
    assert QApplication.activeModalWidget().windowTitle() == "Unsaved work"


def test_saved_edits_stay_after_a_reload_and_another_save(user, data, tmp_path):
    user.start(data)
    user.edit(user.tab("data").table, 3, 1, "8")
    user.key(Key.Key_S, CTRL)
    path = user.name_file(tmp_path / "mine.linreg")
    data.write_text(LINES + "7,14\n")
    press_key(user, Key.Key_F5)
    press_key(user, Key.Key_S, CTRL)
    assert list(open_study(path).table["y"].values) == [2, 4, 6, 8, 50, 12, 14]


def test_playing_a_fresh_file_is_not_asked_about(user, data):
    user.start(data)
    press_key(user, Key.Key_End)
    assert user.result.converged
    assert not asks_before_closing(user)


def test_closing_after_a_race_asks(user, data, tmp_path):
    user.start(data)
    race(user)
    assert asks_before_closing(user)
    user.window.close()
    user.press("Save", user.dialog())
    user.name_file(path := tmp_path / "race.linreg", wait=False)
    user.until(lambda: not user.window.isVisible())
    assert len(open_study(path).runs) == 4


def test_closing_after_pasting_data_asks(user):
    user.start()
    QApplication.clipboard().setText(LINES.replace(",", "\t"))
    press_key(user, Key.Key_V, CTRL)
    assert asks_before_closing(user)


def test_closing_after_restoring_rows_in_a_saved_study_asks(user, data, tmp_path):
    save_study(exclude(open_source(data, {}), np.array([3])), path := tmp_path / "s.linreg")
    user.start(path)
    assert not user.window.isWindowModified()
    press_key(user, Key.Key_Insert)
    assert user.study.settings.exclude == ()
    assert asks_before_closing(user)


def test_a_save_over_another_windows_save_asks(user, qtbot, data, tmp_path):
    save_study(open_source(data, {}), path := tmp_path / "shared.linreg")
    user.start(path)
    other = User(qtbot, tmp_path)
    other.start(path)
    exclude_rows(other, 3)
    press_key(other, Key.Key_S, CTRL)
    other.leave()
    user.focus()
    exclude_rows(user, 4)
    for answer, saved in (("Cancel", (5,)), ("Replace", (6,))):
        user.key(Key.Key_S, CTRL)
        user.press(answer, user.dialog())
        user.settle()
        assert open_study(path).settings.exclude == saved
    exclude_rows(user, 0)
    press_key(user, Key.Key_S, CTRL)
    assert open_study(path).settings.exclude == (2, 6)


def test_saving_twice_in_a_row_is_no_conflict(user, data, tmp_path):
    save_study(open_source(data, {}), path := tmp_path / "mine.linreg")
    window = user.start(path)
    exclude_rows(user, 3)
    before = path.stat().st_mtime_ns
    window.documents.save()
    deadline = time.monotonic() + 60
    while path.stat().st_mtime_ns == before:  # it is written, and the window has not heard yet
        assert time.monotonic() < deadline
        time.sleep(0.001)
    window.documents.save()
    user.settle()
    assert (QApplication.activeModalWidget(), window.isWindowModified()) == (None, False)


def test_a_name_with_a_dot_gets_its_extension(user, data, tmp_path):
    user.start(data)
    user.key(Key.Key_S, CTRL | SHIFT)
    user.name_file(tmp_path / "alpha 0.5")
    assert open_study(tmp_path / "alpha 0.5.linreg").table.name == "data.csv"
    (tmp_path / "fig 2.1.svg").write_text("earlier")
    chosen = []
    for answer in ("Cancel", "Replace"):
        ask_to_save(user.window, "Export", "plot.svg", chosen.append)
        user.name_file(tmp_path / "fig 2.1")
        user.press(answer, user.dialog())
    assert chosen == [tmp_path / "fig 2.1.svg"]


CRASH = """
import os, sys
from functools import partial
import numpy as np
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from linreg_gui import explore
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.documents.recovery import data_folder
from linreg_gui.study.actions.revising import exclude
application = QApplication([])
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
window = explore(sys.argv[2])
move = Request(partial(exclude, rows=np.array([3, 4])))
window.documents.changed.connect(lambda: window.workbench.controller.do(move))
def die():
    if any(path.stat().st_size for path in data_folder().glob("recovery/*.json")):
        os._exit(9)
(timer := QTimer(interval=50, timeout=die)).start()
application.exec()
"""


def test_work_is_offered_back_after_a_crash(user, data, tmp_path, pytestconfig):
    arguments = [sys.executable, "-c", CRASH, str(tmp_path), str(data)]
    assert subprocess.run(arguments, cwd=pytestconfig.rootpath, timeout=120).returncode == 9
    if os.name == "posix":
        private = [data_folder() / "recovery", *(p for p in copies() if p.suffix != ".lock")]
        assert [stat.S_IMODE(path.stat().st_mode) for path in private] == [0o700, 0o600, 0o600]
    user.leave()
    user.window = explore()
    assert "data.csv" in user.dialog().text()
    user.press("Later", user.dialog())
    user.leave()
    user.window = explore()
    user.press("Recover", user.dialog())
    user.settle()
    assert (user.study.settings.exclude, user.window.isWindowModified()) == ((5, 6), True)
    data.write_text(LINES.replace("1,2", "0,0\n1,2"))
    press_key(user, Key.Key_F5)
    assert user.study.settings.exclude == (6, 7)
    user.leave()
    assert copies() == []


def test_a_running_windows_copy_is_left_alone_and_saving_removes_it(user, qtbot, data, tmp_path):
    user.start(data)
    exclude_rows(user, 3)
    user.until(lambda: any(path.suffix == ".json" and path.stat().st_size for path in copies()))
    user.window.documents.offer_recovery()
    assert QApplication.activeModalWidget() is None
    user.key(Key.Key_S, CTRL)
    user.name_file(tmp_path / "safe.linreg")
    user.until(lambda: not copies())


def test_the_desktop_can_open_a_study(user, data, tmp_path):
    save_study(open_source(data, {"degree": 2}), path := tmp_path / "found.linreg")
    user.start()
    assert Application.event(QApplication.instance(), QFileOpenEvent(str(path)))
    user.settle()
    assert (user.study.settings.degree, user.window.documents.path) == (2, path)


def test_runs_are_named_deleted_and_brought_back(user, data):
    user.start(data)
    race(user)
    panel = user.tab("compare")
    user.cell(panel.table, 2, 0)
    user.settle()
    user.press("Name")
    user.type(user.dialog().findChild(QLineEdit), "<b>mine")
    user.settle()
    assert panel.table.grid.rows[2][0] == "3  <b>mine"
    user.press("Delete")
    user.settle()
    assert [row[0][0] for row in panel.table.grid.rows] == ["1", "2", "4"]
    press_key(user, Key.Key_Z, CTRL)
    exclude_rows(user, 0)
    user.tab("compare")
    user.press("4 hidden runs")
    assert panel.table.grid.rows[3][0] == "3  <b>mine; 0 rows excluded"
    user.cell(panel.table, 3, 0)
    user.settle()
    assert (user.study.run.name, user.study.settings.exclude) == ("<b>mine", ())


@pytest.mark.parametrize("leaving", [False, True])
def test_an_exclusion_that_is_still_being_fitted_is_not_dropped(user, data, leaving):
    window, gate = user.start(data), threading.Event()
    window.workbench.controller.do(
        Request(lambda study: gate.wait(60) and exclude(study, np.array([3])))
    )
    if leaving:
        assert not window.close()
    else:
        user.key(Key.Key_F5)
    gate.set()
    user.settle()
    assert user.study.settings.exclude == (5,)
    if leaving:
        user.press("Discard", user.dialog())
        user.until(lambda: not window.isVisible())


def test_a_step_that_waits_behind_the_loss_of_the_fit_is_not_taken(user, data):
    controller = user.start(data).workbench.controller
    controller.do(Request(lambda study: new_table()))
    user.tool("step")
    user.settle()
    assert user.study.unfitted and user.study.step == 0


LEAVING = {
    "new table": lambda user: user.key(Key.Key_N, CTRL),
    "open": lambda user: (user.key(Key.Key_O, CTRL), user.name_file(user.folder / "data.csv")),
    "lesson": lambda user: (
        user.menu(user.window.menus.file, "start_screen"),
        user.press("What is a loss?"),
    ),
    "close": lambda user: user.window.close(),
}


@pytest.mark.parametrize("way", LEAVING)
def test_a_fit_that_was_set_up_by_clicks_is_asked_about(user, data, way):
    window = user.start(data)
    user.choose("degree", 2)
    user.settle()
    assert window.isWindowModified()
    LEAVING[way](user)
    assert user.dialog().windowTitle() == "Unsaved work"
    user.press("Cancel", user.dialog())
    user.settle()
    assert window.isVisible() and user.study.settings.degree == 2


@pytest.mark.parametrize("way", LEAVING)
def test_a_file_that_was_only_looked_at_is_not_asked_about(user, data, way):
    window = user.start(data)
    opened = user.study.source
    user.switch("data")
    for page in user.switch("analyse").bar.questions:
        user.page(page)
    LEAVING[way](user)
    user.until(lambda: window.isHidden() or user.study.source is not opened)
    assert QApplication.activeModalWidget() is None


def test_the_setting_that_a_lesson_offers_is_not_asked_about(user):
    window = user.start()
    user.press("Local regression")
    user.settle()
    user.type(window.watch.step_control.findChild(QLineEdit, "bandwidth"), "2")
    user.settle()
    assert user.study.settings.bandwidth == 2 and not asks_before_closing(user)


def test_a_point_that_a_lesson_asked_to_drag_and_then_put_back_is_not_asked_about(user):
    window = user.start()
    user.press("The normal equation")
    user.settle()
    user.drag(window.watch.fit.plot, (2, 2), (2, 4))
    user.settle()
    assert user.study.edits
    for _ in range(3):
        press_key(user, Key.Key_PageDown)
    assert user.study.title == "Two predictors: a plane"
