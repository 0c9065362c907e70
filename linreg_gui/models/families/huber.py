"""Huber's loss: squared for small residuals, and linear for large ones."""

from dataclasses import dataclass

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.models.families.family import Derivatives, Dispersion, LocationFamily

TUNING = 1.345
"""In units of the scale. It keeps 95% of least squares' efficiency under Gaussian noise."""

GAUSSIAN_QUARTILE = 0.6744897501960817


def robust_scale(residuals: Floats, weights: Floats | None) -> float:
    """The median of √w × |residual|, scaled to estimate a Gaussian standard deviation."""
    sizes = np.abs(residuals)
    if weights is not None:
        sizes *= np.sqrt(weights)
    return float(np.median(sizes, overwrite_input=True)) / GAUSSIAN_QUARTILE


@dataclass(frozen=True)
class Huber(LocationFamily):
    scale: float = 1.0  # of √w × residual
    inside: float = 1.0  # the share of the rows at which the loss is squared, at the optimum

    formula = (
        r"\begin{cases} \frac{1}{2} r^2 & |r| \le \delta \\ "
        r"\delta \, (|r| - \frac{\delta}{2}) & |r| > \delta \end{cases}"
    )
    symbols = r"Here $r = \mu - y$, and $\delta$ is 1.345 times the residuals' robust scale."
    slope_formula = r"\max(-\delta, \min(\delta, r))"
    curvature_formula = r"[\, |r| \le \delta \,]"
    dispersion = Dispersion.ROBUST

    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        limit = TUNING * self.scale / (1.0 if weights is None else np.sqrt(weights))
        residual = h - y
        slope = np.clip(residual, -limit, limit)
        return Derivatives(slope * (residual - slope / 2), slope, 1.0 * (slope == residual))

    def information(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        """The mean of the loss's second derivative over the rows, which estimates E[ψ′]."""
        return np.full(len(h), self.inside)
