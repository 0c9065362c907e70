"""The coordinates that a solver walks in. They change its path and never the answer."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.linalg.factor import norms
from linreg_gui.linalg.reduction import Reduction


class Coordinates(NamedTuple):
    """Between θ and the coefficients of the kept, centred and scaled terms."""

    to_scaled: Floats
    from_scaled: Floats


def raw_coordinates(reduction: Reduction) -> Coordinates:
    return Coordinates(reduction.from_raw, reduction.to_raw)


def standard_coordinates(reduction: Reduction) -> Coordinates:
    """Every term with mean 0 and deviation 1, or root mean square 1 without an intercept."""
    factor = reduction.factor
    columns = factor.x[:, reduction.kept]
    if reduction.ridge and factor.design.formula.degree > 1:
        # The penalty is round in the raw powers, and steep in the centred ones.
        inner = _standardising(reduction, columns @ reduction.from_raw)
        return Coordinates(
            reduction.from_raw @ inner.to_scaled, inner.from_scaled @ reduction.to_raw
        )
    return _standardising(reduction, columns)


def _standardising(reduction: Reduction, columns: Floats) -> Coordinates:
    factor = reduction.factor
    if not factor.design.basis.intercept:
        sizes = norms(columns) / factor.weight**0.5
        return Coordinates(np.diag(1 / sizes), np.diag(sizes))
    means, sizes = factor.means(columns), factor.deviations(columns)
    sizes[0] = 1
    to_scaled, from_scaled = np.diag(1 / sizes), np.diag(sizes)
    to_scaled[0, 1:] = -means[1:] / sizes[1:]
    from_scaled[0, 1:] = means[1:]
    return Coordinates(to_scaled, from_scaled)
