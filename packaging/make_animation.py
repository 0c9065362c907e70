"""Remake docs/images/descent.gif: python packaging/make_animation.py. It needs no display."""

from pathlib import Path

import numpy as np

from linreg_gui.charts.catalogue import Entry
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from linreg_gui.charts.scene import Scene
from linreg_gui.export.animation import AnimationStyle, write_animation
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.view import View

TARGET = Path(__file__).parent.parent / "docs" / "images" / "descent.gif"


def main() -> None:
    random = np.random.default_rng(3)
    x = np.sort(random.uniform(0, 3, 18))
    data = {"x": x, "y": 1 + 1.5 * x + random.normal(0, 0.45, len(x))}
    options = {"standardize": False, "search": "fixed", "alpha": 0.42, "start": (5.0, -0.5)}
    scene = Scene(open_source(data, options, watch=True), View(residuals="sticks", follow=False))
    plots = [
        Entry("A line through generated points", fit_chart, scene),
        Entry("Gradient descent on its loss", surface_chart, scene),
    ]
    write_animation(plots, AnimationStyle(last_step=60, width=900, frame_rate=8), TARGET)


if __name__ == "__main__":
    main()
