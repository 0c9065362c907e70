"""The solver: direction, search, α, and when to stop."""

from functools import partial

from linreg_gui.core.formatting import format_number
from linreg_gui.optim.catalogue import SEARCHES, SOLVERS
from linreg_gui.qt.settings.form import Form, meaning
from linreg_gui.qt.widgets.basics import label, row, small_button
from linreg_gui.qt.widgets.number import LogSlider
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.segment import options_of
from linreg_gui.study.settings import STARTS

OPTIONS = {
    "batch_size": "Batch size",
    "decay": "α decay",
    "momentum": "Momentum",
    "memory": "Memory",
    "c1": "Armijo c₁",
    "seed": "Seed",
}


class SolverForm(Form):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Solver")
        self.choice("solver", "Direction", {name: entry.label for name, entry in SOLVERS.items()})
        self._search = self.choice("search", "Search")
        again = small_button(
            "Suggest", "Work α out from the data", partial(self.set, "alpha", None)
        )
        self.add("alpha", "Step size α", row(self.field("alpha", "Step size α"), again, gap=3))
        self._alpha = LogSlider("Step size α", meaning("alpha"), partial(self.set, "alpha"))
        self.add("alpha_slider", None, self._alpha)
        self._limit = label(muted=True)
        self.add("limit", "", self._limit)
        for name, title in OPTIONS.items():
            self.number(name, title)
        self.add("standardize", "", self.flag("standardize", "Standardise"))
        self.choice("loss", "Loss", {"mean": "Mean over rows", "sum": "Sum over rows"})
        self._start = self.choice("start", "Start at")
        self.number("max_iter", "Step limit")
        self.number("tol", "Tolerance", "off")

    def sync(self, controls: ControlState) -> None:
        super().sync(controls)
        settings, settled, usual = (
            controls.study.settings,
            controls.settled,
            controls.suggested_alpha,
        )
        searches = SOLVERS[settings.solver].searches
        self._search.offer({name: SEARCHES[name].label for name in searches}, settled.search)
        self._alpha.show_value(settled.alpha or usual, (usual / 1000, usual * 30))
        self._limit.setText(f"stable below {format_number(controls.stable_limit, 3)}")
        starts: dict[object, str] = {name: name.capitalize() for name in STARTS}
        if not isinstance(settings.start, str):
            starts[settings.start] = "The chosen point"
        self._start.offer(starts, settings.start)
        read = {*options_of(settled), *["seed"] * (settings.start == "random")}
        self.reveal(limit=controls.stable_limit, **{name: name in read for name in OPTIONS})
        self.reveal(
            **dict.fromkeys(("search", "alpha", "alpha_slider", "max_iter", "tol"), searches)
        )
