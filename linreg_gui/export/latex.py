"""A result's tables in LaTeX, each within the width of an article's page."""

import re
import textwrap
import unicodedata

from linreg_gui.presentation import result_tables, summary
from linreg_gui.presentation.coefficient_tables import printed_grids
from linreg_gui.presentation.models_table import printed_models_grid
from linreg_gui.presentation.numerals import Numeral
from linreg_gui.presentation.text_table import TextTable, column_lengths, tail_of
from linreg_gui.study.results.result import Result
from linreg_gui.study.study import Study

LINE_LENGTH = 80  # characters across the article class's text, at \footnotesize
MAX_LABEL_LENGTH = 22  # characters. Longer labels wrap
MAX_CELL_LENGTH = 12  # characters. Longer texts in the other columns wrap
CHARACTER_WIDTH = 4.3  # points
COLUMN_GAP = 1.5  # characters
MAX_FLOAT_LINES = 32  # a float cannot break across pages, so a longer table is a longtable
MAX_FOOTNOTE_LENGTH = 700  # characters. Longer notes follow the table

PAIRED = ("std_error", *(high for _, _, high, *_ in result_tables.ESTIMATES if high))
"""The keys of the columns that stay beside the one before them."""
OPTIONAL = ((), ("vif",), ("vif", "t_value", "z_value"))
"""The keys of the columns that a table goes without, if that saves it from being split."""
UNICODE_MACRO = (
    "% pdfTeX has no glyphs for some of this text, and prints its code points instead.\n"
    r"\providecommand{\unicodetext}[2]{\ifdefined\Umathcode#1\else#2\fi}"
)


def _commands(characters: str, names: str) -> dict[str, str]:
    """Map each character to the LaTeX maths command of the matching name."""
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
    """Write one character in LaTeX, as itself, an escape or an accented letter."""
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
    """Split a long word at the places where a line may break."""
    if len(word) <= 18:
        return [word]
    return re.findall(r".{1,12}(?:[_:.,/]|(?=[\[(])|$)|.{1,12}", word, re.DOTALL)


def _maths(number: Numeral) -> str:
    """Write a number for LaTeX's maths mode."""
    mantissa, _, power = number.digits.partition("e")
    before = number.before.replace("±", r"\pm").replace("< ", "{<}\\,")
    digits = mantissa.replace(",", "{,}") + (rf"{{\times}}10^{{{power}}}" if power else "")
    return before + digits + number.after.replace("%", r"\%")


def _tail(number: str) -> str:
    """The end of a number, from its decimal point on, as mathematics."""
    if not isinstance(number, Numeral):
        return ""
    whole = Numeral(number.value, number.digits[: number.point - len(number.before)], number.before)
    return _maths(number).removeprefix(_maths(whole))


def _cell(cell: str, longest_tail: str) -> str:
    """Write a cell. A number's end takes the width of the longest, to align the decimal points."""
    if not isinstance(cell, Numeral):
        if (length := _wrapped_length(cell)) == _length(cell):
            return escape(cell)
        width = f"{CHARACTER_WIDTH * length:.0f}pt"
        return rf"\parbox[t]{{{width}}}{{\raggedleft {escape(cell)}\strut}}"
    if (tail := _tail(cell)) == longest_tail:
        return f"${_maths(cell)}$"
    overhang = rf"\rlap{{${tail}$}}" if tail else ""
    return rf"${_maths(cell).removesuffix(tail)}${overhang}\phantom{{${longest_tail}$}}"


def _length(text: str) -> int:
    """The printed length in characters. A character without a glyph is printed as its code."""
    return len(text) + 7 * escape(text).count(r"\unicodetext")


def _wrapped_length(text: str) -> int:
    """The width of a text in characters, once a long one is wrapped between its words."""
    if (length := _length(text)) <= MAX_CELL_LENGTH:
        return length
    longest_word = max(map(_length, re.split("[ -]", text)))
    return min(max(longest_word + 2, MAX_CELL_LENGTH), MAX_LABEL_LENGTH)


def _labels(table: TextTable) -> list[str]:
    """Join the label cells of the headings, and of each row, into one text."""
    return [": ".join(row[: table.labels]) for row in (table.headings, *table.rows)]


def _column_groups(table: TextTable) -> list[list[int]]:
    """Split the columns into groups that each fit on a line beside the labels."""
    room = LINE_LENGTH - min(max(map(_length, _labels(table))), MAX_LABEL_LENGTH) * 5 // 4
    lengths = column_lengths(table, _wrapped_length)
    groups: list[list[int]] = [[]]
    for index in range(table.labels, len(lengths)):
        if groups[-1] and sum(lengths[each] + COLUMN_GAP for each in (*groups[-1], index)) > room:
            paired = bool(table.keys) and table.keys[index] in PAIRED and len(groups[-1]) > 1
            groups.append([groups[-1].pop()] if paired else [])
        groups[-1].append(index)
    return groups


def _narrowed(table: TextTable) -> TextTable:
    """Drop optional columns, if that lets the table fit across the page."""
    versions = (table.without(keys) for keys in OPTIONAL if table.keys)
    return next((each for each in versions if len(_column_groups(each)) == 1), table)


def _tabular(table: TextTable, group: list[int], environment: str, caption: str = "") -> list[str]:
    """Return the lines of a `tabular` or a `longtable` with the labels and some columns."""
    wraps = max(map(_length, labels := _labels(table))) > MAX_LABEL_LENGTH
    columns = zip(*table.rows, strict=True)
    tails = [_tail(max(column, key=lambda cell: len(tail_of(cell)))) for column in columns]
    lines = []
    for label, row in zip(labels, (table.headings, *table.rows), strict=True):
        cells = (_cell(row[index], tails[index]) for index in group)
        lines.append(r"\raggedright " * wraps + " & ".join([escape(label), *cells]) + r" \\")
    head = [r"\hline", lines[0], r"\hline"]
    if environment == "longtable":
        first = [caption + r" \\", *head] if caption else head
        head = [*first, r"\endfirsthead", *head, r"\endhead"]
    kinds = ("p{120pt}" if wraps else "l") + "r" * len(group)
    return [
        rf"\begin{{{environment}}}{{@{{}}{kinds}@{{}}}}",
        *head,
        *(r"\hline " * (at in table.rules) + line for at, line in enumerate(lines[1:])),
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


def _table(table: TextTable) -> list[str]:
    """Return the lines of one table, with its title as the caption and its note under it."""
    table = _narrowed(table)
    caption, notes = escape(table.title.removesuffix(".") + "."), table.note
    first, *others = groups = _column_groups(table)
    style = r"\footnotesize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}"
    caption, footnote = rf"\caption{{{caption}}}", r"\raggedright " + _paragraphs(notes).rstrip()
    row_lines = sum(1 + len(label) // MAX_LABEL_LENGTH for label in _labels(table)[1:])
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


def as_latex(study: Study, result: Result) -> str:
    """Write the coefficients, with the result's notes, and then its tests, estimates and models."""
    first, *others = printed_grids(result)
    title = f"{summary.heading(result)}. {first.title}. {summary.outcome(result)}"
    notes = [first.note, *(f"{line}." for line in summary.specification(result))]
    notes += [*summary.preparation(result), *summary.verdicts(result)]
    notes += map(str, summary.all_notes(result))
    first = first._replace(title=title, note=" ".join(notes).strip())
    tables = first, *others, *result_tables.estimate_grids(result), printed_models_grid(study)
    text = "\n".join("\n".join(_table(table)) + "\n" for table in tables if table.rows)
    return f"{UNICODE_MACRO}\n{text}" if r"\unicodetext" in text else text
