"""The marks of the fit, against statsmodels and plain arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pandas import DataFrame
from scipy.optimize import curve_fit

from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.handles import start_through
from linreg_gui.charts.primitives.contours import grid
from tests.charts.scenes import (
    binomial,
    counts,
    legend,
    linear,
    logistic,
    ols,
    scene_of,
    three_classes,
    vertices,
)
from tests.samples import HOUSES, RAW, sample


def test_the_rows_and_both_lines_after_one_step():
    marks = fit_chart(scene_of(HOUSES, 1, alpha=1e-8, **RAW)).marks
    area, price = np.array(HOUSES["area"]), np.array(HOUSES["price"])
    errors = 1 + area - price
    stepped = 1 - 1e-8 * errors @ area, 1 - 1e-8 * errors.sum()
    assert_allclose([marks["rows"].x, marks["rows"].y], [area, price])
    assert_allclose(marks["now"].y, np.polyval(stepped, marks["now"].x))
    assert_allclose(marks["exact"].y, np.polyval(np.polyfit(area, price, 1), marks["exact"].x))


def test_the_bands_are_the_confidence_and_the_prediction_intervals():
    figure = fit_chart(linear("a", view={"bands": True}, level=0.9))
    narrow, wide = figure.marks["confidence band"], figure.marks["prediction band"]
    known = ols("y ~ a").get_prediction(DataFrame({"a": narrow.x})).summary_frame(alpha=0.1)
    assert_allclose([narrow.low, narrow.high], [known.mean_ci_lower, known.mean_ci_upper])
    assert_allclose([wide.low, wide.high], [known.obs_ci_lower, known.obs_ci_upper])
    assert "90% confidence" in legend(figure)


def test_the_scatter_is_adjusted_for_the_other_predictors():
    marks, data, known = fit_chart(linear("a b")).marks, sample(), ols("y ~ a + b")
    assert_allclose(marks["rows"].y, data["y"] - known.params["b"] * (data["b"] - data["b"].mean()))
    x = marks["now"].x
    assert_allclose(
        marks["now"].y, known.predict(DataFrame({"a": x, "b": x * 0 + data["b"].mean()}))
    )


def test_an_excluded_row_is_hollow_and_where_it_belongs():
    marks = fit_chart(scene_of(HOUSES, exclude=[3])).marks
    (row,) = marks["excluded"].rows
    assert marks["excluded"].hollow and row not in marks["rows"].rows
    assert [*marks["excluded"].x, *marks["excluded"].y] == [each[row] for each in HOUSES.values()]


def test_observed_is_up_and_fitted_across():
    rows = fit_chart(linear(view={"layout": "observed"})).marks["rows"]
    assert_allclose([rows.x, rows.y], [ols("y ~ a + b").fittedvalues, sample()["y"]])


def test_a_probability_curve_and_its_band():
    marks = fit_chart(logistic("a", view={"bands": True})).marks
    band = marks["confidence band"]
    known = binomial("y ~ a").get_prediction(DataFrame({"a": band.x})).summary_frame()
    assert_allclose(marks["now"].y, known["mean"], rtol=1e-6)
    assert_allclose([band.low, band.high], [known.mean_ci_lower, known.mean_ci_upper], rtol=1e-5)


@pytest.mark.parametrize("threshold", [0.5, 0.8])
def test_the_boundary_is_where_the_probability_is_the_threshold(threshold):
    marks, known = fit_chart(logistic(threshold=threshold)).marks, binomial("y ~ a + b")
    a, b = vertices(marks["now"])
    assert_allclose(known.predict(DataFrame({"a": a, "b": b})), threshold, atol=1e-6)


def test_each_side_of_the_boundary_has_its_own_class_colour():
    marks, data = fit_chart(logistic()).marks, sample("logistic")
    assert_allclose(marks["positive"].x, data["a"][data["y"] == 1])
    assert_allclose(marks["negative"].y, data["b"][data["y"] == 0])
    shade = marks["positive side"]
    corners = {"a": np.tile(shade.box[:2], 2), "b": np.repeat(shade.box[2:], 2)}
    likely = binomial("y ~ a + b").predict(DataFrame(corners)).to_numpy() > 0.5
    assert likely.any() and not likely.all()
    for name, expected in (("positive", likely), ("negative", ~likely)):
        shade = marks[f"{name} side"]
        assert shade.colour == marks[name].colour
        assert list(shade.opacity[[0, 0, -1, -1], [0, -1, 0, -1]] > 0) == list(expected)


def test_a_local_curve_and_its_line_are_weighted_least_squares():
    marks, data = fit_chart(linear("a", model="local", bandwidth=4, query=[55])).marks, sample()

    def line_at(query):
        weights = np.exp(-(((data["a"] - query) / 4) ** 2) / 2)
        return np.polyfit(data["a"], data["y"], 1, w=np.sqrt(weights))

    x, y = (values[40:-40:20] for values in vertices(marks["curve"]))
    assert_allclose(y, [np.polyval(line_at(at), at) for at in x], atol=1e-6)
    assert_allclose(marks["now"].y, np.polyval(line_at(55), marks["now"].x), atol=1e-6)
    assert list(marks["handle"].x) == [55]


def test_the_batch_on_show_is_the_one_that_made_the_step():
    scene = scene_of(HOUSES, 1, **RAW | {"solver": "stochastic", "alpha": 1e-9})
    batch = fit_chart(scene).marks["batch"]
    (x,), (y,) = batch.x, batch.y
    assert_allclose(scene.study.state.theta, 1 - 1e-9 * 5 * (1 + x - y) * np.array([1, x]))


def test_the_answer_has_one_line_and_axes_that_fit_the_data():
    figure, y = fit_chart(scene_of(HOUSES, 0, answer=True)), HOUSES["price"]
    line = figure.marks["now"]
    assert_allclose(line.y, np.polyval(np.polyfit(*HOUSES.values(), 1), line.x))
    assert "exact" not in figure.marks and "Now" not in legend(figure)
    assert f"R² = {np.corrcoef(*HOUSES.values())[0, 1] ** 2:.4f}" in legend(figure)
    assert figure.y.high - figure.y.low < 1.2 * np.ptp(y)


def test_each_level_has_a_colour_a_line_and_a_band():
    figure = fit_chart(scene_of(sample(), formula="y ~ a * group", view={"bands": True}))
    marks, data, known = figure.marks, sample(), ols("y ~ a * group")
    for index, level in enumerate(["north", "south", "west"]):
        rows, line, band = (marks[f"{name} {index}"] for name in ("rows", "now", "confidence band"))
        expected = known.get_prediction(DataFrame({"a": line.x, "group": level})).summary_frame()
        assert_allclose(rows.y, data["y"][data["group"] == level])
        assert_allclose(line.y, expected["mean"])
        assert_allclose([band.low, band.high], [expected.mean_ci_lower, expected.mean_ci_upper])
        (key,) = (key for key in figure.keys if key.text == level)
        assert rows.colour == line.colour == band.colour == key.colour


def test_the_answer_states_each_level_s_own_equation():
    figure, data = fit_chart(scene_of(sample(), formula="y ~ a * group", answer=True)), sample()
    for level in ("north", "south", "west"):
        slope, intercept = np.polyfit(*(data[name][data["group"] == level] for name in "ay"), 1)
        assert f"{level}:  y = −{-intercept:.4g} + {slope:.4g}·a" in legend(figure)


def test_a_category_across_has_a_level_line_at_each_mean():
    figure, data = fit_chart(linear("group")), DataFrame(sample())
    x, y = vertices(figure.marks["now"])
    assert_allclose(y[::2], data.groupby("group").y.mean())
    assert [figure.x.levels[at] for at in np.rint(x[::2]).astype(int)] == ["north", "south", "west"]
    assert [figure.x.levels[round(at)] for at in figure.marks["rows"].x] == list(data.group)


def test_a_number_colours_by_ranges_that_the_legend_names():
    figure, w = fit_chart(linear("a", view={"colour": "w"})), sample()["w"]
    labels = [key.text for key in figure.keys if key.colour.startswith("ramp")]
    edges = [-np.inf, *(float(label.split()[-1]) for label in labels[:-1]), np.inf]
    for index in range(5):
        expected = np.flatnonzero((w >= edges[index]) & (w < edges[index + 1]))
        assert list(figure.marks[f"rows {index}"].rows) == list(expected)
        assert 18 <= len(expected) <= 30


@pytest.mark.parametrize("logarithmic", [False, True])
def test_a_transformed_fit_is_drawn_in_the_data_s_units(logarithmic):
    view = {"log_x": logarithmic, "log_y": logarithmic}
    figure = fit_chart(scene_of(HOUSES, formula="log(price) ~ log(area)", view=view))
    line, rows = figure.marks["now"], figure.marks["rows"]
    x, y, *cells = (10**at if logarithmic else at for at in (line.x, line.y, rows.x, rows.y))
    slope, intercept = np.polyfit(*np.log(list(HOUSES.values())), 1)
    assert_allclose(y, np.exp(intercept) * x**slope)
    assert_allclose(cells, list(HOUSES.values()))
    assert (figure.x.label, figure.y.label) == ("area", "price")


def test_a_log_axis_counts_the_rows_that_it_cannot_show():
    figure = fit_chart(linear("a", view={"log_y": True}))
    assert f"cannot show {np.sum(sample()['y'] <= 0)} rows" in legend(figure)


def test_held_out_rows_are_drawn_apart():
    marks, data = fit_chart(linear("a", holdout="group == 'west'")).marks, sample()
    west = data["group"] == "west"
    assert_allclose([marks["held out"].x, marks["held out"].y], [data["a"][west], data["y"][west]])
    assert_allclose(marks["rows"].x, data["a"][~west])
    assert marks["held out"].symbol != marks["rows"].symbol


def test_a_prediction_band_needs_the_new_row_s_weight():
    figure = fit_chart(linear("a", weights="w", view={"bands": True}))
    assert "prediction band" not in figure.marks and "prediction" not in legend(figure)
    band = fit_chart(linear("a", weights="w", new_weight=4, view={"bands": True})).marks[
        "prediction band"
    ]
    known = ols("y ~ a", weighted=True).get_prediction(DataFrame({"a": band.x}), weights=4)
    assert_allclose(band.high, known.summary_frame().obs_ci_upper)


def test_sticks_and_squares_are_the_residuals_of_the_step():
    start, (area, price) = {"start": (100, 0.1)}, np.array(list(HOUSES.values()))
    sticks = fit_chart(scene_of(HOUSES, 0, {"residuals": "sticks"}, **start)).marks["residuals"]
    assert_allclose(sticks.y.reshape(5, 3).T[:2], [price, 100 + 0.1 * area])
    scene = scene_of(HOUSES, 0, {"residuals": "squares"}, **start)
    figure = fit_chart(scene)
    squares, pixel = figure.marks["squares"], figure.box.size / scene.pixels
    misses = np.abs(price - 100 - 0.1 * area)
    assert_allclose((squares.high - squares.low)[::3], misses)
    assert_allclose((squares.x[1::3] - squares.x[::3]) / pixel[0], misses / pixel[1])
    assert f"loss {np.mean(misses**2) / 2:.4g}" in legend(figure)


def test_the_noise_is_the_likeliest_gaussian_round_the_line():
    figure, known = fit_chart(linear("a", view={"noise": True})), ols("y ~ a")
    bell, sigma = figure.marks["noise 1"], np.std(known.resid)
    foot = bell.x[0] - (bell.x[-1] - bell.x[0]) / (np.exp(3.2**2 / 2) - 1)
    middle = known.params @ [1, foot]
    shape = np.exp(-(((bell.high - middle) / sigma) ** 2) / 2)
    assert_allclose((bell.x - foot) / (bell.x[-1] - foot), shape)
    assert f"log-likelihood −{-known.llf:.5g}" in legend(figure)


def test_the_handles_are_on_the_line_and_give_it_back():
    scene = scene_of(HOUSES, 0, {"handles": True}, start=(100, 0.1))
    marks = fit_chart(scene).marks
    handles = marks["line handles"]
    assert_allclose(handles.y, 100 + 0.1 * handles.x)
    assert_allclose(start_through(scene.study.problem, handles.x, handles.y), (100, 0.1))
    assert "exact" not in marks
    assert "line handles" not in fit_chart(replace(scene, printed=True)).marks


def test_many_zeros_and_ones_are_spread_out_with_their_shares():
    data = sample("logistic", 10_000)
    figure = fit_chart(scene_of(data, y="y", x=["a"], model="logistic"))
    rows, shares = figure.marks["rows"], figure.marks["proportions"]
    assert list(np.rint(rows.y)) == list(data["y"]) and len(np.unique(rows.y)) > 9000
    edges = np.linspace(figure.x.low, figure.x.high, 21)
    known = DataFrame(data).groupby(np.digitize(data["a"], edges))[["a", "y"]].mean()
    assert_allclose([shares.x, shares.y], [known.a, known.y])


def test_counts_are_drawn_as_rates_with_their_curve():
    data = DataFrame(counts())
    scene = scene_of(counts(), y="y", x=["a"], model="poisson", exposure="w", view={"bands": True})
    figure = fit_chart(scene)
    band = figure.marks["confidence band"]
    known = smf.glm("y ~ a", data, family=sm.families.Poisson(), exposure=data.w).fit(tol=1e-13)
    expected = known.get_prediction(DataFrame({"a": band.x}), exposure=1.0).summary_frame()
    assert_allclose(figure.marks["rows"].y, data.y / data.w)
    assert_allclose(figure.marks["now"].y, expected["mean"], rtol=1e-6)
    assert_allclose(band.low, expected.mean_ci_lower, rtol=1e-5)
    assert figure.y.label == "y / w"


def softmax(*x):
    data = three_classes()
    terms = sm.add_constant(np.column_stack([data[name] for name in x]))
    known = sm.MNLogit(np.unique(data["y"], return_inverse=True)[1], terms).fit(disp=0)
    return fit_chart(scene_of(data, y="y", x=x, model="softmax")).marks, known


def test_each_class_has_its_probability_curve():
    marks, known = softmax("a")
    expected = known.predict(sm.add_constant(marks["now 0"].x))
    assert_allclose([marks[f"now {k}"].y for k in range(3)], expected.T, atol=1e-6)
    assert_allclose(marks["class 1"].x, sample()["a"][three_classes()["y"] == "mid"])


def test_each_class_has_the_region_where_it_is_likeliest():
    marks, known = softmax("a", "b")
    shades = np.array([marks[f"class {k} side"].opacity for k in range(3)])
    cells = np.column_stack(grid(marks["class 0 side"].box, shades.shape[1]))
    likeliest = known.predict(sm.add_constant(cells)).argmax(axis=1)
    assert set(likeliest) == {0, 1, 2}
    assert (shades.argmax(axis=0).ravel() == likeliest).all()
    edge = np.sort(known.predict(sm.add_constant(np.column_stack(vertices(marks["now"])))))
    assert_allclose(edge[:, -1], edge[:, -2], atol=0.01)


def test_a_boundary_between_two_of_three_classes_is_drawn_once():
    random = np.random.default_rng(0)
    classes = np.repeat([0, 1, 2], 50)
    a, b = np.array([[0, 3, 1.5], [0, 0, 3]])[:, classes] + random.normal(size=(2, 150))
    data = {"a": a, "b": b, "y": np.array(["p", "q", "r"])[classes]}
    line = fit_chart(scene_of(data, y="y", x=["a", "b"], model="softmax")).marks["now"]
    known = sm.MNLogit(classes, sm.add_constant(np.c_[a, b])).fit(disp=0)
    points = np.c_[line.x, line.y]
    lengths, middles = np.hypot(*np.diff(points, axis=0).T), (points[1:] + points[:-1]) / 2
    lengths, middles = lengths[np.isfinite(lengths)], middles[np.isfinite(lengths)]
    third = known.predict(sm.add_constant(middles)).argmin(axis=1)
    for absent in range(3):
        span = np.hypot(*np.ptp(middles[third == absent], axis=0))
        assert lengths[third == absent].sum() == pytest.approx(span, rel=0.1)


def test_a_robust_fit_is_drawn_against_least_squares_with_its_light_rows():
    data = sample()
    data["y"][:3] += 15
    marks = fit_chart(scene_of(data, y="y", x=["a"], model="huber")).marks
    known = sm.RLM(data["y"], sm.add_constant(data["a"])).fit(tol=1e-12, conv="coefs")
    x = marks["now"].x
    assert_allclose(marks["now"].y, known.predict(sm.add_constant(x)), atol=1e-6)
    assert_allclose(marks["least squares"].y, np.polyval(np.polyfit(data["a"], data["y"], 1), x))
    light, halos = known.weights < 1, marks["down-weighted"]
    assert_allclose(halos.x, data["a"][light])
    assert np.corrcoef(halos.opacity, known.weights[light])[0, 1] == pytest.approx(-1)


def test_an_equation_for_print_is_whole():
    scene = linear("a b", degree=3)
    assert legend(fit_chart(scene)).count("…") == 1
    printed = legend(fit_chart(replace(scene, printed=True)))
    assert "…" not in printed and "·b³" in printed


def test_a_curve_and_its_equation():
    x = np.linspace(0.1, 5, 30)
    y = 8 * x / (0.1 + x) + np.random.default_rng(0).normal(0, 0.1, 30)
    figure = fit_chart(scene_of({"x": x, "y": y}, model="curve", formula="y ~ V*x/(K + x)"))
    (top, half), _ = curve_fit(lambda x, top, half: top * x / (half + x), x, y, (8, 0.1))
    line = figure.marks["now"]
    assert_allclose(line.y, top * line.x / (half + line.x), rtol=1e-5)
    assert f"y = {top:.4g}·x/({half:.4g} + x)" in legend(figure)


def test_each_level_of_a_category_has_its_own_piece_of_band():
    outlines = fit_chart(linear("group", view={"bands": True})).marks["confidence band"].outlines()
    known = ols("y ~ 0 + group").conf_int().to_numpy()
    assert_allclose([(y.min(), y.max()) for _, y in outlines], known)
    assert_allclose([x.mean() for x, _ in outlines], range(len(known)), atol=1e-12)


def test_the_weights_of_a_large_local_fit_are_said_to_be_of_a_sample():
    scene = scene_of(sample(rows=3100), y="y", x=["a", "b"], model="local", bandwidth=1)
    assert "Weights are shown for 3,000 random rows." in legend(fit_chart(scene))
