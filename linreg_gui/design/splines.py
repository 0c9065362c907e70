"""Natural cubic splines, in the same basis as R's `splines::ns`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import count

MAX_DF = 100


@dataclass(frozen=True)
class NaturalSpline:
    """A natural cubic spline basis: linear beyond the end knots, and 0 at the first knot."""

    df: int
    knots: tuple[float, ...] = ()  # df + 1 of them, from the least fitted x to the greatest

    def __len__(self) -> int:
        return self.df

    def learned(self, x: Floats, name: str) -> NaturalSpline:
        """Place the knots at quantiles of x, or of its distinct values if ties repeat a knot."""
        ordered, shares = np.sort(x), np.linspace(0, 1, self.df + 1)
        distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
        if len(distinct) <= self.df:
            raise InputError(
                f"A spline with {count(self.df, 'term')} needs at least {self.df + 1} distinct "
                f"values, but “{name}” has {len(distinct)} in the fitted rows."
            )
        knots = _quantiles(ordered, shares)
        if not (np.diff(knots) > 1e-9 * np.ptp(knots)).all():
            knots = _quantiles(distinct, shares)
        return NaturalSpline(self.df, tuple(knots.tolist()))

    @property
    def _width(self) -> float:
        return self.knots[-1] - self.knots[0]

    @cached_property
    def _unit_knots(self) -> Floats:
        """The knots mapped to 0 to 1, so that no power of a distance overflows."""
        return (np.array(self.knots) - self.knots[0]) / self._width

    @cached_property
    def _coefficients(self) -> Floats:
        """(4, df, pieces): of 1, t, t² and t³, where t counts from the piece's knot in unit x.

        The first piece lies below all the knots, and the last one above them.
        """
        from scipy.interpolate import BSpline

        knots = self._unit_knots
        b_splines = BSpline(np.pad(knots, 3, mode="edge"), np.eye(self.df + 3)[:, 1:], 3)
        # Keep the combinations of B-splines whose second derivative is 0 at both ends.
        natural = np.linalg.qr(b_splines([0, 1], nu=2).T, mode="complete")[0][:, 2:]
        starts = np.concatenate(([0], knots))
        taylor = np.array([(b_splines(starts, nu) @ natural).T for nu in range(4)])
        taylor[2:, :, [0, -1]] = 0
        return taylor / np.array([1, 1, 2, 6])[:, None, None]

    def _pieces(self, x: Floats) -> tuple[Floats, Floats]:
        """Each x's t, and the coefficients of its piece as (4, df, rows)."""
        unit, knots = (x - self.knots[0]) / self._width, self._unit_knots
        piece = np.searchsorted(knots, unit, side="right")
        t = unit - np.concatenate(([0], knots))[piece]
        return t, self._coefficients.take(piece, axis=2)

    def columns(self, x: Floats) -> Floats:
        t, (a, b, c, d) = self._pieces(x)
        return a + t * (b + t * (c + t * d))

    def slopes(self, x: Floats) -> Floats:
        t, (_, b, c, d) = self._pieces(x)
        return (b + t * (2 * c + 3 * t * d)) / self._width

    def truncated_powers(self, index: int) -> tuple[float, Floats]:
        """Return b and c such that a column is b·(x − knots[0]) + Σ cⱼ·max(x − knots[j], 0)³."""
        _, slopes, _, cubes = self._coefficients[:, index]
        return float(slopes[0]) / self._width, np.diff(cubes) / np.float64(self._width) ** 3

    def source(self, x: str, index: int) -> str:
        pieces = self._coefficients[:, index].T.tolist()
        unit = f"({x} - {self.knots[0]!r}) / {self._width!r}"
        return f"_piecewise_cubic({unit}, {self._unit_knots.tolist()!r}, {pieces!r})"

    def to_dict(self, index: int) -> dict[str, Any]:
        """Describe one column by its values at the knots, which determine it."""
        return {"knots": list(self.knots), "values": self._coefficients[0, index, 1:].tolist()}


def _quantiles(ordered: Floats, shares: Floats) -> Floats:
    """Quantiles of sorted values, by linear interpolation: R's type 7."""
    return np.interp(shares * (len(ordered) - 1), np.arange(len(ordered)), ordered)
