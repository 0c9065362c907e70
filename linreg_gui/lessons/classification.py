"""Lessons on logistic and softmax regression."""

import numpy as np

from linreg_gui.lessons.script import Picture, Script, Step


# fmt: off
def sigmoid() -> Script:
    random = np.random.default_rng(3)
    hours = random.uniform(0, 10, 40)
    logistic = {"model": "logistic"}
    return Script(
        "sigmoid", "The sigmoid",
        "Each student passed (1) or failed (0). The model should give the probability of a pass.",
        {"hours": hours, "passed": 1.0 * (random.logistic(size=40) < hours - 5)},
        {"model": "linear", "solver": "exact", "standardize": False},
        {},
        [
            Step("Try a line",
                 "A straight line cannot be a probability. It falls below 0 on the left, and rises "
                 "above 1 on the right.",
                 "fit", view={"residuals": "sticks"}),
            Step("Apply the sigmoid",
                 r"The sigmoid $g(z) = 1 / (1 + e^{-z})$ maps any number to between 0 and 1. "
                 r"Logistic regression predicts the probability $h_\theta(x) = g(\theta^T x)$.",
                 "fit model", settings=logistic),
            Step("Fit it",
                 r"At $\theta = 0$ every probability is $\frac{1}{2}$. Gradient descent makes the "
                 "curve steeper, until it is near 1 for the passes and near 0 for the failures.",
                 "fit loss",
                 settings={**logistic, "solver": "gradient", "standardize": True, "alpha": 4,
                           "max_iter": 60}),
            Step("See the likelihood",
                 r"A pass has probability $h_\theta(x)$, and a failure $1 - h_\theta(x)$. This is "
                 "the Bernoulli distribution, and its negative log-likelihood is the loss.",
                 "fit likelihood", settings=logistic),
        ],
        Picture("fit", 2),
    )


def boundary() -> Script:
    random = np.random.default_rng(4)
    a, b = random.uniform(-2, 2, (2, 220))
    inside = random.logistic(size=220) < 3 * (1.6 - (a - 0.4) ** 2 - 0.7 * (b + 0.3) ** 2)
    return Script(
        "boundary", "The decision boundary",
        "The boundary between two classes is where the predicted probability is one half.",
        {"test 1": a, "test 2": b, "passed": np.where(inside, "yes", "no")},
        {"model": "logistic", "y": "passed", "search": "armijo", "alpha": 2},
        {"speed": 8.0},
        [
            Step("Play",
                 "With two predictors, the decision boundary is a straight line. No straight line "
                 "can separate these two classes.",
                 "fit"),
            Step("Add squared terms",
                 "With the terms $x_1^2$ and $x_2^2$ the boundary can curve, and it closes around "
                 "the passes.",
                 "fit", settings={"degree": 2}, view={"control": "degree"}),
            Step("Count the mistakes",
                 "The confusion matrix counts the true classes against the predicted ones. About "
                 "nine rows in ten are classified correctly.",
                 "fit confusion",
                 settings={"degree": 2, "solver": "exact", "search": None, "alpha": None}),
        ],
        Picture("fit", 2, 100),
    )


def separation() -> Script:
    random = np.random.default_rng(6)
    x = np.r_[random.uniform(-5, -0.6, 15), random.uniform(0.4, 5, 15)]
    return Script(
        "separation", "Separation",
        "The ice melted (1) on every warm day and on no cold day, so the classes are separated.",
        {"temperature": x, "melted": 1.0 * (x > 0)},
        # In raw units, so that Progress shows the same slope as the equation.
        {"model": "logistic", "standardize": False, "max_iter": 400},
        {"quantity": "coefficients", "speed": 30.0},
        [
            Step("Play",
                 "A steeper curve always has a lower loss, so the slope of temperature keeps "
                 "growing. The loss has no minimum, and the run cannot converge.",
                 "fit loss"),
            Step("Add a penalty",
                 "A ridge penalty adds a cost for a steep curve. The loss now has a minimum, and "
                 "the slope converges to it.",
                 "fit loss", settings={"ridge": 1}, view={"control": "ridge"}),
        ],
        Picture("fit", 1, 200),
    )


def classes() -> Script:
    random = np.random.default_rng(7)
    centres = np.repeat([[8, 4.5], [12, 4], [10, 8]], 40, axis=0)
    length, width = (centres + random.normal(0, 1.25, (120, 2))).T
    return Script(
        "classes", "Three classes",
        "Softmax gives each class a score, and turns the scores into probabilities that sum to 1.",
        {"length": length, "width": width, "tree": np.repeat(["ash", "birch", "cherry"], 40)},
        {"model": "softmax", "y": "tree", "x": ("length", "width"), "start": "random", "seed": 1},
        {"speed": 15.0},
        [
            Step("Play",
                 "Each region shows the most probable class. From a random start, the three "
                 "regions turn until each holds the leaves of its own tree.",
                 "fit"),
            Step("Use length alone",
                 "With one predictor, each class has a probability curve, and the three sum to 1. "
                 "Cherry is the most probable in the middle.",
                 "fit model", settings={"x": ("length",), "solver": "exact"}),
            Step("Count the mistakes",
                 "With both predictors, about nine leaves in ten are classified correctly. They "
                 "are on the diagonal of the confusion matrix.",
                 "fit confusion", settings={"solver": "exact"}),
        ],
        Picture("fit", 1, 200),
    )
# fmt: on


TITLE = "Classification"
LESSONS = sigmoid, boundary, separation, classes
