"""From a table and settings to the problem that the solvers work on."""

from collections.abc import Iterable
from dataclasses import replace

from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import count
from linreg_gui.data.defaults import default_predictors, default_target, most_correlated
from linreg_gui.data.table import Table, closest
from linreg_gui.design.matrix import Design, Formula
from linreg_gui.design.prepare import prepare
from linreg_gui.design.target import as_numbers
from linreg_gui.linalg.factor import Factor
from linreg_gui.models.least_squares import LeastSquaresProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.local.smoother import Smoother
from linreg_gui.models.logistic import LogisticProblem
from linreg_gui.models.losses.logistic import Logistic
from linreg_gui.models.problem import ObjectiveOptions, Problem
from linreg_gui.study.settings import Settings

ADD_RIDGE = Fix("Add a ridge penalty", {"ridge": 1.0})
PLAIN_LOCAL = {"degree": 1, "intercept": True, "ridge": 0.0}


def with_columns(table: Table, settings: Settings, *, just_one: bool = False) -> Settings:
    """Fill in the target and the predictors: all of them, or just the most correlated."""
    y, weights = (name and closest(name, table.by_name) for name in (settings.y, settings.weights))
    x = settings.x and tuple(closest(name, table.by_name) for name in settings.x)
    taken = (weights,) if weights else ()
    if y is None:
        y = default_target(table, (*taken, *(x or ())), classes=settings.model == "logistic")
    if x is None:
        x = default_predictors(table, (y, *taken))
        if just_one:
            x = (most_correlated(table, y, x),)
    return replace(settings, y=y, x=x, weights=weights)


def build_problem(table: Table, settings: Settings, known: Iterable[Problem] = ()) -> Problem:
    """Passes over the rows are reused from any `known` problem on the same rows and terms."""
    assert settings.y is not None and settings.x is not None
    logistic = settings.model == "logistic"
    formula = Formula(
        settings.y,
        settings.x,
        settings.degree,
        settings.intercept,
        settings.weights,
        Logistic.encode if logistic else as_numbers,
        settings.positive if logistic else None,
        settings.exclude,
    )
    options = ObjectiveOptions(
        float(settings.ridge), settings.ridge_scale, settings.standardize, settings.loss
    )
    twins = [
        each for each in known if each.design.table is table and each.design.formula == formula
    ]
    if settings.model == "local":
        _check_local(table, settings)
    design = twins[0].design if twins else prepare(table, formula)
    _check_rows(design, settings)
    if settings.model == "local":
        smoothers = [twin.smoother for twin in twins if isinstance(twin, LocalProblem)]
        smoother = smoothers[0] if smoothers else Smoother(design)
        return LocalProblem(smoother, options, settings.kernel, settings.bandwidth, settings.query)
    factors = [twin.factor for twin in twins if twin.factor.design is design]
    factor = factors[0] if factors else Factor(design)
    return LogisticProblem(factor, options) if logistic else LeastSquaresProblem(factor, options)


def _check_rows(design: Design, settings: Settings) -> None:
    if len(design) < len(design.basis) and not settings.ridge:
        problem = (
            f"Too few rows: {count(len(design), 'row')} cannot determine "
            f"{len(design.basis):,} coefficients."
        )
        raise InputError(
            " ".join([problem, *design.notes]), [ADD_RIDGE] * (settings.model != "local")
        )


def _check_local(table: Table, settings: Settings) -> None:
    x = settings.x or ()
    if any(getattr(settings, name) != value for name, value in PLAIN_LOCAL.items()):
        raise InputError(
            "A local model fits a straight line with an intercept and no penalty at each point.",
            [Fix("Fit plain local lines", PLAIN_LOCAL)],
        )
    if text := [name for name in x if table[name].kind == "text"]:
        raise InputError(f"A local model needs distances, and “{text[0]}” holds text.")
    if settings.query is not None and len(settings.query) != len(x):
        raise InputError(f"The query needs {count(len(x), 'number')}, one for each predictor.")
