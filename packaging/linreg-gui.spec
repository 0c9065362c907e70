# PyInstaller's recipe for the one-folder build. Run it with: python packaging/check_install.py app
import shutil
import sys
from pathlib import Path

import linreg_gui
from linreg_gui.qt.workspaces import WORKSPACES
from PyInstaller.utils.hooks import collect_all, collect_data_files, collect_submodules, copy_metadata

here = Path(SPECPATH)
icon = None if sys.platform == "linux" else str(here.parent / "resources" / "icon.png")
models, libraries, modules = collect_all("chardet")
for package in ("ziamath", "ziafont", "latex2mathml"):  # their fonts and their table of symbols
    models += collect_data_files(package)
modules += ["ziamath.fonts", "ziafont.fonts"]
modules += [entry.module for entry in WORKSPACES.values()]  # they are imported by name

analysis = Analysis(
    [str(Path(linreg_gui.__file__).with_name("__main__.py"))],
    # The metadata holds each library's licence.
    datas=[*collect_data_files("linreg_gui"), *copy_metadata("linreg-gui", recursive=True), *models],
    binaries=libraries,
    hiddenimports=[*modules, "fastexcel", *collect_submodules("pyreadstat"), "narwhals.stable.v2"],
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    excludes=["tkinter"],
)
archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# Windows and macOS want one program for the terminal and another for a double click.
programs = [program("linreg-gui", console=True)]
if sys.platform != "linux":
    programs.append(program("linreg-gui-window", console=False))
notices = [here.parent / "LICENSE", here / "NOTICES.md", *(here / "licenses").iterdir()]
analysis.datas += [(f"notices/{path.name}", str(path), "DATA") for path in notices]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="linreg-gui")

extras = [here / "linreg-gui.desktop"] if sys.platform == "linux" else []
for path in (*notices, *extras):
    shutil.copy(path, folder.name)
shutil.copy(here.parent / "resources" / "icon.png", Path(folder.name) / "linreg-gui.png")
if sys.platform == "darwin":
    kinds = [
        ("linreg-gui study", "Editor", "Owner", ["linreg"]),
        ("Table", "Viewer", "Alternate", ["csv", "tsv", "xlsx", "xls", "ods", "parquet", "sav", "dta"]),
    ]
    keys = "CFBundleTypeName", "CFBundleTypeRole", "LSHandlerRank", "CFBundleTypeExtensions"
    BUNDLE(
        programs[1], analysis.binaries, analysis.datas, name="linreg-gui.app", icon=icon,
        bundle_identifier="linreg-gui",
        info_plist={
            "CFBundleDocumentTypes": [dict(zip(keys, kind)) for kind in kinds],
            "LSMinimumSystemVersion": "14.0",
        },
    )
