"""The words and tables of a local fit, which has a curve in place of coefficients."""

from collections.abc import Iterator

from linreg_gui.core.formatting import format_number
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.presentation.equations import Coefficients, sum_equations
from linreg_gui.presentation.kinds.presenter import Presenter
from linreg_gui.presentation.phrases import confidence
from linreg_gui.presentation.result_tables import grid
from linreg_gui.presentation.text_table import TextTable
from linreg_gui.study.results.result import Result
from linreg_gui.study.results.sections import records
from linreg_gui.study.settings.declarations import SETTINGS

CURVE_STRIDE = 20  # the table has every 20th point of the curve


class LocalPresenter(Presenter):
    problem: LocalProblem

    def equations(self, fit: Coefficients, *, whole: bool = True) -> list[str]:
        return sum_equations(self.problem.line, fit, whole=whole)

    def parameter_grid(self, result: Result) -> TextTable:
        points = records(result.curve)
        return grid("Curve", [*points[:-1:CURVE_STRIDE], points[-1]], result.settings.level)

    def fitting_methods(self, result: Result) -> Iterator[str]:
        kernel = SETTINGS["kernel"].kind.choices[self.problem.kernel]
        chosen = "" if result.given.bandwidth else ", which was chosen automatically"
        yield (
            f"The model {self.brief_formula(result.settings)} was fitted by local linear "
            f"regression (kernel: {kernel}), with a bandwidth of "
            f"{format_number(self.problem.bandwidth, 4)}{chosen}."
        )

    def inference_methods(self, result: Result) -> Iterator[str]:
        yield f"The {confidence(result)} confidence intervals are pointwise."
