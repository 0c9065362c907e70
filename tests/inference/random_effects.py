"""Generated data and models on which effects are compared with R."""

import numpy as np

RIGHT_SIDES = [
    "x + z + g + h",
    "x * g + h + z",
    "g * h + x + z",
    "x * g * h + z",
    "x * g + I(x^2) + log(z) * h",
    "spline(x, 3) * h + g + z",
    "x * z + x * g + g * h",
]
KINDS = {
    "linear": {},
    "weighted": {"weights": "w"},
    "robust": {"robust": True},
    "log": {},
    "logistic": {"model": "logistic"},
    "poisson": {"model": "poisson", "exposure": "w"},
    "gamma": {"model": "gamma"},
    "empty cell": {},
    "sqrt": {},
}


def random_model(seed):
    """The data, and the options that fit it and ask for every estimate."""
    random = np.random.default_rng(seed)
    kind, right = list(KINDS)[seed % len(KINDS)], RIGHT_SIDES[seed % len(RIGHT_SIDES)]
    rows = int(random.integers(250, 400))
    g = random.choice(list("abcd")[: random.integers(3, 5)], rows)
    h = random.choice(list("pq"), rows, p=[0.4, 0.6])
    if kind == "empty cell":
        h[g == "b"] = "p"
    x, z, w = random.normal(5, 2, rows), random.uniform(1, 9, rows), random.uniform(1, 3, rows)
    signal = 0.15 * (x - 5) * (1 + (g == "b")) + 0.4 * (g == "c") - 0.3 * (h == "q") + z / 20
    y = np.exp(signal + random.normal(0, 0.5, rows))
    if kind == "logistic":
        y = 1.0 * (signal > random.logistic(size=rows))
    elif kind == "poisson":
        y = random.poisson(w * np.exp(signal))
    target = f"{kind}(y)" if kind in ("log", "sqrt") else "y"
    asked = {"effects": True, "means": ["g", "h"][: 1 + seed % 2], "slopes": ["x", "g"]}
    options = {"formula": f"{target} ~ {right}", **KINDS[kind], **asked}
    return {"x": x, "z": z, "w": w, "g": g, "h": h, "y": y}, options
