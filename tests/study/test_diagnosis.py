"""Each failure is named, and each fix that is offered helps."""

import pytest

from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.playback import apply_fix, finish, forward, seek
from linreg_gui.study.actions.steering import steer
from tests.samples import HOUSES, RAW, study_of

FAILURES = {
    "diverged": lambda: open_source(
        HOUSES, {**RAW, "start": "zeros", "alpha": 0.1, "max_iter": 300}
    ),
    "crawling": lambda: open_source(HOUSES, {**RAW, "alpha": 1e-8, "max_iter": 300}),
    "bouncing": lambda: study_of(solver="stochastic", alpha=0.1, max_iter=3000),
    "overshooting": lambda: study_of("logistic", solver="newton", start=(-80, 2, 0)),
}


@pytest.mark.parametrize("kind", FAILURES)
def test_a_failure_is_named_and_every_fix_helps(kind):
    study = finish(FAILURES[kind]())
    found = study.result.diagnosis
    assert found.kind == kind
    assert "nan" not in found.message.lower()
    assert found.fixes
    for fix in found.fixes:
        mended = finish(apply_fix(study, fix, found.rewind))
        assert mended.result.loss < study.result.loss, fix.label


def test_the_learning_rate_of_a_fix_is_not_forced_on_the_next_solver():
    study = finish(open_source(HOUSES, {"solver": "gradient", "alpha": 3}))
    found = study.result.diagnosis
    assert found.fixes[0].label == "Use α = 0.25"
    mended = finish(apply_fix(study, found.fixes[0], found.rewind))
    assert (mended.result.converged, mended.run.used.resolved.alpha) == (True, 0.25)
    newton = finish(steer(seek(mended, 0), {"solver": "newton"}))
    assert (newton.result.converged, newton.step) == (True, 1)  # as on any quadratic loss


def test_the_estimate_of_steps_left_is_about_right():
    needed = finish(study_of(alpha=0.004, max_iter=100_000)).step - 2000
    message = finish(study_of(alpha=0.004, max_iter=2000)).result.diagnosis.message
    told = int(message.split("about ")[1].split()[0].replace(",", ""))
    assert told == pytest.approx(needed, rel=0.2)


def test_a_round_bowl_is_explained_and_raw_units_are_offered():
    study = forward(open_source(HOUSES, {"solver": "gradient"}), 2)
    study = finish(steer(study, {"search": "bisection"}))
    found = study.result.diagnosis
    assert (study.step, found.kind) == (3, "round")
    raw = finish(apply_fix(study, found.fixes[0], found.rewind))
    assert (raw.settings.search, raw.settings.standardize, raw.step > 1) == (
        "bisection",
        False,
        True,
    )


def test_a_healthy_run_has_no_diagnosis():
    assert finish(study_of()).result.diagnosis is None
