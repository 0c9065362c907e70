"""Fits of randomly drawn shapes beside the fastest peer that agrees, with the worst ratios first.

Each draw has its own seed, so `shapes 17 42` repeats two of them. Our time includes the standard
errors, which the peers do not give. Needs the `bench` extra.
"""

import argparse
import gc
import math
import time
import warnings
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd
from glum import GeneralizedLinearRegressor, NegativeBinomialDistribution
from scipy import signal, sparse
from sklearn import linear_model
from sklearn.base import clone

from benchmarks import common
from benchmarks.penalised import validating_peer
from linreg_gui import fit
from linreg_gui.data import limits
from linreg_gui.design.folds import assign_folds
from linreg_gui.inference.penalty_path import penalty_path

MODELS = ("linear",) * 3 + ("logistic",) * 2 + ("poisson", "gamma", "negative-binomial", "softmax")
CLASSES = 3
AGREEMENT = 1e-6
"""The largest root-mean-square difference between our linear predictor and a peer's."""


@dataclass(frozen=True)
class Shape:
    seed: int
    model: str
    penalty: str  # "", "ridge" or "lasso"
    auto: bool  # whether cross-validation chooses λ
    rows: int
    numbers: int
    levels: int  # of one category, or 0
    correlation: float  # of neighbouring columns

    @property
    def outputs(self):
        return CLASSES if self.model == "softmax" else 1

    def fits_within(self, cells):
        """Whether the model is determined, and within that size and the product's limits."""
        size = (1 + self.numbers + self.levels) * self.outputs
        if self.rows * (self.numbers + 2) * self.outputs > cells or self.rows < 10 * self.levels:
            return False
        if self.penalty:
            dense = size <= limits.MAX_DENSE_TERMS
            return dense or self.rows * size * self.outputs <= min(cells, limits.MAX_WIDE_CELLS)
        return size <= limits.MAX_DENSE_TERMS and self.rows >= 10 * size

    def __str__(self):
        penalty = self.penalty and f", {self.penalty}{' `auto`' * self.auto}"
        levels = f" and {self.levels:,} levels" * bool(self.levels)
        size = f"{self.rows:,} × {self.numbers:,}{levels}"
        return f"{self.model}{penalty}, {size}, ρ = {self.correlation:g}"


def draw(seed, cells):
    random = np.random.default_rng(seed)

    def log_uniform(low, high):
        return round(math.exp(random.uniform(math.log(low), math.log(high))))

    model = str(random.choice(MODELS))
    penalty = str(random.choice(["", "", "ridge", "lasso" if model != "softmax" else "ridge"]))
    while True:
        levels = log_uniform(2, 1900) if random.random() < 0.35 else 0
        auto = model == "linear" and bool(penalty) and not levels and random.random() < 0.5
        size = log_uniform(30, 10**6), log_uniform(1, 10_000), levels
        correlation = float(random.choice([0, 0.5, 0.9, 0.99, 0.9999]))
        if (shape := Shape(seed, model, penalty, auto, *size, correlation)).fits_within(cells):
            return shape


def generated(shape):
    """Standardised autoregressive columns, the codes of levels of unequal sizes, and a target."""
    random, rows, rho = np.random.default_rng([shape.seed, 1]), shape.rows, shape.correlation
    noise = random.normal(size=(rows, shape.numbers))
    noise[:, 1:] *= (1 - rho**2) ** 0.5
    x = signal.lfilter([1], [1, -rho], noise)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    h = x[:, :20] @ random.normal(size=(min(shape.numbers, 20), shape.outputs))
    h *= 0.7 / h.std(axis=0)
    # The first rows give each level every class and a count, so that no estimate is infinite.
    first = np.arange(CLASSES * shape.levels)
    shares = random.lognormal(size=max(shape.levels, 1))
    codes = random.choice(len(shares), rows, p=shares / shares.sum())
    codes[first] = first // CLASSES
    h += random.normal(0, 0.4, (len(shares), shape.outputs))[codes]
    mean = np.exp(h[:, 0])
    y = {
        "linear": lambda: h[:, 0] + random.normal(size=rows),
        "logistic": lambda: h[:, 0] > random.logistic(size=rows),
        "poisson": lambda: random.poisson(mean),
        "gamma": lambda: random.gamma(3, mean / 3),
        "negative-binomial": lambda: random.poisson(random.gamma(2, mean)),
        "softmax": lambda: (h + random.gumbel(size=h.shape)).argmax(axis=1),
    }[shape.model]().astype(float)
    if shape.model not in ("linear", "gamma"):
        y[first] = first % (2 if shape.model == "logistic" else CLASSES)
    return x, codes, y


