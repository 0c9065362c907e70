"""Building the problem that the solvers work on, from a table and settings."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.notes import Note
from linreg_gui.data.defaults import choose_columns
from linreg_gui.data.table import Column, Table, closest
from linreg_gui.design.expression import ExpressionError, label, parse_equation
from linreg_gui.design.expression.parser import Parser
from linreg_gui.design.formula import ALL_LEVELS, INVARIANT, Formula, role_columns
from linreg_gui.design.formula_parser import parse_formula
from linreg_gui.design.matrix import Design
from linreg_gui.design.prepare import prepare
from linreg_gui.design.roles import ROLES
from linreg_gui.design.rows import rows_to_hold_out
from linreg_gui.design.target import UnsuitableTarget
from linreg_gui.inference.penalty_path import penalty_path
from linreg_gui.models.catalogue import MODELS, model_for
from linreg_gui.models.curve.specification import is_equation
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.preparation.table import steps_of
from linreg_gui.preparation.training import for_target, has_estimates, without_held_out
from linreg_gui.study.settings.declarations import SETTINGS, Settings
from linreg_gui.study.settings.kinds import AUTO

REPLACED_BY_FORMULA = ("x", "degree", "intercept")


def with_columns(table: Table, settings: Settings, *, just_one: bool = False) -> Settings:
    """Fill in the target and the predictors: all of them, or just the most correlated."""
    return with_columns_and_notes(table, settings, just_one=just_one)[0]


def with_columns_and_notes(
    table: Table, settings: Settings, *, just_one: bool = False
) -> tuple[Settings, tuple[Note, ...]]:
    """Like `with_columns`, but also return notes on the columns that were chosen."""
    given = {role: getattr(settings, role) for role in ("y", *ROLES)}
    names = {role: name and table.closest(name) for role, name in given.items()}
    settings = settings.changed(names)
    if settings.formula and settings.suits_model("formula"):
        formula = formula_of(table, settings)
        read = {name: getattr(formula, name) for name in REPLACED_BY_FORMULA}
        if not table.by_name.keys() >= set(formula.x):  # as in y ~ lag(y)
            read["x"] = [n for n in formula.source_columns(table, formula.x) if n != formula.y]
        if formula.y:
            return settings.changed(read | {"y": formula.y}), ()
        settings = settings.changed(read)  # a curve's equation need not name its target
    family = MODELS[settings.model].family
    chosen = choose_columns(
        table,
        settings.y,
        settings.x and tuple(table.closest(name) for name in settings.x),
        taken=_taken_by_roles(table, settings),
        suits=family.suits if family.response == "class" and not settings.trials else None,
        intercept=settings.intercept,
        just_one=just_one or bool(settings.curve),
    )
    return replace(settings, y=chosen.y, x=chosen.x), chosen.notes


def _taken_by_roles(table: Table, settings: Settings) -> tuple[str, ...]:
    """Role columns, such as weights, that cannot be a default y or x unless too few others remain.

    With only `conc` and `area`, weights of 1/conc^2 leave `conc` as the predictor.
    """
    taken = role_columns(table, settings.roles)
    free = [each for each in table.columns if each.name not in taken and each.kind != "text"]
    return taken if len(free) > 1 else tuple(set(settings.roles.values()) & set(taken))


def check_given(given: Mapping[str, Any]) -> None:
    """Refuse options that conflict with a formula."""
    twice = [name for name in REPLACED_BY_FORMULA if given.get(name) is not None]
    if given.get("formula") and twice:
        raise InputError(f"A formula takes the place of “{twice[0]}”. Give one or the other.")
    settings = Settings(formula=given.get("formula"), y=given.get("y"))
    if settings.formula and settings.y:
        with suppress(ExpressionError):  # it is reported once the columns are known
            left = Parser(settings.formula).left_side()
            if left and closest(settings.y, left.names) not in left.names:
                raise InputError(
                    f"The formula's target is {label(left)}, but y is “{settings.y}”. "
                    "Give one or the other."
                )


def build_problem(table: Table, settings: Settings, known: Iterable[Problem] = ()) -> Problem:
    """Build the problem, reusing the design of any `known` one with the same rows and terms."""
    model = MODELS[settings.model]
    check_suits_model(table, settings)
    design = design_of(table, settings, known)
    strengths = {name: getattr(settings, name) for name in PENALTIES}
    first = {name: 1.0 if isinstance(at, str) else at for name, at in strengths.items() if at}
    options = ObjectiveOptions(
        first,
        ridge_scale=settings.ridge_scale,
        standardize=settings.standardize,
        loss=settings.loss,
    )
    arguments = _model_arguments(settings)
    automatic = [name for name in strengths if isinstance(strengths[name], str)]
    if automatic and design.is_wide:  # the first fit only prepares the path, so make it quick
        options = options.with_penalty(automatic[0], 1e30)
    problem = model.build(design, options, model.family, **arguments)
    for name in automatic:
        path = penalty_path(problem, name, settings.folds, settings.seed)
        place = path.best if strengths[name] == AUTO else path.within_one_standard_error
        options = options.with_penalty(name, float(path.strengths[place]))
        problem = model.build(design, options, model.family, **arguments)
    return problem


def rival_problem(problem: Problem, settings: Settings) -> Problem:
    """Build the curve in `against`, with the constraints on the parameters that it has too."""
    text, table = settings.against or "", problem.design.table
    try:
        left, right = parse_equation(text, table.by_name)
        fixed = {name: value for name, value in settings.fixed.items() if name in right.names}
        changes = {"formula": text, "curve": None, "fixed": fixed, "start": None, "against": None}
        bounds = {name: ends for name, ends in settings.bounds.items() if name in right.names}
        share = [name for name in settings.share if name in right.names]
        rival = settings.changed(changes | {"bounds": bounds, "share": share})
        if left is None and (target := problem.design.formula.target):
            formula_of(table, rival)  # so that a mistake is pointed at in the text as typed
            rival = rival.changed({"formula": f"{target.name} ~ {label(right)}"})
        return build_problem(table, rival, [problem])
    except ExpressionError as error:
        raise error.located("against", text) from None


def check_against(problem: Problem, settings: Settings) -> None:
    """Refuse a mistake in the `against` text now, and not when a report first needs it."""
    if settings.against and problem.terms is None:
        rival_problem(problem, settings)
    elif settings.against:
        parse_formula(problem.design.table, settings.against, problem.design.formula, "against")


def _model_arguments(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in MODELS[settings.model].arguments}


def formula_of(table: Table, settings: Settings) -> Formula:
    """Build the `Formula` that the settings describe, parsing any typed formula."""
    model, penalised = MODELS[settings.model], settings.ridge or settings.lasso
    formula = Formula(
        settings.y or "",
        settings.x or (),
        degree=settings.degree,
        intercept=settings.intercept,
        roles=settings.roles,
        encode=model.family.encode,
        positive=settings.positive if settings.applies("positive") else None,
        exclude=settings.exclude,
        baseline=tuple(settings.baseline.items()),
        where=settings.where,
        holdout=settings.holdout,
        seed=settings.seed if isinstance(settings.holdout, float) else 0,
        coding=ALL_LEVELS if penalised and settings.coding == INVARIANT else settings.coding,
    )
    if model.read_formula:
        return model.read_formula(table, formula, **_model_arguments(settings))[0]
    if not settings.formula:
        return formula
    try:
        return parse_formula(table, settings.formula, formula)
    except InputError as error:
        if is_equation(table, settings.formula):
            curve = Fix("Fit it as a curve", {"model": "curve", "formula": settings.formula})
            error.args = (f"{error} If this is an equation with parameters, fit it as a curve.",)
            error.fixes = (curve, *error.fixes)
        raise


def target_columns(table: Table, settings: Settings) -> tuple[str, ...]:
    """The table's columns that the target reads."""
    formula = formula_of(table, settings)
    return formula.source_columns(table, formula.target_columns)


