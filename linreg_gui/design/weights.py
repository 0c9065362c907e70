"""The values of column roles on any rows, and the weights of new observations."""

from collections.abc import Mapping

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.table import Table
from linreg_gui.design.matrix import Design
from linreg_gui.design.recoding import in_codes_of
from linreg_gui.design.replicates import replicate_weights
from linreg_gui.design.roles import ROLES, row_weights


def role_values(design: Design, columns: Mapping[str, Floats]) -> dict[str, Floats]:
    """(rows,) for each of the design's roles that can be computed from these columns."""
    values = {
        name: variable.values(columns)
        for name, variable in design.formula.role_variables(design.table).items()
        if all(column in columns for column in variable.columns)
    }
    if design.formula.uses_replicate_weights(design.table):
        values["weights"] = replicate_weights(design.values, design.y, columns)
    return values


def new_columns(design: Design, table: Table) -> dict[str, Floats]:
    """The columns of new rows that the fit also reads, with text in the fit's codes."""
    return {
        column.name: in_codes_of(column, table[column.name])
        for column in design.formula.columns(design.table)
        if column.name in table.by_name and table[column.name].kind == column.kind
    }


def weights_follow_predictors(design: Design) -> bool:
    """Whether the predictors alone decide a new observation's weight."""
    return set(_weighting_roles(design)) <= role_values(design, design.part(slice(1))).keys()


def _weighting_roles(design: Design) -> list[str]:
    return [n for n in design.formula.roles if ROLES[n].weight and not ROLES[n].divides_target]


@np.errstate(all="ignore")
def new_weights(
    design: Design,
    values: Mapping[str, Floats],
    table: Table | None = None,
    given: float | None = None,
) -> Floats | float:
    """The weights of new observations at the predictors' `values`, or NaN where they are unknown.

    A weight that does not follow from the predictors is in the new rows' `table`, or `given`.
    """
    needed = _weighting_roles(design)
    found = role_values(design, {**(new_columns(design, table) if table else {}), **values})
    if not all(name in found for name in needed):
        return given or np.nan
    weights = row_weights({name: found[name] for name in needed})
    return 1.0 if weights is None else np.where(weights > 0, weights, given or np.nan)
