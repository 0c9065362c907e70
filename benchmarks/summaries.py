"""Summaries and preparation steps beside pandas, and the Data workspace's event-loop gaps."""

import time
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt

from benchmarks import common
from benchmarks.driver import drive
from linreg_gui.charts.primitives.figure import Box
from linreg_gui.data.correlations import correlations_of
from linreg_gui.data.read import read
from linreg_gui.data.summaries import summarise_all
from linreg_gui.data.table import Column, Table
from linreg_gui.study.actions.preparing import prepared_by_options

SHAPES = (1_000_000, 12), (2000, 2000)


def compare(rows, columns, missing=0.0):
    values = common.as_columns(*common.generated(rows, columns - 1))
    for each in values.values():
        each[np.random.default_rng().random(rows) < missing] = np.nan
    frame = pd.DataFrame(values)

    def ours():
        """On a new table each time, since a column keeps its summary."""
        table = Table(tuple(Column(n, "number", v) for n, v in values.items()), range(rows))
        return summarise_all(table), correlations_of(table)

    def theirs():
        present = (frame[name].dropna() if missing else frame[name] for name in frame)
        return frame.describe(), frame.corr(), [np.histogram(each, 40) for each in present]

    (summaries, found), (described, correlated, _) = ours(), theirs()
    np.testing.assert_allclose(found.r, correlated, atol=1e-12)
    for name, each in zip(frame, summaries, strict=True):
        statistics = each.count, each.mean, each.sd, *each.quantiles
        np.testing.assert_allclose(statistics, described[name], rtol=1e-10)
        assert (each.bars == np.histogram(frame[name].dropna(), each.edges)[0]).all()
    mine, peer = common.medians(ours, theirs)
    work = f"Summaries and correlations, {rows:,} × {columns}, {missing:.0%} missing"
    common.ratio(work, mine, "pandas", peer, 3)


def uses(driver):
    workbench = driver.workbench

    def chart(*names):
        workbench.show(columns=names)
        driver.settle()

    def data():
        return driver.window.workspace

    def scroll():
        bar = data().sheet.table.horizontalScrollBar()
        driver.repeat(partial(bar.setValue, int(at)) for at in np.linspace(0, bar.maximum(), 30))

    def select():
        for names in (("y", "x0"), ("y",)):
            chart(*names)
            data().look.plot.canvas.pad.boxed.emit(Box(-1, 1, -1, 1))
            driver.settle()
        workbench.select(None)

    def charts():
        for names in (("y",), ("y", "x0"), ("y", "g"), ("g", "h"), ("y", "x0", "x1", "g"), ()):
            chart(*names)

    return {
        "opening Data": lambda: workbench.show(workspace="data"),
        "scrolling across": scroll,
        "each kind of chart": charts,
        "selecting": select,
        "sorting": lambda: data().sheet.header.setSortIndicator(0, Qt.SortOrder.AscendingOrder),
        "the summary of every column": lambda: data().panes[0].turn_to("summaries"),
    }


def stalls(rows, columns, driver):
    groups = {name: np.random.default_rng().choice(list("abcde"), rows) for name in "gh"}
    driver.open(common.as_columns(*common.generated(rows, columns - 3)) | groups, y="y", x=["x0"])
    driver.settle()
    common.table(f"Data at {rows:,} × {columns:,}", "longest gap")
    for name, use in uses(driver).items():
        driver.watch()
        began = time.perf_counter()
        use()
        driver.settle()
        common.line(name, f"{1000 * driver.longest:.0f} ms in {time.perf_counter() - began:.1f} s")
    driver.window.workspace.panes[0].turn_to("sheet")
    driver.workbench.show(workspace="watch")


def beside_pandas():
    common.ratio_table()
    compare(*SHAPES[0])
    compare(*SHAPES[0], missing=0.05)


def steps(rows=1_000_000):
    """Each kind of preparation step, on six numbers, a date and a category."""
    random = np.random.default_rng()
    frame = pd.DataFrame(common.as_columns(*common.generated(rows, 5)))
    frame.loc[::10, "x0"] = np.nan
    frame["day"] = np.datetime64("2020-01-01") + random.integers(0, 2000, rows).astype("m8[D]")
    frame["g"] = random.choice(["north", "south", "east", "west", None], rows)
    source, order = read(frame), ["west", "east", "north", "south"]
    cases = {
        "x1 / x2^2": lambda: frame.x1 / frame.x2**2,
        "scale(x0)": lambda: (frame.x0 - frame.x0.mean()) / frame.x0.std(),
        "cut(x1, 4)": lambda: pd.cut(frame.x1, 4),
        "month(day)": lambda: frame.day.dt.month,
    }
    works = [(text, {"columns": {"z": text}}, peer) for text, peer in cases.items()] + [
        ("Merge levels", {"rename_levels": {"g": {"north": "south"}}},
         lambda: frame.g.replace({"north": "south"})),
        ("Order levels", {"order_levels": {"g": order}}, lambda: pd.Categorical(frame.g, order)),
        ("Missing as a level", {"missing_as_level": "g"}, lambda: frame.g.fillna("(missing)")),
        ("Fill with medians", {"fill_median": True},
         lambda: frame.fillna(frame.median(numeric_only=True))),
        ("Stack three columns", {"stack": ["x0", "x1", "x2"]},
         lambda: frame.melt(["x3", "x4", "y", "day", "g"])),
    ]  # fmt: skip

    def ours(options):
        """On new columns of numbers each time, since a column keeps its summary."""
        columns = tuple(each if each.kind == "text" else replace(each) for each in source.columns)
        return prepared_by_options(replace(source, columns=columns), options)

    common.ratio_table()
    for work, options, theirs in works:
        mine, peer = common.medians(partial(ours, options), theirs, rounds=3)
        common.ratio(f"{work}, {rows:,} rows", mine, "pandas", peer, 1)


def in_window():
    drive(lambda driver: [stalls(*shape, driver) for shape in SHAPES])


def main(names):
    cases = {"pandas": beside_pandas, "steps": steps, "window": in_window}
    for case in common.chosen(cases, names).values():
        case()
