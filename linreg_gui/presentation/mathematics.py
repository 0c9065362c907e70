"""Text with LaTeX formulas in it, typeset by ziamath.

Such text is kept as HTML in which each formula is a `<math>` element that holds its source, with
the dollar signs. Escaped text, such as a column's name, can therefore never become a formula.
"""

import re
from functools import lru_cache
from html import escape, unescape
from threading import Lock
from typing import NamedTuple

DOLLARS = re.compile(
    r"\\\$|(\$\$(?:\\.|[^$\\])+\$\$|\$(?!\s)(?:\\.|[^$\\])+(?<!\s)\$(?!\d))", re.DOTALL
)
"""Pandoc's rule: no space just inside the dollar signs, and no digit just after them."""

ELEMENT = re.compile(r"<math>(.*?)</math>", re.DOTALL)
MAX_LENGTH = 2000
MAX_EMS = 200
EM = 100  # the font size in the SVG's units

_lock = Lock()  # ziamath reads glyphs from one shared font file


class Formula(NamedTuple):
    """A formula as a black SVG. Its sizes are in ems, and heights are from the baseline."""

    source: str
    svg: str
    width: float
    ascent: float
    descent: float


Typeset = tuple[str | Formula, ...]
"""Pieces of HTML and the formulas between them."""


def maths(latex: str, *, display: bool = False) -> str:
    """Return the element for one formula. With `display`, fractions and sums are full size."""
    dollars = "$$" if display else "$"
    return f"<math>{dollars}{escape(latex)}{dollars}</math>"


def with_maths(text: str) -> str:
    r"""Convert plain text to HTML. `$…$` and `$$…$$` are formulas, and `\$` is a dollar sign."""
    pieces = DOLLARS.split(text)
    pieces[::2] = [escape(words).replace("\n", "<br>") for words in pieces[::2]]
    pieces[1::2] = [f"<math>{escape(each)}</math>" if each else "$" for each in pieces[1::2]]
    return "".join(pieces)


def typeset(html: str) -> Typeset:
    """Typeset each formula, or leave it as typed. This is slow, so it belongs on a worker."""
    return tuple(
        (_formula(unescape(piece)) or piece) if index % 2 else piece
        for index, piece in enumerate(ELEMENT.split(html))
    )


def _adjusted(latex: str) -> str:
    """Avoid two faults of ziamath.

    It spaces a minus sign as a subtraction, and makes huge brackets round a sum with one limit.
    """
    latex = re.sub(r"(?<=[=(\[])\s*-", " {-}", latex)
    if r"\left" in latex:
        latex = re.sub(r"(\\(?:sum|prod)_(?:\{[^{}]*\}|\w))(?!\s*\^)", r"\1^{\\,}", latex)
    return latex


@lru_cache(maxsize=512)
def _formula(source: str) -> Formula | None:
    """Typeset a formula. `None` if it is invalid or too large, or the font lacks a character."""
    import ziamath

    if len(source) > MAX_LENGTH:
        return None
    display = source.startswith("$$")
    latex = source[2:-2] if display else source[1:-1]
    with _lock:
        ziamath.config.svg2 = False  # Qt does not know SVG 2's symbols
        try:
            made = ziamath.Latex(_adjusted(latex), size=EM, inline=not display, margin=0)
            svg, box = made.svg(), made.node.bbox
        except Exception:  # the parser's errors have no base class of their own
            return None
        characters = "".join("".join(made.mathml.itertext()).split())
        if "\\" in characters or not all(map(made.font.glyphindex, characters)):
            return None
    width, ascent, descent = (box.xmax - box.xmin) / EM, box.ymax / EM, -box.ymin / EM
    if not (0 < width < MAX_EMS and 0 < ascent + descent < MAX_EMS):
        return None
    return Formula(source, svg, width, ascent, descent)
