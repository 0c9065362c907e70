"""What goes wrong only on Windows or macOS, each in a process of its own."""

import os
import subprocess
import sys

import pytest


def python(code, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        env={**os.environ, "QT_QPA_PLATFORM": "offscreen", "OPENBLAS_NUM_THREADS": "2"},
        capture_output=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode().split()


AGAIN_AND_AGAIN = """
import sys
from PySide6.QtWidgets import QApplication
import linreg_gui

application = QApplication([])
for _ in range(12):
    window = linreg_gui.explore(sys.argv[1])
    while window.result() is None:
        application.processEvents()
    print(len(window.result().coefficients))
    window.close()
    linreg_gui.fit(sys.argv[1])
"""


def test_windows_can_follow_one_another(houses_csv):
    assert python(AGAIN_AND_AGAIN, houses_csv) == ["2"] * 12


SMALL_STACKS = """
import ctypes
import numpy as np
from PySide6.QtCore import QCoreApplication
import linreg_gui
from linreg_gui.qt.threads.workers import WorkerPool
import scipy.linalg

libc, attributes = ctypes.CDLL(None), ctypes.create_string_buffer(256)
libc.pthread_attr_init(attributes)
libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(512 * 1024))
assert libc.pthread_setattr_default_np(attributes) == 0

def work():
    columns = np.random.default_rng(0).normal(size=(301, 1000))
    data = dict(zip([*map(str, range(300)), "y"], columns))
    np.linalg.solve(columns @ columns.T, columns[:, 0])
    return len(linreg_gui.fit(data).coefficients)

application = QCoreApplication([])
pool = WorkerPool(1)
pool.submit(work, print, print)
while pool.tasks:
    application.processEvents()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="sets glibc's default to that of macOS")
def test_a_wide_fit_where_threads_get_a_small_stack():
    assert python(SMALL_STACKS) == ["301"]
