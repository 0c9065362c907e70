"""Effects, means, slopes, differences and derived quantities as tables for people."""

from typing import Any

import numpy as np

from linreg_gui.inference.effects.predictors import Number, Varied
from linreg_gui.inference.effects.table import EstimateTable
from linreg_gui.models.families.links import LOGIT
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.targets import target_of


def mean_name(problem: FittedModel) -> str:
    """Name a marginal mean, which is a rate if the model has an exposure."""
    exposure = problem.design.formula.roles.get("exposure")
    return target_of(problem).prediction() + (f" per unit of {exposure}" if exposure else "")


def predictor_name(problem: Problem) -> str:
    """Name the scale on which slopes by group and the differences of means are taken."""
    if problem.outputs > 1:
        return target_of(problem).prediction()
    if problem.family.link is LOGIT:
        return f"logit {target_of(problem).prediction()}"
    return problem.family.link.label.format(problem.design.formula.target_name)


def comparison_name(problem: Problem, table: EstimateTable) -> str:
    """Say what a row of differences is: “Difference”, “Ratio” or “Odds ratio”."""
    if table.labels[0]["comparison"] == "difference":
        return "Difference"
    return "Odds ratio" if problem.family.link is LOGIT else "Ratio"


def is_adjusted(table: EstimateTable) -> bool:
    """Check whether a table has several pairs of levels, and so Tukey's adjustment."""
    pairs = table.labels if table.kind == "differences" else ()
    several = len({(each["level"], each["versus"]) for each in pairs}) > 1
    return several and bool(np.isfinite(table.columns["p_value"]).any())


def title_of(problem: Problem, table: EstimateTable) -> str:
    if table.kind == "effects":
        return f"Average effects on {target_of(problem).prediction()}"
    if table.kind == "means":
        return f"Marginal means: {mean_name(problem)} by {table.predictor}"
    if table.kind == "slopes":
        return (
            f"Slopes of {predictor_name(problem)} at the mean {table.predictor}, by {table.group}"
        )
    if table.kind == "derived":
        return "Derived quantities"
    name, scale = comparison_name(problem, table), predictor_name(problem)
    title = f"Pairwise {name.lower()}s"
    if table.labels[0]["of"] == "slopes":
        title += " of slopes"
    elif name == "Difference" and scale != target_of(problem).prediction():
        title += f" in {scale}"
    return f"{title} (Tukey-adjusted)" if is_adjusted(table) else title


def shown_row(row: dict[str, Any]) -> dict[str, Any]:
    """Put a JSON row's group first, and write a pair of levels as “a − b” or “a / b”."""
    row = dict.fromkeys(("class", "group")) | row
    if "versus" not in row:
        return row
    pair = f"{row['level']} {'/' if row['comparison'] == 'ratio' else '−'} {row['versus']}"
    return row | {"level": pair, "versus": None, "of": None, "comparison": None}


def own_headings(problem: Problem, table: EstimateTable) -> dict[str, str]:
    """The headings that name this table's contents, by JSON key."""
    if table.kind != "differences":
        estimate = {"effects": "Effect", "means": "Mean", "slopes": "Slope"}.get(table.kind)
        named = {"level": table.predictor, "group": table.group}
        return named | ({"estimate": estimate} if estimate else {"term": "Quantity"})
    level = table.predictor if table.labels[0]["of"] == "means" else table.group
    return {"level": level, "group": table.group, "estimate": comparison_name(problem, table)}


def is_indicator(problem: Problem, predictor: Varied) -> bool:
    """Whether it is a number whose only values are 0 and 1."""
    design = problem.design
    if not isinstance(predictor, Number) or tuple(design.ranges[predictor.column]) != (0, 1):
        return False
    return bool(np.isin(design.values[predictor.column], (0, 1)).all())
