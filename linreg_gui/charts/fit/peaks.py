"""The separate peaks of a fitted curve, each drawn on the baseline."""

import numpy as np

from linreg_gui.charts.fit.rows import in_data_units
from linreg_gui.charts.fit.scatter import Drawn
from linreg_gui.charts.fit.section import Section, section_of
from linreg_gui.charts.primitives.colouring import Colouring
from linreg_gui.charts.primitives.figure import Area, Axis, Key, Label, Line, Mark
from linreg_gui.charts.primitives.palette import nth_colour
from linreg_gui.core.arrays import Floats
from linreg_gui.design.expression import evaluate
from linreg_gui.models.curve.peaks import spectrum_of
from linreg_gui.models.curve.problem import CurveProblem

AROUND_A_PEAK = np.sinh(np.linspace(-3, 3, 81))
"""Where a peak is drawn, in half widths from its centre."""

POINTS_FOR_WAVES = 2000


def _parameters_by_name(problem: CurveProblem, raw: Floats) -> dict[str, float]:
    return dict(zip(problem.equation.parameters, raw.tolist(), strict=True))


def curve_section(
    problem: CurveProblem, across: Axis, span: tuple[float, float], colouring: Colouring | None
) -> Section:
    """Return the points at which to draw a nonlinear curve."""
    if across.kind == "number" and problem.design.ranges[across.label][0] >= 0:
        span = min(max(span[0], 0), span[1]), span[1]  # many curves have a pole just below 0
    return section_of(
        problem.design, across, span, colouring, _extra_positions(problem, across, span)
    )


def _extra_positions(
    problem: CurveProblem, across: Axis, span: tuple[float, float]
) -> tuple[float, ...]:
    """Extra positions for the line of the fit, so that it shows narrow peaks and fast waves."""
    if problem.equation.is_periodic:
        return tuple(np.linspace(*span, POINTS_FOR_WAVES).tolist())
    if not (spectrum := spectrum_of(problem.equation)):
        return ()
    curves = [_parameters_by_name(problem, each) for each in problem.by_group(problem.best_raw)]
    places = np.array([peak.place(named) for named in curves for peak in spectrum.peaks])
    x = across.place(places[:, :1] + places[:, 1:] * AROUND_A_PEAK)
    return tuple(x[np.isfinite(x)].tolist())


def separate_peaks(
    problem: CurveProblem, raw: Floats, section: Section, across: Axis, up: Axis
) -> Drawn:
    """Draw the baseline, and shade each peak above it. Several peaks are numbered."""
    if len(section.values) > 1 or not (spectrum := spectrum_of(problem.equation)):
        return Drawn({}, [])
    named, x = _parameters_by_name(problem, raw), section.x[0]
    values = {**named, **section.values}

    def placed(y: Floats) -> Floats:
        return up.place(in_data_units(problem.design, y))

    below = np.broadcast_to(evaluate(spectrum.baseline, values), x.shape)
    if len(spectrum.peaks) == 1 and not below.any():  # the fit is that peak
        return Drawn({}, [])
    marks: dict[str, Mark] = {"baseline": Line(x, placed(below), "muted", 1.2, dashed=True)}
    for number, peak in enumerate(spectrum.peaks, start=1):
        colour, height = nth_colour(number), evaluate(peak.term, values)
        top = placed(below + height)
        marks[f"peak {number} area"] = Area(x, placed(below), top, colour, 0.22)
        visible = np.abs(height) > 2e-3 * np.nanmax(np.abs(height), initial=0)
        marks[f"peak {number}"] = Line(x, np.where(visible, top, np.nan), colour, 1.3, solid=True)
        centre, half = peak.place(named)
        at_centre = {**named, spectrum.column: np.array([centre])}
        middle = evaluate(spectrum.baseline, at_centre) + 0.4 * evaluate(peak.term, at_centre)
        (at, edge), (level,) = across.place(np.array([centre, centre + half])), placed(middle)
        if len(spectrum.peaks) > 1 and across.low < at < across.high and np.isfinite(level):
            narrow = edge - at < 0.015 * (across.high - across.low)  # the number goes beside it
            label = Label(at, level, str(number), anchor=(0.5, 0.5), small=True)
            marks[f"peak {number} label"] = (
                label._replace(x=edge, anchor=(0, 0.5)) if narrow else label
            )
    areas = Key("separate peaks" if len(spectrum.peaks) > 1 else "peak", nth_colour(1), "area")
    return Drawn(marks, [Key("baseline", "muted", "dashed"), areas])
