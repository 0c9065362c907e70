"""Text for matplotlib: names stay literal, and a typed label may have simple markup."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from matplotlib.cbook import is_math_text
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from matplotlib.textpath import text_to_path

from linreg_gui.core.formatting import printable
from linreg_gui.export.figures.fonts import families

SIGNS = {"pm": "±", "times": "×", "cdot": "·", "deg": "°", "circ": "°", "AA": "Å"}
SCRIPT = r"([_^])\{([^{}\\$]+)\}|(\^)([-−]?\d+)"


def literal(text: str) -> str:
    """Escape text, so that matplotlib shows it as it is and reads no mathematics in it."""
    return printable(text.encode(errors="replace").decode()).replace("$", r"\$")


def _named_character(command: re.Match[str]) -> str:
    """Replace a LaTeX command for a Greek letter or a sign by its Unicode character."""
    name = command[1]
    case, letter = "CAPITAL" if name[0].isupper() else "SMALL", name.upper().replace("MB", "M")
    try:
        return SIGNS.get(name) or unicodedata.lookup(f"GREEK {case} LETTER {letter}")
    except KeyError:
        return command[0]


def _script(found: re.Match[str]) -> str:
    """Convert a matched subscript or superscript to matplotlib's mathtext."""
    sign, content = filter(None, found.groups())
    # Braces keep a sign from being spaced as an operator.
    content = re.sub(r"[^\w .]", r"{\g<0>}", content)
    content = re.sub("[%_]", r"\\\g<0>", content).replace(" ", r"\;")
    return f"${sign}{{{content}}}$"


def in_text_font(text: str) -> str:
    """Set each part between dollar signs in the font of the surrounding text."""
    return re.sub(r"(?<!\\)\$(.+?)(?<!\\)\$", r"$\\mathregular{\1}$", text)


def marked_up(label: str) -> str:
    r"""Interpret a label that the user typed, such as `A_{405}`, `m^2`, `\mu g` or `$\bar{x}$`.

    A label that cannot be parsed is shown as it was typed.
    """
    parts = re.split(r"(\$[^$]*[\\_^][^$]*\$)", label)
    for index in range(0, len(parts), 2):
        text = re.sub(r"\\([A-Za-z]+)(?: (?=[A-Za-z]))?", _named_character, parts[index])
        parts[index] = re.sub(SCRIPT, _script, literal(text))
    text = in_text_font("".join(parts))
    try:
        if is_math_text(text):  # as ASCII, since the parser warns of glyphs that its own font lacks
            MathTextParser("path").parse(text.encode("ascii", "replace").decode())
    except (ValueError, RecursionError):
        return literal(label)
    return text


@lru_cache(maxsize=4096)
def _width(text: str, face: "Typeface", scale: float) -> float:
    font, widths = face.font(text, scale), []
    for line in text.split("\n"):
        maths = is_math_text(line)
        shown = line if maths else line.replace(r"\$", "$")
        widths.append(text_to_path.get_text_width_height_descent(shown, font, maths)[0])
    return max(widths)


class Typeface(NamedTuple):
    """A figure's font and text size. Its methods take text that is escaped for matplotlib."""

    name: str
    size: float

    def font(self, text: str, scale: float = 1.0) -> FontProperties:
        return FontProperties(
            family=families(self.name, text, single=is_math_text(text)),
            size=self.size * scale,
            math_fontfamily="stix" if self.name == "serif" else "dejavusans",
        )

    def width(self, text: str, scale: float = 1.0) -> float:
        """Measure the longest line, in points."""
        return _width(text, self, scale)

    def wrapped(self, text: str, room: float, scale: float = 1.0) -> str:
        """Break text into lines of `room` points: between terms if possible, or else words."""
        if self.width(text, scale) <= room:
            return text
        lines: list[str] = []
        for term in _split(r" (?=[+−] |\$)|(?<=, ) ", text):
            for piece in [term] if self.width(term, scale) <= room else _split(" ", term):
                if lines and self.width(f"{lines[-1]} {piece}", scale) <= room:
                    lines[-1] += f" {piece}"
                else:
                    lines.append(piece)
        return "\n".join(lines)

    def fitted(self, text: str, room: float, scale: float = 1.0) -> tuple[str, FontProperties]:
        """Wrap text, and return it with its font, which is smaller if a word is still too long."""
        text = self.wrapped(text, room, scale)
        shrink = min(1.0, room / (self.width(text, scale) or room))
        return text, self.font(text, scale * max(shrink, 0.25))


def _split(pattern: str, text: str) -> list[str]:
    """Split text at a pattern, but never inside mathematics."""
    pieces = [""]
    for piece in re.split(pattern, text):
        inside = (pieces[-1].count("$") - pieces[-1].count(r"\$")) % 2
        pieces[-1:] = [f"{pieces[-1]} {piece}"] if inside else [pieces[-1], piece]
    return pieces[1:]
