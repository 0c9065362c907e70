"""The coefficients with their confidence intervals."""

from dataclasses import replace
from typing import TypeGuard

import numpy as np

from linreg_gui.charts.primitives.figure import Figure, Key, message
from linreg_gui.charts.primitives.intervals import interval_figure
from linreg_gui.charts.scene import Scene
from linreg_gui.inference.effects.standardised import standardised_coefficients
from linreg_gui.models.problem import Problem
from linreg_gui.models.terms_problem import TermsProblem

MAX_TERMS = 30


def has_slopes(problem: Problem) -> TypeGuard[TermsProblem]:
    """Whether the model has coefficients that can share an axis. A curve's parameters cannot."""
    return isinstance(problem, TermsProblem) and len(problem.basis) > problem.basis.intercept


@np.errstate(all="ignore")
def coefficients_chart(scene: Scene) -> Figure:
    """Draw a forest plot of the coefficients, without the intercept. Of many, show the largest."""
    inference, problem = scene.study.inference, scene.study.problem
    if not has_slopes(problem) or problem.no_optimum:
        return message("This fit has no coefficients to compare.")
    standardised = standardised_coefficients(inference, problem)
    rows = np.flatnonzero(np.isfinite(standardised.value))
    keys = []
    if len(rows) > MAX_TERMS:
        keys.append(Key(f"The {MAX_TERMS} largest of {len(rows):,}, by standardised size."))
        rows = np.sort(rows[np.argsort(-np.abs(standardised.value[rows]))[:MAX_TERMS]])
    estimate = standardised if scene.view.standardised else inference.coefficients
    value, low, high = (part[rows] for part in estimate.interval(inference.level))
    label = "standardised coefficient" if scene.view.standardised else "coefficient"
    figure = interval_figure(
        [problem.coefficient_names[row] for row in rows], value, low, high, label
    )
    if "unclear" in figure.marks:
        keys.insert(0, Key("interval contains 0", "muted", "line"))
    if not inference.obstacle:
        keys.insert(0, Key(f"{100 * inference.level:g}% confidence interval", "run0", "line"))
    return replace(figure, keys=tuple(keys), title="Coefficients")
