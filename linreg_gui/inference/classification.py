"""How well a logistic fit sorts the classes, at any threshold."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats


def logit(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))


class Confusion(NamedTuple):
    true_negative: int
    false_positive: int
    false_negative: int
    true_positive: int


class Ranking:
    """Each class's scores θᵀx, sorted. Rows are counted, not weighted."""

    def __init__(self, h: Floats, y: Floats) -> None:
        self.negatives, self.positives = np.sort(h[y == 0]), np.sort(h[y == 1])

    def confusion(self, threshold: float) -> Confusion:
        """A row is called positive when its probability is at least `threshold`."""
        cut = logit(threshold)
        rejected, missed = (int(np.searchsorted(h, cut)) for h in (self.negatives, self.positives))
        return Confusion(
            rejected, len(self.negatives) - rejected, missed, len(self.positives) - missed
        )

    def area(self) -> float:
        """The chance that a positive row outscores a negative one; a tie counts half."""
        below = np.searchsorted(self.negatives, self.positives).mean()
        not_above = np.searchsorted(self.negatives, self.positives, "right").mean()
        return float(below + not_above) / 2 / len(self.negatives)

    def curve(self, points: int = 1000) -> tuple[Floats, Floats]:
        """False and true positive rates, from (0, 0) to (1, 1)."""
        classes = self.negatives, self.positives
        cuts = np.unique(np.concatenate([h[:: len(h) // points + 1] for h in classes]))[::-1]
        false, true = (np.r_[0, 1 - np.searchsorted(h, cuts) / len(h), 1] for h in classes)
        return false, true
