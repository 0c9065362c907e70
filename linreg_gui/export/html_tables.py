"""A result's tables and notes as HTML, for the report and for notebooks."""

from collections.abc import Iterable
from html import escape

from linreg_gui.presentation import summary
from linreg_gui.presentation.numerals import Numeral
from linreg_gui.presentation.text_table import TextTable, longest_tails, tail_of
from linreg_gui.study.results.result import Result

NAME, RULED = ' class="name"', ' class="ruled"'


def _number(number: Numeral, longest_tail: str) -> str:
    """Write a number's cell. Its end gets the column's width, which aligns the decimal points."""
    head, tail = escape(number[: number.point]), escape(tail_of(number))
    if longest_tail:
        width = len(longest_tail) - 0.5 * longest_tail.startswith(".")
        tail = f'<span style="display:inline-block;text-align:left;width:{width}ch">{tail}</span>'
    return f'<td title="{number.in_full}">{head}{tail}</td>'


def html_table(table: TextTable) -> str:
    """Write a table. A number's tooltip has its full value."""
    tails = longest_tails([table.headings, *table.rows])

    def cells(row: list[str], tag: str) -> str:
        return "".join(
            _number(cell, tails[place])
            if isinstance(cell, Numeral)
            else f"<{tag}{NAME * (place < table.labels)}>{escape(cell)}</{tag}>"
            for place, cell in enumerate(row)
        )

    body = "\n".join(
        f"<tr{RULED * (index in table.rules)}>{cells(row, 'td')}</tr>"
        for index, row in enumerate(table.rows)
    )
    head = f"<thead><tr>{cells(table.headings, 'th')}</tr></thead>"
    return f"<table>\n{head}\n<tbody>\n{body}\n</tbody>\n</table>"


def html_list(items: Iterable[object]) -> str:
    listed = "".join(f"<li>{escape(str(item))}</li>\n" for item in items)
    return f"<ul>\n{listed}</ul>" if listed else ""


def for_notebook(result: Result) -> str:
    parts = [
        # MathJax would read the text between two dollar signs as mathematics.
        '<div class="tex2jax_ignore mathjax_ignore">',
        f"<p><strong>{escape(summary.heading(result))}</strong><br>",
        *(f"<code>{escape(line)}</code><br>" for line in summary.specification(result)),
        *(f"{escape(line)}<br>" for line in summary.preparation(result)),
        f"{escape(summary.outcome(result))}</p>",
        *(
            f"<p><strong>{escape(table.title)}</strong></p>\n{html_table(table)}"
            for table in summary.grids(result, most_predictions=20)
        ),
        html_list([*summary.verdicts(result), *summary.all_notes(result)]),
        "</div>",
    ]
    return "\n".join(parts)
