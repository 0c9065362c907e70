"""How a file is to be read."""

from __future__ import annotations

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from linreg_gui.core.errors import InputError

Kind = Literal["number", "date", "text"]
_DELIMITER_NAMES = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
}


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices. `None` leaves a choice to the reader."""

    delimiter: str | None = None  # one character; " " stands for runs of spaces
    decimal: str | None = None  # "." or ","
    encoding: str | None = None
    header: int | None = None  # the header's line, counted from 1; 0 for no header
    sheet: str | None = None
    date_order: str | None = None  # "dmy" or "mdy"; "ymd" for dates such as 24-01-31
    spellings: str | None = None  # "merge" or "keep" categories such as North and north
    types: Mapping[str, Kind] = field(default_factory=dict)

    def checked(self) -> ReadOptions:
        """The same choices in their standard spellings, or a message about one that is wrong."""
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
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be “.” or “,”, not “{self.decimal}”.")
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise InputError(f"The date order must be dmy, mdy or ymd, not “{self.date_order}”.")
        if self.spellings not in (None, "merge", "keep"):
            raise InputError(f"spellings must be merge or keep, not “{self.spellings}”.")
        if self.header is not None and not (isinstance(self.header, int) and self.header >= 0):
            raise InputError(f"The header must be a line number, or 0 for none, not {self.header}.")
        for name, kind in self.types.items():
            if kind not in get_args(Kind):
                raise InputError(
                    f"The type of “{name}” must be number, date or text, not “{kind}”."
                )
        return replace(self, delimiter=delimiter, encoding=_codec(self.encoding))


def _codec(encoding: str | None) -> str | None:
    if encoding is None:
        return None
    try:
        "a".encode(encoding)  # refuses codecs such as base64, which are not for text
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"There is no encoding “{encoding}”.") from error
    return codecs.lookup(encoding).name
