import numpy as np
import pytest
from pytest import approx

from linreg_gui import InputError
from linreg_gui.data.read import read
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.playback import forward, race
from linreg_gui.study.actions.reloading import reloaded
from linreg_gui.study.actions.revising import edit, exclude, redo, restore, undo
from linreg_gui.study.actions.steering import steer
from tests.samples import HOUSES, study_of


def line(area, price):
    return approx(np.polyfit(area, price, 1)[::-1])


def test_edits_and_exclusions_move_the_fit_and_can_be_undone():
    area, price = HOUSES.values()
    study = open_source(HOUSES, {})
    edited = edit(study, {(0, 1): 500.0})
    excluded = exclude(edited, np.array([4]))
    assert edited.problem.best_raw == line(area, [500, *price[1:]])
    assert excluded.problem.best_raw == line(area[:4], [500, *price[1:4]])
    assert restore(excluded).problem.best_raw == approx(edited.problem.best_raw)
    assert undo(undo(excluded)).problem.best_raw == line(area, price)
    assert redo(redo(undo(undo(excluded)))).revision == excluded.revision
    assert any("“price” on line 1 from 400 to 500" in note for note in excluded.result.notes)
    assert study.table["price"].values[0] == 400


def test_a_drag_is_undone_as_one():
    study = edit(edit(open_source(HOUSES, {}), {(0, 1): 1.0}), {(0, 1): 2.0}, merge=True)
    assert not undo(study).edits


def test_excluding_too_much_is_refused():
    with pytest.raises(InputError, match="Too few rows"):
        exclude(open_source(HOUSES, {}), np.arange(4))


def test_reloading_keeps_settings_and_only_those_exclusions_that_still_fit():
    study = open_source(HOUSES, {"solver": "adam", "ridge": 2, "exclude": [1, 2]})
    changed = read({"area": HOUSES["area"], "price": [400, 1, 369, 232, 540]})
    settings = reloaded(study, changed, {}).study.settings
    assert (settings.solver, settings.ridge, settings.exclude) == ("adam", 2, (1,))
    assert reloaded(study, read({"u": [1, 2, 3], "v": [2, 1, 4]}), {}).study.settings.y == "v"


def test_choosing_a_predictor_as_the_target_or_a_local_model_alters_what_it_must():
    assert steer(open_source(HOUSES, {}), {"y": "area"}).settings.x == ("price",)
    settings = steer(study_of(x=["a", "group"], degree=2, ridge=1), {"model": "local"}).settings
    assert (settings.x, settings.degree, settings.ridge) == (("a",), 1, 0)


def test_a_comparison_returns_when_its_data_does():
    study = forward(race(study_of(), ["adam", "lbfgs", "momentum"]), 3)
    changed = steer(exclude(study, np.array([0])), {"x": "a"})
    assert not changed.others
    back = undo(steer(changed, {"x": ("a", "b")}))
    assert [run.checkpoints for run in back.runs] == [run.checkpoints for run in study.runs]
    assert (back.run.number, back.step, len(back.playing_runs)) == (study.run.number, 3, 3)


def test_a_learning_rate_that_is_given_with_a_new_solver_is_used():
    study = steer(study_of(), {"alpha": 0.5})
    assert steer(study, {"solver": "newton", "alpha": 0.5}).settings.alpha == 0.5
