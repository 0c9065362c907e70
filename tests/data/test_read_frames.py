"""Data that is already in memory."""

import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from linreg_gui.core.errors import InputError
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import read

NOON = datetime(1970, 1, 2, 12)
EAST = datetime(1970, 1, 2, 14, tzinfo=timezone(timedelta(hours=2)))


@pytest.mark.parametrize(
    ("values", "kind", "first"),
    [
        ([1.5, None], "number", 1.5),
        ([1.234, pd.NA], "number", 1.234),
        ((True, None), "number", 1),
        ([10**30, None], "number", 1e30),
        ([Decimal("0.1"), None], "number", 0.1),
        (["2,5", "?"], "number", 2.5),
        (np.array([[1.5], [np.nan]], dtype=np.float32), "number", 1.5),
        (np.ma.array([3, 4], mask=[False, True]), "number", 3),
        (pd.Series([3, None], dtype="Int64"), "number", 3),
        (pd.Series([True, None], dtype="boolean"), "number", 1),
        (pd.Series([timedelta(hours=6), None]), "duration", 0.25),
        (pl.Series([3, None]), "number", 3),
        (pl.Series([True, None]), "number", 1),
        (pl.Series([Decimal("0.1"), None]), "number", 0.1),
        (pl.Series([timedelta(hours=6), None]), "duration", 0.25),
        ([date(1970, 1, 2), None], "date", 1),
        ([EAST, None], "date", 1.5),
        (np.array(["1970-02", "NaT"], dtype="M8[M]"), "date", 31),
        (pd.Series([NOON, None]), "date", 1.5),
        (pd.Series([EAST, None]), "date", 1.5),
        (pd.Series([pd.Period("1970-02"), None]), "date", 31),
        (pl.Series([date(1970, 1, 2), None]), "date", 1),
        (
            pl.Series([NOON.replace(tzinfo=UTC), None]).dt.convert_time_zone("Asia/Tokyo"),
            "date",
            1.5,
        ),
        (["a", None], "text", 0),
        (["a", np.nan], "text", 0),
        (np.array(["a", ""]), "text", 0),
        (np.ma.array(["a", "b"], mask=[False, True]), "text", 0),
        (pd.Series(["a", None]), "text", 0),
        (pd.Series([7, None], dtype="category"), "text", 0),
        (pd.Categorical(["a", None]), "text", 0),
        (pl.Series(["7", None], dtype=pl.Categorical), "text", 0),
    ],
)
def test_a_value_and_a_gap(values, kind, first):
    column = read({"v": values})["v"]
    assert (column.kind, column.invalid_cells, column.ambiguity) == (kind, {}, None)
    np.testing.assert_array_equal(column.values, [first, np.nan])


def test_floats_are_not_copied():
    matrix = np.ones((5, 2))
    assert np.shares_memory(read({"x": matrix[:, 1]})["x"].values, matrix)
    for frame in (pd.DataFrame({"x": matrix[:, 0]}), pl.DataFrame({"x": matrix[:, 0]})):
        assert np.shares_memory(read(frame)["x"].values, frame["x"].to_numpy())


def test_numeric_arrays_need_no_other_library():
    script = (
        "import sys, numpy; from linreg_gui.data.read import read;"
        "read({'x': numpy.arange(3), 'y': [1, 2.5, 3]});"
        "sys.exit(bool({'polars', 'fastexcel', 'chardet', 'pandas'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_names_rows_and_previews():
    frame = pd.DataFrame([[1, 2, 3]] * 4, columns=["x", "x", 0], index=[9, 8, 7, 6])
    table = read(frame)
    assert (list(table.by_name), table.numbers) == (["x", "x_2", "0"], range(1, 5))
    assert read(table) is table
    assert len(read(frame, preview=2)["x"].values) == 2
    assert len(read(pl.LazyFrame({"x": [1, 2]}))) == 2


def test_types_can_be_overridden():
    data = {"n": np.array([10, 9, np.nan]), "day": [19700102] * 3, "at": pd.Series([NOON] * 3)}
    table = read(data, ReadOptions(types={"n": "text", "day": "date", "at": "text"}))
    assert table["n"].levels == ("9", "10")
    np.testing.assert_array_equal(table["n"].values, [1, 0, np.nan])
    assert table["day"].values[0] == 1
    assert table["at"].levels == ("1970-01-02 12:00:00",)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({}, "no columns"),
        ({"x": []}, "no rows"),
        ({"x": [1, 2], "y": [1]}, "differ in length"),
        ({"x": np.ones((3, 2))}, "one value a row"),
        ({"x": [[1, 2], [3]]}, "one value a row"),
        ({"x": np.float64(1)}, "one value a row"),
        (pl.DataFrame({"x": [[1], [2]]}), "one value a row"),
        ({"x": 5}, "array or a list"),
        ({"x": "abc"}, "array or a list"),
        ({"x": {1, 2}}, "array or a list"),
        ({"x": np.array([1j])}, "complex"),
        ([1, 2], "must be a path"),
        (None, "must be a path"),
        (pd.Series([1]), "must be a path"),
    ],
)
def test_what_is_no_table(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@pytest.mark.parametrize("container", [pl.Series, pd.Series, pd.Categorical])
@pytest.mark.parametrize("odd", [None, "NA", " L1 "])
def test_a_long_category(container, odd):
    cells = [f"L{n % 12}" for n in range(6000)]
    column = read({"g": container([*cells, odd])}, ReadOptions(spellings="keep"))["g"]
    last = odd if container is pd.Categorical else {" L1 ": "L1"}.get(odd)
    assert column.levels == tuple(sorted({*cells, last} - {None}))
    spelt = [None if np.isnan(code) else column.levels[int(code)] for code in column.values]
    assert spelt == column.data.to_list() == [*cells, last]
