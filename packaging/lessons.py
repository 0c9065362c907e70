"""The lessons that come with the application. All the data but the five houses is generated here.

tests/study/test_lessons.py asserts what each step claims.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.convergence import convergence_chart
from linreg_gui.charts.optimisation.search import search_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from linreg_gui.charts.scene import Chart
from linreg_gui.study.data import Edits

Changes = Mapping[str, Any]

WITH_RUNS = ("contours", "data", "loss")
"""The panes to present where the table of runs makes the point."""


@dataclass
class Step:
    """Its settings and view are changes to the lesson's own, and `rivals` to the step's."""

    text: str
    button: str
    action: str = "play"
    settings: Changes = field(default_factory=dict)
    view: Changes = field(default_factory=dict)
    rivals: Sequence[Changes] = ()
    edits: Edits = field(default_factory=dict)
    restart: bool = True


@dataclass
class Script:
    title: str
    about: str
    data: Mapping[str, Any]
    settings: Changes
    view: Changes
    steps: Sequence[Step]
    picture: tuple[Chart, int, int]  # after so many of the lesson's steps, and then the solver's
    source: str = ""  # the data's name, if it is not generated


def exact(text: str, button: str, view: Changes | None = None, **settings: Any) -> Step:
    """A step that shows an exact fit at once."""
    return Step(text, button, "finish", settings, view or {})


# fmt: off
def loss() -> Script:
    return Script(
        "What is a loss?",
        "The line should predict each score, but it misses. Every miss is drawn as a square, and "
        "the loss is half their average area.",
        {"hours": [1, 2, 3, 4, 5], "score": [4, 4, 7, 8, 12]},
        {"start": (9, -0.5), "alpha": 0.3},
        {"residuals": "squares", "handles": True, "speed": 4.0, "follow": False},
        [
            Step("Drag the line by its two handles to shrink the squares. The lowest possible "
                 "loss is 0.4.", "Fit it by hand", "wait"),
            Step("On the contours each point is a line, and the star is the best. Gradient "
                 "descent steps downhill, and the squares shrink.", "Take one step", "step"),
            Step("More steps reach the best line, whose loss is 0.4.", "Keep going",
                 restart=False),
            Step("α sets how long a step is. At 0.01 it crawls, at 0.5 it arrives, and at 2.05 "
                 "it overshoots more each time.", "Race all three",
                 settings={"alpha": 0.5, "max_iter": 40},
                 view={"handles": False, "residuals": "", "sheet": "compare"},
                 rivals=[{"alpha": 0.01}, {"alpha": 2.05}]),
        ],
        (fit_chart, 1, 0),
    )


def houses() -> Script:
    return Script(
        "The five houses",
        "Five prices in raw units, where no fixed step size α works well.",
        {"area": [2104, 1600, 2400, 1416, 3000], "price": [400, 330, 369, 232, 540]},
        {"standardize": False, "loss": "sum", "start": "ones", "alpha": 1e-8},
        {"residuals": "sticks", "quantity": "gap"},
        [
            Step("At α = 1e-8 the line soon looks right, yet the intercept crawls: it is still "
                 "near 1, and the best is 26.8.", "Play"),
            Step("A hundred times larger, at 1e-6, the run diverges.", "Try α = 1e-6",
                 settings={"alpha": 1e-6}, view={"speed": 4.0}),
            Step("Auto α chooses each step's size from the last step, and arrives in under "
                 "twenty.", "Use Auto α", settings={"search": "auto"}, view={"speed": 4.0}),
        ],
        (fit_chart, 1, 14),
        source="five houses",
    )


def study_time() -> dict[str, Any]:
    random = np.random.default_rng(1)
    hours = random.uniform(2, 10, 60)
    return {"hours": hours, "score": 35 + 5 * hours + random.normal(0, 5, 60)}


def standardise() -> Script:
    return Script(
        "Why standardise",
        "The same data and the same solver can need thousands of steps or a few dozen. The shape "
        "of the loss decides.",
        study_time(),
        {"standardize": False, "alpha": 0.04},
        {"quantity": "gap"},
        [
            Step("In raw units the loss is a narrow valley. The path zigzags into it, then "
                 "crawls along it for over 2,000 steps.", "Play in raw units"),
            Step("With the predictor centred and scaled, the valley is a round bowl. The path "
                 "goes straight in, in under 100.", "Play standardised",
                 settings={"standardize": True, "alpha": None}),
            Step("Both reach the same line.", "Run both to the end", "finish",
                 view={"sheet": "compare"}, rivals=[{"standardize": True, "alpha": None}]),
        ],
        (surface_chart, 1, 60),
    )


def bounce() -> Script:
    return Script(
        "SGD's bounce",
        "Stochastic gradient descent looks at one row a step, so its steps are cheap and noisy.",
        study_time(),
        {"solver": "stochastic", "alpha": 0.2},
        {"quantity": "gap", "speed": 30.0},
        [
            Step("The path nears the optimum quickly, then bounces round it for ever.", "Play"),
            Step("Let α shrink as the run goes on, and the bounce dies down.", "Let α decay",
                 settings={"decay": 0.3}, restart=False),
            Step("Averaging 20 rows a step also bounces far less than using one.",
                 "Race a mini-batch", view={"sheet": "compare"},
                 rivals=[{"solver": "minibatch", "batch_size": 20}]),
        ],
        (surface_chart, 1, 80),
    )


def outlier() -> Script:
    random = np.random.default_rng(3)
    x = np.linspace(1, 10, 14)
    moved = {(12, 1): 1.0}
    return Script(
        "An outlier",
        "Squaring a large miss makes it huge, so one wrong value can pull the whole line.",
        {"x": x, "y": 2 + 1.5 * x + random.uniform(-0.9, 0.9, 14)},
        {"solver": "exact"},
        {"residuals": "sticks", "maximised": "fit"},
        [
            Step("One mistyped value tilts the line away from all the others. Drag that point, and "
                 "the line follows it.", "Least squares", "finish", edits=moved),
            Step("The Huber loss gives far rows less weight. Drag the point up and down: only "
                 "the dashed line follows.", "The Huber loss", "finish", {"model": "huber"},
                 edits=moved),
            exact("With the value put right, least squares finds nearly the line that Huber did.",
                  "Correct the value"),
        ],
        (fit_chart, 2, 0),
    )


def overfitting() -> Script:
    random = np.random.default_rng(9)
    x = np.linspace(0, 6, 30) + random.normal(0, 0.04, 30)
    return Script(
        "Overfitting and held-out error",
        "Nine rows, the triangles, are held out. The fit never sees them, so they show how well it "
        "predicts.",
        {"x": x, "y": np.sin(x) + random.normal(0, 0.3, 30)},
        {"solver": "exact", "holdout": 0.3},
        {"workspace": "analyse", "page": "compare", "validation": "degree",
         "answer_bands": False},
        [
            exact("A straight line is too stiff, and misses both kinds of row.", "Degree 1"),
            exact("A cubic follows the wave, and both errors fall.", "Degree 3", degree=3),
            exact("Degree 12 fits its own rows better still, by chasing their noise. The "
                  "held-out error soars.", "Degree 12", degree=12),
            exact("A ridge penalty calms the same curve.", "Add a penalty", degree=12, ridge=0.01),
        ],
        (fit_chart, 3, 0),
    )


def ridge() -> Script:
    random = np.random.default_rng(9)
    size = random.normal(26, 2, 30)
    feet = {"left foot": size, "right foot": size + random.normal(0, 0.04, 30)}
    return Script(
        "Collinearity and ridge",
        "Left and right foot are almost the same, so the data cannot tell which one explains "
        "height.",
        {**feet, "height": 60 + 4.2 * size + random.normal(0, 4, 30)},
        {"solver": "exact"},
        {"layout": "observed", "across": 1, "up": 2, "follow": False,
         "presented": ("fit", "contours")},
        [
            exact("The loss is a long trench: many pairs of coefficients fit about equally well.",
                  "See the trench"),
            exact("The best pair is large and of opposite signs, which makes no sense.",
                  "See the pair", {"tab": "coefficients"}),
            exact("A ridge penalty prefers small coefficients. The feet now share the effect, and "
                  "R² hardly changes.", "Add a penalty", {"tab": "ridge"}, ridge="auto"),
        ],
        (surface_chart, 1, 0),
    )


def lasso() -> Script:
    random = np.random.default_rng(5)
    strong, other = random.normal(size=(2, 50))
    weak = 0.4 * strong + other
    return Script(
        "Ridge against lasso",
        "One predictor matters far more. Both penalties shrink coefficients, but only the "
        "lasso removes any.",
        {"strong": strong, "weak": weak, "y": 2 * strong + 0.3 * weak + random.normal(0, 1.5, 50)},
        {"solver": "exact", "x": ("strong", "weak"), "ridge": 40},
        {"layout": "observed", "across": 1, "up": 2, "follow": False, "maximised": "contours"},
        [
            exact("Ridge keeps the coefficients inside a circle. The dashed contour of the "
                  "loss touches it off the axes, so neither is zero.", "Ridge"),
            exact("The lasso's region is a diamond. The contour touches a corner, where “weak” is "
                  "exactly zero.", "Lasso", ridge=0, lasso=40),
            exact("As λ grows, “weak” drops out long before “strong” does.", "See the path",
                  {"tab": "ridge"}, ridge=0, lasso=40),
        ],
        (surface_chart, 2, 0),
    )


def bandwidth() -> Script:
    random = np.random.default_rng(2)
    x = random.uniform(0, 10, 200)
    return Script(
        "Bandwidth",
        "A local model fits a line at each point, to the rows nearby. The bandwidth τ says how "
        "near.",
        {"x": x, "y": np.sin(1.3 * x) + 0.3 * x + random.normal(0, 0.3, 200)},
        {"model": "local", "solver": "exact", "bandwidth": 0.5},
        {"maximised": "fit"},
        [
            exact("Drag the diamond. The shaded rows make the short line, and the curve runs "
                  "through the middle of each such line.", "One local line"),
            exact("A narrow bandwidth chases the noise.", "Too narrow", bandwidth=0.06),
            exact("A wide one gives a straight line.", "Too wide", bandwidth=20),
            exact("Cross-validation picks one that predicts better than either.", "Let it choose",
                  bandwidth=None),
        ],
        (fit_chart, 1, 0),
    )


def boundary() -> Script:
    random = np.random.default_rng(4)
    a, b = random.uniform(-2, 2, (2, 220))
    inside = random.logistic(size=220) < 3 * (1.6 - (a - 0.4) ** 2 - 0.7 * (b + 0.3) ** 2)
    return Script(
        "A logistic boundary",
        "A logistic model gives each point a probability. The boundary is where that is one half.",
        {"test 1": a, "test 2": b, "passed": np.where(inside, "yes", "no")},
        {"model": "logistic", "y": "passed", "degree": 2, "search": "armijo", "alpha": 2},
        {"speed": 8.0},
        [
            Step("With squared terms the boundary can curve, and it closes round the passes.",
                 "Play"),
            Step("No straight line sorts these classes as well.", "Try degree 1",
                 settings={"degree": 1}),
            Step("The curved boundary gets about nine rows in ten right.", "Count the mistakes",
                 "finish", {"solver": "exact", "search": None, "alpha": None},
                 {"workspace": "analyse", "page": "checks"}),
        ],
        (fit_chart, 1, 100),
    )


def separation() -> Script:
    random = np.random.default_rng(6)
    x = np.r_[random.uniform(0, 4.4, 15), random.uniform(5.4, 10, 15)]
    return Script(
        "Separation",
        "Every failure is left of every pass, so a steeper curve always fits better.",
        {"hours": x, "passed": 1.0 * (x > 5)},
        {"model": "logistic"},
        {"quantity": "coefficients", "speed": 30.0},
        [
            Step("The slope grows without end. There is no best fit to arrive at.", "Play"),
            Step("A penalty makes a steep curve costly, so a finite answer exists and the run "
                 "converges.", "Add a penalty", settings={"ridge": 1}),
        ],
        (fit_chart, 1, 200),
    )


def classes() -> Script:
    random = np.random.default_rng(7)
    centres = np.repeat([[8, 4.5], [12, 4], [10, 8]], 40, axis=0)
    length, width = (centres + random.normal(0, 1.25, (120, 2))).T
    return Script(
        "Three classes",
        "Softmax gives every class a score, and turns the scores into probabilities that sum to "
        "one.",
        {"length": length, "width": width, "tree": np.repeat(["ash", "birch", "cherry"], 40)},
        {"model": "softmax", "y": "tree", "x": ("length", "width"), "start": "random", "seed": 1},
        {"speed": 8.0},
        [
            Step("From a random start, the three regions turn until each holds its own class.",
                 "Play"),
            Step("With one predictor, each class has a curve. Cherry is likeliest in the middle.",
                 "Length alone", settings={"x": ("length",)}),
            Step("With both, about nine leaves in ten are classed rightly.", "Count the mistakes",
                 "finish", {"solver": "exact"},
                 {"workspace": "analyse", "page": "checks"}),
        ],
        (fit_chart, 1, 200),
    )


def response() -> dict[str, Any]:
    random = np.random.default_rng(1)
    dose = random.uniform(0, 4, 80)
    return {"dose": dose, "responded": 1.0 * (random.logistic(size=80) < 1.8 * (dose - 1.8))}


def searches() -> Script:
    return Script(
        "Three line searches",
        "A line search tries several step sizes along one direction. Its chart shows the loss "
        "along that line, with each trial numbered.",
        response(),
        {"model": "logistic", "standardize": False, "search": "bisection", "alpha": 6},
        {"tab": "search", "sheet": "compare", "quantity": "gap", "presented": WITH_RUNS},
        [
            Step("Bisection hunts for the very lowest point, at the cost of many trials.",
                 "Bisection", "step"),
            Step("Armijo halves α, and takes the first that lowers the loss enough.",
                 "Armijo", "step", {"search": "armijo"}),
            Step("The quadratic fit jumps to the bottom of a parabola.",
                 "Quadratic fit", "step", {"search": "quadratic"}),
            Step("Over ten steps, bisection makes by far the most evaluations.", "Race them",
                 settings={"max_iter": 10}, view={"speed": 4.0},
                 rivals=[{"search": "armijo"}, {"search": "quadratic"}]),
        ],
        (search_chart, 1, 0),
    )


def newton() -> Script:
    return Script(
        "Newton fails, and its fix",
        "Newton's method jumps to the bottom of a parabola that matches the loss where it stands.",
        response(),
        {"model": "logistic", "solver": "newton", "start": (-2, 4)},
        {"speed": 2.0, "quantity": "gap"},
        [
            Step("Far from the optimum that parabola, dashed, is a poor guide. The full step "
                 "overshoots, and the loss rises.", "Start far off", "step",
                 view={"tab": "search"}),
            Step("Modified Newton with a search shortens such steps, and converges from the same "
                 "start.", "Use the fix", settings={"solver": "modified-newton"}),
            Step("From a better start plain Newton needs no help, and arrives in under eight "
                 "steps.", "Start at zeros", settings={"start": "zeros"}),
        ],
        (surface_chart, 2, 20),
    )


def lbfgs() -> Script:
    random = np.random.default_rng(1)
    shared = random.normal(size=(300, 1))
    sensors = shared + random.normal(size=(300, 6)) * np.geomspace(0.08, 0.8, 6)
    level = sensors @ [2, -1, 1.5, 0.5, -1, 1] + random.normal(0, 0.5, 300)
    return Script(
        "L-BFGS and gradient descent",
        "Six correlated predictors make a narrow valley, even when they are standardised.",
        {**{f"sensor {i + 1}": x for i, x in enumerate(sensors.T)}, "level": level},
        {},
        {"sheet": "compare", "quantity": "gap", "layout": "observed", "presented": WITH_RUNS},
        [
            Step("Gradient descent finds the valley at once, then crawls along it.", "Play"),
            Step("L-BFGS learns the valley's shape from its last few steps, and arrives in under "
                 "fifty.", "Race L-BFGS", settings={"solver": "lbfgs"}, view={"speed": 8.0},
                 rivals=[{"solver": "gradient"}]),
            Step("Gradient descent needs thousands.", "Run both to the end", "finish",
                 {"solver": "lbfgs"}, rivals=[{"solver": "gradient"}]),
        ],
        (convergence_chart, 2, 40),
    )


def minima() -> Script:
    random = np.random.default_rng(8)
    x = np.linspace(0, 10, 60)
    signal = 3 * np.exp(-((x - 7) ** 2)) + 2.5 * np.exp(-((x - 3) ** 2))
    return Script(
        "A curve with two minima",
        "One peak is fitted to data that has two. The loss has a hollow for each, and a solver "
        "only goes downhill.",
        {"x": x, "signal": signal + random.normal(0, 0.12, 60)},
        {"model": "curve", "formula": "signal ~ height * exp(-(x - centre)^2)",
         "start": {"height": 0.6, "centre": 4.4}, "standardize": False, "alpha": 0.6},
        {"speed": 8.0, "follow": False, "across": 1, "up": 0},
        [
            Step("From the left, it settles on the smaller peak. That is a minimum, but not the "
                 "lowest.", "Start on the left"),
            Step("From a little further right, it finds the better one.", "Race both starts",
                 settings={"start": {"height": 0.6, "centre": 5.6}},
                 rivals=[{"start": {"height": 0.6, "centre": 4.4}}]),
            Step("Given no start, the exact solver tries many and keeps the best.",
                 "Search for the best", "finish",
                 {"solver": "exact", "start": None, "alpha": None}),
        ],
        (surface_chart, 2, 60),
    )
# fmt: on


def scripts() -> Iterator[tuple[str, Script]]:
    """In the order of the start screen."""
    for make in (
        *(loss, houses, standardise, bounce),
        *(outlier, overfitting, ridge, lasso),
        *(bandwidth, boundary, separation, classes),
        *(searches, newton, lbfgs, minima),
    ):
        yield make.__name__, make()
