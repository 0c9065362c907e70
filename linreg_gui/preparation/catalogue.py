"""The kinds of preparation step, and the options and keywords that make them."""

import csv
from collections.abc import Callable, Collection, Iterable, Mapping, Sized
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from linreg_gui.core.arguments import as_list
from linreg_gui.core.errors import InputError
from linreg_gui.preparation.computing import Compute
from linreg_gui.preparation.levels import Relevel
from linreg_gui.preparation.missing import Fill, FillMedian, MissingAsLevel
from linreg_gui.preparation.stacking import Stack
from linreg_gui.preparation.step import Step, Steps

KINDS: dict[str, type[Step]] = {
    each.kind: each for each in (Stack, Relevel, MissingAsLevel, FillMedian, Compute)
}


class StepOption(NamedTuple):
    """An option of the command, and a keyword. `add` gets the steps so far and the given value."""

    add: Callable[[list[Step], Any], list[Step]]
    metavar: str | tuple[str, ...]
    help: str
    nargs: int | str | None = None
    repeats: bool = True


def _as_strings(given: Any) -> tuple[str, ...]:
    """Convert one value or several to a tuple of trimmed strings."""
    return tuple(str(each).strip() for each in as_list(given))


def pairs(given: Any, keyword: str) -> list[tuple[str, str]]:
    """Convert a mapping, or texts of the form NAME=VALUE, to (name, value) pairs."""
    if isinstance(given, Mapping):
        return [(str(name).strip(), str(value).strip()) for name, value in given.items()]
    if wrong := [text for text in _as_strings(given) if "=" not in text]:
        raise InputError(f"{keyword} must be written as NAME=VALUE, not “{wrong[0]}”.")
    items = (text.split("=", 1) for text in _as_strings(given))
    return [(name.strip(), value.strip()) for name, value in items]


def _add_computed_columns(steps: list[Step], given: Any) -> list[Step]:
    return [*steps, *(Compute(name, text) for name, text in pairs(given, "columns"))]


def _add_stack(steps: list[Step], given: Any) -> list[Step]:
    """Append a `Stack` step, from a mapping of groups to columns or texts like GROUP=A,B."""
    groups: dict[str, tuple[str, ...]] = {}
    if isinstance(given, Mapping):
        groups = {str(label): _as_strings(columns) for label, columns in given.items()}
    else:
        for text in _as_strings(given):
            label, equals, names = text.partition("=")
            for name in _as_strings(next(csv.reader([names if equals else text]), [""])):
                group = label.strip() if equals else name
                groups[group] = (*groups.get(group, ()), name)
    return [*steps, Stack(tuple(groups.items()))]


def _set_stack_names(steps: list[Step], given: Any) -> list[Step]:
    """Name the group and value columns of the last step, which must be a `Stack`."""
    group, value = _as_strings(given)
    if not (steps and isinstance(steps[-1], Stack)):
        raise InputError("stack_names names the columns that stack makes, so it needs stack.")
    return [*steps[:-1], replace(steps[-1], names=(group, value))]


def _rename_levels(steps: list[Step], given: Any) -> list[Step]:
    if not isinstance(given, Mapping):
        triples, given = given, {}
        for column, old, new in triples:
            given.setdefault(column, {})[old] = new
    return [
        *steps,
        *(Relevel(str(name), tuple(pairs(each, "rename_levels"))) for name, each in given.items()),
    ]


def _order_levels(steps: list[Step], given: Any) -> list[Step]:
    if not isinstance(given, Mapping):
        given = {column: levels for column, *levels in given}
    return [*steps, *(Relevel(str(name), order=_as_strings(each)) for name, each in given.items())]


def _filling(kind: type[Fill]) -> Callable[[list[Step], Any], list[Step]]:
    """Return the `StepOption.add` function for a kind of step that fills missing values."""

    def add(steps: list[Step], given: Any) -> list[Step]:
        lists = [[]] if given is True else as_list(given)  # the command gives a list for each use
        return [*steps, *(kind(name) for each in lists for name in _as_strings(each) or ("",))]

    return add


STEP_OPTIONS = {
    "stack": StepOption(
        _add_stack,
        "GROUP=COL,COL",
        "Stack columns into two, named group and value. Without GROUP=, each column is a group",
    ),
    "stack_names": StepOption(
        _set_stack_names, ("GROUP", "VALUE"), "Other names for those two columns", 2, repeats=False
    ),
    "rename_levels": StepOption(
        _rename_levels,
        ("COL", "OLD", "NEW"),
        "Rename a level of a category. Levels with the same new name are merged",
        3,
    ),
    "order_levels": StepOption(
        _order_levels, ("COL", "LEVEL"), "Put these levels of a category first, in this order", "+"
    ),
    "missing_as_level": StepOption(
        _filling(MissingAsLevel),
        "COL",
        "Treat missing as a level of these categories, or of all but the target",
        "*",
    ),
    "fill_median": StepOption(
        _filling(FillMedian),
        "COL",
        "Fill missing numbers with the median in these columns, or in all but the target",
        "*",
    ),
    "columns": StepOption(
        _add_computed_columns, "NAME=EXPR", "Add a computed column, as in bmi=kg/m^2"
    ),
}
"""By keyword, in the order in which their steps run."""


def steps_from(options: Mapping[str, Any]) -> list[Step]:
    """The steps that these keywords ask for. Other keywords are ignored."""
    steps: list[Step] = []
    for name, option in STEP_OPTIONS.items():
        given = options.get(name)
        try:
            if len(given) if isinstance(given, Sized) else given:
                steps = option.add(steps, given)
        except InputError:
            raise
        except (ValueError, TypeError, csv.Error):
            form = option.metavar if isinstance(option.metavar, str) else " ".join(option.metavar)
            shown = given[-1] if isinstance(given, list) else given
            raise InputError(f"{name} must be written as {form}, not “{shown}”.") from None
    return steps


def in_running_order(steps: Iterable[Step], columns: Collection[str]) -> Steps:
    """Sort steps so that each follows those that make its inputs. Otherwise keep the order."""
    waiting, ordered = list(steps), []
    while waiting:
        unmade = {name for step in waiting for name in step.makes} - set(columns)
        ready = (step for step in waiting if unmade.isdisjoint(step.reads))
        ordered.append(next(ready, waiting[0]))
        waiting.remove(ordered[-1])
    return tuple(ordered)


def to_dict(step: Step) -> dict[str, Any]:
    return {"kind": step.kind, **{name: _nested(list, v) for name, v in asdict(step).items()}}


def from_dict(saved: Mapping[str, Any]) -> Step:
    return KINDS[saved["kind"]](**{n: _nested(tuple, v) for n, v in saved.items() if n != "kind"})


def _nested(container: Callable[[Iterable[Any]], Any], value: Any) -> Any:
    """Convert nested lists and tuples to `container`, and the values in them to strings."""
    if isinstance(value, list | tuple):
        return container(_nested(container, each) for each in value)
    return str(value)
