"""Locally weighted regression. The solvers work on the line at one query point."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last, cached_on
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import count
from linreg_gui.core.notes import Remark
from linreg_gui.core.passes import blocks, per_row
from linreg_gui.design.matrix import Design
from linreg_gui.linalg.factor import TriangularFactor
from linreg_gui.models.families.family import Family
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.least_squares import LeastSquaresProblem
from linreg_gui.models.local.bandwidth import suggested_bandwidth
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.points import Smooth
from linreg_gui.models.local.scores import Scores, scores
from linreg_gui.models.local.smoother import Smoother
from linreg_gui.models.local.source import local_source
from linreg_gui.models.notes import dropped_terms
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.predictor import Values
from linreg_gui.models.solver_problem import Convergence, SolverProblem
from linreg_gui.models.statistic import CrossValidation, Statistic
from linreg_gui.optim.suggest import Curvature


class _Line(LeastSquaresProblem):
    """The weighted line at the query point. A narrow kernel may leave it a single row."""

    refines = needs_rows = False


@cache_last
def _smoother(design: Design) -> Smoother:
    """The cached smoother of a design."""
    return Smoother(design)


class LocalProblem(SolverProblem, FittedModel):
    """Local linear regression. `line` is the kernel-weighted fit at the query point."""

    has_quadratic_loss = True
    query: dict[str, float]  # the point at which the coefficients hold

    def __init__(
        self,
        design: Design,
        options: ObjectiveOptions,
        family: Family,
        *,
        kernel: str,
        bandwidth: float | None,
        query: tuple[float, ...] | None,
    ) -> None:
        if query is not None and len(query) != len(design.values):
            numbers = count(len(design.values), "number")
            raise InputError(f"The query needs {numbers}, one for each predictor.")
        formula = design.formula
        if formula.terms is not None or formula.degree > 1 or not formula.intercept:
            raise InputError(
                "A local model fits a straight line in plain columns at each point.",
                [Fix("Fit plain local lines", {"formula": None, "degree": 1, "intercept": True})],
            )
        self.design, self.options, self.family, self.kernel = design, options, family, kernel
        self.smoother = _smoother(design)
        self.bandwidth = bandwidth or suggested_bandwidth(self.smoother, kernel)
        self.query = dict(zip(design.values, query or self.smoother.medians, strict=True))
        closeness, nearest = self._closeness()
        if not closeness[nearest]:
            # There is no line where no row has weight, so the query moves to the nearest row.
            self.query = {name: float(x[nearest]) for name, x in design.values.items()}
            closeness, _ = self._closeness()
        self.closeness = closeness
        self.line = line = _Line(TriangularFactor(design.reweighted(closeness)), options, family)
        self.objective, self.divisor, self.kept = line.objective, line.divisor, line.kept
        self.coordinates, self.standard = line.coordinates, line.standard
        self.best_scaled, self.best_raw = line.best_scaled, line.best_raw
        self.notes = dropped_terms(line.reduction, can_shrink=False)
        if self.smoother.too_large:
            self.no_errors = Remark(
                f"With {len(design.values)} predictors and over {self.smoother.max_points:,} "
                "distinct rows, fitting at every row would take too long. So there is no R², "
                "residual SD, interval or cross-validated error, and the default τ is from "
                "Scott's rule. To measure the error, hold out some rows."
            )

    @property
    def query_values(self) -> dict[str, Floats]:
        """The query point as predictor columns of one row."""
        return {name: np.array([value]) for name, value in self.query.items()}

    @np.errstate(over="ignore")
    def _closeness(self) -> tuple[Floats, int]:
        """The kernel's weight of each row at the query, and which row is nearest."""
        x, query, kernel = (
            self.smoother.x,
            self.smoother.place(self.query_values),
            KERNELS[self.kernel],
        )

        def squares_of(rows: slice) -> Floats:
            return (((x[:, rows] - query) / self.bandwidth) ** 2).sum(axis=0)

        closeness = per_row(squares_of, x.shape[1], 8)
        nearest = int(closeness.argmin())
        least = closeness[[nearest]]
        for rows in blocks(len(closeness), 8):  # in place, since fresh memory costs more than this
            closeness[rows] = kernel.weights(closeness[rows], least)
        return closeness, nearest

    @property
    def resolved(self) -> dict[str, Any]:
        return {"bandwidth": self.bandwidth, "query": tuple(self.query.values())}

    @property
    def spans(self) -> dict[str, tuple[float, float]]:
        return {"bandwidth": self.smoother.span}

    # The line at the query point

    @property
    def terms(self) -> LeastSquaresProblem:
        return self.line

    @property
    def coefficient_names(self) -> list[str]:
        return self.line.coefficient_names

    @property
    def objective_design(self) -> Design:
        return self.line.design

    @property
    def curvature(self) -> Curvature:
        return self.line.curvature

    @property
    def convergence(self) -> Convergence:
        return self.line.convergence

    @property
    def information_root(self) -> Floats:
        return self.line.information_root

    def carry_from(self, other: SolverProblem) -> Floats:
        assert isinstance(other, LocalProblem)
        return self.line.carry_from(other.line)

    def surface(self, directions: Floats, offsets: Floats) -> Floats:
        return self.line.surface(directions, offsets)

    def predictor(self, scaled: Floats, values: Values) -> Floats:
        return self.line.predictor(scaled, values)

    def gradients(self, values: Values) -> Floats:
        return self.line.gradients(values)

    # The whole curve

    def predictor_at(self, scaled: Floats, values: Values, *, quick: bool = False) -> Floats:
        return self._smooth_at(values, quick=quick, variance=False).value

    def predict_with_errors(self, values: Values, *, quick: bool) -> tuple[Floats, Floats]:
        """The curve at some points, and its standard errors."""
        smooth = self._smooth_at(values, quick=quick, variance=True)
        return smooth.value, np.sqrt(smooth.variance * self.dispersion)

    def _smooth_at(self, values: Values, *, quick: bool, variance: bool) -> Smooth:
        """Evaluate the whole smooth curve at some points. `quick` allows an approximation."""
        evaluate = self.smoother.quick if quick else self.smoother.exact
        return evaluate(self.smoother.place(values), self.kernel, self.bandwidth, variance=variance)

    def leverages(self, *, sampled: bool = False) -> tuple[Floats, Floats]:
        evaluate = self.smoother.at_plotted_rows if sampled else self.smoother.at_rows
        compute = partial(evaluate, self.kernel, self.bandwidth)
        smooth = cached_on(self, "sampled leverages" if sampled else "leverages", None, compute)
        return smooth.value, smooth.leverage

    @cached_property
    def scores(self) -> Scores:
        """The whole curve's R², residual SD, effective terms and leave-one-out error."""
        return scores(self.smoother, self.kernel, self.bandwidth)

    @property
    def effective_terms(self) -> float:
        return self.scores.effective_terms

    @property
    def dispersion(self) -> float:
        return self.scores.residual_sd**2

    @property
    def best_deviance(self) -> float:
        return self.dispersion * self.residual_df

    def deviance_at(self, scaled: Floats, loss: float) -> float:
        return self.best_deviance

    @property
    def null_deviance(self) -> float:
        return self.best_deviance / (1 - self.scores.r_squared)

    def log_likelihood(self, deviance: float) -> None:
        return None

    def explained(self, deviance: float) -> float:
        return self.scores.r_squared

    def source(self, scaled: Floats) -> str:
        """Python code that defines `_model(x)`. It holds the fitted rows."""
        return local_source(self.smoother, self.kernel, self.bandwidth)

    def own_statistics(self) -> list[Statistic]:
        return [
            Statistic("effective_terms", "Effective terms", self.effective_terms),
            Statistic("bandwidth", "Bandwidth τ", self.bandwidth, headline=True),
        ]

    def own_cross_validation(self) -> CrossValidation:
        """Leave-one-out by distinct x, since a replicate would otherwise predict its twin."""
        return CrossValidation(self.scores.cv_error, "leave-one-out")

    def refit(self, design: Design, options: ObjectiveOptions | None = None) -> Self:
        query = tuple(self.query.values())
        return type(self)(
            design,
            self.options,
            self.family,
            kernel=self.kernel,
            bandwidth=self.bandwidth,
            query=query,
        )
