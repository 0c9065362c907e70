"""The predictor function h of a model, and its coefficients at the optimum."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.notes import Note
from linreg_gui.core.passes import for_blocks
from linreg_gui.design.matrix import Design
from linreg_gui.models.families.family import Family
from linreg_gui.models.options import ObjectiveOptions

Values = Mapping[str, Floats]
"""Each predictor at some points, as (points,). A category is given as its codes."""


class PredictorFunction(ABC):
    """A function h of the predictor columns: θᵀx in a linear model.

    h has the shape (points,), or (outputs, points). *Scaled* coefficients are in the form that
    predicts accurately, such as for centred terms; with several outputs they are (outputs, terms).
    *Raw* coefficients are in the data's units, and are what users see.
    """

    design: Design
    options: ObjectiveOptions
    family: Family
    kept: Ints  # places in `coefficient_names`
    best_scaled: Floats  # 0 where a coefficient is not kept
    best_raw: Floats  # (coefficients,); NaN where one is not kept
    outputs = 1
    no_optimum: Note | None = None  # why no finite estimate exists

    @property
    @abstractmethod
    def coefficient_names(self) -> list[str]:
        """The name of each raw coefficient."""

    @property
    def coefficient_labels(self) -> Sequence[Mapping[str, str | None]]:
        """The `term` of each coefficient, and its `class` if there are several outputs."""
        return [{"term": name} for name in self.coefficient_names]

    @property
    def prepared(self) -> Design:
        """The design that the model was given. `design` lacks any rows that it could not fit."""
        return self.design

    @property
    def size(self) -> int:
        return len(self.kept)

    @cached_property
    def names(self) -> list[str]:
        """The names of the kept coefficients."""
        names = self.coefficient_names
        return [names[index] for index in self.kept.tolist()]

    def with_dropped(self, kept_values: Floats, filler: float = 0.0) -> Floats:
        """Expand to one row for every coefficient, with `filler` for those that are not kept."""
        full = np.full((len(self.best_raw), *kept_values.shape[1:]), filler)
        full[self.kept] = kept_values
        return full

    @abstractmethod
    def predictor(self, scaled: Floats, values: Values) -> Floats:
        """Evaluate h at a block of points, without any offset."""

    @abstractmethod
    def gradients(self, values: Values) -> Floats:
        """The Jacobian ∂h/∂(kept, scaled coefficients) at the optimum, as (kept, points)."""

    @np.errstate(all="ignore")
    def predictor_at(self, scaled: Floats, values: Values, *, quick: bool = False) -> Floats:
        """Evaluate h at any number of points. It is NaN where it is undefined or not estimable.

        `quick` allows an approximation for drawing.
        """
        h = np.empty((*scaled.shape[:-1], len(next(iter(values.values())))))

        def fill(rows: slice) -> None:
            h[..., rows] = self.predictor(scaled, {name: x[rows] for name, x in values.items()})

        for_blocks(fill, h.shape[-1], scaled.shape[-1])
        h[..., ~(self.design.basis.defined(values) & self.estimable(values))] = np.nan
        return h

    def estimable(self, values: Values) -> Flags:
        """(points,): whether the data determine h at each point. An empty cell's h is not."""
        return np.ones(len(next(iter(values.values()))), dtype=bool)

    def aliased_predictors(self) -> set[str]:
        """The predictors in aliased terms. With one held fixed, h may not be estimable."""
        return set()

    def predictor_on(self, design: Design, scaled: Floats) -> Floats:
        """Evaluate h, with its offset, at every row of a design with these terms."""
        h = self.predictor_at(scaled, design.values)
        return h if design.offset is None else h + design.offset
