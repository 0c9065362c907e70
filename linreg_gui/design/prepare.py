"""From a table and a formula to a design, or to a message that says why there is none."""

import math
from collections.abc import Mapping

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import count
from linreg_gui.core.sampling import sample_of
from linreg_gui.data.limits import MAX_TERMS
from linreg_gui.data.table import Column, Table
from linreg_gui.design.matrix import Design, Formula
from linreg_gui.design.rows import indices_of, usable
from linreg_gui.design.target import Target
from linreg_gui.design.terms import INTERCEPT, Basis, Term

DECADES = 120
"""Values, and their powers, stay within 1e±120. The loss squares them, and needs room above."""

WEIGHT_DECADES = 50


def prepare(table: Table, formula: Formula) -> Design:
    columns = formula.columns(table)
    _check_columns(table, formula, columns)
    excluded = indices_of(table, formula.exclude)
    # Most large tables are complete. The Gram matrix, which is needed anyway, proves it.
    extras = formula.weights or formula.exposure or formula.trials or formula.exclude
    if not (extras or table.broken) and all(
        _looks_complete(column, whole=column.name == formula.y) for column in columns
    ):
        design = _design(table, formula, None, excluded, [])
        if np.isfinite(design.gram).all():
            return _within_range(design)

    keep, notes = usable(table, columns, excluded)
    for name, cause in ((formula.weights, "a weight of 0"), (formula.trials, "having no trials")):
        if name in table.by_name:
            weightless = keep & (table[name].values == 0)
            if total := int(weightless.sum()):
                keep &= ~weightless
                notes.append(f"{count(total, 'row')} left out for {cause}.")
    design = _design(table, formula, None if keep.all() else np.flatnonzero(keep), excluded, notes)
    return _within_range(design)


@np.errstate(all="ignore")
def _within_range(design: Design) -> Design:
    degree, gram = design.formula.degree, design.gram
    spreads = np.sqrt(gram.diagonal()[design.basis.intercept ^ 1 : -1] / gram[0, 0])
    for term, spread in zip(design.basis.terms, spreads, strict=True):
        if term.power == 1 and term.level is None:
            size = np.array(
                [abs(term.centre) + term.scale * spread, term.scale * spread, term.scale]
            )
            if not (np.abs(degree * np.log10(size[size != 0])) < DECADES).all():
                raise _too_extreme(term.column, degree)
    if not np.isfinite(gram).all():
        raise InputError("Some values are too large to square. Give them in larger units.")
    return design


def _too_extreme(name: str, degree: int = 1) -> InputError:
    what = f"Powers up to {degree} of “{name}”" if degree > 1 else f"The values of “{name}”"
    return InputError(f"{what} go beyond 1e±{DECADES}, which is the limit. Change its units.")


def _looks_complete(column: Column, *, whole: bool) -> bool:
    if column.kind == "text":
        return False
    return bool(np.isfinite(column.values if whole else sample_of(column.values)).all())


def _check_columns(table: Table, formula: Formula, columns: list[Column]) -> None:
    for column in columns:
        if column.doubt:
            raise InputError(column.doubt.message, column.doubt.fixes)
    if not formula.x:
        raise InputError("Choose at least one predictor.")
    if formula.y in formula.x:
        raise InputError(f"“{formula.y}” cannot be both the target and a predictor.")
    for role in ("weights", "exposure", "trials"):
        name = getattr(formula, role)
        if name in table.by_name and table[name].kind != "number":
            raise InputError(f"The {role} column “{name}” does not hold numbers.")


