from datetime import date

import numpy as np
import polars as pl
import pytest

from linreg_gui.core.errors import InputError
from linreg_gui.data.editing import edited, parse_cell
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.table import Column, Table

NUMBER = Column("x", "number", np.array([1.0, np.nan, np.nan]), {1: "<LOD", 2: "n.d."})
DATE = Column("day", "date", np.array([0.0, 1.0, 2.0]))
TEXT = Column("kind", "text", pl.Series(["b", "a", None]))
TABLE = Table((NUMBER, DATE, TEXT), range(2, 5))


def days(*parts):
    return (date(*parts) - date(1970, 1, 1)).days


@pytest.mark.parametrize("decimal", [None, ".", ","])
@pytest.mark.parametrize(
    ("text", "value"),
    [("1.234", 1.234), (" 2,5 ", 2.5), ("0,435", 0.435), ("−1e3", -1000), ("1,234.5", 1234.5),
     ("1.234,5", 1234.5), ("1 234", 1234), ("", None), ("NA", None)],
)  # fmt: skip
def test_typed_numbers(text, value, decimal):
    assert parse_cell(NUMBER, text, ReadOptions(decimal=decimal)) == value


def test_an_ambiguous_comma_needs_a_file_with_decimal_commas():
    assert parse_cell(NUMBER, "1,234", ReadOptions(decimal=",")) == 1.234
    with pytest.raises(InputError, match=r"1234 or 1\.234"):
        parse_cell(NUMBER, "1,234", ReadOptions())


@pytest.mark.parametrize("text", ["abc", "inf", "1e999", "1,2,3", "--5", "10²"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(InputError, match="needs a number"):
        parse_cell(NUMBER, text, ReadOptions())


def test_typed_dates():
    assert parse_cell(DATE, "2024-01-31 12:00", ReadOptions()) == days(2024, 1, 31) + 0.5
    assert parse_cell(DATE, "31/1/2024", ReadOptions()) == days(2024, 1, 31)
    assert parse_cell(DATE, "3/4/2024", ReadOptions(date_order="mdy")) == days(2024, 3, 4)
    with pytest.raises(InputError, match="2024-04-03 or 2024-03-04"):
        parse_cell(DATE, "3/4/2024", ReadOptions())
    with pytest.raises(InputError, match="needs a date"):
        parse_cell(DATE, "2023-02-29", ReadOptions())


def test_typed_text():
    assert parse_cell(TEXT, " 1,5 ", ReadOptions()) == "1,5"
    assert parse_cell(TEXT, " ", ReadOptions()) is None


def test_edits_make_a_new_table():
    assert TEXT.levels == ("a", "b")
    new = edited(TABLE, {(1, 0): 5.0, (0, 0): None, (2, 2): "c", (1, 2): None})
    np.testing.assert_array_equal(new["x"].values, [np.nan, 5, np.nan])
    assert new["x"].invalid_cells == {2: "n.d."}
    assert new["kind"].data.to_list() == ["b", None, "c"]
    assert new["kind"].levels == ("b", "c")
    assert new["day"] is DATE
    assert NUMBER.values[0] == 1
    assert TEXT.data.to_list() == ["b", "a", None]
