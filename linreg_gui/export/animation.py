"""A run as a looping GIF of some charts side by side."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from linreg_gui.charts.catalogue import Entry
from linreg_gui.core import progress
from linreg_gui.core.arrays import Ints
from linreg_gui.core.atomic import replacing
from linreg_gui.study.actions import playback
from linreg_gui.study.settings.figure_style import FigureStyle
from linreg_gui.study.study import Study

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_FRAMES = 80
CM_PER_PIXEL = 2.54 / 96
FIRST_PAUSE_MS = 700
LAST_PAUSE_MS = 1800


class AnimationStyle(NamedTuple):
    last_step: int  # the run is played on to here, unless it ends sooner
    width: int = 1280  # of the whole animation, in pixels
    frame_rate: float = 8.0


def steps_shown(last: int, most: int = MAX_FRAMES) -> list[int]:
    """Choose each frame's step. A long run speeds up, since it changes most at its start."""
    if last < most:
        return list(range(last + 1))
    extra = np.geomspace(1, last - most + 2, most).round().astype(int) - 1
    return (np.arange(most) + extra).tolist()


def frame_delays(frames: int, frame_rate: float) -> list[int]:
    """Return delays in milliseconds. GIF stores hundredths of a second, so they alternate."""
    times = np.rint(np.arange(frames + 1) * 100 / frame_rate).astype(int)
    return (10 * np.diff(times)).tolist()


def _played(study: Study, last: int) -> Study:
    """Advance the study to step `last`, or to the end of its run if that is sooner."""
    study = playback.seek(study, last)
    while study.step < last and not study.ended:
        progress.report(study.step / last)
        study = playback.forward(study, last - study.step, seconds=0.05)
    return study


def _at_step(study: Study, plots: Sequence[Entry], step: int) -> list[Entry]:
    """Return the plots at one step, with the step number in the first title."""
    shown = playback.seek(study, step)
    first, *others = (plot._replace(scene=replace(plot.scene, study=shown)) for plot in plots)
    return [first._replace(title=f"{first.title}, step {step:,}"), *others]


def _palette(frames: list[Image]) -> Ints:
    """Return one palette, (colours, 3), for all frames, so that colours do not flicker."""
    from PIL.Image import Quantize, fromarray

    together = fromarray(np.vstack([np.asarray(frame) for frame in frames]))
    common, rare = (
        together.quantize(127, method).getpalette()
        for method in (Quantize.MEDIANCUT, Quantize.MAXCOVERAGE)
    )
    return np.unique(np.array([*(common or ()), *(rare or ())]).reshape(-1, 3), axis=0)


def _indexed(frame: Image, palette: Ints) -> Image:
    """Map pixels to the nearest colours. Pillow's mapping uses 6 bits, which tints pale shades."""
    from PIL.Image import fromarray

    packed = np.asarray(frame.convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF
    present = np.unique(packed[packed != np.roll(packed, 1)])
    colours = present[:, None] >> np.array([0, 8, 16]) & 0xFF
    distances = (palette**2).sum(axis=1) - 2.0 * colours @ palette.T
    indexed = fromarray(distances.argmin(axis=1).astype(np.uint8)[present.searchsorted(packed)])
    indexed.putpalette(palette.astype(np.uint8).tobytes())
    return indexed


def write_animation(plots: Sequence[Entry], animation: AnimationStyle, path: Path) -> None:
    """Write a GIF of the plots, all showing the study of the first."""
    from PIL import Image

    from linreg_gui.export.figures.frames import Frames
    from linreg_gui.export.figures.page import drawing

    with progress.stage(0, 10):
        study = _played(plots[0].scene.study, animation.last_step)
    steps = steps_shown(study.step)
    columns = 2 if len(plots) == 4 else min(len(plots), 3)
    width = animation.width // columns
    height = round(width * (0.5625 if len(plots) in (1, 4) else 0.85))
    text_size = 9 * max(1, width / (760 if columns == 1 else 480))
    across, down = ((pixels + 0.01) * CM_PER_PIXEL for pixels in (width, height))
    style = FigureStyle(width=across, height=down, text_size=text_size, legend="above", grid=True)
    samples = sorted({0, steps[len(steps) // 2], steps[-1]})
    sampled = zip(*(_at_step(study, plots, step) for step in samples), strict=True)

    def frame(step: int) -> Image.Image:
        size = width * columns, height * math.ceil(len(plots) / columns)
        sheet = Image.new("RGB", size, "white")
        for index, entry in enumerate(_at_step(study, plots, step)):
            row, column = divmod(index, columns)
            sheet.paste(charts[index].image(entry), (width * column, height * row))
        return sheet

    frames = []
    with drawing(text_size):
        charts = [Frames(entries, style) for entries in sampled]
        palette = _palette([frame(step) for step in samples])
        for index, step in enumerate(steps):
            with progress.stage(len(steps) // 9 + index, len(steps) * 10 // 9 + 1):
                frames.append(_indexed(frame(step), palette))
    pauses = frame_delays(len(frames), animation.frame_rate)
    pauses[0], pauses[-1] = FIRST_PAUSE_MS, LAST_PAUSE_MS
    with replacing(path) as out:
        frames[0].save(out, "GIF", save_all=True, append_images=frames[1:], duration=pauses, loop=0)
