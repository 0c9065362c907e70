"""The pane with the fit, and the display options that apply to the model and the workspace."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.layout import (
    OVER_TWO,
    UNCOLOURED,
    applied,
    error_bar_kinds,
    error_bars_of,
    layout_of,
    offers,
    spans_decades,
)
from linreg_gui.qt.figures.grid_plot import GridPlot
from linreg_gui.qt.plots.fit_gestures import FitPlot
from linreg_gui.qt.widgets.basics import append, check_box, row, stack, toggle_button
from linreg_gui.qt.widgets.view_options import ViewOptions, view_choice, view_flag
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.settings.figure_style import error_bar_label

RESIDUALS = {"": "No residuals", "sticks": "Residual lines", "squares": "Residual squares"}
LAYOUTS = {
    "plane": "Decision regions, over two predictors",
    "curve": "Against one predictor",
    "panels": "A panel for each group",
    "3d": "In 3D, over two predictors",
    "observed": "Observed against fitted",
}
FLAGS = {
    "bands": ("Bands", "Confidence and prediction bands of the best fit"),
    "handles": ("Move the line by hand", "Drag the line to where the next run should start"),
    "noise": ("Gaussian noise", "The normal errors that least squares assumes"),
    "log_x": ("Log x", "Use a logarithmic x axis"),
    "log_y": ("Log y", "Use a logarithmic y axis"),
}
CHOICES = {
    "against": ("x axis", "The predictor along the x axis"),
    "second": ("y axis", "The predictor up the y axis"),
    "residuals": ("Residuals", "Draw each residual as a line, or as its square in the loss"),
    "colour": ("Colour", "Colour the points by a column"),
    "error_bars": ("Error bars", "Draw error bars. The fit still uses every row."),
}
WATCH_ONLY = {"residuals", "handles", "noise"}


class FitPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench, self.plot = workbench, FitPlot(workbench)
        self._offered: frozenset[str] = frozenset()
        choices = [view_choice(workbench, field, *words) for field, words in CHOICES.items()]
        self._against, self._second, self._residuals, self._colour, self._error_bars = choices
        self._bands = view_flag(workbench, "answer_bands", *FLAGS["bands"])
        self._log_x = check_box(*FLAGS["log_x"], lambda ticked: workbench.show(log_x=ticked))
        self._log_x.setObjectName("view_log_x")
        self._in_3d = toggle_button(
            "3D",
            "Show the fit over two predictors, which you can drag to rotate",
            lambda on: workbench.show(layout="3d" if on else ""),
        )
        self._in_3d.setObjectName("fit_3d")
        self.options = ViewOptions(workbench, self._list_options)
        self._edit = toggle_button(
            "Edit points",
            "While this is on, dragging a point changes its values. Otherwise a drag pans.",
            workbench.set_editing_points,
        )
        self._edit.setObjectName("edit_points")
        self.plot.drawn.connect(self._update_edit_button)
        self.tools = row(
            *choices, self._log_x, self._bands, self._edit, self._in_3d, self.options, gap=4
        )
        self.grid: GridPlot | None = None  # built when it is first needed
        stack(self, self.plot)
        workbench.view_changed.connect(self._sync)
        self._sync()
        self._edit.hide()

    def _list_options(self) -> None:
        study, view = self._workbench.study, self._workbench.view
        assert study is not None
        layout = layout_of(study.problem, view)
        if len(layout.kinds) > 1:
            kinds = {kind: LAYOUTS[kind] for kind in layout.kinds}
            self.options.add_choice("layout", "Show", kinds, layout.kind)
        if "colour" in self._offered and self._colour.isHidden():
            columns = {UNCOLOURED: "Nothing"} | {name: name for name in study.table.by_name}
            self.options.add_choice("colour", "Colour by", columns, layout.colour or UNCOLOURED)
        if "error_bars" in self._offered and self._error_bars.isHidden():
            bars = {kind: error_bar_label(kind) for kind in error_bar_kinds(study.problem, view)}
            chosen = error_bars_of(study.problem, view)
            self.options.add_choice("error_bars", "Error bars", bars, chosen)
        turned_on = applied(study.problem, view)
        for field, (text, explanation) in FLAGS.items():
            if field in self._offered and (field != "bands" or self._bands.isHidden()):
                self.options.add_flag(field, text, explanation, default=field in turned_on)

    @Slot()
    def _update_edit_button(self) -> None:
        self._edit.setVisible(self.plot.editable)
        self._edit.setChecked(self._workbench.editing_points)

    @Slot()
    def _sync(self) -> None:
        study, view = self._workbench.study, self._workbench.view
        if study is None:
            return
        design, analysing = study.problem.design, view.workspace == "analyse"
        layout, names = layout_of(study.problem, view), tuple(design.values)
        self.plot.setVisible(layout.kind != "panels")
        if layout.kind == "panels" and not self.grid:
            self.grid = GridPlot(self._workbench, "Fit of each group", fit_chart)
            append(self, self.grid)
        if self.grid:
            self.grid.setVisible(layout.kind == "panels")
        offered = offers(study.problem, view)
        self._offered = offered - WATCH_ONLY if analysing else offered
        across = layout.planar if layout.kind in OVER_TWO else names
        self._against.offer({name: f"x: {name}" for name in across}, layout.against)
        up = {name: f"y: {name}" for name in layout.planar if name != layout.against}
        self._second.offer(up, layout.second)
        self._residuals.offer(RESIDUALS, view.residuals)
        if analysing:
            columns = {name: f"Colour: {name}" for name in study.table.by_name}
            self._colour.offer({UNCOLOURED: "No colours"} | columns, layout.colour)
        bars = {kind: error_bar_label(kind) for kind in error_bar_kinds(study.problem, view)}
        self._error_bars.offer(bars, error_bars_of(study.problem, view))
        self._log_x.setChecked("log_x" in applied(study.problem, view))
        doses = "log_x" in offered and spans_decades(design, layout.against)
        self._log_x.setVisible(analysing and doses)
        self._in_3d.setChecked(layout.kind == "3d")
        self._in_3d.setVisible("3d" in layout.kinds)
        predictors = set(names) - {design.formula.roles.get("by")}
        self._against.setVisible(len(predictors) > 1 and layout.kind != "observed")
        self._second.setVisible(layout.kind in OVER_TWO)
        self._residuals.setVisible("residuals" in self._offered)
        # There is not always room for both error bars and colour. The other is in the options.
        has_bars = analysing and bool(bars) and len(set(names) - set(design.categories)) == 1
        self._error_bars.setVisible(has_bars)
        crowded = doses or (has_bars and len(names) > 1)
        self._colour.setVisible(analysing and "colour" in offered and not crowded)
        self._bands.setVisible(analysing and "bands" in offered)
        self.options.setVisible(bool(self._offered) or len(layout.kinds) > 1)
