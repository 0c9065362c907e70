"""Steps in a study: edits, exclusions, Undo, reloading, and the same analysis on a new file."""

from dataclasses import replace

import numpy as np
import pytest

from linreg_gui import InputError
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import read
from linreg_gui.preparation.computing import Compute
from linreg_gui.preparation.levels import Relevel
from linreg_gui.preparation.missing import FillMedian, MissingAsLevel
from linreg_gui.preparation.stacking import Stack
from linreg_gui.study.actions.kept_fits import keep_fit, return_to_fit
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.predicting import open_rows_to_predict, predicted_rows, rows_for_model
from linreg_gui.study.actions.preparing import add_step, change_step, dependants
from linreg_gui.study.actions.reloading import reloaded
from linreg_gui.study.actions.repeating import MissingColumns, read_like, same_analysis
from linreg_gui.study.actions.revising import (
    change_settings,
    exclude,
    redo,
    set_to_predict,
    type_cells,
    undo,
)
from linreg_gui.study.actions.typed_table import name_column, new_table, type_block
from linreg_gui.study.lesson import Lesson, LessonStep
from linreg_gui.study.results.new_rows import typed_table
from linreg_gui.study.settings.figure_style import FigureStyle
from tests.preparation.test_steps import PEOPLE, STEPS, THETA, by_hand
from tests.study.comparing import reopened

WIDE = {"dose": [1, 2, 3, 4], "A1": [11, 21, 31, 41], "A2": [12, 22, 32, 42], "B": [13, 23, 33, 44]}
STACK = Stack((("A", ("A1", "A2")), ("B", ("B",))))


def stacked():
    return add_step(open_source(WIDE, {"y": "B", "x": "dose"}), STACK).study


def excluded(study, name="value"):
    return sorted(study.table[name].values[study.problem.design.excluded])


def test_edits_and_exclusions_keep_their_rows_through_stacking():
    study = exclude(type_cells(open_source(WIDE, {"x": "dose"}), {(0, 2): "99"}), np.array([1]))
    study, lost = add_step(study, STACK)
    assert (study.settings.y, lost) == ("value", "")
    assert (excluded(study), study.table["value"].values[1]) == ([21, 22, 23], 99)
    assert list(study.data.edits_in(study.table)) == [(1, 2)]

    study = exclude(type_cells(study, {(8, 2): "77", (11, 0): "5"}), np.array([9]))
    assert study.edits == {(0, 2): 99, (2, 3): 77, (3, 0): 5}
    assert study.table["dose"].values[-3:].tolist() == [5, 5, 5]

    study = change_step(study, 0, Stack((("B", ("B",)), ("A", ("A1",))))).study
    assert excluded(study) == [21, 23, 41]
    assert "1 excluded value" in dependants(study, 0)
    after, lost = change_step(study, 0, None)
    assert (excluded(after, "B"), after.table["B"].values[2]) == ([23], 77)
    assert "1 exclusion could not be kept" in lost
    assert excluded(undo(after)) == [21, 23, 41]
    assert redo(undo(after)).preparation == ()


def test_a_reload_runs_the_steps_again_and_follows_renamed_columns():
    study = add_step(exclude(stacked(), np.array([4])), Compute("z", "dose - mean(dose)")).study
    study = type_cells(study, {(0, 2): "10"})
    turned = {n.replace("A", "a_"): [50, *values[::-1]] for n, values in WIDE.items()}
    after, lost = reloaded(study, read(turned), {}, {"A1": "a_1", "A2": "a_2"})
    assert (excluded(after), lost) == ([22], "")
    assert after.table["value"].values[-3:].tolist() == [10, 12, 13]
    assert after.table["z"].values[0] == 50 - 12

    del turned["dose"]
    after, lost = reloaded(study, read(turned), {}, {"A1": "a_1"})
    assert [step.reads for step in after.preparation] == [("a_1", "B")]
    assert "“z = dose - mean(dose)”" in lost


def test_computed_cells_and_groups_cannot_be_edited():
    study = add_step(stacked(), Compute("z", "2 * dose")).study
    for column in (1, 3):
        with pytest.raises(InputError, match="cannot be edited"):
            type_cells(study, {(0, column): "1"})
    assert type_cells(study, {(0, 0): "7"}).table["z"].values[0] == 14


