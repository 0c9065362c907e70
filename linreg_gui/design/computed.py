"""Computed columns: an expression evaluated on whole columns of a table, or of new rows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.errors import InputError
from linreg_gui.data.options import Kind
from linreg_gui.data.table import Column, Table
from linreg_gui.design.expression import (
    Apply,
    Expression,
    ExpressionError,
    Name,
    Number,
    evaluate,
    label,
    parse,
)
from linreg_gui.design.expression.binding import bind_any, kind_of, levels_of, recoded
from linreg_gui.design.expression.learning import learn
from linreg_gui.design.expression.operations import SERIES
from linreg_gui.design.expression.tree import Derived, Recoded, walk
from linreg_gui.design.recoding import in_codes_of


@dataclass(frozen=True, eq=False)
class ComputedColumn:
    """A column defined by an expression, with its learnt constants, such as means."""

    name: str
    kind: Kind
    levels: tuple[str, ...]  # in order, if it is a category
    expression: Expression  # bound to `sources`, with constants for what it has learnt
    sources: tuple[Column, ...]  # the columns that it reads, in the table that it learnt from

    @classmethod
    def learn(cls, table: Table, name: str, text: str, rows: Ints | None = None) -> ComputedColumn:
        """Parse an expression, and learn its means and the like from these `rows`, or from all.

        A mistake raises an `ExpressionError`, whose `start` and `end` are its place in `text`.
        """
        return cls.of(table, name, bind_any(parse(text, table.by_name), table), rows)

    @classmethod
    def of(
        cls, table: Table, name: str, bound: Expression, rows: Ints | None = None
    ) -> ComputedColumn:
        """Like `learn`, for an expression that is already bound to the table."""
        sources = tuple(table[each] for each in bound.names)
        learnt = learn(bound, _source_values(sources, table), slice(None) if rows is None else rows)
        kind = kind_of(bound, table)
        return cls(name, kind, levels_of(learnt, table) if kind == "text" else (), learnt, sources)

    def on(self, table: Table) -> Column:
        """Compute the column for any table that has the source columns.

        A value that is not finite is missing, and so is a level that was not in the first table.
        """
        values = np.broadcast_to(
            evaluate(self.expression, _source_values(self.sources, table)), len(table)
        )
        if self.kind != "text":
            return Column(self.name, self.kind, np.where(np.isfinite(values), values, np.nan))
        codes = np.fmax(values, -1).astype(np.intp)  # NaN and new levels become −1
        return Column.from_codes(self.name, self.levels, codes, self.levels)


def _source_values(sources: Iterable[Column], table: Table) -> dict[str, Floats]:
    """The table's values in the codes of `sources`. A new level has a code of its own below −1."""
    columns, new_codes = {}, dict[str, float]()
    for source in sources:
        column = table[source.name]
        if column.kind != source.kind:
            raise InputError(f"“{source.name}” is a {column.kind} column, not a {source.kind} one.")
        values = column.values if column is source else in_codes_of(source, column)
        if column is not source and (new := np.isnan(values) & ~np.isnan(column.values)).any():
            codes = [new_codes.setdefault(each, -2.0 - len(new_codes)) for each in column.levels]
            values[new] = np.take(codes, column.values[new].astype(np.intp))
        if table.malformed_rows:
            values = values.copy()
            values[list(table.malformed_rows)] = np.nan
        columns[source.name] = values
    return columns


def _cells_that_may_be_missing(bound: Expression, table: Table) -> set[Expression]:
    """The arguments of `missing`, and the incomplete columns that only a branch of ifelse reads."""
    found: set[Expression] = set()
    for node in walk(bound):
        if isinstance(node, Apply) and node.operation == "missing":
            found.add(node.operands[0])
        elif isinstance(node, Apply) and node.operation == "ifelse":
            names = (set(node.names) - set(node.operands[0].names)) & table.by_name.keys()
            found |= {Name(name) for name in names if np.isnan(table[name].values).any()}
    return found


def with_derived_inputs(bound: Expression, table: Table) -> Expression:
    """Make an expression a function of one complete row, as a model needs.

    `lag` and `diff` read other rows, and `missing` and `ifelse` allow missing values. Those
    parts become `Derived` columns, which are computed once for the whole table.
    """
    tested = _cells_that_may_be_missing(bound, table)

    def derived(node: Expression) -> Derived:
        name = label(node)
        if name not in table.derived:
            table.derived[name] = ComputedColumn.of(table, name, node).on(table)
        return Derived(name, node, span=node.span)

    def rewritten(node: Expression, *, inner: bool = True) -> Expression:
        if node in tested and not node.learns and kind_of(node, table) != "text":
            # As in ifelse(missing(x), mean(x), x): x is rebuilt from two complete columns.
            gap = Apply("missing", (node,))
            filled = derived(Apply("ifelse", (gap, Number(0.0), node)))
            return Apply("ifelse", (derived(gap), Number(np.nan), filled))
        if not isinstance(node, Apply):
            return node
        if node.learns and node.operation in (*SERIES, "missing"):
            raise ExpressionError(
                f"In a model, {node.operation} cannot take a function that learns from the fitted "
                "rows. Change their order, as in scale(lag(x)).",
                node.span,
            )
        whole = not (node.learns or isinstance(node, Recoded))
        whole = whole and bool(_cells_that_may_be_missing(node, table))
        if node.operation not in SERIES and not whole:
            return replace(node, operands=tuple(map(rewritten, node.operands)))
        column = derived(node)
        if inner and kind_of(node, table) == "text":
            return recoded(column, levels_of(column, table), levels_of(node, table))
        return column

    return bound if isinstance(bound, Name) else rewritten(bound, inner=False)
