"""Runs a script inside the real application, and watches its event loop."""

import os
import sys
import time
from tempfile import TemporaryDirectory

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer

from linreg_gui import explore
from linreg_gui.qt.shell.window import Window


class Driver:
    def __init__(self, window):
        self.window, self.workbench = window, window.workbench
        self.controller = window.workbench.controller
        window.documents.confirm = lambda then: then()  # no question about unsaved work
        self.workbench.problem.connect(lambda message, _: print("!", message))
        self._last, self.longest = time.perf_counter(), 0.0
        self.pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.pulse.timeout.connect(self._beat)
        self.pulse.start()

    def _beat(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now

    def watch(self):
        self.longest, self._last = 0.0, time.perf_counter()

    def wait(self, seconds):
        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    def settle(self):
        self.wait(0.005)
        while not self.workbench.idle:
            self.wait(0.005)

    def open(self, source, **options):
        self.window.documents.open(source, options)
        self.settle()

    def play(self, seconds, **options):
        self.controller.play(**options)
        self.wait(seconds)
        self.controller.pause()
        self.settle()

    def repeat(self, actions):
        """One every frame, as a hand would."""
        for action in actions:
            action()
            self.wait(0.016)


def drive(script):
    def begin(window):
        driver = Driver(window)
        try:
            driver.settle()
            script(driver)
        except BaseException:
            sys.__excepthook__(*sys.exc_info())
            os._exit(1)
        window.documents.confirm = lambda then: QTimer.singleShot(0, then)
        window.close()

    with TemporaryDirectory() as folder:
        os.environ["LINREG_DATA_HOME"] = folder
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        Window.showEvent = lambda window, event: (
            window.resize(1280, 800) or QTimer.singleShot(0, lambda: begin(window))
        )
        explore()
