"""A methods paragraph: how a result was obtained, in the words and the tense of a paper."""

from collections.abc import Iterator, Sequence

from linreg_gui.core.formatting import count, format_number
from linreg_gui.design.notes import RowsNote
from linreg_gui.inference.effects.predictors import Grouping, Varied
from linreg_gui.inference.penalty_path import penalty_path
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.presentation import summary
from linreg_gui.presentation.effects import is_adjusted
from linreg_gui.presentation.kinds.catalogue import presenter_for
from linreg_gui.presentation.targets import target_of
from linreg_gui.study.results.effects import asked_tables
from linreg_gui.study.results.result import Result
from linreg_gui.study.settings.kinds import AUTO
from linreg_gui.version import VERSION

ROLE_SENTENCES = {
    "weights": "The rows were weighted by {}.",
    "exposure": "The logarithm of {} was an offset.",
    "trials": "The number of trials was {}.",
}


def _model(result: Result) -> Iterator[str]:
    """State the model, its outcome and how it was fitted."""
    problem, formula = result.problem, result.problem.design.formula
    yield from presenter_for(problem).fitting_methods(result)
    if (outcome := target_of(problem).outcome()) != formula.target_name:
        yield f"The outcome was {outcome}."
    for name, sentence in ROLE_SENTENCES.items():
        if name in formula.roles:
            yield sentence.format(formula.roles[name])
    if not result.exact:
        yield f"The estimates are those of an iterative solver. {summary.solver_line(result)}"


def _rows(result: Result) -> Iterator[str]:
    """State how many rows were used, and why any were not."""
    design = result.problem.design
    used, total = len(design), len(design.table)
    if used == total:
        yield f"All {count(total, 'row')} were used."
    else:
        notes = (note for note in result.remarks if isinstance(note, RowsNote))
        reasons = "; ".join(str(note).removesuffix(".") for note in notes)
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


def _inference(result: Result, compares_pairs: bool) -> Iterator[str]:
    """State how the standard errors, intervals and tests were computed and adjusted."""
    if not result.intervals:
        yield "No standard errors, intervals or p-values are given."
        return
    yield from presenter_for(result.problem).inference_methods(result)
    if compares_pairs:
        yield (
            "Pairwise comparisons of the levels of a category were adjusted by Tukey's method, "
            "and other p-values were not adjusted for multiple testing."
        )
    elif result.coefficients:
        yield "The p-values were not adjusted for multiple testing."


def methods_paragraph(result: Result, predictors: Sequence[Varied]) -> str:
    """Write the methods paragraph of a report that describes the effects of these predictors."""
    # A category of three or more levels is described by its means, and not by an average effect.
    by_means = [isinstance(each, Grouping) and len(each) > 2 for each in predictors]
    compares_pairs = any(by_means) or any(map(is_adjusted, asked_tables(result)))
    sentences = [*_model(result), *_rows(result)]
    if steps := summary.preparation(result):
        sentences += ["The data was prepared as follows.", *steps]
    sentences += [*_penalties(result), *_inference(result, compares_pairs)]
    if predictors and (result.given.effects or not all(by_means)):
        sentences.append("Effects are average marginal effects over the fitted rows.")
    return " ".join([*sentences, f"The analysis was done in linreg-gui {VERSION}."])
