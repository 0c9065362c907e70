"""Seeded problems in the shapes of the gallery, in any units, with their true loss."""

import numpy as np
from scipy import optimize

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


WAVES = (
    "c + a*sin(w*x + p)",
    "c + a*cos(2*pi*(x - x0)/T)",
    "c + b*x + a*sin(2*pi*f*x) + d*cos(2*pi*f*x)",
    "c + a*exp(-k*x)*sin(2*pi*x/T + p)",
)


def _finished(random, u, truth, start, noise):
    """Add noise, and choose units. Also returns the minimum that scipy reaches from the truth."""
    y = truth(u, *start) + random.normal(0, noise, len(u))
    best = optimize.least_squares(lambda at: truth(u, *at) - y, start, x_scale="jac", method="lm")
    x_unit, y_unit = 10 ** random.uniform(-6, 6, 2)
    return {"x": u * x_unit, "y": y * y_unit}, 2 * best.cost * y_unit**2


def random_wave(seed):
    """An unevenly sampled sine, with a period from 0.3 to 6 times the mean spacing.

    Returns the options that fit it, the data, and the sum of squares of the best minimum known.
    """
    random, kind = np.random.default_rng(seed), seed % len(WAVES)
    rows = int(10 ** random.uniform(1.35, 2.3))
    u = np.sort(random.uniform(0, 1, rows))
    frequency = 2 * np.pi * rows / np.exp(random.uniform(np.log(0.3), np.log(6)))
    start = [random.uniform(-2, 2), 1, frequency, random.uniform(0, 7)]
    start += {2: [random.uniform(-4, 4)], 3: [random.uniform(0.5, 3)]}.get(kind, [])

    def truth(u, c, a, w, p, extra=0):
        wave = a * np.sin(w * u + p)
        return c + (wave * np.exp(-extra * u) if kind == 3 else wave + extra * u)

    ready = {0: "sine", 3: "damped-sine"}.get(kind) if seed // len(WAVES) % 2 else None
    options = {"curve": ready} if ready else {"formula": f"y ~ {WAVES[kind]}"}
    return options, *_finished(random, u, truth, start, 10 ** random.uniform(-2, -0.8))


# The equation of peak {0} as someone would type it, and its shape in half widths from the centre.
PEAKS = (
    ("a{0}*exp(-(x - m{0})^2/(2*s{0}^2))", lambda z: 2.0 ** -(z**2)),
    ("a{0}/(1 + ((x - m{0})/s{0})^2)", lambda z: 1 / (1 + z**2)),
    ("a{0}/s{0}*exp(-0.5*((m{0} - x)/s{0})^2)", lambda z: 2.0 ** -(z**2)),
    ("a{0}*s{0}/pi/((x - m{0})^2 + s{0}^2)", lambda z: 1 / (1 + z**2)),
)


def random_spectrum(seed):
    """Up to eight peaks on a line or a decay. Some overlap, and some are a few rows wide.

    Returns the same as `random_wave`.
    """
    random = np.random.default_rng(seed)
    count, kind = 1 + seed % 8, seed // 8 % len(PEAKS)
    (typed, shape), decays = PEAKS[kind], random.random() < 0.3
    rows = int(10 ** random.uniform(2.3, 3.4))
    u = np.linspace(0, 1, rows)
    widest = np.exp(random.uniform(np.log(3 / rows), np.log(0.2 / (count + 1))))
    halves = widest * random.uniform(0.5, 1, count)
    while True:  # until neighbours are at least 0.8 of their mean full width apart
        centres = np.sort(random.uniform(0.08, 0.92, count))
        if (np.diff(centres) > 0.8 * (halves[1:] + halves[:-1])).all():
            break
    heights = random.uniform(0.2, 1, count) * random.choice([1, 1, 1, -1])
    baseline = random.uniform((0.5, 1), (2, 4)) if decays else random.uniform(-0.5, 0.5, 2)

    def truth(u, c, b, *peaks):
        a, m, s = np.reshape(peaks, (3, -1, 1))
        return (c * np.exp(-b * u) if decays else c + b * u) + (a * shape((u - m) / s)).sum(axis=0)

    terms = ["c*exp(-x/L)" if decays else "c + b*x", *map(typed.format, range(count))]
    options = {"formula": "y ~ " + " + ".join(terms)}
    if kind < 2 and not decays:
        options = {"curve": ("gaussian-peaks", "lorentzian-peaks")[kind], "peaks": count}
    start = np.r_[baseline, heights, centres, halves]
    return options, *_finished(random, u, truth, start, 10 ** random.uniform(-2.5, -1.4))
