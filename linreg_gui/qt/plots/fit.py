"""The fit, with its choice of axes. Points and the local query can be dragged."""

from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.figure import Points
from linreg_gui.charts.fit.chart import fit_chart, layout_of
from linreg_gui.charts.picking import RADIUS, row_near
from linreg_gui.core.formatting import rounded_to
from linreg_gui.qt.controller import Move
from linreg_gui.qt.plots.canvas import Drag, Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import heading, row, stack
from linreg_gui.qt.widgets.checklist import check_box
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.revising import edit


class FitPlot(Plot):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Fit", fit_chart)
        self.canvas.pad.grab = self._grab
        workbench.previewed.connect(self.refresh)

    def _move_query(self, point: Point, released: bool = True) -> None:
        self.workbench.set_query(rounded_to(point[0], self.canvas.pixel[0]))

    def _grab(self, point: Point) -> Drag | None:
        figure, pixel = self.canvas.figure, self.canvas.pixel
        handle = figure.marks.get("handle")
        if isinstance(handle, Points) and abs(handle.x[0] - point[0]) < RADIUS * pixel[0]:
            return self._move_query
        if figure.movable and (found := row_near(figure, point, pixel)) is not None:
            return self._point_drag(found, figure.movable)
        return None

    def _point_drag(self, found: int, names: tuple[str, str]) -> Drag:
        study, zoom, pixel = self.workbench.study, self.canvas.zoom, self.canvas.pixel
        assert study is not None
        columns = [list(study.table.by_name).index(name) for name in names]
        self.canvas.zoom = self.canvas.box  # or the axes would run away from the pointer
        first = True

        def drag(point: Point, released: bool) -> None:
            nonlocal first
            values = zip(columns, map(rounded_to, point, pixel), strict=True)
            change = partial(
                edit, edits={(found, c): value for c, value in values}, merge=not first
            )
            self.workbench.controller.do(Move(change, ("drag", first)))
            first = False
            if released:
                self.canvas.set_zoom(zoom)

        return drag

    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        figure = self.canvas.figure
        if "handle" in figure.marks and row_near(figure, point, self.canvas.pixel) is None:
            self._move_query(point)
        super().clicked(point, modifiers)


class FitPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench, self.plot = workbench, FitPlot(workbench)
        self._layout = Choice(
            "Layout", "How to show the fit", lambda v: workbench.show(layout=v), 13
        )
        self._against = Choice(
            "Across", "The predictor across", lambda v: workbench.show(against=v), 14
        )
        self._second = Choice(
            "Up", "The predictor up the plot", lambda v: workbench.show(second=v), 12
        )
        self._bands = check_box(
            "Bands",
            "Confidence and prediction bands of the exact fit",
            lambda v: workbench.show(bands=v),
        )
        bar = row(
            heading("Fit"), self._layout, self._against, self._second, None, self._bands, margin=4
        )
        bar.setMinimumHeight(self._layout.sizeHint().height() + 8)
        for box in (self._layout, self._against, self._second):
            box.setMinimumWidth(70)
        stack(self, bar, self.plot)
        workbench.changed.connect(self._sync)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        if not (study := self._workbench.study):
            return
        design = study.problem.design
        layout, names = layout_of(design, self._workbench.view), design.formula.x
        kinds = {"plane": "Boundary"} if layout.planar else {}
        self._layout.offer(
            kinds | {"curve": "Against", "observed": "Observed v. fitted"}, layout.kind
        )
        across = layout.planar if layout.kind == "plane" else names
        self._against.offer({name: name for name in across}, layout.against)
        self._second.offer({n: n for n in layout.planar if n != layout.against}, layout.second)
        self._layout.setVisible(len(names) > 1)
        self._against.setVisible(len(names) > 1 and layout.kind != "observed")
        self._second.setVisible(layout.kind == "plane")
        self._bands.setVisible(layout.kind == "curve" and not study.problem.options.ridge)
        self._bands.setChecked(self._workbench.view.bands)
