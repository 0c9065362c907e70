"""Negative binomial regression, for counts with a variance of μ + μ²/θ."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import Fix
from linreg_gui.core.notes import Remark
from linreg_gui.core.passes import over_blocks
from linreg_gui.design.matrix import Design
from linreg_gui.models.families.family import Derivatives
from linreg_gui.models.families.poisson import Poisson
from linreg_gui.models.glm import GlmProblem
from linreg_gui.models.minimise import (
    Minimum,
    Newton,
    chord_steps,
    minimise,
    rough_minimum,
    subsample,
)
from linreg_gui.models.predictor import PredictorFunction
from linreg_gui.models.quasi_newton import quasi_newton
from linreg_gui.models.separation import Existence
from linreg_gui.models.statistic import Statistic
from linreg_gui.models.summed_loss import Evaluation, SummedLoss
from linreg_gui.optim.secant import secant_step

POISSON_SUFFICES = Remark(
    "The counts vary no more than a Poisson model implies, so θ is infinite and this is the "
    "Poisson fit. The Poisson model suffices.",
    (Fix("Fit a Poisson model", {"model": "poisson"}),),
)
MIN_OVERDISPERSION = 1e-6
"""If μ/θ is below this in every row, θ counts as infinite."""

LARGEST_START = 100
"""A warm start with a larger θ is not trusted, because the likelihood is too flat there."""


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """The family for a given θ. It is the Poisson family where θ is infinite or not yet known."""

    theta: float | None = None

    formula = r"(y + k) \log\left(1 + \frac{\mu}{k}\right) - y \log \mu"
    symbols = "Here $k$ is the shape parameter, which the results call θ."
    slope_formula = r"\frac{k \, (\mu - y)}{k + \mu}"
    curvature_formula = r"\frac{k \, (k + y) \, \mu}{(k + \mu)^2}"
    distribution = "negative binomial"
    density_formula = (
        r"\frac{\Gamma(y + k)}{\Gamma(k) \, y!} \, \frac{k^k \, \mu^y}{(k + \mu)^{k + y}}"
    )
    extra_parameters = 1
    starts_at_null = True
    error_label = "mean Poisson deviance"
    canonical = may_be_overdispersed = False

    @property
    def alpha(self) -> float:
        """The overdispersion parameter 1/θ."""
        return 1 / (self.theta or math.inf)

    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        if not (alpha := self.alpha):
            return super().derivatives(h, y)
        mean = np.exp(h)
        shrink, size = 1 / (1 + alpha * mean), 1 + alpha * y
        value = size / alpha * np.log1p(alpha * mean) - y * h
        return Derivatives(value, (mean - y) * shrink, mean * shrink * shrink * size)

    def slope(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        mean = np.exp(h)
        return (mean - y) / (1 + self.alpha * mean)

    def losses_with_slopes(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        if not self.alpha:
            return super().losses_with_slopes(h, y)
        linear, mean = y * h, np.exp(h, out=h)
        excess = self.alpha * mean
        losses = np.log1p(excess)
        losses *= y + 1 / self.alpha
        mean -= y
        mean /= np.add(excess, 1, out=excess)
        return np.subtract(losses, linear, out=losses)

    def saturated(self, y: Floats) -> Floats:
        return self.derivatives(np.log(np.maximum(y, 1e-300)), y).value

    def variance(self, h: Floats) -> Floats:
        mean = np.exp(h)
        return mean * (1 + self.alpha * mean)

    def information(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        return 1 / (np.exp(-h) + self.alpha)

    def likelihood_constant(self, design: Design) -> float:
        from scipy.special import gammaln

        constant = super().likelihood_constant(design)
        if not self.alpha:
            return constant
        y, theta = design.y, 1 / self.alpha
        return constant + design.total(
            lambda rows: gammaln(y[rows] + theta) - gammaln(theta) - y[rows] * math.log(theta)
        )

    def constant_fit(self, design: Design) -> Floats:
        """The null model's intercept. With an offset, it takes Newton steps from Poisson's."""
        h = super().constant_fit(design)
        if design.offset is None or not np.isfinite(h).all():
            return h
        for _ in range(100):
            _, slope, curvature = self.derivatives(h + design.offset, design.y)
            step = np.average(slope, weights=design.weights)
            step /= np.average(curvature, weights=design.weights)
            h -= np.clip(step, -1, 1)
            if abs(step) < 1e-10:
                break
        return h

    def row_errors(self, h: Floats, y: Floats) -> Floats:
        """The Poisson deviance, which does not depend on θ and so can compare different fits."""
        return Poisson().row_errors(h, y)


class _ShapeLikelihood:
    """The log-likelihood of some rows as a function of θ, at a given linear predictor h."""

    def __init__(self, rows: SummedLoss) -> None:
        self.rows, y = rows, rows.y
        if y.max() <= 4 * len(y) and ((places := y.astype(np.intp)) == y).all():
            frequencies = np.bincount(places, rows.weights)  # whole numbers need no sorting
            self._counts = np.flatnonzero(frequencies)
            self._frequencies = frequencies[self._counts]
        else:
            self._counts, places = np.unique(y, return_inverse=True)
            self._frequencies = np.bincount(places, rows.weights)

    def predictor(self, b: Floats) -> Floats:
        h = self.rows.products(b)
        return h if self.rows.offset is None else h + self.rows.offset

    def _sums(self, h: Floats, work: Callable[[Floats, Floats], tuple[Floats, ...]]) -> Floats:
        """The weighted sums of each array that `work` makes from the means and y."""

        def part(some: slice) -> list[float]:
            arrays = work(np.exp(h[some]), self.rows.y[some])
            return [self.rows.weighted(each, some).sum() for each in arrays]

        return np.sum([*over_blocks(part, len(h), 6)], axis=0)

    def moment_estimate(self, h: Floats) -> float:
        """log θ by the method of moments. It is infinite if the score for 1/θ at 0 is negative."""
        excess, squares = self._sums(h, lambda mean, y: ((y - mean) ** 2 - y, mean**2))
        return math.log(squares / excess) if excess > 0 and squares > 0 else math.inf

    def step(self, h: Floats, theta: float) -> float:
        """Newton's step in log θ, which is at most 1."""
        from scipy.special import digamma, polygamma

        def work(mean: Floats, y: Floats) -> tuple[Floats, Floats]:
            share, ratio = 1 / (theta + mean), mean / theta
            residual = (mean - y) * share
            return residual - np.log1p(ratio), (ratio - residual) * share

        score, second = self._sums(h, work)
        score += self._frequencies @ (digamma(self._counts + theta) - digamma(theta))
        second += self._frequencies @ (polygamma(1, self._counts + theta) - polygamma(1, theta))
        return float(score / max(-theta * second - score, abs(score), 1e-300))

    def evaluate(self, point: Floats) -> Evaluation:
        """The negative log-likelihood less a constant, and its gradient, at b followed by log θ."""
        from scipy.special import gammaln

        theta, h = float(np.exp(point[-1])), np.empty(len(self.rows))
        if not 1e-10 < theta < 1e10:
            return Evaluation(math.inf, np.zeros_like(point), np.zeros(0))
        rows = _at_shape(self.rows, point[-1])
        gradient = rows.gradient(point[:-1], h)

        def work(mean: Floats, y: Floats) -> tuple[Floats, Floats]:
            logs = np.log1p(mean / theta)
            return (y + theta) * logs, theta * logs - (y + theta) * mean / (theta + mean)

        loss, slope = self._sums(h, work)
        constants = gammaln(self._counts + theta) - gammaln(theta) - self._counts * point[-1]
        loss -= rows.weighted(rows.y * h).sum() + self._frequencies @ constants
        loss += np.sum((rows.penalty @ point[:-1]) ** 2) / 2
        return Evaluation(loss, np.append(gradient, slope - self.loss_slope(theta)), np.zeros(0))

    def loss_slope(self, theta: float) -> float:
        """The loss's derivative in log θ at the best θ, where it cancels that of the constant."""
        from scipy.special import digamma

        slopes = theta * (digamma(self._counts + theta) - digamma(theta)) - self._counts
        return float(self._frequencies @ slopes)


