"""Notes on a curve's fit and on its runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

import numpy as np

from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import format_number, listing
from linreg_gui.core.notes import Note
from linreg_gui.models.curve.descent import Minimum
from linreg_gui.models.curve.equation import Equation
from linreg_gui.optim.damped_solve import column_lengths

Parameters = Mapping[str, float]


def _and(names: tuple[str, ...]) -> str:
    """Join names as “a, b and c”."""
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


@dataclass(frozen=True)
class _Undetermined(Note):
    """A note on parameters that the data do not determine, which offers to hold one."""

    names: tuple[str, ...]
    hold: tuple[str, float]  # one of them, with a value that it could be held at
    held: Parameters  # those that are held already

    @property
    def fixes(self) -> tuple[Fix, ...]:
        name, value = self.hold
        changes = {"fixed": {**self.held, name: value}}
        return (Fix(f"Hold {name} at {format_number(value)}", changes),)


class Confounded(_Undetermined):
    """A note on parameters for which other values give the same curve."""

    def __str__(self) -> str:
        if len(self.names) == 1:
            return (
                f"A small change in {self.names[0]} does not move the curve, "
                "so it has no standard error."
            )
        return (
            f"The data cannot tell {_and(self.names)} apart: other values of them give the same "
            "curve, so they have no standard errors."
        )


class Unbounded(_Undetermined):
    """A note on parameters whose best value is at infinity or at the edge of the domain."""

    def __str__(self) -> str:
        runs, has = ("it runs", "it has") if len(self.names) == 1 else ("they run", "they have")
        return (
            f"The data do not determine {_and(self.names)}: the loss only levels out as {runs} "
            f"off to infinity or to the edge of the curve's domain, so {has} no best value and no "
            "standard error. A simpler curve may suit these data."
        )


@dataclass(frozen=True)
class RivalMinimum(_Undetermined):
    """A note that another local minimum fits almost as well."""

    best_value: float  # of the parameter in `hold`
    squares: tuple[float, float]  # at the other minimum, and at the fit

    def __str__(self) -> str:
        name, value = self.hold
        other, own = (format_number(each, 4) for each in self.squares)
        return (
            f"Another minimum fits almost as well: it has {name} = {format_number(value, 4)} in "
            f"place of {format_number(self.best_value, 4)}, and a sum of squares of {other} "
            f"against {own}. The errors describe only this minimum."
        )


def almost_as_good(equation: Equation, best: Minimum, rival: Minimum, held: Parameters) -> Note:
    """Describe a rival minimum by the nonlinear parameter whose change moves the curve most."""
    changes = np.abs(rival.parameters - best.parameters) * column_lengths(best.triangle[:, :-1])
    place = max(equation.nonlinear, key=changes.__getitem__)
    name, value = equation.parameters[place], float(f"{rival.parameters[place]:.6g}")
    squares = rival.squares, best.squares
    return RivalMinimum((name,), (name, value), held, float(best.parameters[place]), squares)


@dataclass(frozen=True)
class OnBound(Note):
    values: Parameters

    def __str__(self) -> str:
        ends = (f"{name} = {format_number(value)}" for name, value in self.values.items())
        one = len(self.values) == 1
        return (
            f"The fit ends on {'a bound' if one else 'bounds'}: {listing(ends, len(self.values))}. "
            f"{'It is' if one else 'They are'} treated as held, with no standard error."
        )


class Failure(Enum):
    """Why a group cannot be fitted."""

    TOO_FEW_ROWS = "there are fewer rows than parameters."
    UNDEFINED = "no parameters were found that give the curve a value on every row."
    UNDETERMINED = (
        "the data do not determine every parameter, as when the response is flat or never levels "
        "off. Holding, sharing or bounding a parameter may help."
    )


@dataclass(frozen=True)
class FailedGroups(Note):
    column: str
    labels: tuple[str, ...]
    cause: Failure

    def __str__(self) -> str:
        names = listing(self.labels, len(self.labels), 10)  # the table of groups has them all
        return f"No curve was fitted where “{self.column}” is {names}: {self.cause.value}"


@dataclass(frozen=True)
class OpenEnded(Note):
    """Profile intervals that lack an end."""

    below: tuple[str, ...]
    above: tuple[str, ...]

    def __str__(self) -> str:
        sides = (("below", "lower", self.below), ("above", "upper", self.above))
        return " ".join(
            f"The data do not bound {listing(names, len(names))} from {side}, so "
            f"{'its interval has' if len(names) == 1 else 'their intervals have'} no {end} end."
            for side, end, names in sides
            if names
        )


@dataclass(frozen=True)
class LowerThanStart(Note):
    """A note that the search found a lower loss than the user's start leads to."""

    def __str__(self) -> str:
        return "The start leads to a worse fit than the search found, so the search's is given."


@dataclass(frozen=True)
class WithBetterStart(Note):
    """A note on a run that offers a better start as its fix."""

    start: Parameters  # from which a descent reaches the best fit

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return (Fix("Use a better start", {"start": dict(self.start)}),)


@dataclass(frozen=True)
class StartOutsideDomain(WithBetterStart):
    line: int | None  # the first at which there is no value

    def __str__(self) -> str:
        where = "on some rows" if self.line is None else f"on line {self.line}"
        return (
            f"The start is outside the curve's domain: {where} the curve or its slope has no "
            "finite value, so no step can be taken from there."
        )


@dataclass(frozen=True)
class LocalMinimum(WithBetterStart):
    loss: float
    best: float

    def __str__(self) -> str:
        return (
            f"The run has settled in a local minimum, at a loss of {format_number(self.loss, 4)}. "
            f"Another minimum has a lower loss of {format_number(self.best, 4)}."
        )


class LowerThanSearch(WithBetterStart):
    def __str__(self) -> str:
        return (
            "This run has reached a lower loss than the search found. Start there to fit from it."
        )


class Saddle(WithBetterStart):
    def __str__(self) -> str:
        return (
            "The run has stopped at a saddle point or a maximum, where the gradient is 0: "
            "the Hessian has a negative eigenvalue there."
        )


@dataclass(frozen=True)
class Plateau(WithBetterStart):
    names: tuple[str, ...]

    def __str__(self) -> str:
        return (
            f"The run is on a plateau: here the curve hardly depends on {_and(self.names)}, "
            "so the gradient is almost 0."
        )


class LeftDomain(WithBetterStart):
    @property
    def fixes(self) -> tuple[Fix, ...]:
        solver = {"solver": "levenberg-marquardt", "search": None, "alpha": None}
        return (Fix("Use Levenberg–Marquardt", solver), *super().fixes)

    def __str__(self) -> str:
        return (
            "The next step would leave the curve's domain, where it has no finite value. "
            "The last step inside is kept."
        )
