"""Solvers on losses that are not convex."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import approx_fprime

from linreg_gui import fit
from linreg_gui.core.errors import InputError
from linreg_gui.lessons.catalogue import LESSONS
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.playback import finish, forward
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.runs.run import Run

X = np.linspace(0, 10, 60)
NOISE = np.random.default_rng(0).normal(0, 0.05, len(X))
DECAY = {"x": X, "y": 4 * np.exp(-0.5 * X) + NOISE}, "y ~ a*exp(-k*x)"
WAVE = {"x": X, "y": 2 * np.sin(2 * X) + NOISE}, "y ~ a*sin(w*x)"
PEAK = {"x": X, "y": 3 * np.exp(-((X - 4) ** 2) / 2) + NOISE}, "y ~ a*exp(-(x - m)^2/(2*s^2))"


def run(case, **options):
    return fit(case[0], model="curve", formula=case[1], **options)


def test_the_gradient_and_the_hessian_are_the_true_ones():
    objective = run(PEAK, standardize=False, loss="sum").problem.objective
    theta = np.array([1.0, 6.0, 0.7])

    def loss(at):
        return (
            np.sum((PEAK[0]["y"] - at[0] * np.exp(-((X - at[1]) ** 2) / 2 / at[2] ** 2)) ** 2) / 2
        )

    excess, gradient = objective.evaluate(theta)
    assert excess + objective.floor == approx(loss(theta))
    assert gradient == approx(approx_fprime(theta, loss), rel=1e-5)
    bends = approx_fprime(theta, lambda at: objective.evaluate(at)[1])
    assert objective.hessian(theta) == approx(bends, rel=1e-5)
    assert np.linalg.eigvalsh(bends)[0] < 0


GUARDED = [
    (solver, search)
    for solver in (
        "gradient",
        "modified-newton",
        "lbfgs",
        "conjugate",
        "gauss-newton",
        "levenberg-marquardt",
    )
    for search in SOLVERS[solver].searches
    if search != "fixed"
]


@pytest.mark.parametrize(("solver", "search"), GUARDED)
@pytest.mark.parametrize("seed", range(4))
def test_a_search_ends_in_a_minimum_without_going_up(solver, search, seed):
    start = {"a": 1, "w": np.random.default_rng(seed).uniform(0.5, 3.5)}
    result = run(WAVE, solver=solver, search=search, start=start, max_iter=300)
    may_crawl = solver in ("gradient", "conjugate") or search == "auto"
    assert result.status in ("converged", "local_minimum", "max_iterations" if may_crawl else "")
    excess = result.run.trace["excess"]
    assert excess.max() == excess[0] if search == "auto" else (np.diff(excess) <= 1e-15).all()


@pytest.mark.parametrize(
    "solver",
    [
        "gradient",
        "momentum",
        "adam",
        "gauss-newton",
        "levenberg-marquardt",
        "modified-newton",
        "lbfgs",
    ],
)
@pytest.mark.parametrize("case", [DECAY, WAVE, PEAK])
def test_the_automatic_start_is_visibly_off_and_leads_to_the_best_fit(case, solver):
    result = run(case, solver=solver)
    assert result.converged and result.iterations > 1
    assert result.run.trace["excess"][0] > 10 * result.loss
    assert result.raw == approx(run(case).raw, rel=1e-6)


def test_a_worse_minimum_is_named_and_its_fix_reaches_the_best():
    options = {"model": "curve", "formula": WAVE[1], "solver": "levenberg-marquardt"}
    study = finish(open_source(WAVE[0], {**options, "start": {"a": 1, "w": 2.8}}))
    assert study.result.status == "local_minimum"
    assert study.result.coefficients[0]["std_error"] is None
    mended = finish(steer(study, study.result.diagnosis.fixes[0].changes)).result
    assert mended.converged and mended.raw == approx([2, 2], abs=0.02)
    assert run(WAVE, start={"a": 1, "w": 2.8}).raw == approx(mended.raw, rel=1e-6)


def test_newton_heads_for_a_saddle_where_modified_newton_says_why_it_does_not():
    start = {"a": 0.1, "w": 2.3}
    plain = run(WAVE, solver="newton", start=start)
    assert not plain.converged and "negative eigenvalue" in plain.diagnosis.message
    modified = run(WAVE, solver="modified-newton", start=start)
    assert "negative eigenvalue" in modified.run.at(1).note
    assert modified.loss < plain.loss


def test_the_damping_stands_where_alpha_does():
    start = np.array([1.0, 1.0])
    result = run(
        DECAY, solver="levenberg-marquardt", search="fixed", alpha=3, max_iter=1, start=start
    )
    slopes = np.c_[np.exp(-X), -X * np.exp(-X)]
    normal, pull = slopes.T @ slopes, slopes.T @ (DECAY[0]["y"] - np.exp(-X))
    assert result.raw == approx(
        start + np.linalg.solve(normal + 3 * np.diag(normal.diagonal()), pull)
    )
    assert result.state.alpha == 3 and "μ = 3" in result.run.label


def test_a_start_outside_the_domain_has_a_fix():
    case = {"x": X, "y": 2 * np.log(X + 1) + NOISE}, "y ~ a*log(x + b)"
    with pytest.raises(InputError, match="outside the curve's domain") as caught:
        run(case, solver="gauss-newton", start={"a": 1, "b": -3})
    assert run(case, solver="gauss-newton", **caught.value.fixes[0].changes).converged
    assert run(case, start={"b": -3}).raw == approx([2, 1], abs=0.05)
    leaving = run(case, solver="gauss-newton", search="fixed", start={"a": 1, "b": 9})
    assert leaving.status == "diverged" and "leave the curve's domain" in leaving.diagnosis.message


def test_a_run_that_ends_on_a_mirrored_width_is_reported_with_its_own_intervals():
    options = {"model": "curve", "formula": PEAK[1], "solver": "gauss-newton"}
    study = open_source(PEAK[0], options)
    mirrored = study.problem.starting_point((2.5, 4.2, -1.2), 0)
    run = Run.begin(study.problem, study.settings, mirrored).completed()
    result = replace(study.result, run=run, state=run.head)
    assert result.converged and run.head.theta[2] < 0
    assert all(row["ci_low"] < row["estimate"] < row["ci_high"] for row in result.coefficients)


def test_a_plateau_is_no_minimum():
    result = run(PEAK, solver="gradient", start={"a": 3, "m": 40, "s": 1}, max_iter=50)
    assert result.status in ("stalled", "max_iterations")
    assert "plateau" in result.diagnosis.message


def test_moving_a_slider_repeats_no_search_and_holding_one_keeps_the_ranges():
    study = open_source(PEAK[0], {"model": "curve", "formula": PEAK[1]}, watch=True)
    moved = steer(study, {"start": {"a": 2, "m": 5, "s": 2}})
    assert moved.problem is study.problem and moved.result.raw == approx([2, 5, 2])
    held = steer(moved, {"fixed": {"s": 2}})
    assert held.problem.parameter_ranges == study.problem.parameter_ranges
    assert held.result.raw == approx([2, 5, 2])
    low, high = study.problem.parameter_ranges["m"]
    assert -2 < low < 3 and 5 < high < 10


def test_choosing_the_model_alone_gives_a_curve_and_going_back_forgets_it():
    study = steer(open_source(DECAY[0], {}, watch=True), {"model": "curve"})
    assert study.problem.coefficient_names == ["plateau", "amplitude", "rate"]
    typed = steer(study, {"formula": DECAY[1], "solver": "gauss-newton"})
    assert typed.problem.coefficient_names == ["a", "k"]
    assert steer(typed, {"curve": "4pl"}).settings.formula is None
    assert steer(typed, {"model": "linear"}).problem.coefficient_names == ["intercept", "x"]


def test_a_full_newton_step_uphill_is_not_called_an_overshoot():
    study = forward(steer(LESSONS["minima"].study(), {"solver": "newton", "alpha": None}), 1)
    before, after = study.run.at(0), study.run.at(1)
    assert np.linalg.eigvalsh(study.problem.objective.hessian(before.theta))[0] < 0
    assert after.direction @ before.gradient > 0
    diagnosis = study.result.diagnosis
    assert "indefinite" in diagnosis.message and "uphill" in diagnosis.message
    assert "overshoot" not in diagnosis.message
    assert diagnosis.fixes[0].changes["solver"] == "modified-newton"


def test_a_slider_has_no_empty_range():
    doses = np.repeat([0, 1, 2, 4, 8, 16], 4)
    rates = 9 * doses / (3 + doses) + np.sin(np.arange(24)) / 5
    data = {"w": doses, "group": ["north", "south"] * 12, "y": rates}
    options = {"model": "curve", "curve": "michaelis-menten", "by": "group", "y": "y"}
    study = open_source(data, options | {"fixed": {"Vmax": 1e-300}}, watch=True)
    ranges = study.problem.parameter_ranges
    assert "Vmax" in ranges and all(low < high for low, high in ranges.values())


def test_the_only_group_that_can_be_fitted_may_be_flat():
    data = {"x": [1, 2, 3, 4], "g": [*"pppq"], "y": [1, 1, 1, 0]}
    options = {"model": "curve", "formula": "y ~ a + b*x", "by": "g"}
    study = finish(open_source(data, options, watch=True))
    assert study.answer.raw[[0, 2]] == approx([1, 0], abs=1e-9)
    assert np.isfinite(study.state.theta).all() and study.result.to_dict()
