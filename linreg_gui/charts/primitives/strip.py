"""Layout of a figure's legend and captions in rows above the plot."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.primitives.figure import Area, Key, Line, Points, dot

SWATCH = 24
GAP = 14


class Placed(NamedTuple):
    key: Key
    row: int
    x: float


def flow(keys: Iterable[Key], width: float, measure: Callable[[str], float]) -> Iterator[Placed]:
    """Place keys left to right in rows. Long captions wrap between words; other keys do not."""
    row, x = 0, 0.0
    for key, following in pairwise((*keys, Key(""))):
        # A title stays in the row of its first entry.
        if x and key.is_title and x + measure(key.text + following.text) + GAP + SWATCH > width:
            row, x = row + 1, 0.0
        unbroken = key.swatch or key.whole_row or measure(key.text) < 2 / 3 * width
        pieces = [key.text] if unbroken else key.text.split(" ")
        while pieces:
            room, taken = width - x - SWATCH * bool(key.swatch), len(pieces)
            while taken and measure(" ".join(pieces[:taken])) > room:
                taken -= 1
            if x and (key.whole_row or taken < min(len(pieces), 3)):
                row, x = row + 1, 0.0
                continue
            text, pieces = " ".join(pieces[: taken or 1]), pieces[taken or 1 :]
            yield Placed(key._replace(text=text), row, x)
            x += width if key.whole_row or pieces else width - x - room + measure(text) + GAP


def elided(text: str, room: float, measure: Callable[[str], float]) -> str:
    """Shorten text to fit `room`, cutting between terms or words so that no number is split."""
    cuts = [found.end() for found in re.finditer(" [+−] ", text)][::-1]
    cuts += [found.end() for found in re.finditer(" ", text)][::-1]
    shorter = (text[:cut] + "…" for cut in cuts)
    return next((each for each in chain([text], shorter) if measure(each) <= room), text)


def swatch(key: Key, x: float, y: float) -> Line | Area | Points | None:
    """Return the legend symbol for a key, positioned in pixels."""
    ends, level = np.array([x, x + SWATCH - 7]), np.full(2, y)
    match key.swatch:
        case "":
            return None
        case "line" | "dashed":
            return Line(
                ends, level, key.colour, 2.5 if key.swatch == "line" else 1.3, key.swatch != "line"
            )
        case "area" | "faint area":
            return Area(
                ends, level - 5, level + 5, key.colour, 0.32 if key.swatch == "area" else 0.12
            )
        case symbol:
            return dot(float(ends.mean()), y, key.colour, 9, symbol)
