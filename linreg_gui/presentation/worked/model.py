"""The model and its loss, row by row."""

import re
from html import escape

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import count
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.presentation.mathematics import maths, with_maths
from linreg_gui.presentation.typesetting import can_typeset, summands
from linreg_gui.presentation.worked.markup import (
    PREDICTION,
    display,
    name,
    number,
    paragraph,
    table,
    with_prediction,
)
from linreg_gui.presentation.worked.rows import FirstRows, conventions, first_rows, sum_sign
from linreg_gui.study.study import Study

MAX_TERMS = 4
MAX_OUTPUTS = 3
NOT_IN_MATHS_FONT = re.compile(r"[&\\\u0500-\U0010ffff]")
"""Characters of a name that ziamath may not be able to show."""


def _curve_hypothesis(problem: CurveProblem, theta: Floats) -> str:
    """Show a curve's equation, and the current value of each parameter."""
    pairs = zip(problem.coefficient_names, problem.raw(theta), strict=True)
    values = ", ".join(f"{name(each)} = {number(value)}" for each, value in pairs)
    expression = problem.fits.curve.expression
    if can_typeset(expression) and not NOT_IN_MATHS_FONT.search("".join(expression.names)):
        equation = display(f"{PREDICTION} =", *summands(expression), gap=" ")
    else:
        equation = display(f"{PREDICTION} =", after=escape(problem.equation_text))
    return equation + paragraph(f"with {values}")


def _terms_hypothesis(problem: TermsProblem, theta: Floats) -> str:
    """Show the prediction h_θ(x), in symbols and then with the current coefficients."""
    size, first = problem.size // problem.outputs, int(problem.basis.intercept)
    symbols, numbers = [], []
    for index, value in enumerate(theta[: min(size, MAX_TERMS)]):
        place = index + 1 - first
        symbols.append(rf"\theta_{place} x_{place}" if place else r"\theta_0")
        term = name(problem.basis.names[problem.reduction.kept[index]])
        numbers.append(f"{number(value)}·{term}" if place else number(value))
    if size > MAX_TERMS:
        symbols.append(r"\cdots")
        numbers.append("…")
    offset = ""
    if problem.design.offset is not None:
        offset = r" + \log(\text{exposure})"
        numbers.append("log(exposure)")
    link, linear, subject = problem.family.link, r"\theta^T x", "Now,"
    if link.is_identity:
        formulas = [f"{PREDICTION} = {linear} = {' + '.join(symbols)}"]
    elif problem.outputs > 1:
        formulas = [f"{PREDICTION}_k = {link.inverse_formula},", r"z_k = \theta_k^T x"]
        subject = f"For the class {name(problem.output_classes[0])},"
        if problem.outputs < len(classes := problem.design.classes):
            subject = f"The baseline class, {name(classes[0])}, has {maths('z = 0')}. {subject}"
    else:
        formulas = [f"{PREDICTION} = g({linear}{offset}),", f"g(z) = {link.inverse_formula}"]
    if problem.options.standardize:
        subject += " with standardised terms,"
    value = f"{maths(PREDICTION if link.is_identity else 'z')}&nbsp;= {' + '.join(numbers)}."
    meaning = "" if link.is_identity else f"{maths(PREDICTION)} is the {problem.family.mean_label}."
    return display(*formulas) + paragraph(meaning, subject, value.replace("+ −", "− "))


def _kernel(problem: LocalProblem) -> str:
    """Say how the kernel weights the rows around the query point."""
    kernel = KERNELS[problem.kernel]
    point = ", ".join(f"{name(each)} = {number(at)}" for each, at in problem.query.items())
    return paragraph(
        f"The line is for {point}. The {kernel.label} kernel gives each row a weight",
        with_maths(rf"$w = {kernel.formula}$, where $u$ is its distance from there over $\tau$ ="),
        f"{number(problem.bandwidth)}.",
        "These rows have the largest weights.",
    )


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


def _columns(figures: dict[str, Floats]) -> dict[str, list[str]]:
    """Format columns of numbers, whose headings are LaTeX."""
    return {maths(each): list(map(number, values)) for each, values in figures.items()}


def _terms_columns(problem: TermsProblem, rows: FirstRows) -> dict[str, list[str]]:
    """Return the columns that lead from each row's x and y to its prediction."""
    if problem.outputs > 1:
        columns = {maths("y"): [name(problem.design.classes[int(code)], 12) for code in rows.y]}
        for label, z in zip(problem.output_classes[:MAX_OUTPUTS], rows.z, strict=False):
            columns[f"{maths('z')}<sub>{name(label, 12)}</sub>"] = list(map(number, z))
        return columns
    x = {"x_1": rows.x[-1]} if problem.size == 1 + problem.basis.intercept else {}
    linear = {} if problem.family.link.is_identity else {"z": rows.z[0]}
    return _columns({**x, "y": rows.y, **linear, PREDICTION: rows.mean})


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
    rows = first_rows(problem, theta)
    if isinstance(problem, CurveProblem):
        hypothesis = _curve_hypothesis(problem, theta)
        columns = _columns({"y": rows.y, PREDICTION: rows.mean})
    else:
        hypothesis = _terms_hypothesis(problem.terms, theta)
        columns = _terms_columns(problem.terms, rows)
    kernel = _kernel(problem) if isinstance(problem, LocalProblem) else ""
    return (
        hypothesis + _loss(problem) + kernel + _table(study, rows, columns) + conventions(problem)
    )
