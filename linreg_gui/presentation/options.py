"""Settings and reading options as they are typed after the command."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any

from linreg_gui.core.errors import Fix
from linreg_gui.data.options import READ_OPTIONS
from linreg_gui.study.settings.declarations import SETTINGS


def flag(name: str) -> str:
    """Return the command-line flag of a setting or a reading option."""
    return "--" + {"types": "type", "columns": "column"}.get(name, name.replace("_", "-"))


def takes_several(name: str) -> bool:
    """Check whether the option's values follow it as separate words."""
    if name in SETTINGS:
        return SETTINGS[name].kind.form == "list"
    return name == "stack_names" or (name in READ_OPTIONS and READ_OPTIONS[name].many)


def _shell_quoted(word: str) -> str:
    if re.fullmatch(r"[\w.,:=/+-]+", word):
        return word
    if os.name == "posix" and re.search(r'[$`\\"!]', word):
        return shlex.quote(word)
    return '"' + word.replace('"', r"\"") + '"'  # this form suits every common shell


def _with_value(name: str, word: str) -> str:
    """Write an option and its value. argparse needs `=` before text that starts with a dash."""
    dashed = word.startswith("-") and not re.fullmatch(r"-\d*\.?\d+", word)
    return f"{flag(name)}{'=' if dashed else ' '}{_shell_quoted(word)}"


def as_option(name: str, value: Any) -> str:
    """Write a setting and its value as command-line options."""
    if isinstance(value, bool):
        return flag(name if value else f"no-{name}")
    if value is None or (isinstance(value, Mapping | tuple | list) and not value):
        return f"(leave out {flag(name)})"
    if isinstance(value, Mapping):
        pairs = [f"{key}={each}" for key, each in value.items()]
        if name in SETTINGS and SETTINGS[name].kind.form != "mapping":
            pairs = [",".join(pairs)]
        return " ".join(_with_value(name, pair) for pair in pairs)
    if not isinstance(value, tuple | list):
        return _with_value(name, str(value))
    if takes_several(name) and len(value) > 1:
        return " ".join([flag(name), *(_shell_quoted(str(each)) for each in value)])
    return _with_value(name, ",".join(map(str, value)))


def as_options(fix: Fix) -> str:
    """Write a fix as its label and the command's options that apply it."""
    words = " ".join(as_option(name, value) for name, value in fix.changes.items())
    return f"{fix.label}: {words}" if words else fix.label
