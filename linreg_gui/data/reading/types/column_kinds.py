"""Inferring each text column's type from all of its cells: number, date, duration or text."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import listing
from linreg_gui.core.notes import Note, Remark
from linreg_gui.data.options import NO_CODES, READ_OPTIONS, Kind, ReadOptions, choice_fix
from linreg_gui.data.reading.types import dates, durations, numbers
from linreg_gui.data.reading.types.cells import VALUES, is_missing, kind_of, quoted, trim
from linreg_gui.data.table import Ambiguity, Column, format_value

EXACT_INTEGERS = 2.0**53
_RATIO = "^[0-9]+:(?:[0-9]|[6-9][0-9]|[0-9]{3,})$"  # 1:2 and 1:100 show that 1:10 is no time
_OPTION_FOR = {"number": "decimal", "date": "date_order", "duration": "times"}


@dataclass(frozen=True)
class _Readings:
    """A column's values under each decimal mark, date order or time format."""

    kind: Kind
    values: dict[str, Floats]
    shown: str | None = None  # the choice that the column's own cells prove
    usual: str | None = None  # the choice to make if nothing in the file proves one
    flag: str | None = None  # the first cell from which a flag was removed


def infer_types(
    texts: Mapping[str, pl.Series],
    options: ReadOptions,
    marks: Collection[str] = (),
    *,
    trimmed: bool = True,
) -> tuple[dict[str, Column], ReadOptions, list[Note]]:
    """Return the typed columns, the options with the inferred choices filled in, and notes.

    `marks` are the decimal marks of the file's other columns.
    """
    plain = (
        _plain_category(name, cells) for name, cells in texts.items() if name not in options.types
    )
    columns = {column.name: column for column in plain if column}
    texts = {
        name: cells if trimmed else trim(cells)
        for name, cells in texts.items()
        if name not in columns
    }
    if codes := [code for code in options.missing if code != NO_CODES]:
        texts = {name: cells.set(cells.is_in(codes), None) for name, cells in texts.items()}
    found = {}
    for index, (name, cells) in enumerate(texts.items()):
        progress.report(index / len(texts))
        found[name] = _readings(cells, options.types.get(name), options)

    def agreed(kind: Kind, *others: str) -> str | None:
        """Return the format that the columns of this kind prove, if there is exactly one."""
        shown = {each.shown for each in found.values() if each and each.kind == kind}
        choices = (shown | set(others)) - {None}
        return choices.pop() if len(choices) == 1 else None

    made = replace(
        options,
        decimal=options.decimal or agreed("number", *marks),
        date_order=options.date_order or agreed("date"),
        times=options.times or agreed("duration"),
    )
    notes = _notes({name: each for name, each in found.items() if each}, made)
    for name, cells in texts.items():
        progress.report(1)
        readings = found.pop(name)
        columns[name] = (
            _column(name, cells, readings, made) if readings else _text_column(name, cells)
        )
    return columns, made, notes


def _notes(found: Mapping[str, _Readings], options: ReadOptions) -> list[Note]:
    """Return notes on the flags that were ignored and the time formats that were assumed."""
    notes: list[Note] = []
    if flags := [f"{quoted(each.flag)} in “{name}”" for name, each in found.items() if each.flag]:
        notes.append(Remark(f"Flags after numbers are ignored: {listing(flags, len(flags), 3)}."))
    for name, each in found.items():
        if each.kind == "duration" and each.usual and not options.times:
            text = f"The times in “{name}” are read as hours and minutes."
            notes.append(Remark(text, (choice_fix("times", "m:ss"),)))
    return notes


def invalid_among(cells: pl.Series, values: Floats) -> tuple[np.ndarray, pl.Series]:
    """Return the indices and texts of the cells that gave no value and are not marked missing."""
    rows = np.flatnonzero(np.isnan(values))
    odd = cells.gather(rows)
    invalid = ~is_missing(odd)
    return rows[invalid.to_numpy()], odd.filter(invalid)


