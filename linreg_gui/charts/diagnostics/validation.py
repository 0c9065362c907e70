"""Validation curves: the training, cross-validated and held-out errors against degree, λ or τ."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.charts.diagnostics.penalty_path import path_of, penalties_of, strength_axis
from linreg_gui.charts.fit.layout import layout_of, numeric_names
from linreg_gui.charts.optimisation.convergence import on_axis, value_axis
from linreg_gui.charts.primitives.figure import (
    Axis,
    Figure,
    Key,
    Line,
    Mark,
    Points,
    dot,
    message,
    segment,
)
from linreg_gui.charts.scene import Scene
from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import format_number
from linreg_gui.core.sampling import sample_rows
from linreg_gui.data.table import Table
from linreg_gui.design.editing import set_degree, set_spline, use_of
from linreg_gui.design.formula import MAX_DEGREE, Formula
from linreg_gui.design.matrix import Design
from linreg_gui.design.prepare import prepare
from linreg_gui.inference.cross_validation import cross_validation
from linreg_gui.models.local.bandwidth import validation_curve
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.local.smoother import Smoother
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.models.statistic import CrossValidation
from linreg_gui.optim.suggest import tidy
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.problems import formula_of

USUAL_DEGREES = 12
MAX_HELD_OUT = 2000
MAX_WORK = 3e8
"""Degrees past the next two are tried while about rows × terms² stays within this."""


class Errors(NamedTuple):
    """A validation curve. Each array is (points,)."""

    axis: Axis
    symbol: str
    present: float  # the setting's value now
    values: Floats
    training: Floats
    validated: Floats
    method: str
    held_out: Floats | None = None
    held_out_label: str = "held out"
    simplest: int | None = None  # the index that the one-standard-error rule chooses
    best: int | None = None  # the index of the lowest cross-validated error, if that is known


def settings_to_validate(problem: Problem) -> dict[str, str]:
    """Labels of the hyperparameters that have a validation curve, with the default first."""
    if "bandwidth" in problem.spans:
        return {"bandwidth": "Bandwidth τ"}
    design = problem.design
    found = {name: f"{PENALTIES[name].label} λ" for name in penalties_of(problem)}
    if found and numeric_names(design) and design.formula.numeric_columns(design.table):
        found = {"degree": "Degree"} | found
    return {name: found[name] for name in list(problem.options.penalties)[::-1]} | found


def selected_setting(scene: Scene) -> str:
    """The hyperparameter that the validation curve varies, or "" if there is none."""
    names = settings_to_validate(scene.study.problem)
    return scene.view.validation if scene.view.validation in names else next(iter(names), "")


def _degree_column(scene: Scene) -> str:
    """The column whose degree varies: the one on the Fit chart, or "" if all share one degree."""
    design = scene.study.problem.design
    if not scene.study.settings.formula:
        return ""
    numbers = design.formula.numeric_columns(design.table)
    shown = scene.view.against, layout_of(scene.study.problem, scene.view).against
    return next((name for name in shown if name in numbers), numbers[0])


def _degree_changes(scene: Scene, degree: int) -> Mapping[str, Any]:
    """The change of settings that sets the degree, or the number of spline terms."""
    design, column = scene.study.problem.design, _degree_column(scene)
    if not column:
        return {"degree": degree}
    change = set_spline if use_of(design.table, design.formula, column).spline else set_degree
    return change(design.table, design.formula, column, degree)


def choice_at(scene: Scene, x: float) -> Mapping[str, Any]:
    """The change of settings for a click at this position."""
    name = selected_setting(scene)
    if name == "degree":
        return _degree_changes(scene, int(np.clip(round(x), 1, MAX_DEGREE)))
    return {name: tidy(10 ** min(x, 100))}


class DegreeErrors(NamedTuple):
    """The errors of one degree."""

    training: float
    validated: CrossValidation
    held_out: float
    parameters: int


@cache_last
def _known_degrees(table: Table, *question: object) -> dict[int, DegreeErrors]:
    """A cache of the errors by degree, which is kept when the user chooses another degree."""
    return {}


def _degree_errors(fit: Problem, settings: Settings) -> DegreeErrors:
    """Compute one fit's training, cross-validated and held-out errors."""
    error, held_out = cross_validation(fit, settings.folds, settings.seed), fit.held_out

    def error_on(design: Design) -> float:
        return fit.family.error(fit.error_on(design, fit.best_scaled))

    unseen = np.nan if held_out is None else error_on(held_out)
    return DegreeErrors(error_on(fit.design), error, unseen, fit.size)


