import os
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

from linreg_gui import fit
from tests.samples import column

RAW = ["--solver", "gradient", "--no-standardize", "--loss", "sum", "--start", "ones"]


def test_the_table_is_readable(command, houses_csv):
    status, out, err = command(houses_csv)
    assert (status, err) == (0, "")
    assert ["area", "0.165"] in [line.split()[:2] for line in out.splitlines()]


def test_the_command_and_the_python_call_agree(fit_json, houses_csv):
    report = fit_json(houses_csv, "--solver", "adam", "--max-iter", 40, "--predict", houses_csv)
    assert report == fit(houses_csv, solver="adam", max_iter=40, predict=houses_csv).to_dict()


def test_exit_statuses(command, houses_csv):
    status, out, err = command(houses_csv, *RAW, "--alpha", 0.1)
    assert (status, "diverged" in out) == (1, True)
    assert "α = 0.1 is above the stable limit of 8.4e-8" in err
    assert "--search auto" in err
    status, _, err = command(houses_csv, *RAW, "--alpha", 1e-8, "--max-iter", 200)
    assert (status, "Not converged" in err) == (0, True)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (None, [], "no file"),
        ("", [], "empty"),
        ("a,b\np,q\nr,s\n", [], "no numeric column"),
        ("x,y\n1,2\n2,2\n3,2\n", [], "constant"),
        ("x,y\n1,2\n", [], "Too few rows"),
        ("x;y\n1,234;1\n2,345;3\n3,456;2\n", [], "--decimal"),
        ("x,y\n1,2\n2,4\n3,6,1\n4,8,1\n5,10,1\n", [], "line 4"),
        ("x,y\n1,2\n2,3\n", ["--solver", "magic"], "solver must be one of"),
        ("x,y\n1,2\n2,3\n", ["--alpha", "big"], "alpha must be"),
        ("x;y\n1;2,1\n2;3,9\n3;6\n", ["--inverse", "2,5"], "Write “2.5” or “2.0,5.0”"),
        ("x,y\n1,2\n2,3\n3,5\n", ["--inverse", "1,200"], "Write “1200” or"),
        ("x,y\n1,2\n2,3\n", ["--frobnicate"], "unrecognized"),
        ("x,y\n1,2\n2,3\n", ["-o", "out.docx"], "must end in"),
        ("x,y\n1,2\n2,3\n", ["--predict", "missing.csv"], "no file"),
    ],
)
def test_bad_input_gets_one_message(content, options, cause, command, tmp_path):
    if content is not None:
        (tmp_path / "data.csv").write_text(content)
    status, out, err = command(tmp_path / "data.csv", *options)
    assert (status, out, err.count("linreg-gui: error:")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize(
    ("content", "encoding", "terms", "slope", "note"),
    [
        ("1,5;2,25 / 2,5;4,75 / 3,5;6,25 / 4,5;9,75", "utf-8", ["column_1"], 2.4, ""),
        ("x, y / 1, 2.5 / 2, 4.5 / 3, 6", "utf-8", ["x"], 1.75, ""),
        ("Run 7,, / ,, / t,v,w / 1,2,3 / 2,4,5 / 3,7,8", "utf-8", ["t", "v"], 0, "Run 7"),
        ("a,b,c / 1,2,3 / 4,6 / 7,8,9 / 2,5,1", "utf-8", ["a", "b"], 2.5, "line 3"),
        ("x,y / 1,0.125 / 2,0.250", "utf-8", ["x"], 0.125, ""),
        ("x,y / 1,2 / 2,<LOD / 3,6 / 4,n.d. / 5,10", "utf-8", ["x"], 2, "“<LOD” on line 3, “n.d.”"),
        ("面积,价格 / 1,2 / 2,4 / 3,6", "gbk", ["面积"], 2, ""),
        ("Temp °C,año / 1,2 / 2,4 / 3,6", "cp1252", ["año"], 0.5, ""),
        ("=1+1,<b>x</b> / 1,2 / 2,4 / 3,6", "utf-8", ["=1+1"], 2, ""),
    ],
)
def test_files_as_people_save_them(content, encoding, terms, slope, note, fit_json, tmp_path):
    (tmp_path / "data.csv").write_text(content.replace(" / ", "\n"), encoding)
    report = fit_json(tmp_path / "data.csv")
    assert column(report, "term")[1:] == terms
    assert column(report, "estimate")[1] == approx(slope, abs=1e-12)
    assert note in " ".join(report["notes"])


def test_a_late_decimal_is_kept(fit_json, tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n" + "0,1\n" * 30_000 + "1,2.6\n")
    assert column(fit_json(tmp_path / "data.csv"), "estimate") == approx([1, 1.6])


def test_a_saved_study_replays(fit_json, houses_csv, tmp_path):
    first = fit_json(
        houses_csv,
        "--y",
        "price",
        "--solver",
        "stochastic",
        "--max-iter",
        70,
        "-o",
        tmp_path / "s.linreg",
    )
    houses_csv.unlink()
    assert fit_json(tmp_path / "s.linreg") == first


def test_the_data_file_is_never_written_to(command, houses_csv):
    before = houses_csv.read_bytes()
    assert command(houses_csv, "-o", houses_csv)[0] == 2
    assert houses_csv.read_bytes() == before


def test_fit_loads_no_qt(houses_csv, tmp_path):
    arguments = [
        "-X",
        "importtime",
        "-m",
        "linreg_gui",
        "fit",
        houses_csv,
        "-o",
        tmp_path / "a.html",
    ]
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, encoding="utf-8", check=True
    )
    assert "numpy" in done.stderr
    assert "PySide6" not in done.stderr


@pytest.mark.parametrize(
    "content", ["area\n2104\n", "2104\n", "price;AREA\n;2104\n", "area\n2104\nn.d.\n"]
)
def test_rows_to_predict_as_people_write_them(content, fit_json, houses_csv, tmp_path):
    (tmp_path / "new.csv").write_text(content)
    report = fit_json(houses_csv, "--predict", tmp_path / "new.csv")
    assert column(report, "value", "predictions")[0] == approx(374.2)


@pytest.mark.parametrize("levels", [("a", "b"), ("1", "02")])
def test_predicting_for_one_category(levels, fit_json, tmp_path):
    (tmp_path / "old.csv").write_text("g,y\n{0},1\n{1},5\n{0},3\n{1},7\n".format(*levels))
    (tmp_path / "new.csv").write_text(f"g\n{levels[1]}\n")
    options = "--x", "g", "--type", "g=text", "--predict", tmp_path / "new.csv"
    assert column(fit_json(tmp_path / "old.csv", *options), "value", "predictions") == approx([6])


def test_a_missing_predictor_is_named(command, houses_csv, tmp_path):
    (tmp_path / "new.csv").write_text("size\n3\n")
    assert (
        "rows to predict have no column “area”"
        in command(houses_csv, "--predict", tmp_path / "new.csv")[2]
    )


def test_a_study_is_not_written_through_a_link_to_the_data(command, houses_csv, tmp_path):
    before, link = houses_csv.read_bytes(), tmp_path / "out.linreg"
    link.symlink_to(houses_csv) if os.name == "posix" else link.hardlink_to(houses_csv)
    status, _, err = command(houses_csv, "-o", link)
    assert (status, "is the data file" in err, houses_csv.read_bytes()) == (2, True, before)


def test_a_weighted_fit_and_a_row_without_a_prediction_say_so(command, tmp_path):
    (tmp_path / "old.csv").write_text("x,w,y\n0,1,1\n1,2,3\n2,1,2\n3,2,5\n4,1,4\n")
    (tmp_path / "new.csv").write_text("x,w\n1,1\n,1\n")
    options = "--weights", "w", "--predict", tmp_path / "new.csv", "-o", tmp_path / "a.tex"
    out = command(tmp_path / "old.csv", *options)[1]
    assert "weighted by w" in out
    assert "weighted by w" in (tmp_path / "a.tex").read_text("utf-8")
    assert out.count("inside") == 1


def started(*arguments, **streams):
    """The command in a process of its own, whose streams are set to a Windows code page."""
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    line = [sys.executable, "-m", "linreg_gui", "fit", *arguments]
    return subprocess.Popen(line, env=environment, stderr=subprocess.PIPE, **streams)


def test_redirected_output_is_utf8(tmp_path):
    (tmp_path / "a.csv").write_text("面积,价格\n1,2\n2,5\n3,6\n", "utf-8")
    out, _ = started(tmp_path / "a.csv", stdout=subprocess.PIPE).communicate()
    assert "regression of 价格" in out.decode("utf-8")


def test_a_closed_pipe_ends_quietly(houses_csv):
    with started(houses_csv, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_disk_gets_one_message(houses_csv):
    with Path("/dev/full").open("wb") as full, started(houses_csv, stdout=full) as process:
        (line,) = process.stderr.read().decode().splitlines()
        assert ("No space left" in line, process.wait()) == (True, 2)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is Unicode")
@pytest.mark.parametrize("suffix", [".html", ".txt", ".json", ".tex", ".py", ".svg", ".linreg"])
def test_a_file_with_a_latin1_name(suffix, command, houses_csv, tmp_path):
    source = houses_csv.rename(tmp_path / os.fsdecode(b"ma\xefsons.csv"))
    status, out, _ = command(source, "-o", tmp_path / f"o{suffix}")
    assert (status, "sons.csv" in out, (tmp_path / f"o{suffix}").exists()) == (0, True, True)


def test_options_that_repeat_or_hold_several_values(fit_json, tmp_path):
    rows = "a,p,1,2.1\nb,q,2,3.9\na,q,3,6.2\nb,p,4,7.8\na,p,5,10.3\nb,q,6,11.9\n"
    (path := tmp_path / "a.csv").write_text("g,h,x,y\n" + rows)
    report = fit_json(path, "--formula", "y ~ g + h", "--baseline", "g=b", "--baseline", "h=q")
    assert column(report, "term") == ["intercept", "g[a]", "h[p]"]
    curve = "--model", "curve", "--formula", "y ~ k*x^n", "--start", "k=1,n=2"
    assert fit_json(path, *curve)["settings"]["start"] == {"k": 1, "n": 2}
    single, triple = fit_json(path, "--x", "x", "--inverse", "6", "5,6,7")["inverse"]
    assert triple["x"] == approx(single["x"])
    assert triple["std_error"] < single["std_error"]


def test_a_note_prints_the_option_that_its_fix_offers(command, tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "x,y\n0,1\n1,3\n2,2\n3,5\n\nt,p\n20,101\n30,105\n35,108\n"
    )
    assert "--header 7" in command(path)[1]
    assert "regression of p" in command(path, "--header", 7)[1]
