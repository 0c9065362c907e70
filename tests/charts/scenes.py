"""Scenes of the generated samples, and the same fits by statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

from linreg_gui.charts.scene import Scene
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.playback import finish, forward
from tests.samples import sample


def scene_of(data, steps=None, view=None, answer=False, **options):
    """After so many steps of gradient descent, or at the exact fit."""
    study = open_source(data, {"solver": "exact" if steps is None else "gradient", **options})
    study = finish(study) if steps is None else forward(study, steps) if steps else study
    return Scene(study, replace(study.view, **(view or {})), answer=answer)


def linear(x="a b", steps=None, view=None, answer=False, **options):
    return scene_of(sample(), steps, view, answer, y="y", x=x.split(), **options)


def logistic(x="a b", steps=None, view=None, answer=False, **options):
    data = sample("logistic")
    return scene_of(data, steps, view, answer, y="y", x=x.split(), model="logistic", **options)


def ols(formula, weighted=False):
    data = pd.DataFrame(sample())
    return (
        smf.wls(formula, data, weights=data.w).fit() if weighted else smf.ols(formula, data).fit()
    )


def counts():
    """Poisson counts over unequal spans of time."""
    data = sample()
    rate = np.exp(0.04 * data["a"] - 1 + 0.5 * (data["group"] == "south"))
    return data | {"y": np.random.default_rng(1).poisson(rate * data["w"])}


def three_classes():
    data = sample()
    return data | {"y": np.array(["low", "mid", "top"])[np.digitize(data["y"], [0, 1.2])]}


def binomial(formula):
    data = pd.DataFrame(sample("logistic"))
    return smf.glm(formula, data, family=sm.families.Binomial()).fit(tol=1e-13)


def vertices(line):
    """The finite x and y of a line."""
    known = np.isfinite(line.x) & np.isfinite(line.y)
    assert known.any()
    return line.x[known], line.y[known]


def legend(figure):
    return " | ".join(key.text for key in figure.keys)
