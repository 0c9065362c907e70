"""Choosing installed fonts that have the characters of a figure."""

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


@cache
def installed() -> list[str]:
    """The names of the installed font families that suit ordinary text."""
    names = {font.name for font in font_manager.fontManager.ttflist if font.style == "normal"}
    return sorted(name for name in names if not name.startswith((".", "cm", "Last Resort")))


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
