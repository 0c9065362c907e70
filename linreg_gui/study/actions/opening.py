"""Opening a file, a frame or a saved study as a study."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from linreg_gui.core.errors import InputError
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import read
from linreg_gui.data.table import Table
from linreg_gui.preparation.catalogue import STEP_OPTIONS, pairs, steps_from
from linreg_gui.preparation.table import stack_in, steps_of
from linreg_gui.study.actions.playback import finish
from linreg_gui.study.actions.preparing import add_steps, prepared_by_options
from linreg_gui.study.actions.repeating import read_like, same_analysis
from linreg_gui.study.actions.steering import restarted, steer
from linreg_gui.study.data import Data
from linreg_gui.study.results.effects import check_estimates
from linreg_gui.study.results.new_rows import read_new_rows
from linreg_gui.study.results.result import Result
from linreg_gui.study.results.typed_unknowns import unknowns
from linreg_gui.study.saved.file import is_study, open_study
from linreg_gui.study.settings.declarations import ESTIMATES, Settings
from linreg_gui.study.settings.mistakes import refuse_new_mistake
from linreg_gui.study.settings.problems import check_against, check_given, with_columns
from linreg_gui.study.settings.reconcile import reconcile
from linreg_gui.study.study import Study

READING = {entry.name for entry in fields(ReadOptions)}
NOT_SETTINGS = {*READING, *STEP_OPTIONS, "replace_data", "use_columns"}


class NoFitError(InputError):
    """The data was read but cannot be fitted. The window offers to open it without a fit."""

    def __init__(self, cause: InputError, data: Data) -> None:
        super().__init__(str(cause), cause.fixes)
        self.data = data

    def study(self) -> Study:
        """Return a study of the data, without a fit."""
        return Study.without_fit(
            self.data.table(), Settings(solver="gradient"), str(self)
        ).with_data(self.data)


def split_options(options: Mapping[str, Any]) -> tuple[ReadOptions, dict[str, Any]]:
    """Split keyword options into those for the reader and the settings. Steps are left out."""
    reading = {name: v for name, v in options.items() if name in READING and v is not None}
    return ReadOptions(**reading), {n: v for n, v in options.items() if n not in NOT_SETTINGS}


def check_options(options: Mapping[str, Any]) -> None:
    """Raise for any invalid option that can be detected without the data."""
    reading, changes = split_options(options)
    reading.checked()
    Settings().changed(changes)
    steps_from(options)


def open_source(source: Any, options: Mapping[str, Any], *, watch: bool = False) -> Study:
    """Open a study. With `watch`, the defaults are gradient descent and one predictor.

    Settings that are given with a saved study start a new run on its data, unless they only alter
    the report. Its own runs are kept.
    """
    reading, changes = split_options(options)
    check_given(changes)
    settings = Settings(solver="gradient" if watch else "exact").changed(changes)
    other = options.get("replace_data")
    if options.get("use_columns") and other is None:
        raise InputError("use_columns chooses columns of another file, so it needs replace_data.")
    if not is_study(source):
        if other is not None:
            raise InputError("replace_data repeats a saved analysis, so it needs a .linreg study.")
        return _prepare_and_begin(read(source, reading), options, settings, watch)
    study = open_study(source)
    if other is not None:
        names = dict(pairs(options.get("use_columns") or (), "use_columns"))
        study = same_analysis(study, read_like(study, other, reading), names)
    if steps_from(options):
        study = add_steps(study, options)
    if study.unfitted and (changes or not watch):
        return steer(study, changes)
    if not changes:
        return study
    given = {name: getattr(settings, name) for name in changes}
    new = with_columns(study.table, reconcile(study.table, study.settings, given))
    refuse_new_mistake(study.table, new, study.settings)
    if new.changed(study.settings.part("report")) == study.settings:
        return steer(study, new.part("report"))
    return restarted(study, new)


def _prepare_and_begin(
    source: Table, options: Mapping[str, Any], settings: Settings, watch: bool
) -> Study:
    table = prepared_by_options(source, options)
    if stack := stack_in(steps_of(table)):  # stacked values are the default target
        settings = replace(settings, y=settings.y or stack.names[1])
    data = Data(source, {}, steps_of(table))
    try:
        return Study.begin(table, settings, just_one=watch, check=True).with_data(data)
    except InputError as error:
        if not watch:
            raise
        raise NoFitError(error, data) from error


def open_table(source: Any, options: Mapping[str, Any]) -> Table:
    """Open the data alone, which need not have a fit."""
    reading = split_options(options)[0]
    if others := options.keys() - {*READING, *STEP_OPTIONS}:
        raise InputError(f"“{min(others)}” is not an option for reading or preparing data.")
    if not is_study(source):
        return prepared_by_options(read(source, reading), options)
    data = open_study(source).data
    return prepared_by_options(data.edited_source(), options, data.preparation)


def solve(
    source: Any, options: Mapping[str, Any], predict: Any = None, inverse: Any = None
) -> tuple[Study, Result]:
    """Open, run to the end and report."""
    study = open_source(source, options)
    new_rows = (
        None
        if predict is None
        else read_new_rows(study.problem.design, predict, split_options(options)[0])
    )
    if options.get("against"):
        check_against(study.problem, study.settings)
    check_estimates(study.problem, Settings().changed({n: options.get(n) for n in ESTIMATES}))
    measured = unknowns(inverse)
    for y in measured:
        study.answer.invert(y)  # a model that cannot be inverted is refused before the run
    study = finish(study)
    return study, replace(study.result, new_rows=new_rows, measured=measured)
