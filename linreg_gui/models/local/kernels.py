"""Kernels, as functions of the squared distance in bandwidths."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats

NEGLIGIBLE = 1e-20
"""A weight under this share of the nearest row's weight is set to 0."""

VANISHED = 1e-100
"""If the nearest row's weight is under this, every weight is set to 0."""


class Kernel(NamedTuple):
    label: str
    formula: str  # as LaTeX in u, the distance in bandwidths
    source: str  # the same as numpy code, in `squares`
    weigh: Callable[[Floats], Floats]
    reach: float  # in bandwidths, beyond the nearest row
    compact: bool  # it ends at one bandwidth, and is not smooth there
    smooth_width: float  # in bandwidths: over this, a polynomial of degree 7 follows it to 1e-10

    def weights(self, squares: Floats, nearest: Floats) -> Floats:
        """The weights at these squared distances, where the nearest row is at `nearest`."""
        weights = self.weigh(squares)
        heaviest = self.weigh(nearest)
        weights *= weights > np.where(heaviest > VANISHED, NEGLIGIBLE * heaviest, np.inf)
        return weights


def _gaussian(squares: Floats) -> Floats:
    # The cap keeps the weights and their squares away from subnormal numbers, which are very slow.
    exponent = np.clip(squares, 0.0, 600.0)
    exponent *= -0.5
    return np.exp(exponent, out=exponent)


def _tricube(squares: Floats) -> Floats:
    inside = np.clip(squares, 0.0, 1.0)
    rest = np.sqrt(inside)
    rest *= inside
    np.subtract(1, rest, out=rest)
    return np.multiply(np.multiply(rest, rest, out=inside), rest, out=rest)


def _epanechnikov(squares: Floats) -> Floats:
    inside = np.clip(squares, 0.0, 1.0)
    return np.subtract(1, inside, out=inside)


KERNELS = {
    "gaussian": Kernel(
        "Gaussian",
        r"\exp(-u^2 / 2)",
        "np.exp(-squares / 2)",
        _gaussian,
        reach=float(np.sqrt(-2 * np.log(NEGLIGIBLE))),
        compact=False,
        smooth_width=0.35,
    ),
    "tricube": Kernel(
        "Tricube",
        r"\max(1 - u^3, 0)^3",
        "(1 - np.minimum(squares, 1) ** 1.5) ** 3",
        _tricube,
        reach=1.0,
        compact=True,
        smooth_width=0.08,
    ),
    "epanechnikov": Kernel(
        "Epanechnikov",
        r"\max(1 - u^2, 0)",
        "1 - np.minimum(squares, 1)",
        _epanechnikov,
        reach=1.0,
        compact=True,
        smooth_width=1.0,
    ),
}
