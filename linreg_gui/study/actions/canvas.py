"""A study whose rows the user places by clicking on the fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from linreg_gui.data.read import read
from linreg_gui.data.table import Table
from linreg_gui.study.actions.playback import finish
from linreg_gui.study.actions.revising import undoable
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.lesson import Lesson
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.study import Study
from linreg_gui.study.view import View

SPAN = (-0.2, 10.2)
"""The range of both axes."""

CLASSES = ("A", "B")
RIDGE = 0.1
"""The first few points are always linearly separable, and have no fit without a penalty."""

HOW_TO_ADD = {
    False: "Click on the plot to add a point.",
    True: "Click on the plot to add a point of class A. Shift-click or right-click for class B.",
}
"""The instruction, keyed by whether the points have classes."""


class Point(NamedTuple):
    x: float
    y: float
    other_class: bool = False


def can_be_fitted(points: Sequence[Point], *, classes: bool) -> bool:
    """Whether a fit is possible: it needs two distinct x, two distinct y, and both classes."""
    parts = ("x", "y", "other_class") if classes else ("x", "y")
    return all(len({getattr(point, part) for point in points}) > 1 for part in parts)


def begin_canvas(points: Sequence[Point], *, classes: bool) -> Study:
    """Start a canvas study with a fit to these points: logistic with `classes`, else linear."""
    if classes:
        settings = Settings(model="logistic", y="class", x=("x", "y"), ridge=RIDGE)
        view, more = View(), "Raise the degree for a curved boundary."
    else:
        settings = Settings(y="y", x=("x",))
        view, more = View(residuals="sticks"), "Drag a point to move it."
    about = (
        f"{HOW_TO_ADD[classes]} {more} Undo takes a point back. "
        "Press Play to watch gradient descent find the fit."
    )
    study = finish(Study.begin(_table_of_points(points, classes=classes), settings))
    view = replace(view, workspace="watch", maximised="fit")
    return replace(study, canvas=True, view=view, lesson=Lesson("Blank canvas", about))


def add_point(
    study: Study, x: float, y: float, other_class: bool = False, across: str = ""
) -> Study:
    """Add a row at the plot position (`x`, `y`). `across` names the column on the x axis."""
    if (across or (study.settings.x or ("x",))[0]) == "y":
        x, y = y, x
    source = study.source
    classes = "class" in source.by_name
    points = [
        Point(source["x"].values[row], source["y"].values[row], _is_second_class(source, row))
        for row in range(len(source))
    ]
    table = _table_of_points([*points, Point(x, y, other_class)], classes=classes)
    return undoable(study, steer(study, {}, study.data._replace(source=table), dragging=True))


def _is_second_class(table: Table, row: int) -> bool:
    return "class" in table.by_name and table["class"].text(row) == CLASSES[1]


def _table_of_points(points: Sequence[Point], *, classes: bool) -> Table:
    columns: dict[str, list[float] | list[str]] = {
        "x": [round(point.x, 2) for point in points],
        "y": [round(point.y, 2) for point in points],
    }
    if classes:
        columns["class"] = [CLASSES[point.other_class] for point in points]
    return replace(read(columns), name="canvas", summary="placed by hand")
