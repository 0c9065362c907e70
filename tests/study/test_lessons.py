"""Each lesson's steps are followed in order, and each shows what its text says."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from linreg_gui.core import assets
from linreg_gui.data.read import read
from linreg_gui.study.actions.playback import finish, forward
from linreg_gui.study.actions.revising import edit, undo
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.actions.teaching import take_step
from linreg_gui.study.saved.file import open_study
from tests.study.comparing import reopened

WATCHED = 400
"""How many steps a learner is taken to watch, where a step plays."""


def followed(study, order):
    for index in order:
        step = study.lesson.steps[index]
        study = take_step(study, step)
        study = forward(study, WATCHED) if step.action == "play" else study
        yield study


def values(study, name):
    return study.table[name].values


def loss(by_hand, one_step, more, race):
    x, y = values(by_hand, "hours"), values(by_hand, "score")
    assert (by_hand.view.handles, by_hand.view.residuals, by_hand.step) == (True, "squares", 0)
    assert by_hand.result.loss == approx(np.mean((9 - 0.5 * x - y) ** 2) / 2)
    assert by_hand.answer.loss == approx(0.4)
    assert (one_step.step, one_step.result.loss < 0.6 * by_hand.result.loss) == (1, True)
    assert (more.result.converged, more.result.raw) == (True, approx([1, 2], abs=1e-4))
    assert more.result.loss == approx(0.4)
    runs = {run.used.settled.alpha: run for run in race.runs}
    crawling, overshooting = runs[0.01].trace["excess"], runs[2.05].trace["excess"]
    assert crawling[0] > crawling[-1] > 0.4 * crawling[0]
    assert runs[0.5].head.status == "converged"
    assert (np.diff(overshooting) > 0).all()


def houses(crawling, diverged, auto):
    assert crawling.result.statistics["r_squared"] > 0.87
    assert crawling.result.raw[0] == approx(1, abs=0.01)
    assert crawling.answer.raw[0] == approx(26.8, abs=0.05)
    assert diverged.result.status == "diverged"
    assert (auto.result.converged, auto.step < 20) == (True, True)


def standardise(raw, standardised, both):
    slopes = [state.theta[1] for state in raw.run.checkpoints[:6]]
    assert (np.diff(np.sign(np.diff(slopes))) != 0).all()  # a zigzag
    assert finish(raw).step > 2000
    assert (standardised.result.converged, standardised.step < 100) == (True, True)
    path = np.array([state.theta for state in standardised.run.checkpoints])
    assert np.linalg.matrix_rank(path, tol=1e-6) == 1  # a straight line
    line = np.polyfit(values(raw, "hours"), values(raw, "score"), 1)[::-1]
    assert [run.problem.raw(run.head.theta) for run in both.runs] == [approx(line, rel=1e-4)] * 2


def bounce(bouncing, decaying, race):
    def late(run):
        return run.trace["excess"][-100:].mean()

    assert bouncing.result.diagnosis.kind == "bouncing"
    assert decaying.run.number == bouncing.run.number
    assert late(decaying.run) < late(bouncing.run) / 10
    one_row, batch = race.runs
    assert late(batch) < late(one_row) / 10


def outlier(spoilt, huber, clean):
    moved = dict.fromkeys(huber.edits, -50.0)
    assert edit(spoilt, moved).result.raw[1] < spoilt.result.raw[1] < 0.75 * clean.result.raw[1]
    assert edit(huber, moved).result.raw == approx(huber.result.raw, rel=1e-3)
    raised = edit(huber, dict.fromkeys(huber.edits, 12.0))
    assert raised.result.raw == approx(huber.result.raw, rel=1e-3)
    assert huber.result.raw[1] == approx(clean.result.raw[1], rel=0.05)
    assert not clean.edits


def overfitting(*studies):
    figures = [study.result.statistics for study in studies]
    line, cubic, wild, calmed = (each["holdout_error"] for each in figures)
    assert figures[0]["holdout_rows"] == 9
    assert figures[0]["r_squared"] < figures[1]["r_squared"] < figures[2]["r_squared"]
    assert cubic < 0.75 * line
    assert wild > 5 * cubic
    assert calmed < wild / 3


def ridge(trench, pair, penalised):
    x = np.column_stack([values(trench, name) for name in ("left foot", "right foot")])
    assert np.corrcoef(x.T)[0, 1] > 0.999
    before, after = pair.result, penalised.result
    assert before.raw[1] * before.raw[2] < -100
    assert after.raw[1] == approx(after.raw[2], rel=0.3)
    assert after.statistics["r_squared"] > before.statistics["r_squared"] - 0.02


def lasso(with_ridge, with_lasso, path):
    assert (np.abs(with_ridge.result.raw[1:]) > 0.2).all()
    assert with_lasso.result.raw[1] > 0.5
    assert with_lasso.result.raw[2] == 0
    assert steer(path, {"lasso": 1}).result.raw[2] != 0
    assert steer(path, {"lasso": 1.5 * path.settings.lasso}).result.raw[1] != 0


def bandwidth(one_line, *studies):
    (at,), x, y = one_line.result.settings.query, values(one_line, "x"), values(one_line, "y")
    weights = np.exp(-0.5 * ((x - at) / 0.5) ** 2)
    assert one_line.result.raw == approx(np.polyfit(x, y, 1, w=np.sqrt(weights))[::-1])
    narrow, wide, chosen = (study.result.statistics for study in studies)
    assert narrow["effective_terms"] > 40 > 2.1 > wide["effective_terms"]
    assert chosen["cv_error"] < min(narrow["cv_error"], wide["cv_error"])


def boundary(curved, straight, exact):
    assert curved.result.ranking.auc() > 0.96 > 0.85 > straight.result.ranking.auc()
    chances = exact.answer.predict(exact.table)["value"]
    assert np.mean((chances > 0.5) == values(exact, "passed")) == approx(0.9, abs=0.035)


def separation(growing, penalised):
    passed = values(growing, "passed") == 1
    assert values(growing, "hours")[passed].min() > values(growing, "hours")[~passed].max()
    slopes = [growing.run.at(step).theta[1] for step in (4, 40, 400)]
    assert slopes[2] > 1.5 * slopes[1] > 2.25 * slopes[0]
    assert growing.result.diagnosis.kind == "separated"
    assert penalised.result.converged


def classes(regions, curves, exact):
    def likeliest(study, table):
        return list(study.result.predict(table)["value"])

    centres = read({"length": [7.5, 12.5, 10], "width": [4.5, 4, 8]})
    assert likeliest(regions, centres) == likeliest(curves, centres) == ["ash", "birch", "cherry"]
    trees = np.array(exact.table["tree"].data.to_list())
    assert np.mean(trees == likeliest(exact, exact.table)) == approx(0.9, abs=0.035)


def searches(bisection, armijo, quadratic, race):
    assert len(bisection.state.trials) > 10
    assert bisection.state.excess <= min(armijo.state.excess, quadratic.state.excess)
    tried = [trial.alpha for trial in armijo.state.trials]
    assert len(tried) > 1
    assert tried == [tried[0] / 2**halvings for halvings in range(len(tried))]
    assert 1 < len(quadratic.state.trials) <= len(tried)
    most, *others = (run.head.evaluations for run in race.runs)
    assert most > 3 * max(others)


def newton(far, mended, near):
    assert (near.result.converged, near.step < 8) == (True, True)
    assert far.state.excess > far.before.excess
    assert mended.result.converged
    assert list(mended.run.checkpoints[0].theta) == list(far.before.theta)


def lbfgs(crawling, race, finished):
    gaps = crawling.run.trace["excess"]
    assert gaps[20] < gaps[0] / 20
    assert gaps[-1] > 0.99 * gaps[-2]
    assert (race.run.head.status, race.run.head.iteration < 50) == ("converged", True)
    slow = finished.others[0].head
    assert (slow.status, slow.iteration > 2000) == ("converged", True)


def minima(left, right, searched):
    assert (left.result.status, left.result.raw[1]) == ("local_minimum", approx(3, abs=0.1))
    assert (right.result.converged, right.result.raw[1]) == (True, approx(7, abs=0.1))
    assert left.result.loss > 1.3 * right.result.loss
    assert searched.result.raw == approx(right.result.raw, rel=1e-4)


EACH = pytest.mark.parametrize("path", assets.examples(), ids=lambda path: path.stem)


@EACH
def test_a_lesson_shows_what_it_claims(path):
    study = open_study(path)
    assert "generated" in str(study.table.notes) or study.title == "The five houses"
    assert assets.thumbnail(path).is_file()
    claims = globals()[path.stem.partition("-")[2]]
    claims(*followed(study, range(len(study.lesson.steps))))


@EACH
def test_steps_give_the_same_in_any_order_and_after_other_changes(path, tmp_path):
    study = open_study(path)
    order = [index for index, step in enumerate(study.lesson.steps) if step.restart]
    quick = tuple(replace(step, action="step") for step in study.lesson.steps)
    study = replace(study, lesson=replace(study.lesson, steps=quick))
    in_order = [each.state.theta for each in followed(study, order)]
    meddled = forward(steer(study, {"exclude": [1]}), 3)
    backwards = list(followed(meddled, order[::-1]))
    assert all(map(np.allclose, in_order[::-1], (each.state.theta for each in backwards)))
    assert undo(backwards[0]).settings.exclude == (1,)
    reopened(backwards[-1], tmp_path)


def test_the_first_is_for_a_beginner():
    titles = [open_study(path).title for path in assets.examples()]
    assert titles[:2] == ["What is a loss?", "The five houses"]
