"""Detecting the delimiter of a text file."""

import re
from collections import Counter
from functools import cache

from linreg_gui.data.reading.types.cells import VALUES, kind_of

NAMES = {"\t": "tabs", ";": "semicolons", "|": "pipes", ",": "commas", " ": "spaces"}
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"(?![^\s,;|])')
_LINES = 200


def declared(line: str) -> str | None:
    """Return the delimiter that Excel's first line, such as sep=;, declares."""
    found = re.fullmatch(r'(?i)"?sep=([\t -~])"?[,;\t ]*', line)
    return found[1] if found else None


def guess(text: str) -> str:
    """Return the delimiter that gives the most digits in numeric cells, in rows of one length."""
    is_value = cache(lambda cell: kind_of(cell.strip()) in VALUES)
    # What is inside quotes cannot separate cells, and counts only as a figure or a word.
    text = _QUOTED.sub(lambda found: "0" if is_value(found[0][1:-1]) else "q", text)
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    bare = lines[:10] + lines[10 :: len(lines) // _LINES + 1]

    tabbed = 2 * sum("\t" in line for line in bare) > len(bare)

    def score(delimiter: str) -> tuple[bool, int]:
        """Return whether all rows have one length, and the most digits in rows of one length."""
        digits: Counter[int] = Counter()
        lengths = set()
        for line in bare:
            # Among lines with tabs, one such as "Page 2" is a title and not two cells.
            title = tabbed and delimiter == " " and re.fullmatch(r"\[?[^\W\d]+ \d+\W?", line)
            cells = [line] if title else _split(line, delimiter)
            lengths.add(len(cells))
            values = "".join(filter(is_value, cells))
            words = [cell for cell in cells if not is_value(cell)]
            if delimiter == " " and (not values or _otherwise_delimited(line, words)):
                continue
            if len(cells) > 1:
                digits[len(cells)] += 1 + sum(map(str.isdigit, values))
        best = max(digits.values(), default=0)
        return bool(best) and len(lengths) == 1, best

    scores = {delimiter: score(delimiter) for delimiter in NAMES}
    # Commas and spaces are common inside cells, so even rows prove less for them.
    even = [delimiter for delimiter in NAMES if scores[delimiter][0]]
    candidates = even if set(even) - set(", ") else NAMES
    best = max(candidates, key=lambda delimiter: scores[delimiter][1] * (1 + scores[delimiter][0]))
    lone = [len(_split(line, best)) == 1 for line in bare]
    whole = all(single or is_value(line) for single, line in zip(lone, bare, strict=True))
    if not scores[best][1] or (whole and lone[0] and not is_value(bare[0])):
        # One column, so 1,5 is one number: any delimiter that is not there will do.
        return min(NAMES, key=lambda delimiter: sum(delimiter in line for line in bare))
    return best


def _split(line: str, delimiter: str) -> list[str]:
    return re.split("[ \t]+", line.strip()) if delimiter == " " else line.split(delimiter)


def _is_run(cell: str) -> bool:
    """Whether the text between two tabs is itself several values, with spaces between them."""
    return kind_of(cell.strip()) == "text" and all(kind_of(each) != "text" for each in cell.split())


def _otherwise_delimited(line: str, words: list[str]) -> bool:
    """Whether a line seems to use a delimiter other than spaces."""
    if "\t" in line and " " in line and any(re.search(r"\w", word) for word in words):
        return any(" " in cell.strip() and not _is_run(cell) for cell in line.split("\t"))
    return bool(re.search("[,;|]", "".join(words)))
