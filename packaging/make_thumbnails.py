"""Remake resources/lessons: a thumbnail for each built-in lesson. It needs no display."""

import os
from dataclasses import replace

from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter

from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.convergence import convergence_chart
from linreg_gui.charts.optimisation.search import search_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from linreg_gui.charts.primitives import palette
from linreg_gui.charts.primitives.drawing import drawable
from linreg_gui.charts.primitives.figure import Label
from linreg_gui.charts.scene import Scene
from linreg_gui.lessons.catalogue import LESSONS
from linreg_gui.lessons.script import Script
from linreg_gui.qt.plots.painting import Surface, paint_mark
from linreg_gui.study.actions.playback import forward
from linreg_gui.study.actions.teaching import take_step

WIDTH, HEIGHT, PIXELS = 260, 104, 2  # of a thumbnail, and how many pixels it has to each of those
COLOURS = 255
CHARTS = {
    "fit": fit_chart,
    "contours": surface_chart,
    "search": search_chart,
    "loss": convergence_chart,
}


def thumbnail(script: Script) -> Image.Image:
    """Draw the chart's marks alone, in colours that show on the light and the dark theme."""
    (page, number, played), study = script.picture, script.study()
    study = take_step(study, study.lesson.steps[number - 1])
    study = forward(study, played) if played else study
    view = replace(study.view, surface_3d=False)
    scene = Scene(study, view, pixels=(WIDTH, HEIGHT), printed=True)
    figure, place = CHARTS[page](scene), QRectF(0, 0, PIXELS * WIDTH, PIXELS * HEIGHT)
    if figure.projected:  # draw it larger, and crop the margin that holds its labels
        figure = CHARTS[page](replace(scene, pixels=(2 * WIDTH, 2 * HEIGHT)))
        across, up = place.width() / 4, place.height() / 4
        place.adjust(-across, -up, across, up)
    colours = {}
    for role, light in palette.LIGHT.items():
        pairs = zip(bytes.fromhex(light[1:]), bytes.fromhex(palette.DARK[role][1:]), strict=True)
        colours[role] = "#" + bytes((a + b) // 2 for a, b in pairs).hex()
    image = QImage(PIXELS * WIDTH, PIXELS * HEIGHT, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in drawable(figure, scene).values():
            # The contours' fill has no colours that suit both themes.
            if not (isinstance(mark, Label) or mark.colour.startswith("loss")):
                paint_mark(painter, mark, Surface(place, figure.box, colours, PIXELS))
    pixels = Image.frombytes("RGBA", (image.width(), image.height()), bytes(image.constBits()))
    return pixels.quantize(COLOURS)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QGuiApplication([])
    for each in LESSONS.values():
        thumbnail(each).save(each.thumbnail, optimize=True)
