"""The public result of `describe`: a summary of each column of a table."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from linreg_gui.core.atomic import refuse_to_overwrite, replacing
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import count, printable
from linreg_gui.data.correlations import correlations_of
from linreg_gui.data.summaries import summarise_all
from linreg_gui.data.table import Table
from linreg_gui.export.text import table_lines
from linreg_gui.presentation import numerals
from linreg_gui.presentation.description import record_of, summary_table
from linreg_gui.presentation.text_table import TextTable

MAX_PAIRS = 10


class Description:
    """Print it for a table. `description["price"]["median"]` is one statistic."""

    def __init__(self, table: Table, sources: Sequence[object] = ()) -> None:
        self._table, self._sources = table, sources

    @cached_property
    def columns(self) -> list[dict[str, Any]]:
        """A record of statistics for each column, with None for those that do not apply."""
        summarise_all(self._table)
        return [record_of(column) for column in self._table.columns]

    def __getitem__(self, name: str) -> dict[str, Any]:
        return record_of(self._table[name])

    def correlations(
        self, column: str | None = None, most: int = MAX_PAIRS
    ) -> list[dict[str, Any]]:
        """The strongest Pearson correlations, among all numeric columns or with one of them."""
        name = column and self._table[column].name
        return [pair._asdict() for pair in correlations_of(self._table).strongest(most, name)]

    def to_json(self) -> str:
        parts = {"rows": len(self._table), "columns": self.columns}
        parts |= {"correlations": self.correlations(), "notes": self._notes}
        return json.dumps(parts, indent=2) + "\n"

    @property
    def _notes(self) -> list[str]:
        ambiguities = [each.ambiguity.message for each in self._table.columns if each.ambiguity]
        return [*map(str, self._table.notes), *ambiguities]

    def __str__(self) -> str:
        summarise_all(table := self._table)
        shape = count(len(table), "row"), count(len(table.columns), "column"), table.summary
        lines = [printable(f"{table.name}: {', '.join(filter(None, shape))}")]
        lines += table_lines(summary_table(table.columns))
        if pairs := correlations_of(table).strongest(MAX_PAIRS):
            rows = [
                [*pair[:2], numerals.fixed(pair.r, 3), numerals.whole(pair.rows)] for pair in pairs
            ]
            lines += table_lines(
                TextTable("Strongest correlations", ["", "", "r", "Rows"], rows, 2)
            )
        if self._notes:
            lines += ["", "Notes", *(f"  {printable(note)}" for note in self._notes)]
        return "\n".join(line.rstrip() for line in lines) + "\n"

    __repr__ = __str__

    def for_clipboard(self, *, decimal_comma: bool = False) -> str:
        """The summaries as tab-separated text, at full precision."""
        from linreg_gui.export.sheets import summaries

        return summaries(self.columns, decimal_comma).write_csv(separator="\t")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .csv, .json or .txt file. The data's own file is refused."""
        from linreg_gui.export.sheets import summaries, write_csv

        if (suffix := Path(path).suffix.lower()) not in (".csv", ".json", ".txt"):
            raise InputError("Summaries can be written to a .csv, .json or .txt file.")
        for source in self._sources:
            refuse_to_overwrite(Path(path), source)
        with replacing(path) as out:
            if suffix == ".csv":
                write_csv(iter([summaries(self.columns)]), out)
            else:
                out.write((self.to_json() if suffix == ".json" else str(self)).encode())
