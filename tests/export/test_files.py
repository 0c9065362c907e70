import csv
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from linreg_gui.export.files import write
from linreg_gui.export.sheets import for_clipboard
from linreg_gui.study.actions.opening import solve
from tests.samples import HOUSES, RAW, column, sample

NAMES = ["=1+1", "<b>x</b>", "a\"'''\\ _{%}", "面积"]


def hostile(**options):
    data = sample()
    levels = np.where(data["group"] == "west", "@SUM(A1)", data["group"])
    table = dict(zip(NAMES, (data["a"], data["b"], levels, data["y"]), strict=True))
    return solve(
        table, {"x": NAMES[:3], "y": NAMES[3], "exclude": [3, 77], **options}, predict=table
    )


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_json_keeps_names_and_every_bit(tmp_path):
    study, result = hostile()
    write(tmp_path / "a.json", study, result)
    report = json.loads((tmp_path / "a.json").read_text("utf-8"))
    assert report == result.to_dict()
    assert column(report, "term")[1:3] == NAMES[:2]
    assert report["settings"]["exclude"] == [3, 77]


@pytest.mark.parametrize("sheet", ["parameters", "predictions", "history", "data"])
def test_no_sheet_holds_a_formula_and_each_lists_the_exclusions(sheet, tmp_path):
    write(tmp_path / "a.csv", *hostile(), sheet)
    rows = rows_of(tmp_path / "a.csv")
    texts = [*rows[0], *(cell for row in rows for cell in row.values())]
    assert "'=1+1" in texts
    assert not [text for text in texts if text.startswith(("=", "@", "+"))]
    if sheet == "data":
        assert [row["row"] for row in rows if row["left_out"]] == ["3", "77"]
    else:
        assert rows[0]["excluded_rows"] == "3 77"


def test_the_clipboard_table():
    _, result = hostile()
    rows = list(csv.DictReader(for_clipboard(result).splitlines(keepends=True), delimiter="\t"))
    assert [row["term"] for row in rows[:3]] == ["intercept", "'=1+1", "<b>x</b>"]
    assert [float(row["estimate"]) for row in rows] == list(result.raw)


def test_history_and_data_hold_the_hand_calculation(tmp_path):
    study, result = solve(HOUSES, {**RAW, "alpha": 1e-8, "max_iter": 5000})
    write(tmp_path / "h.csv", study, result, "history")
    history = pd.read_csv(tmp_path / "h.csv")
    assert list(history.iteration) == list(range(5001))
    assert [history.intercept[1], history.area[1]] == approx([0.99991346, 0.8044132])
    write(tmp_path / "d.csv", study, result.best(), "data")
    data = pd.read_csv(tmp_path / "d.csv")
    assert list(data.residual) == approx(
        list(data.price - 26.789880528522826 - 0.165118878075797 * data.area)
    )


def test_the_report_is_self_contained_and_names_stay_text(tmp_path):
    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            links.extend(value for name, value in attributes if name.endswith(("href", "src")))

        def handle_data(self, data):
            texts.append(data)

    tags, links, texts = [], [], []
    write(tmp_path / "a.html", *hostile(solver="lbfgs"))
    Reader().feed((tmp_path / "a.html").read_text("utf-8"))
    assert not {"b", "script", "link"} & set(tags)
    assert all(link.startswith(("data:", "#")) for link in links)
    assert tags.count("svg") == 9
    assert {"<b>x</b>", "3, 77", "L-BFGS"} <= set(texts)


@pytest.mark.parametrize("rows", [60, 20_000])
@pytest.mark.parametrize("model", ["linear", "logistic", "local"])
def test_svg_is_well_formed(model, rows, tmp_path):
    data = sample(model, rows)
    write(tmp_path / "a.svg", *solve({"<a> & \x01": data["a"], "y": data["y"]}, {"model": model}))
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert "<a> & \\x01" in [each.text for each in root.findall(".//{*}text")]
    assert len(root.findall(".//{*}use")) >= 60 if rows == 60 else root.findall(".//{*}image")


def test_latex_escapes_everything(tmp_path):
    write(tmp_path / "a.tex", *hostile())
    text = (tmp_path / "a.tex").read_text("utf-8")
    assert r"\textless{}b\textgreater{}x" in text
    assert r"\textbackslash{} \_\{\%\}" in text
    assert "3, 77" in text


def test_the_data_of_an_unconverged_run_has_that_step_s_residuals(tmp_path):
    study, result = solve(HOUSES, {**RAW, "alpha": 1e-8, "max_iter": 1})
    write(tmp_path / "d.csv", study, result, "data")
    data = pd.read_csv(tmp_path / "d.csv")
    fitted = 0.99991346 + 0.8044132 * data.area  # the first step, by hand
    assert list(data.fitted) == approx(list(fitted))
    assert list(data.residual) == approx(list(data.price - fitted))


def test_csv_datetimes_are_in_the_form_that_excel_reads(tmp_path):
    times = ["2024-03-01 10:00:00", "2024-03-01 10:01:30.500", "2024-03-02 00:00:00"]
    write(tmp_path / "d.csv", *solve({"at": times, "y": [1, 3, 2]}, {"x": ["at"]}), "data")
    assert [row["at"] for row in rows_of(tmp_path / "d.csv")] == times
