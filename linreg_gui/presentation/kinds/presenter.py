"""What differs between kinds of predictor function in a result's words and tables."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import count
from linreg_gui.design.factors import Level
from linreg_gui.inference.effects.predictors import Varied, partners
from linreg_gui.models.catalogue import MODELS
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.equations import Coefficients
from linreg_gui.presentation.result_tables import parameter_grid
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.study.results.result import Result
from linreg_gui.study.settings.declarations import Settings

MAX_FORMULA = 200  # characters


@dataclass(frozen=True)
class Presenter(ABC):
    """Describes the results of one problem. Each kind overrides what differs for it."""

    problem: Problem

    optimum_label = "Exact"

    def model_name(self, settings: Settings) -> str:
        """Name the kind of regression, as in “Logistic”."""
        return MODELS[settings.model].label

    def formula(self, settings: Settings) -> str:
        """Return the model's formula as it was typed, or as it could be."""
        return settings.formula or self.problem.design.formula.text(self.problem.design.table)

    def brief_formula(self, settings: Settings) -> str:
        """Return the formula for a sentence. Of a long one, only the first terms are given."""
        if len(text := self.formula(settings)) <= MAX_FORMULA:
            return text
        first = text[:MAX_FORMULA].rpartition(" + ")[0] or text[:MAX_FORMULA]
        return f"{first} + … ({count(len(self.problem.design.values), 'predictor')})"

    def heading_formula(self, settings: Settings) -> str | None:
        """Return the formula that goes under a result's heading, if the tables need one."""
        return settings.formula

    def baselines(self) -> list[str]:
        """State the baseline level of each category."""
        return []

    @abstractmethod
    def equations(self, fit: Coefficients, *, whole: bool = True) -> list[str]:
        """Write each output's equation. If not `whole`, it has a few terms and short names."""

    def level_equations(
        self, fit: Coefficients, levels: Sequence[Level], *, whole: bool
    ) -> list[str]:
        """Return an equation for each level of the only category, if the model has such."""
        return []

    def typeset_terms(self, raw: Floats) -> list[str]:
        """Return the LaTeX of each term of the equation, or nothing if plain text is shown."""
        return []

    def findings(self, result: Result) -> list[str]:
        """State what the estimates show. An empty sentence is ignored."""
        return []

    # Tables

    def parameter_grid(self, result: Result) -> TextTable:
        """Tabulate the main estimates."""
        return parameter_grid(result)

    def term_tests_grid(self, result: Result) -> TextTable:
        """Tabulate the tests of terms, where they say more than those of the coefficients."""
        return NO_TABLE

    def groups_grid(self, result: Result) -> TextTable:
        """Tabulate a curve for each group: groups in rows, and parameters in columns."""
        return NO_TABLE

    def group_tests_grid(self, result: Result) -> TextTable:
        """Tabulate the test of each separate parameter, that it is the same in all groups."""
        return NO_TABLE

    # Effects

    def main_predictors(self, result: Result, most: int) -> list[Varied]:
        """List the predictors that a report describes. The first `most` are the main ones."""
        return []

    def is_linear_in(self, predictor: Varied) -> bool:
        """Whether y is a straight line in a number, so that its slope is the change over a unit."""
        return False

    def effect_caveat(self, predictor: Varied) -> str:
        """End the sentence on a predictor's effect, by saying what the effect varies with."""
        others = partners(self.problem, predictor)
        return f"; the model lets this vary with {others[0].name}" if others else ""

    # The methods paragraph

    @abstractmethod
    def fitting_methods(self, result: Result) -> Iterator[str]:
        """State the model and how it was fitted."""

    @abstractmethod
    def inference_methods(self, result: Result) -> Iterator[str]:
        """State how the standard errors, intervals and tests were computed."""
