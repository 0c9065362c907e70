import html
import json
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication
from pytest import approx

from linreg_gui import fit
from linreg_gui.qt.watch.sidebar import WatchSidebar
from linreg_gui.study.runs import run
from linreg_gui.study.settings.declarations import SETTINGS
from tests.qt.user import CTRL, LEFT, PLAIN, Key
from tests.samples import HOUSES, RAW, column, sample


def test_the_whole_journey(user, tmp_path, monkeypatch):
    threads, step = set(), run.step
    monkeypatch.setattr(run, "step", lambda *a: threads.add(threading.get_ident()) or step(*a))
    frame = pd.DataFrame(sample()).drop(columns=["group", "w"])
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    window = user.start()
    assert window.result() is None

    user.press("Open a file")
    user.name_file(path)
    assert (user.study.settings.y, user.study.settings.x, user.result.iterations) == (
        "y",
        ("a",),
        0,
    )
    user.tick("b")
    user.type("alpha", "1e-3")
    user.tool("play")
    user.until(lambda: user.result.iterations >= 3)
    user.type("alpha", "0.002")
    user.until(
        lambda: user.study.run.changes and user.result.iterations > user.study.run.changes[0][0]
    )
    user.choose("search", "armijo")
    user.until(lambda: user.study.state.trials)
    user.key(Key.Key_Space)
    at = user.result.iterations
    user.settle()
    assert user.result.iterations == at
    assert [text for _, text in user.study.run.changes] == ["α = 0.002", "Armijo"]
    assert {"change" in name for name in window.watch.progress.plot.canvas.figure.marks} == {
        True,
        False,
    }

    here = user.result.raw
    user.tool("step")
    user.tool("step")
    user.settle()
    assert user.result.iterations == at + 2
    user.tool("step_back")
    user.key(Key.Key_P, CTRL), user.key(Key.Key_P, CTRL)
    user.tool("step_back")
    user.settle()
    assert np.array_equal(user.result.raw, here)
    assert not user.stale_views()

    user.key(Key.Key_E, CTRL)
    exact = json.loads(user.name_file(tmp_path / "exact.json").read_text("utf-8"))
    wanted = np.linalg.lstsq(np.column_stack([np.ones(120), frame.a, frame.b]), frame.y)[0]
    assert (exact["status"], column(exact, "estimate")) == ("converged", approx(wanted))
    user.menu(window.exports, "export_step")
    user.menu(window.exports, "export_parameters_csv")
    now = pd.read_csv(user.name_file(tmp_path / "now.csv"))
    assert (list(now.status), list(now.estimate)) == (["running"] * 3, approx(here))

    user.key(Key.Key_F6)
    user.settle()
    table = user.tab("coefficients")
    assert window.workspace is window.analyse
    assert not user.find("solver").isVisible()
    assert table.isVisible() and not user.stale_views()
    plot = window.analyse.pane_with("fit").page("fit").plot
    assert plot.shown.result.raw == approx(wanted)
    assert user.result.iterations == at  # the run waits where it was

    user.switch("watch")
    user.tool("play")
    user.until(lambda: user.result.iterations > at + 2)
    user.leave()
    assert not window.workbench.controller.playing
    assert threads and threading.get_ident() not in threads


def test_the_window_and_the_python_call_give_the_same_numbers(user):
    options = {**RAW, "alpha": 1e-8, "max_iter": 3000}
    user.start(HOUSES, **options)
    user.key(Key.Key_End)
    user.settle()
    assert user.result.to_dict() == fit(HOUSES, **options).to_dict()
    user.key(Key.Key_Home)
    user.settle()
    assert list(user.result.raw) == [1, 1]


def test_a_diverging_run_pauses_says_why_and_can_be_mended(user):
    window = user.start(HOUSES, **RAW, alpha=0.1)
    user.key(Key.Key_Space)
    user.settle()
    assert window.watch.playback.status.text() == "diverged"
    assert "α = 0.1 is above the stable limit of 8.4e-8" in window.notices.diagnosis.message.text()
    user.press("Use auto α")
    user.settle()
    assert user.result.converged
    assert not window.notices.diagnosis.isVisible()
    assert user.find("search").currentData() == "auto"


