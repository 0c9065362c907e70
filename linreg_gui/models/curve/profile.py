"""Profile intervals: how far each parameter can move while the others are refitted.

All the ends are followed together, by Newton's method on τ, the square root of the rise in the
sum of squares as a fraction of the rise that is allowed (Bates and Watts, 1988, chapter 6).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.design.expression import Program
from linreg_gui.models.curve.batch import Batch
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.optim.batched_marquardt import eliminated, parameter_units, solve

MAX_TRIALS = 120
STEPS = 40
CLOSE = 1e-4
"""Once τ is this close to 1, a last Newton step gives the end to about eight digits."""

MAX_REFITTED_GROUPS = 12
"""With shared parameters and more groups, a quadratic stands for the other groups, if it holds."""

CHECKED_ENDS = 4


class Optimum(NamedTuple):
    """A best fit as a table of (groups, parameters). A single curve is one group."""

    batch: Batch
    table: Floats
    shared: Flags  # (parameters,)
    places: Ints  # like `table`: the index of each coefficient


class _Ends(NamedTuple):
    """The interval ends to find, with one row of each array for each end."""

    tables: Floats  # (ends, groups, parameters): the optimum, of the groups that are refitted
    groups: Ints  # (ends, groups)
    target: Flags  # like `tables`: the coefficient that is profiled
    margin: Floats  # the signed distance to Wald's end
    rise: Floats  # in the sum of squares, at the end


@np.errstate(all="ignore")
def profile_ends(optimum: Optimum, margins: Floats, rises: Floats) -> Floats:
    """(2, coefficients): the values at which the sum of squares has risen by `rises`.

    `margins` are the half-widths of Wald's intervals, and NaN for a coefficient to leave out. An
    end that is never reached is NaN. One that lies beyond a bound is the bound.
    """
    batch, table, shared, places = optimum
    found = np.full((2, len(margins)), np.nan)
    wanted = np.flatnonzero(margins > 0)
    sides, coefficients = np.repeat([0, 1], len(wanted)), np.tile(wanted, 2)
    group, column = np.empty((2, len(margins)), dtype=np.intp)
    group[places], column[places] = np.indices(places.shape)

    def ends(which: Ints, *, alone: bool) -> _Ends:
        at = coefficients[which]
        groups = group[at, None] if alone else np.tile(np.arange(len(table)), (len(at), 1))
        target = places[groups] == at[:, None, None]
        return _Ends(table[groups], groups, target, (2 * sides[which] - 1) * margins[at], rises[at])

    left, unshared = np.arange(len(sides)), np.zeros_like(shared)
    if not shared.any() and len(left):
        found[sides, coefficients] = _find_ends(batch, ends(left, alone=True), unshared)[0]
        return found
    own = np.flatnonzero(~shared[column[coefficients]])
    if len(table) > MAX_REFITTED_GROUPS and len(own):
        quick = ends(own, alone=True)
        values, reached = _find_ends(_WithOtherGroups(optimum), quick, unshared)
        # Ends at which the shared parameters moved far are the ones that the quadratic may miss.
        moves = (reached - quick.tables)[:, 0, shared] / margins[places[0, shared]]
        doubtful = np.argsort(-np.nan_to_num(np.abs(moves)).max(axis=1))
        found[sides[own], coefficients[own]] = values
        left, size = np.setdiff1d(left, own), CHECKED_ENDS
        while len(doubtful):
            some, doubtful, size = doubtful[:size], doubtful[size:], 2 * size
            exact = _find_ends(batch, ends(own[some], alone=False), shared)[0]
            found[sides[own[some]], coefficients[own[some]]] = exact
            estimates = quick.tables[some][quick.target[some]]
            if np.allclose(values[some] - estimates, exact - estimates, 1e-3, 0, equal_nan=True):
                break
    if len(left):
        found[sides[left], coefficients[left]] = _find_ends(batch, ends(left, alone=False), shared)[
            0
        ]
    return found


@np.errstate(all="ignore")
def nearly_quadratic_ends(
    residuals: Residuals, best: Floats, root: Floats, margins: Floats, rises: Floats
) -> Floats | None:
    """A shortcut for large data: Wald's ends, each corrected by the sum of squares that it has.

    The other parameters follow their regression on the profiled one, and are not refitted. That
    can only add to the loss, and on both sides alike. So it holds if the two sides average out.
    """
    covariance = root @ root.T
    moves = covariance * (margins / covariance.diagonal())[:, None]
    squares = residuals.squares(np.vstack((best, best - moves, best + moves)))
    tau = np.sqrt((squares[1:] - squares[0]).reshape(2, -1) / rises)
    if not ((np.abs(tau - 1) < 0.01).all() and (np.abs(tau.mean(axis=0) - 1) < 5e-4).all()):
        return None
    return best + np.array([-margins, margins]) / tau


class _WithOtherGroups(Batch):
    """A batch in which each group's loss includes a quadratic model of all the other groups'."""

    def __init__(self, optimum: Optimum) -> None:
        batch, table, shared, _ = optimum
        super().__init__(batch.residuals, batch.bounds, batch.groups)
        grams = batch.grams(batch.equation.first_order, table, np.arange(len(table)))
        reduced = eliminated(grams, ~shared & ~batch.bounds.reached(table))
        reduced *= np.outer(common := np.append(shared, True), common)
        # For each group, the others' Gram matrix, with their own parameters refitted.
        self._others = reduced.sum(axis=0) - reduced
        self._shared, self._centre = shared, table[0]

    def grams(self, program: Program, sets: Floats, groups: Ints) -> Floats:
        units = parameter_units(self._centre)
        shift = np.tile(np.eye(sets.shape[1] + 1), (len(sets), 1, 1))
        shift[:, :-1, :-1] *= np.where(self._shared, parameter_units(sets) / units, 0)[:, None]
        shift[:, :-1, -1] = np.where(self._shared, (self._centre - sets) / units, 0)
        shift = shift[:, :, [*self.differentiated(program), -1]]
        others = np.nan_to_num(shift.mT @ self._others[groups] @ shift)
        return super().grams(program, sets, groups) + others


def _find_ends(batch: Batch, ends: _Ends, shared: Flags) -> tuple[Floats, Floats]:
    """Follow each profile outwards. Returns the ends, and the last tables that were inside."""
    profiles = _Profiles(batch, ends, shared)
    found, going = np.full(len(ends.rise), np.nan), np.arange(len(ends.rise))
    for _ in range(MAX_TRIALS):
        progress.report(1 - len(going) / len(found))
        found[going], finished = profiles.step(going)
        if not len(going := going[~finished]):
            break
    return found, profiles.tables


class _Trial(NamedTuple):
    """A point on each of some profiles: a refit with the profiled coefficient held."""

    tables: Floats
    grams: Floats
    tau: Floats
    slope: Floats  # of τ


class _Profiles:
    """Newton's method for τ = 1 on many profiles, safeguarded by a bracket [inside, outside].

    Every array has one row for each end, and `going` selects the ends still to be found. Values
    are multiplied by `sign`, so that every profile is followed upwards.
    """

    def __init__(self, batch: Batch, ends: _Ends, shared: Flags) -> None:
        self.batch, self.ends, self.shared = batch, ends, shared
        count, self.sign, self.margin = len(ends.rise), np.sign(ends.margin), np.abs(ends.margin)
        column, group = (ends.target.any(axis=axis).argmax(axis=1) for axis in (1, 2))
        self.estimate = self.sign * ends.tables[np.arange(count), group, column]
        self.bound = np.where(self.sign > 0, batch.bounds.high[column], -batch.bounds.low[column])
        self.nonlinear = np.isin(column, batch.equation.nonlinear)
        self.free = ~batch.bounds.reached(ends.tables) & ~ends.target

        distinct, first, copies = np.unique(ends.groups, return_index=True, return_inverse=True)
        sets = ends.tables.reshape(-1, ends.tables.shape[2])[first]
        grams = batch.grams(batch.equation.first_order, sets, distinct)
        self.tables, self.grams = ends.tables.copy(), grams[copies.reshape(ends.groups.shape)]
        self.lowest = self.grams[..., -1, -1].sum(axis=1)
        self.gain = float(np.clip(1e-9 * (ends.rise / self.lowest).min(), 1e-15, 1e-9))

        # The tables, the Gram matrices, τ and its slope are those of the refit at `inside`.
        self.inside, self.tau, self.slope = self.estimate.copy(), np.zeros(count), 1 / self.margin
        self.outside, self.defined_outside = np.full(count, np.inf), np.zeros(count, dtype=bool)
        self.last_stride = np.zeros(count)  # how far from `inside` the trial at `outside` was
        self.proposed = self.estimate + self.margin

    def _next_values(self, going: Ints) -> tuple[Floats, Flags]:
        """The values to try next, and whether each repeats the trial at `outside`."""
        low, high = self.inside[going], self.outside[going]
        value = np.minimum(self.proposed[going], self.bound[going])
        # A rate or a width often has a pole at 0, so it gets there by steps.
        steep = self.slope[going] * -low > 0.01 * (1 - self.tau[going])
        careful = self.nonlinear[going] & (low < 0) & steep
        value = np.where(careful, np.minimum(value, low / 8), value)
        # A trial from far away may have missed the valley, so it is repeated from nearer.
        repeated = (value >= high) & (high - low < self.last_stride[going] / 16)
        value = np.where((low < value) & (value < high), value, (low + high) / 2)
        return np.where(repeated, high, value), repeated

    def _refit(self, going: Ints, value: Floats) -> _Trial:
        """Hold each profiled coefficient at `value`, and refit from the tangent at `inside`."""
        sign, target, rise = self.sign[going], self.ends.target[going], self.ends.rise[going]
        tables, grams, free = self.tables[going], self.grams[going], self.free[going]
        units = parameter_units(tables)
        moves = target * (sign * (value - self.inside[going]))[:, None, None] / units
        coupling = np.matvec(grams[..., :-1, :-1], moves)[..., None]
        starts = tables - units * solve(grams, free & ~self.shared, coupling)[..., 0]
        starts = np.where(target, (sign * value)[:, None, None], _kept_in_sign(tables, starts))
        tables, grams = self.batch.descend_tables(
            starts, self.ends.groups[going], free, shared=self.shared, steps=STEPS, gain=self.gain
        )
        tau = np.sqrt(np.maximum(grams[..., -1, -1].sum(axis=1) - self.lowest[going], 0) / rise)
        downhill = np.where(target, grams[..., :-1, -1] / parameter_units(tables), 0)
        return _Trial(tables, grams, tau, -sign * downhill.sum(axis=(1, 2)) / (rise * tau))

    def _narrow(self, going: Ints, value: Floats, trial: _Trial, repeated: Flags) -> None:
        """Move the inner or the outer side of each bracket to the trial."""
        within = trial.tau < 1
        inner, outer = going[within], going[~within]
        self.last_stride[outer] = value[~within] - self.inside[outer]
        self.outside[outer] = value[~within]
        self.defined_outside[outer] = np.isfinite(trial.tau[~within])
        self.outside[going[within & repeated]] = np.inf
        self.tables[inner], self.grams[inner] = trial.tables[within], trial.grams[within]
        self.tau[inner], self.slope[inner] = trial.tau[within], trial.slope[within]
        self.inside[inner] = value[within]

    def step(self, going: Ints) -> tuple[Floats, Flags]:
        """Make one trial on each profile. Returns the ends, or NaN, and which are finished."""
        value, repeated = self._next_values(going)
        trial = self._refit(going, value)
        tau, within, bound = trial.tau, trial.tau < 1, self.bound[going]
        stride, gained = value - self.inside[going], tau - self.tau[going]
        distance = value - self.estimate[going]
        self._narrow(going, value, trial, repeated)
        newton = np.where(trial.slope > 0, value + (1 - tau) / trial.slope, np.inf)
        self.proposed[going] = np.where(within, np.minimum(newton, value + 3 * distance), newton)

        converged = (np.abs(tau - 1) < CLOSE) & (np.abs(newton - value) < 0.01 * distance)
        at_bound = within & (value >= bound)
        width, defined = self.outside[going] - self.inside[going], self.defined_outside[going]
        closed = (width < 1e-10 * distance) & (~defined | (width < 1e-7 * np.abs(value)))
        far = (distance > 1e3 * self.margin[going]) & (stride > distance / 2)
        levels_off = within & far & (gained < 1e-3 * (1 - tau)) & np.isinf(bound)
        end = np.where(converged, newton, np.where(at_bound | (closed & defined), value, np.nan))
        return self.sign[going] * np.minimum(end, bound), converged | at_bound | closed | levels_off


def _kept_in_sign(before: Floats, after: Floats) -> Floats:
    """Return `after`, but only shrink a parameter that would change the sign it had `before`."""
    flipped = np.sign(before) * np.sign(after) < 0
    return np.where(flipped, before / 8, np.where(np.isfinite(after), after, before))
