"""The linreg-gui command. `fit` and `describe` never import Qt."""

from __future__ import annotations

import argparse
import errno
import io
import os
import re
import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, get_args

from linreg_gui import __version__, describe, explore
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import printable

if TYPE_CHECKING:
    from linreg_gui.data.options import ReadOption
    from linreg_gui.study.settings.declarations import Setting

METAVARS = {
    "column": "COL",
    "whole": "N",
    "choice": "NAME",
    "text": "TEXT",
    "mapping": "NAME=VALUE",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See “{self.prog} --help”.")


def window_parser() -> Parser:
    parser = Parser(
        prog="linreg-gui",
        description="Watch and steer a regression as it is fitted.",
        epilog="To fit without a window: linreg-gui fit FILE. See linreg-gui fit --help. "
        "To summarise the columns: linreg-gui describe FILE.",
    )
    parser.add_argument("file", nargs="?", help="a data file or a saved .linreg study")
    parser.add_argument("--check", action="store_true", help="try the window on every example")
    parser.add_argument("--version", action="version", version=f"linreg-gui {__version__}")
    return parser


def _parse_figure_option(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as NAME=VALUE")
    return name.strip().replace("-", "_"), value


class _ColumnKinds(argparse.Action):
    """Collects each COLUMN=KIND into one dictionary."""

    def __call__(self, parser: Any, options: Any, text: Any, flag: str | None = None) -> None:
        name, equals, kind = text.rpartition("=")
        if not equals:
            raise argparse.ArgumentError(self, "write it as COLUMN=KIND")
        options.types = getattr(options, "types", {}) | {name: kind}


def _help(text: str, choices: Collection[str] = (), default: object = None) -> str:
    """Return an option's help text for argparse, with its choices and default."""
    if choices:
        text += f" [{', '.join(choices)}]"
    if default or default == 0:
        text += f" (default: {default})"
    return text.replace("%", "%%")


def _setting_argparse_keywords(setting: Setting) -> dict[str, Any]:
    """Return the keywords of `add_argument`. Values stay text, which the setting checks."""
    form = setting.kind.form
    if form == "flag":
        return {
            "action": argparse.BooleanOptionalAction,
            "help": _help(setting.help, default="on" if setting.default else None),
        }
    choices = () if form == "column" else setting.kind.choices
    arguments = {
        "metavar": METAVARS.get(form, "VALUE"),
        "help": _help(setting.help, choices, setting.default),
    }
    if form == "list":
        return arguments | {"nargs": "+", "action": "extend"}
    return arguments | ({"action": "append"} if form == "mapping" else {})


def _read_option_argparse_keywords(name: str, option: ReadOption) -> dict[str, Any]:
    arguments = {"metavar": option.metavar or None, "help": _help(option.help)}
    if name == "types":
        return arguments | {"action": _ColumnKinds}
    if option.many:
        return arguments | {"nargs": "+", "action": "extend"}
    choices = tuple(option.choices) if option.closed else None
    return arguments | {"type": option.value_type, "choices": choices}


def _command_parser(name: str, description: str, epilog: str | None = None) -> Parser:
    """Start the parser of `fit` or `describe`. Options that are not given are left out."""
    parser = Parser(
        f"linreg-gui {name}", "%(prog)s FILE [options]", description, epilog,
        argument_default=argparse.SUPPRESS,
    )  # fmt: skip
    parser.add_argument("file", metavar="FILE", help="a data file or a saved .linreg study")
    return parser


def fit_parser() -> Parser:
    from linreg_gui.presentation.options import flag
    from linreg_gui.study.settings.declarations import SETTINGS, Group
    from linreg_gui.study.settings.figure_style import OPTIONS

    status = "Exit status: 0 with a result, 1 if diverged or separated, 2 for bad input."
    parser = _command_parser("fit", "Fit a model and print the result.", status)
    groups = {name: parser.add_argument_group(name) for name in get_args(Group)}
    for name, setting in SETTINGS.items():
        groups[setting.group].add_argument(flag(name), **_setting_argparse_keywords(setting))

    add = groups["results"].add_argument
    add("--predict", metavar="FILE", help="Add predictions for this file's rows")
    add("--inverse", metavar="Y", nargs="+", action="extend",
        help="Add the x that gives each measured y. 90,92,89 is three readings of one")  # fmt: skip
    add("--json", action="store_true", help="Print JSON instead of a table")
    add("-o", "--output", metavar="FILE",
        help="Write .json .csv .html .tex .py .txt .linreg .png .pdf or .svg")  # fmt: skip
    add("--table", metavar="NAME", help="For a .csv: parameters, predictions, history, data, "
        "groups, effects, means, slopes, differences or derived")  # fmt: skip
    add("--chart", metavar="NAME", help="For a figure: fit (the default), residuals, roc, …")
    add("--figure", metavar="NAME=VALUE", type=_parse_figure_option, nargs="+", action="extend",
        help=_help("A figure's options", OPTIONS))  # fmt: skip

    add = _add_data_options(parser).add_argument
    add("--replace-data", metavar="FILE", help="Repeat a study's analysis on this file")
    add("--use-columns", metavar="OLD=NEW", action="append",
        help="With --replace-data, use its column NEW in place of OLD")  # fmt: skip
    return parser


def _add_data_options(parser: Parser) -> argparse._ArgumentGroup:
    """Add the options that prepare and read the data, and return the group of the former."""
    from linreg_gui.data.options import READ_OPTIONS
    from linreg_gui.preparation.catalogue import STEP_OPTIONS
    from linreg_gui.presentation.options import flag

    steps = parser.add_argument_group("preparation (the file is never changed)")
    for name, step in STEP_OPTIONS.items():
        steps.add_argument(flag(name), dest=name, metavar=step.metavar, nargs=step.nargs,
            help=_help(step.help), action="append" if step.repeats else "store")  # fmt: skip
    reading = parser.add_argument_group("reading (each is detected unless given)")
    for name, option in READ_OPTIONS.items():
        reading.add_argument(flag(name), dest=name, **_read_option_argparse_keywords(name, option))
    return steps


def describe_parser() -> Parser:
    about = "Print a summary of each column, and the strongest correlations."
    parser = _command_parser("describe", about)
    parser.add_argument("--json", action="store_true", help="Print JSON instead of a table")
    parser.add_argument("-o", "--output", metavar="FILE", help="Write .csv, .json or .txt")
    _add_data_options(parser)
    return parser


def complain(kind: str, message: str, fixes: Sequence[Fix] = ()) -> None:
    """Print an error or a diagnosis to standard error, with the options that may fix it."""
    lines = [f"linreg-gui: {kind}: {message}"]
    if fixes:
        from linreg_gui.presentation.options import as_options

        lines += [f"  {as_options(fix)}" for fix in fixes]
    print(*map(printable, lines), sep="\n", file=sys.stderr)


def show(text: str) -> None:
    """Print to standard output. A closed pipe, as after `| head`, is not an error."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe so
            raise InputError(f"The output could not be written: {error.strerror}.") from error


def check_readings(words: Sequence[str], decimal: str | None) -> None:
    """Refuse a comma that could either separate two readings or be part of one number."""
    one_number = r"-?\d+,\d+" if decimal == "," else r"-?[1-9]\d?,\d{3}"
    for word in words:
        if re.fullmatch(one_number, word):
            number = word.replace(",", "." if decimal == "," else "")
            raise InputError(
                f"“{word}” could be one number or two readings. "
                f"Write “{number}” or “{word.replace(',', '.0,')}.0”."
            )


def run_fit(arguments: Sequence[str]) -> int:
    options = vars(fit_parser().parse_args(arguments))
    from linreg_gui.export import files
    from linreg_gui.study.actions.opening import solve

    own = ("file", "predict", "inverse", "json", "output", "table")
    source, predict, inverse, json, output, sheet = (options.pop(name, None) for name in own)
    chart, style = options.pop("chart", None), dict(options.pop("figure", ()))
    if (chart or style) and output is None:
        raise InputError("--chart and --figure need a file to write, as in -o figure.png.")
    if output is not None:
        files.check_target(output, source, predict, options.get("replace_data"))
    study, result = solve(source, options, predict, inverse)
    check_readings(inverse or (), study.table.options.decimal)
    text = files.TEXTS[".json" if json else ".txt"](study, result)
    if output is not None:
        files.write(output, study, result, sheet, chart=chart, style=style)
    show(text)
    if result.diagnosis and not result.converged:
        complain(result.status.value, result.diagnosis.message, result.diagnosis.fixes)
    return int(result.status in ("diverged", "separated"))


def run_describe(arguments: Sequence[str]) -> int:
    options = vars(describe_parser().parse_args(arguments))
    source, json, output = (options.pop(name, None) for name in ("file", "json", "output"))
    description = describe(source, **options)
    if output is not None:
        description.save(output)
    show(description.to_json() if json else str(description))
    return 0


def run_window(arguments: Sequence[str]) -> int:
    options = window_parser().parse_args(arguments)
    try:
        import linreg_gui.qt.app  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"Qt cannot be loaded ({error}). docs/install.md lists the system libraries it needs."
        ) from error
    if options.check:
        from linreg_gui.qt.self_check import check

        return check()
    explore(options.file)
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.isatty():
            stream.reconfigure(errors="backslashreplace")  # not every terminal has α
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # not Windows' ANSI code page
    try:
        if arguments[:1] == ["fit"]:
            return run_fit(arguments[1:])
        if arguments[:1] == ["describe"]:
            return run_describe(arguments[1:])
        return run_window(arguments)
    except InputError as error:
        complain("error", str(error), error.fixes)
    except MemoryError:
        complain("error", "There is not enough memory for this data and model.")
    except KeyboardInterrupt:
        return 130
    return 2
