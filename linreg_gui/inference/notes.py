"""Notes on why a statistic is absent, or should be read with care."""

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


class Caution(Remark):
    """A note that casts doubt on the results, as a violated assumption does."""


def penalised(label: str) -> Note:
    """Why a fit with the penalty of this label has no standard errors."""
    return Remark(
        f"{label} biases the estimates, so classical standard errors, p-values and intervals do "
        "not hold and are not given."
    )


def leverage_one(design: Design, rows: Flags) -> Note:
    """Why HC3 errors do not exist: these rows have a residual of 0, whatever their y."""
    places, word, sole_level = np.flatnonzero(rows), design.table.row_word, ""
    numbers = numbers_of(design.table, design.rows[places]).tolist()
    for name, codes in design.values.items():
        column = design.table[name]
        if column.kind == "text" and np.count_nonzero(codes == codes[places[0]]) == 1:
            level = column.text(int(design.rows[places[0]]))
            sole_level = f": {word} {numbers[0]} is the only one with “{name}” = {level}"
    return Remark(
        f"The fit must pass through {rows_named(numbers, word, 8)} (leverage 1{sole_level}), so "
        "robust (HC3) standard errors do not exist."
    )


def overdispersion(dispersion: float) -> Note:
    return Caution(
        f"The counts vary {format_number(dispersion, 3)} times as much as the model implies (the "
        "dispersion), so the errors and p-values are too small: the errors should be "
        f"{format_number(dispersion**0.5, 2)} times as large.",
        (
            Fix("Use quasi-Poisson errors", {"quasi": True}),
            Fix("Fit a negative binomial model", {"model": "negative-binomial"}),
        ),
    )


def contradicted_sigma(chi_squared: float, df: float) -> Note:
    """A note on a χ² in the outer 1% of its distribution."""
    verdict = "σ is probably too large, and so are the standard errors"
    if chi_squared > df:
        verdict = "the model does not fit, or σ and the standard errors are too small"
    ratio = format_number((chi_squared / df) ** 0.5, 2)
    return Caution(
        f"The residuals contradict the known σ: they are {ratio} times as large (χ² = "
        f"{format_number(chi_squared, 4)} on {df:g} degrees of freedom). So {verdict}."
    )
