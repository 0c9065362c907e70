"""The rows that a chart of the fit shows: fitted, held-out and excluded."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.targets import target_style
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.design.matrix import Design


class Rows(NamedTuple):
    indices: Ints  # in the table
    values: Mapping[str, Floats]  # of each predictor
    y: Floats  # on the model's scale, for one trial or one unit of exposure


class RowSets(NamedTuple):
    used: Rows
    held_out: Rows
    excluded: Rows


@cache_last
def row_sets(design: Design) -> RowSets:
    """Split the rows into fitted, held-out and excluded ones."""
    none = _from_table(design, design.excluded[:0])
    held_out = none if design.held_out is None else _rows_of_design(design.held_out)
    return RowSets(_rows_of_design(design), held_out, _from_table(design, design.excluded))


def _rows_of_design(design: Design) -> Rows:
    y = design.y if design.offset is None else design.y * np.exp(-design.offset)
    return Rows(design.rows, design.values, y)


@np.errstate(all="ignore")
def _from_table(design: Design, indices: Ints) -> Rows:
    """Read rows that the design lacks from the table, with y on the model's scale."""
    values = {name: design.table[name].values[indices] for name in design.values}
    return Rows(indices, values, target_style(design).values_at(indices))


def in_data_units(design: Design, y: Floats) -> Floats:
    """Back-transform y from the model's scale, such as log(y), to the data's units."""
    return design.transform.to_data(y) if design.transform else y
