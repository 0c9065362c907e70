"""The marks of the charts by which a penalty or a degree is chosen, against scikit-learn."""

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import StandardScaler

from linreg_gui.charts.diagnostics import validation
from linreg_gui.charts.diagnostics.penalty_path import choice_at, penalty_path_chart
from linreg_gui.charts.diagnostics.validation import validation_chart
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from tests.charts.scenes import legend, linear, ols, scene_of, vertices
from tests.samples import sample

DATA = sample()
STANDARD = StandardScaler().fit_transform(np.column_stack([DATA["a"], DATA["b"]]))


def test_the_ridge_path():
    marks = penalty_path_chart(linear(ridge=3)).marks
    known = [Ridge(10**x).fit(STANDARD, DATA["y"]).coef_ for x in marks["term 0"].x]
    assert_allclose([marks["term 0"].y, marks["term 1"].y], np.transpose(known), atol=1e-9)
    assert_allclose(10 ** marks["now"].x, 3)


def test_the_lasso_path_marks_where_each_term_enters():
    figure = penalty_path_chart(linear(lasso=5))
    x = figure.marks["term 0"].x
    known = np.array([Lasso(10**at / 120, tol=1e-12).fit(STANDARD, DATA["y"]).coef_ for at in x])
    assert [key.text for key in figure.keys if key.text in ("a", "b")] == ["a", "b"]
    for index in range(2):
        assert_allclose(figure.marks[f"term {index}"].y, known[:, index], atol=1e-8)
        entry, zero = figure.marks[f"entry {index}"], np.abs(known[:, index]) < 1e-10
        assert (list(entry.x), list(entry.y)) == ([x[zero].min()], [0])
    assert choice_at(linear(lasso=5), 1.0) == {"lasso": 10}


@pytest.mark.parametrize(("penalty", "power"), [("lasso", 1), ("ridge", 2)])
def test_the_penalty_s_shape_and_the_loss_meet_at_the_optimum(penalty, power):
    figure = surface_chart(linear(**{penalty: 30}))
    model = Lasso(30 / 120, tol=1e-12) if penalty == "lasso" else Ridge(30)
    best = model.fit(STANDARD, DATA["y"]).coef_
    shape, contour = (
        np.array(vertices(figure.marks[name])) * [[DATA["a"].std()], [DATA["b"].std()]]
        for name in ("penalty", "unpenalised")
    )
    assert (figure.x.label, figure.y.label) == ("slope of a", "slope of b")
    assert_allclose(np.linalg.norm(shape, power, axis=0), np.linalg.norm(best, power), rtol=0.01)
    assert (shape.min(axis=1) < 0).all() and (shape.max(axis=1) > 0).all()
    y = DATA["y"] - DATA["y"].mean()
    squares = ((STANDARD @ contour - y[:, None]) ** 2).sum(axis=0)
    assert_allclose(squares, ((STANDARD @ best - y) ** 2).sum(), rtol=1e-3)


def test_errors_against_the_degree():
    scene = linear("a", holdout="group == 'west'")
    marks, west = validation_chart(scene).marks, DATA["group"] == "west"
    x, y = DATA["a"][~west], DATA["y"][~west]

    def error(degree, fitted, at_x, at_y):
        return Polynomial.fit(x[fitted], y[fitted], degree)(at_x) - at_y

    for degree in (1, 2, 3):
        left_out = [
            error(degree, np.arange(len(x)) != row, x[row], y[row]) for row in range(len(x))
        ]
        expected = {
            "training": error(degree, slice(None), x, y),
            "validated": left_out,
            "held out": error(degree, slice(None), DATA["a"][west], DATA["y"][west]),
        }
        for name, errors in expected.items():
            drawn = validation_chart(scene).y.value_at(marks[name].y[degree - 1])
            assert drawn == pytest.approx(np.sqrt(np.mean(np.square(errors))))
        if degree == 1:
            sizes = [np.sqrt(np.mean(np.square(errors))) for errors in expected.values()]
            stated = "degree 1: training {:.3g}, cross-validated {:.3g}, held out {:.3g}"
            assert stated.format(*sizes) in legend(validation_chart(scene))
    assert marks["best"].x == marks["validated"].x[marks["validated"].y.argmin()]
    assert validation.choice_at(scene, 2.8) == {"degree": 3}


def test_the_training_error_against_lambda():
    line = validation_chart(linear(ridge=3)).marks["training"]
    fits = [Ridge(10**x).fit(STANDARD, DATA["y"]).predict(STANDARD) for x in line.x]
    assert_allclose(line.y, np.sqrt(np.mean((np.array(fits) - DATA["y"]) ** 2, axis=1)))


def test_errors_against_the_bandwidth():
    figure, x, y = validation_chart(linear("a", model="local")), DATA["a"], DATA["y"]
    line, place = figure.marks["validated"], 15
    errors = []
    for row in range(120):
        weights = np.exp(-(((x - x[row]) / 10 ** line.x[place]) ** 2) / 2) * (x != x[row])
        errors.append(np.polyval(np.polyfit(x, y, 1, w=np.sqrt(weights)), x[row]) - y[row])
    assert figure.y.value_at(line.y[place]) == pytest.approx(np.sqrt(np.mean(np.square(errors))))


def test_under_a_formula_the_degree_is_of_one_column():
    scene = scene_of(DATA, formula="log(w) ~ log(a) + b")
    figure = validation_chart(scene)
    assert figure.x.label == "degree of a"
    known = ols("np.log(w) ~ np.log(a) + I(np.log(a) ** 2) + b")
    assert figure.marks["training"].y[1] == pytest.approx(np.std(known.resid))
    assert validation.choice_at(scene, 2)["formula"] == "log(w) ~ poly(log(a), 2) + b"


def test_a_number_that_is_only_cut_into_intervals_has_no_degree_to_validate():
    figure = validation_chart(scene_of(DATA, formula="y ~ cut(w, 1, 3)"))
    assert figure.x.label == "ridge λ"


def test_the_degree_is_of_the_column_that_the_fit_chart_shows():
    data = sample("logistic")
    data |= {"few": 1.0 * (np.arange(len(data["y"])) % 3)}
    scene = scene_of(data, formula="y ~ few + a + b", model="logistic")
    shown = fit_chart(scene).x.label
    assert shown != "few"
    assert validation_chart(scene).x.label == f"degree of {shown}"


def test_the_held_out_error_against_the_bandwidth():
    scene, x, y = linear("a", model="local", holdout=0.25), DATA["a"], DATA["y"]
    figure, design = validation_chart(scene), scene.study.problem.design
    line, place, used = figure.marks["held out"], 15, design.rows
    errors = []
    for row in design.held_out.rows:
        roots = np.exp(-(((x[used] - x[row]) / 10 ** line.x[place]) ** 2) / 4)
        errors.append(np.polyval(np.polyfit(x[used], y[used], 1, w=roots), x[row]) - y[row])
    assert figure.y.value_at(line.y[place]) == pytest.approx(np.sqrt(np.mean(np.square(errors))))
