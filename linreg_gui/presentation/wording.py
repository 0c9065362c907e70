"""The words that differ between kinds of predictor function, and between kinds of target."""

from typing import NamedTuple

from linreg_gui.design.target_kind import TargetKind, target_kind
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.fitted_model import FittedModel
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
    """Return the words for a nonlinear curve, or for a sum of terms."""
    return CURVE if isinstance(problem, CurveProblem) else TERMS


class TargetWords(NamedTuple):
    outcome: str  # what the model is of, as in “lfp = yes”
    mean: str  # the predicted y in its own units, as in “P(lfp = yes)”
    meaning: str  # of a prediction, for a sentence


TARGETS: dict[TargetKind, TargetWords] = {
    "number": TargetWords("{target}", "{target}", "the {mean} of {target}"),
    "binary": TargetWords("{target} = {last}", "P({target} = {last})", "the probability of {last}"),
    "proportion": TargetWords("{target}", "P({target})", "the probability of success"),
    "multiclass": TargetWords("{target}", "P({y})", "the probability of each class: {classes}"),
}
TRANSFORMED = TargetWords("{target}", "median {y}", "the median of {y}")


def target_words(problem: FittedModel) -> TargetWords:
    """Name the target and its predictions, in the terms that suit its kind."""
    design = problem.design
    names = {
        "target": design.formula.target_name,
        "y": design.formula.y,
        "mean": problem.family.mean_label,
        "last": "".join(design.classes[-1:]),
        "classes": ", ".join(design.classes),
    }
    words = TRANSFORMED if design.transform else TARGETS[target_kind(design)]
    return TargetWords(*(each.format(**names) for each in words))
