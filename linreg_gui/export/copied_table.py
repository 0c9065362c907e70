"""A table for the clipboard: as HTML for word processors and spreadsheets, and as plain text.

Each cell of the HTML states its type and value, in `sdval` and `sdnum` for LibreOffice and in
`x:num` and `mso-number-format` for Excel. A spreadsheet therefore guesses nothing from its text.
"""

import csv
import io
from collections.abc import Iterable
from html import escape

from linreg_gui.core.formatting import as_spreadsheet_text
from linreg_gui.presentation.numerals import Numeral
from linreg_gui.presentation.text_table import TextTable, column_lengths, longest_tails, tail_of

OUTER_RULE, INNER_RULE = "1pt solid #000", "0.5pt solid #000"
DIGIT_WIDTH = 6  # in points, at the usual size of a document's text
PIXELS_PER_CHARACTER, MIN_WIDTH, MAX_WIDTH = 9, 40, 240  # of a column
FIGURE_SPACE, NARROW_SPACE = "\u2007", "\u202f"  # as wide as a digit, and as a decimal point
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


def _format_code(number: Numeral, padding: str) -> str:
    """The number format that shows the same digits, and then a gap as wide as `padding`."""
    mantissa, _, power = number.digits.partition("e")
    decimals = len(mantissa.partition(".")[2])
    code = "#,##" * ("," in mantissa) + "0" + "." * bool(decimals) + "0" * decimals
    code += "E+00" * bool(power)
    gap = "".join(f"\\{NARROW_SPACE if each in '.)⁻' else FIGURE_SPACE}" for each in padding)
    if number.is_bound:
        return f'[<{number.digits}]"{number}"{gap};{code}{gap}'
    before = "".join(f"\\{character}" for character in number.before)
    after = "".join(each if each == "%" else f"\\{each}" for each in number.after) + gap
    return f"{before}{code}{after};{before}\\−{code}{after}"


def _rounded_value(number: Numeral) -> str:
    """The value as it is shown. Calc 7 ignores a pasted format, and shows ### for a long value."""
    if number.is_bound:
        return f"{min(number.value, 0.99 * float(number.digits)):.2g}"
    return number.digits.replace(",", "") + "e-2" * (number.after == "%")


def _cell(cell: str, side: str, style: str, longest_tail: str) -> str:
    """Write an HTML cell with its type, value and number format."""
    code, kind = "@", "x:str"
    if isinstance(cell, Numeral):
        padding = longest_tail[len(tail_of(cell)) :]
        code = _format_code(cell, padding)
        kind = f'sdval="{_rounded_value(cell)}" x:num="{cell.in_full}"'
        # Word shows the cell's text, and not its format, so it needs the gap as padding.
        gap = DIGIT_WIDTH * (len(padding) - 0.5 * sum(map(padding.count, ".)")))
        style += f"mso-padding-alt:2pt {2 + gap:g}pt 2pt 2pt;"
    quoted = code.replace("\\", "\\\\")
    style = escape(f"{style}mso-number-format:'{quoted}'")
    return (
        f'<td {kind} sdnum="{ENGLISH};0;{escape(code)}" align="{side}" style="{style}">'
        f"{escape(cell)}</td>"
    )


def as_rich_text(table: TextTable) -> str:
    """Write a table with rules above, under the headings and below, as journals print it."""
    rows = [table.headings, *table.rows]
    tails = longest_tails(rows)
    widths = (PIXELS_PER_CHARACTER * (length + 2) for length in column_lengths(table))
    lines = [f'<colgroup width="{min(max(w, MIN_WIDTH), MAX_WIDTH)}"></colgroup>' for w in widths]
    for index, row in enumerate(rows, -1):
        rules = {"top": OUTER_RULE} if index < 0 else {}
        if index + 1 in (0, *table.rules, len(table.rows)):
            rules["bottom"] = OUTER_RULE if index + 1 == len(table.rows) else INNER_RULE
        style = "padding:3px;" + "".join(f"border-{side}:{rule};" for side, rule in rules.items())
        cells = (
            _cell(cell, "left" if place < table.labels else "right", style, tails[place])
            for place, cell in enumerate(row)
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