def test_renaming_a_computed_column_renames_it_everywhere():
    columns = {"p": "log(m)", "log": "p + 1", "q": "log(log)"}
    study = open_source(PEOPLE, {"formula": "y ~ p + I(q^2)", "where": "p>0", "columns": columns})
    assert dependants(study, 0)[:2] == ["the step “log = p + 1”", "the step “q = log(log)”"]
    study = change_step(study, 0, Compute("log m", "log(m)")).study
    study = change_step(study, 1, Compute("r", "`log m` + 1")).study
    assert (study.settings.formula, study.settings.where) == ("y ~ `log m` + I(q^2)", "`log m`>0")
    assert study.preparation[2].expression == "log(r)"
    after = change_step(study, 1, None).study
    assert (len(after.preparation), after.settings.x) == (1, ("log m",))


def test_swapped_levels_keep_the_baseline_and_typed_cells_meaning_what_they_show():
    study = open_source(PEOPLE, {"y": "y", "x": "size", "baseline": {"size": "S"}})
    study = add_step(study, Relevel("size", (("S", "L"), ("L", "S")))).study
    assert study.settings.baseline == {"size": "L"}
    assert type_cells(study, {(1, 2): "S"}).table["size"].text(1) == "S"
    assert typed_table(study.problem.design, [{"size": "S"}])["size"].text(0) == "S"
    study = open_rows_to_predict(study, {"size": ["S"]})
    assert rows_for_model(study.to_predict.table, study.problem.design)["size"].text(0) == "L"
    assert change_step(study, 0, None).study.settings.baseline == {"size": "S"}


def test_conditions_and_formulas_select_the_same_rows_after_levels_are_swapped():
    options = {
        "columns": {"small": "ifelse(size == 's', 1, 0)", "previous": "lag(size)"},
        "formula": "y ~ m + small + I('L' == size):m",
        "where": "size not in ('L') or previous == 'S' or m > 1.7",
    }
    study = open_source(PEOPLE, {"y": "y", "x": "m"})
    for name, text in options.pop("columns").items():
        study = add_step(study, Compute(name, text)).study
    study = change_settings(study, options)
    study = replace(study, lesson=Lesson(steps=(LessonStep("", "", study.settings),)))
    swapped = add_step(study, Relevel("size", (("S", "L"), ("L", "S")))).study
    assert swapped.settings.formula == "y ~ m + small + I('S' == size):m"
    assert swapped.settings.where == "size not in ('S') or previous == 'S' or m > 1.7"
    assert swapped.lesson.steps[0].settings.where == swapped.settings.where
    assert swapped.answer.raw == pytest.approx(study.answer.raw)
    assert list(swapped.problem.design.rows) == list(study.problem.design.rows)


def test_later_steps_follow_a_level_and_a_merge_may_not_change_their_rows():
    study = open_source(PEOPLE, {"y": "y", "x": "size", "rename_levels": {"size": {"S": "small"}}})
    study = add_step(study, Compute("tiny", "size in ('small', 'M')")).study
    study = change_settings(study, {"derive": {"gap": "size[small] - size[M]"}})
    removed = change_step(study, 0, None).study
    assert removed.preparation == (Compute("tiny", "size in ('S', 'M')"),)
    assert removed.settings.derive == {"gap": "size[S] - size[M]"}
    study = change_settings(study, {"derive": {}})
    merged = change_step(study, 0, Relevel("size", (("S", "M"),))).study
    np.testing.assert_equal(merged.table["tiny"].values, study.table["tiny"].values)
    with pytest.raises(InputError, match="would select other rows"):
        change_step(study, 0, Relevel("size", (("S", "L"),)))


def test_a_column_that_becomes_the_target_is_no_longer_filled(tmp_path):
    data = {"a": [1, 2, None, 4, 5, 7], "b": [2, None, None, 5, 4, 9], "g": [None, *"pqpqp"]}
    study = add_step(open_source(data, {"y": "a", "x": "b"}), FillMedian()).study
    study = add_step(study, MissingAsLevel()).study
    assert len(study.problem.design) == 5
    study = change_settings(study, {"y": "b", "x": ["a"]})
    for each in (study, reopened(study, tmp_path)):
        assert list(each.problem.design.y) == [2, 5, 4, 9]
        assert (each.table["a"].text(2), each.table["b"].text(2)) == ("4", "")
    study = change_settings(study, {"y": "g", "model": "logistic", "ridge": 1})
    assert study.problem.design.classes == ("p", "q")


def test_values_that_are_filled_before_stacking_do_not_become_the_target():
    study = open_source(WIDE | {"A1": [11, None, 31, 41]}, {"y": "B", "x": "dose"})
    study = add_step(add_step(study, FillMedian()).study, STACK).study
    assert len(study.problem.design) == 11


