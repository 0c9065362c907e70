"""Error bars, dose axes and separate peaks, by the values of their marks."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from linreg_gui import fit
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.primitives.ticks import ticks
from linreg_gui.core.errors import InputError
from tests.charts.scenes import legend, scene_of, vertices

DOSES = np.array([0, 0.01, 0.1, 1, 10, 100])


def assay():
    dose, drug = np.tile(np.repeat(DOSES, 3), 2), np.repeat(["A", "B"], 18)
    noise = np.random.default_rng(0).normal(0, 3, 36)
    y = 20 + 80 / (1 + dose / np.where(drug == "A", 0.5, 2)) + noise
    return {"dose": dose, "drug": drug, "u": 1 + y / 50, "y": y}


def chart(view=None, data=None, **options):
    options = {"y": "y"} | ({} if "formula" in options else {"x": ["dose"]}) | options
    return fit_chart(scene_of(data or assay(), view=view, answer=True, **options))


def bars(line):
    """x, and the low and high ends, of the upright part of each bar."""
    x, y = (each[: len(each) // 3].reshape(-1, 3) for each in (line.x, line.y))
    return np.array([x[:, 0], y[:, 0], y[:, 1]])


@pytest.mark.parametrize(
    ("kind", "factor", "text"),
    [
        ("sd", 1, "mean ± SD (n = 3)"),
        ("sem", 3**-0.5, "mean ± SEM (n = 3)"),
        ("ci", stats.t.ppf(0.975, 2) * 3**-0.5, "mean and 95% confidence interval (n = 3)"),
    ],
)
def test_replicates_are_summarised_within_each_group(kind, factor, text):
    figure = chart({"error_bars": kind}, formula="y ~ dose*drug")
    for group, (_, rows) in enumerate(pd.DataFrame(assay()).groupby("drug")):
        mean, sd = rows.groupby("dose").y.agg(["mean", "std"]).to_numpy().T
        wanted = np.array([DOSES, mean - factor * sd, mean + factor * sd])
        assert bars(figure.marks[f"error bars {group}"]) == approx(wanted)
        assert figure.marks[f"means {group}"].y == approx(mean)
        assert len(figure.marks[f"rows {group}"].x) == 18
        assert figure.y.low < wanted[1].min() and wanted[2].max() < figure.y.high
    assert text in legend(figure)


@pytest.mark.parametrize("model", ["linear", "huber", "gamma", "local"])
def test_any_model_has_bars_and_a_log_axis_only_moves_them(model):
    figure = chart({"error_bars": "sd", "log_y": True}, model=model)
    mean, sd = pd.DataFrame(assay()).groupby("dose").y.agg(["mean", "std"]).to_numpy().T
    assert 10 ** bars(figure.marks["error bars"])[1:] == approx(np.array([mean - sd, mean + sd]))


def test_a_category_has_a_bar_at_each_level():
    figure = chart({"error_bars": "sem"}, formula="y ~ drug")
    mean, sem = pd.DataFrame(assay()).groupby("drug").y.agg(["mean", "sem"]).to_numpy().T
    assert bars(figure.marks["error bars"]) == approx(np.array([[0, 1], mean - sem, mean + sem]))


@pytest.mark.parametrize(("view", "options"), [({}, {"sigma": "u"}), ({"error_bars": "u"}, {})])
def test_each_row_has_its_own_error(view, options):
    figure, data = chart(view, **options), assay()
    wanted = np.array([data["dose"], data["y"] - data["u"], data["y"] + data["u"]])
    assert bars(figure.marks["error bars"]) == approx(wanted)
    assert ("± known σ" if options else "± u") in legend(figure)
    assert "error bars" not in chart({"error_bars": "none"}, **options).marks


def test_sigma_of_a_transformed_target_is_on_the_models_scale():
    figure, y = chart(formula="log(y) ~ dose", sigma="0.01*u"), assay()["y"]
    assert bars(figure.marks["error bars"])[2] == approx(y * np.exp(0.01 * assay()["u"]))


def test_bars_that_cannot_be_drawn_are_refused_with_the_cause():
    result = fit({"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]})
    for kind, cause in [("sem", "need replicates"), ("sigma", "need a known σ"), ("z", "called")]:
        with pytest.raises(InputError, match=cause):
            result.figure(error_bars=kind)


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"curve": "4pl"}, "log"),
        ({"formula": "y ~ d + a/(1 + (dose/c)^b)"}, "log"),
        ({"curve": "4pl", "view": {"log_x": False}}, "number"),
        ({"curve": "4pl", "where": "dose < 0.5 or dose > 50", "exclude": [1]}, "log"),
        ({"curve": "exponential-decay"}, "number"),
    ],
)
def test_a_dose_response_curve_has_a_log_axis_by_default(options, kind):
    assert chart(model="curve", **options).x.kind == kind


def test_a_dose_of_zero_stands_beyond_a_break():
    figure, dose = chart(model="curve", curve="4pl"), assay()["dose"]
    (zero, label), (first, _), *_ = ticks(figure.x, figure.x.low, figure.x.high, 600, upright=False)
    start, end = figure.x.break_span
    assert label == "0" and figure.x.low < zero < start < end < first <= -2
    x = figure.marks["rows"].x
    assert (x[dose == 0] == zero).all() and x[dose > 0] == approx(np.log10(dose[dose > 0]))
    along, heights = vertices(figure.marks["now"])
    assert not ((start < along) & (along < end)).any() and "cannot show" not in legend(figure)
    baseline = fit(assay(), model="curve", curve="4pl", y="y", x="dose").raw[1]
    assert (along[0], heights[0]) == approx((zero, baseline))


def test_an_export_has_the_bars_and_the_zero_dose_in_the_datas_units():
    result = fit(assay(), model="curve", curve="4pl", y="y", x="dose")
    (axes,) = result.figure(error_bars="sem").axes
    lines = {line.get_label(): line for line in axes.lines}
    assert lines["means"].get_xdata() == approx(DOSES) and "axis break" in lines
    mean, sem = pd.DataFrame(assay()).groupby("dose").y.agg(["mean", "sem"]).to_numpy().T
    assert lines["error bars"].get_ydata()[1:18:3] == approx(mean + sem)
    assert axes.get_xlim()[0] < 0 and axes.get_xticklabels()[0].get_text() == "0"
    decades = np.diff(axes.xaxis.get_transform().transform(DOSES[1:]))
    assert decades == approx(decades[0])


def test_each_peak_is_drawn_on_the_baseline_however_narrow():
    def peaks(x):
        return 5 / (1 + ((x - 300) / 1.5) ** 2), 3 / (1 + ((x - 640) / 30) ** 2)

    x = np.arange(1000.0)
    data = {"dose": x, "y": 1 + x / 500 + sum(peaks(x))}
    marks = chart(data=data, model="curve", curve="lorentzian-peaks", peaks=2).marks
    assert marks["baseline"].y == approx(1 + marks["baseline"].x / 500)
    for number, height in [(1, 5), (2, 3)]:
        along, top = vertices(marks[f"peak {number}"])
        assert top - 1 - along / 500 == approx(peaks(along)[number - 1])
        assert max(top - 1 - along / 500) == approx(height)
    assert marks["now"].y.max() == approx(data["y"].max())


def test_each_group_s_panel_has_its_own_means():
    view = {"layout": "panels", "error_bars": "sd"}
    figure = chart(view, model="curve", curve="4pl", by="drug")
    means = pd.DataFrame(assay()).groupby(["drug", "dose"]).y.mean()
    assert [panel.title for panel in figure.panels] == ["A", "B"]
    for panel in figure.panels:
        assert panel.marks["means"].y == approx(means[panel.title].to_numpy())


def test_the_legend_names_a_single_peak_in_the_singular():
    x = np.linspace(0, 10, 50)
    data = {"dose": x, "y": 1 + np.exp(-((x - 4) ** 2))}
    labels = legend(chart(data=data, model="curve", curve="gaussian-peak"))
    assert "peak" in labels and "peaks" not in labels
