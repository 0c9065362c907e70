import inspect
import shlex
from typing import Literal, get_args, get_origin

import pandas as pd
import pytest
from pytest import approx

from linreg_gui import InputError, explore, fit
from linreg_gui.cli import fit_parser
from linreg_gui.data.options import READ_OPTIONS
from linreg_gui.keywords import Keywords
from linreg_gui.presentation.options import as_option
from linreg_gui.study.actions.opening import NOT_SETTINGS
from linreg_gui.study.settings.declarations import SETTINGS, Settings
from tests.samples import HOUSES


def test_the_typed_keywords_are_the_declared_ones():
    assert set(Keywords.__annotations__) == {*SETTINGS, *NOT_SETTINGS}
    for function in (fit, explore):
        assert set(inspect.signature(function).parameters) > set(Keywords.__annotations__)
    choices = {name: each.kind.choices for name, each in SETTINGS.items()}
    choices |= {name: each.choices for name, each in READ_OPTIONS.items()}
    for name, annotation in Keywords.__annotations__.items():
        for part in (annotation, *get_args(annotation)):
            if get_origin(part) is Literal:
                assert set(get_args(part)) == set(choices[name]), name


@pytest.mark.parametrize(
    "changes",
    [
        {"start": (-2.0, 0.5), "intercept": False, "x": ("floor area", "b")},
        {"start": {"a": -1.0, "b": 2e-9}, "fixed": {"c": 0.0, "d": 1.0}},
        {"baseline": {"region": "North East", "kind": "a=b"}, "query": (-1e-9,)},
        {"where": "`a $b` != 'it'", "formula": "log(y) ~ a * b", "lasso": "auto"},
    ],
)
def test_a_fix_is_printed_as_options_that_give_it(changes):
    words = shlex.split(" ".join(as_option(name, value) for name, value in changes.items()))
    parsed = vars(fit_parser().parse_args(["data.csv", *words]))
    del parsed["file"]
    assert Settings().changed(parsed) == Settings().changed(changes)


def test_a_result_predicts_for_frames_mappings_and_files(houses_csv):
    result = fit(HOUSES)
    expected = [26.789880528522826 + 0.165118878075797 * area for area in HOUSES["area"]]
    for rows in (pd.DataFrame(HOUSES), {"area": HOUSES["area"]}, houses_csv):
        assert list(result.predict(rows)["value"]) == approx(expected)
    assert list(pd.DataFrame(result.predict({"area": [2000, 9000]})).extrapolated) == [False, True]


def test_a_result_prints_and_saves_what_the_command_does(command, houses_csv, tmp_path):
    result = fit(houses_csv)
    for suffix in (".json", ".csv", ".html", ".tex", ".py", ".svg", ".txt"):
        ours, theirs = tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
        result.save(ours)
        assert command(houses_csv, "-o", theirs)[1] == f"{result}\n"
        assert ours.read_bytes() == theirs.read_bytes()
    result.save(tmp_path / "a.linreg")
    assert fit(tmp_path / "a.linreg").coefficients == result.coefficients
    result.save(tmp_path / "a.csv", table="data")
    assert list(pd.read_csv(tmp_path / "a.csv").price) == HOUSES["price"]
    with pytest.raises(InputError, match="is the data file"):
        result.best().save(houses_csv)
    with pytest.raises(InputError, match="table must be one of"):
        result.save(tmp_path / "a.csv", table="all")


def test_a_notebook_gets_a_table_in_which_names_stay_text():
    html = fit({"<b>area</b>": HOUSES["area"], "price": HOUSES["price"]})._repr_html_()
    assert '>&lt;b&gt;area&lt;/b&gt;</td><td title="0.1651188' in html
    assert "<b>" not in html


def test_each_key_of_the_json_is_an_attribute():
    result = fit(HOUSES, predict=HOUSES, against="price ~ 1", inverse=[300])
    report = result.to_dict()
    assert report.pop("settings") == result.settings.to_dict()
    assert {"comparison", "inverse", "prediction_score"} <= report.keys() <= set(dir(result))
    assert {key: getattr(result, key) for key in report} == report
    assert result.term_tests is result.term_tests and result.curve == []
