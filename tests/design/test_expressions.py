"""The expression language: trees, values, derivatives, code and conditions."""

import json
import math

import numpy as np
import pytest
from pytest import approx

from linreg_gui.data.read import Pasted, read
from linreg_gui.design.expression import (
    ExpressionError,
    Number,
    Program,
    condition_on,
    derivative,
    evaluate,
    label,
    parse,
    parse_equation,
    quote_name,
    quote_text,
    rows_meeting,
    source,
)
from linreg_gui.design.expression.operations import ELEMENTARY
from linreg_gui.design.expression.script import helpers_for


def run_source(tree, values):
    code, scope = source(tree, lambda name: f"v[{name!r}]"), {"np": np, "v": values}
    exec(helpers_for(code), scope)
    with np.errstate(all="ignore"):
        return eval(code, scope)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 + 3*4", 14),
        ("10 - 3 - 2", 5),
        ("12/3/2", 2),
        ("2^3^2", 512),
        ("-2^2", -4),
        ("(-2)^2", 4),
        ("2^-1*4", 2),
        ("2**3 − 1e−1×10", 7),
        ("3²", 9),
        ("cos(pi) + ln(exp(2)) + log10(1000) + log2(8)", 7),
        ("(1 < 2 < 3) + (1 < 3 < 2) + (not 1 > 2 and 2 in (1, 2))", 2),
    ],
)
def test_arithmetic(text, value):
    tree = parse(text)
    assert evaluate(tree, {}) == approx(value)
    assert run_source(tree, {}) == approx(value)
    assert parse(label(tree)) == tree


@pytest.mark.parametrize("name", ["Yr.Sold", "a b", "a`b", "and", "pi", "2x", "気温", "m²", "ราคา"])
def test_any_name_or_text_can_be_quoted(name):
    assert parse(quote_name(name)).names == (name,)
    assert parse(quote_text(name + "'\"")).text == name + "'\""


def test_a_column_called_pi_hides_the_number():
    assert parse("2*pi", ["pi"]).names == ("pi",)


def random_text(random, depth):
    if not depth:
        return str(random.choice(["a", "b", "x", "2", "0.5", "3"]))
    left, right = random_text(random, depth - 1), random_text(random, random.integers(depth))
    if left == right or random.random() < 0.3:
        return f"{random.choice([*ELEMENTARY, '-'])}({left})"
    return f"({left}){random.choice(list('+-*/^'))}({right})"


@pytest.mark.parametrize("seed", range(4))
def test_random_derivatives_agree_with_differences(seed):
    random, checked = np.random.default_rng(seed), 0
    for _ in range(100):
        tree = parse(random_text(random, 3))
        assert parse(label(tree)) == tree
        at = dict(zip("abx", random.uniform(0.5, 1.5, 3), strict=True))
        first = derivative(tree, "a")
        for function, name in (tree, "a"), (first, "a"), (first, "b"):
            up, down, far_up, far_down = (
                evaluate(function, at | {name: at[name] + h}) for h in (1e-5, -1e-5, 2e-5, -2e-5)
            )
            if np.all(np.abs([up, down, far_up, far_down, evaluate(tree, at)]) < 100):
                wanted = (8 * (up - down) - (far_up - far_down)) / 12e-5
                assert evaluate(derivative(function, name), at) == approx(wanted, 1e-5, 1e-7), (
                    label(tree)
                )
                checked += 1
        if np.isfinite(value := evaluate(tree, at)):
            assert run_source(tree, at) == approx(value)
    assert checked > 200


def test_linear_parameters_vanish_from_their_derivatives():
    tree = parse("d + (a - d)/(1 + (x/c)^b)")
    assert tree.names == ("d", "a", "x", "c", "b")
    assert derivative(derivative(tree, "a"), "d") == Number(0)
    assert set(derivative(tree, "d").names) == {"x", "c", "b"}


