"""How each kind of target is drawn: its axis, its titles, and its rows' positions and colours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.primitives.figure import Axis, Symbol, jitter
from linreg_gui.charts.primitives.palette import nth_colour
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.sampling import sample_of
from linreg_gui.design.matrix import Design
from linreg_gui.design.target_kind import target_kind
from linreg_gui.inference.influence import Influence
from linreg_gui.models.problem import Problem

MAX_UNJITTERED = 200
"""With more rows than this, 0/1 targets are jittered, or they would form two solid lines."""
FEW_VALUES = 10
SYMBOLS: tuple[Symbol, ...] = ("circle", "triangle", "diamond")


class ClassStyle(NamedTuple):
    name: str  # of its marks
    colour: str
    symbol: Symbol


class NumberTarget:
    """A measurement or a count. The other kinds override what they draw differently."""

    fitted_label = "fitted {target}"
    residual_hint = "A bend in the local mean, or a funnel, is a bad sign."
    class_styles: Sequence[ClassStyle] = ()

    def __init__(self, design: Design) -> None:
        self.design, self.formula = design, design.formula

    def observed_label(self) -> str:
        """The axis title for the observed target, in the data's units."""
        name = self.formula.y if self.design.transform else self.formula.target_name
        return f"{name} / {per}" if (per := self.formula.denominator) else name

    def label(self) -> str:
        """The axis title for the fit, in the data's units."""
        return self.observed_label()

    def axis(self, label: str, *, logarithmic: bool = False) -> Axis:
        kind = self.design.table[self.formula.y].kind
        if kind == "text" or (self.formula.target and not self.design.transform):
            kind = "number"
        return Axis(label, kind="log" if logarithmic else kind)

    def heights(self, up: Axis, rows: Ints, y: Floats) -> Floats:
        """The positions of some table rows on the `axis`, from y in the data's units."""
        return up.place(y)

    def values_at(self, rows: Ints) -> Floats:
        """Read y from the table, on the model's scale, for one trial or one unit of exposure."""
        formula, table = self.formula, self.design.table
        columns = {name: table[name].values[rows] for name in formula.target_columns}
        y = formula.target.values(columns) if formula.target else columns[formula.y]
        return y / table[per].values[rows] if (per := formula.denominator) else y

    def default_predictor(self, numeric: Sequence[str]) -> str:
        """The numeric predictor that the fit is drawn against by default."""
        return numeric[0]

    def residuals(self, problem: Problem, rows: Influence) -> tuple[Floats, str]:
        """Residuals that have one variance if the model is right, and their name."""
        design = self.design
        if problem.family.link.is_identity:
            if design.weights is None:
                return rows.residual, "residual"
            return np.sqrt(design.weights) * rows.residual, "√weight × residual"
        precisions = design.weights if problem.counts is None else design.trials
        roots = 1.0 if precisions is None else np.sqrt(precisions)
        variance = problem.family.variance(problem.leverages()[0])
        return roots * rows.residual / np.sqrt(variance), "Pearson residual"


class ProportionTarget(NumberTarget):
    """Successes out of trials."""

    fitted_label = "fitted probability"

    def axis(self, label: str, *, logarithmic: bool = False) -> Axis:
        return Axis(label, kind="share")


class ClassTarget(ProportionTarget):
    """A class for each row, coded as 0, 1, 2…"""

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        codes = range(len(design.classes))
        self.class_styles = [ClassStyle(f"class {k}", nth_colour(k), SYMBOLS[k % 3]) for k in codes]

    def values_at(self, rows: Ints) -> Floats:
        if not len(y := super().values_at(rows)):
            return y
        codes, firsts = np.unique(self.design.y, return_index=True)
        examples = super().values_at(self.design.rows[firsts])
        return np.select([y == value for value in examples], list(codes), np.nan)

    def default_predictor(self, numeric: Sequence[str]) -> str:
        """A probability curve prefers a number with many values to a small count."""
        samples = ((name, sample_of(self.design.values[name], 500)) for name in numeric)
        return next((name for name, x in samples if len(np.unique(x)) > FEW_VALUES), numeric[0])


class BinaryTarget(ClassTarget):
    residual_hint = "Two classes always give two bands. The local mean should stay near 0."

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.class_styles = [
            ClassStyle("negative", "negative", "circle"),
            ClassStyle("positive", "positive", "triangle"),
        ]

    def observed_label(self) -> str:
        return self.formula.y

    def label(self) -> str:
        return f"P({self.formula.target_name} = {self.design.classes[1]})"

    def heights(self, up: Axis, rows: Ints, y: Floats) -> Floats:
        if len(self.design) <= MAX_UNJITTERED:
            return y
        return y + (2 * y - 1) * 0.09 * (jitter(rows) + 0.5)

    def residuals(self, problem: Problem, rows: Influence) -> tuple[Floats, str]:
        return rows.residual, "residual"


TARGETS = {
    "number": NumberTarget,
    "proportion": ProportionTarget,
    "multiclass": ClassTarget,
    "binary": BinaryTarget,
}


def target_style(design: Design) -> NumberTarget:
    return TARGETS[target_kind(design)](design)
