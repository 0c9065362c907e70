"""The stopping rule of L-BFGS under ridge, and the refinement of a nearly collinear spectrum."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from linreg_gui.linalg.ridge_spectrum import RidgeSpectrum
from linreg_gui.models.families.gaussian import Gaussian
from linreg_gui.models.minimise import Newton
from linreg_gui.models.quasi_newton import ridge_minimum
from linreg_gui.models.summed_loss import SummedLoss, dense_block
from tests.models.test_wide import autoregressive


@pytest.mark.parametrize("wrong", ["intercept", "slopes"])
def test_lbfgs_stops_only_when_the_intercept_and_the_slopes_are_both_right(wrong):
    """Under so strong a penalty, an error in the slopes hardly changes the loss."""
    x, y, strength = autoregressive(30, 5, 0.5), np.random.default_rng(1).normal(size=30), 1e14
    terms, peer = np.vstack((np.ones(30), x.T)), Ridge(strength).fit(x, y)
    total = SummedLoss(
        Gaussian(),
        lambda rows: dense_block(terms[:, rows]),
        width=6,
        y=y,
        weights=None,
        offset=None,
        penalty=sparse.diags_array(strength**0.5 * (np.arange(6) > 0)).tocsr(),
    )
    best = np.r_[peer.intercept_, peer.coef_]
    start = best * (1 + 1e-5 * ((np.arange(6) > 0) == (wrong == "slopes")))
    found, converged = ridge_minimum(total, Newton(30, np.zeros((0, 6))), start, np.full(6, 30), 20)
    assert converged
    np.testing.assert_allclose(found, best, 1e-9)


def test_the_mean_of_the_target_does_not_disturb_the_refinement():
    x = autoregressive(60, 450, 1 - 3e-8)
    y = 1e4 + x[:, 0] + np.random.default_rng(1).normal(size=60)
    spectrum = RidgeSpectrum(np.column_stack((np.ones(60), x)), 1.0 * (np.arange(451) > 0))
    found = spectrum.coefficients(y, np.array([1e-9]))[0, 1:]
    expected = Ridge(1e-9, solver="svd").fit(x, y).coef_
    assert spectrum.is_rough
    assert np.linalg.norm(found - expected) < 1e-10 * np.linalg.norm(expected)
