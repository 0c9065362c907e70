"""Huber regression, whose loss has a scale that is estimated together with the coefficients."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import Fix
from linreg_gui.core.notes import Remark
from linreg_gui.linalg.factor import inverse_root
from linreg_gui.linalg.refine import solve
from linreg_gui.models.families.gaussian import Gaussian
from linreg_gui.models.families.huber import Huber, robust_scale
from linreg_gui.models.glm import GlmProblem
from linreg_gui.models.minimise import Minimum, minimise
from linreg_gui.models.predictor import PredictorFunction
from linreg_gui.models.statistic import Statistic
from linreg_gui.optim.secant import secant_step

SMALLEST_SCALE = 1e-10
"""The scale's lower limit, as a fraction of y's spread. A scale this small counts as 0."""

ZERO_SCALE = Remark(
    "The robust scale is 0, because at least half of the rows lie exactly on the fit. Huber "
    "regression then ignores the other rows, and has no standard errors.",
    (Fix("Fit a linear model", {"model": "linear"}),),
)


class HuberProblem(GlmProblem):
    """Huber regression, with the scale estimated from the median absolute residual."""

    family: Huber

    @cached_property
    def _least_scale(self) -> float:
        """The scale's lower limit. It uses a median of y, which outliers do not inflate."""
        design = self.design
        sizes = np.abs(design.y - design.y_centre) * np.sqrt(design.weights_at(slice(None)))
        return SMALLEST_SCALE * (float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0)

    def _scale_at(self, b: Floats) -> float:
        """The robust scale of the residuals at b."""
        residuals = self.design.y - self._total.products(b)
        return max(robust_scale(residuals, self.design.weights), self._least_scale)

    def _least_squares_start(self) -> Floats:
        return self._from_scaled @ solve(self.reduction, refine=False).scaled

    def _hessian_shift(self) -> Floats | float:
        """A small multiple of the least-squares Hessian, since the loss is partly linear."""
        columns = self.factor.x[:, self.reduction.kept] @ self._to_scaled
        return 1e-6 * columns.T @ columns

    def _minimum(self, near: PredictorFunction | None) -> Minimum:
        """Find the coefficients and the scale together, by the secant method on the log scale."""
        b = self._start(near)
        if near is None and not self._sparse:
            b = self._least_squares_start()
        tried: list[tuple[float, float]] = []
        log_scale, before = np.log(self._scale_at(b)), None
        shift = self._hessian_shift()
        for _ in range(200):
            self.family = Huber(float(np.exp(log_scale)))
            self._total = replace(self._total, family=self.family)
            newton = self._newton(len(self.design) * self.family.scale**2)
            newton = newton._replace(shift=shift)
            best = minimise(self._total, newton, b, finite=True)
            change = np.log(self._scale_at(best.b)) - log_scale
            if (
                abs(change) < 1e-11 + 1e-14 * np.abs(best.b).max() / self.family.scale
            ):  # or only rounding
                break
            tried.append((log_scale, change))
            log_scale = secant_step(tried)
            if abs(log_scale - tried[-1][0]) < 1e-11:
                break
            b = best.b
            if before and not self._sparse and abs(log_scale - tried[-1][0]) < 0.05:
                # While no row crosses the limit, the optimum is a straight line in the scale.
                scales = np.exp([tried[-2][0], tried[-1][0], log_scale])
                b = b + (b - before.b) * (scales[2] - scales[1]) / (scales[1] - scales[0])
            before = best
        h = self._total.products(best.b)
        inside = self.family.derivatives(h, self.design.y, self.design.weights).curvature
        self.family = replace(self.family, inside=float(inside.mean()))
        if self._scale_is_zero:
            self.no_errors = ZERO_SCALE
        return best

    def deviance_at(self, scaled: Floats, loss: float) -> float:
        return self.factor.residual_squares(scaled)

    @property
    def null_deviance(self) -> float:
        return self.factor.total_squares

    @property
    def dispersion(self) -> float:
        return np.nan if self._scale_is_zero else self.family.scale**2

    @property
    def _scale_is_zero(self) -> bool:
        return self.family.scale <= 2 * self._least_scale

    @cached_property
    def covariance_root(self) -> Floats:
        """Huber's first covariance (Robust Statistics, 1981, section 7.6), as in statsmodels."""
        design, rows = self.design, len(self.design)
        h = self._total.products(self._best.b)
        _, slopes, inside = self.family.derivatives(h, design.y, design.weights)
        share = inside.mean()
        correction = 1 + self.size / rows * inside.var() / share**2
        variance = self._total.weighted(slopes**2).sum() / self.residual_df
        return self.reduction.inverse * (correction * variance**0.5 / share)

    def _expected_hessian(self) -> Floats:
        """The expected information in b, in which every row has the mean curvature.

        The Hessian itself ignores the outliers, and is singular if a level has no other rows.
        """
        rows = replace(self._total, family=Gaussian(), multiple=self.family.inside)
        return rows.evaluate(self._best.b, hessian=True).hessian

    @cached_property
    def information_root(self) -> Floats:
        if self._sparse:  # b is then in standard coordinates
            return self._active_root_of(self._expected_hessian())
        return self._to_scaled @ inverse_root(self._expected_hessian(), least=1e-16)

    @property
    def _hessian_root(self) -> Floats:
        if self._sparse:
            return self.active_root
        return self._to_scaled @ inverse_root(self._best.at.hessian, least=1e-16)

    def own_statistics(self) -> list[Statistic]:
        scale = 0.0 if self._scale_is_zero else self.family.scale
        return [Statistic("scale", "Robust scale s", scale, headline=True)]
