"""The functions beyond arithmetic: in computed columns, in formulas and in the exported script."""

import runpy

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from linreg_gui import fit
from linreg_gui.core.errors import InputError
from linreg_gui.data.read import read
from linreg_gui.design.computed import ComputedColumn
from linreg_gui.design.expression import ExpressionError, label, parse
from linreg_gui.design.folds import assign_folds
from linreg_gui.study.actions.opening import open_source
from tests.design.designs import design_of
from tests.samples import column


def frame(rows=60, seed=0):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "x": random.normal(10, 3, rows),
            "z": random.normal(size=rows),
            "g": random.choice(["a", "b", "c"], rows).astype(object),
            "d": pd.Timestamp("1969-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D"),
        }
    )
    data["y"] = data.x + random.normal(size=rows)
    data.loc[[2, 7, 11, 12], "z"], data.loc[[3, 7, 15], "g"] = np.nan, None
    return data


def cells(computed):
    if computed.kind == "number":
        return computed.values.tolist()
    return [computed.text(row) for row in range(len(computed.values))]


BY_PANDAS = {
    "scale(z)": lambda f: (f.z - f.z.mean()) / f.z.std(),
    "x/sd(x) - mean(log(x))": lambda f: f.x / f.x.std() - np.log(f.x).mean(),
    "ifelse(missing(z), mean(z), z)": lambda f: f.z.fillna(f.z.mean()),
    "ifelse(z > 0, sqrt(z), 0)": lambda f: f.z.clip(0) ** 0.5,
    "lag(x) + diff(z, 2)": lambda f: f.x.shift() + f.z.diff(2),
    "round(x) + round(z, 2)": lambda f: f.x.round() + f.z.round(2),
    "100*year(d) + month(d)": lambda f: 100 * f.d.dt.year + f.d.dt.month,
    "diff(d)": lambda f: f.d.diff().dt.days,
    "weekday(d) in ('Saturday', 'Sunday')": lambda f: 1.0 * (f.d.dt.day_of_week >= 5),
    "missing(g) or g == 'a'": lambda f: 1.0 * (f.g.fillna("a") == "a"),
    "lag(g) == g": lambda f: (1.0 * (f.g.shift() == f.g)).where(f.g.notna() & f.g.shift().notna()),
    "weekday(d)": lambda f: f.d.dt.day_name(),
    "lag(g)": lambda f: f.g.shift().fillna(""),
    "ifelse(x > 10, 'high', g)": lambda f: f.g.where(f.x <= 10, "high").fillna(""),
    "cut(x, 8, 12)": lambda f: pd.cut(f.x, [-99, 8, 12, 99], labels=["≤ 8", "(8, 12]", "> 12"]),
    "d + 7": lambda f: (f.d + pd.Timedelta(days=7)).dt.strftime("%Y-%m-%d"),
    "ifelse(d < '1970-01-01', '1970-01-01', d)": lambda f: f.d.clip("1970-01-01").astype(str),
}


@pytest.mark.parametrize("text", BY_PANDAS)
def test_computed_columns_agree_with_pandas(text):
    table, expected = read(frame()), BY_PANDAS[text](frame()).tolist()
    found = cells(ComputedColumn.learn(table, "new", text).on(table))
    assert found == (expected if isinstance(found[0], str) else approx(expected, nan_ok=True))
    assert parse(label(parse(text))) == parse(text)


def test_new_rows_get_what_was_learnt():
    table = read({"x": [0, 3, 6, 9], "g": ["p", "q", "q", "r"]})
    new = read({"x": [-5, 4.5, 100], "g": ["q", "new", None]})
    for text, expected in {
        "scale(x)": approx((np.array([-5, 4.5, 100]) - 4.5) / 15**0.5),
        "cut(x, 3)": ["≤ 3", "(3, 6]", "> 6"],
        "missing(g)": [0, 0, 1],
        "ifelse(g == 'q', 'yes', 'no')": ["yes", "no", ""],
    }.items():
        assert cells(ComputedColumn.learn(table, "new", text).on(new)) == expected
    assert cells(ComputedColumn.learn(table, "m", "mean(x)", np.arange(2)).on(new)) == [1.5] * 3


