"""Opening, reloading and saving, without ever losing the user's edits unasked."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QMessageBox, QWidget

from linreg_gui.core.atomic import refuse_to_overwrite
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import Pasted, read
from linreg_gui.qt.controller import Move
from linreg_gui.qt.widgets.banner import Button
from linreg_gui.qt.widgets.dialogs import ask_to_save, preferences, present
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.opening import READING, open_source, split
from linreg_gui.study.reloading import reloaded
from linreg_gui.study.saved.file import SUFFIX, is_study, save_study
from linreg_gui.study.study import Revision, Study

MOST_RECENT = 10


def recent_files() -> list[str]:
    return [str(name) for name in preferences().value("recent", [], list)]  # type: ignore[attr-defined]


def _rereadable(source: object) -> bool:
    return isinstance(source, str | os.PathLike | Pasted) and not is_study(source)


class Documents(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, workbench: Workbench) -> None:
        super().__init__(window)
        self._window, self._workbench = window, workbench
        self.source: object = None  # of the data on show
        self.options = ReadOptions()  # as the user chose them
        self.path: Path | None = None  # where Save writes
        self._saved: Revision | None = None
        workbench.controller.failed.connect(self._refused)

    @property
    def stem(self) -> str:
        study = self._workbench.study
        return Path(self.path or (study.table.name if study else "data")).stem

    @property
    def unsaved(self) -> bool:
        study = self._workbench.study
        return bool(study and study.revision != self._saved and study.undo_stack)

    @property
    def rereadable(self) -> bool:
        return _rereadable(self.source)

    def with_view(self, study: Study) -> Study:
        return replace(study, view=self._workbench.view)

    def open(
        self, source: object, options: Mapping[str, Any] | None = None, *, example: bool = False
    ) -> None:
        self.confirm(partial(self._open, source, options or {}, example))

    def _open(self, source: object, options: Mapping[str, Any], example: bool = False) -> None:
        def done() -> None:
            self._adopt(source, split(options)[0])
            self.path = Path(str(source)) if is_study(source) and not example else None
            if isinstance(source, str | os.PathLike) and not example:
                self._remember(Path(source))
            self.changed.emit()

        def again(changes: Mapping[str, Any]) -> None:
            self.open(source, {**options, **changes})

        def failed(error: BaseException) -> None:
            self._offer(error, again, source, split(options)[0])

        name = Path(source).name if isinstance(source, str | os.PathLike) else "the data"
        work = partial(_opened, source, options)
        self._workbench.controller.do(
            Move(work, label=f"Opening {name}", then=done, failed=failed, opens=True)
        )

    def reload(
        self, options: ReadOptions | None = None, changes: Mapping[str, Any] | None = None
    ) -> None:
        """Read the source again under the same settings, but for `changes`."""
        source, chosen, study = self.source, options or self.options, self._workbench.study
        if not (study and self.rereadable):
            return

        def done() -> None:
            self._adopt(source, chosen)
            self._saved = None  # exclusions that came through are as unsaved as they were
            self.changed.emit()

        def again(more: Mapping[str, Any]) -> None:
            reading, settings = split({**asdict(chosen), **(changes or {}), **more})
            self.reload(reading, settings)

        work = partial(_reloaded, source, chosen, changes or {}, self._workbench.view)
        failed = partial(self._offer, again=again, source=source, options=chosen)
        move = Move(work, label="Reading again", then=done, failed=failed, opens=True)
        if study.edits:
            self.confirm(partial(self._workbench.controller.do, move))
        else:
            self._workbench.controller.do(move)

    def _adopt(self, source: object, options: ReadOptions) -> None:
        assert self._workbench.study is not None
        self.source, self.options, self._saved = source, options, self._workbench.study.revision

    def _offer(
        self,
        error: BaseException,
        again: Callable[[Mapping[str, Any]], None],
        source: object,
        options: ReadOptions,
    ) -> None:
        """The message, with a button for each fix and one for the import options."""
        fixes: tuple[Fix, ...] = getattr(error, "fixes", ())
        buttons: list[Button] = [(fix.label, partial(again, fix.changes)) for fix in fixes]
        if _rereadable(source) and (isinstance(source, Pasted) or os.path.isfile(str(source))):  # noqa: PTH113
            choose = partial(self._choose, source, options, lambda chosen: again(asdict(chosen)))
            buttons.append(("Import options…", choose))
        self._workbench.report(error, buttons)

    @Slot(object, object)
    def _refused(self, error: BaseException, asked: Mapping[str, Any]) -> None:
        """A change was refused. A fix may be another setting, or another way to read the file."""
        buttons: list[Button] = []
        for fix in error.fixes if isinstance(error, InputError) else ():
            if not READING & fix.changes.keys():
                both = {**asked, **fix.changes}
                buttons.append((fix.label, partial(self._workbench.controller.change, both)))
            elif self.rereadable:
                options = replace(self.options, **fix.changes)
                buttons.append((fix.label, partial(self.reload, options, asked)))
        self._workbench.report(error, buttons)

    def choose_options(self) -> None:
        if self.rereadable:
            self._choose(self.source, self.options, self.reload)
        else:
            self._workbench.said.emit(
                "This data did not come straight from a file, so it has no import options."
            )

    def _choose(
        self, source: object, options: ReadOptions, then: Callable[[ReadOptions], None]
    ) -> None:
        from linreg_gui.qt.panels.import_options import ImportDialog

        present(ImportDialog(self._window, self._workbench.pool, source, options, then))

    def _remember(self, path: Path) -> None:
        name = str(path.absolute())
        others = [each for each in recent_files() if each != name]
        preferences().setValue("recent", [name, *others][:MOST_RECENT])

    def save(self, then: Callable[[], object] = tuple, *, ask: bool = False) -> None:
        if ask or self.path is None:
            ask_to_save(
                self._window, "Save the study", self.stem + SUFFIX, partial(self._write, then)
            )
        else:
            self._write(then, self.path)

    def _write(self, then: Callable[[], object], path: Path) -> None:
        workbench, source = self._workbench, self.source
        if not workbench.study:
            return
        study = self.with_view(workbench.study)

        def done() -> None:
            if workbench.study and workbench.study.source is study.source:
                self.path, self._saved = path, study.revision
            self._remember(path)
            self.changed.emit()
            then()

        work = partial(_save, study, path, source if self.rereadable else None)
        workbench.write(work, path.name, done)

    def confirm(self, then: Callable[[], object]) -> None:
        """Go on at once, or after asking what is to become of unsaved edits."""
        if not self.unsaved:
            then()
            return
        kinds = QMessageBox.StandardButton
        question = "Save your edits and exclusions in a study first?"
        box = QMessageBox(QMessageBox.Icon.Question, "Unsaved edits", question, parent=self._window)
        box.setInformativeText("The data file itself is never changed.")
        box.setStandardButtons(kinds.Save | kinds.Discard | kinds.Cancel)
        answers: dict[int, Callable[[], object]] = {
            kinds.Save.value: partial(self.save, then),
            kinds.Discard.value: then,
        }
        box.finished.connect(lambda answer: answer in answers and answers[answer]())
        present(box)


def _opened(source: object, options: Mapping[str, Any], old: Study | None) -> Study:
    return open_source(source, options, watch=True)


def _reloaded(
    source: object, options: ReadOptions, changes: Mapping[str, Any], view: Any, old: Study
) -> Study:
    return replace(reloaded(old, read(source, options), changes).study, view=view)


def _save(study: Study, path: Path, source: object) -> None:
    refuse_to_overwrite(path, source)
    save_study(study, path)
