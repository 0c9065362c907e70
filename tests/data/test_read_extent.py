"""Where a table starts and ends, and how a sheet's formats are read. " / " is a line break.

Expected coefficients are least-squares fits of the intended rows, worked out separately.
"""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from pytest import approx

from linreg_gui import InputError, fit
from linreg_gui.data import limits
from linreg_gui.data.defaults import choose_columns
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import Pasted, read

FILES = Path(__file__).with_name("files")
SECTIONS = (
    "[Amplification] / Well,Cycle,Rn / 1,1,0.5 / 1,2,0.7 / 1,3,1.0 / 2,1,0.6 / 2,2,0.8 / 2,3,1.1"
    " / [Results] / Well,Position,CT,Tm / 1,A1,18.2,80 / 2,A2,19.0,81 / 3,B1,21.4,80 / 4,B2,20.8,79"
)
SPECTRA = (
    "##TITLE= sample / 400,1.0 / 500,2.1 / 600,2.9 / ##END= / ##TITLE= dark / 400,90 / 500,91"
    " / 600,89"
)


@pytest.fixture(params=["commas", "tabs", "sheet"])
def saved(request, tmp_path):
    def saved(text):
        path = tmp_path / "data"
        if request.param != "sheet":
            text = text.replace(",", "\t") if request.param == "tabs" else text
            path.write_text(text.replace(" / ", "\n"))
            return path
        with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
            sheet = book.add_worksheet()
            for row, line in enumerate(text.split(" / ")):
                sheet.write_row(row, 0, line.split(","))
        return path

    return saved


def pasted(text, **options):
    return read(Pasted(text.replace(" / ", "\n")), ReadOptions(**options))


def estimates(source, **options):
    return [row["estimate"] for row in fit(source, **options).coefficients]


def offered(table):
    (changes,) = (fix.changes for note in table.notes for fix in note.fixes)
    return changes


@pytest.mark.parametrize("top", ["", "<>", "Plate 1 / "])
def test_a_plate_header(saved, top):
    rows = "A,105,112,230,410 / B,91,80,190,370 / C,78,88,210,395 / D,67,92,240,354"
    table = read(saved(f"{top},1,2,3,4 / {rows}"))
    assert table["1"].values.tolist() == [105, 91, 78, 67]


@pytest.mark.parametrize("text", ["A,1,2,3 / B,5,3,9 / C,2,2,7", ",1,2,3 / ,5,3,9 / ,2,2,7"])
def test_a_first_row_that_counts_up_is_data(saved, text):
    assert len(read(saved(text))) == 3


def test_rows_that_omit_their_empty_last_cells():
    table = pasted(
        "Well,Quantity,CT,Flag1,Flag2 / 1,10,30.1 / 2,100,26.8 / 3,1000,23.4 / 4,10000,20.2"
    )
    assert estimates(table, formula="CT ~ log10(Quantity)") == approx([33.40, -3.31])
    assert "“Flag1”" in str(table.notes[0])
    assert not pasted("x,y,z / 1,2 / 2,5 / 3,4,9 / 4,7").malformed_rows


@pytest.mark.parametrize("lines", [2, 4, 300])
def test_padding_lines_at_the_end(lines):
    rows = "Time,A1,A2 / 0:00:00,0.10,0.11 / 0:05:00,0.14,0.16 / 0:10:00,0.21,0.22"
    table = pasted(rows + " / 0:00:00" * lines)
    assert (table["A2"].values.tolist(), table.malformed_rows) == ([0.11, 0.16, 0.22], {})
    assert f"{lines} lines left out" in str(table.notes[0])


def test_sections_without_an_empty_line(saved):
    table = read(path := saved(SECTIONS))
    assert (len(table), estimates(path, formula="Rn ~ Cycle")[1]) == (6, approx(0.25))
    assert read(path, ReadOptions(**offered(table)))["CT"].values.tolist() == [18.2, 19, 21.4, 20.8]


@pytest.mark.parametrize("text", [SPECTRA, SPECTRA.replace("##TITLE=", "# Run")])
def test_blocks_without_headers(saved, text):
    path = saved(text)
    assert estimates(path)[1] == approx(0.0095)
    assert read(path).summary.endswith("another table follows")
    assert estimates(path, **offered(read(path)))[1] == approx(-0.005)