@pytest.mark.parametrize(
    ("text", "message", "underlined"),
    [
        ("1 + year(x)", "needs dates", "x"),
        ("2*weekday(d)", "holds text", "weekday(d)"),
        ("ifelse(x, 1, 2)", "not true or false", "x"),
        ("ifelse(x > 0, 'a', 2)", "must both be", "ifelse(x > 0, 'a', 2)"),
        ("ifelse(x > 0, 1)", "two values", "ifelse(x > 0, 1"),
        ("lag(x, 0.5)", "whole number", "0.5"),
        ("cut(x, 5, 2)", "ascending", "2"),
        ("cut(x, 3) == 'a'", "depend on the data", "cut(x, 3)"),
        ("x + scale(0*x)", "constant", "scale(0*x)"),
        ("weekday(d) == 'Mon'", "Monday", "'Mon'"),
    ],
)
def test_errors_have_their_place(text, message, underlined):
    with pytest.raises(ExpressionError, match=message) as caught:
        ComputedColumn.learn(read(frame()), "new", text)
    assert text[caught.value.start : caught.value.end] == underlined


@pytest.mark.parametrize("text", [text for text in BY_PANDAS if "scale" not in text][1:])
def test_a_term_is_its_column_here_and_in_the_script(text, tmp_path):
    data, new = frame(), frame(30, seed=1)
    result = fit(data, formula=f"y ~ I({text})")
    values = BY_PANDAS[text](data)
    values = values.replace("", None) if values.dtype.kind == "O" and "cut" not in text else values
    by_column = fit({"v": values, "y": data.y}, x="v")
    assert result.rows_used == by_column.rows_used
    assert result.statistics["r_squared"] == approx(by_column.statistics["r_squared"])
    result.save(tmp_path / "model.py")
    expected = result.predict(new)["value"]
    assert np.isfinite(expected).sum() > 15
    assert runpy.run_path(str(tmp_path / "model.py"))["predict"](new) == approx(
        expected, nan_ok=True
    )


def test_missing_is_an_indicator():
    result = fit({"g": ["a", None, "b", None, "a"], "y": [1, 7, 2, 9, 3]}, formula="y ~ missing(g)")
    assert column(result, "estimate") == approx([2, 6])
    assert result.predict({"g": ["new", None]})["value"] == approx([2, 8])


def test_held_out_rows_teach_nothing(tmp_path):
    data = frame()
    formula = "scale(y) ~ scale(x) + cut(x, 2) + I(x > mean(x) + 1)"
    options = {"formula": formula, "weights": "x/mean(x)"}
    held, alone = fit(data, holdout="x > 13", **options), fit(data[data.x <= 13], **options)
    assert column(held, "estimate") == approx(column(alone, "estimate"))
    predicted = held.predict(data[:3])
    assert predicted["pi_low"] == approx(alone.predict(data)["pi_low"][:3])
    assert predicted["value"] == approx(data.y[:3], abs=3)  # in the units of y
    held.save(tmp_path / "model.py")
    script = runpy.run_path(str(tmp_path / "model.py"))["predict"]
    assert script(data[:3]) == approx(predicted["value"])


def test_each_fold_learns_from_its_own_training_rows():
    data, formula = frame(), "y ~ I(abs(x - mean(x)))"
    folds, errors = assign_folds(design_of(data, formula), 5, 0), []
    for fold in range(5):
        train, test = data[folds != fold], data[folds == fold]
        line = np.polyfit(abs(train.x - train.x.mean()), train.y, 1)
        errors += list(test.y - np.polyval(line, abs(test.x - train.x.mean())))
    found = fit(data, formula=formula, folds=5).statistics["cv_error"]
    assert found == approx(np.mean(np.square(errors)) ** 0.5)
    plain, scaled = (
        fit(data, formula=f"y ~ {x}").statistics["cv_error"] for x in ("x", "scale(x)")
    )
    assert scaled == approx(plain)


def test_a_series_on_its_own_past(tmp_path):
    y = np.random.default_rng(0).normal(size=30).cumsum()
    result = fit({"t": np.arange(30), "y": y}, formula="diff(y) ~ lag(y)")
    assert column(result, "estimate") == approx(np.polyfit(y[:-1], np.diff(y), 1)[::-1])
    assert result.predict({"lag(y)": [0.0]})["value"] == approx(column(result, "estimate")[:1])
    for name in ("a.linreg", "a.html"):
        result.save(tmp_path / name)
    assert open_source(tmp_path / "a.linreg", {}).answer.raw == approx(column(result, "estimate"))


def test_conditions_and_curves():
    data = frame()
    assert fit(data, x="x", where="x > mean(x)").rows_used == (data.x > data.x.mean()).sum()
    bent = {"x": (x := np.linspace(0, 10, 21)), "y": np.where(x < 4.2, 2 * x, 8.4)}
    result = fit(bent, model="curve", formula="y ~ ifelse(x < knee, a*x, a*knee)")
    assert column(result, "estimate") == approx([4.2, 2])
    with pytest.raises(InputError, match="one row at a time"):
        fit(bent, model="curve", formula="y ~ a*lag(x)")
