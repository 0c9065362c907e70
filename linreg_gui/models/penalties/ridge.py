"""The ridge (L2) penalty."""

from linreg_gui.core.arrays import Floats
from linreg_gui.models.penalties.penalty import QuadraticPenalty


class Ridge(QuadraticPenalty):
    label = "Ridge"
    formula = r"\frac{\lambda}{2} \sum_j \theta_j^2"

    @property
    def diagonal(self) -> Floats:
        return self.strength**0.5 * self.scales

    @staticmethod
    def lambda_range(gradient: Floats, curvatures: Floats, rows: int) -> tuple[float, float]:
        low, high = 1e-4 * curvatures.min() / rows, 100 * curvatures.max()
        return min(float(low), 1e90), min(float(high), 1e100)
