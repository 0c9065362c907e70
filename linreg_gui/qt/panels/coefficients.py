"""The coefficients now, beside the exact ones, with their inference underneath."""

from PySide6.QtWidgets import QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.presentation import result_tables
from linreg_gui.qt.panels.text_table import Content, GridPanel
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.result import records

UPPER = ("std_error", "p_value")
LOWER = ("ci_low", "ci_high", "t_value", "z_value", "odds_ratio", "vif")


def _columns(inference: Inference, names: tuple[str, ...]) -> dict[str, object]:
    columns = {} if isinstance(inference.problem, LocalProblem) else inference.columns
    return {name: columns[name] for name in names if name in columns}


@cache_last
def _exact(inference: Inference) -> result_tables.TextTable:
    problem = inference.problem
    rows = records({"Exact": problem.best_raw, **_columns(inference, UPPER)})
    return result_tables.grid("", [] if problem.separated else rows, inference.level)


def _upper(scene: Scene) -> Content:
    study = scene.study
    exact, names = _exact(study.inference), study.problem.basis.names
    together = zip(names, study.result.raw, exact.rows or [[]] * len(names), strict=True)
    rows = [[name, format_number(now), *more] for name, now, more in together]
    return result_tables.TextTable("", ["Term", "Now", *exact.headings], rows), ""


@cache_last
def _intervals(inference: Inference) -> Content:
    problem = inference.problem
    if isinstance(problem, LocalProblem):
        return result_tables.TextTable(
            "", [], []
        ), "The local line at the query point, in the data's units."
    together = zip(problem.basis.names, records(_columns(inference, LOWER)), strict=True)
    rows = [] if problem.separated else [{"term": name, **row} for name, row in together]
    remark = inference.obstacle or "In the data's units. Errors are those of the exact fit."
    remark = " ".join([remark, *result_tables.conventions(problem.design)[:3]])
    return result_tables.grid("", rows, inference.level), remark


def coefficients_panel(workbench: Workbench) -> QWidget:
    lower = GridPanel(workbench, "Intervals", lambda scene: _intervals(scene.study.inference))
    return stack(QWidget(), GridPanel(workbench, "Coefficients", _upper), lower)
