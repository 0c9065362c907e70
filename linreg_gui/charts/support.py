"""Which layouts, view options, diagnostic plots and other parts each kind of model supports."""

from typing import Literal, NamedTuple

from linreg_gui.charts.targets import (
    BinaryTarget,
    ClassTarget,
    NumberTarget,
    ProportionTarget,
    target_style,
)
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem

OPTIONS = frozenset(
    {"colour", "bands", "residuals", "noise", "handles", "log_x", "log_y", "error_bars"}
)
"""The fields of a `View` that add to the fit chart or change its axes."""


Part = Literal["movable rows", "held-out loss", "parameter box", "proportions", "confusion matrix"]
_COMMON: frozenset[Part] = frozenset({"held-out loss", "parameter box"})


class Support(NamedTuple):
    layouts: frozenset[str]  # of the fit chart; the predictors may rule out more
    options: frozenset[str]  # of the fit chart; the layout and the data may rule out more
    diagnostics: tuple[str, ...]  # the residual plots, of which the first is the default
    overview: tuple[str, ...]  # the plots of R's `plot.lm`, or those that take their place
    parts: frozenset[Part]
    parameter_title: str = "coefficient of {}"


_NUMBER = Support(
    frozenset({"curve", "3d", "observed"}),
    OPTIONS,
    ("residuals", "quantiles", "scale_location", "histogram", "leverage", "cooks"),
    ("residuals", "quantiles", "scale_location", "leverage"),
    _COMMON | {"movable rows"},
)
_PROPORTION = Support(
    _NUMBER.layouts,
    frozenset({"colour", "bands", "log_x", "error_bars"}),
    ("residuals", "binned", "calibration", "leverage", "cooks"),
    ("binned", "calibration", "roc", "leverage"),
    _COMMON | {"confusion matrix"},
)
_BY_TARGET = {
    NumberTarget: _NUMBER,
    ProportionTarget: _PROPORTION,
    BinaryTarget: _PROPORTION._replace(
        layouts=_NUMBER.layouts | {"plane"},
        options=_PROPORTION.options - {"error_bars"},
        parts=_PROPORTION.parts | {"proportions"},
    ),
    ClassTarget: Support(
        frozenset({"curve", "plane"}),
        frozenset(),
        ("own_class",),
        ("own_class",),
        _PROPORTION.parts,
    ),
}
# Under a link the noise is not additive, so it is not compared with a normal distribution.
_SKEWED = ("residuals", "scale_location", "leverage", "cooks")
_LINKED = Support(_NUMBER.layouts, OPTIONS - {"noise", "handles"}, _SKEWED, _SKEWED, _NUMBER.parts)
_CURVE = _NUMBER._replace(options=OPTIONS - {"handles"}, parameter_title="{}")
_LOCAL = _NUMBER._replace(
    layouts=_NUMBER.layouts - {"3d"},
    options=OPTIONS - {"residuals", "noise", "handles"},
    parts=_NUMBER.parts - _COMMON,
)


def support_for(problem: Problem) -> Support:
    """Look up what the charts support for this model's predictor function, target and link."""
    match problem:
        case LocalProblem():
            return _LOCAL
        case CurveProblem():
            return _CURVE
    support = _BY_TARGET[type(target_style(problem.design))]
    return _LINKED if support is _NUMBER and not problem.family.link.is_identity else support
