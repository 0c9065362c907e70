"""The keywords of `fit` and `explore`, for editors and type checkers.

They are declared in `study.settings`, `preparation.catalogue` and `data.options`, which load numpy.
A test keeps this list in step with those.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, TypedDict, TypeVar

Function = TypeVar("Function", bound=Callable[..., object])


class Keywords(TypedDict, total=False):
    # The model
    y: str | None
    x: str | Sequence[str] | None
    formula: str | None
    baseline: Mapping[str, str]
    model: str
    curve: str | None
    peaks: int
    fixed: Mapping[str, float]
    bounds: Mapping[str, tuple[float | None, float | None]]
    by: str | None
    share: str | Sequence[str]
    positive: str | int | None
    trials: str | None
    exposure: str | None
    degree: int
    intercept: bool
    weights: str | None
    ridge: float | Literal["auto", "1se"]
    lasso: float | Literal["auto", "1se"]
    ridge_scale: Literal["standardized", "raw"]
    coding: Literal["invariant", "treatment"]
    kernel: str
    bandwidth: float | None
    query: float | Sequence[float] | None

    # The rows
    where: str | None
    exclude: Iterable[int]
    holdout: float | str | None

    # The solver
    standardize: bool
    loss: Literal["mean", "sum"]
    solver: str
    search: str | None
    alpha: float | None
    decay: float | None
    batch_size: int
    seed: int
    momentum: float
    memory: int
    c1: float
    max_iter: int
    tol: float | None
    start: str | Sequence[float] | Mapping[str, float]

    # The results
    robust: bool
    quasi: bool
    cluster: str | None
    newey_west: int | Literal["auto"] | None
    sigma: str | None
    level: float
    intervals: Literal["profile", "wald"]
    threshold: float
    new_weight: float | None
    folds: int | None
    checks: bool
    against: str | None
    effects: bool
    means: str | Sequence[str] | None
    slopes: Sequence[str] | None
    derive: Mapping[str, str]

    # Preparation
    columns: Mapping[str, str]
    stack: Mapping[str, Sequence[str]] | Sequence[str]
    stack_names: tuple[str, str]
    rename_levels: Mapping[str, Mapping[str, str]]
    order_levels: Mapping[str, Sequence[str]]
    missing_as_level: bool | str | Sequence[str]
    fill_median: bool | str | Sequence[str]
    replace_data: object
    use_columns: Mapping[str, str]

    # Reading
    delimiter: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    header: int | None
    skip: int | None
    sheet: str | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    times: Literal["h:mm", "m:ss"] | None
    spellings: Literal["merge", "keep"] | None
    missing: str | float | Sequence[str | float]
    types: Mapping[str, Literal["number", "date", "duration", "text"]]


def listing_keywords(function: Function) -> Function:
    """Spell out a function's `**options` in its signature, which notebooks and `help` go by."""
    signature = inspect.signature(function)
    *named, _ = signature.parameters.values()
    named += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=..., annotation=kind)
        for name, kind in Keywords.__annotations__.items()
    ]
    function.__signature__ = signature.replace(parameters=named)  # type: ignore[attr-defined]
    return function
