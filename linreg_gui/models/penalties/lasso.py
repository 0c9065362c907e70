"""The lasso (L1) penalty."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.models.penalties.penalty import SparsePenalty

JITTER = 1e-13
"""Added to the diagonal, relatively. If the active terms are aliased, the step then follows their
null space until one of them reaches zero, which is the right term to drop."""


class Lasso(SparsePenalty):
    label = "Lasso"
    formula = r"\lambda \sum_j |\theta_j|"

    @cached_property
    def thresholds(self) -> Floats:
        """λ times each scale. A coefficient stays 0 while its gradient is smaller than this."""
        return self.strength * self.scales

    def value(self, theta: Floats) -> Floats:
        return np.abs(theta) @ self.thresholds

    def prox(self, theta: Floats, alpha: Floats | float) -> Floats:
        return theta - np.clip(theta, -alpha * self.thresholds, alpha * self.thresholds)

    def subgradient(self, theta: Floats, gradient: Floats) -> Floats:
        return np.where(
            theta, gradient + self.thresholds * np.sign(theta), self.prox(gradient, 1.0)
        )

    @staticmethod
    def lambda_range(gradient: Floats, curvatures: Floats, rows: int) -> tuple[float, float]:
        # Above the largest gradient, every coefficient is zero.
        high = min(1.05 * float(np.abs(gradient).max()), 1e100) or 1.0
        return high * (1e-4 if rows > len(gradient) else 1e-2), high

    def minimise(self, hessian: Floats, linear: Floats, start: Floats) -> Floats:
        """Minimise by the active-set method (Osborne, Presnell and Turlach, 2000).

        With the signs fixed the problem is a linear system. Step towards its solution, stop where
        a coefficient reaches zero, and once it is solved add those whose gradient exceeds λ.
        """
        theta, thresholds, sizes = start.copy(), self.thresholds, np.abs(hessian)
        shifted = hessian + np.diag(JITTER * hessian.diagonal() + 1e-300)
        solves = 0  # with the present signs; a second or third only corrects rounding
        for turn in range(50 + 20 * len(theta)):
            if turn % 16 == 15:
                progress.report()
            gradient = hessian @ theta - linear
            rounding = 1e-14 * (sizes @ np.abs(theta) + np.abs(linear) + thresholds)
            signs, free = np.sign(theta), (theta != 0) | (thresholds == 0)
            entering = np.zeros_like(free)
            if solves > 2 or (np.abs(gradient + thresholds * signs) <= rounding)[free].all():
                surplus = np.where(free, 0, np.abs(gradient) - thresholds - rounding)
                if not surplus.max() > 0:
                    break
                solves = 0
                entering = surplus > surplus.max() / 2
                signs[entering] = -np.sign(gradient[entering])
            slopes = gradient + thresholds * signs
            while True:
                moving = np.flatnonzero(free | entering)
                step = np.zeros_like(theta)
                step[moving] = -np.linalg.solve(shifted[moving][:, moving], slopes[moving])
                if not (backwards := entering & (step * signs < 0)).any():
                    break
                entering &= ~backwards
            crossing = np.flatnonzero((theta * (theta + step) < 0) & (thresholds > 0))
            if len(crossing):
                shares = -theta[crossing] / step[crossing]
                theta += shares.min() * step
                theta[crossing[shares.argmin()]] = solves = 0
            elif (theta + step == theta).all() and entering.any():
                break  # the violation was only rounding
            else:
                theta += step
                solves += 1
        return self._shortest(hessian, hessian @ theta - linear, theta)

    def _shortest(self, hessian: Floats, gradient: Floats, theta: Floats) -> Floats:
        """The minimiser of least norm, if aliased terms make θ one of many (Tibshirani, 2013).

        It is the limit of the elastic net, and does not depend on the order of the terms.
        """
        tied = np.flatnonzero((theta != 0) | (np.abs(gradient) >= (1 - 1e-9) * self.thresholds))
        lengths = np.sqrt(hessian.diagonal()[tied]) + 1e-150
        block = hessian[np.ix_(tied, tied)] / lengths / lengths[:, None]
        with suppress(np.linalg.LinAlgError):
            if (np.linalg.cholesky(block).diagonal() > 1e-6).all():
                return theta
        from scipy.optimize import nnls

        values, vectors = np.linalg.eigh(block)
        penalised = self.scales[tied] > 0
        null, free = vectors[penalised][:, values < 1e-14 * values[-1]], tied[penalised]
        if not null.size:
            return theta
        # In u = scale × |θ|, keep the part that the fit determines, and make the rest shortest.
        units = np.sign(np.where(theta, theta, -gradient))[free] / self.scales[free]
        left = np.linalg.svd(null / (lengths[penalised] * units)[:, None])[0]
        determined, rest = 1e7 * left[:, null.shape[1] :].T, left[:, : null.shape[1]].T
        sizes = theta[free] / units
        target = np.r_[determined @ sizes, np.zeros(len(rest))]
        shortest = nnls(np.vstack((determined, rest)), target)[0]
        if abs(shortest.sum() - sizes.sum()) > 1e-9 * sizes.sum():
            return theta  # the terms were only nearly aliased
        move = np.where(shortest > 1e-12 * sizes.sum(), shortest, 0) * units - theta[free]
        spared = tied[~penalised]
        pull = hessian[np.ix_(spared, free)] @ move
        theta[spared] -= np.linalg.lstsq(hessian[np.ix_(spared, spared)], pull)[0]
        theta[free] += move
        return theta
