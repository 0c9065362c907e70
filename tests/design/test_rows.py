"""Conditions, held-out rows, folds, and products that keep categories as codes."""

import numpy as np
import pytest
from pytest import approx

import linreg_gui
from linreg_gui.core.errors import InputError
from linreg_gui.design.folds import assign_folds, fold_grams
from linreg_gui.design.target import Encoded
from tests.design.designs import design_of, mixed


def test_each_row_that_is_left_out_is_counted_once_with_its_cause():
    data = {
        "year": [1999, np.nan, 2001, 2002, 2003, 2004, 2005, 2006, 2007, 2008],
        "x": [np.nan, 1, np.nan, 0, -1, 2, 3, 4, 5, 6],
        "y": [1, 2, 3, 4, 5, 6, 8, 7, 9, 12],
    }
    design = design_of(data, "y ~ log(x)", where="year > 2000", holdout="year == 2008")
    assert list(map(str, design.notes)) == [
        "1 row left out for not meeting year > 2000.",
        "1 row left out for lacking a value that year > 2000 needs.",
        "1 row left out for a missing value in “x”.",
        "2 rows left out where log(x) has no value (the log of a negative number, or the log of "
        "0): rows 4, 5.",
        "1 row held out where year == 2008.",
    ]
    assert (design.rows.tolist(), design.held_out.rows.tolist()) == ([5, 6, 7, 8], [9])
    assert [design.why_left_out(row) for row in (0, 2, 5, 9)] == [
        "it does not meet year > 2000",
        "“x” is missing",
        "",
        "held out to test the fit",
    ]


@pytest.mark.parametrize("setting", ["where", "holdout"])
def test_a_condition_that_no_row_meets(setting):
    with pytest.raises(InputError, match="No row") as caught:
        design_of(mixed(), "y ~ a", **{setting: "a > 100"})
    assert caught.value.fixes[0].changes == {setting: None}


def test_held_out_rows_take_no_part_in_the_terms():
    data = mixed()
    data["g"][np.flatnonzero(data["c"] > 1)[:2]] = "a"
    held = data["c"] > 1
    design = design_of(data, "y ~ poly(c, 2)*g", holdout="c > 1", weights="w")
    alone = design_of({name: x[~held] for name, x in data.items()}, "y ~ poly(c, 2)*g", weights="w")
    assert [term.to_dict() for term in design.basis.terms] == [
        term.to_dict() for term in alone.basis.terms
    ]
    assert design.gram == approx(alone.gram)
    scored = held & (data["g"] != "a")
    assert design.held_out.y.tolist() == data["y"][scored].tolist()
    assert design.held_out.weights.tolist() == data["w"][scored].tolist()
    assert "2 held-out rows cannot be scored" in str(design.notes[-1])


def test_held_out_rows_have_the_classes_of_the_fitted_rows():
    def classes(target):
        values, codes = np.unique(target.values, return_inverse=True)
        return Encoded(codes * 1.0, tuple(map(target.label, values)))

    data = {"x": range(7), "y": list("bcbccac")}
    design = design_of(data, "y ~ x", holdout="x > 3", encode=classes)
    assert (design.classes, design.held_out.y.tolist()) == (("b", "c"), [1, 1])


def test_a_share_is_seeded_and_hardly_moves_when_a_row_is_excluded():
    def held(**options):
        return set(design_of(mixed(), "y ~ a", holdout=0.2, **options).held_out.rows)

    assert len(held()) == 60
    assert held() == held() != held(seed=1)
    assert len(held() ^ held(exclude=(1,))) <= 2


def many_levels(rows):
    random = np.random.default_rng(1)
    return mixed(rows) | {
        "m": np.char.add("level ", random.integers(0, 20, rows).astype(str)),
        "n": random.integers(0, 15, rows) * 3.0 - 6,
        "f": random.integers(0, 14, rows) / 4,
    }


CODED = ["a + m", "0 + m", "a*m + C(n) + C(f)", "m/b + g", "m*h + c:C(n)"]


@pytest.mark.parametrize("right", CODED)
def test_codes_give_the_products_of_indicator_columns(right):
    design = design_of(many_levels(1500), f"y ~ {right}", weights="w")
    random, rows = np.random.default_rng(0), slice(100, 1300)
    x, block = design.basis.expand(design.part(rows)), design.block(rows)
    assert block.coded
    b, v = random.normal(size=(3, len(x))), random.uniform(size=(3, 1200))
    assert np.array_equal(block.dense(), x)
    assert np.allclose(block.predictor(b), b @ x)
    assert np.allclose(block.predictor(b[0]), b[0] @ x)
    assert np.allclose(block.gradient(v), v @ x.T)
    assert np.allclose(block.gradient(v[0]), x @ v[0])
    for weights, expected in ((v[0], x * v[0] @ x.T), (None, x @ x.T)):
        block.cross_products(weights).add_to(products := np.zeros_like(expected))
        assert np.allclose(products, expected)
    assert np.allclose(block.quadratic(b.T @ b), ((b @ x) ** 2).sum(axis=0))


