"""The binomial family: two classes, or successes out of trials, with y as the proportion."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import format_number, listing
from linreg_gui.data.defaults import two_valued
from linreg_gui.data.table import Column
from linreg_gui.design.matrix import Design
from linreg_gui.design.target import Encoded, Target, UnsuitableTarget, as_numbers
from linreg_gui.models.families.family import ClassFamily, Derivatives
from linreg_gui.models.families.links import LARGEST_EXPONENT, LOGIT


def _two_classes(target: Target) -> Encoded:
    """Encode the target as 1 for the positive class and 0 for the other, or as proportions."""
    if target.trials is not None:
        return _successes(target, target.trials)
    y = target.values
    pair = float(y.min()), float(y.max())
    if np.count_nonzero(y == pair[0]) + np.count_nonzero(y == pair[1]) < len(y):
        distinct = np.unique(y)
        shown = listing((target.label(float(value)) for value in distinct), len(distinct), 5)
        raise UnsuitableTarget(
            f"Logistic regression needs a target with two values, but “{target.name}” has "
            f"{len(distinct):,}: {shown}.",
            target.column,
        )
    labels = tuple(target.label(value) for value in pair)
    if target.positive not in (None, *labels):
        raise InputError(
            f"“{target.positive}” is not a value of “{target.name}”, which holds "
            f"“{labels[0]}” and “{labels[1]}”."
        )
    if target.positive == labels[0]:
        return Encoded((y == pair[0]).astype(float), labels[::-1])
    return Encoded(y if pair == (0, 1) else (y == pair[1]).astype(float), labels)


def _successes(target: Target, trials: Floats) -> Encoded:
    """Encode counts of successes as proportions of the trials."""
    successes = as_numbers(target).y
    if len(bad := np.flatnonzero((successes < 0) | (successes > trials) | (successes % 1 != 0))):
        raise InputError(
            f"With trials, “{target.name}” counts successes: a whole number from 0 to the trials. "
            f"Line {target.line_of(bad[0])} has {format_number(successes[bad[0]])} out of "
            f"{format_number(trials[bad[0]])}."
        )
    return Encoded(successes / trials, ("failure", "success"))


class Logistic(ClassFamily):
    formula = r"-y \log \mu - (1 - y) \log(1 - \mu)"
    slope_formula, curvature_formula = r"(\mu - y)", r"\mu (1 - \mu)"
    distribution, density_formula = "Bernoulli", r"\mu^y \, (1 - \mu)^{1 - y}"
    link = LOGIT
    ratio_key = "odds_ratio"
    separation = "The predictors split the two classes {how}"

    encode = staticmethod(_two_classes)
    largest_curvature = 0.25

    def suits(self, column: Column) -> bool:
        return two_valued(column)

    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        # Everything comes from the unlikelier class's odds, so that nothing cancels or overflows.
        odds = np.abs(h)
        np.minimum(odds, LARGEST_EXPONENT, out=odds)
        np.exp(np.negative(odds, out=odds), out=odds)
        value = np.log1p(odds)
        total = odds + 1
        unlikely = np.divide(odds, total, out=odds)
        wrong = ~np.signbit(h) - y  # the likelier class, less y
        value += wrong * h
        return Derivatives(value, wrong - np.copysign(unlikely, h), unlikely / total)

    def losses_with_slopes(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        if not h.max() < 36:  # beyond that, the loss below would be the difference of large numbers
            return super().losses_with_slopes(h, y)
        linear = y * h
        total = np.exp(h, out=h) + 1
        h /= total
        h -= y
        return np.subtract(np.log(total, out=total), linear, out=total)

    def variance(self, h: Floats) -> Floats:
        return self.link.derivative(h)

    def saturated(self, y: Floats) -> Floats | float:
        mixed = (y > 0) & (y < 1)
        if not mixed.any():
            return 0.0
        share = np.where(mixed, y, 0.5)
        return np.where(mixed, -share * np.log(share) - (1 - share) * np.log1p(-share), 0)

    def likelihood_constant(self, design: Design) -> float:
        if design.trials is None:
            return 0.0
        from scipy.special import gammaln

        trials, successes = design.trials, design.y * design.trials
        ways = gammaln(trials + 1) - gammaln(successes + 1) - gammaln(trials - successes + 1)
        return float(ways.dot(design.weights_at(slice(None)) / trials))

    def recession(self, y: Floats, outputs: int) -> Floats:
        return np.array([1.0 * (y > 0), -1.0 * (y < 1)])[:, None]
