"""Column summaries, correlations and `describe`, against pandas and numpy."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg_gui
from linreg_gui.cli import main
from linreg_gui.data.correlations import correlate, correlations_of
from linreg_gui.data.read import read
from linreg_gui.data.summaries import summarise
from linreg_gui.data.table import Column


def column(values, name="x"):
    return Column(name, "number", np.array(values, dtype=float))


@pytest.mark.parametrize("seed", range(30))
def test_a_summary_agrees_with_pandas_and_its_bars_hold_every_value(seed):
    random = np.random.default_rng(seed)
    values = random.lognormal(size=random.integers(3, 400)) * 10.0 ** random.integers(-3, 6)
    values = (values - random.choice([0, values.mean(), -1e7])).round(random.integers(0, 7))
    values[2:][random.random(len(values) - 2) < 0.2] = np.nan
    found, series = summarise(column(values)), pd.Series(values)
    ours = found.count, found.mean, found.sd, *found.quantiles
    assert ours == approx(series.describe().tolist(), rel=1e-6)
    assert (found.missing, found.distinct) == (series.isna().sum(), series.nunique())
    assert found.bars.tolist() == np.histogram(series.dropna(), found.edges)[0].tolist()
    assert found.bars.sum() == found.count and len(found.bars) < 70


@pytest.mark.parametrize("scale", [1e-200, 1e200, 5e307])
def test_extreme_values_do_not_overflow(scale):
    found = summarise(column(np.array([1, 2, 3]) * scale))
    assert (found.mean / scale, found.sd / scale, found.bars.sum()) == approx((2, 1, 3))


def test_a_value_on_a_decimal_edge_is_in_the_bar_that_starts_there():
    found = summarise(column(np.repeat(np.arange(11) / 10, 100)))
    assert found.bars.tolist() == [100] * 11


@pytest.mark.parametrize("rows", [12, 300, 150_000])
def test_correlations_use_the_rows_that_each_pair_has(rows):
    random = np.random.default_rng(rows)
    values = random.normal(size=(rows, 5)) + random.normal(size=(rows, 1)) + [0, 1e6, 0, -5, 0]
    values[:, :3][random.random((rows, 3)) < 0.3] = np.nan
    frame = pd.DataFrame(values, columns=list("abcde"))
    found = correlations_of(read(frame))
    np.testing.assert_allclose(found.r, frame.corr(min_periods=3), atol=1e-8)
    assert (found.rows == frame.notna().astype(int).T @ frame.notna().astype(int)).all(axis=None)


def test_a_pair_keeps_its_digits_when_a_column_hardly_varies_on_its_rows():
    x, y = column([1e12, 1, 2, 4, 3]), column([np.nan, 1, 3, 4, 9], "y")
    assert correlate([x, y]).r[0, 1] == approx(np.corrcoef([1, 2, 4, 3], [1, 3, 4, 9])[0, 1])
    assert np.isnan(correlate([column([7, 0.1, 0.1, 0.1, 0.1]), y]).r[0, 1])


def test_the_strongest_correlations_leave_out_ids_and_row_numbers():
    year, price = [2001, 2002, 2003, 2004, 2005], [1, 3, 2, 5, 4]
    data = {"Order": range(1, 6), "year": year, "PID": [7, 8, 9, 11, 12], "price": price}
    found = linreg_gui.describe(data)
    assert found.correlations() == [
        {"first": "year", "second": "price", "r": approx(0.8), "rows": 5}
    ]
    assert [each["second"] for each in found.correlations("price")] == ["year"]
    assert [each["second"] for each in found.correlations("Order")] == ["year", "price"]


def test_describe_prepares_prints_and_saves(tmp_path, capsys):
    path, out = tmp_path / "d.csv", tmp_path / "out.csv"
    path.write_text("a,g,day\n1,=u,2024-01-01\n2,=u,2024-01-03\n-99,v,\n9,=u,2024-01-08\n")
    found = linreg_gui.describe(path, missing=["-99"], columns={"b": "-2*a"})
    assert [found["b"][key] for key in ("count", "missing", "mean", "max")] == [3, 1, -8, -2]
    assert (found["day"]["median"], found["g"]["mode"]) == ("2024-01-03", "=u")
    assert found.correlations("a")[0] == {"first": "a", "second": "b", "r": approx(-1), "rows": 3}

    options = "--missing", "-99", "--column", "b=-2*a", "--json", "-o", str(out)
    assert main(["describe", str(path), *options]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [each["column"] for each in printed["columns"]] == ["a", "g", "day", "b"]
    saved = pd.read_csv(out).set_index("column")
    assert (saved.loc["g", "mode"], saved.loc["b", "min"]) == ("'=u", "-18")
    assert main(["describe", str(path)]) == 0
    assert "4 rows, 3 columns" in capsys.readouterr().out
    assert main(["describe", str(path), "-o", str(path)]) == 2
    assert path.read_text().startswith("a,g,day")
    with pytest.raises(linreg_gui.InputError, match="“model” is not an option"):
        linreg_gui.describe(path, model="linear")
