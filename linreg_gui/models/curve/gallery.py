"""The gallery of built-in curves, with parameters that are named for their meaning."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.design.expression import (
    Apply,
    Expression,
    Name,
    Number,
    evaluate,
    parse,
    substitute,
)
from linreg_gui.design.expression.tree import walk
from linreg_gui.models.curve.equation import Equation

MAX_PEAKS = 12


class Parameter(NamedTuple):
    """A built-in curve's parameter: its meaning and an example value."""

    meaning: str
    example: float  # for the curve's picture, in which x runs from 0 to 10


class ReadyCurve(NamedTuple):
    """A built-in curve. x is the predictor, and t is the predictor less an optional origin."""

    label: str
    equation: str
    parameters: dict[str, Parameter]
    dose: Literal["linear", "log"] | None = None  # the scale of x, if it is a dose
    held_in_4pl: Mapping[str, float] = {}  # the parameters that reduce the 4PL to this curve
    peak: str = ""  # a term that is added for each peak, with # in the place of its number
    peak_parameters: Mapping[str, str] = {}  # their meanings

    def with_peaks(self, count: int) -> "ReadyCurve":
        """The curve with `count` numbered peaks added, if it is a baseline for peaks."""
        equation, parameters = self.equation, dict(self.parameters)
        for number in range(1, count + 1) if self.peak else ():
            equation += " + " + self.peak.replace("#", str(number))
            examples = 1 / number, 10 * number / (count + 1), 1.5 / (count + 1)
            for (name, meaning), value in zip(self.peak_parameters.items(), examples, strict=True):
                parameters[f"{name}{number}"] = Parameter(meaning, value)
        return self._replace(equation=equation, parameters=parameters, peak="")

    def picture(self, points: int = 80) -> tuple[Floats, Floats]:
        """Return x and y of a typical curve of this kind, for its icon."""
        x = np.linspace(0, 10, points)
        examples = {name: each.example for name, each in self.parameters.items()}
        return x, evaluate(parse(self.equation), {**examples, "x": x, "t": x})

    def expression(self, column: str, origin: Number | None, taken: Collection[str]) -> Expression:
        """Write the curve in terms of a column. A parameter with a `taken` name gets a “_”."""
        x = Name(column)
        names: dict[str, Expression] = {"x": x, "t": Apply("-", (x, origin)) if origin else x}
        for name in self.parameters:
            free = name
            while free in taken:
                free += "_"
            names[name] = Name(free)
        return substitute(parse(self.equation), names)


def _curve_of_peaks(label: str, peak: str, width: str) -> ReadyCurve:
    """A built-in curve of peaks on a straight baseline. `width` is the width's meaning."""
    line = {
        "baseline": Parameter("the baseline at the origin", 0.1),
        "slope": Parameter("the slope of the baseline; hold it at 0 for a flat one", 0.01),
    }
    meanings = {
        "height": "the height of the peak above the baseline",
        "centre": "the x of the peak",
        "width": width,
    }
    return ReadyCurve(label, "baseline + slope*t", line, peak=peak, peak_parameters=meanings)


