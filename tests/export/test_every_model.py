"""Each model of the catalogue, and each way of specifying one, has every export."""

import json
import re
import runpy
from decimal import Decimal
from html import escape
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from linreg_gui import InputError, fit
from linreg_gui.core.formatting import scientific, signed
from linreg_gui.export.sheets import SHEETS
from linreg_gui.models.catalogue import MODELS


def generated(rows, seed):
    """With a target for each kind of model."""
    random = np.random.default_rng(seed)
    a, b = random.uniform(1, 4, rows), random.normal(size=rows)
    group, code = random.choice(["north", "south", "west"], rows), random.choice([10, 20], rows)
    h, time = 0.6 * a - 0.5 * b + 0.4 * (group == "south"), random.integers(5, 9, rows)
    noisy = h + random.normal(0, 0.5, rows)
    return {
        **{"a": a, "b": b, "group": group, "code": code, "time": time},
        "size": np.exp(noisy / 2),
        "count": random.poisson(np.exp(h - 2) * time),
        "hits": random.binomial(time, 1 / (1 + np.exp(1.5 - h))),
        "passed": np.where(noisy > 1.6, "yes", "no"),
        "grade": np.array(["low", "mid", "top"])[np.digitize(noisy, [1.2, 2])],
    }


DATA = generated(150, seed=0)
ESTIMATES = {"effects", "means", "slopes", "differences", "derived", "groups"}
PLAIN = {
    "linear": {"y": "size", "x": ["a", "b", "group"]},
    "logistic": {"y": "passed", "x": ["a", "group"]},
    "softmax": {"y": "grade", "x": ["a", "b", "group"]},
    "poisson": {"y": "count", "x": ["a", "group"]},
    "negative-binomial": {"y": "count", "x": ["a", "group"]},
    "gamma": {"y": "size", "x": ["a", "group"]},
    "huber": {"y": "size", "x": ["a", "group"]},
    "local": {"y": "size", "x": ["a"]},
    "curve": {"formula": "size ~ p*exp(k*a) + q*b"},
}
CASES = {name: {"model": name, **PLAIN[name]} for name in MODELS} | {
    "formula": {"formula": "log(size) ~ poly(a, 2) * group + C(code) + I(a/time):b"},
    "root": {"formula": "sqrt(size) ~ log(a) * b", "against": "sqrt(size) ~ log(a)"},
    "conditions": {"formula": "size ~ I(group == 'north') + I(a > 2) * b"},
    "doubled counts": {"model": "poisson", "formula": "I(2*count) ~ a"},
    "rows": {"formula": "size ~ a", "where": "group != 'west'", "holdout": 0.2, "folds": 5},
    "lasso": {**PLAIN["linear"], "lasso": 25.0},
    "net of classes": {"model": "softmax", **PLAIN["softmax"], "lasso": 2.0, "ridge": 1.0},
    "exposure": {"model": "poisson", **PLAIN["poisson"], "exposure": "time", "quasi": True},
    "trials": {"model": "logistic", "y": "hits", "x": ["a", "b"], "trials": "time"},
    "unfinished": {"model": "softmax", **PLAIN["softmax"], "solver": "gradient", "max_iter": 3},
}


@pytest.fixture(scope="module")
def new_rows():
    rows = generated(30, seed=1)
    rows["a"][2], rows["a"][3], rows["group"][4], rows["code"][5] = np.nan, -1, "east", 30
    return rows


@pytest.mark.parametrize("case", CASES)
def test_exported_code_gives_the_fits_own_predictions(case, new_rows, tmp_path):
    result = fit(DATA, **CASES[case])
    result.save(tmp_path / "model.py")
    module, columns = runpy.run_path(str(tmp_path / "model.py")), result.predict(new_rows)
    expected = columns["value"]
    if "CLASSES" in module:
        expected = np.column_stack([columns[f"P({label})"] for label in module["CLASSES"]])
    assert np.isfinite(expected[6:]).all()
    assert module["predict"](pd.DataFrame(new_rows)) == approx(expected, 1e-9, nan_ok=True)
    one = {name: values[0] for name, values in new_rows.items()}
    assert module["predict"](one) == approx(expected[0], 1e-9)


def test_without_an_exposure_exported_code_predicts_per_unit(tmp_path):
    result, row = fit(DATA, **CASES["exposure"]), {"a": [2.0], "group": ["west"]}
    result.save(tmp_path / "model.py")
    predict = runpy.run_path(str(tmp_path / "model.py"))["predict"]
    assert predict(row) == approx(result.predict(row)["value"])
    assert predict(row | {"time": 7}) == approx(7 * predict(row))


@pytest.mark.parametrize("case", CASES)
def test_every_export_holds_the_fit(case, new_rows, tmp_path):
    result = fit(DATA, predict=new_rows, **CASES[case])
    texts = {}
    for suffix in ("json", "html", "tex", "svg", "txt"):
        result.save(tmp_path / f"a.{suffix}")
        texts[suffix] = (tmp_path / f"a.{suffix}").read_text("utf-8")
    sheets = {}
    for table in SHEETS:
        if table in ESTIMATES and not getattr(result, table):
            with pytest.raises(InputError, match=f"no table of {table}"):
                result.save(tmp_path / "a.csv", table=table)
        else:
            result.save(tmp_path / "a.csv", table=table)
            sheets[table] = pd.read_csv(tmp_path / "a.csv")

    assert json.loads(texts["json"]) == result.to_dict()
    assert ElementTree.fromstring(texts["svg"]).findall(".//{*}path")
    assert (len(sheets["data"]), len(sheets["predictions"])) == (150, 30)
    assert len(sheets["history"]) == result.iterations + 1
    for table in ESTIMATES & sheets.keys():
        estimates = np.array([row["estimate"] for row in getattr(result, table)], float)
        assert sheets[table].estimate.to_numpy() == approx(estimates, 1e-12, nan_ok=True)
    for index, row in enumerate(result.coefficients):
        assert sheets["parameters"].estimate[index] == approx(row["estimate"], 1e-12)
        names = [row[key] for key in ("class", "term") if key in row]
        line = r"\n +" + " +".join(map(re.escape, names)) + r" +(\S+)"
        printed = re.search(line, texts["txt"][texts["txt"].index(" Estimate") :])[1]
        last_place = 10.0 ** Decimal(printed).as_tuple().exponent
        assert float(printed) == approx(row["estimate"], abs=0.5001 * last_place)
        assert last_place <= (row["std_error"] or abs(row["estimate"]) or 10) / 9
        cell = re.escape(f'>{escape(row["term"])}</td><td title="') + '([^"]+)">(.*?)</td>'
        cells = {float(full): text for full, text in re.findall(cell, texts["html"])}
        assert re.sub("<[^>]*>", "", cells[row["estimate"]]) == signed(scientific(printed))
    for name in ("formula", "where"):
        if typed := CASES[case].get(name):
            assert typed in texts["txt"]
            assert escape(typed) in texts["html"]
