"""Writing a result in the format that a file's extension names."""

import os
from pathlib import Path

from linreg_gui.core.atomic import refuse_to_overwrite, replacing
from linreg_gui.core.errors import InputError
from linreg_gui.export.json_file import as_json
from linreg_gui.export.latex import as_latex
from linreg_gui.export.python_code import as_python
from linreg_gui.export.text import as_text
from linreg_gui.study.results.result import Result
from linreg_gui.study.saved.file import SUFFIX, is_study, save_study
from linreg_gui.study.study import Study


def _as_svg(study: Study, result: Result) -> str:
    """The charts are loaded only for the formats that have them."""
    from linreg_gui.charts.fit.chart import fit_chart
    from linreg_gui.export.report import scene_of
    from linreg_gui.export.svg import FigureStyle, draw

    return draw(fit_chart, scene_of(study, result), FigureStyle()).svg


def _as_html(study: Study, result: Result) -> str:
    from linreg_gui.export.report import as_html

    return as_html(study, result)


TEXTS = {
    ".json": lambda study, result: as_json(result),
    ".txt": lambda study, result: as_text(result),
    ".tex": lambda study, result: as_latex(result),
    ".py": lambda study, result: as_python(result),
    ".svg": _as_svg,
    ".html": _as_html,
}
SUFFIXES = (*TEXTS, ".csv", SUFFIX)


def suffix_of(path: str | os.PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise InputError(
            f"“{path}” must end in one of {', '.join(SUFFIXES)} to name its format. "
            "PNG, PDF and GIF are in the window's Export menu."
        )
    return suffix


def check_target(path: str | os.PathLike[str], *sources: object) -> None:
    """Refuse an unknown format, and any file that was read. Only a study may replace a study."""
    writing_study = suffix_of(path) == SUFFIX
    for source in sources:
        if not (writing_study and is_study(source)):
            refuse_to_overwrite(path, source)


def write(
    path: str | os.PathLike[str], study: Study, result: Result, sheet: str | None = None
) -> None:
    """`sheet` says which table a CSV file gets: by default any predictions, else parameters."""
    suffix = suffix_of(path)
    if suffix == SUFFIX:
        save_study(study, path)
        return
    with replacing(path) as out:
        if suffix == ".csv":
            from linreg_gui.export import sheets  # it loads polars

            sheets.write_csv(sheets.pieces_of(sheet, result), out)
        else:
            # A data file's name may not be Unicode.
            out.write(TEXTS[suffix](study, result).encode(errors="replace"))
