"""Files as they come from the field. " / " stands for a line break.

The base data is x = 0 … 4 and y = 1, 3, 2, 5, 4, whose fit is 1.4 + 0.8x.
"""

import gzip
import random
import statistics
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from pytest import approx

from linreg_gui import InputError, fit
from linreg_gui.data import limits
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import read
from linreg_gui.data.reading.formats import delimited

FILES = Path(__file__).with_name("files")
Y = [1, 3, 2, 5, 4]
BASE = "x,y / 0,1 / 1,3 / 2,2 / 3,5 / 4,4"
LINE = approx([1.4, 0.8])


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8", name="data.csv"):
        (path := tmp_path / name).write_bytes(text.replace(" / ", "\n").encode(encoding))
        return path

    return saved


def estimates(source, **options):
    return [row["estimate"] for row in fit(source, **options).coefficients]


def notes(table):
    return " ".join(map(str, table.notes))


def with_y(name, cells):
    return " / ".join([f"{name}\ty", *(f"{cell}\t{y}" for cell, y in zip(cells, Y, strict=True))])


@pytest.mark.parametrize("ids", ["12345", "abcde", ["S1", "S2", "S3", "S4", "S5"]])
@pytest.mark.parametrize(
    "summary",
    ["Mean,2,3 / SD,1.58,1.58", "Min,0,1 / Max,4,5", "n,5,5", "SEM,0.707,0.707", "SD,1.6,1.6",
     "Moyenne,2,3", " / Средн.,2,3 / Откл.,1.58,1.58", "Sum,10,15 / Mean,2,3 / CV,79.1,52.7",
     "n,5,5 / Mean,2,3 / SD,1.58,1.58 / SEM,0.71,0.71 / Min,0,1 / Max,4,5 / Median,2,3",
     "Mean,2,3 / SD,1.58,1.58 / CI,1.96,1.96",
     "Mean,2,3 / SD,1.58,1.58 /  / Source: generated"],
)  # fmt: skip
def test_summary_rows(saved, ids, summary):
    rows = (f"{name},{x},{y}" for x, (name, y) in enumerate(zip(ids, Y, strict=True)))
    path = saved(" / ".join(["id,x,y", *rows, summary]))
    assert estimates(path) == LINE
    table = read(path)
    assert (len(table), table["id"].invalid_cells) == (5, {})
    assert "left out" in notes(table)


@pytest.mark.parametrize("seed", range(20))
def test_summaries_are_known_by_their_figures_alone(saved, seed):
    rng = random.Random(seed)
    columns = [[round(rng.gauss(50, 20), 1) for _ in range(8 + 3 * seed)] for _ in range(3)]
    others = rng.sample([statistics.median, min, max, len], 2)
    for statistic in rng.sample([statistics.mean, statistics.stdev, *others], 4):
        for column in columns:
            column.append(round(statistic(column[: 8 + 3 * seed]), 2))
    names = ["".join(rng.choices("bcdfgh", k=7)) for _ in columns[0]]
    rows = (",".join(map(str, row)) for row in zip(names, *columns, strict=True))
    assert len(read(saved(" / ".join(["name,a,b,c", *rows])))) == 8 + 3 * seed


@pytest.mark.parametrize("seed", range(60))
def test_real_rows_are_no_summary(saved, seed):
    rng = np.random.default_rng(seed)
    rows, width = rng.choice([4, 6, 12, 40]), rng.choice([1, 2, 3, 20])
    values = rng.integers(0, rng.choice([2, 5, 100]), (rows, width)) * rng.choice([1, 0.5, 100])
    values[-1] = rng.choice([values[-1], values[:-1].max(axis=0), values[:-1].min(axis=0)])
    frame = pd.DataFrame(values, [f"{'ab' * (n % 3 + 1)}{chr(65 + n % 26)}" for n in range(rows)])
    assert len(read(saved(frame.add_prefix("v").to_csv(index_label="name")))) == rows


