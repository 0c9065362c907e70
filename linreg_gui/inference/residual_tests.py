"""Tests on the residuals of least squares: Breusch–Pagan, Durbin–Watson and Shapiro–Wilk."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core import passes
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.models.fitted_model import FittedModel

MAX_SHAPIRO_ROWS = 5000
MAX_EXACT_ROWS = 99
"""Up to this many rows the Durbin–Watson p-value is exact, as in R's `lmtest::dwtest`."""


class Check(NamedTuple):
    """A test of one assumption. A small p-value is evidence against the assumption."""

    name: str
    statistic: float
    p_value: float
    df: float = np.nan
    term: str | None = None  # the predictor that it is about, if any


class Working(NamedTuple):
    """A fit as weighted least squares at its optimum. Each array is (rows,)."""

    h: Floats
    roots: Floats  # the square roots of the working weights
    residuals: Floats  # Pearson residuals


@cache_last
@np.errstate(all="ignore")
def working(problem: FittedModel) -> Working:
    """The working weights' square roots and the Pearson residuals, at the optimum."""
    design, family = problem.design, problem.family
    h = problem.best_predictor
    if family.gaussian:
        roots = design.all_weights if design.weights is None else np.sqrt(design.weights)
        residuals = design.per_row(lambda rows: roots[rows] * (design.y[rows] - h[rows]))
        return Working(h, roots, residuals)
    scales = np.sqrt(design.all_weights / np.maximum(family.variance(h), 1e-300))
    return Working(h, scales * family.link.derivative(h), scales * (design.y - family.mean(h)))


def _whitened(problem: FittedModel, rows: slice | Ints) -> Floats:
    """The terms as (size, rows), transformed so that they are orthonormal once weighted."""
    return problem.information_root.T @ problem.gradients(problem.design.part(rows))


@cache_last
def breusch_pagan(problem: FittedModel) -> Check | None:
    """Koenker's studentised test: rows × the R² of the squared residuals on the model's terms."""
    from scipy import special

    design, residuals = problem.design, working(problem).residuals
    mean = residuals @ residuals / len(design)

    def squares(rows: slice) -> Floats:
        return residuals[rows] ** 2 / mean - 1

    if problem.has_intercept and design.weights is None:
        parts = passes.over_blocks(
            lambda rows: design.block(rows).gradient(squares(rows))[problem.kept],
            len(design),
            design.width,
        )
        projected, df = sum(parts) @ problem.information_root, problem.size - 1
    else:
        scale = float(design.all_weights.mean() * len(design)) ** 0.5

        def part(rows: slice) -> Floats:
            y = squares(rows)
            return passes.cross_products(
                np.vstack((np.ones(len(y)), scale * _whitened(problem, rows), y))
            )

        gram = np.asarray(sum(design.over_blocks(part)))
        values, vectors = np.linalg.eigh(gram[:-1, :-1])
        kept = values > 1e-12 * values[-1]  # the terms may already span the constant
        projected, df = gram[-1, :-1] @ vectors[:, kept] / np.sqrt(values[kept]), kept.sum() - 1
    total = sum(design.over_blocks(lambda rows: float((squares(rows) ** 2).sum())))
    if df < 1 or not total > 1e-20 * len(design):
        return None
    statistic = len(design) * float(projected @ projected) / total
    return Check("breusch_pagan", statistic, float(special.chdtrc(df, statistic)), float(df))


def durbin_watson_statistic(problem: FittedModel) -> float:
    residuals = working(problem).residuals

    def part(rows: slice) -> float:
        return float((np.diff(residuals[rows.start : rows.stop + 1]) ** 2).sum())

    return float(sum(problem.design.over_blocks(part)) / (residuals @ residuals))


@cache_last
def durbin_watson(problem: FittedModel) -> Check:
    """The Durbin–Watson test against positive autocorrelation, with the rows in file order."""
    statistic = durbin_watson_statistic(problem)
    p_value = _exact_p_value if len(problem.design) <= MAX_EXACT_ROWS else _normal_p_value
    return Check("durbin_watson", statistic, p_value(problem, statistic))


