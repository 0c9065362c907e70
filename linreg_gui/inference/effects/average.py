"""Average marginal effects: the change in the predicted y, averaged over the fitted rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import listing
from linreg_gui.core.notes import Remark
from linreg_gui.core.passes import over_blocks
from linreg_gui.design.blocks import TermBlock
from linreg_gui.inference.effects.predictors import (
    Grouping,
    Number,
    Varied,
    observation_weights,
    predictors_of,
)
from linreg_gui.inference.effects.response import response_at
from linreg_gui.inference.effects.slopes import changing_terms, curve_slopes, term_slopes
from linreg_gui.inference.effects.table import EstimateTable, for_each_class, wald_columns
from linreg_gui.inference.quantity import Quantity
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.predictor import Values
from linreg_gui.models.terms_problem import TermsProblem

MAX_LEVELS = 100
"""Each level takes a pass over the rows."""
MAX_EFFECTS = 1000

Sum = tuple[Floats, Floats]
"""A weighted sum over rows, as (responses,), and its gradient as (responses, outputs, terms)."""


def effect_names(predictor: Varied) -> list[str]:
    """One name for a number, and one for each level of a category but its baseline."""
    if isinstance(predictor, Number):
        return [predictor.name]
    labels = enumerate(predictor.labels)
    return [f"{predictor.name}[{label}]" for at, label in labels if at != predictor.baseline]


@cache_last
@np.errstate(all="ignore")
def average_effects(inference: Inference, only: Varied | None = None) -> EstimateTable:
    """The mean slope of each number, and each level's mean change from its baseline."""
    problem, chosen, names, left_out = inference.problem, [], list[str](), []
    for each in [only] if only else predictors_of(problem.design).values():
        own = effect_names(each)
        if len(own) < MAX_LEVELS and len(names) + len(own) <= MAX_EFFECTS:
            chosen.append(each)
            names += own
        else:
            left_out.append(f"“{each.name}”")
    note = Remark(
        f"There are no average effects of {listing(left_out, len(left_out))}: the limits are "
        f"{MAX_LEVELS} levels of a category and {MAX_EFFECTS:,} effects in all."
    )
    notes: tuple[Remark, ...] = (note,) if left_out else ()
    if not names:
        return EstimateTable("effects", remarks=notes)
    averages = _averages(problem, chosen)
    estimate = averages.estimate(inference.covariance)
    if infinite := [names[at] for at in np.flatnonzero(np.isinf(averages.value).any(axis=0))]:
        slopes = listing(infinite, len(infinite))
        notes += (Remark(f"The slope of {slopes} is infinite on some rows, and has no average."),)
    labels = for_each_class(problem.design.classes, [{"term": name} for name in names])
    return EstimateTable("effects", labels, wald_columns(estimate, inference.level), remarks=notes)


def _averages(problem: FittedModel, predictors: Sequence[Varied]) -> Quantity:
    """The effects as (responses, effects), in one pass over the rows."""
    design, weights = problem.design, observation_weights(problem)
    rows_of = _TermRows if isinstance(problem, TermsProblem) else _CurveRows
    places = {
        each: changing_terms(design.basis, each) for each in predictors if isinstance(each, Number)
    }

    @np.errstate(all="ignore")
    def block_sums(rows: slice) -> Sum:
        values, sums = design.part(rows), []
        offset = 0.0 if design.offset is None else design.offset[rows]
        counts = np.ones(rows.stop - rows.start) if weights is None else weights[rows]
        fitted = rows_of(problem, values, offset, counts)
        for each in predictors:
            if isinstance(each, Number):
                sums.append(fitted.slope(each, places[each]))
                continue
            at_levels = [
                rows_of(problem, _at_level(values, each, at), offset, counts).prediction()
                for at in range(len(each))
            ]
            base = at_levels.pop(each.baseline)
            sums += [(value - base[0], gradient - base[1]) for value, gradient in at_levels]
        return np.stack([each[0] for each in sums], 1), np.stack([each[1] for each in sums], 1)

    total = len(design) if weights is None else weights.sum()
    value: Floats = np.zeros(1)
    gradient: Floats = np.zeros(1)
    for part in over_blocks(block_sums, len(design), (design.width + 8) * problem.outputs):
        value, gradient = value + part[0] / total, gradient + part[1] / total
    return Quantity(problem, value, gradient.reshape(*value.shape, -1))


def _at_level(values: Values, grouping: Grouping, place: int) -> Values:
    """A copy of the values, with every row set to one level of a category."""
    own = {name: np.full_like(values[name], at[place]) for name, at in grouping.values.items()}
    return {**values, **own}


class _Rows(ABC):
    """A block of rows, with the gradient of h and the response at each."""

    def __init__(
        self, problem: FittedModel, values: Values, offset: Floats | float, weights: Floats
    ) -> None:
        self.problem, self.values, self.weights = problem, values, weights
        self.scaled = np.atleast_2d(problem.best_scaled)
        self.block, h = self._linearised()
        self.response = response_at(problem, h + offset)

    @abstractmethod
    def _linearised(self) -> tuple[TermBlock, Floats]:
        """The Jacobian of h in the coefficients, and h as (outputs, rows)."""

    @abstractmethod
    def slope(self, number: Number, places: list[int]) -> Sum:
        """Sum the response's slope in a number. `places` are the terms that change with it."""

    def _summed(self, value: Floats, gradient: Floats) -> Sum:
        """The weighted sum over the rows, with its gradient converted from h to coefficients."""
        by_row = (gradient * self.weights).reshape(-1, len(self.weights))
        return value @ self.weights, self.block.gradient(by_row).reshape(*gradient.shape[:2], -1)

    def prediction(self) -> Sum:
        """Sum the predicted y over the rows."""
        return self._summed(self.response.value, self.response.gradient)

    def _summed_slope(self, direction: Floats, slopes: Floats, places: list[int] | slice) -> Sum:
        """Sum the response's slope, given h's slope and its gradient in the `places`."""
        value, gradient = self._summed(*self.response.along(direction))
        if slopes.shape[1] == 1:
            direct = (self.response.gradient @ self.weights)[..., None] * slopes[:, 0]
        else:
            direct = (self.response.gradient * self.weights) @ slopes.T
        gradient[..., places] += direct
        return value, gradient


class _TermRows(_Rows):
    """A block of rows of a model that is a sum of terms."""

    def _linearised(self) -> tuple[TermBlock, Floats]:
        block = self.problem.design.storage.block(self.values, len(self.weights))
        return block, block.predictor(self.scaled)

    def slope(self, number: Number, places: list[int]) -> Sum:
        terms = [self.problem.design.basis.terms[at] for at in places]
        slopes = term_slopes(terms, number, self.values)
        return self._summed_slope(self.scaled[:, places] @ slopes, slopes, places)


class _CurveRows(_Rows):
    """A block of rows of a nonlinear curve."""

    def _linearised(self) -> tuple[TermBlock, Floats]:
        curve, size = Quantity.predictor(self.problem, self.values), self.scaled.size
        return TermBlock(size, curve.gradient.T, np.arange(size), []), curve.value[None]

    def slope(self, number: Number, places: list[int]) -> Sum:
        curve = curve_slopes(self.problem, number, self.values)
        return self._summed_slope(curve.value[None], curve.gradient.T, slice(None))
