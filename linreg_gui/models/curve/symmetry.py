"""Chooses a canonical form among parameters that give the same curve.

A width may be negated, two exponentials may be swapped, and a phase may gain 2π. Each such
change is tried, and one that leaves the loss unchanged is a symmetry.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.models.curve.peaks import Spectrum, spectrum_of
from linreg_gui.models.curve.residuals import Residuals

TURN = 2 * np.pi


@np.errstate(all="ignore")
def preferred_form(residuals: Residuals, parameters: Floats, start: Floats | None) -> Floats:
    """Choose among equivalent parameters: those nearest the start, if there is one.

    Otherwise, prefer positive and ascending values, with small phases.
    """
    equation, rows = residuals.equation, residuals.sample(300)
    moved = equation.nonlinear
    if spectrum := spectrum_of(equation):
        parameters = _with_peaks_in_order(residuals, spectrum, parameters, start)
        in_peaks = {name for peak in spectrum.peaks for name in peak.parameters}
        if not (moved := [index for index in moved if equation.parameters[index] not in in_peaks]):
            return parameters
    # At whole x, a frequency repeats after a turn too. Only a phase does so between the rows.
    repeating = _periodic_parameters(rows, parameters, moved)
    between = {name: x * 1.0123 for name, x in rows.columns.items()}
    phases = _periodic_parameters(replace(rows, columns=between), parameters, moved)
    others = [index for index in moved if index not in phases]

    def cost(each: Floats) -> tuple[float, ...]:
        if start is not None:
            # Squared, so that terms which may change places keep the order that they started in.
            ratios = np.log((np.abs(each[others]) + 1e-300) / (np.abs(start[others]) + 1e-300))
            flipped = np.delete(np.sign(each) * np.sign(start) < 0, phases)
            return flipped.sum(), float(ratios @ ratios), np.abs(each - start)[phases].sum()
        return (
            (each[others] < 0).sum(),
            (each[equation.linear] < 0).sum() if phases else 0,
            np.triu(each[others, None] > each[others]).sum(),
            np.abs(each[repeating]).sum(),
        )

    given = parameters
    for _ in range(3 * len(moved)):
        changed = np.array(
            [parameters, *_candidate_symmetries(parameters, moved, repeating, start)]
        )
        forms, squares = rows.with_linear_solved(changed)
        same = _equal_to_first(rows, squares)
        if not np.isfinite(squares[0]) or not same[1:].any():
            break
        best = min(np.flatnonzero(same), key=lambda index: cost(forms[index]))
        if best == 0:
            break
        parameters = forms[best]
    if parameters is given:
        return given
    return residuals.with_linear_solved(parameters[None])[0][0]


def _with_peaks_in_order(
    rows: Residuals, spectrum: Spectrum, parameters: Floats, start: Floats | None
) -> Floats:
    """Give the widths the start's signs, and the peaks its order: by default, left to right."""
    index = rows.equation.parameters.index

    def if_same(changed: Floats) -> Floats:
        forms, squares = rows.with_linear_solved(np.array([parameters, changed]))
        return forms[1] if _equal_to_first(rows, squares)[1] else parameters

    for width in {index(peak.width) for peak in spectrum.peaks if peak.width}:
        if (parameters[width] < 0) != (start is not None and start[width] < 0):
            parameters = if_same(np.where(np.arange(len(parameters)) == width, -1, 1) * parameters)
    alike: dict[tuple[int, str], list[list[int]]] = {}
    for peak in spectrum.peaks:
        own = [peak.centre, *(name for name in peak.parameters if name != peak.centre)]
        shape = f"{peak.scale:.6g} {peak.power} {peak.area_factor:.6g}"
        alike.setdefault((len(own), shape), []).append([index(name) for name in own])
    for slots in map(np.array, alike.values()):
        wanted = slots if start is None else slots[np.argsort(start[slots[:, 0]], kind="stable")]
        changed = parameters.copy()
        changed[wanted] = parameters[slots[np.argsort(parameters[slots[:, 0]])]]
        if (changed != parameters).any():
            parameters = if_same(changed)
    return parameters


def _periodic_parameters(rows: Residuals, parameters: Floats, moved: list[int]) -> list[int]:
    """The `moved` parameters in which the curve has a period of 2π."""
    if not rows.equation.is_periodic:
        return []
    turned = np.vstack((parameters, parameters + TURN * np.eye(len(parameters))[moved]))
    same = _equal_to_first(rows, rows.squares(turned))[1:]
    return [index for index, repeats in zip(moved, same, strict=True) if repeats]


def _equal_to_first(rows: Residuals, squares: Floats) -> Flags:
    """Flag the sums of squares that equal the first."""
    return np.abs(squares - squares[0]) <= rows.margin(squares[0], 1e-9)


def _candidate_symmetries(
    parameters: Floats, moved: list[int], repeating: list[int], start: Floats | None
) -> Iterator[Floats]:
    """Yield the parameters with signs flipped, values swapped, or a phase shifted."""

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
    for index in repeating:
        lowest = (0.0 if start is None else start[index]) - TURN / 2
        for half in (0, TURN / 2):
            yield replaced([index], lowest + (parameters[index] + half - lowest) % TURN)
