"""The gamma family with a log link, for positive amounts whose spread grows with their mean."""

import math

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.table import Column
from linreg_gui.design.matrix import Design
from linreg_gui.design.target import Encoded, Target, as_numbers
from linreg_gui.models.families.family import Derivatives, Dispersion, Family, check_range
from linreg_gui.models.families.links import LOG


def _positive(target: Target) -> Encoded:
    """Encode the target as numbers, and refuse a value of 0 or less."""
    y = as_numbers(target).y
    check_range(target, y > 0, "Gamma regression needs a target above 0")
    return Encoded(y)


class Gamma(Family):
    response, link, dispersion = "number", LOG, Dispersion.PEARSON
    formula = r"\frac{y}{\mu} - \log \frac{y}{\mu} - 1"
    slope_formula, curvature_formula = r"\left(1 - \frac{y}{\mu}\right)", r"\frac{y}{\mu}"
    distribution = "gamma"
    density_formula = (
        r"\frac{1}{y \, \Gamma(k)} \left(\frac{k y}{\mu}\right)^k \exp\left(-\frac{k y}{\mu}\right)"
    )
    extra_parameters = 1  # the dispersion, as in R
    starts_at_null = constant_information = True
    mean_label = "expected value"
    ratio_key = "mean_ratio"
    encode = staticmethod(_positive)

    def suits(self, column: Column) -> bool:
        return column.kind in ("number", "duration") and not (column.values <= 0).any()

    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        log_ratio = np.log(y) - h
        excess = np.expm1(log_ratio)  # ratio − 1, without cancellation in a close fit
        return Derivatives(excess - log_ratio, -excess, np.exp(log_ratio))

    def slope(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        return 1 - y * np.exp(-h)

    def losses_with_slopes(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        ratio = np.divide(y, np.exp(h, out=h), out=h)
        losses = np.log(ratio)
        losses += np.subtract(1, ratio, out=h)
        return np.negative(losses, out=losses)

    def saturated(self, y: Floats) -> float:
        return 0.0

    def variance(self, h: Floats) -> Floats:
        return np.exp(2 * h)

    def information(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        return np.ones_like(h)

    def log_likelihood(self, design: Design, deviance: float) -> float:
        """The log-likelihood with the dispersion set to the mean deviance, as in R's `glm`."""
        if not 0 < deviance < math.inf:
            return math.nan
        weight = design.total(lambda rows: np.ones_like(design.y[rows]))
        shape = weight / deviance
        each = shape * (math.log(shape) - 1) - math.lgamma(shape) - 0.5
        return weight * each - design.total(lambda rows: np.log(design.y[rows]))
