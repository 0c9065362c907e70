"""A standalone `predict` function. Users' text enters the code only through `repr`."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.design.terms import Basis
from linreg_gui.export import python_input
from linreg_gui.presentation import summary
from linreg_gui.study.result import Result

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

    It is NaN where a cell is missing, a category is new, or the model is not defined.
    """
    columns = _columns(data)
    shape = np.broadcast_shapes(*(values.shape for values in columns.values()))
    x = {{name: np.broadcast_to(values, shape).ravel() for name, values in columns.items()}}
    with np.errstate(all="ignore"):
        h = _model(x){offset}
        h = np.where(np.isfinite(h), h, np.nan)
        return ({outcome}).T.reshape(shape + h.shape[:-1])[()]


# The model

{model}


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
{unseen}    return h"""


def _sum_of_terms(basis: Basis, scaled: Floats) -> str:
    """`scaled` is (terms,), or (outputs, terms)."""
    unseen = ""
    for category in basis.categories:
        seen = category.labels if category.baseline.is_text else category.values
        known = f"np.isin({category.variable.source}, {np.array(seen).tolist()!r})"
        unseen += f"    h[..., ~{known}] = np.nan\n"
    return SUM_OF_TERMS.format(
        coefficients="".join(f"    {each!r},\n" for each in scaled.T.tolist()),
        terms="".join(f"    yield {term.source}\n" for term in basis.terms),
        unseen=unseen,
    )


def _model(result: Result) -> str:
    """Source that defines `_model(x)`, which gives h."""
    problem, scaled = result.problem, result.scaled
    if source := problem.source(scaled):
        return source
    if problem.outputs > 1:  # a baseline class scores 0
        scaled = np.pad(scaled, ((len(problem.design.classes) - problem.outputs, 0), (0, 0)))
    return _sum_of_terms(problem.design.basis, scaled)


def as_python(result: Result) -> str:
    problem, design = result.problem, result.problem.design
    if not np.isfinite(result.scaled).all():
        raise InputError("These coefficients are not finite, so there is no function to write.")
    about = [
        summary.heading(result),
        *summary.specification(result),
        summary.outcome(result),
        f"A prediction is {summary.prediction_meaning(result)}.",
        *map(str, summary.all_notes(result)),
    ]
    constants = offset = ""
    if problem.outputs > 1:
        constants = f"CLASSES = {list(design.classes)!r}  # a column of probabilities for each\n"
    if exposure := design.formula.exposure:
        constants = f"EXPOSURE = {exposure!r}  # without this column, predictions are per unit\n"
        offset = " + np.log(x.get(EXPOSURE, 1.0))"
    names = list(design.values)
    return MODULE.format(
        imports=python_input.imports(design.table, names),
        about="".join(f"    {line!r},\n" for line in about),
        predictors=names,
        constants=constants,
        offset=offset,
        outcome=design.transform.inverse_source if design.transform else problem.loss.mean_source,
        model=_model(result).strip(),
        reading=python_input.reading_code(design.table, names, optional=exposure),
    )
