"""What every model makes of a design: an objective in some coordinates, and its optimum."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.core.notes import Note
from linreg_gui.core.passes import for_blocks
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.matrix import Design
from linreg_gui.design.terms import Basis
from linreg_gui.linalg.factor import norms
from linreg_gui.models.coordinates import Coordinates
from linreg_gui.models.families.family import Dispersion, Family
from linreg_gui.models.statistic import CrossValidation, Statistic
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State
from linreg_gui.optim.suggest import Curvature

if TYPE_CHECKING:
    from linreg_gui.models.terms_problem import TermsProblem

SIX_DIGITS = 5e-7

Values = Mapping[str, Floats]
"""Each predictor at some points, as (points,). A category is given as its codes."""

Start = str | tuple[float, ...] | Mapping[str, float]


@dataclass(frozen=True)
class ObjectiveOptions:
    """Everything besides the data and the loss that decides the objective."""

    penalties: Mapping[str, float] = field(default_factory=dict)  # each λ that is above 0
    ridge_scale: str = "standardized"
    standardize: bool = True
    loss: str = "mean"

    def with_penalty(self, name: str, strength: float) -> ObjectiveOptions:
        penalties = {**self.penalties, name: strength}
        return replace(self, penalties={name: λ for name, λ in penalties.items() if λ})


class Problem(ABC):
    """Coefficients come in three forms.

    θ, of shape (size,), is in the solver's coordinates and covers the `kept` coefficients. *Scaled*
    coefficients are in the form that predicts accurately, such as for centred terms; with several
    outputs they are (outputs, terms). *Raw* ones are in the data's units, and are what users see.
    h is the predictor, θᵀx in a linear model: (points,), or (outputs, points).
    """

    design: Design
    options: ObjectiveOptions
    family: Family
    objective: Objective
    coordinates: Coordinates  # the solver's
    standard: Coordinates  # in which all coefficients are of comparable size
    divisor: float  # of the summed loss
    kept: Ints  # places in `coefficient_names`
    best_scaled: Floats  # 0 where a coefficient is not kept
    best_raw: Floats  # (coefficients,); NaN where one is not kept

    outputs = 1
    optimum_label = "Exact"
    no_optimum: Note | None = None  # why no finite estimate exists
    no_errors: Note | None = None  # the model's own reason for having no standard errors
    notes: tuple[Note, ...] = ()
    equation_text = ""  # the right side, if it is no sum of terms, as in Vm*conc/(K + conc)
    parameter_ranges: Mapping[str, tuple[float, float]] = {}  # of coefficients that have sliders
    start_labels: Mapping[str, str] = {}  # of the named starts that mean something else here
    query: dict[str, float] | None = None  # set if the coefficients hold only at this point

    basis: Basis

    # Coefficients

    @property
    @abstractmethod
    def coefficient_names(self) -> list[str]:
        """One for each raw coefficient."""

    @property
    def terms(self) -> TermsProblem | None:
        """The sum of terms that the solvers work on, if it is one."""
        return None

    @property
    def size(self) -> int:
        return len(self.kept)

    @property
    def names(self) -> list[str]:
        """Of the coefficients that θ covers."""
        names = self.coefficient_names
        return [names[index] for index in self.kept]

    @property
    def settled(self) -> dict[str, Any]:
        """The values of the settings that the model may choose for itself."""
        return {}

    @property
    def spans(self) -> dict[str, tuple[float, float]]:
        """The useful range of each of the model's settings that is tuned by eye."""
        return {}

    def with_dropped(self, kept_values: Floats, filler: float = 0.0) -> Floats:
        """One row for every coefficient, with `filler` for those that are not kept."""
        full = np.full((len(self.best_raw), *kept_values.shape[1:]), filler)
        full[self.kept] = kept_values
        return full

    def scaled(self, theta: Floats) -> Floats:
        return self.with_dropped(self.coordinates.to_scaled @ theta).reshape(self.best_scaled.shape)

    @cached_property
    def scaled_to_raw(self) -> Floats:
        """Over the kept coefficients."""
        return self.standard.to_raw @ self.standard.from_scaled

    @property
    def identified(self) -> Flags:
        """(coefficients,): whether the data determine each one, so that it may have an error."""
        return np.isfinite(self.best_raw)

    @np.errstate(all="ignore")
    def raw(self, theta: Floats) -> Floats:
        return self.with_dropped(self.coordinates.to_raw @ theta, np.nan)

    def theta_from_raw(self, raw: Floats) -> Floats:
        return self.coordinates.from_raw @ raw[self.kept]

    @abstractmethod
    def carry_from(self, other: Problem) -> Floats:
        """The matrix that turns the θ of another problem of this model into the same fit here."""

    def starting_point(self, start: Start, seed: int) -> Floats:
        """θ for the `start` setting. Coefficients that a mapping leaves out are 0."""
        names = self.coefficient_names
        if isinstance(start, Mapping):
            if unknown := [name for name in start if name not in names]:
                known = listing(names, len(names))
                raise InputError(f"There is no “{unknown[0]}” to start. There are {known}.")
            start = tuple(start.get(name, 0.0) for name in names)
        if not isinstance(start, str):
            if len(start) != len(names):
                raise InputError(
                    f"The start needs {len(names)} numbers, for {listing(names, len(names))}."
                )
            return self.theta_from_raw(np.array(start))
        if start != "random":
            return np.full(self.size, float(start == "ones"))
        # Drawn at the optimum's own scale, so that it differs visibly from zeros in any units.
        size = float(np.abs(self.standard_optimum).max()) if self.family.link.is_identity else 1.0
        standard = np.random.default_rng(seed).normal(0, size or 1.0, self.size)
        return self.coordinates.from_scaled @ self.standard.to_scaled @ standard

    def stepping_start(self, start: Start, seed: int) -> Start:
        """The start as a stepped run really takes it. Raises if no step can be taken from there."""
        return start

    def notes_on_start(self, start: Start, seed: int) -> list[Note]:
        """What became of a start that was given to the exact solver."""
        return []

    # The solver's view

    @property
    @abstractmethod
    def curvature(self) -> Curvature: ...

    @abstractmethod
    def surface(self, directions: Floats, offsets: Floats) -> Floats:
        """The excess at optimum + offsets @ directions, well enough to draw.

        `directions` is (2, size) and `offsets` is (points, 2).
        """

    @property
    def other_minima(self) -> Floats:
        """The worse minima that are known, as (minima, size) in θ, lowest first."""
        return np.zeros((0, self.size))

    surface_rows = 0  # how many sampled rows `surface` is estimated from; 0 if it is exact

    @property
    def objective_design(self) -> Design:
        """The rows that the objective sums over, which a batch's numbers refer to."""
        return self.design

    @cached_property
    def steepest_row(self) -> float:
        """About the largest curvature that a batch of one row can have."""
        design = self.objective_design
        rows = sample_rows(len(design), 20_000)
        slopes = self.slopes(self.objective.optimum, design.part(rows))
        steepness = (slopes**2).sum(axis=0) * design.weights_at(rows)
        return float((steepness * self.largest_curvatures(rows)).max()) * len(design) / self.divisor

    def largest_curvatures(self, rows: slice | Ints) -> Floats | float:
        """Of these rows' losses in h, on the way from the usual start to the optimum."""
        return self.family.largest_curvature

    @cached_property
    def standard_optimum(self) -> Floats:
        return self.standard.from_scaled @ self.best_scaled.ravel()[self.kept]

    @cached_property
    def to_standard(self) -> Floats:
        return self.standard.from_scaled @ self.coordinates.to_scaled

    @np.errstate(all="ignore")
    def distance(self, theta: Floats) -> float:
        """How far θ is from the optimum, as a share of the standardised optimum's length."""
        error = self.to_standard @ (theta - self.objective.optimum)
        return float(np.linalg.norm(error) / (np.linalg.norm(self.standard_optimum) or 1))

    @property
    @abstractmethod
    def arrived(self) -> Callable[[Floats], bool] | None:
        """Whether θ has six digits of the optimum; `None` if there is no finite optimum."""

    @property
    def at_local_minimum(self) -> Callable[[State], bool] | None:
        """Whether a state has come to rest in a worse minimum; `None` if there is only one."""
        return None

    def explain(self, state: State) -> Note | None:
        """The model's own account of why a run has failed at this state, with its fixes."""
        return None

    # Predictions

    @abstractmethod
    def predictor(self, scaled: Floats, values: Values) -> Floats:
        """h at a block of points, without any offset."""

    @abstractmethod
    def gradients(self, values: Values) -> Floats:
        """∂h/∂(each kept, scaled coefficient of one output) at the optimum, as (kept, points)."""

    def slopes(self, theta: Floats, values: Values) -> Floats:
        """∂h/∂θ of one output at any θ, as (its coefficients, points)."""
        gradients = self.gradients(values)
        return self.coordinates.to_scaled[: len(gradients), : len(gradients)].T @ gradients

    def fitted_equation(self, raw: Floats, digits: int = 4) -> str:
        """`equation_text` with these numbers in the place of the parameters."""
        return ""

    def source(self, scaled: Floats) -> str | None:
        """Python code that defines `_model(x)`, unless the model is just a sum of terms."""
        return None

    @np.errstate(all="ignore")
    def predict(
        self, scaled: Floats, values: Values, root: Floats | None = None, *, quick: bool = False
    ) -> tuple[Floats, Floats]:
        """h at any number of points, and its standard error if there is a covariance `root`.

        Both are NaN where they do not exist. `quick` allows a result that is only good to draw.
        """
        count = len(next(iter(values.values())))
        h, error = np.full((2, *scaled.shape[:-1], count), np.nan)

        def fill(rows: slice) -> None:
            part = {name: x[rows] for name, x in values.items()}
            h[..., rows] = self.predictor(scaled, part)
            if root is not None and self.outputs == 1:
                error[rows] = norms(root.T @ self.gradients(part))

        for_blocks(fill, count, scaled.shape[-1])
        undefined = ~(self.design.basis.defined(values) & self.estimable(values))
        h[..., undefined] = error[..., undefined] = np.nan
        return h, error

    def estimable(self, values: Values) -> Flags:
        """(points,): whether the data determine h at each point. An empty cell's h is not."""
        return np.ones(len(next(iter(values.values()))), dtype=bool)

    @cached_property
    def held_out(self) -> Design | None:
        """The held-out rows that can be scored: those whose predictions are estimable."""
        rows = self.design.held_out
        if rows is None or (estimable := self.estimable(rows.values)).all():
            return rows
        return rows.subset_design(np.flatnonzero(estimable)) if estimable.any() else None

    def predictor_on(self, design: Design, scaled: Floats) -> Floats:
        """h at every row of a design with these terms, offset included."""
        h = self.predict(scaled, design.values)[0]
        return h if design.offset is None else h + design.offset

    @np.errstate(all="ignore")
    def error_on(self, design: Design, scaled: Floats) -> float:
        """The weighted mean of the loss's `row_errors` on a design with these terms."""
        errors = self.family.row_errors(self.predictor_on(design, scaled), design.y)
        return float(np.average(errors, weights=design.weights))

    def loss_on(self, design: Design, scaled: Floats) -> float:
        """The weighted mean loss there, without any penalty."""
        losses = self.family.derivatives(
            self.predictor_on(design, scaled), design.y, design.weights
        )
        return float(np.average(losses.value, weights=design.weights))

    # Statistics

    @property
    @abstractmethod
    def information_root(self) -> Floats:
        """G with GGᵀ the summed loss's inverse Hessian at the optimum, in scaled coefficients."""

    @property
    def covariance_root(self) -> Floats:
        """C with CCᵀ the model's own covariance of the kept, scaled coefficients."""
        return self.information_root * self.dispersion**0.5

    @cached_property
    def leverages(self) -> tuple[Floats, Floats]:
        """At each row: h at the optimum, and the leverage over the row's weight and curvature."""
        return self.predictor_on(self.design, self.best_scaled), self.unit_leverages()

    def unit_leverages(self) -> Floats:
        design, root = self.design, self.information_root

        def part(rows: slice) -> Floats:
            whitened = root.T @ self.gradients(design.part(rows))
            return np.einsum("ij,ij->j", whitened, whitened)

        return design.per_row(part)

    @property
    def pictured_leverages(self) -> tuple[Floats, Floats]:
        """The same, or NaN outside a sample where all the rows would take too long for a chart."""
        return self.leverages

    @cached_property
    def counts(self) -> Floats | None:
        """How many observations each row stands for, where weights are frequencies."""
        design = self.design
        if self.family.dispersion is not Dispersion.FIXED or design.weights is None:
            return None
        return design.weights if design.trials is None else design.weights / design.trials

    @property
    def observations(self) -> float:
        return len(self.design) if self.counts is None else float(self.counts.sum())

    @property
    def effective_terms(self) -> float:
        """The trace of the hat matrix."""
        return self.size

    @property
    def residual_df(self) -> float:
        return self.observations - self.effective_terms

    @abstractmethod
    def deviance_at(self, scaled: Floats, loss: float) -> float:
        """At coefficients whose J is `loss`, without penalties. For a location family, the RSS."""

    @property
    @abstractmethod
    def best_deviance(self) -> float: ...

    @property
    @abstractmethod
    def null_deviance(self) -> float:
        """Of the intercept alone, or of θ = 0 in a model without one."""

    def log_likelihood(self, deviance: float) -> float | None:
        """`None` if the model has no likelihood; NaN for an exact fit, where it is unbounded."""
        likelihood = self.family.log_likelihood(self.design, deviance)
        unbounded = self.fits_exactly and deviance <= 4 * self.best_deviance
        return np.nan if unbounded and likelihood is not None else likelihood

    @property
    def centred(self) -> bool:
        """Whether `null_deviance` is that of a constant."""
        return True

    @cached_property
    @np.errstate(all="ignore")
    def pearson_dispersion(self) -> float:
        """Pearson's χ² divided by the residual degrees of freedom."""
        design, family = self.design, self.family
        if not self.residual_df > 1e-6:
            return np.nan
        if family.gaussian:
            return self.best_deviance / self.residual_df
        h = self.predictor_on(design, self.best_scaled)
        squares = design.total(
            lambda rows: (design.y[rows] - family.mean(h[rows])) ** 2 / family.variance(h[rows])
        )
        return squares / self.residual_df

    @property
    def dispersion(self) -> float:
        """φ in Var(y) = φ V(μ) / weight. It is σ² for Gaussian noise, and NaN if unstated."""
        if self.family.dispersion is Dispersion.PEARSON:
            return self.pearson_dispersion
        return 1.0 if self.family.dispersion is Dispersion.FIXED else np.nan

    @property
    def fits_exactly(self) -> bool:
        """Whether the residuals are no more than the rounding of the data."""
        return False

    def explained(self, deviance: float) -> float:
        """R², or the share of the deviance that the predictors account for."""
        return 1 - deviance / self.null_deviance if self.null_deviance > 0 else np.nan

    def own_statistics(self) -> list[Statistic]:
        """Figures that are particular to the model."""
        return []

    def own_cross_validation(self) -> CrossValidation | None:
        """The default cross-validation, if the model has its own way to it."""
        return None

    @abstractmethod
    def refit(self, design: Design, options: ObjectiveOptions | None = None) -> Problem:
        """The same model on other rows or under other options. This optimum may be its start."""
