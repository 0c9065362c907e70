"""The columns that are chosen for the user, and the order of a category's levels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from linreg_gui import InputError, fit
from linreg_gui.data.defaults import choose_columns, most_correlated, two_valued
from linreg_gui.data.editing import edited
from linreg_gui.data.read import read

RNG = np.random.default_rng(0)
T, LEVEL = RNG.normal(size=(2, 40))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("k", np.ones(40)),
        ("k", np.arange(40) == 7),
        ("flag", np.arange(40) % 3),
        ("is_valid", np.arange(40) % 2),
        ("k", np.arange(40) + 1),
        ("k", RNG.permutation(40) + 1001),
        ("k", RNG.integers(5 * 10**8, 9 * 10**8, 40)),
        ("k", RNG.integers(1990, 2020, 40)),
        ("yr", RNG.integers(70, 83, 40)),
    ],
)
def test_what_is_never_the_target(name, values):
    assert choose_columns(read({"t": T, "level": LEVEL, name: values}), None, None).y == "level"


def test_a_constant_flag_is_no_predictor_either():
    table = read({"t": np.arange(40), "level": LEVEL, "flag": np.zeros(40)})
    chosen = choose_columns(table, None, None)
    assert (chosen.y, chosen.x) == ("level", ("t",))
    guess, unused = map(str, chosen.notes)
    assert "“level” is a guess" in guess
    assert unused.startswith("Not used as predictors: “flag”.")
    assert not choose_columns(table, "level", ("t",)).notes


def test_a_column_of_ones_stands_in_for_the_intercept():
    table = read({"one": np.ones(40), "t": T, "y": LEVEL})
    assert choose_columns(table, None, None, intercept=False).x == ("one", "t")


def test_a_lone_date_is_the_natural_x():
    table = read({"day": np.arange(40).astype("M8[D]"), "t": T, "level": T + LEVEL})
    assert choose_columns(table, None, None, just_one=True).x == ("day",)
    assert choose_columns(table, None, None).x == ("day", "t")
    assert choose_columns(table, "level", None).x == ("t",)


@pytest.mark.parametrize(
    ("name", "y"),
    [("ames.csv", "price"), ("penguins.csv", "body_mass_g"), ("Carseats.csv", "Sales"),
     ("Auto.csv", "mpg"), ("Hitters.csv", "Salary"), ("ex2data1.txt", "column_3"),
     ("quine.csv", "Days"), ("winequality-red.csv", "quality"), ("Advertising.csv", "Sales")],
)  # fmt: skip
def test_reference_files(reference, name, y):
    chosen = choose_columns(
        read(reference / "files" / name), None, ("Age",) if y == "Days" else None
    )
    assert chosen.y == y
    assert not {"rownames", "Order", "PID", "Yr.Sold", "Year.Built"} & set(chosen.x)


def test_a_window_opens_on_a_category_if_there_is_nothing_else():
    table = read({"name": list("abcd"), "group": list("ppqq"), "days": [3, 1, 4, 9]})
    assert choose_columns(table, None, None, just_one=True).x == ("group",)


def test_a_rare_class_is_seen():
    rare = np.zeros(100_000)
    rare[RNG.choice(100_000, 30)] = 1
    data = {"dose": RNG.normal(size=100_000), "sex": RNG.integers(0, 2, 100_000), "dead": rare}
    assert fit(data, model="logistic").settings.y == "dead"
    assert two_valued(read(data)["dead"])
    assert not two_valued(read({"v": np.append(data["sex"], 0.5)})["v"])


def test_correlation_is_of_all_rows():
    y, weak = RNG.normal(size=(2, 300_000))
    spike = np.zeros(300_000)
    y[-1] = spike[-1] = 1000
    table = read({"weak": weak + y / 3, "spike": spike, "y": y})
    assert most_correlated(table, "y", ("weak", "spike")) == "spike"


ORDER = ["placebo", "low", "unused", "high"]
DOSES = ["high", "placebo", "low", "placebo", "low", "high"]


@pytest.mark.parametrize(
    "doses", [pd.Categorical(DOSES, ORDER), pl.Series(DOSES, dtype=pl.Enum(ORDER))]
)
def test_a_stated_order_is_kept(doses, tmp_path):
    data = {"dose": doses, "y": [7, 1, 3, 1, 5, 9]}
    result = fit(data, x="dose")
    expected = {"intercept": 1, "dose[low]": 3, "dose[high]": 7}
    assert {row["term"]: row["estimate"] for row in result.coefficients} == pytest.approx(expected)
    assert edited(read(data), {(0, 0): "a"})["dose"].levels == ("placebo", "low", "high", "a")
    result.save(tmp_path / "a.linreg")
    assert [row["term"] for row in fit(tmp_path / "a.linreg").coefficients] == list(expected)


def test_the_last_stated_class_is_the_positive_one():
    state = pd.Categorical.from_codes([0, 0, 1, 0, 1, 1], ["healthy", "diseased"])
    result = fit({"x": range(6), "y": state}, model="logistic")
    assert result.coefficients[1]["estimate"] > 0


def test_row_numbers_are_not_fitted_by_default():
    with pytest.raises(InputError, match="“rownames” only numbers the rows"):
        fit({"rownames": [1, 2, 3, 4], "group": list("ppqq")})
