"""The dialog that exports one chart as a figure. matplotlib is loaded and run on workers."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import Slot
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QDialog, QWidget

from linreg_gui.charts.catalogue import Entry
from linreg_gui.charts.styling import Styled, first_plot
from linreg_gui.charts.support import support_for
from linreg_gui.core.atomic import replacing
from linreg_gui.core.errors import InputError
from linreg_gui.qt.figures.preview import Preview
from linreg_gui.qt.figures.style_form import StyleForm
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.basics import beside, button, row, stack
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.revising import record
from linreg_gui.study.settings.figure_style import FigureStyle, style_of

AskAndWrite = Callable[[str, str, Callable[[Path], None]], None]
"""Takes a file's subject, its extension and a function that writes it, and asks for its path."""

FORMATS = {".png": "PNG", ".pdf": "PDF", ".svg": "SVG"}
PREVIEW_PIXELS = 1500


class Previewed(NamedTuple):
    entry: Entry
    chart: Styled
    image: QImage
    fonts: list[str]


def _figure_bytes(entry: Entry, style: FigureStyle, suffix: str) -> bytes:
    from linreg_gui.export.figures.drawing import draw

    return draw(entry, style).as_bytes(suffix)


def _preview(entry: Entry, style: FigureStyle) -> Previewed:
    from linreg_gui.export.figures import drawing, fonts

    drawn = drawing.draw(entry, style)
    png = drawn.as_bytes(".png", PREVIEW_PIXELS / drawn.sheet.get_size_inches().max())
    return Previewed(entry, drawn.chart, QImage.fromData(png), fonts.installed())


def _image(entry: Entry, style: FigureStyle) -> QImage:
    return QImage.fromData(_figure_bytes(entry, style, ".png"))


def _write(entry: Entry, style: FigureStyle, path: Path) -> None:
    content = _figure_bytes(entry, style, path.suffix.lower())
    with replacing(path) as out:
        out.write(content)


class FigureDialog(QDialog):
    """It stays open after Save and Copy. Each chart's style is kept in the study."""

    def __init__(
        self,
        parent: QWidget,
        workbench: Workbench,
        entries: Sequence[Entry],
        ask: AskAndWrite,
        suffix: str,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self._workbench, self._entries, self._ask = workbench, entries, ask
        self._saved = self._styles = entries[0].scene.study.figures
        self._name, self._style = "", FigureStyle()  # of the chosen chart, before `_edits`
        self._edits: dict[str, Any] = {}  # as they were typed, so they may be invalid
        self._drawing = Latest(workbench.pool, self._show_preview, self._show_failure)
        self.preview = Preview()
        self._chart = Choice("Chart", "The chart to export", lambda _: self._choose_chart(), 22)
        self._chart.offer({index: entry.title for index, entry in enumerate(entries)}, 0)
        self._format = Choice("Format", "PDF and SVG stay sharp at any size", self._choose_format)
        self._format.offer(FORMATS, suffix)
        self._form = StyleForm(self._chart, self._format)
        self._form.edited.connect(self._edit)
        self._choose_format(suffix)

        self._save = button("Save…", "Write the figure to a file", self._save_file)
        self._save.setDefault(True)
        self._copy = button(
            "Copy", "Put the figure on the clipboard, as an image", self._copy_image
        )
        close = button("Close", "Close this dialog. The study keeps these settings.", self.reject)
        side = stack(QWidget(), self._form, None, row(close, None, self._copy, self._save), gap=12)
        side.setFixedWidth(
            max(self._form.minimumSizeHint().width(), 23 * self.fontMetrics().height())
        )
        beside(self, (self.preview, 1), side, margin=11, gap=16)
        self.resize(self.sizeHint().boundedTo(parent.size()))
        self._choose_chart()
        self.finished.connect(self._finish)

    @property
    def _entry(self) -> Entry:
        return self._entries[self._chart.currentIndex()]

    def _choose_chart(self) -> None:
        self._remember()
        self._name = self._entry.name or self._entry.title
        self._style, self._edits = style_of(self._styles, self._name), {}
        self._filled = False
        self._form.show_style(self._style)
        self._edit({})

    def _choose_format(self, suffix: str) -> None:
        self._form.show_resolution(suffix == ".png")

    @Slot(dict)
    def _edit(self, changes: dict[str, Any]) -> None:
        self._edits |= changes
        try:
            self._drawing.request(partial(_preview, self._entry, self._edited_style()))
        except InputError as error:
            self._drawing.drop()
            self._show_failure(error)

    def _edited_style(self) -> FigureStyle:
        return self._style.changed(self._edits)

    def _show_preview(self, previewed: Previewed) -> None:
        entry, chart, image, fonts = previewed
        if entry is not self._entry:
            return
        plot = first_plot(chart.figure)
        self._style = self._style.for_axes(plot.x.label, plot.y.label)
        if not (self._filled or self._edits):  # now that the kinds of the axes are known
            self._form.show_style(self._style, (plot.x, plot.y))
        self._filled = True
        has_box = "parameter box" in support_for(entry.scene.study.problem).parts
        self._form.show_chart(chart, fonts, has_parameters=entry.name == "fit" and has_box)
        self.preview.show_content(image)
        self._enable(True)
        self._remember()

    def _show_failure(self, error: BaseException) -> None:
        self.preview.show_content(str(error))
        self._enable(False)
        if not isinstance(error, InputError):
            self._workbench.report(error)

    def _enable(self, enabled: bool) -> None:
        self._save.setEnabled(enabled)
        self._copy.setEnabled(enabled)

    def _remember(self) -> None:
        """Keep the current chart's edited style, if it is valid."""
        if self._edits and self._save.isEnabled():
            name = self._name
            others = {each: style for each, style in self._styles.items() if each != name}
            self._styles = others | {name: self._edited_style()}

    @Slot()
    def _finish(self) -> None:
        """Store any changed styles in the study when the dialog closes."""
        self._drawing.drop()
        self._remember()
        if self._styles != self._saved:
            self._workbench.controller.apply(record, figures=self._styles)

    def _save_file(self) -> None:
        entry, suffix = self._entry, self._format.currentData()
        self._ask(entry.title, suffix, partial(_write, entry, self._edited_style()))

    def _copy_image(self) -> None:
        workbench = self._workbench

        def copy(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            workbench.said.emit("Copied the figure.")

        work = partial(_image, self._entry, self._edited_style())
        workbench.pool.submit(work, copy, workbench.report, "Copying")
