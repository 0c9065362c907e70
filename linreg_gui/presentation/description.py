"""The summaries of a table's columns, as records and as tables of text."""

import math
from collections.abc import Sequence
from typing import Any

from linreg_gui.core.formatting import digits_to_resolve, shortened
from linreg_gui.data.summaries import summarise
from linreg_gui.data.table import Column, format_value
from linreg_gui.presentation import numerals
from linreg_gui.presentation.text_table import TextTable

HEADINGS = {
    "column": "Column", "kind": "Kind", "count": "Count", "missing": "Missing",
    "distinct": "Distinct", "mean": "Mean", "sd": "SD", "min": "Minimum", "q1": "Lower quartile",
    "median": "Median", "q3": "Upper quartile", "max": "Maximum", "mode": "Most common",
}  # fmt: skip
KINDS = {"number": "number", "text": "category", "date": "date", "duration": "duration"}


def record_of(column: Column) -> dict[str, Any]:
    """A column's statistics by the keys of `HEADINGS`. One that does not apply is None.

    Dates and durations are text. The SD of a date is in days.
    """
    summary = summarise(column)

    def value(number: float, kind: Any = column.kind) -> float | str | None:
        if not math.isfinite(number):
            return None
        if kind == "date":
            number = round(number * 86_400) / 86_400
        return number if kind == "number" else format_value(number, kind)

    has_levels = column.kind == "text" and summary.count
    values = (
        *(column.name, KINDS[column.kind], summary.count, summary.missing, summary.distinct),
        value(summary.mean),
        value(summary.sd, "number" if column.kind == "date" else column.kind),
        *map(value, summary.quantiles),
        column.level_series[int(summary.bars.argmax())] if has_levels else None,
    )
    return dict(zip(HEADINGS, values, strict=True))


def summary_table(columns: Sequence[Column]) -> TextTable:
    """A row for each column. A statistic that applies to none of them is left out."""
    records = [record_of(column) for column in columns]
    keys = [key for key in HEADINGS if any(record[key] is not None for record in records)]

    def text(value: Any, sd: Any) -> str:
        if isinstance(value, float):
            if value.is_integer() and abs(value) < 1e15:
                return numerals.Numeral(value, f"{value:z.0f}")
            spread = sd if isinstance(sd, float) else None
            return numerals.significant(value, digits_to_resolve(value, spread, numerals.DIGITS))
        return numerals.whole(value) if isinstance(value, int) else shortened(value or "", 200)

    rows = [[text(record[key], record["sd"]) for key in keys] for record in records]
    return TextTable("Columns", [HEADINGS[key] for key in keys], rows, 2, tuple(keys))
