"""Each kind of analysis through Python, the command and the window, at three sizes.

All three start from the same CSV file. The window's time runs until Analyse has drawn everything.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import common
from benchmarks.driver import drive
from linreg_gui import fit

SIZES = (100, 10_000, 1_000_000)
X = ["x0", "x1", "x2"]
ANALYSES = {
    "formula and term tests": {"formula": "log(size) ~ x0 * group + x1"},
    "condition and comparison": {"formula": "y ~ x0 + x1", "where": "x2 > -1", "against": "~ x0"},
    "held-out rows and 5 folds": {"y": "y", "x": X, "holdout": 0.2, "folds": 5},
    "lasso by cross-validation": {"y": "y", "x": X, "lasso": "auto"},
    "logistic with a category": {"model": "logistic", "formula": "kind ~ x0 + group"},
    "logistic lasso by cross-validation": {
        "model": "logistic",
        "y": "kind",
        "x": X,
        "lasso": "auto",
    },
    "Poisson with exposure": {"model": "poisson", "y": "count", "x": X, "exposure": "size"},
    "softmax": {"model": "softmax", "y": "class", "x": X},
    "Huber": {"model": "huber", "y": "y", "x": X},
    "curve with no start": {"model": "curve", "y": "response", "x": ["size"], "curve": "4pl"},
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
    }
    return common.write_csv(Path(folder) / f"{rows}.csv", columns)


def in_python(path, options):
    fit(path, **options).to_dict()


def by_command(path, options):
    words = [word for name, v in options.items() for word in (f"--{name}", *map(str, np.ravel(v)))]
    command = [sys.executable, "-m", "linreg_gui", "fit", path, *words]
    subprocess.run(command, capture_output=True, check=True)


def script(paths, driver):
    def in_window(path, options):
        driver.open(path, **options)

    driver.workbench.show(workspace="analyse")
    routes = {"Python": in_python, "command": by_command, "window": in_window}
    common.table("analysis", "route", *(f"{rows:,} rows" for rows in SIZES))
    for name, options in ANALYSES.items():
        for route, run in routes.items():
            if run is not by_command:
                run(paths[0], options)  # loads its libraries
            times = (common.seconds(partial(run, path, options)) for path in paths)
            common.line(name, route, *map(common.duration, times))


def main():
    with TemporaryDirectory() as folder:
        drive(partial(script, [write(folder, rows) for rows in SIZES]))
