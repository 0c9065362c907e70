"""The longest gap in the event loop during each kind of use. LINREG_ROWS sets the size."""

import os
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import Qt

from benchmarks import common
from benchmarks.driver import drive
from linreg_gui.charts.diagnostics import DIAGNOSTICS
from linreg_gui.charts.figure import Box
from linreg_gui.export.files import write

ROWS = int(os.environ.get("LINREG_ROWS", "1000000"))
MODELS = {
    "linear": {"y": "y", "x": ["x0", "x1", "x2"], "alpha": 0.001},
    "logistic": {"y": "kind", "x": ["x0", "x1", "x2"], "model": "logistic", "alpha": 0.01},
    "local": {"y": "y", "x": ["x0"], "model": "local", "alpha": 0.001},
}


def uses(driver, path, model):
    window, workbench, controller = driver.window, driver.workbench, driver.controller
    workspace, actions = window.workspace, window.menus.actions
    canvas = workspace.fit.plot.canvas

    def views():
        for field, tabs in (("tab", workspace.tabs), ("sheet", workspace.sheets)):
            for name in tabs.pages:
                workbench.show(**{field: name}, bands=True)
                driver.play(0.4)
        for name in DIAGNOSTICS:
            workbench.show(tab="residuals", sheet="data", diagnostic=name)
            driver.settle()

    def zoom():
        home = np.array(canvas.box)
        driver.repeat(partial(canvas.set_zoom, Box(*home * s)) for s in np.geomspace(1, 0.01, 40))
        canvas.set_zoom(None)

    def select():
        canvas.pad.boxed.emit(Box(-1, 1, -1, 1))
        driver.settle()
        workspace.sheets.page("data").table.selectAll()
        driver.settle()
        workbench.select(None)

    def exclude():
        canvas.pad.boxed.emit(Box(0, 2, 0, 2))
        for name in ("exclude", "undo"):
            driver.settle()
            actions[name].trigger()

    def slide():
        low, high = controller.controls.span
        move = (
            workbench.set_bandwidth
            if model == "local"
            else lambda v: controller.change({"ridge": v})
        )
        driver.repeat(partial(move, value) for value in np.geomspace(low, high, 40).tolist())
        controller.pause()

    def export():
        study = workbench.study
        for name in ("a.json", "a.html", "a.csv", "a.py", "a.linreg"):
            work = partial(write, path.with_name(name), study, study.result.best(), "data")
            workbench.write(work, name)
            driver.settle()

    def noisy():
        controller.change({"solver": "minibatch"})
        workbench.show(speed=1000, tab="contours")
        driver.play(1)

    def sort():
        workspace.sheets.page("data").table.horizontalHeader().setSortIndicator(
            0, Qt.SortOrder.AscendingOrder
        )

    return {
        "loading": lambda: driver.open(path, **MODELS[model]),
        "playing": lambda: driver.play(1),
        "running to the end": lambda: driver.play(0.5, rush=True),
        "playing with each view open": views,
        "zooming": zoom,
        "sorting": sort,
        "selecting": select,
        "excluding and undoing": exclude,
        "mini-batches": noisy,
        "dragging λ or τ": slide,
        "exporting and saving": export,
    }


def script(path, driver):
    found = {}
    for model in MODELS:
        for name, use in uses(driver, path, model).items():
            driver.watch()
            began = time.perf_counter()
            use()
            driver.settle()
            spent = time.perf_counter() - began
            found.setdefault(name, []).append(f"{1000 * driver.longest:.0f} ms in {spent:.1f} s")
    common.table(f"longest gap at {ROWS:,} rows", *MODELS)
    for name, cells in found.items():
        common.line(name, *cells)


def main():
    with TemporaryDirectory() as folder:
        x, y = common.generated(ROWS, 5)
        path = common.write_csv(
            Path(folder) / "data.csv", common.as_columns(x, y) | {"kind": 1 * (y > 0)}
        )
        del x, y
        drive(partial(script, path))
