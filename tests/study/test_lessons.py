"""Each lesson's steps are followed in order, and each shows what its text says."""

import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

from linreg_gui.charts.diagnostics.validation import validation_chart
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.convergence import convergence_chart
from linreg_gui.charts.optimisation.search import search_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from linreg_gui.charts.scene import Scene
from linreg_gui.data.read import read
from linreg_gui.lessons.catalogue import LESSONS, lesson_after
from linreg_gui.presentation.mathematics import typeset, with_maths
from linreg_gui.presentation.worked.topics import worked
from linreg_gui.study.actions.playback import forward
from linreg_gui.study.actions.revising import edit, undo
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.actions.teaching import take_step
from linreg_gui.study.saved.file import MANIFEST
from linreg_gui.study.saved.migrations import migrated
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
    runs = {run.used.resolved.alpha: run for run in race.runs}
    crawling, overshooting = runs[0.01].trace["excess"], runs[2.05].trace["excess"]
    assert crawling[0] > crawling[-1] > 0.8 * crawling[0]
    assert runs[0.5].head.excess < 1e-4 * crawling[0]
    assert (np.diff(overshooting) > 0).all()


def scene(study):
    return Scene(study, study.view)


def squares(poor, fitted, exact):
    x, y = values(poor, "dose"), values(poor, "response")
    bars = []
    for study, line in ((poor, [-0.3, 8]), (fitted, np.polyfit(x, y, 1))):
        errors, figure = y - np.polyval(line, x), fit_chart(scene(study))
        densities = stats.norm.pdf(errors, scale=np.mean(errors**2) ** 0.5)
        drawn = figure.marks["densities"]
        assert (drawn.x[::3], drawn.y[::3]) == (approx(x), approx(y))
        assert float(figure.keys[-1].text.split()[-1]) == approx(densities.prod(), rel=0.01)
        bars.append((drawn.x[1::3] - x, densities))
    lengths, densities = np.concatenate(bars, axis=1)
    assert lengths / lengths[0] == approx(densities / densities[0], rel=1e-3)  # one scale
    assert (bars[1][0] > bars[0][0]).all()
    assert exact.result.raw == approx(fitted.result.raw, rel=1e-4)
    assert "Gaussian distribution" in worked(exact, exact.view.topic)


def equation(solved, singular, penalised):
    assert solved.result.raw == approx([1.4, 0.8])
    x = np.column_stack([np.ones(5), values(solved, "weeks"), values(solved, "days")])
    assert np.linalg.matrix_rank(x) == 2
    assert "singular" in worked(singular, singular.view.topic)
    gram = x.T @ x + np.diag([0, 1, 1])
    assert gram.diagonal().tolist() == [5, 31, 1471]
    assert penalised.result.raw == approx(np.linalg.solve(gram, x.T @ values(solved, "height")))
    assert "{1471}" in worked(penalised, penalised.view.topic)


def plane(flat, fitted, exact):
    x = np.column_stack([np.ones(30), values(flat, "study"), values(flat, "sleep")])
    assert flat.result.raw == approx([45, 0, 0]) and fit_chart(scene(flat)).projected
    assert fitted.result.raw == approx(np.linalg.lstsq(x, values(flat, "score"))[0], rel=1e-4)
    assert exact.result.raw[1:] == approx([4, 6], abs=0.25)


def houses(crawling, diverged, auto):
    assert crawling.result.statistics["r_squared"] > 0.87
    assert crawling.result.raw[0] == approx(1, abs=0.01)
    assert crawling.answer.raw[0] == approx(26.8, abs=0.05)
    assert diverged.result.status == "diverged"
    assert (auto.result.converged, auto.step < 20) == (True, True)
    assert (np.diff(auto.run.trace["excess"]) > 0).any()


def standardise(raw, standardised, one_step):
    slopes = [state.theta[1] for state in raw.run.checkpoints[:8]]
    assert (np.diff(np.sign(np.diff(slopes))) != 0).all()  # a zigzag
    assert (raw.result.converged, raw.step > 200) == (True, True)
    assert raw.settings.alpha == standardised.settings.alpha == 0.42
    x = fit_chart(scene(standardised)).marks["rows"].x
    assert (x.mean(), x.std()) == approx((0, 1), abs=1e-3)
    assert (standardised.result.converged, standardised.step < 30) == (True, True)
    assert standardised.answer.loss == approx(raw.answer.loss)
    assert (one_step.step, one_step.result.raw) == (1, approx(standardised.answer.raw))
    assert forward(steer(raw, {"alpha": 1, "start": "zeros"}), 99).result.status == "diverged"


def bounce(bouncing, decaying, batch):
    def late(run):
        return run.trace["excess"][-100:].mean()

    assert late(bouncing.run) > 0.8 * bouncing.run.trace["excess"][50:150].mean()
    for race in (decaying, batch):
        assert late(race.run) < late(race.others[0]) / 10
        assert late(race.others[0]) == late(bouncing.run)
        marks = surface_chart(scene(race)).marks
        behind, in_front = (marks[name] for name in marks if name.startswith("path"))
        assert in_front is marks[f"path {race.run.number}"]
        assert in_front.opacity == 1 > 3 * behind.opacity


