import json
import os
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings

from linreg_gui.cli import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
pytest.register_assert_rewrite("tests.qt.stress", "tests.study.comparing")


@pytest.fixture(scope="session")
def reference():
    """The folder with `nist/` and `files/`, which are not part of the project."""
    folder = os.environ.get("LINREG_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("LINREG_REFERENCE_DATA does not name the reference data")
    return Path(folder)


@pytest.fixture
def command(capsys):
    """Runs `linreg-gui fit`, and gives its exit status, output and errors."""

    def run(*arguments):
        status = main(["fit", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def fit_json(command):
    def run(*arguments):
        status, out, err = command(*arguments, "--json")
        assert status != 2, err
        return json.loads(out, parse_constant=lambda word: pytest.fail(f"{word} in the JSON"))

    return run


@pytest.fixture
def houses_csv(tmp_path):
    path = tmp_path / "houses.csv"
    path.write_text("area,price\n2104,400\n1600,330\n2400,369\n1416,232\n3000,540\n")
    return path


@pytest.fixture
def own_preferences(tmp_path, monkeypatch):
    """Keeps a test's window away from the real layout and recent files."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    monkeypatch.setenv("LINREG_DATA_HOME", str(tmp_path / "data-home"))
