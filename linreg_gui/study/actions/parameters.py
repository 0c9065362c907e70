"""Changing the start, the held value, the bounds or the sharing of one of a curve's parameters."""

import math

import numpy as np

from linreg_gui.core.formatting import format_number
from linreg_gui.models.curve.bounds import Limits
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.study import Study


def _curve(study: Study) -> CurveProblem:
    """Return the study's problem. These actions are offered only for a curve."""
    assert isinstance(study.problem, CurveProblem)
    return study.problem


def _current_coefficients(study: Study, without: str = "") -> dict[str, float]:
    """The coefficients at the current step, `without` those of one parameter."""
    problem, raw = _curve(study), study.result.raw.tolist()
    values = zip(problem.coefficient_names, problem.coefficient_parameters, raw, strict=True)
    return {name: value for name, of, value in values if of != without and math.isfinite(value)}


def _with_held(study: Study, name: str, value: object) -> dict[str, object]:
    """The held parameters with this one at `value`, or without it for `None`."""
    held = {**study.settings.fixed, name: value}
    return {each: at for each, at in held.items() if at is not None}


def set_parameter(study: Study, name: str, value: object) -> Study:
    """Set one coefficient. For a free one, this starts a new run with the others unchanged."""
    if name in study.settings.fixed:
        return steer(study, {"fixed": _with_held(study, name, value)})
    return steer(study, {"start": {**_current_coefficients(study), name: value}})


def hold_parameter(study: Study, name: str, held: bool, coefficient: str = "") -> Study:
    """Hold or free a parameter at the current step, with the value of one of its coefficients."""
    value = _current_coefficients(study).get(coefficient or name, 0.0)
    start = _current_coefficients(study, without=name) | ({} if held else {name: value})
    return steer(study, {"fixed": _with_held(study, name, value if held else None), "start": start})


def given_value(study: Study, name: str) -> float | None:
    """The value at which the user holds or starts a parameter in all groups, if any."""
    start = study.settings.start
    return study.settings.fixed.get(name, start.get(name) if isinstance(start, dict) else None)


def set_start(study: Study, name: str, value: object) -> Study:
    """Set a parameter's start, or its value if it is held. `None` leaves it to the search."""
    if name in study.settings.fixed:
        return steer(study, {"fixed": _with_held(study, name, value)})
    start = study.settings.start if isinstance(study.settings.start, dict) else {}
    start = {each: at for each, at in start.items() if each.partition("[")[0] != name}
    return steer(study, {"start": (start if value is None else {**start, name: value}) or "zeros"})


def hold_at_start(study: Study, name: str, held: bool) -> Study:
    """Hold a parameter at its start or else at its rounded estimate, or free it."""
    problem, value = _curve(study), given_value(study, name)
    if value is None:
        estimates = problem.by_group(problem.best_raw)[:, problem.parameters.index(name)]
        value = float(format_number(float(np.nanmedian(estimates)), 4))
        value = float(np.clip(value, *study.settings.bounds.get(name, Limits()).ends))
    fixed = _with_held(study, name, value if held else None)
    return steer(study, {"fixed": fixed, "start": "zeros"})


def bound_parameter(study: Study, name: str, end: str, value: object) -> Study:
    """Set a parameter's "low" or "high" bound. `None` removes it."""
    ends = study.settings.bounds.get(name, Limits())._asdict() | {end: value}
    return steer(study, {"bounds": {**study.settings.bounds, name: tuple(ends.values())}})


def share_parameter(study: Study, name: str, shared: bool) -> Study:
    """Give a parameter one value for all groups if `shared`, or else one for each."""
    names = {*study.settings.share} - {name}
    return steer(study, {"share": tuple(sorted(names | {name} if shared else names))})
