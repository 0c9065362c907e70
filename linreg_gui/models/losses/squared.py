"""Half the squared residual."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.models.losses.loss import Derivatives, Loss


class Squared(Loss):
    formula = "½(h − y)²"
    error_label = "RMS error"
    largest_curvature = 1.0
    additive = gaussian = True

    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        residual = h - y
        return Derivatives(residual**2 / 2, residual, np.ones_like(residual))
