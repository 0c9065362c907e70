"""Remake docs/images/descent.gif: python packaging/make_animation.py. It needs no display."""

from dataclasses import replace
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
    hours = np.sort(random.uniform(0, 3, 18))
    data = {"hours": hours, "score": 1 + 1.5 * hours + random.normal(0, 0.45, len(hours))}
    options = {"standardize": False, "search": "fixed", "alpha": 0.48, "start": (6.0, -0.3)}
    view = View(residuals="sticks", follow=False, surface_azimuth=60, surface_elevation=30)
    scene = Scene(open_source(data, options, watch=True), view)
    in_3d = replace(scene, view=replace(view, surface_3d=True))
    plots = [
        Entry("A line through generated points", fit_chart, scene),
        Entry("Gradient descent on the contours", surface_chart, scene),
        Entry("The loss surface", surface_chart, in_3d),
    ]
    write_animation(plots, AnimationStyle(last_step=36, width=1260, frame_rate=5), TARGET)


if __name__ == "__main__":
    main()
