"""The panes of Watch."""

from functools import partial

from linreg_gui.charts.support import support_for
from linreg_gui.qt.analyse.tuning import PENALTY_PATH, VALIDATION, TuningPanel
from linreg_gui.qt.plots.convergence import ConvergencePanel
from linreg_gui.qt.plots.fit import FitPanel
from linreg_gui.qt.plots.search import SearchPanel
from linreg_gui.qt.plots.surface import SurfacePanel
from linreg_gui.qt.shell.pane import Page, Pane
from linreg_gui.qt.shell.workspace import Shell, Workspace
from linreg_gui.qt.table.data_panel import DataPanel
from linreg_gui.qt.watch.coefficients import coefficients_panel
from linreg_gui.qt.watch.confusion import ConfusionPlot
from linreg_gui.qt.watch.runs import RunsPanel
from linreg_gui.qt.watch.sidebar import WatchSidebar
from linreg_gui.qt.watch.toolbar import WatchToolbar
from linreg_gui.qt.watch.worked_step import WorkedStepPanel
from linreg_gui.qt.workbench import Workbench


class WatchWorkspace(Workspace):
    def __init__(self, shell: Shell) -> None:
        workbench, actions = shell.workbench, shell.menus.actions
        fit, progress = FitPanel(workbench), ConvergencePanel(workbench)
        fit.plot.omits_runs = self._only_progress_names_runs
        solver_pages = {
            "contours": Page(
                "Contours",
                "The loss as a function of two coefficients, with each run's path",
                self._surface_panel,
                other_title=lambda view: "Surface" if view.surface_3d else "",
            ),
            "search": Page(
                "Line search",
                "How this step's length was chosen",
                SearchPanel,
                lambda study: study.settings.solver != "exact",
            ),
            "working": Page(
                "Step", "The formulas with this step's numbers, to check by hand", WorkedStepPanel
            ),
            "coefficients": Page(
                "Coefficients", "The coefficients now, beside the best ones", coefficients_panel
            ),
            "ridge": Page(
                "Path",
                "The regularisation path: the coefficients against λ",
                partial(TuningPanel, tuning=PENALTY_PATH),
                lambda study: study.settings.ridge or study.settings.lasso,
            ),
            "validation": Page(
                "Validation",
                "The training error and the error on unseen rows, as a setting varies",
                partial(TuningPanel, tuning=VALIDATION),
                lambda study: study.settings.holdout or study.settings.applies("bandwidth"),
            ),
        }
        table_pages = {
            "data": Page("Data", "The rows being fitted", partial(DataPanel, actions=actions)),
            "compare": Page("Runs", "Your runs, side by side", RunsPanel),
            "confusion": Page(
                "Confusion matrix",
                "The true classes against those predicted at this step",
                ConfusionPlot,
                lambda study: "confusion matrix" in support_for(study.problem).parts,
            ),
        }
        fit_page = Page("Fit", "The data, and the model at this step", lambda _: fit)
        loss_page = Page("Progress", "The loss at each step", lambda _: progress)
        panes = (
            Pane(workbench, "fit", {"fit": fit_page}),
            Pane(workbench, "contours", solver_pages, "tab"),
            Pane(workbench, "data", table_pages, "sheet"),
            Pane(workbench, "loss", {"loss": loss_page}),
        )
        toolbar = WatchToolbar(workbench, actions)
        super().__init__(
            workbench, "watch", toolbar=toolbar, sidebar=WatchSidebar(workbench), panes=panes
        )
        self.fit, self.progress, self.playback = fit, progress, toolbar
        panes[0].page("fit")
        panes[3].page("loss")
        _, self.tabs, self.sheets, _ = panes

    def _surface_panel(self, workbench: Workbench) -> SurfacePanel:
        panel = SurfacePanel(workbench)
        panel.plot.omits_runs = self._only_progress_names_runs
        return panel

    def _only_progress_names_runs(self) -> bool:
        """When presenting, the text is so large that repeated legends would squeeze the plots."""
        names_them = self.progress.isVisible() and self.workbench.view.quantity != "coefficients"
        return self.workbench.presenting and names_them

    def lessons_need_toolbar(self) -> bool:
        study = self.workbench.study
        return bool(study and study.settings.solver != "exact")
