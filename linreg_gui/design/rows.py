"""Which rows a fit uses, which it holds out, and why the others are left out."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.data.table import Column, Table
from linreg_gui.design import notes
from linreg_gui.design.expression import (
    Apply,
    ExpressionError,
    Program,
    condition_on,
    rows_meeting,
)
from linreg_gui.design.expression.tree import walk
from linreg_gui.design.factors import Variable
from linreg_gui.design.formula import Formula
from linreg_gui.design.notes import SHOWN, RowsNote
from linreg_gui.design.roles import ROLES


def indices_of(table: Table, numbers: Sequence[int]) -> Ints:
    """Convert row numbers, as the user sees them, to indices into the table."""
    wanted = np.asarray(numbers, dtype=np.intp)
    known = table.numbers
    if isinstance(known, range):
        found = wanted - known.start
        absent = (found < 0) | (found >= len(known))
    else:
        found = np.searchsorted(known, wanted)
        absent = known[np.minimum(found, len(known) - 1)] != wanted
    if absent.any():
        raise InputError(
            f"There is no row {wanted[absent][0]} to exclude. "
            f"The rows are numbered from {known[0]} to {known[-1]}."
        )
    return found


def numbers_of(table: Table, indices: Ints) -> Ints:
    """Convert indices into the table to row numbers, as the user sees them."""
    known = table.numbers
    return indices + known.start if isinstance(known, range) else known[indices]


class RowSelection:
    """Whether each row of a table is fitted, held out or left out. At first all are fitted."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.keep: Flags = np.ones(len(table), dtype=bool)
        self.held_out: Ints = np.zeros(0, dtype=np.intp)
        self.excluded: Ints = np.zeros(0, dtype=np.intp)
        self.notes: list[RowsNote] = []
        self._note_of_row = np.zeros(len(table), dtype=np.uint16)  # 0, or 1 + a place in `notes`

    @property
    def subset(self) -> Ints | None:
        """The rows that are fitted; None for all."""
        return np.flatnonzero(self.keep) if self.notes else None

    def note_on(self, row: int) -> RowsNote | None:
        return self.notes[self._note_of_row[row] - 1] if self._note_of_row[row] else None

    def among_kept(self, flags: Flags) -> Ints:
        """The indices of the flagged rows that are still kept."""
        return np.flatnonzero(flags & self.keep)

    def first_numbers(self, rows: Ints) -> tuple[int, ...]:
        """The row numbers of the first `SHOWN` of these rows."""
        return tuple(numbers_of(self.table, rows[:SHOWN]).tolist())

    def drop(self, rows: Ints | list[int], note: RowsNote) -> None:
        if note.total:
            self.notes.append(note)
            self.keep[rows], self._note_of_row[rows] = False, len(self.notes)


def select_rows(table: Table, formula: Formula) -> RowSelection:
    """Select the rows of a fit. A row that is left out is counted once, under its first cause."""
    selection = RowSelection(table)
    lines = tuple(
        (int(table.numbers[row]), why) for row, why in islice(table.malformed_rows.items(), SHOWN)
    )
    selection.drop(
        list(table.malformed_rows), notes.MalformedRows(len(table.malformed_rows), lines)
    )
    if formula.where:
        _filter(selection, formula.where)
    _drop_missing(selection, formula.columns(table))
    excluded = selection.excluded = indices_of(table, formula.exclude)
    selection.drop(
        excluded[selection.keep[excluded]],
        notes.Excluded(len(excluded), selection.first_numbers(excluded), table.row_word),
    )
    for name, role in formula.role_variables(table).items():
        if note := ROLES[name].zero_note:
            rows = selection.among_kept(role.values(_values_of(table, formula)) == 0)
            selection.drop(rows, note(len(rows)))
    variables = [formula.target, *(each.variable for each in formula.other_predictors(table))]
    for variable in dict.fromkeys(variables):
        if variable and not variable.column:
            _drop_not_finite(selection, variable)
    if formula.holdout:
        _hold_out(selection, formula.holdout, formula.seed)
    return selection


def _values_of(table: Table, formula: Formula) -> dict[str, Floats]:
    return {column.name: column.values for column in formula.columns(table)}


def _evaluate_condition(table: Table, setting: str, text: str) -> Floats:
    try:
        return rows_meeting(table, condition_on(table, text))
    except ExpressionError as error:
        raise error.located(setting, text) from None


def _filter(selection: RowSelection, condition: str) -> None:
    """Drop the rows on which the condition is false or unknown."""
    truth = _evaluate_condition(selection.table, "where", condition)
    for flags, kind in ((truth == 0, notes.Filtered), (np.isnan(truth), notes.Undecided)):
        rows = selection.among_kept(flags)
        selection.drop(rows, kind(len(rows), condition))
    if not selection.keep.any():
        raise InputError(f"No row meets {condition}.", [Fix("Fit all rows", {"where": None})])


