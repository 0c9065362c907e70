"""Changing a formula one column at a time."""

import pytest

from linreg_gui.data.read import Pasted, read
from linreg_gui.design import editing
from linreg_gui.design.expression import condition_on, rows_meeting
from linreg_gui.design.formula import Formula
from tests.design.designs import formula_of, mixed

TABLE = read(mixed() | {"unit price": range(300)})


@pytest.mark.parametrize(
    ("before", "edit", "arguments", "after"),
    [
        ("y ~ a", "set_columns", [["a", "g"]], "y ~ a + g"),
        ("y ~ a*g", "set_columns", [["a", "g", "unit price"]], "y ~ a * g + `unit price`"),
        ("y ~ log(a)*g + b", "set_columns", [["g", "b"]], "y ~ g + b"),
        ("y ~ log(a)*g + b", "set_columns", [["a", "g", "c"]], "y ~ log(a) * g + c"),
        ("log(y) ~ a*b", "set_target", ["a"], "a ~ b"),
        ("y ~ a", "set_target", ["a"], "a ~ y"),
        ("y ~ a*g", "set_transform", ["y", "log"], "log(y) ~ a * g"),
        ("log(y) ~ a", "set_transform", ["y", None], "y ~ a"),
        ("y ~ a*g", "set_transform", ["a", "log"], "y ~ log(a) * g"),
        ("y ~ a + a^2", "set_transform", ["a", "sqrt"], "y ~ poly(sqrt(a), 2)"),
        ("y ~ a", "set_transform", ["k", "category"], "y ~ a + C(k)"),
        ("y ~ C(k)*a", "set_transform", ["k", None], "y ~ k * a"),
        ("y ~ a + b", "set_degree", ["a", 2], "y ~ poly(a, 2) + b"),
        ("y ~ poly(log(a), 3)", "set_degree", ["a", 1], "y ~ log(a)"),
        ("y ~ log(a) + b", "set_interaction", ["g", "a"], "y ~ log(a) * g + b"),
        ("y ~ a*b*g", "set_interaction", ["a", "b", False], "y ~ a * g + b * g"),
        ("y ~ 0 + a:g", "set_columns", [["a", "g", "b"]], "y ~ 0 + b + a:g"),
    ],
)
def test_edits(before, edit, arguments, after):
    changes = getattr(editing, edit)(TABLE, formula_of(TABLE, before), *arguments)
    text, wanted = changes.pop("formula"), formula_of(TABLE, after)
    assert (text or Formula(**changes).text(TABLE)) == after
    assert (text is None) == (wanted.terms is None and wanted.target is None)
    assert set(changes["x"]) == set(wanted.x)


def test_how_a_column_is_used():
    formula = formula_of(TABLE, "log(y) ~ poly(sqrt(a), 2)*g + C(k) + I(1/b)")
    uses = {name: editing.use_of(TABLE, formula, name) for name in "yagkbc"}
    assert not any(use.spline for use in uses.values())
    assert {name: use[:-1] for name, use in uses.items()} == {
        "y": (True, "log", 1, ()),
        "a": (False, "sqrt", 2, ("g",)),
        "g": (False, None, 0, ("a",)),
        "k": (False, "category", 0, ()),
        "b": (False, "other", 1, ()),
        "c": (False, None, 0, ()),
    }


def test_a_number_that_is_no_longer_a_category_loses_its_baseline():
    formula = formula_of(TABLE, "y ~ C(k) + g", baseline=(("k", "20"), ("g", "q")))
    assert editing.set_transform(TABLE, formula, "k", None)["baseline"] == {"g": "q"}


@pytest.mark.parametrize("column", ["in", "when", "owner's"])
def test_only_this_value(column):
    table = read(
        Pasted("in;when;owner's\n-0,1;2024-01-02 10:30;O'Neil\n2,5;2024-01-03;b\n;;\n7,5;;")
    )
    for row in 0, 1:
        condition = condition_on(table, editing.condition_for(table, column, row))
        assert (rows_meeting(table, condition) == 1).nonzero()[0].tolist() == [row]


def test_conditions_are_joined():
    assert editing.both_conditions("a > 1 or b > 1", "c == 2") == "(a > 1 or b > 1) and c == 2"
    assert editing.both_conditions(None, "c == 2") == "c == 2"
