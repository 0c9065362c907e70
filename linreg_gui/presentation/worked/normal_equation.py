"""The normal equation of a least-squares problem, with its matrices."""

import numpy as np

from linreg_gui.core.cache import cache_last
from linreg_gui.models.problem import Problem
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.optim.objective import Capability
from linreg_gui.presentation.mathematics import with_maths
from linreg_gui.presentation.worked.markup import (
    MAX_IN_MATRIX,
    display,
    matrix,
    name,
    number,
    paragraph,
    tidy_symmetric,
    without_rounding,
)
from linreg_gui.study.study import Study


def has_normal_equation(problem: Problem) -> bool:
    return problem.objective.quadratic and Capability.HESSIAN in problem.objective.offers


def normal_equation(study: Study) -> str:
    """Write the page that solves the normal equation with the problem's own matrices."""
    assert study.problem.terms is not None
    return _normal_equation_page(study.problem.terms)


@cache_last
def _normal_equation_page(terms: TermsProblem) -> str:
    design, ridge = terms.design, terms.options.penalties.get("ridge", 0.0)
    # The penalty is λI in the units on which it acts.
    standardised = bool(ridge) and terms.options.ridge_scale == "standardized"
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

    w = "" if design.weights is None else "W"
    left, right = f"X^T {w} X", f"X^T {w} y"
    left += r" + \lambda I" if ridge else ""
    more, names = len(design) > len(rows), ", ".join(map(name, terms.names[:MAX_IN_MATRIX]))
    inverse = tidy_symmetric(root @ root.T)
    parts = [
        display(rf"\theta = ({left})^{{-1}} {right}"),
        _singular(terms, f"X^T {w} X") if terms.reduction.repeats else "",
        paragraph(
            with_maths("$X$ has a row for each row of data, and the columns"),
            f"{names}{', …' if terms.size > MAX_IN_MATRIX else ''},",
            "standardised." if standardised else "in the data’s units.",
            with_maths("$W$ has the weights on its diagonal.") if w else "",
            with_maths(rf"$\lambda$ = {number(ridge)}, and $I$ has a 0 for any intercept.")
            if ridge
            else "",
        ),
        display(
            f"X = {matrix(x, more_rows=more)}", f"y = {matrix(design.y[rows], more_rows=more)}"
        ),
        display(f"{left} = {matrix(tidy_symmetric(products))}", f"{right} = {matrix(right_side)}"),
        display(rf"\theta = {matrix(inverse)} {matrix(right_side)}", f"= {matrix(best)}"),
        paragraph("The application itself factorises the matrix, which keeps more digits."),
    ]
    return "".join(parts)


def _singular(terms: TermsProblem, gram: str) -> str:
    """Show XᵀX with every term, and name the aliased terms that make it singular."""
    columns = terms.factor.raw_x[:, : MAX_IN_MATRIX + 2]
    aliased = [terms.basis.names[index] for index in terms.reduction.repeats]
    names = ", ".join(map(name, aliased[:MAX_IN_MATRIX]))
    return display(
        f"{gram} = {matrix(tidy_symmetric(columns.T @ columns))}", rf"\det({gram}) = 0"
    ) + paragraph(
        "<b>This matrix is singular: it has no inverse.</b>",
        "A column that is a linear combination of the others is therefore left out below:",
        f"{names}{', …' if len(aliased) > MAX_IN_MATRIX else '.'}",
    )
