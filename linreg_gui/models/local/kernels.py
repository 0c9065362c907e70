"""Kernels, as functions of the squared distance in bandwidths."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats

NEGLIGIBLE = 1e-20
"""A row that weighs less than this share of the nearest row's weight has none."""

VANISHED = 1e-100
"""No row has weight where even the nearest weighs less than this."""


class Kernel(NamedTuple):
    label: str
    weigh: Callable[[Floats], Floats]
    reach: float  # in bandwidths, beyond the nearest row

    def weights(self, squares: Floats, nearest: Floats) -> Floats:
        """The weights at these squared distances, where the nearest row is at `nearest`."""
        weights = self.weigh(squares)
        heaviest = self.weigh(nearest)
        weights *= weights > np.where(heaviest > VANISHED, NEGLIGIBLE * heaviest, np.inf)
        return weights


def _gaussian(squares: Floats) -> Floats:
    # The cap keeps exp away from subnormal results, which are very slow.
    exponent = np.minimum(squares, 1200.0)
    exponent *= -0.5
    return np.exp(exponent, out=exponent)


def _tricube(squares: Floats) -> Floats:
    inside = np.minimum(squares, 1.0)
    rest = np.sqrt(inside)
    rest *= inside
    np.subtract(1, rest, out=rest)
    return np.multiply(np.multiply(rest, rest, out=inside), rest, out=rest)


def _epanechnikov(squares: Floats) -> Floats:
    return 1 - np.minimum(squares, 1.0)


KERNELS = {
    "gaussian": Kernel("Gaussian", _gaussian, float(np.sqrt(-2 * np.log(NEGLIGIBLE)))),
    "tricube": Kernel("Tricube", _tricube, 1.0),
    "epanechnikov": Kernel("Epanechnikov", _epanechnikov, 1.0),
}
