"""The parts of packaging/launch.py that depend on the system."""

import importlib.util
import site
import sys
from pathlib import Path

import pytest


@pytest.fixture
def launch():
    path = Path(__file__).parents[1] / "packaging" / "launch.py"
    spec = importlib.util.spec_from_file_location("launch", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.mark.parametrize("folder", ["Lib/site-packages", "lib/python3.11/site-packages"])
def test_the_path_to_a_clone_survives_any_code_page(launch, tmp_path, monkeypatch, folder):
    launch.ROOT, launch.VENV = tmp_path / "größe 价格", tmp_path
    (packages := tmp_path / folder).mkdir(parents=True)
    (link := packages / "_editable_impl_linreg_gui.pth").write_text(str(launch.ROOT), "utf-8")
    launch.spell_path_in_ascii()
    monkeypatch.setattr(sys, "path", [])
    site.addsitedir(packages)
    assert (link.read_bytes().isascii(), sys.path[-1]) == (True, str(launch.ROOT))


@pytest.mark.parametrize(
    ("system", "machine", "old", "new", "needed"),
    [
        ("darwin", "arm64", "13.6.1", "14.0", "macOS 14"),
        ("linux", "x86_64", "2.31", "2.34", "glibc 2.34"),
        ("linux", "aarch64", "2.36", "2.39", "glibc 2.39"),
    ],
)
def test_an_old_system_is_named(launch, monkeypatch, system, machine, old, new, needed):
    monkeypatch.setattr(launch.platform, "machine", lambda: machine)
    versions = [new]
    monkeypatch.setattr(launch.platform, "mac_ver", lambda: (versions[-1], (), ""))
    monkeypatch.setattr(launch.platform, "libc_ver", lambda: ("glibc", versions[-1]))
    monkeypatch.setattr(sys, "platform", system)
    launch.check_system()
    versions.append(old)
    with pytest.raises(SystemExit, match=f"{needed} or newer, and this system has {old}"):
        launch.check_system()