def _drop_missing(selection: RowSelection, columns: Sequence[Column]) -> None:
    numbers = selection.table.numbers
    for column in columns:
        invalid = [row for row in column.invalid_cells if selection.keep[row]]
        cells = tuple((int(numbers[row]), column.invalid_cells[row]) for row in invalid[:SHOWN])
        selection.drop(invalid, notes.InvalidCells(len(invalid), column.name, column.kind, cells))
    complete, incomplete = selection.keep.copy(), []
    remaining = np.count_nonzero(complete)
    for column in columns:
        complete &= np.isfinite(column.values)
        if remaining > (remaining := np.count_nonzero(complete)):
            incomplete.append(column.name)
    if incomplete:
        rows = selection.among_kept(~complete)
        selection.drop(rows, notes.MissingValues(len(rows), tuple(incomplete)))


def _drop_not_finite(selection: RowSelection, variable: Variable) -> None:
    columns = {name: selection.table[name].values for name in variable.columns}
    if variable.expression.learns:  # only to find the rows: the fit learns again from its own
        variable = variable.learned({n: values[selection.keep] for n, values in columns.items()})
    if len(rows := selection.among_kept(~np.isfinite(variable.values(columns)))):
        at_rows = {name: values[rows] for name, values in columns.items()}
        causes = tuple(dict.fromkeys(_causes(variable, at_rows))) or ("a missing value",)
        numbers = selection.first_numbers(rows)
        selection.drop(
            rows,
            notes.NotFinite(len(rows), variable.key, causes, numbers, selection.table.row_word),
        )


def _causes(variable: Variable, columns: Mapping[str, Floats]) -> Iterator[str]:
    """Yield the reasons why a variable is not finite on these rows, such as the log of 0."""
    for node in walk(variable.learnt or variable.expression):
        if not isinstance(node, Apply) or node.operation == "ifelse":
            continue
        value, *operands = np.broadcast_arrays(*Program([node, *node.operands])(columns))
        fresh = ~np.isfinite(value) & np.isfinite(operands).all(axis=0)
        arguments = operands[1 if node.operation == "/" else 0][fresh]
        kind = "log" if node.operation in ("log2", "log10") else node.operation
        for sign in np.unique(np.sign(arguments)).tolist():
            yield _CAUSES.get((kind, sign), "a number too large to hold")


_CAUSES = {
    ("log", 0): "the log of 0",
    ("log", -1): "the log of a negative number",
    ("sqrt", -1): "the root of a negative number",
    ("^", -1): "a fractional power of a negative number",
    ("^", 0): "a negative power of 0",
    ("/", 0): "a division by 0",
}


def _hold_out(selection: RowSelection, holdout: float | str, seed: int) -> None:
    """Hold out the rows that meet a condition, or a random fraction of the usable rows."""
    table, condition = selection.table, holdout if isinstance(holdout, str) else None
    if table.held_out is not None:  # choosing again could take rows that its steps learnt from
        rows = table.held_out
    elif isinstance(holdout, str):
        rows = _rows_meeting_holdout(table, holdout)
    else:
        rows = _random_rows(table, np.flatnonzero(selection.keep), holdout, seed)
    rows = selection.held_out = rows[selection.keep[rows]]
    if condition and not len(rows):
        raise InputError(
            f"No row that can be used meets {condition}, so there is none to hold out.",
            [Fix("Hold out no rows", {"holdout": None})],
        )
    selection.drop(rows, notes.HeldOut(len(rows), condition))


def rows_to_hold_out(table: Table, formula: Formula) -> Ints:
    """The rows that nothing may be learnt from. A condition also marks rows that cannot be used."""
    if isinstance(formula.holdout, str):
        return _rows_meeting_holdout(table, formula.holdout)
    return select_rows(table, formula).held_out


def _rows_meeting_holdout(table: Table, condition: str) -> Ints:
    return np.flatnonzero(_evaluate_condition(table, "holdout", condition) == 1)


def _random_rows(table: Table, usable: Ints, fraction: float, seed: int) -> Ints:
    """Every row draws a number by its rank, whatever the file's order and the rows in use."""
    draws = np.random.default_rng(seed).random(len(table))[table.ranks[usable]]
    wanted = min(max(1, round(fraction * len(usable))), len(usable))
    return usable[draws <= np.partition(draws, wanted - 1)[wanted - 1]] if wanted else usable


def flaw(table: Table, columns: Sequence[Column], row: int) -> str:
    """Describe the first unreadable or missing cell of a row. It is empty if there is none."""
    if row in table.malformed_rows:
        return table.malformed_rows[row]
    for column in columns:
        if row in column.invalid_cells:
            return f"“{column.invalid_cells[row]}” in “{column.name}” is not a {column.kind}"
        if not np.isfinite(column.values[row]):
            return f"“{column.name}” is missing"
    return ""
