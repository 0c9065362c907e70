"""The first few rows of a problem, with what each adds to the loss at one θ."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.design.rows import numbers_of
from linreg_gui.models.families.family import Derivatives
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.mathematics import maths, with_maths
from linreg_gui.presentation.wording import wording
from linreg_gui.presentation.worked.markup import number, paragraph, without_rounding

MAX_ROWS = 6


class FirstRows(NamedTuple):
    labels: list[str]  # their numbers in the file
    x: Floats  # (coefficients of one output, rows): ∂z/∂θ, which for a sum of terms is the terms
    y: Floats  # (rows,)
    weights: Floats | None  # (rows,)
    z: Floats  # (outputs, rows): the linear predictor
    mean: Floats  # (rows,); of the first output
    loss: Derivatives  # unweighted
    others: int  # how many rows are not among these

    @property
    def weight(self) -> Floats | float:
        return 1.0 if self.weights is None else self.weights


def first_rows(problem: Problem, theta: Floats) -> FirstRows:
    """Evaluate the first rows or, for a local model, those with the largest weights."""
    design, terms = problem.objective_design, problem.terms
    rows = np.arange(min(len(design), MAX_ROWS))
    if isinstance(problem, LocalProblem) and design.weights is not None:
        rows = np.sort(np.argpartition(-design.weights, len(rows) - 1)[: len(rows)])
    values = design.part(rows)
    if terms:
        scaled = terms.gradients(values)
        to_scaled = terms.coordinates.to_scaled[: len(scaled), : len(scaled)]
        x = without_rounding(to_scaled.T @ scaled, np.abs(to_scaled.T) @ np.abs(scaled))
    else:
        x = problem.slopes(theta, values)
    h = problem.predictor(problem.scaled(theta), values)
    if design.offset is not None:
        h = h + design.offset[rows]
    y, weights = design.y[rows], None if design.weights is None else design.weights[rows]
    return FirstRows(
        labels=[f"row {line}" for line in numbers_of(design.table, design.rows[rows])],
        x=x,
        y=y,
        weights=weights,
        z=np.atleast_2d(h),
        mean=np.atleast_2d(problem.family.mean(h))[-problem.outputs],
        loss=problem.family.derivatives(h, y, weights),
        others=len(design) - len(rows),
    )


def sum_sign(problem: Problem) -> str:
    """LaTeX for the sum over the rows, with any weights and the division by m."""
    weighted = problem.objective_design.weights is not None
    total = r"\sum_{i} w \," if weighted else r"\sum_{i=1}^{m}"
    return rf"\frac{{1}}{{m}} {total}" if problem.options.loss == "mean" else total


def conventions(problem: Problem, *, with_m: bool = True) -> str:
    """Say what m is, and the units of θ."""
    weighted = problem.objective_design.weights is not None
    m = f"{maths('m')} = {number(problem.divisor, 8)} is the "
    m += "sum of the weights." if weighted else "number of rows."
    units = r"$\theta$ is in the data’s own units."
    units = wording(problem).standardised if problem.options.standardize else units
    return paragraph(m if with_m and problem.options.loss == "mean" else "", with_maths(units))
