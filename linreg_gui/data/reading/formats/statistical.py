"""Reading SPSS, Stata and SAS files, and recognising R's files. pyreadstat is imported late."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import listing
from linreg_gui.core.notes import Remark
from linreg_gui.data import limits
from linreg_gui.data.options import NO_CODES, Kind, ReadOptions
from linreg_gui.data.reading.formats import frames
from linreg_gui.data.reading.types.dates import day_numbers
from linreg_gui.data.table import Ambiguity, Column, Table, format_value

# pyreadstat's function for each format: the program's name, and how the file begins.
_FORMATS = {
    "read_sav": ("SPSS", rb"\$FL[23]"),
    "read_por": ("SPSS", rb"(?s).{400,500}SPSSPORT"),
    "read_dta": ("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "read_sas7bdat": ("SAS", rb"\0{12}\xc2\xea\x81\x60"),
    "read_xport": ("SAS", rb"HEADER RECORD\*{7}LIB"),
}
_R_START = re.compile(rb"RD[XAB][23]\n|X\n\0\0\0[\2\3]")
_R_COMPRESSED_OR_TEXT = (b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"A\n", b"B\n")

# Display formats that mark a date or a duration, with their units in a day. The first match holds.
_TIME_FORMATS: dict[str, tuple[tuple[str, Kind, float], ...]] = {
    "SPSS": (
        ("[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR", "date", 86_400),
        ("[DM]?TIME", "duration", 86_400),
    ),
    "Stata": (
        ("%-?t[cC][HhMmSs:._ap]*[Hh]:?[Mm][HhMmSs:._aApP]*", "duration", 86_400_000),
        ("%-?t[cC].*", "date", 86_400_000),
        ("%-?t?d.*", "date", 1),
    ),
    "SAS": (
        ("DATETIME|(DATE|MDY)AMPM|DT[A-Z]+|NLDATM[A-Z]*|(E|B|IS)8601D[TNXZ]", "date", 86_400),
        ("(NL)?TIME|TIMEAMPM|TOD|HHMM|MMSS|HOUR|(E|B|IS)8601[TL][MXZ]", "duration", 86_400),
        ("(WEEK|WORD|NL)?DAT[EX][A-Z]*|(DD|MM|YY){2,3}[A-Z]?|YY(Q|MON)[A-Z]*", "date", 1),
        ("MONYY|YEAR|JULIAN|(E|B|IS)8601DA", "date", 1),
    ),
}
_EPOCHS = {"SPSS": -141_428, "Stata": -3653, "SAS": -3653}  # 1582-10-14 and 1960-01-01, in days
_STATA_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}  # in a year


def format_of(start: bytes, name: str) -> str | None:
    """Return the format of a file that begins with `start`, if it is one of these. Refuse R's."""
    named_as_r = name.lower().endswith((".rds", ".rda", ".rdata"))
    if _R_START.match(start) or (named_as_r and start.startswith(_R_COMPRESSED_OR_TEXT)):
        is_rds = name.lower().endswith(".rds")
        step = "readRDS(file.choose())" if is_rds else "get(load(file.choose()))"
        raise InputError(
            f"“{name}” is an R data file, which cannot be read. Convert it to CSV in R: "
            f'd <- {step}; write.csv(d, "data.csv", row.names = FALSE)'
        )
    return next((key for key, (_, magic) in _FORMATS.items() if re.match(magic, start)), None)


