"""Times linreg-gui beside its peers on fresh data: python -m benchmarks [PART [CASE ...]].

`PART --help` lists a part's cases.
"""

import importlib
import os
import platform
import subprocess
import sys

PARTS = (
    "fits",
    "models",
    "penalised",
    "plates",
    "shapes",
    "processes",
    "frames",
    "stalls",
    "summaries",
    "routes",
    "wide",
    "endurance",
)
USUAL = PARTS[:-1]

if __name__ == "__main__":
    if sys.argv[1:]:
        part, *arguments = sys.argv[1:]
        if part not in PARTS:
            sys.exit(f"There is no part {part}. There are {', '.join(PARTS)}.")
        importlib.import_module(f"benchmarks.{part}").main(arguments)
    else:
        print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores")
        # A process each, so that one part's memory and threads do not slow the next.
        for part in USUAL:
            subprocess.run([sys.executable, "-m", "benchmarks", part], check=True)
