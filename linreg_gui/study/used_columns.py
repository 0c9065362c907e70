"""Which columns of a table the settings name, and the settings without some of them."""

from collections.abc import Collection, Mapping, Set
from dataclasses import replace
from typing import Any

from linreg_gui.data.table import Table, closest
from linreg_gui.design import editing
from linreg_gui.design.expression import Apply, Expression, label, parse
from linreg_gui.design.formula import Formula, columns_of
from linreg_gui.design.roles import ROLES
from linreg_gui.preparation.names import names_in, with_names
from linreg_gui.study.settings.declarations import SETTINGS, Settings
from linreg_gui.study.settings.problems import formula_of, unsuited, with_columns

MODEL_TERMS = {"y", "x", "formula"}


def _settings_that_name_columns() -> list[str]:
    """The settings that can name a column."""
    named = (name for name, setting in SETTINGS.items() if setting.kind.form != "choice")
    return [name for name in named if name not in ("exclude", "positive")]


def columns_by_setting(settings: Settings, columns: Collection[str]) -> dict[str, set[str]]:
    """Map each setting to the `columns` that it names, alone or in an expression."""
    values = {name: getattr(settings, name) for name in _settings_that_name_columns()}
    values["baseline"] = tuple(settings.baseline)  # its values are levels
    return {name: _columns_in(value, columns) for name, value in values.items()}


def used_columns(settings: Settings, columns: Collection[str]) -> set[str]:
    return set().union(*columns_by_setting(settings, columns).values())


def _columns_in(value: object, columns: Collection[str]) -> set[str]:
    """Find the `columns` that a setting's value names, alone or in an expression."""
    if isinstance(value, Mapping):
        value = (*value, *value.values())
    if isinstance(value, tuple):
        return {name for each in value for name in _columns_in(each, columns)}
    if not isinstance(value, str):
        return set()
    if (whole := closest(value, columns)) in columns:
        return {whole}
    return {name for each in names_in(value) if (name := closest(each, columns)) in columns}


def with_columns_renamed(
    settings: Settings, columns: Collection[str], names: Mapping[str, str]
) -> Settings:
    """Make the settings name other columns. `names` maps some of `columns` to their new names."""

    def renamed(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: renamed(each) for key, each in value.items()}
        if isinstance(value, tuple):
            return tuple(map(renamed, value))
        if not isinstance(value, str):
            return value
        if (whole := closest(value, columns)) in columns:
            return names.get(whole, value)
        return with_names(value, {n: names.get(closest(n, columns), n) for n in names_in(value)})

    if not names:
        return settings
    changes = {name: renamed(getattr(settings, name)) for name in _settings_that_name_columns()}
    changes["baseline"] = {renamed(name): level for name, level in settings.baseline.items()}
    return settings.changed(changes)


def conjuncts(condition: Expression) -> list[Expression]:
    """The parts of a condition that are joined by `and`."""
    if isinstance(condition, Apply) and condition.operation == "and":
        return [part for operand in condition.operands for part in conjuncts(operand)]
    return [condition]


def without_columns(
    settings: Settings, old: Table, missing: Set[str], table: Table
) -> dict[str, Any]:
    """Changes that take the `missing` columns of `old` out of the settings, to suit `table`.

    Terms, conditions and baselines that do not use those columns stay.
    """
    by_setting = columns_by_setting(settings, old.by_name)
    affected = {name for name, columns in by_setting.items() if columns & missing}
    changes: dict[str, Any] = dict.fromkeys(affected - MODEL_TERMS)
    for name in changes:
        if isinstance(pairs := getattr(settings, name), Mapping):
            kept = (pair for pair in pairs.items() if not _columns_in(pair, old.by_name) & missing)
            changes[name] = dict(kept)
    if settings.where and "where" in affected:
        for part in conjuncts(parse(settings.where, old.by_name)):
            if not missing & set(part.names):
                changes["where"] = editing.both_conditions(changes["where"], label(part))
    if affected & MODEL_TERMS:
        changes |= _remaining_model(
            formula_of(old, settings), old, settings.changed(changes), missing, table
        )
    return changes


def _remaining_model(
    formula: Formula, old: Table, settings: Settings, missing: Set[str], table: Table
) -> dict[str, Any]:
    """Return changes that keep the intact terms, with a default y or x if none is left."""
    changes: dict[str, Any] = {}

    def intact(names: tuple[str, ...]) -> bool:
        return missing.isdisjoint(formula.source_columns(old, names))

    terms = tuple(term for term in formula.terms_on(old) if intact(columns_of([term])))
    keeps_target = intact(formula.target_columns)
    if settings.formula and settings.suits_model("curve"):  # an equation cannot lose a term
        changes = {"model": "linear"} | unsuited(settings.changed({"model": "linear"}))
    wanted = {
        "model": changes.get("model", settings.model),
        "y": formula.y if keeps_target else None,
        "x": (columns_of(terms) or None) if formula.x else (),
        **{role: getattr(settings, role) for role in ROLES},
    }
    chosen = with_columns(table, Settings().changed(wanted), just_one=True)
    target = formula.target if keeps_target else None
    formula = replace(formula, y=chosen.y or "", target=target, x=columns_of(terms), terms=terms)
    changes |= editing.set_columns(table, formula, chosen.x or ())
    changes.pop("baseline", None)
    return changes
