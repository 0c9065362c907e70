"""Preparation steps through the public interface, against data that is prepared by hand."""

import json
import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from linreg_gui import InputError, fit
from linreg_gui.cli import main
from linreg_gui.data import limits
from linreg_gui.data.read import Pasted, read
from linreg_gui.data.table import Ambiguity
from linreg_gui.preparation.computing import Compute
from linreg_gui.preparation.missing import FillMedian
from linreg_gui.preparation.stacking import Stack, suggest_stack
from linreg_gui.preparation.table import prepared
from linreg_gui.study.actions.opening import open_source, open_table

KG = np.array([60, 72, np.nan, 90, 55, 81, 67, 99, 75, 58, 88, 70])
M = np.array([1.6, 1.8, 1.7, 1.9, 1.5, 1.75, 1.72, 1.85, 1.66, 1.62, 1.93, 1.58])
SIZE = ["S", "M", "L", None, "S", "M", "L", None, "M", "S", "L", "L"]
Y = np.array([3, 5, 4, 9, 2, 7, 5, 11, 6, 2.5, 8, 6.5])
PEOPLE = {"kg": KG, "m": M, "size": SIZE, "y": Y}
STEPS = {
    "columns": {"z": "scale(bmi)", "bmi": "KG / m^2"},
    "fill_median": "kg",
    "rename_levels": {"size": {"S": "small", "M": "small"}},
    "order_levels": {"size": ["small", "L"]},
    "missing_as_level": True,
}
NEW = {"kg": [80, np.nan, 64], "m": [1.7, 1.8, 1.6], "size": ["m", None, "L"]}
WIDE = {"dose": [1, 2, 3], "A1": [2, 4, 7], "A2": [1, 5, None], "B1": [6, 9, 11]}
GROUPS = {"A": ["A1", "A2"], "B": ["B1"]}


def by_hand(kg, m, size):
    """The design matrix for `y ~ z + size`. The median of the weights is 72."""
    fitted, bmi = (np.nan_to_num(a, nan=72) / np.square(b) for a, b in ((KG, M), (kg, m)))
    z = (bmi - fitted.mean()) / fitted.std(ddof=1)
    return np.column_stack([z * 0 + 1, z, [s == "L" for s in size], [s is None for s in size]])


THETA = np.linalg.lstsq(by_hand(KG, M, SIZE), Y)[0]


def estimates(result):
    return [row["estimate"] for row in result.coefficients]


def script_of(result, folder):
    result.save(folder / "model.py")
    return runpy.run_path(str(folder / "model.py"))["predict"]


def test_every_step_applies_to_new_rows_with_what_it_learnt(tmp_path):
    result = fit(PEOPLE, formula="y ~ z + size", **STEPS)
    assert [row["term"] for row in result.coefficients][2:] == ["size[L]", "size[(missing)]"]
    assert estimates(result) == pytest.approx(THETA)
    expected = by_hand(**NEW) @ THETA
    assert result.predict(NEW)["value"] == pytest.approx(expected)
    assert script_of(result, tmp_path)(NEW) == pytest.approx(expected)
    result.save(tmp_path / "a.linreg")
    assert fit(tmp_path / "a.linreg").predict(NEW)["value"] == pytest.approx(expected)


def test_new_rows_may_give_a_computed_column_itself():
    result = fit(PEOPLE, formula="y ~ z + size", **STEPS)
    assert result.predict({"z": [1], "size": ["L"]})["value"] == pytest.approx(THETA[:3].sum())
    with pytest.raises(InputError, match="no column “m”"):
        result.predict({"kg": [70], "size": ["L"]})


