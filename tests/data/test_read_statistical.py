"""SPSS, Stata, SAS and R files. Stata files are written by pandas, the others by pyreadstat."""

import bz2
import gzip
import shutil
from datetime import date, datetime, time
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pytest import approx

from linreg_gui import InputError, fit
from linreg_gui.core import progress
from linreg_gui.data import limits
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import read

FILES = Path(__file__).parent / "files"
BASE = pd.DataFrame({"X": [0.0, 1, 2, 3, 4, None], "Y": [1.0, 3, 2, 5, 4, 9], "G": [*"aabba", ""]})
WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "por": pyreadstat.write_por,
    "xpt": pyreadstat.write_xport,
    "xpt5": lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=5),
    "dta114": lambda frame, path: frame.to_stata(path, write_index=False, version=114),
    "dta118": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "données"


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format(path, kind, monkeypatch):
    WRITERS[kind](BASE, path)
    assert [row["estimate"] for row in fit(path).coefficients] == approx([1.4, 0.8])
    assert read(path)["G"].data.to_list() == [*"aabba", None]
    assert len(read(path, preview=2)) == 2
    monkeypatch.setattr(limits, "MAX_STATISTICAL_CELLS", 17)
    with pytest.raises(InputError, match="too large"):
        read(path)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_that_is_cut_short(path, kind):
    WRITERS[kind](pd.concat([BASE] * 50), path)
    path.write_bytes((data := path.read_bytes())[: len(data) * 3 // 4 + 1])
    with pytest.raises(InputError, match="damaged"):
        read(path)


def test_a_sas_data_set():
    """files/make_sas.py has its values. SAS counts days from 1960."""
    table = read(path := FILES / "trial.sas7bdat")
    assert [row["estimate"] for row in fit(path, x="x").coefficients] == approx([1.4, 0.8])
    assert table["g"].data.to_list() == [*"aabba", None]
    assert [table["day"].text(row) for row in (0, 4)] == ["1960-01-01", "2024-01-31"]
    assert table["dose"].values.tolist() == [3, 1, 2, 1, 2, 3]


@pytest.mark.parametrize("name", ["trial.sas7bcat", "formats.sas7bcat"])
def test_sas_labels_come_from_the_catalogue_beside_the_file(tmp_path, name):
    path = shutil.copy(FILES / "trial.sas7bdat", tmp_path)
    shutil.copy(FILES / "labels.sas7bcat", tmp_path / name)
    dose = read(path)["dose"]
    assert (dose.levels, dose.text(0)) == (("placebo", "low", "high"), "high")
    (tmp_path / name).write_bytes(b"damaged")
    table = read(path)
    assert table["dose"].kind == "number"
    assert f"“{name}” cannot be read" in str(table.notes[0])


def test_reading_can_be_cancelled(path):
    def cancel(fraction):
        raise progress.Cancelled

    WRITERS["sav"](BASE, path)
    with progress.watching(cancel), pytest.raises(progress.Cancelled):
        read(path)


def test_labels_and_declared_missing_values(path):
    frame = pd.DataFrame({"dose": [3, 1, 2, 1, 2, 3, 9], "y": [7, 1, 3, 1, 5, 9, 4]})
    labels = {"dose": {1: "placebo", 2: "low", 3: "high", 9: "refused"}}
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"dose": [9]})
    result = fit(path)
    expected = {"intercept": 1, "dose[low]": 3, "dose[high]": 7}
    assert {row["term"]: row["estimate"] for row in result.coefficients} == approx(expected)
    assert result.predict({"dose": ["low"]})["value"] == approx([4])
    assert read(path, ReadOptions(types={"dose": "number"}))["dose"].values[0] == 3


@pytest.mark.parametrize(
    ("values", "labels", "suspected"),
    [
        ([1, 2, 3, 4, 5], {1: "never", 5: "always"}, []),
        ([1, 2, 3, 8, 9], {1: "never", 8: "unsure", 9: "no"}, [8, 9]),
        ([60, 70, 80, 89, 999], {89: "89 or more", 999: "no"}, [999]),
        ([-1, 0, 20, 50], {-1: "not asked"}, [-1]),
    ],
)
def test_partly_labelled_numbers(path, values, labels, suspected):
    frame = pd.DataFrame({"v": values, "other": values})
    frame.to_stata(path, write_index=False, value_labels={"v": labels})
    column = read(path)["v"]
    assert (column.values.tolist(), bool(column.ambiguity)) == (values, bool(suspected))
    assert (
        labels[values[-1] if values[0] > 0 else -1]
        in read(path, ReadOptions(types={"v": "text"}))["v"].levels
    )
    if suspected:
        missing, real = (read(path, ReadOptions(**fix.changes)) for fix in column.ambiguity.fixes)
        assert np.array(values)[np.isnan(missing["v"].values)].tolist() == suspected
        assert missing["other"].values.tolist() == real["v"].values.tolist() == values
        assert missing["v"].ambiguity is real["v"].ambiguity is None


def test_codes_that_share_a_label_stay_apart(path):
    labels = {"v": {1: "other", 2: "red", 3: "other"}}
    pyreadstat.write_sav(pd.DataFrame({"v": [3, 2, 1]}), path, variable_value_labels=labels)
    assert read(path)["v"].levels == ("other (1)", "red", "other (3)")


@pytest.mark.parametrize(
    "write", [pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_xport]
)
def test_dates_and_times(path, write):
    cells = [date(2024, 1, 31), datetime(1959, 3, 4, 12, 30), time(6, 15)]
    write(
        pd.DataFrame(
            {name: [cell, None] for name, cell in zip("abc", cells, strict=True)} | {"n": [1, 2]}
        ),
        path,
    )
    columns = read(path).columns[:3]
    assert [each.text(0) for each in columns] == ["2024-01-31", "1959-03-04 12:30:00", "6:15:00"]
    assert [each.text(1) for each in columns] == [""] * 3


@pytest.mark.parametrize("unit", ["td", "tw", "tm", "tq", "th"])
def test_stata_periods(path, unit):
    frame = pd.DataFrame({"t": pd.to_datetime(["1955-08-20", "2024-12-31", None])})
    frame.to_stata(path, write_index=False, convert_dates={"t": unit})
    np.testing.assert_array_equal(read(path)["t"].values, read(pd.read_stata(path))["t"].values)


@pytest.mark.parametrize(
    ("name", "data", "advice"),
    [
        ("a.rds", gzip.compress(b"X\n\0\0\0\3\0\4"), "readRDS"),
        ("a.RData", gzip.compress(b"RDX3\nX\n\0\0\0\3"), "load"),
        ("a.rda", bz2.compress(b"RDX3\nX\n\0\0\0\3"), "load"),
    ],
    ids=range(3),
)
def test_r_files_are_named(tmp_path, name, data, advice):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=rf"R data file.*{advice}.*write\.csv"):
        read(tmp_path / name)
