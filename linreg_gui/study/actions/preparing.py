"""Adding, editing and removing preparation steps. Undo covers each change."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from linreg_gui.core.formatting import count
from linreg_gui.data.table import Table
from linreg_gui.preparation.catalogue import in_running_order, steps_from
from linreg_gui.preparation.level_change import LevelChange
from linreg_gui.preparation.levels import Relevel
from linreg_gui.preparation.stacking import Stack
from linreg_gui.preparation.step import Step, Steps
from linreg_gui.preparation.table import (
    learnt_by,
    prepared,
    recipes_for,
    steps_of,
    steps_without,
)
from linreg_gui.study.actions.predicting import with_typed_cells
from linreg_gui.study.actions.reloading import Reloaded, moved_to
from linreg_gui.study.row_map import RowMap
from linreg_gui.study.settings.declarations import SETTINGS, Settings
from linreg_gui.study.study import Study
from linreg_gui.study.used_columns import columns_by_setting, with_columns_renamed

_EXPRESSIONS = ("formula", "against", "where", "holdout", "weights", "sigma")


def add_step(study: Study, step: Step) -> Reloaded:
    return change_step(study, len(study.preparation), step)


def change_step(study: Study, index: int, step: Step | None) -> Reloaded:
    """Put `step` at this place in the list, or remove the step there if it is None.

    Later steps and the settings follow a column or a level that is renamed. Whatever uses a column
    that is no longer made goes too, so ask the user first if `dependants` lists anything.
    """
    steps, old = study.preparation, next(iter(study.preparation[index:]), None)
    names = dict(zip(old.makes, step.makes, strict=True)) if old and step else {}
    changes = {}
    if isinstance(step, Stack) and not old:  # the stacked values become the target
        if (target := study.settings.y) in step.reads:
            names[target] = step.names[1]
        elif not study.settings.formula:
            changes["y"] = step.names[1]
    later = [each.renamed(names) for each in steps[index + 1 :]]
    if old and not step:
        later = list(steps_without(later, set(old.makes)))
    source, own, levels = study.data.edited_source(), (step,) if step else (), None
    if isinstance(changed := step or old, Relevel):
        start = prepared(source, steps[:index])
        tables = prepared(start, steps[index : index + 1]), prepared(start, own, own)
        levels = LevelChange(changed, *tables)
        for place, each in enumerate(later):
            later[place], levels = levels.through(each)
    table = prepared(source, (*steps[:index], *own, *later), own)
    data = study.data._replace(preparation=steps_of(table))
    if data == study.data:
        return Reloaded(study, "")

    def follow(settings: Settings) -> Settings:
        if levels:
            return _with_levels_renamed(settings, levels)
        return with_columns_renamed(settings, study.table.by_name, names)

    rows = _same_rows(study, data.stacked)
    after, lost = moved_to(study, data, table, rows, follow(study.settings), names, changes)
    if levels:
        after = with_typed_cells(after, lambda name, text: (name, levels.level(name, text)))
    return Reloaded(replace(after, lesson=after.lesson.with_settings(follow)), lost)


def _same_rows(study: Study, stacked: tuple[str, ...]) -> RowMap:
    """Map the study's rows to those of the same source with the columns `stacked`."""
    source = study.source
    return RowMap(source, source, np.arange(len(source)), study.data.stacked, stacked)


def _with_levels_renamed(settings: Settings, change: LevelChange) -> Settings:
    """Make the settings name the same levels as before, by their new names."""
    texts = {name: getattr(settings, name) for name in _EXPRESSIONS}
    changes: dict[str, Any] = {
        name: change.in_expression(text) for name, text in texts.items() if isinstance(text, str)
    }
    changes["baseline"] = {name: change.level(name, at) for name, at in settings.baseline.items()}
    if settings.positive and settings.y:
        changes["positive"] = change.level(settings.y, settings.positive)
    changes["derive"] = {
        name: change.in_coefficients(text, settings.by) for name, text in settings.derive.items()
    }
    if isinstance(start := settings.start, Mapping):
        changes["start"] = {
            change.in_coefficients(name, settings.by): start[name] for name in start
        }
    return settings.changed(changes)


def dependants(study: Study, index: int) -> list[str]:
    """Name the steps, settings and exclusions that would go if this step were removed."""
    step, *later = study.preparation[index:]
    kept = steps_without(later, set(step.makes))
    affected = [each for each in later if each not in kept]
    gone = {name for each in (step, *affected) for name in each.makes}
    found = [f"the step “{each.title}”" for each in affected]
    used = columns_by_setting(study.settings, study.table.by_name)
    settings = [name for name, columns in used.items() if columns & gone]
    if "formula" in settings:
        settings = [name for name in settings if name not in ("y", "x")]
    found += [f"the model's {SETTINGS[name].label.lower()}" for name in settings]
    needed = recipes_for(study.table, set().union(*used.values()))
    if not step.makes and any(each in needed for each in learnt_by(study.table)[index].recipes):
        found.append("the values that the model is fitted to")
    if isinstance(step, Stack):
        lost = _same_rows(study, ()).exclusions(study.settings.exclude)[1]
        found += [count(len(lost), "excluded value")] if len(lost) else []
    return found


def prepared_by_options(table: Table, options: Mapping[str, Any], before: Steps = ()) -> Table:
    """Run the steps `before`, and then those that the keywords ask for."""
    columns = {*table.by_name, *(name for step in before for name in step.makes)}
    new = in_running_order(steps_from(options), columns)
    return prepared(table, (*before, *new), new)


def add_steps(study: Study, options: Mapping[str, Any]) -> Study:
    """Add the steps that the keywords ask for."""
    table = prepared_by_options(study.data.edited_source(), options, study.preparation)
    for step in steps_of(table)[len(study.preparation) :]:
        study = add_step(study, step).study
    return study