def test_a_computed_category_target_and_exposure_agree_with_the_script(tmp_path):
    columns = {"band": "cut(m, 2)", "n": "round(y)", "years": "m * 2", "r": "1 / (m - 1.7)"}
    result = fit(PEOPLE, model="poisson", y="n", x=["band", "r"], exposure="years", columns=columns)
    new = {"m": [1.55, 1.9, 1.7]}
    predicted = result.predict(new)["value"]
    assert np.isfinite(predicted).tolist() == [True, True, False]
    assert script_of(result, tmp_path)(new) == pytest.approx(predicted, nan_ok=True)


def test_the_steps_are_stated_in_every_report(tmp_path):
    result = fit(PEOPLE, formula="y ~ z + size", **STEPS)
    kinds = [step["kind"] for step in result.to_dict()["preparation"]]
    assert kinds == ["levels", "levels", "missing_as_level", "fill_median", "column", "column"]
    for suffix in ("txt", "html", "json", "tex", "py"):
        result.save(path := tmp_path / f"report.{suffix}")
        assert "(1 cell, median 72)" in " ".join(path.read_text("utf-8").split())


def test_a_step_for_all_columns_never_invents_a_target():
    data = PEOPLE | {"y": [*Y[:-1], None], "class": ["a", "b"] * 5 + [None, "a"]}
    assert fit(data, y="y", x="kg", fill_median=True).rows_used == 11
    assert fit(data, formula="r ~ kg", columns={"r": "y / m"}, fill_median=True).rows_used == 11
    result = fit(data, model="logistic", y="class", x="size", missing_as_level=True, ridge=1)
    assert result.rows_used == 11


def test_a_cell_that_cannot_be_read_is_not_filled(tmp_path):
    rows = "".join(f"{n},{n * n % 7}\n" for n in range(40))
    (path := tmp_path / "a.csv").write_text(f"x,y\n{rows}<0.1,3\n,4\n")
    assert fit(path, fill_median="x", types={"x": "number"}).rows_used == 41


def test_a_stacked_cell_that_cannot_be_read_keeps_its_place(tmp_path):
    rows = "".join(f"{n},{n * n % 7},{n % 5}\n" for n in range(40))
    (path := tmp_path / "a.csv").write_text(f"x,A,B\n{rows}40,,<0.1\n")
    values = open_table(path, {"stack": "A,B", "types": {"B": "number"}})["value"]
    assert [values.text(row) for row in (80, 81)] == ["", "<0.1"]


def test_a_step_leaves_the_same_rows_held_out():
    plain = fit(PEOPLE, y="y", x="m", holdout=0.3)
    assert estimates(fit(PEOPLE, y="y", x="m", holdout=0.3, **STEPS)) == estimates(plain)


def test_stacking_gives_the_long_table(tmp_path):
    long = {
        "dose": [1, 2, 3, 1, 2, 1, 2, 3],
        "group": list("AAAAABBB"),
        "value": [2, 4, 7, 1, 5, 6, 9, 11],
    }
    result, expected = fit(WIDE, stack=GROUPS), fit(long)
    assert estimates(result) == pytest.approx(estimates(expected))
    predicted = expected.predict(long)["value"]
    assert result.predict(long)["value"] == pytest.approx(predicted)
    assert script_of(result, tmp_path)(long) == pytest.approx(predicted)
    assert result.predict(WIDE)["value"][:3] == pytest.approx(predicted[[0, 3, 5]])


def test_steps_can_be_added_to_a_saved_study(tmp_path):
    fit(WIDE, formula="B1 ~ A1").save(path := tmp_path / "a.linreg")
    result = fit(path, stack=GROUPS, fill_median=True)
    assert (result.target, result.rows_used) == ("value", 8)


def test_years_across_the_top_become_a_number():
    data = {"place": ["a", "b"], "1990": [1, 2], "2000": [3, 5], "2010": [5, 6]}
    result = fit(data, stack=["1990", "2000", "2010"], stack_names=("year", "gdp"), x="year")
    assert (result.target, estimates(result)[1]) == ("gdp", pytest.approx(0.2))


