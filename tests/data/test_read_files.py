"""Workbooks, Parquet, the reference files, and what cannot be read."""

import gzip
import json
import random
import zipfile
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from linreg_gui.core.errors import InputError
from linreg_gui.data import limits
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import read

TABLE = [["x", "y"], [1, 2.5], [2, 4.5], [3, 6]]


@pytest.fixture
def workbook(tmp_path):
    def workbook(corner=(0, 0), **sheets):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for index, row in enumerate(rows):
                    sheet.write_row(corner[0] + index, corner[1], row)
        return path

    return workbook


def test_reference_files(reference):
    for case in json.loads((reference / "files/expected.json").read_text(encoding="utf-8")):
        table = read(reference / "files" / case["file"])
        y, *x = (table[name] for name in [case["y"], *case["x"]])
        used = np.isfinite([column.values for column in (y, *x)]).all(axis=0)
        assert (used.sum(), (~used).sum()) == (case["rows_used"], case["rows_left_out"])
        assert not (table.notes or table.malformed_rows or any(c.ambiguity for c in table.columns))
        terms = {"intercept": np.ones(len(table))}
        for column in x:
            levels = list(enumerate(column.levels))[1:]
            dummies = {f"{column.name}[{level}]": column.values == code for code, level in levels}
            terms |= dummies or {column.name: column.values}
        matrix = np.array([terms[name] for name in case["estimates"]]).T[used]
        estimates = list(case["estimates"].values())
        if case["model"] == "linear":
            np.testing.assert_allclose(np.linalg.lstsq(matrix, y.values[used])[0], estimates, 1e-8)
        else:
            score = matrix.T @ (y.values - 1 / (1 + np.exp(-matrix @ estimates)))
            np.testing.assert_allclose(score, 0, atol=1e-4)


def test_a_sheet_keeps_every_digit(workbook):
    values = [0.123456789012345, 1e-20, 1.5e25, 1.234, -7]
    assert read(workbook(data=[["x"], *zip(values)]))["x"].values.tolist() == values


def test_a_sheet_as_people_lay_it_out(workbook):
    rows = [
        ["Report"],
        [],
        ["day", "x", "kind", "flag"],
        [date(1970, 1, 3), 1.5, "a", True],
        [datetime(1970, 1, 4, 12), "<LOD", "b", False],
        [],
        [date(1970, 2, 1), "2.5", None, True],
        ["Total", 4],
    ]
    path = workbook((2, 1), data=rows)
    for table in (read(path), read(path, read(path).options)):
        assert list(table.numbers) == [6, 7, 9]
        assert table["day"].values.tolist() == [2, 3.5, 31]
        np.testing.assert_array_equal(table["x"].values, [1.5, np.nan, 2.5])
        assert table["x"].invalid_cells == {1: "<LOD"}
        assert table["kind"].data.to_list() == ["a", "b", None]
        assert table["flag"].values.tolist() == [1, 0, 1]
        assert table.summary == "sheet “data”, header in row 5"
        assert len(table.notes) == 2


def test_true_numbers_among_texts_with_decimal_commas(workbook):
    path = workbook(data=[["x", "y"], [1.234, "2,5"], [2.345, "1.234"], ["0,5", 3.125]])
    for table in (read(path), read(path, read(path).options)):
        assert table["x"].values.tolist() == [1.234, 2.345, 0.5]
        assert table["y"].values.tolist() == [2.5, 1234, 3.125]


def test_the_choice_of_sheet(workbook):
    path = workbook(blank=[], about=[["Read me"], ["Made in", 2020]], data=TABLE, more=[["z"], [1]])
    table = read(path)
    assert (table.options.sheet, table.sheets) == ("data", ("blank", "about", "data", "more"))
    assert list(read(path, ReadOptions(sheet="more")).by_name) == ["z"]
    assert len(read(path, preview=2)) == 2
    with pytest.raises(InputError, match=r"no sheet “nope”.*“data”"):
        read(path, ReadOptions(sheet="nope"))
    with pytest.raises(InputError, match="empty"):
        read(path, ReadOptions(sheet="blank"))


