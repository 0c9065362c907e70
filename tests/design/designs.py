"""Generated data with every kind of column, and designs on it."""

import numpy as np

from linreg_gui.data.read import read
from linreg_gui.design.formula import Formula
from linreg_gui.design.formula_parser import parse_formula
from linreg_gui.design.prepare import prepare
from linreg_gui.design.roles import ROLES


def mixed(rows=300, seed=0):
    random = np.random.default_rng(seed)
    data = {
        "a": random.uniform(5, 9, rows),
        "b": random.normal(3, 1, rows),
        "c": random.normal(size=rows),
        "g": random.choice(["p", "q", "r"], rows),
        "h": random.choice(["u", "v"], rows),
        "k": random.integers(1, 4, rows) * 10.0,
        "w": random.uniform(0.5, 2, rows),
    }
    signal = 0.2 * data["a"] - 0.3 * data["b"] * (data["g"] == "q") + 0.3 * data["c"]
    return data | {"y": signal + random.normal(size=rows)}


def formula_of(table, text, **options):
    roles = {name: options.pop(name) for name in ROLES if options.get(name)}
    options = {name: value for name, value in options.items() if name not in ROLES}
    return parse_formula(table, text, Formula("", (), roles=roles, **options))


def design_of(data, text, **options):
    table = read(data)
    return prepare(table, formula_of(table, text, **options))
