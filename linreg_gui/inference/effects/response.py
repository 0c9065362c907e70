"""The predicted y as a function of h: the inverse link, and then any back-transformation."""

from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.design.expression import Program, derivative
from linreg_gui.models.predictor import PredictorFunction

STEP = 1e-5


class Response(Protocol):
    """The predicted y at some rows, as (responses, rows), from h as (outputs, rows).

    There is one response, or one for each of several classes. A gradient is with respect to h,
    as (responses, outputs, rows).
    """

    @property
    def value(self) -> Floats: ...

    @property
    def gradient(self) -> Floats: ...

    def along(self, direction: Floats) -> tuple[Floats, Floats]:
        """The slope as h changes at the rate `direction`, and that slope's gradient."""


def response_at(problem: PredictorFunction, h: Floats) -> Response:
    if problem.outputs > 1:
        return _Probabilities(problem.family.mean(h), problem.outputs)
    return _Mean(problem, h)


@cache_last
def _back_transformation(problem: PredictorFunction) -> Program | None:
    """The inverse of the target's transformation, with its first and second derivatives."""
    if (transform := problem.design.transform) is None:
        return None
    first = derivative(transform.inverse, "h")
    return Program([transform.inverse, first, derivative(first, "h")])


class _Mean:
    """The `Response` of a model with one output."""

    def __init__(self, problem: PredictorFunction, h: Floats) -> None:
        self._link, self._h = problem.family.link, h
        self.value, self._link_slope = self._link.inverse(h), self._link.derivative(h)
        self._outer: tuple[Floats | float, ...] = 1.0, 0.0
        if program := _back_transformation(problem):
            value, first, second = program({"h": self.value})
            self.value, self._outer = np.asarray(value), (first, second)
        self.gradient = (self._outer[0] * self._link_slope)[None]

    @cached_property
    def _curvature(self) -> Floats:
        """The second derivative of the response with respect to h."""
        slope, (first, second) = self._link.derivative, self._outer
        of_link = (slope(self._h + STEP) - slope(self._h - STEP)) / (2 * STEP)
        return first * of_link + second * self._link_slope**2

    def along(self, direction: Floats) -> tuple[Floats, Floats]:
        return self.gradient[0] * direction, (self._curvature * direction)[None]


class _Probabilities(NamedTuple):
    """The `Response` of a softmax model: the probability of each class."""

    value: Floats
    outputs: int

    @property
    def gradient(self) -> Floats:
        p = self.value
        return p[:, None] * (np.eye(len(p))[..., None] - p)[:, -self.outputs :]

    def along(self, direction: Floats) -> tuple[Floats, Floats]:
        p = self.value
        rates = np.pad(direction, ((len(p) - self.outputs, 0), (0, 0)))
        relative = rates - (p * rates).sum(axis=0)
        slope = p * relative
        return slope, self.gradient * relative[:, None] - p[:, None] * slope[-self.outputs :]
