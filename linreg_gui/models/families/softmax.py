"""The multinomial family. y is the number of a class, and h has a score for each class.

If h has one score fewer than there are classes, the first class is the baseline and scores 0.
"""

from dataclasses import dataclass

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.table import Column
from linreg_gui.design.matrix import Design
from linreg_gui.design.target import Encoded, Target, UnsuitableTarget
from linreg_gui.models.families.family import ClassFamily, Derivatives, Family
from linreg_gui.models.families.links import LARGEST_EXPONENT, Link

MAX_CLASSES = 50


def _classes(target: Target) -> Encoded:
    """Encode the target as class numbers from 0, with their labels."""
    distinct = np.unique(target.values)
    if (distinct % 1).any() or not 3 <= len(distinct) <= MAX_CLASSES:
        held = "fractions" if (distinct % 1).any() else f"{len(distinct):,} values"
        raise UnsuitableTarget(
            f"Softmax needs a target of text or whole numbers with 3 to {MAX_CLASSES} classes, "
            f"but “{target.name}” has {held}.",
            target.column,
        )
    labels = tuple(map(target.label, distinct.tolist()))
    return Encoded(np.searchsorted(distinct, target.values).astype(float), labels)


def _softmax(scores: Floats) -> Floats:
    shares = np.exp(scores - scores.max(axis=0))
    return shares / shares.sum(axis=0)


SOFTMAX = Link(
    np.log,
    _softmax,
    lambda scores: (p := _softmax(scores)) * (1 - p),
    "score({})",
    r"\frac{e^{z_k}}{\sum_j e^{z_j}}",
    "np.exp(h - np.logaddexp.reduce(h, axis=0))",
)
"""Takes every class's score, the baseline's included. Its derivative is the Jacobian's diagonal."""


@dataclass(frozen=True)
class Softmax(ClassFamily):
    baseline: bool = True

    formula = r"-\log \mu_y"
    symbols = r"Here $\mu_k$ is the probability of class $k$, and $y$ is the row's class."
    slope_formula = r"(\mu_k - [y = k])"
    curvature_formula = r"(\mathrm{diag}(\mu) - \mu \, \mu^T) \otimes"
    distribution, density_formula = "categorical", r"\mu_y"
    link = SOFTMAX
    separation = "The predictors split some classes from others {how}"

    encode = staticmethod(_classes)
    largest_curvature = 0.5

    @property
    def ratio_key(self) -> str:  # type: ignore[override]
        """Odds ratios are against the baseline class, so without one there are none."""
        return "odds_ratio" if self.baseline else ""

    def suits(self, column: Column) -> bool:
        distinct = np.unique(column.values[np.isfinite(column.values)])
        return 3 <= len(distinct) <= MAX_CLASSES and not (distinct % 1).any()

    def under_penalty(self) -> Family:
        """The symmetric form, in which every class has coefficients and none is the baseline."""
        return Softmax(baseline=False)

    def outputs(self, design: Design) -> int:
        return len(design.classes) - self.baseline

    def _relative_scores(self, h: Floats) -> Floats:
        """Every class's score less the row's highest, as (classes, rows)."""
        scores = np.concatenate((np.zeros_like(h[:1]), h)) if self.baseline else h.copy()
        scores -= scores.max(axis=0)
        return scores

    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        scores = self._relative_scores(h)
        own = y.astype(np.intp) * len(y) + np.arange(len(y))
        value = -scores.take(own)
        shares = np.exp(np.maximum(scores, -LARGEST_EXPONENT, out=scores), out=scores)
        total = shares.sum(axis=0)
        value += np.log(total)
        shares /= total
        slope = shares.copy()
        slope.put(own, slope.take(own) - 1)
        return Derivatives(value, slope[self.baseline :], shares[self.baseline :])

    def mean(self, h: Floats) -> Floats:
        return self.link.inverse(self._relative_scores(h))

    def variance(self, h: Floats) -> Floats:
        return self.link.derivative(self._relative_scores(h))

    def saturated(self, y: Floats) -> float:
        return 0.0

    def likelihood_constant(self, design: Design) -> float:
        return 0.0

    def constant_fit(self, design: Design) -> Floats:
        scores = np.log(np.bincount(design.y.astype(np.intp), design.weights, len(design.classes)))
        return scores[1:] - scores[0] if self.baseline else scores - scores.mean()

    def recession(self, y: Floats, outputs: int) -> Floats:
        unit = np.eye(outputs + self.baseline)
        gaps = unit[:, y.astype(np.intp)] - unit[:, :, None]  # its own score less each class's
        return gaps[:, self.baseline :]
