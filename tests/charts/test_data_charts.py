"""The charts of the Data workspace, by the values of their marks."""

import numpy as np
import pandas as pd
from pytest import approx

from linreg_gui.charts.data.distribution import distribution
from linreg_gui.charts.data.matrices import correlation_map, pair_at, scatter_matrix
from linreg_gui.charts.data.pairs import pair
from linreg_gui.charts.data.scales import scale_of
from linreg_gui.charts.scene import Selection
from linreg_gui.data.read import read

FRAME = pd.DataFrame(
    {
        "n": [1, 2, 2, 3, 5, 5, 5, np.nan],
        "v": [10.0, 14, 11, 20, 31, 28, 40, 7],
        "g": list("aaabbbba"),
        "h": list("uvuvvvvu"),
    }
)
TABLE = read(FRAME)


def centres_and_tops(polygon):
    x, y = polygon.x.reshape(-1, 6)[:, :4], polygon.y.reshape(-1, 6)[:, :4]
    return x.mean(axis=1).round(9).tolist(), y.max(axis=1).tolist()


def test_a_histogram_counts_all_rows_and_the_selected_ones():
    marks = distribution(TABLE["n"], Selection(FRAME.g.to_numpy() == "a")).marks
    assert centres_and_tops(marks["bars"]) == ([1, 2, 3, 4, 5], [1, 2, 1, 0, 3])
    assert centres_and_tops(marks["selected"])[1] == [1, 2, 0, 0, 0]
    assert marks["median"].x.tolist() == [3, 3]
    scale = scale_of(TABLE["n"])
    assert np.flatnonzero(scale.rows_in_bars(2.4, 2.6)).tolist() == [1, 2, 3]
    assert not scale.rows_in_bars(9, 9).any() and not scale.rows_in_bars(0, 0).any()


def test_a_category_has_bars_for_its_most_common_levels():
    figure = distribution(TABLE["h"])
    assert (figure.x.levels, centres_and_tops(figure.marks["bars"])[1]) == (("u", "v"), [3, 5])
    many = distribution(read({"id": [f"p{i:02}" for i in range(50)] + ["p49"] * 3})["id"])
    assert (many.x.levels[-1], centres_and_tops(many.marks["bars"])[1][-1]) == ("p49", 4)
    assert many.keys[0].text == "The 30 most common of 50 levels of id"


def test_two_numbers_give_a_scatter_of_the_complete_rows():
    figure = pair(TABLE["v"], TABLE["n"])
    points = figure.marks["points"]
    assert (points.x.tolist(), points.y.tolist()) == (list(FRAME.n[:7]), list(FRAME.v[:7]))
    assert points.rows.tolist() == list(range(7))
    assert figure.keys[0].text == f"r = {FRAME.n.corr(FRAME.v):.2f}"


def test_a_number_and_a_category_give_box_plots_either_way_round():
    quartiles = FRAME.groupby("g").v.quantile([0.25, 0.5, 0.75]).unstack().to_numpy()
    upright, flat = pair(TABLE["v"], TABLE["g"]).marks, pair(TABLE["g"], TABLE["v"]).marks
    assert upright["boxes"].y.reshape(2, 6)[:, :2] == approx(quartiles[:, ::2])
    assert upright["medians"].y[::3] == approx(quartiles[:, 1])
    assert flat["medians"].x[::3] == approx(quartiles[:, 1])
    assert upright["points"].x.round().tolist() == (FRAME.g == "b").tolist()


def test_two_categories_give_their_counts():
    marks = pair(TABLE["h"], TABLE["g"]).marks
    for (i, j), number in np.ndenumerate(pd.crosstab(FRAME.h, FRAME.g)):
        assert marks[f"count {i} {j}"][:3] == (j, i, str(number))
    assert np.argsort(marks["counts"].opacity, axis=None).tolist() == [1, 2, 0, 3]


def test_the_map_shows_each_correlation_with_related_columns_together():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 200))
    signals = {"a1": a, "b1": b, "a2": -a, "b2": b, "a3": a}
    frame = pd.DataFrame(signals) + 0.4 * random.normal(size=(200, 5))
    figure = correlation_map(table := read(frame))
    assert "".join(name[0] for name in figure.x.levels) in ("aaabb", "bbaaa")
    wanted = frame.corr().loc[list(figure.y.levels), list(figure.x.levels)].to_numpy()
    depth = figure.marks["positive"].opacity.astype(float) - figure.marks["negative"].opacity
    assert depth / depth.max() == approx(wanted, abs=0.005)
    assert figure.marks["r 1 2"].text.replace("−", "-") == f"{wanted[2, 1]:.2f}"
    assert pair_at(table, 1.2, 1.7) == (
        figure.y.levels[2],
        figure.x.levels[1],
        approx(wanted[2, 1]),
    )
    assert pair_at(table, 5, 0) is None


def test_the_scatter_matrix_puts_each_pair_in_the_cell_that_its_axes_name():
    figure = scatter_matrix(TABLE, ("n", "v", "g"))
    points = figure.marks["points 1 0"]
    assert {figure.x.levels[round(x)] for x in points.x} == {"n"}
    assert {figure.y.levels[round(y)] for y in points.y} == {"v"}
    assert np.corrcoef(points.x, FRAME.n[points.rows])[0, 1] == approx(1)
    assert np.corrcoef(points.y, FRAME.v[points.rows])[0, 1] == approx(1)
    assert figure.marks["r 0 1"][:3] == (1, 2, f"{FRAME.n.corr(FRAME.v):.2f}")
    heights = np.array(centres_and_tops(figure.marks["bars 0"])[1]) - figure.marks["bars 0"].y[0]
    assert heights / heights[0] == approx([1, 2, 1, 0, 3])
