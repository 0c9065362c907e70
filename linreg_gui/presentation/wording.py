"""The words that differ between a sum of terms and a curve."""

from typing import NamedTuple

from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.problem import Problem


class Wording(NamedTuple):
    coefficients: str  # the title of their table
    derivative: str  # of h in θ
    hessian: str  # of one row's squared loss
    standardised: str  # what θ holds in standardised coordinates
    intercept: str = ""  # what the derivative is for the intercept


TERMS = Wording(
    "Coefficients",
    "x",
    "x xᵀ",
    "θ is for standardised terms: each x less its mean, over its standard deviation.",
    "The intercept’s x is 1.",
)
CURVE = Wording(
    "Parameters",
    "∂h/∂θ",
    "[∇h ∇hᵀ + (h − y) ∇²h]",
    "θ holds the parameters, each rescaled to a comparable size.",
)


def wording(problem: Problem) -> Wording:
    return CURVE if isinstance(problem, CurveProblem) else TERMS
