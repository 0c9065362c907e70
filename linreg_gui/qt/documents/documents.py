"""Opening, reloading and saving, with a question before any unsaved work is lost."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtWidgets import QLineEdit, QWidget

from linreg_gui.core.atomic import refuse_to_overwrite
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.data.defaults import DefaultColumns
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import Pasted, read
from linreg_gui.qt.documents.other_columns import OtherColumnsDialog
from linreg_gui.qt.documents.recovery import Origin, Recovery, RecoveryCopy, offer_abandoned
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.widgets.banner import Button
from linreg_gui.qt.widgets.dialogs import ask, ask_to_save, preferences, present
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions import revising
from linreg_gui.study.actions.opening import READING, NoFitError, open_source, split_options
from linreg_gui.study.actions.predicting import open_rows_to_predict
from linreg_gui.study.actions.reloading import reloaded
from linreg_gui.study.actions.repeating import (
    MissingColumns,
    belongs_to_data,
    check_columns,
    read_again,
    read_like,
    same_analysis,
)
from linreg_gui.study.actions.typed_table import new_table
from linreg_gui.study.saved.file import SUFFIX, is_study, open_study, save_study
from linreg_gui.study.study import Study
from linreg_gui.study.unsaved_changes import Work, settings_that_count, work_in
from linreg_gui.study.view import View

MAX_RECENT = 10

Names = Mapping[str, str | None]
"""The column that replaces each missing one, or None to leave it out."""


def recent_files() -> list[str]:
    return [str(name) for name in preferences().value("recent", [], list)]  # type: ignore[attr-defined]


def _rereadable(source: object) -> bool:
    """Whether the source is a data file or pasted text, which can be read again."""
    return isinstance(source, str | os.PathLike | Pasted) and not is_study(source)


def _stamp(path: object) -> list[int]:
    """A file's inode, size and modification time, or an empty list if it does not exist."""
    try:
        status = Path(str(path)).expanduser().stat()
    except (OSError, ValueError):
        return []
    return [status.st_ino, status.st_size, status.st_mtime_ns]


