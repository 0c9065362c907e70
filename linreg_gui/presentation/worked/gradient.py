"""The gradient as a sum over the rows."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import count
from linreg_gui.models.penalties.penalty import total_ridge
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.mathematics import maths, with_maths
from linreg_gui.presentation.worked.markup import (
    display,
    name,
    number,
    paragraph,
    table,
    theta_at,
    with_prediction,
    without_rounding,
)
from linreg_gui.presentation.worked.notation import notation_for, sum_sign
from linreg_gui.study.study import Study

MAX_COEFFICIENTS = 6


def _unpenalised_gradient(problem: Problem, theta: Floats) -> Floats:
    """The gradient of the summed loss without any penalty, as (size,)."""
    total = problem.divisor * problem.objective.smooth_gradient(theta)
    return total - total_ridge(penalties) * theta if (penalties := problem.penalties) else total


def gradient_by_rows(study: Study) -> str:
    """Write the page that shows each row's contribution to the gradient."""
    problem, theta = study.problem, study.state.theta
    notation = notation_for(problem)
    rows, penalised = notation.first_rows(theta), bool(problem.options.penalties)
    shown = min(len(rows.x), MAX_COEFFICIENTS)
    slopes, slope = np.atleast_2d(rows.loss.slope)[0], with_prediction(problem.family.slope_formula)
    parts = (rows.weight * slopes * rows.x[:shown]).T
    from_rows = _unpenalised_gradient(problem, theta)[:shown]
    total = (
        problem.divisor * problem.objective.evaluate(theta)[1][:shown] if penalised else from_rows
    )

    below = {count(rows.others, "more row"): from_rows - parts.sum(axis=0)} if rows.others else {}
    if penalised:
        below["penalty"] = total - from_rows
    total = without_rounding(total, np.abs(parts).sum(axis=0))
    sums = {"sum": total} if problem.options.loss == "mean" else {}
    sums[maths(rf"\nabla J({theta_at(study.state.iteration)})")] = total / problem.divisor
    lines = [
        [label, number(value), *map(number, part)]
        for label, value, part in zip(rows.labels, slopes, parts, strict=True)
    ]
    lines += [[title, "", *map(number, values)] for title, values in (below | sums).items()]
    names, which = problem.names, f"The first {shown} of {problem.size:,} are shown."
    if problem.outputs > 1:
        labels = [problem.coefficient_labels[index] for index in problem.kept[:shown]]
        names = [str(label["term"]) for label in labels]
        which += f" They are those of {name(str(labels[0]['class']))}."
    headings = ["", maths(slope), *(f"<b>{name(each, 16)}</b>" for each in names[:shown])]
    formula = rf"\nabla J(\theta) = {sum_sign(problem)} {slope} \, {notation.derivative}"
    return (
        display(formula + (r" + \text{the penalty’s gradient}" if penalised else ""))
        + paragraph(
            with_maths(with_prediction(problem.family.symbols)),
            "Each row adds one term to each coefficient’s derivative.",
            with_maths(notation.intercept) if problem.centred else "",
            which if problem.size > shown else "",
        )
        + table(headings, lines, totals=len(sums))
        + notation.conventions()
    )
