"""Embedding every font of a PDF as TrueType, so that its text can be edited.

matplotlib's Type 42 embedding declares each font as TrueType, whatever its outlines are. A font
with PostScript (CFF) outlines, such as Noto Sans CJK, therefore needs converting.
"""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from matplotlib import rc_context

PRIVATE_MODULE = "matplotlib.backends._backend_pdf_ps"
MAX_ERROR = 0.001  # of a converted curve, in ems


def _convert_to_truetype(font: TTFont) -> None:
    """Replace a font's cubic outlines by quadratic ones. The glyphs keep their order."""
    glyphs = {}
    for name, glyph in font.getGlyphSet().items():
        pen = TTGlyphPen(None)
        glyph.draw(Cu2QuPen(pen, MAX_ERROR * font["head"].unitsPerEm, reverse_direction=True))
        glyphs[name] = pen.glyph()
    for table in {"CFF ", "CFF2", "VORG"} & set(font.keys()):
        del font[table]
    font.sfntVersion = "\0\1\0\0"
    builder = FontBuilder(font=font)
    builder.isTTF = True
    builder.setupGlyf(glyphs)
    builder.setupMaxp()


def _as_truetype_file(subset: TTFont) -> io.BytesIO:
    if "glyf" not in subset:
        _convert_to_truetype(subset)
    subset.save(out := io.BytesIO(), reorderTables=False)
    return out


@contextmanager
def truetype_fonts() -> Iterator[None]:
    """Make matplotlib embed TrueType fonts. It has no public hook for converting a subset.

    If a version of matplotlib lacks the private one, fonts are embedded without conversion.
    """
    with ExitStack() as stack:
        stack.enter_context(rc_context({"pdf.fonttype": 42}))
        with suppress(ImportError, AttributeError):
            module = import_module(PRIVATE_MODULE)
            stack.callback(setattr, module, "font_as_file", module.font_as_file)
            vars(module)["font_as_file"] = _as_truetype_file
        yield
