import runpy

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from linreg_gui import fit
from tests.samples import sample


def exported(result, folder):
    result.save(folder / "model.py")
    return runpy.run_path(str(folder / "model.py"))["predict"]


@pytest.mark.parametrize(
    "options",
    [
        {"x": ["a", "b", "group"], "degree": 3, "weights": "w"},
        {"x": ["group", "a"], "intercept": False},
        {"x": ["a", "group"], "model": "logistic", "degree": 2},
        {"x": ["a"], "model": "local", "weights": "w"},
        {"x": ["a", "b"], "model": "local", "kernel": "tricube", "bandwidth": 1.2},
        {"x": ["a"], "model": "local", "kernel": "epanechnikov", "bandwidth": 0.7},
        {"x": ["a", "b"], "solver": "gradient", "max_iter": 3},
    ],
)
def test_it_gives_the_applications_predictions(options, tmp_path):
    new, result = sample(rows=30, seed=3), fit(sample(options.get("model", "linear")), **options)
    new["a"][4], new["group"][5] = np.nan, "east"
    predict, expected = exported(result, tmp_path), result.predict(new)["value"]
    assert predict(pd.DataFrame(new)) == approx(expected, 1e-9, nan_ok=True)
    one = {name: values[0] for name, values in new.items()}
    assert predict(one) == approx(expected[0], 1e-9, nan_ok=True)


def test_names_and_levels_stay_text(tmp_path):
    names = ["a\"'''\\ {x}", 'b"""\nraise SystemExit #']
    data = {names[0]: [0, 1, 2, 3, 4, 5], names[1]: names * 3, "y": [1, 3, 2, 5, 4, 7]}
    result = fit(data, x=names)
    assert exported(result, tmp_path)(data) == approx(result.predict(data)["value"])


def test_timestamps_and_dates(tmp_path):
    y = [1, 3, 2, 5, 4]
    cubic = fit({"x": 1_700_000_000 + 60 * np.arange(5), "y": y}, degree=3)
    assert exported(cubic, tmp_path)({"x": 1_700_000_000}) == approx(17 / 14)
    predict = exported(fit({"day": [f"2024-03-1{n}" for n in range(5)], "y": y}), tmp_path)
    for day in (
        "2024-03-15",
        20240315,
        19797,
        "2024-03-15T02:00+02:00",
        np.datetime64("2024-03-15"),
    ):
        assert predict({"day": day}) == approx(5.4)
    with pytest.raises(ValueError, match="'45366', could be several dates"):
        predict({"day": 45366})
    assert predict(pd.DataFrame({"day": pd.to_datetime(["2024-03-15", None])})) == approx(
        [5.4, np.nan], nan_ok=True
    )


def own_file(cells, folder, **options):
    """The fit of a file with these x, its own predictions, and the file as pandas reads it."""
    lines = (f"{cell};{y}" for cell, y in zip(cells.split(), (1, 3, 2, 5, 4, 7), strict=True))
    (path := folder / "data.csv").write_text("\n".join(["x;y", *lines]))
    result = fit(path, x=["x"], y="y", **options)
    return exported(result, folder), result.predict(path)["value"], pd.read_csv(path, sep=";")


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        ("20231229 20231230 20231231 20240101 20240102 20240103", {"types": {"x": "date"}}),
        ("20231229 20231230 NA 20240101 20240102 20240103", {"types": {"x": "date"}}),
        ("2020Q1 2020Q2 2020Q3 2020Q4 2021Q1 2021Q2", {}),
        ("08:00 08:30 09:15 10:00 11:45 13:00", {"times": "h:mm"}),
        ("North north South South North NORTH", {}),
        ("Aa aa Aa aa Aa aa", {"spellings": "keep"}),
        ("010 020 010 030 020 030", {"types": {"x": "text"}}),
        ("010 020 010 NA 020 020", {"types": {"x": "text"}}),
        ("TRUE FALSE TRUE FALSE FALSE TRUE", {}),
        ("1 2 -999 4 5 7", {"missing": -999}),
    ],
)
def test_the_fits_own_file_as_pandas_reads_it(cells, options, tmp_path):
    predict, expected, frame = own_file(cells, tmp_path, **options)
    assert np.isfinite(expected).sum() >= 5
    assert predict(frame) == approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("cells", "options", "named"),
    [
        ("010 10 010 10 020 020", {"types": {"x": "text"}}, "Row 1 of 'x', '10', could be"),
        ("2019 2020 2021 2022 2023 2024", {"types": {"x": "date"}}, "Row 1 of 'x', '2019'"),
        ("13/01/24 14/01/24 15/01/24 16/01/24 17/01/24 19/01/24", {}, "'13/01/24', is not a date"),
        ("1 2 3,5 4 5 6", {}, "Row 3 of 'x', '3,5', is not a plain number"),
        ("EU NA EU NA APAC APAC", {"missing": "none"}, "Row 2 of 'x'.*keep_default_na"),
    ],
)
def test_a_cell_that_pandas_leaves_in_doubt_is_named(cells, options, named, tmp_path):
    predict, _, frame = own_file(cells, tmp_path, **options)
    with pytest.raises(ValueError, match=named):
        predict(frame)


@pytest.mark.parametrize(
    "levels",
    [
        pd.to_datetime(["2024-01-01", "2024-02-01"]),
        pd.to_datetime(["2024-01-01 10:30", "2024-02-01 00:00"]).tz_localize("Asia/Tokyo"),
        pd.to_timedelta([1, 30], unit="h"),
    ],
)
def test_a_category_of_times(levels, tmp_path):
    data = pd.DataFrame({"g": pd.Categorical(levels.repeat(2)), "y": [1, 3, 6, 8]})
    assert exported(fit(data, x="g"), tmp_path)(data) == approx([2, 2, 7, 7])
