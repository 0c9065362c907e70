"""Building the design of a formula on a table, and checking that it can be fitted."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.notes import Note
from linreg_gui.core.sampling import sample_rows
from linreg_gui.data import limits
from linreg_gui.data.table import Column, Table
from linreg_gui.design.coding import baseline_place, basis_for, learned, middle
from linreg_gui.design.formula import RECIPROCAL_WEIGHTS, Formula
from linreg_gui.design.matrix import Design
from linreg_gui.design.notes import SingleLevel, UnseenLevel
from linreg_gui.design.replicates import blank_error
from linreg_gui.design.roles import ROLES, row_weights
from linreg_gui.design.rows import RowSelection, select_rows
from linreg_gui.design.target import Encoded, Target
from linreg_gui.design.terms import Term
from linreg_gui.design.transform import transform_of
from linreg_gui.design.weights import role_values

MAX_DECADES = 120
"""Values, and their powers, stay within 1e±120. This leaves room to square them."""

MAX_WEIGHT_DECADES = 50


def prepare(table: Table, formula: Formula) -> Design:
    """Select the rows and build the terms. Raise an `InputError` if they cannot be fitted."""
    _check_columns(table, formula)
    # Most large tables are complete. The Gram matrix, which is needed anyway, proves it.
    if _may_use_every_row(table, formula):
        with suppress(InputError):  # the cause may lie in rows that will be left out
            design = _design(formula, RowSelection(table))
            if np.isfinite(design.mean_squares).all():
                return _within_range(design)
    return _within_range(_design(formula, select_rows(table, formula)))


def _may_use_every_row(table: Table, formula: Formula) -> bool:
    """Whether the only possible reason to drop a row is a missing value in the Gram matrix."""
    selects = formula.exclude or formula.where or formula.holdout
    if selects or formula.roles or formula.target or table.malformed_rows:
        return False
    plain, others = formula.split_terms(table)
    columns, rows = [table[formula.y].values], sample_rows(len(table), 256)
    # A gap in a sample saves computing the Gram matrix in vain. Wide data has no such matrix.
    samples = [table[name].values[rows] for name in plain.values() if len(plain) < len(table)]
    alone = {term[0] for term in others.values() if len(term) == 1}
    for predictor in formula.other_predictors(table):
        if not (name := predictor.variable.column):
            return False
        if predictor in alone and not (predictor.is_category or predictor.expansion):
            samples.append(table[name].values[rows])
        else:
            columns.append(table[name].values)
    with np.errstate(all="ignore"):  # a finite sum of squares is the quickest test of a sample
        complete = all(math.isfinite(values.dot(values)) for values in samples)
    return complete and all(np.isfinite(values).all() for values in columns)


def _check_columns(table: Table, formula: Formula) -> None:
    for column in formula.columns(table):
        if column.ambiguity:
            raise InputError(column.ambiguity.message, column.ambiguity.fixes)
    if not formula.x:
        raise InputError(
            "Choose at least one predictor. To compare a model with one that has none, "
            "test it against “~ 1”."
        )
    if formula.y in formula.x and formula.target_columns == (formula.y,):
        raise InputError(f"“{formula.y}” cannot be both the target and a predictor.")
    for role, name in formula.roles.items():
        if name in table.by_name and table[name].kind not in ROLES[role].kinds:
            raise InputError(f"The {role} column “{name}” does not hold numbers.")


@np.errstate(all="ignore")
def _within_range(design: Design) -> Design:
    """Return the design, after checking that its terms will not overflow or underflow."""
    spreads = np.sqrt(design.mean_squares[:-1])
    centres, scales = design.basis.linear_shifts
    usual = (scales == 1) & (spreads > 1e-100) & (np.abs(centres) + spreads < 1e100)
    for term, spread, safe in zip(
        design.basis.terms, spreads.tolist(), usual.tolist(), strict=True
    ):
        if (safe and term.is_linear) or not term.powers:
            continue
        decades = np.zeros(3)  # of the raw term's size, of its spread, and of its scale
        for factor in term.powers:
            reach = factor.scale * spread ** (1 / term.degree)
            sizes = np.array([abs(factor.centre) + reach, reach, factor.scale])
            decades += factor.power * np.log10(np.where(sizes == 0, 1, sizes))
        if not (np.abs(decades) < MAX_DECADES).all():
            raise _out_of_range_error(*_out_of_range_variable(design, term))
    if not np.isfinite(design.mean_squares).all():
        raise InputError("Some values are too large to square. Give them in larger units.")
    return design


def _out_of_range_variable(design: Design, term: Term) -> tuple[str, int]:
    """The name to give for a term that is out of range, and its highest power in the model."""
    if len(term.powers) > 1:
        return term.name, 1
    variable = term.powers[0].variable
    powers = (factor for each in design.basis.terms for factor in each.powers)
    return variable.name, max(each.power for each in powers if each.variable == variable)


def _out_of_range_error(name: str, degree: int = 1) -> InputError:
    what = f"Powers up to {degree} of “{name}”" if degree > 1 else f"The values of “{name}”"
    return InputError(f"{what} go beyond 1e±{MAX_DECADES}, which is the limit. Change its units.")


def _design(formula: Formula, selection: RowSelection) -> Design:
    """Build the design on the selected rows, with its target, basis, roles and held-out rows."""
    table, subset = selection.table, selection.subset
    rows = slice(None) if subset is None else subset
    if (total := len(table) if subset is None else len(subset)) < 2:
        problem = f"Too few rows: {total} can be used; a fit needs 2."
        raise InputError(" ".join([problem, *map(str, selection.notes)]))
    if formula.target:
        columns = {name: table[name].values[rows] for name in formula.target_columns}
        formula = replace(formula, target=learned(formula.target, columns))
    target = _target_on_rows(table, formula, rows)
    shares = target.values if target.trials is None else target.values / target.trials
    low, high = float(shares.min()), float(shares.max())
    if low == high:
        raise InputError(
            f"The target “{target.name}” is constant (always {target.label(low)}), "
            "so there is nothing to explain."
        )
    y, classes = _encoded(table, formula, target)
    if not classes and abs(math.log10(max(-low, high))) > MAX_DECADES:
        raise _out_of_range_error(target.name)

    values = {name: table[name].values[rows] for name in formula.x}
    basis = basis_for(table, formula, values)
    limits.check_coefficients(total, len(basis))
    transform = None
    if formula.target and formula.target_columns == (formula.y,) and not classes:
        transform = transform_of(formula.target, table[formula.y].values[rows])
    design = Design(
        table,
        formula,
        basis,
        values,
        y,
        y_centre=middle(y) if formula.intercept else 0.0,
        weights=None,
        subset=subset,
        selection=selection,
        classes=classes,
        transform=transform,
    )
    design = _with_roles(design, design)
    held_out = _held_out(design, target) if len(selection.held_out) else None
    used = {level.variable for term in basis.terms for level in term.levels}
    notes: list[Note] = [*selection.notes]
    notes += [SingleLevel(c.variable.name) for c in basis.categories if c.variable not in used]
    return replace(design, notes=tuple(notes), held_out=held_out)


def _held_out(design: Design, fitted: Target) -> Design | None:
    """The held-out rows that the fit can predict, encoded as the fitted rows are."""
    table, formula, selection = design.table, design.formula, design.selection
    rows = selection.held_out

    def keep(seen: Flags, name: str) -> Ints:
        selection.drop(rows[~seen], UnseenLevel(int((~seen).sum()), name))
        return rows[seen]

    for variable in (formula.target, *design.basis.variables):
        if variable and variable.learnt:
            found = variable.values({name: table[name].values[rows] for name in variable.columns})
            rows = keep(np.isfinite(found), variable.name)
    for category in design.basis.categories:
        variable = category.variable
        found = variable.values({name: table[name].values[rows] for name in variable.columns})
        rows = keep(category.seen(found), variable.name)
    if design.classes and fitted.trials is None:
        rows = keep(
            np.isin(_target_on_rows(table, formula, rows).values, fitted.values), fitted.name
        )
    if not len(rows):
        return None
    both = _target_on_rows(table, formula, np.concatenate((design.rows, rows)))
    held_out = replace(
        design,
        values={name: table[name].values[rows] for name in formula.x},
        y=_encoded(table, formula, both).y[len(design) :].copy(),
        subset=rows,
    )
    return _with_roles(held_out, design)


def _line_number(table: Table, rows: slice | Ints, place: int) -> int:
    return int(table.numbers[place if isinstance(rows, slice) else rows[place]])


def _target_on_rows(table: Table, formula: Formula, rows: slice | Ints) -> Target:
    column, trials = table[formula.y], None
    if formula.target:
        columns = {name: table[name].values[rows] for name in formula.target_columns}
        values = formula.target.values(columns)
        column = Column(formula.target_name, "number", values)
    else:
        values = column.values[rows]
    if name := formula.roles.get("trials"):
        trials = _checked_role_values(table, formula, "trials", table[name].values[rows], rows)
    return Target(
        formula.target_name,
        column,
        values,
        line_of=lambda place: _line_number(table, rows, place),
        positive=formula.positive,
        trials=trials,
    )


def _encoded(table: Table, formula: Formula, target: Target) -> Encoded:
    """Encode the target. Its baseline class comes first, unless the positive class is given."""
    y, classes = encoded = formula.encode(target)
    given = [name for name, _ in formula.baseline if table.closest(name) == target.name]
    if not (given and classes) or formula.positive or target.trials is not None:
        return encoded
    place = baseline_place(formula, given[0], classes, target.column.kind == "text")
    others = classes[:place] + classes[place + 1 :]
    return Encoded(np.where(y == place, 0.0, y + (y < place)), (classes[place], *others))


def _with_roles(design: Design, fitted: Design) -> Design:
    """Add the roles' values and the weights to the design of the fitted or the held-out rows."""
    table, formula = design.table, design.formula
    if not formula.roles:
        return design
    rows = slice(None) if design.subset is None else design.subset
    columns = {column.name: column.values[rows] for column in formula.columns(table)}
    if formula.roles.get("weights") in RECIPROCAL_WEIGHTS:
        weight = formula.role_variables(table)["weights"]
        name = weight.columns[0]
        if name in design.values and not weight.column and not columns[name].all():
            raise blank_error(weight.name, name, fitted.values[name], fitted.y, formula.where)
    roles = {
        role: _checked_role_values(table, formula, role, values, rows)
        for role, values in role_values(fitted, columns).items()
    }
    with np.errstate(all="ignore"):
        weights = row_weights(roles)
        if weights is not None and not abs(np.log10(weights.max())) <= MAX_WEIGHT_DECADES:
            raise InputError(f"The weights go beyond 1e±{MAX_WEIGHT_DECADES}, which is the limit.")
    return replace(design, roles=roles, weights=weights)


def _checked_role_values(
    table: Table, formula: Formula, role: str, values: Floats, rows: slice | Ints
) -> Floats:
    """Return a role's values on these rows, or raise an error for the first that is invalid."""
    bad = np.flatnonzero(~(np.isfinite(values) & (values > 0)))
    if len(bad) and not ROLES[role].grouping:
        rule = "not negative" if ROLES[role].zero_note else "above 0"
        raise InputError(
            f"{role.capitalize()} must be finite and {rule}, but “{formula.roles[role]}” is "
            f"{values[bad[0]]:g} on line {_line_number(table, rows, bad[0])}.",
            [Fix(f"Fit without {role}", {role: None})],
        )
    return values
