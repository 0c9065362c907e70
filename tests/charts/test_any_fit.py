"""Every chart of every kind of fit can be drawn, whatever the view asks for."""

from dataclasses import replace

import numpy as np
import pytest

from linreg_gui.charts.catalogue import charts_for
from linreg_gui.charts.diagnostics.penalty_path import penalty_path_chart
from linreg_gui.charts.diagnostics.validation import validation_chart
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.convergence import QUANTITIES, convergence_chart
from linreg_gui.charts.optimisation.search import search_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from linreg_gui.charts.primitives.drawing import drawable
from linreg_gui.charts.primitives.figure import Area, Box, Line, Points, Polygon, Shade
from linreg_gui.charts.primitives.palette import LIGHT
from linreg_gui.charts.scene import Selection
from linreg_gui.export.report import as_html
from tests.charts.scenes import counts, scene_of, three_classes
from tests.samples import sample

RANDOM = np.random.default_rng(0)
DATA = sample() | {
    "passed": sample("logistic")["y"],
    "count": counts()["y"],
    "tries": counts()["y"] + 3,
    "grade": three_classes()["y"],
    "code": RANDOM.choice([2, 5, 30], 120),
    "day": np.datetime64("2024-01-01") + RANDOM.integers(0, 300, 120).astype("m8[D]"),
    "name": [f"n{row % 40}" for row in range(120)],
    "gappy": np.where(np.arange(120) % 7, RANDOM.normal(size=120), np.nan),
    "batch": ["lone", *["p", "q"] * 59, "p"],
    "empty": np.full(120, np.nan),
}
FITS = [
    {"formula": "y ~ a"},
    {"formula": "y ~ 0 + day"},
    {"formula": "y ~ spline(a, 3) * group", "weights": "1/y^2"},
    {"formula": "diff(y) ~ lag(group) + missing(gappy) + cut(a, 3) + weekday(day)"},
    {"formula": "y ~ group * C(code)"},
    {"formula": "y ~ gappy + name", "weights": "w"},
    {"formula": "log(w) ~ log(a) * group", "holdout": 0.3},
    {"formula": "I(y / w) ~ poly(a, 3) + b", "where": "group != 'west'"},
    {"y": "y", "x": ["a", "b", "group"], "lasso": 9, "ridge": 2, "solver": "fista"},
    {"y": "y", "x": ["a"], "lasso": 1e4, "solver": "coordinate"},
    {"y": "y", "x": ["a", "group"], "model": "huber", "solver": "newton"},
    {"y": "passed", "x": ["a", "b", "group"], "model": "logistic", "holdout": 0.2},
    {"y": "passed", "x": ["group"], "model": "logistic", "weights": "tries", "solver": "minibatch"},
    {"y": "count", "x": ["a", "b"], "model": "logistic", "trials": "tries"},
    {"y": "count", "x": ["a", "group"], "model": "poisson", "exposure": "w", "holdout": 0.2},
    {"y": "grade", "x": ["a", "b"], "model": "softmax", "holdout": 0.2},
    {"y": "grade", "x": ["group", "a"], "model": "softmax", "ridge": 1},
    {"model": "curve", "formula": "count ~ p * a^q + r * b", "holdout": 0.2},
    {"model": "curve", "formula": "log(w) ~ p / (q + a)", "solver": "levenberg-marquardt"},
    {"model": "curve", "formula": "count ~ p * a^q", "by": "batch"},  # one group cannot be fitted
    {"y": "y", "x": ["a"], "model": "local", "holdout": 0.2},
    {"y": "y", "x": ["day", "b"], "model": "local", "solver": "stochastic"},
]


def random_view(view, random):
    flags = ("bands", "noise", "handles", "log_x", "log_y", "per_pass", "logarithmic")
    return replace(
        view,
        **{name: random.random() < 0.5 for name in flags},
        **{name: str(random.choice(["", *DATA])) for name in ("against", "second", "colour")},
        layout=random.choice(["", "curve", "curve", "plane", "3d", "observed"]),
        residuals=random.choice(["", "sticks", "squares"]),
        quantity=random.choice(list(QUANTITIES)),
    )


def check(chart, scene):
    figure = chart(scene)
    assert figure.marks or figure.keys
    assert np.isfinite(figure.box).all() and (figure.box.size > 0).all()
    assert not any("nan" in key.text.split() or key.colour not in LIGHT for key in figure.keys)
    for mark in drawable(figure, scene).values():
        assert mark.colour in LIGHT
        if isinstance(mark, Line | Points | Polygon):
            assert mark.x.ndim == 1 and mark.x.shape == mark.y.shape
        elif isinstance(mark, Area):
            assert mark.x.shape == mark.low.shape == mark.high.shape
        elif isinstance(mark, Shade):
            assert mark.opacity.dtype == np.uint8


@pytest.mark.parametrize("fit", FITS, ids=lambda fit: " ".join(map(str, fit.values())))
def test_every_chart_can_be_drawn(fit):
    random, first = np.random.default_rng(0), scene_of(DATA, 3, exclude=[5, 9], **fit)
    for chart in (surface_chart, search_chart, penalty_path_chart, validation_chart):
        check(chart, first)
    check(surface_chart, replace(first, view=replace(first.view, surface_3d=True)))
    for _, chart, scene, _ in charts_for(replace(first, answer=True), "check"):
        check(chart, scene)
    for _ in range(25):
        scene = replace(
            first,
            view=random_view(first.view, random),
            selection=Selection(random.random(120) < 0.1),
            zoom=Box(-3, 70, -1, 2) if random.random() < 0.2 else None,
            answer=random.random() < 0.4,
            printed=random.random() < 0.3,
        )
        check(fit_chart, scene)
        check(convergence_chart, scene)


def test_a_local_fit_without_statistics_has_every_chart_and_a_report(monkeypatch):
    monkeypatch.setattr("linreg_gui.models.local.smoother.MAX_POINT_FITS", 50)
    scene = replace(scene_of(DATA, 0, y="y", x=["a", "b"], model="local"), answer=True)
    assert scene.study.problem.smoother.too_large
    check(validation_chart, scene)
    for _, chart, each, _ in charts_for(scene, "check"):
        check(chart, each)
    assert "nan" not in as_html(scene.study, scene.study.answer).split()