def by_row(rows: np.ndarray, texts: pl.Series) -> dict[int, str]:
    """Map row indices to texts. It works in slices, so that other threads can run."""
    mapping: dict[int, str] = {}
    for start in range(0, len(rows), step := 20_000):
        pairs = rows[start : start + step].tolist(), texts[start : start + step].to_list()
        mapping.update(zip(*pairs, strict=True))
    return mapping


def _plain_category(name: str, cells: pl.Series) -> Column | None:
    """Return a text column at once if it has few levels and they are all trimmed words."""
    column = Column(name, "text", cells.rechunk())
    if len(cells) < 5000 or not column.repeats or len(levels := column.level_series) > 5000:
        return None
    words = trim(levels).str.normalize("NFC")
    # A figure after a letter, as in L7, may still be a date or an amount of money.
    valued = words.str.contains(r"^\W*\d|(?i)^(?:true|false)$").any() or any(
        kind_of(word) in VALUES for word in words.filter(words.str.contains(r"\d"))
    )
    return column if words.equals(levels) and not valued else None


def _text_column(name: str, cells: pl.Series) -> Column:
    return Column(name, "text", cells.str.normalize("NFC").rechunk())


def _readings(cells: pl.Series, kind: Kind | None, options: ReadOptions) -> _Readings | None:
    """Parse cells as `kind`, or as the first type that fits. Return None for text."""
    if kind == "text":
        return None
    if kind == "date":
        return _as_dates(cells, options, requested=True)
    if kind == "duration":
        return _as_durations(cells, options, requested=True)
    if booleans := _as_booleans(cells):
        return booleans
    if kind == "number":
        return _as_numbers(cells, options)
    if cells.null_count() == len(cells) or _are_codes(cells):
        return None
    with_digits = cells.str.contains(r"\d")
    if 2 * with_digits.sum() < (~is_missing(cells)).sum():
        return None
    # The first cells decide only the order of the attempts, because no cell fits two types.
    first = cells.filter(with_digits)[:20]
    attempts = {_as_numbers: numbers.is_number, _as_dates: dates.is_date}
    if cells.str.contains(":", literal=True).any() and not cells.str.contains(_RATIO).any():
        attempts[_as_durations] = durations.is_duration
    for attempt in sorted(attempts, key=lambda each: -sum(map(attempts[each], first))):
        progress.report()
        if _fits(cells, readings := attempt(cells, options)):
            return readings
    return None


def _are_codes(cells: pl.Series) -> bool:
    """Whether the cells are like postcodes: digits of one length, some with a leading zero."""
    if not cells.str.contains("^0[0-9]{2,}$").any():
        return False
    known = cells.filter(~is_missing(cells))
    return known.str.len_bytes().n_unique() == 1 and known.str.contains("^[0-9]+$").all()


def _fits(cells: pl.Series, readings: _Readings) -> bool:
    """Whether enough of the cells were parsed for the column to have this type."""
    values = np.fmax.reduce(list(readings.values.values()))
    fitting = int(np.count_nonzero(~np.isnan(values)))
    _, invalid = invalid_among(cells, values)
    if not fitting or len(invalid) > fitting:
        return False
    words = invalid.filter(~invalid.str.contains("^[<>≤≥]"))  # <5 says that numbers belong here
    return len(words) <= fitting / 4 or words.n_unique() <= 3


def _as_booleans(cells: pl.Series) -> _Readings | None:
    first = cells[:100].drop_nulls().to_list()
    if any(cell.lower() not in ("true", "false") and kind_of(cell) != "missing" for cell in first):
        return None
    lower = cells.str.to_lowercase()
    if not lower.is_in(["true", "false"]).any():
        return None
    values = lower.replace_strict({"true": 1.0, "false": 0.0}, default=None).to_numpy()
    return None if len(invalid_among(cells, values)[0]) else _Readings("number", {"": values})


