"""Text files as people save and type them. " / " stands for a line break."""

import locale
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from linreg_gui.core.errors import InputError
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import Pasted, read

XY = {"x": [1, 2, 3], "y": [2.5, 4.5, 6]}
UNNAMED = {"column_1": [1, 2, 3], "column_2": [2.5, 4.5, 6]}


def contents(table):
    return {
        column.name: column.data.to_list()
        if column.kind == "text"
        else [None if np.isnan(value) else value for value in column.values.tolist()]
        for column in table.columns
    }


@pytest.fixture
def opened(tmp_path):
    """Reads a file, and checks that the options it reports give the same table again."""

    def opened(text, saved_as="utf-8", **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text.replace(" / ", "\n").encode(saved_as))
        table = read(path, ReadOptions(**options))
        again = read(path, table.options)
        assert contents(again) == contents(table)
        assert list(again.numbers) == list(table.numbers)
        assert (again.notes, again.malformed_rows) == (table.notes, table.malformed_rows)
        assert [c.ambiguity for c in again.columns] == [c.ambiguity for c in table.columns]
        return table

    return opened


def column_of(opened, cells, delimiter="|", **options):
    lines = [f"{n}{delimiter}{cell}" for n, cell in enumerate(cells)]
    return opened("\n".join([f"n{delimiter}v", *lines]), **options)["v"]


@pytest.mark.parametrize(
    "text",
    [
        "x, y / 1, 2.5 / 2, 4.5 / 3, 6",
        "x ,y  / 1 ,2.5  / 2 ,4.5  / 3 ,6 ",
        "x;y / 1;2,5 / 2;4,5 / 3;6",
        'x,y / 1,"2,5" / 2,"4,5" / 3,6',
        '"x", "y" / "1", "2.5" / "2", "4.5" / "3", "6"',
        "x\ty / 1\t2,5 / 2\t4,5 / 3\t6",
        "x\t\ty / 1\t2.5 / 2\t\t4.5 / 3\t6",
        "x y / 1 2,5 / 2 4,5 / 3 6",
        "  x    y /   1  2.5  /   2 \t4.5 /   3    6",
        "x|y / 1|2.5 / 2|4.5 / 3|6",
        "| x | y | / | 1 | 2.5 | / | 2 | 4.5 | / | 3 | 6 |",
        "sep=: / x:y / 1:2.5 / 2:4.5 / 3:6",
        "x,y\r1,2.5\r2,4.5\r3,6\r",
        "x,y\r\n1,2.5\n2,4.5\r3,6\r\n",
        "x,y\r\r\n1,2.5\r\r\n2,4.5\r\r\n3,6\r\r\n",
        "\ufeffx,y / 1,2.5 / 2,4.5 / 3,6\r\n\x1a",
        "x,y, / 1,2.5, / 2,4.5, / 3,6,",
        "x,y / 1,2.5, / 2,4.5, / 3,6,",
        "x,y, / 1,2.5 / 2,4.5 / 3,6",
        " / ,, / ,x,y / ,1,2.5 / ,, /   / ,2,4.5 /  / ,3,6 / ,, / ",
        "# x y / 1 2.5 / 2 4.5 / 3 6",
        "#x,y / 1,2.5 / 2,4.5 / 3,6",
    ],
)
def test_forms_of_one_table(opened, text):
    table = opened(text)
    assert contents(table) == XY
    assert not table.notes
    assert not table.malformed_rows


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Run 7, / , / x,y / 1,2.5 / 2,4.5 / 3,6", [1]),
        ("Results, March / x,y / 1,2.5 / 2,4.5 / 3,6", [1]),
        ("Results of run 7 /  / x y / 1 2.5 / 2 4.5 / 3 6", [1]),
        ("# Exported: today / # By: me, myself / x,y / 1,2.5 / 2,4.5 / 3,6", [1, 2]),
        ("Operator,Bob / Run,7 /  / x,y / 1,2.5 / 2,4.5 / 3,6", [1, 2]),
        ("Date:;2024-01-31 / x;y / 1;2,5 / 2;4,5 / 3;6", [1]),
        ("x,y / s,m / 1,2.5 / 2,4.5 / 3,6", [2]),
        ("x,y / (days),[1000 t] / 1,2.5 / 2,4.5 / 3,6", [2]),
        ("x,y / ,kg / 1,2.5 / 2,4.5 / 3,6", [2]),
        ("x y / --- --- / 1 2.5 / 2 4.5 / 3 6", [2]),
        ("Values, / x,y / 1,2.5 / 2,4.5 / 3,6", [1]),
        ("x,y / 1,2.5 / # paused, then resumed / 2,4.5 / 3,6", [3]),
        ("x,y / 1,2.5 / 2,4.5 / 3,6 / Total,13", [5]),
        ("x,y / 1,2.5 / 2,4.5 / 3,6 / ,13", [5]),
        ("x,y / 1,2.5 / 2,4.5 / 3,6 / 合计,13 /  / Source: Office, 2020", [5, 7]),
        ("x;y / 1;2,5 / 2;4,5 / 3;6 / All figures are provisional;", [5]),
        ("x y / 1 2.5 / 2 4.5 / 3 6 / End of the file", [5]),
        ("```csv / x,y / 1,2.5 / 2,4.5 / 3,6 / ```", [1, 6]),
        ('A 5" disk / x,y / 1,2.5 / 2,4.5 / 3,6', [1]),
    ],
)
def test_lines_round_the_table_are_left_out_and_named(opened, text, lines):
    table = opened(text)
    assert contents(table) == XY
    assert not table.malformed_rows
    for line in lines:
        assert f"line {line} " in " ".join(map(str, table.notes)).lower()


