"""The descent test on the contours: a direction is downhill if it is within 90° of −∇J."""

from typing import Any

import numpy as np

from linreg_gui.charts.optimisation.framing import Pair
from linreg_gui.charts.optimisation.paths import arrow, first_step
from linreg_gui.charts.primitives.figure import Box, Key, Label, Line, Mark, Polygon
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.optim.directions.newton import angle_to_descent

RADIUS = 0.24  # of the half disc, as a share of the plot's shorter side
MIN_LABELLED = 30  # in degrees; a smaller angle has no room for its label


def angle_test(scene: Scene, pair: Pair, box: Box) -> tuple[dict[str, Mark], list[Key]]:
    """Draw −∇J, the descent directions and the latest step's direction, where that step began.

    It needs a model with two parameters, since a projection would change the angle.
    """
    study, colour = scene.study, scene.fit_colour
    origin = study.before or study.state
    end = study.state.theta if study.before else first_step(study.run)[1]
    move, gradient = (end - origin.theta)[list(pair)], origin.gradient[list(pair)]
    if study.problem.size != 2 or not all(0 < np.hypot(*v) < np.inf for v in (move, gradient)):
        return {}, []
    centre, radius = origin.theta[list(pair)], RADIUS * min(box.size)
    downhill, direction = -complex(*gradient) / np.hypot(*gradient), complex(*move)
    turn, angle = np.angle(direction / downhill), angle_to_descent(move, gradient)

    def at(turns: Floats | float, share: float) -> tuple[Any, Any]:
        """The points at these angles from −∇J, as (x, y)."""
        points = complex(*centre) + share * radius * downhill * np.exp(1j * turns)
        return points.real, points.imag

    aside = np.copysign(0.22, turn)  # keeps the labels clear of the arrows
    half, pixel = np.linspace(-np.pi / 2, np.pi / 2, 41), box.size / scene.pixels
    marks: dict[str, Mark] = {
        "descent directions": Polygon(*at(np.r_[half, half[0]], 1), "negative", 0.22),
        "right angle": Line(*at(half[[0, -1]], 1.25), "ink", 1.4, dashed=True),
        "negative gradient": arrow(centre, np.array(at(0.0, 1)), pixel, "ink"),
        "direction": arrow(centre, np.array(at(turn, 1)), pixel, colour),
        "angle": Line(*at(np.linspace(0, turn, 41), 0.4), "ink", 1.4),
        "gradient label": Label(*at(-aside, 1.1), "−∇J", anchor=(0.5, 0.5)),
        "direction label": Label(*at(turn + aside, 0.95), "d", colour, (0.5, 0.5)),
    }
    if angle > MIN_LABELLED:
        marks["angle label"] = Label(*at(turn / 2, 0.62), f"{angle:.0f}°", anchor=(0.5, 0.5))
    verdict = "downhill" if angle < 90 else "uphill"
    return marks, [
        Key("descent directions", "negative", "area"),
        Key(f"d is {angle:.0f}° from −∇J, so it points {verdict}.", "ink"),
    ]
