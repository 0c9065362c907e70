"""What a fit found, in a few plain sentences for the top of a report."""

from itertools import cycle

import numpy as np

from linreg_gui.core.formatting import (
    count,
    format_estimate,
    listing,
)
from linreg_gui.inference.calibration import is_straight_line
from linreg_gui.models.curve.grouped_problem import GroupedCurveProblem
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.penalties.penalty import sparse_among
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.presentation import numerals
from linreg_gui.presentation.result_tables import needs_term_tests, parameter_grid
from linreg_gui.study.results.result import Result

MAX_STATED = 5  # parameters of a curve


def _percent(share: float) -> str:
    """Format a proportion as a percentage, which is never rounded up to 100%."""
    return "over 99.9%" if 0.999 < share < 1 - 1e-12 else f"{share:.1%}"


def _explained(result: Result) -> str:
    """State the share of the variation or deviance that the model explains."""
    problem = result.problem
    share, target = problem.explained(result.deviance), problem.design.formula.target_name
    if not (share >= 0 and problem.centred):
        return ""
    what = "variation" if problem.family.link.is_identity else "deviance"
    return f"The model accounts for {_percent(share)} of the {what} in {target}."


def _accuracy(result: Result) -> str:
    """State the accuracy, beside that of always predicting the most frequent class."""
    counts = result.confusion
    accuracy, baseline = counts.trace() / counts.sum(), counts.sum(axis=1).max() / counts.sum()
    return (
        f"The model's accuracy on the fitted rows is {_percent(accuracy)}. Always predicting the "
        f"most frequent class would give {_percent(baseline)}."
    )


def _slope(result: Result) -> str:
    """State the slope of a straight line, with its confidence interval."""
    if not is_straight_line(result.problem) or (row := result.coefficients[-1])["estimate"] is None:
        return ""
    target = result.problem.design.formula.target_name
    slope, low, high = row["estimate"], row["ci_low"], row["ci_high"]
    margin = None if low is None or result.problem.fits_exactly else (high - low) / 2
    change = (
        f"{'rises' if slope > 0 else 'falls'} by {format_estimate(abs(slope), margin, digits=4)}"
    )
    sentence = f"For each unit of {row['term']}, {target} {change}"
    if low is None:
        return f"{sentence}."
    interval = (
        f"{format_estimate(low, margin, digits=4)} to {format_estimate(high, margin, digits=4)}"
    )
    return f"{sentence} ({100 * result.settings.level:g}% interval for the slope: {interval})."


def _parameters(result: Result, problem: CurveProblem) -> str:
    """State a curve's parameters, or else in which of them its groups differ."""
    if not result.intervals:
        return ""
    if isinstance(problem, GroupedCurveProblem):
        return _group_differences(result, problem)
    if len(result.coefficients) > MAX_STATED:
        return ""
    rows = parameter_grid(result).select(("term", "estimate", "ci_low", "ci_high")).rows
    stated = (
        f"{name} = {value}" + (f" ({' to '.join(ends)})" if _has_both_ends(ends) else "")
        for name, value, *ends in rows
    )
    level = f"{100 * result.settings.level:g}%"
    return f"The estimates, with {level} confidence intervals, are {', '.join(stated)}."


def _has_both_ends(ends: list[str]) -> bool:
    return len(ends) == 2 and numerals.MISSING not in ends


def _group_differences(result: Result, problem: GroupedCurveProblem) -> str:
    """State which parameters differ significantly between the groups."""
    sentences, unclear, labels = [], [], problem.groups.labels
    for name, test in result.term_tests:
        if test.p_value < 1 - result.settings.level:
            values = result.raw[problem.places[:, problem.parameters.index(name)]]
            low, high = (
                f"{format_estimate(values[at], digits=4)} for {labels[at]}"
                for at in (np.nanargmin(values), np.nanargmax(values))
            )
            p = numerals.p_phrase(test.p_value)
            sentences.append(f"The groups differ in {name} ({p}), from {low} to {high}.")
        elif np.isfinite(test.p_value):
            unclear.append(name)
    if unclear:
        sentences.append(f"There is no clear difference in {listing(unclear, len(unclear))}.")
    return " ".join(sentences)


def _selected(result: Result, problem: TermsProblem) -> str:
    """State how many coefficients a sparse penalty keeps."""
    if not sparse_among(problem.penalties):
        return ""
    pairs = zip(result.coefficients, cycle(problem.basis.terms))
    slopes = [row for row, term in pairs if term.factors]
    kept = sum(bool(row["estimate"]) for row in slopes)
    return f"The penalty keeps {kept:,} of {count(len(slopes), 'coefficient')}."


def _significance(result: Result, problem: TermsProblem) -> str:
    """State which terms are significant, and which are not."""
    threshold = 1 - result.settings.level
    if is_straight_line(problem):
        return ""
    if needs_term_tests(result):
        tests = [(term, test.p_value) for term, test in result.term_tests]
    else:
        slopes = result.coefficients[problem.basis.intercept :]
        tests = [(row["term"], row["p_value"]) for row in slopes if row["p_value"] is not None]
    clear = [term for term, p in tests if p < threshold]
    unclear = [term for term, p in tests if p >= threshold]
    sentences = []
    if clear:
        sentences.append(
            f"There is evidence (p < {threshold:.3g}) of an association with "
            f"{listing(clear, len(clear))}."
        )
    if unclear:
        sentences.append(
            "Given the other terms, there is no clear association with "
            + listing(unclear, len(unclear))
            + "."
        )
    return " ".join(sentences)


def findings(result: Result) -> list[str]:
    """Return the sentences that sum up the fit."""
    problem = result.problem
    sentences = [_accuracy(result) if problem.design.classes else _explained(result)]
    if isinstance(problem, TermsProblem):
        sentences += [_slope(result), _selected(result, problem), _significance(result, problem)]
    elif isinstance(problem, CurveProblem):
        sentences.append(_parameters(result, problem))
    return list(filter(None, sentences))
