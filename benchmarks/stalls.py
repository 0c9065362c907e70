"""The longest gap in the event loop during each kind of use.

The cases are the models. LINREG_ROWS sets the size.
"""

import os
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import Qt

from benchmarks import common
from benchmarks.driver import drive
from linreg_gui.charts.catalogue import Entry
from linreg_gui.charts.diagnostics.residuals import DIAGNOSTICS
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.convergence import convergence_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from linreg_gui.charts.primitives.figure import Box
from linreg_gui.export.animation import AnimationStyle, write_animation
from linreg_gui.export.files import write

ROWS = int(os.environ.get("LINREG_ROWS", "1000000"))
MODELS = {
    "linear": {"y": "y", "x": ["x0", "x1", "x2"], "alpha": 0.001},
    "logistic": {"y": "kind", "x": ["x0", "x1", "x2"], "model": "logistic", "alpha": 0.01},
    "local": {"y": "y", "x": ["x0"], "model": "local", "alpha": 0.001},
    "lasso": {"y": "y", "x": ["x0", "x1", "x2"], "lasso": 1000, "solver": "coordinate"},
    "poisson": {"y": "count", "x": ["x0", "x1", "x2"], "model": "poisson", "alpha": 0.01},
    "softmax": {"y": "class", "x": ["x0", "x1"], "model": "softmax", "alpha": 0.01},
    "huber": {"y": "y", "x": ["x0"], "model": "huber", "alpha": 0.01},
    "curve": {"model": "curve", "formula": "y ~ a + b*tanh(c*x0)"},
}


def uses(driver, path, model):
    window, workbench, controller = driver.window, driver.workbench, driver.controller
    actions, canvas = window.menus.actions, window.watch.fit.plot.canvas

    def table():
        return window.watch.sheets.page("data").table

    def pages(workspace):
        for pane in workspace.panes:
            for name in filter(pane.offers, pane.pages):
                pane.turn_to(name)
                yield
            pane.turn_to(next(iter(pane.pages)))

    def watch_views():
        workbench.show(bands=True, residuals="sticks")
        for _ in pages(window.watch):
            driver.play(0.4)

    def analyse_views():
        for _ in pages(window.analyse):
            driver.settle()
        for name in DIAGNOSTICS:
            workbench.show(diagnostic=name)
            driver.settle()
        workbench.show(workspace="watch")

    def zoom():
        home = np.array(canvas.box)
        driver.repeat(partial(canvas.set_zoom, Box(*home * s)) for s in np.geomspace(1, 0.01, 40))
        canvas.set_zoom(None)

    def select():
        canvas.pad.boxed.emit(Box(-1, 1, -1, 1))
        driver.settle()
        table().selectAll()
        driver.settle()
        workbench.select(None)

    def exclude():
        canvas.pad.boxed.emit(Box(0, 2, 0, 2))
        for name in ("exclude", "undo"):
            driver.settle()
            actions[name].trigger()

    def slide():
        for name, span in controller.controls.spans.items():
            if name != "alpha":
                before = getattr(workbench.study.settings, name)
                values = np.geomspace(*span, 30).tolist()
                driver.repeat(partial(workbench.slide, name, value) for value in values)
                controller.pause()
                driver.settle()
                controller.change({name: before})
                driver.wait(0.1)
        controller.pause()

    def export():
        study = workbench.study
        for name in ("a.json", "a.html", "a.csv", "a.py", "a.linreg"):
            work = partial(write, path.with_name(name), study, study.result.best(), "data")
            workbench.write(work, name)
            driver.settle()

    def animation():
        charts = fit_chart, surface_chart, convergence_chart
        plots = [Entry("Plot", chart, workbench.scene()) for chart in charts]
        work = partial(write_animation, plots, AnimationStyle(20), path.with_name("a.gif"))
        workbench.write(work, "a.gif")

    def noisy():
        if "minibatch" in controller.controls.choices["solver"]:
            controller.change({"solver": "minibatch"})
        workbench.show(speed=1000, tab="contours")
        driver.play(1)

    def sort():
        table().horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)

    return {
        "loading": lambda: driver.open(path, **MODELS[model]),
        "playing": lambda: driver.play(1),
        "running to the end": lambda: driver.play(0.5, rush=True),
        "playing with each view open": watch_views,
        "switching to Analyse": lambda: workbench.show(workspace="analyse"),
        "each view of Analyse": analyse_views,
        "zooming": zoom,
        "sorting": sort,
        "selecting": select,
        "excluding and undoing": exclude,
        "mini-batches": noisy,
        "dragging λ or τ": slide,
        "exporting and saving": export,
        "making a GIF": animation,
    }


def script(path, models, driver):
    found = {}
    for model in models:
        for name, use in uses(driver, path, model).items():
            driver.watch()
            began = time.perf_counter()
            use()
            driver.settle()
            spent = time.perf_counter() - began
            found.setdefault(name, []).append(f"{1000 * driver.longest:.0f} ms in {spent:.1f} s")
    common.table(f"longest gap at {ROWS:,} rows", *models)
    for name, cells in found.items():
        common.line(name, *cells)


def main(names):
    models = common.chosen(MODELS, names)
    with TemporaryDirectory() as folder:
        x, y = common.generated(ROWS, 5)
        targets = {
            "kind": 1 * (y > 0),
            "count": np.random.default_rng().poisson(np.exp(y / 3)),
            "class": np.digitize(y, [-0.5, 1]),
        }
        path = common.write_csv(Path(folder) / "data.csv", common.as_columns(x, y) | targets)
        del x, y, targets
        drive(partial(script, path, models))
