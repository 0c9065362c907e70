"""Steps learn nothing from held-out rows. The expected values come from numpy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linreg_gui import InputError, fit
from linreg_gui.data.read import Pasted, read
from linreg_gui.preparation.computing import Compute
from linreg_gui.preparation.levels import Relevel
from linreg_gui.preparation.missing import FillMedian
from linreg_gui.preparation.stacking import Stack
from linreg_gui.study.actions.kept_fits import keep_fit
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.preparing import add_step
from linreg_gui.study.actions.reloading import reloaded
from linreg_gui.study.actions.revising import change_settings, edit, exclude, undo
from tests.preparation.test_steps import estimates, script_of
from tests.study.comparing import reopened

ROWS = 60
LATE = np.arange(ROWS) >= 45


def drifting():
    """The late rows have much larger values of x. Some values of x and of y are missing."""
    random = np.random.default_rng(3)
    x = random.normal(10, 2, ROWS) + 30 * LATE
    y = 0.5 * x + random.normal(size=ROWS)
    x[::7], y[5] = np.nan, np.nan
    return pd.DataFrame({"t": np.arange(ROWS), "x": x, "y": y})


def with_steps(data, options, *steps):
    study = open_source(data, options)
    for step in steps:
        study = add_step(study, step).study
    return study


@pytest.mark.parametrize("holdout", ["t >= 45", 0.25, "z > 1"])
def test_the_fit_its_score_and_its_exports_match_a_pipeline(holdout, tmp_path):
    data, steps = drifting(), {"fill_median": True, "columns": {"z": "scale(x)"}}
    result = fit(data, y="y", x="z", holdout=holdout, **steps)
    filled = data.x.fillna(data.x.median())
    held = LATE if holdout == "t >= 45" else (filled - filled.mean()) / filled.std() > 1
    if holdout == 0.25:  # the steps do not change the random choice
        rows = open_source(data, {"y": "y", "x": "t", "holdout": 0.25}).problem.held_out.rows
        held = np.isin(data.t, rows)
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    steps.fit(data[["x"]][~held])
    z, used = steps.transform(data[["x"]]) * (1 - 1 / sum(~held)) ** 0.5, ~held & data.y.notna()
    line = LinearRegression().fit(z[used], data.y[used])
    expected = line.predict(z)

    assert estimates(result) == pytest.approx([line.intercept_, *line.coef_])
    error = np.mean((data.y - expected)[held] ** 2) ** 0.5
    assert result.statistics["holdout_error"] == pytest.approx(error)
    assert result.predict(data[["x"]])["value"] == pytest.approx(expected)
    assert script_of(result, tmp_path)(data) == pytest.approx(expected)
    result.save(tmp_path / "a.linreg")
    assert fit(tmp_path / "a.linreg").predict(data[["x"]])["value"] == pytest.approx(expected)
    text = " ".join(str(result).split())
    assert f"median {data.x[~held].median():.5g}" in text
    assert "Its estimates do not use the held-out rows." in text


@pytest.mark.parametrize("holdout", ["t >= 45", 0.25])
@pytest.mark.parametrize("expression", ["x - mean(x)", "x / sd(x)", "scale(x)", "cut(x, 3)"])
def test_the_values_in_held_out_rows_change_no_coefficient(expression, holdout):
    options = {"y": "y", "x": "z", "holdout": holdout, "fill_median": "x"}
    options["columns"] = {"z": expression}
    data = drifting()
    held = open_source(data, options).problem.design.selection.held_out
    changed = data.assign(x=data.x.mask(data.t.isin(held), -500.0))
    assert fit(changed, **options).coefficients == fit(data, **options).coefficients


def test_the_rows_stay_held_out_when_the_new_estimates_change_the_usable_rows():
    data = drifting().dropna(ignore_index=True)
    options = {"y": "y", "x": "x", "holdout": 0.4, "where": "c > 0"}
    for seed in range(8):
        study = open_source(data, options | {"seed": seed, "columns": {"c": "x - mean(x) + 8"}})
        design, learnt_from = study.problem.design, ~data.index.isin(study.table.held_out)
        centred = data.x - data.x[learnt_from].mean() + 8
        assert study.table["c"].values == pytest.approx(centred)
        assert design.rows.tolist() == np.flatnonzero(learnt_from & (centred > 0)).tolist()
        assert not learnt_from[design.held_out.rows].any()


def test_a_study_learns_again_when_the_held_out_rows_change(tmp_path):
    data = drifting()
    study = with_steps(data, {"y": "y", "x": "x"}, FillMedian())
    study = keep_fit(change_settings(study, {"holdout": "t >= 45"}))
    assert study.table["x"].values[0] == data.x[~LATE].median()
    assert np.isnan(study.table["y"].values[5])
    assert change_settings(study, {"ridge": 1.0}).table is study.table
    study = reopened(change_settings(study, {"holdout": None}), tmp_path)
    assert study.table["x"].values[0] == data.x.median()
    kept = study.kept_fits[0].answer.problem.design
    assert kept.values["x"][0] == data.x[~LATE].median()


def test_later_steps_follow_intervals_whose_breaks_move():
    data = {"x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 20], "y": [1, 2, 1, 2, 3, 7, 8, 6, 9, 9]}
    names = Relevel("band", (("≤ 10", "low"),), ("> 10", "low"))
    steps = Compute("band", "cut(x, 2)"), Compute("big", "band == '> 10'"), names
    study = with_steps(data, {"y": "y", "x": "x"}, *steps)
    study = change_settings(study, {"holdout": "x == 20", "x": ["band"]})
    assert study.table["band"].levels == ("> 4", "low")
    assert study.table["big"].values.tolist() == [0] * 5 + [1] * 5
    assert study.problem.best_raw == pytest.approx([7.5, 1.8 - 7.5])
    assert [each.step for each in study.table.learnt] == list(steps)


@pytest.mark.parametrize("holdout", ["x == 20", 0.1])
def test_a_condition_and_a_formula_follow_an_interval_whose_break_moves(holdout):
    data = {"x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 20], "y": [1, 2, 1, 2, 3, 7, 8, 6, 9, 9]}
    options = {"y": "y", "x": "x", "holdout": holdout}
    seeds = (
        n
        for n in range(99)
        if 9 not in open_source(data, options | {"seed": n}).problem.design.rows
    )
    options = {"holdout": holdout, "seed": next(seeds), "columns": {"band": "cut(x, 2)"}}
    result = fit(data, formula="y ~ I(band == '> 10')", **options)
    assert estimates(result) == pytest.approx([1.8, 7.5 - 1.8])
    result = fit(data, formula="y ~ x", where="band == '> 10' or x < 10", **options)
    assert estimates(result) == pytest.approx(np.polyfit(data["x"][:9], data["y"][:9], 1)[::-1])


def banded(**options):
    """Holding out the last row moves the break of `a` from 10 to 4, and that of `b` to 8."""
    data = {"x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 20], "u": [0, 16, 3, 15, 9, 6, 11, 1, 12, 20]}
    columns = {"a": "cut(x, 2)", "b": "cut(u, 2)"} | options.pop("columns")
    options |= {"y": "u", "x": "x", "holdout": "x == 20", "columns": columns}
    return open_source(data, options), np.array(data["x"]), np.array(data["u"])


def test_intervals_of_the_same_name_each_follow_their_own_break():
    study, x, u = banded(columns={"k": "(a == '> 10') + 2 * (b == '> 10')"})
    assert study.table["k"].values.tolist() == ((x > 4) + 2 * (u > 8)).tolist()


@pytest.mark.parametrize("condition", ["u > 10", "a == '> 10'"])
def test_a_text_that_only_looks_like_an_interval_keeps_its_meaning(condition):
    columns = {"c": f"ifelse({condition}, '> 10', '> 4')", "k": "c == '> 10'"}
    study, x, u = banded(columns=columns, where="c != '> 10' or x == 20")
    high = u > 10 if condition == "u > 10" else x > 4
    assert study.table["k"].values.tolist() == high.tolist()
    assert study.problem.design.rows.tolist() == np.flatnonzero(~high).tolist()


def test_a_copy_of_an_interval_follows_its_break():
    study, x, u = banded(columns={"c": "ifelse(u > 1, a, 'none')", "k": "c == '> 10'"})
    assert study.table["k"].values.tolist() == ((u > 1) & (x > 4)).tolist()


def test_a_step_before_stacking_leaves_out_the_held_out_cells():
    data = {"dose": [1, 2, 3, 10], "A": [2, 4, 9, 50], "B": [1, 3, 8, 70]}
    steps = Compute("d", "mean(dose)"), Compute("a", "mean(A)"), Compute("b", "mean(B)")
    stack = Stack((("A", ("A",)), ("B", ("B",))))
    study = with_steps(data, {"y": "A", "x": "dose"}, *steps, stack)
    table = change_settings(study, {"holdout": "dose == 10 or value == 9"}).table
    assert [table[name].values[0] for name in "dab"] == [2, 3, 4]


def test_a_step_that_needs_the_held_out_rows_says_so():
    data = {"x": [1, 1, 1, 1, 2], "w": [1, 3, 2, 5, 4], "y": [2, 5, 3, 8, 9]}
    with pytest.raises(InputError, match=r"Without the held-out rows.*x is constant"):
        fit(data, y="y", x="w", columns={"z": "scale(x)"}, holdout="x == 2")


@pytest.mark.parametrize("holdout", ["t >= 45", 0.25])
def test_edits_exclusions_and_reloads_keep_held_out_rows_out_of_the_estimates(holdout, tmp_path):
    def check(study, x):
        design = study.problem.design
        held = np.isin(np.arange(len(x)), design.selection.held_out)
        if isinstance(holdout, str):  # an excluded row that meets the condition is held out too
            held = np.arange(len(x)) >= 45
        filled = x.fillna(x[~held].median())
        assert design.values["z"] == pytest.approx((filled - filled[~held].mean())[design.rows])
        assert reopened(study, tmp_path).problem.best_raw == pytest.approx(study.problem.best_raw)
        return study

    data, steps = drifting(), {"fill_median": "x", "columns": {"z": "x - mean(x)"}}
    first = check(open_source(data, {"y": "y", "x": "z", "holdout": holdout, **steps}), data.x)
    fitted, held = first.problem.design.rows[3], first.problem.held_out.rows[0]
    x = data.x.mask(data.t == fitted, 70.0).mask(data.t == held, -900.0)
    study = check(edit(keep_fit(first), {(fitted, 1): 70.0, (held, 1): -900.0}), x)
    check(undo(check(exclude(study, np.array([fitted, held])), x)), x)
    longer = pd.concat([data, data.assign(t=data.t + ROWS, x=data.x * 2)], ignore_index=True)
    study = check(reloaded(keep_fit(first), read(longer), {}).study, longer.x)
    kept = reopened(study, tmp_path).kept_fits[0].answer.problem
    assert kept.best_raw == pytest.approx(first.problem.best_raw)


def test_another_seed_gives_other_estimates():
    data = drifting().dropna(ignore_index=True)
    study = with_steps(data, {"y": "y", "x": "x", "holdout": 0.4}, Compute("m", "mean(x)"))
    for seed in (1, 2):
        study = change_settings(study, {"seed": seed})
        rows = open_source(data, {"y": "y", "x": "x", "holdout": 0.4, "seed": seed}).problem.design
        assert study.table["m"].values[0] == pytest.approx(data.x[rows.rows].mean())


def test_a_former_target_is_filled_again():
    data = drifting()
    study = with_steps(data, {"y": "y", "x": "x", "holdout": "t >= 45"}, FillMedian())
    study = change_settings(study, {"y": "t", "x": ["y"]})
    assert study.table["y"].values[5] == data.y[~LATE].median()


def test_a_held_out_cell_is_followed_through_steps_before_stacking():
    data = {"dose": [1, 2, 3, 4], "A": [2, 4, 9, 50], "B": [1, 3, 8, 70]}
    steps = Compute("d", "2 * A"), Compute("m", "mean(d)"), Compute("C", "dose - mean(dose)")
    stack = Stack((("A", ("A",)), ("B", ("B",)), ("C", ("C",))))
    study = with_steps(data, {"y": "A", "x": "dose"}, *steps, stack)
    table = change_settings(study, {"holdout": "value == 50 or (group == 'C' and dose == 1)"}).table
    assert (table["m"].values[0], table["value"].values[2]) == (10, 1 - 3)


def test_the_median_leaves_out_both_malformed_and_held_out_rows():
    text = Pasted("x,y\n1,2\n,3\n2,5\n900,4,7\n6,1\n50,9\n")
    study = with_steps(text, {"y": "y", "x": "x", "holdout": "y == 9"}, FillMedian("x"))
    assert study.table["x"].values[1] == 2


def test_a_held_out_row_that_the_fit_cannot_use_is_not_scored():
    data = drifting().dropna(ignore_index=True)
    options = {"y": "y", "x": "z", "holdout": "t >= 45", "where": "t < 55"}
    design = open_source(data, options | {"columns": {"z": "scale(x)"}}).problem.design
    assert design.selection.held_out.tolist() == np.flatnonzero(data.t.between(45, 54)).tolist()
