"""The plot of the fit. Points, the line and a local query can be dragged, and points added."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal, Slot

from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.handles import start_through
from linreg_gui.charts.fit.layout import layout_of
from linreg_gui.charts.primitives.figure import Figure, Mark, Points
from linreg_gui.charts.primitives.picking import RADIUS, row_near
from linreg_gui.core.arrays import Flags
from linreg_gui.core.formatting import rounded_to
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.qt.plots.canvas import Drag, Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.canvas import add_point
from linreg_gui.study.actions.revising import edit
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.study import Study
from linreg_gui.study.view import View

SHIFT = Qt.KeyboardModifier.ShiftModifier
DRAG_HINT = "Drag a point to change its values. Undo takes the change back."


def _handles_held(handles: Points, point: Point, pixel: Point) -> Flags:
    """Return which handles a drag moves: the one under the pointer, or both on the line."""
    offsets = (handles.x - point[0]) / pixel[0] + 1j * (handles.y - point[1]) / pixel[1]
    if (near := np.abs(offsets) < 2 * RADIUS).any():
        return near
    from_line = abs((offsets[0].conjugate() * offsets[1]).imag) / abs(offsets[1] - offsets[0])
    return np.full(2, from_line < RADIUS / 2)


def _starting_through(study: Study, xs: list[float], ys: list[float]) -> Study:
    """Return the study with a run that starts from the line through these points."""
    return steer(study, {"start": start_through(study.problem, xs, ys)})


def _with_query(study: Study, view: View, x: float) -> Study:
    """Return the study with its query point moved along the fit's x axis."""
    if not isinstance(problem := study.problem, LocalProblem):
        return study
    across = layout_of(problem, view).against
    return steer(study, {"query": tuple({**problem.query, across: x}.values())})


class FitPlot(Plot):
    follows_sliders = True
    drawn = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Fit", fit_chart, camera="fit")
        workbench.previewed.connect(self.refresh)

    @property
    def editable(self) -> bool:
        """Whether the Edit points mode applies to the current chart."""
        study = self.workbench.study
        possible = bool(self.canvas.figure.movable or (study and study.canvas))
        return possible and self.workbench.allows_point_editing

    @property
    def _editing(self) -> bool:
        return self.workbench.editing_points and self.workbench.allows_point_editing

    def present(self, content: tuple[Figure, dict[str, Mark]]) -> None:
        """Draw the figure, with the hint on dragging points only while they can be edited."""
        figure, marks = content
        if figure.movable and not {"handle", "line handles"} & figure.marks.keys():
            figure = replace(figure, hint=DRAG_HINT if self._editing else "")
        super().present((figure, marks))
        self.drawn.emit()

    def _data_coordinates(self, point: Point) -> Point:
        """Convert a point to the data's units, rounded to the precision of one pixel."""
        figure, pixel = self.canvas.figure, self.canvas.pixel
        x, y = (
            rounded_to(axis.value_at(at), axis.value_at(at + size) - axis.value_at(at) or size)
            for axis, at, size in zip((figure.x, figure.y), point, pixel, strict=True)
        )
        return x, y

    def drag_from(self, point: Point) -> Drag | None:
        """The drag that starts here: of the query point, the line or a row, in that order."""
        figure, pixel = self.canvas.figure, self.canvas.pixel
        handle = figure.marks.get("handle")
        if isinstance(handle, Points) and abs(handle.x[0] - point[0]) < RADIUS * pixel[0]:
            return self._move_query
        handles = figure.marks.get("line handles")
        if isinstance(handles, Points) and (held := _handles_held(handles, point, pixel)).any():
            return self._with_axes_held(self._line_drag(handles, held, point[1]))
        columns = figure.movable if self._editing else None
        if columns and (found := row_near(figure, point, pixel)) is not None:
            return self._with_axes_held(self._point_drag(found, columns))
        return None

    def _with_axes_held(self, drag: Drag) -> Drag:
        """Wrap a drag so that the axes stay fixed until the button is released."""
        zoom, self.canvas.zoom = self.canvas.zoom, self.canvas.box

        def held(point: Point, released: bool) -> None:
            drag(point, released)
            if released:
                self.canvas.set_zoom(zoom)

        return held

    def _move_query(self, point: Point, released: bool = True) -> None:
        move = partial(_with_query, view=self.workbench.view, x=self._data_coordinates(point)[0])
        self.workbench.controller.do(Request(move, "query"))

    def _line_drag(self, handles: Points, held: Flags, height: float) -> Drag:
        """Return a drag that moves the `held` handles vertically, starting from `height`."""
        figure = self.canvas.figure

        def drag(point: Point, released: bool) -> None:
            heights = np.where(held, handles.y + (point[1] - height), handles.y)
            xs = [figure.x.value_at(each) for each in handles.x]
            ys = [figure.y.value_at(each) for each in heights]
            self.workbench.controller.go(partial(_starting_through, xs=xs, ys=ys), "line")

        return drag

    def _point_drag(self, row: int, names: tuple[str, str]) -> Drag:
        """Return a drag that writes the pointer's position to two cells of a row."""
        study = self.workbench.study
        assert study is not None
        cells = [(row, list(study.table.by_name).index(name)) for name in names]
        first = True

        def drag(point: Point, released: bool) -> None:
            nonlocal first
            edits = dict(zip(cells, self._data_coordinates(point), strict=True))
            change = partial(edit, edits=edits, merge=not first)
            self.workbench.controller.do(Request(change, ("drag", first)))
            first = False

        return drag

    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        """Add a point or move the query point, if the click is on empty space and one applies."""
        figure, pixel = self.canvas.figure, self.canvas.pixel
        adding = bool(self._editing and self.workbench.study and self.workbench.study.canvas)
        if (adding or "handle" in figure.marks) and row_near(figure, point, pixel) is None:
            if adding:
                self._add_point(point, other_class=bool(modifiers & SHIFT))
            else:
                self._move_query(point)
            modifiers = Qt.KeyboardModifier.NoModifier
        super().clicked(point, modifiers)

    def _add_point(self, point: Point, *, other_class: bool) -> None:
        """Add a row at this point, if the plot's axes are the canvas's two columns."""
        figure, (x, y) = self.canvas.figure, self._data_coordinates(point)
        if {figure.x.label, figure.y.label} == {"x", "y"}:
            self.workbench.controller.apply(
                add_point, x=x, y=y, other_class=other_class, across=figure.x.label
            )
