"""Parsing dates. The patterns work in both `re` and polars."""

import re

import numpy as np
import polars as pl

from linreg_gui.core.arrays import Floats

MICROSECONDS_A_DAY = 86_400e6
_MONTH_NAMES = (
    "jan january januar janvier ene enero",
    "feb february februar février febrero",
    "mar march mär märz mrz mars marzo",
    "apr april avril abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juillet julio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember décembre dic diciembre",
)
_MONTHS = {name: str(n) for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NAMED = rf"(?P<m>{'|'.join(_MONTHS)})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = "(?P<d>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = "(?P<y>[0-9]{4}|[0-9]{2})"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9](?:[.,][0-9]+)?))?(?:\s?(?P<half>[ap])\.?m\.?)?"
    r" ?(?:z|utc|gmt)?(?:(?P<east>[-+][0-9]{2}):?(?P<east_minutes>[0-9]{2})?)?)?"
)
_EITHER_ORDER = (
    f"^(?P<d>[0-9]{{1,2}})(?:[-/]|\\. ?)(?P<m>[0-9]{{1,2}})(?:[-/]|\\. ?){_YEAR}{_TIME}$"
)
_FORMS = (
    f"^(?P<y>[0-9]{{4}})[-/.年](?P<m>[0-9]{{1,2}})[-/.月](?P<d>[0-9]{{1,2}})日?{_TIME}$",
    _EITHER_ORDER,
    rf"^{_WEEKDAY}{_DAY}\.?[-/ ]?{_NAMED},?[-/ ]?{_YEAR}{_TIME}$",
    f"^{_WEEKDAY}{_NAMED}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}{_TIME}$",
    f"^(?P<y>[0-9]{{4}})[-/ ]{_NAMED}(?:[-/ ]{_DAY}{_TIME})?$",
    "^(?P<y>(?:1[6-9]|2[01])[0-9]{2})[-/年m](?P<m>[0-9]{1,2})月?$",
    "^(?P<m>[0-9]{1,2})[-/](?P<y>(?:1[6-9]|2[01])[0-9]{2})$",
    f"^{_NAMED},?[-/ ](?P<y>[0-9]{{4}})$",
    "^(?P<y>[0-9]{4})[-/ ]?q(?P<quarter>[1-4])$",
    "^q(?P<quarter>[1-4])[-/ ]?(?P<y>[0-9]{4})$",
)
# These are dates only in a column that is known to hold dates: 20240131, 2024 and Jan-24.
_DATE_COLUMN_FORMS = (
    "^(?P<y>[0-9]{4})(?:(?P<m>[0-9]{2})(?P<d>[0-9]{2})?)?$",
    f"^{_NAMED}[-/ ]{_YEAR}$",
)
_ANY = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(_FORMS)))
_ISO = {
    "%Y-%m-%d": "",
    "%Y-%m-%d %H:%M:%S%.f": r" \d\d:\d\d:[0-5]\d(\.\d{1,6})?",
    "%Y-%m-%dT%H:%M:%S%.f": r"T\d\d:\d\d:[0-5]\d(\.\d{1,6})?",
}
SPREADSHEET_EPOCH = 25_569  # 1970-01-01 as a serial number


def is_date(cell: str) -> bool:
    return bool(_ANY.match(cell.lower()))


def has_order(cells: pl.Series) -> bool:
    """Whether any cell starts with a day or a month, in digits."""
    return cells.str.contains(r"^[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.]").any()


def may_start_with_year(cells: pl.Series) -> bool:
    """Whether cells such as 24-01-15 vary less at the start than at the end, as years would."""
    if cells.str.contains("[0-9]{4}").any():
        return False
    parts = cells.str.extract_groups("^([0-9]{2})[-/.][0-9]{2}[-/.]([0-9]{2})").struct.unnest()
    return parts[:, 0].n_unique() < parts[:, 1].n_unique()


def parse(cells: pl.Series, order: str, *, requested: bool = False) -> Floats:
    """Parse trimmed cells as days since 1970-01-01, in UTC if they have an offset, or NaN."""
    for iso, time in _ISO.items():  # many times faster than the general patterns
        if cells.str.contains(rf"^\d{{4}}-\d\d-\d\d{time}$").all():
            moments = cells.str.to_datetime(iso, time_unit="us", strict=False)
            return moments.cast(pl.Int64).to_numpy() / MICROSECONDS_A_DAY
    days = np.full(len(cells), np.nan)
    lower = cells.str.to_lowercase()
    for form in _FORMS + _DATE_COLUMN_FORMS if requested else _FORMS:
        rows = lower.str.contains(form).arg_true()
        if len(rows):
            parts = lower.gather(rows).str.extract_groups(form).struct.unnest()
            if form == _EITHER_ORDER:
                parts = parts.rename(dict(zip("dmy", order, strict=True)))
            days[rows.to_numpy()] = _days(parts)
    if requested:
        serial = cells.str.extract(r"^[0-9]{5}(?:\.[0-9]+)?$", 0).cast(pl.Float64).to_numpy()
        days = np.where(np.isnan(serial), days, serial - SPREADSHEET_EPOCH)
    return days


def day_numbers(year: Floats, month: Floats, day: Floats) -> Floats:
    """Return days since 1970-01-01, or NaN where there is no such date."""
    months = ((year - 1970) * 12 + month - 1).astype(np.int64)
    first, following = (
        (months + step).astype("M8[M]").astype("M8[D]").astype(np.int64) for step in (0, 1)
    )
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return np.where(valid, first + day - 1, np.nan)


def _days(parts: pl.DataFrame) -> Floats:
    """Convert the captured parts of dates and times to days since 1970-01-01."""

    def part(name: str, default: float = 0) -> Floats:
        if name not in parts:
            return np.full(len(parts), default)
        texts = parts[name].replace(_MONTHS) if name == "m" else parts[name].str.replace(",", ".")
        return texts.cast(pl.Float64).fill_null(default).to_numpy()

    year, month, day, hour = part("y"), part("m", 1), part("d", 1), part("hour")
    short = (parts["y"].str.len_bytes() == 2).to_numpy()
    year = year + short * np.where(year < 69, 2000, 1900)  # as POSIX strptime does
    if "quarter" in parts:
        month = 3 * part("quarter") - 2
    days = np.where(hour <= 24, day_numbers(year, month, day), np.nan)
    if "half" in parts:
        twelve_hour = parts["half"].is_not_null().to_numpy()
        afternoon = parts["half"].eq_missing("p").to_numpy()
        hour = np.where(twelve_hour, hour % 12 + 12 * afternoon, hour)
    east = part("east")
    minutes = (hour - east) * 60 + part("minute") - np.copysign(part("east_minutes"), east)
    moment = (days * 1440 + minutes) * 60e6 + np.round(part("second") * 1e6)
    return moment / MICROSECONDS_A_DAY
