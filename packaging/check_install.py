"""Install the project somewhere clean, as a user would, and try the window and the command.

check_install.py wheel    a wheel built from this checkout
check_install.py git      pip install git+file://..., from the last commit
check_install.py lowest   the lowest dependency versions that are declared, with all the tests
check_install.py app      build the PyInstaller folder into dist/

Each uses the Python that runs this script.
"""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
PINS = "--constraint", ROOT / "packaging" / "constraints.txt"


def run(*command: object, cwd: Path) -> str:
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def try_out(program: Path, folder: Path) -> None:
    (folder / "line.csv").write_text("größe;y\n0;1\n1;3\n2;2\n3;5\n4;4\n", "cp1252")
    report = json.loads(run(program, "fit", "line.csv", "--json", "-o", "report.html", cwd=folder))
    slope = report["coefficients"][1]
    if (slope["term"], round(slope["estimate"], 9), round(slope["p_value"], 6)) != (
        "größe",
        0.8,
        0.104088,
    ):
        sys.exit(f"The fit is wrong: {slope}")
    print(run(program, "--check", cwd=folder), end="")


def main(way: str, folder: Path) -> None:
    scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    program, pip = scripts / "linreg-gui", (scripts / "python", "-m", "pip")
    if way == "git":
        run(*pip, "install", f"git+{ROOT.as_uri()}", cwd=folder)
    elif way == "lowest":
        declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"][
            "dependencies"
        ]
        run(
            *pip, "install", f"{ROOT}[test]", *(d.replace(">=", "==") for d in declared), cwd=folder
        )
        print(run(scripts / "python", "-m", "pytest", "-q", "-n", "2", cwd=ROOT).splitlines()[-1])
    else:
        run(*pip, "wheel", "--no-deps", ROOT, cwd=folder)
        (wheel,) = folder.glob("*.whl")
        run(*pip, "install", *PINS, f"{wheel}[app]" if way == "app" else wheel, cwd=folder)
    if way == "app":
        recipe = ROOT / "packaging" / "linreg-gui.spec"
        run(scripts / "pyinstaller", "--noconfirm", "--distpath", ROOT / "dist", recipe, cwd=folder)
        program = ROOT / "dist" / "linreg-gui" / "linreg-gui"
    try_out(program, folder)


if __name__ == "__main__":
    if sys.argv[1:] not in (["wheel"], ["git"], ["lowest"], ["app"]):
        sys.exit(__doc__)
    with TemporaryDirectory() as name:
        main(sys.argv[1], Path(name))
