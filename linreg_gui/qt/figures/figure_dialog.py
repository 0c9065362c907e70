"""The dialog that makes a figure of one chart, with a preview."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt, Slot
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QWidget,
)

from linreg_gui.charts.catalogue import Entry
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.layout import offers
from linreg_gui.charts.optimisation.convergence import convergence_chart
from linreg_gui.core.atomic import replacing
from linreg_gui.core.errors import InputError
from linreg_gui.export.svg import FigureStyle, Picture, draw
from linreg_gui.qt.figures import rendering
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.basics import button, described, row, stack
from linreg_gui.qt.widgets.checklist import check_box
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench

AskAndWrite = Callable[[str, str, Callable[[Path], None]], None]
"""Asks where to put a file of some subject and extension, and has a worker write it."""


class Size(NamedTuple):
    width: float  # cm
    height: float
    text: float  # points


SIZES = {
    Size(16, 10, 9): "Page width",
    Size(8.5, 7, 7): "One column",
    Size(33.9, 19, 18): "Slide",
}
FORMATS = {".png": "PNG", ".pdf": "PDF", ".svg": "SVG"}
PIXELS_A_CM = rendering.SVG_DPI / 2.54
PREVIEW_PIXELS = 1500


def _log_fields(entry: Entry) -> dict[str, str]:
    """For each axis that can be logarithmic, the field of the view that makes it so."""
    scene = entry.scene
    if entry.chart is fit_chart:
        offered = offers(scene.study.problem, scene.view)
        return {axis: axis for axis in ("log_x", "log_y") if axis in offered}
    if entry.chart is convergence_chart and scene.view.quantity != "coefficients":
        return {"log_y": "logarithmic"}
    return {}


def _preview(entry: Entry, style: FigureStyle) -> tuple[Picture, QImage]:
    picture = draw(entry.chart, entry.scene, style)
    dpi = rendering.SVG_DPI * PREVIEW_PIXELS / max(style.width, style.height)
    return picture, rendering.as_image(picture.svg, dpi)


def _image(entry: Entry, style: FigureStyle, dpi: float) -> QImage:
    return rendering.as_image(draw(entry.chart, entry.scene, style).svg, dpi)


def _write(entry: Entry, style: FigureStyle, suffix: str, dpi: float, path: Path) -> None:
    svg = draw(entry.chart, entry.scene, style).svg
    with replacing(path) as out:
        if suffix == ".png":
            out.write(rendering.as_png(svg, dpi))
        elif suffix == ".pdf":
            out.write(rendering.as_pdf(svg))
        else:
            out.write(svg.encode(errors="replace"))


class Preview(QWidget):
    """An image as large as there is room for, or the reason why there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.content: QImage | str = ""
        self.setAccessibleName("Preview")
        self.setMinimumSize(420, 300)

    def sizeHint(self) -> QSize:
        return QSize(680, 440)

    def show_content(self, content: QImage | str) -> None:
        self.content = content
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if isinstance(self.content, str):
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self.content)
                return
            image = self.content.scaled(
                (self.size() - QSize(2, 2)) * self.devicePixelRatio(),
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            image.setDevicePixelRatio(self.devicePixelRatio())
            place = QRect(self.rect().topLeft(), image.deviceIndependentSize().toSize())
            place.moveCenter(self.rect().center())
            painter.drawImage(place.topLeft(), image)
            painter.setPen(self.palette().placeholderText().color())
            painter.drawRect(place.adjusted(-1, -1, 0, 0))


class FigureDialog(QDialog):
    """It stays open after Save and Copy, for another format or another chart."""

    def __init__(
        self, parent: QWidget, workbench: Workbench, entries: Sequence[Entry], ask: AskAndWrite
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self._workbench, self._entries, self._ask = workbench, entries, ask
        self._drawing = Latest(workbench.pool, self._show_picture, self._show_failure)
        self.preview = Preview()

        self._chart = Choice("Chart", "The chart to export", lambda _: self._choose_chart(), 22)
        self._chart.offer({index: entry.title for index, entry in enumerate(entries)}, 0)
        self._title = self._text_field("Title", "Words above the figure")
        self._title.setPlaceholderText("None")
        self._x_label = self._text_field("x label", "The words under the plot")
        self._y_label = self._text_field("y label", "The words beside the plot")
        self._size = Choice("Size", "A usual size, with text to suit", self._choose_size)
        self._size.offer(SIZES, next(iter(SIZES)))
        self._width = self._number_field("Width", " cm", 4, 120)
        self._height = self._number_field("Height", " cm", 4, 120)
        self._text_size = self._number_field("Text size", " pt", 5, 48)
        self._ticks = {
            name: check_box(text, explanation, lambda _: self._refresh())
            for name, text, explanation in (
                ("log_x", "Log x", "A logarithmic axis across"),
                ("log_y", "Log y", "A logarithmic axis up"),
                ("legend", "Legend", "Say what the lines and symbols are"),
                ("equation", "Equation", "State the fit above the plot"),
            )
        }
        for name in ("legend", "equation"):
            self._ticks[name].setChecked(True)
        self._format = Choice("Format", "PDF and SVG stay sharp at any size", self._choose_format)
        self._format.offer(FORMATS, ".png")
        self._dpi = self._number_field("Resolution", " dpi", 50, 1200)
        self._dpi.setDecimals(0)
        self._dpi.setValue(300)
        self._lay_out()
        self._choose_size(next(iter(SIZES)))
        self._choose_chart()
        self.finished.connect(self._stop_drawing)

    def _text_field(self, name: str, explanation: str) -> QLineEdit:
        field = described(QLineEdit(), name, explanation)
        field.textChanged.connect(self._refresh)
        return field

    def _number_field(self, name: str, unit: str, low: float, high: float) -> QDoubleSpinBox:
        field = QDoubleSpinBox(suffix=unit, decimals=1, minimum=low, maximum=high)
        field.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        field.valueChanged.connect(self._refresh)
        return described(field, name, f"{name}, from {low} to {high}{unit}")

    def _lay_out(self) -> None:
        ticks, fields = self._ticks, QWidget()
        self._form = form = QFormLayout(fields)
        form.setContentsMargins(0, 0, 0, 0)
        for field in (self._chart, self._title, self._x_label, self._y_label, self._size):
            form.addRow(field.accessibleName(), field)
        form.addRow("Width × height", row(self._width, self._height))
        form.addRow("Text size", self._text_size)
        self._axes = row(ticks["log_x"], ticks["log_y"], None)
        form.addRow("Axes", self._axes)
        form.addRow("Show", row(ticks["legend"], ticks["equation"], None))
        form.addRow("Format", self._format)
        form.addRow("Resolution", self._dpi)
        save = button("Save…", "Write the figure to a file", self._save)
        save.setDefault(True)
        copy = button("Copy", "Put the figure on the clipboard, as an image", self._copy)
        buttons = row(button("Close", "Close this dialog", self.reject), None, copy, save)
        layout = QHBoxLayout(self)
        layout.setSpacing(16)
        layout.addWidget(self.preview, 1)
        layout.addWidget(stack(QWidget(), fields, None, buttons, gap=12))

    @property
    def _entry(self) -> Entry:
        """The chosen chart, with the chosen axes."""
        entry = self._entries[self._chart.currentIndex()]
        axes = {field: self._ticks[axis].isChecked() for axis, field in _log_fields(entry).items()}
        view = replace(entry.scene.view, **axes)  # type: ignore[arg-type]
        zoom = entry.scene.zoom if view == entry.scene.view else None
        return entry._replace(scene=replace(entry.scene, view=view, zoom=zoom))

    @property
    def _style(self) -> FigureStyle:
        return FigureStyle(
            width=round(self._width.value() * PIXELS_A_CM),
            height=round(self._height.value() * PIXELS_A_CM),
            text_size=self._text_size.value(),
            title=self._title.text(),
            x_label=self._x_label.text(),
            y_label=self._y_label.text(),
            legend=self._ticks["legend"].isChecked(),
            equation=self._ticks["equation"].isChecked(),
        )

    def _choose_chart(self) -> None:
        entry = self._entries[self._chart.currentIndex()]
        fields = _log_fields(entry)
        for axis in ("log_x", "log_y"):
            self._ticks[axis].setHidden(axis not in fields)
            self._ticks[axis].setChecked(axis in fields and getattr(entry.scene.view, fields[axis]))
        self._form.setRowVisible(self._axes, bool(fields))
        for field in (self._x_label, self._y_label):
            with QSignalBlocker(field):
                field.clear()
        self._refresh()

    def _choose_size(self, size: Size) -> None:
        for field, value in zip((self._width, self._height, self._text_size), size, strict=True):
            with QSignalBlocker(field):
                field.setValue(value)
        self._refresh()

    def _choose_format(self, suffix: str) -> None:
        self._form.setRowVisible(self._dpi, suffix == ".png")

    @Slot()
    def _refresh(self) -> None:
        size = Size(self._width.value(), self._height.value(), self._text_size.value())
        self._size.offer(SIZES if size in SIZES else {**SIZES, size: "Custom"}, size)
        self._drawing.request(partial(_preview, self._entry, self._style))

    @Slot()
    def _stop_drawing(self) -> None:
        self._drawing.drop()

    def _show_picture(self, drawn: tuple[Picture, QImage]) -> None:
        figure = drawn[0].figure
        self.preview.show_content(drawn[1])
        self._x_label.setPlaceholderText(figure.x.label)
        self._y_label.setPlaceholderText(figure.y.label)
        self._ticks["equation"].setVisible(any(key.equation for key in figure.keys))

    def _show_failure(self, error: BaseException) -> None:
        self.preview.show_content(str(error))
        if not isinstance(error, InputError):
            self._workbench.report(error)

    def _save(self) -> None:
        entry, suffix = self._entry, self._format.currentData()
        self._ask(
            entry.title, suffix, partial(_write, entry, self._style, suffix, self._dpi.value())
        )

    def _copy(self) -> None:
        workbench = self._workbench

        def copy(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            workbench.said.emit("Copied the figure.")

        work = partial(_image, self._entry, self._style, self._dpi.value())
        workbench.pool.submit(work, copy, workbench.report, "Copying")
