"""The Export menu. Files are written on a worker."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale, Slot
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from linreg_gui.charts.catalogue import Entry, chart_named, charts_for, name_of
from linreg_gui.charts.scene import Scene
from linreg_gui.core.atomic import refuse_to_overwrite
from linreg_gui.core.errors import InputError
from linreg_gui.core.notes import Remark
from linreg_gui.inference.inverse_prediction import can_invert
from linreg_gui.qt.documents.documents import Documents
from linreg_gui.qt.widgets.basics import action
from linreg_gui.qt.widgets.dialogs import ask_to_save, present
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.predicting import with_unknowns
from linreg_gui.study.results.new_rows import typed_table
from linreg_gui.study.results.result import Result
from linreg_gui.study.study import Study

FILES = (
    ("report", ".html", "&Report as HTML…", "A page for a colleague", "Ctrl+Shift+E"),
    ("parameters", ".json", "Parameters as &JSON…", "Everything, at full precision", "Ctrl+E"),
    ("parameters", ".csv", "Parameters as &CSV…", "The coefficients, for a spreadsheet"),
    ("parameters", ".tex", "Parameters as &LaTeX…", "The coefficients, for a paper"),
    ("data", ".csv", "&Data with fitted values as CSV…", "Every row, with its residual"),
    ("history", ".csv", "&History of the run as CSV…", "The loss and coefficients at each step"),
    ("predict", ".py", "&Python predict function…", "The fitted model, as code that needs numpy"),
)


def _with_typed_predictions(study: Study, result: Result) -> Result:
    """Add the rows and measured values from the Predict tab, where they suit the model."""
    typed, design = study.to_predict, result.problem.design
    if any(typed.rows):
        with suppress(InputError):
            result = replace(result, new_rows=typed_table(design, typed.rows))
    if can_invert(result.problem):
        with suppress(InputError):
            result = with_unknowns(result, typed.measured)
    return result


def _exact_fit_with_note(study: Study) -> Result:
    """Return the exact fit, with a note that it is not the step that Watch shows."""
    if study.result.exact:
        return study.answer
    note = Remark(f"This is the exact fit, not step {study.step:,} of the run in the window.")
    return replace(study.answer, column_notes=(note, *study.answer.column_notes))


def _write(path: Path, study: Study, result: Callable[[], Result], sheet: str) -> None:
    from linreg_gui.export.files import write

    written = _with_typed_predictions(study, result()) if path.suffix == ".html" else result()
    write(path, study, written, sheet)


def _clipboard_text(result: Callable[[], Result], decimal_mark: str) -> str:
    from linreg_gui.export.sheets import for_clipboard

    return for_clipboard(result(), decimal_comma=decimal_mark == ",")


class Exports(QMenu):
    """The Export menu. Watch exports the exact fit or the current step, and Analyse the former."""

    def __init__(self, parent: QWidget, workbench: Workbench, documents: Documents) -> None:
        super().__init__("E&xport", parent, toolTipsVisible=True)
        self._owner, self._workbench, self._documents = parent, workbench, documents
        self._figure_suffix = ".png"  # of the last figure that was saved
        add = self._add
        figure, animation = self._open_figure_dialog, self._open_animation_dialog
        add("export_figure", "&Figure…", "A plot as PNG, PDF or SVG", figure, "Ctrl+Shift+F")
        gif = add("export_animation", "&Animation as GIF…", "The run, as a loop", animation)
        self.addSeparator()
        self._exact = add("export_exact", "Of the &exact fit", "Export the optimum", tuple)
        self._step = step = add("export_step", "Of this &step", "Export the current step", tuple)
        which = QActionGroup(self)
        for each in (self._exact, step):
            each.setCheckable(True)
            which.addAction(each)
        self._exact.setChecked(True)
        self.addSeparator()
        copy = add(
            "copy", "C&opy parameters", "For a spreadsheet", self._copy_parameters, "Ctrl+Shift+C"
        )
        self._of_one_fit = {copy: copy.text()}  # the actions that the choice applies to
        self._of_runs = [gif, self._exact, step]
        for what, suffix, text, explanation, *keys in FILES:
            save = partial(self.save, what, suffix)
            made = add(f"export_{what}_{suffix[1:]}", text, explanation, save, *keys)
            if what == "history":
                self._of_runs.append(made)
            else:
                self._of_one_fit[made] = text
        self.aboutToShow.connect(self._update_actions)

    def _add(
        self, name: str, text: str, explanation: str, do: Callable[[], object], *keys: str
    ) -> QAction:
        made = action(self, name, text, explanation, do, *keys)
        self.addAction(made)
        return made

    @Slot()
    def _update_actions(self) -> None:
        for each in self._of_runs:
            each.setVisible(self._workbench.watching)
        if study := self._workbench.study:
            self._step.setText(f"Of &step {study.step:,} of this run")
        suffix = f" ({self._which_fit})" if self._which_fit else ""
        for each, text in self._of_one_fit.items():
            each.setText(text.removesuffix("…") + suffix + "…" * text.endswith("…"))

    @property
    def _which_fit(self) -> str:
        """“exact fit” or “step 51”, where the user has that choice."""
        if not (self._workbench.watching and (study := self._workbench.study)):
            return ""
        return "exact fit" if self._exact.isChecked() else f"step {study.step}"

    def _result(self, study: Study, *, of_run: bool = False) -> Callable[[], Result]:
        """Return a function that computes the result to export, for a worker to call."""
        if of_run or (self._workbench.watching and not self._exact.isChecked()):
            return lambda: study.result
        if self._workbench.watching:
            return partial(_exact_fit_with_note, study)
        return lambda: study.answer

    def _copy_parameters(self) -> None:
        def done(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._workbench.said.emit(f"Copied the parameters{which}.")

        which = f" ({self._which_fit})" if self._which_fit else ""
        if study := self._workbench.study:
            work = partial(_clipboard_text, self._result(study), QLocale().decimalPoint())
            self._workbench.pool.submit(work, done, self._workbench.report, "Copying")

    def save(
        self, what: str, suffix: str, result: Result | None = None, also: object = None
    ) -> None:
        """Export the study as it is now, though the run may play on while the dialog is open.

        `also` is another file that was read, and so may not be written to.
        """
        if study := self._workbench.study:
            study = self._documents.for_saving(study)
            chosen = (lambda: result) if result else self._result(study, of_run=what == "history")
            sheet = what if what in ("data", "history", "predictions") else "parameters"
            if not (result or what == "history"):
                what = f"{what} {self._which_fit}".strip()
            self.ask(what, suffix, partial(_write, study=study, result=chosen, sheet=sheet), also)

    def _visible_plots(self) -> list[Entry]:
        """List the visible plots in reading order."""
        from linreg_gui.qt.figures.grid_plot import GridPlot
        from linreg_gui.qt.plots.plot import Plot  # it loads pyqtgraph

        views = self._owner.findChildren(QWidget)
        plots = [each for each in views if isinstance(each, Plot | GridPlot) and each.isVisible()]

        def place(plot: QWidget) -> tuple[bool, int]:
            centre = plot.mapTo(self._owner, plot.rect().center())
            return centre.y() > 0.6 * self._owner.height(), centre.x()

        return [
            Entry(
                plot.title, plot.chart, replace(scene, selection=None), name_of(plot.chart, scene)
            )
            for plot in sorted(plots, key=place)
            if (scene := plot.scene())
        ]

    def _open_figure_dialog(self) -> None:
        from linreg_gui.qt.figures.figure_dialog import FigureDialog

        if not (study := self._workbench.study):
            return
        view, entries = self._workbench.view, self._visible_plots()
        answer = Scene(study, replace(view, bands=view.answer_bands, residuals=""), answer=True)
        if self._workbench.watching:
            entries.append(chart_named("fit", answer)._replace(title="Exact fit"))
        shown = {entry.name for entry in entries}
        others = charts_for(answer, "fit", "check", "data")
        others += charts_for(answer, "run") if self._workbench.watching else []
        entries += [entry for entry in others if entry.name not in shown]
        ask, suffix = self._ask_for_figure, self._figure_suffix
        present(FigureDialog(self._owner, self._workbench, entries, ask, suffix))

    def _ask_for_figure(self, what: str, suffix: str, work: Callable[[Path], None]) -> None:
        """Ask where to save a figure, and remember its format for the next one."""
        from linreg_gui.qt.figures.figure_dialog import FORMATS

        def write(path: Path) -> None:
            work(path)
            self._figure_suffix = path.suffix.lower()

        self.ask(what, suffix, write, formats=FORMATS)

    def _open_animation_dialog(self) -> None:
        from linreg_gui.qt.figures.animation_dialog import AnimationDialog

        if entries := self._visible_plots():
            present(AnimationDialog(self._owner, entries, self.ask))
        else:
            self._workbench.said.emit("An animation is made of the visible plots. Show one first.")

    def ask(
        self,
        what: str,
        suffix: str,
        work: Callable[[Path], None],
        also: object = None,
        formats: Collection[str] = (),
    ) -> None:
        """Ask for a path and run `work` on it. The data file and `also` are never overwritten."""
        workbench, sources = self._workbench, (self._documents.source, also)

        def write(path: Path) -> None:
            for source in sources:
                refuse_to_overwrite(path, source)
            work(path)

        def chosen(path: Path) -> None:
            workbench.write(partial(write, path), path.name)

        subject = re.sub(r"\W+", "_", what.lower())
        name = f"{self._documents.stem}_{subject}{suffix}"
        parent = QApplication.activeModalWidget() or self._owner
        ask_to_save(parent, f"Export {what}", name, chosen, formats)
