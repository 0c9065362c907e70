"""Adding, editing and removing preparation steps. Undo covers each change."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from linreg_gui.core.formatting import count
from linreg_gui.data.table import Table
from linreg_gui.preparation.catalogue import in_running_order, steps_from
from linreg_gui.preparation.levels import Relevel
from linreg_gui.preparation.missing import Fill
from linreg_gui.preparation.stacking import Stack
from linreg_gui.preparation.step import Step, Steps
from linreg_gui.preparation.table import (
    inputs_of,
    learnt_by,
    prepared,
    recipes_for,
    steps_of,
    steps_without,
)
from linreg_gui.study.actions.reloading import Reloaded, moved_to
from linreg_gui.study.row_map import RowMap
from linreg_gui.study.settings.declarations import SETTINGS, Settings
from linreg_gui.study.settings.problems import formula_of, with_columns
from linreg_gui.study.study import Study
from linreg_gui.study.used_columns import columns_by_setting, with_columns_renamed

_DEFAULTS = Settings()


def add_step(study: Study, step: Step) -> Reloaded:
    return change_step(study, len(study.preparation), step)


def change_step(study: Study, index: int, step: Step | None) -> Reloaded:
    """Put `step` at this place in the list, or remove the step there if it is None.

    Later steps and the settings follow a column that is renamed. Whatever uses a column that is
    no longer made goes too, so ask the user first if `dependants` lists anything.
    """
    steps, old = study.preparation, next(iter(study.preparation[index:]), None)
    names = dict(zip(old.makes, step.makes, strict=True)) if old and step else {}
    changes = {}
    if isinstance(step, Stack) and not old:  # the stacked values become the target
        if (target := study.settings.y) in step.reads:
            names[target] = step.names[1]
        elif not study.settings.formula:
            changes["y"] = step.names[1]
    later = tuple(each.renamed(names) for each in steps[index + 1 :])
    if old and not step:
        later = steps_without(later, set(old.makes))
    steps = (*steps[:index], *filter(None, [step]), *later)
    table = prepared(study.data.edited_source(), steps, new=[step] if step else [])
    data = study.data._replace(preparation=steps_of(table))
    if data == study.data:
        return Reloaded(study, "")
    settings = with_columns_renamed(study.settings, study.table.by_name, names)
    settings = _following_levels(settings, old, step)
    return moved_to(study, data, table, _same_rows(study, data.stacked), settings, names, changes)


def _same_rows(study: Study, stacked: tuple[str, ...]) -> RowMap:
    source = study.source
    return RowMap(source, source, np.arange(len(source)), study.data.stacked, stacked)


def _following_levels(settings: Settings, old: Step | None, new: Step | None) -> Settings:
    """Keep the baseline and the positive class on the same level when its name changes."""
    step = new or old
    if not isinstance(step, Relevel):
        return settings

    def follow(level: str) -> str:
        if isinstance(old, Relevel):
            level = next((before for before, after in old.names if after == level), level)
        return new.new_name(level) if isinstance(new, Relevel) else level

    baseline = {n: follow(v) if n == step.column else v for n, v in settings.baseline.items()}
    positive = settings.positive
    if positive and settings.y == step.column:
        positive = follow(positive)
    return settings.changed({"baseline": baseline, "positive": positive})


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


def target_inputs(table: Table, settings: Settings) -> tuple[str, ...]:
    """The columns that the target comes from, which a step for all columns must not fill."""
    formula = formula_of(table, with_columns(table, settings, just_one=True))
    targets = formula.source_columns(table, formula.target_columns)
    return tuple(dict.fromkeys((*targets, *inputs_of(table, targets))))


def prepared_by_options(
    table: Table, options: Mapping[str, Any], settings: Settings = _DEFAULTS, before: Steps = ()
) -> Table:
    """Run the steps `before`, and then those that the keywords ask for."""
    columns = {*table.by_name, *(name for step in before for name in step.makes)}
    new: Steps = in_running_order(steps_from(options), columns)
    if for_all := [step for step in new if isinstance(step, Fill) and not step.column]:
        others = tuple(step for step in new if step not in for_all)
        spared = target_inputs(prepared(table, (*before, *others), others), settings)
        new = tuple(
            replace(s, spared=spared) if s in for_all and isinstance(s, Fill) else s for s in new
        )
    return prepared(table, (*before, *new), new)


def add_steps(study: Study, options: Mapping[str, Any], settings: Settings) -> Study:
    """Add the steps that the keywords ask for. `settings` give the target that they must spare."""
    table = prepared_by_options(study.data.edited_source(), options, settings, study.preparation)
    for step in steps_of(table)[len(study.preparation) :]:
        study = add_step(study, step).study
    return study
