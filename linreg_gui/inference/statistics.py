"""Goodness-of-fit statistics, such as R², the deviance and AIC, at any step."""

import numpy as np

from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.statistic import Statistic


@np.errstate(all="ignore")
def fit_statistics(inference: Inference, deviance: float) -> list[Statistic]:
    problem = inference.problem
    figures = (
        _least_squares_statistics(problem, deviance)
        if problem.family.link.is_identity
        else _deviance_statistics(problem, deviance)
    )
    figures.append(Statistic("residual_df", "Residual degrees of freedom", problem.residual_df))
    figures += [*problem.own_statistics(), *inference.covariance.statistics(deviance)]
    likelihood = inference.covariance.log_likelihood(deviance)
    if likelihood is None:
        return figures
    terms = problem.effective_terms + problem.family.extra_parameters
    return [
        *figures,
        Statistic("log_likelihood", "Log-likelihood", likelihood),
        Statistic("aic", "AIC", 2 * terms - 2 * likelihood, headline=True),
        Statistic("bic", "BIC", float(np.log(problem.observations) * terms - 2 * likelihood)),
    ]


def _least_squares_statistics(problem: FittedModel, squares: float) -> list[Statistic]:
    kind = "" if problem.centred else " (uncentred)"
    share, df = problem.explained(squares), problem.residual_df
    df = df if df > 0 else np.nan
    adjusted = 1 - (1 - share) * (problem.observations - problem.centred) / df
    unit = " in units of σ" if "sigma" in problem.design.roles else ""
    is_headline = problem.family.gaussian and not unit  # χ² per degree of freedom is its square
    return [
        Statistic("r_squared", f"R²{kind}", share, headline=True),
        Statistic("r_squared_kind", "", "centred" if problem.centred else "uncentred"),
        Statistic("adjusted_r_squared", f"Adjusted R²{kind}", adjusted),
        Statistic("residual_sd", f"Residual SD{unit}", (squares / df) ** 0.5, is_headline),
    ]


def _deviance_statistics(problem: FittedModel, deviance: float) -> list[Statistic]:
    label = problem.family.pseudo_r_squared_label(problem.design)
    return [
        Statistic("pseudo_r_squared", label, problem.explained(deviance), headline=True),
        Statistic("deviance", "Deviance", deviance),
        Statistic("null_deviance", "Null deviance", problem.null_deviance),
    ]
