"""Negative binomial regression, for counts with a variance of μ + μ²/θ."""

import math
from dataclasses import dataclass, replace

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import Fix
from linreg_gui.core.notes import Remark
from linreg_gui.design.matrix import Design
from linreg_gui.models.families.family import Derivatives
from linreg_gui.models.families.poisson import Poisson
from linreg_gui.models.glm import GlmProblem
from linreg_gui.models.minimise import Minimum, minimise
from linreg_gui.models.predictor import PredictorFunction
from linreg_gui.models.separation import Existence
from linreg_gui.models.statistic import Statistic
from linreg_gui.optim.secant import secant_step

POISSON_SUFFICES = Remark(
    "The counts vary no more than a Poisson model implies, so θ is infinite and this is the "
    "Poisson fit. The Poisson model suffices.",
    (Fix("Fit a Poisson model", {"model": "poisson"}),),
)
MIN_OVERDISPERSION = 1e-6
"""If μ/θ is below this in every row, θ counts as infinite."""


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
        """With an offset there is no closed form, so this takes Newton steps from Poisson's."""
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


class NegativeBinomialProblem(GlmProblem):
    """Estimates θ by maximum likelihood. Stepped runs and refits then hold it fixed."""

    family: NegativeBinomial

    def _minimum(self, near: PredictorFunction | None) -> Minimum:
        best = super()._minimum(near)
        if self.family.theta is not None or best.existence is Existence.COMPLETE_SEPARATION:
            return best
        design, poisson, newton = self.design, best, self._newton(self.factor.weight)
        y, mean = design.y, self._means(best)
        # The score for 1/θ at 0, which also gives the method of moments' estimate.
        excess = design.total(lambda rows: (y[rows] - mean[rows]) ** 2 - y[rows])
        squares = design.total(lambda rows: mean[rows] ** 2)
        log_theta = math.log(squares / excess) if excess > 0 and squares > 0 else math.inf
        limit = math.log(max(float(mean.max()), 1) / MIN_OVERDISPERSION)
        counts, places = np.unique(y, return_inverse=True)
        frequencies = np.bincount(places, design.weights).astype(float)
        tried: list[tuple[float, float]] = []
        while log_theta < limit:
            self._set_theta(math.exp(log_theta))
            finite = poisson.existence is Existence.FINITE
            best = minimise(self._total, newton, best.b, finite=finite)
            tried.append((log_theta, self._log_theta_step(self._means(best), counts, frequencies)))
            log_theta = secant_step(tried) if tried[-1][1] else log_theta
            if not abs(log_theta - tried[-1][0]) > 1e-9 or len(tried) == 100:
                return best._replace(existence=poisson.existence)
        self._set_theta(math.inf)
        self.notes = (*self.notes, POISSON_SUFFICES)
        return poisson

    def _set_theta(self, theta: float) -> None:
        self.family = NegativeBinomial(theta)
        self._total = replace(self._total, family=self.family)

    def _means(self, at: Minimum) -> Floats:
        h = self._total.products(at.b)
        return np.exp(h if self.design.offset is None else h + self.design.offset)

    def _log_theta_step(self, mean: Floats, counts: Floats, frequencies: Floats) -> float:
        """Newton's step in log θ at these means, at most 1. `counts` are the distinct y."""
        from scipy.special import digamma, polygamma

        design, theta = self.design, 1 / self.family.alpha
        total = theta + mean
        residual = (mean - design.y) / total
        score = frequencies @ (digamma(counts + theta) - digamma(theta))
        score += design.total(lambda rows: residual[rows] - np.log1p(mean[rows] / theta))
        second = frequencies @ (polygamma(1, counts + theta) - polygamma(1, theta))
        second += design.total(lambda rows: (mean[rows] / theta - residual[rows]) / total[rows])
        return float(score / max(-theta * second - score, abs(score), 1e-300))

    def own_statistics(self) -> list[Statistic]:
        return [Statistic("theta", "Shape θ", self.family.theta or math.nan, headline=True)]