def _without_unit(cells: pl.Series) -> pl.Series:
    """Remove a unit, as in "12 kg", if every cell with a digit has the same one."""
    figures = cells.filter(cells.str.contains("[0-9]"))
    unit = figures[:1].str.extract(r"[0-9](\s[^\s0-9][^\s]{0,7})$").first()
    if isinstance(unit, str) and figures.str.ends_with(unit).all():
        return cells.str.strip_suffix(unit)
    return cells


def _as_numbers(cells: pl.Series, options: ReadOptions) -> _Readings:
    cells = _without_unit(cells)
    flagged = cells.filter(cells.str.contains(numbers.FLAG))
    if flagged.is_empty() or not _are_flags(flagged, cells):
        return _by_decimal_mark(cells, options)
    bare = cells.str.replace(numbers.FLAG, "${1}")
    return replace(_by_decimal_mark(bare, options), flag=flagged[0])


def _are_flags(flagged: pl.Series, cells: pl.Series) -> bool:
    """Whether letters after numbers are flags, and not labels (1 a, 1 b) or units (5 s, 2 d)."""
    units = len(flagged) == cells.count() and flagged.str.contains(" [sd]$").all()
    return not units and not (cells.str.contains("^[0-9]+ a$")).any()


def _by_decimal_mark(cells: pl.Series, options: ReadOptions) -> _Readings:
    """Parse numbers with each possible decimal mark, and find which one the cells support."""
    cells = cells.set(numbers.mismatched(cells), None)
    if options.decimal or not cells.str.contains("[.,．]").any():
        return _Readings("number", {"": numbers.parse(cells, options.decimal or ".")})
    values = {mark: numbers.parse(cells, mark) for mark in ".,"}
    point, comma = values.values()
    only = {".": _only_in_first(point, comma), ",": _only_in_first(comma, point)}
    unsure = _differing(point, comma)
    mark = max(only, key=lambda each: np.count_nonzero(only[each]))
    proof, open_cells = cells.filter(only[mark]), cells.filter(unsure)
    if len(proof):
        # One mistyped 2,5 among many like 1.234 must not multiply all of those by 1000.
        group = numbers.OTHER_MARK[mark]
        grouped = open_cells.str.contains(group, literal=True).sum()
        if grouped <= 4 * len(proof) or proof.str.contains(group, literal=True).any():
            return _Readings("number", values, shown=mark)
        return _Readings("number", values)
    if open_cells.str.contains(",", literal=True).any() or options.delimiter == ";":
        return _Readings("number", values)
    # 852 beside 2.100: no program drops the decimals of one number and pads those of the next.
    padded = open_cells.str.ends_with("0").any() and (point == comma).any()
    return _Readings("number", values, usual=None if padded and options.delimiter == "\t" else ".")


def _as_dates(cells: pl.Series, options: ReadOptions, *, requested: bool = False) -> _Readings:
    """Parse dates in each possible order. `requested` means that the user chose this type."""
    if options.date_order or not dates.has_order(cells):
        order = options.date_order or "dmy"
        return _Readings("date", {"": dates.parse(cells, order, requested=requested)})
    values = {order: dates.parse(cells, order, requested=requested) for order in ("dmy", "mdy")}
    day_first, month_first = values.values()
    if dates.may_start_with_year(cells):
        year_first = dates.parse(cells, "ymd", requested=requested)
        if not _only_in_first(np.fmax(day_first, month_first), year_first).any():
            if _only_in_first(day_first, month_first).any():
                del values["mdy"]
            return _Readings("date", {"ymd": year_first, **values})
    proofs = {
        "dmy": _only_in_first(day_first, month_first),
        "mdy": _only_in_first(month_first, day_first),
    }
    shown = [order for order, proof in proofs.items() if proof.any()]
    if shown:
        return _Readings("date", values, shown=shown[0] if len(shown) == 1 else None)
    # Where dates are written with points, the day comes first.
    with_points = not cells.str.contains("^[0-9]{1,2}[-/]").any()
    return _Readings("date", values, shown="dmy" if with_points else None)


