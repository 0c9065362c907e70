"""A methods paragraph: how a result was obtained, in the words and the tense of a paper."""

from collections.abc import Iterator

from linreg_gui.core.formatting import count, format_number, listing, signed
from linreg_gui.inference.covariance import KnownSigma, Quasi
from linreg_gui.inference.penalty_path import penalty_path
from linreg_gui.inference.restriction import uses_deviance
from linreg_gui.inference.sandwich import HC3, Clustered, NeweyWest
from linreg_gui.models.curve.grouped_problem import GroupedCurveProblem
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.families.huber import TUNING
from linreg_gui.models.families.links import LOG, LOGIT
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.presentation import summary
from linreg_gui.presentation.models_table import formula_line
from linreg_gui.presentation.result_tables import needs_term_tests
from linreg_gui.presentation.wording import target_words
from linreg_gui.study.results.result import Result
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.settings.kinds import AUTO
from linreg_gui.version import VERSION

MAX_FORMULA = 200  # characters
LINKS = {LOG: " with a log link", LOGIT: " with a logit link"}


def brief_formula(result: Result) -> str:
    """The model's formula. Of a long one, only the first terms are given."""
    text = formula_line(result.settings, result.problem)
    if len(text) <= MAX_FORMULA or isinstance(result.problem, CurveProblem):
        return text
    first = text[:MAX_FORMULA].rpartition(" + ")[0] or text[:MAX_FORMULA]
    return f"{first} + … ({count(len(result.problem.design.values), 'predictor')})"


def _estimator(result: Result) -> str:
    """Name the estimation method, as in “weighted least squares”."""
    problem, family = result.problem, result.problem.family
    if family.dispersion is Dispersion.ROBUST:
        return f"M-estimation, with a tuning constant of {TUNING} times the robust scale"
    kinds = ["penalised"] if problem.options.penalties else []
    if not family.gaussian:
        quasi = isinstance(result.inference.covariance, Quasi)
        return " ".join([*kinds, "quasi-likelihood" if quasi else "maximum likelihood"])
    kinds += ["weighted"] if problem.design.weights is not None else []
    kinds += ["nonlinear"] if isinstance(problem, CurveProblem) and problem.is_nonlinear else []
    return " ".join([*(kinds or ["ordinary"]), "least squares"])


def _model(result: Result) -> Iterator[str]:
    """State the model, its outcome and how it was fitted."""
    problem, design = result.problem, result.problem.design
    formula, roles = brief_formula(result), design.formula.roles
    if isinstance(problem, LocalProblem):
        kernel = SETTINGS["kernel"].kind.choices[problem.kernel]
        chosen = "" if result.given.bandwidth else ", which was chosen automatically"
        yield (
            f"The model {formula} was fitted by local linear regression (kernel: {kernel}), with "
            f"a bandwidth of {format_number(problem.bandwidth, 4)}{chosen}."
        )
    elif isinstance(problem, CurveProblem):
        name = SETTINGS["curve"].kind.choices.get(result.settings.curve or "")
        curve = f"“{name}”, {formula}," if name else formula
        yield f"The curve {curve} was fitted by {_estimator(result)}."
        yield from _constraints(result, problem)
    else:
        link = LINKS.get(problem.family.link, "")
        yield (
            f"{summary.kind_of(result)} regression{link} was used to fit the model {formula}, "
            f"by {_estimator(result)}."
        )
    if (outcome := target_words(problem).outcome) != design.formula.target_name:
        yield f"The outcome was {outcome}."
    for name, sentence in ROLE_SENTENCES.items():
        if name in roles:
            yield sentence.format(roles[name])
    if not result.exact:
        yield f"The estimates are those of an iterative solver. {summary.solver_line(result)}"


ROLE_SENTENCES = {
    "weights": "The rows were weighted by {}.",
    "exposure": "The logarithm of {} was an offset.",
    "trials": "The number of trials was {}.",
}


