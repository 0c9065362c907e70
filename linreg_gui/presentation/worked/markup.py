"""Formulas, tables and matrices in the HTML that Qt's rich text knows."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import format_number, shortened, signed

MAX_IN_MATRIX = 5
RULE = "1px solid #8a93a1"  # a grey that shows on light and dark


def number(value: float, digits: int = 5) -> str:
    return signed(format_number(float(value), digits))


def name(text: str, most: int = 24) -> str:
    """One of the user's names."""
    return escape(shortened(text, most))


def maths(formula: str) -> str:
    """One of our own formulas: lone letters in italics, `_i` below the line and ᵀ above it."""
    text = re.sub(
        r"(?<![A-Za-z&_’])([B-Zb-zθαλμστδ])(?![A-Za-z])",
        r"<i>\1</i>",
        escape(formula.replace("'", "’")),
    )
    return re.sub(r"_(\w)", r"<sub>\1</sub>", text).replace("ᵀ", "<sup>T</sup>")


def theta_at(step: int) -> str:
    """A step is written above the line, as θ₀ and θ₁ are the intercept and the slope."""
    return f"<i>θ</i><sup>({step})</sup>"


def display(html: str) -> str:
    return f"<h3>{html}</h3>"


def paragraph(*sentences: str) -> str:
    text = " ".join(filter(None, sentences))
    return f"<p>{text}</p>" if text else ""


def _cell(html: str, align: str = "right", style: str = "") -> str:
    return f'<td align="{align}" style="white-space: nowrap; padding: 1px 6px; {style}">{html}</td>'


def _table(rows: Iterable[Iterable[str]]) -> str:
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f'<table cellspacing="0" style="border-collapse: collapse; margin: 3px 0">{body}</table>'


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], totals: int = 0) -> str:
    """Of cells that are HTML already. A line sets apart the last `totals` rows."""
    lines = []
    for index, row in enumerate([headings, *rows]):
        ruled = index == 0 or (totals and index == len(rows) - totals)
        style = f"border-bottom: {RULE}" if ruled else ""
        lines.append([_cell(row[0], "left", style), *(_cell(t, style=style) for t in row[1:])])
    return _table(lines)


def matrix(values: Floats, *, more_rows: bool = False) -> str:
    """The top left of (rows, columns), or of (rows,) as a column. Dots stand for the rest."""
    values = values.reshape(len(values), -1)
    most_rows = len(values) if len(values) <= MAX_IN_MATRIX + 1 else MAX_IN_MATRIX
    rows = [[number(value) for value in row[:MAX_IN_MATRIX]] for row in values[:most_rows]]
    if values.shape[1] > MAX_IN_MATRIX:
        rows = [[*row, "…"] for row in rows]
    if more_rows or len(values) > most_rows:
        rows.append(["⋮"] * len(rows[0]))

    def bracket(side: str, index: int) -> str:
        edges = [
            side,
            *(edge for edge, at in (("top", 0), ("bottom", len(rows) - 1)) if index == at),
        ]
        return _cell("", style="padding: 0 2px;" + "".join(f"border-{e}: {RULE};" for e in edges))

    return _table(
        [bracket("left", index), *map(_cell, row), bracket("right", index)]
        for index, row in enumerate(rows)
    )


def side_by_side(*parts: str) -> str:
    cells = (
        f'<td valign="middle" style="white-space: nowrap; padding: 4px">{p}</td>' for p in parts
    )
    return f'<table cellspacing="0"><tr>{"".join(cells)}</tr></table>'


def without_rounding(values: Floats, sizes: Floats | float) -> Floats:
    """With 0 for each value that is only the rounding error of numbers of these sizes."""
    return np.where(np.abs(values) < 1e-12 * sizes, 0.0, values)


def tidy_symmetric(values: Floats) -> Floats:
    roots = np.sqrt(np.abs(values.diagonal()))
    return without_rounding(values, np.outer(roots, roots))
