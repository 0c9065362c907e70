"""The optimum of a least-squares problem in one stroke, with its matrices."""

import numpy as np

from linreg_gui.core.cache import cache_last
from linreg_gui.models.problem import Problem
from linreg_gui.optim.objective import Capability
from linreg_gui.presentation.worked.markup import (
    MAX_IN_MATRIX,
    display,
    maths,
    matrix,
    name,
    number,
    paragraph,
    side_by_side,
    tidy_symmetric,
    without_rounding,
)
from linreg_gui.study.study import Study


def has_normal_equation(problem: Problem) -> bool:
    objective = problem.objective
    return bool(problem.terms and objective.quadratic and Capability.HESSIAN in objective.offers)


def normal_equation(study: Study) -> str:
    return _worked(study.problem)


@cache_last
def _worked(problem: Problem) -> str:
    terms, design = problem.terms, problem.objective_design
    ridge = problem.options.penalties.get("ridge", 0.0)
    assert terms is not None
    # The penalty is λI in the units on which it acts.
    standardised = bool(ridge) and problem.options.ridge_scale == "standardized"
    to_scaled, from_scaled = terms.reduction.from_raw, terms.reduction.to_raw
    if standardised:
        to_scaled, from_scaled = terms.standard.to_scaled, terms.standard.from_scaled

    rows = np.arange(min(len(design), MAX_IN_MATRIX + 1))
    scaled = terms.gradients(design.part(rows)).T
    x = without_rounding(scaled @ to_scaled, np.abs(scaled) @ np.abs(to_scaled))
    columns = terms.factor.x[:, terms.reduction.kept] @ to_scaled
    penalty, root = terms.penalty_rows @ to_scaled, from_scaled @ terms.information_root
    products = columns.T @ columns + penalty.T @ penalty
    slope_at_zero = terms.divisor * terms.objective.evaluate(np.zeros(terms.size))[1]
    right_side = -(terms.coordinates.from_scaled @ to_scaled).T @ slope_at_zero
    best = terms.standard_optimum if standardised else terms.best_raw[terms.kept]

    w = "" if design.weights is None else "W "
    left = "XᵀW X" if w else "XᵀX"
    left += " + λ I" if ridge else ""
    more, names = len(design) > len(rows), ", ".join(map(name, terms.names[:MAX_IN_MATRIX]))
    given = [maths("X ="), matrix(x, more_rows=more), maths("y =")]
    given.append(matrix(design.y[rows], more_rows=more))
    parts = [
        display(maths(f"θ = ({left})⁻¹ Xᵀ{w}y")),
        paragraph(
            maths("This is where the gradient is 0. X has a row for each row of data, and the"),
            f"columns {names}{', …' if terms.size > MAX_IN_MATRIX else ''},",
            "standardised." if standardised else "in the data’s units.",
            maths("W has the weights on its diagonal.") if w else "",
            maths(f"λ = {number(ridge)}, and I has a 0 for any intercept.") if ridge else "",
        ),
        side_by_side(*given),
        side_by_side(
            maths(f"{left} ="),
            matrix(tidy_symmetric(products)),
            maths(f"Xᵀ{w}y ="),
            matrix(right_side),
        ),
        side_by_side(
            maths("θ ="),
            matrix(tidy_symmetric(root @ root.T)),
            matrix(right_side),
            "=",
            matrix(best),
        ),
        paragraph("The application itself factorises the matrix, which keeps more digits."),
    ]
    return "".join(parts)
