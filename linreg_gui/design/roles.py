"""Column roles: the jobs that a column can have besides being the target or a predictor.

A role is one entry in `ROLES` and a setting of the same name. Its rows are then checked, its
column is kept out of the default predictors, and its values are in `Design.roles`.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.design.notes import NoTrials, RowsNote, ZeroWeight


class Role(NamedTuple):
    """The rules for one role. Its values must be finite and above 0, unless it is `grouping`."""

    phrase: str  # for a result's heading; {} stands for the column or the expression
    kinds: tuple[str, ...] = ("number",)  # of the columns that it accepts
    expression: bool = False  # it also accepts an expression, such as 1/sigma^2
    weight: Callable[[Floats], Floats] | None = None  # its factor in each row's weight
    zero_note: type[RowsNote] | None = None  # if given, rows where it is 0 are left out
    divides_target: bool = False  # the model is of the target per unit of it

    @property
    def grouping(self) -> bool:
        """Whether its values are only labels of groups of rows."""
        return "text" in self.kinds


ANY_KIND = ("number", "date", "duration", "text")

ROLES = {
    "weights": Role("weighted by {}", expression=True, weight=np.asarray, zero_note=ZeroWeight),
    "exposure": Role("per {}", ("number", "duration"), divides_target=True),
    "trials": Role("out of {}", weight=np.asarray, zero_note=NoTrials, divides_target=True),
    "sigma": Role("with known σ = {}", expression=True, weight=lambda sigma: sigma**-2.0),
    "by": Role("with a curve for each {}", ANY_KIND),
    "cluster": Role("clustered by {}", ANY_KIND),
}


def row_weights(roles: Mapping[str, Floats]) -> Floats | None:
    """(rows,): the product of the roles' weight factors, or None if no role has one."""
    factors = [weight(values) for name, values in roles.items() if (weight := ROLES[name].weight)]
    return reduce(np.multiply, factors) if factors else None
