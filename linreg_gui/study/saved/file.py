"""Saving and opening a study. docs/formats.md describes the format."""

import json
import os
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from linreg_gui.core.atomic import replacing
from linreg_gui.core.errors import InputError, unreadable
from linreg_gui.data import limits
from linreg_gui.study.run import Run
from linreg_gui.study.saved.archive import Archive, require
from linreg_gui.study.saved.runs import pack_run, unpack_run
from linreg_gui.study.saved.table import pack_table, unpack_table
from linreg_gui.study.settings import Settings
from linreg_gui.study.study import MOST_RUNS, Study, revised
from linreg_gui.study.view import View

SUFFIX = ".linreg"
VERSION = 1
MANIFEST = "study.json"
MAX_MANIFEST_BYTES = 500_000_000
DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError),  # from zipfile
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),  # from the contents
)


def is_study(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == SUFFIX


def save_study(study: Study, path: str | os.PathLike[str]) -> None:
    with replacing(path) as out, ZipFile(out, "w") as file:
        archive = Archive(file)
        manifest = {
            "format": VERSION,
            "title": study.title,
            "about": study.about,
            "table": pack_table(study.source, archive),
            "edits": [[int(row), int(column), v] for (row, column), v in study.edits.items()],
            "settings": study.settings.to_dict(),
            "runs": [pack_run(run, study.settings, archive) for run in (study.run, *study.others)],
            "clock": study.clock,
            "racing": sorted(study.racing),
            "view": asdict(study.view),
        }
        archive.write(MANIFEST, json.dumps(manifest, allow_nan=False).encode())


def introduction(path: Path) -> tuple[str, str]:
    """The title and the text of an example."""
    with ZipFile(path) as file:
        manifest = json.loads(file.read(MANIFEST))
    return manifest["title"], manifest["about"]


def open_study(path: str | os.PathLike[str]) -> Study:
    name = Path(path).name
    try:
        with ZipFile(path) as file:
            size = sum(member.file_size for member in file.infolist())
            limits.check(name, size, limits.MAX_FILE_BYTES, "bytes when unpacked")
            limits.check(
                name, file.getinfo(MANIFEST).file_size, MAX_MANIFEST_BYTES, "bytes of text"
            )
            manifest = json.loads(file.read(MANIFEST))
            if manifest["format"] > VERSION:
                raise InputError(
                    f"“{name}” was saved by a newer linreg-gui (format {manifest['format']}; this "
                    f"one reads up to {VERSION}). Update linreg-gui to open it."
                )
            return _study(manifest, Archive(file))
    except InputError:
        raise
    except OSError as error:
        raise unreadable(name, error) from error
    except DAMAGE as error:
        raise InputError(f"“{name}” is damaged, or is not a study ({error}).") from error


def _study(manifest: dict[str, Any], archive: Archive) -> Study:
    source = unpack_table(manifest["table"], archive)
    edits = {(int(row), int(column)): value for row, column, value in manifest["edits"]}
    table, settings = revised(source, edits), Settings().changed(manifest["settings"])
    require(0 < len(manifest["runs"]) <= MOST_RUNS, "it has no runs, or too many")
    runs: list[Run] = []
    for packed in manifest["runs"]:
        runs.append(unpack_run(packed, settings, archive, table, runs))
    usual = View()
    view = {name: type(getattr(usual, name))(value) for name, value in manifest["view"].items()}
    study = replace(
        Study.of(source, settings, runs[0]),
        others=tuple(runs[1:]),
        racing=frozenset(map(int, manifest["racing"])),
        edits=edits,
        title=str(manifest["title"]),
        about=str(manifest["about"]),
        view=View(**view),
    )
    return study.showing(study.run, min(max(int(manifest["clock"]), 0), study.length))
