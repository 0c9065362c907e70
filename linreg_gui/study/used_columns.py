"""Which columns of a table the settings name, and the settings without some of them."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

from linreg_gui.data.table import Table, closest
from linreg_gui.design import editing
from linreg_gui.design.expression import Apply, Expression, ExpressionError, label, parse
from linreg_gui.design.expression.tokens import tokens_of
from linreg_gui.design.formula import columns_of
from linreg_gui.design.roles import ROLES
from linreg_gui.study.settings.declarations import SETTINGS, Settings
from linreg_gui.study.settings.problems import unsuited, with_columns
from linreg_gui.study.study import Study

MODEL_TERMS = {"y", "x", "formula"}


def columns_by_setting(settings: Settings, table: Table) -> dict[str, set[str]]:
    """The table's columns that each setting names, alone or in an expression."""
    named = (name for name, setting in SETTINGS.items() if setting.kind.form != "choice")
    return {
        name: _columns_in(getattr(settings, name), table) for name in named if name != "exclude"
    }


def _columns_in(value: object, table: Table) -> set[str]:
    if isinstance(value, Mapping):
        value = (*value, *value.values())
    if isinstance(value, tuple):
        return {name for each in value for name in _columns_in(each, table)}
    if not isinstance(value, str):
        return set()
    if value in table.by_name or (value := closest(value, table.by_name)) in table.by_name:
        return {value}
    try:
        tokens = tokens_of(value)
    except ExpressionError:  # it is not an expression
        return set()
    return {each.text for each in tokens if each.kind.endswith("name")} & table.by_name.keys()


def conjuncts(condition: Expression) -> list[Expression]:
    """The parts of a condition that are joined by `and`."""
    if isinstance(condition, Apply) and condition.operation == "and":
        return [part for operand in condition.operands for part in conjuncts(operand)]
    return [condition]


def without_columns(study: Study, missing: Set[str], table: Table) -> dict[str, Any]:
    """Changes that take the `missing` columns out of the settings, to suit the new `table`.

    Terms, conditions and baselines that do not use those columns stay.
    """
    settings, by_setting = study.settings, columns_by_setting(study.settings, study.source)
    affected = {name for name, columns in by_setting.items() if columns & missing}
    changes: dict[str, Any] = dict.fromkeys(affected - MODEL_TERMS)
    for name in changes:
        if isinstance(pairs := getattr(settings, name), Mapping):
            kept = (pair for pair in pairs.items() if not _columns_in(pair, study.source) & missing)
            changes[name] = dict(kept)
    if settings.where and "where" in affected:
        for part in conjuncts(parse(settings.where, study.source.by_name)):
            if not missing & set(part.names):
                changes["where"] = editing.both_conditions(changes["where"], label(part))
    if affected & MODEL_TERMS:
        changes |= _remaining_model(study, settings.changed(changes), missing, table)
    return changes


def _remaining_model(
    study: Study, settings: Settings, missing: Set[str], table: Table
) -> dict[str, Any]:
    """The terms that can stay, with a default target or predictor if none is left."""
    formula, changes = study.problem.design.formula, dict[str, Any]()

    def intact(names: tuple[str, ...]) -> bool:
        return missing.isdisjoint(formula.source_columns(study.table, names))

    terms = tuple(term for term in formula.terms_on(study.source) if intact(columns_of([term])))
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
