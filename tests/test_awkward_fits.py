"""Random awkward data under random settings gives a result that exports, or a refusal."""

import re

import numpy as np
import pytest

from linreg_gui import InputError
from linreg_gui.export.files import write
from linreg_gui.models.catalogue import MODELS
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.optim.objective import Capability
from linreg_gui.study.actions.opening import solve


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
        pick(*MODELS),
        pick("exact", pick(*SOLVERS)),
    )
    data = {"a": column(), "b": column(), "w": random.lognormal(0, pick(0, 6), rows)}
    data["c"] = pick(2 * data["a"], data["a"] + data["b"], column())
    data["y"] = pick(column(), 2 * data["a"] + 1)
    family = MODELS[model].family
    if family.response == "class":
        two = data["y"] > np.median(data["y"])
        cuts = np.quantile(data["y"], [0.3, 0.7])
        data["y"] = two if "positive" in MODELS[model].settings else np.digitize(data["y"], cuts)
    elif not family.link.is_identity:
        data["y"] = np.abs(data["y"]).round() if family.response == "count" else abs(data["y"])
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
    particular = {
        "degree": pick(1, 1, 3),
        "intercept": pick(True, False),
        "ridge": pick(0, 0, 0, 1, "auto"),
        "lasso": pick(0, 0, 0, 0.1, "auto") if SOLVERS[solver].needs in Capability.PROX else 0,
        "exposure": pick(None, "w"),
        "quasi": pick(True, False),
        "curve": pick("power", "michaelis-menten"),
    }
    options |= {name: v for name, v in particular.items() if name in MODELS[model].settings}
    options |= {"folds": pick(None, None, 3), "holdout": pick(None, None, 0.2)}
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
        assert options["solver"] != "exact" or result.converged or result.problem.no_optimum
        for name in ("a.json", "a.txt", "a.html", "a.tex"):
            write(tmp_path / name, study, result)
            # An embedded image's base64 can spell anything.
            text = re.sub(r'base64,[^"]*', "", (tmp_path / name).read_text("utf-8"))
            assert not re.search(r"(?i)\b(nan|inf)\b", text)
    assert fitted >= 6
