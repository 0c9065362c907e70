"""One choice among the parameters that give the very same curve.

A width may be negated, two exponentials may change places, and a phase may gain a turn. Such
changes are simply tried, and one that leaves the loss as it was is a symmetry.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.design.expression import Apply
from linreg_gui.design.expression.tree import walk
from linreg_gui.models.curve.residuals import Residuals


@np.errstate(all="ignore")
def preferred_form(residuals: Residuals, parameters: Floats, start: Floats | None) -> Floats:
    """The form nearest the start. With none: positive, then in ascending order, then small."""
    equation, rows = residuals.equation, residuals.sample(300)
    moved = equation.nonlinear
    periodic = {
        name
        for node in walk(equation.expression)
        if isinstance(node, Apply) and node.operation in ("sin", "cos", "tan")
        for name in node.names
    }
    phases = [index for index in moved if equation.parameters[index] in periodic]

    def cost(each: Floats) -> tuple[float, ...]:
        if start is not None:
            # Squared, so that terms which may change places keep the order that they started in.
            ratios = np.log((np.abs(each) + 1e-300) / (np.abs(start) + 1e-300))
            return int((each * start < 0).sum()), float(ratios[moved] @ ratios[moved])
        scales = [index for index in moved if index not in phases]
        rates = each[moved]
        return (
            int((each[scales] < 0).sum()),
            int((each[equation.linear] < 0).sum()) if phases else 0,
            int((each[phases] < 0).sum()),
            int(np.triu(rates[:, None] > rates).sum()) if not phases else 0,
            float(np.abs(each[phases]).sum()),
        )

    for _ in range(3 * len(moved)):
        changed = np.array([parameters, *_changes(parameters, moved, phases, start)])
        forms, squares = rows.with_linear_solved(changed)
        same = np.abs(squares - squares[0]) <= rows.margin(squares[0], 1e-9)
        if not np.isfinite(squares[0]) or not same[1:].any():
            break
        best = min(np.flatnonzero(same), key=lambda index: cost(forms[index]))
        if best == 0:
            break
        parameters = forms[best]
    if rows is not residuals:
        return residuals.with_linear_solved(parameters[None])[0][0]
    return parameters


def _changes(
    parameters: Floats, moved: list[int], phases: list[int], start: Floats | None
) -> Iterator[Floats]:
    def replaced(indices: list[int], values: Floats | float) -> Floats:
        changed = parameters.copy()
        changed[indices] = values
        return changed

    for size in (1, 2):
        for some in map(list, combinations(moved, size)):
            yield replaced(some, -parameters[some])
    for size in (1, 2, 3):
        runs = [moved[first : first + size] for first in range(len(moved) - size + 1)]
        for one, other in combinations(runs, 2):
            if one[-1] < other[0]:
                yield replaced(one + other, parameters[other + one])
    for index in phases:
        # A phase repeats after 2π, and a shift after a period, or after 2π over a frequency.
        others = np.abs(parameters[[other for other in phases if other != index]])
        for turn in (2 * np.pi, *others, *(2 * np.pi / others)):
            home = 0.0 if start is None else start[index] - turn / 2
            for half in (0, turn / 2):
                yield replaced([index], home + (parameters[index] + half - home) % turn)
