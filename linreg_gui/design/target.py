"""Encoding the target column as the numbers y. Each family chooses its encoding."""

from collections.abc import Callable
from typing import NamedTuple

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.data.table import Column, format_value


class Target(NamedTuple):
    """The target on the rows that a fit uses."""

    name: str
    column: Column
    values: Floats  # (rows,); codes for a text column
    line_of: Callable[[int], int]  # from an index into `values` to the row's number in the file
    positive: str | None = None  # the class that the user wants modelled
    trials: Floats | None = None  # (rows,)

    def label(self, value: float) -> str:
        """One of `values`, as the user wrote it."""
        if self.column.kind == "text":
            return self.column.levels[int(value)]
        return format_value(value, self.column.kind)


class Encoded(NamedTuple):
    y: Floats  # (rows,)
    classes: tuple[str, ...] = ()  # the label of y = 0, 1, …, if y is a class


Encoding = Callable[[Target], Encoded]


class UnsuitableTarget(InputError):
    """The target does not suit this model, though it may suit another."""

    def __init__(self, message: str, column: Column) -> None:
        super().__init__(message)
        self.column = column


def as_numbers(target: Target) -> Encoded:
    """Use the target's values as they are. Refuse a text column."""
    if target.column.kind == "text":
        raise UnsuitableTarget(
            f"The target “{target.name}” holds text, not numbers.", target.column
        )
    return Encoded(target.values)