@pytest.mark.parametrize("seed", range(40))
def test_small_counts_that_equal_a_rounded_mean_are_no_summary(saved, seed):
    rng = np.random.default_rng(seed)
    rows, width = rng.choice([30, 300]), rng.choice([1, 2, 3])
    counts = rng.poisson(0.3, (rows, width)) + rng.integers(2)
    counts[0] = rows // 3  # makes the standard deviation large, and the mean near 1
    names = [f"{'ab' * (n % 3 + 1)}{chr(65 + n % 26) * (1 + n // 26)}" for n in range(rows)]
    frame = pd.DataFrame(counts, names if seed % 2 else rng.choice(["red", "blue"], rows))
    assert len(read(saved(frame.add_prefix("v").to_csv(index_label="name")))) == rows


@pytest.mark.parametrize("seed", range(30))
def test_rows_of_correlated_small_integers_are_no_summary(saved, seed):
    """Each row of scores from 1 to 7 is near some statistic, in all its columns at once."""
    rng = np.random.default_rng(seed)
    scores = np.repeat(rng.permutation([*range(1, 8)] * 3)[:, None], 5, axis=1)
    scores[0, rng.integers(5)] += 1
    scores[-2:] = [[4], [2]]  # the mean and the standard deviation, rounded
    names = [*(f"S{row}" for row in range(20)), "Control" if seed % 2 else "S20"]
    scores[-1] += 5 * (seed % 2)  # the maximum
    frame = pd.DataFrame(scores, names).add_prefix("v")
    assert len(read(saved(frame.to_csv(index_label="name")))) == 21


@pytest.mark.parametrize(
    "text",
    [
        "a,b / 9,13 / 17,24 / 32,48 / 64,97 / 129,192 / 251,374",
        "a,b,c / 4,4,1 / 7,7,2 / 13,13,5 / 24,25,8 / 48,49,16",
        "ill,week / y,0 / y,2 / y,4 / y,11 / y,0 / n,2 / y,11 / y,0",
        "ill,week / y,0 / y,2 / y,4 / y,6 / n,6 / n,0 / n,4",
        "ill,x,y / y,0,1 / y,1,3 / y,2,2 / y,3,5 / n,3,5",
        "sex,pace,days / m,slow,2 / m,slow,11 / m,slow,14 / m,average,9 / f,slow,2",
    ],
)
def test_doubling_counts_and_levels_that_look_like_statistics_are_data(saved, text):
    assert len(read(saved(text))) == text.count(" / ")


def test_a_summary_may_repeat_a_label_that_every_row_has(saved):
    rows = " / ".join(f"P1,S{x},{x},{y}" for x, y in enumerate(Y))
    assert len(read(saved(f"plate,id,x,y / {rows} / P1,Mean,2,3 / P1,SD,1.58,1.58"))) == 5


@pytest.mark.parametrize("label", ["Moyenne", "Keskiarvo"])
@pytest.mark.parametrize(
    "order", ["id group x y", "group id x y", "x y id", "x y group id", "x y label"]
)
def test_a_row_of_means_may_have_its_label_in_any_column_and_a_group(saved, label, order):
    x, y = [10.3, 14.9, 12.2, 19.6, 17.1, 11.8], [5.2, 9.9, 3.4, 7.7, 12.6, 8.1]
    frame = pd.DataFrame({"x": [*x, 14.32], "y": [*y, 7.82], "group": [*"AAABBBB"]})
    frame["id"], frame["label"] = [*(f"S{n}" for n in range(6)), label], [*"AAABBB", label]
    assert len(read(saved(frame[order.split()].to_csv(index=False)))) == 6


def test_a_known_label_shows_a_mean_of_one_column_among_names(saved):
    assert len(read(saved("x,name / 1,Al / 3,Bo / 2,Cy / 7,Di / 3.25,Moyenne"))) == 4


