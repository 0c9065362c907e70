"""Write resources/examples. All the data but the five houses is generated here, from seeds."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from linreg_gui.data.read import read
from linreg_gui.study.problems import build_problem
from linreg_gui.study.run import Run
from linreg_gui.study.saved.file import save_study
from linreg_gui.study.settings import Settings
from linreg_gui.study.study import Study
from linreg_gui.study.transport import finish
from linreg_gui.study.view import View

FOLDER = Path(__file__).parent.parent / "resources" / "examples"


def example(
    title: str, about: str, data: dict[str, Any], view: View, *rivals: dict[str, Any], **chosen: Any
) -> Study:
    """Each of `rivals` changes the settings for one more run, which races the first."""
    table = read({name: np.round(values, 3) for name, values in data.items()})
    if len(table) == 5:
        table = replace(table, name="five houses")
    else:
        table = replace(
            table,
            name=f"{title} (generated)",
            summary="generated example data",
            notes=("The data is generated, not measured.",),
        )
    study = Study.begin(table, Settings(solver="gradient").changed(chosen))
    if study.settings.solver == "exact":
        study = finish(study)
    variants = [study.settings.changed(changes) for changes in rivals]
    others = tuple(
        Run.begin(build_problem(table, settings), settings, number=number)
        for number, settings in enumerate(variants, 2)
    )
    racing = frozenset(range(1, len(others) + 2) if others else ())
    return replace(study, title=title, about=about, view=view, others=others, racing=racing)


def examples() -> Iterator[tuple[str, Study]]:
    yield "houses", example(
        "The five houses",
        "Press Play: at α = 1e-8 the line soon looks right, yet the intercept crawls. Type 1e-6 "
        "for α and it diverges. Choose Auto α as the search, play on, and it soon arrives.",
        {"area": [2104, 1600, 2400, 1416, 3000], "price": [400, 330, 369, 232, 540]},
        View(),
        standardize=False, loss="sum", start="ones", alpha=1e-8,
    )  # fmt: skip

    random = np.random.default_rng(1)
    hours = random.uniform(2, 10, 60)
    study_time = {"hours": hours, "score": 35 + 5 * hours + random.normal(0, 5, 60)}
    yield "standardise", example(
        "Why standardise",
        "Press Play to race gradient descent against itself. In raw units the loss is a narrow "
        "valley and run 1 needs thousands of steps. Standardised, run 2 reaches the same line in "
        "under a hundred.",
        study_time, View(tab="contours", sheet="compare", quantity="gap"),
        {"standardize": True},
        standardize=False,
    )  # fmt: skip
    yield "bounce", example(
        "SGD's bounce",
        "Press Play: each step follows one row, so the path reaches the optimum quickly and then "
        "bounces round it for ever. Set α decay to 0.05 and it settles.",
        study_time, View(tab="contours", quantity="gap", speed=40),
        solver="stochastic", alpha=0.2,
    )  # fmt: skip

    dose = random.uniform(0, 4, 80)
    response = {"dose": dose, "responded": 1.0 * (random.logistic(size=80) < 1.8 * (dose - 1.8))}
    yield "searches", example(
        "Three line searches",
        "Press Step, then walk through the trials in the Search tab; click another run to see its "
        "search. Bisection makes by far the most evaluations a step, and Armijo the fewest.",
        response, View(tab="search", sheet="compare", quantity="gap"),
        {"search": "armijo"}, {"search": "quadratic"},
        model="logistic", standardize=False, search="bisection", alpha=3,
    )  # fmt: skip
    yield "newton", example(
        "Newton fails, and its fix",
        "Press Step: from this far start, Newton's full step overshoots and the loss rises. Take "
        "the fix that is offered, and modified Newton with a search converges from the same "
        "start.",
        response, View(tab="search", speed=3),
        model="logistic", solver="newton", start=(-2, 4),
    )  # fmt: skip

    shared = random.normal(size=(300, 1))
    sensors = shared + random.normal(size=(300, 6)) * np.geomspace(0.08, 0.8, 6)
    level = sensors @ [2, -1, 1.5, 0.5, -1, 1] + random.normal(0, 0.5, 300)
    yield "lbfgs", example(
        "L-BFGS and gradient descent",
        "Six correlated predictors make a narrow valley even when standardised. Press Play: "
        "L-BFGS learns its shape and arrives in under fifty steps, while gradient descent needs "
        "thousands.",
        {**{f"sensor {i + 1}": x for i, x in enumerate(sensors.T)}, "level": level},
        View(sheet="compare", quantity="gap", layout="observed"),
        {"solver": "gradient"},
        solver="lbfgs",
    )  # fmt: skip

    random = np.random.default_rng(9)
    size = random.normal(26, 2, 30)
    feet = {"left foot": size, "right foot": size + random.normal(0, 0.04, 30)}
    yield "ridge", example(
        "Collinearity and ridge",
        "The two predictors are almost the same, so their coefficients are large and of opposite "
        "sign. Drag λ up, or use the suggested λ, and they share the effect while R² hardly "
        "changes.",
        {**feet, "height": 60 + 4.2 * size + random.normal(0, 4, 30)},
        View(tab="ridge", layout="observed"),
        solver="exact",
    )  # fmt: skip

    x = np.linspace(0, 6, 22) + random.normal(0, 0.05, 22)
    yield "overfitting", example(
        "Overfitting",
        "Raise the degree from 1 to 12 and watch the Statistics tab. R² rises every time, but the "
        "cross-validated error is lowest at a small degree and then soars.",
        {"x": x, "y": np.sin(x) + random.normal(0, 0.25, 22)}, View(sheet="statistics"),
        solver="exact",
    )  # fmt: skip

    x = random.uniform(0, 10, 200)
    yield "bandwidth", example(
        "Bandwidth",
        "Drag the bandwidth: a narrow one chases the noise, and a wide one gives a straight line. "
        "Drag the diamond to see which rows make each local line. Suggest picks τ by cross-"
        "validation.",
        {"x": x, "y": np.sin(1.3 * x) + 0.3 * x + random.normal(0, 0.3, 200)},
        View(sheet="statistics"),
        model="local", solver="exact", bandwidth=1.2,
    )  # fmt: skip

    a, b = random.uniform(-2, 2, (2, 220))
    inside = random.logistic(size=220) < 3 * (1.6 - (a - 0.5) ** 2 - 0.7 * (b + 0.3) ** 2)
    yield "boundary", example(
        "A logistic boundary",
        "Press Play and watch the boundary close round the positive class. Then set the degree to "
        "1: no straight line sorts these classes as well.",
        {"test 1": a, "test 2": b, "passed": 1.0 * inside}, View(sheet="classes"),
        model="logistic", degree=2, search="auto",
    )  # fmt: skip

    x = np.r_[random.uniform(0, 4.4, 15), random.uniform(5.4, 10, 15)]
    yield "separation", example(
        "Separation",
        "Every failure is left of every pass, so a steeper curve always fits better. Press Play: "
        "the slope grows without end. Add a penalty and a finite answer exists.",
        {"hours": x, "passed": 1.0 * (x > 5)}, View(quantity="coefficients", speed=30),
        model="logistic",
    )  # fmt: skip


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for number, (name, study) in enumerate(examples(), 1):
        save_study(study, FOLDER / f"{number:02}-{name}.linreg")
