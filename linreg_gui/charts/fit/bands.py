"""Confidence and prediction bands around a fit."""

import numpy as np

from linreg_gui.charts.fit.rows import in_data_units
from linreg_gui.charts.fit.scatter import Drawn
from linreg_gui.charts.fit.section import Section
from linreg_gui.charts.primitives.figure import Area, Axis, Key, Mark
from linreg_gui.core.cache import cache_last
from linreg_gui.inference.prediction import fitted_band
from linreg_gui.inference.standard_errors import Inference


@cache_last
def bands(inference: Inference, section: Section, up: Axis, colours: tuple[str, ...]) -> Drawn:
    """Draw the bands of the exact fit. Grouped lines get only confidence bands."""
    if inference.obstacle:
        return Drawn({}, [])
    problem, values = inference.problem, section.values
    band = fitted_band(problem, values, inference, quick=True)
    ci_low, ci_high, pi_low, pi_high = (
        up.place(in_data_units(problem.design, edge)).reshape(section.x.shape) for edge in band[1:]
    )
    level = f"{100 * inference.level:g}%"
    marks: dict[str, Mark] = {}
    keys = [Key(f"{level} confidence band", "data", "area")]
    for index, colour in enumerate(colours):
        area = Area(section.x[index], ci_low[index], ci_high[index], colour, 0.2)
        marks[f"confidence band {section.groups[index]}"] = area
    if not colours:
        if np.isfinite(pi_low).any():
            marks["prediction band"] = Area(section.x[0], pi_low[0], pi_high[0], "data", 0.1)
            keys.append(Key(f"{level} prediction band", "data", "faint area"))
        marks["confidence band"] = Area(section.x[0], ci_low[0], ci_high[0], "data", 0.22)
    return Drawn(marks, keys)
