"""The linreg-gui command. `fit` never imports Qt."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from linreg_gui import __version__, explore
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import printable


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See “{self.prog} --help”.")


def window_parser() -> Parser:
    parser = Parser(
        prog="linreg-gui",
        description="Watch and steer a regression as it is fitted.",
        epilog="To fit without a window: linreg-gui fit FILE. See linreg-gui fit --help.",
    )
    parser.add_argument("file", nargs="?", help="a data file or a saved .linreg study")
    parser.add_argument("--check", action="store_true", help="try the window on every example")
    parser.add_argument("--version", action="version", version=f"linreg-gui {__version__}")
    return parser


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _column_kind(text: str) -> tuple[str, str]:
    name, equals, kind = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as COLUMN=number, date or text")
    return name, kind


def fit_parser() -> Parser:
    from linreg_gui.study.settings import FIELDS

    parser = Parser(
        prog="linreg-gui fit",
        usage="%(prog)s FILE [options]",
        description="Fit a model and print the result.",
        epilog="Exit status: 0 with a result, 1 if diverged or separated, 2 for bad input.",
        argument_default=argparse.SUPPRESS,
    )
    parser.add_argument("file", metavar="FILE", help="a data file or a saved .linreg study")
    solver, output = parser.add_argument_group("solver"), parser.add_argument_group("results")
    groups = {"objective": parser.add_argument_group("model"), "report": output}
    for name, entry in FIELDS.items():
        kind, meaning = entry.metadata["kind"], entry.metadata["meaning"]
        meaning += f": {', '.join(kind.choices)}" * bool(kind.choices)
        meaning += f" (default: {entry.default})" * (entry.default not in (None, ()))
        form: dict[str, Any] = {"metavar": "VALUE"}
        if isinstance(entry.default, bool):
            form = {"action": argparse.BooleanOptionalAction}
        elif kind.many:
            form |= {"nargs": "+", "action": "extend"}
        groups.get(entry.metadata["part"], solver).add_argument(_flag(name), help=meaning, **form)

    add = output.add_argument
    add("--predict", metavar="FILE", help="Add predictions for this file's rows")
    add("--inverse", metavar="Y", nargs="+", help="Add the x that gives each measured y")
    add("--json", action="store_true", help="Print JSON instead of a table")
    add("-o", "--output", metavar="FILE", help="Write .json .csv .html .tex .py .svg .txt .linreg")
    add("--table", choices=("parameters", "predictions", "history", "data"), help="For a .csv")

    add = parser.add_argument_group("reading (each is worked out unless given)").add_argument
    add("--delimiter", metavar="MARK", help="A character, tab, space")
    add("--decimal", metavar="MARK", help="The decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="Such as utf-8, gbk, cp1252 or shift_jis")
    add("--header", metavar="LINE", type=int, help="The header's line; 0 for none")
    add("--sheet", metavar="NAME", help="The sheet of a workbook")
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="Day, month or year first")
    add("--spellings", choices=("merge", "keep"), help="For categories such as Aa and aa")
    add("--type", dest="types", metavar="COL=KIND", type=_column_kind, action="append",
        help="Read a column as number, date or text")  # fmt: skip
    return parser


def as_options(fix: Fix) -> str:
    words = []
    for name, value in fix.changes.items():
        if name == "types":
            words += [f'--type "{column}={kind}"' for column, kind in value.items()]
        elif value is None:
            words.append(f"(leave out {_flag(name)})")
        elif isinstance(value, bool):
            words.append(_flag(name if value else f"no-{name}"))
        else:
            words.append(f"{_flag(name)} {value}")
    return f"{fix.label}: {' '.join(words)}"


def complain(kind: str, message: str, fixes: Sequence[Fix] = ()) -> None:
    lines = [f"linreg-gui: {kind}: {message}", *(f"  {as_options(fix)}" for fix in fixes)]
    print(*map(printable, lines), sep="\n", file=sys.stderr)


def show(text: str) -> None:
    """Print to standard output, whose reader may have left, as `head` does."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe so
            raise InputError(f"The output could not be written: {error.strerror}.") from error


def run_fit(arguments: Sequence[str]) -> int:
    options = vars(fit_parser().parse_args(arguments))
    from linreg_gui.export import files
    from linreg_gui.study.opening import solve

    own = ("file", "predict", "inverse", "json", "output", "table")
    source, predict, inverse, json, output, sheet = (options.pop(name, None) for name in own)
    if "types" in options:
        options["types"] = dict(options["types"])
    if output is not None:
        files.check_target(output, source, predict)
    study, result = solve(source, options, predict, inverse)
    text = files.TEXTS[".json" if json else ".txt"](study, result)
    if output is not None:
        files.write(output, study, result, sheet or ("predictions" if predict else "parameters"))
    show(text)
    if result.diagnosis and not result.converged:
        complain(result.status.value, result.diagnosis.message, result.diagnosis.fixes)
    return int(result.status in ("diverged", "separated"))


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
        return run_window(arguments)
    except InputError as error:
        complain("error", str(error), error.fixes)
    except MemoryError:
        complain("error", "There is not enough memory for this data and model.")
    except KeyboardInterrupt:
        return 130
    return 2
