"""Every choice that decides a fit, declared once for the window, the command and Python."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

from linreg_gui.core.cache import FrozenMapping
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.design.formula import MAX_DEGREE, READY_WEIGHTS
from linreg_gui.design.roles import ROLES
from linreg_gui.models.catalogue import MODELS
from linreg_gui.models.curve.bounds import Limits
from linreg_gui.models.curve.gallery import CURVES, MAX_PEAKS
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.optim.catalogue import SEARCHES, SOLVERS
from linreg_gui.study.settings import kinds
from linreg_gui.study.settings.kinds import AUTO, Kind

MAX_STEPS = 10_000_000
MAX_FOLDS = 100
MAX_LAGS = 10_000

STANDARD_ERRORS = ("robust", "quasi", "cluster", "newey_west", "sigma")
"""The settings that each choose a kind of standard errors. Setting one clears the others."""

ESTIMATES = ("effects", "means", "slopes", "derive")
"""The settings that each ask for more estimates."""

Part = Literal["objective", "method", "start", "report"]
Group = Literal["columns", "rows", "model", "solver", "results", "effects"]


class Setting(NamedTuple):
    """All that a control, an option or a report needs to know about one field of `Settings`."""

    name: str
    default: Any
    kind: Kind
    part: Part
    group: Group
    label: str
    help: str
    when: Callable[[Settings], object] | None = None  # a further condition for it to apply
    rare: bool = False  # the window shows it only under More
    strict: bool = False  # where the model does not take it, it is refused rather than ignored
    symbol: str = ""


class _Labels(Mapping[str, str]):
    """A live view of the labels of a catalogue's entries."""

    def __init__(self, catalogue: Mapping[str, Any]) -> None:
        self._catalogue = catalogue

    def __getitem__(self, name: str) -> str:
        return str(self._catalogue[name].label)

    def __iter__(self) -> Iterator[str]:
        return iter(self._catalogue)

    def __len__(self) -> int:
        return len(self._catalogue)


def _setting(default: Any, kind: Kind, place: str, label: str, help: str, **more: Any) -> Any:
    """Declare a field of `Settings`. `place` is its part and group, as in “objective/model”."""
    part, group = place.split("/")
    declared = {"kind": kind, "part": part, "group": group, "label": label, "help": help}
    return field(default=default, metadata=declared | more)


def _entry_of(catalogue: Mapping[str, Any]) -> Kind:
    """The kind of a setting whose value is a key of this catalogue."""
    return kinds.one_of(_Labels(catalogue))


def _is_iterative(settings: Settings) -> bool:
    """Whether the solver is iterative, and so takes a line search."""
    return bool(SOLVERS[settings.solver].searches)


def _has_peaks(settings: Settings) -> bool:
    return bool(settings.curve and CURVES[settings.curve].peak)


def _penalised(settings: Settings) -> bool:
    return bool(settings.ridge or settings.lasso)


_LAGS = Kind(
    "number",
    lambda given: AUTO if given == AUTO else kinds.whole(0, MAX_LAGS).convert(given),
    f"a whole number of lags from 0 to {MAX_LAGS:,}, or {AUTO}",
    {AUTO: "From the number of rows"},
)
_NONE = FrozenMapping()


