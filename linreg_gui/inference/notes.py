"""Notes on why a statistic is absent, or should be read with care."""

from dataclasses import dataclass

import numpy as np

from linreg_gui.core.arrays import Flags
from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import count, format_number, rows_named
from linreg_gui.core.notes import Note, Remark
from linreg_gui.design.matrix import Design
from linreg_gui.design.rows import numbers_of
from linreg_gui.models.fitted_model import FittedModel

NO_ESTIMATE = Remark("With no finite estimate, there are no standard errors.")
NO_DISPERSION = Remark("This model states no dispersion, so there are no standard errors.")
NO_RESIDUAL_DF = Remark(
    "The fit passes through every row (no residual degrees of freedom), so there are no "
    "standard errors."
)
EXACT_FIT = Remark(
    "The fit is exact: its residuals are only rounding error, so there are no tests or intervals."
)
NOT_ESTIMABLE = (
    "no fitted row has that combination of levels, or the fitted rows cannot separate the "
    "effects of its predictors"
)
NO_NEW_WEIGHT = Remark(
    "A new observation's interval depends on its weight, so there is none without one. "
    "Give the new rows a weights column or a σ, or set the new row's weight (new_weight)."
)


def unscored_rows(problem: FittedModel) -> Note | None:
    """A note on the held-out rows whose predictions are not estimable, if there are any."""
    if not (total := len(problem.design.held_out or ()) - len(problem.held_out or ())):
        return None
    rows = count(total, "held-out row")
    return Remark(f"{rows} cannot be scored. The prediction is not estimable: {NOT_ESTIMABLE}.")


@dataclass(frozen=True)
class Penalised(Note):
    label: str

    def __str__(self) -> str:
        return (
            f"{self.label} biases the estimates, so classical standard errors, p-values and "
            "intervals do not hold and are not given."
        )


@dataclass(frozen=True)
class LeverageOne(Note):
    """Rows of leverage 1, whose residuals are 0 whatever their y."""

    numbers: tuple[int, ...]
    word: str  # “row” or “line”
    sole_level: str  # such as “region” = East, if the first row is the only one of its level

    @classmethod
    def among(cls, design: Design, rows: Flags) -> "LeverageOne":
        places, sole_level = np.flatnonzero(rows), ""
        for name, codes in design.values.items():
            column = design.table[name]
            if column.kind == "text" and np.count_nonzero(codes == codes[places[0]]) == 1:
                sole_level = f"“{name}” = {column.text(int(design.rows[places[0]]))}"
        numbers = numbers_of(design.table, design.rows[places])
        return cls(tuple(numbers.tolist()), design.table.row_word, sole_level)

    def __str__(self) -> str:
        cause = f"The fit must pass through {rows_named(self.numbers, self.word, 8)} (leverage 1"
        if self.sole_level:
            cause += f": {self.word} {self.numbers[0]} is the only one with {self.sole_level}"
        return f"{cause}), so robust (HC3) standard errors do not exist."


@dataclass(frozen=True)
class Overdispersion(Note):
    dispersion: float

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return (
            Fix("Use quasi-Poisson errors", {"quasi": True}),
            Fix("Fit a negative binomial model", {"model": "negative-binomial"}),
        )

    def __str__(self) -> str:
        return (
            f"The counts vary {format_number(self.dispersion, 3)} times as much as the model "
            "implies (the dispersion), so the errors and p-values are too small: the errors should "
            f"be {format_number(self.dispersion**0.5, 2)} times as large."
        )


@dataclass(frozen=True)
class ContradictedSigma(Note):
    """A χ² in the outer 1% of its distribution."""

    chi_squared: float
    df: float

    def __str__(self) -> str:
        verdict = "σ is probably too large, and so are the standard errors"
        if self.chi_squared > self.df:
            verdict = "the model does not fit, or σ and the standard errors are too small"
        ratio = format_number((self.chi_squared / self.df) ** 0.5, 2)
        return (
            f"The residuals contradict the known σ: they are {ratio} times as large (χ² = "
            f"{format_number(self.chi_squared, 4)} on {self.df:g} degrees of freedom). "
            f"So {verdict}."
        )
