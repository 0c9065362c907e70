"""Nonlinear least squares. The optimum is the best minimum found, which may not be global."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Self

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import count, format_number, rows_named
from linreg_gui.core.notes import Note
from linreg_gui.design.expression import Number, label, source, substitute
from linreg_gui.design.matrix import Design
from linreg_gui.design.rows import numbers_of
from linreg_gui.models.coordinates import Coordinates
from linreg_gui.models.curve import notes, starts
from linreg_gui.models.curve.convergence import Convergence
from linreg_gui.models.curve.descent import Minimum
from linreg_gui.models.curve.fits import CurveFits, fits_of, reaches, residuals_on
from linreg_gui.models.curve.identifiability import identify
from linreg_gui.models.curve.objective import CurveObjective
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.models.curve.search import (
    Found,
    best_minimum,
    minimum_near,
    rival_minimum,
    with_start,
)
from linreg_gui.models.curve.specification import check_names, read_curve
from linreg_gui.models.families.family import Family
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.predictor import Values
from linreg_gui.models.solver_problem import SolverProblem, Start
from linreg_gui.optim.state import State, Status
from linreg_gui.optim.suggest import Curvature

SURFACE_ROWS = 1000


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
) -> CurveProblem:
    """Build the problem. Starts that lead to the same minimum get the same object."""
    _, wanted = read_curve(
        design.table,
        design.formula,
        formula=formula,
        curve=curve,
        fixed=fixed,
        start=start,
        peaks=peaks,
    )
    check_names(wanted, "fixed", fixed)
    if len(design) < (free := len(wanted.parameters) - len(fixed)):
        rows = count(len(design), "row")
        raise InputError(f"Too few rows: {rows} cannot determine {free} parameters.")
    fits = fits_of(design, wanted)
    residuals, found = fits.holding(fixed)
    given = None if isinstance(start, str) else _given_start(fits, residuals, start)
    best = with_start(residuals, found, given)[0] if given is not None else found and found.best
    if best is None:
        raise _without_value(design, residuals)
    if found and best is found.best:
        return _searched_problem(fits, options, family, fixed)
    return CurveProblem(fits, options, family, fixed, residuals=residuals, best=best, found=found)


def _without_value(design: Design, residuals: Residuals) -> InputError:
    numbers = numbers_of(design.table, design.rows[starts.hopeless_rows(residuals)]).tolist()
    cause = "Look for a log, a root or a power of a negative number, or a division by 0."
    if not 0 < len(numbers) < len(design):
        return InputError(f"No parameters were found that give a value on every row. {cause}")
    exclude = {"exclude": (*design.formula.exclude, *numbers)}
    return InputError(
        f"The curve has no value on {rows_named(numbers, 8)}, whatever its parameters. {cause}",
        [Fix(f"Exclude {count(len(numbers), 'row')}", exclude)] if len(numbers) <= 100 else [],
    )


@cache_last
def _searched_problem(
    fits: CurveFits, options: ObjectiveOptions, family: Family, fixed: Mapping[str, float]
) -> CurveProblem:
    residuals, found = fits.holding(fixed)
    assert found is not None
    return CurveProblem(
        fits, options, family, fixed, residuals=residuals, best=found.best, found=found
    )


@cache_last
def _given_start(
    fits: CurveFits, residuals: Residuals, start: tuple[float, ...] | Mapping[str, float]
) -> Floats | None:
    """The free parameters for a user's start; `None` if it cannot be completed."""
    names, free = fits.curve.parameters, residuals.equation.parameters
    if not isinstance(start, Mapping):
        if len(start) != len(names):
            raise InputError(f"The start needs {len(names)} numbers, for {', '.join(names)}.")
        start = dict(zip(names, start, strict=True))
    check_names(fits.curve, "start", start)
    return starts.completed_start(residuals, {name: start[name] for name in free if name in start})


