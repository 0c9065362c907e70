import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from linreg_gui import InputError, fit
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.playback import finish, forward, seek
from linreg_gui.study.actions.revising import edit, exclude
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.saved.file import open_study, save_study
from linreg_gui.study.saved.migrations import _view_from_2
from linreg_gui.study.saved.values import unpack_view
from linreg_gui.study.view import View

VERSION_1 = Path(__file__).parent.parent / "fixtures" / "version-1.linreg"
AWKWARD = (
    "Run 7;;;\nday;größe;kind;y\n2024-01-01;1,5;a;2\n2024-01-02;2,5;b;n.d.\n2024-01-03;3,5;a;4\n"
    "\n2024-01-04;4,5;b;7\n2024-01-05;5\n2024-01-06;6,5;;8\n2024-01-07;7,5;b;12\n"
    "2024-01-08;8,5;a;11\n2024-01-09;9,5;a;15\n2024-01-10;0,5;b;3\n"
)


def busy_study(folder):
    """What the version-1 fixture was saved from."""
    (folder / "awkward.csv").write_text(AWKWARD, "cp1252")
    options = {
        "x": ["größe", "kind"],
        "solver": "minibatch",
        "batch_size": 3,
        "seed": 9,
        "decimal": ",",
    }
    study = exclude(
        edit(open_source(folder / "awkward.csv", options), {(0, 3): 2.5, (2, 2): "b"}),
        np.array([7]),
    )
    study = forward(steer(seek(forward(study, 30), 10), {"solver": "lbfgs"}), 2)
    return replace(study, view=View(tab="contours"))


@pytest.fixture(params=["fresh", "version 1"])
def saved(request, tmp_path):
    if request.param == "version 1":
        return VERSION_1
    save_study(busy_study(tmp_path), tmp_path / "study.linreg")
    return tmp_path / "study.linreg"


def test_a_study_opens_whole(saved):
    study = open_study(saved)
    table = study.source
    assert [table[name].text(1) for name in table.by_name] == ["2024-01-02", "2.5", "b", "n.d."]
    assert list(table.numbers) == [3, 4, 5, *range(7, 14)]
    assert (list(table.malformed_rows), table.options.decimal, table.name) == (
        [4],
        ",",
        "awkward.csv",
    )
    assert (study.edits, study.settings.exclude) == ({(0, 3): 2.5, (2, 2): "b"}, (11,))
    assert (study.step, study.view.tab, study.settings.seed) == (12, "contours", 9)
    assert study.run.changes == [(10, "L-BFGS")]
    assert study.others[0].head.iteration == 30
    x = [[1, 1.5, 0], [1, 3.5, 1], [1, 4.5, 1], [1, 7.5, 1], [1, 9.5, 0], [1, 0.5, 1]]
    wanted = np.linalg.lstsq(x, [2.5, 4, 7, 12, 15, 3])[0]
    assert finish(study).result.raw == approx(wanted, abs=1e-4)
    assert fit(saved, solver="exact").raw == approx(wanted)


def test_a_study_holds_no_path_and_no_pickle(tmp_path):
    save_study(busy_study(tmp_path), tmp_path / "study.linreg")
    with zipfile.ZipFile(tmp_path / "study.linreg") as file:
        assert {Path(name).suffix for name in file.namelist()} == {".json", ".f64"}
        assert tmp_path.name not in file.read("study.json").decode()


def rewritten(target, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == "study.json":
                change(manifest := json.loads(content))
                content = json.dumps(manifest)
            new.writestr(name, content)
    return target


def test_a_newer_file_says_so(tmp_path):
    with pytest.raises(InputError, match="newer linreg-gui"):
        open_study(rewritten(tmp_path / "new.linreg", lambda manifest: manifest.update(format=99)))


def test_damaged_bytes_give_a_message_or_the_same_study(tmp_path):
    whole, random, refused = VERSION_1.read_bytes(), np.random.default_rng(0), 0
    for trial in range(80):
        content = bytearray(whole[: random.integers(len(whole))] if trial % 4 == 0 else whole)
        if content:
            content[random.integers(len(content))] ^= 0x55
        (tmp_path / "bad.linreg").write_bytes(content)
        try:
            assert open_study(tmp_path / "bad.linreg").step == 12
        except InputError:
            refused += 1
    assert refused > 40


@pytest.mark.parametrize("seed", range(60))
def test_a_wrong_value_in_the_manifest_never_gives_a_traceback(seed, tmp_path):
    random = np.random.default_rng(seed)

    def spoil(node):
        key = (
            list(node)[random.integers(len(node))]
            if isinstance(node, dict)
            else random.integers(len(node))
        )
        if isinstance(node[key], dict | list) and node[key] and random.random() < 0.85:
            spoil(node[key])
        else:
            node[key] = [None, -1, "text", [], 10**12, 0.5][random.integers(6)]

    try:
        report = fit(rewritten(tmp_path / "bad.linreg", spoil)).to_dict()
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert report["rows_used"] > 0


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        ({}, ("fit", "", "")),
        ({"result_tab": "notes"}, ("fit", "notes", "")),
        ({"analyse_sheet": "models", "maximised": "data"}, ("compare", "models", "table")),
        ({"analyse_sheet": "classes"}, ("checks", "classes", "")),
        ({"analyse_tab": "ridge"}, ("compare", "", "")),
        ({"analyse_sheet": "predict", "maximised": "checks"}, ("checks", "", "chart")),
    ],
)
def test_the_quadrants_of_format_2_become_a_page(old, expected):
    view = unpack_view(_view_from_2({"workspace": "analyse", **old}))
    assert (view.page, view.table, view.maximised) == expected


def test_a_page_of_format_1_is_chosen_where_it_now_is(tmp_path):
    def choose(manifest):
        manifest["view"] |= {"tab": "residuals", "sheet": "predict", "up": 2}

    view = open_study(rewritten(tmp_path / "old.linreg", choose)).view
    assert (view.page, view.table, view.up) == ("predict", "predict", 2)
    assert open_study(VERSION_1).view.up == View().up