# fmt: off
@dataclass(frozen=True)
class Settings:
    """The settings of a fit. `None` means an automatic choice.

    A change in the *objective* part starts a new run, one in the *method* part steers the present
    run, and one in the *report* part changes only the statistics.
    """

    y: str | None = _setting(
        None, kinds.COLUMN, "objective/columns", "Target", "The response: the column to predict")
    x: tuple[str, ...] | None = _setting(
        None, kinds.COLUMNS, "objective/columns", "Predictors",
        "The columns that are used to predict the target")
    formula: str | None = _setting(
        None, kinds.TEXT, "objective/columns", "Formula",
        "The target and the terms, as in log(price) ~ area * region", strict=True)
    baseline: Mapping[str, str] = _setting(
        _NONE, kinds.LEVELS, "objective/columns", "Baseline",
        "The reference level that a category's other levels are compared with, as COLUMN=LEVEL")
    model: str = _setting(
        "linear", _entry_of(MODELS), "objective/model", "Model", "The kind of regression")
    curve: str | None = _setting(
        None, _entry_of(CURVES), "objective/columns", "Curve",
        "An equation from the gallery", strict=True)
    peaks: int = _setting(
        1, kinds.whole(1, MAX_PEAKS), "objective/model", "Peaks",
        "How many peaks stand on the baseline, in gaussian-peaks or lorentzian-peaks",
        when=_has_peaks, strict=True)
    fixed: Mapping[str, float] = _setting(
        _NONE, kinds.NAMED_NUMBERS, "objective/columns", "Held fixed",
        "Parameters that keep a given value, as in a=0", strict=True)
    bounds: Mapping[str, Limits] = _setting(
        _NONE, kinds.BOUNDS, "objective/columns", "Bounds",
        "Lower and upper limits on a curve's parameters, as in k=0:,b=0:1", strict=True)
    by: str | None = _setting(
        None, kinds.COLUMN, "objective/model", "Groups",
        "Fit a curve for each level of this column", strict=True)
    share: tuple[str, ...] = _setting(
        (), kinds.PARAMETERS, "objective/columns", "Shared",
        "Parameters that have one value for all groups, as in Vmax,Km", strict=True)
    positive: str | None = _setting(
        None, kinds.NAME, "objective/model", "Positive class",
        "The class whose probability is modelled", when=lambda settings: not settings.trials)
    trials: str | None = _setting(
        None, kinds.COLUMN, "objective/model", "Trials",
        "A column of trials: the target counts successes out of that many", strict=True, rare=True)
    exposure: str | None = _setting(
        None, kinds.COLUMN, "objective/model", "Exposure",
        "A column of time or size, to which the expected count is proportional", strict=True)
    degree: int = _setting(
        1, kinds.whole(1, MAX_DEGREE), "objective/model", "Degree",
        "The highest power of each numeric predictor: 1 is a line, 2 a parabola",
        when=lambda settings: not settings.formula, strict=True)
    intercept: bool = _setting(
        True, kinds.FLAG, "objective/model", "Intercept",
        "Fit a constant term, so that the line need not pass through zero",
        when=lambda settings: not settings.formula, strict=True, rare=True)
    weights: str | None = _setting(
        None, kinds.WEIGHTS, "objective/model", "Weights",
        "How much each row counts: a column, an expression such as 1/sigma^2, 1/x or 1/x^2 of the "
        "first predictor, 1/y or 1/y^2 of the target, or 1/s^2 of the replicates", rare=True)
    ridge: float | str = _setting(
        0.0, kinds.STRENGTH, "objective/model", "Ridge λ",
        "An L2 penalty on the squared coefficients, which shrinks them all towards zero",
        strict=True, rare=True, symbol="λ")
    lasso: float | str = _setting(
        0.0, kinds.STRENGTH, "objective/model", "Lasso λ",
        "An L1 penalty on the absolute coefficients, which sets some to exactly zero",
        strict=True, rare=True, symbol="λ₁")
    ridge_scale: str = _setting(
        "standardized", kinds.one_of({"standardized": "Standardised", "raw": "Raw units"}),
        "objective/model", "Penalty scale",
        "Penalise the standardised coefficients, or those in the data's units",
        when=_penalised, rare=True)
    coding: str = _setting(
        "invariant", kinds.one_of({"invariant": "No baseline", "treatment": "Against a baseline"}),
        "objective/model", "Category coding",
        "Penalise every level of a category alike, or leave out the baseline as R does",
        when=lambda settings: _penalised(settings) or settings.coding != "invariant", rare=True)
    kernel: str = _setting(
        "gaussian", _entry_of(KERNELS), "objective/model", "Kernel",
        "How a row's weight falls with its distance")
    bandwidth: float | None = _setting(
        None, kinds.WIDTH, "objective/model", "Bandwidth τ",
        "The width of the kernel: wider is smoother. By default, cross-validation chooses it",
        symbol="τ")
    query: tuple[float, ...] | None = _setting(
        None, kinds.NUMBERS, "objective/solver", "Query point",
        "The point whose local line the solver fits")
    where: str | None = _setting(
        None, kinds.TEXT, "objective/rows", "Where",
        "Fit only the rows that meet a condition, as in year >= 2010")
    exclude: tuple[int, ...] = _setting(
        (), kinds.ROWS, "objective/rows", "Excluded rows", "Numbers of rows to leave out")
    holdout: float | str | None = _setting(
        None, kinds.HOLDOUT, "objective/rows", "Hold out",
        "The test set: a random fraction of the rows, or those that meet a condition")
    standardize: bool = _setting(
        True, kinds.FLAG, "objective/solver", "Standardise",
        "Put every predictor on the same scale. This changes the path, but not the final fit")
    loss: str = _setting(
        "mean", kinds.one_of({"mean": "Mean over rows", "sum": "Sum over rows"}),
        "objective/solver", "Loss", "Divide the loss by the number of rows, or not", rare=True)
    solver: str = _setting(
        "exact", _entry_of(SOLVERS), "method/solver", "Solver",
        "Chooses the direction of each step")
    search: str | None = _setting(
        None, _entry_of(SEARCHES), "method/solver", "Line search",
        "Chooses the length of each step",
        when=lambda settings: len(SOLVERS[settings.solver].searches) > 1)
    alpha: float | None = _setting(
        None, kinds.POSITIVE, "method/solver", "Learning rate α",
        "The step size: too small is slow, and too large diverges. A line search starts from it",
        when=_is_iterative, symbol="α")
    decay: float | None = _setting(
        None, kinds.NOT_NEGATIVE, "method/solver", "Learning rate decay",
        "After t steps, the learning rate α is divided by 1 + decay × t", rare=True)
    batch_size: int = _setting(
        32, kinds.whole(1, 10**9), "method/solver", "Batch size",
        "The number of rows in each mini-batch", symbol="batch")
    seed: int = _setting(
        0, kinds.whole(0, 2**32 - 1), "method/solver", "Seed",
        "The random seed for batches, a random start, folds and held-out rows", rare=True)
    momentum: float = _setting(
        0.9, kinds.BELOW_ONE, "method/solver", "Momentum β",
        "The fraction of the previous step that is added to the next", symbol="β")
    memory: int = _setting(
        10, kinds.whole(1, 100), "method/solver", "Memory",
        "The number of past steps from which L-BFGS estimates the Hessian", rare=True)
    c1: float = _setting(
        1e-4, kinds.SHARE, "method/solver", "Armijo c₁",
        "The fraction of the predicted decrease in the loss that a step must achieve",
        rare=True, symbol="c₁")
    max_iter: int = _setting(
        10_000, kinds.whole(1, MAX_STEPS), "method/solver", "Step limit",
        "The most iterations to run",
        when=_is_iterative, rare=True)
    tol: float | None = _setting(
        None, kinds.NOT_NEGATIVE, "method/solver", "Tolerance",
        "Stop when a step changes the loss by less than this", when=_is_iterative, rare=True)
    start: str | tuple[float, ...] | Mapping[str, float] = _setting(
        "zeros", kinds.START, "start/solver", "Start at",
        "Where the run begins: zeros, ones, random, coefficients such as 1,0.5, or a=1,b=2",
        rare=True)
    robust: bool = _setting(
        False, kinds.FLAG, "report/results", "Robust (HC3)",
        "Standard errors (HC3) that allow for unequal variances (heteroscedasticity)",
        when=lambda settings: not _penalised(settings) or settings.sigma or settings.cluster)
    quasi: bool = _setting(
        False, kinds.FLAG, "report/results", "Quasi-Poisson",
        "Scale the errors by how much more the counts vary than the model implies",
        when=lambda settings: not _penalised(settings), strict=True)
    cluster: str | None = _setting(
        None, kinds.COLUMN, "objective/results", "Clustered",
        "Standard errors that allow for correlation within the groups of this column", strict=True)
    newey_west: int | str | None = _setting(
        None, _LAGS, "report/results", "Newey–West",
        "Standard errors that allow for autocorrelation over this many rows (lags), or auto",
        when=lambda settings: not _penalised(settings), strict=True)
    sigma: str | None = _setting(
        None, kinds.COLUMN, "objective/results", "Known σ",
        "The known standard deviation of each y: a column, or an expression such as 0.05*y",
        strict=True)
    level: float = _setting(
        0.95, kinds.SHARE, "report/results", "Confidence level",
        "The confidence level of intervals", when=lambda settings: not _penalised(settings))
    intervals: str = _setting(
        "profile", kinds.one_of({"profile": "Profile", "wald": "Wald"}), "report/results",
        "Intervals", "The intervals of a curve's parameters: by profile, which follows the loss, "
        "or Wald's, which are symmetric", rare=True)
    threshold: float = _setting(
        0.5, kinds.SHARE, "report/results", "Threshold",
        "The probability at or above which a row is classified as positive")
    new_weight: float | None = _setting(
        None, kinds.WIDTH, "report/results", "New row's weight",
        "The weight of a new observation or an unknown, which its interval depends on",
        when=lambda settings: settings.sigma or settings.weights not in (None, *READY_WEIGHTS))
    folds: int | None = _setting(
        None, kinds.whole(2, MAX_FOLDS), "report/results", "Folds",
        "The number of folds k for k-fold cross-validation")
    checks: bool = _setting(
        False, kinds.FLAG, "report/results", "Assumption checks",
        "Report tests of constant variance, independence, normality and linearity")
    against: str | None = _setting(
        None, kinds.TEXT, "report/results", "Test against",
        "The formula of a nested model to test this one against, on the same rows", strict=True)
    effects: bool = _setting(
        False, kinds.FLAG, "report/effects", "Average effects",
        "Each predictor's effect on the predicted y or probability, averaged over the rows")
    means: tuple[str, ...] = _setting(
        (), kinds.column_names(1, 2, "a category, and perhaps another to group by"),
        "report/effects", "Marginal means",
        "A category's marginal means and their differences; with a second, within its levels")
    slopes: tuple[str, ...] = _setting(
        (), kinds.column_names(2, 2, "a numeric predictor and a category"),
        "report/effects", "Slopes by group",
        "A number and a category: the number's slope at each level, and their differences")
    derive: Mapping[str, str] = _setting(
        _NONE, kinds.DEFINITIONS, "report/effects", "Derived quantities",
        "A function of the coefficients, with its error and interval, as in half=log(2)/k")
    # fmt: on

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            given = getattr(self, name)
            value = setting.default if given is None else setting.kind.checked(name, given)
            object.__setattr__(self, name, value)

    def changed(self, changes: Mapping[str, Any]) -> Settings:
        """Return a copy with these changes. An unknown name or a bad value is an `InputError`."""
        if unknown := [name for name in changes if name not in SETTINGS]:
            known = ", ".join(SETTINGS)
            raise InputError(f"There is no setting “{unknown[0]}”. There are {known}.")
        new = replace(self, **changes)
        if new.sigma and new.weights:
            raise InputError(
                "A known σ (sigma) sets the weights to 1/σ², so it cannot go with other weights.",
                [
                    Fix("Use the known σ", {"sigma": new.sigma, "weights": None}),
                    Fix("Use the weights", {"sigma": None, "weights": new.weights}),
                ],
            )
        chosen = [name for name in new.standard_errors if name in changes]
        if len(chosen) > 1 and chosen != ["robust", "quasi"]:  # HC3 includes any dispersion
            raise InputError(
                f"“{chosen[0]}” and “{chosen[1]}” are different kinds of standard errors. "
                "Choose one of them."
            )
        cleared = {name: None for name in new.standard_errors if chosen and name not in chosen}
        return replace(new, **cleared) if cleared else new  # type: ignore[arg-type]

    @property
    def standard_errors(self) -> list[str]:
        """The names of the settings in `STANDARD_ERRORS` that are in use."""
        return [name for name in STANDARD_ERRORS if getattr(self, name) != SETTINGS[name].default]

    def part(self, part: Part) -> dict[str, Any]:
        """The settings of one part. The seed and folds join the objective if they affect it."""
        names = [name for name, setting in SETTINGS.items() if setting.part == part]
        if part == "objective" and {self.ridge, self.lasso} & kinds.STRENGTH.choices.keys():
            names += ["seed", "folds"]
        elif part == "objective" and isinstance(self.holdout, float):
            names.append("seed")
        return {name: getattr(self, name) for name in names}

    def suits_model(self, name: str) -> bool:
        """Whether the model takes this setting. One that no model lists is for them all."""
        if name in MODELS[self.model].settings:
            return True
        return not any(name in model.settings for model in MODELS.values())

    def applies(self, name: str) -> bool:
        """Whether the setting has any effect, given the other settings."""
        if name == "seed" and (self.start == "random" or self.folds):
            return True
        if name in self.part("objective") and SETTINGS[name].part != "objective":
            return True
        options = [each.options for each in SOLVERS.values()]
        if any(name in each for each in options + [each.options for each in SEARCHES.values()]):
            return name in self.solver_options
        when = SETTINGS[name].when
        return self.suits_model(name) and (when is None or bool(when(self)))

    @property
    def roles(self) -> Mapping[str, str]:
        """The column or expression of each column role that is in use."""
        return FrozenMapping({name: text for name in ROLES if (text := getattr(self, name))})

    @property
    def solver_options(self) -> tuple[str, ...]:
        """The settings besides α that the solver and its search read."""
        solver = SOLVERS[self.solver]
        if not solver.searches:
            return solver.options
        return (*solver.options, *SEARCHES[self.search or solver.searches[0]].options)

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain lists, dictionaries and scalars."""
        return {name: _plain(getattr(self, name)) for name in SETTINGS}


def _plain(value: Any) -> Any:
    """Convert tuples and mappings to lists and dictionaries, for JSON."""
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return value




SETTINGS = {
    entry.name: Setting(entry.name, entry.default, **entry.metadata) for entry in fields(Settings)
}
