"""A table after its preparation steps, which remembers them for edits and for new rows."""

from collections.abc import Callable, Collection, Iterable, Sequence, Set
from dataclasses import dataclass, fields

from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.data.editing import Value
from linreg_gui.data.table import Column, Table, closest
from linreg_gui.preparation.stacking import Stack
from linreg_gui.preparation.step import (
    UNRESTRICTED,
    Cell,
    Learnt,
    Recipe,
    Step,
    Steps,
    with_columns,
)


@dataclass(frozen=True, eq=False, kw_only=True)
class PreparedTable(Table):
    source: Table  # before the steps
    general: "PreparedTable | None" = None  # the table as prepared for no fit, if this is for one
    spared: frozenset[str] = frozenset()  # the columns that are not filled, for that fit's target
    learnt: tuple[Learnt, ...] = ()
    originals: tuple[Column, ...] = ()  # every column as it was read or made, stacked ones too


class StepError(InputError):
    """A step that cannot be run. `cause` may be an `ExpressionError`, which has a place."""

    def __init__(self, step: Step, cause: InputError) -> None:
        super().__init__(f"In the step “{step.title}”: {cause}", cause.fixes)
        self.step, self.cause = step, cause


def prepared(
    table: Table,
    steps: Steps,
    new: Collection[Step] = (),
    learn: Callable[[Step, Table], Learnt] = UNRESTRICTED.learn,
) -> Table:
    """Run the steps in order.

    Those in `new` are checked for typing mistakes, and take the table's spelling of each name.
    `learn` fits each step to the table that the earlier steps have made.
    """
    if not steps:
        return table
    if sum(isinstance(step, Stack) for step in steps) > 1:
        raise InputError("Columns are stacked already. A table can be stacked only once.")
    source, learnt, originals = table, [], table.by_name
    for step in steps:
        progress.report()
        try:
            run = _checked(step, table) if step in new else step
            learnt.append(learn(run, table))
            table = run.apply(table, learnt[-1])
        except InputError as error:
            raise StepError(step, error) from error
        originals = originals | {name: table[name] for name in step.makes}
    parts = {each.name: getattr(table, each.name) for each in fields(Table)}
    return PreparedTable(
        **parts, source=source, learnt=tuple(learnt), originals=tuple(originals.values())
    )


def columns_behind(steps: Sequence[Step], names: Iterable[str]) -> set[str]:
    """These columns, and all that the steps compute or stack them from."""
    found = set(names)
    for step in reversed(steps):
        if found.intersection(step.makes[-1:]):  # a stack's groups come from no cell
            found.update(step.reads)
    return found


def _checked(step: Step, table: Table) -> Step:
    """Match the step's column names to the table's spelling, and check it for mistakes."""
    step = step.renamed({name: closest(name, table.by_name) for name in step.reads})
    step.check(table)
    return step


def steps_without(steps: Iterable[Step], gone: Set[str]) -> Steps:
    """The steps that can still run when these columns are gone."""
    kept = []
    for step in steps:
        if rest := step.without(gone):
            kept.append(rest)
        else:
            gone = gone | set(step.makes)
    return tuple(kept)


def steps_of(table: Table) -> Steps:
    return tuple(learnt.step for learnt in learnt_by(table))


def learnt_by(table: Table) -> tuple[Learnt, ...]:
    """Return the fitted steps that made this table. An unprepared table has none."""
    return table.learnt if isinstance(table, PreparedTable) else ()


def originals_of(table: Table) -> Table:
    """Return the columns as first read or made. Use only their kinds and levels."""
    if not isinstance(table, PreparedTable):
        return table
    columns = (*table.originals, *table.derived.values())
    return Table(columns, table.numbers, table.name, options=table.options)


def original_value(table: Table, name: str, value: Value) -> Value:
    """Return a value of this column as it was before any step changed the column in place."""
    cell = Cell(0, name, value)
    for learnt in reversed(learnt_by(table)):
        if any(recipe.name == name and recipe.in_place for recipe in learnt.recipes):
            cell = learnt.step.cell_before(cell, learnt)
    return cell.value


def stack_in(steps: Iterable[Step]) -> Stack | None:
    return next((step for step in steps if isinstance(step, Stack)), None)


def recipes_for(table: Table, names: Iterable[str]) -> list[Recipe]:
    """The recipes that these columns depend on, in order."""
    needed, found = set(names), []
    for learnt in reversed(learnt_by(table)):
        for recipe in learnt.recipes:
            if recipe.name in needed:
                found.append(recipe)
                needed.update(column.name for column in recipe.sources)
    return found[::-1]


def inputs_of(
    table: Table, names: Iterable[str], given: Callable[[Recipe], bool] = lambda recipe: False
) -> tuple[str, ...]:
    """Replace each computed column by those that it is computed from, unless it is `given`."""
    inputs = list(names)
    for recipe in reversed(recipes_for(table, inputs)):
        if recipe.name in inputs and not recipe.in_place and not given(recipe):
            place = inputs.index(recipe.name)
            inputs[place : place + 1] = (column.name for column in recipe.sources)
            inputs = list(dict.fromkeys(inputs))
    return tuple(inputs)


def wide_columns(table: Table, has: Callable[[str], bool]) -> tuple[str, ...]:
    """The columns that were stacked, if new rows have them all and are not stacked already."""
    stack = stack_in(steps_of(table))
    if not stack or has(stack.names[0]):
        return ()
    return stack.reads if all(map(has, inputs_of(table, stack.reads))) else ()


def prepared_like(table: Table, rows: Table, given: Collection[str] = ()) -> Table:
    """Run the steps of `table` on new rows, with what they learnt from `table`.

    A column is skipped if the rows lack its sources, or if it is computed but among those `given`.
    """
    for learnt in learnt_by(table):
        if isinstance(learnt.step, Stack):
            if wide_columns(table, rows.has):
                rows = learnt.step.apply(rows, learnt)
        elif columns := [each.make(rows) for each in learnt.recipes if _runs(each, rows, given)]:
            rows = with_columns(rows, columns)
    return rows


def _runs(recipe: Recipe, rows: Table, given: Collection[str]) -> bool:
    """Whether a recipe applies to new rows: they have its inputs, and its output is needed."""
    if recipe.name in given and not recipe.in_place:
        return False
    return all(rows.has(c.name) and rows[c.name].kind == c.kind for c in recipe.sources)