@pytest.mark.parametrize(
    "text",
    ["1,2.5 / 2,4.5 / 3,6", "Run 7 / 1,2.5 / 2,4.5 / 3,6", ",1,2.5 / ,2,4.5 / ,3,6",
     "# Source: me / 1 2.5 / 2 4.5 / 3 6", "My first good run / 1 2.5 / 2 4.5 / 3 6"],
)  # fmt: skip
def test_without_a_header(opened, text):
    table = opened(text)
    assert contents(table) == UNNAMED
    assert table.options.header == 0


def test_decimal_commas_without_a_header(opened):
    table = opened("1,5;2,25 / 2,5;4,75 / 3,5;6,25 / 4,5;9,75")
    assert list(contents(table).values()) == [[1.5, 2.5, 3.5, 4.5], [2.25, 4.75, 6.25, 9.75]]
    assert table.summary == "semicolons, decimal comma, UTF-8, no header"


def test_header_on_line_three(opened):
    table = opened("Run 7,, / ,, / t,v,w / 1,2,3 / 2,4,5 / 3,7,8")
    assert contents(table) == {"t": [1, 2, 3], "v": [2, 4, 7], "w": [3, 5, 8]}
    assert (table.options.header, table.numbers) == (3, range(4, 7))


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("land,2019,2020 / Chad,5,7 / Peru,6,9", ["land", "2019", "2020"], 2),
        ("2019,2020 / 1.5,2.5 / 3.5,4", ["2019", "2020"], 2),
        ("dose,1,2 / 1,5,7 / 2,6,9", ["dose", "1", "2"], 2),
        (",0,1 / 0,1.5,2 / 1,2.5,3", ["column_1", "0", "1"], 2),
        ("id,400,410,420 / a,.1,.2,.4 / b,.3,.5,.6", ["id", "400", "410", "420"], 2),
        ("land,2020-01-01 / Chad,5 / Peru,6", ["land", "2020-01-01"], 2),
        ("2019,2020 / 2020,2021 / 2021,2023", ["column_1", "column_2"], 3),
        ("1,2,3 / 2,4,5 / 3,7,8", ["column_1", "column_2", "column_3"], 3),
        ("1,oops / 2,4 / 3,7", ["column_1", "column_2"], 3),
        ("Al,4 / Cy,absent / Bo,5 / Di,6", ["column_1", "column_2"], 4),
        ("Al,NA / Cy,3 / Bo,5", ["column_1", "column_2"], 3),
        ("x,x,,x_2,x / 1,2,3,4,5", ["x", "x_3", "column_3", "x_2", "x_4"], 1),
        ("=1+1,<b>x</b> / 1,2", ["=1+1", "<b>x</b>"], 1),
        ("x^2,y / 1,2", ["x^2", "y"], 1),
        ("#,x,y / 1,2,3", ["#", "x", "y"], 1),
        ("# of rooms,% sold / 1,2", ["# of rooms", "% sold"], 1),
        ('"a,b","two\nlines" / 1,2', ["a,b", "two lines"], 1),
        ("Time (s) Mass (kg) / 1 2 / 3 4", ["Time (s)", "Mass (kg)"], 2),
        ("living area   price / 1 2 / 3 4", ["living area", "price"], 2),
        ('"x" "y" / "1" 5 6 / "2" 7 8', ["rownames", "x", "y"], 2),
        ('"x","y" / "Fiat 128",5,6 / "Volvo",7,8', ["rownames", "x", "y"], 2),
        ("a,b / red,small / blue,large", ["a", "b"], 2),
        ("plot\tyield / Plot 1\t2 / Plot 2\t3", ["plot", "yield"], 2),
        ("a;b;c;x / f;g;h;1,5 / f;g;i;2,5", ["a", "b", "c", "x"], 2),
        ("kind,x / Total,1 / Male,2 / Male,4 / Total,8", ["kind", "x"], 4),
        ("name,x,y / Al,1,2 / Bo,2,5 / Cy,,", ["name", "x", "y"], 3),
        ("x,y,note / 1,2 / 2,3,hm / 3,4", ["x", "y", "note"], 3),
        ("k,x / a,1 / b,2 / Subtotal,3 / c,1 / Total,4", ["k", "x"], 3),
        ("x,y / failed,failed / 1,2 / 3,4", ["x", "y"], 2),
        ("colour,x / #fff,1 / #abc,2", ["colour", "x"], 2),
    ],
)
def test_names_and_rows(opened, text, names, rows):
    table = opened(text)
    assert (list(table.by_name), len(table), table.malformed_rows) == (names, rows, {})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x / 5", {"x": [5]}),
        ("[NaCl] / 5 / 7", {"[NaCl]": [5, 7]}),
        ("5", {"column_1": [5]}),
        ("1,2.5", {"column_1": [1], "column_2": [2.5]}),
        ("x,kind / 5,a", {"x": [5], "kind": ["a"]}),
        ("x / 1,5 / 2,5 / 3", {"x": [1.5, 2.5, 3]}),
        ("living area / 1200 / 1500", {"living area": [1200, 1500]}),
        ("city / New York / San José", {"city": ["New York", "San José"]}),
        ("at / 1970-01-02 12:00 / 1970-01-03 06:00", {"at": [1.5, 2.25]}),
    ],
)
def test_one_row_or_one_column(opened, text, expected):
    assert contents(opened(text)) == expected


