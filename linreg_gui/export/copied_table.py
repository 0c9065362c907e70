"""A table for the clipboard: as HTML for word processors and spreadsheets, and as plain text.

Each cell of the HTML states its type and full value, in `sdval` and `sdnum` for LibreOffice and in
`x:num` and `mso-number-format` for Excel. A spreadsheet therefore guesses nothing from its text.
"""

import csv
import io
from collections.abc import Iterable
from html import escape

from linreg_gui.core.formatting import as_spreadsheet_text
from linreg_gui.presentation.numerals import Numeral
from linreg_gui.presentation.text_table import TextTable, longest_tails, tail_of

OUTER_RULE, INNER_RULE = "1pt solid #000", ".5pt solid #000"
DIGIT_WIDTH = 6  # in points, at the usual size of a document's text
ENGLISH = 1033  # the locale of the format codes


def as_tab_separated(rows: Iterable[Iterable[str]], decimal_mark: str) -> str:
    """Write the cells with full values, the system's decimal mark, and formulas escaped."""

    def written(cell: str) -> str:
        if isinstance(cell, Numeral):
            return cell.in_full.replace(".", decimal_mark)
        return as_spreadsheet_text(cell)

    text = io.StringIO(newline="")
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(map(written, row) for row in rows)
    return text.getvalue()


def _format_code(number: Numeral) -> str:
    """The spreadsheet's number format that shows the same digits."""
    mantissa, _, power = number.digits.partition("e")
    decimals = len(mantissa.partition(".")[2])
    code = "#,##" * ("," in mantissa) + "0" + "." * bool(decimals) + "0" * decimals
    code += "E+00" * bool(power)
    if number.is_bound:
        return f'[<{number.digits}]"{number}";{code}'
    before = "".join(f"\\{character}" for character in number.before)
    after = "".join(each if each == "%" else f"\\{each}" for each in number.after)
    return f"{before}{code}{after};{before}\\−{code}{after}"


def _cell(cell: str, side: str, style: str, padding: int) -> str:
    """`padding` is the room to leave on the right, in points."""
    code, kind = "@", "x:str"
    if isinstance(cell, Numeral):
        code, kind = _format_code(cell), f'sdval="{cell.in_full}" x:num="{cell.in_full}"'
    quoted = code.replace("\\", "\\\\")
    style = escape(f"{style}padding:2pt 5pt;mso-number-format:'{quoted}'")
    return (
        f'<td {kind} sdnum="{ENGLISH};0;{escape(code)}" align="{side}" style="{style}">'
        f'<p align="{side}" style="margin:0 {padding}pt 0 0">{escape(cell)}</p></td>'
    )


def _width(tail: str) -> int:
    """The width in points of a number's end. Its decimal point is half as wide as a digit."""
    return DIGIT_WIDTH * len(tail) - DIGIT_WIDTH // 2 * tail.startswith(".")


def as_rich_text(table: TextTable) -> str:
    """Write a table with rules above, under the headings and below, as journals print it."""
    lines, tails = [], longest_tails([table.headings, *table.rows])
    for index, row in enumerate((table.headings, *table.rows), -1):
        above = OUTER_RULE if index < 0 else INNER_RULE if index in (0, *table.rules) else "none"
        below = OUTER_RULE if index == len(table.rows) - 1 else "none"
        style = f"border:none;border-top:{above};border-bottom:{below};"
        cells = (
            _cell(
                cell,
                "left" if place < table.labels else "right",
                style,
                max(_width(tail) - _width(tail_of(cell)), 0) * isinstance(cell, Numeral),
            )
            for place, (cell, tail) in enumerate(zip(row, tails, strict=True))
        )
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join(
        [
            '<html xmlns:x="urn:schemas-microsoft-com:office:excel">',
            '<head><meta http-equiv="Content-Type" content="text/html; charset=utf-8">',
            "</head><body>",
            f"<p><b>{escape(table.title)}</b></p>" if table.title else "",
            '<table cellspacing="0" cellpadding="3" style="border-collapse:collapse">',
            *lines,
            "</table>",
            f"<p>{escape(table.note)}</p>" if table.note else "",
            "</body></html>",
        ]
    )