def _as_durations(cells: pl.Series, options: ReadOptions, *, requested: bool = False) -> _Readings:
    """Parse durations as h:mm and as m:ss, and find which format the cells support."""
    values = durations.readings(cells)
    if requested:  # a plain number counts days
        days = numbers.parse(cells, options.decimal or ".")
        values = {choice: np.fmax(each, days) for choice, each in values.items()}
    hours, minutes = values.values()
    short = _differing(hours, minutes)
    if options.times or not short.any():
        return _Readings("duration", {"": values[options.times or "h:mm"]})
    if len(full := hours[(hours == minutes) & (hours != 0)]):
        # Beside 1:19:05, 24:10 has lost an hour of 0. Beside 08:30:15, 09:00 has lost its seconds.
        too_long = np.median(np.abs(hours[short])) > 3 * np.median(np.abs(full))
        return _Readings("duration", values, shown="m:ss" if too_long else "h:mm")
    on_a_clock = np.nanmax(hours) <= 1
    if on_a_clock and cells.filter(short).str.contains("^[0-9]{2}:").all():
        return _Readings("duration", values, shown="h:mm")
    return _Readings("duration", values, usual="h:mm" if on_a_clock or requested else None)


def _only_in_first(values: Floats, others: Floats) -> Flags:
    return ~np.isnan(values) & np.isnan(others)


def _differing(values: Floats, others: Floats) -> Flags:
    """Mark the rows where both arrays have a value and the values differ."""
    return (values < others) | (values > others)


def _column(name: str, cells: pl.Series, readings: _Readings, options: ReadOptions) -> Column:
    """Build a column from the best of its readings, and record any ambiguity."""
    field = _OPTION_FOR[readings.kind]
    choice = "" if "" in readings.values else readings.shown or getattr(options, field)
    if choice not in readings.values:
        choice = readings.usual
    ambiguity = None
    if choice is None:
        ambiguity = _ambiguity(name, cells, readings)
        choice = min(readings.values, key=lambda each: np.isnan(readings.values[each]).sum())
    values = readings.values[choice]
    if readings.kind == "number" and name not in options.types:
        ambiguity = ambiguity or _lost_digits(name, cells, values, options)
    return Column(name, readings.kind, values, by_row(*invalid_among(cells, values)), ambiguity)


def _ambiguity(name: str, cells: pl.Series, readings: _Readings) -> Ambiguity | None:
    """Describe a conflict between the first two readings, or return None if there is none."""
    field = _OPTION_FOR[readings.kind]
    one, other, *_ = readings.values.values()
    if (unsure := _differing(one, other)).any():
        row = int(unsure.argmax())
        first, second = (format_value(float(each[row]), readings.kind) for each in (one, other))
        cause = f"{quoted(cells[row])} could be {first} or {second}"
    elif (left := _only_in_first(one, other)).any() and (right := _only_in_first(other, one)).any():
        examples = (quoted(cells[int(rows.argmax())]) for rows in (left, right))
        cause = f"{' and '.join(examples)} do not agree"
    else:
        return None
    fixes = tuple(choice_fix(field, choice) for choice in readings.values)
    return Ambiguity(
        f"In “{name}”, {cause}. Choose the {READ_OPTIONS[field].label.lower()}.", fixes
    )


def _lost_digits(
    name: str, cells: pl.Series, values: Floats, options: ReadOptions
) -> Ambiguity | None:
    """Return an ambiguity if different long integers round to the same float."""
    long = np.abs(values) >= EXACT_INTEGERS
    if not long.any():
        return None
    whole = cells.filter(long).str.contains("^[-+]?[0-9]+$").all()
    if not whole or cells.filter(long).n_unique() == pl.Series(values[long]).n_unique():
        return None
    return Ambiguity(
        f"“{name}” has whole numbers so long that different ones round to the same value, "
        f"such as {quoted(cells[int(long.argmax())])}. Choose its type.",
        tuple(
            Fix(label, {"types": {**options.types, name: kind}})
            for kind, label in (("number", "Round them"), ("text", "Read them as text"))
        ),
    )
