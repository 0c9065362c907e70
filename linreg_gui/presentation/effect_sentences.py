"""One plain sentence that states a predictor's effect."""

from collections.abc import Callable
from typing import cast

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import format_estimate
from linreg_gui.design.expression.derivatives import ONE
from linreg_gui.inference.effects.average import average_effects, effect_names
from linreg_gui.inference.effects.means import marginal_means
from linreg_gui.inference.effects.predictors import Grouping, Number, Varied, partners
from linreg_gui.inference.effects.table import EstimateTable
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.effects import mean_name
from linreg_gui.presentation.wording import target_words

MAX_TOGETHER = 30  # predictors. Of more, only the one that is described has its effect computed


def effect_sentence(inference: Inference, predictor: Varied) -> str:
    """State an average effect, or for a category of several levels, how its means differ."""
    if isinstance(predictor, Grouping) and len(predictor) > 2:
        sentence = _means_sentence(inference, predictor)
    else:
        sentence = _average_effect_sentence(inference, predictor)
    problem, name = cast(Problem, inference.problem), predictor.name
    if not sentence:
        return f"The effect of {name} has no estimate."
    if others := partners(problem, predictor):
        sentence += f"; the model lets this vary with {others[0].name}"
    elif _is_curved(problem, predictor):
        sentence += f"; the fit is curved, so this varies with {name}"
    if problem.terms and _is_indicator(problem, predictor) and not _is_linear(problem, predictor):
        sentence += f". This is a slope: for the change from 0 to 1, make {name} a category"
    return f"{sentence}."


def _is_indicator(problem: Problem, predictor: Varied) -> bool:
    """Whether it is a number whose only values are 0 and 1."""
    design = problem.design
    if not isinstance(predictor, Number) or tuple(design.ranges[predictor.column]) != (0, 1):
        return False
    return bool(np.isin(design.values[predictor.column], (0, 1)).all())


def _is_linear(problem: Problem, predictor: Varied) -> bool:
    """Whether y is a straight line in a number, so that its slope is the change over one unit."""
    plain = problem.terms and problem.family.link.is_identity and not problem.design.transform
    if not (plain and isinstance(predictor, Number)) or _is_curved(problem, predictor):
        return False
    return all(slope == ONE for slope in predictor.derivatives.values())


def _is_curved(problem: Problem, predictor: Varied) -> bool:
    """Whether a number has several terms of its own, as in a polynomial or a spline."""
    if not (problem.terms and isinstance(predictor, Number)):
        return False
    return sum(set(term.columns) == {predictor.column} for term in problem.terms.basis.terms) > 1


def _largest_row(
    table: EstimateTable, rows: list[int], size: Callable[[Floats], Floats]
) -> int | None:
    """Return the row, among `rows`, whose estimate has the largest `size`."""
    known = [row for row in rows if np.isfinite(table.columns["estimate"][row])]
    return known[int(size(table.columns["estimate"][known]).argmax())] if known else None


def _average_effect_sentence(inference: Inference, predictor: Varied) -> str:
    """State the average effect with its interval. It is empty if there is no estimate."""
    problem = cast(Problem, inference.problem)
    many = len(problem.design.values) > MAX_TOGETHER
    table = average_effects(inference, predictor) if many else average_effects(inference)
    names = effect_names(predictor)
    rows = [row for row, label in enumerate(table.labels) if label["term"] in names]
    if (row := _largest_row(table, rows, np.abs)) is None:
        return ""
    scale, unit = (100, " percentage points") if problem.family.response == "class" else (1, "")
    value, low, high = (
        scale * table.columns[key][row] for key in ("estimate", "ci_low", "ci_high")
    )
    target = target_words(problem).mean
    if name := table.labels[row].get("class"):
        target = f"P({problem.design.formula.y} = {name})"
    margin = (high - low) / 2
    change = f"{format_estimate(abs(value), margin)}{unit} {'lower' if value < 0 else 'higher'}"
    if _is_indicator(problem, predictor) and _is_linear(problem, predictor):
        sentence = f"On average, {target} is {change} when {predictor.name} is 1 than when it is 0"
    elif isinstance(predictor, Number):
        kind = problem.design.table[predictor.column].kind
        step = "day" if kind != "number" and predictor.name == predictor.column else "unit"
        sentence = f"On average, {target} is {change} for each extra {step} of {predictor.name}"
    else:
        base, level = predictor.labels[predictor.baseline], predictor.labels[1 - predictor.baseline]
        when = f"when {predictor.name} is {level} than when it is {base}"
        sentence = f"On average, {target} is {change} {when}"
    if np.isnan(low):
        return sentence
    ends = " to ".join(
        format_estimate(end, margin) for end in ((-high, -low) if value < 0 else (low, high))
    )
    doubt = ", which includes no effect" if low <= 0 <= high else ""
    return f"{sentence} ({100 * inference.level:g}% CI {ends}{doubt})"


def _means_sentence(inference: Inference, predictor: Grouping) -> str:
    """State the highest and lowest marginal means, and how many pairs of levels differ."""
    try:
        means, differences = marginal_means(inference, predictor, None)
    except InputError:  # there are too many, as the table's note says
        return ""
    problem, values = inference.problem, means.columns["estimate"]
    by_class = values.reshape(-1, len(predictor))
    spreads = np.nan_to_num(np.fmax.reduce(by_class, axis=1) - np.fmin.reduce(by_class, axis=1))
    family = int(spreads.argmax())
    if np.isfinite(own := by_class[family]).sum() < 2:
        return ""
    high, low = (
        f"{predictor.labels[at]} ({format_estimate(own[at])})"
        for at in (np.nanargmax(own), np.nanargmin(own))
    )
    target = mean_name(problem)
    if problem.outputs > 1:
        target = f"P({problem.design.formula.y} = {problem.design.classes[family]})"
    among = f"By {predictor.name}"
    if np.isnan(own).any():
        among = f"Among the levels of {predictor.name} that are estimable"
    sentence = f"{among}, the predicted {target} is highest for {high} and lowest for {low}"
    p = (
        differences.columns["p_value"].reshape(len(by_class), -1)[family]
        if differences
        else own[:0]
    )
    if not (tested := int(np.isfinite(p).sum())):
        return sentence
    clear = int((p < 1 - inference.level).sum())
    pairs = f"{clear or 'none'} of {tested:,} pairs {'differs' if clear <= 1 else 'differ'}"
    if tested == 1:
        pairs = "the two differ" if clear else "the two do not differ significantly"
    return f"{sentence}, and {pairs} at the {100 * (1 - inference.level):.3g}% level"
