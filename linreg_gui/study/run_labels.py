"""Words for what differs between runs."""

from collections.abc import Callable, Sequence
from typing import Any

from linreg_gui.core.formatting import format_number
from linreg_gui.study.run import Run

CONTRASTS: dict[str, Callable[[Any], str]] = {
    "standardize": lambda on: "standardised" if on else "raw units",
    "loss": "{} loss".format,
    "degree": "degree {}".format,
    "ridge": "λ = {:g}".format,
    "bandwidth": lambda tau: f"τ = {format_number(tau, 3)}",
    "start": lambda at: (
        f"from {at if isinstance(at, str) else ', '.join(format_number(v, 3) for v in at[:2])}"
    ),
}


def describe_run(run: Run, runs: Sequence[Run]) -> str:
    mine = run.used.settled
    parts = [
        words(getattr(mine, name))
        for name, words in CONTRASTS.items()
        if any(getattr(each.used.settled, name) != getattr(mine, name) for each in runs)
    ]
    method = run.label
    if len(runs) > 1 and len({each.used.settled.solver for each in runs}) == 1:
        method = method.rpartition(", ")[2]
    if len(runs) > 1 and run.used.start:
        method += f" from step {run.used.start:,}"
    return ", ".join([method, *parts])
