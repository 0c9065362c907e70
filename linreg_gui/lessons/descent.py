"""Lessons on the learning rate, the scale of the predictors, and stochastic steps."""

import numpy as np

from linreg_gui.lessons.script import Picture, Script, Step


# fmt: off
def houses() -> Script:
    return Script(
        "houses", "The five houses",
        "Five prices in raw units, where no fixed learning rate works well.",
        {"area": [2104, 1600, 2400, 1416, 3000], "price": [400, 330, 369, 232, 540]},
        {"standardize": False, "loss": "sum", "start": "ones", "alpha": 1e-8, "max_iter": 100},
        {"residuals": "sticks", "quantity": "gap", "control": "alpha"},
        [
            Step("Play",
                 r"With $\alpha = 10^{-8}$ the slope soon looks right, but then the loss stops "
                 "falling. The intercept is still near 1, and its best value is 26.8.",
                 "fit loss"),
            Step("Raise the learning rate",
                 r"With $\alpha = 10^{-6}$, a hundred times larger, the loss grows at every step: "
                 "the run diverges.",
                 "fit loss", settings={"alpha": 1e-6}, view={"speed": 4.0}),
            Step("Use Auto α",
                 "Auto α chooses each learning rate from the change in the gradient. The loss may "
                 "rise on the way, but the run converges in under 20 steps.",
                 "fit loss", settings={"search": "auto"}, view={"speed": 4.0, "control": ""}),
        ],
        Picture("fit", 1, 14),
        source="five houses",
    )


def standardise() -> Script:
    random = np.random.default_rng(1)
    hours = random.uniform(0.5, 3, 40).round(3)
    score = (30 + 15 * hours + random.normal(0, 4, 40)).round(3)
    same_line = -10 + 45 * hours.mean(), 45 * hours.std()
    standardised = {"x": ("standardised hours",), "start": same_line}
    return Script(
        "standardise", "Why standardise",
        "The scale of a predictor decides the shape of the loss, and so the number of steps.",
        {"hours": hours, "standardised hours": (hours - hours.mean()) / hours.std(),
         "score": score},
        {"x": ("hours",), "y": "score", "standardize": False, "alpha": 0.42, "start": (-10, 45)},
        {"control": "alpha"},
        [
            Step("Play in raw units",
                 r"In raw units the loss is a narrow valley. With $\alpha = 0.42$ the path zigzags "
                 "across it, and needs over 200 steps.",
                 "fit contours"),
            Step("Standardise",
                 "Subtract the mean of the hours and divide by their standard deviation, as on the "
                 r"left. The contours are now circles, and the same $\alpha$ needs under 30 steps.",
                 "fit contours", settings=standardised, view={"speed": 4.0}),
            Step("Raise the learning rate",
                 "On circular contours the negative gradient points straight at the minimum. With "
                 r"$\alpha = 1$, which diverges in raw units, one step reaches it.",
                 "fit contours", "step", settings={**standardised, "alpha": 1}),
        ],
        Picture("contours", 1, 60),
        decimals=9,  # so that both columns give the same fit
    )


def bounce() -> Script:
    random = np.random.default_rng(1)
    hours = random.uniform(2, 10, 60)
    return Script(
        "bounce", "Stochastic gradient descent",
        "Each step uses the gradient of one random row, so it is cheap but noisy.",
        {"hours": hours, "score": 35 + 5 * hours + random.normal(0, 5, 60)},
        {"solver": "stochastic", "alpha": 0.2, "start": (60, 2.5), "max_iter": 400},
        {"quantity": "gap", "speed": 30.0},
        [
            Step("Play",
                 "The path quickly gets near the minimum, and then wanders around it. With a "
                 "constant learning rate it never converges.",
                 "contours loss"),
            Step("Decay the learning rate",
                 r"If $\alpha$ shrinks as the run goes on, the steps get shorter and the path "
                 "settles much nearer to the minimum.",
                 "contours loss", settings={"decay": 0.1}, rivals=[{"decay": None}]),
            Step("Use a mini-batch",
                 "A mini-batch averages the gradient over 20 rows. Its green path is almost "
                 "straight, and stays far nearer to the minimum than the blue single-row path.",
                 "contours loss", settings={"solver": "minibatch", "batch_size": 20},
                 rivals=[{"solver": "stochastic"}]),
        ],
        Picture("contours", 1, 80),
    )
# fmt: on


TITLE = "Gradient descent"
LESSONS = houses, standardise, bounce
