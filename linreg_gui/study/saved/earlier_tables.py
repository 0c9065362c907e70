"""Earlier readings of a file are saved with only the columns that their runs and models use.

Otherwise a column that the user has since deleted, such as names, would go out with the study.
"""

from collections import defaultdict
from dataclasses import replace

from linreg_gui.data.table import Table
from linreg_gui.preparation.stacking import Stack
from linreg_gui.preparation.table import steps_without
from linreg_gui.study.data import Data
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.reconcile import with_report_of
from linreg_gui.study.study import Study
from linreg_gui.study.used_columns import used_columns


def without_unused_columns(study: Study) -> Study:
    """The study with its earlier tables cut down. The current table and a canvas stay whole."""
    users: list[tuple[Data, Settings]] = [(fit.data, fit.settings) for fit in study.kept_fits]
    for run in study.hidden_runs:
        users += [
            (run.data, run.settings),
            (run.data, with_report_of(study.settings, run.settings)),
        ]
    used = defaultdict[Table, set[str]](set)
    earlier = [each for each in users if each[0].source is not study.source and not study.canvas]
    for data, settings in earlier:
        needed = used_columns(settings, data.names)
        for step in reversed(data.preparation):
            if isinstance(step, Stack) or not needed.isdisjoint(step.makes):
                needed.update(step.reads)
        used[data.source] |= needed
    split = {data.source for data, settings in users if isinstance(settings.holdout, float)}
    tables = {table: _with_columns(table, names, table in split) for table, names in used.items()}

    def cut(data: Data) -> Data:
        if (table := tables.get(data.source)) is None:
            return data
        places = {name: index for index, name in enumerate(table.by_name)}
        cells = ((row, data.source.columns[i].name, v) for (row, i), v in data.edits.items())
        edits = {(row, places[name]): v for row, name, v in cells if name in places}
        gone = data.source.by_name.keys() - places.keys()
        return Data(table, edits, steps_without(data.preparation, gone))

    return replace(
        study,
        hidden_runs=tuple(replace(run, data=cut(run.data)) for run in study.hidden_runs),
        kept_fits=tuple(replace(fit, data=cut(fit.data)) for fit in study.kept_fits),
    )


def _with_columns(table: Table, names: set[str], keep_ranks: bool) -> Table:
    """Keep only the named columns. If any is dropped, so are the notes, which can quote cells.

    The ranks decide which rows are held out at random.
    """
    columns = tuple(column for column in table.columns if column.name in names)
    if len(columns) == len(table.columns):
        return table
    ranks_from = (lambda: table.ranks) if keep_ranks else None
    return replace(table, columns=columns, notes=(), ranks_from=ranks_from)
