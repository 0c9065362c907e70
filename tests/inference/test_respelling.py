"""Respelling a model, changing baselines and shuffling rows change no test, prediction or score."""

from itertools import product

import numpy as np
import pytest
from pytest import approx

from linreg_gui import fit
from linreg_gui.models.catalogue import MODELS
from tests.samples import target_for

WITH_FORMULAS = [name for name, model in MODELS.items() if "formula" in model.settings]
PENALTIES = [{}, {"ridge": 3.0}, {"lasso": 1.5}]

CELLS = {  # the combinations of g and h that have rows
    "empty cell": ["ap", "aq", "bp", "bq", "cp"],
    "nested": ["ap", "aq", "br", "bs"],
    "overlapping": ["ap", "bq", "br", "cq", "cr"],
}
FORMULAS = [["x", "g", "h", "g:h"], ["x", "g", "h"], ["g", "g:h", "x"], ["x:g", "g:h"]]


def generated(model, cells, random):
    """Rows of which the last few are held out, and every combination of levels to predict."""
    g, h = np.array([list(cell) for cell in cells * 28]).T
    x, z = random.normal(size=(2, len(g)))
    grid = np.array(list(product(sorted(set(g)), sorted(set(h))))).T
    data = {"g": np.r_[g, grid[0]], "h": np.r_[h, grid[1]]}
    data |= {name: np.r_[v, v[: grid.shape[1]] / 2] for name, v in (("x", x), ("z", z))}
    signal = 0.5 * data["x"] + 0.4 * (data["g"] == "b") + 0.3 * (data["h"] == "q")
    data["y"] = target_for(MODELS[model].family, signal, random)
    data["late"] = 1.0 * (np.arange(len(signal)) >= len(g))
    return data, {name: values[len(g) :] for name, values in data.items()}


def respelled(terms, random):
    terms = [":".join(random.permutation(term.split(":"))) for term in terms]
    return "y ~ " + " + ".join(random.permutation(terms))


def figures(result):
    """Every test, prediction and score, by a name that does not depend on the spelling."""
    found = dict(result.statistics) | {f"score {k}": v for k, v in result.prediction_score.items()}
    for row in result.term_tests:
        term = sorted(row["term"].split(":"))
        found |= {f"{term} {key}": row[key] for key in ("df", "statistic", "p_value")}
    for at, row in enumerate(result.predictions):
        found |= {f"row {at} {key}": value for key, value in row.items()}
    return found | effects(result)


def effects(result):
    """A category's average effects are against its baseline, so only numbers' are compared."""
    rows = [row for row in result.effects if "[" not in row["term"]]
    rows += result.means + result.slopes + result.differences
    return {
        f"{[value for value in row.values() if isinstance(value, str)]} {key} {len(row)}": row[key]
        for row in rows
        for key in ("estimate", "std_error", "ci_low")
    }


def assert_invariant(data, new, spellings, random, **options):
    results = []
    for spelling in spellings:
        order = random.permutation(len(data["y"]))
        shuffled = {name: values[order] for name, values in data.items()}
        result = fit(shuffled, predict=new, holdout="late == 1", **spelling, **options)
        assert result.status == "converged"
        results.append(figures(result))
    wanted = {
        k: approx(v, 2e-5, 1e-7) if isinstance(v, float) else v for k, v in results[0].items()
    }
    for other in results[1:]:
        assert other == wanted
    return results[0]


@pytest.mark.parametrize("penalty", PENALTIES, ids=str)
@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize("model", [m for m in WITH_FORMULAS if "baseline" in MODELS[m].settings])
def test_models_with_categories(model, kind, penalty):
    random = np.random.default_rng([len(model), len(kind), len(str(penalty))])
    data, new = generated(model, CELLS[kind], random)
    for terms in FORMULAS[:1] if penalty else FORMULAS:
        spellings = [
            {
                "formula": respelled(terms, random),
                "means": "g",
                "slopes": ["x", "g"],
                "baseline": {name: np.unique(data[name])[place] for name in "gh"},
            }
            for place in (0, -1, 1)[: 2 if penalty else 3]
        ]
        found = assert_invariant(data, new, spellings, random, model=model, **penalty)
        cells = zip(new["g"], new["h"], strict=True)
        estimable = [bool(penalty) or g + h in CELLS[kind] for g, h in cells]
        if "g:h" in terms and "x:g" not in terms:
            assert [
                found[f"row {at} value"] is not None for at in range(len(estimable))
            ] == estimable
            assert found["holdout_rows"] == found["score rows"] == sum(estimable)


@pytest.mark.parametrize("model", WITH_FORMULAS)
def test_models_of_numbers(model):
    random = np.random.default_rng(len(model))
    data, new = generated(model, CELLS["nested"], random)
    formulas = ["y ~ x + z", "y ~ z + x"]
    if MODELS[model].read_formula:
        formulas = ["y ~ a + b*exp(k*x) + c*z", "y ~ z*c + exp(x*k)*b + a"]
    assert_invariant(data, new, [{"formula": each} for each in formulas], random, model=model)
