"""The parameters as a LaTeX table that needs no package and fits an article's page."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from linreg_gui.presentation import result_tables, summary
from linreg_gui.presentation.result_tables import TextTable
from linreg_gui.study.results.result import Result

# Lengths are in points, for the article class at \footnotesize.
TEXT_WIDTH = 345
LETTER_WIDTHS = {"ijl.,:;[]!' ": 2.9, "frst()I": 3.4, "mwMW%@—": 8.8}
COLUMN_GAP = 6
WIDEST_TERM = 120
LINES_A_PAGE = 36
LONGEST_FOOTNOTE = 700  # characters. Longer notes follow the table, as a float cannot break

NUMBER = r"<?-?[\d.]+(e-?\d+)?"
UNICODE_MACRO = (
    "% pdfTeX has no glyphs for some of this text, and prints its code points instead.\n"
    r"\providecommand{\unicodetext}[2]{\ifdefined\Umathcode#1\else#2\fi}"
)


def _commands(characters: str, names: str) -> dict[str, str]:
    return {each: rf"$\{name}$" for each, name in zip(characters, names.split(), strict=True)}


_ESCAPES = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"$\sim$", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # after \\ these would be read as its options
    | {"–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "…": r"\dots{}"}
    | {"−": "$-$", "°": r"$^\circ$", "√": r"$\surd$", "€": "EUR"}
    | {each: f"$^{digit}$" for digit, each in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {each: f"$_{digit}$" for digit, each in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {"⁻": "$^-$", "⁺": "$^+$"}
    | _commands(
        "αβγδεζηθικλμµνξπρστυφχψω",
        "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu mu nu xi pi rho "
        "sigma tau upsilon varphi chi psi omega",
    )
    | _commands("ΓΔΘΛΞΠΣΦΨΩ", "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega")
    | _commands("≤≥≠≈±×÷·∞∇‖→", "le ge ne approx pm times div cdot infty nabla Vert to")
    | {letter: letter for letter in "ßæÆœŒøØłŁı£§¡¿"}  # the default font encoding has these
    | dict.fromkeys(map(chr, (*range(32), *range(127, 161))), " ")
)
_ACCENTS = dict(
    zip(map(chr, (*range(0x300, 0x305), 0x306, 0x307, 0x308, 0x30A, 0x30B, 0x30C, 0x327)),
        "`'^~=u.\"rHvc", strict=True)
)  # fmt: skip
"""The command for each combining accent that the default font encoding has."""


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isascii():
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    return rf"\unicodetext{{{character}}}{{\allowbreak{{[}}U+{ord(character):04X}{{]}}}}"


def escape(text: str) -> str:
    """As literal text. A long word may break every few letters, so that it stays in its column."""
    words = (
        r"\allowbreak{}".join("".join(map(_character, part)) for part in _parts(word))
        for word in unicodedata.normalize("NFC", text).split(" ")
    )
    return " ".join(words)


def _parts(word: str) -> list[str]:
    if len(word) <= 18:
        return [word]
    return re.findall(r".{1,12}(?:[_:.,/]|(?=[\[(])|$)|.{1,12}", word, re.DOTALL)


def _cell(text: str) -> str:
    if not re.fullmatch(NUMBER, text):
        return escape(text)
    return "$" + re.sub(r"e(-?\d+)", r" \\times 10^{\1}", text) + "$"


def _width(text: str) -> float:
    """A little more than the room that a cell takes."""
    if re.fullmatch(NUMBER, text):
        return 4.3 * len(text) + 2.4 * text.count("-") + 13 * text.count("e") + 6 * text.count("<")
    letters = (
        next((width for some, width in LETTER_WIDTHS.items() if each in some), 0)
        or (4.7 if each.islower() or each.isdigit() else 6.8)
        for each in text
    )
    return sum(letters) + 36 * escape(text).count(r"\unicodetext")


def _layout(table: TextTable) -> tuple[float, list[range]]:
    """The width of the first column, and the others in groups that fit beside it."""
    widths = [max(map(_width, column)) for column in zip(table.headings, *table.rows, strict=True)]
    first = min(widths[0], WIDEST_TERM)
    return first, _column_groups(table.headings, widths, TEXT_WIDTH - first)


def _column_groups(headings: list[str], widths: list[float], room: float) -> list[range]:
    """The columns after the first, in as few even groups as fit side by side in `room`."""
    for count in range(1, len(widths)):
        size = math.ceil((len(widths) - 1) / count)
        starts = range(1, len(widths), size)
        # An interval's two ends stay together.
        edges = sorted({at + headings[at].endswith("high") for at in starts} | {len(widths)})
        groups = [range(*ends) for ends in pairwise(edges)]
        if all(sum(widths[index] + COLUMN_GAP for index in group) <= room for group in groups):
            break
    return groups


def _with_one_label(table: TextTable) -> TextTable:
    """With the columns that name a row joined, as each group of columns repeats them."""
    headings, *rows = (
        [": ".join(row[: table.labels]), *row[table.labels :]]
        for row in (table.headings, *table.rows)
    )
    return TextTable(table.title, headings, rows)


def _tabular(headings: list[str], rows: list[list[str]], group: range, first: float) -> list[str]:
    def line(row: list[str]) -> str:
        label = rf"\raggedright {escape(row[0])}" if first == WIDEST_TERM else _cell(row[0])
        return " & ".join([label, *(_cell(row[index]) for index in group)]) + r" \\"

    label_column = f"p{{{WIDEST_TERM}pt}}" if first == WIDEST_TERM else "l"
    return [
        rf"\begin{{tabular}}{{@{{}}{label_column}{'r' * len(group)}@{{}}}}",
        r"\hline",
        line(headings),
        r"\hline",
        *map(line, rows),
        r"\hline",
        r"\end{tabular}\par\medskip",
    ]


def _pages(table: TextTable) -> Iterator[list[str]]:
    """For each page, tabulars one under another that hold all the columns of some rows."""
    first, groups = _layout(table)
    pages: list[list[list[str]]] = [[]]
    lines = 0
    for row in table.rows:
        height = len(groups) * math.ceil(max(1, _width(row[0]) / WIDEST_TERM))
        if pages[-1] and lines + height > LINES_A_PAGE - 2 * len(groups):
            pages.append([])
            lines = 0
        pages[-1].append(row)
        lines += height
    for rows in pages:
        yield [line for group in groups for line in _tabular(table.headings, rows, group, first)]


def _paragraphs(text: str) -> str:
    """TeX limits the length of a line and of a paragraph."""
    paragraphs = (
        "\n".join(map(escape, textwrap.wrap(part, 90, break_long_words=False)))
        for part in textwrap.wrap(text, 4000)
    )
    return "".join(f"{paragraph}\\par\n" for paragraph in paragraphs)


def as_latex(result: Result) -> str:
    caption = escape(f"{summary.heading(result)}. {summary.outcome(result)}")
    notes = " ".join(
        map(
            str,
            [
                *(f"{line}." for line in summary.specification(result)),
                *summary.verdicts(result),
                *summary.all_notes(result),
            ],
        )
    )
    footnote = len(notes) <= LONGEST_FOOTNOTE
    tables = (_with_one_label(result_tables.parameter_grid(result, digits)) for digits in (6, 5, 4))
    pages = list(_pages(min(tables, key=lambda table: len(_layout(table)[1]))))
    lines = []
    for index, tabulars in enumerate(pages):
        if index:
            lines.append(r"\clearpage")  # or LaTeX would run out of room for waiting floats
        lines += [r"\begin{table}[htbp]", r"\centering"]
        lines.append(rf"\caption{{{caption}}}" if index == 0 else r"(continued)\par")
        lines += [
            rf"\medskip\footnotesize\setlength{{\tabcolsep}}{{{COLUMN_GAP // 2}pt}}",
            r"\renewcommand{\arraystretch}{1.2}",
            *tabulars,
        ]
        if notes and footnote and index == len(pages) - 1:
            lines.append(r"\raggedright " + _paragraphs(notes).rstrip())
        lines.append(r"\end{table}")
    if not footnote:
        lines.append(r"{\footnotesize\raggedright " + _paragraphs(notes) + "}")
    text = "\n".join(lines) + "\n"
    return f"{UNICODE_MACRO}\n{text}" if r"\unicodetext" in text else text
