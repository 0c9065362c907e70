"""The lines of an effect plot: one for each level or quantile of what it interacts with."""

from itertools import count, takewhile
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.primitives.colouring import value_label
from linreg_gui.charts.primitives.figure import Key, legend_title
from linreg_gui.charts.primitives.palette import RAMP_COLOURS, RUN_COLOURS, nth_colour
from linreg_gui.core.arrays import Flags, Ints
from linreg_gui.core.formatting import rounded_to, shortened
from linreg_gui.core.sampling import sample_of
from linreg_gui.inference.effects.predictors import Grouping, Varied, partners, predictors_of
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.predictor import Values

QUANTILES = 0.1, 0.5, 0.9


class Split(NamedTuple):
    """The lines of an effect plot: one for each value of an interacting predictor."""

    values: Values  # of the other predictor's columns, as (lines,); none if there is one line
    lines: Ints  # (rows,): the line to which each fitted row belongs, or is nearest
    colours: tuple[str, ...]
    keys: tuple[Key, ...] = ()
    by_level: bool = False
    first: int = 0  # the number of the first line's colour

    def rows_spanned(self, line: int) -> Flags | slice:
        """The rows over whose range a line is drawn. A group without a fit has no rows."""
        own = self.lines == line
        return own if self.by_level and own.any() else slice(None)


def line_key(text: str, colour: str, number: int) -> Key:
    return Key(shortened(text, 24), colour, "dashed" if is_dashed(number) else "line")


def is_dashed(number: int) -> bool:
    """Whether a line's colour has been used before, so that it needs dashes to tell it apart."""
    return number >= RUN_COLOURS


def _can_split(predictor: Varied) -> bool:
    """Whether a predictor is numeric, or has few enough levels to give each a colour."""
    return not isinstance(predictor, Grouping) or len(predictor) <= RUN_COLOURS


def _first_colour(problem: FittedModel, grouping: Grouping) -> int:
    """The index of a category's first colour, which follows those of earlier categories."""
    earlier = takewhile(lambda each: each is not grouping, predictors_of(problem.design).values())
    splitting = (each for each in earlier if _can_split(each) and partners(problem, each))
    return sum(len(each) for each in splitting if isinstance(each, Grouping))


def split_for(problem: FittedModel, predictor: Varied) -> Split:
    """Split by the first predictor that interacts with this one and has few enough levels."""
    design = problem.design
    others = partners(problem, predictor) if problem.outputs == 1 else []
    other = next(filter(_can_split, others), None)
    if other is None:
        splits_any = any(len(term.columns) > 1 for term in design.basis.terms)
        return Split(
            {}, np.zeros(len(design), dtype=np.intp), ("ink" if splits_any else nth_colour(0),)
        )
    if isinstance(other, Grouping):
        values, lines, labels = other.values, other.places(design.values), other.labels
        first = _first_colour(problem, other)
        colours = tuple(nth_colour(first + level) for level in range(len(other)))
    else:
        x, column = design.values[other.column], design.table[other.column]
        low, high = design.ranges[other.column]
        quantiles = np.quantile(sample_of(x), QUANTILES, method="nearest").tolist()
        spread = (quantiles[-1] - quantiles[0]) or (high - low) or 1.0
        at = np.unique([np.clip(rounded_to(each, spread / 20), low, high) for each in quantiles])
        at = np.unique([low, high]) if len(at) == 1 else at
        first, values = 0, {other.column: at}
        lines = np.searchsorted((at[1:] + at[:-1]) / 2, x)
        labels = [value_label(column, each) for each in at.tolist()]
        colours = tuple(f"ramp{n:.0f}" for n in np.linspace(0, RAMP_COLOURS - 1, len(at)))
    name = shortened(other.name if isinstance(other, Grouping) else other.column, 24)
    keys = legend_title(name), *map(line_key, labels, colours, count(first))
    return Split(values, lines, colours, keys, isinstance(other, Grouping), first)
