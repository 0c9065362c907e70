"""The Gaussian family, whose loss is half the squared residual."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.design.matrix import Design
from linreg_gui.models.families.family import Derivatives, Dispersion, LocationFamily


class Gaussian(LocationFamily):
    formula = r"\frac{1}{2} (\mu - y)^2"
    slope_formula, curvature_formula = r"(\mu - y)", ""
    distribution = "Gaussian"
    density_formula = (
        r"\frac{1}{\sqrt{2\pi}\,\sigma} \exp\left(-\frac{(y - \mu)^2}{2\sigma^2}\right)"
    )
    dispersion = Dispersion.PEARSON
    canonical = gaussian = True

    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        residual = h - y
        return Derivatives(residual**2 / 2, residual, np.ones_like(residual))

    def log_likelihood(self, design: Design, deviance: float) -> float:
        """The log-likelihood with σ² at its maximum-likelihood estimate, RSS/rows."""
        likelihood = -len(design) / 2 * (np.log(2 * np.pi * deviance / len(design)) + 1)
        if design.weights is not None:
            likelihood += np.log(design.weights).sum() / 2
        return float(likelihood)
