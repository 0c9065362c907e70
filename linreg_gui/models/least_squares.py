"""Least squares on the triangular factor. Only mini-batch steps read the rows again."""

from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.design.matrix import Design
from linreg_gui.linalg.factor import TriangularFactor, factor_of, norms, product_norms, triangle_of
from linreg_gui.linalg.reduction import EPSILON
from linreg_gui.linalg.refine import Solution, solve
from linreg_gui.models.composite import Composite
from linreg_gui.models.coordinates import MAX_DENSE, spread
from linreg_gui.models.families.family import Family
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.penalties.penalty import SparsePenalty
from linreg_gui.models.predictor import PredictorFunction
from linreg_gui.models.terms_problem import TermsProblem, squared_norm
from linreg_gui.optim.objective import Capability, Objective, Slice
from linreg_gui.optim.suggest import Curvature


class Quadratic(Objective):
    """J(θ) = floor + ½‖Mθ − t‖², with M a small triangle."""

    offers = Capability.SMOOTH | Capability.HESSIAN | Capability.BATCHES | Capability.PROX
    quadratic = True

    def __init__(self, problem: TermsProblem, optimum: Floats, misfit: float) -> None:
        reduction, coordinates = problem.reduction, problem.coordinates
        self._design = problem.design
        self._divisor = problem.divisor
        self._to_terms = spread(coordinates.to_scaled, reduction.kept, len(problem.basis))
        self._penalty = reduction.penalty @ coordinates.to_scaled
        size = problem.divisor**0.5
        self._upper, self._to_scaled = reduction.upper, coordinates.to_scaled
        self.target = (reduction.target + self._design.y_centre * reduction.upper[:, 0]) / size
        self.rows = len(self._design)
        self.optimum = optimum
        self.floor = misfit / 2 / problem.divisor
        self.baseline = float(self.target.dot(self.target)) / 2

    @cached_property
    def matrix(self) -> Floats:
        """The matrix M."""
        return self._upper @ self._to_scaled / self._divisor**0.5

    @cached_property
    def inverse(self) -> Floats:
        """The inverse of M."""
        return np.asarray(np.linalg.inv(self.matrix), float)

    @cached_property
    def safe_alpha(self) -> float:
        return squared_norm(self.matrix) ** -1

    @cached_property
    def coordinate_curvatures(self) -> Floats:
        return norms(self.matrix) ** 2

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        if len(theta) > MAX_DENSE:  # an exact fit then never forms the matrix
            size = self._divisor**0.5
            residual = self._upper @ (self._to_scaled @ theta) / size - self.target
            return float(residual @ residual) / 2, residual @ self._upper @ self._to_scaled / size
        residual = self.matrix.dot(theta) - self.target
        return float(residual.dot(residual)) / 2, residual.dot(self.matrix)

    def batch_gradient(self, theta: Floats, rows: Ints) -> Floats:
        design = self._design
        terms = design.matrix[:, rows]
        residuals = (self._to_terms.dot(theta).dot(terms) - design.y[rows]) * (
            design.weights_at(rows) * (self.rows / len(rows))
        )
        gradient = terms.dot(residuals) @ self._to_terms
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


class LeastSquaresProblem(TermsProblem):
    """Linear regression, with any penalties, solved from the triangular factor."""

    refines = True

    def __init__(
        self,
        factor: TriangularFactor,
        options: ObjectiveOptions,
        family: Family,
        near: PredictorFunction | None = None,
    ) -> None:
        super().__init__(factor, options, family)
        if sparse := self.sparse_penalty(self.standard):
            solution = self._sparse_solution(sparse)
        else:
            solution = solve(self.reduction, refine=self.refines)
        self._misfit = solution.misfit
        self._smooth = Quadratic(self, self.adopt(solution.scaled, solution.raw), solution.misfit)
        self.objective = self.penalised(self._smooth)

    def _sparse_solution(self, penalty: SparsePenalty) -> Solution:
        reduction, standard = self.reduction, self.standard
        linear = reduction.target @ reduction.upper @ standard.to_scaled
        best = penalty.minimise(self.best_hessian, linear, np.zeros(self.size))
        best[0] += self.design.y_centre
        return Solution(standard.to_scaled @ best, standard.to_raw @ best, reduction.misfit)

    @cached_property
    def best_hessian(self) -> Floats:
        root = self.reduction.upper @ self.standard.to_scaled
        return root.T @ root

    @cached_property
    @np.errstate(over="ignore")
    def curvature(self) -> Curvature:
        objective = self._smooth
        if self.objective is not objective:
            return super().curvature
        highest, lowest = 1 / objective.safe_alpha, 1 / squared_norm(objective.inverse)
        trace = min(float((objective.matrix**2).sum()), highest * self.size)
        return Curvature(highest, lowest, highest, trace, objective.baseline)

    def surface(self, directions: Floats, offsets: Floats) -> Floats:
        triangle = triangle_of(self._smooth.matrix @ directions.T)
        bowl = ((offsets @ triangle.T) ** 2).sum(axis=1) / 2
        if isinstance(self.objective, Composite):
            return self.objective.surface(bowl, directions, offsets)
        return bowl

    @property
    def information_root(self) -> Floats:
        return self.reduction.inverse if self.objective is self._smooth else self.active_root

    @property
    def null_gradient(self) -> Floats:
        first = int(self.basis.intercept)
        return -(self.factor.y[first:] @ self.factor.x[first:])[None]

    def deviance_at(self, scaled: Floats, loss: float) -> float:
        return self.factor.residual_squares(scaled)

    @cached_property
    def best_deviance(self) -> float:
        if self.options.penalties:
            return self.factor.residual_squares(self.best_scaled)
        return self._misfit

    @property
    def null_deviance(self) -> float:
        return self.factor.total_squares

    @cached_property
    @np.errstate(all="ignore")
    def fits_exactly(self) -> bool:
        """Whether the residuals are no larger than rounding y and the terms would make them."""
        factor = self.factor
        lengths = product_norms(factor.conversions[1].T, factor.x.T)
        parts = np.nan_to_num(np.abs(self.best_raw) * lengths)
        rounding = 4 * EPSILON * parts.sum()
        return bool(self.best_deviance <= min(rounding**2, 1e-10 * self.null_deviance))

    def error_on(self, design: Design, scaled: Floats) -> float:
        factor = factor_of(design)
        return factor.residual_squares(scaled) / factor.weight
