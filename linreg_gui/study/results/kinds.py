"""What the result of each kind of model adds. `result_type` chooses between them."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.design.expression import Expression
from linreg_gui.design.roles import ROLES
from linreg_gui.inference.collinearity import generalised_vifs, vifs
from linreg_gui.inference.comparison import Comparison, against, compare
from linreg_gui.inference.covariance import Covariance
from linreg_gui.inference.effects.standardised import standardised_coefficients
from linreg_gui.inference.kinds import CurveInference, LocalInference
from linreg_gui.inference.prediction import fitted_band, in_data_units
from linreg_gui.inference.restriction import Significance
from linreg_gui.inference.standard_errors import COVARIANCES, Inference
from linreg_gui.inference.term_tests import TermTest, group_tests, overall_test, term_tests
from linreg_gui.models.curve.grouped_problem import GroupedCurveProblem
from linreg_gui.models.curve.peaks import peak_measures
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem
from linreg_gui.models.statistic import Statistic
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.study.results.result import Result
from linreg_gui.study.results.sections import Rows, finite, labelled_rows, records
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.problems import rival_problem

CURVE_POINTS = 200


class TermsResult(Result):
    """The result of a model that is a sum of terms."""

    problem: TermsProblem

    @np.errstate(over="ignore")
    def _own_columns(self, tests: dict[str, Floats]) -> dict[str, Floats]:
        """The variance inflation factors, and any odds ratios or rate ratios."""
        problem = self.problem
        columns = {"vif": vifs(problem)}
        if ratio := problem.family.ratio_key:
            best = problem.best_raw if self.converged else np.full_like(problem.best_raw, np.nan)
            columns[ratio] = np.exp(best)
            columns |= {f"{ratio}_{end}": np.exp(tests[f"ci_{end}"]) for end in ("low", "high")}
        return columns

    @cached_property
    def gvifs(self) -> dict[str, float]:
        return generalised_vifs(self.problem)

    def _overall_test(self) -> list[Statistic]:
        return overall_test(self.inference, self.problem)

    def _term_tests(self) -> list[TermTest]:
        return term_tests(self.inference, self.problem)

    def _compared_with(self, text: str) -> Comparison:
        return against(self.inference, self.problem, text)

    @property
    def own_sections(self) -> Mapping[str, Callable[[], Rows]]:
        return {"standardised": self._standardised, "scaled_form": self._scaled_form}

    def _standardised(self) -> Rows:
        """The standardised coefficients. Only the optimum has them."""
        if not self.converged or self.problem.no_optimum:
            return []
        estimate = standardised_coefficients(self.inference, self.problem)
        value, low, high = estimate.interval(self.inference.level)
        columns = {
            "estimate": value,
            "std_error": estimate.std_error,
            "ci_low": low,
            "ci_high": high,
        }
        rows = labelled_rows(self.problem.coefficient_labels, columns)
        return [row for row in rows if row["estimate"] is not None]

    def _scaled_form(self) -> Rows:
        """The model as a sum of coefficients times centred and scaled terms."""
        problem = self.problem
        terms, values = problem.basis.terms * problem.outputs, self.scaled.ravel().tolist()
        return [
            {**label, **term.to_dict(), "coefficient": finite(value)}
            for label, term, value in zip(problem.coefficient_labels, terms, values, strict=True)
        ]


class LocalResult(Result):
    """The result of a local model. The steps fit one line, and the statistics are of the curve."""

    problem: LocalProblem
    inference_type = LocalInference
    has_statistics = True
    no_prediction_cause = "or no row has weight there"

    def _fit_statistics(self) -> list[Statistic]:
        absent = "r_squared_kind", "adjusted_r_squared"
        return [each for each in super()._fit_statistics() if each.key not in absent]

    @cached_property
    def curve(self) -> dict[str, Floats]:
        """The fit along its first predictor, with any others held at the query point."""
        problem, design = self.problem, self.problem.design
        name = next(iter(design.values))
        grid = np.linspace(*design.ranges[name], CURVE_POINTS)
        values = {each: np.full_like(grid, at) for each, at in problem.query.items()} | {name: grid}
        band = fitted_band(problem, values, self.intervals)
        return {"x": grid, **in_data_units(design, band)._asdict()}

    @property
    def own_sections(self) -> Mapping[str, Callable[[], Rows]]:
        """The line at the query point and the curve take the place of the coefficient table."""
        labels = self.problem.coefficient_labels
        return {
            "coefficients": lambda: [],
            "local_line": lambda: labelled_rows(labels, {"estimate": self.raw}),
            "curve": lambda: records(self.curve),
        }


class CurveResult(Result):
    """The result of a nonlinear curve."""

    problem: CurveProblem
    inference_type = CurveInference

    @property
    def own_quantities(self) -> dict[str, Expression]:
        """The area and the FWHM of each peak."""
        return peak_measures(self.problem.equation) if self.converged else {}

    def _compared_with(self, text: str) -> Comparison:
        rival = rival_problem(self.problem, self.given)
        return compare(self.inference, Inference(Covariance(rival)))


class GroupedResult(CurveResult):
    """The result of a curve for each group."""

    problem: GroupedCurveProblem

    def _term_tests(self) -> list[TermTest]:
        return group_tests(self.inference, self.problem)

    def effect_size(self, test: Significance) -> tuple[float, float]:
        """A parameter has an extra sum of squares, but no η²."""
        return super().effect_size(test)[0], np.nan

    @property
    def own_sections(self) -> Mapping[str, Callable[[], Rows]]:
        return {"groups": self._groups}

    def _groups(self) -> Rows:
        """The table of groups by parameters: each estimate, and then its error and interval."""
        problem, columns = self.problem, self.coefficient_columns
        table: dict[str, Any] = {"group": np.array(problem.groups.labels, dtype=object)}
        for key in ("estimate", "std_error", "ci_low", "ci_high"):
            names = [name + f"_{key}" * (key != "estimate") for name in problem.parameters]
            table |= zip(names, problem.by_group(columns[key]).T, strict=True)
        return records(table)


_RESULTS: dict[type, type[Result]] = {
    TermsProblem: TermsResult,
    LocalProblem: LocalResult,
    CurveProblem: CurveResult,
    GroupedCurveProblem: GroupedResult,
}


def result_type(problem: Problem) -> type[Result]:
    """The class of a problem's results: that of its nearest base class in the table."""
    return next(_RESULTS[kind] for kind in type(problem).__mro__ if kind in _RESULTS)


def inference_for(
    problem: Problem, settings: Settings, known: Inference | None = None
) -> Inference:
    """Build the inference that the settings ask for, or return `known` if it is the same."""
    given = {
        name: getattr(settings, name) for name in settings.standard_errors if name not in ROLES
    }
    given |= problem.design.formula.roles  # a role is part of the fit itself
    chosen = (name for name in COVARIANCES if name in given and settings.suits_model(name))
    name = next(chosen, "")
    covariance = COVARIANCES.get(name, Covariance).of(problem, given.get(name))
    new_weight = settings.new_weight if settings.suits_model("new_weight") else None
    profiled = settings.suits_model("intervals") and settings.intervals == "profile"
    wanted = result_type(problem).inference_type(covariance, settings.level, new_weight, profiled)
    return known if known == wanted and known else wanted