def _design(
    table: Table, formula: Formula, subset: Ints | None, excluded: Ints, notes: list[str]
) -> Design:
    rows = slice(None) if subset is None else subset
    column = table[formula.y]
    y = column.values[rows]
    if len(y) < 2:
        raise InputError(" ".join([f"Too few rows: {len(y)} can be used; a fit needs 2.", *notes]))

    def line_of(place: int) -> int:
        return int(table.numbers[place if subset is None else subset[place]])

    def above_zero(name: str | None) -> Floats | None:
        if name is None:
            return None
        values = table[name].values[rows]
        if len(bad := np.flatnonzero(values <= 0)):
            raise InputError(
                f"“{name}” must be above 0, but is {values[bad[0]]:g} on line {line_of(bad[0])}."
            )
        return values

    exposure, trials = above_zero(formula.exposure), above_zero(formula.trials)
    target = Target(formula.y, column, y, line_of, formula.positive, trials)
    shares = y if trials is None else y / trials
    low, high = float(shares.min()), float(shares.max())
    if low == high:
        raise InputError(
            f"The target “{formula.y}” is constant (always {target.label(low)}), "
            "so there is nothing to explain."
        )
    y, classes = formula.encode(target)
    if not classes and abs(math.log10(max(-low, high))) > DECADES:
        raise _too_extreme(formula.y)

    values = {name: table[name].values[rows] for name in formula.x}
    terms = [INTERCEPT] if formula.intercept else []
    baseline = formula.intercept
    for name, x in values.items():
        if table[name].kind == "text":
            levels = _levels(table[name], x)
            if len(levels) == 1 and baseline:
                notes.append(f"“{name}” has only one value in these rows, so it adds no term.")
            terms += levels[baseline:]
            baseline = True  # without an intercept, only the first text column keeps every level
        else:
            terms += _powers(name, x, formula)
        if len(terms) > MAX_TERMS:
            raise InputError(f"The model has more than {MAX_TERMS:,} terms, which is the limit.")
    y_centre = _middle(y) if formula.intercept else 0.0
    weights = _weights(table, formula, values, rows)
    if trials is not None:
        weights = trials if weights is None else weights * trials
    return Design(
        table,
        formula,
        Basis(tuple(terms)),
        values,
        y,
        y_centre=y_centre,
        weights=weights,
        subset=subset,
        excluded=excluded,
        classes=classes,
        notes=tuple(notes),
        offset=None if exposure is None else np.log(exposure),
        trials=trials,
    )


def _middle(values: Floats) -> float:
    """A value from the data, so that a constant column is exactly 0 once it is centred."""
    sample = sample_of(values, 512)
    return float(np.partition(sample, len(sample) // 2)[len(sample) // 2])


def _powers(name: str, x: Floats, formula: Formula) -> list[Term]:
    centre = _middle(x) if formula.intercept else 0.0
    spread = float(np.abs(sample_of(x, 512) - centre).max()) or float(np.abs(x - centre).max())
    scale = 1.0
    if formula.degree > 1 or not 1e-30 < spread < 1e30:
        scale = math.ldexp(1, math.frexp(spread)[1] - 1)
    return [Term(name, power, centre, scale) for power in range(1, formula.degree + 1)]


def _levels(column: Column, codes: Floats) -> list[Term]:
    present = np.flatnonzero(np.bincount(codes.astype(np.intp)))
    many = len(present) > MAX_TERMS or len(present) > max(50, len(codes) / 2)
    if many or len(present) == len(codes) > 2:
        raise InputError(
            f"“{column.name}” has {len(present):,} different values in {len(codes):,} rows, "
            "so it is an ID rather than a category and cannot be a predictor."
        )
    return [Term(column.name, level=column.levels[code], code=int(code)) for code in present]


def _weights(
    table: Table, formula: Formula, values: Mapping[str, Floats], rows: slice | Ints
) -> Floats | None:
    if formula.weights is None:
        return None
    weights = weights_for(table, formula, values, rows)
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights > 0)))):
        row = bad[0] if isinstance(rows, slice) else rows[bad[0]]
        raise InputError(
            f"Weights must be finite and not negative, but “{formula.weights}” is "
            f"{weights[bad[0]]:g} on line {table.numbers[row]}."
        )
    if abs(math.log10(weights.max())) > WEIGHT_DECADES:
        raise InputError(f"The weights go beyond 1e±{WEIGHT_DECADES}, which is the limit.")
    return weights


@np.errstate(all="ignore")
def weights_for(
    table: Table, formula: Formula, values: Mapping[str, Floats], rows: slice | Ints = slice(None)
) -> Floats:
    """The weights column, or 1/x or 1/x² of the first numeric predictor."""
    if power := formula.weight_power(table):
        numeric = [name for name in formula.x if table[name].kind != "text"]
        if not numeric:
            raise InputError(f"Weights of {formula.weights} need a numeric predictor.")
        return 1 / values[numeric[0]] ** power
    return table[formula.weights or ""].values[rows]
