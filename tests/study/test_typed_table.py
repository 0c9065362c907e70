"""Typing a table cell by cell, and fitting chosen columns."""

import pytest

from linreg_gui import InputError
from linreg_gui.study.actions import run_list, typed_table
from linreg_gui.study.actions.fit_columns import fit_columns
from linreg_gui.study.actions.revising import exclude
from linreg_gui.study.actions.teaching import take_step
from linreg_gui.study.lesson import LessonStep
from tests.study.comparing import reopened


def typed(*rows, study=None):
    study = study or typed_table.new_table()
    for row in rows:
        study = typed_table.type_block(study, len(study.table), 0, [row.split("|")])
    return study


@pytest.mark.parametrize(
    ("texts", "values"),
    [("5% 6% 7%", [5, 6, 7]), ("true false true", [1, 0, 1]), ("1,5 2.25 3,5", [1.5, 2.25, 3.5])],
)
def test_cells_typed_one_by_one_are_read_alike_even_after_saving(texts, values, tmp_path):
    first, *others = texts.split()
    study = typed(*others, study=reopened(typed(first), tmp_path))
    assert study.table["x"].values.tolist() == values


def test_an_ambiguous_cell_is_refused():
    with pytest.raises(InputError, match=r"could be 1500 or 1\.5"):
        typed("2", "1,500")


def test_an_excluded_row_stays_excluded_as_rows_come_and_go():
    study = exclude(typed("1|2", "2|5", "3|60", "4|9"), [2])
    study = typed_table.delete_rows(typed_table.insert_row(study, 0), {1, 2})
    assert [study.table["y"].text(number - 1) for number in study.settings.exclude] == ["60"]
    assert typed_table.delete_rows(study, {0, 1, 2}).unfitted.reason == "The table is empty."


@pytest.mark.parametrize(
    ("targets", "model"),
    [("123132", "linear"), ("010011", "logistic"), ("abaabb", "logistic"), ("abcacb", "softmax")],
)
def test_the_model_suits_the_target(targets, model):
    study = typed(*(f"{x}|{y}" for x, y in enumerate(targets)))
    assert fit_columns(study, ["y", "x"]).settings.model == model


def test_another_model_takes_over_when_the_predictor_is_deleted():
    study = typed_table.delete_column(typed("1|2|7", "2|5|3", "3|6|4"), "x")
    assert (study.unfitted, study.settings.y, len(study.settings.x)) == (None, "y", 1)
    alone = typed_table.delete_column(study, study.settings.x[0])
    assert "no numeric column besides “y”" in alone.unfitted.reason


def test_a_named_run_is_kept_when_the_table_can_no_longer_be_fitted():
    study = typed("1|2", "2|5", "3|6")
    study = typed_table.delete_rows(run_list.rename(study, study.run.number, "mine"), {0, 1})
    assert study.unfitted
    assert [run.name for run in study.hidden_runs] == ["mine"]


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("action", ["step", "finish"])
def test_a_lesson_step_runs_nothing_while_there_is_no_fit(action, restart, tmp_path):
    study = typed("1")
    step = LessonStep("", "", study.settings, study.view, action=action, restart=restart)
    assert reopened(take_step(study, step), tmp_path).step == 0
