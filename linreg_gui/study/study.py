"""The study: everything that the user has made from one data set. It is immutable."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core.cache import cache_last
from linreg_gui.core.notes import Note
from linreg_gui.data.defaults import DefaultColumns
from linreg_gui.data.table import Column, Table
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import State
from linreg_gui.preparation.step import Steps
from linreg_gui.study.data import Data, Edits
from linreg_gui.study.lesson import Lesson
from linreg_gui.study.results.kinds import inference_for, result_type
from linreg_gui.study.results.result import Result
from linreg_gui.study.runs.labels import describe_runs
from linreg_gui.study.runs.run import Run
from linreg_gui.study.runs.stored import StoredRun, comparison_key
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.figure_style import FigureStyles
from linreg_gui.study.settings.mistakes import refuse_new_mistake
from linreg_gui.study.settings.problems import build_problem, with_columns_and_notes
from linreg_gui.study.settings.reconcile import with_usable_solver
from linreg_gui.study.view import View

MAX_RUNS = 24
"""The most runs that are drawn together. Older ones are hidden."""


class ToPredict(NamedTuple):
    """The inputs under Predict. Typed values are kept as text."""

    rows: tuple[Mapping[str, str], ...] = ({},)  # texts by column name
    measured: str = ""  # values of y whose x is wanted
    table: Table | None = None  # rows from a file, which are shown in place of the typed ones


class Unfitted(NamedTuple):
    """A table that has no fit yet, and the reason."""

    table: Table
    reason: str


@dataclass(frozen=True)
class KeptFit:
    """A model in the Models table. Its statistics are not saved, but computed when needed."""

    name: str
    settings: Settings
    data: Data
    known_answer: Result | None = field(default=None, compare=False, repr=False)  # saves a refit

    @cached_property
    def answer(self) -> Result:
        return self.known_answer or Study.begin(self.data.table(), self.settings).answer


@dataclass(frozen=True)
class Revision:
    """The parts of a study that Undo and Redo restore."""

    data: Data
    exclude: tuple[int, ...]
    to_predict: ToPredict
    kept_fits: tuple[KeptFit, ...]
    lesson: Lesson
    figures: FigureStyles
    deleted: frozenset[int]  # numbers of runs
    settings: Settings = field(compare=False)
    # If not, the settings are restored only with data that has other columns.
    restores_settings: bool = field(default=False, compare=False)
    unfitted: bool = field(default=False, compare=False)


@dataclass(frozen=True, eq=False)
class Study:
    source: Table  # as it was read
    settings: Settings
    run: Run
    state: State  # of `run`, at the current step
    before: State | None  # the state one step earlier
    inference: Inference
    step: int = 0  # the current step. In a race it can be past the end of `run`
    others: tuple[Run, ...] = ()  # drawn with `run`, for comparison
    racing: frozenset[int] = frozenset()  # the numbers of runs that step together
    hidden_runs: tuple[StoredRun, ...] = ()  # runs on other data or columns, or past MAX_RUNS
    edits: Edits = field(default_factory=dict)  # of `source`
    preparation: Steps = ()
    to_predict: ToPredict = field(default_factory=ToPredict)
    kept_fits: tuple[KeptFit, ...] = ()
    lesson: Lesson = field(default_factory=Lesson)
    defaults: DefaultColumns = field(default_factory=DefaultColumns)
    canvas: bool = False  # whether a click on the fit adds a row
    typed: bool = False  # the table has no file, so its rows and columns can be changed freely
    # If this is set, `run` is a placeholder, which is never shown, saved or exported.
    unfitted: Unfitted | None = None
    figures: FigureStyles = field(default_factory=dict)
    view: View = field(default_factory=View)
    # These three are not saved.
    undo_stack: tuple[Revision, ...] = ()
    redo_stack: tuple[Revision, ...] = ()
    deleted: tuple[StoredRun, ...] = ()  # held for Undo

    @classmethod
    def begin(
        cls, table: Table, settings: Settings, *, just_one: bool = False, check: bool = False
    ) -> Study:
        """Start a study. With `just_one`, default to one predictor and to a solver that suits."""
        settings, notes = with_columns_and_notes(table, settings, just_one=just_one)
        if check:
            refuse_new_mistake(table, settings)
        problem = build_problem(table, settings)
        if just_one:
            settings = with_usable_solver(problem, settings)
        study = cls.of(table, settings, Run.begin(problem, settings))
        return replace(study, defaults=DefaultColumns(settings.y, settings.x, notes))

    @classmethod
    def of(cls, source: Table, settings: Settings, run: Run) -> Study:
        """Make a study of one run, at step 0."""
        return cls(
            source, settings, run, run.checkpoints[0], None, inference_for(run.problem, settings)
        )

    @classmethod
    def without_fit(cls, table: Table, settings: Settings, reason: str) -> Study:
        """Start a study of a table that cannot be fitted yet. Only the Data workspace shows it."""
        unfitted = Unfitted(table, reason)
        return replace(_placeholder(), source=table, settings=settings, unfitted=unfitted)

    @property
    def problem(self) -> Problem:
        return self.run.problem

    @property
    def table(self) -> Table:
        """The source with the user's edits, after the preparation steps."""
        return self.unfitted.table if self.unfitted else self.problem.design.table

    @property
    def data(self) -> Data:
        return Data(self.source, self.edits, self.preparation)

    def table_of(self, data: Data) -> Table:
        """Return `data.table()`, without running the steps again if this is the study's data."""
        return self.table if data == self.data else data.table()

    def has_rows_of(self, other: Study) -> bool:
        """Whether an index means the same row in the tables of both studies."""
        return (self.source, self.data.stacked) == (other.source, other.data.stacked)

    def with_data(self, data: Data) -> Study:
        """Replace the data. The caller must see that the runs are on this data."""
        return replace(self, source=data.source, edits=data.edits, preparation=data.preparation)

    @property
    def comparison_key(self) -> dict[str, object]:
        return comparison_key(self.data, self.settings)

    @property
    def title(self) -> str:
        return self.lesson.title

    @property
    def revision(self) -> Revision:
        return Revision(
            data=self.data,
            exclude=self.settings.exclude,
            to_predict=self.to_predict,
            figures=self.figures,
            kept_fits=self.kept_fits,
            lesson=self.lesson,
            deleted=frozenset(run.number for run in self.deleted),
            settings=self.settings,
            unfitted=bool(self.unfitted),
        )

    @property
    def runs(self) -> list[Run]:
        """The runs that are drawn, in order of number."""
        return sorted((self.run, *self.others), key=lambda run: run.number)

    @property
    def playing_runs(self) -> list[Run]:
        """The runs that Play advances: the current run, and any that race it."""
        racers = [run for run in self.others if run.number in self.racing]
        return [self.run, *racers] if self.run.number in self.racing else [self.run]

    @property
    def last_step(self) -> int:
        """The last step that any of the playing runs has reached."""
        return max(run.head.iteration for run in self.playing_runs)

    @property
    def ended(self) -> bool:
        """Whether every playing run has finished, and the current step is the last."""
        return self.step >= self.last_step and all(run.finished for run in self.playing_runs)

    @property
    def next_number(self) -> int:
        """The number for a new run."""
        stored = (run.number for run in (*self.hidden_runs, *self.deleted))
        return max((self.runs[-1].number, *stored)) + 1

    def describe(self, run: Run) -> str:
        """The run's name, or else the settings in which it differs from the other drawn runs."""
        return self._descriptions.get(run.number, run.label)

    @cached_property
    def _descriptions(self) -> dict[int, str]:
        return describe_runs(self.runs)

    @property
    def column_notes(self) -> tuple[Note, ...]:
        """The notes on the default columns, while those columns are still in use."""
        settings, (y, x, notes) = self.settings, self.defaults
        return notes if (settings.y, settings.x, settings.formula) == (y, x, None) else ()

    @cached_property
    def result(self) -> Result:
        """The result at the current step."""
        notes = self.column_notes
        return result_type(self.problem)(
            self.run, self.state, self.inference, self.settings, column_notes=notes
        )

    @property
    def answer(self) -> Result:
        """The exact fit. It is the same object until the objective or the report's settings change.

        The first call can take as long as a fit, so it belongs on a worker.
        """
        return _answer(
            self.inference, self.problem, _answer_settings(self.settings), self.column_notes
        )

    def showing(self, run: Run, step: int, settings: Settings | None = None) -> Study:
        """Return the study with `run` as its current run, at the given step."""
        settings, inference = settings or self.settings, self.inference
        same_report = settings is self.settings or (
            settings.part("report") == self.settings.part("report")
        )
        if inference.problem is not run.problem or not same_report:
            inference = inference_for(run.problem, settings, inference)
        at = min(step, run.head.iteration)
        return replace(
            self,
            settings=settings,
            run=run,
            state=run.at(at),
            before=run.handed_over(run.at(at - 1)) if at else None,
            inference=inference,
            step=step,
        )

    def with_others(self, *runs: Run) -> Study:
        """Replace the other drawn runs. If there are too many, the oldest are hidden."""
        excess = max(len(runs) + 1 - MAX_RUNS, 0)
        hidden = (StoredRun.of(run, self.data) for run in runs[:excess])
        return replace(self, others=runs[excess:], hidden_runs=(*self.hidden_runs, *hidden))

    def with_new_run(self, settings: Settings) -> Study:
        """Start a new run on the same problem. The current one is kept if it has any steps."""
        run = self.run
        if not run.head.iteration:
            fresh = Run.begin(run.problem, settings, number=run.number)
            return self.showing(replace(fresh, name=run.name), 0, settings)
        fresh = Run.begin(run.problem, settings, number=self.next_number)
        return self.with_others(*self.others, run).showing(fresh, 0, settings)


@cache
def _placeholder() -> Study:
    """A small study whose run fills the place of a real one while there is no fit."""
    x, y = (Column(name, "number", np.arange(4.0) ** n) for n, name in enumerate("xy", 1))
    return Study.begin(Table((x, y), range(1, 5)), Settings(y="y", x=("x",)))


def _answer_settings(settings: Settings) -> dict[str, object]:
    """The settings that the exact fit depends on. The seed assigns rows to folds."""
    return settings.part("objective") | settings.part("report") | {"seed": settings.seed}


@cache_last
def _answer(
    inference: Inference, problem: Problem, values: dict[str, object], notes: tuple[Note, ...]
) -> Result:
    """Compute the exact fit for these values of the settings."""
    settings = Settings().changed(values)
    run = Run.begin(problem, settings).completed()
    return result_type(problem)(run, run.head, inference, settings, column_notes=notes)
