"""Observed against fitted values, for any model."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.diagnostics.residuals import sample_keys
from linreg_gui.charts.fit import overlays
from linreg_gui.charts.fit.curve import fitted
from linreg_gui.charts.fit.equation import headline
from linreg_gui.charts.fit.layout import FitLayout, applied
from linreg_gui.charts.fit.local import whole_curve_text
from linreg_gui.charts.fit.rows import in_data_units, row_sets
from linreg_gui.charts.fit.scatter import Scatter, layered, row_marks, scatter_of, showing_start
from linreg_gui.charts.primitives.figure import Axis, Figure, Key, segment
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.targets import target_style
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.inference.influence import influence
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem
from linreg_gui.study.results.result import Result


def _fitted(
    problem: Problem, scaled: Floats, axis: Axis, used: Floats | None = None
) -> list[Floats]:
    """Return the fitted values' positions for each set of rows.

    `used` gives the fitted rows' values, if they are already known.
    """
    own, *others = (rows.values for rows in row_sets(problem.design))
    mean = problem.family.mean
    means = [mean(problem.predictor_at(scaled, own)) if used is None else used]
    means += [mean(problem.predictor_at(scaled, values, quick=True)) for values in others]
    return [axis.place(in_data_units(problem.design, each)) for each in means]


def _scatter(problem: Problem, logarithmic: bool, used: Floats | None = None) -> Scatter:
    """Return the scatter for the exact fit. Its axes are used at every step."""
    design, sets = problem.design, row_sets(problem.design)
    target = target_style(design)
    up = target.axis(f"observed {target.observed_label()}", logarithmic=logarithmic)
    across = up._replace(label=f"fitted {target.label()}")
    y = [target.heights(up, rows.indices, in_data_units(design, rows.y)) for rows in sets]
    return scatter_of(across, up, sets, _fitted(problem, problem.best_scaled, across, used), y)


_at_answer = cache_last(_scatter)


@cache_last
def _local_scatter(problem: LocalProblem, logarithmic: bool) -> Scatter:
    return _scatter(problem, logarithmic, influence(problem, True).fitted)


@cache_last
def _at_step(result: Result, best: Scatter) -> Scatter:
    """Move the exact fit's scatter to the fitted values of `result`."""
    used, held_out, excluded = _fitted(result.problem, result.scaled, best.across)
    shown = np.isin(result.problem.design.excluded, np.asarray(best.excluded.rows))
    return replace(
        best,
        across=best.across.including(np.array([*best.across[1:3], *best.up[1:3]]), margin=0),
        used=replace(best.used, x=used),
        held_out=replace(best.held_out, x=held_out),
        excluded=replace(best.excluded, x=excluded[shown]),
    )


@np.errstate(all="ignore")
def observed_figure(scene: Scene, layout: FitLayout) -> Figure:
    problem = scene.study.problem
    design, switches = problem.design, applied(problem, scene.view)
    scatter = _at_answer(problem, "log_y" in switches)
    if not (scene.answer or scene.result.exact):
        scatter = _at_step(scene.result, scatter)
        axis, some = scatter.across, design.part(overlays.residual_rows(len(design)))
        axis = showing_start(scene, axis, lambda scaled: axis.place(fitted(problem, scaled, some)))
        scatter = replace(scatter, across=axis)
    keys = [key._replace(swatch="", colour="ink") for key in headline(scene)]
    return _figure(scene, layout, scatter, keys)


@np.errstate(all="ignore")
def local_observed_figure(scene: Scene, problem: LocalProblem, layout: FitLayout) -> Figure:
    """Draw a local model's whole curve, which is the same at every step."""
    scatter = _local_scatter(problem, "log_y" in applied(problem, scene.view))
    whole = Key(whole_curve_text(scene, problem), "ink", whole_row=True, equation=True)
    figure = _figure(scene, layout, scatter, [whole])
    return replace(figure, keys=(*figure.keys, *sample_keys(influence(problem, True))))


def _figure(scene: Scene, layout: FitLayout, scatter: Scatter, heading: list[Key]) -> Figure:
    """Draw a scatter of observed against fitted values, with its overlays and the line y = x."""
    problem = scene.study.problem
    design, switches = problem.design, applied(problem, scene.view)
    across, up, used = scatter.across, scatter.up, scatter.used
    layers = []
    if "residuals" in switches:
        box, rows = scene.box(across, up), overlays.residual_rows(len(design))
        layers.append(overlays.residuals(scene, box, up, used.x[rows], used.y[rows], used.x[rows]))
    if problem.family.dispersion is Dispersion.ROBUST:
        layers.append(overlays.down_weighted(problem, scatter))
    layers.append(row_marks(scene, scatter, layout.colouring(design)))
    if overlays.shows_proportions(problem):
        layers.append(overlays.proportions_by_group(scatter, design, None))
    marks, legend = layered(*layers)
    marks["equal"] = segment(across[1:3], across[1:3], "muted")
    keys = heading + legend
    return Figure(across, up, marks, tuple(keys), title="Observed against fitted")