@pytest.mark.parametrize(
    ("text", "x"),
    [("1/(1 + (x/a)^b)", 0), ("(1 - exp(-a*x))^b", 0), ("1/(1 + exp(a*(x - b)))", 1e4)],
)
@pytest.mark.parametrize("b", [0.5, 2])
def test_slopes_take_their_limits_where_the_curve_is_flat(text, x, b):
    firsts = [derivative(parse(text), name) for name in "ab"]
    seconds = [derivative(first, name) for first in firsts for name in "ab"]
    assert Program(firsts + seconds)({"x": np.array([float(x)]), "a": 2.0, "b": b}) == [0] * 6


def test_nist_formulas_give_the_certified_residuals(reference):
    folder = reference / "nist-nonlinear"
    for name, case in json.loads((folder / "certified.json").read_text()).items():
        data = np.genfromtxt(folder / f"{name}.csv", delimiter=",", names=True)
        values = {column: data[column] for column in data.dtype.names} | case["coefficients"]
        left, right = Program(parse_equation(case["formula"]))(values)
        assert ((left - right) ** 2).sum() == approx(case["rss"], rel=1e-8, abs=1e-19)


def test_the_deepest_expression_has_second_derivatives():
    tree = parse("sin(" * 98 + "a" + ")" * 98)
    assert math.isfinite(evaluate(derivative(derivative(tree, "a"), "a"), {"a": 1.0}))


@pytest.fixture
def table():
    text = "year,region,day,unit price\n2009,North,2024-01-01,1\n2010,South,2024-02-01,\n"
    return read(Pasted(text + "2011,,2024-03-01,3\n,West,2024-04-01,4\n"))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("year >= 2010 and region != 'North'", "01??"),
        ("year > 2010 or region == 'west'", "0011"),
        ("not (year = 2010 & `unit price` > 1)", "1?1?"),
        ("region in ('North', \"West\")", "10?1"),
        ("Region not in ['North']", "01?1"),
        ("'2024-01-15' < day <= 2024-03-01", "0110"),
        ("missing(region) or missing(year)", "0011"),
        ("log(`unit price`) > 1", "0?11"),
    ],
)
def test_conditions(table, text, wanted):
    truth = rows_meeting(table, condition_on(table, text))
    assert "".join("?" if np.isnan(each) else str(int(each)) for each in truth) == wanted


@pytest.mark.parametrize(
    ("text", "culprit", "suggestion", "message"),
    [
        ("yaer > 1", "yaer", "year", "no column"),
        ("lgo(year) > 1", "lgo", "log", "no function"),
        ("unit price > 1", "unit price", "`unit price`", "backticks"),
        ("region == 'Nort'", "'Nort'", "'North'", "no value"),
        ("region == North", "North", "'North'", "in quotes"),
        ("region + 1 > 2", "region", None, "holds text"),
        ("day > 2024", "2024", None, "holds dates"),
        ("year > 'abc'", "'abc'", None, "needs a number"),
        ("year > 1,5", ",", None, "decimal point"),
        ("year == 2009 or 2010", "2010", None, "not true or false"),
        ("(year > 1", "(", None, "not closed"),
        ("year >", ">", None, "must follow"),
        ("2 year > 1", "year", None, "operator is missing"),
        ("__import__('os') > 1", "__import__", None, "no function"),
        ("year; 1", ";", None, "no meaning"),
    ],
)
def test_mistakes_are_pointed_at(table, text, culprit, suggestion, message):
    with pytest.raises(ExpressionError, match=message) as caught:
        condition_on(table, text)
    error = caught.value
    assert (text[error.start : error.end], error.suggestion) == (culprit, suggestion)


@pytest.mark.parametrize(
    "text",
    ["(" * 5000 + "1", "-" * 5000 + "a", "a^" * 5000 + "a", "a+" * 5000 + "a", "a" * 30_000],
    ids=["brackets", "signs", "powers", "sum", "length"],
)
def test_limits(text):
    with pytest.raises(ExpressionError, match="the limit is"):
        parse(text)
