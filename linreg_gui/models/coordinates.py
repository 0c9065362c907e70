"""The coordinates that a solver walks in. They change its path and never the answer."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.linalg.factor import norms
from linreg_gui.linalg.reduction import Reduction


class Coordinates(NamedTuple):
    """Square matrices between θ and the kept coefficients, scaled and raw."""

    to_scaled: Floats
    from_scaled: Floats
    to_raw: Floats
    from_raw: Floats

    def repeated(self, outputs: int) -> Coordinates:
        """The same for each of several outputs, whose coefficients follow one another."""
        return Coordinates(*(for_each_output(matrix, outputs) for matrix in self))


def for_each_output(matrix: Floats, outputs: int) -> Floats:
    return matrix if outputs == 1 else np.kron(np.eye(outputs), matrix).astype(float)


def raw_coordinates(reduction: Reduction) -> Coordinates:
    same = np.eye(len(reduction.kept))
    return Coordinates(reduction.from_raw, reduction.to_raw, same, same)


def standard_coordinates(reduction: Reduction) -> Coordinates:
    """Every term with mean 0 and deviation 1, or root mean square 1 without an intercept."""
    columns = reduction.factor.x[:, reduction.kept]
    if reduction.penalised and reduction.factor.design.basis.has_products:
        # A penalty is round in the raw powers and products, and steep in the centred ones.
        to_raw, from_raw = _standardising(reduction, columns @ reduction.from_raw)
        return Coordinates(
            reduction.from_raw @ to_raw, from_raw @ reduction.to_raw, to_raw, from_raw
        )
    to_scaled, from_scaled = _standardising(reduction, columns)
    return Coordinates(
        to_scaled, from_scaled, reduction.to_raw @ to_scaled, from_scaled @ reduction.from_raw
    )


def _standardising(reduction: Reduction, columns: Floats) -> tuple[Floats, Floats]:
    """From standardised coefficients to those of `columns`, and back."""
    factor = reduction.factor
    if not factor.design.basis.intercept:
        sizes = norms(columns) / factor.weight**0.5
        return np.diag(1 / sizes), np.diag(sizes)
    means, sizes = factor.means(columns), factor.deviations(columns)
    sizes[0] = 1
    forward, back = np.diag(1 / sizes), np.diag(sizes)
    forward[0, 1:] = -means[1:] / sizes[1:]
    back[0, 1:] = means[1:]
    return forward, back
