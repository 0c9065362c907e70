"""The regularisation path chart: the coefficients against λ, and the cross-validated λ."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linreg_gui.charts.primitives.figure import (
    Axis,
    Figure,
    Key,
    Line,
    Mark,
    Points,
    message,
    segment,
)
from linreg_gui.charts.primitives.palette import RUN_COLOURS, nth_colour
from linreg_gui.charts.scene import Scene
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number, shortened
from linreg_gui.inference.penalty_path import PenaltyPath, penalty_path
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.optim.suggest import tidy
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.problems import build_problem

MAX_TERMS = 40


def penalties_of(problem: Problem) -> list[str]:
    """The names of the penalties that this model takes."""
    return [name for name in PENALTIES if name in problem.spans]


def selected_penalty(scene: Scene) -> str:
    """The penalty that the view selects, or else the last one in use, or else ridge."""
    problem = scene.study.problem
    if scene.view.validation in PENALTIES:
        return scene.view.validation
    return [next(iter(PENALTIES)), *problem.options.penalties][-1]


@cache_last
def _penalised(problem: Problem, objective: Mapping[str, Any]) -> Problem:
    """Build the problem again with the penalised settings in `objective`."""
    return build_problem(problem.design.table, Settings().changed(objective), [problem])


def path_of(scene: Scene, name: str) -> PenaltyPath:
    """The regularisation path of the named penalty, for the scene's model."""
    problem, settings = scene.study.problem, scene.study.settings
    if problem.design.categories and not problem.options.penalties:
        # A penalty gives every level of a category its own term.
        problem = _penalised(problem, settings.part("objective") | {name: 1.0})
    return penalty_path(problem, name, settings.folds, settings.seed)


def strength_axis(name: str) -> Axis:
    """The log axis for the λ of the named penalty."""
    return Axis(f"{PENALTIES[name].label.lower()} λ", kind="log")


def choice_at(scene: Scene, x: float) -> dict[str, float]:
    """The change of settings for a click at this position."""
    return {selected_penalty(scene): tidy(10 ** min(x, 100))}


def penalty_path_chart(scene: Scene) -> Figure:
    problem, name = scene.study.problem, selected_penalty(scene)
    if not penalties_of(problem):
        return message("This model has no penalty.")
    path = path_of(scene, name)
    x, present = np.log10(path.strengths), path.fits.coefficients != 0
    # From the right, each term enters at the last λ where it is not zero.
    entries = np.where(present.any(axis=0), len(x) - 1 - present[::-1].argmax(axis=0), -1)
    sizes = np.abs(path.fits.coefficients[entries, np.arange(len(entries))])
    sparse = ((entries >= 0) & (entries < len(x) - 1)).any()
    order = (
        np.lexsort((-sizes, -entries)) if sparse else np.argsort(-np.ptp(path.fits.coefficients, 0))
    )
    across = strength_axis(name).including(x, margin=0.02)
    up = Axis("standardised coefficient").including(path.fits.coefficients.ravel(), 0.0)

    suggested = float(np.log10(path.suggestion))
    marks: dict[str, Mark] = {"suggested": segment((suggested, suggested), up[1:3], "ink")}
    keys = [Key(f"cross-validation suggests {format_number(path.suggestion)}", "ink", "dashed")]
    simplest = path.within_one_standard_error
    marks["one standard error"] = segment((x[simplest], x[simplest]), up[1:3], "accent")
    value = format_number(path.strengths[simplest])
    keys.append(Key(f"within one standard error: {value}", "accent", "dashed"))
    if strength := problem.options.penalties.get(name):
        now = float(np.log10(strength))
        marks["now"] = segment((now, now), up[1:3], "muted", dashed=False)
        keys.append(Key(f"λ = {format_number(strength)}", "muted", "line"))
    for rank, index in list(enumerate(order[:MAX_TERMS]))[::-1]:
        y = path.fits.coefficients[:, index]
        if rank >= RUN_COLOURS:
            marks[f"term {rank}"] = Line(x, y, "muted", 1, opacity=0.6)
            continue
        marks[f"term {rank}"] = Line(x, y, nth_colour(rank))
        if 0 <= entries[index] < len(x) - 1:
            at = entries[index : index + 1] + 1  # where its line leaves zero
            marks[f"entry {rank}"] = Points(x[at], y[at], nth_colour(rank), size=8, opacity=1.0)
    for rank, index in enumerate(order[:RUN_COLOURS]):
        keys.append(Key(shortened(path.fits.names[index], 24), nth_colour(rank), "line"))
    if sparse:
        keys.append(Key("Dots: where each term enters the model."))
    if len(order) > MAX_TERMS:
        keys.append(Key(f"{MAX_TERMS} of {len(order):,} terms."))
    hint, title = "Click to set λ.", "Coefficients against λ"
    return Figure(across, up, marks, tuple(keys), hint=hint, title=title)
