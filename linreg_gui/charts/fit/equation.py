"""The fit in words and numbers, above the plot."""

from collections import defaultdict

import numpy as np

from linreg_gui.charts.fit.layout import applied, has_class_rows
from linreg_gui.charts.primitives.colouring import Colouring, colour_keys
from linreg_gui.charts.primitives.figure import Key
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import format_number, shortened, signed
from linreg_gui.design.factors import Category
from linreg_gui.design.terms import Term
from linreg_gui.models.problem import Problem
from linreg_gui.models.terms_problem import TermsProblem

MAX_TERMS = 4
MAX_LEVEL_EQUATIONS = 3
MAX_PRINTED_TERMS = 12
"""A figure for print has the whole equation, or past this many coefficients none."""


def _sum(products: list[tuple[Term, float]], *, whole: bool, digits: int) -> str:
    """Of coefficients times terms; unless it is to be `whole`, the first few, with short names."""
    parts = []
    for term, value in products if whole else products[:MAX_TERMS]:
        number = format_number(abs(value), digits)
        product = f"{number}·{term.typeset_name if whole else shortened(term.typeset_name, 22)}"
        parts += ["−" if value < 0 else "+", product if term.factors else number]
    if len(products) > MAX_TERMS and not whole:
        parts += ["+", "…"]
    return parts[0].strip("+") + " ".join(parts[1:]) if parts else "0"


def _left_sides(problem: TermsProblem, *, whole: bool) -> list[str]:
    """What θᵀx is, for each output."""
    design, formula = problem.design, problem.design.formula
    target = formula.target_name if whole else shortened(formula.target_name, 22)
    if design.offset is not None:
        target += f" / {formula.denominator}"
    classes = problem.output_classes or (design.classes[1:] if has_class_rows(design) else ())
    events = [f"{target} = {label}" for label in classes] or [target]
    return [problem.family.link.label.format(event) for event in events]


def _products(problem: TermsProblem, raw: Floats) -> list[tuple[Term, float]]:
    """One output's terms and coefficients, without those that are dropped or penalised to zero."""
    present = ~np.isnan(raw)
    if problem.options.penalties and raw[present].any():
        present &= raw != 0
    return [(problem.basis.terms[index], float(raw[index])) for index in np.flatnonzero(present)]


def equation(problem: Problem, raw: Floats, *, whole: bool = False, digits: int = 6) -> str:
    """Unless it is to be `whole`, with its first few terms and short names."""
    if (terms := problem.terms) is None:
        right = problem.fitted_equation(raw, digits).replace("*", "·").replace("-", "−")
        return f"{problem.design.formula.target_name} = {right.replace('e−', 'e-')}"
    lefts = _left_sides(terms, whole=whole)
    return ";  ".join(
        f"{left} = {_sum(_products(terms, numbers), whole=whole, digits=digits)}"
        for left, numbers in zip(lefts, raw.reshape(len(lefts), -1), strict=True)
    )


def _level_equations(scene: Scene, category: Category) -> list[str]:
    """The equation of each level's own line, in a sum of terms with no other category."""
    terms, whole = scene.study.problem.terms, scene.printed
    assert terms is not None
    (left,), equations = _left_sides(terms, whole=whole), []
    for level in category.levels:
        sums: dict[Term, float] = defaultdict(float)
        for term, value in _products(terms, scene.result.raw):
            if set(term.levels) <= {level}:
                sums[Term(tuple(f for f in term.factors if f != level))] += value
        products = sorted(sums.items(), key=lambda product: bool(product[0].factors))
        equations.append(f"{left} = {_sum(products, whole=whole, digits=4)}")
    return equations


def stated(scene: Scene, raw: Floats) -> list[str]:
    """The equation, if there is room for it."""
    problem = scene.study.problem
    if problem.outputs > 1 or (scene.printed and problem.size > MAX_PRINTED_TERMS):
        return []
    return [equation(problem, raw, whole=scene.printed, digits=4)]


def score(problem: Problem, deviance: float) -> str:
    name = "R²" if problem.family.link.is_identity else "pseudo-R²"
    if problem.family.link.is_identity and not problem.centred:
        name = "uncentred R²"
    value = problem.explained(deviance)
    shown = f"{round(value, 4) + 0.0:.4f}" if abs(value) < 1e3 else format_number(value, 3)
    return f"{name} = {signed(shown)}"


@np.errstate(all="ignore")
def headline(scene: Scene, *, grouped: bool = False, show_best: bool = True) -> list[Key]:
    """The fit on show, and the answer if that is another. `grouped` lines have many colours."""
    problem, result = scene.study.problem, scene.result

    # A run lowers the loss, and drawn residuals make it up. R² on the way can be far below 0,
    # or under a penalty above the answer's.
    residuals = "residuals" in applied(problem, scene.view) and not scene.answer
    as_loss = residuals or not scene.at_answer

    def summary(loss: float, deviance: float, raw: Floats) -> str:
        figure = f"loss {signed(format_number(loss, 4))}" if as_loss else score(problem, deviance)
        return ",  ".join([figure, *stated(scene, raw)])

    colour = "ink" if grouped else scene.fit_colour
    text = summary(result.loss, result.deviance, result.raw)
    now = Key(text, colour, "line", whole_row=True, equation=True)
    if problem.no_optimum:
        return [
            now,
            Key("There is no best fit: coefficients can grow without end.", whole_row=True),
        ]
    if scene.at_answer:
        return [now]
    keys = [now._replace(text=f"Now:  {now.text}")]
    if show_best:
        best = summary(problem.objective.floor, problem.best_deviance, problem.best_raw)
        keys.append(Key(f"{problem.optimum_label}:  {best}", "ink", "dashed", True, equation=True))
    return keys


def with_level_equations(scene: Scene, colouring: Colouring, keys: list[Key]) -> list[Key]:
    """With an equation for each of a few levels, which reads better than one with them all."""
    problem, design = scene.study.problem, scene.study.problem.design
    category = design.categories.get(colouring.name)
    if not category or problem.terms is None or len(design.values) > 2:
        return keys
    if len(design.basis.categories) > 1 or len(category.levels) > MAX_LEVEL_EQUATIONS:
        return keys
    lines = []
    for level, text in zip(category.levels, _level_equations(scene, category), strict=True):
        colour = colouring.colours[np.searchsorted(colouring.values, level.value)]
        label = f"{colouring.name} = {level.label}"
        key = Key(f"{label}:  {text}", colour, "line", whole_row=True)
        lines.append(key._replace(equation=True, brief=label))
    fit = Key(score(problem, scene.result.deviance), "ink", equation=True)
    doubled = colour_keys(colouring, range(len(colouring.labels)))
    return [*lines, fit, *(key for key in keys[1:] if key not in doubled)]
