"""Saving and opening a study. docs/studies.md describes the format."""

import json
import os
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile

from linreg_gui.core.atomic import replacing
from linreg_gui.core.errors import InputError, unreadable
from linreg_gui.data import limits
from linreg_gui.preparation.catalogue import from_dict, to_dict
from linreg_gui.study.data import Data
from linreg_gui.study.runs.stored import StoredRun, restore_runs
from linreg_gui.study.saved import values
from linreg_gui.study.saved.archive import Archive, require
from linreg_gui.study.saved.earlier_tables import without_unused_columns
from linreg_gui.study.saved.migrations import Manifest, migrated
from linreg_gui.study.saved.runs import pack_run, unpack_run
from linreg_gui.study.saved.table import pack_table, unpack_table
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.study import MAX_RUNS, KeptFit, Study

SUFFIX = ".linreg"
VERSION = 3
MANIFEST = "study.json"
MAX_MANIFEST_BYTES = 500_000_000
DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError),  # from zipfile
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),  # from the contents
)


def is_study(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == SUFFIX


def save_study(study: Study, path: str | os.PathLike[str]) -> None:
    if Path(path).is_symlink() and not is_study(target := Path(path).resolve()):
        raise InputError(f"“{path}” is a link to “{target.name}”, which is not a study.")
    with replacing(path) as out:
        write_study(study, out)


def write_study(study: Study, out: BinaryIO) -> None:
    study = without_unused_columns(study)
    with ZipFile(out, "w") as file:
        archive = Archive(file)
        archive.write(MANIFEST, json.dumps(_manifest(study, archive), allow_nan=False).encode())


def _manifest(study: Study, archive: Archive) -> Manifest:
    """Write the study's arrays to the archive, and return its JSON manifest."""
    base, versions = study.settings, [study.data]

    def version(data: Data) -> int:
        if data not in versions:
            versions.append(data)
        return versions.index(data)

    def packed(run: StoredRun) -> dict[str, Any]:
        return {"data": version(run.data), **pack_run(run, base, archive)}

    runs = [packed(StoredRun.of(run, study.data)) for run in (study.run, *study.others)]
    hidden_runs = [packed(run) for run in study.hidden_runs]
    kept_fits = [
        {
            "name": f.name,
            "data": version(f.data),
            "settings": values.pack_settings(f.settings, base),
        }
        for f in study.kept_fits
    ]
    tables = list(dict.fromkeys(data.source for data in versions))
    return {
        "format": VERSION,
        "tables": [pack_table(table, archive) for table in tables],
        "data": [
            {
                "table": tables.index(data.source),
                "edits": values.pack_edits(data.edits),
                "preparation": list(map(to_dict, data.preparation)),
            }
            for data in versions
        ],
        "settings": base.to_dict(),
        "runs": [] if study.unfitted else runs,
        "unfitted": study.unfitted and study.unfitted.reason,
        "typed": study.typed,
        "hidden_runs": hidden_runs,
        "step": study.step,
        "racing": sorted(study.racing),
        "kept_fits": kept_fits,
        "to_predict": values.pack_to_predict(study.to_predict, archive),
        "lesson": values.pack_lesson(study.lesson, base),
        "defaults": values.pack_defaults(study.defaults),
        "canvas": study.canvas,
        "figures": {chart: values.pack_options(style) for chart, style in study.figures.items()},
        "view": values.pack_options(study.view),
    }


def open_study(path: str | os.PathLike[str]) -> Study:
    name = Path(path).name
    try:
        with ZipFile(Path(path).expanduser()) as file:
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
            return _unpack_study(migrated(manifest), Archive(file))
    except InputError:
        raise
    except OSError as error:
        raise unreadable(name, error) from error
    except DAMAGE as error:
        raise InputError(f"“{name}” is damaged, or is not a study ({error}).") from error


def _unpack_study(manifest: Manifest, archive: Archive) -> Study:
    tables = [unpack_table(packed, archive) for packed in manifest["tables"]]
    versions = [
        Data(
            tables[each["table"]],
            values.unpack_edits(each["edits"], tables[each["table"]]),
            tuple(map(from_dict, each["preparation"])),
        )
        for each in manifest["data"]
    ]
    data, settings = versions[0], Settings().changed(manifest["settings"])
    reason, run_count = manifest.get("unfitted"), len(manifest["runs"])
    require(not run_count if reason else 0 < run_count <= MAX_RUNS, "it has no runs, or too many")
    drawn, hidden_runs = (
        [unpack_run(packed, settings, archive, versions[packed["data"]]) for packed in part]
        for part in (manifest["runs"], manifest["hidden_runs"])
    )
    numbers = [run.number for run in (*drawn, *hidden_runs)]
    require(len(set(numbers)) == len(numbers), "two runs have the same number")
    runs = restore_runs(drawn, table := data.table())
    study = (
        Study.without_fit(table, settings, str(reason))
        if reason
        else Study.of(table, settings, runs[0])
    )
    study = replace(
        study.with_data(data),
        run=replace(study.run, number=max(numbers, default=0) + 1) if reason else study.run,
        typed=bool(manifest.get("typed")),
        others=tuple(runs[1:]),
        racing=frozenset(map(int, manifest["racing"])),
        hidden_runs=tuple(hidden_runs),
        to_predict=values.unpack_to_predict(manifest["to_predict"], archive),
        kept_fits=tuple(
            KeptFit(str(fit["name"]), settings.changed(fit["settings"]), versions[fit["data"]])
            for fit in manifest["kept_fits"]
        ),
        lesson=values.unpack_lesson(manifest["lesson"], settings, data.source),
        defaults=values.unpack_defaults(manifest["defaults"]),
        canvas=bool(manifest["canvas"]),
        figures=values.unpack_figures(manifest.get("figures", {})),
        view=values.unpack_view(manifest["view"]),
    )
    return study.showing(study.run, min(max(int(manifest["step"]), 0), study.last_step))
