"""The lasso (L1) penalty."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.linalg.wide_hessian import Hessian, WideHessian, solve_part
from linreg_gui.models.penalties.homotopy import homotopy
from linreg_gui.models.penalties.penalty import SparsePenalty

MIN_ENTERING = 10
"""A step may add this many coefficients, or half as many as are active."""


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

    def working_set(self, theta: Floats, gradient: Floats) -> Ints:
        return np.flatnonzero((theta != 0) | (np.abs(gradient) >= 0.9 * self.thresholds))

    @staticmethod
    def lambda_range(gradient: Floats, curvatures: Floats, rows: int) -> tuple[float, float]:
        # Above the largest gradient, every coefficient is zero.
        high = min(1.05 * float(np.abs(gradient).max()), 1e100) or 1.0
        return high * (1e-4 if rows > len(gradient) else 1e-2), high

    def path(self, hessian: Hessian, linear: Floats, strengths: Floats) -> Floats:
        """Follow the homotopy, and use active sets wherever it does not meet the KKT conditions."""
        thetas, found = np.zeros((len(strengths), len(linear))), 0
        if not _has_ridge(hessian):
            exact = homotopy(hessian, linear, self.scales, strengths)
            thetas[: (found := len(exact))] = exact
        gradients, thresholds = thetas @ hessian - linear, np.outer(strengths, self.scales)
        optimal = np.where(
            (thetas != 0) | (thresholds == 0),
            np.abs(gradients + thresholds * np.sign(thetas))
            <= 1e-8 * thresholds + 100 * _rounding(hessian, linear, thetas),
            np.abs(gradients) < (1 - 1e-7) * thresholds,  # a tie needs the shortest minimiser
        )
        optimal[found:] = False
        for index in np.flatnonzero(~optimal.all(axis=1)).tolist():
            progress.report()
            penalty = replace(self, strength=strengths[index])
            start = thetas[index if index < found else max(index - 1, 0)]
            thetas[index] = penalty.minimise(hessian, linear, start)
        return thetas

    def minimise(self, hessian: Hessian, linear: Floats, start: Floats) -> Floats:
        """Minimise by the active-set method (Osborne, Presnell and Turlach, 2000).

        With the signs fixed the problem is a linear system. Step towards its solution, stop where
        a coefficient reaches zero, and once it is solved add those whose gradient exceeds λ. If the
        active terms are aliased, the step follows their null space until the right one reaches 0.
        """
        theta, thresholds = start.copy(), self.thresholds
        if isinstance(hessian, WideHessian) and not (_has_ridge(hessian) or self.value(theta)):
            # Without a warm start, the active set would soon have more terms than there are rows.
            theta = [theta, *homotopy(hessian, linear, self.scales, np.array([self.strength]))][-1]
        solves = 0  # with the present signs; a second or third only corrects rounding
        for turn in range(50 + 20 * len(theta)):
            if turn % 16 == 15:
                progress.report()
            gradient = hessian @ theta - linear
            rounding = _rounding(hessian, linear, theta) + 1e-14 * thresholds
            signs, free = np.sign(theta), (theta != 0) | (thresholds == 0)
            entering = np.zeros_like(free)
            if solves > 2 or (np.abs(gradient + thresholds * signs) <= rounding)[free].all():
                surplus = np.where(free, 0, np.abs(gradient) - thresholds - rounding)
                if not surplus.max() > 0:
                    break
                solves = 0
                most = max(MIN_ENTERING, np.count_nonzero(free) // 2)
                entering[np.argsort(-surplus)[:most]] = True
                entering &= surplus > surplus.max() / 20
                signs[entering] = -np.sign(gradient[entering])
            slopes = gradient + thresholds * signs
            while True:
                moving = np.flatnonzero(free | entering)
                step = np.zeros_like(theta)
                step[moving] = -solve_part(hessian, moving, slopes[moving])
                if not (backwards := entering & (step * signs < 0)).any():
                    break
                entering &= ~backwards
            if (crossing := (np.sign(theta) * (theta + step) < 0) & (thresholds > 0)).any():
                theta, solves = _before_crossing(hessian, theta, step, slopes, crossing), 0
            elif (theta + step == theta).all() and entering.any():
                break  # the violation was only rounding
            else:
                theta += step
                solves += 1
        if _has_ridge(hessian):
            return theta  # it is the only minimiser
        return self._shortest(hessian, hessian @ theta - linear, theta)

    def _shortest(self, hessian: Hessian, gradient: Floats, theta: Floats) -> Floats:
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


def _has_ridge(hessian: Hessian) -> bool:
    """Whether it is the Hessian of a wide elastic net, whose active set may outnumber the rows."""
    return isinstance(hessian, WideHessian) and bool(hessian.ridge.any())


def _rounding(hessian: Hessian, linear: Floats, theta: Floats) -> Floats:
    """A bound on the rounding error of the gradient, in the shape of θ."""
    lengths = np.sqrt(hessian.diagonal())
    return 4e-15 * ((np.abs(theta) @ lengths)[..., None] * lengths + np.abs(linear))


def _before_crossing(
    hessian: Hessian, theta: Floats, step: Floats, slopes: Floats, crossing: Flags
) -> Floats:
    """Step while the objective falls, holding at 0 the coefficients that would change sign."""
    places = np.flatnonzero(crossing)
    shares = -theta[places] / step[places]
    order = np.argsort(shares)

    def move(count: int) -> tuple[float, Floats]:
        """The objective's change and the move, up to where `count` coefficients reach 0."""
        moved, held = shares[order[count - 1]] * step, places[order[:count]]
        moved[held] = -theta[held]
        return moved.dot(slopes + hessian @ moved / 2), moved

    count, (lowest, best) = 1, move(1)
    while count < len(places):
        change, moved = move(count := min(2 * count, len(places)))
        if not change < lowest:
            break
        lowest, best = change, moved
    return theta + best
