"""The batched Levenberg–Marquardt on linear problems with bounds, against scipy."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.optimize import lsq_linear

from linreg_gui.models.curve.bounds import Bounds
from linreg_gui.optim.batched_marquardt import marquardt


def test_correlated_parameters_reach_the_minimum_on_a_bound():
    random = np.random.default_rng(0)
    matrices = random.normal(size=(20, 12, 1)) + 0.1 * random.normal(size=(20, 12, 3))
    targets = matrices @ np.array([3.0, -2.0, 1.0]) + 0.1 * random.normal(size=(20, 12))
    bounds = Bounds(np.array([-np.inf, 0, -np.inf]), np.full(3, np.inf))

    def evaluate(points, which):
        residuals = targets[which] - np.matvec(matrices[which], points)
        columns = np.concatenate((matrices[which], residuals[..., None]), axis=2)
        return points, columns.mT @ columns

    free, floors = np.ones((20, 3), dtype=bool), np.zeros(20)
    found, _ = marquardt(
        evaluate, np.ones((20, 3)), free,
        bounds=bounds, damped=free[0], floors=floors, steps=40, gain=1e-20,
    )  # fmt: skip
    known = [lsq_linear(*each, bounds, "bvls").x for each in zip(matrices, targets, strict=True)]
    assert_allclose(found, known, atol=1e-7)
