"""Lessons on line searches, Newton and quasi-Newton methods, and losses that are not convex."""

import numpy as np

from linreg_gui.lessons.script import Picture, Script, Step


def _dose_response_data() -> dict[str, object]:
    random = np.random.default_rng(1)
    dose = random.uniform(0, 4, 80)
    return {"dose": dose, "responded": 1.0 * (random.logistic(size=80) < 1.8 * (dose - 1.8))}


def _two_peaks_data() -> dict[str, object]:
    x = np.linspace(0, 10, 60)
    signal = 3 * np.exp(-((x - 7) ** 2)) + 2.5 * np.exp(-((x - 3) ** 2))
    return {"x": x, "signal": signal + np.random.default_rng(8).normal(0, 0.12, 60)}


PEAK = {"model": "curve", "formula": "signal ~ height * exp(-(x - centre)^2)", "standardize": False}


# fmt: off
def searches() -> Script:
    return Script(
        "searches", "Three line searches",
        "A line search tries several step lengths α along one direction, and keeps one.",
        _dose_response_data(),
        {"model": "logistic", "standardize": False, "search": "bisection", "alpha": 6},
        {"quantity": "gap"},
        [
            Step("Bisection",
                 "The curve is the loss along the direction, and each dot is one trial. Bisection "
                 "finds the exact minimum, but it needs many trials.",
                 "search", "step"),
            Step("Backtracking",
                 r"Backtracking halves $\alpha$ until the loss is below the purple line, which is "
                 "the Armijo condition. A few trials are enough.",
                 "search", "step", {"search": "armijo"}),
            Step("Quadratic fit",
                 "Quadratic interpolation fits a parabola through the last trial, and tries its "
                 "minimum next.",
                 "search", "step", {"search": "quadratic"}),
            Step("Compare them",
                 "Over ten steps, bisection evaluates the loss far more often than the other two, "
                 "as the table shows.",
                 "runs loss", settings={"max_iter": 10}, view={"speed": 4.0},
                 rivals=[{"search": "armijo"}, {"search": "quadratic"}]),
        ],
        Picture("search"),
    )


def newton() -> Script:
    poor = {"start": (-8, 5.2)}
    return Script(
        "newton", "Newton's method",
        "Each step goes to the minimum of a parabola that matches the loss's slope and curvature.",
        _dose_response_data(),
        {"model": "logistic", "solver": "newton"},
        {"speed": 2.0, "quantity": "gap"},
        [
            Step("Start at zero",
                 r"The step is $d = -H^{-1} \nabla J$, where $H$ is the Hessian. From a good start "
                 "the error falls faster and faster, and it converges in under eight steps.",
                 "contours loss"),
            Step("Try another start",
                 "From this start the pink parabola is a poor guide to the loss. The full step, "
                 r"$\alpha = 1$, goes to the parabola's minimum, where the real loss is higher.",
                 "search", "step", poor),
            Step("Add a line search",
                 r"The direction was downhill, but the step was too long. Backtracking halves "
                 r"$\alpha$ until the Armijo condition holds, and the loss falls.",
                 "search", "step", {**poor, "search": "armijo"}),
            Step("Run it",
                 "With the line search, Newton's method converges from that start too.",
                 "contours loss", settings={**poor, "search": "armijo"}),
        ],
        Picture("search", 2),
    )


def lbfgs() -> Script:
    random = np.random.default_rng(1)
    sensors = random.normal(size=(300, 1)) + random.normal(0, 0.1, (300, 2))
    level = sensors @ [3, -1] + random.normal(0, 0.3, 300)
    gradient = {"solver": "gradient", "alpha": 0.3}
    return Script(
        "lbfgs", "L-BFGS",
        "Two correlated predictors make a narrow valley, even when they are standardised.",
        # With a centred target the intercept stays at its optimum, so the contours show the real
        # loss at every point of a path.
        {"sensor 1": sensors[:, 0], "sensor 2": sensors[:, 1], "level": level - level.mean()},
        {},
        {"quantity": "gap", "layout": "observed"},
        [
            Step("Play",
                 "Gradient descent reaches the valley in a few steps. Then it moves along the "
                 "valley so slowly that 100 steps leave it far from the minimum.",
                 "contours loss", settings={**gradient, "max_iter": 100}),
            Step("Compare L-BFGS",
                 "L-BFGS estimates the Hessian from its last few steps, and so learns the shape of "
                 "the valley. It converges in under ten steps.",
                 "contours loss", settings={"solver": "lbfgs", "max_iter": 100},
                 view={"speed": 8.0}, rivals=[gradient]),
            Step("Run both to the end",
                 "Gradient descent reaches the same minimum, but it needs thousands of steps.",
                 "runs loss", "finish", {"solver": "lbfgs"}, rivals=[gradient]),
        ],
        Picture("loss", 2, 40),
    )


def minima() -> Script:
    left = {"start": {"height": 0.6, "centre": 4.4}}
    starts = (0.6, 5.6), (0.6, 4.4), (4, 8), (4, 2)
    first, *others = ({"start": {"height": h, "centre": c}} for h, c in starts)
    return Script(
        "minima", "Local minima",
        "One peak is fitted to data that has two, so the loss is not convex.",
        _two_peaks_data(),
        {**PEAK, **left, "alpha": 0.6},
        {"speed": 15.0, "across": 1, "up": 0},
        [
            Step("Start on the left",
                 "Gradient descent only goes downhill. From this start it fits the smaller peak, "
                 "which is a local minimum of the loss but not the lowest one.",
                 "fit contours"),
            Step("Start further right",
                 "From a start a little further to the right, it reaches the global minimum, at "
                 "the bottom of the deeper valley.",
                 "fit contours", settings={"start": {"height": 0.6, "centre": 5.6}},
                 rivals=[left],
                 view={"surface_3d": True, "surface_azimuth": 8.0, "surface_elevation": 14.0}),
            Step("Try several starts",
                 "Of these four starts, two end in each minimum. So try several, and keep the "
                 "lowest loss. The exact solver does this for you, with many more starts.",
                 "contours loss", settings=first, rivals=others, view={"logarithmic": False}),
        ],
        Picture("contours", 2, 60),
    )


def uphill() -> Script:
    modified = {"solver": "modified-newton"}
    return Script(
        "uphill", "Newton goes uphill",
        "Where the loss is not convex, Newton's direction may not be a descent direction.",
        _two_peaks_data(),
        {**PEAK, "start": {"height": 1.5, "centre": 6.0}, "solver": "newton"},
        {"speed": 2.0, "across": 1, "up": 0, "logarithmic": False},
        [
            Step("See the Hessian",
                 "At this start the Hessian has one positive and one negative eigenvalue, so it is "
                 "indefinite. The loss curves up in one direction and down in another.",
                 "fit hessian", "wait"),
            Step("Take Newton's step",
                 r"A direction goes downhill only if it is within 90° of $-\nabla J$, in the "
                 "shaded half. Newton's direction is outside it, so the loss rises.",
                 "contours loss", "step", view={"angle_test": True}),
            Step("Modify the Hessian",
                 r"Modified Newton adds to the diagonal of $H$ until it is positive definite. The "
                 "direction is now within 90°, so a line search along it lowers the loss.",
                 "contours loss", "step", modified, {"angle_test": True}),
            Step("Run it",
                 "Every step of modified Newton goes downhill, and the run converges.",
                 "contours loss", settings=modified),
        ],
        Picture("contours", 2),
    )
# fmt: on


TITLE = "Faster solvers, and when they fail"
LESSONS = searches, newton, lbfgs, minima, uphill
