"""Descriptions of runs by the settings in which they differ."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from linreg_gui.core.formatting import count, format_number, shortened
from linreg_gui.study.runs.run import Run
from linreg_gui.study.runs.stored import COMPARABLE, StoredRun
from linreg_gui.study.settings.declarations import SETTINGS, Settings

OPTIONS = [n for n in Settings().part("method") if n not in ("solver", "search", "alpha")]
"""The method's settings that a run's own label leaves out."""


def describe_runs(runs: Sequence[Run]) -> dict[int, str]:
    """A distinct description of each run, by number: its name, or else its differing settings."""
    used = [run.used.resolved for run in runs]
    shared = _differing_settings(used, (*COMPARABLE, "start"))
    # A solver's options are compared only between runs of that solver.
    options = {
        solver: _differing_settings([each for each in used if each.solver == solver], OPTIONS)
        for solver in {each.solver for each in used}
    }
    labels, texts = [run.label for run in runs], {}
    for run, settings, label in zip(runs, used, labels, strict=True):
        names = filter(settings.applies, (*options[settings.solver], *shared))
        parts = [describe_setting(name, getattr(settings, name)) for name in names]
        if len(options) > 1 or len(runs) == 1:
            parts.insert(0, label)
        elif not parts or len(set(labels)) > 1:
            parts.insert(0, run.used.step_label or label)  # without the solver that all share
        if len(runs) > 1 and run.used.start:
            parts.append(f"from step {run.used.start:,}")
        texts[run.number] = run.name or ", ".join(parts)
    from_the_start = {texts[run.number] for run in runs if not run.warm_started}
    for run in runs:
        if run.warm_started and not run.name and texts[run.number] in from_the_start:
            texts[run.number] += ", warm start"
    times = Counter(texts.values())
    return {n: text if times[text] == 1 else f"{text} (run {n})" for n, text in texts.items()}


def _differing_settings(all_settings: Sequence[Settings], names: Collection[str]) -> list[str]:
    first, *others = all_settings
    return [n for n in names if any(getattr(each, n) != getattr(first, n) for each in others)]


def describe_stored(run: StoredRun, key: Mapping[str, object]) -> str:
    """Describe a hidden run by its name or method, and by how its comparison key differs."""
    differences = [
        "other data" if name == "data" else describe_setting(name, value)
        for name, value in run.comparison_key.items()
        if value != key.get(name)
    ]
    return "; ".join([run.name or run.label, *differences])


def describe_setting(name: str, value: Any) -> str:
    """Describe a value, as in “Degree 3”, “Ridge λ = 0.5” or “Standardise off”."""
    setting = SETTINGS[name]
    if name == "exclude":
        return f"{count(len(value), 'row')} excluded"
    if isinstance(value, bool):
        return f"{setting.label} {'on' if value else 'off'}"
    if isinstance(value, int | float):
        return f"{setting.label}{' =' if setting.symbol else ''} {_value_text(value)}"
    if isinstance(value, str):
        value = setting.kind.choices.get(value, value)
    return f"{setting.label}: {shortened(_value_text(value), 40) or 'none'}"


def _value_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} = {_value_text(each)}" for name, each in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(_value_text, value))
    if isinstance(value, float):
        return format_number(value, 3)
    return "" if value is None else str(value)
