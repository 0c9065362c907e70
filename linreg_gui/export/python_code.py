"""A standalone `predict` function. Users' text enters the code only through `repr`."""

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.design.terms import Basis
from linreg_gui.export import python_input
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.local.source import local_source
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


def predict(data):
    """{meaning} for each row.

    It is NaN where a cell is missing, a category is new, or the model is not defined.
    """
    columns = _columns(data)
    shape = np.broadcast_shapes(*(values.shape for values in columns.values()))
    x = {{name: np.broadcast_to(values, shape).ravel() for name, values in columns.items()}}
    with np.errstate(all="ignore"):
        h = _model(x)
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


def _sum_of_terms(basis: Basis, coefficients: list[object]) -> str:
    """`coefficients` has a number for each term, or a list with one for each output."""
    unseen = ""
    for category in basis.categories:
        seen = category.labels if category.baseline.is_text else category.values
        known = f"np.isin({category.variable.source}, {np.array(seen).tolist()!r})"
        unseen += f"    h[..., ~{known}] = np.nan\n"
    return SUM_OF_TERMS.format(
        coefficients="".join(f"    {each!r},\n" for each in coefficients),
        terms="".join(f"    yield {term.source}\n" for term in basis.terms),
        unseen=unseen,
    )


def as_python(result: Result) -> str:
    problem, design = result.problem, result.problem.design
    if not np.isfinite(result.scaled).all():
        raise InputError("These coefficients are not finite, so there is no function to write.")
    if isinstance(problem, LocalProblem):
        model = local_source(problem.smoother, problem.kernel, problem.bandwidth)
    else:
        model = _sum_of_terms(design.basis, result.scaled.T.tolist())
    about = [summary.heading(result), summary.outcome(result), *summary.all_notes(result)]
    names = list(design.values)
    return MODULE.format(
        imports=python_input.imports(design.table, names),
        about="".join(f"    {str(line)!r},\n" for line in about),
        predictors=names,
        meaning="The probability of the positive class" if design.classes else "The fitted value",
        outcome="np.exp(-np.logaddexp(0, -h))" if design.classes else "h",
        model=model.strip(),
        reading=python_input.reading_code(design.table, names),
    )
