"""The catalogue of workspaces. A new one needs an entry here and a subclass of `Workspace`."""

from collections.abc import Mapping
from typing import NamedTuple


class WorkspaceEntry(NamedTuple):
    title: str
    explanation: str
    class_path: str  # imported when it is first needed, so that the start screen does not wait
    hint: str = ""  # for the line at the bottom of the window
    page_hints: Mapping[str, str] = {}  # in its place, by the name that `View.page` holds

    @property
    def module(self) -> str:
        return self.class_path.partition(":")[0]


WORKSPACES = {
    "data": WorkspaceEntry(
        "Data",
        "Look at the columns, and prepare them",
        "linreg_gui.qt.data.workspace:DataWorkspace",
        "Click a heading to chart its column. Ctrl-click another to see the two together.",
    ),
    "watch": WorkspaceEntry(
        "Watch",
        "See the solver find the fit, step by step",
        "linreg_gui.qt.watch.workspace:WatchWorkspace",
    ),
    "analyse": WorkspaceEntry(
        "Analyse",
        "See the exact fit, with its tests, checks and predictions",
        "linreg_gui.qt.analyse.workspace:AnalyseWorkspace",
        "Tick columns to use them as predictors. Right-click a column for logs, powers and "
        "interactions, or type a formula.",
        {
            "effects": "Click a predictor's chart to read its effect.",
            "checks": "Click a point to select its row. Del leaves it out of the fit.",
            "compare": "Click a kept model in the table to return to it.",
            "predict": "Type or paste new values into the blue cells, or open a file of rows.",
        },
    ),
}
"""The workspaces by name, in the order of the switch."""