def test_typed_rows_are_of_the_files_own_columns():
    study = open_source(PEOPLE, {"formula": "y ~ z + size", **STEPS})
    typed = [{"kg": "80", "m": "1.7", "size": "small"}, {"kg": "", "m": "2", "size": "(missing)"}]
    predicted = study.answer.predict(typed_table(study.problem.design, typed))["value"]
    assert predicted == pytest.approx(by_hand([80, np.nan], [1.7, 2], ["S", None]) @ THETA)


def predictions(study):
    return [
        row["value"]
        for row in predicted_rows(study.answer, study.to_predict).to_dict()["predictions"]
    ]


def test_typed_rows_follow_renamed_and_merged_levels():
    study = open_source({"g": [*"aabbcc"], "y": [1, 3, 10, 12, 20, 22]}, {"x": "g"})
    study = set_to_predict(study, rows=({"g": "a"}, {"g": "b"}))
    swapped = add_step(study, Relevel("g", (("a", "b"), ("b", "a")))).study
    assert swapped.to_predict.rows == ({"g": "b"}, {"g": "a"})
    assert predictions(swapped) == pytest.approx([2, 11])
    merged = change_step(swapped, 0, Relevel("g", (("b", "high"), ("c", "high")))).study
    assert predictions(merged) == pytest.approx([2, 16])
    assert undo(merged).to_predict == swapped.to_predict
    assert change_step(swapped, 0, None).study.to_predict == study.to_predict


def test_typed_rows_follow_a_renamed_column():
    study = type_block(new_table(), 0, 0, [["1", "3"], ["2", "5"], ["3", "7"]])
    study = set_to_predict(study, rows=({"x": "10"},))
    assert predictions(name_column(study, 0, "dose")) == pytest.approx([21])
    study = set_to_predict(open_source({"x": [1, 2, 3], "y": [3, 5, 7]}, {}), rows=({"x": "10"},))
    again = read({"dose": [1, 2, 3], "y": [3, 5, 7]})
    assert predictions(reloaded(study, again, {}, {"x": "dose"}).study) == pytest.approx([21])


def test_a_start_follows_a_renamed_level():
    study = open_source(PEOPLE, {"y": "y", "x": "size", "start": {"size[S]": 4}})
    study = add_step(study, Relevel("size", (("S", "small"),))).study
    assert study.settings.start == {"size[small]": 4}


def test_a_kept_model_keeps_its_steps_and_only_its_own_columns(tmp_path):
    data = PEOPLE | {"secret": range(12)}
    study = open_source(data, {"y": "y", "x": "z", "columns": {"z": "kg / m", "s": "secret + 1"}})
    study = keep_fit(add_step(study, FillMedian("kg")).study)
    expected = study.answer.coefficients
    study = reopened(reloaded(change_step(study, 0, None).study, read(PEOPLE), {}).study, tmp_path)
    assert list(study.kept_fits[0].data.source.by_name) == ["kg", "m", "y"]
    assert return_to_fit(study, 0).answer.coefficients == expected


def test_the_same_analysis_leaves_the_old_data_behind():
    study = keep_fit(exclude(type_cells(stacked(), {(0, 2): "0"}), np.array([4])))
    study = replace(study, figures={"fit": FigureStyle(width=9)})
    other = {"conc": [1, 2, 3], "A1": [3, 5, 7], "A2": [3, 5, 7], "B": [3, 5, 7]}
    with pytest.raises(MissingColumns) as caught:
        same_analysis(study, read(other))
    assert caught.value.guesses == {"dose": "conc"}
    after = same_analysis(study, read(other), {"dose": "conc"})
    assert after.answer.raw == pytest.approx([1, 2])
    assert (after.figures, after.preparation) == (study.figures, study.preparation)
    assert not (after.edits or after.settings.exclude or after.kept_fits or after.undo_stack)


def test_a_new_file_is_read_with_the_same_kinds_and_codes(tmp_path):
    (old := tmp_path / "a.csv").write_text("g,y\n1,2\nx,3\nz,5\nx,4\nx,-9\n")
    (new := tmp_path / "b.csv").write_text("g;y\n1;2\n2;3\n3;5\n2;-9\n")
    table = read_like(open_source(old, {"x": "g", "missing": "-9"}), new, ReadOptions())
    assert (table["g"].kind, table["y"].text(3)) == ("text", "")
