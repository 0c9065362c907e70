"""Words for what differs between runs, from the settings' own labels."""

from collections.abc import Mapping, Sequence
from typing import Any

from linreg_gui.core.formatting import count, format_number, shortened
from linreg_gui.study.run import Run
from linreg_gui.study.settings import SETTINGS
from linreg_gui.study.stored import StoredRun

IN_LABEL = ("solver", "search", "alpha")
"""A run's own label speaks for these."""


def describe_run(run: Run, runs: Sequence[Run]) -> str:
    """Whatever is not the same in all of `runs`. If nothing is, the run's method."""
    mine, all_used = run.used.settled, [each.used.settled for each in runs]
    # A solver's options are compared only between runs of that solver.
    kin = [each for each in all_used if each.solver == mine.solver]
    parts = [
        describe_setting(name, getattr(mine, name))
        for name, setting in SETTINGS.items()
        if setting.part != "report"
        and name not in IN_LABEL
        and any(
            getattr(each, name) != getattr(mine, name)
            for each in (kin if setting.part == "method" else all_used)
        )
        and mine.applies(name)
    ]
    if len(kin) < len(runs) or len(runs) == 1:
        parts.insert(0, run.label)
    elif not parts or len({each.label for each in runs}) > 1:
        parts.insert(0, run.label.rpartition(", ")[2])  # without the solver that all share
    if len(runs) > 1 and run.used.start:
        parts.append(f"from step {run.used.start:,}")
    return ", ".join(parts)


def describe_stored(run: StoredRun, subject: Mapping[str, object]) -> str:
    """Its name or method, and how its subject differs from this one."""
    differences = [
        "other data" if name == "data" else describe_setting(name, value)
        for name, value in run.subject.items()
        if value != subject.get(name)
    ]
    return "; ".join([run.name or run.label, *differences])


def describe_setting(name: str, value: Any) -> str:
    """As in “Degree 3”, “Ridge λ = 0.5”, “Standardise off” or “Kernel: Gaussian”."""
    setting = SETTINGS[name]
    if name == "exclude":
        return f"{count(len(value), 'row')} excluded"
    if isinstance(value, bool):
        return f"{setting.label} {'on' if value else 'off'}"
    if isinstance(value, int | float):
        return f"{setting.label}{' =' if setting.symbol else ''} {_text(value)}"
    if isinstance(value, str):
        value = setting.kind.choices.get(value, value)
    return f"{setting.label}: {shortened(_text(value), 40) or 'none'}"


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} = {_text(each)}" for name, each in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(_text, value))
    if isinstance(value, float):
        return format_number(value, 3)
    return "" if value is None else str(value)
