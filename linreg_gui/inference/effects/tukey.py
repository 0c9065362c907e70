"""Tukey's adjustment for all pairwise differences, from the studentised range distribution.

scipy.stats has that distribution, but is slow to import and integrates one value at a time.
The trapezoidal rule converges geometrically on these smooth integrands, and takes whole arrays.
"""

import numpy as np

from linreg_gui.core.arrays import Floats

_STEP = 0.2
_NODES = np.arange(-8, 8 + _STEP, _STEP)


@np.errstate(all="ignore")
def _range_tail(width: Floats, means: int) -> Floats:
    """The probability that the range of standard normal variables exceeds `width`."""
    from scipy import special

    width = np.minimum(width, 60)[..., None]
    largest = width / 2 + _NODES
    below = special.ndtr(largest)
    any_far = -np.expm1((means - 1) * np.log1p(-special.ndtr(largest - width) / below))
    density = means * np.exp(-(largest**2) / 2) / (2 * np.pi) ** 0.5 * below ** (means - 1)
    return np.asarray(_STEP * (density * any_far).sum(axis=-1))


def tukey_p_value(statistic: Floats, means: int, df: float) -> Floats:
    """The adjusted p of each difference's t or z, in a family of this many means."""
    q = 2**0.5 * np.abs(statistic)
    if df > 1e9:
        return np.minimum(_range_tail(q, means), 1)
    from scipy import special

    # Integrate over t = log(s/σ), around the integrand's peak.
    spread = (2 * df) ** -0.5
    step = min(spread, 0.16) / 1.6
    peak = -np.log1p(q**2 / 2 / df) / 2
    constant = np.log(2) + df / 2 * (np.log(df / 2) - 1) - special.gammaln(df / 2)
    total = np.zeros_like(q)
    for offset in np.arange(-7 * spread - 18 / df, 9 * spread, step):
        t = peak + offset
        density = np.exp(constant + df * (t - np.expm1(2 * t) / 2))
        total += step * density * _range_tail(q * np.exp(t), means)
    return np.minimum(total, 1)


def tukey_critical_value(level: float, means: int, df: float) -> float:
    """The multiple of a standard error that gives simultaneous intervals at this level."""
    from scipy import special

    # It lies between the unadjusted value and Bonferroni's. Interpolate, then narrow the bracket.
    tails = (1 - level) / 2 / np.array([1, means * (means - 1) / 2])
    low, high = -special.stdtrit(min(df, 1e15), tails)
    found = low
    for _ in range(3):
        trials = np.linspace(low, high, 12)
        surprises = -np.log(tukey_p_value(trials, means, df))
        found = np.interp(-np.log1p(-level), surprises, trials)
        low, high = found + np.array([-1, 1]) * (high - low) / 50
    return float(found)
