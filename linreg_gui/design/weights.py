"""The values of column roles on any rows, and the weights of new observations."""

from collections.abc import Callable, Mapping

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.data.table import Table
from linreg_gui.design.factors import Variable
from linreg_gui.design.matrix import Design
from linreg_gui.design.recoding import in_codes_of
from linreg_gui.design.replicates import replicate_weights
from linreg_gui.design.roles import ROLES, row_weights


def role_values(design: Design, columns: Mapping[str, Floats]) -> dict[str, Floats]:
    """(rows,) for each of the design's roles that can be computed from these columns."""
    values = {
        name: variable.values(columns)
        for name, variable in _learnt_roles(design).items()
        if all(column in columns for column in variable.columns)
    }
    if design.formula.uses_replicate_weights(design.table):
        by = design.formula.roles.get("by")
        values["weights"] = replicate_weights(design.values, design.y, columns, by)
    return values


@cache_last
def _learnt_roles(design: Design) -> dict[str, Variable]:
    """The roles' variables, with any means and the like learnt from the design's rows."""
    variables = dict(design.formula.role_variables(design.table))
    for name, variable in variables.items():
        if variable.expression.learns:
            columns = {each: design.table[each].values[design.rows] for each in variable.columns}
            variables[name] = variable.learned(columns)
    return variables


def new_columns(design: Design, table: Table) -> dict[str, Floats]:
    """The columns of new rows that the fit also reads, with text in the fit's codes."""
    return {
        column.name: in_codes_of(column, table[column.name])
        for column in design.formula.columns(design.table)
        if table.has(column.name) and table[column.name].kind == column.kind
    }


def weights_follow_predictors(design: Design) -> bool:
    """Whether the predictors and the prediction decide a new observation's weight."""
    return _weight_columns(design) <= {design.formula.y, *design.values}


def _weight_columns(design: Design) -> set[str]:
    variables = design.formula.role_variables(design.table)
    used = (variables[name] for name in _weighting_roles(design) if name in variables)
    return {column for variable in used for column in variable.columns}


def _weighting_roles(design: Design) -> list[str]:
    return [n for n in design.formula.roles if ROLES[n].weight and not ROLES[n].divides_target]


@np.errstate(all="ignore")
def new_weights(
    design: Design,
    values: Mapping[str, Floats],
    table: Table | None = None,
    given: float | None = None,
    predicted: Callable[[], Floats] | None = None,
) -> Floats | float:
    """The weights of new observations at the predictors' `values`, or NaN where they are unknown.

    A weight that does not follow from the predictors is in the new rows' `table`, or `given`.
    One that depends on the target, such as 1/y², uses the `predicted` y, on the model's scale.
    """
    needed = _weighting_roles(design)
    columns = {**(new_columns(design, table) if table else {}), **values}
    formula = design.formula
    if predicted and formula.y in _weight_columns(design):
        if design.transform:
            columns[formula.y] = design.transform.to_data(predicted())
        elif not formula.target:
            columns[formula.y] = predicted()
    found = role_values(design, columns)
    if not all(name in found for name in needed):
        return given or np.nan
    weights = row_weights({name: found[name] for name in needed})
    return 1.0 if weights is None else np.where(weights > 0, weights, given or np.nan)
