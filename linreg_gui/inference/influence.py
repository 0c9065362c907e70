"""Regression diagnostics for each row: residuals, leverage and Cook's distance."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.models.fitted_model import FittedModel


class Influence(NamedTuple):
    """Diagnostics as (rows,). With several outputs, `fitted` is P(the row's own class)."""

    fitted: Floats
    residual: Floats
    standardized: Floats
    leverage: Floats
    cooks_distance: Floats


class Deletion(NamedTuple):
    """Case deletion: the effect of leaving out each observation, by one Newton step."""

    h: Floats  # at the optimum
    weight: Floats | float  # of one observation: less than the row's, if it stands for several
    slope: Floats  # the derivative of its unweighted loss in h
    leverage: Floats
    residual_share: Floats  # 1 − leverage; NaN where the leverage is 1
    shift: Floats  # the change in its own h; NaN where the leverage is 1


@np.errstate(all="ignore")
def deletion(problem: FittedModel, rows: slice = slice(None), *, sampled: bool = False) -> Deletion:
    """The one-step deletion diagnostics of some rows."""
    design = problem.design
    h, unit_leverage = problem.leverages(sampled=sampled)
    h, y, weight = h[rows], design.y[rows], design.weights_at(rows)
    weights = None if design.weights is None else design.weights[rows]
    slope = problem.family.derivatives(h, y, weights).slope
    if problem.counts is not None:
        weight = weight / np.maximum(problem.counts[rows], 1)
    sensitivity = unit_leverage[rows] * weight
    leverage = sensitivity * problem.family.information(h, y, weights)
    # Where the Hessian varies, it is that of the last iterate, and good to about six digits.
    least = 1e-10 if problem.has_quadratic_loss else 1e-5
    share = np.where(leverage < 1 - least, 1 - leverage, np.nan)
    return Deletion(h, weight, slope, leverage, share, sensitivity * slope / share)


@cache_last
@np.errstate(all="ignore")
def influence(problem: FittedModel, sampled: bool = False) -> Influence:
    """The diagnostics at the optimum. For a chart (`sampled`), a sample of rows may suffice."""
    design, family = problem.design, problem.family
    if problem.outputs > 1:
        h = problem.best_predictor
        own = np.exp(-family.derivatives(h, design.y).value)
        return Influence(own, 1 - own, *np.full((3, len(design)), np.nan))
    h, weight, slope, leverage, free, shift = deletion(problem, sampled=sampled)
    fitted = family.mean(h)
    residual = design.y - fitted
    dispersion = np.nan if problem.fits_exactly else problem.dispersion
    standardized = residual / np.sqrt(dispersion * family.variance(h) / weight * free)
    # This is the usual formula, but with the loss's slope, which Huber's loss limits.
    cooks_distance = weight * slope * shift / (free * dispersion * problem.effective_terms)
    return Influence(fitted, residual, standardized, leverage, cooks_distance)
