import gc

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from linreg_gui.qt.style.theme import apply_theme
from linreg_gui.qt.threads import workers
from tests.qt.user import User


@pytest.fixture
def user(qtbot, tmp_path, caplog, own_preferences):
    """Someone at the window. Afterwards no error is logged, and no thread or widget is left."""
    person = User(qtbot, tmp_path)
    yield person
    person.leave()
    apply_theme("system")
    QApplication.clipboard().clear()  # offscreen, Qt crashes at exit if it holds a QMimeData
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not [
        record.exc_info for record in caplog.get_records("call") if not person.expects_errors
    ]
    assert not workers._running
    assert not [each for each in QApplication.allWidgets() if "linreg_gui" in type(each).__module__]
