"""Asking for a file or a decision. No dialog runs an event loop of its own."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QMessageBox,
    QWidget,
)

DATA_FILES = (
    "Data and studies (*.csv *.tsv *.txt *.dat *.data *.xlsx *.xls *.ods *.parquet *.gz *.zip "
    "*.sav *.zsav *.por *.dta *.sas7bdat *.xpt *.linreg);;All files (*)"
)


def preferences() -> QSettings:
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "linreg-gui", "linreg-gui"
    )


def present(dialog: QDialog) -> None:
    """Open a dialog without blocking, and delete it when it closes."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def ok_and_cancel(dialog: QDialog, accept: Callable[[], object]) -> QDialogButtonBox:
    """Make a dialog's OK and Cancel buttons. OK calls `accept`."""
    kinds = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel, dialog)
    buttons.accepted.connect(accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def ask_for_text(
    parent: QWidget, title: str, question: str, text: str, entered: Callable[[str], object]
) -> None:
    """Ask for a line of text, starting from `text`."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(entered)
    present(dialog)


def ask(
    parent: QWidget,
    title: str,
    question: str,
    detail: str,
    answers: Mapping[str, Callable[[], object]],
    *,
    cancel: str = "Cancel",
    cancelled: Callable[[], object] | None = None,
) -> None:
    """Ask a question, with a button for each answer and one to cancel. Enter takes the first."""
    box = QMessageBox(QMessageBox.Icon.Question, title, "", parent=parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}" if detail else question)
    buttons = {text: box.addButton(text, QMessageBox.ButtonRole.AcceptRole) for text in answers}
    box.setEscapeButton(box.addButton(cancel, QMessageBox.ButtonRole.RejectRole))
    box.setDefaultButton(next(iter(buttons.values())))

    def finish() -> None:
        chosen = [answers[text] for text, made in buttons.items() if made is box.clickedButton()]
        if then := chosen[0] if chosen else cancelled:
            then()

    box.finished.connect(finish)
    present(box)


def _file_dialog(
    parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object]
) -> QFileDialog:
    def finish(name: str) -> None:
        preferences().setValue("folder", str(Path(name).parent))
        chosen(Path(name))

    dialog = QFileDialog(parent.window(), title, str(preferences().value("folder", "")), kinds)
    dialog.accepted.connect(lambda: finish(dialog.selectedFiles()[0]))
    return dialog


def ask_to_open(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, DATA_FILES, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    present(dialog)


def ask_to_save(
    parent: QWidget,
    title: str,
    name: str,
    chosen: Callable[[Path], object],
    formats: Collection[str] = (),
) -> None:
    """Ask for a file to write. It gets the extension of `name`, unless it has one of `formats`."""
    suffix = Path(name).suffix

    def named(path: Path) -> None:
        """Add a missing extension. Qt adds none to a name with a dot, such as “alpha 0.5”."""
        if path.suffix.lower() in (suffix, *formats):
            chosen(path)
        elif (path := path.with_name(path.name + suffix)).exists():
            question = f"“{path.name}” already exists. Replace it?"
            ask(parent, title, question, "", {"Replace": partial(chosen, path)})
        else:
            chosen(path)

    dialog = _file_dialog(parent, title, f"{suffix[1:].upper()} files (*{suffix})", named)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix[1:])
    dialog.selectFile(name)
    present(dialog)
