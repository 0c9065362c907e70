"""Times linreg-gui beside its peers on fresh data: python -m benchmarks [PART ...]."""

import importlib
import os
import platform
import subprocess
import sys

PARTS = (
    "fits",
    "models",
    "plates",
    "processes",
    "frames",
    "stalls",
    "summaries",
    "routes",
    "wide",
    "penalised",
    "endurance",
)
USUAL = PARTS[:-1]

if __name__ == "__main__":
    parts = sys.argv[1:] or USUAL
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}. There are {', '.join(PARTS)}.")
    if len(parts) == 1:
        importlib.import_module(f"benchmarks.{parts[0]}").main()
    else:
        print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores")
        # A process each, so that one part's memory and threads do not slow the next.
        for part in parts:
            subprocess.run([sys.executable, "-m", "benchmarks", part], check=True)
