"""A cache of the best fits of one equation, so that moving a slider repeats no search."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.design.matrix import Design
from linreg_gui.models.curve.bounded_search import best_within
from linreg_gui.models.curve.bounds import Bounds, Limits
from linreg_gui.models.curve.descent import Minimum
from linreg_gui.models.curve.equation import Equation
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.models.curve.search import SearchResult, best_minimum
from linreg_gui.models.curve.specification import Curve
from linreg_gui.optim.damped_solve import column_lengths


def residuals_on(design: Design, equation: Equation) -> Residuals:
    """The equation's weighted residuals on the rows of a design, with only the columns it reads."""
    roots = None if design.weights is None else np.sqrt(design.weights)
    columns = {name: x for name, x in design.values.items() if name in equation.expression.names}
    return Residuals(equation, columns, design.y, roots)


@np.errstate(all="ignore")
def reaches(residuals: Residuals, minimum: Minimum, lengths: Floats | None = None) -> Floats:
    """The scale of each parameter: the change that moves the curve by the spread of y.

    It comes from the `lengths` of the Jacobian's columns at the minimum. A parameter without
    effect gets its own size.
    """
    lengths = column_lengths(minimum.triangle[:-1, :-1]) if lengths is None else lengths
    reach = residuals.total_squares**0.5 / lengths
    size = np.where(minimum.parameters == 0, 1.0, np.abs(minimum.parameters))
    linear = np.isin(np.arange(len(size)), residuals.equation.linear)
    return np.where((reach > 0) & (reach < 1e250) & (linear | (reach < 1e12 * size)), reach, size)


class CurveFits:
    """The cached best fits of one curve to one design, with any held values and bounds."""

    def __init__(self, design: Design, curve: Curve) -> None:
        self.design, self.curve = design, curve
        self.equation = Equation(curve.expression, curve.parameters)

    @cached_property
    def _free(self) -> tuple[Residuals, SearchResult | None]:
        """The residuals and the best fit with no parameter held or bounded."""
        residuals = residuals_on(self.design, self.equation)
        return residuals, best_minimum(residuals)

    @cache_last
    def equation_holding(self, held: Mapping[str, float]) -> Equation:
        if len(held) == len(self.equation):
            raise InputError("Every parameter is held fixed, so there is nothing to fit.")
        return self.equation.holding(held) if held else self.equation

    @cache_last
    def holding(self, held: Mapping[str, float]) -> tuple[Residuals, SearchResult | None]:
        """Fix some parameters. Returns the residuals in the others, and their best fit."""
        if not held:
            return self._free
        residuals = residuals_on(self.design, self.equation_holding(held))
        return residuals, best_minimum(residuals)

    @cache_last
    def within(
        self, held: Mapping[str, float], limits: Mapping[str, Limits]
    ) -> tuple[Residuals, SearchResult | None]:
        """Like `holding`, with the best fit that the bounds allow."""
        residuals, found = self.holding(held)
        bounds = Bounds.of(residuals.equation.parameters, limits)
        return residuals, found and best_within(residuals, found, bounds)

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The range of each parameter's slider, around the unconstrained best fit."""
        residuals, found = self._free
        if found is None:
            return {}
        return slider_ranges(self.equation, found.best.parameters, reaches(residuals, found.best))


@np.errstate(all="ignore")
def slider_ranges(
    equation: Equation, best: Floats, reach: Floats
) -> dict[str, tuple[float, float]]:
    """The range of each parameter's slider, over which the curve stays in view.

    A parameter has none if its range is too narrow for a double to resolve.
    """
    reach = 2 * reach
    reach[equation.nonlinear] *= 2
    low, high = best - reach, best + reach
    for index in equation.nonlinear:
        # A rate or a width means something else past 0, if it has a value there at all.
        if reach[index] / 30 < abs(best[index]) < reach[index]:
            far = best[index] + np.sign(best[index]) * min(reach[index], 4 * abs(best[index]))
            low[index], high[index] = sorted((best[index] / 20, far))
    ends = zip(*np.clip([low, high], -1e300, 1e300).tolist(), strict=True)
    ranges = zip(equation.parameters, ends, strict=True)
    return {name: (first, last) for name, (first, last) in ranges if last - first > 1e-300}


@cache_last
def fits_of(design: Design, curve: Curve) -> CurveFits:
    """The cached `CurveFits` of a curve on a design."""
    return CurveFits(design, curve)
