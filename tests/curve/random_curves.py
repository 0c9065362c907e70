"""Seeded problems in the shapes of the gallery, in any units, with their true loss."""

import numpy as np

# For each shape: its equation as someone would type it, whether x may be offset, and the truth
# as a function of u, which runs from 0 to 1, and of a source of numbers between two bounds.
SHAPES = {
    "exponential-growth": ("a*exp(k*x)", True, lambda u, n: np.exp(n(0.5, 5) * u)),
    "exponential-decay": (
        "c + a*exp(-k*x)",
        True,
        lambda u, n: n(-1, 2) + np.exp(-n(1, 6) * u),
    ),
    "two-exponentials": (
        "a*exp(-k*x) + b*exp(-m*x)",
        False,
        lambda u, n: np.exp(-n(0.5, 3) * u) + n(0.5, 3) * np.exp(-n(8, 30) * u),
    ),
    "power": ("a*x^b", False, lambda u, n: u ** n(-1.5, 3)),
    "michaelis-menten": ("V*x/(K + x)", False, lambda u, n: u / (10 ** n(-2, 0) + u)),
    "hill": (
        "V*x^h/(K^h + x^h)",
        False,
        lambda u, n: 1 / (1 + (10 ** n(-1.5, -0.2) / u) ** n(0.6, 5)),
    ),
    "4pl": (
        "d + (a - d)/(1 + (x/c)^b)",
        False,
        lambda u, n: n(0, 2) + np.sign(n(-1, 1)) / (1 + (u / 10 ** n(-1.5, -0.2)) ** n(0.6, 5)),
    ),
    "logistic-growth": (
        "L/(1 + exp(-k*(x - m)))",
        True,
        lambda u, n: 1 / (1 + np.exp(-n(4, 40) * (u - n(0.15, 0.9)))),
    ),
    "gaussian-peak": (
        "c + a*exp(-(x - m)^2/(2*s^2))",
        True,
        lambda u, n: n(-1, 1) + np.exp(-(((u - n(0.1, 0.9)) / 10 ** n(-1.7, -0.6)) ** 2) / 2),
    ),
    "sine": (
        "c + a*sin(w*x + p)",
        True,
        lambda u, n: n(-2, 2) + np.sin(2 * np.pi * n(0.7, len(u) / 5) * u + n(0, 7)),
    ),
}


def random_problem(seed):
    """The shape's name, its typed equation, the data, and the sum of squares of the truth."""
    random = np.random.default_rng(seed)
    name = list(SHAPES)[seed % len(SHAPES)]
    equation, may_shift, truth = SHAPES[name]
    rows = int(10 ** random.uniform(1.2, 2.7))
    spacings = [np.linspace(0.01, 1, rows), random.uniform(0.01, 1, rows)]
    if not may_shift:
        spacings.append(np.geomspace(0.002, 1, rows))
    u = spacings[random.integers(len(spacings))]
    clean = truth(u, random.uniform)
    noise = random.normal(0, np.ptp(clean) * 10 ** random.uniform(-3, -1), rows)
    x = 1990 + 30 * u if may_shift and random.random() < 0.5 else u
    x_unit, y_unit = 10 ** random.uniform(-9, 9, 2)
    data = {"x": x * x_unit, "y": (clean + noise) * y_unit}
    return name, equation, data, float(noise @ noise) * y_unit**2
