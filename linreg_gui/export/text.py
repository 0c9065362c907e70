"""The readable table that the command prints."""

from linreg_gui.core.formatting import printable, wide_characters
from linreg_gui.presentation import summary
from linreg_gui.presentation.numerals import Numeral, plain
from linreg_gui.presentation.options import as_options
from linreg_gui.presentation.text_table import TextTable, longest_tails, tail_of
from linreg_gui.study.results.result import Result


def _terminal_width(text: str) -> int:
    return len(text) + wide_characters(text)


def _padded(cell: str, longest_tail: str) -> str:
    """Pad a number on the right, so that the decimal points of a column line up."""
    if isinstance(cell, Numeral):
        return plain(cell) + " " * (len(longest_tail) - len(tail_of(cell, plain)))
    return printable(cell)


def table_lines(grid: TextTable) -> list[str]:
    """Write a table for a terminal. Its numbers are in ASCII, so that programs can read them."""
    cells = [grid.headings, *grid.rows]
    tails = longest_tails(cells, plain)
    rows = [list(map(_padded, row, tails)) for row in cells]
    widths = [max(map(_terminal_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        parts = []
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            gap = " " * (width - _terminal_width(cell))
            parts.append(cell + gap if index < grid.labels else gap + cell)
        lines.append(("  " + "  ".join(parts)).rstrip())
    return ["", printable(grid.title), *lines]


def as_text(result: Result) -> str:
    table = result.problem.design.table
    source = f"{table.name}: {table.summary}" if table.summary else table.name
    top = summary.heading(result), *summary.specification(result), source
    top += tuple(summary.preparation(result))
    lines = [printable(line) for line in (*top, summary.status_line(result))]
    for grid in summary.grids(result):
        lines += table_lines(grid)
    if verdicts := summary.verdicts(result):
        lines += ["", *map(printable, verdicts)]
    if notes := summary.all_notes(result):
        lines += ["", "Notes"]
        for note in notes:
            lines.append(f"  {printable(str(note))}")
            lines += [f"    {printable(as_options(fix))}" for fix in note.fixes]
    return "\n".join(lines) + "\n"
