"""Parsing times of day and durations. The pattern works in both `re` and polars."""

import re

import numpy as np
import polars as pl

from linreg_gui.core.arrays import Floats

_FORM = (
    r"^(?:(?P<days>-?[0-9]{1,6}) days?,? )?(?P<sign>[-+])?(?P<first>[0-9]{1,9})"
    r":(?P<second>[0-5][0-9])(?::(?P<third>[0-5][0-9]))?(?:[.,](?P<fraction>[0-9]+))?"
    r"(?:\s?(?P<half>[aApP])\.?[mM]\.?)?$"
)
_PATTERN = re.compile(_FORM)


def is_duration(cell: str) -> bool:
    return bool(_PATTERN.match(cell))


def readings(cells: pl.Series) -> dict[str, Floats]:
    """Parse trimmed cells as days, once as "h:mm" and once as "m:ss". Other cells give NaN."""
    parts = cells.str.extract_groups(_FORM).struct.unnest()
    first, second, third, days = (
        parts[name].cast(pl.Float64).to_numpy() for name in ("first", "second", "third", "days")
    )
    fraction = ("0." + parts["fraction"]).cast(pl.Float64).to_numpy()
    twelve_hour = parts["half"].is_not_null().to_numpy()
    afternoon = parts["half"].is_in(["p", "P"]).fill_null(False).to_numpy()
    first = np.where(twelve_hour, first % 12 + 12 * afternoon, first)
    sign = np.where(parts["sign"].eq_missing("-").to_numpy(), -1, 1)
    with_hours = twelve_hour | ~np.isnan(third)

    def in_days(from_hours: np.ndarray) -> Floats:
        seconds = (first * 60 + second) * np.where(from_hours, 60, 1) + np.nan_to_num(third)
        return (sign * (seconds + np.nan_to_num(fraction)) + np.nan_to_num(days) * 86_400) / 86_400

    return {"h:mm": in_days(with_hours | np.isnan(fraction)), "m:ss": in_days(with_hours)}


def formatted(days: pl.Series) -> pl.Series:
    """Format days as h:mm:ss, to the microsecond."""
    total = (days.abs() * 86_400e6).round().cast(pl.Int64, strict=False)

    def part(unit: int, size: int, digits: int) -> pl.Series:
        return (total // unit % size).cast(pl.String).str.zfill(digits)

    sign = (days < 0).replace_strict({True: "-", False: ""})
    hours = (total // 3_600_000_000).cast(pl.String)
    clock = sign + hours + ":" + part(60_000_000, 60, 2) + ":" + part(1_000_000, 60, 2)
    return (clock + "." + part(1, 1_000_000, 6)).str.strip_suffix(".000000")
