"""Link functions, which relate the mean μ of y to the linear predictor h."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats

LARGEST_EXPONENT = 700.0


class Link(NamedTuple):
    function: Callable[[Floats], Floats]  # h from μ
    inverse: Callable[[Floats], Floats]  # μ from h
    derivative: Callable[[Floats], Floats]  # dμ/dh, from h
    label: str  # of h, with {} for the target's name
    inverse_formula: str  # as LaTeX, with z for the linear predictor
    inverse_source: str  # as numpy code

    @property
    def is_identity(self) -> bool:
        """Whether h is the mean itself, so that h and the residuals are in y's units."""
        return self is IDENTITY


def _sigmoid(h: Floats) -> Floats:
    odds = np.exp(np.minimum(h, LARGEST_EXPONENT))
    odds /= 1 + odds
    return odds


def _sigmoid_derivative(h: Floats) -> Floats:
    odds = np.exp(-np.minimum(np.abs(h), LARGEST_EXPONENT))
    return odds / (1 + odds) / (1 + odds)


IDENTITY = Link(lambda mean: mean, lambda h: h, np.ones_like, "{}", "z", "h")
LOG = Link(np.log, np.exp, np.exp, "log E({})", "e^z", "np.exp(h)")
LOGIT = Link(
    lambda mean: np.log(mean) - np.log1p(-mean),
    _sigmoid,
    _sigmoid_derivative,
    "logit P({})",
    r"\frac{1}{1 + e^{-z}}",
    "np.exp(-np.logaddexp(0, -h))",
)
