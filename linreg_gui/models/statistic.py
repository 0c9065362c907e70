"""Statistics of a whole fit, such as R² or the cross-validated error."""

from typing import NamedTuple

from linreg_gui.core.notes import Note


class Statistic(NamedTuple):
    key: str  # in the JSON
    label: str  # for people; empty if only programs need it
    value: float | str  # NaN where it applies but has no value
    headline: bool = False  # one of the few that matter most


class CrossValidation(NamedTuple):
    """The cross-validated error, measured as the family's `error` does."""

    error: float
    method: str  # such as "10-fold" or "leave-one-out"
    cause: Note | None = None  # why there is no error, or which rows it leaves out
    unscored: tuple[int, ...] = ()  # the numbers of the rows that it leaves out
