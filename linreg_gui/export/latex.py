"""The parameters as a LaTeX table that needs no package."""

import re

from linreg_gui.presentation import result_tables
from linreg_gui.study.result import Result

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # after \\ these would be read as its options
    | {"α": r"$\alpha$", "λ": r"$\lambda$", "²": "$^2$", "∇": r"$\nabla$", "−": "$-$"}
    | dict.fromkeys(map(chr, (*range(32), 127)), " ")
)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def _number(text: str) -> str:
    if not re.fullmatch(r"<?-?[\d.]+(e-?\d+)?", text):
        return escape(text)
    return "$" + re.sub(r"e(-?\d+)", r" \\times 10^{\1}", text) + "$"


def as_latex(result: Result) -> str:
    grid = result_tables.parameter_grid(result)
    rows = [" & ".join([escape(row[0]), *map(_number, row[1:])]) + r" \\" for row in grid.rows]
    caption = [
        f"{result_tables.heading(result)}.",
        result_tables.status_line(result),
        *result_tables.all_notes(result),
    ]
    lines = [
        r"\begin{table}",
        r"\centering",
        r"\begin{tabular}{l" + "r" * (len(grid.headings) - 1) + "}",
        r"\hline",
        " & ".join(map(escape, grid.headings)) + r" \\",
        r"\hline",
        *rows,
        r"\hline",
        r"\end{tabular}",
        r"\caption{" + escape(" ".join(caption)) + "}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