def test_a_row_of_a_group_needs_more_evidence_to_be_a_summary(saved):
    rows = "S1,A,1,1 / S2,A,2,5 / S3,A,6,2 / S4,B,3,4 / S5,B,3,3"
    assert len(read(saved(f"id,g,x,y / {rows} / Control,B,3,3"))) == 6


@pytest.mark.parametrize(
    "text",
    [
        "x,y,id / 1,1,S1 / 2,5,S2 / 6,2,S3 / 3,4,S4 / 3,3,S5 / 3,3,Control",  # a late odd label
        "id,x,y / S1,1,1 / S2,2,5 / S3,7,2 / S4,4,6 / S5,2,2 / Control,3,3",  # 3.2 is not 3
        # These columns are nearly the same, so they are one piece of evidence.
        "id,a,b,c / Al,10,10,11 / Bo,90,91,90 / Cy,11,11,12 / Di,89,89,88 / Ed,50,50,50",
    ],
)
def test_weak_evidence_does_not_make_a_summary(saved, text):
    assert len(read(saved(text))) == text.count(" / ")


def test_max_may_be_a_person(saved):
    assert len(read(saved("name,x,y / Al,0,1 / Bo,1,3 / Cy,2,2 / Di,3,5 / Max,4,4"))) == 5


def test_an_odd_label_takes_no_real_row_with_it(saved):
    assert len(read(saved("id,x,y / S1,0,10 / S2,8,30 / S3,4,20 / S4,4,20 / Control,9,1"))) == 5


@pytest.mark.parametrize("code", ["-999", "-9999", "-99.99", "-9.99", "-200", "9999"])
def test_a_suspected_code_stops_the_fit(saved, code):
    path = saved(f"{BASE} / 5,{code}")
    with pytest.raises(InputError, match=f"“y” has {code} in 1 row, first on line 7") as raised:
        fit(path)
    missing, real = raised.value.fixes
    assert estimates(path, **missing.changes) == estimates(path, missing=float(code)) == LINE
    assert estimates(path, **real.changes) == approx(
        np.polyfit(range(6), [*Y, float(code)], 1)[::-1]
    )


@pytest.mark.parametrize("line", ["# Missing values are -999.", "Lücken: -999", "-999 = no data"])
def test_a_declared_code_is_missing(saved, line):
    path = saved(f"{line} / {BASE} / 5,-999.0")
    assert estimates(path) == LINE
    assert "-999 is a missing value in “y”" in notes(read(path, read(path).options))
    assert np.isnan(fit(path).predict(saved("x / -999 / 1", name="new.csv"))["value"][0])


@pytest.mark.parametrize(
    "values",
    [[199, 499, 299, 799, 999], [5, 8, 12, 9, 999], [-999, -500, 20, 700, 1200], [3, 0, -2, 5, -9],
     [-200, -100, 0, 100, 200], [-200, 0, 200, 400, 600], [9999, 4999, 2999, 1999, 999]],
)  # fmt: skip
def test_a_price_of_999_is_a_price(saved, values):
    column = read(saved(with_y("price", values)))["price"]
    assert (column.ambiguity, column.values.tolist()) == (None, values)


def test_chosen_codes_hold_in_every_column(saved):
    path = saved("a,b,c / 1,ND,red / -1,ND,ND / 3,4,-1 / ND,ND,red")
    table = read(path, ReadOptions(missing=("ND", "-1")))
    gaps = [np.flatnonzero(np.isnan(column.values)).tolist() for column in table.columns]
    assert gaps == [[1, 3], [0, 1, 3], [1, 2]]
    assert (table["b"].kind, table["a"].invalid_cells) == ("number", {})
    assert estimates({"x": np.arange(6), "y": np.array([*Y, -1])}, missing=-1) == LINE


