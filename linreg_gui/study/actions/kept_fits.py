"""The Models table: fits that are kept side by side. Undo covers every change to it."""

from dataclasses import replace
from functools import reduce
from itertools import count

import numpy as np

from linreg_gui.core.arrays import Ints
from linreg_gui.core.errors import InputError
from linreg_gui.design.rows import numbers_of
from linreg_gui.models.problem import Problem
from linreg_gui.study.actions.revising import record, returned_to, undoable
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.settings.kinds import row_numbers
from linreg_gui.study.study import KeptFit, Study

MAX_FITS = 50


def current_fit(study: Study) -> int | None:
    """The index of the kept fit that matches the current model and data, if any."""
    objective = study.settings.part("objective")
    for index, fit in enumerate(study.kept_fits):
        if fit.data == study.data and fit.settings.part("objective") == objective:
            return index
    return None


def keep_fit(study: Study, name: str = "") -> Study:
    """Add the current fit to the table. If it is there already, update its report settings."""
    fits, index = list(study.kept_fits), current_fit(study)
    if index is None:
        if len(fits) >= MAX_FITS:
            raise InputError(f"Up to {MAX_FITS} models can be kept. Delete one first.")
        taken = {fit.name for fit in fits}
        usual = next(f"Model {n}" for n in count(len(fits) + 1) if f"Model {n}" not in taken)
        index = len(fits)
    else:
        usual = fits[index].name
    fit = KeptFit(name.strip() or usual, study.settings, study.data, study.answer)
    fits[index : index + 1] = [fit]
    return record(study, kept_fits=tuple(fits))


def rename_fit(study: Study, index: int, name: str) -> Study:
    fits = list(study.kept_fits)
    if index < len(fits) and (name := " ".join(name.split())):
        fits[index] = replace(fits[index], name=name, known_answer=fits[index].answer)
    return record(study, kept_fits=tuple(fits))


def delete_fit(study: Study, index: int) -> Study:
    return record(study, kept_fits=(*study.kept_fits[:index], *study.kept_fits[index + 1 :]))


def return_to_fit(study: Study, index: int) -> Study:
    """Go back to a kept fit's settings, and to its data, edits and exclusions."""
    if index >= len(study.kept_fits) or index == current_fit(study):
        return study
    fit = study.kept_fits[index]
    return returned_to(study, fit.data, fit.settings)


def _usable_rows(problem: Problem) -> Ints:
    """The indices of the rows that a fit uses or holds out."""
    design = problem.design
    return np.union1d(design.rows, design.held_out.rows) if design.held_out else design.rows


def has_different_rows(study: Study) -> bool:
    """Whether some kept fit of the present data was fitted to other rows than the current fit."""
    fits = (fit for fit in study.kept_fits if fit.data == study.data)
    rows = study.problem.design.rows
    return any(not np.array_equal(fit.answer.problem.design.rows, rows) for fit in fits)


def refit_on_common_rows(study: Study) -> Study:
    """Exclude each row that any of the fits cannot use, and give them all the current hold-out.

    A kept fit of other data, such as one from before an edit, stays as it is.
    """
    same = [fit for fit in study.kept_fits if fit.data == study.data]
    problems = [study.problem, *(fit.answer.problem for fit in same)]
    usable = list(map(_usable_rows, problems))
    if not len(common := reduce(np.intersect1d, usable)):
        raise InputError("These models have no rows in common.")
    rows = np.concatenate([*usable, *(problem.design.excluded for problem in problems)])
    changes = {name: getattr(study.settings, name) for name in ("holdout", "seed")}
    changes["exclude"] = row_numbers(numbers_of(study.table, np.setdiff1d(rows, common)))

    def refitted(fit: KeptFit) -> KeptFit:
        settings = fit.settings.changed(changes)
        try:
            return KeptFit(fit.name, settings, fit.data, Study.begin(study.table, settings).answer)
        except InputError as error:
            raise InputError(f"{fit.name} cannot be fitted to the common rows. {error}") from None

    fits = tuple(refitted(fit) if fit.data == study.data else fit for fit in study.kept_fits)
    return undoable(study, replace(steer(study, {"exclude": changes["exclude"]}), kept_fits=fits))
