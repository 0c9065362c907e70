"""The estimates, statistics and predictions at one step of a run."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.notes import Note, Remark
from linreg_gui.data.table import Table
from linreg_gui.design.expression import Expression
from linreg_gui.inference.calibration import calibration_statistics
from linreg_gui.inference.checks import assumption_checks
from linreg_gui.inference.classification import Ranking, class_rates, confusion_matrix
from linreg_gui.inference.comparison import Comparison
from linreg_gui.inference.cross_validation import cross_validation
from linreg_gui.inference.inverse_prediction import Inverse, invert
from linreg_gui.inference.prediction import Predictions, predict_rows
from linreg_gui.inference.residual_tests import Check
from linreg_gui.inference.restriction import Significance
from linreg_gui.inference.scoring import Score
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.inference.statistics import fit_statistics
from linreg_gui.inference.term_tests import TermTest, effect_size
from linreg_gui.models.problem import Problem
from linreg_gui.models.statistic import CrossValidation, Statistic
from linreg_gui.optim.state import State, Status
from linreg_gui.study.runs.diagnosis import Diagnosis, diagnose
from linreg_gui.study.runs.run import Run
from linreg_gui.study.settings.declarations import SETTINGS, Settings


@dataclass(frozen=True, eq=False)
class StepFit:
    """The fit at one step of a run. Each figure is computed when it is first read.

    What depends on the kind of model is empty here, and is filled in by the classes in `kinds.py`.
    """

    run: Run
    state: State
    inference: Inference  # of the optimum, whatever the step
    given: Settings  # the user's latest settings, of which the report part applies
    new_rows: Table | None = None
    measured: tuple[float | tuple[float, ...], ...] = ()  # the readings of y of each unknown x
    column_notes: tuple[Note, ...] = ()  # on columns that were chosen for the user

    no_prediction_cause: ClassVar[str] = "a category is new, or the model is not defined there"

    @property
    def problem(self) -> Problem:
        return self.run.problem

    @property
    def status(self) -> Status:
        return self.state.status

    @property
    def iterations(self) -> int:
        return self.state.iteration

    @property
    def converged(self) -> bool:
        return self.status is Status.CONVERGED

    @property
    def threshold(self) -> float:
        return self.given.threshold

    @cached_property
    def settings(self) -> Settings:
        """The settings in force at this step, with automatic choices filled in."""
        report = self.given.part("report")
        if not self.given.suits_model("robust"):
            report["robust"] = SETTINGS["robust"].default
        return self.run.segment_to(self.iterations).resolved.changed(report)

    @property
    def exact(self) -> bool:
        """Whether θ is the optimum itself, and not only close to it."""
        return self.converged and self.run.segment_to(self.iterations).resolved.search is None

    @cached_property
    def loss(self) -> float:
        objective, state = self.problem.objective, self.state
        if self.exact:
            return objective.floor
        stale = state.drawn and state.iteration % objective.stride
        return objective.floor + (objective.evaluate(state.theta)[0] if stale else state.excess)

    @cached_property
    def in_other_form(self) -> bool:
        """Whether the run converged to an equivalent form of the best curve, such as −width."""
        problem = self.problem
        if problem.objective.convex or not self.converged:
            return False
        return not np.allclose(self.state.theta, problem.objective.optimum, 1e-3, 0)

    @cached_property
    def scaled(self) -> Floats:
        """The coefficients of the centred and scaled terms."""
        best = self.exact or self.in_other_form
        return self.problem.best_scaled if best else self.problem.scaled(self.state.theta)

    @cached_property
    def raw(self) -> Floats:
        """The coefficients in the data's units."""
        best = self.exact or self.in_other_form  # the errors are of that form
        return self.problem.best_raw if best else self.problem.raw(self.state.theta)

    @cached_property
    @np.errstate(all="ignore")
    def deviance(self) -> float:
        if self.exact:
            return self.problem.best_deviance
        return self.problem.deviance_at(self.scaled, self.loss)

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        return diagnose(self.run, self.state)

    @cached_property
    def coefficient_columns(self) -> dict[str, Floats]:
        """Each column of the coefficient table, by its JSON key. Only the optimum has tests."""
        tests = self.inference.coefficient_columns(converged=self.converged)
        return {"estimate": self.raw} | tests | self._own_columns(tests)

    def _own_columns(self, tests: dict[str, Floats]) -> dict[str, Floats]:
        """Any further columns of the coefficient table."""
        return {}

    @property
    def has_statistics(self) -> bool:
        """Whether the optimum's statistics apply."""
        return self.converged

    @property
    def cross_validation(self) -> CrossValidation:
        if not self.has_statistics:
            return CrossValidation(np.nan, "")
        return cross_validation(self.problem, self.given.folds, self.settings.seed)

    @cached_property
    def figures(self) -> list[Statistic]:
        """The fit's statistics, labelled and in the order in which they are shown."""
        problem, inference, validated = self.problem, self.inference, self.cross_validation
        figures = self._fit_statistics()
        of_optimum = [*self._overall_test(), *calibration_statistics(inference)]
        if problem.family.reports_dispersion:
            dispersion = problem.pearson_dispersion
            of_optimum.append(Statistic("dispersion", "Dispersion", dispersion, headline=True))
        if len(problem.design.classes) == 2:
            figures += class_rates(self.confusion)
        if not self.has_statistics:
            of_optimum = [each._replace(value=np.nan) for each in of_optimum]
        if held_out := problem.held_out:
            label = f"Held-out {problem.family.error_label}"
            error = problem.family.error(problem.error_on(held_out, self.scaled))
            of_optimum += [
                Statistic("holdout_error", label, error, headline=True),
                Statistic("holdout_rows", "Held-out rows", len(held_out)),
            ]
        label = f"Cross-validated {problem.family.error_label} ({validated.method})"
        return [
            *figures,
            *of_optimum,
            Statistic("cv_error", label, validated.error, headline=True),
            Statistic("cv_method", "", validated.method or np.nan),
        ]

    def _fit_statistics(self) -> list[Statistic]:
        return fit_statistics(self.inference, self.deviance)

    def _overall_test(self) -> list[Statistic]:
        """The test that every slope is 0."""
        return []

    @property
    def term_tests(self) -> list[TermTest]:
        """The test of each term, or of each parameter that differs between groups."""
        return self._term_tests() if self.converged and not self.inference.obstacle else []

    def _term_tests(self) -> list[TermTest]:
        return []

    def effect_size(self, test: Significance) -> tuple[float, float]:
        """The sum of squares and the partial η² of one of `term_tests`, or NaN."""
        return effect_size(self.inference, test)

    @property
    def assumption_checks(self) -> list[Check]:
        return assumption_checks(self.inference) if self.converged else []

    @property
    def gvifs(self) -> dict[str, float]:
        """The generalised variance inflation factor of each term of the formula, by name."""
        return {}

    @property
    def own_quantities(self) -> dict[str, Expression]:
        """The derived quantities that the model reports without being asked, by name."""
        return {}

    @cached_property
    def comparison(self) -> Comparison | None:
        """The test against the smaller model that the `against` setting names."""
        text = self.given.against
        if not (text and self.converged):
            return None
        try:
            return self._compared_with(text)
        except InputError as error:  # the text was right for the columns of an earlier fit
            return Comparison(None, Remark(str(error), error.fixes))

    def _compared_with(self, text: str) -> Comparison:
        return Comparison(None, self.inference.no_tests)

    @property
    def score(self) -> Score | None:
        """The error of the predictions, if the new rows include the target."""
        return None if self.new_rows is None else self.predicted(self.new_rows).score

    @property
    def _predictor(self) -> Floats:
        """The linear predictor of each fitted row."""
        problem = self.problem
        if self.scaled is problem.best_scaled:
            return problem.best_predictor
        return problem.predictor_on(problem.design, self.scaled)

    @cached_property
    def ranking(self) -> Ranking:
        """The rows ranked by predicted probability, for the ROC curve of two classes."""
        design = self.problem.design
        return Ranking(self._predictor, design.y, design.weights)

    @cached_property
    def held_out_ranking(self) -> Ranking | None:
        """The `ranking` of the held-out rows, if they have both classes."""
        if not (rows := self.problem.held_out):
            return None
        ranking = Ranking(self.problem.predictor_on(rows, self.scaled), rows.y, rows.weights)
        return ranking if ranking.negatives.total and ranking.positives.total else None

    @cached_property
    def confusion(self) -> Floats:
        """Confusion matrix: true classes in rows, predicted classes in columns."""
        problem = self.problem
        probabilities = problem.family.mean(self._predictor)
        return confusion_matrix(problem.design, probabilities, self.threshold)

    @property
    def intervals(self) -> Inference | None:
        """The inference, if its intervals hold at this step."""
        return self.inference if self.has_statistics and not self.inference.obstacle else None

    @cache_last
    def predicted(self, table: Table) -> Predictions:
        return predict_rows(
            self.problem, table, self.scaled, self.intervals, self.no_prediction_cause
        )

    def predict(self, table: Table) -> dict[str, Any]:
        """Columns of predictions, intervals and extrapolation flags for new rows."""
        return self.predicted(table).columns

    def predicting(self, table: Table) -> Self:
        """A copy whose predictions for these rows are already computed."""
        result = replace(self, new_rows=table)
        result.predicted(table)
        return result

    @property
    def predictions(self) -> dict[str, Any]:
        return {} if self.new_rows is None else self.predict(self.new_rows)

    def invert(self, y: float | tuple[float, ...]) -> Inverse:
        """The x that gives y. With a curve for each group, it is that of the first."""
        return invert(self.problem, self.scaled, self.intervals, [y])[0]

    @cached_property
    def inverses(self) -> list[Inverse]:
        """The x behind each measured y, in each group."""
        return invert(self.problem, self.scaled, self.intervals, self.measured)

    @property
    def curve(self) -> dict[str, Floats]:
        """The columns of the fitted curve's table, for a model that has no equation."""
        return {}