def _should_try_higher_degree(problem: Problem, tried: list[DegreeErrors]) -> bool:
    """Whether one more degree is cheap enough to fit, and its error still of interest."""
    size, errors = tried[-1].parameters, [each.validated.error for each in tried]
    work = len(problem.design) * size * max(size, 100)
    if problem.objective.quadratic:
        return work < MAX_WORK
    # Each fold takes many passes, and even more near separation, where the error rises steeply.
    return 10 * work < MAX_WORK and errors[-1] < 3 * min(errors)


def _lowest(errors: Floats) -> int | None:
    """The index of the lowest error, or `None` if no error is known."""
    return int(np.nanargmin(errors)) if np.isfinite(errors).any() else None


def _by_degree(scene: Scene) -> Errors:
    """Compute the validation curve over the degree, or over the number of spline terms."""
    problem, settings, column = scene.study.problem, scene.study.settings, _degree_column(scene)
    design, table = problem.design, problem.design.table
    use = use_of(table, design.formula, column)
    present = (use.spline or use.degree) if column else design.formula.degree
    symbol = "spline terms" if use.spline else "degree"

    def formula_at(degree: int) -> Formula:
        return formula_of(table, settings.changed(_degree_changes(scene, degree)))

    question = formula_at(1), column, settings.model, problem.options, settings.folds, settings.seed
    known, tried = _known_degrees(table, *question), list[DegreeErrors]()
    highest = min(max(USUAL_DEGREES, present + 2), MAX_DEGREE)
    for degree in range(1, highest + 1):
        if degree > present + 2 and not _should_try_higher_degree(problem, tried):
            break
        if degree not in known:
            with progress.stage(degree - 1, highest):
                try:
                    formula = formula_at(degree)
                    same = formula == design.formula
                    fit = problem if same else problem.refit(prepare(table, formula))
                except InputError:  # too few rows, or too many terms
                    if not tried:
                        raise
                    break
                known[degree] = _degree_errors(fit, settings)
        tried.append(known[degree])
    # An error on fewer rows than the first degree's cannot be compared with the others.
    validated = np.array([each.validated.error for each in tried])
    validated[[each.validated.unscored != tried[0].validated.unscored for each in tried]] = np.nan
    methods = dict.fromkeys(tried[at].validated.method for at in np.flatnonzero(validated >= 0))
    return Errors(
        axis=Axis(f"{symbol} of {column}" if column else "degree", kind="whole"),
        symbol=symbol,
        present=present,
        values=np.linspace(1, len(tried), len(tried)),
        training=np.array([each.training for each in tried]),
        validated=validated,
        method=" or ".join(methods),
        held_out=np.array([each.held_out for each in tried]),
        best=_lowest(validated),
    )


def _by_strength(scene: Scene, name: str) -> Errors:
    """Compute the validation curve over the λ of one penalty."""
    problem, path = scene.study.problem, path_of(scene, name)
    return Errors(
        axis=strength_axis(name),
        symbol="λ",
        present=problem.options.penalties.get(name, 0.0),
        values=path.strengths,
        training=path.fits.training,
        validated=path.errors,
        method=path.method,
        held_out=path.fits.held_out,
        best=path.best,
        simplest=path.within_one_standard_error,
    )


@cache_last
def _held_out_by_bandwidth(smoother: Smoother, kernel: str) -> tuple[Floats | None, str]:
    """The error on the held-out rows at each bandwidth that is compared, and its label."""
    if (held_out := smoother.design.held_out) is None:
        return None, ""
    rows = sample_rows(len(held_out), MAX_HELD_OUT)
    points, y = smoother.place(held_out.part(rows)), held_out.y[rows]
    weights = None if held_out.weights is None else held_out.weights[rows]
    bandwidths, errors = validation_curve(smoother, kernel).bandwidths, []
    for index, bandwidth in enumerate(bandwidths.tolist()):
        with progress.stage(index, len(bandwidths)):
            fitted = smoother.quick(points, kernel, bandwidth, variance=False).value
        errors.append(np.average((y - fitted) ** 2, weights=weights) ** 0.5)
    sampled = len(y) < len(held_out) or smoother.thinned is not smoother.points
    return np.array(errors), "held out (estimated from a sample)" if sampled else "held out"


