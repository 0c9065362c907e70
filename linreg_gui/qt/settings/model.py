"""The model: its kind, its terms, its penalty or its kernel."""

from functools import partial

from linreg_gui.data.table import Table
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.qt.controller import Move
from linreg_gui.qt.settings.form import Form, meaning
from linreg_gui.qt.widgets.basics import row, small_button
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.widgets.number import LogSlider, NumberField
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.settings import MAX_DEGREE, MODELS
from linreg_gui.study.steering import with_suggested_ridge


class ModelForm(Form):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Model")
        self.choice("model", "Kind", MODELS)
        self._positive = self.choice("positive", "Positive")
        self._degree = Choice("Degree", meaning("degree"), partial(self.set, "degree"), 2)
        self._degree.setObjectName("degree")
        self.add("degree", "Degree", row(self._degree, self.flag("intercept", "Intercept"), None))
        self._weights = self.choice("weights", "Weights")

        by_error = partial(
            workbench.controller.do, Move(with_suggested_ridge, label="Cross-validating")
        )
        suggest = small_button("Suggest", "Choose λ by cross-validation", by_error)
        self.add("ridge", "Ridge λ", row(self.field("ridge", "Ridge λ"), suggest, gap=3))
        self._ridge = LogSlider(
            "Ridge λ", meaning("ridge"), partial(self.set, "ridge"), from_zero=True
        )
        self.add("ridge_slider", None, self._ridge)
        self.choice(
            "ridge_scale", "λ acts on", {"standardized": "Standardised", "raw": "Raw units"}
        )

        self.choice("kernel", "Kernel", {name: kernel.label for name, kernel in KERNELS.items()})
        suggest = small_button(
            "Suggest", "Choose τ by cross-validation", partial(self.set, "bandwidth", None)
        )
        self.add(
            "bandwidth", "Bandwidth τ", row(self.field("bandwidth", "Bandwidth τ"), suggest, gap=3)
        )
        self._bandwidth = LogSlider("Bandwidth τ", meaning("bandwidth"), workbench.set_bandwidth)
        self.add("bandwidth_slider", None, self._bandwidth)
        self._query = NumberField(
            "Query", f"{meaning('query')}. Drag it on the plot.", workbench.set_query
        )
        self._query.setObjectName("query")
        self.add("query", "Query x", self._query)

    def sync(self, controls: ControlState) -> None:
        super().sync(controls)
        study, settled = controls.study, controls.settled
        settings, local = study.settings, study.settings.model == "local"
        classes = study.problem.design.classes
        self._positive.offer({name: name for name in sorted(classes)}, settled.positive)
        self._degree.offer({n: str(n) for n in range(1, MAX_DEGREE + 1)}, settings.degree)
        self._weights.offer(_weights(study.table, settings.y, settings.weights), settings.weights)
        if local:
            self._bandwidth.show_value(settled.bandwidth or 1, controls.span)
            self._query.show_value(self.workbench.query(), suggested=settings.query is None)
        else:
            self._ridge.show_value(settings.ridge, controls.span)
        self.reveal(positive=classes, ridge_scale=settings.ridge)
        self.reveal(**dict.fromkeys(("degree", "ridge", "ridge_slider"), not local))
        self.reveal(**dict.fromkeys(("kernel", "bandwidth", "bandwidth_slider", "query"), local))


def _weights(table: Table, target: str | None, chosen: str | None) -> dict[str | None, str]:
    labels: dict[str | None, str] = {None: "Equal", "1/x": "1/x"}
    labels["1/x²" if chosen == "1/x²" else "1/x^2"] = "1/x²"
    numeric = (each.name for each in table.columns if each.kind == "number" and each.name != target)
    return labels | {name: name for name in numeric}
