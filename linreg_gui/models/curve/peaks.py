"""Recognises the peaks in any equation, and gives their areas and widths.

A peak is a term of a sum that reads x only as x − centre, is symmetric about that centre, and falls
to 0 on both sides. Its shape is measured numerically, so its spelling does not matter.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.design.expression import Apply, Expression, Name, Number, Program, substitute
from linreg_gui.design.expression.tree import walk
from linreg_gui.models.curve.equation import Equation


class Peak(NamedTuple):
    """A peak whose half width at half maximum is scale × |width|^power."""

    term: Expression
    parameters: tuple[str, ...]  # in order of first appearance
    centre: str
    width: str | None  # `None` if no parameter sets the width
    scale: float
    power: float
    area_factor: float  # area / (height × half width); NaN if other parameters change the shape

    def place(self, values: Mapping[str, float]) -> tuple[float, float]:
        """The centre and the half width at half maximum, for these values of the parameters."""
        width = np.abs(values[self.width]) if self.width else 1.0
        return values[self.centre], float(self.scale * width**self.power)

    def width_for(self, half_width: float) -> float:
        """The width parameter that gives this half width at half maximum."""
        return float((half_width / self.scale) ** (1 / self.power))


class Spectrum(NamedTuple):
    """An equation as a baseline plus peaks."""

    column: str
    baseline: Expression
    peaks: tuple[Peak, ...]

    def with_first(self, count: int) -> Expression:
        """The baseline plus the first `count` peaks."""
        return _sum([self.baseline, *(peak.term for peak in self.peaks[:count])])

    def measures(self) -> dict[str, Expression]:
        """Each peak's area and full width at half maximum, as expressions in the parameters."""
        found: dict[str, Expression] = {}
        for number, peak in enumerate(self.peaks, start=1):
            if np.isnan(peak.area_factor):
                continue
            half: Expression = Number(peak.scale)
            if peak.width:
                size = Apply("abs", (Name(peak.width),))
                half = Apply("*", (half, Apply("^", (size, Number(peak.power)))))
            height = substitute(peak.term, {self.column: Number(0), peak.centre: Number(0)})
            suffix = number if len(self.peaks) > 1 else ""
            area = Apply("*", (Number(peak.area_factor), Apply("*", (height, half))))
            found |= {f"area{suffix}": area, f"fwhm{suffix}": Apply("*", (Number(2), half))}
        return found


@lru_cache(maxsize=16)
def spectrum_of(equation: Equation) -> Spectrum | None:
    """Split an equation in one column into a baseline and peaks. `None` if it has no peak."""
    columns = [name for name in equation.expression.names if name not in equation.parameters]
    if len(columns) != 1:
        return None
    by_centre: dict[str | None, list[Expression]] = {}
    for term in _terms(equation.expression, columns[0]):
        by_centre.setdefault(_centre(term, columns[0]), []).append(term)
    baseline, peaks = by_centre.pop(None, []), []
    linear = [equation.parameters[index] for index in equation.linear]
    for centre, terms in by_centre.items():
        if centre and (peak := _measured(_sum(terms), columns[0], centre, linear)):
            peaks.append(peak)
        else:
            baseline += terms
    return Spectrum(columns[0], _sum(baseline), tuple(peaks)) if peaks else None


def peak_measures(equation: Equation) -> dict[str, Expression]:
    """The area and FWHM of each of a curve's peaks, as expressions, unless they are constant."""
    spectrum = spectrum_of(equation)
    measures = spectrum.measures() if spectrum else {}
    return {name: measure for name, measure in measures.items() if measure.names}


def _sum(terms: Sequence[Expression]) -> Expression:
    return reduce(lambda a, b: Apply("+", (a, b)), terms) if terms else Number(0)


def _terms(node: Expression, column: str) -> list[Expression]:
    """The terms of a sum. A constant factor is multiplied into each."""
    if not isinstance(node, Apply):
        return [node]
    first, last = node.operands[0], node.operands[-1]
    if node.operation == "+":
        return _terms(first, column) + _terms(last, column)
    if node.operation in ("-", "negative"):
        negated: list[Expression] = [Apply("negative", (each,)) for each in _terms(last, column)]
        return _terms(first, column) + negated if node.operation == "-" else negated
    if node.operation in ("*", "/") and column not in last.names:
        return [Apply(node.operation, (each, last)) for each in _terms(first, column)]
    if node.operation == "*" and column not in first.names:
        return [Apply("*", (first, each)) for each in _terms(last, column)]
    return [node]


def _centre(term: Expression, column: str) -> str | None:
    """The parameter c, if the term reads x and c only in x − c or c − x."""
    x, nodes = Name(column), [node for node in walk(term) if isinstance(node, Apply)]
    readers = [node for node in nodes if x in node.operands]
    others = {each for node in readers for each in node.operands if each != x}
    if len(others) != 1 or not isinstance(centre := others.pop(), Name):
        return None
    pairs = (node for node in nodes if x in node.operands or centre in node.operands)
    only = all(node.operation == "-" and set(node.operands) == {x, centre} for node in pairs)
    return centre.name if only else None


@np.errstate(all="ignore")
def _measured(term: Expression, column: str, centre: str, linear: Iterable[str]) -> Peak | None:
    """Measure the shape of a term, or return `None` if it is not a peak."""
    parameters = tuple(name for name in term.names if name != column)
    program, usual = Program([term]), dict.fromkeys(parameters, 1.0) | {centre: 0.0}

    def shape(x: Floats, changed: dict[str, float]) -> Floats:
        values = program({**usual, **changed, column: np.r_[0, x]})[0]
        return np.asarray(values[1:] / values[0])

    def half_width(changed: dict[str, float]) -> float:
        x = np.logspace(-40, 40, 129)
        for _ in range(9):
            if not (first := int((shape(x, changed) < 0.5).argmax())):
                return np.nan
            x = np.linspace(x[first - 1], x[first], 129)
        return float(x[0])

    if np.isnan(scale := half_width({})):
        return None
    probes = scale * np.array([0.3, 1.7, 1e4, 1.37e4])
    right, left = shape(probes, {}), shape(-probes, {})
    if not (np.allclose(left, right) and (np.abs(right[2:]) < 1e-6).all()):
        return None
    others = [name for name in parameters if name != centre]
    shaping = [name for name in others if not np.allclose(shape(probes, {name: 2.0}), right)]
    powers = {name: np.log2(half_width({name: 2.0}) / scale) for name in shaping}
    widths = [name for name in shaping if name not in linear and abs(powers[name]) > 0.2]
    width = max(widths, key=lambda name: abs(powers[name]), default=None)
    power = round(float(powers[width]), 9) if width else 0.0
    stretched = shape(probes * 3**power, {width: 3.0}) if width else right
    area = np.nan
    if set(shaping) <= {width} and np.allclose(stretched, right):
        angles = (np.arange(2000) + 0.5) * np.pi / 4000  # x = tan(angle) covers the whole tail
        area = np.pi * np.mean(shape(scale * np.tan(angles), {}) / np.cos(angles) ** 2)
    return Peak(term, parameters, centre, width, scale, power, float(area))
