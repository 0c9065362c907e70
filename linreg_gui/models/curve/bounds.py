"""Lower and upper bounds on a curve's parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import format_number


class Limits(NamedTuple):
    """The bounds of one parameter, as the user gives them. `None` is no bound."""

    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        return ":".join("" if end is None else repr(end).removesuffix(".0") for end in self)

    @property
    def ends(self) -> tuple[float, float]:
        return -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high


class Bounds(NamedTuple):
    """Box constraints, each (parameters,). Infinity is no bound."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, names: Sequence[str], limits: Mapping[str, Limits]) -> Bounds:
        return cls(*np.array([limits.get(name, Limits()).ends for name in names]).T)

    def select(self, places: Ints) -> Bounds:
        return Bounds(self.low[places], self.high[places])

    @property
    def finite(self) -> Flags:
        """Whether each parameter has a lower or an upper bound."""
        return np.isfinite(self.low) | np.isfinite(self.high)

    def clip(self, parameters: Floats) -> Floats:
        return np.minimum(np.maximum(parameters, self.low), self.high)

    def contain(self, parameters: Floats) -> bool:
        return not ((parameters < self.low) | (parameters > self.high)).any()

    def reached(self, parameters: Floats) -> Flags:
        """Whether each parameter is on or beyond one of its bounds."""
        return (parameters <= self.low) | (parameters >= self.high)

    def active(self, parameters: Floats, downhill: Floats) -> Flags:
        """The active set: the parameters on a bound that a step along `downhill` would cross."""
        low, high = parameters <= self.low, parameters >= self.high
        return (low & (downhill <= 0)) | (high & (downhill >= 0))


def check_bounds(bounds: Mapping[str, Limits], fixed: Mapping[str, float]) -> None:
    """Refuse bounds that contradict each other or a held value."""
    for name, limits in bounds.items():
        low, high = limits.ends
        others = {other: each for other, each in bounds.items() if other != name}
        remove = Fix(f"Remove the bounds of {name}", {"bounds": others or None})
        if low > high:
            raise InputError(
                f"The lower bound of {name}, {format_number(low)}, is above its upper bound, "
                f"{format_number(high)}.",
                [Fix("Swap them", {"bounds": {**bounds, name: Limits(high, low)}}), remove],
            )
        if name in fixed and not low <= (value := fixed[name]) <= high:
            side, end = ("below its lower", low) if value < low else ("above its upper", high)
            free = {other: each for other, each in fixed.items() if other != name}
            raise InputError(
                f"{name} is held at {format_number(value)}, which is {side} bound, "
                f"{format_number(end)}.",
                [Fix(f"Stop holding {name}", {"fixed": free or None, "bounds": bounds}), remove],
            )
