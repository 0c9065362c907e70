"""The marks of the charts on Analyse's Fit, Checks and Predict pages, against statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import statsmodels.api as sm
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

from linreg_gui.charts.diagnostics.coefficients import coefficients_chart
from linreg_gui.charts.diagnostics.overview import by_predictor_chart, overview_chart
from linreg_gui.charts.fit.predictions import predictions_chart
from linreg_gui.study.actions.revising import set_to_predict
from tests.charts.scenes import binomial, linear, logistic, ols, scene_of, vertices
from tests.samples import sample


def by_level(figure, suffix=""):
    """The x of each line's marks, by its name on the y axis."""
    found = {}
    for name in ("clear", "unclear"):
        if mark := figure.marks.get(name + suffix):
            for x, y in zip(*vertices(mark), strict=True):
                found.setdefault(figure.y.levels[int(y)], []).append(x)
    return found


def test_coefficients_with_their_intervals():
    theirs, data = ols("y ~ a + b"), pd.DataFrame(sample())
    for standardised in (False, True):
        figure = coefficients_chart(linear(view={"standardised": standardised}))
        assert figure.y.levels == ("b", "a")  # the first is at the top
        for name in "ab":
            scale = data[name].std() / data.y.std() if standardised else 1
            assert by_level(figure)[name] == approx([theirs.params[name] * scale])
            ends = theirs.conf_int().loc[name] * scale
            assert by_level(figure, " intervals")[name] == approx(list(ends))


def test_an_interval_that_contains_zero_is_grey():
    data = sample()
    data["noise"] = np.random.default_rng(77).normal(size=len(data["y"]))
    figure = coefficients_chart(scene_of(data, y="y", x=["a", "noise"]))
    assert [figure.y.levels[int(y)] for y in figure.marks["unclear"].y] == ["noise"]


def test_the_four_standard_plots():
    theirs = ols("y ~ a + b")
    influence = theirs.get_influence()
    standardised = influence.resid_studentized_internal
    first, normal, scale, leverage = (p.marks["rows"] for p in overview_chart(linear()).panels)
    assert (first.x, first.y) == (approx(theirs.fittedvalues.array), approx(theirs.resid.array))
    assert normal.y == approx(np.sort(standardised))
    assert (scale.x, scale.y) == (approx(first.x), approx(np.sqrt(np.abs(standardised))))
    assert (leverage.x, leverage.y) == (approx(influence.hat_matrix_diag), approx(standardised))


def test_residuals_against_each_predictor():
    data, residuals = sample(), ols("y ~ a + b + group").resid.to_numpy()
    a, b, group = by_predictor_chart(linear("a b group")).panels
    for panel, name in ((a, "a"), (b, "b")):
        assert (panel.x.label, panel.marks["rows"].x) == (name, approx(data[name]))
        assert panel.marks["rows"].y == approx(residuals)
    assert [group.x.levels[round(x)] for x in group.marks["rows"].x] == list(data["group"])
    assert group.marks["means"].y == approx([0] * len(group.x.levels), abs=1e-9)


def test_binned_residuals_and_calibration():
    rows = pd.DataFrame(sample("logistic")).assign(p=binomial("y ~ a + b").fittedvalues)
    binned, calibration, roc, _ = overview_chart(logistic()).panels
    assert "roc" in roc.marks

    def bins(column, count):
        rank = rows[column].rank() - 1
        return rows.assign(r=rows.y - rows.p, v=rows.p * (1 - rows.p)).groupby(
            rank * count // len(rows)
        )

    count = int(len(rows) ** 0.5)
    for figure, column in ((binned, "p"), (by_predictor_chart(logistic()).panels[0], "a")):
        groups, (inside, outside) = (
            bins(column, count),
            map(figure.marks.get, ("inside", "outside")),
        )
        order = np.argsort(x := np.r_[inside.x, outside.x])
        assert x[order] == approx(groups[column].mean().array, abs=1e-6)
        assert np.r_[inside.y, outside.y][order] == approx(groups.r.mean().array, abs=1e-6)
        margins = 2 * np.sqrt(groups.v.sum()) / groups.size()
        assert figure.marks["band"].high == approx(margins.array, abs=1e-6)

    groups = bins("p", 10)
    assert calibration.marks["bins"].x == approx(groups.p.mean().array, abs=1e-6)
    assert calibration.marks["bins"].y == approx(groups.y.mean().array)
    wilson = np.column_stack(proportion_confint(groups.y.sum(), groups.size(), method="wilson"))
    assert vertices(calibration.marks["intervals"])[1] == approx(wilson.ravel(), abs=1e-6)


def with_inputs(scene, **inputs):
    return replace(scene, study=set_to_predict(scene.study, **inputs), answer=True)


def test_predictions_are_marked_with_their_intervals():
    for x in ("a", "a b"):
        figure = predictions_chart(with_inputs(linear(x), rows=({"a": "90", "b": "1"},)))
        theirs = ols("y ~ " + x.replace(" ", "+")).get_prediction(
            pd.DataFrame({"a": [90], "b": [1]})
        )
        mark = figure.marks["predictions"]
        assert mark.y == approx(theirs.predicted_mean)
        assert mark.x == approx([90] if x == "a" else theirs.predicted_mean)
        assert vertices(figure.marks["intervals"])[1] == approx(theirs.conf_int(obs=True)[0])
        assert figure.box.contains(mark.x, mark.y).all()


def test_inverse_predictions_are_marked():
    figure = predictions_chart(with_inputs(linear("a", view={"table": "inverse"}), measured="1"))
    intercept, slope = ols("y ~ a").params
    mark = figure.marks["predictions"]
    assert (mark.x, mark.y) == (approx([(1 - intercept) / slope]), approx([1]))


def test_x_from_y_is_marked_on_the_curve_of_each_group():
    x = np.tile([1.0, 2, 4, 8], 2)
    data = {"x": x, "g": list("aaaabbbb"), "y": np.repeat([2, 4], 4) * x}
    options = {"model": "curve", "formula": "y ~ k*x", "by": "g"}
    scene = scene_of(data, view={"table": "inverse"}, **options)
    figure = predictions_chart(with_inputs(scene, measured="12"))
    assert figure.x.label == "x"
    assert figure.marks["predictions"].x == approx([6, 3])


def test_the_fitted_line_reaches_an_extrapolated_prediction():
    figure = predictions_chart(with_inputs(linear("a"), rows=({"a": "900"},)))
    line = figure.marks["now"]
    assert np.interp(900, line.x, line.y) == approx(figure.marks["predictions"].y[0])


def test_the_band_of_binned_residuals_counts_every_trial():
    trials, dead = np.array([20, 35, 10, 50]), np.array([2, 12, 6, 44])
    data = {"dose": [1, 2, 3, 4], "dead": dead, "total": trials}
    scene = scene_of(data, formula="dead ~ dose", model="logistic", trials="total")
    counts, terms = np.c_[dead, trials - dead], sm.add_constant(data["dose"])
    p = sm.GLM(counts, terms, family=sm.families.Binomial()).fit().fittedvalues
    band = overview_chart(scene).panels[0].marks["band"]
    variances, totals = np.reshape([trials * p * (1 - p), trials], (2, 2, 2)).sum(axis=2)  # 2 bins
    assert band.high == approx(2 * np.sqrt(variances) / totals)
