"""The tokeniser of expressions, and errors that have a position in the text."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, cast

from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import printable
from linreg_gui.design.expression.tree import Span

MAX_LENGTH = 20_000


class ExpressionError(InputError):
    """A mistake in the characters `start` to `end` of a text. `suggestion` could replace them."""

    def __init__(
        self, message: str, span: Span, suggestion: str | None = None, fixes: Sequence[Fix] = ()
    ) -> None:
        super().__init__(f"{message} Did you mean {suggestion}?" if suggestion else message, fixes)
        self.start, self.end = span
        self.suggestion = suggestion
        self.setting: str | None = None  # the setting whose text it is, once that is known

    def located(self, setting: str, text: str) -> "ExpressionError":
        """Record the setting whose text has the mistake, and offer the suggestion as a fix."""
        self.setting = setting
        if self.suggestion:
            mended = text[: self.start] + self.suggestion + text[self.end :]
            self.fixes = (Fix(f"Use {self.suggestion}", {setting: mended}),)
        return self


def nearest(word: str, known: Iterable[str]) -> str | None:
    """Return the known word of which this is most likely a misspelling, if any is close."""
    by_folded = {each.casefold(): each for each in known}
    folded = word.casefold()[:200]
    found = difflib.get_close_matches(folded, by_folded, n=1) or sorted(
        (each for each in by_folded if len(folded) > 1 and each.startswith(folded)), key=len
    )
    return by_folded[found[0]] if found else None


TokenKind = Literal["number", "name", "quoted_name", "text", "sign", "end"]


class Token(NamedTuple):
    kind: TokenKind
    text: str  # without quotes; a sign in its standard spelling
    span: Span


_SPELLINGS = {
    **dict.fromkeys(("−", "–"), "-"),
    **dict.fromkeys(("×", "·", "⋅"), "*"),
    **dict.fromkeys(("&", "&&", "AND"), "and"),
    **dict.fromkeys(("|", "||", "OR"), "or"),
    **dict.fromkeys(("!", "NOT"), "not"),
    **dict.fromkeys(("%in%", "IN"), "in"),
    **dict.fromkeys(("≠", "<>"), "!="),
    **{"÷": "/", "**": "^", "≤": "<=", "≥": ">=", "（": "(", "）": ")", "，": ",", "～": "~"},
}
_KEYWORDS = ("and", "or", "not", "in", "AND", "OR", "NOT", "IN")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_WIDE_SIGNS = "".join(sign for sign in _SPELLINGS if not sign.isascii())
# Any character past ASCII counts as a letter, since \w leaves out the vowel marks of many scripts.
_LETTER = rf"(?:[A-Za-z_]|[^\x00-\x9f\s{_WIDE_SIGNS}{_SUPERSCRIPTS}“”‘’])"
_NAME = re.compile(rf"{_LETTER}(?:{_LETTER}|[0-9.])*")
_TOKEN = re.compile(
    rf"""(?P<date>[0-9]{{4}}-[01][0-9]-[0-3][0-9](?![0-9.]))
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-−+]?[0-9]+)?)
    |(?P<name>{_NAME.pattern})
    |(?P<quoted_name>`(?:[^`]|``)*`)
    |(?P<text>'(?:[^']|'')*'|"(?:[^"]|"")*"|“[^”]*”|‘[^’]*’)
    |(?P<power>[{_SUPERSCRIPTS}]+)
    |(?P<sign>\*\*|&&|\|\||%in%|<>|[<>=!]=|[-+*/^()\[\],:~.<>=!&|{_WIDE_SIGNS}])
    |(?P<other>\S)""",
    re.VERBOSE,
)


def tokens_of(text: str) -> list[Token]:
    """Split a text into tokens. The last is of the kind `end`."""
    if len(text) > MAX_LENGTH:
        raise ExpressionError(
            f"The text is too long: it has {len(text):,} characters; the limit is {MAX_LENGTH:,}.",
            (MAX_LENGTH, len(text)),
        )
    tokens = []
    for found in _TOKEN.finditer(text):
        kind, word, span = found.lastgroup, unicodedata.normalize("NFC", found[0]), found.span()
        if kind == "other" and word in "`'\"“‘":
            raise ExpressionError(f"The quote {word} is not closed.", (span[0], len(text)))
        if kind == "other":
            raise ExpressionError(
                f"“{printable(word)}” has no meaning here. A name that holds it goes in backticks.",
                span,
            )
        if kind == "power":
            digits = unicodedata.normalize("NFKC", word)
            tokens += [Token("sign", "^", span), Token("number", digits, span)]
        elif kind == "sign" or word in _KEYWORDS:
            tokens.append(Token("sign", _SPELLINGS.get(word, word), span))
        elif kind == "date":
            tokens.append(Token("text", word, span))
        elif kind in ("text", "quoted_name"):
            inside = word[1:-1].replace(word[-1] * 2, word[-1])
            tokens.append(Token(cast(TokenKind, kind), inside, span))
        else:
            tokens.append(Token(cast(TokenKind, kind), word.replace("−", "-"), span))
    return [*tokens, Token("end", "", (len(text), len(text)))]


def quote_name(name: str) -> str:
    """A column's name as it is typed: in backticks if it needs them."""
    if _NAME.fullmatch(name) and name not in (*_KEYWORDS, "pi", "π"):
        return name
    return "`" + name.replace("`", "``") + "`"


def quote_text(text: str) -> str:
    if "'" in text and '"' not in text:
        return f'"{text}"'
    return "'" + text.replace("'", "''") + "'"
