"""The fit against one predictor, with a line for each group and other predictors adjusted for."""

from collections.abc import Callable
from functools import partial

import numpy as np

from linreg_gui.charts.fit import overlays
from linreg_gui.charts.fit.bands import bands
from linreg_gui.charts.fit.equation import headline, with_level_equations
from linreg_gui.charts.fit.error_bars import bars_of, including_bars, with_error_bars
from linreg_gui.charts.fit.handles import line_handles
from linreg_gui.charts.fit.layout import FitLayout, applied, is_category
from linreg_gui.charts.fit.peaks import curve_section, separate_peaks
from linreg_gui.charts.fit.rows import in_data_units
from linreg_gui.charts.fit.scatter import (
    Drawn,
    adjusted_scatter,
    axes_of,
    layered,
    plain_scatter,
    row_marks,
    showing_start,
)
from linreg_gui.charts.fit.section import Section, held_keys, inestimable_keys, section_of
from linreg_gui.charts.optimisation.runs import rival_keys, rival_lines
from linreg_gui.charts.primitives.density import MAX_POINTS
from linreg_gui.charts.primitives.figure import Axis, Box, Figure, Key, Label, Line, Mark
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.support import support_for
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.linalg.factor import factor_of
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.families.gaussian import Gaussian
from linreg_gui.models.least_squares import LeastSquaresProblem
from linreg_gui.models.predictor import Values
from linreg_gui.models.problem import Problem

LOGS = frozenset({"log_x", "log_y"})


def fitted(problem: Problem, scaled: Floats, values: Values) -> Floats:
    """The fit at some points, in the data's units. It is NaN where it is not estimable."""
    h = np.where(problem.estimable(values), problem.predictor(scaled, values), np.nan)
    return in_data_units(problem.design, problem.family.mean(h))


@np.errstate(all="ignore")
def curve_figure(scene: Scene, layout: FitLayout) -> Figure:
    problem, name = scene.study.problem, layout.against
    design, switches = problem.design, applied(problem, scene.view)
    colouring = layout.colouring(design)
    grouped = colouring and colouring.values and layout.colour in design.values.keys() - {name}
    shown = (name, layout.colour) if grouped else (name,)
    scatter_with = partial(plain_scatter, design, name)
    if problem.family.link.is_identity and len(design.values) > len(shown):
        scatter_with = partial(adjusted_scatter, problem, shown)
    scatter = scatter_with(switches & LOGS)
    across, up = axes_of(scene, scatter)
    bars = bars_of(scene, scatter_with, colouring)
    up = including_bars(up, bars)
    if "residuals" in switches:
        up = _including_best_fit(problem, up)
    noisy = "noise" in switches and up.kind != "log"
    if noisy:
        across, up = overlays.room_for_noise(problem, across, up, scatter.used)
    span = (scene.zoom or across[1:3])[:2]
    if isinstance(problem, CurveProblem):
        section = curve_section(problem, across, span, colouring)
        peaks = separate_peaks(problem, scene.result.raw, section, across, up)
    else:
        section, peaks = section_of(design, across, span, colouring), Drawn({}, [])
    colours = [colouring.colours[group] for group in section.groups] if colouring else []

    def along(model: Problem, scaled: Floats) -> Floats:
        """Evaluate a model on the section, as y positions of shape lines × points."""
        return up.place(fitted(model, scaled, section.values)).reshape(section.x.shape)

    up = showing_start(scene, up, partial(along, problem))
    box, now = scene.box(across, up), along(problem, scene.result.scaled)
    by_hand = "handles" in switches and not (scene.answer or scene.printed)
    show_best = "handles" not in switches  # it would give the answer away

    layers = []
    if "bands" in switches:
        layers.append(bands(scene.study.inference, section, up, tuple(colours)))
    if "residuals" in switches:
        rows = overlays.residual_rows(len(design))
        at_rows = up.place(fitted(problem, scene.result.scaled, design.part(rows)))
        x, y = scatter.used.x[rows], scatter.used.y[rows]
        layers.append(overlays.residuals(scene, box, up, x, y, at_rows))
    if noisy:
        layers.append(overlays.noise(scene, box, section.x[0], now[0], scatter.used))
    if problem.family.dispersion is Dispersion.ROBUST:
        layers.append(overlays.down_weighted(problem, scatter))
        layers.append(_least_squares_line(problem, section, along))
    layers.append(peaks)
    points = row_marks(scene, scatter, colouring)
    layers.append(with_error_bars(points, bars, colouring, up, box, scene.pixels[0]))
    if overlays.shows_proportions(problem):
        groups = colouring if grouped else None
        layers.append(overlays.proportions_by_group(scatter, design, groups))

    marks, legend = layered(*layers)
    marks |= _lines(scene, section, now, along, colours=colours, show_best=show_best)
    marks |= off_plot_label(now, box)
    hint = ""
    if by_hand:
        marks["line handles"] = line_handles(box, section.x[0], now[0])
        hint = "Drag the diamonds to move the line."
    keys = headline(scene, grouped=bool(colours), show_best=show_best)
    keys += rival_keys(scene) if not colours else []
    keys += legend + held_keys(design, set(shown))
    if scene.answer and colouring and colours:
        keys = with_level_equations(scene, colouring, keys)
    keys += inestimable_keys(problem.estimable(section.values))
    if design.transform:
        keys.append(Key("The fit is of the median."))
    title = f"{design.formula.y} against {name}"
    return Figure(across, up, marks, tuple(keys), movable(problem, name), hint, title)


