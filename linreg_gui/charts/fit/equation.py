"""The fit in words and numbers, above the plot."""

import numpy as np

from linreg_gui.charts.figure import Key
from linreg_gui.charts.palette import run_colour
from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import format_number, shortened, signed
from linreg_gui.data.table import format_value
from linreg_gui.inference import statistics
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem
from linreg_gui.study.study import Study

MOST_TERMS = 4
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def equation(problem: Problem, raw: Floats, *, whole: bool = False) -> str:
    """Unless it is to be `whole`, with its first few terms and short names."""
    most, letters = (len(raw), 10**6) if whole else (MOST_TERMS, 22)
    design, parts = problem.design, []
    kept = problem.reduction.kept
    for index in kept[:most]:
        term, number = problem.basis.terms[index], format_number(abs(raw[index]), 6 if whole else 4)
        name = (
            term.column + str(term.power).translate(SUPERSCRIPTS) if term.power > 1 else term.name
        )
        parts += [
            "−" if raw[index] < 0 else "+",
            f"{number}·{shortened(name, letters)}" if term.power else number,
        ]
    right = parts[0].strip("+") + " ".join(parts[1:]) + " + …" * (len(kept) > most)
    left = shortened(design.formula.y, letters)
    return (
        f"logit P({left} = {design.classes[1]}) = {right}"
        if design.classes
        else f"{left} = {right}"
    )


def _score(problem: Problem, deviance: float) -> str:
    name = "pseudo-R²" if problem.design.classes else "R²"
    if not problem.basis.intercept and not problem.design.classes:
        name = "uncentred R²"
    value = statistics.explained(problem, deviance)
    shown = f"{round(value, 4) + 0.0:.4f}" if abs(value) < 1e3 else format_number(value, 3)
    return f"{name} = {signed(shown)}"


def query_text(problem: LocalProblem) -> str:
    table, shown = problem.design.table, []
    for name, at in list(problem.query.items())[:2]:
        dated = table[name].kind == "date"
        shown.append(
            f"{name} = {format_value(round(at), 'date') if dated else format_number(at, 5)}"
        )
    return ", ".join(shown) + ", …" * (len(problem.query) > 2)


@np.errstate(all="ignore")
def headline(study: Study, bandwidth: float | None) -> tuple[Key, ...]:
    """While the slider is ahead of the study, at `bandwidth`, there is no R² yet."""
    problem, result, colour = study.problem, study.result, run_colour(study.run.number)
    now = equation(problem, result.raw)
    if isinstance(problem, LocalProblem):
        curve = f"Whole curve:  τ = {format_number(bandwidth or problem.bandwidth, 3)}"
        curve += "" if bandwidth else f",  {_score(problem, 0)}"
        return (
            Key(f"At {query_text(problem)}:  {now}", colour, "line", whole_row=True),
            Key(curve, "ink", "line", whole_row=True),
        )
    live = Key(f"Now:  {_score(problem, result.deviance)},  {now}", colour, "line", whole_row=True)
    if result.exact:
        return (live._replace(text=live.text.replace("Now", "Exact", 1)),)
    if problem.separated:
        return live, Key("The classes are separated, so there is no exact fit.", whole_row=True)
    score = _score(problem, statistics.deviance_at_optimum(problem))
    exact = f"Exact:  {score},  {equation(problem, problem.best_raw)}"
    return live, Key(exact, "ink", "dashed", whole_row=True)
