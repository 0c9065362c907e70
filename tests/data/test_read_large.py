"""What first shows far down a file, or where one chunk ends."""

import numpy as np
import pytest

from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.data import limits
from linreg_gui.data.read import read
from linreg_gui.data.reading.formats import delimited, splitting

ROWS = 30_000


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 50_000)

    def saved(row, ending="", header="x;y", encoding="utf-8"):
        lines = [header, *(row.format(n) for n in range(ROWS)), ending]
        (path := tmp_path / "data.csv").write_bytes("\r\n".join(lines).encode(encoding))
        return path

    return saved


@pytest.mark.parametrize(("cell", "value"), [("2.6", 2.6), ("2,6", 2.6), ("1e3", 1000), ("−4", -4)])
def test_a_late_decimal(saved, cell, value):
    table = read(saved("{0};{0}", f"1;{cell}"))
    assert table["y"].values.tolist() == [*range(ROWS), value]
    assert table.numbers == range(2, ROWS + 3)


def test_a_late_doubt(saved):
    assert read(saved("{0};{0}", "1;1,234"))["y"].ambiguity


def test_late_thousands_among_decimal_commas(saved):
    assert read(saved("{0};{0},5", "1;1.234"))["y"].values[-2:].tolist() == [ROWS - 0.5, 1234]


@pytest.mark.parametrize("cell", ["oops", "inf", "2,5"])
def test_a_late_stray(saved, cell):
    assert read(saved("{0};{0}.5", f"1;{cell}"))["y"].invalid_cells == {ROWS: cell}


def test_a_column_that_turns_to_text_keeps_its_spelling(saved):
    column = read(saved("{0};1.50", "\n".join(f"1;w{n}" for n in range(ROWS))))["y"]
    assert (column.kind, column.text(0), column.text(ROWS)) == ("text", "1.50", "w0")


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("北京", "gbk"), ("café", "cp1252"), ("café", "utf-8"), ("北京", "utf-16")],
)
def test_late_letters_beyond_ascii(saved, word, encoding):
    assert read(saved("{};a", f"1;{word}", encoding=encoding))["y"].levels == ("a", word)


@pytest.mark.parametrize("row", ["{};1", '"{}";"1"', "{};"])
def test_a_late_short_row(saved, row):
    assert read(saved(row, "5\n1;2")).malformed_rows == {ROWS: "1 cell instead of 2"}


def test_line_breaks_in_cells_across_chunks(saved):
    table = read(saved('{};"a\r\nb\r\nc"'))
    assert table["y"].levels == ("a\nb\nc",)
    np.testing.assert_array_equal(table.numbers, 2 + 3 * np.arange(ROWS))


def test_a_footer(saved):
    table = read(saved("{};1", f"Total;{ROWS}\n\nSource: me"))
    assert (len(table), table["x"].invalid_cells) == (ROWS, {})


def test_a_long_preamble(saved):
    table = read(
        saved("{};1", header="".join(f"# setting {n} is on\n" for n in range(5000)) + "x;y")
    )
    assert (list(table.by_name), table.options.header, len(table)) == (["x", "y"], 5001, ROWS)


def test_a_wide_file(tmp_path):
    values = np.random.default_rng(0).normal(size=(30, 1500))
    np.savetxt(path := tmp_path / "wide.txt", values)
    np.testing.assert_array_equal([column.values for column in read(path).columns], values.T)


def test_a_preview(saved):
    table = read(saved("{0};{0},5"), preview=50)
    assert table.numbers == range(2, 52)
    assert table["y"].values[-1] == 49.5


def test_progress_and_cancelling(saved):
    path, seen = saved("{};a"), []
    with progress.watching(seen.append):
        read(path)
    assert len(set(seen)) > 5

    def cancel(fraction):
        raise progress.Cancelled

    with progress.watching(cancel), pytest.raises(progress.Cancelled):
        read(path)


@pytest.mark.parametrize("limit", ["MAX_CELLS", "MAX_COLUMNS", "MAX_FILE_BYTES", "MAX_LINE_BYTES"])
def test_limits(saved, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read(saved("{};1234"))


def test_a_late_leading_zero_makes_codes(saved):
    column = read(saved("{};90210", "1;01234"))["y"]
    assert column.levels == ("01234", "90210")


def test_late_booleans(saved):
    assert read(saved("{};NA", "1;TRUE"))["y"].values[-1] == 1


def test_strays_in_one_column_of_decimal_commas(saved, monkeypatch):
    monkeypatch.setattr(splitting, "_FOOTER_BYTES", 5000)
    rows = "\n".join(f"{n},5;{'n.d.' if n % 7 == 0 else '2,25'}" for n in range(ROWS))
    table = read(saved("{},5;2,25", f"{rows}\nSource: generated"))
    np.testing.assert_array_equal(table["x"].values, np.tile(np.arange(ROWS) + 0.5, 2))
    assert table["y"].invalid_cells == dict.fromkeys(range(ROWS, 2 * ROWS, 7), "n.d.")
    assert (table["y"].extremes, table.numbers) == ((2.25, 2.25), range(2, 2 * ROWS + 2))
