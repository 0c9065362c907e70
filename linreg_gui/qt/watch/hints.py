"""Hints that tell a new user what to do next in Watch."""

import re

from linreg_gui.charts.optimisation.convergence import STEP_LABELS
from linreg_gui.core.formatting import count
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.study.study import Study

REPLICATES = (
    "The target and the predictor look like replicates of one measurement. To fit them together, "
    "stack them into one column."
)
FOR_CURVES = (
    "Choose an equation from the list, or type one. Tick a category to fit a curve for each of "
    "its levels."
)


def fits_replicates(study: Study) -> bool:
    """Whether the default columns are two with the same heading, such as Drug A and Drug A_2."""
    settings = study.settings
    if not study.column_notes or study.state.iteration or not settings.x:
        return False
    headings = {re.sub(r"_\d+$", "", name) for name in (str(settings.y), *settings.x)}
    return len(headings) == 1 and headings <= study.table.by_name.keys()


def next_move(study: Study, *, playing: bool) -> str:
    """The hint that says what to do next, given the state of the run."""
    steps = study.state.iteration
    if steps and study.settings.solver == "exact":
        how = "press Play" if study.canvas else "choose another solver and press Play"
        return f"This is the best fit. To watch it being found, {how}."
    if playing:
        return (
            "Each step aims downhill on the contours, to bring the fit closer to the data and "
            "lower the loss. You can change any setting while it plays."
        )
    if not steps:
        return (
            "The fit starts as a guess, and the loss says how far it is from the data. Press Play "
            "or Space to watch the solver improve it, or → for one step."
        )
    if not study.ended:
        return (
            "Press → and ← to go a step at a time, or drag along the Progress chart. "
            "The Step tab has the arithmetic."
        )
    if not study.result.converged:
        return "The run has stopped. Change a setting and press Play to try again."
    again = "Choose another solver"
    if study.settings.applies("alpha"):
        again = f"Change the {STEP_LABELS[SOLVERS[study.settings.solver].symbol]} or the solver"
    return (
        f"After {count(steps, 'step')} the loss can fall no further. {again} and press Play to "
        "compare, or switch to Analyse for standard errors and predictions."
    )