def test_totals_are_known_by_their_sums(opened):
    table = opened("land,x,y / A,1,2 / B,2,5 / C,4,1 / D,1,1 / E,3,2 / F,2,2 / World,13,13")
    assert len(table) == 6
    assert "Line 8" in str(table.notes[0])


def test_a_short_row_stays_and_is_marked(opened):
    table = opened("a,b,c / 1,2,3 / 4,6 / 7,8,9 / 2,5,1")
    assert table.malformed_rows == {1: "2 cells instead of 3"}
    assert table.numbers == range(2, 6)


@pytest.mark.parametrize("row", ["4,6,1,1", "4,6,1,", ",,,,5", "4", '"4,6",1'])
@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_row_of_the_wrong_length_anywhere(opened, row, place):
    rows = ["1,2,3", "7,8,9", "2,5,", "3,3,1"]
    rows.insert(place, row)
    table = opened("\n".join(["a,b,c", *rows]))
    assert (list(table.malformed_rows), len(table)) == ([place], 5)


@pytest.mark.parametrize(
    ("text", "line"),
    [("x,y / 1,2 / 2,4 / 3,6,1 / 4,8,1 / 5,10,1", 4), ("x,y / 1,2,5 / 2,4,5 / 3,6,5", 2)],
)  # fmt: skip
def test_mostly_wrong_rows_are_refused(opened, text, line):
    with pytest.raises(InputError, match=f"line {line} is the first"):
        opened(text)


def test_quotes(opened):
    table = opened('t,x / "a\nb",1 / "say ""hi""",2 / 5" disk,3 /  "c, d" ,4 / "open,5')
    assert contents(table)["t"] == ["a\nb", 'say "hi"', '5" disk', "c, d", '"open']
    assert list(table.numbers) == [2, 4, 5, 6, 7]
    assert not table.notes


