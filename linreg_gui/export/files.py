"""Writing a result in the format that a file's extension names."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linreg_gui.core.atomic import refuse_to_overwrite, replacing
from linreg_gui.core.errors import InputError
from linreg_gui.export.json_file import as_json
from linreg_gui.export.latex import as_latex
from linreg_gui.export.python_code import as_python
from linreg_gui.export.text import as_text
from linreg_gui.study.results.result import Result
from linreg_gui.study.saved.file import SUFFIX, is_study, save_study
from linreg_gui.study.study import Study


def _as_html(study: Study, result: Result) -> str:
    """Write the HTML report. It is imported late, because it loads the charts."""
    from linreg_gui.export.report import as_html

    return as_html(study, result)


TEXTS = {
    ".json": lambda study, result: as_json(result),
    ".txt": lambda study, result: as_text(result),
    ".tex": as_latex,
    ".py": lambda study, result: as_python(result),
    ".html": _as_html,
}
FIGURES = (".png", ".pdf", ".svg")
SUFFIXES = (*TEXTS, *FIGURES, ".csv", SUFFIX)


def suffix_of(path: str | os.PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise InputError(
            f"“{path}” must end in one of {', '.join(SUFFIXES)} to name its format. "
            "GIF is in the window's Export menu."
        )
    return suffix


def check_target(path: str | os.PathLike[str], *sources: object) -> None:
    """Refuse an unknown format, and any file that was read. Only a study may replace a study."""
    writing_study = suffix_of(path) == SUFFIX
    for source in sources:
        if not (writing_study and is_study(source)):
            refuse_to_overwrite(path, source)


def write(
    path: str | os.PathLike[str],
    study: Study,
    result: Result,
    sheet: str | None = None,
    *,
    chart: str | None = None,
    style: Mapping[str, Any] | None = None,
) -> None:
    """Write a result in the format of the path's extension.

    `sheet` names a CSV file's table, which by default is any predictions, or else the parameters.
    `chart` names a figure's chart, and `style` holds its options.
    """
    suffix = suffix_of(path)
    if (chart or style) and suffix not in FIGURES:
        raise InputError(f"A chart and its options need a file ending in {', '.join(FIGURES)}.")
    if suffix == SUFFIX:
        save_study(study, path)
        return
    with replacing(path) as out:
        if suffix == ".csv":
            from linreg_gui.export import sheets  # it loads polars

            sheets.write_csv(sheets.chunks_of(sheet, result), out)
        elif suffix in FIGURES:
            from linreg_gui.export.figure_files import draw_chart

            out.write(draw_chart(study, result, chart or "fit", style or {}).as_bytes(suffix))
        else:
            # A data file's name may not be Unicode.
            out.write(TEXTS[suffix](study, result).encode(errors="replace"))
