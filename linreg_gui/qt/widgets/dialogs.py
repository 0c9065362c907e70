"""Asking for a file or a decision. No dialog runs an event loop of its own."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

DATA_FILES = "Data and studies (*.csv *.tsv *.txt *.dat *.xlsx *.parquet *.linreg);;All files (*)"


def preferences() -> QSettings:
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "linreg-gui", "linreg-gui"
    )


def present(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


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


def ask_to_save(parent: QWidget, title: str, name: str, chosen: Callable[[Path], object]) -> None:
    """`name` is the suggestion, and its extension is the kind of file."""
    suffix = Path(name).suffix
    dialog = _file_dialog(parent, title, f"{suffix[1:].upper()} files (*{suffix})", chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix[1:])
    dialog.selectFile(name)
    present(dialog)
