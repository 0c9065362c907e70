from itertools import pairwise

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from linreg_gui import InputError, fit
from linreg_gui.optim.batches import next_batch
from linreg_gui.optim.catalogue import SOLVERS
from tests.samples import sample, study_of

PAIRS = [(name, search) for name, entry in SOLVERS.items() for search in entry.searches or [None]]
NOISY = ("stochastic", "minibatch")
MODELS = ("linear", "logistic", "local")
LOCAL = {"bandwidth": 1.5, "query": (52, 0.002)}


def optimum(model, data):
    """By statsmodels, with each slope times its column's deviation."""
    x = np.column_stack([data["a"], data["b"]])
    if model == "logistic":
        return sm.Logit(data["y"], sm.add_constant(x)).fit(disp=0, tol=1e-13).params
    squares = (((x - LOCAL["query"]) / x.std(axis=0)) ** 2).sum(axis=1)
    weights = np.exp(-squares / 2 / LOCAL["bandwidth"] ** 2) if model == "local" else 1.0
    return sm.WLS(data["y"], sm.add_constant(x), weights).fit().params


def distance(raw, best, data):
    to_standard = np.array(
        [[1, data["a"].mean(), data["b"].mean()], [0, data["a"].std(), 0], [0, 0, data["b"].std()]]
    )
    return np.linalg.norm(to_standard @ (raw - best)) / np.linalg.norm(to_standard @ best)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("solver", "search"), PAIRS)
def test_every_pair_finds_the_optimum(model, solver, search):
    data = sample(model)
    extra = LOCAL if model == "local" else {}
    result = fit(
        data, x=["a", "b"], model=model, solver=solver, search=search, max_iter=3000, **extra
    )
    error = distance(result.raw, optimum(model, data), data)
    if solver in NOISY:
        assert error < 0.25
    elif solver == "rmsprop":
        assert error < 0.01
    else:
        assert result.status == "converged"
        assert error < 1e-6


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("across", "up"), [(1e-9, 1e9), (1e12, 1e-7)])
def test_defaults_make_good_progress_in_any_units(solver, across, up):
    data = sample()
    scaled = {"a": data["a"] * across, "b": data["b"], "y": data["y"] * up}
    result = fit(scaled, solver=solver, max_iter=500)
    assert result.state.excess < 0.03 * result.run.checkpoints[0].excess


@pytest.mark.parametrize("standardize", [True, False])
def test_newton_takes_one_step_on_a_linear_problem(standardize):
    result = fit(sample(), x=["a", "b"], solver="newton", standardize=standardize, start="random")
    assert (result.status, result.iterations) == ("converged", 1)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("options", [{}, {"weights": "w", "loss": "sum", "ridge": 3.0}])
def test_derivatives_agree_with_finite_differences(model, options):
    options = {k: v for k, v in options.items() if (model, k) != ("local", "ridge")}
    objective = study_of(model, **options).problem.objective
    theta, steps = np.array([0.3, -0.5, 0.8]), 1e-5 * np.eye(3)
    ups, downs = ([objective.evaluate(theta + sign * s) for s in steps] for sign in (1, -1))
    slopes, bends = (
        np.array([(up[i] - down[i]) / 2e-5 for up, down in zip(ups, downs, strict=True)])
        for i in (0, 1)
    )
    gradient = objective.evaluate(theta)[1]
    assert gradient == approx(slopes, rel=1e-6)
    assert objective.hessian(theta) == approx(bends, rel=1e-6, abs=1e-7)
    assert objective.batch_gradient(theta, np.arange(objective.rows)) == approx(gradient)
    value, there = objective.evaluate(theta - 0.01 * gradient)
    assert objective.along(theta, -gradient)(0.01) == approx((value, -there @ gradient))


@pytest.mark.parametrize("model", ["linear", "logistic"])
@pytest.mark.parametrize("alpha", [1e-6, 1.0, 1e9])
@pytest.mark.parametrize("search", ["armijo", "quadratic", "wolfe", "bisection", "auto"])
def test_each_accepted_alpha_meets_its_own_condition(model, search, alpha):
    run = study_of(model, search=search, alpha=alpha).run.advanced(6)
    objective, states = run.problem.objective, run.checkpoints
    for index, (before, after) in enumerate(pairwise(states)):
        slope = before.gradient @ after.direction
        value, gradient = objective.evaluate(before.theta + after.alpha * after.direction)
        level = max(s.excess for s in states[: index + 1]) if search == "auto" else before.excess
        assert after.trials[-1].alpha == after.alpha > 0
        assert value <= level + 1e-4 * after.alpha * slope + 1e-14
        flatness = {"wolfe": 0.9, "bisection": 1e-6}.get(search, np.inf)
        assert abs(gradient @ after.direction) <= flatness * -slope


def test_momentum_and_adam_follow_their_textbook_rules():
    data = sample()
    x, y = sm.add_constant(np.column_stack([data["a"], data["b"]])), data["y"]
    heavy, velocity, adam, mean, squares = np.zeros((5, 3))
    for t in range(1, 21):
        velocity = 0.9 * velocity - x.T @ (x @ heavy - y) / len(y)
        heavy = heavy + 1e-4 * velocity
        gradient = x.T @ (x @ adam - y) / len(y)
        mean, squares = 0.9 * mean + 0.1 * gradient, 0.999 * squares + 0.001 * gradient**2
        adam = adam - 1e-4 * mean / (1 - 0.9**t) / np.sqrt(squares / (1 - 0.999**t))
    options = {"x": ["a", "b"], "standardize": False, "alpha": 1e-4, "max_iter": 20}
    assert fit(data, solver="momentum", **options).raw == approx(heavy, rel=1e-8)
    assert fit(data, solver="adam", **options).raw == approx(adam, rel=1e-6)


def test_an_epoch_draws_every_row_once():
    first, second = ([next_batch(10, 4, at + d, 4) for d in (0, 4, 8)] for at in (0, 10))
    assert sorted(np.concatenate(first)) == sorted(np.concatenate(second)) == list(range(10))
    assert list(np.concatenate(first)) != list(np.concatenate(second))


@pytest.mark.parametrize("solver", NOISY)
def test_a_seed_gives_the_same_run(solver):
    first, again, other = (fit(sample(), solver=solver, seed=s, max_iter=50).raw for s in (3, 3, 4))
    assert list(first) == list(again) != list(other)


def test_a_pair_that_makes_no_sense_is_refused():
    with pytest.raises(InputError, match="does not go with"):
        fit(sample(), solver="stochastic", search="wolfe")