def test_ditto_marks_do_not_swallow_a_row_in_silence(opened):
    assert "line 3" in str(opened('x,t / 1,a / 2," / 3," / 4,b').notes[0])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["12,34,567.5", "1"], [1234567.5, 1]),
        (["0,435", "1,234"], [0.435, 1.234]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1\u00a0234,5", "2\u202f000", "3\u2009000", "4 000"], [1234.5, 2000, 3000, 4000]),
        (["1'234.5", "2’000"], [1234.5, 2000]),
        (["−1.5", "(2.5)", "3.5-", "+4", "– 5"], [-1.5, -2.5, -3.5, 4, -5]),
        (["$1,200.50", "-$3", "$-4", "($5)", "$ (6)"], [1200.5, -3, -4, -5, -6]),
        (["1,5 €", "€2", "3 EUR"], [1.5, 2, 3]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["1e3", "1.5E-2", "2.0D+01", ".5", "5."], [1000, 0.015, 20, 0.5, 5]),
        (["1,5e3", "2,5E-1"], [1500, 0.25]),
        (["１２．５", "3"], [12.5, 3]),
        (["12 kg", "7.5 kg"], [12, 7.5]),
        (["01", "02", "12"], [1, 2, 12]),
        (["TRUE", "false", "True"], [1, 0, 1]),
        (["1000000000000000000000", "2"], [1e21, 2]),
        (["0.1234567890123456789", "5e-324"], [0.1234567890123456789, 5e-324]),
    ],
)
def test_spellings_of_numbers(opened, cells, values):
    column = column_of(opened, cells)
    assert (column.kind, column.ambiguity, column.invalid_cells) == ("number", None, {})
    assert column.values.tolist() == values


@pytest.mark.parametrize(
    "cells",
    [["01234", "90210"], ["3 kg", "500 g"], ["1 a", "1 b", "2 b"],
     ["1a", "2a"], ["1:10", "1:100"], ["1", "a", "b"],
     ["1.2.3", "1.10.4"], ["None", "+", "-"]],
)  # fmt: skip
def test_what_stays_text(opened, cells):
    assert column_of(opened, cells).data.to_list() == cells


def test_missing_markers(opened):
    markers = ["", "NA", "n/a", "NaN", "null", "?", "-", ".", "#N/A", "None"]
    column = column_of(opened, ["1", *markers, "2.5"])
    assert np.isnan(column.values[1:-1]).all()
    assert (column.kind, column.invalid_cells) == ("number", {})


@pytest.mark.parametrize("rows", [3, 300])
@pytest.mark.parametrize("strays", [("<LOD", "n.d."), ("inf", "-Infinity"), ("#DIV/0!", "2,5")])
def test_strays(opened, strays, rows):
    column = column_of(opened, [strays[0], *["1.5"] * rows, strays[1]])
    assert column.invalid_cells == {0: strays[0], rows + 1: strays[1]}
    assert np.isnan(column.values[[0, -1]]).all()
    assert (column.values[1:-1] == 1.5).all()


@pytest.mark.parametrize(
    "cells", [["50%", "0", "7%", "0.6"], ["$5", "6", "$7", "€8"], [*["1.5"] * 50, "5%"]]
)
def test_a_cell_on_another_scale_is_a_stray(opened, cells):
    assert column_of(opened, cells).invalid_cells == {len(cells) - 1: cells[-1]}


def test_many_readings_below_a_limit(opened):
    assert len(column_of(opened, ["9", "8", "7", "6", "<5", "<4", "<3", "<2"]).invalid_cells) == 4


def test_full_width_commas_are_named(opened):
    with pytest.raises(InputError, match="full-width"):
        opened("x，y / 1，2 / 3，4")


def test_an_empty_column_is_not_offered_as_numbers(opened):
    table = opened("x,remark,y / 1,,2 / 2,,5")
    assert [column.kind for column in table.columns] == ["number", "text", "number"]
    assert np.isnan(table["remark"].values).all()


@pytest.mark.parametrize(
    ("cells", "delimiter", "readings"),
    [
        (["1,234", "5"], "\t", [1234, 1.234]),
        (['"1,234"', "5"], ",", [1234, 1.234]),
        (["1.234", "5"], ";", [1.234, 1234]),
        (["2.100", "852"], "\t", [2.1, 2100]),
        (["1.234"] * 9 + ["2,5"], "|", [1.234, 1234]),
        (["24-01-15", "24-01-16"], ",", [19_737, 16_459]),
        (["03/04/1970", "05/06/1970"], ",", [92, 62]),
    ],
)
def test_doubts_are_settled_by_their_fixes(opened, cells, delimiter, readings):
    ambiguity = column_of(opened, cells, delimiter).ambiguity
    assert cells[0].strip('"') in ambiguity.message
    settled = [column_of(opened, cells, delimiter, **fix.changes) for fix in ambiguity.fixes]
    assert [(each.values[0], each.ambiguity) for each in settled] == [(v, None) for v in readings]


