"""The same analysis on a new file: its steps, settings and figures, and none of the old data."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import quoted_list
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import read
from linreg_gui.data.table import Table
from linreg_gui.design.expression import nearest
from linreg_gui.preparation.table import steps_without
from linreg_gui.study.actions.reloading import NO_NAMES, missing_columns, settings_for
from linreg_gui.study.data import Data
from linreg_gui.study.saved.file import is_study
from linreg_gui.study.study import Study, ToPredict
from linreg_gui.study.unsaved_changes import work_in
from linreg_gui.study.used_columns import with_columns_renamed


class MissingColumns(InputError):
    """A file lacks columns that the analysis needs."""

    def __init__(self, study: Study, table: Table, missing: Collection[str]) -> None:
        self.file, self.columns = table.name, tuple(table.by_name)
        self.guesses: dict[str, str | None] = {}  # the likely replacement for each missing column
        for name in missing:
            self.guesses[name] = _guess(study.source, table, name, self.guesses.values())
        names = quoted_list(missing)
        chosen = {name: guess or "COLUMN" for name, guess in self.guesses.items()}
        super().__init__(
            f"“{table.name}” has no column {names}, which the analysis uses. It has "
            f"{quoted_list(self.columns, most=30)}.",
            [Fix("Choose other columns", {"use_columns": chosen})],
        )


def _guess(old: Table, new: Table, name: str, taken: Collection[str | None]) -> str | None:
    """Guess a missing column's replacement: a new one of its kind, by name or else by position."""
    fresh = [c.name for c in new.columns if c.name not in old.by_name and c.kind == old[name].kind]
    fresh = [each for each in fresh if each not in taken]
    in_place = new.columns[list(old.by_name).index(name) :][:1]
    return nearest(name, fresh) or next((c.name for c in in_place if c.name in fresh), None)


def check_columns(study: Study, table: Table, names: Mapping[str, str | None]) -> dict[str, str]:
    """Raise `MissingColumns` unless `names` has a column, or None for none, for each missing one.

    Return the replacements.
    """
    if missing := [name for name in missing_columns(study, table) if name not in names]:
        raise MissingColumns(study, table, missing)
    return {study.source[old].name: table[new].name for old, new in names.items() if new}


def read_again(source: object, options: ReadOptions, names: Mapping[str, str | None]) -> Table:
    """Read a file again. A chosen type follows its column's new name, or goes with the column."""
    if options.types:
        columns = read(source, replace(options, types={}), preview=1).by_name
        types = {names.get(name) or name: kind for name, kind in options.types.items()}
        options = replace(options, types={n: kind for n, kind in types.items() if n in columns})
    return read(source, options)


def belongs_to_data(study: Study) -> bool:
    """Whether the study has work that `same_analysis` would drop, such as edits or runs."""
    own = (study.edits, study.settings.exclude, study.kept_fits, study.lesson, work_in(study).runs)
    return any(own) or study.to_predict != ToPredict()


def read_like(study: Study, source: object, options: ReadOptions) -> Table:
    """Read another file with the study's codes for missing values, and its kinds of column."""
    if is_study(source):
        raise InputError("The new file must be a data file, not a study.")
    old = study.source
    options = replace(options, missing=(*old.options.missing, *options.checked().missing))
    table = read(source, options)
    needed = {*missing_columns(study, replace(table, columns=())), *old.options.types}
    kinds = {n: old[n].kind for n in needed & table.by_name.keys() if table[n].kind != old[n].kind}
    return read(source, replace(options, types=kinds | dict(options.types))) if kinds else table


def same_analysis(study: Study, table: Table, names: Mapping[str, str | None] = NO_NAMES) -> Study:
    """Start a study of `table`. `names` is as for `check_columns`.

    Edits, exclusions, runs, kept models and rows to predict belong to the old data, and stay there.
    """
    chosen = check_columns(study, table, names)
    steps = (step.renamed(chosen) for step in study.preparation)
    data = Data(table, {}, steps_without(steps, study.source.by_name.keys() - table.by_name.keys()))
    prepared = data.table()
    settings = with_columns_renamed(study.settings, study.table.by_name, chosen)
    settings = settings_for(prepared, study, settings.changed({"exclude": ()}), chosen)[0]
    fresh = Study.begin(prepared, settings).with_data(data)
    return replace(fresh, figures=study.figures, view=study.view)
