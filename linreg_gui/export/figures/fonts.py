"""Choosing installed fonts that have the characters of a figure."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

from matplotlib import font_manager

from linreg_gui.core.errors import InputError

FALLBACK = "DejaVu Sans"  # matplotlib includes this and STIXGeneral
GENERIC = {
    "sans-serif": ("Arial", "Liberation Sans", "Helvetica", FALLBACK),
    "serif": ("Times New Roman", "Liberation Serif", "Times", "STIXGeneral"),
}
CJK = (
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
    *("PingFang SC", "Hiragino Sans GB", "Apple SD Gothic Neo"),
    "Noto Sans CJK SC",
)
"""The usual fonts on Windows, macOS and Linux, which are tried before the other installed ones."""

WEIGHTS = 400, 700  # regular and bold


def _complete_weights(faces: list[font_manager.FontEntry]) -> None:
    """Register a family's nearest face as its regular or its bold one, if it has none.

    A text has one weight for all its fonts, and matplotlib warns of each font that lacks it.
    """
    manager = font_manager.fontManager
    for weight in WEIGHTS:
        distances = [
            manager.score_weight(weight, face.weight)
            + manager.score_stretch("normal", face.stretch)
            + manager.score_variant("normal", face.variant)
            for face in faces
        ]
        nearest = faces[distances.index(min(distances))]
        if nearest.weight != weight:
            manager.ttflist.append(replace(nearest, weight=weight))


@cache
def installed() -> list[str]:
    """The names of the installed font families that suit ordinary text, regular and bold."""
    upright = defaultdict[str, list[font_manager.FontEntry]](list)
    for face in font_manager.fontManager.ttflist:
        if face.style == "normal" and not face.name.startswith((".", "cm", "Last Resort")):
            upright[face.name].append(face)
    for faces in upright.values():
        _complete_weights(faces)
    return sorted(upright)


def check_installed(font: str) -> None:
    if font not in (*GENERIC, *installed()):
        raise InputError(f"The font “{font}” is not installed. Try sans-serif or serif.")


def _font_path(family: str) -> str:
    return font_manager.findfont(font_manager.FontProperties(family=[family]))


@cache
def _missing_characters(family: str, characters: frozenset[str]) -> frozenset[str]:
    font = font_manager.get_font(_font_path(family))
    return frozenset(each for each in characters if not font.get_char_index(ord(each)))


def families(font: str, text: str, *, single: bool = False) -> list[str]:
    """List the font, then any others that `text` needs. A font that is absent is sans-serif.

    Text with mathematics is set in a `single` font, so one that has every character goes first.
    """
    wanted = (*GENERIC.get(font, (font,)), *GENERIC["sans-serif"])
    found = [next(name for name in wanted if name in installed())]
    characters = frozenset(text) - {"\n"}
    missing = _missing_characters(found[0], characters)
    for name in (FALLBACK, *CJK, *installed()) if missing else ():
        if name in installed() and (left := _missing_characters(name, missing)) != missing:
            found.append(name)
            if not (missing := left):
                break
    if single:
        found.sort(key=lambda name: len(_missing_characters(name, characters)))
    return [*found, "serif" if font == "serif" else "sans-serif"]