def test_other_columns_settle_a_doubt(opened):
    assert contents(opened("a;b / 1,234;0,5 / 2,345;1,5"))["a"] == [1.234, 2.345]
    assert contents(opened("a;b / 1.234;0,5 / 2.345;1,5"))["a"] == [1234, 2345]
    assert contents(opened('a,b / "1,234",0.5 / "2,345",1.5'))["a"] == [1234, 2345]
    assert contents(opened("a,b / 1/2/1970,1/31/1970"))["a"] == [1]


def test_long_integers_that_would_merge(opened):
    cells = ["9007199254740992", "9007199254740993"]
    as_text = column_of(opened, cells).ambiguity.fixes[1]
    assert column_of(opened, cells, **as_text.changes).levels == tuple(cells)


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%y", "%d %B %Y",
     "%b %d, %Y", "%A, %B %d, %Y", "%Y年%m月%d日", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S",
     "%Y-%m-%d %H:%M:%S.%f", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M:%S %p", "%Y-%m", "%b %Y"],
)  # fmt: skip
def test_spellings_of_dates(opened, form):
    moments = [(1999, 3, 4, 0, 5, 6, 7000), (2024, 2, 29, 12, 30), (2031, 12, 31, 23, 59, 59)]
    escaped = form.encode("unicode_escape").decode()  # strftime on Windows takes no Chinese
    cells = [datetime(*moment).strftime(escaped) for moment in moments]
    cells = [cell.encode().decode("unicode_escape") for cell in cells]
    seconds = [(datetime.strptime(c, form) - datetime(1970, 1, 1)).total_seconds() for c in cells]
    column = column_of(opened, cells)
    assert (column.kind, column.ambiguity) == ("date", None)
    np.testing.assert_allclose(column.values * 86_400, seconds, rtol=1e-15)


def test_offsets_and_impossible_dates(opened):
    cells = ["1970-01-02T05:30+05:30", "1970-01-01 20:30:00-0330", "1970-02-30"]
    column = column_of(opened, cells)
    assert column.values[:2].tolist() == [1, 1]
    assert column.invalid_cells == {2: "1970-02-30"}


def test_both_date_orders_in_one_column(opened):
    assert "do not agree" in column_of(opened, ["31/01/2024", "01/31/2024"]).ambiguity.message


def test_types_can_be_overridden(opened):
    text = "n,zip,day,serial / 10,01234,19700103,25570 / 9,90210,19700201,25571.5"
    table = opened(text, types={"n": "text", "zip": "number", "day": "date", "serial": "date"})
    assert table["n"].levels == ("9", "10")
    assert [c.values.tolist() for c in table.columns] == [[1, 0], [1234, 90210], [2, 31], [1, 2.5]]


def test_the_header_can_be_overridden(opened):
    assert contents(opened("1,2 / 3,4 / 5,6", header=2)) == {"3": [5], "4": [6]}
    assert len(opened("2019,2020 / 1.5,2.5 / 3.5,4", header=0)) == 3


@pytest.mark.parametrize("rows", [3, 1000])
@pytest.mark.parametrize(
    ("names", "encoding"),
    [("面积,价格", "gbk"), ("Temp °C,año", "cp1252"), ("Größe,Höhe", "cp1252"),
     ("面积,año", "utf-8"), ("面积,año", "utf-8-sig"), ("面积,año", "utf-16"), ("x,y", "utf-16")],
)  # fmt: skip
def test_encodings(opened, names, encoding, rows):
    table = opened(names + "".join(f"\r\n{n},{n * n}" for n in range(rows)), encoding)
    assert (list(table.by_name), len(table)) == (names.split(","), rows)


def test_another_encoding_by_choice(opened):
    assert list(opened("вес,рост / 1,2", "cp1251", encoding="windows-1251").by_name) == [
        "вес",
        "рост",
    ]


def test_accents_are_one_level_however_they_are_stored(opened):
    assert column_of(opened, ["caf\u00e9", "cafe\u0301"]).levels == ("café",)


def test_the_locale_changes_nothing(opened):
    before = locale.setlocale(locale.LC_ALL)
    try:
        locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("no German locale")
    try:
        assert contents(opened("x,y / 1,0.125 / 2,0.250"))["y"] == [0.125, 0.25]
    finally:
        locale.setlocale(locale.LC_ALL, before)


def test_pasted_cells():
    table = read(Pasted("x\ty\r\n1\t2,5\r\n2\t4,5\r\n3\t6\r\n"))
    assert contents(table) == XY
    assert contents(read(Pasted("x\ty\n1\t2"), replace(table.options, encoding="gbk")))["y"] == [2]
