"""The keys above a fit's plot: its equation, and its loss or R²."""

import numpy as np

from linreg_gui.charts.fit.layout import applied
from linreg_gui.charts.primitives.colouring import Colouring, colour_keys
from linreg_gui.charts.primitives.figure import Key
from linreg_gui.charts.scene import Scene
from linreg_gui.core.formatting import format_number, signed
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.equations import Coefficients, equations, level_equation

MAX_LEVEL_EQUATIONS = 3
MAX_PRINTED_TERMS = 12
"""An exported figure has the whole equation, or none if it has more coefficients than this."""


def _coefficients(scene: Scene, *, best: bool = False) -> Coefficients:
    problem, result = scene.study.problem, scene.result
    if best:
        return Coefficients(problem.best_raw, problem.best_scaled)
    return Coefficients(result.raw, result.scaled)


def stated(scene: Scene, *, best: bool = False) -> list[str]:
    """Return the equation of the current fit, or of the `best` one, if there is room for it."""
    problem = scene.study.problem
    if problem.outputs > 1 or (scene.printed and problem.size > MAX_PRINTED_TERMS):
        return []
    return equations(problem, _coefficients(scene, best=best), whole=scene.printed)


def score(problem: Problem, deviance: float) -> str:
    name = "R²" if problem.family.link.is_identity else "pseudo-R²"
    if problem.family.link.is_identity and not problem.centred:
        name = "uncentred R²"
    value = problem.explained(deviance)
    shown = f"{round(value, 4) + 0.0:.4f}" if abs(value) < 1e3 else format_number(value, 3)
    return f"{name} = {signed(shown)}"


@np.errstate(all="ignore")
def headline(scene: Scene, *, grouped: bool = False, show_best: bool = True) -> list[Key]:
    """Return keys for the current fit and the optimum. `grouped` lines have several colours."""
    problem, result = scene.study.problem, scene.result

    # A run lowers the loss, and drawn residuals make it up. R² on the way can be far below 0,
    # or under a penalty above the answer's.
    residuals = "residuals" in applied(problem, scene.view) and not scene.answer
    as_loss = residuals or not scene.at_answer

    def summary(loss: float, deviance: float, *, best: bool = False) -> str:
        figure = f"loss {signed(format_number(loss, 4))}" if as_loss else score(problem, deviance)
        return ",  ".join([figure, *stated(scene, best=best)])

    colour = "ink" if grouped else scene.fit_colour
    text = summary(result.loss, result.deviance)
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
        best = summary(problem.objective.floor, problem.best_deviance, best=True)
        keys.append(Key(f"{problem.optimum_label}:  {best}", "ink", "dashed", True, equation=True))
    return keys


def with_level_equations(scene: Scene, colouring: Colouring, keys: list[Key]) -> list[Key]:
    """Replace the equation by one for each level, if the category has only a few."""
    problem, design = scene.study.problem, scene.study.problem.design
    category = design.categories.get(colouring.name)
    if not category or problem.terms is None or len(design.values) > 2:
        return keys
    if len(design.basis.categories) > 1 or len(category.levels) > MAX_LEVEL_EQUATIONS:
        return keys
    lines = []
    for level in category.levels:
        text = level_equation(problem.terms, _coefficients(scene), level, whole=scene.printed)
        colour = colouring.colours[np.searchsorted(colouring.values, level.value)]
        label = f"{colouring.name} = {level.label}"
        key = Key(f"{label}:  {text}", colour, "line", whole_row=True)
        lines.append(key._replace(equation=True, brief=label))
    fit = Key(score(problem, scene.result.deviance), "ink", equation=True)
    doubled = colour_keys(colouring, range(len(colouring.labels)))
    return [*lines, fit, *(key for key in keys[1:] if key not in doubled)]
