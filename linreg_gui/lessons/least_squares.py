"""Lessons on the loss of a line, where it comes from, and its exact minimum."""

import numpy as np

from linreg_gui.lessons.script import Picture, Script, Step


# fmt: off
def loss() -> Script:
    return Script(
        "loss", "What is a loss?",
        "A line predicts each score from the hours of study. The loss measures its errors.",
        {"hours": [1, 2, 3, 4, 5], "score": [4, 4, 7, 8, 12]},
        {"start": (9, -0.5), "alpha": 0.3},
        {"residuals": "squares", "handles": True, "speed": 4.0},
        [
            Step("Fit it by hand",
                 r"Each error is drawn as a square, and the loss $J(\theta)$ is half their mean "
                 "area. Drag the line by its diamonds to shrink the squares. The minimum is 0.4.",
                 "fit", "wait"),
            Step("Take one step",
                 "On the right, each point is one line, and the contours give its loss. Gradient "
                 r"descent steps downhill, $\theta \leftarrow \theta - \alpha \nabla J(\theta)$, "
                 "and the squares shrink.",
                 "fit contours", "step"),
            Step("Keep going",
                 "The height of this bowl is the loss. More steps reach its bottom, which is the "
                 "best line, with a loss of 0.4. Drag the bowl to rotate it.",
                 "fit contours", restart=False, view={"surface_3d": True, "handles": False}),
            Step("Compare learning rates",
                 r"The learning rate $\alpha$ sets the length of a step. At 0.01 the loss falls "
                 "slowly, and at 0.5 it converges. At 2.05 each step overshoots, and it diverges.",
                 "contours loss", settings={"alpha": 0.5, "max_iter": 8},
                 view={"handles": False, "surface_3d": True, "surface_azimuth": 80.0,
                       "surface_elevation": 17.0, "speed": 2.0},
                 rivals=[{"alpha": 0.01}, {"alpha": 2.05}]),
        ],
        Picture("fit"),
    )


def squares() -> Script:
    return Script(
        "squares", "Why squares?",
        "Least squares is the maximum-likelihood fit when the noise is Gaussian.",
        {"dose": [1, 2, 3, 4, 5, 6], "response": [3.9, 3.6, 6.8, 6.6, 9.9, 9.7]},
        {"start": (8, -0.3), "alpha": 0.15},
        {"noise": True, "speed": 8.0},
        [
            Step("A poor line",
                 "Suppose that each point is the line plus Gaussian noise. A bar is the density at "
                 "a point. Their product is the likelihood. Drag the line to increase it.",
                 "fit", "wait", view={"handles": True}),
            Step("Minimise the loss",
                 "As gradient descent lowers the squared errors, the bell curves narrow and the "
                 "bars grow. The line with the lowest loss has the highest likelihood.",
                 "fit loss"),
            Step("See why",
                 r"The Gaussian density contains $e^{-\text{error}^2}$, so the logarithm of the "
                 "likelihood is a constant minus a sum of squared errors.",
                 "fit likelihood", settings={"solver": "exact", "alpha": None}),
        ],
        Picture("fit", 3),
    )


def equation() -> Script:
    weeks = np.arange(5)
    both = {"x": ("weeks", "days")}
    return Script(
        "equation", "The normal equation",
        "For least squares, one formula gives the minimum without any steps.",
        {"weeks": weeks, "days": 7 * weeks, "height": [1, 3, 2, 5, 4]},
        {"solver": "exact", "x": ("weeks",), "y": "height", "standardize": False},
        {"residuals": "sticks"},
        [
            Step("Solve it",
                 r"At the minimum the gradient is 0, which gives $X^T X \theta = X^T y$. Its "
                 "solution is the intercept 1.4 and the slope 0.8. Drag a point to solve it again.",
                 "fit equation"),
            Step("Add a redundant column",
                 "Days are 7 times weeks, so many pairs of slopes give the same fit. $X^T X$ is "
                 "singular and has no inverse, until one of the two columns is left out.",
                 "data equation", settings=both),
            Step("Add λI",
                 r"Ridge regression adds $\lambda = 1$ to the diagonal: 30 becomes 31, and 1470 "
                 "becomes 1471. The matrix now has an inverse, and both columns get a slope.",
                 "data equation", settings={**both, "ridge": 1, "ridge_scale": "raw"},
                 view={"control": "ridge"}),
        ],
        Picture("fit"),
    )


def plane() -> Script:
    random = np.random.default_rng(2)
    study, sleep = random.uniform(0, 10, 30), random.uniform(4, 9, 30)
    score = 10 + 4 * study + 6 * sleep + random.normal(0, 3, 30)
    return Script(
        "plane", "Two predictors: a plane",
        "With two predictors, the same loss and the same solver fit a plane.",
        {"study": study, "sleep": sleep, "score": score},
        {"x": ("study", "sleep"), "start": (45, 0, 0), "alpha": 0.1},
        {"layout": "3d", "residuals": "sticks", "speed": 8.0},
        [
            Step("A flat start",
                 r"The prediction $h_\theta(x) = \theta_0 + \theta_1 x_1 + \theta_2 x_2$ is a "
                 "plane. It starts flat, so the vertical errors are long. Drag to rotate the view.",
                 "fit", "wait"),
            Step("Fit the plane",
                 "Gradient descent raises and tilts the plane until the sum of the squared errors "
                 "is as small as it can be.",
                 "fit loss"),
            Step("Read a slope",
                 "Each slope is the effect of one predictor with the other held fixed. An hour of "
                 "study adds about 4 marks, and an hour of sleep about 6.",
                 "fit", settings={"solver": "exact", "alpha": None}),
        ],
        Picture("fit", 3),
    )
# fmt: on


TITLE = "Least squares"
LESSONS = loss, squares, equation, plane
