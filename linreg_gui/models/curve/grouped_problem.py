"""A curve for each level of a category, with a pooled residual variance."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Self

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.design.expression import source
from linreg_gui.design.matrix import Design
from linreg_gui.models.coordinates import MAX_DENSE, scaling
from linreg_gui.models.curve import starts
from linreg_gui.models.curve.bounds import Bounds
from linreg_gui.models.curve.descent import Minimum
from linreg_gui.models.curve.fits import CurveFits, reaches, slider_ranges
from linreg_gui.models.curve.group_fits import GroupFit
from linreg_gui.models.curve.groups import Groups
from linreg_gui.models.curve.identifiability import Identified
from linreg_gui.models.curve.objective import GroupedObjective
from linreg_gui.models.curve.problem import Constraints, CurveProblem
from linreg_gui.models.curve.profile import Optimum
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.models.curve.search import REFINED_ROWS
from linreg_gui.models.families.family import Family
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.predictor import Values
from linreg_gui.models.solver_problem import Start
from linreg_gui.models.statistic import CrossValidation
from linreg_gui.optim.damped_solve import column_lengths
from linreg_gui.optim.suggest import Curvature

MAX_GROUPED_COEFFICIENTS = 8000

GROUPED_SOURCE = """# For each group: {names}
PARAMETERS = {{
{lines}}}


def _model(x):
    rows = [PARAMETERS.get(group, [np.nan] * {count}) for group in x[{column!r}].tolist()]
    own = dict(zip({names!r}, np.reshape(rows, (-1, {count})).T))
    with np.errstate(all="ignore"):
        return {code}
"""


def groups_of(design: Design) -> Groups:
    """The levels of the design's `by` column."""
    category = design.categories[column := design.formula.roles["by"]]
    return Groups(column, category.values, tuple(category.labels))


def grouped_problem(
    fits: CurveFits,
    options: ObjectiveOptions,
    family: Family,
    constraints: Constraints,
    start: Start,
) -> GroupedCurveProblem:
    """Build the problem. Starts that find no better fit all get the same object."""
    problem = _searched_problem(fits, options, family, constraints)
    if isinstance(start, str):
        return problem
    fit = _lower_fit(problem, start)
    return GroupedCurveProblem(fits, options, family, constraints, fit) if fit else problem


def _unfitted(fits: CurveFits, design: Design, constraints: Constraints) -> GroupFit:
    """Set up a `GroupFit` with no parameters yet. Refuses too many coefficients."""
    equation, groups = fits.equation_holding(constraints.fixed), groups_of(design)
    shared = np.isin(equation.parameters, constraints.share)
    if len(groups.labels) * (~shared).sum() > MAX_GROUPED_COEFFICIENTS:
        raise InputError(
            f"A curve for each of the {len(groups.labels):,} levels of “{groups.column}” needs "
            f"more than {MAX_GROUPED_COEFFICIENTS:,} parameters, which is the limit."
        )
    bounds = Bounds.of(equation.parameters, constraints.bounds)
    return GroupFit.of(design, equation, groups, shared, bounds)


@cache_last
def _searched_problem(
    fits: CurveFits, options: ObjectiveOptions, family: Family, constraints: Constraints
) -> GroupedCurveProblem:
    fit = _searched_fit(fits, constraints)
    return GroupedCurveProblem(fits, options, family, constraints, fit)


@cache_last
def _searched_fit(fits: CurveFits, constraints: Constraints) -> GroupFit:
    return _unfitted(fits, fits.design, constraints).searched()


@cache_last
def _lower_fit(problem: GroupedCurveProblem, start: Start) -> GroupFit | None:
    """A new fit, if the start gives a clearly lower loss or fits a group that had failed."""
    fit, given = problem.fit, problem.given_table(start)
    squares = fit.search.squares(fit.search.refined(given[problem.fitted], fit.shared))
    if not fit.failures and not squares.sum() < problem.best_deviance - problem.resolution:
        return None
    blank = _unfitted(problem.fits, problem.prepared, problem.constraints)
    other = blank.searched(given[np.isin(problem.groups.values, blank.groups.values)])
    same = other.groups.labels == fit.groups.labels
    return (
        None
        if same and other.minimum.squares >= problem.best_deviance - problem.resolution
        else other
    )


