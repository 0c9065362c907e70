"""The keys above a fit's plot: its equation, and its loss or R²."""

import numpy as np

from linreg_gui.charts.fit.layout import applied
from linreg_gui.charts.primitives.colouring import Colouring, colour_keys
from linreg_gui.charts.primitives.figure import Key
from linreg_gui.charts.scene import Scene
from linreg_gui.core.formatting import format_number, printable, signed
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.equations import Coefficients
from linreg_gui.presentation.kinds.catalogue import presenter_for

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
    return presenter_for(problem).equations(_coefficients(scene, best=best), whole=scene.printed)


def score(problem: Problem, deviance: float) -> str:
    """Format the R² or pseudo-R² of a fit with this deviance."""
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

    # Show the loss during a run, or when residuals are drawn. Before convergence R² can be far
    # below 0 or, with a penalty, above its final value.
    residuals = "residuals" in applied(problem, scene.view) and not scene.answer
    as_loss = residuals or not scene.at_answer

    def summary(loss: float, deviance: float, start: str, *, best: bool = False) -> Key:
        """A key with a fit's equation and its loss or R², after the prefix `start`."""
        figure = f"loss {signed(format_number(loss, 4))}" if as_loss else score(problem, deviance)
        equation = stated(scene, best=best)
        # On screen the equation goes last, where it can be elided.
        parts = [*equation, figure] if scene.printed else [figure, *equation]
        key = Key(start + ",  ".join(parts), whole_row=True, equation=True)
        if scene.printed and equation:
            terms = presenter_for(problem).typeset_terms(_coefficients(scene, best=best).raw)
            left = printable(f"{start}{problem.design.formula.target_name}").replace("$", r"\$")
            right = " ".join(f"${term}$" for term in terms)
            return key._replace(typeset=f"{left} = {right},  {figure}" if terms else "")
        return key

    start = "" if scene.at_answer or problem.no_optimum else "Now:  "
    now = summary(result.loss, result.deviance, start)
    keys = [now._replace(colour="ink" if grouped else scene.fit_colour, swatch="line")]
    if problem.no_optimum:
        keys.append(Key("There is no best fit: coefficients can grow without end.", whole_row=True))
    elif show_best and not scene.at_answer:
        start = f"{presenter_for(problem).optimum_label}:  "
        best = summary(problem.objective.floor, problem.best_deviance, start, best=True)
        keys.append(best._replace(colour="ink", swatch="dashed"))
    return keys


def with_level_equations(scene: Scene, colouring: Colouring, keys: list[Key]) -> list[Key]:
    """Replace the equation by one for each level, if the category has only a few."""
    problem, design = scene.study.problem, scene.study.problem.design
    category = design.categories.get(colouring.name)
    if not category or len(design.values) > 2 or len(design.basis.categories) > 1:
        return keys
    levels = category.levels if len(category.levels) <= MAX_LEVEL_EQUATIONS else ()
    texts = presenter_for(problem).level_equations(
        _coefficients(scene), levels, whole=scene.printed
    )
    if not texts:
        return keys
    lines = []
    for level, text in zip(levels, texts, strict=True):
        colour = colouring.colours[np.searchsorted(colouring.values, level.value)]
        if scene.printed:  # the legend stays, in case the equations are turned off
            lines.append(Key(f"{level.label}:  {text}", equation=True))
        else:
            text = f"{colouring.name} = {level.label}:  {text}"
            lines.append(Key(text, colour, "line", whole_row=True, equation=True))
    fit = Key(score(problem, scene.result.deviance), "ink", equation=True)
    doubled = [] if scene.printed else colour_keys(colouring, range(len(colouring.labels)))
    return [*lines, fit, *(key for key in keys[1:] if key not in doubled)]