def test_na_may_be_north_america(saved):
    path = saved("region,x,y / EU,0,1 / NA,1,3 / APAC,2,2 / NA,3,5 / EU,4,4 / EU,NA,0")
    (note,) = read(path).notes
    assert "“NA”" in str(note)
    table = read(path, ReadOptions(**note.fixes[0].changes))
    assert (table["region"].levels, table["x"].kind) == (("APAC", "EU", "NA"), "number")


@pytest.mark.parametrize(
    "second",
    ["temp,pressure / 20,101 / 30,105", "Table 2 / temp,pressure / 20,101 / 30,105",
     "site,temp,pressure" + " / a,20,101 / b,30,105" * 30, "temp,pressure / °C,kPa / 20,101"],
    ids=range(4),
)  # fmt: skip
@pytest.mark.parametrize("copies", [1, 3000])
def test_stacked_tables(saved, monkeypatch, second, copies):
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 20_000)
    path = saved(f"x,y{BASE[3:] * copies} /  / {second}")
    assert estimates(path) == LINE
    (note,) = read(path).notes
    assert read(path, ReadOptions(**note.fixes[0].changes))["pressure"].values[0] == 101


@pytest.mark.parametrize("row", ["x,y", "failed,failed", "Day two,"])
def test_an_empty_line_alone_ends_no_table(saved, row):
    assert estimates(saved(f"x,y / 0,1 / 1,3 / 2,2 /  / {row} / 3,5 / 4,4")) == LINE


@pytest.mark.parametrize(
    "cells", [["0 b", "1 e", "2 p", "3 be", "4 e"], ["0", "1 b", "2", "3*", "4.0 (p)"]]
)
def test_flagged_numbers(saved, cells):
    path = saved(with_y("x", cells) + " / : c\t9")
    assert estimates(path) == LINE
    assert "Flags" in notes(read(path))


def test_a_late_flag(saved):
    assert read(saved("x,y" + " / 1,2" * 20_000 + " / 3,4 e"))["y"].values[-1] == 4


def test_dates_as_eight_figures(saved):
    path = saved("date,y / 20231229,1 / 20231230,2 / 20231231,3 / 20240101,4")
    assert estimates(path)[1] == estimates(pd.read_csv(path))[1] == approx(1)
    assert estimates(path, **read(path).notes[0].fixes[0].changes)[1] < 0.001
    assert read(saved(with_y("Date", range(45322, 45327))))["Date"].text(0) == "2024-01-31"
    people = [19_500_312, 19_871_265, 20_104_410, 20_350_101, 20_612_877]
    assert read(saved(with_y("people", people)))["people"].kind == "number"


@pytest.mark.parametrize(
    "cells",
    [["2020Q1", "2020-Q2", "2020 Q3", "Q4 2020", "2021q1"],
     [202001, 202004, 202007, 202010, 202101]],
)  # fmt: skip
def test_quarters_and_months(saved, cells):
    column = read(saved(with_y("period", cells)))["period"]
    assert [column.text(row)[2:] for row in range(5)] == [
        *(f"20-{month:02}-01" for month in (1, 4, 7, 10)),
        "21-01-01",
    ]


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["08:00", "08:30", "09:00", "13:15", "24:00"], [28800, 30600, 32400, 47700, 86400]),
        (["24:10", "1:19:05", "59:59", "1:00:00", "31:00"], [1450, 4745, 3599, 3600, 1860]),
        (["08:00", "08:30:15", "09:00", "09:00:01", "9:30"], [28800, 30615, 32400, 32401, 34200]),
        (["12:05 AM", "1:00 pm", "12:00 PM", "9:00:30 am", "NA"], [300, 46800, 43200, 32430, None]),
        (["1:23.5", "0:59.25", "-0:00:02", "100:00:00", "DNF"], [83.5, 59.25, -2, 360000, None]),
    ],
)
def test_times_and_durations(saved, cells, seconds):
    column = read(saved(with_y("t", cells)))["t"]
    assert (column.kind, column.ambiguity) == ("duration", None)
    np.testing.assert_allclose(column.values * 86_400, np.array(seconds, dtype=float))
    shown = read(saved(with_y("t", map(column.text, range(5)))))["t"]
    np.testing.assert_allclose(shown.values, column.values)