@pytest.mark.parametrize(
    ("rows", "right"), [(1500, "0 + m + a"), (50_077, "a*m + c^2"), (160_123, "a + g")]
)
@pytest.mark.parametrize(("count", "seed"), [(10, 0), (3, 5)])
def test_each_folds_gram_matrix_is_of_its_rows(rows, right, count, seed):
    design = design_of(many_levels(rows), f"y ~ {right}", weights="w")
    terms = design.basis.expand(design.part(slice(None)))[design.basis.intercept :]
    x = np.vstack((np.ones(rows), terms, design.y - design.y_centre))
    folds = assign_folds(design, count, seed)
    assert np.bincount(folds) == approx(rows / count, rel=0.04)
    for fold, gram in enumerate(fold_grams(design, count, seed)):
        assert np.allclose(gram, x * (design.weights * (folds == fold)) @ x.T)
    assert np.allclose(design.gram, x * design.weights @ x.T)
    assert np.allclose(design.subset_design(np.flatnonzero(folds == count - 1)).gram, gram)


def test_every_fold_of_a_sorted_file_has_rows_of_most_levels():
    data = mixed(60_000) | {"m": np.arange(60_000) // 120}
    design = design_of(data, "y ~ a + C(m)")
    folds_of_level = [len(set(folds)) for folds in assign_folds(design).reshape(500, 120)]
    assert min(folds_of_level) >= 7


@pytest.mark.parametrize("right", ["a + m", "b + b:m + a:b:m", "a*h"])
@pytest.mark.parametrize("column", ["a", "y"])
def test_one_gap_among_many_rows_is_found(right, column):
    data = many_levels(30_000)
    row = np.flatnonzero(data["m"] == "level 0")[3]
    data[column][row] = np.nan
    assert np.flatnonzero(~design_of(data, f"y ~ {right}").used).tolist() == [row]


def test_weights_from_replicates_come_from_the_fitted_rows_alone():
    data = {"x": [0, 0, 2, 2, 1], "y": [1, 3, 4, 10, 500]}
    design = design_of(data, "y ~ x", weights="1/s^2", holdout="x == 1")
    assert design.weights == approx([1 / 2, 1 / 2, 1 / 18, 1 / 18])
    assert design.held_out.weights == approx([1 / 8])


def test_a_blank_under_reciprocal_weights_has_ways_forward():
    data = {"x": [0, 0, 2, 2, 4, 4], "y": [1, 3, 4, 10, 12, 13]}
    with pytest.raises(InputError, match="infinite for a blank") as caught:
        design_of(data, "y ~ x", weights="1/x^2")
    options = ({"weights": "1/x^2", **fix.changes} for fix in caught.value.fixes)
    assert [len(design_of(data, "y ~ x", **each)) for each in options] == [4, 6, 6]


@pytest.mark.parametrize("right", [*CODED, "a + g"])
def test_compressed_rows_keep_the_inner_products(right):
    design = design_of(many_levels(1500), f"y ~ {right}", weights="w")
    rows, x = (
        np.vstack(list(design.compressed_blocks())),
        design.augmented_block(slice(0, 1500)).dense(),
    )
    assert len(rows) < 1000
    assert np.allclose(rows.T @ rows, x @ x.T)


def test_two_text_columns_are_compared_by_their_texts():
    data = {
        "home": ["b", "b", "c", "c", "d", None, "d", "c"],
        "work": ["a", "b", "b", "c", "d", "a", None, "a"],
        "x": [1, 2, 3, 4, 5, 6, 7, 8],
        "y": [1, 3, 2, 5, 4, 7, 6, 9],
    }
    assert design_of(data, "y ~ x", where="home == work").rows.tolist() == [1, 3, 4]
    assert design_of(data, "y ~ x", where="work != home").rows.tolist() == [0, 2, 7]


@pytest.mark.parametrize(
    "where", ["paid", "paid == True", "not paid == FALSE", "paid and x > 0", "said == true"]
)
def test_a_condition_on_a_column_of_true_and_false(where):
    paid = [True, False, True, True, False]
    said = ["TRUE" if each else "FALSE" for each in paid]
    data = {"paid": paid, "said": said, "x": [1, 2, 3, 4, 5], "y": [1, 3, 2, 5, 4]}
    assert design_of(data, "y ~ x", where=where).rows.tolist() == [0, 2, 3]


def test_notes_call_a_row_by_its_line_in_a_text_file(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("x,y\n0,1\n1,2\n2,4\n3,5\n4,9\n5,9\n")
    in_file = linreg_gui.fit(path, formula="y ~ log(x)", exclude=[4, 5]).notes
    assert {note.split(": ")[-1] for note in in_file} >= {"line 2.", "lines 4, 5."}
    columns = {"x": [0, 1, 2, 3, 4, 5], "y": [1, 2, 4, 5, 9, 9]}
    in_memory = linreg_gui.fit(columns, formula="y ~ log(x)", exclude=[3, 4]).notes
    assert {note.split(": ")[-1] for note in in_memory} >= {"row 1.", "rows 3, 4."}
