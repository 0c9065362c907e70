"""The phrases of a report that several kinds of model share."""

from collections.abc import Sequence

from linreg_gui.core.formatting import count, format_number, listing
from linreg_gui.inference.covariance import KnownSigma, Quasi
from linreg_gui.inference.sandwich import HC3, Clustered, NeweyWest
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.families.huber import TUNING
from linreg_gui.study.results.result import Result

MAX_NAMED = 8


def estimator(result: Result, *, nonlinear: bool = False) -> str:
    """Name the estimation method, as in “weighted least squares”."""
    problem, family = result.problem, result.problem.family
    if family.dispersion is Dispersion.ROBUST:
        return f"M-estimation, with a tuning constant of {TUNING} times the robust scale"
    kinds = ["penalised"] if problem.options.penalties else []
    if not family.gaussian:
        quasi = isinstance(result.inference.covariance, Quasi)
        return " ".join([*kinds, "quasi-likelihood" if quasi else "maximum likelihood"])
    kinds += ["weighted"] if problem.design.weights is not None else []
    kinds += ["nonlinear"] if nonlinear else []
    return " ".join([*(kinds or ["ordinary"]), "least squares"])


def standard_errors(result: Result) -> str:
    """State the kind of standard errors."""
    roles = result.problem.design.formula.roles
    match covariance := result.inference.covariance:
        case HC3():
            return "Standard errors were heteroscedasticity-consistent (HC3)."
        case Clustered():
            clusters = count(covariance.clusters, "cluster")
            return f"Standard errors were clustered by {roles['cluster']} ({clusters})."
        case NeweyWest():
            return f"Newey–West standard errors with {count(covariance.lags, 'lag')} were used."
        case Quasi():
            dispersion = format_number(covariance.dispersion, 3)
            return f"Standard errors were scaled by Pearson's dispersion ({dispersion})."
        case KnownSigma():
            return f"Standard errors came from the known standard deviations, {roles['sigma']}."
    return "Classical (model-based) standard errors were used."


def enumerated(names: Sequence[str]) -> str:
    """List names in a sentence, as in “a, b and c”. A long list is cut short."""
    if not 1 < len(names) <= MAX_NAMED:
        return listing(names, len(names), MAX_NAMED)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def confidence(result: Result) -> str:
    """Write the confidence level, as in “95%”."""
    return f"{100 * result.inference.level:g}%"


def wald_tests(result: Result, *, profiled: bool = False) -> str:
    """State the distribution of the Wald tests, and whether the intervals use it or a profile."""
    distribution, df = "the normal distribution", result.inference.covariance.df
    if df < float("inf"):
        distribution = f"the t distribution with {df:,.10g} degrees of freedom"
    intervals = f"{confidence(result)} confidence intervals"
    if profiled:
        return (
            f"The parameters' {intervals} are profile-likelihood intervals. "
            f"Their two-sided Wald tests used {distribution}."
        )
    return f"Two-sided Wald tests and {intervals} used {distribution}."
