"""The step that adds a computed column."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from linreg_gui.core.errors import InputError
from linreg_gui.data.table import Column, Table
from linreg_gui.design.computed import ComputedColumn
from linreg_gui.design.expression import Apply, ExpressionError, parse, source
from linreg_gui.design.expression.binding import bind_any
from linreg_gui.design.expression.operations import SERIES
from linreg_gui.preparation.names import check_new_name, names_in, with_names
from linreg_gui.preparation.step import Cell, Learnt, Recipe, Step, Training


@dataclass(frozen=True)
class Compute(Step):
    kind = "column"

    name: str
    expression: str

    @property
    def title(self) -> str:
        return f"{self.name} = {self.expression}"

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(name for name in names_in(self.expression) if name not in ("pi", "π"))

    def renamed(self, names: Mapping[str, str]) -> Step:
        return replace(self, expression=with_names(self.expression, names))

    def learn(self, table: Table, training: Training) -> Learnt:
        bound = bind_any(parse(self.expression, table.by_name), table)
        used = training.rows((self.name, *bound.names)) if bound.learns else None
        computed = ComputedColumn.of(table, self.name, bound, used)
        if not computed.sources:
            raise ExpressionError("The expression must use a column.", (0, len(self.expression)))
        check_new_name(self.name, table.by_name)
        ambiguity = next((each.ambiguity for each in computed.sources if each.ambiguity), None)

        def make(rows: Table) -> Column:
            column = computed.on(rows)
            return replace(column, ambiguity=ambiguity) if ambiguity else column

        script = source(computed.expression, lambda name: f"x[{name!r}]")
        if computed.kind != "text":
            script = f"np.nan_to_num(1.0 * ({script}), nan=np.nan, posinf=np.nan, neginf=np.nan)"
        series = not computed.expression.operations.isdisjoint(SERIES)
        intervals = (
            computed.levels if isinstance(bound, Apply) and bound.operation == "cut_equal" else ()
        )
        recipe = Recipe(self.name, computed.sources, make, script, series, bound.learns, intervals)
        return Learnt(self, f"“{self.name}” is computed as {self.expression}.", (recipe,))

    def cell_before(self, cell: Cell, learnt: Learnt) -> Cell:
        if cell.column == self.name:
            raise InputError(
                f"“{self.name}” is computed as {self.expression}, so its cells cannot be edited. "
                "Edit the columns that it is computed from."
            )
        return cell
