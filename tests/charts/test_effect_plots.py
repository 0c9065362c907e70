"""The values of the marks in effect plots and in the interaction plot."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

from linreg_gui.charts.catalogue import chart_named
from linreg_gui.charts.effects.panels import effects_chart
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.layout import layout_of
from linreg_gui.charts.styling import styled
from linreg_gui.study.settings.figure_style import FigureStyle
from tests.charts.scenes import legend, scene_of, vertices
from tests.inference.random_effects import random_model


@pytest.fixture
def data():
    return pd.DataFrame(random_model(0)[0])


def test_a_number_has_a_line_a_band_and_partial_residuals_for_each_group(data):
    figure = effects_chart(scene_of(data, formula="y ~ x * h + z"))
    theirs, marks = smf.ols("y ~ x * h + z", data).fit(), figure.panels[0].marks
    assert [panel.x.label for panel in figure.panels] == ["▸ x", "h", "z"]
    assert "h: | p | q" in legend(figure)
    for line, level in enumerate("pq"):
        own, band = data[data.h == level], marks[f"band {line}"]
        assert band.x[[0, -1]] == approx([own.x.min(), own.x.max()])
        at = pd.DataFrame({"x": band.x, "h": level, "z": data.z.mean()})
        wanted = theirs.get_prediction(at)
        assert marks[f"line {line}"].y == approx(wanted.predicted_mean)
        assert np.c_[band.low, band.high] == approx(wanted.conf_int())
        points = marks[f"residuals {line}"]
        assert points.rows.tolist() == own.index.tolist()
        assert points.y == approx((own.y - theirs.params["z"] * (own.z - data.z.mean())).values)


@pytest.mark.parametrize("lowest", [0.0, 0.1])
def test_a_dose_has_the_log_axis_of_the_fits_plot(lowest):
    dose = np.repeat([lowest, 1, 3, 10, 30, 100, 300, 1000], 2)
    data = {"dose": dose, "y": 5 + 95 / (1 + (dose / 30) ** 1.2) + np.tile([-0.5, 0.5], 8)}
    scene = scene_of(data, y="y", model="curve", curve="4pl")
    (panel,) = effects_chart(scene).panels
    assert (panel.x.kind, panel.x.zero_gap) == ("log", fit_chart(scene).x.zero_gap)
    assert panel.x.values_at(panel.marks["residuals 0"].x) == approx(dose)
    x, y = vertices(panel.marks["line 0"])
    assert panel.x.values_at(x[[0, -1]]) == approx([lowest, 1000])
    assert y == approx(5 + 95 / (1 + (panel.x.values_at(x) / 30) ** 1.2))
    linear = scene_of(data, view={"log_x": False}, y="y", model="curve", curve="4pl")
    exported = styled(chart_named("effects", scene), FigureStyle(log_x=False), (800, 600))
    for figure in (effects_chart(linear), exported.figure):
        assert figure.panels[0].marks["residuals 0"].x == approx(dose)


def test_a_category_has_its_marginal_means_on_a_log_axis_for_a_logged_target(data):
    panel = effects_chart(scene_of(data, formula="log(y) ~ g + h")).panels[0]
    theirs = smf.ols("np.log(y) ~ g + h", data).fit()
    cells = [pd.DataFrame({"g": level, "h": ["p", "q"]}) for level in panel.x.levels]
    assert panel.y.kind == "log"
    assert 10 ** panel.marks["means 0"].y == approx(
        [np.exp(theirs.predict(c).mean()) for c in cells]
    )


def test_a_count_is_a_rate_and_two_numbers_split_each_other(data):
    data["y"] = data.y.round()
    figure = effects_chart(scene_of(data, formula="y ~ x * z", model="poisson", exposure="w"))
    theirs = smf.glm("y ~ x * z", data, family=sm.families.Poisson(), exposure=data.w).fit()
    at = [float(key.text) for key in figure.keys[1:4]]
    assert at == approx(data.z.quantile([0.1, 0.5, 0.9]).values, abs=0.1)
    for index, z in enumerate(at):
        line = figure.panels[0].marks[f"line {index}"]
        assert line.y == approx(theirs.predict(pd.DataFrame({"x": line.x, "z": z})).values)


def test_a_probability_has_binned_residuals(data):
    data = data.assign(y=1.0 * (data.y > 1.3), x=data.x.round().clip(3, 7))
    (panel,) = effects_chart(scene_of(data, formula="y ~ x", model="logistic")).panels
    points = panel.marks["residuals 0"]
    assert points.x == approx([3, 4, 5, 6, 7])
    assert points.y == approx(data.groupby("x").y.mean().values)


def test_several_classes_have_a_line_each(data):
    data["y"] = np.digitize(data.y, [1, 2])
    marks = effects_chart(scene_of(data, formula="y ~ x + z", model="softmax")).panels[0].marks
    at = pd.DataFrame({"x": marks["line 0"].x, "z": data.z.mean()})
    wanted = smf.mnlogit("y ~ x + z", data).fit(disp=False).predict(at).values
    assert np.column_stack([marks[f"line {k}"].y for k in range(3)]) == approx(wanted)


def test_two_categories_get_an_interaction_plot(data):
    data = data[(data.g != "b") | (data.h != "q")]
    figure = fit_chart(scene_of(data, view={"bands": True}, answer=True, formula="y ~ h * g"))
    means = data.groupby(["h", "g"]).y.mean().unstack()
    assert figure.x.levels == tuple(means.columns)
    for group, level in enumerate("pq"):
        points = figure.marks[f"means {group}"]
        assert points.x.round() == approx(range(len(means.columns)))
        assert points.y == approx(means.loc[level].values, nan_ok=True)
    cells = smf.ols("y ~ 0 + cell", data.assign(cell=data.g + data.h)).fit()
    assert figure.marks["intervals 0"].y[:2] == approx(cells.conf_int().loc["cell[ap]"].values)
    assert "not estimable" in legend(figure)


def test_a_boundary_is_the_default_only_where_it_shows_the_whole_model(data):
    data = data.assign(y=1.0 * (data.y > 1.3), k=data.w.round())
    two, many = (
        scene_of(data, formula=f, model="logistic") for f in ("y ~ k + x", "y ~ k + x + h")
    )
    assert layout_of(two.study.problem, two.view).kind == "plane"
    layout = layout_of(many.study.problem, many.view)
    assert (layout.kind, layout.against, layout.colour) == ("curve", "x", "h")


def test_no_two_lines_in_the_legend_look_alike():
    g, h = np.resize(list("abcde"), 90), np.resize(list("pqrstu"), 90)
    data = {"g": g, "h": h, "y": np.random.default_rng(0).normal(size=90)}
    figure = effects_chart(scene_of(data, formula="y ~ g * h"))
    keys = {(k.colour, k.swatch == "dashed") for k in figure.keys if k.swatch in ("line", "dashed")}
    lines = [m for panel in figure.panels for n, m in panel.marks.items() if n.startswith("line")]
    assert len(keys) == 11 and keys == {(line.colour, line.dashed) for line in lines}
    assert "Other predictors" not in legend(figure)


def test_a_group_that_cannot_be_fitted_has_no_line():
    x = np.arange(1.0, 14)
    data = {"x": x, "g": [*"pq" * 6, "r"], "y": 2 * x + np.sin(x)}
    scene = scene_of(data, model="curve", formula="y ~ a * x^b", by="g")
    marks = effects_chart(scene).panels[0].marks
    assert [np.isfinite(marks[f"line {line}"].y).any() for line in range(3)] == [True, True, False]
