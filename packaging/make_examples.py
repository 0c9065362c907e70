"""Write resources/examples: a study and a thumbnail for each lesson in lessons.py."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from lessons import Script, Step, scripts
from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter

from linreg_gui.charts.primitives import palette
from linreg_gui.charts.primitives.drawing import drawable
from linreg_gui.charts.primitives.figure import Label
from linreg_gui.charts.scene import Scene
from linreg_gui.core import assets
from linreg_gui.core.notes import Remark
from linreg_gui.data.read import read
from linreg_gui.qt.plots.painting import Surface, paint_mark
from linreg_gui.study.actions.playback import forward
from linreg_gui.study.actions.teaching import take_step
from linreg_gui.study.lesson import Lesson, LessonStep
from linreg_gui.study.saved.file import save_study
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.study import DefaultColumns, Study
from linreg_gui.study.view import View

FOLDER = Path(__file__).parent.parent / "resources" / "examples"
WIDTH, HEIGHT, PIXELS = 260, 122, 2  # of a thumbnail, and how many pixels it has to each of those
COLOURS = 255


def study_of(script: Script) -> Study:
    table = read(
        {
            name: np.round(values, 3) if np.asarray(values).dtype.kind == "f" else values
            for name, values in script.data.items()
        }
    )
    if script.source:
        table = replace(table, name=script.source)
    else:
        table = replace(
            table,
            name=f"{script.title} (generated)",
            summary="generated example data",
            notes=(Remark("The data is generated, not measured."),),
        )
    study = Study.begin(table, Settings(solver="gradient").changed(script.settings))
    view = replace(View(workspace="watch"), **script.view)
    steps = tuple(lesson_step(step, study.settings, view) for step in script.steps)
    lesson = Lesson(script.title, script.about, steps)
    study = replace(study, lesson=lesson, defaults=DefaultColumns())  # no column is a guess
    return take_step(study, steps[0])  # it opens as the first step leaves it, but not playing


def lesson_step(step: Step, base: Settings, view: View) -> LessonStep:
    settings = base.changed(step.settings)
    return LessonStep(
        text=step.text,
        button=step.button,
        settings=settings,
        view=replace(view, **step.view),
        edits=step.edits,
        rivals=tuple(map(settings.changed, step.rivals)),
        restart=step.restart,
        action=step.action,
    )


def thumbnail(study: Study, script: Script) -> Image.Image:
    """The chart's marks alone, in colours halfway between the light and the dark theme's."""
    chart, taken, played = script.picture
    for step in study.lesson.steps[1:taken]:
        study = take_step(study, step)
    study = forward(study, played) if played else study
    view = replace(study.view, follow=False)
    answer = view.workspace == "analyse"
    scene = Scene(study, view, pixels=(WIDTH, HEIGHT), answer=answer, printed=True)
    figure = chart(scene)
    colours = {}
    for role, light in palette.LIGHT.items():
        pairs = zip(bytes.fromhex(light[1:]), bytes.fromhex(palette.DARK[role][1:]), strict=True)
        colours[role] = "#" + bytes((a + b) // 2 for a, b in pairs).hex()
    image = QImage(PIXELS * WIDTH, PIXELS * HEIGHT, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in drawable(figure, scene).values():
            if not isinstance(mark, Label):
                paint_mark(
                    painter, mark, Surface(QRectF(image.rect()), figure.box, colours, PIXELS)
                )
    pixels = Image.frombytes("RGBA", (image.width(), image.height()), bytes(image.constBits()))
    return pixels.quantize(COLOURS)


def main(wanted: list[str]) -> None:
    """Only the lessons that are named, if any are."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _application = QGuiApplication([])
    FOLDER.mkdir(exist_ok=True)
    for old in () if wanted else list(FOLDER.iterdir()):
        old.unlink()
    for number, (name, script) in enumerate(scripts(), 1):
        if name in wanted or not wanted:
            study, path = study_of(script), FOLDER / f"{number:02}-{name}.linreg"
            save_study(study, path)
            thumbnail(study, script).save(assets.thumbnail(path), optimize=True)


if __name__ == "__main__":
    main(sys.argv[1:])
