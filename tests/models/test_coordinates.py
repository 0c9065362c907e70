"""Large coordinate matrices are sparse, and give the same fits as dense ones."""

import numpy as np
import pytest
from pytest import approx

from linreg_gui import fit
from linreg_gui.models import coordinates
from linreg_gui.presentation.worked.topics import TOPICS, worked
from linreg_gui.study.actions.playback import forward
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.runs.diagnosis import distance_to_optimum
from tests.samples import column, sample, study_of


@pytest.mark.parametrize("model", ["linear", "logistic", "softmax", "huber"])
@pytest.mark.parametrize(
    "options",
    [
        {"formula": "y ~ a * group + I(2*a)", "solver": "minibatch", "max_iter": 3},
        {"formula": "y ~ a * b", "ridge": 2.0, "standardize": False, "solver": "newton"},
        {"formula": "y ~ 0 + a + b", "lasso": 1.0, "solver": "fista", "start": "random"},
        {"formula": "y ~ a + b + group"},
    ],
)
def test_sparse_and_dense_agree(model, options, monkeypatch):
    def figures():
        result = fit(sample(model), model=model, **{"max_iter": 20} | options)
        errors = column(result, "std_error")
        return np.array([*result.raw, *errors, result.statistics["cv_error"]], dtype=float)

    dense = figures()
    monkeypatch.setattr(coordinates, "MAX_DENSE", 0)
    assert figures() == approx(dense, rel=1e-6, nan_ok=True)


def test_standardising_20_000_terms_takes_little_memory():
    matrix = coordinates.scaling(np.full(20_000, 2.0), np.ones(19_999))
    assert matrix.nnz == 39_999 and (matrix @ np.ones(20_000))[:2] == approx([20_001, 2])


@pytest.mark.parametrize("model", ["linear", "softmax"])
def test_a_run_with_sparse_coordinates_is_steered_and_explained(model, monkeypatch):
    def shown():
        study = forward(steer(forward(study_of(model), 2), {"standardize": False}), 1)
        assert all(worked(study, topic) for topic in TOPICS)
        return [*study.result.raw, distance_to_optimum(study.problem, study.state.theta)]

    dense = shown()
    monkeypatch.setattr(coordinates, "MAX_DENSE", 0)
    assert shown() == approx(dense)
