"""The Poisson loss, for counts: h is the log of the expected count."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import format_number
from linreg_gui.data.table import Column
from linreg_gui.design.matrix import Design
from linreg_gui.design.target import Encoded, Target, UnsuitableTarget, as_numbers
from linreg_gui.models.losses.loss import Derivatives, Loss


def _counts(target: Target) -> Encoded:
    y = as_numbers(target).y
    if y.min() < 0:
        first = int(np.argmax(y < 0))
        raise UnsuitableTarget(
            f"Counts cannot be negative, but “{target.name}” is {format_number(y[first])} on "
            f"line {target.line_of(first)}.",
            target.column,
        )
    return Encoded(y)


class Poisson(Loss):
    formula = "exp(h) − y h"
    mean_formula = "exp(h)"
    mean_source = "np.exp(h)"
    mean_label = "expected count"
    link_label = "log E({})"
    ratio_key = "rate_ratio"
    separation = "The predictors set apart a group of rows, such as a category, with only zeros"

    encode = staticmethod(_counts)
    has_dispersion = True

    def suits(self, column: Column) -> bool:
        return column.kind == "number" and not (column.values < 0).any()

    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        mean = np.exp(h)
        return Derivatives(mean - y * h, mean - y, mean)

    def mean(self, h: Floats) -> Floats:
        return np.exp(h)

    variance = mean

    def saturated(self, y: Floats) -> Floats:
        return y - y * np.log(np.maximum(y, 1e-300))

    def likelihood_constant(self, design: Design) -> float:
        from scipy.special import gammaln

        return -design.total(lambda rows: gammaln(design.y[rows] + 1))

    def constant_fit(self, design: Design) -> Floats:
        mean = super().constant_fit(design)
        if design.offset is not None:
            mean /= np.average(np.exp(design.offset), weights=design.weights)
        return np.log(mean)

    def recession(self, y: Floats, outputs: int) -> Floats:
        return np.array([1.0 * (y > 0), np.full_like(y, -1)])[:, None]
