"""Each kind of analysis through Python, the command and the window, at three sizes.

All three start from the same CSV file. The window's time runs until Analyse has drawn everything.
LINREG_ROWS sets other sizes, with spaces between them.
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks import common
from benchmarks.driver import drive
from linreg_gui import fit
from linreg_gui.export import files

SIZES = [int(rows) for rows in os.environ.get("LINREG_ROWS", "100 10000 1000000").split()]
X = ["x0", "x1", "x2"]


class Analysis(NamedTuple):
    title: str
    options: dict
    page: str = "fit"  # of Analyse
    output: str = ""  # the name of a file to export


CURVE = {"model": "curve", "y": "response", "x": ["size"], "curve": "4pl"}
GROUPED = {"formula": "y ~ x0 * group + x1"}
ANALYSES = {
    "formula": Analysis("formula and term tests", {"formula": "log(size) ~ x0 * group + x1"}),
    "comparison": Analysis(
        "condition and comparison",
        {"formula": "y ~ x0 + x1", "where": "x2 > -1", "against": "~ x0"},
        "compare",
    ),
    "holdout": Analysis(
        "held-out rows and 5 folds", {"y": "y", "x": X, "holdout": 0.2, "folds": 5}
    ),
    "lasso": Analysis("lasso by cross-validation", {"y": "y", "x": X, "lasso": "auto"}),
    "logistic": Analysis(
        "logistic with a category", {"model": "logistic", "formula": "kind ~ x0 + group"}
    ),
    "logistic-lasso": Analysis(
        "logistic lasso by cross-validation",
        {"model": "logistic", "y": "kind", "x": X, "lasso": "auto"},
    ),
    "poisson": Analysis(
        "Poisson with exposure", {"model": "poisson", "y": "count", "x": X, "exposure": "size"}
    ),
    "gamma": Analysis("gamma", {"model": "gamma", "y": "size", "x": X}),
    "negative-binomial": Analysis(
        "negative binomial", {"model": "negative-binomial", "y": "count", "x": X}
    ),
    "softmax": Analysis("softmax", {"model": "softmax", "y": "class", "x": X}),
    "huber": Analysis("Huber", {"model": "huber", "y": "y", "x": X}),
    "clustered": Analysis("clustered errors", {"y": "y", "x": X, "cluster": "group"}),
    "effects": Analysis(
        "effects and marginal means",
        {
            "model": "logistic",
            "formula": "kind ~ x0 * group + x1",
            "effects": True,
            "means": "group",
        },
        "effects",
    ),
    "checks": Analysis("checks of assumptions", GROUPED | {"checks": True}, "checks"),
    "splines": Analysis("splines", {"formula": "y ~ spline(x0, 5) + spline(x1, 4) + group"}),
    "curve": Analysis("curve with no start", CURVE),
    "groups": Analysis("curves of six groups", CURVE | {"by": "group"}),
    "preparation": Analysis(
        "a computed column and filled gaps",
        {
            "y": "y",
            "x": ["gappy", "ratio"],
            "columns": {"ratio": "x0/size"},
            "fill_median": "gappy",
        },
    ),
    "figure": Analysis("a figure as PDF", GROUPED, output="figure.pdf"),
    "report": Analysis("the report", GROUPED, output="report.html"),
}


def write(folder, rows):
    x, y = common.generated(rows, 3)
    random, size = np.random.default_rng(), np.exp(y / 2)
    columns = common.as_columns(x, y) | {
        "group": random.choice(list("abcdef"), rows),
        "size": size,
        "kind": 1 * (y > 0),
        "count": random.poisson(2 * size),
        "class": np.digitize(y, [-0.5, 1]),
        "response": 2 / (1 + size**-2) + random.normal(0, 0.05, rows),
        "gappy": np.where(random.random(rows) < 0.1, np.nan, x[:, 1]),
    }
    return common.write_csv(Path(folder) / f"{rows}.csv", columns)


def in_python(path, analysis):
    result = fit(path, **analysis.options)
    if analysis.output:
        result.save(path.with_name(analysis.output))
    else:
        result.to_dict()


def option_words(name, value):
    if name == "columns":
        return [f"--column={column}={text}" for column, text in value.items()]
    return [f"--{name.replace('_', '-')}", *([] if value is True else map(str, np.ravel(value)))]


def by_command(path, analysis):
    words = [word for each in analysis.options.items() for word in option_words(*each)]
    words += ["-o", path.with_name(analysis.output)] if analysis.output else []
    command = [sys.executable, "-m", "linreg_gui", "fit", path, *words]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def in_window(driver, path, analysis):
    workbench = driver.workbench
    driver.open(path, **analysis.options)
    workbench.show(workspace="analyse", page=analysis.page)
    driver.settle()
    if name := analysis.output:
        study = workbench.study
        workbench.write(
            partial(files.write, path.with_name(name), study, study.result.best()), name
        )
        driver.settle()


def script(paths, analyses, driver):
    driver.workbench.show(workspace="analyse")
    routes = {"Python": in_python, "command": by_command, "window": partial(in_window, driver)}
    common.table("analysis", "route", *(f"{rows:,} rows" for rows in SIZES))
    for analysis in analyses:
        for route, run in routes.items():
            if run is not by_command:
                run(paths[0], analysis)  # loads its libraries
            times = (common.seconds(partial(run, path, analysis)) for path in paths)
            common.line(analysis.title, route, *map(common.duration, times))


def main(names):
    analyses = common.chosen(ANALYSES, names).values()
    with TemporaryDirectory() as folder:
        drive(partial(script, [write(folder, rows) for rows in SIZES], analyses))
