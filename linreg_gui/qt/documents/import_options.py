"""The import options dialog, with a live preview."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from PySide6.QtCore import QModelIndex, Slot
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QWidget

from linreg_gui.data.options import READ_OPTIONS, ReadOptions
from linreg_gui.data.read import read
from linreg_gui.data.table import Table
from linreg_gui.qt.table.data_model import TableModel
from linreg_gui.qt.threads.workers import Latest, WorkerPool
from linreg_gui.qt.widgets.basics import described, label, stack
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.widgets.dialogs import ok_and_cancel
from linreg_gui.qt.widgets.table_view import TableView

PREVIEW_ROWS = 200
AUTOMATIC: dict[Any, str] = {None: "Automatic"}
HEADERS = {0: "None", **{line: f"Line {line}" for line in range(1, 201)}}
LAYOUT = ("delimiter", "encoding", "header", "skip", "sheet")
"""Changing one of these can change the columns, so it clears the chosen column types."""


class ImportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        pool: WorkerPool,
        source: object,
        options: ReadOptions,
        chosen: Callable[[ReadOptions], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import options")
        self._source, self.options, self._column = source, options.checked(), ""
        self._reader = Latest(pool, self._show_preview, self._show_error)
        self._last = Table((), range(0))  # the last preview that could be read
        self._tables: dict[int, Mapping[str, Any]] = {}  # later tables' lines and their options
        self._make_controls()
        self._grid = QGridLayout(controls := QWidget())
        self._grid.setContentsMargins(0, 0, 0, 0)
        for widget in chain(*self._controls.values()):
            widget.setParent(controls)
        self.model = TableModel(self)
        self._view = TableView(self.model, "Preview", "The first rows, read with these options")
        self._view.clicked.connect(self._select_clicked_column)
        self.verdict = label(wrap=True)
        buttons = ok_and_cancel(self, self.accept)
        self.accepted.connect(lambda: chosen(self.options))
        self.finished.connect(lambda: self._reader.drop())
        stack(self, controls, self.verdict, self._view, buttons, margin=12, gap=8)
        self.resize(860, 540)
        self._request_preview()

    def _make_controls(self) -> None:
        controls: dict[str, QWidget] = {}
        controls["table"] = Choice(
            "Table", "Which of the file's tables to read", self._set_table, 16
        )
        for name, option in READ_OPTIONS.items():
            if name == "missing":
                self.missing = controls[name] = described(QLineEdit(), option.label, option.help)
            elif name == "types":
                controls["column"] = Choice(
                    "Column", "The column whose type to set", self._select_column, 16
                )
                controls["kind"] = Choice(option.label, option.help, self._set_column_type, 16)
            else:
                controls[name] = Choice(
                    option.label, option.help, partial(self._set_option, name), 16
                )
        self.missing.setPlaceholderText("such as -999; ND")
        self.missing.setText("; ".join(self.options.missing))
        self.missing.textEdited.connect(self._set_missing)
        self.choices = {name: each for name, each in controls.items() if isinstance(each, Choice)}
        self._controls = {name: (label(w.accessibleName()), w) for name, w in controls.items()}

    def _request_preview(self) -> None:
        self._update_choices()
        self._reader.request(partial(read, self._source, self.options, preview=PREVIEW_ROWS))

    def _set_option(self, name: str, value: Any) -> None:
        types = {} if name in LAYOUT else self.options.types
        self.options = replace(self.options, types=types, **{name: value})
        if name == "sheet":
            self.options, self._tables = replace(self.options, header=None, skip=None), {}
        self._request_preview()

    def _set_table(self, line: int | None) -> None:
        changes: dict[str, Any] = {"header": None, "skip": None, **self._tables.get(line or 0, {})}
        self.options = replace(self.options, types={}, **changes)
        self._request_preview()

    @Slot(str)
    def _set_missing(self, text: str) -> None:
        codes = (code.strip() for code in text.replace(", ", ";").split(";"))
        self._set_option("missing", tuple(filter(None, codes)))

    def _select_column(self, name: str) -> None:
        self._column = name
        self._update_choices()

    @Slot(QModelIndex)
    def _select_clicked_column(self, index: QModelIndex) -> None:
        self._select_column(self.model.headings[index.column()])

    def _set_column_type(self, kind: Any) -> None:
        types = {name: old for name, old in self.options.types.items() if name != self._column}
        self.options = replace(self.options, types=types | ({self._column: kind} if kind else {}))
        self._request_preview()

    def _update_choices(self) -> None:
        table, options = self.model.table, self.options
        values: dict[str, Mapping[Any, str]] = {
            "header": HEADERS,
            "sheet": {sheet: sheet for sheet in self._last.sheets},
        }
        for name in READ_OPTIONS.keys() & self.choices.keys():
            offered = {**AUTOMATIC, **values.get(name, READ_OPTIONS[name].choices)}
            offered.setdefault(value := getattr(options, name), str(value))
            self.choices[name].offer(offered, value)
        further = {line: f"At line {line}" for line in sorted(self._tables)}
        current = options.first_line if options.first_line in further else None
        self.choices["table"].offer({None: "The first", **further}, current)
        if self._column not in table.by_name:
            self._column = next(iter(table.by_name), "")
        self.choices["column"].offer({name: name for name in table.by_name}, self._column)
        kind = options.types.get(self._column)
        found = f" ({table[self._column].kind})" if self._column and not kind else ""
        self.choices["kind"].offer(
            {None: f"Automatic{found}", **READ_OPTIONS["types"].choices}, kind
        )
        self._arrange()

    def _arrange(self) -> None:
        """Lay out the controls that apply to this file or are in use, three to a line."""
        table = self._last
        kinds = {column.kind for column in table.columns}
        from_text = not table.columns or table.options.delimiter is not None
        applies = {
            "table": bool(self._tables),
            "delimiter": from_text,
            "encoding": from_text,
            "header": from_text or bool(table.sheets),
            "skip": False,  # the Table choice sets it
            "sheet": len(table.sheets) > 1,
            "date_order": "date" in kinds,
            "times": "duration" in kinds,
            "spellings": "text" in kinds,
        }
        place = 0
        for name, widgets in self._controls.items():
            shown = applies.get(name, True) or getattr(self.options, name, None) is not None
            if name == "column":  # it shares a line with its type
                place += -place % 3
            for offset, widget in enumerate(widgets):
                self._grid.removeWidget(widget)
                if shown:
                    self._grid.addWidget(widget, place // 3, 2 * (place % 3) + offset)
                    self._grid.setColumnStretch(2 * (place % 3) + offset, offset)
                widget.setVisible(shown)
            place += shown

    def _show_preview(self, table: Table) -> None:
        self._last = table
        fixes = (fix.changes for note in table.notes for fix in note.fixes)
        for changes in fixes:
            if changes.keys() & {"header", "skip"}:
                self._tables[ReadOptions(**changes).first_line] = changes
        self.model.show(table)
        self._view.fit_columns()
        ambiguities = [column.ambiguity.message for column in table.columns if column.ambiguity]
        remarks = [*ambiguities[:1], *map(str, table.notes)][:2]
        self.verdict.setText(" ".join([f"Read as: {table.summary}.", *remarks]))
        self._update_choices()

    def _show_error(self, error: BaseException) -> None:
        self.model.show(Table((), range(0)))
        self.verdict.setText(str(error))
        self._update_choices()
