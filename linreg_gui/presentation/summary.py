"""A result's summary: what was fitted, how the fit ended, its tables and its notes."""

import math

from linreg_gui.core.formatting import count, format_number, rows_named
from linreg_gui.core.notes import Note, Remark
from linreg_gui.design.roles import ROLES
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.preparation.table import learnt_by
from linreg_gui.presentation import numerals, result_tables
from linreg_gui.presentation.check_tables import checks_grid
from linreg_gui.presentation.kinds.catalogue import presenter_for
from linreg_gui.presentation.targets import target_of
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.study.results.result import Result

MAX_ROWS_IN_A_NOTE = 30
UNITS = {"date": "days from 1970-01-01", "duration": "days"}


def heading(result: Result) -> str:
    """Write the result's title: the kind of regression, its target, roles and penalties."""
    model = presenter_for(result.problem).model_name(result.settings)
    parts = [f"{model} regression of {target_of(result.problem).outcome()}"]
    for name, text in result.problem.design.formula.roles.items():
        phrase = ROLES[name].phrase.format(text)
        if ROLES[name].divides_target:
            parts[0] += f" {phrase}"
        else:
            parts.append(phrase)
    for name, strength in result.problem.options.penalties.items():
        parts.append(f"{PENALTIES[name].label.lower()} λ = {format_number(strength, 4)}")
    return ", ".join(parts)


def specification(result: Result) -> list[str]:
    """Return the formula and the row condition as they are typed, if there are any."""
    settings = result.settings
    formula = presenter_for(result.problem).heading_formula(settings)
    return list(filter(None, (formula, settings.where and f"where {settings.where}")))


def preparation(result: Result) -> list[str]:
    """A sentence for each preparation step, with what it learnt."""
    return [learnt.sentence for learnt in learnt_by(result.problem.design.table)]


def rows_line(result: Result) -> str:
    """State how many rows were used, held out and left out."""
    design = result.problem.design
    held_out = len(design.held_out or ())
    others = {"held out": held_out, "left out": len(design.table) - len(design) - held_out}
    parts = [f"{number:,} {what}" for what, number in others.items() if number]
    return ", ".join([f"{count(len(design), 'row')} used", *parts]) + "."


def solver_line(result: Result) -> str:
    """State the solver, its status and its loss."""
    segment = result.run.segment_to(result.iterations)
    method = (
        segment.label if segment.resolved.search else presenter_for(result.problem).optimum_label
    )
    return (
        f"{method}: {result.status.value} after "
        f"{count(result.iterations, 'step')}, {result.settings.loss} loss "
        f"{format_number(result.loss)}."
    )


def status_line(result: Result) -> str:
    """State the solver's status and the numbers of rows."""
    return f"{solver_line(result)} {rows_line(result)}"


def outcome(result: Result) -> str:
    """State the numbers of rows, and the solver's status unless the fit is exact."""
    if not result.exact:
        return status_line(result)
    if result.problem.objective.convex:
        return rows_line(result)
    return f"{rows_line(result)} It is the best fit that a search found."


def findings(result: Result) -> str:
    """State how well the model fits, and what its estimates show."""
    fit = target_of(result.problem).fit_sentence(result)
    return " ".join(filter(None, (fit, *presenter_for(result.problem).findings(result))))


def score_line(result: Result) -> str:
    """State the prediction error on the new rows, if they include the target."""
    if (score := result.score) is None:
        return ""
    design = result.problem.design
    scale = f" of {design.formula.target_name}" if design.formula.target else ""
    line = (
        f"On {count(score.rows, 'new row')} with a known {design.formula.y}, the "
        f"{result.problem.family.error_label}{scale} is {numerals.significant(score.error)}"
    )
    if math.isnan(score.accuracy):
        return f"{line}."
    return f"{line}, and the accuracy is {score.accuracy:.1%}."


def comparison_line(result: Result) -> str:
    """State the test against the nested model of `against`, or why there is no test."""
    if (comparison := result.comparison) is None:
        return ""
    if (test := comparison.test) is None:
        return str(comparison.obstacle)
    df = f"{test.df:g}" if math.isnan(test.residual_df) else f"{test.df:g} and {test.residual_df:g}"
    return (
        f"Against {result.settings.against}: {test.method} = {numerals.statistic(test.statistic)} "
        f"on {df} degrees of freedom, {numerals.p_phrase(test.p_value)}."
    )


def verdicts(result: Result) -> list[str]:
    """Return the model comparison and the prediction score, where the result has them."""
    tested = result.comparison is not None and result.comparison.test is not None
    return list(filter(None, (comparison_line(result) if tested else "", score_line(result))))


def conventions(problem: Problem) -> list[str]:
    """State the baseline levels, the reference class and the units of dates."""
    design = problem.design
    told = [
        f"“{name}” counts in {UNITS[kind]}."
        for name in dict.fromkeys((design.formula.y, *design.values))
        if (kind := design.table[name].kind) in UNITS
    ]
    for label in target_of(problem).baseline_classes():
        told.append(f"Each class is compared with {label}, the baseline.")
    return told + presenter_for(problem).baselines()


def _all_excluded(result: Result) -> list[Note]:
    """Return a full list of the excluded rows, if they are too many for the usual note."""
    if len(excluded := result.settings.exclude) > MAX_ROWS_IN_A_NOTE:
        rows = rows_named(excluded, result.problem.design.table.row_word, len(excluded))
        return [Remark(f"Excluded: {rows}.")]
    return []


def notes_on_data(result: Result) -> list[Note]:
    """Return the notes on how the file was read, and on the rows and columns of the fit."""
    design = result.problem.design
    return [*design.table.notes, *design.notes, *_all_excluded(result)]


def all_notes(result: Result) -> list[Note]:
    """Return the result's notes, a full list of many excluded rows, and the conventions."""
    return [*result.remarks, *_all_excluded(result), *map(Remark, conventions(result.problem))]


def grids(result: Result, most_predictions: int = 1000) -> list[TextTable]:
    """Return every table of the result."""
    presenter = presenter_for(result.problem)
    found = [
        presenter.groups_grid(result),
        presenter.group_tests_grid(result),
        presenter.parameter_grid(result),
        presenter.term_tests_grid(result),
        *result_tables.estimate_grids(result),
        result_tables.statistics_grid(result),
        target_of(result.problem).confusion_grid(result),
        checks_grid(result) if result.given.checks else NO_TABLE,
        *result_tables.prediction_grids(result, most_predictions),
    ]
    return [table for table in found if table.rows]
