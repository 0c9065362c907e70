"""How a file is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["number", "date", "text"]


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices. `None` leaves a choice to the reader."""

    delimiter: str | None = None  # one character; " " stands for runs of spaces
    decimal: str | None = None  # "." or ","
    encoding: str | None = None
    header: int | None = None  # the header's line, counted from 1; 0 for no header
    sheet: str | None = None
    date_order: str | None = None  # "dmy" or "mdy"
    types: Mapping[str, Kind] = field(default_factory=dict)
