"""The sections of the exported JSON: plain values at full precision, with `None` for NaN.

Each is declared once with `@section`, which also makes it an attribute of a Python result.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from linreg_gui.inference.effects.table import EstimateTable
from linreg_gui.preparation.catalogue import to_dict
from linreg_gui.preparation.table import learnt_by
from linreg_gui.study.results.effects import (
    derived_definitions,
    derived_in,
    differences_in,
    effects_in,
    means_in,
    slopes_in,
)
from linreg_gui.study.results.result_notes import notes_on
from linreg_gui.study.results.step_fit import StepFit

FORMAT = 1

Condition = Callable[[StepFit], object]
Rows = list[dict[str, Any]]
Compute = TypeVar("Compute", bound=Callable[[StepFit], Any])


class Section(NamedTuple):
    compute: Callable[[StepFit], Any]
    when: Condition | None = None  # whether the JSON includes it; `None` for always


SECTIONS: dict[str, Section] = {
    "format": Section(lambda result: FORMAT),
    "model": Section(lambda result: result.settings.model),
    "target": Section(lambda result: result.problem.design.formula.target_name),
    "status": Section(lambda result: result.status.value),
    "iterations": Section(lambda result: result.iterations),
    "loss": Section(lambda result: finite(result.loss)),
    "rows_used": Section(lambda result: len(result.problem.design)),
}
"""By JSON key, in the order of the JSON."""


def section(when: Condition | None = None) -> Callable[[Compute], Compute]:
    """Declare a section, whose key is the function's name.

    Python can read it whatever `when` says, so it is empty or `None` where it has no meaning.
    """

    def declare(compute: Compute) -> Compute:
        SECTIONS[compute.__name__] = Section(compute, when)
        return compute

    return declare


def own_sections(*keys: str) -> None:
    """Reserve places for sections that only some kinds of model have. See `Result.own_sections`."""
    SECTIONS.update(dict.fromkeys(keys, Section(lambda result: [], when=lambda result: False)))


def finite(value: Any) -> Any:
    """Replace a NaN or an infinity with `None`."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value


def _plain(figures: Any) -> dict[str, Any]:
    """A named tuple as a dictionary, with `None` for each number that is not finite."""
    return {key: finite(value) for key, value in figures._asdict().items()}


def records(columns: Mapping[str, Any]) -> Rows:
    """Columns as rows, with `None` for each number that is not finite."""
    lists = [
        values if values.dtype == object else np.where(np.isfinite(values), values, np.array(None))
        for values in columns.values()
    ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def labelled_rows(labels: Sequence[Mapping[str, Any]], columns: Mapping[str, Any]) -> Rows:
    """`records`, each preceded by its labels."""
    return [{**label, **row} for label, row in zip(labels, records(columns), strict=True)]


def estimate_rows(table: EstimateTable) -> Rows:
    return labelled_rows(table.labels, table.columns)


@section()
def rows_left_out(result: StepFit) -> int:
    return len(result.problem.design.table) - len(result.problem.design)


@section()
def coefficients(result: StepFit) -> Rows:
    return labelled_rows(result.problem.coefficient_labels, result.coefficient_columns)


own_sections("standardised", "groups")


@section()
def statistics(result: StepFit) -> dict[str, Any]:
    always = dict.fromkeys(("r_squared", "residual_sd", "log_likelihood"))
    return always | {figure.key: finite(figure.value) for figure in result.figures}


@section()
def term_tests(result: StepFit) -> Rows:
    rows = []
    for term, test in result.term_tests:
        squares, eta = map(finite, result.effect_size(test))
        sizes = {"sum_of_squares": squares, "partial_eta_squared": eta}
        rows.append({"term": term, **_plain(test), **sizes, "gvif": finite(result.gvifs.get(term))})
    return rows


@section()
def predictions(result: StepFit) -> Rows:
    return records(result.predictions)


@section()
def notes(result: StepFit) -> list[str]:
    return [str(note) for note in notes_on(result)]


@section()
def settings(result: StepFit) -> dict[str, Any]:
    return result.settings.to_dict()


@section()
def changes(result: StepFit) -> Rows:
    """The changes of method that the user made before this step."""
    made = result.run.changes
    return [{"iteration": at, "change": text} for at, text in made if at < result.iterations]


@section(when=lambda result: learnt_by(result.problem.design.table))
def preparation(result: StepFit) -> Rows:
    """The preparation steps, in order."""
    steps = learnt_by(result.problem.design.table)
    return [to_dict(learnt.step) | {"description": learnt.sentence} for learnt in steps]


own_sections("local_line", "curve", "scaled_form")


@section(when=lambda result: result.problem.design.classes)
def classes(result: StepFit) -> dict[str, str] | list[str]:
    labels = result.problem.design.classes
    return {"negative": labels[0], "positive": labels[1]} if len(labels) == 2 else list(labels)


@section(when=lambda result: result.given.against)
def comparison(result: StepFit) -> dict[str, Any] | None:
    test = result.comparison and result.comparison.test
    return _plain(test) if test else None


@section(when=lambda result: result.given.checks)
def checks(result: StepFit) -> Rows:
    return [_plain(check) for check in result.assumption_checks]


@section(when=lambda result: result.score)
def prediction_score(result: StepFit) -> dict[str, Any] | None:
    return _plain(result.score) if result.score else None


@section(when=lambda result: result.measured)
def inverse(result: StepFit) -> Rows:
    rows = map(_plain, result.inverses)
    return [{key: row[key] for key in row if key != "group" or row[key]} for row in rows]


@section(when=lambda result: result.given.effects)
def effects(result: StepFit) -> Rows:
    return estimate_rows(effects_in(result))


@section(when=lambda result: result.given.means)
def means(result: StepFit) -> Rows:
    return estimate_rows(means_in(result).estimates)


@section(when=lambda result: result.given.slopes)
def slopes(result: StepFit) -> Rows:
    return estimate_rows(slopes_in(result).estimates)


@section(when=lambda result: result.given.means or result.given.slopes)
def differences(result: StepFit) -> Rows:
    return [row for table in differences_in(result) for row in estimate_rows(table)]


@section(when=derived_definitions)
def derived(result: StepFit) -> Rows:
    return estimate_rows(derived_in(result))
