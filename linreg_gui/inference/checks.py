"""The assumption checks: which tests apply to a fit, and the test of each predictor's square."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core import passes, progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.notes import Note, Remark
from linreg_gui.design.formula import Predictor
from linreg_gui.design.prepare import prepare
from linreg_gui.inference import residual_tests
from linreg_gui.inference.comparison import compare
from linreg_gui.inference.residual_tests import Check, working
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.terms_problem import TermsProblem

MIN_RESIDUAL_DF = 3


class Square(NamedTuple):
    """The effect of adding a predictor's square to the model."""

    predictor: Predictor
    share: float  # of the squared Pearson residuals that it explains


def check_obstacle(inference: Inference) -> Note | None:
    """The reason why no assumption can be tested, if there is one."""
    problem = inference.problem
    robust = problem.family.dispersion is Dispersion.ROBUST
    if inference.no_tests or problem.outputs > 1 or robust or problem.options.penalties:
        kind = "A penalised fit" if problem.options.penalties else "This model"
        return Remark(f"{kind} has no tests of its assumptions, so use the residual plots.")
    if problem.fits_exactly:
        return Remark("The fit is exact, so there are no residuals to test.")
    if not problem.residual_df >= MIN_RESIDUAL_DF:
        return Remark("There are too few rows to test this model's assumptions.")
    return inference.obstacle


def _linear_predictors(problem: FittedModel) -> list[Predictor]:
    """The numeric predictors whose only main effect is their first power."""
    design = problem.design
    main = [term[0] for term in design.formula.terms_on(design.table) if len(term) == 1]
    variables = [each.variable for each in main]
    return [
        each
        for each in main
        if each.powers == (1,) and not each.expansion and variables.count(each.variable) == 1
    ]


@cache_last
@np.errstate(all="ignore")
def squares(problem: FittedModel) -> list[Square]:
    """Score-test each linear predictor's square, unless the model already spans that square."""
    if not isinstance(problem, TermsProblem) or not (predictors := _linear_predictors(problem)):
        return []
    design, fit = problem.design, working(problem)
    learnt = {variable: variable for variable in design.basis.variables}
    columns = [learnt.get(p.variable, p.variable).values(design.values) for p in predictors]
    centres = [x.mean() if problem.centred else 0.0 for x in columns]

    def part(rows: slice) -> Floats:
        z, roots = np.empty((len(columns), len(fit.h[rows]))), fit.roots[rows]
        for out, x, centre in zip(z, columns, centres, strict=True):
            np.subtract(x[rows], centre, out=out)
        z *= z
        z *= roots
        sums = np.vecdot(z, z), z @ fit.residuals[rows]
        z *= roots
        return np.column_stack((*sums, design.block(rows).gradient(z)[:, problem.kept]))

    sums = np.asarray(sum(passes.over_blocks(part, len(design), design.width + len(columns))))
    new = sums[:, 0] - ((sums[:, 2:] @ problem.information_root) ** 2).sum(axis=1)
    shares = sums[:, 1] ** 2 / new / (fit.residuals @ fit.residuals)
    places = np.flatnonzero((new > 1e-7 * sums[:, 0]) & np.isfinite(shares)).tolist()
    return [Square(predictors[place], min(float(shares[place]), 1 - 1e-15)) for place in places]


def curvature(inference: Inference, square: Square) -> Check | None:
    """Test the addition of a predictor's square, as any nested model is tested."""
    from scipy import special

    problem, covariance, predictor = inference.problem, inference.covariance, square.predictor
    if problem.family.gaussian and not covariance.label:  # the score gives the F test exactly
        df = problem.residual_df - 1
        statistic = df * square.share / (1 - square.share)
        return Check(
            "curvature", statistic, float(special.fdtrc(1, df, statistic)), 1, predictor.name
        )
    table, formula = problem.design.table, problem.design.formula
    terms = [
        (predictor.polynomial(2),) if t == (predictor,) else t for t in formula.terms_on(table)
    ]
    try:
        larger = problem.refit(prepare(table, formula.with_terms(table, terms)))
    except InputError:  # there are too many terms
        return None
    test = compare(Inference(replace(covariance, problem=larger)), inference).test
    return test and Check("curvature", test.statistic, test.p_value, test.df, predictor.name)


@cache_last
@np.errstate(all="ignore")
def assumption_checks(inference: Inference) -> list[Check]:
    """Run every test that applies. Only least squares has the three tests of its residuals."""
    if check_obstacle(inference):
        return []
    problem, found = inference.problem, list[Check | None]()
    if problem.family.gaussian:
        found += [
            residual_tests.breusch_pagan(problem),
            residual_tests.durbin_watson(problem),
            residual_tests.shapiro_wilk(problem),
        ]
    for index, square in enumerate(listed := squares(problem)):
        with progress.stage(index, len(listed)):
            found.append(curvature(inference, square))
    return [check for check in found if check and np.isfinite(check.statistic)]
