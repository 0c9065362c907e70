"""Everything that is reported about one step of a run."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import count
from linreg_gui.data.table import Table
from linreg_gui.inference import statistics
from linreg_gui.inference.classification import Ranking
from linreg_gui.inference.influence import cross_validation, linear_predictor
from linreg_gui.inference.prediction import (
    Inverse,
    extrapolated,
    invert,
    new_weights,
    predict,
    values_for,
)
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import State, Status
from linreg_gui.study.diagnosis import Diagnosis, collinearity, diagnose
from linreg_gui.study.run import Run
from linreg_gui.study.settings import Settings

FORMAT = 1
CURVE_POINTS = 200


@dataclass(frozen=True, eq=False)
class Result:
    """Each figure is worked out when it is first asked for. `to_dict()` has them all."""

    run: Run
    state: State
    inference: Inference  # of the optimum, whatever the step
    threshold: float = 0.5
    new_rows: Table | None = None
    measured: tuple[float, ...] = ()  # values of y whose x is wanted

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

    @cached_property
    def settings(self) -> Settings:
        report = {"robust": self.inference.robust, "level": self.inference.level}
        settled = self.run.segment_to(self.iterations).settled
        return settled.changed({**report, "threshold": self.threshold})

    @property
    def exact(self) -> bool:
        return self.converged and self.run.segment_to(self.iterations).settled.solver == "exact"

    @cached_property
    def loss(self) -> float:
        objective, state = self.problem.objective, self.state
        if self.exact:
            return objective.floor
        stale = state.drawn and state.iteration % objective.stride
        return objective.floor + (objective.evaluate(state.theta)[0] if stale else state.excess)

    @cached_property
    def scaled(self) -> Floats:
        return self.problem.best_scaled if self.exact else self.problem.scaled(self.state.theta)

    @cached_property
    def raw(self) -> Floats:
        return self.problem.best_raw if self.exact else self.problem.raw(self.state.theta)

    @cached_property
    @np.errstate(all="ignore")
    def deviance(self) -> float:
        if self.exact:
            return statistics.deviance_at_optimum(self.problem)
        return statistics.deviance_at(self.problem, self.scaled, self.loss)

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        return diagnose(self.run, self.state)

    @cached_property
    def coefficients(self) -> list[dict[str, Any]]:
        """A row for each term. A local model has a curve instead."""
        if isinstance(self.problem, LocalProblem):
            return []
        columns = {"estimate": self.raw, **self.inference.columns}
        if not self.converged:
            blank = np.full_like(self.raw, np.nan)
            columns |= {name: blank for name in columns if name not in ("estimate", "vif")}
        rows = zip(self.problem.basis.names, records(columns), strict=True)
        return [{"term": name, **row} for name, row in rows]

    @cached_property
    def statistics(self) -> dict[str, Any]:
        problem = self.problem
        figures: dict[str, Any] = {"r_squared": None, "residual_sd": None, "log_likelihood": None}
        figures |= statistics.fit_statistics(problem, self.deviance)
        if not isinstance(problem, LocalProblem):
            error, method = cross_validation(problem)
            of_optimum = {**self.inference.overall_test, "cv_error": error, "cv_method": method}
            figures |= of_optimum if self.converged else dict.fromkeys(of_optimum)
        return {name: finite(value) for name, value in figures.items()}

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(linear_predictor(self.problem, self.scaled), self.problem.design.y)

    @property
    def _intervals(self) -> Inference | None:
        whole = self.converged or isinstance(self.problem, LocalProblem)
        return self.inference if whole and not self.inference.obstacle else None

    def predict(self, table: Table) -> dict[str, Any]:
        """Columns of predictions, intervals and extrapolation flags for new rows."""
        design = self.problem.design
        values = values_for(design, table)
        weights = new_weights(design, values, table)
        band = predict(self.problem, values, self.scaled, self._intervals, weights)
        return {**band._asdict(), "extrapolated": extrapolated(design, values)}

    def predicting(self, table: Table) -> Result:
        """With the predictions for these rows worked out."""
        result = replace(self, new_rows=table)
        vars(result)["predictions"] = self.predict(table)
        return result

    def invert(self, y: float) -> Inverse:
        return invert(self.problem, self.scaled, self._intervals, y)

    @cached_property
    def predictions(self) -> dict[str, Any]:
        return {} if self.new_rows is None else self.predict(self.new_rows)

    @cached_property
    def curve(self) -> dict[str, Floats]:
        """A local fit along its first predictor, with any others held at the query point."""
        problem = self.problem
        assert isinstance(problem, LocalProblem)
        name = problem.design.formula.x[0]
        grid = np.linspace(*problem.design.ranges[name], CURVE_POINTS)
        values = {each: np.full_like(grid, at) for each, at in problem.query.items()} | {name: grid}
        weights = new_weights(problem.design, values)
        band = predict(problem, values, self.scaled, self._intervals, weights)
        return {"x": grid, **band._asdict()}

    @cached_property
    def notes(self) -> list[str]:
        problem, design = self.problem, self.problem.design
        notes = [*design.table.notes, *design.notes]
        if repeats := collinearity(problem):
            notes.append(repeats.message)
        if self.status is Status.RUNNING:
            notes.append(f"This is step {self.iterations:,} of a run that has not converged.")
        if self.diagnosis:
            notes.append(self.diagnosis.message)
        if self.run.carried:
            notes.append("The run began at the coefficients of the run before it.")
        asked = self.run.segment_to(self.iterations).asked
        if asked.solver == "exact" and (asked.search or asked.alpha):
            notes.append("The exact solver uses neither α nor a search.")
        if self.inference.obstacle:
            notes.append(self.inference.obstacle)
        if self.predictions and (blank := int(np.isnan(self.predictions["value"]).sum())):
            cause = "no row has weight there" if asked.model == "local" else "a category is new"
            notes.append(
                f"No prediction for {count(blank, 'row')}: a value is missing, or {cause}."
            )
        return notes

    def to_dict(self) -> dict[str, Any]:
        """The exported JSON: plain values at full precision, and `None` where there is none."""
        problem, design = self.problem, self.problem.design
        report = {
            "format": FORMAT,
            "model": self.settings.model,
            "target": design.formula.y,
            "status": self.status.value,
            "iterations": self.iterations,
            "loss": finite(self.loss),
            "rows_used": len(design),
            "rows_left_out": len(design.table) - len(design),
            "coefficients": [dict(row) for row in self.coefficients],
            "statistics": dict(self.statistics),
            "predictions": records(self.predictions),
            "notes": list(self.notes),
            "settings": self.settings.to_dict(),
            "changes": [
                {"iteration": at, "change": text}
                for at, text in self.run.changes
                if at < self.iterations
            ],
        }
        if isinstance(problem, LocalProblem):
            line = zip(problem.basis.names, map(finite, self.raw.tolist()), strict=True)
            report["local_line"] = [{"term": name, "estimate": value} for name, value in line]
            report["curve"] = records(self.curve)
        else:
            report["scaled_form"] = self.scaled_form
        if design.classes:
            report["classes"] = dict(zip(("negative", "positive"), design.classes, strict=True))
        if self.measured:
            inverses = (self.invert(y)._asdict() for y in self.measured)
            report["inverse"] = [{key: finite(v) for key, v in row.items()} for row in inverses]
        return report

    @property
    def scaled_form(self) -> list[dict[str, Any]]:
        """The model as a sum of coefficient × ((column − centre) / scale) ** power."""
        return [
            {
                "term": term.name,
                "column": term.column or None,
                "level": term.level,
                "centre": term.centre,
                "scale": term.scale,
                "power": term.power,
                "coefficient": finite(value),
            }
            for term, value in zip(self.problem.basis.terms, self.scaled.tolist(), strict=True)
        ]

    def best(self) -> Result:
        """The exact fit of the same problem."""
        if self.exact:
            return self
        run = _exact_run(self.inference, self.run.segments[0].asked)
        return replace(self, run=run, state=run.head)

    def __repr__(self) -> str:
        terms = zip(self.problem.basis.names, self.raw, strict=True)
        listed = ", ".join(f"{name}={value:.6g}" for name, value in terms)
        return f"<Result {self.status.value} at step {self.iterations}: {listed}>"


@cache_last
def _exact_run(inference: Inference, settings: Settings) -> Run:
    plain = Settings().changed(settings.part("objective"))
    return Run.begin(inference.problem, plain).completed()


def finite(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value


def records(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Columns of numbers as rows, with `None` for each that is not finite."""
    lists = [np.where(np.isfinite(values), values, np.array(None)) for values in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]