@pytest.mark.parametrize(
    ("headers", "groups"),
    [
        ("dose,Drug A,Drug A_2,Drug B,Drug B_2", {"Drug A": 2, "Drug B": 2}),
        ("t,A1,A2,A3,B1,B2", {"A": 3, "B": 2}),
        ("t,Day 1,Day 1_2,Day 2,Day 2_2", {"Day 1": 2, "Day 2": 2}),
        ("t,wt rep1,wt rep2,ko (1),ko (2)", {"wt": 2, "ko": 2}),
        ("id,gdp_1990,gdp_2000,built 1999", {"1990": 1, "2000": 1}),
        ("id,0,0.5,10", {"0": 1, "0.5": 1, "10": 1}),
        ("area,price,floor2", {}),
    ],
)
def test_groups_are_suggested_from_the_headers(headers, groups):
    stack = suggest_stack(read({name: [1.0, 2.0] for name in headers.split(",")}))
    assert {label: len(names) for label, names in stack.groups} == groups


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"r": "dose +"}}, "In the step “r = dose \\+”"),
        ({"columns": {"dose": "A1"}}, "already a column “dose”"),
        ({"columns": {"p": "q", "q": "p"}}, "no column"),
        ({"columns": ["dose"]}, "NAME=VALUE"),
        ({"stack": {"A": ["A1", "A1"]}}, "stacked twice"),
        ({"stack": {"A": ["A1", "A9"]}}, "no column “A9”"),
        ({"stack": {"A": ["A1", "tag"]}}, "of one kind"),
        ({"stack": GROUPS, "stack_names": ("dose", "v")}, "already a column “dose”"),
        ({"stack_names": ("a", "b")}, "needs stack"),
        ({"rename_levels": {"tag": {"z": "a"}}}, "no level “z”"),
        ({"rename_levels": {"dose": {"1": "a"}}}, "has no levels"),
        ({"fill_median": "tag"}, "“tag” is not one"),
        ({"replace_data": WIDE}, "needs a .linreg study"),
    ],
)
def test_a_faulty_step_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        fit(WIDE | {"tag": list("aab")}, **options)


def test_the_size_limit_applies_after_stacking(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 26)
    with pytest.raises(InputError, match="stacked” is too large: it has 27 cells"):
        fit(WIDE, stack=GROUPS)


