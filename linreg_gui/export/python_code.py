"""Exporting a standalone `predict` function. Users' text enters the code only through `repr`."""

from collections.abc import Iterator

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.design.expression.script import helpers_for
from linreg_gui.design.factors import Variable
from linreg_gui.design.matrix import Design
from linreg_gui.export import python_input
from linreg_gui.linalg.null_space import NullSpace
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.preparation.table import inputs_of, originals_of, recipes_for
from linreg_gui.presentation import summary
from linreg_gui.presentation.targets import target_of
from linreg_gui.study.results.result import Result

MODULE = '''"""A fitted model from linreg-gui. It needs only numpy.

Call predict({{"column": values, ...}}) with a number or a sequence for each of PREDICTORS. A data
frame works too. Dates may be ISO texts, datetimes, 20240131 or days since 1970-01-01.
"""

{imports}

import numpy as np

ABOUT = [
{about}]
PREDICTORS = {predictors!r}
{constants}

def predict(data):
    """A prediction for each row, as ABOUT describes it.

    It is NaN where a cell is missing, a category is new, the model is not defined, or the
    prediction is not estimable, as for a combination of levels that no fitted row had.
    """
    columns = _columns(data)
    shape = np.broadcast_shapes(*(values.shape for values in columns.values()))
    x = {{name: np.broadcast_to(values, shape).ravel() for name, values in columns.items()}}
    with np.errstate(all="ignore"):
{derived}        h = _model(x){offset}
        h = np.where(np.isfinite(h) & _known(x), h, np.nan)
{outcome}        return h.T.reshape(shape + h.shape[:-1])[()]


# The model

{helpers}{model}


def _known(x):
    known = True
{known}    return known


# Reading cells as the fit read them

{reading}'''

SUM_OF_TERMS = """# They multiply the terms below, which are centred to keep their accuracy.
COEFFICIENTS = [
{coefficients}]


def _terms(x):
{terms}

def _model(x):
    ones = np.ones(len(x[PREDICTORS[0]]))
    h = sum(np.multiply.outer(c, term * ones) for c, term in zip(COEFFICIENTS, _terms(x)))
    return h"""


ESTIMABLE = """


# In the fitted rows, each of these combinations of the terms was 0, to within a tolerance.
ALIASES = [
{aliases}]


def _estimable(x):
    terms, estimable = list(_terms(x)), True
    for shares, tolerance in ALIASES:
        estimable &= np.abs(sum(share * terms[at] for at, share in shares.items())) <= tolerance
    return estimable"""


def _estimable(null_space: NullSpace) -> str:
    """Source that defines `_estimable(x)`."""
    lines = []
    for vector, tolerance in zip(null_space.cleaned.T, null_space.tolerances.tolist(), strict=True):
        shares = {at: share for at, share in enumerate(vector.tolist()) if share}
        lines.append(f"    ({shares!r}, {tolerance!r}),\n")
    return ESTIMABLE.format(aliases="".join(lines))


def _sum_of_terms(problem: TermsProblem, scaled: Floats) -> tuple[str, list[str]]:
    """Return source that defines `_model(x)`, and for each check that its terms make of a row."""
    basis, checks = problem.design.basis, []
    if problem.outputs > 1:  # a baseline class scores 0
        scaled = np.pad(scaled, ((len(problem.design.classes) - problem.outputs, 0), (0, 0)))
    source = SUM_OF_TERMS.format(
        coefficients="".join(f"    {each!r},\n" for each in scaled.T.tolist()),
        terms="".join(f"    yield {term.source}\n" for term in basis.terms),
    )
    for category in basis.categories:
        variable = category.variable
        if not category.baseline.is_text:
            checks.append(f"np.isin({variable.source}, {np.array(category.values).tolist()!r})")
        elif not variable.column:
            checks.append(f"np.isin({variable.source}, {category.labels!r})")
    if null_space := problem.reduction.null_space:
        return source + _estimable(null_space), [*checks, "_estimable(x)"]
    return source, checks


def _column_checks(design: Design) -> Iterator[str]:
    """Yield source for each check of a row's cells: no missing values, and no new levels."""
    for name, values in design.values.items():
        if (column := design.table[name]).kind == "text":
            seen = [column.levels[int(code)] for code in np.unique(values)]
            yield f"np.isin(x[{name!r}], {seen!r})"
        else:
            yield f"np.isfinite(x[{name!r}])"


def as_python(result: Result) -> str:
    """Write a Python module whose `predict` function gives the fit's predictions."""
    problem, design = result.problem, result.problem.design
    if not np.isfinite(result.scaled).all():
        raise InputError("These coefficients are not finite, so there is no function to write.")
    about = [
        summary.heading(result),
        *summary.specification(result),
        *summary.preparation(result),
        summary.outcome(result),
        f"A prediction is {target_of(problem).meaning()}.",
        *map(str, summary.all_notes(result)),
    ]
    constants = offset = ""
    if problem.outputs > 1:
        constants = f"CLASSES = {list(design.classes)!r}  # a column of probabilities for each\n"
    if exposure := design.formula.roles.get("exposure"):
        constants = f"EXPOSURE = {exposure!r}  # without this column, predictions are per unit\n"
        offset = " + np.log(x.get(EXPOSURE, 1.0))"
    needed = list(design.formula.source_columns(design.table, design.values))
    if exposure and recipes_for(design.table, [exposure]):  # then it cannot be left out
        needed.append(exposure)
    names, originals = list(inputs_of(design.table, needed)), originals_of(design.table)
    steps = [problem.family.link.inverse_source]
    if design.transform:
        steps.append(design.transform.inverse_source)
    derived = "".join(
        f"        x[{recipe.name!r}] = {recipe.script}\n"
        for recipe in recipes_for(design.table, needed)
    )
    derived += "".join(
        f"        x[{name!r}] = {Variable.of(node.definition, name).source}\n"
        for name, node in design.formula.derived_inputs(design.table).items()
        if name in design.values
    )
    if isinstance(problem, TermsProblem):
        model, checks = _sum_of_terms(problem, result.scaled)
    else:
        model, checks = problem.source(result.scaled), []
    known = "".join(f"    known &= {check}\n" for check in (*_column_checks(design), *checks))
    return MODULE.format(
        imports=python_input.imports(originals, names),
        about="".join(f"    {line!r},\n" for line in about),
        predictors=names,
        constants=constants,
        offset=offset,
        outcome="".join(f"        h = {step}\n" for step in steps if step != "h"),
        derived=derived,
        known=known,
        model=model.strip(),
        helpers=helpers_for(derived + known + model),
        reading=python_input.reading_code(
            originals, names, None if exposure in needed else exposure
        ),
    )
