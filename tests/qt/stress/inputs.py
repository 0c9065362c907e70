"""The data, settings and texts that the monkey chooses from."""

import numpy as np
import pandas as pd

from linreg_gui.models.curve.gallery import CURVES
from tests.samples import HOUSES, sample

NUMBERS = "|0|1|2|0.2|0.5|0,01|1e-9|1e9|1e100|1e300|1e-300|-3|nan|x|40|auto|15 90"
EXPRESSIONS = (
    "y ~ a * group|log(w) ~ poly(a, 3)|y ~ .|y ~ 1|y ~ (|y ~ p * exp(-k * w)|y ~ spline(w, 3)|"
    "a > 50|a < 0|group == 'north'|y / w|log(w)|scale(a)|lag(y)|cut(w, 1, 3)|1/y^2|2 * a|"
    "half = log(2) / k|Vmax / Km|$x^2$ <b>"
)
GENES = 30
"""The number of predictors in a file that has fewer rows than that."""
SENSIBLE = {
    "ridge": [0, 1, "auto"],
    "lasso": [0, 1, "auto"],
    "holdout": [None, 0.3],
    "folds": [None, 5],
    "degree": [1, 2, 16],
    "curve": list(CURVES),
    "by": [None, "group"],
    "share": [(), ("Km",)],
    "bounds": [{}, {"Km": (0, 2)}],
    "newey_west": [None, "auto"],
}
ANALYSES = (
    ("mixed", {"formula": "y ~ a * group + w"}),
    ("mixed", {"model": "poisson", "y": "count", "x": ["w", "group"], "fill_median": True}),
    ("mixed", {"model": "negative-binomial", "formula": "count ~ w + group", "cluster": "group"}),
    ("mixed", {"model": "gamma", "formula": "w ~ spline(a, 3) + b"}),
    ("mixed", {"model": "logistic", "formula": "yes ~ w * group", "holdout": 0.3}),
    ("mixed", {"model": "softmax", "y": "group", "x": ["w", "y"]}),
    ("mixed", {"model": "huber", "formula": "y ~ w + group", "against": "y ~ w"}),
    ("mixed", {"model": "local", "y": "y", "x": ["w"]}),
    ("mixed", {"formula": "log(w) ~ a * group", "means": ["group"], "slopes": ["a", "group"]}),
    ("genes", {"y": "y", "x": [f"g{index}" for index in range(GENES)], "lasso": 0.5}),
    ("assay", {"model": "curve", "curve": "4pl", "derive": {"span": "top - bottom"}}),
    ("assay", {"model": "curve", "curve": "michaelis-menten", "by": "group"}),
    ("spectrum", {"model": "curve", "curve": "gaussian-peaks", "peaks": 2, "sigma": "sd"}),
)
"""Files that are opened with settings, as chance alone would seldom reach these."""
CELLS = ("7", "1\t2\n3\t4", "p\tq\n1\t2\n2\t5\n3\t5\n", "north", "\t\n", "1\n" * 300)


def frames():
    mixed = pd.DataFrame(sample(rows=60)).assign(
        day=pd.date_range("2024-01-13", periods=60),
        twin=lambda d: 2 * d.a,
        one=1,
        count=lambda d: np.round(np.exp(d.y / 2)),
        yes=lambda d: d.y > 0,
    )
    mixed.loc[3, "a"] = mixed.loc[5, "group"] = mixed.loc[7, "y"] = np.nan
    doses = np.repeat([0, 1, 2, 4, 8, 16], 4)
    rates = 9 * doses / (3 + doses) + np.sin(np.arange(24)) / 5
    waves = np.linspace(0, 10, 50)
    peaks = np.exp(-((waves - 3) ** 2)) + 2 * np.exp(-((waves - 7) ** 2))
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(12, GENES))).add_prefix("g")
    return {
        "houses": pd.DataFrame(HOUSES),
        "mixed": mixed,
        "classes": pd.DataFrame(sample("logistic", 4000)),
        "assay": pd.DataFrame({"w": doses, "group": ["north", "south"] * 12, "y": rates}),
        "wide": pd.DataFrame(rates.reshape(6, 4), columns=["A1", "A2", "B1", "B2"]).assign(
            w=doses[::4]
        ),
        "spectrum": pd.DataFrame({"w": waves, "sd": 0.1, "y": peaks + np.sin(9 * waves) / 20}),
        "genes": genes.assign(y=genes.g0 - genes.g1),
        "tiny": pd.DataFrame({"面积": [1e15, 2e15, 3e15], "<b>y</b>": [0, 0, 1]}),
        "words": pd.DataFrame({"a": ["p", "q"]}),
    }
