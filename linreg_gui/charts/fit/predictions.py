"""The chart of the fit, with the new rows' predictions and the inverse predictions on it."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.layout import layout_of
from linreg_gui.charts.primitives.figure import Figure, Key, Line, Mark, Points, separated
from linreg_gui.charts.scene import Scene
from linreg_gui.core.errors import InputError
from linreg_gui.study.actions.predicting import predicted_rows, with_unknowns

MAX_INTERVALS = 200
COLOUR = "selected"  # no group of rows has it


def _with_predictions(figure: Figure, scene: Scene, against: str | None) -> Figure:
    """Add the new rows' predictions. `against` names the x axis, or is `None` for fitted values."""
    result = predicted_rows(scene.result, scene.study.to_predict)
    assert result.new_rows is not None
    columns = result.predictions
    x = figure.x.place(result.new_rows[against].values if against else columns["value"])
    kind = "pi" if np.isfinite(columns["pi_low"]).any() else "ci"
    y, low, high = (
        figure.y.place(columns[key]) for key in ("value", f"{kind}_low", f"{kind}_high")
    )
    marks: dict[str, Mark] = {}
    keys = [Key("prediction", COLOUR, "diamond")]
    if len(x) <= MAX_INTERVALS and np.isfinite(low).any():
        marks["intervals"] = Line(separated(x, x), separated(low, high), COLOUR)
        name = "prediction" if kind == "pi" else "confidence"
        keys.append(Key(f"its {name} interval", COLOUR, "line"))
    size = 13 if len(x) <= MAX_INTERVALS else 6
    marks["predictions"] = Points(x, y, COLOUR, size=size, symbol="diamond", opacity=1.0)
    return replace(
        figure,
        x=figure.x.including(np.array(figure.x[1:3]), x, margin=0.02),
        y=figure.y.including(np.array(figure.y[1:3]), y, low, high, margin=0.02),
        marks={**figure.marks, **marks},
        keys=(*figure.keys, *keys),
    )


def _with_inverses(figure: Figure, scene: Scene) -> Figure:
    """Draw a guide from each measured y across to the fit, and down to its x."""
    result = with_unknowns(scene.result, scene.study.to_predict.measured)
    if not result.measured:
        return figure
    found = result.inverses
    x, low, high = figure.x.place(np.array([(each.x, each.low, each.high) for each in found]).T)
    y = figure.y.place(np.array([each.y for each in found]))
    across = figure.x.including(np.array(figure.x[1:3]), x, margin=0.03)
    up = figure.y.including(np.array(figure.y[1:3]), y, margin=0.02)
    left, bottom = np.full_like(x, across.low), np.full_like(x, up.low)
    marks: dict[str, Mark] = {
        "guides": Line(separated(left, x, x), separated(y, y, bottom), COLOUR, 1.2, dashed=True),
        "intervals": Line(separated(low, high), separated(y, y), COLOUR, 3),
        "predictions": Points(x, y, COLOUR, size=13, symbol="diamond", opacity=1.0),
    }
    keys = (*figure.keys, Key("x from y, with its interval", COLOUR, "diamond"))
    return replace(figure, x=across, y=up, marks={**figure.marks, **marks}, keys=keys)


@np.errstate(all="ignore")
def predictions_chart(scene: Scene) -> Figure:
    """Draw the fit with its predictions, against its one numeric predictor or the fitted values."""
    problem = scene.study.problem
    design = problem.design
    name, *others = (each for each in design.values if each != design.formula.roles.get("by"))
    kinds = layout_of(problem, scene.view).kinds  # many groups have panels in place of "curve"
    layout = "observed" if others or name in design.categories or kinds[0] == "panels" else "curve"
    if problem.outputs > 1 or layout not in kinds:
        return fit_chart(scene)
    scene = replace(scene, view=replace(scene.view, layout=layout, against=name))
    figure = fit_chart(scene)
    if problem.no_optimum or not figure.marks or design.offset is not None:
        return figure  # with an exposure, the chart has rates but the predictions are counts
    try:
        if scene.view.table == "inverse" and layout == "curve":
            marked = _with_inverses(figure, scene)
        else:
            marked = _with_predictions(figure, scene, name if layout == "curve" else None)
    except InputError:  # the table beside the chart shows the message
        return figure
    if scene.zoom or marked.x.high - marked.x.low < 1.1 * (figure.x.high - figure.x.low):
        return marked
    extended = fit_chart(replace(scene, zoom=marked.box))  # the line goes on to an extrapolation
    return replace(marked, marks={**marked.marks, **extended.marks})
