"""The marks of the charts of a run, against gradient descent written out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import least_squares

from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.convergence import convergence_chart
from linreg_gui.charts.optimisation.search import search_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from linreg_gui.charts.primitives.figure import Box
from linreg_gui.study.actions.playback import forward, race, race_of
from linreg_gui.study.actions.steering import steer
from tests.charts.scenes import legend, linear, scene_of, vertices
from tests.samples import HOUSES, RAW

DATA = {"x": [0, 1, 2, 3, 4], "y": [1, 3, 2, 5, 4]}
X, Y = np.column_stack([np.ones(5), DATA["x"]]), np.array(DATA["y"])
BEST = np.array([1.4, 0.8])


def loss(theta):
    return np.mean((theta @ X.T - Y) ** 2, axis=-1) / 2


def gradient(theta):
    return (theta @ X.T - Y) @ X / 5


def descent(steps, alpha=0.1):
    thetas = [np.zeros(2)]
    for _ in range(steps):
        thetas.append(thetas[-1] - alpha * gradient(thetas[-1]))
    return np.array(thetas)


def stepped(steps, view=None, **options):
    return scene_of(DATA, steps, view, **{"y": "y", "standardize": False, "alpha": 0.1} | options)


@pytest.mark.parametrize("logarithmic", [False, True])
@pytest.mark.parametrize(
    ("quantity", "label", "expected"),
    [
        ("loss", "mean loss", loss(descent(6))),
        ("gap", "loss above minimum", loss(descent(6)) - loss(BEST)),
        ("gradient_norm", "gradient norm", np.linalg.norm(gradient(descent(6)), axis=1)),
        ("alpha", "learning rate α", [np.nan] + [0.1] * 6),
    ],
)
def test_each_quantity_by_step(quantity, label, expected, logarithmic):
    figure = convergence_chart(stepped(6, {"quantity": quantity, "logarithmic": logarithmic}))
    line = figure.marks["run 1"]
    assert list(line.x) == list(range(7))
    assert_allclose(10**line.y if logarithmic else line.y, expected)
    assert figure.y.label == label


def test_the_lowest_loss_is_marked():
    marks = convergence_chart(stepped(6, {"logarithmic": False})).marks
    assert_allclose(marks["lowest"].y, loss(BEST))


def test_the_coefficients_by_step():
    marks = convergence_chart(stepped(6, {"quantity": "coefficients"})).marks
    assert_allclose([marks["term 0"].y, marks["term 1"].y], descent(6).T)
    assert_allclose([marks["best 0"].y[0], marks["best 1"].y[0]], BEST)


def test_the_path_on_the_contours():
    figure = surface_chart(stepped(6))
    path, star = figure.marks["path 1"], figure.marks["optimum"]
    assert_allclose([path.x, path.y], descent(6).T)
    assert_allclose([*star.x, *star.y], BEST)
    assert (figure.x.label, figure.y.label) == ("intercept", "slope of x")


def test_the_search_draws_the_loss_along_the_direction():
    marks = search_chart(stepped(1, search="armijo", alpha=1, c1=0.2)).marks
    start, direction = np.zeros(2), -gradient(np.zeros(2))
    slope, h = -direction @ direction, marks["h"]
    assert_allclose(h.y, loss(h.x[:, None] * direction))
    assert_allclose(marks["tangent"].y, loss(start) + slope * h.x)
    assert_allclose(marks["armijo"].y, loss(start) + 0.2 * slope * h.x)
    taken = next(
        a for a in 0.5 ** np.arange(9) if loss(a * direction) < loss(start) + 0.2 * slope * a
    )
    assert_allclose([*marks["present"].x, *marks["present"].y], [taken, loss(taken * direction)])


def test_the_arrow_is_the_real_first_step():
    arrow = surface_chart(stepped(0)).marks["step"]
    assert_allclose([arrow.x[:2], arrow.y[:2]], descent(1).T)


def test_the_scales_are_equal_or_said_to_differ():
    scene = stepped(3)
    figure = surface_chart(scene)
    assert_allclose(*figure.box.size / scene.pixels)
    assert "differ" not in legend(figure)
    assert "differ 8-fold" in legend(surface_chart(replace(scene, zoom=Box(0, 0.64, 0, 3.2))))
    assert "differ" in legend(surface_chart(scene_of(HOUSES, 3, alpha=1e-8, **RAW)))


def test_the_default_plane_is_that_of_the_valley():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 80))
    figure = surface_chart(
        scene_of({"a": a, "b": b, "c": b + c / 20, "y": a + b + noise}, 1, y="y")
    )
    assert (figure.x.label, figure.y.label) == ("slope of b", "slope of c")


def test_an_inset_shows_how_far_the_five_houses_still_are():
    assert "inset frame" not in surface_chart(scene_of(HOUSES, 1, alpha=1e-8, **RAW)).marks
    scene = scene_of(HOUSES, 300, alpha=1e-8, **RAW)
    marks = surface_chart(scene).marks
    power = int(marks["inset label"].text.partition("×")[0])
    head, star, frame = (marks[f"inset {name}"] for name in ("at 1", "optimum", "frame"))
    gap = scene.study.state.theta - np.polyfit(*HOUSES.values(), 1)[::-1]
    assert_allclose([*head.x - star.x, *head.y - star.y], power * gap)
    x, _ = vertices(marks["inset contours"])
    assert frame.x.min() - 1e-6 <= x.min() < x.max() <= frame.x.max() + 1e-6


@pytest.mark.parametrize(("chart", "prefix"), [(surface_chart, "path"), (convergence_chart, "run")])
def test_the_current_run_is_strongest_and_older_runs_are_faded(chart, prefix):
    scene = stepped(3)
    study = forward(race(scene.study, ["momentum", "newton"]), 3)
    figure = chart(replace(scene, study=study))
    older, current, racing = (m for name, m in figure.marks.items() if name.startswith(prefix))
    assert older.width < racing.width < current.width
    assert older.opacity < racing.opacity == current.opacity == 1
    assert all(name in legend(figure) for name in ("Gradient", "Momentum", "Newton"))


@pytest.mark.parametrize("chart", [surface_chart, convergence_chart])
def test_an_older_run_does_not_set_the_axes(chart):
    diverged, alone = stepped(25, alpha=0.5), stepped(8)
    study = forward(diverged.study.with_new_run(alone.study.settings), 8)
    assert len(study.others) == 1
    assert chart(replace(alone, study=study)).box == chart(alone).box


def test_the_held_out_loss_and_its_best_step():
    data = {"x": [*DATA["x"], 5, 6], "y": [*DATA["y"], 4, 5]}
    options = {"y": "y", "standardize": False, "alpha": 0.02, "holdout": "x > 4"}
    figure = convergence_chart(scene_of(data, 30, {"logarithmic": False}, **options))
    known = np.mean((descent(30, 0.02) @ [[1, 1], [5, 6]] - [4, 5]) ** 2, axis=1) / 2
    assert_allclose(figure.marks["run 1"].y, loss(descent(30, 0.02)))
    assert_allclose(figure.marks["held out"].y, known)
    assert 0 < known.argmin() < 30 and f"best at step {known.argmin()}" in legend(figure)


def test_a_negative_loss_gets_a_plain_axis():
    figure = convergence_chart(stepped(6, model="poisson", alpha=0.02))
    assert figure.y.kind == "number" and figure.y.low < figure.marks["lowest"].y[0] < 0


def test_a_curve_s_contours_are_its_real_surface_with_the_minimum_that_traps_a_run():
    t = np.linspace(0, 10, 40)
    y = 2 * np.sin(1.3 * t) + np.random.default_rng(0).normal(0, 0.3, 40)
    options = {"model": "curve", "formula": "y ~ A*sin(w*t)", "solver": "levenberg-marquardt"}
    scene = scene_of({"t": t, "y": y}, 60, start=(-0.5, 0.85), standardize=False, **options)
    marks = surface_chart(scene).marks

    def misses(parameters):
        return parameters[0] * np.sin(parameters[1] * t) - y

    worse, stars = least_squares(misses, (-0.5, 0.85), xtol=1e-14).x, marks["other minima"]
    assert np.hypot(stars.x - worse[0], stars.y - worse[1]).min() < 1e-4
    points = np.column_stack([marks["contours"].x, marks["contours"].y])
    for piece in np.split(points, np.flatnonzero(np.isnan(points[:, 0]))):
        losses = [np.sum(misses(point) ** 2) for point in piece[1:]]
        assert not losses or np.ptp(losses) < 0.03 * np.mean(losses)


def test_the_loss_after_each_damping():
    options = {"model": "curve", "formula": "y ~ p + q*x", "solver": "levenberg-marquardt"}
    figure = search_chart(scene_of(DATA, 1, start=(0, 0), **options))
    line, gram = figure.marks["h"], X.T @ X
    steps = [np.linalg.solve(gram + mu * np.diag(gram.diagonal()), X.T @ Y) for mu in 10**line.x]
    assert_allclose(line.y, loss(np.array(steps)))
    assert_allclose(figure.marks["before"].y, loss(np.zeros(2)))
    assert "μ =" in legend(figure) and "α" not in legend(figure)


def test_the_frame_stays_still_while_the_line_is_dragged():
    starts = (4, -0.4), (2, 0.5), (1.5, 0.8)  # the frame covers slopes from -0.5 to 2.1
    scenes = (stepped(0, {"handles": True}, standardize=True, start=start) for start in starts)
    first, *others = (surface_chart(scene).box for scene in scenes)
    assert others == [first, first]


def test_the_frame_holds_the_first_step_before_it_is_taken():
    before, after = (surface_chart(stepped(steps, alpha=0.27)) for steps in (0, 1))
    assert before.box == after.box and before.box.contains(*descent(1, 0.27)[1])


def test_an_exact_fit_has_no_step_to_draw():
    figure = surface_chart(scene_of(DATA, y="y"))
    assert "at 1" in figure.marks and not {"step", "path 1"} & figure.marks.keys()


def test_separated_classes_show_the_run_on_a_slope_with_no_hollow():
    data = {"x": [0, 1, 2, 3, 5, 6, 7, 9], "y": [0, 0, 0, 0, 1, 1, 1, 1]}
    figure = surface_chart(scene_of(data, 100, y="y", model="logistic"))
    assert np.ptp(figure.marks["path 1"].y) > figure.box.height / 4
    line = figure.marks["contours"]
    for curve in np.split(np.c_[line.x, line.y], np.flatnonzero(np.isnan(line.x))):
        assert len(curve) < 3 or (curve[1] != curve[-1]).any()  # it does not close


def test_the_contours_of_two_sizes_of_plot_are_each_worked_out_once():
    scenes = [replace(scene := stepped(2), pixels=(500, 300)), replace(scene, pixels=(400, 400))]
    first, again = ([surface_chart(each).marks["contours"] for each in scenes] for _ in range(2))
    assert first == again and first[0] is not first[1]


def test_the_fit_of_a_run_states_its_loss_and_names_its_rivals():
    scene = stepped(0, {"residuals": ""})
    settings = scene.study.settings
    study = forward(race_of(scene.study, [settings, settings.changed({"alpha": 0.01})]), 3)
    text = legend(fit_chart(replace(scene, study=study)))
    assert f"Now:  loss {loss(descent(3)[-1]):.4g}," in text and "α = 0.01" in text


def test_a_loss_with_no_minimum_has_none_drawn():
    figure = convergence_chart(
        scene_of({"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]}, 3, model="logistic")
    )
    assert "lowest" not in figure.marks and "minimum" not in legend(figure)


def test_the_final_residuals_are_inside_the_axes():
    data = {"x": [1, 2, 3, 4, 5], "y": [4, 4, 7, 8, 12]}  # the line is 1 + 2x
    assert 2.5 < fit_chart(scene_of(data, view={"residuals": "squares"})).y.low < 3


def test_a_run_that_is_far_worse_than_its_start_gives_no_warm_start():
    def start_after(alpha):
        study = linear("a", 12, alpha=alpha).study
        assert study.result.status != "diverged"
        return steer(study, {"x": ("a", "b")}).state.theta

    assert start_after(0.5).any() and not start_after(2.3).any()


def test_a_lone_peak_is_not_drawn_twice():
    x = np.linspace(0, 8, 30)
    data, peak = {"x": x, "y": 2 * np.exp(-((x - 4) ** 2)) + 0.3}, "y ~ h*exp(-(x - c)^2)"
    alone, raised = (scene_of(data, model="curve", formula=f) for f in (peak, f"{peak} + b"))
    assert "peak 1" not in fit_chart(alone).marks and "peak 1" in fit_chart(raised).marks


def test_progress_by_passes_over_the_data():
    scene = linear("a", 6, {"per_pass": True}, solver="minibatch", batch_size=30)  # of 120 rows
    x = convergence_chart(scene).marks["run 1"].x
    assert_allclose(x, np.arange(7) / 4)
