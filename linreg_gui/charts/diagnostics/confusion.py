"""The confusion matrix as a heat map, with the first class at the top left."""

import numpy as np

from linreg_gui.charts.data.scales import backdrop
from linreg_gui.charts.primitives.figure import (
    Axis,
    Box,
    Figure,
    Key,
    Label,
    Mark,
    Shade,
    legend_title,
    message,
)
from linreg_gui.charts.scene import Scene
from linreg_gui.core.formatting import shortened
from linreg_gui.presentation import numerals
from linreg_gui.presentation.targets import target_of

MAX_LABELLED = 20  # classes whose counts are written in the cells
LIGHTEST, DARKEST = 35, 150  # opacities, out of 255, of the cells that are not empty


def confusion_chart(scene: Scene) -> Figure:
    result = scene.result
    target = target_of(result.problem)
    if not (table := target.confusion_grid(result)).rows:
        return message("A confusion matrix needs a target that has classes.")
    counts, size = result.confusion, len(table.rows)
    box, diagonal = Box(-0.5, size - 0.5, -0.5, size - 0.5), np.eye(size, dtype=bool)
    depth = np.where(counts > 0, LIGHTEST + (DARKEST - LIGHTEST) * counts / counts.max(), 0)
    marks: dict[str, Mark] = {"backdrop": backdrop(box)}
    keys = []
    for name, colour, cells in (("correct", "run0", diagonal), ("wrong", "accent", ~diagonal)):
        opacity = (depth * cells)[::-1].round().astype(np.uint8)
        marks[name] = Shade(opacity, box, colour, smooth=False)
        share = numerals.percentage(counts[cells].sum() / counts.sum())
        keys.append(Key(f"{share} {name}", colour, "area"))
    for actual, predicted in np.ndindex(size, size) if size <= MAX_LABELLED else ():
        text = str(table.rows[actual][1 + predicted])
        label = Label(predicted, size - 1 - actual, text, "ink", (0.5, 0.5))
        marks[f"count {actual} {predicted}"] = label
    levels = tuple(shortened(str(name), 20) for name in target.classes)
    return Figure(
        Axis("predicted class", box.left, box.right, "text", levels),
        Axis("actual class", box.bottom, box.top, "text", levels[::-1]),
        marks,
        (legend_title("Accuracy on the fitted rows"), *keys),
        title=table.title,
    )