def read(
    file: IO[bytes], name: str, options: ReadOptions, preview: int | None, file_format: str
) -> Table:
    """Read a file in a format that `format_of` has found. Declared missing values are missing."""
    program = _FORMATS[file_format][0]
    data, metadata = _load(file, name, options.encoding, preview, file_format)
    columns: dict[str, Column | pl.Series] = {}
    notes: list[Remark] = []
    value_labels = metadata.variable_value_labels
    if file_format == "read_sas7bdat" and (catalogue := _catalogue_beside(file)):
        try:
            value_labels = _catalogue_labels(catalogue, metadata, options.encoding)
        except InputError as error:
            notes.append(Remark(f"The value labels are left out. {error}"))
    for column in metadata.column_names:
        progress.report()
        cells, wanted = data.pop(column), options.types.get(column)
        labels = value_labels.get(column, {})
        named = {code: label for code, label in labels.items() if label}
        if metadata.readstat_variable_types[column] == "string":
            texts = pl.Series(cells, dtype=pl.String).replace("", None)
            is_category = named and wanted != "number"
            columns[column] = _category(column, texts, named) if is_category else texts
            continue
        values = np.array(cells, dtype=float)
        display = metadata.original_variable_types[column] or ""
        found = columns[column] = _numeric(column, values, program, display)
        named = {code: label for code, label in named.items() if isinstance(code, int | float)}
        if named and found.kind == "number" and wanted in (None, "text"):
            nominal = wanted == "text" or metadata.variable_measure[column] == "nominal"
            columns[column], remarks = _labelled(found, named, options, nominal=nominal)
            notes += remarks
    table = frames.read(columns, options, None, name, from_file=True)
    return replace(table, summary=program, notes=(*notes, *table.notes))


def _catalogue_beside(file: IO[bytes]) -> Path | None:
    """Find the SAS catalogue of value labels: one of the same name, or else formats.sas7bcat."""
    if not isinstance(file.name, str):  # an unpacked file has no folder
        return None
    paths = (Path(file.name).with_suffix(".sas7bcat"), Path(file.name).parent / "formats.sas7bcat")
    return next(filter(Path.is_file, paths), None)


def _catalogue_labels(path: Path, metadata: Any, encoding: str | None) -> dict[str, Any]:
    """Return each column's value labels. The catalogue lists them by the column's format."""
    import pyreadstat

    try:
        with path.open("rb") as file:
            found = pyreadstat.read_sas7bcat(file, encoding=encoding, output_format="dict")[1]
    except (OSError, UnicodeError, pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"“{path.name}” cannot be read: {str(error).rstrip('.')}.") from error

    def bare(display: str) -> str:
        return display.upper().rstrip("0123456789.")  # without its width

    labels = {bare(display): each for display, each in found.value_labels.items()}
    return {name: labels.get(bare(each), {}) for name, each in metadata.variable_to_label.items()}


