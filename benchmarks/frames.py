"""Frames at 1M points: while playing, and while the bandwidth slider moves."""

import time

import numpy as np

from benchmarks import common
from benchmarks.driver import drive

import pyqtgraph as pg  # isort: skip  (the driver chooses Qt's platform first)


def plain_frame(x, y, size):
    widget = pg.PlotWidget()
    widget.resize(size)
    widget.addItem(pg.ScatterPlotItem(x, y, pen=None, size=3))
    line = widget.plot(x[:2], y[:2])
    widget.grab()
    return common.medians(lambda: (line.setData(x[:2], y[:2] + 1), widget.grab()))[0]


def count_frames(plot):
    frames, present = [], plot.present
    plot.present = lambda content: (present(content), frames.append(time.perf_counter()))
    return frames


def script(driver):
    x, y = common.generated(1_000_000, 1)
    data, plot = {"x": x[:, 0], "y": y + np.sin(3 * x[:, 0])}, driver.window.workspace.fit.plot
    driver.open(data, alpha=1e-3)
    driver.workbench.show(speed=10_000)
    frames, began = count_frames(plot), time.process_time()
    driver.play(1.5)
    whole = (time.process_time() - began) / len(frames)
    rate = len(frames) / (frames[-1] - frames[0])

    def our_frame():
        plot.present(plot.builder()(plot.scene()))
        plot.grab()

    ours = common.medians(lambda: [our_frame() for _ in range(20)])[0] / 20
    theirs = plain_frame(data["x"], data["y"], plot.size())
    common.ratio_table()
    common.ratio("a frame of the fit, 1M points", ours, "pyqtgraph scatter", theirs, 20)

    driver.open(data, model="local", solver="exact")
    frames.clear()
    taus = np.geomspace(*driver.controller.controls.span, 150).tolist()
    seen = set()
    driver.repeat(
        lambda tau=tau: (driver.workbench.set_bandwidth(tau), seen.add(plot.shown.bandwidth))
        for tau in taus
    )
    common.table("at 1M rows", "frames a second", "target")
    common.line(f"playing, at {common.duration(whole)} of processor time each", f"{rate:.0f}", "")
    common.line("the bandwidth slider", f"{len(seen) / (frames[-1] - frames[0]):.0f}", "30")


def main():
    drive(script)
