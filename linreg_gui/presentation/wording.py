"""The words that differ between a sum of terms and a curve."""

from typing import NamedTuple

from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.problem import Problem


class Wording(NamedTuple):
    coefficients: str  # the title of their table
    derivative: str  # of h in θ, as LaTeX
    hessian: str  # of one row's squared loss, as LaTeX
    standardised: str  # what θ holds in standardised coordinates
    intercept: str = ""  # what the derivative is for the intercept


TERMS = Wording(
    "Coefficients",
    "x",
    r"x \, x^T",
    r"$\theta$ is for standardised terms, which have mean 0 and standard deviation 1.",
    "For the intercept, $x = 1$.",
)
CURVE = Wording(
    "Parameters",
    r"\nabla h_\theta(x)",
    r"\left[\nabla h \, \nabla h^T + (h_\theta(x) - y) \, \nabla^2 h\right]",
    r"$\theta$ holds the parameters, each rescaled to a comparable size.",
)


def wording(problem: Problem) -> Wording:
    return CURVE if isinstance(problem, CurveProblem) else TERMS
