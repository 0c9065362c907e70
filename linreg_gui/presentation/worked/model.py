"""The model and its loss, row by row."""

import math
from html import escape

from linreg_gui.core.formatting import count
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.mathematics import maths, with_maths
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


def _hypothesis(study: Study) -> str:
    """The prediction h_θ(x), in symbols and then with the current coefficients."""
    problem, theta = study.problem, study.state.theta
    if isinstance(problem, CurveProblem):
        pairs = zip(problem.coefficient_names, problem.raw(theta), strict=True)
        values = ", ".join(f"{name(each)} = {number(value)}" for each, value in pairs)
        equation = display(f"{PREDICTION} =", after=escape(problem.equation_text))
        return equation + paragraph(f"with {values}")
    terms = problem.terms
    size, first = problem.size // problem.outputs, int(terms.basis.intercept)
    symbols, numbers = [], []
    for index, value in enumerate(theta[: min(size, MAX_TERMS)]):
        place = index + 1 - first
        symbols.append(rf"\theta_{place} x_{place}" if place else r"\theta_0")
        term = name(terms.basis.names[terms.reduction.kept[index]])
        numbers.append(f"{number(value)}·{term}" if place else number(value))
    if size > MAX_TERMS:
        symbols.append(r"\cdots")
        numbers.append("…")
    offset = ""
    if problem.objective_design.offset is not None:
        offset = r" + \log(\text{exposure})"
        numbers.append("log(exposure)")
    link, linear, subject = problem.family.link, r"\theta^T x", "Now,"
    if link.is_identity:
        formulas = [f"{PREDICTION} = {linear} = {' + '.join(symbols)}"]
    elif terms.outputs > 1:
        formulas = [f"{PREDICTION}_k = {link.inverse_formula},", r"z_k = \theta_k^T x"]
        subject = f"For the class {name(terms.output_classes[0])},"
        if terms.outputs < len(classes := problem.design.classes):
            subject = f"The baseline class, {name(classes[0])}, has {maths('z = 0')}. {subject}"
    else:
        formulas = [f"{PREDICTION} = g({linear}{offset}),", f"g(z) = {link.inverse_formula}"]
    if problem.options.standardize:
        subject += " with standardised terms,"
    value = f"{maths(PREDICTION if link.is_identity else 'z')}&nbsp;= {' + '.join(numbers)}."
    meaning = "" if link.is_identity else f"{maths(PREDICTION)} is the {problem.family.mean_label}."
    return display(*formulas) + paragraph(meaning, subject, value.replace("+ −", "− "))


def _kernel(study: Study) -> str:
    problem, settings = study.problem, study.result.settings
    if not isinstance(problem, LocalProblem):
        return ""
    kernel = KERNELS[settings.kernel]
    point = ", ".join(f"{name(each)} = {number(at)}" for each, at in problem.query.items())
    return paragraph(
        f"The line is for {point}. The {kernel.label} kernel gives each row a weight",
        with_maths(rf"$w = {kernel.formula}$, where $u$ is its distance from there over $\tau$ ="),
        f"{number(settings.bandwidth or math.nan)}.",
        "These rows have the largest weights.",
    )


def _loss(problem: Problem) -> str:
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


def _table(study: Study, rows: FirstRows) -> str:
    problem = study.problem
    terms, classes = problem.terms, problem.design.classes
    columns = {}
    if problem.outputs > 1 and terms:
        columns[maths("y")] = [name(classes[int(code)], 12) for code in rows.y]
        for label, z in zip(terms.output_classes[:MAX_OUTPUTS], rows.z, strict=False):
            columns[f"{maths('z')}<sub>{name(label, 12)}</sub>"] = list(map(number, z))
    else:
        figures = {"y": rows.y}
        if terms and problem.size == 1 + terms.basis.intercept:
            figures = {"x_1": rows.x[-1], **figures}
        if not problem.family.link.is_identity:
            figures["z"] = rows.z[0]
        figures[PREDICTION] = rows.mean
        columns = {maths(each): list(map(number, values)) for each, values in figures.items()}
    if rows.weights is not None:
        columns[maths("w")] = list(map(number, rows.weights))
    parts = rows.weight * rows.loss.value
    columns[maths(r"\ell" if rows.weights is None else r"w \, \ell")] = list(map(number, parts))

    result, total = study.result, study.result.loss * problem.divisor
    penalty = terms.penalty_at(result.scaled) if terms and problem.options.penalties else 0.0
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
    problem = study.problem
    rows = _table(study, first_rows(problem, study.state.theta))
    return _hypothesis(study) + _loss(problem) + _kernel(study) + rows + conventions(problem)
