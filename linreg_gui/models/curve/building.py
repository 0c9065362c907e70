"""Builds the problem of a curve, or of a curve for each group, from the settings."""

from collections.abc import Mapping

import numpy as np

from linreg_gui.core.cache import FrozenMapping, cache_last
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import count, rows_named
from linreg_gui.design.matrix import Design
from linreg_gui.design.rows import numbers_of
from linreg_gui.models.curve import starts
from linreg_gui.models.curve.bounded_search import minimum_within
from linreg_gui.models.curve.bounds import Bounds, Limits, check_bounds
from linreg_gui.models.curve.descent import Minimum
from linreg_gui.models.curve.fits import CurveFits, fits_of
from linreg_gui.models.curve.grouped_problem import grouped_problem
from linreg_gui.models.curve.problem import Constraints, CurveProblem, given_start
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.models.curve.search import CLEARLY_LOWER, with_start
from linreg_gui.models.curve.specification import check_names, read_curve
from linreg_gui.models.families.family import Family
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.solver_problem import Start


def curve_problem(
    design: Design,
    options: ObjectiveOptions,
    family: Family,
    *,
    formula: str | None,
    curve: str | None,
    fixed: Mapping[str, float],
    start: Start,
    peaks: int,
    bounds: Mapping[str, Limits],
    share: tuple[str, ...],
) -> CurveProblem:
    """Build the problem. Starts that lead to the same minimum get the same object."""
    _, wanted = read_curve(
        design.table, design.formula, formula=formula, curve=curve, fixed=fixed, start=start,
        peaks=peaks, bounds=bounds, share=share,
    )  # fmt: skip
    for setting, given in (("fixed", fixed), ("bounds", bounds), ("share", share)):
        check_names(wanted, setting, given)
    check_bounds(bounds, fixed)
    if (
        curve
        and {"plateau", "baseline"} & bounds.keys()
        and "hill" in {*wanted.parameters} - {*fixed}
    ):
        # A negative Hill slope would swap the two levels, and so evade their bounds.
        bounds = FrozenMapping({"hill": Limits(0.0), **bounds})
    fits, constraints = fits_of(design, wanted), Constraints(fixed, bounds, share)
    if "by" in design.formula.roles:
        return grouped_problem(fits, options, family, constraints, start)
    if share:
        raise InputError(
            "Parameters are shared between groups, so “share” needs “by”: the column of groups.",
            [Fix("Fit without it", {"share": None})],
        )
    if len(design) < (free := len(wanted.parameters) - len(fixed)):
        rows = count(len(design), "row")
        raise InputError(f"Too few rows: {rows} cannot determine {free} parameters.")
    residuals, found = fits.within(fixed, bounds)
    best = _best(fits, constraints, start)
    if best is None:
        raise _undefined_curve_error(design, residuals, bounded=bool(bounds))
    if found and best is found.best:
        return _searched_problem(fits, options, family, constraints)
    return CurveProblem(
        fits, options, family, constraints, residuals=residuals, best=best, found=found
    )


def _best(fits: CurveFits, constraints: Constraints, start: Start) -> Minimum | None:
    """The minimum that the start leads to, unless the search finds a clearly lower one."""
    residuals, found = fits.within(constraints.fixed, constraints.bounds)
    given = None if isinstance(start, str) else given_start(fits, residuals, start)
    if given is None:
        return found.best if found else None
    bounds = Bounds.of(residuals.equation.parameters, constraints.bounds)
    best = with_start(residuals, found, bounds.clip(given))[0]
    if best is None or bounds.contain(best.parameters):
        return best
    best = minimum_within(residuals, given, bounds)
    if found and not best.squares < found.best.squares * (1 - CLEARLY_LOWER):
        return found.best
    return best if np.isfinite(best.squares) else None


def _undefined_curve_error(design: Design, residuals: Residuals, *, bounded: bool) -> InputError:
    """The error for a curve that no parameters make finite on every row."""
    numbers = numbers_of(design.table, design.rows[starts.hopeless_rows(residuals)]).tolist()
    cause = "Look for a log, a root or a power of a negative number, or a division by 0."
    if not 0 < len(numbers) < len(design):
        where = " within the bounds" if bounded else ""
        return InputError(
            f"No parameters were found{where} that give a value on every row. {cause}"
        )
    rows = rows_named(numbers, design.table.row_word, 8)
    exclude = {"exclude": (*design.formula.exclude, *numbers)}
    return InputError(
        f"The curve has no value on {rows}, whatever its parameters. {cause}",
        [Fix(f"Exclude {count(len(numbers), 'row')}", exclude)] if len(numbers) <= 100 else [],
    )


@cache_last
def _searched_problem(
    fits: CurveFits, options: ObjectiveOptions, family: Family, constraints: Constraints
) -> CurveProblem:
    """The cached problem at the best minimum that the search found."""
    residuals, found = fits.within(constraints.fixed, constraints.bounds)
    assert found is not None
    return CurveProblem(
        fits, options, family, constraints, residuals=residuals, best=found.best, found=found
    )
