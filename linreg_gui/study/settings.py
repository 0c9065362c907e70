"""Every choice that decides a fit. The window, the command and the Python calls share it."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.optim.catalogue import SEARCHES, SOLVERS

MODELS = {"linear": "Linear", "logistic": "Logistic", "local": "Locally weighted"}
STARTS = ("zeros", "ones", "random")
MAX_DEGREE = 30
MAX_STEPS = 10_000_000


class Kind(NamedTuple):
    """What a setting accepts. `convert` raises ValueError or TypeError for anything else."""

    convert: Callable[[Any], Any]
    wanted: str
    choices: tuple[str, ...] = ()
    many: bool = False


def _checked(convert: Callable[[Any], Any], test: Callable[[Any], bool], wanted: str) -> Kind:
    def check(given: Any) -> Any:
        if not test(value := convert(given)):
            raise ValueError(given)
        return value

    return Kind(check, wanted)


def _whole(low: int, high: int) -> Kind:
    kind = _checked(float, lambda value: low <= value <= high and value % 1 == 0, "")
    return Kind(lambda given: int(kind.convert(given)), f"a whole number from {low} to {high:,}")


def _one_of(names: Collection[str]) -> Kind:
    kind = _checked(str, names.__contains__, f"one of {', '.join(names)}")
    return kind._replace(choices=tuple(names))


def _several(kind: Kind, wanted: str, tidy: Callable[[Iterable[Any]], Any] = tuple) -> Kind:
    def convert(given: Any) -> tuple[Any, ...]:
        items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        return tuple(tidy(map(kind.convert, items)))

    return Kind(convert, wanted, many=True)


class _RowNumbers(tuple[int, ...]):
    """Checked, ascending and distinct. There may be millions, so they are looked at once."""


def row_numbers(given: Any) -> tuple[int, ...]:
    if isinstance(given, _RowNumbers):
        return given
    numbers = np.sort(np.array([*given] if isinstance(given, Set) else given, float), axis=None)
    if not ((numbers >= 1) & (numbers < 2**53)).all() or (numbers % 1).any():
        raise ValueError(given)
    return _RowNumbers(numbers[np.diff(numbers, prepend=0) > 0].astype(int).tolist())


def _start(given: Any) -> str | tuple[float, ...]:
    if isinstance(given, str):
        return given if given in STARTS else _NUMBERS.convert(given.split(","))
    return _NUMBERS.convert(given)


_NAME = Kind(str, "a name")
_FLAG = Kind(lambda given: bool((False, True).index(given)), "True or False")
_NUMBERS = _several(_checked(float, lambda value: abs(value) < 1e140, ""), "finite numbers")
_POSITIVE = _checked(float, lambda value: 0 < value < math.inf, "a number above 0")
_NOT_NEGATIVE = _checked(float, lambda value: 0 <= value <= 1e100, "a number from 0 to 1e100")
_SHARE = _checked(float, lambda value: 0 < value < 1, "a number between 0 and 1")
_BELOW_ONE = _checked(float, lambda value: 0 <= value < 1, "a number from 0 to below 1")
_ROWS = Kind(row_numbers, "row numbers", many=True)
_START = Kind(_start, "zeros, ones, random, or one number for each term")


def _setting(default: Any, kind: Kind, part: str, meaning: str) -> Any:
    return field(default=default, metadata={"kind": kind, "part": part, "meaning": meaning})


@dataclass(frozen=True)
class Settings:
    """`None` leaves a choice to the engine.

    A change in the *objective* part starts a new run, one in the *method* part steers the present
    run, and one in the *report* part only alters what is said about it.
    """

    y: str | None = _setting(None, _NAME, "objective", "The column to explain")
    x: tuple[str, ...] | None = _setting(
        None, _several(_NAME, "column names", dict.fromkeys), "objective", "The predictors"
    )
    model: str = _setting("linear", _one_of(MODELS), "objective", "The kind of regression")
    degree: int = _setting(
        1, _whole(1, MAX_DEGREE), "objective", "The highest power of each numeric predictor"
    )
    intercept: bool = _setting(True, _FLAG, "objective", "Fit a constant term")
    ridge: float = _setting(0.0, _NOT_NEGATIVE, "objective", "The penalty λ on the coefficients")
    ridge_scale: str = _setting(
        "standardized",
        _one_of(("standardized", "raw")),
        "objective",
        "Penalise coefficients times their columns' deviations, or as they are",
    )
    weights: str | None = _setting(
        None, _NAME, "objective", "A column of weights, or 1/x or 1/x^2 of the first predictor"
    )
    positive: str | None = _setting(
        None, _NAME, "objective", "The class whose probability is modelled"
    )
    exclude: tuple[int, ...] = _setting((), _ROWS, "objective", "Numbers of rows to leave out")
    kernel: str = _setting(
        "gaussian", _one_of(KERNELS), "objective", "How a row's weight falls with distance"
    )
    bandwidth: float | None = _setting(
        None,
        _checked(float, lambda value: 1e-140 < value < 1e140, "a number above 0"),
        "objective",
        "The kernel's width τ; by cross-validation unless given",
    )
    query: tuple[float, ...] | None = _setting(
        None, _NUMBERS, "objective", "The point whose local line the solver fits"
    )
    standardize: bool = _setting(
        True, _FLAG, "objective", "Walk on centred and scaled terms; the answer is the same"
    )
    loss: str = _setting(
        "mean", _one_of(("mean", "sum")), "objective", "Divide the loss by the rows, or not"
    )
    solver: str = _setting("exact", _one_of(SOLVERS), "method", "Which way each step goes")
    search: str | None = _setting(None, _one_of(SEARCHES), "method", "How far each step goes")
    alpha: float | None = _setting(
        None, _POSITIVE, "method", "The step size α, or a search's first try; else suggested"
    )
    decay: float | None = _setting(
        None, _NOT_NEGATIVE, "method", "After t steps, a fixed α is divided by 1 + decay × t"
    )
    batch_size: int = _setting(32, _whole(1, 10**9), "method", "Rows in a mini-batch")
    seed: int = _setting(0, _whole(0, 2**32 - 1), "method", "Decides batches and a random start")
    momentum: float = _setting(0.9, _BELOW_ONE, "method", "The share β of velocity that is kept")
    memory: int = _setting(10, _whole(1, 100), "method", "Steps that L-BFGS remembers")
    c1: float = _setting(1e-4, _SHARE, "method", "The share c₁ of the promised fall to demand")
    max_iter: int = _setting(10_000, _whole(1, MAX_STEPS), "method", "The most steps to take")
    tol: float | None = _setting(
        None, _NOT_NEGATIVE, "method", "Stop when a step changes the loss by less than this"
    )
    start: str | tuple[float, ...] = _setting(
        "zeros", _START, "start", "zeros, ones, random, or coefficients such as 1,0.5"
    )
    robust: bool = _setting(False, _FLAG, "report", "Robust (HC3) standard errors")
    level: float = _setting(0.95, _SHARE, "report", "The confidence level of intervals")
    threshold: float = _setting(
        0.5, _SHARE, "report", "The probability from which a row is called positive"
    )

    def __post_init__(self) -> None:
        for name, entry in FIELDS.items():
            given = getattr(self, name)
            if given is None:
                object.__setattr__(self, name, entry.default)
            else:
                object.__setattr__(self, name, _converted(name, given))

    def changed(self, changes: Mapping[str, Any]) -> Settings:
        if unknown := [name for name in changes if name not in FIELDS]:
            raise InputError(f"There is no setting “{unknown[0]}”. There are {', '.join(FIELDS)}.")
        return replace(self, **changes)

    def part(self, part: str) -> dict[str, Any]:
        names = (name for name, entry in FIELDS.items() if entry.metadata["part"] == part)
        return {name: getattr(self, name) for name in names}

    def to_dict(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in FIELDS}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in values.items()}


def _converted(name: str, given: Any) -> Any:
    kind: Kind = FIELDS[name].metadata["kind"]
    try:
        return kind.convert(given)
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"{name} must be {kind.wanted}, not “{given}”.") from None


FIELDS = {entry.name: entry for entry in fields(Settings)}