def _including_best_fit(problem: Problem, up: Axis) -> Axis:
    """Extend the y axis by up to a quarter, so that the final residuals show both their ends."""
    design, slack = problem.design, (up.high - up.low) / 4
    rows = design.part(overlays.residual_rows(len(design)))
    best = up.place(fitted(problem, problem.best_scaled, rows))
    best = np.clip(best[np.isfinite(best)], up.low - slack, up.high + slack)
    beyond = best[(best < up.low) | (best > up.high)]
    return up.including(up.low, up.high, beyond - slack / 8, beyond + slack / 8, margin=0)


def joined(lines: Floats) -> Floats:
    """Join lines × points into one line, separated by NaN."""
    return lines[0] if len(lines) == 1 else np.c_[lines, np.full(len(lines), np.nan)].ravel()


def _lines(
    scene: Scene,
    section: Section,
    now: Floats,
    along: Callable[[Problem, Floats], Floats],
    *,
    colours: list[str],
    show_best: bool,
) -> dict[str, Mark]:
    """Draw the other runs, the current fit and the exact fit. `colours` are the groups', if any."""
    problem, x = scene.study.problem, joined(section.x)
    colour = "muted" if colours else ""
    marks = rival_lines(scene, lambda *fit: (x, joined(along(*fit))), colour)
    if colours:
        for group, across, y, colour in zip(section.groups, section.x, now, colours, strict=True):
            marks[f"now {group}"] = Line(across, y, colour, 2.5)
    else:
        marks["now"] = Line(x, now[0], scene.fit_colour, 2.8)
    if show_best and scene.shows_optimum:
        marks["exact"] = Line(x, joined(along(problem, problem.best_scaled)), "ink", 1.3, True)
    return marks


@cache_last
def _least_squares(problem: Problem) -> Problem:
    return LeastSquaresProblem(factor_of(problem.design), problem.options, Gaussian())


def _least_squares_line(
    problem: Problem, section: Section, along: Callable[[Problem, Floats], Floats]
) -> Drawn:
    """Draw the least-squares fit, for comparison with a robust one."""
    plain = _least_squares(problem)
    line = Line(joined(section.x), joined(along(plain, plain.best_scaled)), "negative", 1.6, True)
    return Drawn({"least squares": line}, [Key("least squares", "negative", "dashed")])


def off_plot_label(lines: Floats, box: Box) -> dict[str, Mark]:
    """Return a label that points towards a fit that is entirely outside the plot."""
    middle, y = (box.left + box.right) / 2, lines[~np.isnan(lines)]
    if len(y) and (y > box.top).all():
        return {"away": Label(middle, box.top, "▲ the fit is above", anchor=(0.5, 0))}
    if len(y) and (y < box.bottom).all():
        return {"away": Label(middle, box.bottom, "▼ the fit is below")}
    return {}


def movable(problem: Problem, name: str) -> tuple[str, str] | None:
    """Return the two columns that dragging a point edits, or `None` if points cannot be dragged."""
    design, formula = problem.design, problem.design.formula
    plain_x = (
        len(design.values) == 1 and name in design.table.by_name and not is_category(design, name)
    )
    plain_y = not formula.denominator and (design.transform or not formula.target)
    allowed = "movable rows" in support_for(problem).parts and len(design.table) <= MAX_POINTS
    return (name, formula.y) if plain_x and plain_y and allowed else None
