"""Formulas: their terms, their coding, their centring and their mistakes."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

from linreg_gui import fit
from linreg_gui.core.errors import InputError
from linreg_gui.data.read import read
from linreg_gui.design.expression import ExpressionError
from linreg_gui.design.expression.script import helpers_for
from linreg_gui.design.terms import Basis, ColumnTerm, Term
from tests.design.designs import design_of, formula_of, mixed

# The columns of R's model.matrix, in its order.
AS_IN_R = {
    "b*g": "1 b g[q] g[r] b:g[q] b:g[r]",
    "g:b": "1 g[p]:b g[q]:b g[r]:b",
    "g/b": "1 g[q] g[r] g[p]:b g[q]:b g[r]:b",
    "b + b:g": "1 b b:g[q] b:g[r]",
    "0 + b + g + h": "b g[p] g[q] g[r] h[v]",
    "g*h - 1": "g[p] g[q] g[r] h[v] g[q]:h[v] g[r]:h[v]",
    "0 + g:h": "g[p]:h[u] g[q]:h[u] g[r]:h[u] g[p]:h[v] g[q]:h[v] g[r]:h[v]",
    "h + g:h": "1 h[v] h[u]:g[q] h[v]:g[q] h[u]:g[r] h[v]:g[r]",
    "(a + b + c)^2 - a:c": "1 a b c a:b b:c",
    "a + -1": "a",
    "b:a + a": "1 a b:a",
    "a %in% h + I(a/b)": "1 I(a/b) a:h[u] a:h[v]",
    ". - w - k - g": "1 a b c h[v]",
}
OUR_OWN = {
    "a + a^2": "1 a a^2",
    "g^2 + a^0.5": "1 g[q] g[r] a^0.5",
    "poly(a, 3) + a^2": "1 a a^2 a^3",
    "poly(log(a), 2)*h": "1 log(a) log(a)^2 h[v] log(a):h[v] log(a)^2:h[v]",
    "poly(a, 2) + h + a:h": "1 a a^2 h[v] h[v]:a",
    "poly(a, 2, raw = TRUE)": "1 a a^2",
    "poly(a/b, 2)": "1 (a/b) (a/b)^2",
    "C(k) + I(g=='q')": "1 C(k)[20] C(k)[30] I(g=='q')",
}


@pytest.mark.parametrize(("right", "names"), (AS_IN_R | OUR_OWN).items())
def test_terms(right, names):
    found = design_of(mixed(), f"y ~ {right}").basis.names
    assert found == ["intercept" if name == "1" else name for name in names.split()]


@pytest.mark.parametrize("right", AS_IN_R | OUR_OWN)
def test_centring_keeps_the_span_and_the_code_gives_the_values(right):
    data = mixed()
    design = design_of(data, f"y ~ {right}")
    basis, scaled = design.basis, design.basis.expand(design.part(slice(None)))
    raw = basis.raw.expand(design.values)
    assert basis.conversion(basis.raw).T @ raw == approx(scaled, abs=1e-9)
    assert basis.raw.conversion(basis).T @ scaled == approx(raw, abs=1e-9)
    for term, values in zip(basis.terms, scaled, strict=True):
        exec(helpers_for(term.source), scope := {"np": np, "x": data})
        assert eval(term.source, scope) + 0 * values == approx(values)


@pytest.mark.parametrize("right", AS_IN_R | OUR_OWN)
def test_a_formula_is_written_as_one_with_the_same_terms(right):
    table = read(mixed())
    formula = formula_of(table, f"log(y + 9) ~ {right}")
    again = formula_of(table, formula.text(table))
    assert set(map(frozenset, again.terms_on(table))) == set(
        map(frozenset, formula.terms_on(table))
    )
    assert (again.target, again.intercept) == (formula.target, formula.intercept)


def test_exact_values_of_products():
    design = design_of(mixed(20), "y ~ poly(a, 3)*c*h")
    high, low = design.basis.expand_exactly(design.values)
    term = design.basis.terms[design.basis.names.index("a^3:c")]
    index = design.basis.terms.index(term)
    for row in range(20):
        exact = Fraction(1)
        for f in term.factors:
            value = Fraction(design.values[f.variable.column][row])
            exact *= ((value - Fraction(f.centre)) / Fraction(f.scale)) ** f.power
        assert abs(Fraction(high[index, row]) + Fraction(low[index, row]) - exact) < 1e-29


def test_baselines():
    design = design_of(mixed(), "y ~ g + C(k)", baseline=(("G", "r"), ("k", "20.0"), ("h", "v")))
    assert design.basis.names == ["intercept", "g[p]", "g[q]", "C(k)[10]", "C(k)[30]"]
    assert design.basis.baselines == {"g": "r", "C(k)": "20"}
    assert design_of(mixed(), "y ~ 0 + g + h").basis.baselines == {"h": "u"}
    with pytest.raises(InputError, match="not a value of “g”"):
        design_of(mixed(), "y ~ g", baseline=(("g", "north"),))
    with pytest.raises(InputError, match="is a number in this model"):
        design_of(mixed(), "y ~ k", baseline=(("k", "20"),))


def test_the_dot_leaves_out_columns_with_a_role():
    formula = formula_of(read(mixed()), "I(y/a) ~ .", weights="w")
    assert formula.x == ("b", "c", "g", "h", "k")


@pytest.mark.parametrize(
    ("text", "culprit", "message"),
    [
        ("y ~ a + lenght", "lenght", "Did you mean length"),
        ("y ~ a + unit price", "unit price", "needs backticks"),
        ("y ~ 2*a", "2", r"inside I\(\)"),
        ("y ~ (a - 3)^2", "3", r"inside I\(\)"),
        ("y ~ a > 3", ">", r"inside I\(\)"),
        ("y ~ log(g)", "g", "holds text"),
        ("y ~ poly(g, 2)", "g", "poly needs numbers"),
        ("y ~ poly(a)", "poly(a", "needs a degree"),
        ("y ~ poly(a, 31)", "31", "from 1 to 30"),
        ("y ~ (a + b)^0.5", "0.5", "whole number"),
        ("y ~ I(2)", "I(2)", "needs a column"),
        ("y ~ a + (1 | g)", "1 |", "Random effects"),
        ("cbind(y, a) ~ b", "cbind", "trials column"),
        ("y ~ a, b", ",", "cannot come after “a”"),
        ("y ~ a +", "+", "must follow"),
        ("a + b", "a + b", "then ~"),
    ],
)
def test_mistakes_are_pointed_at(text, culprit, message):
    table = read(mixed() | {"length": np.arange(300), "unit price": np.arange(300)})
    with pytest.raises(ExpressionError, match=message) as caught:
        formula_of(table, text)
    error = caught.value
    assert (text[error.start : error.end], error.setting) == (culprit, "formula")
    for fix in error.fixes:
        assert len(formula_of(table, fix.changes["formula"]).x) == 2


@pytest.mark.parametrize(
    "right",
    [
        "*".join(f"I(a + {n})" for n in range(40)),
        "(" * 3000 + "a",
        "poly(a, 30)*poly(b, 30)*poly(I(a + b), 30)",
    ],
    ids=["crossings", "brackets", "coefficients"],
)
def test_limits(right):
    with pytest.raises(InputError, match="the limit"):
        design_of(mixed(), f"y ~ {right}")


@pytest.mark.parametrize(
    "target",
    [
        "log(a)",
        "log10(a + 1)",
        "log2(2*a)",
        "sqrt(a)",
        "1/a",
        "-1/a",
        "a^2",
        "(a^0.3 - 1)/0.3",
        "exp(-a)",
        "log(a/(10 - a))",
        "2^a",
        "100 - a",
    ],
)
def test_a_transform_is_undone(target):
    data = mixed()
    design = design_of(data, f"{target} ~ b")
    transform = design.transform
    assert transform.to_data(design.y) == approx(data["a"])
    assert eval(transform.inverse_source, {"np": np, "h": design.y}) == approx(data["a"])
    low, high = transform.interval(design.y - 1e-5, design.y + 1e-5)
    assert ((low < data["a"]) & (data["a"] < high)).all()


@pytest.mark.parametrize("target", ["c^2", "1/c", "abs(c)", "sin(a)", "a + log(a)", "a/w"])
def test_a_target_that_cannot_be_undone_stays_on_its_scale(target):
    assert design_of(mixed(), f"{target} ~ b").transform is None


def test_an_interval_stops_at_the_end_of_a_transforms_range():
    ends = np.array([-1.0]), np.array([2.0])
    assert design_of(mixed(), "sqrt(a) ~ b").transform.interval(*ends) == (0, 4)
    assert design_of(mixed(), "1/a ~ b").transform.interval(*ends) == (0.5, np.inf)


def test_plain_columns_give_the_terms_that_their_factors_describe():
    random = np.random.default_rng(0)
    data = {name: random.normal(5, 2, 12) for name in ("a", "b", "c d", "y")}
    data |= {"g": [*"uvw"] * 4, "tiny": 1e-40 * random.normal(size=12)}
    design = fit(data, formula="y ~ a + g + `c d` + b + tiny + b:g").problem.design
    plain = [term for term in design.basis.terms if isinstance(term, ColumnTerm)]
    assert [(term.name, term.origin) for term in plain] == [("a", 0), ("c d", 2), ("tiny", 4)]
    general = Basis(tuple(Term(term.factors) for term in design.basis.terms))
    assert general.terms == design.basis.terms
    assert general.names == design.basis.names
    assert np.array_equal(general.linear_shifts, design.basis.linear_shifts)
    assert np.array_equal(general.expand(design.values), design.matrix)