@pytest.mark.parametrize(("title", "rows"), [("[Plate {}]", 3), ("# Run {}", 3), ("Page {}", 6)])
def test_sections_with_the_same_header(saved, title, rows):
    table = read(saved(" / ".join(f"{title.format(n)} / x,y / 1,2 / 2,4 / 3,{n}" for n in (5, 7))))
    assert np.isfinite(table["y"].values).sum() == rows


def test_numbered_titles_between_spaces():
    assert len(pasted("# Run 1 / 1 2 3 1 / 2 4 4 0 / 3 5 9 2 / # Run 2 / 1 7 7 3")) == 3


def test_the_command_offers_the_next_block(command, tmp_path):
    (path := tmp_path / "a.dx").write_text(SPECTRA.replace(",", " ").replace(" / ", "\n"))
    assert "--skip 5" in "".join(command(path)[1:])
    result = json.loads(command(path, "--skip", "5", "--json")[1])
    assert result["coefficients"][1]["estimate"] == approx(-0.005)
    assert "no rows after line 50" in command(path, "--skip", "50")[2]


@pytest.mark.parametrize(
    "middle", ["# paused", "d,error,timeout", "d,, / e,absent,5", "d,, / e,absent,"]
)
def test_odd_lines_do_not_end_a_table(saved, middle):
    table = read(saved(f"# Run 1 / k,x,y / a,1,2 / b,2,4 / c,3,5 / {middle} / f,4,9 / g,5,9"))
    assert table["x"].values[-1] == 5


def test_broken_rows_do_not_decide_a_type():
    table = pasted("x,y / 1,2 / 2,a,0 / 3,5 / 4,b,0 / 5,6 / 6,c,0 / 7,9 / 8,d,0 / 9,9 / 10,12")
    assert (table["y"].kind, table["y"].text(1), len(table.malformed_rows)) == ("number", "a", 4)


@pytest.mark.parametrize("name", ["day", "Date of visit", "SampleDate", "timestamp", "DOB"])
def test_serial_numbers_are_offered_as_dates(name):
    text = f"{name},y / 45296,1 / 45310,3 / 45345,2"
    assert pasted(text)[name].kind == "number"
    assert pasted(text, **offered(pasted(text)))[name].text(0) == "2024-01-05"
    assert not pasted(text.replace(name, "spend")).notes


@pytest.mark.parametrize(
    ("name", "expected"),
    [("dated-times.xlsx", [0.97143, 19.14286]), ("whole-days.xlsx", [1.81296, 0.065741])],
)
def test_reference_time_formats(reference, name, expected):
    assert estimates(reference / "cases" / name) == approx(expected, abs=5e-6)


def test_reference_sheets(reference):
    hours = read(reference / "cases/timesheet.ods")
    assert np.isfinite(hours["hours"].values).sum() == 10
    assert estimates(hours)[1] == approx(543.005, abs=5e-4)
    block = read(reference / "cases/merged-block.xlsx")
    assert (list(block.by_name), block["g"].data.to_list()) == (["g", "x", "y"], list("AAABBB"))
    names = [f"Drug {drug}{end}" for drug in "AB" for end in ("", "_2", "_3")]
    assert list(read(reference / "cases/triplicates.xlsx").by_name) == ["Dose (nM)", *names]


@pytest.mark.parametrize(
    ("code", "kind"),
    [("[h]:mm", "duration"), ("[mm]", "duration"), (46, "duration"), ('h "days"', "duration"),
     ("[$-409]h:mm AM/PM", "duration"), ("d/m/yy h:mm", "date"), ("[Red]mmm", "date"),
     ('0 "hours"', "number")],
)  # fmt: skip
def test_a_cells_format_decides_its_type(tmp_path, code, kind):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B1", ["t", "y"])
        sheet.write_column("B2", [70, 100.5, 400], book.add_format({"num_format": code}))
        sheet.write_column("C2", [1, 3, 2])
    column = read(path)["t"]
    assert column.kind == kind
    assert (column.values + 25_569 * (kind == "date")).tolist() == [70, 100.5, 400]


@pytest.mark.parametrize(
    ("second", "names"),
    [(None, ["dose", "A", "A_2"]), (["nM", "%", "%"], ["dose", "A", "A_2"]),
     (["dose", "left", "right"], ["dose", "left", "right"])],
)  # fmt: skip
def test_merged_headings(tmp_path, second, names):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:D1", "A title")
        sheet.write("B2", "dose")
        sheet.merge_range("C2:D2", "A")
        for row, cells in enumerate(filter(None, [second, [1, 5, 6], [2, 7, 9], [4, 8, 8]]), 2):
            sheet.write_row(row, 1, cells)
    table = read(path)
    assert (list(table.by_name), len(table)) == (names, 3)