def peers(shape, strength, theta):
    """Yield each peer's name and its estimator for a tolerance. Ours sum the loss; some average."""
    model, lasso, mean = shape.model, shape.penalty == "lasso", strength / shape.rows
    terms = shape.numbers + shape.levels
    long = terms * shape.outputs < min(shape.rows, limits.MAX_DENSE_TERMS)
    solvers = ("newton-cholesky", "lbfgs") if long else ("lbfgs",)
    patient = {"max_iter": 1000}
    if model == "linear" and lasso:
        yield "Lasso", partial(linear_model.Lasso, mean, precompute=long and not shape.levels)
    elif model == "linear":
        yield "Ridge", partial(linear_model.Ridge, strength)
    elif model in ("logistic", "softmax") and not lasso:
        inverse = 1 / strength if strength else np.inf
        for solver in solvers:
            estimator = partial(linear_model.LogisticRegression, C=inverse, solver=solver)
            yield f"scikit-learn, {solver}", partial(estimator, **patient)
    elif model in ("poisson", "gamma") and not lasso:
        kind = linear_model.GammaRegressor if model == "gamma" else linear_model.PoissonRegressor
        for solver in solvers:
            yield f"scikit-learn, {solver}", partial(kind, alpha=mean, solver=solver, **patient)
    families = {"linear": "normal", "logistic": "binomial"}
    family = NegativeBinomialDistribution(1 / theta) if theta else families.get(model, model)
    if model != "softmax" and (long or lasso or model == "negative-binomial"):

        def glum(tol):
            return GeneralizedLinearRegressor(
                family="poisson" if family == "negative-binomial" else family,  # θ is infinite
                alpha=mean,
                l1_ratio=float(lasso),
                gradient_tol=tol,
                drop_first=not strength,
            )

        yield "glum", glum


def centred(scores):
    """Softmax scores, as (rows, classes), less their arbitrary constant."""
    return scores - scores.mean(axis=1, keepdims=True)


def our_predictor(shape, result):
    h = result.problem.predictor_on(result.problem.design, result.scaled)
    return h if shape.outputs == 1 else centred(np.pad(h, ((CLASSES - len(h), 0), (0, 0))).T)


def their_predictor(shape, estimator, x):
    if isinstance(estimator, GeneralizedLinearRegressor):
        return estimator.linear_predictor(x)
    h = x @ estimator.coef_.T + estimator.intercept_
    return np.ravel(h) if shape.outputs == 1 else centred(h)


class Outcome(NamedTuple):
    shape: Shape
    ours: float
    whole: float
    peer: str
    theirs: float
    difference: float

    @property
    def ratio(self):
        return self.theirs / self.ours


def our_fit(shape, frame):
    """The fit, with its coefficient table read. A fixed λ is √rows."""
    options = {"y": "y", "x": [*frame.columns.drop("y")], "model": shape.model}
    if shape.penalty:
        options[shape.penalty] = "auto" if shape.auto else shape.rows**0.5
        options |= {"ridge_scale": "raw"} if shape.levels else {}
    result = fit(frame, **options)
    return result.coefficients and result


def as_frame(shape, x, codes, y):
    frame = pd.DataFrame(common.as_columns(x, y))
    if shape.levels:
        frame["g"] = pd.Categorical.from_codes(codes, [f"g{n:04}" for n in range(shape.levels)])
    return frame


