"""The types of settings: what each accepts, and how typed text is converted."""

import math
from collections.abc import Callable, Mapping, Set
from typing import Any, Literal, NamedTuple

import numpy as np

from linreg_gui.core.arguments import as_list
from linreg_gui.core.cache import FrozenMapping
from linreg_gui.core.errors import InputError
from linreg_gui.models.curve.bounds import Limits

AUTO = "auto"
ONE_STANDARD_ERROR = "1se"
STARTS = {"zeros": "Zeros", "ones": "Ones", "random": "Random"}

Form = Literal["flag", "choice", "whole", "number", "column", "text", "list", "mapping"]


class Kind(NamedTuple):
    """A setting's type. `convert` raises ValueError or TypeError for what is not `wanted`."""

    form: Form  # which sort of control or option it needs
    convert: Callable[[Any], Any]
    wanted: str
    choices: Mapping[str, str] = {}  # the label of each named value

    def checked(self, name: str, given: Any) -> Any:
        """Convert a value for the setting `name`, or raise an `InputError`."""
        try:
            return self.convert(given)
        except (ValueError, TypeError, OverflowError):
            raise InputError(f"{name} must be {self.wanted}, not “{given}”.") from None


class _RowNumbers(tuple[int, ...]):
    """Row numbers that are known to be valid, sorted and distinct, and need no second check."""


def _number(test: Callable[[float], bool], wanted: str) -> Kind:
    """Make the kind of a number that must pass `test`."""

    def convert(given: Any) -> float:
        if not test(value := float(given)):
            raise ValueError(given)
        return value

    return Kind("number", convert, wanted)


def between(low: float, high: float) -> Kind:
    """Make the kind of a number from `low` to `high`."""
    return _number(lambda value: low <= value <= high, f"a number from {low:g} to {high:g}")


def whole(low: int, high: int) -> Kind:
    """Make the kind of a whole number from `low` to `high`."""
    kind = _number(lambda value: low <= value <= high and value % 1 == 0, "")
    wanted = f"a whole number from {low} to {high:,}"
    return Kind("whole", lambda given: int(kind.convert(given)), wanted)


def one_of(labels: Mapping[str, str]) -> Kind:
    """A choice among `labels`, which are read at each use so that later entries count."""

    def convert(given: Any) -> str:
        if str(given) not in labels:
            raise ValueError(given)
        return str(given)

    return Kind("choice", convert, f"one of {', '.join(labels)}", labels)


def _mapping(convert: Callable[[Any], Any], given: Any, separator: str = "") -> FrozenMapping:
    """Convert a mapping, or texts of the form name=value."""
    if not isinstance(given, Mapping):
        texts = as_list(given)
        if separator:
            texts = [part for text in texts for part in text.split(separator) if part.strip()]
        given = dict(map(str.strip, str.split(text, "=", 1)) for text in texts)  # type: ignore[misc]
    return FrozenMapping({str(name): convert(value) for name, value in given.items()})


def row_numbers(given: Any) -> tuple[int, ...]:
    """Convert to sorted, distinct row numbers, which count from 1."""
    if isinstance(given, _RowNumbers):
        return given
    numbers = np.sort(np.array([*given] if isinstance(given, Set) else given, float), axis=None)
    if not ((numbers >= 1) & (numbers < 2**53)).all() or (numbers % 1).any():
        raise ValueError(given)
    return _RowNumbers(numbers[np.diff(numbers, prepend=0) > 0].astype(int).tolist())


def _start(given: Any) -> str | tuple[float, ...] | FrozenMapping:
    """Convert a starting point: a name in `STARTS`, a list of numbers, or numbers by name."""
    if isinstance(given, Mapping) or (isinstance(given, str) and "=" in given):
        return NAMED_NUMBERS.convert(given) or "zeros"
    if isinstance(given, str):
        return given if given in STARTS else NUMBERS.convert(given.split(","))
    return NUMBERS.convert(given)