def _by_bandwidth(scene: Scene, problem: LocalProblem) -> Errors:
    """Compute the validation curve over a local model's bandwidth."""
    curve = validation_curve(problem.smoother, problem.kernel)
    held_out, label = _held_out_by_bandwidth(problem.smoother, problem.kernel)
    sample = f", estimated from {curve.sampled_points:,} rows" if curve.sampled_points else ""
    return Errors(
        axis=Axis("bandwidth τ", kind="log"),
        symbol="τ",
        present=scene.bandwidth or problem.bandwidth,
        values=curve.bandwidths,
        training=curve.training,
        validated=curve.validated,
        method=f"leave-one-out{sample}",
        held_out=held_out,
        held_out_label=label,
        best=None if curve.sampled_points else _lowest(curve.validated),
    )


def _present_label(errors: Errors) -> str:
    """The setting's value now, with its errors if they are points of the curves."""
    curves = {
        "training": errors.training,
        "cross-validated": errors.validated,
        "held out": errors.held_out,
    }
    found = ", ".join(
        f"{name} {format_number(error, 3)}"
        for name, curve in curves.items()
        if curve is not None
        for error in curve[(errors.values == errors.present) & np.isfinite(curve)][:1]
    )
    label = f"{errors.symbol} {format_number(errors.present, 3)}"
    return f"{label}: {found}" if found else label


@np.errstate(all="ignore")
def validation_chart(scene: Scene) -> Figure:
    name = selected_setting(scene)
    if not name:
        return message("This model has no degree, penalty or bandwidth to choose.")
    if isinstance(problem := scene.study.problem, LocalProblem):
        errors = _by_bandwidth(scene, problem)
    else:
        errors = _by_strength(scene, name) if name in PENALTIES else _by_degree(scene)
    curves = {
        "training": (errors.training, "run0", "training"),
        "validated": (errors.validated, "run2", f"cross-validated ({errors.method})"),
    }
    if errors.held_out is not None:
        curves["held out"] = errors.held_out, "positive", errors.held_out_label
    curves = {name: curve for name, curve in curves.items() if np.isfinite(curve[0]).any()}
    every = np.concatenate([y for y, _, _ in curves.values()])
    soars = np.nanmax(every) > 6 * np.nanmin(every) > 0
    up, remark = value_axis(problem.family.error_label, every, bool(soars))
    x = errors.axis.place(errors.values)
    across = errors.axis.including(x, margin=0.03)

    marks: dict[str, Mark] = {}
    keys = [Key(label, colour, "line") for _, colour, label in curves.values()]
    if errors.present:
        (now,) = across.place(np.array([errors.present])).tolist()
        marks["now"] = segment((now, now), up[1:3], "muted", dashed=False)
        keys.append(Key(_present_label(errors), "muted", "line"))
    for curve, (values, colour, _) in curves.items():
        y = on_axis(up, values)
        marks[curve] = Line(x, y, colour)
        marks[f"{curve} points"] = Points(x, y, colour, size=5, opacity=1.0)
        if curve == "held out":  # as those rows are drawn in the fit
            marks[f"{curve} points"] = Points(x, y, colour, size=7, symbol="triangle", opacity=1.0)
    if (best := errors.best) is not None:
        marks["best"] = dot(x[best], on_axis(up, errors.validated)[best], "ink", 13, "star")
        value = format_number(tidy(errors.values[best]))
        keys.append(Key(f"lowest at {value}", "ink", "star"))
    if (simplest := errors.simplest) is not None:
        height = on_axis(up, errors.validated)[simplest]
        marks["one standard error"] = dot(x[simplest], height, "ink", 11, "diamond")
        value = format_number(errors.values[simplest])
        keys.append(Key(f"within one standard error: {value}", "ink", "diamond"))
    if remark:
        keys.append(Key(remark, "accent"))
    hint, title = f"Click to set {errors.symbol}.", f"Errors against {errors.symbol}"
    return Figure(across, up, marks, tuple(keys), hint=hint, title=title)
