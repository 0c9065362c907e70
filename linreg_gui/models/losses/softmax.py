"""The log loss of several classes. y is a class's number, and h has a score for each class.

If h has one score fewer than there are classes, the first class is the baseline and scores 0.
"""

from dataclasses import dataclass

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.table import Column
from linreg_gui.design.matrix import Design
from linreg_gui.design.target import Encoded, Target, UnsuitableTarget
from linreg_gui.models.losses.loss import LARGEST_EXPONENT, Derivatives, Loss

MAX_CLASSES = 50


def _classes(target: Target) -> Encoded:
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


@dataclass(frozen=True)
class Softmax(Loss):
    baseline: bool = True

    formula = "log Σₖ exp(hₖ) − h of the row's class"
    mean_formula = "exp(hₖ) / Σⱼ exp(hⱼ)"
    mean_source = "np.exp(h - np.logaddexp.reduce(h, axis=0))"  # given every class's score
    mean_label = "probability"
    link_label = "score({})"
    error_label = "log loss"
    separation = "The predictors split some classes from others {how}"

    encode = staticmethod(_classes)
    largest_curvature = 0.5
    classifies = True
    canonical = False  # y is a class's number, not its indicators

    @property
    def ratio_key(self) -> str:  # type: ignore[override]
        """Odds are against the baseline class."""
        return "odds_ratio" if self.baseline else ""

    def suits(self, column: Column) -> bool:
        distinct = np.unique(column.values[np.isfinite(column.values)])
        return 3 <= len(distinct) <= MAX_CLASSES and not (distinct % 1).any()

    def under_penalty(self) -> Loss:
        """A penalty treats all classes alike, so each has its own coefficients."""
        return Softmax(baseline=False)

    def outputs(self, design: Design) -> int:
        return len(design.classes) - self.baseline

    def _relative(self, h: Floats) -> Floats:
        """Every class's score less the row's highest, as (classes, rows)."""
        scores = np.concatenate((np.zeros_like(h[:1]), h)) if self.baseline else h.copy()
        scores -= scores.max(axis=0)
        return scores

    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        scores = self._relative(h)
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
        shares = np.exp(self._relative(h))
        return shares / shares.sum(axis=0)

    def constant_fit(self, design: Design) -> Floats:
        scores = np.log(np.bincount(design.y.astype(np.intp), design.weights, len(design.classes)))
        return scores[1:] - scores[0] if self.baseline else scores - scores.mean()

    def recession(self, y: Floats, outputs: int) -> Floats:
        unit = np.eye(outputs + self.baseline)
        gaps = unit[:, y.astype(np.intp)] - unit[:, :, None]  # its own score less each class's
        return gaps[:, self.baseline :]
