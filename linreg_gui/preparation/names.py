"""Finding and replacing the names of columns in the text of an expression or a formula."""

from collections.abc import Collection, Mapping
from itertools import pairwise

from linreg_gui.core.errors import Fix, InputError
from linreg_gui.data.table import closest
from linreg_gui.design.expression import FUNCTIONS, ExpressionError, quote_name
from linreg_gui.design.expression.tokens import Token, tokens_of


def _name_tokens(text: str) -> list[Token]:
    """Return the tokens that are names, except of functions. Invalid text gives none."""
    try:
        tokens = tokens_of(text)
    except ExpressionError:
        return []
    return [
        token
        for token, after in pairwise(tokens)
        if token.kind.endswith("name") and not (after.text == "(" and token.text in FUNCTIONS)
    ]


def names_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(token.text for token in _name_tokens(text)))


def with_names(text: str, names: Mapping[str, str]) -> str:
    """Replace names, and keep the rest of the text as it was typed."""
    for token in reversed(_name_tokens(text)):
        if names.get(token.text, token.text) != token.text:
            start, end = token.span
            text = text[:start] + quote_name(names[token.text]) + text[end:]
    return text


def free_name(wanted: str, taken: Collection[str]) -> str:
    """Return `wanted`, or else the first of wanted_2, wanted_3, … that is not taken."""
    name, number = wanted, 1
    while closest(name, taken) in taken:
        number += 1
        name = f"{wanted}_{number}"
    return name


def check_new_name(name: str, taken: Collection[str], *fixes: Fix) -> None:
    if not name.strip():
        raise InputError("The new column needs a name.")
    if name in taken:
        raise InputError(f"There is already a column “{name}”. Choose another name.", fixes)