def _at_shape(rows: SummedLoss, log_theta: float) -> SummedLoss:
    """The same rows' loss with the shape θ set to exp(`log_theta`)."""
    return replace(rows, family=NegativeBinomial(math.exp(log_theta)))


def _quasi_newton_start(
    shape: _ShapeLikelihood, newton: Newton, b: Floats, root: Floats
) -> tuple[Floats, float] | None:
    """b and log θ near their optimum, by L-BFGS on both. `None` if θ may be infinite."""
    if (log_theta := shape.moment_estimate(shape.predictor(b))) == math.inf:
        return None
    root = np.pad(root, (0, 1))
    root[-1, -1] = 2 / newton.unit**0.5  # a row tells less about log θ than about its own h
    point, _ = quasi_newton(shape.evaluate, newton, np.append(b, log_theta), root)
    return (point[:-1], float(point[-1])) if point[-1] < math.log(LARGEST_START) else None


def _joint_minimum(
    shape: _ShapeLikelihood,
    newton: Newton,
    b: Floats,
    log_theta: float,
    *,
    finite: bool,
    tolerance: float = 1e-9,
    sample: SummedLoss | None = None,
) -> tuple[Minimum, float] | None:
    """The minimum in b and log θ, by the secant method on log θ. `None` if θ is infinite."""
    tried: list[tuple[float, float]] = []
    while log_theta < math.inf:
        rows = _at_shape(shape.rows, log_theta)
        best = minimise(
            rows, newton, b, finite=finite, sample=sample and _at_shape(sample, log_theta)
        )
        b, h = best.b, shape.predictor(best.b)
        if log_theta > max(float(h.max()), 0) - math.log(MIN_OVERDISPERSION):
            break
        tried.append((log_theta, shape.step(h, math.exp(log_theta))))
        following = secant_step(tried) if tried[-1][1] else log_theta
        if not abs(following - log_theta) > tolerance or len(tried) == 100:
            return best, log_theta
        if sample and abs(following - log_theta) < 1e-6:  # it would move b by about 1e-6 / √rows
            loss = best.at.loss + (following - log_theta) * shape.loss_slope(math.exp(log_theta))
            return best._replace(at=best.at._replace(loss=loss)), following
        log_theta = following
    return None


