"""The contours' labels, fills, axes and arcs, against a loss that is written out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.surface import start_at, surface_chart
from linreg_gui.charts.run_colours import run_colours
from linreg_gui.study.actions.playback import forward, playing_rate
from linreg_gui.study.actions.teaching import take_step
from linreg_gui.study.lesson import Lesson, LessonStep
from tests.charts.scenes import legend, linear, scene_of, vertices
from tests.charts.test_runs import DATA, loss, stepped
from tests.samples import sample


def line_of(height, slope):
    """The intercept and slope of the line with this height at the mean x, which is 2."""
    return np.stack([height - 2 * slope, slope], axis=-1)


def test_a_point_is_the_line_s_height_at_the_mean_and_its_slope():
    scene = stepped(0, standardize=True, start=(5, -0.5))
    figure = surface_chart(scene)
    assert (figure.x.label, figure.y.label) == ("y at mean x", "slope of x")
    ball, star = figure.marks["at 1"], figure.marks["optimum"]
    assert_allclose([*ball.x, *ball.y, *star.x, *star.y], [4, -0.5, 3, 0.8])
    assert (figure.marks["readout x"].text, figure.marks["readout y"].text) == ("4", "−0.5")
    assert "y = 5 − 0.5·x" in legend(figure)
    assert_allclose(start_at(scene.study.problem, scene.view, 1, 3), [-5, 3])


def test_each_label_is_the_loss_where_it_stands():
    marks = surface_chart(stepped(0, standardize=True)).marks
    labels = [mark for name, mark in marks.items() if name.startswith("level")]
    assert len(labels) > 5
    for label in labels:
        assert len(label.text) < 5
        assert_allclose(loss(line_of(label.x, label.y)), float(label.text), rtol=2e-3)


def test_the_bands_cover_the_plot_in_order_of_loss():
    figure = surface_chart(stepped(0, standardize=True))
    bands = [mark for name, mark in figure.marks.items() if name.startswith("band")]
    losses = [loss(line_of(*vertices(band))) for band in bands]
    assert_allclose([each.max() for each in losses[:-1]], [e.min() for e in losses[1:]], rtol=5e-3)
    areas = [np.nansum(b.x[:-1] * b.y[1:] - b.x[1:] * b.y[:-1]) / 2 for b in bands]
    assert_allclose(sum(areas), figure.box.size.prod())
    assert len({band.colour for band in bands}) == len(bands)


def test_overshoots_along_one_line_are_drawn_apart():
    """In a round bowl, each step multiplies the error by 1 − α."""
    scene = stepped(4, standardize=True, alpha=1.9, start=(0, 0.8))
    marks = surface_chart(scene).marks
    assert_allclose(marks["steps 1"].x, 3 - 1.4 * (-0.9) ** np.arange(5))
    assert_allclose(marks["steps 1"].y, 0.8)
    offsets = (marks["path 1"].y[:-1] - 0.8).reshape(4, -1)
    bows = offsets[:, offsets.shape[1] // 2]
    assert bows[0] > 0.1
    assert_allclose(bows[1:] / bows[:-1], -0.9)
    assert len(surface_chart(stepped(4, standardize=True, alpha=0.5)).marks["path 1"].x) == 5


@pytest.mark.parametrize("level", [50, 1e4, -1e4])
def test_the_starting_line_is_in_view_and_the_data_is_not_left_squashed(level):
    data = {"x": DATA["x"], "y": level + 10 * np.array(DATA["y"])}
    for steps in (0, 1, 5):
        figure = fit_chart(scene_of(data, steps, y="y", alpha=0.3))
        assert figure.y.low < np.median(figure.marks["now"].y) < figure.y.high
    assert fit_chart(scene_of(data, 40, y="y", alpha=0.3)).box.height < 3 * 40


def test_a_method_keeps_its_colour_through_a_lesson():
    study = stepped(0).study
    plain, newton = study.settings, study.settings.changed({"solver": "newton", "alpha": None})
    steps = LessonStep("", "", plain), LessonStep("", "", newton, rivals=(plain,))
    study, seen = replace(study, lesson=Lesson(steps=steps)), set()
    for step in (*steps, *steps):
        study = forward(take_step(study, step), 2)
        seen |= {(run.used.resolved.solver, run_colours(study)[run.number]) for run in study.runs}
    assert seen == {("gradient", "run0"), ("newton", "run1")}


def test_a_run_starts_slowly_and_reaches_the_chosen_speed():
    rates = [playing_rate(stepped(steps).study, 15) for steps in (0, 3, 12)]
    assert rates[0] == 2 and rates[1] < 4 and rates[2] == 15
    assert playing_rate(stepped(0).study, 1) == 1


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("steps", [None, 3])
def test_the_contours_include_the_penalty_only_where_a_run_descends_them(penalty, steps):
    solver = {"solver": "coordinate"} if steps and penalty == "lasso" else {}
    figure = surface_chart(linear(steps=steps, **{penalty: 30}, **solver))
    x, y = np.column_stack([sample()["a"], sample()["b"]]), sample()["y"]
    labels = [mark for name, mark in figure.marks.items() if name.startswith("level")]
    assert len(labels) > 3
    for label in labels:
        slopes = np.array([label.x, label.y])
        total = ((y - y.mean() - (x - x.mean(axis=0)) @ slopes) ** 2).sum() / 2
        sizes = np.abs(slopes) * x.std(axis=0)
        if steps:
            total += 30 * (sizes.sum() if penalty == "lasso" else sizes @ sizes / 2)
        assert float(label.text) == pytest.approx(total / len(y), rel=3e-3)
    assert ("contours of the unpenalised loss" in legend(figure)) == (not steps)
