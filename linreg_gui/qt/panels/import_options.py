"""Overriding how a file is read, with a live preview."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from PySide6.QtCore import QModelIndex, Slot
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from linreg_gui.data.options import Kind, ReadOptions
from linreg_gui.data.read import read
from linreg_gui.data.table import Table
from linreg_gui.qt.panels.table_model import TableModel
from linreg_gui.qt.widgets.basics import label, stack
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.widgets.table_view import TableView
from linreg_gui.qt.workers import Latest, WorkerPool

PREVIEW_ROWS = 200
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": "Chinese (GBK)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
    "cp1252": "Western (1252)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp850": "DOS (850)",
    "mac-roman": "Mac Roman",
}
CHOICES: dict[str, tuple[str, Mapping[Any, str]]] = {
    "delimiter": (
        "Delimiter",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Spaces"},
    ),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "encoding": ("Encoding", ENCODINGS),
    "header": ("Header", {0: "None", **{line: f"Line {line}" for line in range(1, 201)}}),
    "date_order": ("Dates", {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}),
    "spellings": ("Aa and aa", {"merge": "One category", "keep": "Two categories"}),
    "sheet": ("Sheet", {}),
}
AUTOMATIC: dict[Any, str] = {None: "Automatic"}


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
        self._source, self.options, self._column = source, options, ""
        self._reader = Latest(pool, self._show, self._refuse)
        self.choices = {
            name: Choice(
                title, f"{title}: found from the file unless chosen", partial(self._set, name), 14
            )
            for name, (title, _) in CHOICES.items()
        }
        self.choices["column"] = Choice("Column", "The column whose type to set", self._pick, 14)
        self.choices["kind"] = Choice(
            "Its type", "Read it as numbers, dates or text", self._retype, 14
        )
        grid = QGridLayout(controls := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        for index, choice in enumerate(self.choices.values()):
            line, place = divmod(index, 3)
            grid.addWidget(label(choice.accessibleName()), line, 2 * place)
            grid.addWidget(choice, line, 2 * place + 1)
            grid.setColumnStretch(2 * place + 1, 1)
        self.model = TableModel(self)
        self._table = TableView(self.model, "Preview", "The first rows, read with these options")
        self._table.clicked.connect(self._clicked)
        self.verdict = label(wrap=True)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: chosen(self.options))
        self.finished.connect(lambda: self._reader.drop())
        stack(self, controls, self.verdict, self._table, buttons, margin=12, gap=8)
        self.resize(780, 500)
        self._sheets: tuple[str, ...] = ()
        self._read()

    def _read(self) -> None:
        self._offer()
        self._reader.request(partial(read, self._source, self.options, preview=PREVIEW_ROWS))

    def _set(self, name: str, value: Any) -> None:
        # Another layout has other columns, which the types may not name.
        types = self.options.types if name in ("decimal", "date_order", "spellings") else {}
        self.options = replace(self.options, types=types, **{name: value})
        self._read()

    def _pick(self, name: str) -> None:
        self._column = name
        self._offer()

    @Slot(QModelIndex)
    def _clicked(self, index: QModelIndex) -> None:
        self._pick(self.model.headings[index.column()])

    def _retype(self, kind: Any) -> None:
        types = {name: old for name, old in self.options.types.items() if name != self._column}
        self.options = replace(self.options, types=types | ({self._column: kind} if kind else {}))
        self._read()

    def _offer(self) -> None:
        table = self.model.table
        for name, (_, labels) in CHOICES.items():
            value = getattr(self.options, name)
            labels = {sheet: sheet for sheet in self._sheets} if name == "sheet" else labels
            offered = {**AUTOMATIC, **labels}
            offered.setdefault(value, str(value))
            self.choices[name].offer(offered, value)
            for_text = name in ("delimiter", "encoding")
            self.choices[name].setEnabled(len(offered) > 1 and not (for_text and self._sheets))
        if self._column not in table.by_name:
            self._column = next(iter(table.by_name), "")
        self.choices["column"].offer({name: name for name in table.by_name}, self._column)
        found = f" ({table[self._column].kind})" if self._column else ""
        chosen = self.options.types.get(self._column)
        kinds = {None: "Automatic" + found * (not chosen), **{k: k.title() for k in get_args(Kind)}}
        self.choices["kind"].offer(kinds, chosen)
        self.choices["kind"].setEnabled(bool(self._column))

    def _show(self, table: Table) -> None:
        self._sheets = table.sheets
        self.model.show(table)
        self._table.fit_columns()
        doubts = [column.doubt.message for column in table.columns if column.doubt]
        self.verdict.setText(" ".join([f"Read as: {table.summary}.", *doubts[:1]]))
        self._offer()

    def _refuse(self, error: BaseException) -> None:
        self.model.show(Table((), range(0)))
        self.verdict.setText(str(error))
        self._offer()
