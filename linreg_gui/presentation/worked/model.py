"""The model and its loss, row by row."""

import math
from html import escape

from linreg_gui.core.formatting import count
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.worked.markup import display, maths, name, number, paragraph, table
from linreg_gui.presentation.worked.rows import FirstRows, conventions, first_rows, sum_sign
from linreg_gui.study.study import Study

MAX_TERMS = 4
MAX_OUTPUTS = 3


def _predictor(study: Study) -> str:
    problem, theta = study.problem, study.state.theta
    if isinstance(problem, CurveProblem):
        pairs = zip(problem.coefficient_names, problem.raw(theta), strict=True)
        values = ", ".join(f"{name(each)} = {number(value)}" for each, value in pairs)
        return display(f"<i>h</i> = {escape(problem.equation_text)}") + paragraph(f"with {values}")
    terms = problem.terms
    size, first = problem.size // problem.outputs, int(terms.basis.intercept)
    symbols, numbers = [], []
    for index, value in enumerate(theta[: min(size, MAX_TERMS)]):
        place = index + 1 - first
        symbols.append(f"θ_{place} x_{place}" if place else "θ_0")
        term = name(terms.basis.names[terms.reduction.kept[index]])
        numbers.append(f"{number(value)}·{term}" if place else number(value))
    rest = " + …" if size > MAX_TERMS else ""
    offset = "" if problem.objective_design.offset is None else " + log(exposure)"
    subject = (
        f"For {name(terms.output_classes[0])}, one of the classes," if terms.outputs > 1 else "Now,"
    )
    if problem.options.standardize:
        subject += " with standardised terms,"
    return display(maths(f"h = θᵀx = {' + '.join(symbols)}{rest}{offset}")) + paragraph(
        subject, f"<i>h</i> = {' + '.join(numbers).replace('+ −', '− ')}{rest}{offset}"
    )


def _kernel(study: Study) -> str:
    problem, settings = study.problem, study.result.settings
    if not isinstance(problem, LocalProblem):
        return ""
    kernel = KERNELS[settings.kernel]
    point = ", ".join(f"{name(each)} = {number(at)}" for each, at in problem.query.items())
    return paragraph(
        f"The line is for {point}. The {kernel.label} kernel gives each row a weight",
        maths(f"w = {kernel.formula}, where u is its distance from there over τ ="),
        f"{number(settings.bandwidth or math.nan)}.",
        "These rows weigh most.",
    )


def _formula(problem: Problem) -> str:
    family, penalties = problem.family, problem.options.penalties
    total = f"{sum_sign(problem)}ℓ"
    if penalties:
        added = " + ".join(PENALTIES[each].formula for each in penalties)
        total += f" + ({added})/m" if problem.options.loss == "mean" else f" + {added}"
    strengths = [f"{PENALTIES[each].label} λ = {number(λ)}." for each, λ in penalties.items()]
    if penalties:
        strengths.append("The intercept is not penalised.")
    row = paragraph("A row’s loss is", maths(f"ℓ = {family.formula}."), *strengths)
    return display(maths(f"J(θ) = {total}")) + row


def _table(study: Study, rows: FirstRows) -> str:
    problem = study.problem
    terms, classes = problem.terms, problem.design.classes
    columns = {}
    if problem.outputs > 1 and terms:
        columns["<i>y</i>"] = [name(classes[int(code)], 12) for code in rows.y]
        for label, h in zip(terms.output_classes[:MAX_OUTPUTS], rows.h, strict=False):
            columns[f"<i>h</i><sub>{name(label, 12)}</sub>"] = list(map(number, h))
    else:
        figures = {"y": rows.y, "h": rows.h[0]}
        if terms and problem.size == 1 + terms.basis.intercept:
            figures = {"x_1": rows.x[-1], **figures}
        if not problem.family.link.is_identity:
            figures["μ"] = rows.mean
        columns = {maths(each): list(map(number, values)) for each, values in figures.items()}
    if rows.weights is not None:
        columns["<i>w</i>"] = list(map(number, rows.weights))
    parts = rows.weight * rows.loss.value
    columns["ℓ" if rows.weights is None else maths("w ℓ")] = list(map(number, parts))

    result, total = study.result, study.result.loss * problem.divisor
    penalty = terms.penalty_at(result.scaled) if terms and problem.options.penalties else 0.0
    below = {count(rows.others, "more row"): total - penalty - parts.sum()} if rows.others else {}
    if problem.options.penalties:
        below["penalty"] = penalty
    sums = {"sum": total} if problem.options.loss == "mean" else {}
    sums[f"<b>{maths('J(θ)')}</b>"] = result.loss
    lines = [list(row) for row in zip(rows.labels, *columns.values(), strict=True)]
    blank = [""] * (len(columns) - 1)
    lines += [[title, *blank, number(value)] for title, value in (below | sums).items()]
    return table(["", *columns], lines, totals=len(sums))


def _likelihood(study: Study) -> str:
    problem = study.problem
    if not problem.family.gaussian or isinstance(problem, LocalProblem):
        return ""
    squares = study.result.deviance
    now, best = (problem.log_likelihood(each) or 0.0 for each in (squares, problem.best_deviance))
    formula = "log L = −(n/2) log(2πσ²) − Σ ℓ / σ²"
    if problem.design.weights is not None:
        formula = "log L = −½ Σ log(2πσ²/w) − Σ w ℓ / σ²"
    falling = "loss without its penalty" if problem.options.penalties else "loss"
    return (
        paragraph(maths("If y is h plus Gaussian noise, the log-likelihood of the n rows is"))
        + display(maths(formula))
        + paragraph(
            f"So it rises as the {falling} falls. With the likeliest deviation,",
            f"<i>σ</i> = {number((squares / len(problem.design)) ** 0.5)},",
            f"it is now {number(now)}.",
            f"At the optimum it is {number(best)}." if math.isfinite(best) else "",
        )
    )


def model_and_loss(study: Study) -> str:
    problem, family = study.problem, study.problem.family
    mean = (
        ""
        if family.link.is_identity
        else f"The {family.mean_label} is {maths(f'μ = {family.link.inverse_formula}')}."
    )
    parts = (
        _predictor(study),
        paragraph(mean),
        _formula(problem),
        _kernel(study),
        _table(study, first_rows(problem, study.state.theta)),
        conventions(problem),
        _likelihood(study),
    )
    return "".join(parts)
