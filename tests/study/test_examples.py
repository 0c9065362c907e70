"""Each example shows what its text says."""

import numpy as np
import pytest

from linreg_gui.core import assets
from linreg_gui.study.saved.file import open_study
from linreg_gui.study.steering import steer, with_suggested_ridge
from linreg_gui.study.transport import apply_fix, finish, forward


def played(study):
    while not study.ended:
        study = forward(study, 1000)
    return study


def houses(study):
    study = forward(study, 120)
    assert study.result.statistics["r_squared"] > 0.87
    assert study.result.diagnosis.kind == "crawling"
    study = finish(steer(study, {"alpha": 1e-6}))
    assert (study.result.status, study.step < 150) == ("diverged", True)
    mended = finish(steer(study, {"search": "auto"}))
    assert mended.result.converged
    assert mended.step - study.step < 15


def standardise(study):
    raw, standardised = played(study).runs
    assert raw.head.status == standardised.head.status == "converged"
    assert raw.head.iteration > 2000 > 100 > standardised.head.iteration


def bounce(study):
    study = forward(study, 400)
    assert study.result.diagnosis.kind == "bouncing"
    settled = forward(steer(study, {"decay": 0.05}), 1000)
    assert settled.run.trace["excess"][-100:].mean() < study.run.trace["excess"][-100:].mean() / 20


def searches(study):
    bisection, armijo, quadratic = (run.head.evaluations for run in forward(study, 10).runs)
    assert bisection > 5 * quadratic > 5 * armijo


def newton(study):
    stepped = forward(study)
    assert stepped.result.loss > study.result.loss
    found = stepped.result.diagnosis
    mended = finish(apply_fix(stepped, found.fixes[0], found.rewind))
    assert mended.result.converged
    assert mended.run.checkpoints[0] is study.state


def lbfgs(study):
    quick, slow = played(study).runs
    assert quick.head.status == slow.head.status == "converged"
    assert quick.head.iteration < 50 < 2000 < slow.head.iteration


def ridge(study):
    before, after = study.result, with_suggested_ridge(study).result
    assert before.raw[1] * before.raw[2] < -100
    assert after.raw[1] == pytest.approx(after.raw[2], rel=0.3)
    assert after.statistics["r_squared"] > before.statistics["r_squared"] - 0.02


def overfitting(study):
    figures = [steer(study, {"degree": degree}).result.statistics for degree in range(1, 13)]
    errors = [each["cv_error"] for each in figures]
    assert (np.diff([each["r_squared"] for each in figures]) > 0).all()
    assert np.argmin(errors) < 6
    assert errors[-1] > 5 * min(errors)


def bandwidth(study):
    narrow, best, wide = (steer(study, {"bandwidth": tau}).result for tau in (0.03, None, 20))
    assert narrow.statistics["effective_terms"] > 50 > 2.1 > wide.statistics["effective_terms"]
    assert best.statistics["cv_error"] < min(
        narrow.statistics["cv_error"], wide.statistics["cv_error"]
    )


def boundary(study):
    curved, straight = finish(study).result, finish(steer(study, {"degree": 1})).result
    assert curved.converged
    assert curved.ranking.area() > 0.97 > 0.85 > straight.ranking.area()


def separation(study):
    slopes = [forward(study, steps).result.raw[1] for steps in (10, 100, 1000)]
    assert slopes[2] > 1.5 * slopes[1] > 2.25 * slopes[0]
    found = study.result.diagnosis
    assert finish(apply_fix(study, found.fixes[0], found.rewind)).result.converged


@pytest.mark.parametrize("path", assets.examples(), ids=lambda path: path.stem)
def test_example(path):
    study = open_study(path)
    assert 2 <= study.about.count(". ") + 1 <= 3
    assert "generated" in study.table.summary or study.title == "The five houses"
    globals()[path.stem.partition("-")[2]](study)


def test_all_are_there_with_the_houses_first():
    assert len(assets.examples()) == 11
    assert open_study(assets.examples()[0]).title == "The five houses"
