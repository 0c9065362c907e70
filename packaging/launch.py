"""Set up whatever is missing, then start linreg-gui. It needs only Python 3.11 or newer.

python3 packaging/launch.py [FILE | fit FILE ...]   the application
python3 packaging/launch.py --test [OPTIONS]        the tests
python3 packaging/launch.py --dev ARGUMENTS         Python, with the development tools there
"""

import ctypes
import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "packaging" / "constraints.txt"
OLDEST = {"macOS": (14,), "glibc": (2, 34)}
OLDEST_ON_ARM = {**OLDEST, "glibc": (2, 39)}

QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def check_system() -> None:
    """Stop if the system is too old for PySide6, because pip would not say why it fails."""
    library, version = platform.libc_ver()
    if sys.platform == "darwin":
        library, version = "macOS", platform.mac_ver()[0]
    oldest = (OLDEST_ON_ARM if platform.machine() == "aarch64" else OLDEST).get(library)
    # A Python built for an old macOS is told 10.16 by every later one.
    if oldest and version != "10.16" and tuple(map(int, version.split(".")[:2])) < oldest:
        needed = ".".join(map(str, oldest))
        sys.exit(f"linreg-gui needs {library} {needed} or newer, and this system has {version}.")


def missing_packages(needs_qt: bool) -> list[str]:
    """List the missing system packages by their Debian names. Only Linux needs any."""
    if sys.platform != "linux":
        return []
    packages = []
    if not importlib.util.find_spec("ensurepip"):
        packages.append(f"python3.{sys.version_info.minor}-venv")
    if needs_qt:
        libraries = {**QT_LIBRARIES, **(X11_LIBRARIES if os.environ.get("DISPLAY") else {})}
        packages += [package for library, package in libraries.items() if not loads(library)]
        if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
            packages.append("fonts-dejavu-core")
    return packages


def set_up_step(*command: object, **options: str) -> None:
    """Run a set-up command, and send its output to standard error."""
    environment = {**os.environ, **options}
    if subprocess.call([str(word) for word in command], stdout=sys.stderr, env=environment):
        sys.exit(f"Setting up failed at: {' '.join(map(str, command))}")


def install_system_packages(packages: list[str]) -> None:
    line = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    if not shutil.which("apt-get"):
        sys.exit(
            f"Install your system's equivalents of these Debian packages: {' '.join(packages)}"
        )
    if os.geteuid():
        sys.exit(f"Some system packages are missing. Run:\n\n  sudo {' '.join(line)}")
    set_up_step("apt-get", "update", "-qq")
    set_up_step(*line, "-qq", DEBIAN_FRONTEND="noninteractive")


def spell_path_in_ascii() -> None:
    """Rewrite the .pth file in ASCII. Before 3.12.4, Python reads it in the system code page."""
    for path in VENV.glob("[Ll]ib/**/site-packages/*linreg_gui*.pth"):
        path.write_text(f"import sys; sys.path.append({str(ROOT)!a})\n", "ascii")


def install_project(tools: bool) -> None:
    """Create the virtual environment, unless it already has these versions and tools."""
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp = VENV / hashlib.sha256(recipe).hexdigest()[:16]
    if PYTHON.exists() and stamp.exists() and (stamp.read_text() or not tools):
        return
    print(f"Setting up {VENV}. This happens once.", file=sys.stderr)
    set_up_step(sys.executable, "-m", "venv", VENV)
    target = f"{ROOT}[test,lint]" if tools else ROOT
    quiet = "--quiet", "--disable-pip-version-check"
    set_up_step(PYTHON, "-m", "pip", "install", *quiet, "--constraint", PINS, "--editable", target)
    if not str(ROOT).isascii():
        spell_path_in_ascii()
    stamp.write_text("with the tools" if tools else "")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("linreg-gui needs Python 3.11 or newer.")
    check_system()
    modules = {"--test": ["-m", "pytest", "--numprocesses=auto", "--maxprocesses=4"], "--dev": []}
    tools = bool(arguments) and arguments[0] in modules
    if packages := missing_packages(needs_qt=arguments[:1] != ["fit"]):
        install_system_packages(packages)
    install_project(tools)
    # Without -P, a stray numpy.py among the user's data files would be imported.
    words = ["-P", "-m", "linreg_gui", *arguments]
    if tools:
        words = [*modules[arguments[0]], *arguments[1:]]
    try:
        return subprocess.call([str(PYTHON), *words], cwd=ROOT if tools else None)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
