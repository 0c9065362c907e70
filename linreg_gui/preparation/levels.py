"""The step that renames, merges or reorders the levels of a category."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import quoted_list
from linreg_gui.data.table import Column, Table
from linreg_gui.design.recoding import in_codes_of
from linreg_gui.preparation.step import Cell, ColumnStep, Learnt, Recipe, Training


def relabelled(column: Column, labels: Sequence[str | None], order: Sequence[str]) -> Column:
    """Give each level a new label. One more label, at the end, is for the missing cells."""
    codes = np.nan_to_num(column.values, nan=len(column.levels)).astype(np.intp)
    return Column.from_codes(column.name, labels, codes, tuple(dict.fromkeys(order)))


@dataclass(frozen=True)
class Relevel(ColumnStep):
    """Renames, merges and reorders levels. Those not in `order` follow, in their old order."""

    kind = "levels"

    names: tuple[tuple[str, str], ...] = ()  # old and new
    order: tuple[str, ...] = ()  # by the new names

    @property
    def title(self) -> str:
        return f"Levels of {self.column}"

    @staticmethod
    def suits(column: Column) -> bool:
        return column.kind == "text"

    def _with_levels(self, levels: Mapping[str, str]) -> "Relevel":
        """The same step, for a column whose levels have new names."""
        given = {new for _, new in self.names}
        names = tuple((levels.get(old, old), new) for old, new in self.names)
        order = tuple(each if each in given else levels.get(each, each) for each in self.order)
        return replace(self, names=names, order=order)

    def _category(self, table: Table) -> Column:
        """Return the step's column, or raise `InputError` if it is not categorical."""
        column = table[self.column]
        if not self.suits(column):
            raise InputError(f"“{column.name}” is a {column.kind} column, so it has no levels.")
        return column

    def check(self, table: Table) -> None:
        column, names = self._category(table), dict(self.names)
        if not all(new.strip() for new in names.values()):
            raise InputError("Every level needs a name.")
        after = list(dict.fromkeys(names.get(level, level) for level in column.levels))
        for given, known in ((names, column.levels), (self.order, after)):
            if unknown := sorted(set(given) - set(known)):
                raise InputError(
                    f"“{column.name}” has no level “{unknown[0]}”. It has {quoted_list(known, 12)}."
                )

    def learn(self, table: Table, training: Training) -> Learnt:
        fitted = self._category(table)
        step = self._with_levels(table.new_level_names([fitted.name], fitted.stated_order))
        name, names = fitted.name, dict(step.names)
        order = [*step.order, *(names.get(level, level) for level in fitted.levels)]

        def make(rows: Table) -> Column:
            column, levels = rows[name], rows[name].levels
            if column is not fitted:  # new rows may spell a level in another way
                codes = in_codes_of(fitted, Column(name, "text", column.level_series))
                pairs = zip(levels, codes.tolist(), strict=True)
                levels = tuple(own if np.isnan(at) else fitted.levels[int(at)] for own, at in pairs)
            return relabelled(column, [*(names.get(each, each) for each in levels), None], order)

        script = f"np.array([{names!r}.get(level, level) for level in x[{name!r}]], dtype=str)"
        return Learnt(self, step._sentence(name), (Recipe(name, (fitted,), make, script),))

    def _sentence(self, column: str) -> str:
        merged: dict[str, list[str]] = {}
        for old, new in self.names:
            merged.setdefault(new, []).append(old)
        parts = [
            f"{quoted_list(old, 12)} {'become' if old[1:] else 'becomes'} “{new}”"
            for new, old in merged.items()
        ]
        if self.order:
            parts.append(f"the order of the levels is {quoted_list(self.order, 12)}")
        return f"In “{column}”, {'; '.join(parts) or 'the levels are unchanged'}."

    def cell_before(self, cell: Cell, learnt: Learnt) -> Cell:
        """Map a level's new name back to its old name, or to the first of those merged."""
        if cell.column != self.column:
            return cell
        names, known = dict(self.names), learnt.recipes[0].sources[0].levels
        old = [level for level in known if names.get(level, level) == cell.value]
        return cell._replace(value=old[0]) if old and cell.value not in old else cell
