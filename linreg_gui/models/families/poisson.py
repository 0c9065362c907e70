"""The Poisson family, for counts: h is the log of the expected count."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import Fix
from linreg_gui.core.notes import Note, Remark
from linreg_gui.data.table import Column
from linreg_gui.design.matrix import Design
from linreg_gui.design.target import Encoded, Target, as_numbers
from linreg_gui.models.families.family import Derivatives, DiscreteFamily, check_range
from linreg_gui.models.families.links import LOG


def _counts(target: Target) -> Encoded:
    """Encode the target as counts, and refuse a negative value."""
    y = as_numbers(target).y
    check_range(target, y >= 0, "Counts cannot be negative")
    return Encoded(y)


def _are_whole(values: Floats) -> bool:
    rounded = np.rint(values)
    return np.array_equal(values, rounded) or np.allclose(values, rounded, rtol=1e-6, atol=0)


class Poisson(DiscreteFamily):
    formula = r"\mu - y \log \mu"
    slope_formula, curvature_formula = r"(\mu - y)", r"\mu"
    distribution, density_formula = "Poisson", r"\frac{\mu^y \, e^{-\mu}}{y!}"
    response = "count"
    link = LOG
    mean_label = "expected count"
    ratio_key = "rate_ratio"
    separation = "The predictors set apart a group of rows, such as a category, with only zeros"

    encode = staticmethod(_counts)
    canonical = may_be_overdispersed = True

    def suits(self, column: Column) -> bool:
        return column.kind == "number" and not (column.values < 0).any()

    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        mean = np.exp(h)
        return Derivatives(mean - y * h, mean - y, mean)

    def losses_with_slopes(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        losses = y * h
        mean = np.exp(h, out=h)
        np.subtract(mean, losses, out=losses)
        mean -= y
        return losses

    def variance(self, h: Floats) -> Floats:
        return np.exp(h)

    def saturated(self, y: Floats) -> Floats:
        return y - y * np.log(np.maximum(y, 1e-300))

    def likelihood_constant(self, design: Design) -> float:
        from scipy.special import gammaln

        return -design.total(lambda rows: gammaln(design.y[rows] + 1))

    def likelihood_obstacle(self, design: Design) -> Note | None:
        """Fractions have no likelihood, unless they are rates weighted by their denominators."""
        if _are_whole(design.y) or _are_whole(design.y * design.weights_at(slice(None))):
            return super().likelihood_obstacle(design)
        quasi = Fix("Use quasi-Poisson errors", {"quasi": True})
        robust = Fix("Use robust errors", {"robust": True})
        return Remark(
            f"“{design.formula.target_name}” has fractions, so it is not a count. The estimates "
            "hold, but there is no likelihood, and classical standard errors would depend on its "
            "units. For a rate, fit the count with an exposure.",
            (quasi if self.may_be_overdispersed else robust,),
        )

    def recession(self, y: Floats, outputs: int) -> Floats:
        return np.array([1.0 * (y > 0), np.full_like(y, -1)])[:, None]
