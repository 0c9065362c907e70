"""Which rows a random hold-out takes."""

import numpy as np
import pandas as pd
from pytest import approx

from linreg_gui import fit
from linreg_gui.data.editing import edited
from linreg_gui.data.read import read
from linreg_gui.study.saved.earlier_tables import _with_columns
from tests.design.designs import design_of, mixed

DATA = pd.DataFrame(mixed(80))[["g", "k", "h", "a", "y"]]


def held(data, text="y ~ a"):
    return design_of(data, text, holdout=0.25).held_out.rows.tolist()


def test_ranks_sort_by_one_column_after_another():
    data = DATA[["g", "k", "h"]].assign(k=DATA.k.where(DATA.k > 10))
    expected = data.sort_values(list(data), kind="stable").index
    assert np.argsort(read(data).ranks).tolist() == list(expected)


def test_it_depends_neither_on_the_order_of_rows_nor_on_the_model():
    errors = [
        fit(data, formula="y ~ a + g", holdout=0.25).statistics["holdout_error"]
        for data in (DATA, DATA.sample(frac=1, random_state=0).reset_index(drop=True))
    ]
    assert errors[0] == approx(errors[1])
    assert held(DATA) == held(DATA, "a ~ g + k")


def test_edits_and_dropped_columns_keep_the_ranks():
    table = read(DATA)
    for changed in (edited(table, {(0, 1): -5.0}), _with_columns(table, {"a", "y"}, True)):
        assert (changed.ranks == table.ranks).all()
