"""What a loss must say about itself. h stands for θᵀx, with any offset added."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.table import Column
from linreg_gui.design.matrix import Design
from linreg_gui.design.target import Encoding, as_numbers

LARGEST_EXPONENT = 700.0


class Derivatives(NamedTuple):
    """Each row's unweighted loss, and its first two derivatives in h."""

    value: Floats  # (rows,)
    slope: Floats  # the shape of h
    curvature: Floats  # (rows,); with several outputs, p in diag(p) − ppᵀ, in the shape of h


class Loss(ABC):
    """A convex function of h and y. h is (rows,), or (outputs, rows) if there are several."""

    formula: str  # of one row's loss, in h and y
    mean_formula = "h"  # of the expected y
    mean_source = "h"  # the same as numpy code
    mean_label = "fitted value"
    link_label = "{}"  # what h is, given the target's label
    error_label = "mean deviance"  # of `error`
    ratio_key = ""  # the name of exp(coefficient), where that has a meaning
    separation = ""  # the cause of an infinite optimum; {how} is complete or quasi-complete

    encode: Encoding = staticmethod(as_numbers)
    largest_curvature = math.inf
    additive = False  # y is h plus noise, in the same units; its weights are precisions
    gaussian = False  # it is the likelihood of Gaussian noise
    classifies = False
    canonical = True  # the slope is the mean less y, so the loss is linear in y
    has_dispersion = False  # the variance may exceed what the mean implies

    def suits(self, column: Column) -> bool:
        """Whether the column can be the target."""
        return column.kind != "text"

    def under_penalty(self) -> Loss:
        """The form that the loss takes when its coefficients are penalised."""
        return self

    def outputs(self, design: Design) -> int:
        """How many values of h a row has."""
        return 1

    @abstractmethod
    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        """`weights` is for a loss whose shape depends on them. The caller multiplies by them."""

    def slope(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        """The first derivative alone, quickly, and good enough to find a start with."""
        return self.mean(h) - y if self.canonical else self.derivatives(h, y, weights).slope

    def mean(self, h: Floats) -> Floats:
        """The expected y; with several outputs, each class's probability as (classes, rows)."""
        return h

    def variance(self, h: Floats) -> Floats | float:
        """The variance of y at h, apart from a common factor."""
        return 1.0

    def saturated(self, y: Floats) -> Floats | float:
        """The lowest loss that each row could have."""
        return 0.0

    def likelihood_constant(self, design: Design) -> float:
        """The log-likelihood plus the summed loss: the part that does not depend on θ."""
        return 0.0

    def constant_fit(self, design: Design) -> Floats:
        """The h of the intercept alone, as (outputs,)."""
        return np.array([np.average(design.y, weights=design.weights)])

    def recession(self, y: Floats, outputs: int) -> Floats | None:
        """C, as (conditions, outputs, rows): a row's loss never rises along Δh if all CΔh ≥ 0.

        `None` if every row's loss rises in every direction, so that an optimum always exists.
        """
        return None

    def deviance(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        """Each row's unweighted deviance."""
        return 2 * (self.derivatives(h, y, weights).value - self.saturated(y))

    def row_errors(self, h: Floats, y: Floats) -> Floats:
        """How badly each row is predicted. `error` turns their weighted mean into a figure."""
        if self.additive:
            return (y - h) ** 2
        return self.derivatives(h, y).value if self.classifies else self.deviance(h, y)

    def error(self, mean: float) -> float:
        return math.sqrt(max(mean, 0)) if self.additive else mean