class _Reporting(io.RawIOBase):
    """A file that reports progress as it is read. pyreadstat has no way to do that itself."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.size = file, file.seek(0, 2)
        self.cancelled: progress.Cancelled | None = None

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        try:
            progress.report(self._file.tell() / self.size)
        except progress.Cancelled as cancelled:  # pyreadstat would turn it into a read error
            self.cancelled = cancelled
            return 0
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _load(
    file: IO[bytes], name: str, encoding: str | None, preview: int | None, file_format: str
) -> tuple[dict[str, list[Any]], Any]:
    """Return pyreadstat's columns and metadata. The size is checked before any row is read."""
    import pyreadstat

    program, raw = _FORMATS[file_format][0], _Reporting(file)
    buffered = io.BufferedReader(raw, 2**16)
    shared: dict[str, object] = {"output_format": "dict", "disable_datetime_conversion": True}
    if encoding and file_format != "read_por":
        shared["encoding"] = encoding

    def load(**arguments: object) -> tuple[dict[str, list[Any]], Any]:
        buffered.seek(0)
        try:
            data, metadata = getattr(pyreadstat, file_format)(buffered, **shared, **arguments)
        except (UnicodeError, pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            cause = str(error).rstrip(".")
            if isinstance(error, UnicodeError) or "encoding" in cause:
                raise InputError(
                    f"The text in “{name}” cannot be decoded. Choose the file's encoding.",
                    [Fix("Read as Windows-1252", {"encoding": "cp1252"})],
                ) from error
            raise InputError(f"“{name}” is a damaged {program} file: {cause}.") from error
        finally:
            if raw.cancelled:
                raise raw.cancelled
        cells = (metadata.number_rows or 0) * metadata.number_columns
        limits.check(name, metadata.number_columns, limits.MAX_COLUMNS, "columns")
        limits.check(name, cells, limits.MAX_STATISTICAL_CELLS, "cells")
        return data, metadata

    if file_format == "read_xport" and raw.size % 80:  # it has no row count to show a lost end
        raise InputError(f"“{name}” is a damaged SAS file: its last record is incomplete.")
    width = load(metadataonly=True)[1].number_columns
    # Some formats do not state their number of rows, so reading stops just past the limit.
    return load(row_limit=preview or limits.MAX_STATISTICAL_CELLS // max(1, width) + 1)


def _numeric(name: str, values: Floats, program: str, display: str) -> Column:
    """Return numbers, dates or durations, as the column's display format says."""
    if program == "Stata" and (period := re.match("%-?t([wmqh])", display)):
        each_year, ones = _STATA_PERIODS[period[1]], np.ones(len(values))
        years, index = np.divmod(np.floor(np.nan_to_num(values)), each_year)
        weeks, months = (index, 0 * index) if each_year == 52 else (0, index * 12 / each_year)
        days = day_numbers(1960 + years, months + 1, ones) + 7 * weeks
        return Column(name, "date", np.where(np.isnan(values), np.nan, days))
    display = display if program == "Stata" else display.upper()
    for pattern, kind, units in _TIME_FORMATS[program]:
        if re.fullmatch(f"(?:{pattern})[0-9.]*", display):
            epoch = _EPOCHS[program] if kind == "date" else 0
            return Column(name, kind, (values + epoch * units) / units)
    return Column(name, "number", values)


def _labelled(
    column: Column, labels: Mapping[float, str], options: ReadOptions, *, nominal: bool
) -> tuple[Column, list[Remark]]:
    """Apply value labels. The column is a category if it is `nominal` or every value has a label.

    Otherwise it stays numeric. A labelled code that lies apart from the other values, such as 99
    for "Refused", may mean a missing value, so the user is asked.
    """
    name, values = column.name, column.values
    if chosen := [code for code, label in labels.items() if label.strip() in options.missing]:
        column = replace(column, data=(values := np.where(np.isin(values, chosen), np.nan, values)))
    present = np.unique(values[~np.isnan(values)])
    has_label = np.isin(present, list(labels))
    if not has_label.any():
        return column, []
    if nominal or has_label.all():
        return _category(name, pl.Series(values, nan_to_null=True), labels), []
    # A scale's labelled ends, as in 1 "Never" to 5 "Always", continue its ordinary steps.
    plain, steps = present[~has_label], np.diff(present)
    inner = steps[(present[:-1] >= plain[0]) & (present[1:] <= plain[-1])]
    runs = np.cumsum(np.append(0, steps > inner.max(initial=1) * (1 + 1e-9)))
    apart = present[(runs != runs[~has_label][0]) | ((present < 0) & (plain[0] >= 0))].tolist()
    if apart and NO_CODES not in options.missing:
        codes = listing((f"{format_value(c, 'number')} “{labels[c]}”" for c in apart), len(apart))
        fixes = (
            Fix("They are missing", {"missing": (*options.missing, *(labels[c] for c in apart))}),
            Fix("They are real values", {"types": {**options.types, name: "number"}}),
        )
        message = f"“{name}” has labelled codes that may stand for missing values: {codes}."
        return replace(column, ambiguity=Ambiguity(message, fixes)), []
    text = f"“{name}” is read as numbers, because only some of its values have labels."
    fix = Fix("Read as a category", {"types": {**options.types, name: "text"}})
    return column, [Remark(text, (fix,))]


def _category(name: str, codes: pl.Series, labels: Mapping[Any, str]) -> Column:
    """Return the labels as a category in the order of the codes. A shared label gets its code."""
    present = codes.drop_nulls().unique().sort().to_list()
    spelled = {c: c if isinstance(c, str) else format_value(c, "number") for c in present}
    levels = {code: labels.get(code, spelled[code]).strip() for code in present}
    uses = Counter(levels.values())
    levels = {
        c: text if uses[text] == 1 else f"{text} ({spelled[c]})" for c, text in levels.items()
    }
    texts = codes.replace_strict(levels, default=None, return_dtype=pl.String)
    return Column(name, "text", texts, stated_order=tuple(levels.values()))
