"""Standardising, reordering rows and changing units never change the fitted values."""

import numpy as np
import pytest
from pytest import approx

from linreg_gui import fit
from tests.samples import predicted, sample


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("model", ["linear", "logistic", "local"])
def test_fitted_values_stay(model, seed):
    random, data = np.random.default_rng(seed), sample(model, 80, seed)
    options = {
        "model": model,
        "x": ["a", "b"][: 1 + seed % 2],
        "weights": [None, "w"][seed // 2 % 2],
    }
    if model != "local":
        options |= {"degree": 1 + seed % 3, "ridge": [0, 2.5][seed // 4]}

    def fitted(rows, new, **more):
        return predicted(fit(rows, predict=new, **options | more))["value"]

    plain = fitted(data, data)
    order = random.permutation(80)
    assert fitted({name: values[order] for name, values in data.items()}, data) == approx(
        plain, 1e-8
    )
    assert fitted(data, data, standardize=False, loss="sum") == approx(plain, 1e-8)
    assert fitted(data, data, solver="lbfgs") == approx(plain, abs=2e-4)
    up = 1 if model == "logistic" else 10.0 ** random.integers(-8, 8)
    units = {name: data[name] * 10.0 ** random.integers(-8, 8) for name in "ab"}
    converted = data | units | {"y": data["y"] * up}
    assert fitted(converted, converted) / up == approx(plain, 1e-7)
