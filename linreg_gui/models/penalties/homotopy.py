"""The lasso's exact path, which is piecewise linear in λ (Efron and others, 2004)."""

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.linalg.wide_hessian import Hessian, WideHessian

ALIASED = 1e-10
"""A term cannot enter if the active terms leave less than this share of its sum of squares."""


class _ActiveSet:
    """The active coefficients, with a root G of their inverse Hessian: GᵀG = H⁻¹."""

    def __init__(self, hessian: Hessian, size: int) -> None:
        capacity = min(size, len(hessian.root)) if isinstance(hessian, WideHessian) else size
        self._hessian, self.count = hessian, 0
        self.places = np.zeros(capacity, dtype=np.intp)
        self.rows = np.empty((capacity, size))  # of the Hessian
        self.root = np.zeros((capacity, capacity))
        self.slopes = np.zeros(capacity)  # of the penalty: each sign times its scale
        self.theta = np.zeros(capacity)
        self.direction = np.zeros(capacity)  # H⁻¹ slopes: how θ moves as λ falls

    def add(self, place: int, slope: float) -> bool:
        """Add a coefficient at 0, unless its term is aliased with the active ones."""
        k, row = self.count, self._hessian[place]
        whitened = self.root[:k, :k] @ row[self.places[:k]]
        rest = row[place] - whitened.dot(whitened)
        if k == len(self.places) or not rest > ALIASED * row[place]:
            return False
        new = self.root[k, : k + 1]
        new[:k], new[k] = whitened @ self.root[:k, :k], -1
        new /= rest**0.5
        self.places[k], self.rows[k], self.slopes[k] = place, row, slope
        self.direction[: k + 1] += new * new.dot(self.slopes[: k + 1])
        self.count += 1
        return True

    def remove(self, slot: int) -> None:
        """Remove the coefficient in this slot. The last one takes its place."""
        k = self.count
        root, last = self.root[:k, :k], k - 1
        # A Householder reflection leaves this coefficient in the root's last row alone.
        normal = root[:, slot].copy()
        normal[last] += np.copysign(normal.dot(normal) ** 0.5, normal[last])
        root -= np.outer(normal * (2 / normal.dot(normal)), normal @ root)
        self.direction[:k] -= root[last] * root[last].dot(self.slopes[:k])
        for values in (self.places, self.rows, self.slopes, self.theta, self.direction, root.T):
            values[slot] = values[last]
        root[:, last] = self.theta[last] = self.direction[last] = 0
        self.count = last


@np.errstate(all="ignore")
def homotopy(hessian: Hessian, linear: Floats, scales: Floats, strengths: Floats) -> Floats:
    """The minimiser of ½θᵀHθ − linearᵀθ + λ Σ scale × |θ| at each falling λ, as (λ, size).

    It follows the path from one change of the active set to the next. Aliased terms can end it
    early, with fewer rows, and rounding accumulates, so the caller checks the KKT conditions.
    """
    active, thetas = _ActiveSet(hessian, len(linear)), np.zeros((len(strengths), len(linear)))
    if not all(active.add(place, 0.0) for place in np.flatnonzero(scales == 0).tolist()):
        return thetas[:0]
    k, signs = active.count, np.array([[1.0], [-1.0]])
    active.theta[:k] = active.root[:k, :k] @ linear[active.places[:k]] @ active.root[:k, :k]
    units = signs * np.where(scales > 0, 1 / scales, 0)
    pulls = units * (linear - active.theta[:k] @ active.rows[:k])
    strength, done = max(pulls.max(), strengths[0]), 0
    slack = strength - pulls  # (sign, size): how far each gradient is from its threshold
    slack[:, scales == 0] = np.inf
    for turn in range(50 + 10 * len(active.places)):
        if turn % 64 == 63:
            progress.report()
        k = active.count
        theta, direction = active.theta[:k], active.direction[:k]
        speeds = 1 - units * (direction @ active.rows[:k])
        rates = speeds / np.maximum(slack, 1e-16 * strength, out=slack)
        sign, place = divmod(int(rates.argmax()), len(linear))
        slopes = active.slopes[:k]
        leaving = -direction * slopes / np.maximum(theta * slopes, 1e-300)
        slot = int(leaving.argmax()) if k else 0
        leaves = k > 0 and leaving[slot] > rates[sign, place]
        fall = 1 / max(leaving[slot] if leaves else rates[sign, place], 1 / strength)
        while strengths[done] >= strength - fall:
            thetas[done, active.places[:k]] = theta + (strength - strengths[done]) * direction
            if (done := done + 1) == len(strengths):
                return thetas
        theta += fall * direction
        slack -= fall * speeds
        strength -= fall
        if leaves:
            slack[:, active.places[slot]] = strength * (1 - signs[:, 0] * np.sign(slopes[slot]))
            active.remove(slot)
        elif active.add(place, signs[sign, 0] * scales[place]):
            slack[:, place] = np.inf
        else:
            break
    return thetas[:done]
