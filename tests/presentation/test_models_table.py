"""AICs that stand side by side are comparable."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from pytest import approx

from linreg_gui import fit
from linreg_gui.presentation.models_table import NamedFit, model_tables

X = np.arange(30.0)
DATA = pd.DataFrame({"x": X, "y": np.random.default_rng(0).poisson(20 + X)})


def criteria(*models):
    fits = [NamedFit(model, fit(DATA, y="y", model=model)._result) for model in models]
    table, _, remarks = model_tables(fits)
    return {row[0]: row[1:] for row in table.rows}, " ".join(remarks)


def test_beside_gamma_a_linear_model_counts_sigma():
    rows, remarks = criteria("linear", "gamma")
    likelihood = smf.ols("y ~ x", DATA).fit().llf
    assert rows["AIC"][0].value == approx(2 * 3 - 2 * likelihood)
    assert rows["BIC"][0].value == approx(np.log(30) * 3 - 2 * likelihood)
    assert rows["AIC"][1].value == approx(fit(DATA, y="y", model="gamma").statistics["aic"])
    assert "count an estimated σ" in remarks


def test_a_density_is_not_compared_with_a_probability():
    assert criteria("linear", "poisson")[0]["AIC"][0] == "not comparable"