def _exact_p_value(problem: FittedModel, statistic: float) -> float:
    """The exact Durbin–Watson p-value, P(Σ (λ − d) z² < 0).

    It inverts the moment generating function along a line through the saddle point.
    """
    terms = _whitened(problem, slice(None)) * working(problem).roots
    steps = np.diff(np.linalg.svd(terms)[2][len(terms) :])  # of a basis of the residuals
    shifted = np.linalg.eigvalsh(steps @ steps.T) - statistic
    if shifted[0] > -1e-12:
        return 0.0

    def log_integrand(s: np.ndarray) -> np.ndarray:
        return -np.log(1 - 2 * np.outer(s, shifted)).sum(axis=1) / 2 - np.log(-s)

    places = np.linspace(0.002, 0.998, 200) / (2 * shifted[0])
    saddle, step = places[log_integrand(places).argmin()], 0.02
    heights = -saddle * np.exp(np.arange(-35, 35, step))
    integral = np.exp(log_integrand(saddle + 1j * heights)).real @ heights * step / np.pi
    return float(np.clip(integral, 0, 1))


def _normal_p_value(problem: FittedModel, statistic: float) -> float:
    """The normal approximation with the exact mean and variance (Durbin and Watson, 1971)."""
    from scipy import special

    count, roots = len(problem.design), working(problem).roots

    def part(rows: slice) -> tuple[Floats, float]:
        padded = np.arange(rows.start - 1, min(rows.stop, count) + 1).clip(0, count - 1)
        steps = np.diff(_whitened(problem, padded) * roots[padded])
        return steps[:, 1:] @ steps[:, 1:].T, float((np.diff(steps) ** 2).sum())

    products, curvature = np.zeros((problem.size, problem.size)), 0.0
    for block_products, block_curvature in problem.design.over_blocks(part):
        products, curvature = products + block_products, curvature + block_curvature
    df, first = count - problem.size, 2 * (count - 1) - products.trace()
    second = 2 * (3 * count - 4) - 2 * curvature + (products**2).sum()
    variance = 2 * (second - first**2 / df) / (df * (df + 2))
    return float(special.ndtr((statistic - first / df) / variance**0.5))


@cache_last
def shapiro_wilk(problem: FittedModel) -> Check | None:
    """The Shapiro–Wilk test of normal residuals, by Royston's (1992) approximations.

    scipy.stats has it too, but is slow to import, and the notes of every small fit run this test.
    """
    from scipy import special

    if not 4 <= (count := len(problem.design)) <= MAX_SHAPIRO_ROWS:
        return None
    x = np.sort(working(problem).residuals)
    scores = special.ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25))
    corrections = (
        (-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0),
        (-2.706056, 4.434685, -2.071190, -0.147981, 0.221157, 0),
    )[-2 if count > 5 else -1 :]
    ends = scores[-len(corrections) :] / np.linalg.norm(scores)
    ends += [np.polyval(each, count**-0.5) for each in corrections]
    middle = scores[len(ends) : -len(ends)]
    middle = middle * ((1 - 2 * ends @ ends) / (middle @ middle)) ** 0.5
    statistic = min(float(np.corrcoef(np.r_[-ends[::-1], middle, ends], x)[0, 1] ** 2), 1 - 1e-16)
    y = np.log1p(-statistic)
    if count > 11:
        mean = np.polyval((0.0038915, -0.083751, -0.31082, -1.5861), np.log(count))
        log_sd = np.polyval((0.0030302, -0.082676, -0.4803), np.log(count))
    else:
        y = -np.log(0.459 * count - 2.273 - y)
        mean = np.polyval((-0.0006714, 0.025054, -0.39978, 0.544), count)
        log_sd = np.polyval((-0.0020322, 0.062767, -0.77857, 1.3822), count)
    return Check("shapiro_wilk", statistic, float(special.ndtr((mean - y) / np.exp(log_sd))))
