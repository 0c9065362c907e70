"""Frames at 1M points: while playing, and while a slider moves."""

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


def main():
    drive(script)
