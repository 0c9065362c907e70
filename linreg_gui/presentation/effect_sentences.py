"""One plain sentence that states a predictor's effect, and the predictors that get one."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import format_estimate
from linreg_gui.inference.effects.average import average_effects, effect_names
from linreg_gui.inference.effects.means import marginal_means
from linreg_gui.inference.effects.predictors import Grouping, Number, Varied, predictor_named
from linreg_gui.inference.effects.table import EstimateTable
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.presentation.effects import is_indicator, mean_name
from linreg_gui.presentation.kinds.catalogue import presenter_for
from linreg_gui.presentation.targets import target_of
from linreg_gui.study.results.effects import has_effects
from linreg_gui.study.results.result import Result

MAX_PREDICTORS = 9  # in a report
MAX_TOGETHER = 30  # predictors. Of more, only the one that is described has its effect computed


def effect_sentence(result: Result, predictor: Varied) -> str:
    """State an average effect, or for a category of several levels, how its means differ."""
    if isinstance(predictor, Grouping) and len(predictor) > 2:
        sentence = _means_sentence(result.inference, predictor)
    else:
        sentence = _average_effect_sentence(result, predictor)
    if not sentence:
        return f"The effect of {predictor.name} has no estimate."
    return f"{sentence}{presenter_for(result.problem).effect_caveat(predictor)}."


def _largest_row(
    table: EstimateTable, rows: list[int], size: Callable[[Floats], Floats]
) -> int | None:
    """Return the row, among `rows`, whose estimate has the largest `size`."""
    known = [row for row in rows if np.isfinite(table.columns["estimate"][row])]
    return known[int(size(table.columns["estimate"][known]).argmax())] if known else None


def _average_effect_sentence(result: Result, predictor: Varied) -> str:
    """State the average effect with its interval. It is empty if there is no estimate."""
    problem, inference = result.problem, result.inference
    many = len(problem.design.values) > MAX_TOGETHER
    table = average_effects(inference, predictor) if many else average_effects(inference)
    names = effect_names(predictor)
    rows = [row for row, label in enumerate(table.labels) if label["term"] in names]
    if (row := _largest_row(table, rows, np.abs)) is None:
        return ""
    kind = target_of(problem)
    scale, unit, target = kind.effect_scale, kind.effect_unit, kind.prediction()
    value, low, high = (
        scale * table.columns[key][row] for key in ("estimate", "ci_low", "ci_high")
    )
    if name := table.labels[row].get("class"):
        target = f"P({problem.design.formula.y} = {name})"
    margin = (high - low) / 2
    change = f"{format_estimate(abs(value), margin)}{unit} {'lower' if value < 0 else 'higher'}"
    if is_indicator(problem, predictor) and presenter_for(problem).is_linear_in(predictor):
        sentence = f"On average, {target} is {change} when {predictor.name} is 1 than when it is 0"
    elif isinstance(predictor, Number):
        is_time = problem.design.table[predictor.column].kind != "number"
        step = "day" if is_time and predictor.name == predictor.column else "unit"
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
    output = int(spreads.argmax())
    if np.isfinite(own := by_class[output]).sum() < 2:
        return ""
    high, low = (
        f"{predictor.labels[at]} ({format_estimate(own[at])})"
        for at in (np.nanargmax(own), np.nanargmin(own))
    )
    target = mean_name(problem)
    if problem.outputs > 1:
        target = f"P({problem.design.formula.y} = {problem.design.classes[output]})"
    among = f"By {predictor.name}"
    if np.isnan(own).any():
        among = f"Among the levels of {predictor.name} that are estimable"
    sentence = f"{among}, the predicted {target} is highest for {high} and lowest for {low}"
    if not differences:
        return sentence
    p = differences.columns["p_value"].reshape(len(by_class), -1)[output]
    if not (tested := int(np.isfinite(p).sum())):
        return sentence
    clear = int((p < 1 - inference.level).sum())
    pairs = f"{clear or 'none'} of {tested:,} pairs {'differs' if clear <= 1 else 'differ'}"
    if tested == 1:
        pairs = "the two differ" if clear else "the two do not differ significantly"
    return f"{sentence}, and {pairs} at the {100 * (1 - inference.level):.3g}% level"


def main_predictors(result: Result) -> tuple[Varied, ...]:
    """Choose the predictors for a report: those asked for, then the model's main ones."""
    problem, asked, chosen = result.problem, result.given, []
    if not (result.converged and has_effects(problem)) or problem.no_optimum:
        return ()
    for name in (*asked.means[:1], *asked.slopes[:1]):
        with suppress(InputError):  # a note says why
            chosen.append(predictor_named(problem.design, name))
    chosen += presenter_for(problem).main_predictors(result, MAX_PREDICTORS)
    return tuple(dict.fromkeys(chosen))[:MAX_PREDICTORS]
