"""The confusion matrix and the ROC curve. Weights count as frequencies."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.passes import over_blocks
from linreg_gui.design.matrix import Design
from linreg_gui.models.statistic import Statistic


def confusion_matrix(design: Design, probabilities: Floats, threshold: float) -> Floats:
    """Confusion matrix: true classes in rows, predicted classes in columns.

    `probabilities` is (classes, rows), or (rows,) for the second of two classes.
    """
    size = len(design.classes)

    def two_classes(rows: slice) -> Floats:
        y, predicted = design.y[rows], probabilities[rows] >= threshold
        shares = np.array([1 - y, y]) * design.weights_at(rows)
        return np.column_stack([(shares * side).sum(axis=1) for side in (~predicted, predicted)])

    if probabilities.ndim == 1:
        return np.sum([*over_blocks(two_classes, len(design), 12)], axis=0)
    cells = design.y.astype(np.intp) * size + probabilities.argmax(axis=0)
    return np.bincount(cells, design.weights, size**2).reshape(size, size).astype(float)


@np.errstate(invalid="ignore")
def class_rates(confusion: Floats) -> list[Statistic]:
    """Sensitivity and specificity, from the confusion matrix of two classes."""
    specificity, sensitivity = (confusion.diagonal() / confusion.sum(axis=1)).tolist()
    return [
        Statistic("sensitivity", "Sensitivity", sensitivity),
        Statistic("specificity", "Specificity", specificity),
    ]


class _Scores:
    """One class's scores in ascending order, with their cumulative weights."""

    def __init__(self, h: Floats, shares: Floats, weights: Floats | None) -> None:
        present = shares > 0
        if weights is None:
            self.h = np.sort(h[present])
            self.cumulative = np.arange(len(self.h) + 1.0)
        else:
            order = np.argsort(h[present])
            self.h = h[present][order]
            self.cumulative = np.r_[0, (shares * weights)[present][order].cumsum()]
        self.total = float(self.cumulative[-1])

    def below(self, cuts: Floats | float, *, inclusive: bool = False) -> Floats:
        """The total weight of the scores below each cut."""
        return self.cumulative[np.searchsorted(self.h, cuts, "right" if inclusive else "left")]


class Ranking:
    """The scores θᵀx of two classes, sorted. y is each row's proportion of the positive class."""

    def __init__(self, h: Floats, y: Floats, weights: Floats | None = None) -> None:
        self.negatives, self.positives = _Scores(h, 1 - y, weights), _Scores(h, y, weights)

    def auc(self) -> float:
        """The area under the ROC curve. Tied scores count half."""
        negatives, positives = self.negatives, self.positives
        beaten = negatives.below(positives.h) + negatives.below(positives.h, inclusive=True)
        return float(beaten @ np.diff(positives.cumulative)) / 2 / negatives.total / positives.total

    def curve(self, points: int = 1000) -> tuple[Floats, Floats]:
        """The ROC curve: exact false and true positive rates, from (0, 0) to (1, 1)."""
        classes = self.negatives, self.positives
        cuts = np.unique(np.concatenate([c.h[:: len(c.h) // points + 1] for c in classes]))[::-1]
        false, true = (np.r_[0, 1 - each.below(cuts) / each.total, 1] for each in classes)
        return false, true
