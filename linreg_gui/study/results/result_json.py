"""A result as the exported JSON: plain values at full precision, and `None` where there is none."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from linreg_gui.models.problem import Problem
from linreg_gui.models.statistic import Statistic

if TYPE_CHECKING:
    from linreg_gui.study.results.result import Result

FORMAT = 1


def finite(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value


def _plain(figures: Any) -> dict[str, Any]:
    """A named tuple's fields."""
    return {key: finite(value) for key, value in figures._asdict().items()}


def records(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Columns as rows, with `None` for each number that is not finite."""
    lists = [
        values if values.dtype == object else np.where(np.isfinite(values), values, np.array(None))
        for values in columns.values()
    ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def _labels(problem: Problem) -> list[dict[str, str]]:
    """Each coefficient's term, and its class if there are several outputs."""
    if problem.terms is None or problem.outputs == 1:
        return [{"term": name} for name in problem.coefficient_names]
    names, classes = problem.terms.basis.names, problem.terms.output_classes
    return [{"class": label, "term": name} for label in classes for name in names]


def coefficients(result: Result) -> list[dict[str, Any]]:
    """A local model has a curve instead."""
    if result.problem.query is not None:
        return []
    rows = zip(_labels(result.problem), records(result.coefficient_columns), strict=True)
    return [label | row for label, row in rows]


def statistics(figures: Iterable[Statistic]) -> dict[str, Any]:
    always = dict.fromkeys(("r_squared", "residual_sd", "log_likelihood"))
    return always | {figure.key: finite(figure.value) for figure in figures}


def scaled_form(result: Result) -> list[dict[str, Any]]:
    """The model as a sum of coefficients times centred and scaled terms."""
    problem = result.problem
    if problem.terms is None:
        return []
    terms, values = problem.terms.basis.terms * problem.outputs, result.scaled.ravel().tolist()
    return [
        label | term.to_dict() | {"coefficient": finite(value)}
        for label, term, value in zip(_labels(problem), terms, values, strict=True)
    ]


def as_dict(result: Result) -> dict[str, Any]:
    problem, design = result.problem, result.problem.design
    report = {
        "format": FORMAT,
        "model": result.settings.model,
        "target": design.formula.target_name,
        "status": result.status.value,
        "iterations": result.iterations,
        "loss": finite(result.loss),
        "rows_used": len(design),
        "rows_left_out": len(design.table) - len(design),
        "coefficients": [dict(row) for row in result.coefficients],
        "statistics": dict(result.statistics),
        "term_tests": [{"term": each.term, **_plain(each.test)} for each in result.term_tests],
        "predictions": records(result.predictions),
        "notes": result.notes,
        "settings": result.settings.to_dict(),
        "changes": [
            {"iteration": at, "change": text}
            for at, text in result.run.changes
            if at < result.iterations
        ],
    }
    if problem.query is not None:
        line = zip(_labels(problem), records({"estimate": result.raw}), strict=True)
        report["local_line"] = [label | row for label, row in line]
        report["curve"] = records(result.curve)
    elif problem.terms:
        report["scaled_form"] = result.scaled_form
    if len(design.classes) == 2:
        report["classes"] = dict(zip(("negative", "positive"), design.classes, strict=True))
    elif design.classes:
        report["classes"] = list(design.classes)
    if result.asked.against:
        test = result.comparison and result.comparison.test
        report["comparison"] = test and _plain(test)
    if result.score:
        report["prediction_score"] = _plain(result.score)
    if result.measured:
        report["inverse"] = [_plain(result.invert(y)) for y in result.measured]
    return report