CURVES = {
    "exponential-growth": ReadyCurve(
        "Exponential growth",
        "initial*exp(rate*t)",
        {
            "initial": Parameter("y at the origin", 1),
            "rate": Parameter("growth for each unit of x; y doubles in 0.693/rate", 0.3),
        },
    ),
    "exponential-decay": ReadyCurve(
        "Exponential decay",
        "plateau + amplitude*exp(-rate*t)",
        {
            "plateau": Parameter("the asymptote that y approaches", 1),
            "amplitude": Parameter("how far above the plateau y is at the origin", 4),
            "rate": Parameter("decay for each unit of x; the half-life is 0.693/rate", 0.45),
        },
    ),
    "two-exponentials": ReadyCurve(
        "Two exponentials",
        "slow*exp(-slow_rate*t) + fast*exp(-fast_rate*t)",
        {
            "slow": Parameter("the slow part of y at the origin", 1),
            "slow_rate": Parameter("its decay for each unit of x", 0.12),
            "fast": Parameter("the fast part of y at the origin", 1.3),
            "fast_rate": Parameter("its decay for each unit of x", 2.5),
        },
    ),
    "power": ReadyCurve(
        "Power",
        "scale*x^exponent",
        {
            "scale": Parameter("y at x = 1", 1),
            "exponent": Parameter("the slope on log axes", 0.55),
        },
    ),
    "michaelis-menten": ReadyCurve(
        "Michaelis–Menten",
        "Vmax*x/(Km + x)",
        {
            "Vmax": Parameter("the level that y saturates at", 1),
            "Km": Parameter("the x at half of Vmax", 1),
        },
        dose="linear",
        held_in_4pl={"baseline": 0, "hill": 1},
    ),
    "hill": ReadyCurve(
        "Hill",
        "plateau*x^hill/(ec50^hill + x^hill)",
        {
            "plateau": Parameter("the level that y saturates at", 1),
            "hill": Parameter("the Hill coefficient; 1 is Michaelis–Menten", 3),
            "ec50": Parameter("the x at half of the plateau", 3),
        },
        dose="linear",
        held_in_4pl={"baseline": 0},
    ),
    "4pl": ReadyCurve(
        "Dose–response (4PL)",
        "plateau + (baseline - plateau)/(1 + (x/ec50)^hill)",
        {
            "plateau": Parameter("y at a very high dose", 0.2),
            "baseline": Parameter("y at a dose of 0", 1),
            "ec50": Parameter("the dose half-way between them", 4.5),
            "hill": Parameter("the Hill slope", 5),
        },
        dose="linear",
    ),
    "4pl-log": ReadyCurve(
        "Dose–response (4PL, log dose)",
        "plateau + (baseline - plateau)/(1 + 10^(hill*(x - log_ec50)))",
        {
            "plateau": Parameter("y at a very high dose", 0.2),
            "baseline": Parameter("y at a very low dose", 1),
            "hill": Parameter("the Hill slope", 0.5),
            "log_ec50": Parameter("log₁₀ of the dose half-way between them; x is log₁₀ too", 5),
        },
        dose="log",
    ),
    # A negative Hill slope would give another shape, with the plateau and the baseline swapped.
    "5pl": ReadyCurve(
        "Dose–response (5PL)",
        "plateau + (baseline - plateau)/(1 + (x/ec50)^abs(hill)*(2^(1/asymmetry) - 1))^asymmetry",
        {
            "plateau": Parameter("y at a very high dose", 0.2),
            "baseline": Parameter("y at a dose of 0", 1),
            "ec50": Parameter("the dose half-way between them", 4),
            "hill": Parameter("the Hill slope", 9),
            "asymmetry": Parameter("1 gives the symmetric 4PL", 0.25),
        },
        dose="linear",
    ),
    "logistic-growth": ReadyCurve(
        "Logistic growth",
        "capacity/(1 + exp(-rate*(x - midpoint)))",
        {
            "capacity": Parameter("the level that y saturates at", 1),
            "rate": Parameter("early growth for each unit of x", 1.2),
            "midpoint": Parameter("the x at half of the capacity", 5),
        },
    ),
    "gaussian-peak": ReadyCurve(
        "Gaussian peak",
        "baseline + height*exp(-(x - centre)^2/(2*width^2))",
        {
            "baseline": Parameter("y far from the peak", 0),
            "height": Parameter("the height of the peak above the baseline", 1),
            "centre": Parameter("the x of the peak", 5),
            "width": Parameter("the standard deviation; the FWHM is 2.355 × width", 1.1),
        },
    ),
    "gaussian-peaks": _curve_of_peaks(
        "Gaussian peaks",
        "height#*exp(-(x - centre#)^2/(2*width#^2))",
        "the standard deviation; the FWHM is 2.355 × width",
    ),
    "lorentzian-peaks": _curve_of_peaks(
        "Lorentzian peaks",
        "height#/(1 + ((x - centre#)/width#)^2)",
        "the half width at half maximum; the FWHM is 2 × width",
    ),
    "sine": ReadyCurve(
        "Sine",
        "mean + amplitude*sin(2*pi*t/period + phase)",
        {
            "mean": Parameter("the level about which y oscillates", 0),
            "amplitude": Parameter("the greatest distance of y from the mean", 1),
            "period": Parameter("the length of a cycle, in x's units", 5),
            "phase": Parameter("the angle at the origin, in radians", 0),
        },
    ),
    "damped-sine": ReadyCurve(
        "Damped sine",
        "mean + amplitude*exp(-rate*t)*sin(2*pi*t/period + phase)",
        {
            "mean": Parameter("the level about which y oscillates", 0),
            "amplitude": Parameter("the height of the envelope at the origin", 1),
            "rate": Parameter("the envelope's decay for each unit of x", 0.25),
            "period": Parameter("the length of a cycle, in x's units", 3),
            "phase": Parameter("the angle at the origin, in radians", 1),
        },
    ),
}

DEFAULT_CURVE = "exponential-decay"
"""The window tries this first, because it can rise or fall, and bend either way."""


def is_dose_response(equation: Equation, column: str) -> bool:
    """Whether an equation is a sigmoid in the log of a column, as the Hill curve and the 4PL are.

    Such an equation divides by a sum that holds a fitted power of the column, or its logarithm.
    """

    def applications(root: Expression, *operations: str) -> list[Apply]:
        return [n for n in walk(root) if isinstance(n, Apply) and n.operation in operations]

    return any(
        column in node.operands[0].names and (node.operation != "^" or node.operands[1].names)
        for quotient in applications(equation.expression, "/")
        for total in applications(quotient.operands[1], "+")
        for node in applications(total, "^", "log", "log10", "log2")
    )