def _constraints(result: Result, problem: CurveProblem) -> Iterator[str]:
    """State a curve's shared parameters, fixed values and bounds."""
    settings = result.settings
    if isinstance(problem, GroupedCurveProblem):
        shared = listing(settings.share, len(settings.share))
        common = f"{shared} in common" if shared else "no parameter in common"
        groups = count(len(problem.groups.labels), "level")
        yield f"Each of the {groups} of {problem.groups.column} had its own curve, with {common}."
    limits = [f"{name} = {signed(format_number(value))}" for name, value in settings.fixed.items()]
    for name, ends in settings.bounds.items():
        limits += [
            f"{name} {sign} {signed(format_number(end))}"
            for sign, end in zip("≥≤", ends, strict=True)
            if end is not None and abs(end) < float("inf")
        ]
    if limits:
        yield f"The constraints were {', '.join(limits)}."


def _rows(result: Result) -> Iterator[str]:
    """State how many rows were used, and why any were not."""
    design = result.problem.design
    used, total = len(design), len(design.table)
    if used == total:
        yield f"All {count(total, 'row')} were used."
    else:
        reasons = "; ".join(str(note).removesuffix(".") for note in summary.notes_on_rows(result))
        yield f"The fit used {used:,} of the {total:,} rows{f' ({reasons})' * bool(reasons)}."


def _penalties(result: Result) -> Iterator[str]:
    """State each penalty's λ, and how it was chosen."""
    problem, settings = result.problem, result.settings
    asked = result.run.segment_to(result.iterations).given
    scale = "standardised" if settings.ridge_scale == "standardized" else "raw"
    for name, strength in problem.options.penalties.items():
        sentence = (
            f"The {PENALTIES[name].label.lower()} penalty on the {scale} coefficients had "
            f"λ = {format_number(strength, 4)}"
        )
        if not isinstance(rule := getattr(asked, name), str):
            yield f"{sentence}, which was specified."
            continue
        method = penalty_path(problem, name, asked.folds, asked.seed).method
        best = "the lowest error" if rule == AUTO else "the one-standard-error rule"
        yield f"{sentence}, which was chosen by {best} in {method} cross-validation."


def _errors(result: Result) -> str:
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


def _inference(result: Result, compares_pairs: bool) -> Iterator[str]:
    """State how the standard errors, intervals and tests were computed."""
    inference, problem = result.inference, result.problem
    if not result.intervals:
        yield "No standard errors, intervals or p-values are given."
        return
    level, df = f"{100 * inference.level:g}%", inference.covariance.df
    if isinstance(problem, LocalProblem):
        yield f"The {level} confidence intervals are pointwise."
        return
    yield _errors(result)
    distribution = "the normal distribution"
    if df < float("inf"):
        distribution = f"the t distribution with {df:,.10g} degrees of freedom"
    if isinstance(problem, CurveProblem) and inference.profiled and problem.is_nonlinear:
        yield f"The parameters' {level} confidence intervals are profile-likelihood intervals."
        yield f"Their two-sided Wald tests used {distribution}."
    else:
        yield f"Two-sided Wald tests and {level} confidence intervals used {distribution}."
    test = "F" if df < float("inf") else "Wald χ²"
    if df == float("inf") and uses_deviance(inference.covariance):
        test = "likelihood-ratio"
    if needs_term_tests(result):
        yield f"Terms were tested by type II {test} tests."
    elif result.term_tests and isinstance(problem, GroupedCurveProblem):
        test = "extra-sum-of-squares" if inference.covariance.model_based else "Wald"
        yield f"Each parameter was compared between the groups by the {test} test."
    if compares_pairs:
        yield (
            "Pairwise comparisons of the levels of a category were adjusted by Tukey's method, "
            "and other p-values were not adjusted for multiple testing."
        )
    else:
        yield "The p-values were not adjusted for multiple testing."


def methods_paragraph(result: Result, *, has_effects: bool, compares_pairs: bool) -> str:
    """Write the methods paragraph.

    The flags say whether the report has average effects, and pairs of three or more levels.
    """
    sentences = [*_model(result), *_rows(result)]
    if steps := summary.preparation(result):
        sentences += ["The data was prepared as follows.", *steps]
    sentences += [*_penalties(result), *_inference(result, compares_pairs)]
    if has_effects:
        sentences.append("Effects are average marginal effects over the fitted rows.")
    return " ".join([*sentences, f"The analysis was done in linreg-gui {VERSION}."])