def test_a_far_cell_is_refused_before_memory_is_taken(workbook):
    path = workbook(data=[*TABLE, *[[]] * 20_000, [None] * 16_000 + ["far"]])
    with pytest.raises(InputError, match="too large"):
        read(path)


def test_the_unpacked_size_is_limited(workbook, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacked"):
        read(workbook(data=TABLE))


def test_content_tells_the_format(workbook, tmp_path):
    assert len(read(workbook(data=TABLE).rename(tmp_path / "book.csv"))) == 3
    (path := tmp_path / "text.xlsx").write_text("PAR1,y\n1,2\n")
    assert list(read(path).by_name) == ["PAR1", "y"]


def test_parquet(tmp_path):
    frame = pl.DataFrame({"x": [1, None], "day": [date(1970, 1, 2)] * 2, "tags": [[1], [2]]})
    with (path := tmp_path / "run[1].parquet").open("wb") as file:
        frame.write_parquet(file)
    table = read(path)
    np.testing.assert_array_equal([c.values for c in table.columns], [[1, np.nan], [1, 1]])
    assert (table.name, table.numbers) == (path.name, range(1, 3))
    assert "“tags”" in str(table.notes[0])
    assert len(read(path, preview=1)) == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n\r\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"x,y\n", "no rows"),
        (random.Random(0).randbytes(5000), "binary"),
        (b"\0\1\2\3" * 100, "binary"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary"),
        (gzip.compress(gzip.compress(b"x,y\n1,2\n")), "another archive"),
        (gzip.compress(b"x,y\n1,2\n")[:-9], "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "password"),
        (b'[{"x": 1, "y": 2}]', "JSON"),
        (b"<!DOCTYPE html><html>", "HTML"),
        (b"PK\x03\x04" + bytes(50), "damaged"),
        (b"PAR1\x15" + bytes(50), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_without_a_table(tmp_path, data, cause):
    (path := tmp_path / "data.csv").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read(path)


def test_paths_without_a_table(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        read(tmp_path)
    with zipfile.ZipFile(path := tmp_path / "data.zip", "w") as archive:
        archive.writestr("data.csv", "x,y\n1,2\n")
        archive.writestr("more.csv", "x,y\n1,2\n")
    with pytest.raises(InputError, match="Unpack"):
        read(path)


@pytest.mark.parametrize("kind", ["xlsx", "parquet"])
def test_damaged_binary_files(workbook, kind):
    path = workbook(data=TABLE)
    if kind == "parquet":
        pl.DataFrame({"x": range(200), "t": ["a", "b"] * 100}).write_parquet(path)
    whole, rng = path.read_bytes(), random.Random(1)
    for _ in range(25):
        at = rng.randrange(5, len(whole))
        path.write_bytes(whole[:at] + rng.choice([b"", rng.randbytes(8) + whole[at + 8 :]]))
        try:
            read(path)
        except InputError as error:
            assert path.name in str(error)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "klingon"}, "no encoding"),
        ({"encoding": "base64"}, "no encoding"),
        ({"encoding": "utf-8"}, "Line 3 .* not UTF-8"),
        ({"encoding": "utf-16"}, "not UTF-16"),
        ({"delimiter": "::"}, "one ASCII character"),
        ({"delimiter": '"'}, "one ASCII character"),
        ({"decimal": ";"}, "decimal mark"),
        ({"date_order": "ydm"}, "date order"),
        ({"header": -1}, "line number"),
        ({"header": 99}, "Line 99"),
        ({"header": 3}, "no rows"),
        ({"types": {"z": "text"}}, "no column “z”"),
        ({"types": {"x": "colour"}}, "number, date, duration or text"),
    ],
)
def test_bad_options(tmp_path, options, cause):
    (path := tmp_path / "data.csv").write_bytes("x,y\n1,a\n2,café\n".encode("cp1252"))
    with pytest.raises(InputError, match=cause):
        read(path, ReadOptions(**options))


def test_what_pandas_writes(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    for index in (True, False):
        frame.to_csv(path := tmp_path / "data.csv", index=index)
        table = read(path)
        np.testing.assert_array_equal([table[str(n)].values for n in frame], frame.T)
