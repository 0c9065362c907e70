"""The current step as a calculation that can be checked by hand."""

from html import escape

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import count, listing
from linreg_gui.design.rows import numbers_of
from linreg_gui.optim.batches import next_batch
from linreg_gui.optim.catalogue import SEARCHES, SOLVERS
from linreg_gui.optim.objective import Capability
from linreg_gui.presentation.mathematics import maths, with_maths
from linreg_gui.presentation.worked.hessian import newton_verdict
from linreg_gui.presentation.worked.markup import display, name, number, paragraph, table, theta_at
from linreg_gui.presentation.worked.notation import notation_for
from linreg_gui.study.study import Study

MAX_TERMS = 30
DIGITS = 8


def _table(names: list[str], quantities: dict[str, Floats]) -> str:
    """Make a table of vectors, keyed by LaTeX. Each term is a column, unless there are many."""
    grid = [["", *(f"<b>{name(each)}</b>" for each in names[:MAX_TERMS])]]
    digits = DIGITS if len(names) <= 3 else 5
    for title, values in quantities.items():
        grid.append([maths(title), *(number(value, digits) for value in values[:MAX_TERMS])])
    if len(names) > 3:
        grid = [list(row) for row in zip(*grid, strict=True)]
    more = f"The first {MAX_TERMS} of {len(names)} terms." if len(names) > MAX_TERMS else ""
    return table(grid[0], grid[1:]) + paragraph(more)


def worked_step(study: Study) -> str:
    """Write the page that shows the current step's update of θ, with its numbers."""
    state, before, problem = study.state, study.before, study.problem
    objective, new = problem.objective, theta_at(state.iteration)
    loss = number(objective.floor + state.excess, DIGITS)
    units = notation_for(problem).conventions(with_m=False)
    if before is None:
        start = _table(problem.names, {new: state.theta, rf"\nabla J({new})": state.gradient})
        height = paragraph(f"The loss is {maths(f'J({new})')} = {loss}.")
        return paragraph(f"The run starts at {maths(new)}.") + start + height + units

    segment, old = study.run.segment_to(state.iteration), theta_at(before.iteration)
    solver, method, gradient = SOLVERS[segment.resolved.solver], segment.method, before.gradient
    remarks = [escape(state.note)] if state.note else []
    if method.batch is not None:
        rows = next_batch(objective.rows, method.seed, before.drawn, method.batch)
        gradient, design = objective.batch_gradient(before.theta, rows), problem.objective_design
        lines = listing(numbers_of(design.table, design.rows[rows]), len(rows))
        remarks.append(f"The gradient is from {count(len(rows), 'row')}: {lines}")
    if segment.resolved.search:
        search = SEARCHES[segment.resolved.search].rule
        search += r" Here $\phi(\alpha) = J(\theta + \alpha d)$." if r"\phi" in search else ""
        remarks.append(with_maths(search))

    move = state.alpha * state.direction
    quantities = {old: before.theta, rf"\nabla J({old})": gradient}
    if solver.symbol == "α" and np.allclose(
        before.theta + move, state.theta, 1e-9, 1e-9 * np.abs(move).max(), True
    ):
        rule = rf"{new} = {old} + \alpha \, d"
        quantities["d"] = state.direction
        if state.alpha != 1:
            quantities[r"\alpha \, d"] = move
    else:  # the solver's path in α is not a straight line
        rule = rf"{new} = {old} + \Delta\theta"
        quantities[r"\Delta\theta"] = state.theta - before.theta
    quantities[new] = state.theta
    if problem.options.standardize:
        quantities[r"\text{in data units}"] = problem.coordinates.to_raw @ state.theta
    uses_hessian = Capability.HESSIAN in solver.needs
    return (
        display(rule, after=f"&nbsp; with {maths(solver.symbol)} = {number(state.alpha, DIGITS)}")
        + paragraph(with_maths(solver.rule))
        + (newton_verdict(problem, before, state.direction) if uses_hessian else "")
        + _table(problem.names, quantities)
        + paragraph(
            f"The loss goes from {number(objective.floor + before.excess, DIGITS)} to",
            "<br>".join([f"{loss}.", *remarks]),
        )
        + units
    )
