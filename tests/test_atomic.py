"""A full disk, a read-only folder or a kill never damages an existing file."""

import os
import subprocess
import sys

import pytest

from linreg_gui import InputError
from linreg_gui.core.atomic import replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out").mkdir()
    (path := tmp_path / "out" / "old.linreg").write_text("precious")
    return path


def python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True
    )


@posix
@pytest.mark.parametrize("suffix", [".linreg", ".json", ".csv", ".html"])
def test_a_full_disk(suffix, old, houses_csv):
    old = old.rename(old.with_suffix(suffix))
    done = python(
        "import resource, sys; from linreg_gui.cli import main\n"
        "sys.dont_write_bytecode = True; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
        "sys.exit(main(['fit', sys.argv[1], '-o', sys.argv[2]]))",
        houses_csv,
        old,
    )
    assert done.returncode == 2
    assert "could not be written" in done.stderr
    assert "Traceback" not in done.stderr
    assert (old.read_text(), list(old.parent.iterdir())) == ("precious", [old])


def test_a_kill(old):
    done = python(
        "import os, sys; from linreg_gui.core.atomic import replacing\n"
        "with replacing(sys.argv[1]) as file: file.write(b'half'); file.flush(); os._exit(9)",
        old,
    )
    assert (done.returncode, old.read_text()) == (9, "precious")


@posix
def test_a_read_only_folder(old):
    old.chmod(0o666)
    old.parent.chmod(0o555)
    done = python(
        "import os, sys; from linreg_gui.core.atomic import replacing\n"
        "os.geteuid() or os.setuid(65534)\n"
        "with replacing(sys.argv[1]) as file: file.write(b'new')",
        old,
    )
    old.parent.chmod(0o755)
    assert "could not be written: Permission denied" in done.stderr
    assert old.read_text() == "precious"


@posix
def test_permissions_and_links_survive(old):
    old.chmod(0o600)
    (link := old.with_name("link")).symlink_to(old)
    with replacing(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere"), replacing(tmp_path / "nowhere" / "a.json"):
        pytest.fail("the file cannot have opened")


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks an open file")
def test_a_file_that_is_open_elsewhere(old):
    with old.open(), pytest.raises(InputError, match="open in another"), replacing(old) as file:
        file.write(b"new")
    assert (old.read_text(), list(old.parent.iterdir())) == ("precious", [old])
