"""Cutting through a model: some predictors vary, and the others stay at their means."""

from collections.abc import Mapping

import numpy as np

from linreg_gui.charts.figure import Axis, Points
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.design.matrix import Design
from linreg_gui.design.terms import Basis
from linreg_gui.models.problem import Problem
from linreg_gui.optim.batches import next_batch


def mean_terms(problem: Problem) -> Floats:
    return problem.factor.means(problem.factor.x)


def terms_along(problem: Problem, values: Mapping[str, Floats]) -> Floats:
    """Terms × points, where only the predictors in `values` vary."""
    varying = [i for i, term in enumerate(problem.basis.terms) if term.column in values]
    count = len(next(iter(values.values())))
    terms = np.repeat(mean_terms(problem)[:, None], count, axis=1)
    if varying:
        terms[varying] = Basis(tuple(problem.basis.terms[i] for i in varying)).expand(values)
    return terms


def position(design: Design, name: str, values: Floats, rows: Ints) -> Floats:
    """Where values go on an axis. The rows of one category are spread out a little."""
    if design.table[name].kind != "text":
        return values
    return values + (rows * 0.6180339887 % 1 - 0.5) * 0.5


def axis_of(design: Design, name: str, *values: Floats) -> Axis:
    column = design.table[name]
    return Axis(name, kind=column.kind, levels=column.levels).round(*values)


@cache_last
def excluded_values(design: Design) -> dict[str, Floats]:
    """The target and the predictors of the rows that were excluded by choice."""
    formula = design.formula
    return {name: design.table[name].values[design.excluded] for name in (formula.y, *formula.x)}


def hollow(design: Design, x: Floats, y: Floats) -> Points:
    known = np.isfinite(x) & np.isfinite(y)
    return Points(x[known], y[known], rows=design.excluded[known], size=8, hollow=True)


def point_size(count: int) -> float:
    return 10.0 if count <= 30 else 7.0 if count <= 500 else 5.0


def batch_marks(scene: Scene, x: Floats, y: Floats) -> dict[str, Points]:
    """The rows that the step on show drew. `x` and `y` cover the rows that are used."""
    study, problem = scene.study, scene.study.problem
    method = study.run.segment_to(study.state.iteration).method
    if method.batch is None or study.before is None:
        return {}
    batch = next_batch(problem.objective.rows, method.seed, study.before.drawn, method.batch)
    places = np.searchsorted(problem.design.rows, problem.factor.design.rows[batch])
    size = point_size(len(x)) + 3
    return {"batch": Points(x[places], y[places], "accent", size=size, symbol="diamond", opacity=1)}
