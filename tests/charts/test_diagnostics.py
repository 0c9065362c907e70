"""The marks of the residual plots and the ROC curve, against statsmodels and scikit-learn."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pandas import DataFrame
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from linreg_gui.charts.diagnostics.residuals import diagnostic_chart
from linreg_gui.charts.diagnostics.roc import roc_chart
from linreg_gui.charts.primitives.figure import Label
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
from tests.samples import sample


def drawn(name, **options):
    return diagnostic_chart(linear(view={"diagnostic": name}, **options))


def test_residuals_against_fitted():
    rows, known = drawn("residuals").marks["rows"], ols("y ~ a + b")
    assert_allclose([rows.x, rows.y], [known.fittedvalues, known.resid])


def test_the_quantile_plot_rises_through_the_gaussian_quantiles():
    rows = drawn("quantiles").marks["rows"]
    known = ols("y ~ a + b").get_influence().resid_studentized_internal
    assert_allclose(rows.x, stats.norm.ppf((np.arange(120) + 0.5) / 120))
    assert_allclose(rows.y, np.sort(known))
    assert list(rows.rows) == list(np.argsort(known))


def test_the_histogram_and_its_gaussian():
    marks, residuals = drawn("histogram").marks, ols("y ~ a + b").resid
    edges = np.unique(marks["bars"].x)
    assert_allclose(
        marks["bars"].high[::2], np.histogram(residuals, edges)[0] / 120 / np.diff(edges)
    )
    bell = marks["gaussian"]
    assert_allclose(bell.y, stats.norm.pdf(bell.x, scale=np.std(residuals)))


def test_leverage_and_the_contour_of_cooks_distance():
    marks, known = drawn("leverage").marks, ols("y ~ a + b").get_influence()
    rows = marks["rows"]
    assert_allclose([rows.x, rows.y], [known.hat_matrix_diag, known.resid_studentized_internal])
    leverage, residual = vertices(marks["cook"])
    assert_allclose(residual**2 * leverage / (1 - leverage) / 3, 0.5)
    assert residual.min() < 0 < residual.max()


def test_cooks_distance_by_row():
    marks = drawn("cooks").marks
    assert_allclose(marks["rows"].y, ols("y ~ a + b").get_influence().cooks_distance[0])
    assert_allclose(marks["guide"].y, 4 / 120)


def test_the_roc_curve_has_false_positives_across():
    figure, y = roc_chart(logistic(threshold=0.7)), sample("logistic")["y"]
    chances = binomial("y ~ a + b").fittedvalues.to_numpy()
    false, true, _ = roc_curve(y, chances, drop_intermediate=False)
    points = np.unique(np.column_stack(vertices(figure.marks["roc"])), axis=0)
    assert_allclose(points, np.column_stack([false, true]), atol=1e-12)
    called, dot = chances >= 0.7, figure.marks["threshold"]
    assert_allclose([*dot.x, *dot.y], [called[y == 0].mean(), called[y == 1].mean()])
    assert (figure.x.label, figure.y.label) == ("false positive rate", "true positive rate")
    assert f"{roc_auc_score(y, chances):.4f}" in legend(figure)


def test_held_out_rows_have_their_own_roc_curve_if_they_have_both_classes():
    data = DataFrame(sample("logistic"))
    fitted, held_out = data[data.b <= data.b.median()], data[data.b > data.b.median()]
    chances = smf.glm("y ~ a + b", fitted, family=sm.families.Binomial()).fit().predict(held_out)
    figure = roc_chart(logistic(holdout=f"b > {data.b.median()}"))
    false, true, _ = roc_curve(held_out.y, chances, drop_intermediate=False)
    points = np.unique(np.column_stack(vertices(figure.marks["held out"])), axis=0)
    assert_allclose(points, np.column_stack([false, true]), atol=1e-12)
    assert f"held out, area {roc_auc_score(held_out.y, chances):.4f}" in legend(figure)
    one_class = roc_chart(logistic(holdout=f"y == 1 and b > {data.b.median()}"))
    assert "held out" not in one_class.marks


def test_a_weighted_fit_shows_root_weight_times_residual():
    figure, known = drawn("residuals", weights="w"), ols("y ~ a + b", weighted=True)
    assert_allclose(figure.marks["rows"].y, known.wresid)
    assert figure.y.label == "√weight × residual"


def test_counts_show_pearson_residuals():
    data = DataFrame(counts())
    rows = diagnostic_chart(scene_of(counts(), y="y", x=["a"], model="poisson")).marks["rows"]
    known = smf.glm("y ~ a", data, family=sm.families.Poisson()).fit(tol=1e-13)
    assert_allclose([rows.x, rows.y], [known.fittedvalues, known.resid_pearson], atol=1e-6)


def test_the_most_extreme_rows_are_labelled():
    scene, residuals = linear(), ols("y ~ a + b").resid.to_numpy()
    labels = [mark for mark in diagnostic_chart(scene).marks.values() if isinstance(mark, Label)]
    numbers = scene.study.table.numbers
    expected = {str(numbers[row]): residuals[row] for row in np.argsort(-np.abs(residuals))[:3]}
    assert {label.text: label.y for label in labels} == pytest.approx(expected)


@pytest.mark.parametrize(("rows", "tolerance"), [(120, 1e-9), (6000, 0.01)])
def test_the_smoother_is_lowess(rows, tolerance):
    data = sample(rows=rows)
    data["y"] += (data["a"] - 50) ** 2 / 100
    marks = diagnostic_chart(scene_of(data, y="y", x=["a"])).marks
    known = sm.nonparametric.lowess(marks["rows"].y, marks["rows"].x, it=0, xvals=marks["smooth"].x)
    assert_allclose(marks["smooth"].y, known, atol=tolerance * np.ptp(known))


def test_the_roc_curve_of_the_answer_ignores_the_step():
    y, chances = sample("logistic")["y"], binomial("y ~ a + b").fittedvalues
    assert f"{roc_auc_score(y, chances):.4f}" in legend(roc_chart(logistic(steps=0, answer=True)))


@pytest.mark.parametrize("sizes", [(10, 10, 10), (40, 4, 4)])
def test_the_smoother_joins_the_means_of_a_few_replicated_values(sizes):
    x = np.repeat([1.0, 2.0, 3.0], sizes)
    y = x**2 + np.random.default_rng(0).normal(0, 0.1, len(x))
    residuals = y - np.polyval(np.polyfit(x, y, 1), x)
    smooth = diagnostic_chart(scene_of({"x": x, "y": y}, y="y")).marks["smooth"]
    assert_allclose(smooth.y, [residuals[x == each].mean() for each in (1, 2, 3)], atol=1e-9)


def test_the_labels_of_rows_at_one_place_do_not_overlap_in_a_low_plot():
    x = np.r_[np.arange(30.0), 10, 10.1, 10.2]
    y = x + np.r_[np.sin(np.arange(30)), -20, -19, -18]
    figure = diagnostic_chart(replace(scene_of({"x": x, "y": y}, y="y"), pixels=(400, 110)))
    labels = [mark for mark in figure.marks.values() if isinstance(mark, Label)]
    box = figure.box
    levels = [110 * (m.y - box.bottom) / box.height + 20 * (m.anchor[1] - 0.5) for m in labels]
    assert len(levels) == 3 and min(levels) >= 10 - 1e-9 and max(levels) <= 100
    assert all(abs(one - other) > 12 for one, other in combinations(levels, 2))


def test_several_classes_show_the_probability_of_each_row_s_own():
    data = three_classes()
    codes = np.unique(data["y"], return_inverse=True)[1]
    known = sm.MNLogit(codes, sm.add_constant(data["a"])).fit(disp=0, tol=1e-12).predict()
    own = known[np.arange(len(codes)), codes]
    figure = diagnostic_chart(scene_of(data, y="y", x=["a"], model="softmax"))
    points = [mark for mark in figure.marks.values() if getattr(mark, "rows", None) is not None]
    assert [len(each.rows) for each in points] == np.bincount(codes).tolist()
    for each in points:
        assert_allclose(each.y, own[each.rows], atol=1e-7)
    labelled = [mark.y for mark in figure.marks.values() if isinstance(mark, Label)]
    assert_allclose(sorted(labelled), np.sort(own)[:3], atol=1e-7)