def test_hours_or_minutes_is_asked(saved):
    path = saved(with_y("t", ["24:00", "48:00", "72:00", "96:00", "120:00"]))
    with pytest.raises(InputError, match="24:00:00 or 0:24:00") as raised:
        fit(path)
    slopes = [estimates(path, **fix.changes)[1] for fix in raised.value.fixes]
    assert slopes == approx([0.8, 48])
    assert estimates(path, types={"t": "duration"})[1] == approx(0.8)


@pytest.mark.parametrize("container", [list, pd.Series, pl.Series])
def test_durations_and_times_in_memory(container):
    spans = container([timedelta(hours=12 * x - 12) for x in range(5)])
    assert estimates({"t": spans, "y": Y}) == approx([2.2, 1.6])
    assert estimates({"t": container([time(3 * x) for x in range(5)]), "y": Y}) == approx(
        [1.4, 6.4]
    )


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("dur.xlsx", {}, [1.4, 1.6]),
        ("clock.xlsx", {}, [-0.2, 6.4]),
        ("merged.xlsx", {}, [None, 1.98580]),
    ],
)
def test_reference_workbooks(reference, name, options, expected):
    found = estimates(reference / "cases" / name, **options)
    assert found[1] == approx(expected[1], abs=5e-6)
    assert expected[0] is None or found[0] == approx(expected[0])


def test_other_reference_cases(reference):
    cases = reference / "cases"
    assert "row 7" in notes(read(cases / "hidden.xlsx"))
    table = read(cases / "spaces_tab.data")
    assert (len(table), len(table.columns), table.columns[4].text(0)) == (5, 5, "car one")
    assert list(read(cases / "jpsjis.csv").by_name) == ["気温", "売上"]
    assert list(read(cases / "ru1251.csv").by_name)[::2] == ["Площадь", "Цена"]


@pytest.mark.parametrize("since_1904", [False, True])
def test_a_sheet_with_times_merged_cells_and_a_hidden_row(tmp_path, since_1904):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx", {"date_1904": since_1904}) as book:
        book.add_worksheet("empty").merge_range("C2:C6", "")
        sheet = book.add_worksheet("data")
        sheet.write_row("C2", ["dose", "lap", "day", "y"])
        sheet.merge_range("C3:C5", 1)
        sheet.merge_range("C6:C7", 2.5)
        sheet.write_column("D3", np.arange(5) / 2, book.add_format({"num_format": "[h]:mm"}))
        days = [datetime(1904 + 33 * n, 1, 5) for n in range(5)]
        sheet.write_column("E3", days, book.add_format({"num_format": "yyyy-mm-dd"}))
        sheet.write_column("F3", Y)
        sheet.set_row(3, options={"hidden": True})
    table = read(path)
    assert table["dose"].values.tolist() == [1, 1, 1, 2.5, 2.5]
    assert (table["lap"].kind, table["lap"].values.tolist()) == ("duration", [0, 0.5, 1, 1.5, 2])
    assert table["day"].text(0) == "1904-01-05"
    assert notes(table) == "Hidden in the sheet, but read like the others: row 4."


@pytest.mark.parametrize("name", ["base.xls", "base.ods"])
def test_other_workbooks(name):
    table = read(FILES / name)
    assert [column.kind for column in table.columns[:3]] == ["date", "duration", "number"]
    assert table["day"].values.tolist() == (table["at"].values * 8).tolist() == [0, 1, 2, 3, 4]
    assert table["v"].values.tolist() == [y + 0.123456789012 for y in Y]
    assert (table["batch"].values.tolist(), "row 5" in notes(table)) == ([7] * 5, True)


