"""The columns that are used when the user names none."""

import re

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.sampling import SAMPLE, sample_of
from linreg_gui.data.table import Column, Table

_ID = re.compile(
    r"(?i:(.*[ _.-])?id|(row|obs|case|record|serial)[ _.]?(no|nr|num|number)?\.?"
    r"|index|idx|no\.?|nr\.?|#|rownames|unnamed: \d+|序号|编号)|.*[a-z](Id|ID)"
)
_YEAR = re.compile(r"(?i)(.*[ _.-])?(year|yr|jahr|año|ano|anno|année|annee)|年|年份|年度")
_UNNAMED = re.compile(r"column_\d+")


def _known(column: Column) -> Floats:
    sample = sample_of(column.values)
    return sample[np.isfinite(sample)]


def _is_id(column: Column) -> bool:
    if _ID.fullmatch(column.name):
        return bool((_known(column) % 1 == 0).all())
    values = column.values
    if not _UNNAMED.fullmatch(column.name) or len(values) < 3 or values[0] not in (0, 1):
        return False
    return bool((np.diff(values[:SAMPLE]) == 1).all() and (np.diff(values) == 1).all())


def _is_year(column: Column) -> bool:
    return bool(_YEAR.fullmatch(column.name))


def two_valued(column: Column) -> bool:
    """Whether the column holds just two values, judged on a sample."""
    return len(np.unique(_known(column))) == 2


def default_target(table: Table, taken: tuple[str, ...] = (), *, classes: bool = False) -> str:
    """A column named y or target, else the last numeric one that is not a year or an ID."""
    columns = [column for column in table.columns if column.name not in taken]
    named = [column for column in columns if column.name.casefold() in ("y", "target")]
    if named:
        return named[0].name
    if classes and (binary := [column for column in columns if two_valued(column)]):
        return binary[-1].name
    numeric = [column for column in columns if column.kind == "number"]
    if not numeric:
        left = " besides the predictors" if taken else ""
        raise InputError(f"{table.name} has no numeric column{left}, so there is nothing to fit.")
    plain = (column for column in reversed(numeric) if not (_is_year(column) or _is_id(column)))
    return next(plain, numeric[-1]).name


def default_predictors(table: Table, taken: tuple[str, ...]) -> tuple[str, ...]:
    """The other numeric columns less row numbers; failing those, dates, then row numbers."""
    columns = [column for column in table.columns if column.name not in taken]
    numeric = [column for column in columns if column.kind == "number"]
    chosen = (
        [column for column in numeric if not _is_id(column)]
        or [column for column in columns if column.kind == "date"]
        or numeric
    )
    if not chosen:
        text = " A text column can be chosen as one." if columns else ""
        raise InputError(
            f"{table.name} has no numeric column besides “{taken[0]}” to use as a predictor.{text}"
        )
    return tuple(column.name for column in chosen)


def most_correlated(table: Table, target: str, names: tuple[str, ...]) -> str:
    def strength(name: str) -> float:
        pair = np.array([sample_of(table[each].values, 100_000) for each in (name, target)])
        pair = pair[:, np.isfinite(pair).all(axis=0)]
        if pair.shape[1] < 3:
            return -1.0
        with np.errstate(all="ignore"):
            return float(np.nan_to_num(abs(np.corrcoef(pair)[0, 1]), nan=-1))

    return max(names, key=strength)
