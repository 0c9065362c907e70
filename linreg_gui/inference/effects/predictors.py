"""A model's predictors, as things that can be varied one at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.data.table import closest
from linreg_gui.design.expression import Expression, derivative, quote_name
from linreg_gui.design.expression.derivatives import ONE, ZERO
from linreg_gui.design.factors import Category, Level, Variable
from linreg_gui.design.matrix import Design
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.predictor import PredictorFunction
from linreg_gui.models.terms_problem import TermsProblem


@dataclass(frozen=True, eq=False)
class Number:
    """A numeric column, with the derivative of each variable that changes with it."""

    name: str  # the column's, or that of a step function such as year(date), if it is only that
    column: str
    derivatives: Mapping[Variable, Expression]

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)


@dataclass(frozen=True, eq=False)
class Grouping:
    """A categorical predictor, with values of its columns that give each of its levels."""

    name: str
    category: Category
    values: Mapping[str, Floats] = field(repr=False)  # by column, as (levels,)

    def __len__(self) -> int:
        return len(self.category.levels)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.values)

    @cached_property
    def labels(self) -> list[str]:
        return self.category.labels

    @property
    def baseline(self) -> int:
        return self.category.levels.index(self.category.baseline)

    def places(self, values: Mapping[str, Floats]) -> Ints:
        """The index of each row's level."""
        return self.category.places(self.category.variable.values(values))


Varied = Number | Grouping


@cache_last
def predictors_of(design: Design) -> dict[str, Varied]:
    """The predictors by name, in the formula's order.

    A computed category, such as cut(age, 3), is one if nothing else reads its columns.
    """
    readers: dict[str, list[Variable]] = {name: [] for name in design.values}
    for variable in design.basis.variables:
        for name in variable.columns:
            readers[name].append(variable)
    computed = {each.variable: each for each in design.basis.categories}
    found: list[Varied] = []
    for name, variables in readers.items():
        only = variables[0] if len(variables) == 1 else None
        if category := design.categories.get(name):
            found.append(Grouping(name, category, {name: category.values}))
        elif only in computed and all(readers[each] == [only] for each in only.columns):
            found.append(_computed_grouping(design, computed[only]))
        elif design.table[name].kind == "text":
            found.append(_text_grouping(design, name))
        elif derivatives := _derivatives(name, [v for v in variables if v not in computed]):
            found.append(Number(name, name, derivatives))
        else:
            steps = (variable for variable in variables if variable not in computed)
            found += [Number(each.name, name, {each: ONE}) for each in steps]
    return {each.name: each for each in found}


def _derivatives(column: str, variables: Sequence[Variable]) -> dict[Variable, Expression]:
    """Each variable's derivative with respect to a column, where it is not 0."""
    slopes = {each: derivative(each.learnt or each.expression, column) for each in variables}
    return {variable: slope for variable, slope in slopes.items() if slope != ZERO}


def _computed_grouping(design: Design, category: Category) -> Grouping:
    """The grouping of a computed category. The first row of each level gives its values."""
    variable = category.variable
    _, rows = np.unique(variable.values(design.values), return_index=True)
    values = {name: design.values[name][rows] for name in variable.columns}
    return Grouping(variable.name, category, values)


def _text_grouping(design: Design, name: str) -> Grouping:
    """A column of text that the model reads only inside expressions."""
    variable, texts = Variable.of_column(name), design.table[name].levels
    codes = np.unique(design.values[name])
    levels = tuple(Level(variable, texts[int(code)], code, True) for code in codes.tolist())
    return Grouping(name, Category(variable, levels, levels[0]), {name: codes})


def predictor_named(design: Design, name: str) -> Varied:
    """Find a predictor by its name or by its column's."""
    predictors = predictors_of(design)
    known = {column: each for each in predictors.values() for column in each.columns} | predictors
    known |= {e.category.variable.name: e for e in predictors.values() if isinstance(e, Grouping)}
    if (found := known.get(closest(name, known))) is None:
        names = listing(predictors, len(predictors), 20)
        raise InputError(f"“{name}” is not a predictor of this model. The predictors are {names}.")
    return found


def grouping_named(design: Design, name: str) -> Grouping:
    """Find a categorical predictor by name, or raise `InputError`."""
    if isinstance(found := predictor_named(design, name), Grouping):
        return found
    raise InputError(
        f"“{name}” is a number in this model, so it has no levels. "
        f"To use it as a category, write C({quote_name(found.column)}) in the formula."
    )


def number_named(design: Design, name: str) -> Number:
    """Find a numeric predictor by name, or raise `InputError`."""
    if isinstance(found := predictor_named(design, name), Number):
        return found
    raise InputError(f"“{name}” is a category, so it has no slope. Name the number first.")


def partners(problem: PredictorFunction, predictor: Varied) -> list[Varied]:
    """The predictors that this one interacts with, categories first. In a curve, all do."""
    own, linked = set(predictor.columns), set(problem.design.values)
    if isinstance(problem, TermsProblem):
        terms = problem.design.basis.terms
        linked = {
            name for term in terms if not own.isdisjoint(term.columns) for name in term.columns
        }
    others = predictors_of(problem.design).values()
    found = [each for each in others if not (linked - own).isdisjoint(each.columns)]
    return sorted(found, key=lambda each: isinstance(each, Number))


def observation_weights(problem: PredictorFunction) -> Floats | None:
    """The rows' weights in an average: frequencies or trials, but never precisions."""
    return problem.design.weights if problem.family.dispersion is Dispersion.FIXED else None