def design_of(table: Table, settings: Settings, known: Iterable[Problem] = ()) -> Design:
    """Prepare the design, or reuse that of a `known` problem with the same table and formula."""
    if steps_of(table):
        table = for_target(table, target_columns(table, settings))
    if settings.holdout and has_estimates(table):
        table = without_held_out(table, rows_to_hold_out(table, formula_of(table, settings)))
    formula = formula_of(table, settings)
    for problem in known:
        if problem.design.table is table and problem.design.formula == formula:
            return problem.prepared
    try:
        return prepare(table, formula)
    except UnsuitableTarget as error:
        raise _suggesting_model(error, error.column, settings) from None


def _suggesting_model(error: InputError, target: Column, settings: Settings) -> InputError:
    """Add a fix to the error, if another model suits the target."""
    name = model_for(target)
    if name is None or name == settings.model:
        return error
    model = MODELS[name]
    return InputError(
        f"{error} The {name} model is for {model.about}.",
        [Fix(f"Fit a {model.label.lower()} model", {"model": name})],
    )


def unsuited(settings: Settings) -> dict[str, object]:
    """The default of each strict setting that is in use but that the model does not take."""
    return {
        name: setting.default
        for name, setting in SETTINGS.items()
        if setting.strict
        and getattr(settings, name) != setting.default
        and not settings.suits_model(name)
    }


def check_suits_model(table: Table, settings: Settings) -> None:
    """Refuse a setting or a text predictor that the model does not take."""
    model = MODELS[settings.model]
    if defaults := unsuited(settings):
        name = next(iter(defaults))
        takers = [key for key, each in MODELS.items() if name in each.settings]
        fixes = [Fix("Fit without it", defaults)]
        if len(takers) <= 2:
            fixes.insert(
                0, Fix(f"Fit a {MODELS[takers[0]].label.lower()} model", {"model": takers[0]})
            )
        raise InputError(
            f"The {settings.model} model is for {model.about}, and takes no “{name}”. "
            f"That goes with: {', '.join(takers)}.",
            fixes,
        )
    text = [name for name in settings.x or () if table[name].kind == "text"]
    if text and not model.takes_text:
        raise InputError(
            f"The {settings.model} model needs numeric predictors, and “{text[0]}” holds text."
        )
