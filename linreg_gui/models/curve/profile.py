"""Profile intervals: how far each parameter can move while the others are refitted.

All the ends are followed together, by Newton's method on τ, the square root of the rise in the
sum of squares as a fraction of the rise that is allowed (Bates and Watts, 1988, chapter 6).
"""

from __future__ import annotations

from copy import copy
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.design.expression import Program
from linreg_gui.models.curve.batch import Batch
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.optim.batched_marquardt import eliminated, solve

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

    def select(self, which: Ints) -> _Ends:
        return _Ends._make(np.asarray(each)[which] for each in self)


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
        found[sides, coefficients] = _follow(batch, ends(left, alone=True), unshared)[0]
        return found
    own = np.flatnonzero(~shared[column[coefficients]])
    if len(table) > MAX_REFITTED_GROUPS and len(own):
        quick = ends(own, alone=True)
        values, reached = _follow(_WithOtherGroups.of(optimum), quick, unshared)
        # Ends at which the shared parameters moved far are the ones that the quadratic may miss.
        moves = (reached - quick.tables)[:, 0, shared] / margins[places[0, shared]]
        doubtful = np.argsort(-np.nan_to_num(np.abs(moves)).max(axis=1))
        found[sides[own], coefficients[own]] = values
        left, size = np.setdiff1d(left, own), CHECKED_ENDS
        while len(doubtful):
            some, doubtful, size = doubtful[:size], doubtful[size:], 2 * size
            exact = _follow(batch, ends(own[some], alone=False), shared)[0]
            found[sides[own[some]], coefficients[own[some]]] = exact
            estimates = quick.tables[some][quick.target[some]]
            if np.allclose(values[some] - estimates, exact - estimates, 1e-3, 0, equal_nan=True):
                break
    if len(left):
        found[sides[left], coefficients[left]] = _follow(batch, ends(left, alone=False), shared)[0]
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

    _rest: Floats  # (groups, p + 1, p + 1): their Gram matrix, with their own parameters refitted
    _centre: Floats

    @classmethod
    def of(cls, optimum: Optimum) -> _WithOtherGroups:
        batch, table, shared, _ = optimum
        grams = batch.grams(batch.equation.first_order, table, np.arange(len(table)))
        reduced = eliminated(grams, ~shared & ~batch.bounds.reached(table))
        reduced *= np.outer(common := np.append(shared, True), common)
        made = copy(batch)
        made.__class__ = cls
        assert isinstance(made, cls)
        made._rest, made._centre = reduced.sum(axis=0) - reduced, table[0] * shared
        return made

    def grams(self, program: Program, sets: Floats, groups: Ints) -> Floats:
        shift = np.tile(np.eye(sets.shape[1] + 1), (len(sets), 1, 1))
        shift[:, :-1, -1] = self._centre - sets
        rest = shift.mT @ self._rest[groups] @ shift
        if program is not self.equation.first_order:
            kept = [*self.equation.linear, -1]
            rest = rest[:, kept][:, :, kept]
        return super().grams(program, sets, groups) + np.nan_to_num(rest)


