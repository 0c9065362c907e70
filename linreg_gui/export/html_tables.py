"""A result's tables and notes as HTML, for the report and for notebooks."""

from collections.abc import Iterable
from html import escape

from linreg_gui.presentation import result_tables, summary
from linreg_gui.presentation.result_tables import TextTable
from linreg_gui.study.results.result import Result


def html_table(table: TextTable) -> str:
    head = "".join(f"<th>{escape(text)}</th>" for text in table.headings)
    rows = ("".join(f"<td>{escape(text)}</td>" for text in row) for row in table.rows)
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}\n</tbody>\n</table>"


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
            for table in result_tables.grids(result, most_predictions=20)
        ),
        html_list([*summary.verdicts(result), *summary.all_notes(result)]),
        "</div>",
    ]
    return "\n".join(parts)
