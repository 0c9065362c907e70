"""The training error and the errors on unseen rows, against the degree, λ or τ."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np

from linreg_gui.charts.convergence import on_axis, value_axis
from linreg_gui.charts.figure import Axis, Figure, Key, Line, Mark, Points, dot, message, segment
from linreg_gui.charts.penalty_path import path_of, penalties_of, strength_axis
from linreg_gui.charts.scene import Scene
from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import format_number
from linreg_gui.data.table import Table
from linreg_gui.design.editing import set_degree, use_of
from linreg_gui.design.formula import MAX_DEGREE, Formula
from linreg_gui.design.prepare import prepare
from linreg_gui.inference.cross_validation import cross_validation
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.local.scores import errors_by_bandwidth
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.optim.suggest import tidy
from linreg_gui.study.problems import formula_of

USUAL_DEGREES = 12
MOST_WORK = 3e9
"""Degrees past the next one are tried while rows × terms² stays within this."""


class Errors(NamedTuple):
    """Each array is (points,)."""

    axis: Axis
    symbol: str
    present: float  # the setting's value now
    values: Floats
    training: Floats
    validated: Floats
    method: str
    held_out: Floats | None = None


def settings_to_validate(problem: Problem) -> dict[str, str]:
    """The label of each setting that trades fit for simplicity, the likeliest first."""
    if "bandwidth" in problem.spans:
        return {"bandwidth": "Bandwidth τ"}
    design = problem.design
    found = {name: f"{PENALTIES[name].label} λ" for name in penalties_of(problem)}
    if found and len(design.categories) < len(design.values):
        found = {"degree": "Degree"} | found
    return {name: found[name] for name in list(problem.options.penalties)[::-1]} | found


def setting_on_show(scene: Scene) -> str:
    names = settings_to_validate(scene.study.problem)
    return scene.view.validation if scene.view.validation in names else next(iter(names), "")


def _raised_column(scene: Scene) -> str:
    """The column whose degree varies: that along the fit. Nothing if all share one degree."""
    design = scene.study.problem.design
    if not scene.study.settings.formula:
        return ""
    numbers = [name for name in design.values if name not in design.categories]
    return scene.view.against if scene.view.against in numbers else numbers[0]


def _degree_changes(scene: Scene, degree: int) -> Mapping[str, Any]:
    design, column = scene.study.problem.design, _raised_column(scene)
    return (
        set_degree(design.table, design.formula, column, degree) if column else {"degree": degree}
    )


def choice_at(scene: Scene, x: float) -> Mapping[str, Any]:
    """The change of settings for a click at this position."""
    name = setting_on_show(scene)
    if name == "degree":
        return _degree_changes(scene, int(np.clip(round(x), 1, MAX_DEGREE)))
    return {name: tidy(10 ** min(x, 100))}


def _error_on_held_out(problem: Problem) -> float:
    held_out = problem.design.held_out
    if held_out is None:
        return np.nan
    return problem.loss.error(problem.error_on(held_out, problem.best_scaled))


@cache_last
def _known_degrees(table: Table, *question: object) -> dict[int, tuple[float, float, float, str]]:
    """The errors and the method by degree. They outlast the choice of another degree."""
    return {}


def _by_degree(scene: Scene) -> Errors:
    problem, settings, column = scene.study.problem, scene.study.settings, _raised_column(scene)
    design, table = problem.design, problem.design.table
    present = use_of(table, design.formula, column).degree if column else design.formula.degree

    def formula_at(degree: int) -> Formula:
        return formula_of(table, settings.changed(_degree_changes(scene, degree)))

    question = formula_at(1), column, settings.model, problem.options, settings.folds, settings.seed
    found = _known_degrees(table, *question)
    numbers = 1 if column else len(design.values) - len(design.categories)
    highest = min(max(USUAL_DEGREES, present + 2), MAX_DEGREE)
    for degree in range(1, highest + 1):
        terms = len(design.basis) + numbers * (degree - present)
        if degree > present + 1 and len(design) * (terms * problem.outputs) ** 2 > MOST_WORK:
            break
        if degree not in found:
            with progress.stage(degree - 1, highest):
                try:
                    fit = problem.refit(prepare(table, formula_at(degree)))
                except InputError:  # too few rows, or too many terms
                    break
                error = cross_validation(fit, settings.folds, settings.seed)
                training = fit.loss.error(fit.error_on(fit.design, fit.best_scaled))
                found[degree] = training, error.error, _error_on_held_out(fit), error.method
    found = dict(found)  # another thread may add to it
    trainings, validated, held_out, methods = zip(*found.values(), strict=True)
    return Errors(
        axis=Axis(f"degree of {column}" if column else "degree", kind="whole"),
        symbol="degree",
        present=present,
        values=np.array(list(found), dtype=float),
        training=np.array(trainings),
        validated=np.array(validated),
        method=" or ".join(dict.fromkeys(each for each in methods if each != "none")),
        held_out=None if design.held_out is None else np.array(held_out),
    )


def _by_strength(scene: Scene, name: str) -> Errors:
    problem, path = scene.study.problem, path_of(scene, name)
    return Errors(
        axis=strength_axis(name),
        symbol="λ",
        present=problem.options.penalties.get(name, 0.0),
        values=path.strengths,
        training=path.training,
        validated=path.errors,
        method=path.method,
        held_out=path.held_out,
    )


def _by_bandwidth(scene: Scene) -> Errors:
    problem = cast(LocalProblem, scene.study.problem)
    curve = errors_by_bandwidth(problem.smoother, problem.kernel)
    sample = f", estimated from {curve.sampled_rows:,} rows" if curve.sampled_rows else ""
    return Errors(
        axis=Axis("bandwidth τ", kind="log"),
        symbol="τ",
        present=scene.bandwidth or problem.bandwidth,
        values=curve.bandwidths,
        training=curve.training,
        validated=curve.validated,
        method=f"leave-one-out{sample}",
    )


@np.errstate(all="ignore")
def validation_chart(scene: Scene) -> Figure:
    name = setting_on_show(scene)
    if not name:
        return message("This model has no degree, penalty or bandwidth to choose.")
    if name in PENALTIES:
        errors = _by_strength(scene, name)
    else:
        errors = _by_degree(scene) if name == "degree" else _by_bandwidth(scene)
    curves = {
        "training": (errors.training, "run0", "training"),
        "validated": (errors.validated, "run1", f"cross-validated ({errors.method})"),
    }
    if errors.held_out is not None:
        curves["held out"] = errors.held_out, "selected", "held out"
    curves = {name: curve for name, curve in curves.items() if np.isfinite(curve[0]).any()}
    every = np.concatenate([y for y, _, _ in curves.values()])
    soars = np.nanmax(every) > 6 * np.nanmin(every) > 0
    up, remark = value_axis(scene.study.problem.loss.error_label, every, bool(soars))
    x = errors.axis.place(errors.values)
    across = errors.axis.round(x, margin=0.03)

    marks: dict[str, Mark] = {}
    keys = [Key(label, colour, "line") for _, colour, label in curves.values()]
    if errors.present:
        (now,) = across.place(np.array([errors.present])).tolist()
        marks["now"] = segment((now, now), up[1:3], "muted", dashed=False)
        keys.append(Key(f"{errors.symbol} {format_number(errors.present, 3)}", "muted", "line"))
    for curve, (values, colour, _) in curves.items():
        y = on_axis(up, values)
        marks[curve] = Line(x, y, colour)
        marks[f"{curve} points"] = Points(x, y, colour, size=5, opacity=1.0)
    if "validated" in curves:
        best = int(np.nanargmin(errors.validated))
        marks["best"] = dot(x[best], on_axis(up, errors.validated)[best], "ink", 13, "star")
        value = format_number(tidy(errors.values[best]))
        keys.append(Key(f"lowest at {value}", "ink", "star"))
    if remark:
        keys.append(Key(remark, "accent"))
    hint, title = f"Click to set {errors.symbol}.", f"Errors against {errors.symbol}"
    return Figure(across, up, marks, tuple(keys), hint=hint, title=title)
