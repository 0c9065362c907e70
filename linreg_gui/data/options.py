"""The options for reading a file. The command and the import dialog are built from them."""

from __future__ import annotations

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from linreg_gui.core.arguments import as_list
from linreg_gui.core.errors import Fix, InputError

Kind = Literal["number", "date", "duration", "text"]

NO_CODES = "none"
"""Among `missing`, it says that a suspected code, or NA in a text column, is a real value."""


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices. `None` leaves a choice to the reader. `READ_OPTIONS` describes each."""

    delimiter: str | None = None  # one character; " " stands for runs of spaces
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None  # the header's line, counted from 1; 0 for no header
    sheet: str | None = None
    date_order: str | None = None
    spellings: str | None = None
    types: Mapping[str, Kind] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    times: str | None = None
    skip: int | None = None  # lines to ignore at the top, unless `header` gives a line

    @property
    def first_line(self) -> int:
        """The line from which the table is looked for, counted from 1."""
        return self.header or (self.skip or 0) + 1

    def checked(self) -> ReadOptions:
        """Return the options in their standard spellings, or raise `InputError` for a wrong one."""
        delimiter = _DELIMITER_NAMES.get(self.delimiter or "", self.delimiter)
        if delimiter is not None and not (
            isinstance(delimiter, str)
            and len(delimiter) == 1
            and delimiter.isascii()
            and delimiter not in '"\r\n'
        ):
            raise InputError(
                f"The delimiter must be one ASCII character other than a quote, not “{delimiter}”."
            )
        if self.header is not None and not (isinstance(self.header, int) and self.header >= 0):
            raise InputError(f"The header must be a line number, or 0 for none, not {self.header}.")
        if self.skip is not None and not (isinstance(self.skip, int) and self.skip >= 0):
            raise InputError(f"The lines to skip must be a count of 0 or more, not {self.skip}.")
        for name, option in READ_OPTIONS.items():
            if option.closed and (value := getattr(self, name)) is not None:
                _check_choice(f"The choice of {option.label.lower()}", value, option)
        for name, kind in self.types.items():
            _check_choice(f"The type of “{name}”", kind, READ_OPTIONS["types"])
        codes = (str(code).strip() for code in as_list(self.missing) if code is not None)
        missing = tuple(dict.fromkeys(codes))
        return replace(self, delimiter=delimiter, encoding=_codec(self.encoding), missing=missing)


@dataclass(frozen=True)
class ReadOption:
    """The label, help and choices of one field of `ReadOptions`."""

    label: str
    help: str
    metavar: str = ""  # the value's name in the command's help
    choices: Mapping[Any, str] = field(default_factory=dict)  # the usual values, with their labels
    closed: bool = False  # no other value is allowed
    value_type: type = str
    many: bool = False  # it takes several values


READ_OPTIONS = {
    "delimiter": ReadOption(
        "Delimiter",
        "What separates the cells: a character, tab or space",
        "MARK",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Spaces"},
    ),
    "decimal": ReadOption(
        "Decimal mark",
        "The decimal mark, a point or a comma. The other separates thousands",
        "MARK",
        {".": "Decimal point", ",": "Decimal comma"},
        closed=True,
    ),
    "encoding": ReadOption(
        "Encoding",
        "How letters are stored, such as utf-8, cp1252, gbk or shift_jis",
        "NAME",
        {
            "utf-8": "Unicode (UTF-8)",
            "utf-16": "Unicode (UTF-16)",
            "cp1256": "Arabic (1256)",
            "cp1257": "Baltic (1257)",
            "cp1250": "Central European (1250)",
            "gb18030": "Chinese, simplified (GBK)",
            "big5hkscs": "Chinese, traditional (Big5)",
            "cp1251": "Cyrillic (1251)",
            "cp1253": "Greek (1253)",
            "cp1255": "Hebrew (1255)",
            "cp932": "Japanese (Shift JIS)",
            "cp949": "Korean (949)",
            "cp874": "Thai (874)",
            "cp1254": "Turkish (1254)",
            "cp1258": "Vietnamese (1258)",
            "cp1252": "Western (1252)",
            "cp850": "Western, DOS (850)",
            "mac-roman": "Western, old Mac",
        },
    ),
    "header": ReadOption(
        "Header",
        "The line of the column names, which also picks one of several tables; 0 for none",
        "LINE",
        value_type=int,
    ),
    "skip": ReadOption(
        "Skip lines",
        "The number of lines to ignore at the top, which picks a later table that has no header",
        "LINES",
        value_type=int,
    ),
    "sheet": ReadOption("Sheet", "The sheet of a workbook", "NAME"),
    "date_order": ReadOption(
        "Date order",
        "Whether a date such as 03/04/05 has the day, the month or the year first",
        choices={"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"},
        closed=True,
    ),
    "times": ReadOption(
        "Time format",
        "Whether 24:10 is hours and minutes, or minutes and seconds",
        choices={"h:mm": "Hours and minutes", "m:ss": "Minutes and seconds"},
        closed=True,
    ),
    "spellings": ReadOption(
        "Spellings",
        "Whether categories such as Aa and aa are one or two",
        choices={"merge": "Aa and aa are the same", "keep": "Aa and aa are different"},
        closed=True,
    ),
    "missing": ReadOption(
        "Missing codes",
        "Cells that stand for a missing value in every column, such as -999. "
        "“none” says that a suspected code, or NA in a text column, is a real value",
        "CODE",
        many=True,
    ),
    "types": ReadOption(
        "Column type",
        "Read a column as number, date, duration or text",
        "COL=KIND",
        {"number": "Number", "date": "Date", "duration": "Time or duration", "text": "Text"},
    ),
}
_DELIMITER_NAMES = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
}


def choice_fix(name: str, value: str) -> Fix:
    """Return the fix that sets the option `name` to one of its listed values."""
    return Fix(READ_OPTIONS[name].choices[value], {name: value})


def _check_choice(subject: str, value: object, option: ReadOption) -> None:
    if value not in tuple(option.choices):
        *others, last = (each if each[1:] else f"“{each}”" for each in option.choices)
        raise InputError(f"{subject} must be {', '.join(others)} or {last}, not “{value}”.")


def _codec(encoding: str | None) -> str | None:
    """Return Python's standard name for a text encoding, or raise `InputError`."""
    if encoding is None:
        return None
    try:
        "a".encode(encoding)  # refuses codecs such as base64, which are not for text
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"There is no encoding “{encoding}”.") from error
    return codecs.lookup(encoding).name
