"""Standardised coefficients, which are also called beta weights."""

import numpy as np

from linreg_gui.inference.quantity import Estimate
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.terms_problem import TermsProblem


@np.errstate(all="ignore")
def standardised_coefficients(inference: Inference, problem: TermsProblem) -> Estimate:
    """Each coefficient times its term's SD, in the order of `coefficient_names`.

    With the identity link they are also divided by y's SD. The SDs use the fit's weights and
    count as constants. The intercept has NaN.
    """
    factor, design = problem.factor, problem.design
    scales = factor.raw_deviations
    if problem.family.link.is_identity:
        scales = scales / np.cov(design.y, aweights=design.weights, ddof=0) ** 0.5
    else:
        rows = len(design) if problem.counts is None and design.trials is None else factor.weight
        scales = scales * np.sqrt(np.divide(rows, rows - 1))  # the sample SD
    scales[: problem.basis.intercept] = np.nan
    scales, raw = np.tile(scales, problem.outputs), inference.coefficients
    return Estimate(raw.value * scales, raw.std_error * scales, raw.df)