def outlier(spoilt, huber, clean):
    moved = dict.fromkeys(huber.edits, -50.0)
    assert edit(spoilt, moved).result.raw[1] < spoilt.result.raw[1] < 0.75 * clean.result.raw[1]
    assert edit(huber, moved).result.raw == approx(huber.result.raw, rel=1e-3)
    raised = edit(huber, dict.fromkeys(huber.edits, 12.0))
    assert raised.result.raw == approx(huber.result.raw, rel=1e-3)
    assert huber.result.raw[1] == approx(clean.result.raw[1], rel=0.05)
    assert not clean.edits
    line = np.polyfit(values(clean, "x"), values(clean, "y"), 1)[::-1]
    assert clean.result.raw == approx(line, abs=0.1)


def overfitting(*studies):
    def plotted(study):
        figure, at = validation_chart(scene(study)), study.settings.degree - 1
        return [figure.y.value_at(figure.marks[name].y[at]) for name in ("training", "held out")]

    line, cubic, wild, calmed = map(plotted, studies)
    assert [*line, *cubic] == approx([0.49, 0.70, 0.24, 0.37], abs=0.005)
    assert validation_chart(scene(studies[1])).marks["best"].x == [3]
    assert (wild[0], wild[1] > 5) == (approx(0.17, abs=0.005), True)
    assert calmed[1] == approx(0.37, abs=0.005)


def ridge(trench, pair, penalised):
    x = np.column_stack([values(trench, name) for name in ("left foot", "right foot")])
    assert np.corrcoef(x.T)[0, 1] > 0.999
    before, after = pair.result, penalised.result
    assert before.raw[1] * before.raw[2] < -100
    assert after.raw[1] == approx(after.raw[2], rel=0.3)
    assert after.statistics["r_squared"] > before.statistics["r_squared"] - 0.02


def lasso(plain, with_ridge, with_lasso, path):
    assert plain.result.raw[1:] == approx([2, 0.7], abs=0.05)
    assert with_ridge.result.raw[1:] == approx(plain.result.raw[1:] / 2, rel=0.1)
    assert 0.5 < with_lasso.result.raw[1] < plain.result.raw[1]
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
    assert narrow["r_squared"] > chosen["r_squared"] > wide["r_squared"]
    best = validation_chart(scene(studies[2])).marks["best"].x[0]
    assert studies[2].result.settings.bandwidth == approx(10**best, rel=0.05)


def sigmoid(line, curve, fitted, likelihood):
    hours, passed = values(line, "hours"), values(line, "passed")
    straight, chances = (each.result.predict(each.table)["value"] for each in (line, curve))
    assert straight.min() < -0.1 and straight.max() > 1.1
    assert chances == approx(1 / (1 + np.exp(-np.polyval(curve.result.raw[::-1], hours))))
    assert not fitted.run.at(0).theta.any()
    assert fitted.result.predict(fitted.table)["value"] == approx(chances, abs=0.02)
    assert likelihood.result.loss == approx(-stats.bernoulli.logpmf(passed, chances).mean())
    assert "Bernoulli" in worked(likelihood, likelihood.view.topic)


def boundary(straight, curved, exact):
    assert curved.result.ranking.auc() > 0.96 > 0.85 > straight.result.ranking.auc()
    chances = exact.answer.predict(exact.table)["value"]
    assert np.mean((chances > 0.5) == values(exact, "passed")) == approx(0.9, abs=0.035)


def separation(growing, penalised):
    x, melted = values(growing, "temperature"), values(growing, "melted") == 1
    assert x[melted].min() > 0 > x[~melted].max()
    for study in (growing, penalised):  # Progress shows the equation's slope
        drawn = convergence_chart(scene(study)).marks["at 1"].y[0]
        assert f"{drawn:.4g}·temperature" in fit_chart(scene(study)).keys[0].text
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


def newton(near, full_step, searched, mended):
    assert (near.result.converged, near.step < 8) == (True, True)
    assert full_step.state.excess > full_step.before.excess > searched.state.excess
    figure = search_chart(scene(full_step))
    parabola = figure.marks["model"]
    assert parabola.x[parabola.y.argmin()] == approx(1, abs=0.01)
    assert figure.y.low < parabola.y.min() < parabola.y[0] - 0.2 * (figure.y.high - figure.y.low)
    assert searched.state.direction == approx(full_step.state.direction)
    assert [trial.alpha for trial in searched.state.trials] == [1, 0.5]
    assert mended.result.converged
    assert list(mended.run.checkpoints[0].theta) == list(full_step.before.theta)