def _follow(batch: Batch, ends: _Ends, shared: Flags) -> tuple[Floats, Floats]:
    """Follow each profile outwards. Returns the ends, and the last tables that were inside."""
    count, sign = len(ends.rise), np.sign(ends.margin)
    column = ends.target.any(axis=1).argmax(axis=1)
    estimate = ends.tables[np.arange(count), ends.target.any(axis=2).argmax(axis=1), column]
    bound = np.where(sign > 0, batch.bounds.high[column], batch.bounds.low[column])
    nonlinear = np.isin(column, batch.equation.nonlinear)
    free = ~batch.bounds.reached(ends.tables) & ~ends.target

    # Values are multiplied by `sign`, so that every profile is followed upwards.
    tables, inside, tau_inside = ends.tables.copy(), sign * estimate, np.zeros(count)
    distinct, first, copies = np.unique(ends.groups, return_index=True, return_inverse=True)
    sets = tables.reshape(-1, tables.shape[2])[first]
    grams = batch.grams(batch.equation.first_order, sets, distinct)[
        copies.reshape(ends.groups.shape)
    ]
    lowest = grams[..., -1, -1].sum(axis=1)
    gain = float(np.clip(1e-9 * (ends.rise / lowest).min(), 1e-15, 1e-9))
    slope_inside = 1 / np.abs(ends.margin)
    outside, is_defined = np.full(count, np.inf), np.zeros(count, dtype=bool)
    tried_from = np.zeros(count)  # how far from `inside` the trial at `outside` was
    proposed, found, going = inside + np.abs(ends.margin), np.full(count, np.nan), np.arange(count)

    for _ in range(MAX_TRIALS):
        progress.report(1 - len(going) / count)
        a, b, some = inside[going], outside[going], ends.select(going)
        value = np.minimum(proposed[going], (sign * bound)[going])
        # A rate or a width often has a pole at 0, so it gets there by steps.
        steep = slope_inside[going] * -a > 0.01 * (1 - tau_inside[going])
        value = np.where(nonlinear[going] & (a < 0) & steep, np.minimum(value, a / 8), value)
        # A trial from far away may have missed the valley, so it is repeated from nearer.
        again = (value >= b) & (b - a < tried_from[going] / 16)
        value = np.where(again, b, np.where((a < value) & (value < b), value, (a + b) / 2))

        moves = (sign[going] * (value - a))[:, None, None]
        coupling = np.einsum("egij,egj->egi", grams[going, :, :-1, :-1], some.target * 1.0)
        trace = -solve(grams[going], free[going] & ~shared, coupling[..., None])[..., 0]
        starts = _kept_in_sign(tables[going], tables[going] + trace * moves)
        starts = np.where(some.target, (sign[going] * value)[:, None, None], starts)
        reached, there = batch.descend_tables(
            starts, some.groups, free[going], shared=shared, steps=STEPS, gain=gain
        )
        tau = np.sqrt(np.maximum(there[..., -1, -1].sum(axis=1) - lowest[going], 0) / some.rise)
        downhill = (there[..., :-1, -1] * some.target).sum(axis=(1, 2))
        slope = -sign[going] * downhill / (some.rise * tau)
        newton = np.where(slope > 0, value + (1 - tau) / slope, np.inf)

        within, distance = tau < 1, value - (sign * estimate)[going]
        gained = tau - tau_inside[going]
        moved, passed = going[within], going[~within]
        tables[moved], grams[moved] = reached[within], there[within]
        inside[moved], tau_inside[moved], slope_inside[moved] = (
            value[within],
            tau[within],
            slope[within],
        )
        outside[going[within & again]] = np.inf
        outside[passed], is_defined[passed] = value[~within], np.isfinite(tau[~within])
        tried_from[passed] = (value - a)[~within]
        proposed[going] = np.where(within, np.minimum(newton, value + 3 * distance), newton)

        crossed = (np.abs(tau - 1) < CLOSE) & (np.abs(newton - value) < 0.01 * distance)
        at_bound = within & (value >= (sign * bound)[going])
        closed = outside[going] - inside[going] < 1e-10 * distance
        closed &= ~is_defined[going] | (outside[going] - inside[going] < 1e-7 * np.abs(value))
        far = (distance > 1e3 * np.abs(some.margin)) & (value - a > distance / 2)
        level = within & far & (gained < 1e-3 * (1 - tau)) & np.isinf((sign * bound)[going])
        end = np.where(
            crossed, newton, np.where(at_bound | (closed & is_defined[going]), value, np.nan)
        )
        found[going] = sign[going] * np.minimum(end, (sign * bound)[going])
        if not len(going := going[~(crossed | at_bound | closed | level)]):
            break
    return found, tables


def _kept_in_sign(before: Floats, after: Floats) -> Floats:
    """Return `after`, but only shrink a parameter that would change the sign it had `before`."""
    return np.where(before * after < 0, before / 8, np.where(np.isfinite(after), after, before))