def _limits(given: Any) -> Limits:
    """Convert a pair such as (0, None), or a text such as “0:”. An infinite end is no bound."""
    low, high = (
        None if end is None or not str(end).strip() else float(end)
        for end in (given.split(":") if isinstance(given, str) else given)
    )
    ends = None if low == -math.inf else low, None if high == math.inf else high
    return Limits(*(None if end is None else PARAMETER.convert(end) for end in ends))


def _bounds(given: Any) -> FrozenMapping:
    """Convert bounds by parameter name, and drop those with neither end."""
    pairs = _mapping(_limits, given, ",").items()
    return FrozenMapping({name: limits for name, limits in pairs if limits != Limits()})


def _parameters(given: Any) -> tuple[str, ...]:
    """Convert comma-separated parameter names to a sorted tuple."""
    names = (name.strip() for text in as_list(given) for name in str.split(text, ","))
    return tuple(sorted(set(names) - {""}))


def _holdout(given: Any) -> float | str | None:
    """Convert a hold-out: a fraction, a percentage or a condition. Zero gives `None`."""
    try:
        text = str(given).strip()
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return TEXT.convert(given)
    return SHARE.convert(share) if share else None


def column_names(fewest: int, most: int, wanted: str) -> Kind:
    """Make the kind of a list of `fewest` to `most` column names. It may also be empty."""

    def convert(given: Any) -> tuple[str, ...]:
        names = tuple(map(str, as_list(given)))
        if names and not fewest <= len(names) <= most:
            raise ValueError(given)
        return names

    return Kind("list", convert, wanted)


FLAG = Kind("flag", lambda given: bool((False, True).index(given)), "True or False")
COLUMN = Kind("column", str, "a name")
WEIGHTS = COLUMN._replace(
    choices={text: text.replace("^2", "²") for text in ("1/x", "1/x^2", "1/y", "1/y^2", "1/s^2")}
)
NAME = Kind("text", str, "a name")
TEXT = Kind("text", lambda given: str.strip(given) or None, "text")
COLUMNS = Kind("list", lambda given: tuple(dict.fromkeys(map(str, as_list(given)))), "column names")
ROWS = Kind("list", row_numbers, "row numbers")
FINITE = _number(lambda value: abs(value) < 1e140, "a finite number")
PARAMETER = _number(math.isfinite, "a finite number")
NUMBERS = Kind("list", lambda given: tuple(map(FINITE.convert, as_list(given))), "finite numbers")
POSITIVE = _number(lambda value: 0 < value < math.inf, "a number above 0")
WIDTH = _number(lambda value: 1e-140 < value < 1e140, "a number above 0")
NOT_NEGATIVE = _number(lambda value: 0 <= value <= 1e100, "a number from 0 to 1e100")
SHARE = _number(lambda value: 0 < value < 1, "a number between 0 and 1")
BELOW_ONE = _number(lambda value: 0 <= value < 1, "a number from 0 to below 1")
STRENGTH = Kind(
    "number",
    lambda given: given if given in (AUTO, ONE_STANDARD_ERROR) else NOT_NEGATIVE.convert(given),
    f"{NOT_NEGATIVE.wanted}, or {AUTO} or {ONE_STANDARD_ERROR}",
    {AUTO: "By cross-validation", ONE_STANDARD_ERROR: "By the one-standard-error rule"},
)
LEVELS = Kind("mapping", lambda given: _mapping(str, given), "written as COLUMN=LEVEL")
DEFINITIONS = Kind("mapping", lambda given: _mapping(str, given), "written as NAME=EXPRESSION")
NAMED_NUMBERS = Kind(
    "mapping", lambda given: _mapping(PARAMETER.convert, given, ","), "written as a=1,b=2"
)
BOUNDS = Kind("mapping", _bounds, "written as k=0:,b=0:1, with the lower bound first")
PARAMETERS = Kind("list", _parameters, "names of parameters")
HOLDOUT = Kind("text", _holdout, "a share between 0 and 1, or a condition")
START = Kind("choice", _start, "zeros, ones, random, a number for each term, or a=1,b=2", STARTS)