class NegativeBinomialProblem(GlmProblem):
    """Negative binomial regression. θ is by maximum likelihood, and fixed in runs and refits."""

    family: NegativeBinomial

    @np.errstate(all="ignore")
    def _minimum(self, near: PredictorFunction | None) -> Minimum:
        if self.family.theta is not None:
            return super()._minimum(near)
        shape, newton = _ShapeLikelihood(self._total), self._newton(self.factor.weight)
        if not (found := self._from_warm_start(shape, newton, self._start(near))):
            poisson = super()._minimum(near)
            if poisson.existence is Existence.COMPLETE_SEPARATION:
                return poisson
            log_theta = shape.moment_estimate(shape.predictor(poisson.b))
            finite = poisson.existence is Existence.FINITE
            if found := _joint_minimum(shape, newton, poisson.b, log_theta, finite=finite):
                found = found[0]._replace(existence=poisson.existence), found[1]
            else:
                found = poisson, math.inf
                self.notes = (*self.notes, POISSON_SUFFICES)
        self.family = NegativeBinomial(math.exp(found[1]))
        self._total = replace(self._total, family=self.family)
        return found[0]

    def _from_warm_start(
        self, shape: _ShapeLikelihood, newton: Newton, b: Floats
    ) -> tuple[Minimum, float] | None:
        """The minimum in b and log θ, after a cheap start. `None` for small data or failure."""
        if self._suits_quasi_newton(sample := subsample(self._total)):
            shape, sample = _ShapeLikelihood(self._held_total()), None
            start = _quasi_newton_start(shape, newton, b, self._inverse_gram_root())
        else:
            start = self._start_from_sample(shape, sample, newton, b) if sample else None
        if start is None:
            return None
        finite, tolerance = bool(self.options.penalties), 1e-9 if sample else 3e-8
        found = _joint_minimum(
            shape, newton, *start, finite=finite, tolerance=tolerance, sample=sample
        )
        return found if found and found[0].existence is Existence.FINITE else None

    def _start_from_sample(
        self, shape: _ShapeLikelihood, sample: SummedLoss, newton: Newton, b: Floats
    ) -> tuple[Floats, float] | None:
        """b and log θ near their optimum, by chord steps from the sample's; `None` on failure."""
        small = _ShapeLikelihood(sample)
        if not (poisson := rough_minimum(sample, newton, b)):
            return None
        b, start = poisson.b, small.moment_estimate(small.predictor(poisson.b))
        if not (found := _joint_minimum(small, newton, b, start, finite=True, tolerance=1e-2)):
            return None
        (rough, log_theta), h = found, np.empty(len(self._total))

        def gradient(b: Floats) -> Floats:
            """Each pass also improves θ, on which the best b depends only weakly."""
            nonlocal log_theta
            slopes = _at_shape(self._total, log_theta).gradient(b, h)
            log_theta += shape.step(h, math.exp(log_theta))
            return slopes

        sample = _at_shape(sample, log_theta)
        closer = chord_steps(gradient, sample, newton, rough, self._gram_root())
        return b if closer is None else closer, log_theta

    def own_statistics(self) -> list[Statistic]:
        return [Statistic("theta", "Shape θ", self.family.theta or math.nan, headline=True)]
