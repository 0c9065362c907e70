"""The estimates with their standard errors, as lines for a box in a figure."""

import math

from linreg_gui.core.formatting import format_number, scientific, signed, superscript
from linreg_gui.presentation.result_tables import coefficient_name
from linreg_gui.study.results.result import Result

MAX_LINES = 12


def with_error(estimate: float, error: float | None) -> str:
    """Round the error to two significant digits, and the estimate to the same decimal place."""
    if not error or error < 1e-10 * abs(estimate):
        return signed(scientific(format_number(estimate, 6)))
    last = math.floor(math.log10(float(f"{error:.2g}"))) - 1
    exponent = math.floor(math.log10(max(abs(estimate), error)))
    exponent = 0 if -4 < exponent < 6 else exponent
    value, margin = (
        f"{round(each, -last) / 10**exponent + 0.0:.{max(exponent - last, 0)}f}"
        for each in (estimate, error)
    )
    text = f"{signed(value)} ± {margin}"
    return f"({text})×10{superscript(exponent)}" if exponent else text


def parameter_lines(result: Result) -> list[str]:
    """Return a line “name = estimate ± error” for each of the first coefficients."""
    rows = [row for row in result.coefficients if row["estimate"] is not None]
    lines = []
    if any(row["std_error"] for row in rows):
        lines.append("Estimate ± " + f"{result.inference.covariance.label} std. error".strip())
    for row in rows[:MAX_LINES]:
        lines.append(f"{coefficient_name(row)} = {with_error(row['estimate'], row['std_error'])}")
    if len(rows) > MAX_LINES:
        lines.append(f"and {len(rows) - MAX_LINES:,} more")
    return lines