class Documents(QObject):
    """Opens, reloads and saves one window's study, and tracks whether it has unsaved work."""

    changed = Signal()

    def __init__(self, window: QWidget, workbench: Workbench) -> None:
        super().__init__(window)
        self._window, self._workbench = window, workbench
        self.source: object = None  # of the current data
        self.prediction_source: object = None  # of the rows to predict; no export may replace it
        self.predict_after_opening: object = None  # rows to predict in the next study that opens
        self.options = ReadOptions()  # as the user chose them
        self.path: Path | None = None  # where Save writes
        self._stamp: list[int] = []  # of `path`, when this window last read or wrote it
        self._saved: Work | None = None  # the work that is on disk; None if nothing is
        self.recovery = Recovery(self, workbench, self._recovery_content)
        self.changed.connect(self.recovery.schedule)
        workbench.controller.failed.connect(self._report_refusal)
        workbench.fix_chosen.connect(self._apply_fix)

    @property
    def stem(self) -> str:
        """The base for exported file names, without characters that Windows forbids."""
        study = self._workbench.study
        stem = Path(self.path or (study.table.name if study else "data")).stem
        return re.sub(r'[\\/:*?"<>|]', "", stem)

    @property
    def unsaved(self) -> bool:
        study = self._workbench.study
        return bool(study and work_in(study) != self._saved)

    def would_lose_work(self) -> bool:
        """Whether anything is unsaved, counting half-typed text and changes still being fitted."""
        self._commit_typing()
        study = self._workbench.study
        counted = settings_that_count(study) if study else set()
        return self.unsaved or any(
            not request.changes or counted & request.changes.keys()
            for request in self._workbench.controller.revisions
        )

    def _commit_typing(self) -> None:
        """Commit half-typed text, by taking the focus from its field."""
        if isinstance(field := self._window.focusWidget(), QLineEdit) and field.isModified():
            field.clearFocus()

    @property
    def rereadable(self) -> bool:
        return _rereadable(self.source)

    @property
    def _from_data_file(self) -> bool:
        return self.rereadable and not isinstance(self.source, Pasted)

    def for_saving(self, study: Study) -> Study:
        """The study to save or export. By doing either, the user accepts a guessed target."""
        return replace(study, view=self._workbench.view, defaults=DefaultColumns())

    def do_repeatable(self, request: Request) -> None:
        """Make a request that one click can repeat, so that it does not count as unsaved work."""
        workbench, then, was_unsaved = self._workbench, request.then, self.unsaved

        def done() -> None:
            if workbench.study and not was_unsaved:
                self._saved = work_in(workbench.study)
            if then:
                then()

        workbench.controller.do(replace(request, then=done, transient=True))

    def open(
        self, source: object, options: Mapping[str, Any] | None = None, *, example: bool = False
    ) -> None:
        """Open a path, pasted text, data in memory, or a `partial` that makes a study.

        An `example` can be made again, so it does not count as unsaved work.
        """
        self.confirm(partial(self._open, source, options or {}, example))

    def new_table(self) -> None:
        self.open(partial(new_table))

    def _open(self, source: object, options: Mapping[str, Any], example: bool = False) -> None:
        repeated = options.get("replace_data")  # then Save must not replace the study
        path = Path(str(source)).expanduser() if is_study(source) and repeated is None else None
        stamp = _stamp(path) if path else []

        def done() -> None:
            assert self._workbench.study is not None
            self.source, self.options = source, split_options(options)[0]
            self.path, self._stamp = path, stamp
            has_no_file = isinstance(source, Pasted | partial) and not example
            has_no_file &= len(self._workbench.study.table) > 0
            self._saved = None if has_no_file else work_in(self._workbench.study)
            if repeated is not None:
                self._take_source(repeated, self.options)
            if isinstance(source, str | os.PathLike):
                self._add_to_recent_files(Path(source))
            self.changed.emit()
            rows, self.predict_after_opening = self.predict_after_opening, None
            if rows is not None:
                self.do_repeatable(self._prediction_rows_request(rows))

        def again(changes: Mapping[str, Any]) -> None:
            self.open(source, {**options, **changes}, example=example)

        def failed(error: BaseException) -> None:
            more: list[Button] = []
            if isinstance(error, NoFitError):
                request = Request(lambda _: error.study(), then=done, opens=True)
                do = partial(self._workbench.controller.do, request)
                more.append(("Open in Data", partial(self.confirm, do)))
            self._report_with_fixes(error, again, source, split_options(options)[0], more)

        name = Path(source).name if isinstance(source, str | os.PathLike) else "the data"
        work = partial(_open_study_from, source, options)
        self._workbench.controller.do(
            Request(work, label=f"Opening {name}", then=done, failed=failed, opens=True)
        )

    def _take_source(self, source: object, options: ReadOptions) -> None:
        """Make this the file that F5 reads, with the types and codes that the study now has."""
        assert self._workbench.study is not None
        used = self._workbench.study.source.options
        self.source, self.options = source, replace(options, types=used.types, missing=used.missing)

    def repeat(self, source: object) -> None:
        """Repeat the analysis on another file. Ask first if that leaves unsaved work behind."""
        self._commit_typing()
        if self._workbench.controller.wait_for_requests(partial(self.repeat, source)):
            return
        study, go = self._workbench.study, partial(self._repeat, source, ReadOptions(), {})
        if study and (belongs_to_data(study) or not self._from_data_file):
            self.confirm(go)
        else:
            go()

    def _repeat(self, source: object, options: ReadOptions, names: Names) -> None:
        was_unsaved = self.unsaved

        def done() -> None:
            assert self._workbench.study is not None
            self._take_source(source, options)
            self.path, self._stamp = None, []
            self._saved = None if was_unsaved else work_in(self._workbench.study)
            self._add_to_recent_files(Path(str(source)))
            self.changed.emit()
            self._workbench.said.emit(f"This is the same analysis, on {Path(str(source)).name}.")

        def again(changes: Mapping[str, Any]) -> None:
            self._repeat(source, split_options({**asdict(options), **changes})[0], names)

        def failed(error: BaseException) -> None:
            if isinstance(error, MissingColumns):
                chosen = partial(self._repeat, source, options)
                present(OtherColumnsDialog(self._window, error, chosen))
                return
            if isinstance(error, InputError):  # the settings can be changed only on the old data
                error = InputError(
                    str(error), [f for f in error.fixes if set(f.changes) <= READING]
                )
            self._report_with_fixes(error, again, source, options)

        work = partial(_repeat_analysis, source, options, names, self._workbench.view)
        self._workbench.controller.do(
            Request(work, label="Repeating the analysis", then=done, failed=failed, opens=True)
        )

    def open_rows_to_predict(self, source: object) -> None:
        self._workbench.controller.do(self._prediction_rows_request(source))

    def _prediction_rows_request(self, source: object) -> Request:
        self.prediction_source = source
        work = partial(open_rows_to_predict, source=source)
        return Request(work, label="Reading the rows to predict")

    def reload(
        self,
        options: ReadOptions | None = None,
        changes: Mapping[str, Any] | None = None,
        names: Names | None = None,
    ) -> None:
        """Read the source again with the same settings, apart from `changes`.

        Unless the `options` are new, the user is asked for `names` to replace missing columns.
        """
        source, chosen, study = self.source, options or self.options, self._workbench.study
        if not (study and self.rereadable):
            return
        self._commit_typing()
        restart = partial(self.reload, options, changes, names)
        if self._workbench.controller.wait_for_requests(restart):
            return
        was_unsaved = self.unsaved
        lost: list[str] = []

        def done() -> None:
            assert self._workbench.study is not None
            self.options = replace(chosen, types=self._workbench.study.source.options.types)
            if not (was_unsaved or self.path):  # nothing has been made of the file yet
                self._saved = work_in(self._workbench.study)
            self.changed.emit()
            if any(lost):
                undo = partial(self._workbench.controller.apply, revising.undo)
                self._workbench.report(InputError(lost[0]), [("Undo the reload", undo)])

        def again(more: Mapping[str, Any]) -> None:
            reading, settings = split_options({**asdict(chosen), **(changes or {}), **more})
            self.reload(reading, settings, names)

        def failed(error: BaseException) -> None:
            if isinstance(error, MissingColumns):
                retry = partial(self.reload, options, changes)
                present(OtherColumnsDialog(self._window, error, retry))
            else:
                self._report_with_fixes(error, again, source, chosen)

        known = names if options else names or {}
        work = partial(
            _reload_study, source, chosen, changes or {}, known, self._workbench.view, lost
        )
        self._workbench.controller.do(
            Request(
                work, label="Reading again", then=done, failed=failed, opens=True, restart=restart
            )
        )

    def _report_with_fixes(
        self,
        error: BaseException,
        again: Callable[[Mapping[str, Any]], None],
        source: object,
        options: ReadOptions,
        more: Sequence[Button] = (),
    ) -> None:
        """Report an error, with a button for each fix and one for the import options."""
        fixes: tuple[Fix, ...] = getattr(error, "fixes", ())
        buttons: list[Button] = [(fix.label, partial(again, fix.changes)) for fix in fixes]
        if _rereadable(source) and (isinstance(source, Pasted) or os.path.isfile(str(source))):  # noqa: PTH113
            choose = partial(
                self._show_import_dialog, source, options, lambda chosen: again(asdict(chosen))
            )
            buttons.append(("Import options…", choose))
        self._workbench.report(error, [*buttons, *more])

    @Slot(object, object)
    def _report_refusal(self, error: BaseException, asked: Mapping[str, Any]) -> None:
        """Report a refused change. A fix may change a setting, or how the file is read."""
        fixes = error.fixes if isinstance(error, InputError) else ()
        buttons: list[Button] = [
            (fix.label, partial(self._apply_fix, fix, asked))
            for fix in fixes
            if self.rereadable or not READING & fix.changes.keys()
        ]
        self._workbench.report(error, buttons)

    def _apply_fix(self, fix: Fix, asked: Mapping[str, Any] | None = None) -> None:
        """Apply a fix, together with the changes that were `asked` for when it was offered."""
        if not READING & fix.changes.keys():
            self._workbench.controller.change({**(asked or {}), **fix.changes})
        elif self.rereadable:
            self.reload(replace(self.options, **fix.changes), asked)
        else:
            self._workbench.said.emit("To read the data another way, open its own file.")

    def choose_options(self) -> None:
        if self.rereadable:
            self._show_import_dialog(self.source, self.options, self.reload)
        else:
            self._workbench.said.emit(
                "This data did not come straight from a file, so it has no import options."
            )

    def _show_import_dialog(
        self, source: object, options: ReadOptions, then: Callable[[ReadOptions], None]
    ) -> None:
        from linreg_gui.qt.documents.import_options import ImportDialog

        present(ImportDialog(self._window, self._workbench.pool, source, options, then))

    def _add_to_recent_files(self, path: Path) -> None:
        name = str(path.absolute())
        others = [each for each in recent_files() if each != name]
        preferences().setValue("recent", [name, *others][:MAX_RECENT])

    def save(self, then: Callable[[], object] | None = None, *, ask: bool = False) -> None:
        """Save the study, under a new name if `ask`. Call `then` if the save succeeds."""
        self._commit_typing()
        if self._workbench.controller.wait_for_requests(partial(self.save, then, ask=ask)):
            return
        if ask or self.path is None:
            ask_to_save(
                self._window, "Save the study", self.stem + SUFFIX, partial(self._write, then)
            )
        elif self._workbench.writing:  # perhaps this very file, whose stamp is then not yet known
            once = Qt.ConnectionType.SingleShotConnection
            self._workbench.written.connect(lambda _: self.save(then), once)
        elif _stamp(self.path) in (self._stamp, []):
            self._write(then, self.path)
        else:
            self._ask_about_other_save(then, self.path)

    def _ask_about_other_save(self, then: Callable[[], object] | None, path: Path) -> None:
        ask(
            self._window,
            "Changed elsewhere",
            f"“{path.name}” has been saved by another window or program since you opened it.",
            "If you replace it, what was saved there is lost.",
            {
                "Save under another name…": partial(self.save, then, ask=True),
                "Replace": partial(self._write, then, path),
            },
        )

    def _write(self, then: Callable[[], object] | None, path: Path) -> None:
        workbench, source = self._workbench, self.source
        if not workbench.study:
            return
        study = self.for_saving(workbench.study)

        def done() -> None:
            if self.source is source:  # nothing else has been opened meanwhile
                self.path, self._stamp = path, _stamp(path)
                self._saved = work_in(study)
            self._add_to_recent_files(path)
            self.changed.emit()
            if then:
                then()

        work = partial(_save, study, path, source if self.rereadable else None)
        workbench.write(work, path.name, done)

    def confirm(self, then: Callable[[], object]) -> None:
        """Call `then`, after asking about any unsaved work.

        Work that is done while the study is being written is asked about again.
        """
        if not self.would_lose_work():
            then()
            return
        ask(
            self._window,
            "Unsaved work",
            "Save your work in a study first?",
            "A study holds the data with your edits, runs and models. "
            "The data file itself is never changed.",
            {"Save": partial(self.save, partial(self.confirm, then)), "Discard": then},
        )

    def close(self) -> None:
        """Remove the recovery copy, once the window has closed."""
        self.recovery.close()

    def _recovery_content(self) -> tuple[Study, Origin] | None:
        if not (self.unsaved and (study := self._workbench.study)):
            return None
        source = Path(str(self.source)).expanduser().absolute() if self._from_data_file else None
        return self.for_saving(study), {
            "name": self.path.name if self.path else study.title or study.table.name,
            "path": self.path and str(self.path.absolute()),
            "stamp": self._stamp,
            "source": source and str(source),
            "options": asdict(self.options),
        }

    def offer_recovery(self) -> None:
        """Ask about work that was unsaved when an earlier window stopped without closing."""
        offer_abandoned(self._window, self._recover)

    def _recover(self, copy: RecoveryCopy) -> None:
        origin = copy.origin()

        def done() -> None:
            self.source = origin.get("source") or object()
            self.options = split_options(origin.get("options", {}))[0]
            self.path = Path(origin["path"]) if origin.get("path") else None
            self._stamp, self._saved = origin.get("stamp", []), None
            self.recovery.adopt(copy)
            self.changed.emit()

        def failed(error: BaseException) -> None:
            copy.release()
            self._workbench.report(error)

        path = copy.path
        self._workbench.controller.do(
            Request(lambda _: open_study(path), None, "Recovering", done, failed, opens=True)
        )


def _open_study_from(source: object, options: Mapping[str, Any], old: Study | None) -> Study:
    return source() if isinstance(source, partial) else open_source(source, options, watch=True)


def _reload_study(
    source: object,
    options: ReadOptions,
    changes: Mapping[str, Any],
    names: Names | None,
    view: View,
    lost: list[str],
    old: Study,
) -> Study:
    """Reload the study, and append a description of what could not be kept to `lost`."""
    table = read(source, options) if names is None else read_again(source, options, names)
    chosen = {} if names is None else check_columns(old, table, names)
    study, sentences = reloaded(old, table, changes, chosen)
    lost.append(sentences)
    return replace(study, view=view)


def _repeat_analysis(
    source: object, options: ReadOptions, names: Names, view: View, old: Study
) -> Study:
    return same_analysis(replace(old, view=view), read_like(old, source, options), names)


def _save(study: Study, path: Path, source: object) -> None:
    refuse_to_overwrite(path, source)
    save_study(study, path)
