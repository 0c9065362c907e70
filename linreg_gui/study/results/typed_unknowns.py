"""Measured values of y as they are typed or passed from Python, for x from y."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.table import Column
from linreg_gui.design.matrix import Design

MAX_UNKNOWNS = 500
HOW = "Put spaces between values, and brackets round several readings of one unknown."
_UNKNOWN = re.compile(r"[(\[]([^()\[\]]*)[)\]]|([^\s()\[\]]+)|(\S)")


class Prompt(NamedTuple):
    """The field in which the values are typed."""

    label: str
    example: str
    help: str
    column: Column | None = None  # whose kind the values have, if it is not the target


MEASURED = Prompt("Measured y", "15  90  (41 43 42)", HOW)
PROBABILITIES = Prompt(
    "Probability",
    "0.5  0.9",
    "Type probabilities with spaces between them, such as 0.5 for an LD50.",
    Column("probability", "number", np.zeros(0)),
)


def prompt_for(design: Design) -> Prompt:
    return PROBABILITIES if design.classes else MEASURED


def _parse_reading(word: str, target: Column, options: ReadOptions) -> float:
    if "," in word and options.decimal != ",":
        raise InputError(
            f"“{word}” could be one number or several. Write decimals with a point, and put "
            "spaces between values."
        )
    value = parse_cell(target, word, options)
    if not isinstance(value, float):
        raise InputError(f"“{word}” is not a measured value.")
    return value


def unknowns_in(text: str, design: Design) -> tuple[tuple[float, ...], ...]:
    """Parse the readings of each unknown: `15 (88 91)` is two unknowns, the second read twice."""
    target, options = prompt_for(design).column, design.table.options
    if target is None:
        target = design.table[design.formula.y]
    unknowns = []
    for bracketed, single, stray in _UNKNOWN.findall(re.sub(r";|,(?!\d)", " ", text)):
        if stray:
            raise InputError(f"“{stray}” has no matching bracket. {HOW}")
        if words := (bracketed or single).split():
            unknowns.append(words)
    if len(unknowns) > MAX_UNKNOWNS:
        raise InputError(f"Up to {MAX_UNKNOWNS} unknowns can be typed or pasted.")
    return tuple(
        tuple(_parse_reading(word, target, options) for word in words) for words in unknowns
    )


def unknowns(given: Any) -> tuple[tuple[float, ...], ...]:
    """Parse the readings of one unknown or several, such as 90 or [15, "88,91,90", [42, 43]]."""

    def readings(unknown: Any) -> tuple[float, ...]:
        values = np.array(unknown.split(",") if isinstance(unknown, str) else unknown, dtype=float)
        if values.ndim > 1 or not values.size or not (np.abs(values) < 1e140).all():
            raise ValueError(unknown)
        return tuple(values.ravel().tolist())

    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str)
    try:
        return tuple(map(readings, given if several else [given]))
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"inverse must be finite numbers, not “{given}”.") from None
