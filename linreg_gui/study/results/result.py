"""Everything that is reported about one step of a run."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

from linreg_gui.core.cache import cache_last
from linreg_gui.core.notes import Note
from linreg_gui.design.roles import ROLES
from linreg_gui.inference.covariance import Covariance
from linreg_gui.inference.standard_errors import COVARIANCES, Inference
from linreg_gui.models.problem import Problem
from linreg_gui.study.results import sections
from linreg_gui.study.results.result_notes import notes_on
from linreg_gui.study.results.step_fit import StepFit
from linreg_gui.study.runs.run import Run
from linreg_gui.study.settings.declarations import Settings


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
    wanted = Inference(covariance, settings.level, new_weight, profiled)
    return known if known == wanted and known else wanted


class Result(StepFit):
    """The fit at one step, with its notes and the sections of its JSON."""

    @property
    def remarks(self) -> list[Note]:
        """The notes as values, with their fixes."""
        return notes_on(self)

    def best(self) -> Result:
        """The exact fit of the same problem."""
        if self.exact:
            return self
        run = _exact_run(self.inference, self.run.segments[0].given)
        return replace(self, run=run, state=run.head)

    # The parts of the exported JSON, as plain values.

    @property
    def notes(self) -> list[str]:
        return sections.notes(self)

    @cached_property
    def coefficients(self) -> list[dict[str, Any]]:
        return sections.coefficients(self)

    @cached_property
    def statistics(self) -> dict[str, Any]:
        return sections.statistics(self)

    @property
    def scaled_form(self) -> list[dict[str, Any]]:
        return sections.scaled_form(self)

    def to_dict(self) -> dict[str, Any]:
        return sections.as_dict(self)

    def __repr__(self) -> str:
        terms = zip(self.problem.coefficient_names, self.raw, strict=True)
        listed = ", ".join(f"{name}={value:.6g}" for name, value in terms)
        return f"<Result {self.status.value} at step {self.iterations}: {listed}>"


@cache_last
def _exact_run(inference: Inference, settings: Settings) -> Run:
    plain = Settings().changed(settings.part("objective"))
    return Run.begin(inference.problem, plain).completed()