def lbfgs(crawling, race, finished):
    gaps = crawling.run.trace["excess"]
    assert gaps[3] < gaps[0] / 8
    assert gaps[-1] > 0.98 * gaps[-2]
    x = np.column_stack([values(crawling, "sensor 1"), values(crawling, "sensor 2")])
    x, y = x - x.mean(axis=0), values(crawling, "level")
    path = surface_chart(scene(crawling)).marks[f"path {crawling.run.number}"]
    slopes, best = np.c_[path.x, path.y], np.linalg.lstsq(x, y)[0]
    # The contours under the path give the run's real loss.
    assert np.mean(((slopes - best) @ x.T) ** 2, axis=1) / 2 == approx(gaps, rel=1e-4)
    assert np.hypot(*(slopes[-1] - best)) > np.hypot(*best) / 2
    assert (race.run.head.status, race.run.head.iteration < 10) == ("converged", True)
    slow = finished.others[0].head
    assert (slow.status, slow.iteration > 2000) == ("converged", True)


def minima(left, right, several):
    assert (left.result.status, left.result.raw[1]) == ("local_minimum", approx(3, abs=0.1))
    assert (right.result.converged, right.result.raw[1]) == (True, approx(7, abs=0.1))
    assert left.result.loss > 1.3 * right.result.loss
    marks = surface_chart(scene(several)).marks
    ends = sorted(marks[f"path {run.number}"].x[-1] for run in several.runs)
    assert ends == approx([3, 3, 7, 7], abs=0.1)
    searched = steer(several, {"solver": "exact", "start": None, "alpha": None})
    assert searched.answer.raw == approx(right.result.raw, rel=1e-4)
    assert len(searched.problem.other_minima) == 1


def uphill(start, plain, modified, finished):
    x, y = values(start, "x"), values(start, "signal")

    def loss_at(centre, height):
        return np.mean((height * np.exp(-((x - centre) ** 2)) - y) ** 2) / 2

    def gradient(point):
        return optimize.approx_fprime(point, lambda each: loss_at(*each), 1e-6)

    origin = np.array([6, 1.5])
    hessian = optimize.approx_fprime(origin, gradient, 1e-4)
    assert np.linalg.det(hessian) < 0
    downhill, newton = -gradient(origin), -np.linalg.solve(hessian, gradient(origin))
    marks = surface_chart(scene(plain)).marks
    for name, wanted in (("negative gradient", downhill), ("direction", newton)):
        assert (marks[name].x[0], marks[name].y[0]) == approx(origin)
        angle = np.arctan2(*(np.diff(each[:2])[0] for each in (marks[name].y, marks[name].x)))
        assert angle == approx(np.arctan2(*wanted[::-1]), abs=0.01)
    half = np.c_[marks["descent directions"].x, marks["descent directions"].y] - origin
    assert (half @ downhill).min() == approx(0, abs=1e-4)
    angle = np.degrees(np.arccos(newton @ downhill / np.hypot(*newton) / np.hypot(*downhill)))
    assert (marks["angle label"].text, angle > 90) == (f"{angle:.0f}°", True)
    assert plain.result.loss > loss_at(*origin) > modified.result.loss
    assert any("downhill" in key.text for key in surface_chart(scene(modified)).keys)
    assert finished.result.converged and (np.diff(finished.run.trace["excess"]) < 0).all()


EACH = pytest.mark.parametrize("name", LESSONS)


@EACH
def test_a_lesson_shows_what_it_claims(name):
    study = LESSONS[name].study()
    assert "generated" in str(study.table.notes) or study.title == "The five houses"
    assert LESSONS[name].thumbnail.is_file()
    for step in study.lesson.steps:
        assert "$" not in "".join(p for p in typeset(with_maths(step.text)) if isinstance(p, str))
        assert len(set(step.view.panes)) == len(step.view.panes) <= 2
        assert not step.view.control or step.settings.applies(step.view.control)
    globals()[name](*followed(study, range(len(study.lesson.steps))))


@EACH
def test_steps_give_the_same_in_any_order_and_after_other_changes(name, tmp_path):
    study = LESSONS[name].study()
    order = [index for index, step in enumerate(study.lesson.steps) if step.restart]
    quick = tuple(replace(step, action="step") for step in study.lesson.steps)
    study = replace(study, lesson=replace(study.lesson, steps=quick))
    in_order = [each.state.theta for each in followed(study, order)]
    meddled = forward(steer(study, {"exclude": [1]}), 3)
    backwards = list(followed(meddled, order[::-1]))
    assert all(map(np.allclose, in_order[::-1], (each.state.theta for each in backwards)))
    assert undo(backwards[0]).settings.exclude == (1,)
    reopened(backwards[-1], tmp_path)


def test_each_lesson_leads_to_the_next():
    titles = [script.title for script in LESSONS.values()]
    assert titles[0] == "What is a loss?"
    assert [lesson_after(title).title for title in titles[:-1]] == titles[1:]
    assert lesson_after(titles[-1]) is lesson_after("My own") is None


def test_dollar_signs_in_a_released_lesson_stay_text():
    text = r"In $/kg or k$, $x$ and \$"
    with ZipFile(Path(__file__).parents[1] / "fixtures" / "version-2-work.linreg") as file:
        old = json.loads(file.read(MANIFEST))
    old["lesson"]["about"] = old["lesson"]["steps"][0]["text"] = text
    new = migrated(old)["lesson"]
    assert with_maths(new["about"]) == with_maths(new["steps"][0]["text"]) == text
