"""Random awkward data under random settings gives a result that exports, or a refusal."""

import re

import numpy as np
import pytest

from linreg_gui import InputError
from linreg_gui.export.files import write
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.study.opening import solve


def awkward(random):
    def pick(*choices):
        return choices[random.integers(len(choices))]

    def column():
        shape = pick(
            random.normal(size=rows),
            random.integers(0, 3, rows),
            random.standard_cauchy(rows),
            np.arange(rows) == 0,
            random.lognormal(0, 3, rows),
        )
        return (shape + pick(0, 0, 5, 1e9)) * pick(1, 1, 1e-9, 1e12)

    rows, model, solver = (
        pick(3, 6, 40),
        pick("linear", "logistic", "local"),
        pick("exact", *SOLVERS),
    )
    data = {"a": column(), "b": column(), "w": random.lognormal(0, pick(0, 6), rows)}
    data["c"] = pick(2 * data["a"], data["a"] + data["b"], column())
    data["y"] = pick(column(), 2 * data["a"] + 1)
    if model == "logistic":
        data["y"] = data["y"] > np.median(data["y"])
    options = {
        "model": model,
        "x": list("abc"[: pick(1, 2, 3)]),
        "solver": solver,
        "search": pick(None, *SOLVERS[solver].searches),
        "alpha": pick(None, 1e-9, 1, 1e6),
        "max_iter": pick(1, 120),
        "standardize": pick(True, False),
        "start": pick("zeros", "ones", "random"),
        "weights": pick(None, "w"),
        "robust": pick(True, False),
    }
    if model != "local":
        options |= {"degree": pick(1, 1, 3), "intercept": pick(True, False), "ridge": pick(0, 0, 1)}
    return data, options


@pytest.mark.parametrize("seed", range(6))
def test_no_traceback_no_warning_and_no_bare_nan(seed, tmp_path):
    random, fitted = np.random.default_rng(seed), 0
    for _ in range(20):
        data, options = awkward(random)
        try:
            study, result = solve(data, options, predict=data)
        except InputError:
            continue
        fitted += 1
        assert options["solver"] != "exact" or result.status in ("converged", "separated")
        for name in ("a.json", "a.txt", "a.html", "a.tex"):
            write(tmp_path / name, study, result)
            assert not re.search(r"(?i)\b(nan|inf)\b", (tmp_path / name).read_text("utf-8"))
    assert fitted >= 8
