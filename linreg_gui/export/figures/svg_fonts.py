"""Embedding the fonts of an SVG file as CSS web fonts, so that its text stays text."""

import base64
import io
import re
from collections import defaultdict
from typing import Literal, NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from fontTools import subset
from fontTools.ttLib import TTFont
from matplotlib import font_manager

from linreg_gui.export.figures.fonts import installed

_TABLES = {
    *("GlyphOrder", "head", "hhea", "hmtx", "maxp", "name", "OS/2", "post", "cmap"),
    *("glyf", "loca", "CFF ", "CFF2", "fvar", "gvar", "avar", "GDEF", "GPOS", "GSUB", "kern"),
}
"""The tables that a browser needs, to lay out and draw text without hinting."""

_NO_EMBEDDING = 0x0302  # bits of fsType: a restricted licence, no subsetting, and bitmaps only


class _Face(NamedTuple):
    family: str
    weight: str
    style: Literal["normal", "italic", "oblique"]

    def path(self) -> font_manager.FontPath:
        wanted = font_manager.FontProperties(
            family=[self.family], style=self.style, weight=int(self.weight)
        )
        return font_manager.findfont(wanted)


def _characters_by_face(svg: bytes) -> dict[_Face, set[int]]:
    """Give each character to the first of its text's fonts that has it, as a browser does."""
    found = defaultdict[_Face, set[int]](set)
    for element in ElementTree.fromstring(svg).iter():
        css = dict(re.findall(r"font-(\w+): ([^;]+)", element.get("style", "")))
        left = set(map(ord, element.text or ""))
        for family in re.findall("'([^']+)'", css.get("family", "")):
            if left and family in installed():
                face = _Face(family, css.get("weight", "400"), css.get("style", "normal"))
                own = set(filter(font_manager.get_font(face.path()).get_char_index, left))
                found[face] |= own
                left -= own
    return {face: characters for face, characters in found.items() if characters}


def _font_rule(face: _Face, characters: set[int]) -> str:
    """Write the CSS rule for a subset of a font. It is empty if the font forbids embedding."""
    path = face.path()
    with TTFont(path.path, fontNumber=path.face_index, lazy=True, recalcTimestamp=False) as font:
        if "OS/2" in font and font["OS/2"].fsType & _NO_EMBEDDING:
            return ""
        options = subset.Options(hinting=False, drop_tables=[*set(font.keys()) - _TABLES])
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=characters)
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(out := io.BytesIO())
    return (
        f"@font-face {{font-family: '{face.family}'; font-weight: {face.weight}; "
        f"font-style: {face.style}; "
        f"src: url(data:font/woff;base64,{base64.b64encode(out.getvalue()).decode()})}}\n"
    )


def with_fonts(svg: bytes) -> bytes:
    """Add the characters that an SVG file from matplotlib uses to its style sheet."""
    rules = "".join(_font_rule(*each) for each in _characters_by_face(svg).items())
    return svg.replace(b"</style>", f"\n{escape(rules)}</style>".encode(), 1)
