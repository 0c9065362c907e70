"""The Models table: fits that are kept side by side. Undo covers every change to it."""

from dataclasses import replace
from itertools import count

from linreg_gui.core.errors import InputError
from linreg_gui.study.actions.revising import record, returned_to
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
