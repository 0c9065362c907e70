"""The part of the exported code that reads cells as the fit read them.

pandas reads a file differently: 20240101 and 010 are numbers to it, and north is not North.
"""

from collections.abc import Iterable

from linreg_gui.data.options import NO_CODES
from linreg_gui.data.table import Table

COLUMNS = '''
def _plain(text):
    return "".join(unicodedata.normalize("NFKC", str(text)).casefold().split()).rstrip(".")


def _is_missing(cell):
    return cell is None or str(cell).strip() in ("", "nan", "NaT", "<NA>", *MISSING)


def _number(cell, name):
    try:
        return np.nan if _is_missing(cell) else float(cell)
    except (TypeError, ValueError):
        raise ValueError("is not a plain number") from None


def _keys(data, name):
    keys = getattr(data, "columns", data)
    return [name] if name in keys else [key for key in keys if _plain(key) == _plain(name)]


def _column(data, name, read):
    """One predictor as an array. A cell that cannot be read raises an error that names it."""
    if len(keys := _keys(data, name)) != 1:
        raise KeyError(f"There is no column {name!r}")
    column = data[keys[0]]
    cells = np.asarray(column)
    if cells.dtype.kind == "m" and hasattr(column, "to_list"):  # a frame has its own spelling
        cells = np.array(column.to_list(), dtype=object)
    if read is _number and cells.dtype.kind in "biuf":
        values = cells.astype(float)
    else:
        values = []
        for row, cell in enumerate(cells.ravel(), 1):
            try:
                values.append(read(cell, name))
            except ValueError as error:
                raise ValueError(f"Row {row} of {name!r}, '{cell}', {error}.") from None
        values = np.array(values).reshape(cells.shape)
    if values.dtype.kind == "f":
        numerals = (code.replace(",", ".") for code in MISSING)
        codes = [float(code) for code in numerals if re.fullmatch(NUMERAL, code)]
        values = np.where(np.isin(values, codes) | np.isinf(values), np.nan, values)
    return values
'''

DATE = '''
def _date(cell, name):
    """Days since 1970-01-01."""
    if _is_missing(cell):
        return np.nan
    text = str(cell).strip().removesuffix(".0")
    if re.fullmatch(r"\\d{8}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    elif re.fullmatch(NUMERAL, text):
        if not float(text) <= LATEST_DAY.get(name, -np.inf):
            raise ValueError("could be several dates. Write it as 2024-01-31")
        return float(text)
    if quarter := re.fullmatch(r"(\\d{4})[- ]?[Qq]([1-4])", text):
        text = f"{quarter[1]}-{3 * int(quarter[2]) - 2:02}"
    try:
        moment = datetime.fromisoformat(text + "-01" if len(text) == 7 else text)
    except ValueError:
        raise ValueError("is not a date such as 2024-01-31") from None
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() / 86400
'''

DURATION = '''
def _duration(cell, name):
    """Days."""
    if _is_missing(cell):
        return np.nan
    if isinstance(cell, timedelta | np.timedelta64):
        return np.timedelta64(cell) / np.timedelta64(1, "D")
    if isinstance(cell, float | int | np.number):
        return float(cell)
    if not re.fullmatch(r"\\d+(:\\d\\d){1,2}(\\.\\d+)?", text := str(cell).strip()):
        raise ValueError("is not a time such as 1:19:05")
    parts = [float(part) for part in text.split(":")]
    units = (60, 1) if len(parts) == 2 and TWO_PARTS == "m:ss" else (3600, 60, 1)
    return sum(part * unit for part, unit in zip(parts, units)) / 86400
'''

LEVEL = '''
def _moment(text):
    """The time that an ISO date stands for, or None for any other text."""
    with contextlib.suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc)


@functools.lru_cache(maxsize=100_000, typed=True)
def _level(cell, name):
    """The fit's spelling of a level. A new level stays as it is, and a missing one is ""."""
    levels = LEVELS[name]
    if _is_missing(cell) and cell not in levels:
        hidden = [each for each in levels if each in ("NA", "N/A", "n/a", "None", "null", "NULL")]
        if hidden and not isinstance(cell, str | None):
            raise ValueError(f"may have been {hidden[0]!r}. Use pandas' keep_default_na=False")
        return ""
    if isinstance(cell, float | int | np.number) and not isinstance(cell, bool):
        alike = [each for each in levels if re.fullmatch(NUMERAL, each) and float(each) == cell]
    elif (text := str(cell).strip()) in levels:
        return text
    elif moment := _moment(text):
        alike = [each for each in levels if _moment(each) == moment]
    else:
        alike = [each for each in levels if _plain(each) == _plain(text)]
    if len(alike) > 1:
        raise ValueError(f"could be {alike[0]!r} or {alike[1]!r}. Give it as that text")
    return alike[0] if alike else str(cell).strip()
'''

READERS = {"number": "_number", "date": "_date", "duration": "_duration", "text": "_level"}


def imports(table: Table, names: Iterable[str]) -> str:
    """The import lines that the exported code needs to read these columns."""
    kinds = {table[name].kind for name in names}
    lines = ["import contextlib", "import functools"] if "text" in kinds else []
    lines += ["import re", "import unicodedata"]
    if kinds & {"date", "text"}:
        lines.append("from datetime import datetime, timezone")
    if "duration" in kinds:
        lines.append("from datetime import timedelta")
    return "\n".join(lines)


def reading_code(table: Table, names: list[str], optional: str | None = None) -> str:
    """Source that defines `_columns(data)`: an array of numbers or of levels for each name.

    The `optional` column is read if it is there.
    """
    options, kinds = table.options, {table[name].kind for name in names}
    constants: dict[str, object] = {
        "NUMERAL": r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?",
        "MISSING": [code for code in options.missing if code != NO_CODES],
    }
    functions = [COLUMNS]
    if "date" in kinds:
        # A plain number counts days, unless it may be 202401, a year, or a spreadsheet's serial
        # number, which is 70 years higher. Years are dates only where the user said so.
        constants["LATEST_DAY"] = {
            name: table[name].extremes[1] + 20 * 365
            for name in names
            if table[name].kind == "date" and name not in options.types
        }
        functions.append(DATE)
    if "duration" in kinds:
        constants["TWO_PARTS"] = options.times or "h:mm"
        functions.append(DURATION)
    if "text" in kinds:
        constants["LEVELS"] = {n: table[n].levels for n in names if table[n].kind == "text"}
        functions.append(LEVEL)
    lines = ["", "def _columns(data):", "    columns = {}"]
    for name in dict.fromkeys([*names, optional] if optional else names):
        line = f"    columns[{name!r}] = _column(data, {name!r}, {READERS[table[name].kind]})"
        lines += [line] if name in names else [f"    if _keys(data, {name!r}):", f"    {line}"]
    functions.append("\n".join([*lines, "    return columns", ""]))
    return "\n".join(
        [*(f"{name} = {value!r}" for name, value in constants.items()), "", *functions]
    )
