"""Lessons on fits that follow their data too closely, and on the remedies."""

import numpy as np

from linreg_gui.lessons.script import Picture, Script, Step


# fmt: off
def outlier() -> Script:
    random = np.random.default_rng(3)
    x = np.linspace(1, 10, 14)
    moved = {(12, 1): 1.0}
    return Script(
        "outlier", "An outlier",
        "Squaring makes a large error huge, so one wrong value can pull the whole line.",
        {"x": x, "y": 2 + 1.5 * x + random.uniform(-0.9, 0.9, 14)},
        {"solver": "exact"},
        {"residuals": "sticks"},
        [
            Step("Least squares",
                 "One mistyped value pulls the line away from all the others. Drag that point, and "
                 "the line follows it.",
                 "fit", edits=moved),
            Step("Use the Huber loss",
                 "The Huber loss grows only linearly for large errors, so its line stays with the "
                 "other points. Drag the outlier: only the dashed least-squares line follows.",
                 "fit", settings={"model": "huber"}, edits=moved),
            Step("Correct the value",
                 "With the value corrected, least squares and the Huber loss give almost the same "
                 "line.",
                 "fit", settings={"model": "huber"}),
        ],
        Picture("fit", 2),
    )


def overfitting() -> Script:
    random = np.random.default_rng(9)
    x = np.linspace(0, 6, 30) + random.normal(0, 0.04, 30)
    return Script(
        "overfitting", "Overfitting",
        "The triangles are held out. The fit never sees them, so they test its predictions.",
        {"x": x, "y": np.sin(x) + random.normal(0, 0.3, 30)},
        {"solver": "exact", "holdout": 0.3},
        {"validation": "degree", "control": "degree"},
        [
            Step("Degree 1",
                 "A straight line underfits. It cannot follow the wave, so both errors are high: "
                 "0.49 on the training rows, and 0.70 on the held-out rows.",
                 "fit validation"),
            Step("Degree 3",
                 "A cubic follows the wave. The training error falls to 0.24, and the held-out "
                 "error to 0.37. Cross-validation also chooses this degree.",
                 "fit validation", settings={"degree": 3}),
            Step("Degree 12",
                 "Degree 12 overfits. It follows the noise, so the training error falls to 0.17. "
                 "But it misses the triangles, and the held-out error rises to over 5.",
                 "fit validation", settings={"degree": 12}),
            Step("Add a penalty",
                 "A ridge penalty keeps the coefficients small. The degree is still 12, but the "
                 "curve is smooth and the held-out error is back to 0.37.",
                 "fit validation", settings={"degree": 12, "ridge": 0.01},
                 view={"control": "ridge"}),
        ],
        Picture("fit", 3),
    )


def ridge() -> Script:
    random = np.random.default_rng(9)
    size = random.normal(26, 2, 30)
    feet = {"left foot": size, "right foot": size + random.normal(0, 0.04, 30)}
    return Script(
        "ridge", "Collinearity and ridge",
        "Left and right feet are almost equal, so the data cannot tell which one predicts height.",
        {**feet, "height": 60 + 4.2 * size + random.normal(0, 4, 30)},
        {"solver": "exact", "x": ("left foot", "right foot")},
        {"layout": "observed", "across": 1, "up": 2},
        [
            Step("See the valley",
                 "The loss has a long, flat valley. Any two slopes with the same sum fit about "
                 "equally well.",
                 "data contours"),
            Step("See the slopes",
                 "Noise decides where in the valley the minimum is. Here the slopes are large and "
                 "have opposite signs, which makes no sense.",
                 "fit contours"),
            Step("Add a penalty",
                 r"The ridge penalty $\frac{\lambda}{2} \sum \theta_j^2$ prefers small slopes. The "
                 "two feet now share the effect, and $R^2$ hardly changes.",
                 "fit contours", settings={"ridge": 1}, view={"control": "ridge"}),
        ],
        Picture("contours"),
    )


def lasso() -> Script:
    random = np.random.default_rng(5)
    strong, weak = random.normal(size=(2, 200))
    y = 2 * strong + 0.7 * weak + random.normal(0, 1, 200)
    return Script(
        "lasso", "Ridge against lasso",
        "Both penalties shrink coefficients, but only the lasso sets any to exactly 0.",
        {"strong": strong, "weak": weak, "y": y},
        {"solver": "exact", "x": ("strong", "weak")},
        {"layout": "observed", "across": 1, "up": 2},
        [
            Step("No penalty",
                 "Without a penalty, the minimum has slopes of about 2 for “strong” and 0.7 for "
                 "“weak”.",
                 "contours"),
            Step("Ridge",
                 "Ridge keeps the slopes inside a circle. The lowest loss there is where a contour "
                 "touches it. Both slopes are about halved, and neither is 0.",
                 "contours", settings={"ridge": 200}, view={"control": "ridge"}),
            Step("Lasso",
                 r"The lasso penalty $\lambda \sum |\theta_j|$ makes the region a diamond. The "
                 "contour touches it at a corner, where the slope of “weak” is exactly 0.",
                 "contours", settings={"lasso": 200}, view={"control": "lasso"}),
            Step("See the path",
                 r"As $\lambda$ grows, the lasso shrinks both slopes. “Weak” reaches 0 first, and "
                 "so leaves the model before “strong” does.",
                 "path", settings={"lasso": 200}, view={"control": "lasso"}),
        ],
        Picture("contours", 3),
    )


def bandwidth() -> Script:
    random = np.random.default_rng(2)
    x = random.uniform(0, 10, 200)
    return Script(
        "bandwidth", "Local regression",
        "At each point a line is fitted to the nearby rows. The bandwidth τ says how near.",
        {"x": x, "y": np.sin(1.3 * x) + 0.3 * x + random.normal(0, 0.3, 200)},
        {"model": "local", "solver": "exact", "bandwidth": 0.5},
        {"control": "bandwidth"},
        [
            Step("One local line",
                 "The coloured rows have the most weight, and give the short line. The curve joins "
                 "the middles of all such lines. Drag the diamond to see others.",
                 "fit"),
            Step("Too narrow",
                 "A narrow bandwidth overfits. The training error is low and $R^2$ is high, but "
                 "the cross-validated error, on rows that were left out, is much higher.",
                 "fit validation", settings={"bandwidth": 0.03}),
            Step("Too wide",
                 "A wide bandwidth underfits. The curve is almost a straight line, and both errors "
                 "are high.",
                 "fit validation", settings={"bandwidth": 10}),
            Step("Cross-validate",
                 r"Cross-validation chooses the $\tau$ with the lowest error on left-out rows, at "
                 "the star. That curve predicts best, though the narrow one had a higher $R^2$.",
                 "fit validation", settings={"bandwidth": None}),
        ],
        Picture("fit"),
    )
# fmt: on


TITLE = "Outliers, overfitting and regularisation"
LESSONS = outlier, overfitting, ridge, lasso, bandwidth
