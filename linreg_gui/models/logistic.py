"""Logistic regression as an objective for the solvers."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import over_blocks
from linreg_gui.core.sampling import sample_rows
from linreg_gui.linalg.factor import Factor
from linreg_gui.models.least_squares import squared_norm
from linreg_gui.models.logloss import LogLoss, Minimum, minimise, row_losses
from linreg_gui.models.problem import ObjectiveOptions, Problem
from linreg_gui.optim.directions.newton import solve_positive
from linreg_gui.optim.objective import Slice
from linreg_gui.optim.suggest import Curvature

CELLS_A_STEP = 100_000
"""Batch steps share out the cost of the loss on all rows, at this many values each."""


class Logistic:
    """The log loss in the solver's coordinates."""

    def __init__(
        self,
        problem: Problem,
        loss: LogLoss,
        matrix: Callable[[], Floats],
        to_terms: Floats,
        best: Minimum,
    ) -> None:
        self._loss, self._matrix = loss, matrix
        self.to_terms = to_terms @ problem.coordinates.to_scaled
        self._divisor = problem.divisor
        reduction = problem.reduction
        # No row's curvature exceeds ¼, which it has at θ = 0.
        steepest = np.vstack((problem.factor.x[:, reduction.kept] / 2, reduction.penalty))
        self._steepest = steepest @ problem.coordinates.to_scaled
        self.rows = len(loss)
        self.stride = max(1, len(loss) * problem.size // CELLS_A_STEP)
        self.optimum = problem.coordinates.from_scaled @ problem.best_scaled[reduction.kept]
        self.floor = best.loss / problem.divisor
        self.baseline = max(float(problem.factor.weight * np.log(2) - best.loss), 0) / self._divisor
        # The usual start and the optimum need no pass over the rows. At 0, every probability is ½.
        factor, self._solved = problem.factor, not best.separated
        surprise = -factor.y
        surprise[0] += (0.5 - problem.design.y_centre) * factor.weight**0.5
        columns = factor.x[:, reduction.kept] @ problem.coordinates.to_scaled
        self._gradient_at_zero = surprise @ columns / self._divisor

    @cached_property
    def loss(self) -> LogLoss:
        return self._loss.holding(self._matrix())

    @cached_property
    def safe_alpha(self) -> float:
        return self._divisor / squared_norm(self._steepest)

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        if not theta.any():
            return self.baseline, self._gradient_at_zero
        if self._solved and (theta == self.optimum).all():
            return 0.0, np.zeros_like(theta)
        here = self.loss.evaluate(self.to_terms @ theta)
        return here.loss / self._divisor - self.floor, here.gradient @ self.to_terms / self._divisor

    def batch_gradient(self, theta: Floats, rows: Ints) -> Floats:
        gradient = self.loss.part(rows).evaluate(self.to_terms @ theta).gradient
        return gradient @ self.to_terms / self._divisor

    def hessian(self, theta: Floats) -> Floats:
        hessian = self.loss.evaluate(self.to_terms @ theta, hessian=True).hessian
        return self.to_terms.T @ hessian @ self.to_terms / self._divisor

    def newton_step(self, theta: Floats, gradient: Floats) -> Floats:
        return solve_positive(self.hessian(theta), gradient)

    def along(self, theta: Floats, direction: Floats) -> Slice:
        loss = self.loss
        b, d = self.to_terms @ theta, self.to_terms @ direction
        margins, moves = loss.margins(b), loss.margins(d)
        pull, tug = loss.penalty @ b, loss.penalty @ d

        def h(alpha: float) -> tuple[float, float]:
            penalty = pull + alpha * tug
            value, slope = float(penalty.dot(penalty)) / 2, float(penalty.dot(tug))

            def part(rows: slice) -> tuple[float, float]:
                losses, slopes, _ = row_losses(margins[rows] + alpha * moves[rows])
                slopes *= moves[rows]
                return float(loss.weighted(losses, rows).sum()), float(
                    loss.weighted(slopes, rows).sum()
                )

            for more, steeper in over_blocks(part, len(loss), 6):
                value, slope = value + more, slope + steeper
            return value / self._divisor - self.floor, slope / self._divisor

        return h


class LogisticProblem(Problem):
    objective: Logistic

    def __init__(self, factor: Factor, options: ObjectiveOptions) -> None:
        super().__init__(factor, options)
        design, reduction = factor.design, self.reduction
        to_terms = self._from_terms = np.eye(self.size)
        mixing = None
        if not factor.well_conditioned:
            # Orthonormal terms keep the Hessian's condition from being squared.
            to_terms, self._from_terms = reduction.upper, reduction.inverse
            mixing = reduction.with_dropped(reduction.inverse).T

        def mixed(terms: Floats) -> Floats:
            return terms if mixing is None else mixing @ terms

        signs, penalty = design.y * -2, reduction.penalty @ self._from_terms
        signs += 1
        loss = self._loss = LogLoss(
            lambda rows: mixed(design.terms_at(rows)), signs, design.weights, penalty
        )
        lightest = 1.0 if design.weights is None else float(design.weights.min())
        reach = factor.x[:, reduction.kept] @ self._from_terms / lightest**0.5
        self._best = minimise(loss, factor.weight, reach)
        self.separated = self._best.separated
        scaled = self._from_terms @ self._best.b
        self.best_scaled = reduction.with_dropped(scaled)
        self.best_raw = reduction.with_dropped(reduction.to_raw @ scaled, np.nan)
        self.objective = Logistic(self, loss, lambda: mixed(design.matrix), to_terms, self._best)

    @cached_property
    def information_root(self) -> Floats:
        lengths = np.sqrt(self._best.hessian.diagonal()) + 1e-150
        values, vectors = np.linalg.eigh(self._best.hessian / lengths / lengths[:, None])
        return self._from_terms @ (vectors / np.sqrt(np.maximum(values, 1e-16)) / lengths[:, None])

    @cached_property
    def curvature(self) -> Curvature:
        to_terms = self.objective.to_terms
        hessian = to_terms.T @ self._best.hessian @ to_terms / self.divisor
        lowest = (
            1 / squared_norm(self.coordinates.from_scaled @ self.information_root) / self.divisor
        )
        highest = max(float(np.linalg.norm(hessian, 2)), lowest)
        trace = max(float(hessian.trace()), highest)
        steepest = 1 / self.objective.safe_alpha
        return Curvature(steepest, lowest, highest, trace, self.objective.baseline)

    def mean(self, h: Floats) -> Floats:
        return row_losses(h)[1]

    def variance(self, h: Floats) -> Floats:
        _, probability, more = row_losses(-np.abs(h))
        return probability / more

    def deviance(self, h: Floats, y: Floats) -> Floats:
        return 2 * row_losses(h * (1 - 2 * y))[0]

    def surface(self, directions: Floats, offsets: Floats) -> Floats:
        objective = self.objective
        loss = self._loss.part(sample_rows(objective.rows, 2000))
        spanning = np.vstack((self._best.b, directions @ objective.to_terms.T))
        points = np.pad(offsets, ((1, 0), (1, 0)))
        points[:, 0] = 1
        margins, pulls = spanning @ loss.terms(slice(None)) * loss.signs, spanning @ loss.penalty.T
        values = np.vecdot(points @ (pulls @ pulls.T), points) / 2
        for start in range(0, len(points), 16):
            progress.report(start / len(points))
            losses = row_losses(points[start : start + 16] @ margins)[0]
            values[start : start + 16] += loss.multiple * loss.weighted(losses).sum(axis=1)
        # A sample's loss slopes at the true optimum. Without that tilt, its lowest point is there.
        tilt = offsets @ (spanning[1:] @ loss.evaluate(self._best.b).gradient)
        return (values[1:] - values[0] - tilt) / self.divisor