class GroupedCurveProblem(CurveProblem):
    """A curve for each group. Coefficients are named `Km[treated]`, or `Km` if shared or held.

    A group that cannot be fitted has no estimates, and its rows are not in `design`.
    """

    objective_type = GroupedObjective
    max_surface_rows = REFINED_ROWS  # a smaller sample would leave too few rows of each group

    def __init__(
        self,
        fits: CurveFits,
        options: ObjectiveOptions,
        family: Family,
        constraints: Constraints,
        fit: GroupFit,
    ) -> None:
        self.fit, self.groups = fit, groups_of(fits.design)
        self.fitted = np.isin(self.groups.values, fit.groups.values)  # (groups,)
        parameters = fits.curve.parameters
        self.common = np.isin(parameters, [*constraints.share, *constraints.fixed])
        self._names, self.places = self.groups.expand(parameters, self.common)
        self._equation = fit.residuals.equation
        super().__init__(
            fits, options, family, constraints,
            residuals=fit.residuals, best=fit.minimum, found=None, design=fit.design,
        )  # fmt: skip
        self.notes = (*fit.failures, *self.notes)

    def _identify(self) -> Identified:
        return self.fit.identified

    def _reaches(self, minimum: Minimum) -> Floats:
        fit = self.fit
        lengths = column_lengths(fit.blocks[:, :, :-1])
        lengths = self._equation.flattened(np.where(fit.shared, column_lengths(lengths), lengths))
        return reaches(self._residuals, minimum, lengths)

    def _undetermined(self, places: Ints) -> tuple[tuple[str, ...], tuple[str, float]]:
        table, base = self.fit.table, self._equation.base
        columns = np.flatnonzero(np.isin(self._equation.places, places).any(axis=0)).tolist()
        column = ([each for each in columns if each in base.nonlinear] or columns)[-1]
        value = float(f"{np.median(table[:, column]):.2g}")
        if len(self._identified.unbounded):
            first = self._best._replace(parameters=table[0])
            value = starts.moderate_value(self.fit.search.residuals, first, column)
        bounds = self.fit.search.bounds
        value = float(np.clip(value, bounds.low[column], bounds.high[column]))
        return tuple(base.parameters[each] for each in columns), (base.parameters[column], value)

    # Coefficients

    @property
    def prepared(self) -> Design:
        return self.fits.design

    @property
    def coefficient_names(self) -> list[str]:
        return self._names

    @cached_property
    def coefficient_parameters(self) -> list[str]:
        columns = np.empty(len(self._names), dtype=np.intp)
        columns[self.places] = np.arange(len(self.common))
        return [self.parameters[column] for column in columns]

    @property
    def coefficient_labels(self) -> list[dict[str, str | None]]:
        groups = np.full(len(self._names), None)
        groups[self.places[:, ~self.common]] = np.array(self.groups.labels, dtype=object)[:, None]
        return [
            {"term": name, "parameter": parameter, "group": group}
            for name, parameter, group in zip(
                self._names, self.coefficient_parameters, groups, strict=True
            )
        ]

    def by_group(self, coefficients: Floats) -> Floats:
        return coefficients[self.places]

    @cached_property
    def _unfitted_places(self) -> Ints:
        """The indices of the coefficients of the groups that have no fit."""
        return self.places[~self.fitted][:, ~self.common].ravel()

    def _as_raw(self, scaled: Floats) -> Floats:
        raw = scaled.copy()
        raw[self._unfitted_places] = np.nan
        return raw

    @property
    def scaled_to_raw(self) -> Floats:
        return scaling(np.ones(self.size))

    @cached_property
    def parameter_ranges(self) -> dict[str, tuple[float, float]]:
        """The sliders' ranges. A held parameter's is from one curve through all the rows."""
        reach = self._reaches(self._best) / len(self.fit.table) ** 0.5
        held = self.fits.ranges if self.fixed else {}
        return held | slider_ranges(self._equation, self._best.parameters, reach)

    def source(self, scaled: Floats) -> str:
        names, column = self.parameters, self.groups.column
        is_text = self.design.table[column].kind == "text"
        keys = self.fit.groups.labels if is_text else self.fit.groups.values.tolist()
        rows = zip(keys, scaled[self.places[self.fitted]].tolist(), strict=True)
        code = source(
            self.fits.curve.expression, lambda name: f"{'own' if name in names else 'x'}[{name!r}]"
        )
        return GROUPED_SOURCE.format(
            lines="".join(f"    {key!r}: {values!r},\n" for key, values in rows),
            names=names,
            count=len(names),
            column=column,
            code=code,
        )

    # Starts

    def given_table(self, start: Start) -> Floats:
        """A start as (all groups, free parameters). `Km` stands for every group's `Km[…]`."""
        names = self._names
        if not isinstance(start, Mapping):
            listed = names if len(start) == len(names) else self.parameters
            if len(start) != len(listed):
                known = ", ".join(listed)
                raise InputError(f"The start needs {len(listed)} numbers, for {known}.")
            start = dict(zip(listed, map(float, start), strict=True))
        if unknown := sorted(start.keys() - {*names, *self.parameters}):
            known = listing(names, len(names))
            raise InputError(f"The curves have no parameter “{unknown[0]}”. They have {known}.")
        table = self.best_raw[self.places]
        table = np.where(np.isnan(table), np.nanmedian(table, axis=0), table)
        for (group, column), place in np.ndenumerate(self.places):
            for name in (self.parameters[column], names[place]):
                table[group, column] = start.get(name, table[group, column])
        return table[:, ~np.isin(self.parameters, list(self.fixed))]

    def _given_start(self, start: Start) -> Floats:
        return self._equation.flattened(self.given_table(start)[self.fitted])

    @cached_property
    def _automatic_start(self) -> Floats:
        """The best fit, moved by a part of each parameter's size as far as the domain allows."""
        table, search = self.fit.table, self.fit.search
        base, bounds = self._equation.base, search.bounds
        factors = np.where(np.isin(np.arange(len(base)), base.linear), -1.0, 1.0)
        reach = self._reaches(self._best)[self._equation.places] / len(table) ** 0.5
        offsets = factors * np.sign(table) * np.minimum(np.abs(table), reach)
        level = search.squares(table) * (1 + 1e-4) + search.batch.rounding
        for share in (0.5, 0.2, 0.05):
            start = bounds.clip(table + share * offsets)
            if (search.squares(search.refined(start, self.fit.shared, 30)) <= level).all():
                break
        return self._equation.flattened(
            np.where(np.isfinite(search.squares(start).sum()), start, table)
        )

    def _random_start(self, seed: int) -> Floats | None:
        drawn = starts.random_start(self.fit.search.residuals, seed)
        table = None if drawn is None else np.broadcast_to(drawn, self.fit.table.shape)
        return None if table is None else self._equation.flattened(table)

    def _start_is_worse(self, parameters: Floats) -> bool:
        search = self.fit.search
        reached = search.squares(search.refined(parameters[self._equation.places], self.fit.shared))
        return not reached.sum() <= self.best_deviance + self.resolution

    @property
    def resolution(self) -> float:
        """The least change in the sum of squares that makes another minimum a different one."""
        return float(self._residuals.margin(self.best_deviance, 1e-6))

    @cached_property
    @np.errstate(all="ignore")
    def curvature(self) -> Curvature:
        """The curvature. With many groups, it comes from each group's own Gauss–Newton block."""
        if self.size <= MAX_DENSE:
            return super().curvature
        scales = self._scales[self._equation.places][:, None] / self.divisor**0.5
        counts = np.where(self.fit.shared, len(scales) ** 0.5, 1)
        points = self._best.parameters, self._automatic_start
        blocks = np.array([self.fit.residuals.blocks(each)[:, :-1, :-1] for each in points])
        values = np.linalg.svd(np.nan_to_num(blocks * scales * counts), compute_uv=False)
        values = np.clip(values, 1e-150, 1e150) ** 2
        return Curvature(
            steepest=float(values.max()),
            lowest=float(values[0].min()),
            highest=float(values[0].max()),
            trace=float(values[0].sum()),
            baseline=self.objective.baseline,
        )

    def _rows_moved_by(self, directions: Floats) -> Residuals:
        moved = np.abs(directions).sum(axis=0)[self._equation.places].sum(axis=1) > 0
        return self._residuals.part(np.flatnonzero(moved[self.fit.search.groups]))

    # Predictions and statistics

    def estimable(self, values: Values) -> Flags:
        return self.fit.groups.known(values)

    def predictor(self, scaled: Floats, values: Values) -> Floats:
        return np.where(self.estimable(values), super().predictor(scaled, values), np.nan)

    @cached_property
    def _unit_leverages(self) -> Floats:
        equation, fit, inverse = self._equation, self.fit, self.fit.inverse

        def part(rows: slice) -> Floats:
            values = self.design.part(rows)
            slopes = equation.stacked(equation.first_order, values, self._best.parameters)[:-1].T
            own, groups = slopes[:, ~fit.shared], fit.search.groups[rows]
            apart = np.vecmat(own, inverse.own[groups])
            common = (
                np.vecmat(own, inverse.coupling[groups]) + slopes[:, fit.shared] @ inverse.shared
            )
            return np.vecdot(apart, apart) + np.vecdot(common, common)

        return self.design.per_row(part)

    @property
    def optimum(self) -> Optimum:
        return Optimum(
            self.fit.search.batch, self.fit.table, self.fit.shared, self._equation.places
        )

    @property
    def separate(self) -> dict[str, Ints]:
        """The places of each separate parameter's values among the kept coefficients."""
        names, places = self._equation.base.parameters, self._equation.places
        columns = np.flatnonzero(~self.fit.shared) if len(places) > 1 else ()
        return {names[column]: places[:, column] for column in columns}

    def deviance_sharing(self, name: str) -> float:
        """The sum of squares of the best fit in which this parameter is shared too."""
        fit = self.fit
        shared = fit.shared | (np.array(self._equation.base.parameters) == name)
        return float(fit.search.squares(fit.search.sharing(shared, fit.table)).sum())

    def own_cross_validation(self) -> CrossValidation | None:
        squares = self.fit.deleted_squares()
        if squares is None or not np.isfinite(squares):
            return None
        return CrossValidation((squares / self.design.all_weights.sum()) ** 0.5, "leave-one-out")

    def refit(self, design: Design, options: ObjectiveOptions | None = None) -> Self:
        blank = _unfitted(self.fits, design, self.constraints)
        near = self.fit.table[self.fit.groups.of_rows({self.groups.column: blank.groups.values})]
        fit = blank.searched(near) if self._has_other_target(design) else blank.refined(near)
        return type(self)(self.fits, options or self.options, self.family, self.constraints, fit)
