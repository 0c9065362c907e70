"""Memory over 200 file loads, ten minutes of play and a run of a million steps. Linux only."""

import os
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import common
from benchmarks.driver import drive

MINUTES = float(os.environ.get("LINREG_MINUTES", "10"))


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def script(driver):
    small = common.as_columns(*common.generated(1000, 2))
    common.table("what", "figure")
    driver.open(small, solver="stochastic", max_iter=1_000_000)
    before = megabytes()
    driver.controller.play(rush=True)
    driver.settle()
    common.line(
        f"memory added by {driver.workbench.study.step:,} steps", f"{megabytes() - before:.0f} MB"
    )
    waits = [
        common.seconds(lambda: (driver.controller.seek(random.randrange(10**6)), driver.settle()))
        for _ in range(50)
    ]
    common.line("the slowest of 50 jumps in it, redrawn", common.duration(max(waits)))

    with TemporaryDirectory() as folder:
        path = common.write_csv(
            Path(folder) / "data.csv", common.as_columns(*common.generated(100_000, 5))
        )
        sizes = []
        for load in range(200):
            driver.open(path, model=("linear", "local", "huber", "linear")[load % 4])
            driver.workbench.show(
                workspace="watch", tab=("working", "contours", "search")[load % 3]
            )
            driver.play(0.1)
            driver.workbench.show(workspace="analyse")
            driver.settle()
            sizes.append(megabytes())
    common.line(
        "after 50, 100, 150 and 200 loads", ", ".join(f"{n:.0f}" for n in sizes[49::50]) + " MB"
    )

    driver.open(small, solver="stochastic", max_iter=1_000_000)
    driver.workbench.show(workspace="watch", tab="contours", speed=60)
    sizes = [driver.play(MINUTES * 12) or megabytes() for _ in range(5)]
    common.line(f"over {MINUTES:g} minutes of play", ", ".join(f"{n:.0f}" for n in sizes) + " MB")


def main(names):
    common.chosen({}, names)
    drive(script)
