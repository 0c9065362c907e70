"""What is said and tabulated about each kind of target: a number, or classes."""

import numpy as np

from linreg_gui.data.table import Column
from linreg_gui.design.target_kind import TargetKind, target_kind
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.presentation import numerals
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.study.results.result import Result


def _percent(share: float) -> str:
    """Format a proportion as a percentage, which is never rounded up to 100%."""
    return "over 99.9%" if 0.999 < share < 1 - 1e-12 else f"{share:.1%}"


class Target:
    """A target that is a number. The other kinds override what differs."""

    effect_scale, effect_unit = 1, ""  # in which a sentence states an effect

    def __init__(self, problem: FittedModel) -> None:
        self.problem, self.design = problem, problem.design
        self.name, self.classes = problem.design.formula.target_name, problem.design.classes

    def outcome(self) -> str:
        """Name what the model is of, as in “lfp = yes”."""
        return self.name

    def prediction(self) -> str:
        """Name the predicted y in its own units, as in “P(lfp = yes)”."""
        return f"median {self.design.formula.y}" if self.design.transform else self.name

    def meaning(self) -> str:
        """Say what a prediction is, as in “the median of price”."""
        if self.design.transform:
            return f"the median of {self.design.formula.y}"
        return f"the {self.problem.family.mean_label} of {self.name}"

    def events(self, name: str) -> list[str]:
        """Name what each output of the model is about, given a `name` for the target."""
        return [name]

    def baseline_classes(self) -> tuple[str, ...]:
        """Return the class with which several others are compared, if there is one."""
        return ()

    def time_column(self) -> Column | None:
        """Return the target's column, if the predictions are dates or durations."""
        formula = self.design.formula
        in_own_units = self.design.transform or not formula.target
        column = self.design.table[formula.y]
        return column if in_own_units and column.kind in ("date", "duration") else None

    def fit_sentence(self, result: Result) -> str:
        """State how well the model fits: the share of the variation or deviance it explains."""
        share = self.problem.explained(result.deviance)
        if not (share >= 0 and self.problem.centred):
            return ""
        what = "variation" if self.problem.family.link.is_identity else "deviance"
        return f"The model accounts for {_percent(share)} of the {what} in {self.name}."

    def confusion_grid(self, result: Result) -> TextTable:
        """Confusion matrix: actual classes in rows, predicted classes in columns."""
        return NO_TABLE

    def rates_grid(self, result: Result) -> TextTable:
        """Tabulate the accuracy, and the proportion of each class that is classified correctly."""
        return NO_TABLE


class Classes(Target):
    """A target with three or more classes, and the base of the kinds that have two."""

    effect_scale, effect_unit = 100, " percentage points"

    def prediction(self) -> str:
        return f"P({self.design.formula.y})"

    def meaning(self) -> str:
        return f"the probability of each class: {', '.join(self.classes)}"

    def events(self, name: str) -> list[str]:
        return [f"{name} = {label}" for label in self.classes[-self.problem.outputs :]]

    def baseline_classes(self) -> tuple[str, ...]:
        return self.classes[: -self.problem.outputs] if self.problem.outputs > 1 else ()

    def time_column(self) -> None:
        return None

    def fit_sentence(self, result: Result) -> str:
        counts = result.confusion
        accuracy, baseline = counts.trace() / counts.sum(), counts.sum(axis=1).max() / counts.sum()
        return (
            f"The model's accuracy on the fitted rows is {_percent(accuracy)}. Always predicting "
            f"the most frequent class would give {_percent(baseline)}."
        )

    def confusion_grid(self, result: Result) -> TextTable:
        def cell(n: float) -> str:
            return numerals.whole(n) if n % 1 == 0 else numerals.significant(n)

        pairs = zip(self.classes, result.confusion.round(9).tolist(), strict=True)
        rows = [[f"Actual {label}", *map(cell, counts)] for label, counts in pairs]
        headings = ["", *(f"Predicted {label}" for label in self.classes)]
        return TextTable("Confusion matrix", headings, rows)

    @np.errstate(all="ignore")
    def rates_grid(self, result: Result) -> TextTable:
        right, totals = result.confusion.diagonal(), result.confusion.sum(axis=1)
        rows = [["Accuracy", "all fitted rows", numerals.percentage(right.sum() / totals.sum())]]
        rows += [
            [rate, f"actual {self.classes[at]}", numerals.percentage(right[at] / totals[at])]
            for at, rate in self._rate_names().items()
        ]
        return TextTable("Classification", ["Measure", "Among", "Correct"], rows, 2)

    def _rate_names(self) -> dict[int, str]:
        """Name each class's rate of correct predictions, by the class's index."""
        return dict.fromkeys(range(len(self.classes)), "Sensitivity")


class TwoClasses(Classes):
    """A binary target. The second class is the positive one."""

    def outcome(self) -> str:
        return self.events(self.name)[0]

    def prediction(self) -> str:
        return f"P({self.outcome()})"

    def meaning(self) -> str:
        return f"the probability of {self.classes[1]}"

    def confusion_grid(self, result: Result) -> TextTable:
        table = super().confusion_grid(result)
        return table._replace(title=f"{table.title} at a threshold of {result.threshold:g}")

    def _rate_names(self) -> dict[int, str]:
        return {1: "Sensitivity", 0: "Specificity"}


class Proportion(TwoClasses):
    """A number of successes in some trials."""

    def meaning(self) -> str:
        return "the probability of success"

    def events(self, name: str) -> list[str]:
        return [name]


TARGETS: dict[TargetKind, type[Target]] = {
    "number": Target,
    "multiclass": Classes,
    "binary": TwoClasses,
    "proportion": Proportion,
}


def target_of(problem: FittedModel) -> Target:
    return TARGETS[target_kind(problem.design)](problem)
