"""The parameters as a LaTeX table that fits an article's page."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence

from linreg_gui.presentation import result_tables, summary
from linreg_gui.presentation.result_tables import INTERVALS, TextTable
from linreg_gui.study.results.result import Result

LINE_LENGTH = 78  # characters across the article class's text, at \footnotesize
MAX_LABEL_LENGTH = 22  # characters. Longer labels wrap
MAX_FLOAT_LINES = 32  # a float cannot break across pages, so a longer table is a longtable
MAX_FOOTNOTE_LENGTH = 700  # characters. Longer notes follow the table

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


def _without_ligatures(word: str) -> str:
    """Escape a word, and keep apart the characters that TeX would join, as it does `--`."""
    pieces = re.split(r"(?<=[-–—`'‘’“”!?,])(?=[-–—`'‘’“”,])", word)
    return r"\kern0pt{}".join("".join(map(_character, piece)) for piece in pieces)


def escape(text: str) -> str:
    """Escape text for LaTeX. A long word may break every few letters, to stay in its column."""
    words = (
        r"\allowbreak{}".join(map(_without_ligatures, _parts(word)))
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


def _label(table: TextTable, row: list[str]) -> str:
    return ": ".join(row[: table.labels])


def _longest_label(table: TextTable) -> int:
    labels = (_label(table, row) for row in table.rows)
    return max(len(label) + 7 * escape(label).count(r"\unicodetext") for label in labels)


def _column_groups(table: TextTable) -> list[list[int]]:
    """Split the numeric columns into groups that each fit on a line beside the labels."""
    columns = zip(table.headings, *table.rows, strict=True)
    # An exponent is printed as a power of ten, which is longer.
    lengths = [2 + max(len(text) + 3 * ("e" in text) for text in each) for each in columns]
    room = LINE_LENGTH - min(_longest_label(table), MAX_LABEL_LENGTH) * 5 // 4
    upper_ends = {high for _, _, high in INTERVALS}
    groups: list[list[int]] = [[]]
    for index in range(table.labels, len(lengths)):
        if sum(lengths[each] for each in (*groups[-1], index)) > room:
            groups.append([groups[-1].pop()] if table.keys[index] in upper_ends else [])
        groups[-1].append(index)
    return groups


def _tabular(table: TextTable, group: list[int], environment: str, caption: str = "") -> list[str]:
    """Return the lines of a `tabular` or a `longtable` with the labels and some columns."""
    wraps = _longest_label(table) > MAX_LABEL_LENGTH

    def line(row: list[str]) -> str:
        label = r"\raggedright " * wraps + _cell(_label(table, row))
        return " & ".join([label, *(_cell(row[index]) for index in group)]) + r" \\"

    head = [r"\hline", line(table.headings), r"\hline"]
    if environment == "longtable":
        first = [caption + r" \\", *head] if caption else head
        head = [*first, r"\endfirsthead", *head, r"\endhead"]
    columns = ("p{120pt}" if wraps else "l") + "r" * len(group)
    return [
        rf"\begin{{{environment}}}{{@{{}}{columns}@{{}}}}",
        *head,
        *map(line, table.rows),
        r"\hline",
        rf"\end{{{environment}}}\par\medskip",
    ]


def _paragraphs(text: str) -> str:
    """Escape and wrap text, as TeX limits the length of a line and of a paragraph."""
    paragraphs = (
        "\n".join(map(escape, textwrap.wrap(part, 90, break_long_words=False)))
        for part in textwrap.wrap(text, 4000)
    )
    return "".join(f"{paragraph}\\par\n" for paragraph in paragraphs)


def _table(versions: Sequence[TextTable], caption: str, notes: str) -> list[str]:
    """Return the lines of one table, in the first of its versions that splits least often."""
    table = min(versions, key=lambda each: len(_column_groups(each)))
    first, *others = groups = _column_groups(table)
    style = r"\footnotesize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}"
    caption, footnote = rf"\caption{{{caption}}}", r"\raggedright " + _paragraphs(notes).rstrip()
    row_lines = sum(1 + len(_label(table, row)) // MAX_LABEL_LENGTH for row in table.rows)
    if (row_lines + 2) * len(groups) > MAX_FLOAT_LINES:
        lines = [r"% This table needs \usepackage{longtable}.", "{" + style]
        lines += _tabular(table, first, "longtable", caption)
        for group in others:  # every longtable takes a number, even without a caption
            lines += [r"\addtocounter{table}{-1}", *_tabular(table, group, "longtable")]
        lines.append(footnote + "}")
    else:
        lines = [r"\begin{table}[htbp]", r"\centering", caption, r"\medskip" + style]
        lines += [line for group in groups for line in _tabular(table, group, "tabular")]
        if len(notes) <= MAX_FOOTNOTE_LENGTH:
            lines += [footnote, r"\end{table}"]
        else:
            lines += [r"\end{table}", r"{\footnotesize" + footnote + "}"]
    return lines


def as_latex(result: Result) -> str:
    caption = escape(f"{summary.heading(result)}. {summary.outcome(result)}")
    notes = " ".join(
        map(
            str,
            [
                *(f"{line}." for line in summary.specification(result)),
                *summary.preparation(result),
                *summary.verdicts(result),
                *summary.all_notes(result),
            ],
        )
    )
    digits = 6, 5, 4
    lines = _table([result_tables.parameter_grid(result, n) for n in digits], caption, notes)
    others = (
        [*result_tables.group_grids(result, n), *result_tables.estimate_grids(result, n)]
        for n in digits
    )
    for versions in zip(*others, strict=True):
        lines += ["", *_table(versions, escape(f"{versions[0].title}."), "")]
    text = "\n".join(lines) + "\n"
    return f"{UNICODE_MACRO}\n{text}" if r"\unicodetext" in text else text