def test_an_opendocument_sheet_is_limited_by_its_filled_cells(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 29)
    with pytest.raises(InputError, match="30 cells"):
        read(FILES / "base.ods")


def test_spaces_between_numbers_and_a_tab_before_a_name(saved):
    table = read(
        saved('10.0   4   1200.\t"car one" / 12.0   ?   900.0\t"van" / 9.5   6   80.\t"a b"')
    )
    assert [column.text(0) for column in table.columns] == ["10", "4", "1200", "car one"]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [("気温,売上", "cp932"), ("기온,매출", "cp949"), ("Площадь,Цена", "cp1251"),
     ("身高,體重", "big5"), ("Powierzchnia,Wartość", "cp1250"), ("Sıcaklık,Satış", "cp1254"),
     ("Ύψος,Βάρος", "cp1253"), ("T [°C],µS/cm", "cp1252"), ("x³,y", "cp1252"),
     ("año,niños", "cp1252"), ("più,età", "cp1252")],
)  # fmt: skip
def test_code_pages(saved, names, encoding):
    assert list(read(saved(names + BASE[3:], encoding)).by_name) == names.split(",")


@pytest.mark.parametrize("name", ["index", "period", "decimal256", "json"])
def test_parquet_columns_that_are_no_variables(name):
    table = read(path := FILES / f"{name}.parquet")
    assert (list(table.by_name), estimates(path, y="v")) == (["x", "v"], LINE)
    assert ("“odd”" in notes(table)) == (name != "index")


def test_parquet_with_a_fixed_offset():
    assert read(FILES / "zone.parquet")["at"].text(0) == "1970-01-01 18:30:00"


def test_parquet_that_loses_a_stated_order_says_so():
    assert "“dose”" in notes(read(FILES / "ordered.parquet"))


@pytest.mark.parametrize("packing", ["gzip", "zip"])
@pytest.mark.parametrize("name", ["data.csv", "base.ods", "index.parquet"])
def test_packed_files(saved, tmp_path, monkeypatch, packing, name):
    inner, path = saved(BASE) if name == "data.csv" else FILES / name, tmp_path / "packed"
    if packing == "gzip":
        path.write_bytes(gzip.compress(inner.read_bytes()))
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(inner, f"data/{name}")
            for extra in ("README.txt", f"__MACOSX/data/._{name}", "data/.DS_Store"):
                archive.writestr(extra, "x")
    assert read(path)["x"].values.tolist() == [0, 1, 2, 3, 4]
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 20)
    with pytest.raises(InputError, match="unpacked"):
        read(path)


def predicted(saved, text, new, **options):
    return np.array(
        [
            row["value"]
            for row in fit(saved(text), predict=saved(new, name="new.csv"), **options).predictions
        ],
        float,
    )


def test_new_rows_are_read_by_the_rules_of_the_fit(saved):
    areas = "area;price / 1.200,5;1200,5 / 2.100;2100 / 900;900"
    assert predicted(saved, areas, "area / 1.500", decimal=",") == approx([1500])
    assert predicted(saved, areas, "area / 1.500") == approx([1500])
    assert predicted(saved, areas, "area / 1.5 / 1.500") == approx([1.5, 1.5])  # proven otherwise
    in_memory = np.array(
        [row["value"] for row in fit(saved(areas), predict={"area": [1.234, None]}).predictions],
        float,
    )
    assert in_memory[0] == approx(1.234)
    days = "day,y / 01/13/1970,12 / 01/20/1970,19 / 01/02/1970,1"
    assert predicted(saved, days, "day / 01/03/1970") == approx([2])
    assert predicted(saved, days, "day / 19700103") == approx([2])
    laps = "t,y / 24:10,1450 / 1:19:05,4745 / 30:00,1800"
    assert predicted(saved, laps, "t / 10:00") == approx([600])
    assert predicted(saved, BASE, "x / 1 / -1", missing=-1)[1] in (
        None,
        approx(np.nan, nan_ok=True),
    )
