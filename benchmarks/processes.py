"""Whole processes: the command, the start of the window, and peak memory."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import common
from benchmarks.common import as_columns, generated, medians, write_csv

SCRIPT = """
import sys, pandas, statsmodels.api as sm
data = pandas.read_csv(sys.argv[1])
fitted = sm.OLS(data.pop("y"), sm.add_constant(data)).fit()
print([list(fitted.params), list(fitted.bse)])
"""
BARE = """
import os, pyqtgraph
from PySide6.QtCore import QTimer
application = pyqtgraph.mkQApp()
window = pyqtgraph.PlotWidget()
window.resize(1280, 800)
window.show()
QTimer.singleShot(0, lambda: window.repaint() or os._exit(0))
application.exec()
"""
# The real entry point. It leaves once the window has been drawn with nothing left to do.
WINDOW = """
import os, sys
from PySide6.QtCore import QTimer
from linreg_gui import cli
from linreg_gui.qt.shell.window import Window
def look(window):
    if not sys.argv[1:] or (window.result() and window.workbench.idle):
        window.repaint()
        os._exit(0)
    QTimer.singleShot(10, lambda: look(window))
Window.showEvent = lambda window, event: QTimer.singleShot(0, lambda: look(window))
cli.main()
"""
# A child's peak starts from its parent's, so a small parent does the measuring.
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def python(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True)
    return done.stdout


def command(path, label):
    ours = "-m", "linreg_gui", "fit", path, "--json"
    found = [row["estimate"] for row in json.loads(python(*ours))["coefficients"]]
    np.testing.assert_allclose(found, json.loads(python("-c", SCRIPT, path))[0], atol=1e-9)
    mine, theirs = medians(lambda: python(*ours), lambda: python("-c", SCRIPT, path))
    common.ratio(f"`linreg-gui fit`, {label}", mine, "pandas and statsmodels", theirs, 2)


def commands(folder):
    common.ratio_table()
    for rows, label in ((1_000_000, "1M × 10"), (100, "100 × 10")):
        command(write_csv(folder / "data.csv", as_columns(*generated(rows, 9))), label)


def start(folder):
    path = write_csv(folder / "data.csv", as_columns(*generated(100, 9)))
    starts = (BARE,), (WINDOW,), (WINDOW, path)
    bare, *ours = medians(*(lambda a=a: python("-c", *a) for a in starts), rounds=9)
    common.table("start", "time", "times a bare pyqtgraph window's", "target")
    labels = "to the window", "to a small file's fit"
    for label, time, target in zip(labels, ours, ("1.5", ""), strict=True):
        common.line(label, common.duration(time), f"{time / bare:.2f}", target)


def memory(folder):
    common.table("peak memory from a CSV", "command", "logistic command", "window", "limit")
    for rows, width, label in ((10**6, 20, "1M × 20"), (10**7, 2, "10M × 2")):
        path = write_csv(folder / "data.csv", as_columns(*generated(rows, width - 1, classes=True)))
        plain = "-m", "linreg_gui", "fit", path
        ways = plain, (*plain, "--model", "logistic"), ("-c", WINDOW, path)
        unit = 1 if sys.platform == "darwin" else 1024
        peaks = (f"{int(python('-c', PEAK, *way)) * unit / 1e6:.0f} MB" for way in ways)
        common.line(label, *peaks, f"{3 * 8 * rows * width / 1e6 + 300:.0f} MB")


def main(names):
    cases = common.chosen({"command": commands, "start": start, "memory": memory}, names)
    with TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        for case in cases.values():
            case(Path(folder))
