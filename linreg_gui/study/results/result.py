"""Everything that is reported about one step of a run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from linreg_gui.core.cache import cache_last
from linreg_gui.core.notes import Note
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.problem import Problem
from linreg_gui.study.results.result_notes import notes_on
from linreg_gui.study.results.sections import SECTIONS, Rows
from linreg_gui.study.results.step_fit import StepFit
from linreg_gui.study.runs.run import Run
from linreg_gui.study.settings.declarations import Settings


class Result(StepFit):
    """The fit at one step, with its notes and the sections of its JSON."""

    inference_type: ClassVar[type[Inference]] = Inference

    @property
    def remarks(self) -> list[Note]:
        """The notes as values, with their fixes."""
        return notes_on(self)

    def best(self) -> Result:
        """The exact fit of the same problem."""
        if self.exact:
            return self
        run = _exact_run(self.inference, self.problem, self.run.segments[0].given)
        return replace(self, run=run, state=run.head)

    # The parts of the exported JSON, as plain values.

    @property
    def own_sections(self) -> Mapping[str, Callable[[], Rows]]:
        """The functions that compute the sections that are particular to this kind of model."""
        return {}

    def section(self, key: str) -> Any:
        """Compute a section of the JSON. It is empty or `None` where it has no meaning."""
        own = self.own_sections.get(key)
        return own() if own else SECTIONS[key].compute(self)

    def to_dict(self) -> dict[str, Any]:
        return {
            key: self.section(key)
            for key, (_, when) in SECTIONS.items()
            if key in self.own_sections or when is None or when(self)
        }

    @property
    def notes(self) -> list[str]:
        return [str(note) for note in self.remarks]

    @cached_property
    def coefficients(self) -> Rows:
        return list(self.section("coefficients"))

    @cached_property
    def statistics(self) -> dict[str, Any]:
        return dict(self.section("statistics"))

    def __repr__(self) -> str:
        terms = zip(self.problem.coefficient_names, self.raw, strict=True)
        listed = ", ".join(f"{name}={value:.6g}" for name, value in terms)
        return f"<Result {self.status.value} at step {self.iterations}: {listed}>"


@cache_last
def _exact_run(inference: Inference, problem: Problem, settings: Settings) -> Run:
    """The run of the exact solver. It is cached on `inference`."""
    plain = Settings().changed(settings.part("objective"))
    return Run.begin(problem, plain).completed()