def measure(shape, whole):
    x, codes, y = generated(shape)
    frame, encoded, table = as_frame(shape, x, codes, y), x, x
    if shape.levels:
        places = np.array([np.arange(len(y)), codes], np.int32)  # Lasso refuses 64-bit indices
        dummies = sparse.csr_array((np.ones(len(y)), tuple(places)))
        encoded = sparse.csr_matrix(sparse.hstack((x, dummies[:, 0 if shape.penalty else 1 :])))
        table = frame.drop(columns="y")
    ours, strength = partial(our_fit, shape, frame), shape.rows**0.5 * bool(shape.penalty)
    result = ours()
    h, found = our_predictor(shape, result), []
    if shape.auto:
        path = penalty_path(result.problem, shape.penalty, None, 0)
        strength = path.suggestion
    theta = getattr(result.problem.family, "theta", None)
    for name, make in peers(shape, strength, theta if theta != math.inf else None):
        data = table if name == "glum" else encoded
        for tol in (1e-4, 1e-6, 1e-8, 1e-10):
            spent = common.seconds(partial((estimator := make(tol=tol)).fit, data, y))
            difference = np.sqrt(np.mean((their_predictor(shape, estimator, data) - h) ** 2))
            if difference < AGREEMENT or any(not far and t < spent for far, t, *_ in found):
                break
        found.append((difference >= AGREEMENT, spent, difference, name, estimator, data))
    _, _, difference, name, estimator, data = min(found, key=lambda each: each[:2])
    if shape.auto:
        folds = assign_folds(result.problem.design)
        estimator, data = validating_peer("linear", shape.penalty, path.strengths, folds), x
        name = type(estimator).__name__
    works = ours, lambda: clone(estimator).fit(data, y)
    mine, theirs = common.medians(*works, rounds=1)
    if mine > max(theirs, 0.1) and mine < 2:  # a single turn may have been unlucky
        mine, theirs = common.medians(*works, rounds=3)
    everything = common.seconds(lambda: ours().to_dict()) if whole else math.nan
    return Outcome(shape, mine, everything, name, theirs, difference)


def report(outcomes):
    common.table("seed", "work", "ours", "whole result", "peer", "its time", "ratio", "difference")
    # A peer that stops short of the optimum shows in the last column.
    for each in sorted(outcomes, key=lambda each: (each.ours < 0.1, each.ratio)):
        common.line(
            str(each.shape.seed),
            str(each.shape),
            common.duration(each.ours),
            "" if math.isnan(each.whole) else common.duration(each.whole),
            each.peer,
            common.duration(each.theirs),
            f"{each.ratio:.2f}x",
            f"{each.difference:.0e}{' (no peer agrees)' * bool(each.difference >= AGREEMENT)}",
        )
    slow = [each for each in outcomes if each.ours > 0.1]
    print(
        f"\nOf {len(outcomes)} draws, the first {len(slow)} take over 100 ms, and "
        f"{sum(each.ratio < 1 for each in slow)} of those are slower than their peer."
    )


def main(arguments):
    parser = argparse.ArgumentParser("python -m benchmarks shapes", description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, help="the draws to repeat")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first draw")
    parser.add_argument("--cells", type=float, default=1e7, help="the cap on rows × columns")
    parser.add_argument("--seconds", type=float, default=280, help="no draw starts after this")
    parser.add_argument("--whole", action="store_true", help="also time the whole result")
    parser.add_argument("--penalty", choices=("none", "ridge", "lasso"), help="skip other draws")
    asked = parser.parse_args(arguments)
    warnings.simplefilter("ignore")  # the peers' own
    gc.freeze()  # the peers' modules would make each collection slow
    outcomes, deadline = [], time.monotonic() + asked.seconds
    for seed in asked.seeds or count(asked.first):
        if time.monotonic() > deadline:
            break
        shape = draw(seed, asked.cells)
        if asked.penalty in (None, shape.penalty or "none"):
            outcomes.append(measure(shape, asked.whole))
    report(outcomes)
