"""The fit in words and numbers, above the plot."""

import numpy as np

from linreg_gui.charts.figure import Key
from linreg_gui.charts.fit.layout import applied
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import format_number, shortened, signed
from linreg_gui.models.problem import Problem

MOST_TERMS = 4
MOST_PRINTED_TERMS = 12
"""A figure for print has the whole equation, or past this many coefficients none."""


def equation(problem: Problem, raw: Floats, *, whole: bool = False, digits: int = 6) -> str:
    """Unless it is to be `whole`, with its first few terms and short names."""
    most, letters = (len(raw), 10**6) if whole else (MOST_TERMS, 22)
    design, terms = problem.design, problem.terms
    if terms is None:
        pairs = zip(problem.coefficient_names, raw.tolist(), strict=True)
        return ",  ".join(f"{name} = {signed(format_number(at, digits))}" for name, at in pairs)
    target = shortened(design.formula.target_name, letters)
    if design.formula.exposure:
        target += f" / {shortened(design.formula.exposure, letters)}"
    lefts = [f"{target} = {label}" for label in terms.output_classes] or [target]
    if len(design.classes) == 2 and design.trials is None:
        lefts = [f"{target} = {design.classes[1]}"]
    sums = []
    for left, numbers in zip(lefts, raw.reshape(len(lefts), -1), strict=True):
        shown = terms.reduction.kept
        if problem.options.penalties and numbers[shown].any():
            shown = shown[numbers[shown] != 0]
        parts = []
        for index in shown[:most]:
            term, number = design.basis.terms[index], format_number(abs(numbers[index]), digits)
            product = f"{number}·{shortened(term.typeset_name, letters)}"
            parts += ["−" if numbers[index] < 0 else "+", product if term.factors else number]
        if len(shown) > most:
            parts += ["+", "…"]
        right = parts[0].strip("+") + " ".join(parts[1:])
        sums.append(f"{problem.loss.link_label.format(left)} = {right}")
    return ";  ".join(sums)


def stated(scene: Scene, raw: Floats) -> list[str]:
    """The equation, if there is room for it."""
    problem = scene.study.problem
    if problem.outputs > 1 or (scene.printed and problem.size > MOST_PRINTED_TERMS):
        return []
    return [equation(problem, raw, whole=scene.printed, digits=4)]


def score(problem: Problem, deviance: float) -> str:
    name = "R²" if problem.loss.additive else "pseudo-R²"
    if problem.loss.additive and not problem.centred:
        name = "uncentred R²"
    value = problem.explained(deviance)
    shown = f"{round(value, 4) + 0.0:.4f}" if abs(value) < 1e3 else format_number(value, 3)
    return f"{name} = {signed(shown)}"


@np.errstate(all="ignore")
def headline(scene: Scene, *, grouped: bool = False, show_best: bool = True) -> list[Key]:
    """The fit on show, and the answer if that is another. `grouped` lines have many colours."""
    problem, result = scene.study.problem, scene.result

    # Where the residuals are drawn, the figure beside them is the loss that they make up.
    as_loss = "residuals" in applied(problem, scene.view) and not scene.answer

    def summary(loss: float, deviance: float, raw: Floats) -> str:
        figure = f"loss {format_number(loss, 4)}" if as_loss else score(problem, deviance)
        return ",  ".join([figure, *stated(scene, raw)])

    colour = "ink" if grouped else scene.fit_colour
    text = summary(result.loss, result.deviance, result.raw)
    now = Key(text, colour, "line", whole_row=True, equation=True)
    if problem.no_optimum:
        return [now, Key("There is no finite best fit: a steeper one is always better.")]
    if scene.at_answer:
        return [now]
    keys = [now._replace(text=f"Now:  {now.text}")]
    if show_best:
        best = summary(problem.objective.floor, problem.best_deviance, problem.best_raw)
        keys.append(Key(f"{problem.optimum_label}:  {best}", "ink", "dashed", True, equation=True))
    return keys