def test_the_command_prepares_and_repeats(tmp_path, capsys):
    def run(*words):
        assert main(["fit", *map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    first, second, study = (tmp_path / name for name in ("a.csv", "b.csv", "a.linreg"))
    first.write_text('dose,A1,"A,2",B1,tag\n1,2,1,6,p\n2,4,5,9,q\n3,7,6,,\n4,9,8,14,r\n')
    second.write_text('conc,A1,"A,2",B1,tag\n1,3,3,3,p\n2,5,5,5,q\n3,7,7,7,p\n4,9,9,9,r\n')
    steps = ["--stack", 'A=A1,"A,2"', "--stack", "B=B1", "--column", "twice=2*dose"]
    steps += ["--rename-levels", "tag", "p", "q", "--order-levels", "tag", "r", "--fill-median"]
    saved = run(first, *steps, "--missing-as-level", "tag", "--x", "twice", "-o", study)
    assert (saved["rows_used"], len(saved["preparation"])) == (11, 6)

    assert main(["fit", str(study), "--replace-data", str(second)]) == 2
    assert "--use-columns dose=conc" in capsys.readouterr().err
    again = [study, "--replace-data", second, "--use-columns", "dose=conc"]
    assert [row["estimate"] for row in run(*again)["coefficients"]] == pytest.approx([1, 1])
    assert main(["fit", *map(str, again), "-o", str(second)]) == 2
    assert second.read_text().startswith("conc")


def test_no_median_reaches_the_target_through_other_steps():
    options = {"fill_median": "kg", "columns": {"bmi": "kg / m^2"}}
    assert fit(PEOPLE, y="bmi", x="y", **options).rows_used == 11
    assert fit(PEOPLE, y="y", x="bmi", **options).rows_used == 12
    assert fit(PEOPLE, formula="log(kg) ~ y", **options).rows_used == 11


def test_parts_of_dates_that_repeat():
    """With fewer days than rows, each part is computed once for a day and then looked up."""
    hours = np.random.default_rng(0).integers(-24 * 40, 24 * 40, 400).astype("m8[h]")
    moments = pd.Series(np.datetime64("1970-01-01") + hours).mask(np.arange(400) % 9 == 0)
    steps = tuple(Compute(part, f"{part}(at)") for part in ("year", "month", "weekday"))
    table = prepared(read({"at": moments}), steps)
    np.testing.assert_array_equal(table["year"].values, moments.dt.year)
    np.testing.assert_array_equal(table["month"].values, moments.dt.month)
    assert list(map(table["weekday"].text, range(400))) == list(moments.dt.day_name().fillna(""))


def test_the_order_of_stacked_groups_does_not_change_the_held_out_values():
    data = {"x": range(20), "a": range(100, 120), "b": range(200, 220), "c": range(300, 320)}

    def fitted_values(order):
        study = open_source(data, {"stack": list(order), "x": "x", "holdout": 0.3})
        return sorted(study.problem.design.y)

    assert fitted_values("abc") == fitted_values("cab")


def test_a_malformed_row_does_not_count_towards_the_median():
    table = read(Pasted("x,y\n1,2\n,3\n2,5\n900,4,7\n6,1\n"))
    assert prepared(table, (FillMedian("x"),))["x"].values[1] == 2


@pytest.mark.parametrize("count", [2, 7, 255, 256, 300])
def test_cut_matches_pandas_for_any_number_of_breaks(count):
    x = np.r_[np.random.default_rng(0).integers(-2, 2 * count + 2, 2000) / 2, np.nan]
    step = Compute("z", f"cut(x, c({', '.join(map(str, range(count)))}))")
    column = prepared(read({"x": x}), (step,))["z"]
    expected = pd.cut(x, [-np.inf, *range(count), np.inf], labels=column.stated_order)
    assert column.data.to_list() == [*expected[:-1], None]
    assert [column.text(row) for row in range(len(x))] == [*expected[:-1], ""]
    assert column.gaps == 1


def test_stacking_matches_melt_for_few_and_many_levels():
    random, rows = np.random.default_rng(0), 5000
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["b", "a", "c"])
    frame["g"] = random.choice(["north", "south", None], rows)
    frame["name"] = [f"item {row}" for row in range(rows)]
    table = open_table(frame, {"stack": ["b", "a", "c"]})
    long = frame.melt(["g", "name"], var_name="group", ignore_index=False).sort_index(kind="stable")
    for name in ("g", "name", "group"):
        assert table[name].data.fill_null("").to_list() == long[name].fillna("").tolist()
    assert table["value"].values.tolist() == long.value.tolist()
    assert (table["g"].levels, table["group"].levels) == (("north", "south"), ("b", "a", "c"))


def test_a_computed_break_is_refused_with_the_reason():
    with pytest.raises(InputError, match="A break is a number"):
        prepared(read({"x": [1, 2, 3]}), (Compute("z", "cut(x, mean(x), 15)"),))


def test_a_stacked_category_keeps_its_order_and_its_ambiguity():
    table = read({"g": ["low", "high"], "a": [1, 2], "b": [3, 4]})
    doubt = Ambiguity("Is it text?", ())
    column = replace(table["g"], ambiguity=doubt, stated_order=("low", "high"))
    table = replace(table, columns=(column, *table.columns[1:]))
    column = prepared(table, (Stack((("a", ("a",)), ("b", ("b",)))),))["g"]
    assert column.ambiguity is doubt
    assert column.levels == replace(column, name="copy").levels == ("low", "high")
