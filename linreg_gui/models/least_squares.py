"""Least squares and ridge. Only a batch step ever looks at the rows again."""

from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.linalg.factor import Factor, triangle_of
from linreg_gui.linalg.refine import solve
from linreg_gui.models.problem import ObjectiveOptions, Problem
from linreg_gui.optim.objective import Slice
from linreg_gui.optim.suggest import Curvature


class Quadratic:
    """J(θ) = floor + ½‖Mθ − t‖², with M a small triangle."""

    stride = 1

    def __init__(self, problem: Problem, misfit: float) -> None:
        reduction, coordinates = problem.reduction, problem.coordinates
        self._design = problem.factor.design
        self._divisor = problem.divisor
        self._to_terms = reduction.with_dropped(coordinates.to_scaled)
        self._penalty = reduction.penalty @ coordinates.to_scaled
        size = problem.divisor**0.5
        self.matrix = reduction.upper @ coordinates.to_scaled / size
        self.target = (reduction.target + self._design.y_centre * reduction.upper[:, 0]) / size
        self.rows = len(self._design)
        self.optimum = coordinates.from_scaled @ problem.best_scaled[reduction.kept]
        self.floor = misfit / 2 / problem.divisor
        self.baseline = float(self.target.dot(self.target)) / 2

    @cached_property
    def inverse(self) -> Floats:
        return np.linalg.inv(self.matrix)

    @cached_property
    def safe_alpha(self) -> float:
        return squared_norm(self.matrix) ** -1

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        residual = self.matrix.dot(theta) - self.target
        return float(residual.dot(residual)) / 2, residual.dot(self.matrix)

    def batch_gradient(self, theta: Floats, rows: Ints) -> Floats:
        design = self._design
        terms = design.matrix[:, rows]
        residuals = (self._to_terms.dot(theta).dot(terms) - design.y[rows]) * (
            design.weights_at(rows) * (self.rows / len(rows))
        )
        gradient = terms.dot(residuals).dot(self._to_terms)
        return (gradient + self._penalty.dot(theta).dot(self._penalty)) / self._divisor

    def hessian(self, theta: Floats) -> Floats:
        return self.matrix.T @ self.matrix

    def newton_step(self, theta: Floats, gradient: Floats) -> Floats:
        # (MᵀM)⁻¹Mᵀr is M⁻¹r, which does not square the condition number.
        return self.inverse.dot(self.target - self.matrix.dot(theta))

    def along(self, theta: Floats, direction: Floats) -> Slice:
        start, heading = self.matrix.dot(theta) - self.target, self.matrix.dot(direction)

        def h(alpha: float) -> tuple[float, float]:
            residual = start + alpha * heading
            return float(residual.dot(residual)) / 2, float(residual.dot(heading))

        return h


def squared_norm(matrix: Floats) -> float:
    """The largest eigenvalue of MᵀM, kept within the range of doubles."""
    return float(np.clip(np.linalg.norm(matrix, 2), 1e-150, 1e150)) ** 2


class LeastSquaresProblem(Problem):
    objective: Quadratic

    def __init__(self, factor: Factor, options: ObjectiveOptions, *, refine: bool = True) -> None:
        super().__init__(factor, options)
        solution = solve(self.reduction, refine=refine)
        self.best_scaled = self.reduction.with_dropped(solution.scaled)
        self.best_raw = self.reduction.with_dropped(solution.raw, np.nan)
        self.objective = Quadratic(self, solution.misfit)
        self.best_squares = (
            factor.residual_squares(self.best_scaled) if options.ridge else solution.misfit
        )

    @cached_property
    @np.errstate(over="ignore")
    def curvature(self) -> Curvature:
        objective = self.objective
        highest, lowest = 1 / objective.safe_alpha, 1 / squared_norm(objective.inverse)
        trace = min(float((objective.matrix**2).sum()), highest * self.size)
        return Curvature(highest, lowest, highest, trace, objective.baseline)

    @property
    def information_root(self) -> Floats:
        return self.reduction.inverse

    def mean(self, h: Floats) -> Floats:
        return h

    def variance(self, h: Floats) -> float:
        return 1.0

    def deviance(self, h: Floats, y: Floats) -> Floats:
        return (y - h) ** 2

    def surface(self, directions: Floats, offsets: Floats) -> Floats:
        triangle = triangle_of(self.objective.matrix @ directions.T)
        return ((offsets @ triangle.T) ** 2).sum(axis=1) / 2