def repacked(source, target, rename=str, edit=bytes):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(rename(name), edit(old.read(name)))
    return target


@pytest.mark.parametrize(
    ("old", "new"), [("workbook.xml", "book.xml"), ("xl/", "wb/"), ("/", "\\")]
)
def test_workbook_parts_under_other_names(tmp_path, old, new):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column("A1", ["t", 1, 2], book.add_format({"num_format": 46}))

    def edit(data):
        return data if old == "/" else data.replace(old.encode(), new.encode())

    column = read(repacked(path, tmp_path / "b.xlsx", lambda n: n.replace(old, new), edit))["t"]
    assert (column.kind, column.values.tolist()) == ("duration", [1, 2])


def test_an_xls_file_that_xlrd_refuses(tmp_path):
    data = bytearray((FILES / "base.xls").read_bytes())
    at = data.index(b"\x93\x02\x04\x00")  # a STYLE record, which is given a name that is too long
    data[at + 5 : at + 8] = b"\0\xff\x7f"
    (path := tmp_path / "a.xls").write_bytes(data)
    table = read(path)
    assert (table["at"].values * 8).tolist() == table["day"].values.tolist() == [0, 1, 2, 3, 4]
    assert "could not all be read" in str(table.notes[-1])


@pytest.mark.parametrize(
    ("rows", "text"), [(100_000, "a" * 5000), (1, '<text:s text:c="2000000000"/>')], ids=range(2)
)
def test_an_ods_file_that_expands_too_far(tmp_path, rows, text):
    row = (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        "</table:table-row><table:table-row"
    ).encode()
    path = repacked(
        FILES / "base.ods",
        tmp_path / "a.ods",
        edit=lambda d: d.replace(b"<table:table-row", row, 1),
    )
    with pytest.raises(InputError, match=r"too large.*repeated text"):
        read(path)


def test_a_shared_string_that_is_used_too_often(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column("A1", ["t", *["a" * 1000] * 101])
    assert len(read(path)) == 101
    monkeypatch.setattr(limits, "MAX_REPEATED_TEXT", 100_000)
    with pytest.raises(InputError, match="repeated text"):
        read(path)


@pytest.mark.parametrize("just_one", [False, True])
def test_row_names_and_uncertainties_are_not_default_predictors(reference, just_one):
    for name, x in {"files/sugar.csv": "trt", "cases/oscillation.csv": "t (s)"}.items():
        assert choose_columns(read(reference / name), None, None, just_one=just_one).x == (x,)


@pytest.mark.parametrize("name", ["SD", "sigma (cm)", "y_err", "Std. Error"])
def test_names_of_uncertainties(name):
    table = read({"t": [1, 2, 4], "v": [3, 5, 4], name: [0.1, 0.3, 0.2], "y": [1, 2, 2]})
    assert choose_columns(table, None, None).x == ("t", "v")


@pytest.mark.parametrize("levels", [["well", "ill"], [20, 10]])
def test_a_category_with_a_pyarrow_type(levels):
    pyarrow = pytest.importorskip("pyarrow")
    own = pd.Series(pd.Categorical.from_codes([1, -1, 0], levels, ordered=True))
    column = read({"g": pd.Series(pd.arrays.ArrowExtensionArray(pyarrow.array(own)))})["g"]
    assert column.levels == tuple(map(str, levels))
    np.testing.assert_array_equal(column.values, [1, np.nan, 0])


@pytest.mark.parametrize("container", [pd.Series, list, pd.Index, "pyarrow"])
def test_a_fiscal_quarter_is_its_first_day(container):
    periods = pd.period_range("2020Q1", periods=2, freq="Q-MAR")
    if container == "pyarrow":
        array = pytest.importorskip("pyarrow").array(pd.Series(periods))
        column = read({"q": pd.Series(pd.arrays.ArrowExtensionArray(array))})["q"]
    else:
        column = read({"q": container(periods)})["q"]
    assert [column.text(0), column.text(1)] == ["2019-04-01", "2019-07-01"]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_thread_pool_follows_cpu_affinity():
    script = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from linreg_gui.core.passes import THREADS; assert THREADS == 1"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
