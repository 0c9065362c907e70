"""Every model. The window and the command build their choices from here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from linreg_gui.data.table import Column
from linreg_gui.design.formula import Formula
from linreg_gui.design.matrix import Design
from linreg_gui.models.curve.building import curve_problem
from linreg_gui.models.curve.specification import read_curve
from linreg_gui.models.families.family import Family
from linreg_gui.models.families.gamma import Gamma
from linreg_gui.models.families.gaussian import Gaussian
from linreg_gui.models.families.huber import Huber
from linreg_gui.models.families.logistic import Logistic
from linreg_gui.models.families.poisson import Poisson
from linreg_gui.models.families.softmax import Softmax
from linreg_gui.models.glm import GlmProblem
from linreg_gui.models.least_squares import LeastSquaresProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.negative_binomial import NegativeBinomial, NegativeBinomialProblem
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.models.robust import HuberProblem
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.models.wide import (
    WideHuberProblem,
    WideLeastSquaresProblem,
    WideNegativeBinomialProblem,
    WideProblem,
    needs_wide_fit,
)

TERM_SETTINGS = (
    "formula",
    "baseline",
    "degree",
    "intercept",
    "against",
    *PENALTIES,
    "ridge_scale",
    "coding",
)
SANDWICHES = ("robust", "cluster", "newey_west")


@dataclass(frozen=True)
class Model:
    """A kind of model: its label, its family, its settings and how to build its problem."""

    label: str
    about: str  # what it is for, to follow “for”
    family: Family
    build: Callable[..., Problem]  # from a design, the options, the loss and `arguments`
    settings: tuple[str, ...]  # it takes these, and all that no model lists
    arguments: tuple[str, ...] = ()  # the settings that `build` gets as keywords
    takes_text: bool = True  # as predictors
    # For a model whose formula is no sum of terms: from the table, the rest of the formula and
    # `arguments`, to a pair whose first is the whole formula.
    read_formula: Callable[..., tuple[Formula, Any]] | None = None


def of_terms(
    label: str,
    about: str,
    family: Family,
    settings: Sequence[str] = SANDWICHES,
    problem: type[TermsProblem] = GlmProblem,
    wide: type[TermsProblem] = WideProblem,
) -> Model:
    """Declare a model that is a sum of terms in this family, with formulas and penalties."""

    def build(design: Design, options: ObjectiveOptions, family: Family) -> Problem:
        kind = wide if needs_wide_fit(design, options, family) else problem
        return kind(kind.factor_of(design), options, family)

    return Model(label, about, family, build, (*TERM_SETTINGS, *settings))


LOCAL_SETTINGS = ("kernel", "bandwidth", "query")

MODELS = {
    "linear": of_terms(
        "Linear",
        "measurements",
        Gaussian(),
        (*SANDWICHES, "sigma", "new_weight"),
        LeastSquaresProblem,
        WideLeastSquaresProblem,
    ),
    "logistic": of_terms(
        "Logistic", "two classes", Logistic(), (*SANDWICHES, "positive", "threshold", "trials")
    ),
    "softmax": of_terms("Softmax", "three or more classes", Softmax(), ()),
    "poisson": of_terms("Poisson", "counts", Poisson(), (*SANDWICHES, "exposure", "quasi")),
    "negative-binomial": of_terms(
        "Negative binomial",
        "overdispersed counts",
        NegativeBinomial(),
        (*SANDWICHES, "exposure"),
        NegativeBinomialProblem,
        WideNegativeBinomialProblem,
    ),
    "gamma": of_terms("Gamma", "positive, skewed amounts", Gamma()),
    "huber": of_terms(
        "Huber", "measurements with outliers", Huber(), (), HuberProblem, WideHuberProblem
    ),
    "local": Model(
        "Locally weighted",
        "a smooth curve, from a straight line at each point",
        Gaussian(),
        LocalProblem,
        settings=(*LOCAL_SETTINGS, "formula", "new_weight"),
        arguments=LOCAL_SETTINGS,
        takes_text=False,
    ),
    "curve": Model(
        "Curve",
        "an equation with parameters, such as a decay or a dose–response curve",
        Gaussian(),
        curve_problem,
        settings=(
            "formula",
            "curve",
            "peaks",
            "fixed",
            "bounds",
            "by",
            "share",
            "intervals",
            "against",
            *SANDWICHES,
            "sigma",
            "new_weight",
        ),
        arguments=("formula", "curve", "peaks", "fixed", "start", "bounds", "share"),
        read_formula=read_curve,
    ),
}


def model_for(target: Column, *, by_kind: bool = False) -> str | None:
    """The first model that suits a target. Two values suggest classes, unless `by_kind` decides."""
    names = [name for name, model in MODELS.items() if model.family.suits(target)]
    if not by_kind:
        names.sort(key=lambda name: MODELS[name].family.response != "class")
    return names[0] if names else None