def test_only_settings_that_apply_are_shown(user):
    user.start(sample())
    names = ("batch_size", "memory", "alpha", "kernel", "degree")

    def shown():
        user.settle()
        return {name for name in names if user.find(name).isVisible()}

    assert shown() == {"alpha", "degree"}
    user.choose("solver", "minibatch")
    assert shown() == {"alpha", "degree", "batch_size"}
    assert user.find("search").count() == 1
    user.choose("solver", "exact")
    user.choose("model", "local")
    assert shown() == {"kernel"}


def test_rare_settings_fold_away_unless_they_are_in_use(user):
    window = user.start(HOUSES, max_iter=77)
    assert user.find("max_iter").isVisible()
    assert not user.find("tol").isVisible()
    user.click(window.watch.findChild(WatchSidebar).solver.more)
    assert user.find("tol").isVisible()


def test_every_setting_of_a_run_has_a_control_of_its_name(user):
    user.start(HOUSES)
    for name, setting in SETTINGS.items():
        if setting.group in ("model", "solver"):
            assert setting.help in html.unescape(user.find(name).toolTip())


def test_bad_input_leaves_what_was_open(user, tmp_path):
    window = user.start(HOUSES)
    study = user.study
    (tmp_path / "words.csv").write_text("a,b\np,q\nr,s\n")
    user.key(Key.Key_O, CTRL)
    user.name_file(tmp_path / "words.csv")
    assert "no numeric column" in window.notices.error.message.text()
    user.type("alpha", "fast")
    user.settle()
    assert "alpha must be" in window.notices.error.message.text()
    assert (user.study, user.find("alpha").text()) == (study, "0.25")


def test_an_unexpected_error_is_shown_and_logged(user, monkeypatch, caplog):
    user.expects_errors = True
    window = user.start(HOUSES)
    with monkeypatch.context() as patch:
        patch.setattr(run, "step", lambda *arguments: 1 / 0)
        user.tool("play")
        user.settle()
    assert "ZeroDivisionError" in window.notices.error.message.text()
    assert "ZeroDivisionError" in caplog.text
    user.tool("step")
    user.settle()
    assert user.result.iterations == 1


def test_dropping_pasting_examples_and_recent_files(user, houses_csv):
    window = user.start()
    user.press("The five houses")
    user.settle()
    assert window.lesson.isVisible()
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(houses_csv)])
    common = Qt.DropAction.CopyAction, content, LEFT, PLAIN
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(400, 300), *common))
    QApplication.sendEvent(window, QDropEvent(QPointF(400, 300), *common))
    user.settle()
    assert user.study.table.name == "houses.csv"
    QApplication.clipboard().setText("u\tv\n1\t2,5\n2\t4,5\n3\t6,5\n")
    user.key(Key.Key_V, CTRL)
    user.settle()
    assert user.result.best().raw == approx([0.5, 2])
    user.start()
    user.press("houses.csv")
    user.settle()
    assert user.study.settings.y == "price"


CLOSING = """
import sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from pytestqt.qtbot import QtBot
from pytestqt.qt_compat import qt_api
from tests.qt.user import User
from tests.samples import sample
qt_api.set_qt_api("pyside6")
application = QApplication([])
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
user = User(QtBot(None), None)
window = user.start(sample(rows=50_000), solver="stochastic")
user.tool("play")
user.until(lambda: user.result.iterations > 2)
user.drag(window.watch.fit.plot, (40, 0), (60, 1), release=False)
if sys.argv[2] == "close":
    window.close()
"""


def test_leaving_while_a_run_plays_and_the_user_pans_is_clean(tmp_path, pytestconfig):
    for ending in ("close", "just exit"):
        arguments = [sys.executable, "-c", CLOSING, str(tmp_path), ending]
        done = subprocess.run(arguments, cwd=pytestconfig.rootpath, capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
