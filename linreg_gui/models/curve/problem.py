"""Nonlinear least squares. The optimum is the best minimum found, which may not be global."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import format_number
from linreg_gui.core.notes import Note
from linreg_gui.design.expression import Number, label, source, substitute
from linreg_gui.design.matrix import Design
from linreg_gui.models.coordinates import Coordinates, scaling
from linreg_gui.models.curve import notes, starts
from linreg_gui.models.curve.batch import Batch
from linreg_gui.models.curve.bounded_search import identify_within, minimum_within
from linreg_gui.models.curve.bounds import Bounds, Limits
from linreg_gui.models.curve.convergence import CurveConvergence
from linreg_gui.models.curve.descent import Minimum
from linreg_gui.models.curve.fits import CurveFits, reaches, residuals_on
from linreg_gui.models.curve.identifiability import Identified
from linreg_gui.models.curve.objective import CurveObjective
from linreg_gui.models.curve.profile import Optimum, nearly_quadratic_ends, profile_ends
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.models.curve.search import (
    REFINED_ROWS,
    SearchResult,
    best_minimum,
    minimum_near,
    rival_minimum,
    with_start,
)
from linreg_gui.models.curve.specification import MAX_PARAMETERS, check_names
from linreg_gui.models.families.family import Family
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.predictor import Values
from linreg_gui.models.solver_problem import Convergence, SolverProblem, Start
from linreg_gui.optim.state import State, Status
from linreg_gui.optim.suggest import Curvature

SURFACE_ROWS = 1000


class Constraints(NamedTuple):
    """The settings that restrict the parameters, by their names in the equation."""

    fixed: Mapping[str, float]
    bounds: Mapping[str, Limits]
    share: tuple[str, ...]


@cache_last
def given_start(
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


def _diagonal_coordinates(scales: Floats) -> Coordinates:
    forward, back = scaling(scales), scaling(1 / scales)
    return Coordinates(forward, back, forward, back)


class CurveProblem(SolverProblem, FittedModel):
    """A nonlinear least-squares problem. Its scaled and raw coefficients are the parameters.

    Held parameters are not in `kept`. When θ is standardised, a change of 1 in any part of it
    moves the curve by about 1, in y's units.
    """

    objective: CurveObjective
    objective_type, max_surface_rows = CurveObjective, SURFACE_ROWS
    terms = None
    equation_text: str  # the right side, as in Vm*conc/(K + conc)
    start_labels: Mapping[str, str] = {"zeros": "Automatic"}

    def __init__(
        self,
        fits: CurveFits,
        options: ObjectiveOptions,
        family: Family,
        constraints: Constraints,
        *,
        residuals: Residuals,
        best: Minimum,
        found: SearchResult | None,
        design: Design | None = None,
    ) -> None:
        """`found` is the search's result without a start. `design` replaces that of `fits`."""
        self.design, self.options, self.family = design or fits.design, options, family
        self.fits, self.constraints, self.fixed = fits, constraints, constraints.fixed
        self._residuals, self._best, self._found = residuals, best, found
        self.equation = fits.equation  # of one curve, with the held parameters too
        self.equation_text = label(fits.curve.expression)
        names, weights = self.coefficient_names, self.design.weights
        free = set(residuals.equation.parameters)
        self.kept = np.flatnonzero([name in free for name in names])
        self._held = np.array([self.fixed.get(name, 0.0) for name in names])
        self.bounds = Bounds.of(self.coefficient_parameters, constraints.bounds).select(self.kept)
        self.best_scaled = self._with_held(best.parameters)
        self.best_raw = self._as_raw(self.best_scaled)

        weight = len(self.design) if weights is None else float(weights.sum())
        self.divisor = weight if options.loss == "mean" else 1.0
        # The scales do not depend on the start, so θ means the same in every run.
        scales = self._reaches(found.best if found else best)
        spread = (residuals.total_squares / weight) ** 0.5 or 1.0  # the fitted groups may be flat
        with np.errstate(over="ignore"):
            scales = np.clip(scales / spread, 1e-300, 1e300)
        self.standard = _diagonal_coordinates(scales)
        self._scales = scales if options.standardize else np.ones_like(scales)
        self.coordinates = _diagonal_coordinates(self._scales)
        self.objective = self.objective_type(
            residuals,
            best,
            scales=self._scales,
            divisor=self.divisor,
            bounds=self.bounds,
            steepest=lambda: self.curvature.steepest,
        )
        self._convergence = CurveConvergence(self.objective, self.names)
        self.surface_rows = (
            0 if (rows := residuals.sample(self.max_surface_rows)) is residuals else len(rows)
        )

        self._identified, rival = self._identify(), found and rival_minimum(residuals, best, found)
        if len(self._identified.unbounded):
            undetermined = self._undetermined(self._identified.unbounded)
            self.no_optimum = notes.Unbounded(*undetermined, self.fixed)
        if len(self._identified.confounded):
            undetermined = self._undetermined(self._identified.confounded)
            self.notes = (notes.Confounded(*undetermined, self.fixed),)
        elif rival and self.bounds.contain(rival.parameters):
            self.notes = (notes.almost_as_good(residuals.equation, best, rival, self.fixed),)
        if len(reached := np.flatnonzero(self.bounds.reached(best.parameters))):
            names, values = self.names, best.parameters.tolist()
            self.notes += (notes.OnBound({names[at]: values[at] for at in reached}),)

    def _identify(self) -> Identified:
        return identify_within(self._residuals, self._best, self.bounds)

    def _reaches(self, minimum: Minimum) -> Floats:
        """The scale of each parameter at a minimum. See `reaches`."""
        return reaches(self._residuals, minimum)

    def _undetermined(self, places: Ints) -> tuple[tuple[str, ...], tuple[str, float]]:
        """Name these undetermined parameters for a note, and suggest one to hold at a value."""
        nonlinear = [place for place in places if place in self._residuals.equation.nonlinear]
        place = (nonlinear or places)[-1]
        value = float(f"{self._best.parameters[place]:.2g}")
        if len(self._identified.unbounded):
            value = starts.moderate_value(self._residuals, self._best, place)
        names = self.names
        value = float(np.clip(value, self.bounds.low[place], self.bounds.high[place]))
        return tuple(names[each] for each in places), (names[place], value)

    # Coefficients

    @property
    def parameters(self) -> list[str]:
        """The equation's parameters, held ones included."""
        return list(self.fits.curve.parameters)

    @property
    def coefficient_names(self) -> list[str]:
        return self.parameters

    @property
    def coefficient_parameters(self) -> list[str]:
        """The parameter of the equation that each coefficient is a value of."""
        return self.parameters

    def by_group(self, coefficients: Floats) -> Floats:
        """Arrange the coefficients as (groups, parameters). A single curve is one group."""
        return coefficients[None]

    @property
    def parameter_ranges(self) -> Mapping[str, tuple[float, float]]:
        return self.fits.ranges

    def fitted_equation(self, raw: Floats, digits: int = 4) -> str:
        """The right side with these numbers in the place of the parameters that have one value."""
        values = dict(zip(self.coefficient_names, raw.tolist(), strict=True))
        numbers = {
            name: Number(value, format_number(value, digits)) for name, value in values.items()
        }
        text = label(substitute(self.fits.curve.expression, numbers))
        return text.replace("+ -", "- ").replace("- -", "+ ")

    def source(self, scaled: Floats) -> str:
        """Python code that defines `_model(x)`, where x maps each column's name to an array."""
        values = dict(zip(self.coefficient_names, scaled.tolist(), strict=True))
        code = source(
            self.fits.curve.expression,
            lambda name: f"{'PARAMETERS' if name in values else 'x'}[{name!r}]",
        )
        lines = "".join(f"    {name!r}: np.float64({value!r}),\n" for name, value in values.items())
        return (
            f"PARAMETERS = {{\n{lines}}}\n\n\ndef _model(x):\n"
            f'    with np.errstate(all="ignore"):\n        return {code}\n'
        )

    def _with_held(self, parameters: Floats) -> Floats:
        """Expand the free parameters to all the coefficients, with the held values."""
        full = self._held.copy()
        full[self.kept] = parameters
        return full

    @np.errstate(all="ignore")
    def scaled(self, theta: Floats) -> Floats:
        return self._with_held(self.objective.parameters(theta))

    def raw(self, theta: Floats) -> Floats:
        return self._as_raw(self.scaled(theta))

    def _as_raw(self, scaled: Floats) -> Floats:
        return scaled

    @property
    def on_bound(self) -> Flags:
        """(coefficients,): whether each ends on one of its bounds, and so counts as held."""
        return self.with_dropped(self.bounds.reached(self._best.parameters).astype(float)) > 0

    @property
    def identified(self) -> Flags:
        identified = np.zeros(len(self._held), dtype=bool)
        identified[self.kept] = ~self.bounds.reached(self._best.parameters)
        identified[self.kept[self._identified.confounded]] = False
        return identified

    def raw_gradients(self, places: Ints) -> tuple[Floats, Floats]:
        values, gradients = super().raw_gradients(places)
        gradients[self.on_bound[places]] = 0
        return values, gradients

    def carry_from(self, other: SolverProblem) -> Floats:
        """The matrix from another problem's θ. NaN unless that fits the same parameters."""
        same = isinstance(other, CurveProblem) and other.equation_text == self.equation_text
        if not (same and set(self.names) <= set(other.names)):
            return np.full((self.size, other.size), np.nan)
        place_of = {name: place for place, name in enumerate(other.names)}
        places = [place_of[name] for name in self.names]
        return self.coordinates.from_raw @ other.coordinates.to_raw[places]

    # Starts

    @cached_property
    def _automatic_start(self) -> Floats:
        return self.bounds.clip(starts.automatic_start(self._residuals, self._best))

    def _random_start(self, seed: int) -> Floats | None:
        return starts.random_start(self._residuals, seed)

    def _given_start(self, start: Start) -> Floats | None:
        assert not isinstance(start, str)
        return given_start(self.fits, self._residuals, start)

    def _start_is_worse(self, parameters: Floats) -> bool:
        return with_start(self._residuals, self._found, parameters)[1]

    def _named(self, parameters: Floats) -> dict[str, float]:
        """Map each free parameter's name to its value."""
        return dict(zip(self.names, parameters.tolist(), strict=True))

    @cache_last
    def _start(self, start: Start, seed: int) -> tuple[Floats, Note | None]:
        """The starting parameters, and a note if the automatic start had to replace them."""
        if start == "zeros":  # at which few curves have a slope, or even a value
            return self._automatic_start, None
        if start == "random":
            drawn = self._random_start(seed)
            return self._automatic_start if drawn is None else self.bounds.clip(drawn), None
        given: Floats | None = np.ones(self.size)
        if not isinstance(start, str):
            given = self._given_start(start)
        given = None if given is None else self.bounds.clip(given)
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
        return [notes.LowerThanStart()] if self._start_is_worse(parameters) else []

    # The solver's view

    @cached_property
    @np.errstate(all="ignore")
    def curvature(self) -> Curvature:
        """The curvature at the optimum and the automatic start. It may be greater elsewhere."""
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

    def _rows_moved_by(self, directions: Floats) -> Residuals:
        """The rows whose fitted values can change along these directions in θ."""
        return self._residuals

    def surface(self, directions: Floats, offsets: Floats) -> Floats:
        """The loss surface, which is NaN outside the curve's domain."""
        moved = self._rows_moved_by(directions)
        rows = moved.sample(self.max_surface_rows)
        points = self.objective.optimum + np.pad(offsets, ((1, 0), (0, 0))) @ directions
        with np.errstate(all="ignore"):
            squares = rows.squares(points * self._scales)
            excess = (squares[1:] - squares[0]) * len(moved) / len(rows) / 2 / self.divisor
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
            if self.bounds.contain(each.parameters)
            if not len(identify_within(rows, each, self.bounds).unbounded)
        ]
        return np.reshape(true, (-1, self.size)) / self._scales

    @property
    def convergence(self) -> Convergence:
        tests = self._convergence
        has_converged = (lambda theta: False) if self.no_optimum else tests.has_converged
        return Convergence(has_converged, tests.at_local_minimum, self._explain)

    def _explain(self, state: State) -> Note | None:
        if state.status in (Status.RUNNING, Status.CONVERGED):
            return None
        return self._convergence.explain(state, self._named(self._automatic_start))

    # Predictions

    def predictor(self, scaled: Floats, values: Values) -> Floats:
        h = self._residuals.equation.values(values, scaled[self.kept])
        return np.where(np.isfinite(h), h, np.nan)

    def gradients(self, values: Values) -> Floats:
        return self._residuals.equation.jacobian(values, self._best.parameters)

    def derivative_in(self, column: str, values: Values) -> tuple[Floats, Floats]:
        """∂h/∂column at the optimum, and its gradient as (coefficients, points)."""
        equation, best = self._residuals.equation.differentiated(column), self._best.parameters
        defined = np.isfinite(self.predictor(self.best_scaled, values))
        slopes = np.where(defined, equation.values(values, best), np.nan)
        return slopes, self.with_dropped(equation.jacobian(values, best))

    def slopes(self, theta: Floats, values: Values) -> Floats:
        """∂h/∂θ at any θ, as (size, points)."""
        return (
            self._residuals.equation.jacobian(values, theta * self._scales) * self._scales[:, None]
        )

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

    @property
    def is_nonlinear(self) -> bool:
        """Whether any parameter is nonlinear or bounded, so that a profile is no parabola."""
        return bool(self._residuals.equation.nonlinear or self.bounds.finite.any())

    def profile_ends(self, margins: Floats, rises: Floats) -> Floats:
        """(2, size): where each parameter's profile has risen by `rises`. See `profile_ends`."""
        if self._residuals.margin(self._best.squares, 0) > 1e-4 * np.nanmin(rises):
            # The fit is so nearly exact that the rise would be lost in rounding errors.
            return self.bounds.clip(self._best.parameters + np.array([-margins, margins]))
        if len(self.design) > REFINED_ROWS and self.size <= MAX_PARAMETERS:
            best, root = self._best.parameters, self.information_root
            ends = nearly_quadratic_ends(self._residuals, best, root, margins, rises)
            if ends is not None and self.bounds.contain(ends):
                return ends
        return profile_ends(self.optimum, margins, rises)

    @property
    def optimum(self) -> Optimum:
        """The best fit in the form that profiles start from."""
        table, places = self._best.parameters[None], np.arange(self.size)[None]
        return Optimum(
            Batch(self._residuals, self.bounds), table, np.zeros(self.size, bool), places
        )

    def _has_other_target(self, design: Design) -> bool:
        return design.values is self.design.values and design.y is not self.design.y

    def refit(self, design: Design, options: ObjectiveOptions | None = None) -> Self:
        """Refit from this optimum. A new target on the same rows gets a new search."""
        residuals = residuals_on(design, self._residuals.equation)
        if self._has_other_target(design) and (found := best_minimum(residuals)):
            best = found.best
        else:
            best = minimum_near(residuals, self._best.parameters)
        if not self.bounds.contain(best.parameters):
            best = minimum_within(residuals, self._best.parameters, self.bounds)
        return type(self)(
            self.fits,
            options or self.options,
            self.family,
            self.constraints,
            residuals=residuals,
            best=best,
            found=None,
            design=design,
        )