def _diagonal(scales: Floats) -> Coordinates:
    forward, back = np.diag(scales), np.diag(1 / scales)
    return Coordinates(forward, back, forward, back)


class CurveProblem(SolverProblem, FittedModel):
    """Scaled and raw coefficients are both the parameters, and those that are held are not kept.

    Standardised, a change of 1 in any part of θ moves the curve by about 1, in y's units.
    """

    objective: CurveObjective
    terms = None
    equation_text: str  # the right side, as in Vm*conc/(K + conc)
    optimum_label = "Best found"
    start_labels: Mapping[str, str] = {"zeros": "Automatic"}

    def __init__(
        self,
        fits: CurveFits,
        options: ObjectiveOptions,
        family: Family,
        fixed: Mapping[str, float],
        *,
        residuals: Residuals,
        best: Minimum,
        found: Found | None,
        design: Design | None = None,
    ) -> None:
        """`found` is the search's with no start. `design` is given for a refit to other rows."""
        self.design, self.options, self.family = design or fits.design, options, family
        self.fixed, self.equation = fixed, fits.equation  # which has the held parameters too
        self._fits, self._residuals, self._best, self._found = fits, residuals, best, found
        self.equation_text, self.parameter_ranges = label(fits.curve.expression), fits.ranges
        names, weights = fits.curve.parameters, self.design.weights
        self.kept = np.flatnonzero([name not in fixed for name in names])
        self._held = np.array([fixed.get(name, 0.0) for name in names])
        self.best_scaled = self.best_raw = self._with_held(best.parameters)

        weight = len(self.design) if weights is None else float(weights.sum())
        self.divisor = weight if options.loss == "mean" else 1.0
        # The scales do not depend on the start, so θ means the same in every run.
        scales = reaches(residuals, found.best if found else best)
        with np.errstate(over="ignore"):
            scales = np.clip(scales / (residuals.total_squares / weight) ** 0.5, 1e-300, 1e300)
        self.standard = _diagonal(scales)
        self._scales = scales if options.standardize else np.ones_like(scales)
        self.coordinates = _diagonal(self._scales)
        self.objective = CurveObjective(
            residuals,
            best,
            scales=self._scales,
            divisor=self.divisor,
            steepest=lambda: self.curvature.steepest,
        )
        self._convergence = Convergence(self.objective, self.names)
        self.surface_rows = (
            0 if (rows := residuals.sample(SURFACE_ROWS)) is residuals else len(rows)
        )

        self._identified = identify(residuals, best)
        if len(self._identified.unbounded):
            self.no_optimum = notes.Unbounded(*self._naming(self._identified.unbounded))
        if len(self._identified.confounded):
            self.notes = (notes.Confounded(*self._naming(self._identified.confounded)),)
        elif found and (rival := rival_minimum(residuals, best, found)):
            self.notes = (notes.almost_as_good(residuals.equation, best, rival, fixed),)

    def _naming(self, places: Ints) -> tuple[tuple[str, ...], tuple[str, float], notes.Parameters]:
        """The arguments of a note: these parameters, one to fix with its value, and those fixed."""
        nonlinear = [place for place in places if place in self._residuals.equation.nonlinear]
        place = (nonlinear or places)[-1]
        value = float(f"{self._best.parameters[place]:.2g}")
        if len(self._identified.unbounded):
            value = starts.moderate_value(self._residuals, self._best, place)
        names = self.names
        return tuple(names[each] for each in places), (names[place], value), self.fixed

    # Coefficients

    @property
    def coefficient_names(self) -> list[str]:
        return list(self._fits.curve.parameters)

    def fitted_equation(self, raw: Floats, digits: int = 4) -> str:
        """The right side with these numbers in the place of the parameters."""
        numbers = {
            name: Number(value, format_number(value, digits))
            for name, value in zip(self.coefficient_names, raw.tolist(), strict=True)
        }
        text = label(substitute(self._fits.curve.expression, numbers))
        return text.replace("+ -", "- ").replace("- -", "+ ")

    def source(self, scaled: Floats) -> str:
        """Python code that defines `_model(x)`, where x maps each column's name to an array."""
        values = dict(zip(self.coefficient_names, scaled.tolist(), strict=True))
        code = source(
            self._fits.curve.expression,
            lambda name: f"{'PARAMETERS' if name in values else 'x'}[{name!r}]",
        )
        lines = "".join(f"    {name!r}: np.float64({value!r}),\n" for name, value in values.items())
        return (
            f"PARAMETERS = {{\n{lines}}}\n\n\ndef _model(x):\n"
            f'    with np.errstate(all="ignore"):\n        return {code}\n'
        )

    def _with_held(self, parameters: Floats) -> Floats:
        full = self._held.copy()
        full[self.kept] = parameters
        return full

    @np.errstate(all="ignore")
    def scaled(self, theta: Floats) -> Floats:
        return self._with_held(theta * self._scales)

    def raw(self, theta: Floats) -> Floats:
        return self.scaled(theta)

    @property
    def identified(self) -> Flags:
        identified = np.zeros(len(self._held), dtype=bool)
        identified[self.kept] = True
        identified[self.kept[self._identified.confounded]] = False
        return identified

    def carry_from(self, other: SolverProblem) -> Floats:
        """Only the same equation's parameters mean the same. Otherwise the matrix is of NaNs."""
        same = isinstance(other, CurveProblem) and other.equation_text == self.equation_text
        if not (same and set(self.names) <= set(other.names)):
            return np.full((self.size, other.size), np.nan)
        places = [other.names.index(name) for name in self.names]
        return self.coordinates.from_raw @ other.coordinates.to_raw[places]

    # Starts

    @cached_property
    def _automatic_start(self) -> Floats:
        return starts.automatic_start(self._residuals, self._best)

    def _named(self, parameters: Floats) -> dict[str, float]:
        return dict(zip(self.names, parameters.tolist(), strict=True))

    @cache_last
    def _start(self, start: Start, seed: int) -> tuple[Floats, Note | None]:
        """The starting parameters, and a note if the automatic start had to replace them."""
        if start == "zeros":  # at which few curves have a slope, or even a value
            return self._automatic_start, None
        if start == "random":
            drawn = starts.random_start(self._residuals, seed)
            return self._automatic_start if drawn is None else drawn, None
        given: Floats | None = np.ones(self.size)
        if not isinstance(start, str):
            given = _given_start(self._fits, self._residuals, start)
        if given is not None and self.objective.evaluate(given / self._scales)[0] < 1e290:
            return given, None
        row = None if given is None else starts.undefined_row(self._residuals, given)
        line = None if row is None else int(self.design.table.numbers[self.design.rows[row]])
        better = self._automatic_start
        return better, notes.StartOutsideDomain(self._named(better), line)

    def starting_point(self, start: Start, seed: int) -> Floats:
        return self._start(start, seed)[0] / self._scales

    def stepping_start(self, start: Start, seed: int) -> Start:
        parameters, obstacle = self._start(start, seed)
        if obstacle:
            raise InputError(str(obstacle), obstacle.fixes)
        return start if start in ("ones", "random") else self._named(parameters)

    def notes_on_start(self, start: Start, seed: int) -> list[Note]:
        if isinstance(start, str):
            return []
        parameters, obstacle = self._start(start, seed)
        if obstacle:
            return [obstacle]
        worse = with_start(self._residuals, self._found, parameters)[1]
        return [notes.LowerThanStart()] if worse else []

    # The solver's view

    @cached_property
    @np.errstate(all="ignore")
    def curvature(self) -> Curvature:
        """The curvature at the optimum and the automatic start, which bounds no other point."""
        objective = self.objective
        values = np.linalg.svd(objective.gauss_newton(objective.optimum)[0], compute_uv=False)
        values = np.clip(values[: max(self._identified.rank, 1)], 1e-150, 1e150) ** 2
        at_start = objective.hessian(self._automatic_start / self._scales)
        steepest = np.linalg.norm(at_start, 2) if np.isfinite(at_start).all() else 0.0
        return Curvature(
            steepest=float(np.clip(steepest, values[0], 1e300)),
            lowest=float(values[-1]),
            highest=float(values[0]),
            trace=float(values.sum()),
            baseline=objective.baseline,
        )

    def surface(self, directions: Floats, offsets: Floats) -> Floats:
        """The loss surface, which is NaN outside the curve's domain."""
        rows = self._residuals.sample(SURFACE_ROWS)
        points = self.objective.optimum + np.pad(offsets, ((1, 0), (0, 0))) @ directions
        with np.errstate(all="ignore"):
            squares = rows.squares(points * self._scales)
            excess = (squares[1:] - squares[0]) * len(self.design) / len(rows) / 2 / self.divisor
        return np.where(np.isfinite(excess), np.maximum(excess, 0), np.nan)

    @cached_property
    def other_minima(self) -> Floats:
        """The local minima that the search found, as (minima, size) in θ, lowest first."""
        rows = self._residuals.sample(SURFACE_ROWS)
        ends = [minimum_near(rows, each) for each in self._found.others] if self._found else []
        lowest = rows.squares(self._best.parameters[None])[0]
        true = [
            each.parameters
            for each in ends
            if each.settled and each.squares > lowest * 1.001
            if not len(identify(rows, each).unbounded)
        ]
        return np.reshape(true, (-1, self.size)) / self._scales

    @property
    def has_converged(self) -> Callable[[Floats], bool]:
        return (lambda theta: False) if self.no_optimum else self._convergence.has_converged

    @property
    def at_local_minimum(self) -> Callable[[State], bool]:
        return self._convergence.at_local_minimum

    def explain(self, state: State) -> Note | None:
        if state.status in (Status.RUNNING, Status.CONVERGED):
            return None
        return self._convergence.explain(state, self._named(self._automatic_start))

    # Predictions

    def predictor(self, scaled: Floats, values: Values) -> Floats:
        h = self._residuals.equation.values(values, scaled[self.kept])
        return np.where(np.isfinite(h), h, np.nan)

    def _slopes(self, parameters: Floats, values: Values) -> Floats:
        equation = self._residuals.equation
        return equation.stacked(equation.first_order, values, parameters)[:-1]

    def gradients(self, values: Values) -> Floats:
        return self._slopes(self._best.parameters, values)

    def slopes(self, theta: Floats, values: Values) -> Floats:
        """∂h/∂θ at any θ, as (size, points)."""
        return self._slopes(theta * self._scales, values) * self._scales[:, None]

    # Statistics

    @property
    def information_root(self) -> Floats:
        return self._identified.root

    @property
    def effective_terms(self) -> float:
        return self._identified.rank

    def deviance_at(self, scaled: Floats, loss: float) -> float:
        return 2 * self.divisor * loss

    @property
    def best_deviance(self) -> float:
        return self._best.squares

    @property
    def null_deviance(self) -> float:
        return self._residuals.total_squares

    @property
    def fits_exactly(self) -> bool:
        return self._best.squares <= self._residuals.rounding

    def refit(self, design: Design, options: ObjectiveOptions | None = None) -> Self:
        """Refit from this optimum. A new target on the same rows gets a new search."""
        residuals = residuals_on(design, self._residuals.equation)
        other_target = design.values is self.design.values and design.y is not self.design.y
        if other_target and (found := best_minimum(residuals)):
            best = found.best
        else:
            best = minimum_near(residuals, self._best.parameters)
        return type(self)(
            self._fits,
            options or self.options,
            self.family,
            self.fixed,
            residuals=residuals,
            best=best,
            found=None,
            design=design,
        )
