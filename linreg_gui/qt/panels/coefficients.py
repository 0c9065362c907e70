"""The coefficients now, beside the exact ones, with their inference underneath."""

from PySide6.QtWidgets import QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.export import display
from linreg_gui.memo import remembered
from linreg_gui.models.inference import Inference
from linreg_gui.models.local import LocalProblem
from linreg_gui.qt.panels.grid import Content, GridPanel
from linreg_gui.qt.stage import Stage
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.study.result import records
from linreg_gui.words import figure

UPPER = ("std_error", "p_value")
LOWER = ("ci_low", "ci_high", "t_value", "z_value", "odds_ratio", "vif")


def _columns(inference: Inference, names: tuple[str, ...]) -> dict[str, object]:
    columns = {} if isinstance(inference.problem, LocalProblem) else inference.columns
    return {name: columns[name] for name in names if name in columns}


@remembered
def _exact(inference: Inference) -> display.Grid:
    problem = inference.problem
    rows = records({"Exact": problem.best_raw, **_columns(inference, UPPER)})
    return display.grid("", [] if problem.separated else rows, inference.level)


def _upper(scene: Scene) -> Content:
    study = scene.study
    exact, names = _exact(study.inference), study.problem.basis.names
    together = zip(names, study.result.raw, exact.rows or [[]] * len(names), strict=True)
    rows = [[name, figure(now), *more] for name, now, more in together]
    return display.Grid("", ["Term", "Now", *exact.headings], rows), ""


@remembered
def _intervals(inference: Inference) -> Content:
    problem = inference.problem
    if isinstance(problem, LocalProblem):
        return display.Grid("", [], []), "The local line at the query point, in the data's units."
    together = zip(problem.basis.names, records(_columns(inference, LOWER)), strict=True)
    rows = [] if problem.separated else [{"term": name, **row} for name, row in together]
    remark = inference.obstacle or "In the data's units. Errors are those of the exact fit."
    remark = " ".join([remark, *display.conventions(problem.design)[:3]])
    return display.grid("", rows, inference.level), remark


def coefficients_panel(stage: Stage) -> QWidget:
    lower = GridPanel(stage, "Intervals", lambda scene: _intervals(scene.study.inference))
    return stack(QWidget(), GridPanel(stage, "Coefficients", _upper), lower)
