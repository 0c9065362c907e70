"""What the canvas puts on screen, by its pixels."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from linreg_gui.charts.primitives.figure import Area, Axis, Box, Figure, Line, Points, Shade, dot
from linreg_gui.charts.primitives.palette import LIGHT
from linreg_gui.charts.primitives.simplifying import simplified
from linreg_gui.qt.plots.canvas import Canvas


def distances(points, corners):
    """From each point to the nearest segment between the corners, all as complex numbers."""
    starts, segments = corners[:-1], np.diff(corners)
    offsets = points[:, None] - starts
    along = np.clip((offsets * segments.conj()).real / np.maximum(abs(segments) ** 2, 1e-30), 0, 1)
    return np.nanmin(abs(offsets - along * segments), axis=1)


@pytest.mark.parametrize("seed", range(12))
def test_a_simplified_line_stays_within_a_pixel_and_keeps_its_gaps(seed):
    random = np.random.default_rng(seed)
    turns = random.normal(size=600) * 10 ** random.uniform(-3, 0.5)
    turns[random.integers(600, size=5)] = random.uniform(-3, 3, 5)
    points = np.cumsum(10 ** random.uniform(-2, 1.5, 600) * np.exp(1j * turns.cumsum()))
    points[[100, 400]] = np.nan
    x, y = simplified(points.real, points.imag)
    assert np.isnan(x).sum() == 2
    assert len(x) < 600
    assert distances(points[np.isfinite(points)], x + 1j * y).max() < 1


def test_each_kind_of_mark_lands_where_its_values_say_in_every_frame(qtbot):
    def colour_at(x, y):
        spot = canvas.mapFromScene(canvas.pad.mapViewToScene(QPointF(x, y)))
        return canvas.grab().toImage().pixelColor(spot)

    qtbot.addWidget(canvas := Canvas())
    canvas.resize(500, 400)
    canvas.show()
    lower_half = np.array([[255], [0]], np.uint8)
    still = {
        "shade": Shade(lower_half, Box(0, 2, 0, 4), "run1", smooth=False),
        "area": Area(np.array([3.0, 5.0]), np.full(2, 1.0), np.full(2, 2.0), "run2", 1.0),
        "line": Line(np.array([6.0, 7, np.nan, 8.5, 9]), np.full(5, 3.3), "run3", 6.0),
    }
    cloud = Points(np.linspace(1, 9, 81), np.full(81, 9.0), "run4", opacity=1.0)
    for x in (2.5, 4.5, 6.5):
        marks = {**still, "dot": dot(x, 6.5, "run0"), "cloud": cloud}
        canvas.draw(Figure(Axis("x", 0, 10), Axis("y", 0, 10), marks), marks)
        wanted = {
            (1.3, 1.3): "run1",
            (1.3, 3.3): "paper",
            (4.3, 1.5): "run2",
            (6.5, 3.3): "run3",
            (7.7, 3.3): "paper",
            (5, 9): "run4",
            (x, 6.5): "run0",
            (x - 2, 6.5): "paper",
        }
        for (at, up), role in wanted.items():
            assert colour_at(at, up) == QColor(LIGHT[role]), (x, role)
    canvas.deleteLater()
