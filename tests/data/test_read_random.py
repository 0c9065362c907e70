"""Random tables, written in random mixes of forms, read back as the same values."""

import csv
import io
import random
from datetime import date, timedelta

import numpy as np
import pytest

from linreg_gui.core.errors import InputError
from linreg_gui.data.read import read
from linreg_gui.data.reading.formats import delimited

NAMES = {
    "utf-8": ["area", "价格", "año", "Temp °C", "x^2", "a;b", "вес"],
    "utf-8-sig": ["area", "价格", "año", "b", "c", "d, e", "f"],
    "utf-16": ["area", "价格", "año", "b", "c", "d", "e"],
    "gbk": ["面积", "价格", "地区", "收入", "时间", "消费", "人口"],
    "cp1252": ["Temp °C", "año", "durée", "b", "c", "d", "e"],
}
WORDS = ["red", "dark blue", "a, b", "c; d", 'six"', "two\nlines", "None"]


def number_column(rng, rows, mark):
    places = rng.choice([0, 1, 2, 4, 6])
    scale = rng.choice([10, 1000, 1e7])
    group = rng.choice(["", "", "\u00a0", "'", {".": ",", ",": "."}[mark] * bool(places)])
    dress = rng.choice(["{}"] * 4 + ["${}", "{}%"])
    minus = rng.choice(["-{}"] * 3 + ["({})"])
    values = [round(rng.uniform(-scale, scale), places) for _ in range(rows)]
    cells = []
    for value in values:
        digits = f"{abs(value):,.{places}f}".translate({ord(","): group, ord("."): mark})
        cells.append((minus if value < 0 else "{}").format(dress.format(digits)))
    for row in rng.sample(range(1, rows), rng.choice([0, 0, rows // 8])):
        values[row], cells[row] = np.nan, rng.choice(["", "NA", "?", "<LOD"])
    return values, cells


def date_column(rng, rows, form):
    days = [19_753, *(rng.randrange(-5000, 25_000) for _ in range(rows - 1))]  # 31 January first
    return days, [(date(1970, 1, 1) + timedelta(day)).strftime(form) for day in days]


def written(rng):
    """A file's bytes, its names (or None), each column's values, and each row's line."""
    rows, encoding = rng.choice([3, 8, 20, 150]), rng.choice(list(NAMES))
    delimiter, mark = rng.choice(",;\t| "), rng.choice(".,")
    header = rng.random() < 0.8
    columns = [number_column(rng, rows, mark) for _ in range(rng.randint(2, 5))]
    if rng.random() < 0.3:
        form = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d-%b-%Y"])
        columns.append(date_column(rng, rows, form))
    if rng.random() < 0.4:
        columns.append(([rng.choice(WORDS) for _ in range(rows)],) * 2)
    rng.shuffle(columns)
    names = rng.sample(NAMES[encoding], len(columns)) if header else None

    file = io.StringIO()
    quoting = csv.QUOTE_ALL if delimiter == " " else rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    end = [""] * (delimiter != " " and rng.random() < 0.2)
    file.write(rng.choice(["", "", "Annual report\n\n", "# exported today\n# by me\n"]))
    if names:
        writer.writerow(names + end)
        if rng.random() < 0.2:
            writer.writerow(["(kg)"] * len(names) + end)
    lines = []
    for row in zip(*(cells for _, cells in columns), strict=True):
        file.write("\n" * (rng.random() < 0.03))
        lines.append(file.getvalue().count("\n") + 1)
        writer.writerow([*row, *end])
    file.write(rng.choice(["", "", "\n\n", "\nSource: the office, 2020\n"]))
    text = file.getvalue().replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    if encoding == "gbk":
        text = text.replace("\u00a0", "'")
    return text.encode(encoding), names, [values for values, _ in columns], lines


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 2000)


@pytest.mark.parametrize("seed", range(150))
def test_the_same_values_come_back(tmp_path, seed):
    data, names, columns, lines = written(random.Random(seed))
    (path := tmp_path / "data.txt").write_bytes(data)
    first = read(path)
    for table in (first, read(path, first.options)):
        assert list(table.by_name) == (names or [f"column_{n + 1}" for n in range(len(columns))])
        assert (list(table.numbers), table.malformed_rows) == (lines, {})
        for column, values in zip(table.columns, columns, strict=True):
            assert column.ambiguity is None
            if isinstance(values[0], str):
                assert column.data.to_list() == values
            else:
                np.testing.assert_array_equal(column.values, values)


@pytest.mark.parametrize("seed", range(60))
def test_damage_gives_a_table_or_a_message_that_names_it(tmp_path, seed):
    rng = random.Random(seed)
    data = bytearray(written(rng)[0])
    for _ in range(rng.choice([1, 5, 30])):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.randrange(20)] = rng.choice(
            [b"", b'"', b"\n", b",", b"#", rng.randbytes(2)]
        )
    (path := tmp_path / "data.txt").write_bytes(data)
    try:
        table = read(path)
    except InputError as error:
        assert isinstance(error.__cause__, UnicodeError | None)  # no accident behind the message
    else:
        assert {len(column.values) for column in table.columns} == {len(table)}
