"""Convergence tests for a curve: the best fit, a local minimum, a saddle point or a plateau."""

from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.models.curve import notes
from linreg_gui.models.curve.objective import CurveObjective
from linreg_gui.models.curve.search import CLEARLY_LOWER, JUDGED_ROWS
from linreg_gui.models.solver_problem import SIX_DIGITS
from linreg_gui.optim.directions.newton import lowest_eigenvalue
from linreg_gui.optim.state import State, Status


class CurveConvergence:
    """Classifies the states of a run. `names` are the free parameters."""

    def __init__(self, objective: CurveObjective, names: list[str]) -> None:
        self._objective, self._names = objective, names

    @cached_property
    def _lengths(self) -> Floats:
        """The Jacobian's column norms at the optimum."""
        return self._objective.jacobian_lengths(self._objective.optimum)

    @cached_property
    def _same_loss(self) -> float:
        """The excess loss below which a minimum counts as equivalent to the best."""
        return self._objective.margin(CLEARLY_LOWER) + 1e-11 * self._objective.baseline

    @np.errstate(all="ignore")
    def has_converged(self, theta: Floats) -> bool:
        """Whether θ is the optimum, or other parameters that give the same curve."""
        objective = self._objective
        if (theta == objective.optimum).all():
            return True
        if self._within_six_digits(objective.optimum, theta - objective.optimum):
            return True
        # Batch steps on large data must not each pay for a pass over all the rows.
        if objective.stride > 1 and not self._is_close_on_sample(theta):
            return False
        excess = objective.evaluate(theta)[0]
        if not abs(excess) <= self._same_loss:
            return False
        step, fall = objective.damped_step(theta, objective.jacobian_lengths(theta), 0.0)
        return self._within_six_digits(theta, step) or bool(fall / 2 <= objective.margin(1e-15))

    def _within_six_digits(self, theta: Floats, error: Floats) -> bool:
        """Whether each parameter has six correct digits, or more if it has a large offset."""
        reach = (2 * self._objective.baseline) ** 0.5 / self._lengths
        allowed = SIX_DIGITS * np.clip(np.abs(theta), 1e-3 * reach, 100 * reach)
        return bool((np.abs(error) <= allowed).all())

    def _is_close_on_sample(self, theta: Floats) -> bool:
        objective = self._objective
        rows = objective.residuals.sample(JUDGED_ROWS)
        here, best = rows.squares(np.array([theta, objective.optimum]) * objective.scales)
        return bool(abs(here - best) <= 1e-5 * best + 1e-10 * rows.total_squares)

    def at_local_minimum(self, state: State) -> bool:
        return self._is_stationary(state) and self._lowest_eigenvalue(state) > 1e-9

    @np.errstate(all="ignore")
    def _is_stationary(self, state: State) -> bool:
        """Whether this is a stationary point whose loss is clearly above the minimum."""
        loss, slopes = self._objective.floor + state.excess, state.gradient / self._lengths
        if not (state.excess > self._same_loss and slopes @ slopes < 1e-6 * loss):
            return False
        newton = self._objective.newton_step(state.theta, state.gradient)
        near = np.abs(newton) <= 1e-4 * np.abs(state.theta) + 1e-5 * loss**0.5 / self._lengths
        return bool(near.all() and abs(newton @ state.gradient) < 1e-10 * loss)

    def _lowest_eigenvalue(self, state: State) -> float:
        return lowest_eigenvalue(self._objective.hessian(state.theta))

    @np.errstate(all="ignore")
    def explain(self, state: State, better: notes.Parameters) -> notes.WithBetterStart | None:
        """Explain why a run ended away from the best fit. `better` is a start that reaches it."""
        objective = self._objective
        if state.status is Status.LOCAL_MINIMUM:
            return notes.LocalMinimum(better, objective.floor + state.excess, objective.floor)
        if state.status is Status.DIVERGED:
            refused = (state.theta + state.alpha * state.direction) * objective.scales
            rows = objective.residuals
            outside = np.isnan(rows.equation.values(rows.columns, refused)).any()
            return notes.LeftDomain(better) if outside and np.isfinite(refused).all() else None
        if state.excess < -self._same_loss:
            here = (state.theta * objective.scales).tolist()
            return notes.LowerThanSearch(dict(zip(self._names, here, strict=True)))
        if state.excess <= 1e3 * self._same_loss:
            return None
        if self._is_stationary(state) and self._lowest_eigenvalue(state) < -1e-9:
            return notes.Saddle(better)
        faded = objective.jacobian_lengths(state.theta) < 1e-4 * self._lengths
        names = tuple(name for name, flat in zip(self._names, faded, strict=True) if flat)
        return notes.Plateau(better, names) if names else None
