"""Making column names unique, and checking the names in the options."""

import unicodedata
from collections.abc import Collection, Iterable

from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import quoted_list
from linreg_gui.data.options import ReadOptions


def distinct(given: Iterable[str]) -> list[str]:
    """Return unique names. An empty name becomes column_N, and a second x becomes x_2."""
    tidy = [unicodedata.normalize("NFC", " ".join(name.split())) for name in given]
    taken = set(tidy)
    counts: dict[str, int] = {}
    names = []
    for place, wanted in enumerate(tidy, 1):
        name = stem = wanted or f"column_{place}"
        if not wanted or wanted in counts:
            while name in taken:
                counts[stem] = counts.get(stem, 1) + 1
                name = f"{stem}_{counts[stem]}"
        counts.setdefault(name, 1)
        taken.add(name)
        names.append(name)
    return names


def check_types(options: ReadOptions, names: Collection[str]) -> None:
    for name in options.types:
        if name not in names:
            known = quoted_list(names, most=30)
            raise InputError(
                f"There is no column “{name}” to give a type. The columns are {known}."
            )
