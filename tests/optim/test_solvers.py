from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from linreg_gui import InputError, fit
from linreg_gui.models.catalogue import MODELS
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.optim.batches import next_batch
from linreg_gui.optim.catalogue import SOLVERS, solvers_for
from linreg_gui.optim.objective import Capability
from tests.samples import sample, study_of

NOISY = ("stochastic", "minibatch")
LOCAL = {"bandwidth": 1.5, "query": (52, 0.002)}
OF_TERMS = [name for name, model in MODELS.items() if "degree" in model.settings]
PENALISED = {
    "plain": {},
    **{name: {name: 4.0} for name in PENALTIES},
    "all": dict.fromkeys(PENALTIES, 4.0),
}
OBJECTIVES = {
    "local": {"model": "local", **LOCAL},
    **{
        f"{model}-{name}": {"model": model, **λ}
        for model in OF_TERMS
        for name, λ in PENALISED.items()
    },
}


@cache
def exact(objective):
    """tests/models holds each exact fit to another library."""
    options = OBJECTIVES[objective]
    return fit(sample(options["model"]), x=["a", "b"], **options)


CROSSED = [
    (objective, solver, search)
    for objective in OBJECTIVES
    for solver in solvers_for(exact(objective).problem.objective)
    for search in SOLVERS[solver].searches or [None]
]


def distance(raw, best, data):
    """With each slope times its column's deviation, as a share of the optimum's length."""
    to_standard = np.array(
        [[1, data["a"].mean(), data["b"].mean()], [0, data["a"].std(), 0], [0, 0, data["b"].std()]]
    )
    error, size = (each.reshape(-1, 3) @ to_standard.T for each in (raw - best, best))
    return np.linalg.norm(error) / np.linalg.norm(size)


@pytest.mark.parametrize(("objective", "solver", "search"), CROSSED)
def test_every_solver_finds_the_optimum_of_every_objective_that_it_suits(objective, solver, search):
    options = OBJECTIVES[objective]
    data, inexact = sample(options["model"]), solver in (*NOISY, "rmsprop")
    steps = 1500 if inexact else 3000
    result = fit(data, x=["a", "b"], solver=solver, search=search, max_iter=steps, **options)
    if result.diagnosis and result.diagnosis.kind == "overshooting":
        # Newton's full step has no guarantee where the loss is straight, as Huber's mostly is.
        assert (options["model"], search) == ("huber", "fixed")
        result = fit(data, x=["a", "b"], **options, **result.diagnosis.fixes[0].changes)
    error = distance(result.raw, exact(objective).raw, data)
    if inexact:
        assert error < (0.35 if solver in NOISY else 0.01)
    else:
        assert result.status == "converged"
        assert error < 1e-6


def test_every_solver_is_crossed_with_something():
    by_curves = {name for name, solver in SOLVERS.items() if solver.needs is Capability.RESIDUALS}
    assert {solver for _, solver, _ in CROSSED} == SOLVERS.keys() - by_curves  # see tests/curve


def test_a_non_smooth_penalty_allows_only_proximal_solvers():
    usable = solvers_for(exact("logistic-lasso").problem.objective)
    assert usable == ["exact", "proximal", "fista", "coordinate"]
    with pytest.raises(InputError, match="differentiable") as refusal:
        fit(sample(), lasso=1, solver="lbfgs")
    assert fit(sample(), lasso=1, **refusal.value.fixes[0].changes).converged


def test_the_local_line_is_a_weighted_fit():
    data = sample()
    x = np.column_stack([data["a"], data["b"]])
    squares = (((x - LOCAL["query"]) / x.std(axis=0)) ** 2).sum(axis=1)
    weights = np.exp(-squares / 2 / LOCAL["bandwidth"] ** 2)
    assert exact("local").raw == approx(sm.WLS(data["y"], sm.add_constant(x), weights).fit().params)


def test_proximal_and_coordinate_steps_follow_their_textbook_rules():
    data, strength = sample(), 20.0
    x = np.column_stack([data["a"], data["b"]])
    x, y = sm.add_constant((x - x.mean(axis=0)) / x.std(axis=0)), data["y"]
    limits = np.array([0, 1, 1]) * strength / len(y)

    def shrunk(theta, alpha):
        moved = theta - alpha * x.T @ (x @ theta - y) / len(y)
        return np.sign(moved) * np.maximum(np.abs(moved) - alpha * limits, 0)

    proximal, coordinate = np.zeros((2, 3))
    for step in range(3):
        proximal = shrunk(proximal, 0.3)
        coordinate[step] = shrunk(coordinate, 1.0)[step]
    options = {"x": ["a", "b"], "lasso": strength, "max_iter": 3}
    assert fit(data, solver="proximal", alpha=0.3, **options).state.theta == approx(proximal)
    assert fit(data, solver="coordinate", **options).state.theta == approx(coordinate)


@pytest.mark.parametrize("solver", solvers_for(exact("linear-plain").problem.objective))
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


@pytest.mark.parametrize("model", [*OF_TERMS, "local"])
@pytest.mark.parametrize("options", [{}, {"weights": "w", "loss": "sum", "ridge": 3.0}])
def test_derivatives_agree_with_finite_differences(model, options):
    options = {k: v for k, v in options.items() if (model, k) != ("local", "ridge")}
    objective = study_of(model, **options).problem.objective
    theta, steps = (
        np.resize([0.3, -0.5, 0.8, 0.1], len(objective.optimum)),
        1e-5 * np.eye(len(objective.optimum)),
    )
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
