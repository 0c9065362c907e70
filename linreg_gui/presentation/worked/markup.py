"""The parts of a page of the Step view: paragraphs and tables in HTML, and formulas in LaTeX."""

from collections.abc import Sequence
from html import escape

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import format_number, shortened, signed
from linreg_gui.presentation.mathematics import maths

PREDICTION = r"h_\theta(x)"
MAX_IN_MATRIX = 5
RULE = "1px solid #8a93a1"  # a grey that shows on light and dark


def number(value: float, digits: int = 5) -> str:
    """Format a number to significant digits, with a true minus sign."""
    return signed(format_number(float(value), digits))


def name(text: str, most: int = 24) -> str:
    """Shorten and escape one of the user's names, which is never typeset."""
    return escape(shortened(text, most))


def latex_number(value: float, digits: int = 5) -> str:
    if not np.isfinite(value):
        return "?" if np.isnan(value) else r"\infty" if value > 0 else r"{-\infty}"
    mantissa, _, exponent = format_number(float(value), digits).partition("e")
    return rf"{{{mantissa} \times 10^{{{int(exponent)}}}}}" if exponent else f"{{{mantissa}}}"


def with_prediction(latex: str) -> str:
    """Write a family's μ in the usual course notation."""
    return latex.replace(r"\mu", PREDICTION)


def theta_at(step: int) -> str:
    """θ at a step. The step is a superscript, since θ₀ and θ₁ are the intercept and the slope."""
    return rf"\theta^{{({step})}}"


def display(*formulas: str, after: str = "", gap: str = " &nbsp;&nbsp; ") -> str:
    """Set formulas on a line of their own. It may break between them."""
    typeset = gap.join(maths(each, display=True) for each in formulas)
    return f"<div>{typeset} {after}</div>"


def paragraph(*sentences: str) -> str:
    """Join the sentences that are not empty into an HTML paragraph."""
    text = " ".join(filter(None, sentences))
    return f"<p>{text}</p>" if text else ""


def _cell(html: str, align: str, style: str) -> str:
    style = f"white-space: nowrap; padding: 1px 6px; {style}"
    return f'<td align="{align}" valign="bottom" style="{style}">{html}</td>'


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], totals: int = 0) -> str:
    """Make a table from cells of HTML. A rule sets apart the last `totals` rows."""
    body = ""
    for index, (first, *others) in enumerate([headings, *rows]):
        ruled = index == 0 or (totals and index == len(rows) - totals)
        style = f"border-bottom: {RULE}" if ruled else ""
        cells = _cell(first, "left", style), *(_cell(each, "right", style) for each in others)
        body += f"<tr>{''.join(cells)}</tr>"
    return f'<table cellspacing="0" style="border-collapse: collapse; margin: 3px 0">{body}</table>'


def matrix(values: Floats, *, more_rows: bool = False) -> str:
    """LaTeX for the top left of a matrix, or for a vector as a column. Dots stand for the rest."""
    values = values.reshape(len(values), -1)
    shown = len(values) if len(values) <= MAX_IN_MATRIX + 1 else MAX_IN_MATRIX
    rows = [[latex_number(value) for value in row[:MAX_IN_MATRIX]] for row in values[:shown]]
    if values.shape[1] > MAX_IN_MATRIX:
        rows = [[*row, r"\cdots"] for row in rows]
    if more_rows or len(values) > shown:
        rows.append([r"\vdots"] * len(rows[0]))
    body = r" \\ ".join(r" \;\; & ".join(row) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def without_rounding(values: Floats, sizes: Floats | float) -> Floats:
    """Replace by 0 each value that is only the rounding error of numbers of these sizes."""
    return np.where(np.abs(values) < 1e-12 * sizes, 0.0, values)


def tidy_symmetric(values: Floats) -> Floats:
    """Replace by 0 each entry that is only rounding error, relative to the diagonal."""
    roots = np.sqrt(np.abs(values.diagonal()))
    return without_rounding(values, np.outer(roots, roots))
