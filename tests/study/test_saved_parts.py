"""Parts of a saved study that are needed only after a later action."""

import numpy as np
import pytest
from pytest import approx

from linreg_gui import InputError
from linreg_gui.data.read import Pasted, read
from linreg_gui.study.actions.kept_fits import keep_fit
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.playback import forward
from linreg_gui.study.actions.reloading import reloaded
from linreg_gui.study.actions.run_list import rename
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.actions.typed_table import delete_rows, new_table, type_block
from tests.study.comparing import reopened

RANDOM = np.random.default_rng(0)
DATA = {name: RANDOM.normal(size=20) for name in ("first", "x", "y", "z")}
OTHER = read({"x": [1, 2, 3, 5, 8, 9, 11, 12], "y": [2, 1, 5, 4, 7, 9, 8, 13]})


def test_a_kept_fit_holds_out_the_same_rows_without_the_columns_that_ranked_them(tmp_path):
    study = keep_fit(open_source(DATA, {"y": "y", "x": "x", "holdout": 0.3}))
    rows = study.problem.design.rows
    kept = reopened(reloaded(study, OTHER, {}).study, tmp_path).kept_fits[0]
    assert list(kept.data.source.by_name) == ["x", "y"]
    assert kept.answer.raw == approx(np.polyfit(DATA["x"][rows], DATA["y"][rows], 1)[::-1])


def test_a_kept_fit_keeps_stacked_columns_that_only_repeat_its_rows(tmp_path):
    study = open_source(DATA, {"y": "y", "x": "x", "stack": ["first", "z"]})
    kept = reopened(reloaded(keep_fit(study), OTHER, {}).study, tmp_path).kept_fits[0]
    assert len(kept.answer.problem.design) == 40


def test_a_hidden_run_keeps_the_columns_of_the_present_report(tmp_path):
    study = forward(open_source(DATA, {"y": "y", "x": "x", "solver": "gradient"}), 3)
    study = steer(
        reloaded(study, read(DATA | {"y": DATA["y"] + 1}), {}).study, {"against": "y ~ x + z"}
    )
    (run,) = reopened(study, tmp_path).hidden_runs
    assert list(run.data.source.by_name) == ["x", "y", "z"]


def test_an_ambiguous_column_is_still_refused_and_notes_keep_their_fixes(tmp_path):
    text = "x;y;amount;g\n1;2;1,234;north\n2;3;2,345;North\n3;7;3,456;north\n4;6;1,111;south"
    study = reopened(open_source(Pasted(text), {"y": "y", "x": "x"}), tmp_path)
    assert [fix.changes for note in study.source.notes for fix in note.fixes] == [
        {"spellings": "keep"}
    ]
    with pytest.raises(InputError, match="could be") as caught:
        steer(study, {"x": "amount"})
    assert [fix.changes for fix in caught.value.fixes] == [{"decimal": "."}, {"decimal": ","}]


def test_a_new_run_of_a_reopened_table_with_no_fit_has_a_number_of_its_own(tmp_path):
    points = [["1", "3"], ["2", "5"], ["3", "8"]]
    study = type_block(new_table(), 0, 0, points)
    study = reopened(delete_rows(rename(study, study.run.number, "mine"), range(3)), tmp_path)
    study = reopened(type_block(study, 0, 0, points), tmp_path)
    assert sorted(run.number for run in (*study.runs, *study.hidden_runs)) == [1, 2]
