"""Rewinding, replaying, saving and reopening give the same run, bit for bit."""

import numpy as np
import pytest

from linreg_gui import InputError
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.playback import back, forward, race, reset, seek
from linreg_gui.study.actions.run_list import select
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.runs import run as run_module
from linreg_gui.study.saved.file import open_study, save_study
from tests.samples import same_bits, study_of


def wander(study, random):
    """Steps one at a time, with random changes of method on the way."""
    seen = [study.state]
    while len(seen) < 150 and not study.ended:
        if random.random() < 0.04:
            alpha = study.run.segments[-1].method.alpha * random.uniform(0.5, 1)
            other = str(random.choice(["minibatch", "adam", "momentum", "gradient"]))
            study = steer(
                study,
                {"alpha": alpha} if random.random() < 0.6 else {"solver": other, "alpha": None},
            )
        study = forward(study)
        seen.append(study.state)
    return study, seen


@pytest.mark.parametrize("model", ["linear", "logistic", "local"])
@pytest.mark.parametrize("solver", SOLVERS)
def test_replay_and_reopening(solver, model, tmp_path, monkeypatch):
    monkeypatch.setattr(run_module, "MAX_CHECKPOINTS", 8)
    random = np.random.default_rng(list(f"{solver}{model}".encode()))
    start = study_of(model, solver=solver, standardize=False, start="random", seed=5)
    study, seen = wander(start, random)
    assert len(seen) < 100 or len(study.run.checkpoints) < len(seen)
    save_study(study, tmp_path / "run.linreg")
    reopened = open_study(tmp_path / "run.linreg")
    for each in (study, reopened):
        assert same_bits(tuple(each.run.states()), tuple(seen))
        for at in random.integers(0, len(seen), 5):
            assert same_bits(seek(each, at).state, seen[at])
    assert reopened.result.to_dict() == study.result.to_dict()
    assert same_bits(forward(reopened, 9).state, forward(study, 9).state)


def test_a_change_applies_from_the_step_on_show_and_is_marked():
    study = forward(study_of(), 5)
    changed = forward(steer(study, {"alpha": 0.01}))
    assert changed.step == 6
    assert np.array_equal(changed.state.theta, study.state.theta - 0.01 * study.state.gradient)
    assert changed.run.changes == [(5, "α = 0.01")]
    assert not changed.others


def test_the_state_before_a_new_solvers_first_step_has_none_of_the_old_ones_memory():
    study = forward(steer(forward(study_of(solver="adam"), 3), {"solver": "conjugate"}))
    method = study.run.used.method
    again = method.direction(study.problem.objective, method, study.before)
    assert np.array_equal(again[0], study.state.direction)


def test_a_change_that_is_taken_back_leaves_no_mark():
    study = forward(study_of(), 5)
    assert not steer(steer(study, {"alpha": 0.01}), {"alpha": None}).run.changes


def test_a_change_in_the_past_branches_and_keeps_the_old_run():
    study = forward(study_of(), 20)
    trace = study.run.trace.rows.copy()
    branch = forward(steer(seek(study, 8), {"solver": "lbfgs"}), 3)
    assert branch.others == (study.run,)
    assert (branch.step, branch.run.number) == (11, 2)
    assert np.array_equal(study.run.trace.rows, trace)
    assert np.array_equal(branch.run.trace.rows[:9], trace[:9])
    assert select(branch, 1).settings.solver == "gradient"
    assert seek(branch, 3).settings.solver == "gradient"


def test_stepping_back_and_on_walks_the_same_steps():
    study = forward(study_of(), 7)
    assert forward(back(back(study)), 2).state is study.state


@pytest.mark.parametrize(
    "changes", [{"ridge": 5}, {"standardize": False}, {"degree": 2}, {"x": ("a", "b", "w")}]
)
def test_a_new_objective_starts_from_the_present_coefficients(changes):
    study = forward(study_of(), 7)
    changed = steer(study, changes)
    before, after = (
        dict(zip(s.problem.names, s.result.raw, strict=True)) for s in (study, changed)
    )
    assert changed.step == 0
    assert after == pytest.approx(dict.fromkeys(after, 0) | before)


def test_a_suggested_alpha_follows_the_objective_and_a_typed_one_stays():
    def alphas(study):
        return [
            each.run.segments[0].method.alpha for each in (study, steer(study, {"loss": "sum"}))
        ]

    mean, summed = alphas(study_of())
    assert summed == pytest.approx(mean / 120, rel=0.05)
    assert alphas(study_of(alpha=0.003)) == [0.003, 0.003]


def test_reset_uses_the_present_settings():
    study = reset(forward(steer(forward(study_of(), 5), {"alpha": 0.01}), 5))
    assert (study.step, study.settings.alpha, study.run.changes) == (0, 0.01, [])
    assert study.others[0].head.iteration == 10


def test_racers_step_together_until_the_last_has_finished():
    study = race(study_of(), ["newton", "gradient", "adam"])
    assert [run.head.iteration for run in forward(study, 10).runs] == [1, 10, 10]
    while not study.ended:
        study = forward(study, 50)
    assert {run.head.status for run in study.runs} == {"converged"}


def test_a_long_run_keeps_few_checkpoints():
    run = study_of(standardize=False, max_iter=60_000).run.completed()
    assert run.trace.length == 60_001
    assert len(run.checkpoints) <= run_module.MAX_CHECKPOINTS + 3
    assert run.at(43_211).excess == run.trace["excess"][43_211]


SERIES = {"x": np.arange(30.0), "y": np.sin(np.arange(30)) + 2, "sd": np.linspace(1, 2, 30)}


def test_a_report_setting_that_the_model_does_not_take_is_refused():
    """Or it would reach the next run, and the saved study would not open."""
    study = open_source(SERIES, {"model": "local", "x": ["x"], "y": "y"}, watch=True)
    with pytest.raises(InputError, match="takes no “newey_west”"):
        steer(study, {"newey_west": "auto"})


@pytest.mark.parametrize("earlier", [{"model": "local"}, {"sigma": "sd"}])
def test_a_hidden_run_returns_without_the_standard_errors_that_do_not_suit_it(earlier, tmp_path):
    first = forward(open_source(SERIES, {"x": ["x"], "y": "y"} | earlier, watch=True))
    later = steer(first, {"model": "linear", "newey_west": 2, "level": 0.9})
    again = select(later, first.run.number)
    assert again.run.number == first.run.number
    assert again.settings == first.settings.changed({"level": 0.9})
    save_study(steer(again, {"start": "ones"}), tmp_path / "study.linreg")
    assert open_study(tmp_path / "study.linreg").settings.newey_west is None
