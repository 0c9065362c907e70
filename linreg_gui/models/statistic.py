"""One figure of a whole fit."""

from typing import NamedTuple

from linreg_gui.core.notes import Note


class Statistic(NamedTuple):
    key: str  # in the JSON
    label: str  # for people; empty if only programs need it
    value: float | str  # NaN where it applies but has no value
    headline: bool = False  # one of the few that matter most


class CrossValidation(NamedTuple):
    """The error on rows that were left out, measured as the loss's `error` does."""

    error: float
    method: str  # such as "10-fold"; it starts with "approximate" if the error is an estimate
    cause: Note | None = None  # why there is no error
