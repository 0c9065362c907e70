"""The weights that follow from the predictors: 1/x, 1/x², and 1/s² from replicates."""

from collections.abc import Mapping

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.design.formula import RECIPROCAL_WEIGHTS
from linreg_gui.design.matrix import Design
from linreg_gui.design.replicates import NO_WEIGHTS, replicate_weights


def reciprocal_column(design: Design) -> str:
    """The x of 1/x: the first numeric predictor."""
    formula = design.formula
    if numeric := formula.numeric_columns(design.table):
        return numeric[0]
    raise InputError(f"Weights of {formula.weights} need a numeric predictor.", [NO_WEIGHTS])


@np.errstate(all="ignore")
def weights_at_points(design: Design, values: Mapping[str, Floats]) -> Floats | None:
    """(points,): their weights under the design's rule; None if it has a column, or no weights."""
    rule = design.formula.weight_rule(design.table)
    if rule is None:
        return None
    if rule in RECIPROCAL_WEIGHTS:
        return 1 / values[reciprocal_column(design)] ** RECIPROCAL_WEIGHTS[rule]
    return replicate_weights(design.values, design.y, values)
