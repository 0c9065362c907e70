"""The effects, means, slopes and derived quantities of a result, each computed when asked for."""

from collections.abc import Callable, Iterator

from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.notes import Note, Remark
from linreg_gui.design.expression import Expression
from linreg_gui.design.matrix import Design
from linreg_gui.inference.effects.average import average_effects
from linreg_gui.inference.effects.derived import derived_quantities, read_derived, usable_names
from linreg_gui.inference.effects.means import Compared, marginal_means, slopes_by_group
from linreg_gui.inference.effects.predictors import (
    Grouping,
    Number,
    Varied,
    grouping_named,
    number_named,
    partners,
    predictors_of,
)
from linreg_gui.inference.effects.table import EstimateTable, Kind
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem
from linreg_gui.study.results.step_fit import StepFit
from linreg_gui.study.settings.declarations import Settings

LOCAL = "A local model has no coefficients for the whole curve, so it has no such estimates."
NOT_CONVERGED = "Effects, means, slopes and derived quantities need a fit that has converged."


def has_effects(problem: Problem) -> bool:
    return not isinstance(problem, LocalProblem)


def selected_predictor(problem: Problem, settings: Settings, name: str) -> Varied | None:
    """The predictor of this name, or else the one that the settings ask about, or the first."""
    predictors = predictors_of(problem.design)
    names = name, *settings.means[:1], *settings.slopes[:1], *predictors
    return next((predictors[each] for each in names if each in predictors), None)


def _means_of(design: Design, settings: Settings) -> tuple[Grouping, Grouping | None] | None:
    """The categories that the settings name, or else the model's first."""
    if settings.means:
        levels, *group = (grouping_named(design, name) for name in settings.means)
        return levels, group[0] if group else None
    groupings = (each for each in predictors_of(design).values() if isinstance(each, Grouping))
    return next(((each, None) for each in groupings), None)


def _slopes_of(problem: Problem, settings: Settings) -> tuple[Number, Grouping] | None:
    """The number and the category that the settings name, or else the first that interact."""
    design = problem.design
    if settings.slopes:
        return number_named(design, settings.slopes[0]), grouping_named(design, settings.slopes[1])
    predictors = predictors_of(design).values()
    groupings = (each for each in predictors if isinstance(each, Grouping))
    grouped = {other.name for each in groupings for other in partners(problem, each)}
    numbers = (each for each in predictors if isinstance(each, Number) and each.name in grouped)
    pairs = ((each, other) for each in numbers for other in partners(problem, each))
    return next(((each, other) for each, other in pairs if isinstance(other, Grouping)), None)


def check_estimates(problem: Problem, settings: Settings) -> None:
    """Refuse a request that names what the model does not have."""
    if not (settings.effects or settings.means or settings.slopes or settings.derive):
        return
    if not has_effects(problem):
        raise InputError(LOCAL)
    if (named := _means_of(problem.design, settings)) and named[0] is named[1]:
        raise InputError(f"“{named[0].name}” cannot be its own group. Name another category.")
    _slopes_of(problem, settings)
    for text in settings.derive.values():
        read_derived(text, usable_names(problem))


def _tables(result: StepFit, kind: Kind, compute: Callable[[], Compared | None]) -> Compared:
    """Compute a table and its differences. If that fails they are empty, with a note on why."""
    if not has_effects(result.problem):
        reason = LOCAL
    elif not result.converged:
        reason = NOT_CONVERGED
    else:
        try:
            return compute() or Compared(EstimateTable(kind))
        except InputError as error:  # the request was right for an earlier model
            reason = str(error)
    setting = "derive" if kind == "derived" else kind
    lasting = result.converged and getattr(result.given, setting)
    note = Remark(reason, (Fix("Leave them out", {setting: None}),) if lasting else ())
    return Compared(EstimateTable(kind, remarks=(note,)))


def effects_in(result: StepFit) -> EstimateTable:
    """The table of average effects."""
    return _tables(result, "effects", lambda: Compared(average_effects(result.inference))).estimates


def means_in(result: StepFit) -> Compared:
    """The marginal means, and their differences."""

    def compute() -> Compared | None:
        named = _means_of(result.problem.design, result.given)
        return named and marginal_means(result.inference, *named)

    return _tables(result, "means", compute)


def slopes_in(result: StepFit) -> Compared:
    """The slopes by group, and their differences."""

    def compute() -> Compared | None:
        named = _slopes_of(result.problem, result.given)
        return named and slopes_by_group(result.inference, *named)

    return _tables(result, "slopes", compute)


def derived_definitions(result: StepFit) -> dict[str, str | Expression]:
    """The model's own derived quantities, and then the user's."""
    return {**result.own_quantities, **result.given.derive}


@cache_last
def derived_in(result: StepFit) -> EstimateTable:
    """The table of derived quantities."""

    def compute() -> Compared:
        return Compared(derived_quantities(result.inference, derived_definitions(result)))

    return _tables(result, "derived", compute).estimates


def differences_in(result: StepFit) -> list[EstimateTable]:
    """The differences of the means and slopes that were asked for, or else of the default means."""
    asked = result.given
    tables = [means_in(result).differences] if asked.means or not asked.slopes else []
    return [*tables, slopes_in(result).differences] if asked.slopes else tables


def asked_tables(result: StepFit) -> Iterator[EstimateTable]:
    """The tables that the settings ask for."""
    if result.given.effects:
        yield effects_in(result)
    if result.given.means:
        yield from means_in(result)
    if result.given.slopes:
        yield from slopes_in(result)
    if derived_definitions(result):
        yield derived_in(result)


def notes_on_estimates(result: StepFit) -> list[Note]:
    notes = (note for table in asked_tables(result) for note in table.notes)
    return list({str(note): note for note in notes}.values())
