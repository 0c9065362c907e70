"""The Hessian, its eigenvalues, and what they mean for a step."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import count
from linreg_gui.models.penalties.penalty import QuadraticPenalty
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import State
from linreg_gui.presentation.mathematics import maths, with_maths
from linreg_gui.presentation.worked.markup import (
    display,
    matrix,
    number,
    paragraph,
    tidy_symmetric,
    with_prediction,
    without_rounding,
)
from linreg_gui.presentation.worked.notation import notation_for, sum_sign
from linreg_gui.study.study import Study

MAX_EIGENVALUES = 6
LARGEST_SIZE = 300


def _eigenvalues(hessian: Floats) -> Floats:
    """The eigenvalues in ascending order, rounded to 0 if tiny. Empty if H is not finite."""
    if not np.isfinite(hessian).all():
        return np.empty(0)
    values = np.linalg.eigvalsh(hessian).astype(float)
    return without_rounding(values, 1e-3 * np.abs(values).max())


def _listed(values: Floats) -> str:
    """List eigenvalues as text. A long list shows only its two ends."""
    texts, half = [number(value, 4) for value in values], MAX_EIGENVALUES // 2
    if len(texts) > MAX_EIGENVALUES:
        texts = [*texts[:half], "…", *texts[-half:]]
    return ", ".join(texts)


def _meaning(values: Floats) -> str:
    """Explain what the ascending eigenvalues say about definiteness and the learning rate."""
    low, high = values[0], values[-1]
    if low < 0:
        return (
            f"With {count(int((values < 0).sum()), 'negative eigenvalue')}, it is not positive "
            "definite. The loss curves down in some direction here, so Newton’s step need not "
            "lead to a minimum."
        )
    if low == 0:
        return "To rounding, the loss is flat in some direction here."
    return (
        f"All are positive, so it is positive definite. The largest over the smallest, "
        f"{number(high / low, 3)}, is its condition number: the further from 1, the narrower the "
        f"valley. Gradient descent is unstable here at a learning rate above "
        f"2 / {number(high, 4)} = {number(2 / high, 4)}."
    )


def _hessian_latex(problem: Problem) -> str:
    curvature = with_prediction(problem.family.curvature_formula)
    formula = rf"{sum_sign(problem)} {curvature} \, {notation_for(problem).hessian}"
    if any(isinstance(each, QuadraticPenalty) for each in problem.penalties):
        formula += r" + \text{the penalty’s Hessian}"
    return formula


def hessian_at_step(study: Study) -> str:
    """Write the page that shows the Hessian and its eigenvalues at the current step."""
    problem, state = study.problem, study.state
    heading = display(f"H = {_hessian_latex(problem)}")
    if problem.size > LARGEST_SIZE:
        return heading + paragraph(f"It is computed for up to {LARGEST_SIZE} coefficients.")
    hessian = problem.objective.hessian(state.theta)
    values = _eigenvalues(hessian)
    symbols = with_maths(with_prediction(problem.family.symbols))
    constant = "It is the same at every step." if problem.objective.quadratic else ""
    listed = f"Its eigenvalues are {_listed(values)}."
    return (
        heading
        + paragraph(symbols, "The Hessian holds the loss’s second derivatives.", constant)
        + display(f"H = {matrix(tidy_symmetric(hessian))}")
        + (paragraph(listed, _meaning(values)) if len(values) else "")
        + notation_for(problem).conventions()
    )


def newton_verdict(problem: Problem, before: State, direction: Floats) -> str:
    """The Hessian's eigenvalues, and why the direction taken was not Newton's, if it was not."""
    if problem.size > LARGEST_SIZE:
        return ""
    objective = problem.objective
    if not len(values := _eigenvalues(objective.hessian(before.theta))):
        return ""
    listed = f"The eigenvalues of {maths('H')} are {_listed(values)}."
    newton = objective.newton_step(before.theta, before.gradient)
    overruled = np.isfinite(direction).all() and not np.allclose(direction, newton, 1e-9, 0)
    if values[0] < 0:
        cause = (
            "A negative eigenvalue means that the loss curves downwards in some direction, so "
            "Newton’s step heads for a saddle point or a maximum, and may lead uphill."
        )
    elif not overruled:
        return paragraph(listed)
    elif values[0] == 0 or not np.isfinite(newton).all():
        cause = "The loss is flat in some direction, so Newton’s step has no definite length."
    else:
        cause = (
            "The loss is so nearly flat that Newton’s step predicts a decrease of "
            f"{number(-newton.dot(before.gradient) / 2, 3)}, where the whole loss is "
            f"{number(objective.floor + before.excess, 3)}."
        )
    return paragraph(listed, "<b>Newton’s direction was not used.</b>" if overruled else "", cause)
