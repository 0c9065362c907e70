"""The likelihood that a model's loss comes from."""

import math

from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.mathematics import with_maths
from linreg_gui.presentation.worked.markup import display, number, paragraph, with_prediction
from linreg_gui.study.study import Study

DENSITY = r"p(y \mid x; \theta)"


def has_likelihood(problem: Problem) -> bool:
    family = problem.family
    return bool(family.density_formula) and not family.likelihood_obstacle(problem.design)


def _log_likelihood(problem: Problem) -> tuple[str, str]:
    """LaTeX for L and for log L in terms of the loss. Gaussian weights divide the variance."""
    family, weighted = problem.family, problem.design.weights is not None
    loss = with_prediction(family.formula)
    power = "^w" if weighted and not family.gaussian else ""
    total = r"\sum_{i} w \," if weighted else r"\sum_{i}"
    if family.gaussian:
        variance = "" if "sigma" in problem.design.roles else r"\frac{1}{\sigma^2}"
        total = f"{variance} {total} {loss}"
    else:
        shape = "k" if family.dispersion is Dispersion.PEARSON else ""
        total = rf"{shape} {total} \left[{loss}\right]"
    return rf"L(\theta) = \prod_{{i}} {DENSITY}{power}", rf"\log L(\theta) = c - {total}"


def likelihood(study: Study) -> str:
    """Write the page that derives the loss from the likelihood."""
    problem, family, deviance = study.problem, study.problem.family, study.result.deviance
    known_sigma = "sigma" in problem.design.roles
    source = study.inference.covariance if known_sigma else problem
    now, best = (source.log_likelihood(each) or 0.0 for each in (deviance, problem.best_deviance))
    assumption = f"The model assumes that $y$ has a {family.distribution} distribution"
    if known_sigma:
        assumption += r" with each row’s known $\sigma$, so that $w = 1 / \sigma^2$"
    elif family.gaussian and problem.design.weights is not None:
        assumption += r", with $\sigma^2 / w$ in place of $\sigma^2$"
    elif problem.design.trials is not None:
        assumption += " in each trial"
    elif family.dispersion is Dispersion.PEARSON and not family.gaussian:
        assumption += " with shape $k$"
    product, logarithm = _log_likelihood(problem)
    loss = "loss without its penalty" if problem.options.penalties else "loss"
    sigma = number((deviance / len(problem.design)) ** 0.5)
    return (
        paragraph(with_maths(f"{assumption}:"))
        + display(f"{DENSITY} = {with_prediction(family.density_formula)}")
        + paragraph(
            with_maths(with_prediction(family.symbols)),
            "The rows are independent, so the likelihood is a product over the rows:",
        )
        + display(product)
        + display(logarithm)
        + paragraph(
            with_maths(rf"$c$ does not depend on $\theta$, and the sum is the total {loss}."),
            f"<b>So minimising the {loss} maximises the likelihood.</b>",
        )
        + paragraph(
            f"The most likely σ for this fit is {sigma}."
            if family.gaussian and not known_sigma
            else "",
            f"The log-likelihood is now {number(now)}." if math.isfinite(now) else "",
            f"At the optimum it is {number(best)}." if math.isfinite(best) else "",
        )
    )
