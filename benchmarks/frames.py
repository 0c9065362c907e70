"""Frames at 1M points: while playing, while a slider moves, and in the 3D views."""

import statistics
import time
from functools import partial

import numpy as np

from benchmarks import common
from benchmarks.driver import drive

import pyqtgraph as pg  # isort: skip  (the driver chooses Qt's platform first)


def plain_frame(x, y, size):
    """Processor seconds for a line to move over a plain scatter."""
    widget = pg.PlotWidget()
    widget.resize(size)
    widget.addItem(pg.ScatterPlotItem(x, y, pen=None, size=3))
    line = widget.plot(x[:2], y[:2])
    widget.grab()
    times = []
    for _ in range(5):
        began = time.process_time()
        line.setData(x[:2], y[:2] + 1)
        widget.grab()
        times.append(time.process_time() - began)
    return statistics.median(times)


def count_frames(plot):
    frames, present = [], plot.present
    plot.present = lambda content: (present(content), frames.append(time.perf_counter()))
    return frames


def rate(frames):
    return f"{(len(frames) - 1) / (frames[-1] - frames[0]):.0f}"


def script(driver):
    x, y = common.generated(1_000_000, 1)
    data = {"x": x[:, 0], "y": y + np.sin(3 * x[:, 0])}
    workbench, plot = driver.workbench, driver.window.watch.fit.plot
    frames, costs, rates = count_frames(plot), {}, {}
    driver.pulse.stop()  # it would be counted as the window's work
    # A cost is the processor time of every thread: the solver, three charts and the painting.
    for speed in (60, 10_000):
        driver.open(data, alpha=1e-4, max_iter=10**6)
        workbench.show(speed=speed)
        driver.play(0.8)  # past the slow first steps
        frames.clear()
        began = time.process_time()
        driver.play(1.5)
        costs[speed] = (time.process_time() - began) / len(frames)
        rates[f"playing at {speed:,} steps a second"] = rate(frames)
    theirs = plain_frame(data["x"], data["y"], plot.size())
    common.ratio_table()
    for speed, work in ((60, "a step a frame"), (10_000, "with the solver at top speed")):
        title = f"a frame of the whole window, 1M points, {work}"
        common.ratio(title, costs[speed], "pyqtgraph scatter", theirs, 20)

    for workspace in ("watch", "analyse"):
        workbench.show(workspace=workspace)
        if workspace == "analyse":
            plot = driver.window.analyse.pane_with("fit").page("fit").plot
            frames = count_frames(plot)
        for name, model in (("bandwidth", "local"), ("ridge", "linear"), ("lasso", "linear")):
            driver.open(data, model=model, solver="exact")
            driver.play(0.05)
            frames.clear()
            values = np.geomspace(*driver.controller.controls.spans[name], 90).tolist()
            driver.repeat(partial(workbench.slide, name, value) for value in values)
            driver.settle()
            rates[f"the {name} slider in {workspace.capitalize()}"] = rate(frames)
    common.table("at 1M rows", "frames a second", "target")
    for name, figure in rates.items():
        common.line(name, figure, "30")


def turn(plot, frames):
    """The moves of a drag across a 3D plot."""
    drag = plot.canvas.pad.grab((0, 0))
    return (partial(drag, (2 * move, 0), move == frames) for move in range(frames + 1))


def count_paints(plot):
    paints, paint = [], plot.canvas.drawBackground
    plot.canvas.drawBackground = lambda *what: (paint(*what), paints.append(time.perf_counter()))
    return paints


def views_in_3d(driver):
    """Both 3D views are on screen, and each frame that is counted has been painted."""
    x, y = common.generated(1_000_000, 2)
    data = {"a": x[:, 0], "b": x[:, 1], "y": y}
    driver.open(data, y="y", x=["a", "b"], alpha=1e-3, max_iter=10**6)
    workbench, watch = driver.workbench, driver.window.watch
    workbench.show(workspace="watch")
    driver.settle()
    plots = {name: watch.pane_with(name).page(name).plot for name in ("fit", "contours")}
    paints = {name: count_paints(plot) for name, plot in plots.items()}
    driver.pulse.stop()
    common.table("in 3D at 1M rows", "frames a second", "target")
    workbench.show(layout="3d", surface_3d=True, residuals="sticks", speed=120)
    driver.play(0.5)  # past the slow first steps
    for name, title in (("fit", "the fit"), ("contours", "the loss surface")):
        paints[name].clear()
        driver.play(1.5)
        common.line(f"playing {title}", rate(paints[name]), "50")
        paints[name].clear()
        for move in turn(plots[name], 150):
            move()
            driver.wait(0.008)
        common.line(f"rotating {title}", rate(paints[name]), "50")
        driver.settle()


def main(names):
    cases = common.chosen({"2d": script, "3d": views_in_3d}, names)
    drive(lambda driver: [case(driver) for case in cases.values()])
