"""The model and its loss, row by row."""

from linreg_gui.core.formatting import count
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.mathematics import maths, with_maths
from linreg_gui.presentation.worked.markup import (
    display,
    number,
    paragraph,
    table,
    with_prediction,
)
from linreg_gui.presentation.worked.notation import FirstRows, notation_for, sum_sign
from linreg_gui.study.study import Study


def _loss(problem: Problem) -> str:
    """Show the formula of the loss J(θ), with any penalties."""
    family, penalties = problem.family, problem.options.penalties
    total, strengths = rf"{sum_sign(problem)} \ell", []
    if penalties:
        added = " + ".join(PENALTIES[each].formula for each in penalties)
        mean = problem.options.loss == "mean"
        total += rf" + \frac{{1}}{{m}} \left({added}\right)" if mean else f" + {added}"
        strengths = [f"{PENALTIES[each].label} λ = {number(λ)}." for each, λ in penalties.items()]
        strengths.append("The intercept is not penalised.")
    formulas = display(rf"J(\theta) = {total},", rf"\ell = {with_prediction(family.formula)}")
    return formulas + paragraph(with_maths(with_prediction(family.symbols)), *strengths)


def _table(study: Study, rows: FirstRows, columns: dict[str, list[str]]) -> str:
    """Tabulate these columns with each row's loss, and sum the losses to J."""
    problem = study.problem
    if rows.weights is not None:
        columns[maths("w")] = list(map(number, rows.weights))
    parts = rows.weight * rows.loss.value
    columns[maths(r"\ell" if rows.weights is None else r"w \, \ell")] = list(map(number, parts))

    result, total = study.result, study.result.loss * problem.divisor
    penalty = sum(float(each.value(study.state.theta)) for each in problem.penalties)
    below = {count(rows.others, "more row"): total - penalty - parts.sum()} if rows.others else {}
    if problem.options.penalties:
        below["penalty"] = penalty
    sums = {"sum": total} if problem.options.loss == "mean" else {}
    sums[maths(r"J(\theta)")] = result.loss
    lines = [list(row) for row in zip(rows.labels, *columns.values(), strict=True)]
    blank = [""] * (len(columns) - 1)
    lines += [[title, *blank, number(value)] for title, value in (below | sums).items()]
    return table(["", *columns], lines, totals=len(sums))


def model_and_loss(study: Study) -> str:
    """Write the page that shows the model, its loss, and the loss of the first rows."""
    problem, theta = study.problem, study.state.theta
    notation = notation_for(problem)
    rows = notation.first_rows(theta)
    return (
        notation.hypothesis(theta)
        + _loss(problem)
        + notation.row_weights()
        + _table(study, rows, notation.columns(rows))
        + notation.conventions()
    )
