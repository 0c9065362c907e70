"""The five houses and the course result, whose figures come from hand calculations."""

import numpy as np
import pytest
from pytest import approx

from linreg_gui import fit
from tests.samples import HOUSES, RAW


def test_exact():
    result = fit(HOUSES, loss="sum")
    assert result.raw == approx([26.789880528522826, 0.16511887807579714], rel=1e-14)
    assert result.loss == approx(3124.4621686842315, rel=1e-13)


def test_one_step():
    assert fit(HOUSES, **RAW, alpha=1e-8, max_iter=1).raw == approx(
        [0.99991346, 0.8044132], rel=1e-12
    )


def test_a_flat_loss_is_not_called_converged():
    result = fit(HOUSES, **RAW, alpha=1e-8)
    assert (result.status, result.iterations) == ("max_iterations", 10_000)
    assert result.raw == approx([1.0005135799606, 0.17654131013458], rel=1e-11)
    assert result.loss == approx(3237.714, abs=1e-3)
    assert "7e7" in result.diagnosis.message
    assert result.to_dict()["coefficients"][1]["std_error"] is None


def test_the_users_tolerance_gives_stalled():
    assert fit(HOUSES, **RAW, alpha=1e-8, tol=1e-3).status == "stalled"


@pytest.mark.parametrize("alpha", [8.43e-8, 1e-7, 0.1, 1e200])
def test_above_the_limit_diverges_and_keeps_a_finite_step(alpha):
    result = fit(HOUSES, **RAW, alpha=alpha, max_iter=500)
    assert result.status == "diverged"
    assert np.isfinite([*result.raw, result.loss]).all()
    assert "is above the stable limit of 8.4e-8" in result.diagnosis.message


@pytest.mark.parametrize("alpha", 10.0 ** np.arange(-12, 3.1, 0.5))
def test_auto_arrives_from_any_alpha(alpha):
    result = fit(HOUSES, **RAW, search="auto", alpha=alpha)
    assert result.status == "converged"
    assert result.iterations <= 20


def test_the_default_run_takes_some_dozens_of_steps():
    result = fit(HOUSES, solver="gradient")
    assert result.status == "converged"
    assert 24 <= result.iterations <= 96


def test_the_course_result(reference):
    path = reference / "files" / "ex1data1.txt"
    result = fit(path, solver="gradient", standardize=False, alpha=0.01, max_iter=1500)
    assert result.raw == approx([-3.63029144, 1.16636235], abs=5e-9)
