"""The coefficients now, beside the exact ones and their inference."""

from linreg_gui.charts.scene import Scene
from linreg_gui.export import display
from linreg_gui.memo import remembered
from linreg_gui.models.inference import Inference
from linreg_gui.qt.panels.grid import Content, GridPanel
from linreg_gui.qt.stage import Stage
from linreg_gui.study.result import records
from linreg_gui.words import figure

FIRST = ("std_error", "p_value", "odds_ratio", "ci_low", "ci_high")


@remembered
def _exact(inference: Inference, local: bool) -> display.Grid:
    problem, columns = inference.problem, {} if local else inference.columns
    ordered = {name: columns[name] for name in (*FIRST, *columns) if name in columns}
    rows = [] if problem.separated else records({"Exact": problem.best_raw, **ordered})
    return display.grid("", rows, inference.level)


def _content(scene: Scene) -> Content:
    study, local = scene.study, scene.study.settings.model == "local"
    exact, names = _exact(study.inference, local), study.problem.basis.names
    rest = exact.rows or [[]] * len(names)
    rows = [
        [n, figure(now), *more] for n, now, more in zip(names, study.result.raw, rest, strict=True)
    ]
    remark = study.inference.obstacle or "In the data's units. Errors are those of the exact fit."
    return display.Grid("", ["Term", "Now", *exact.headings], rows), (
        "The local line at the query point, in the data's units." if local else remark
    )


def coefficients_panel(stage: Stage) -> GridPanel:
    return GridPanel(stage, "Coefficients", _content)
