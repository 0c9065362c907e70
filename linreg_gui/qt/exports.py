"""The Export menu. Files are written on a worker."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QActionGroup, QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QMenu, QWidget

from linreg_gui.charts.scene import Chart, Scene
from linreg_gui.core.atomic import refuse_to_overwrite, replacing
from linreg_gui.qt.documents import Documents
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import action
from linreg_gui.qt.widgets.dialogs import ask_to_save
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.result import Result
from linreg_gui.study.study import Study

PNG_SCALE = 2.5
FILES = (
    ("parameters", ".json", "Parameters as &JSON…", "Ctrl+E"),
    ("parameters", ".csv", "Parameters as &CSV…"),
    ("parameters", ".tex", "Parameters as &LaTeX…"),
    ("report", ".html", "&Report as HTML…", "Ctrl+Shift+E"),
    ("data", ".csv", "&Data with fitted values as CSV…"),
    ("history", ".csv", "&History of the run as CSV…"),
    ("predict", ".py", "&Python predict function…"),
)


def _write(path: Path, study: Study, result: Callable[[], Result], sheet: str) -> None:
    from linreg_gui.export.files import write

    write(path, study, result(), sheet)


def _clipboard_text(result: Callable[[], Result]) -> str:
    from linreg_gui.export.sheets import for_clipboard

    return for_clipboard(result())


def _write_picture(path: Path, chart: Chart, scene: Scene) -> None:
    from linreg_gui.export.svg import as_svg

    content = as_svg(chart, scene).encode()
    with replacing(path) as out:
        out.write(content if path.suffix.lower() == ".svg" else _as_png(content))


def _as_png(svg: bytes) -> bytes:
    """Painting on a QImage is allowed on any thread."""
    from PySide6.QtCore import QBuffer

    renderer, buffer = QSvgRenderer(QByteArray(svg)), QBuffer()
    image = QImage(renderer.defaultSize() * PNG_SCALE, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        renderer.render(painter)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


class Exports(QMenu):
    def __init__(self, parent: QWidget, workbench: Workbench, documents: Documents) -> None:
        super().__init__("E&xport", parent, toolTipsVisible=True)
        self._workbench, self._documents = workbench, documents
        which = QActionGroup(self)
        self._exact = action(self, "export_exact", "Of the &exact fit", "Export the optimum", tuple)
        step = action(
            self, "export_step", "Of this &step", "Export the step on show, with its status", tuple
        )
        for each in (self._exact, step):
            each.setCheckable(True)
            self.addAction(which.addAction(each))
        self._exact.setChecked(True)
        self.addSeparator()
        copy = "Copy the parameters as a table for a spreadsheet"
        self.addAction(action(self, "copy", "C&opy parameters", copy, self._copy, "Ctrl+Shift+C"))
        for what, suffix, text, *keys in FILES:
            name, explanation = f"export_{what}_{suffix[1:]}", f"Write a {suffix} file"
            self.addAction(
                action(self, name, text, explanation, partial(self.save, what, suffix), *keys)
            )
        self.addSeparator()
        self.pictures = {
            suffix: self.addMenu(f"Plot as {suffix[1:].upper()}") for suffix in (".png", ".svg")
        }
        self.aboutToShow.connect(self._list_plots)

    def _result(self, study: Study, *, exact: bool = True) -> Callable[[], Result]:
        result = study.result
        return result.best if exact and self._exact.isChecked() else lambda: result

    def _copy(self) -> None:
        def done(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._workbench.said.emit("Copied the parameters.")

        if study := self._workbench.study:
            work = partial(_clipboard_text, self._result(study))
            self._workbench.pool.submit(work, done, self._workbench.report, "Copying")

    def save(
        self, what: str, suffix: str, result: Result | None = None, also: object = None
    ) -> None:
        """Of the study as it is now, though the run may play on while the dialog is open."""
        if study := self._workbench.study:
            study = self._documents.with_view(study)
            chosen = (lambda: result) if result else self._result(study, exact=what != "history")
            sheet = what if what in ("data", "history", "predictions") else "parameters"
            self._ask(what, suffix, partial(_write, study=study, result=chosen, sheet=sheet), also)

    def _list_plots(self) -> None:
        owner = self.parentWidget()
        plots = [plot for plot in owner.findChildren(Plot) if plot.isVisible()] if owner else []
        for suffix, menu in self.pictures.items():
            menu.clear()
            for plot in sorted(plots, key=lambda plot: plot.title):
                menu.addAction(f"{plot.title}…", partial(self._save_plot, plot, suffix))

    def _save_plot(self, plot: Plot, suffix: str) -> None:
        if scene := plot.scene():
            work = partial(_write_picture, chart=plot.chart, scene=scene)
            self._ask(plot.title.lower().replace(" ", "_"), suffix, work)

    def _ask(
        self, what: str, suffix: str, work: Callable[[Path], None], also: object = None
    ) -> None:
        workbench, sources = self._workbench, (self._documents.source, also)

        def write(path: Path) -> None:
            for source in sources:
                refuse_to_overwrite(path, source)
            work(path)

        def chosen(path: Path) -> None:
            workbench.write(partial(write, path), path.name)

        owner = self.parentWidget()
        assert owner is not None
        ask_to_save(owner, f"Export {what}", f"{self._documents.stem}_{what}{suffix}", chosen)
