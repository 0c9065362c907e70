"""Common mistakes in the settings that would give a plausible but wrong fit.

Each is refused when the user makes it, with fixes. One fix insists, by spelling the same model in
another way. A saved study that already has such a mistake opens, with a note.
"""

import re

import numpy as np

from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.notes import Remark
from linreg_gui.data.table import Table
from linreg_gui.data.uncertainty_names import named_like_deviation, words_of
from linreg_gui.design.editing import both_conditions
from linreg_gui.design.expression import label, quote_name
from linreg_gui.design.replicates import REPLICATE_WEIGHTS
from linreg_gui.design.rows import select_rows
from linreg_gui.models.curve.gallery import CURVES
from linreg_gui.models.curve.specification import read_curve
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.problems import formula_of

# These match whole words of a column's name.
_VARIANCE = re.compile(r"\b(variances?|var(?! ?\d)|vi|(sigma|σ|sd|se|s) ?(2|²|sq|squared))\b")
_WEIGHT = re.compile(r"\b(w|wt|wgt|weights?|inv|inverse|precision|over)\b|^1 ")
_LOG = re.compile(r"^(log|lg|ln)(10|2)?(c|x|conc\w*|dose)?\b|\b(log|log10|lg|ln)\b")

MAX_LOG_DOSE = 20


def likely_mistake(table: Table, settings: Settings) -> Remark | None:
    """Describe the first likely mistake in the settings, with its fixes."""
    return _uncertainty_as_weights(table, settings) or _wrong_dose_scale(table, settings)


def refuse_new_mistake(table: Table, new: Settings, old: Settings | None = None) -> None:
    """Raise an `InputError` for a likely mistake, unless the `old` settings had it too."""
    mistake = likely_mistake(table, new)
    if mistake and not (old and _choices(old) == _choices(new) and likely_mistake(table, old)):
        raise InputError(mistake.text, mistake.fixes)


def _choices(settings: Settings) -> tuple[object, ...]:
    """The settings that the checks for mistakes depend on."""
    return settings.weights, settings.curve, settings.curve and settings.x


def _uncertainty_as_weights(table: Table, settings: Settings) -> Remark | None:
    """Detect weights whose column is named like a variance or a standard deviation."""
    name = settings.weights or ""
    if name not in table.by_name or _WEIGHT.search(words := words_of(name)):
        return None
    if re.search(r"\^ ?\(?-", name):  # such as sigma^-2
        return None
    quoted = quote_name(name)
    known = []
    if _VARIANCE.search(words):
        meaning, inverse = "variance", f"1/{quoted}"
    elif named_like_deviation(name):
        meaning, inverse = "standard deviation or error", f"1/{quoted}^2"
        if settings.suits_model("sigma"):
            known = [Fix("Use as known σ, with χ²", {"weights": None, "sigma": name})]
    else:
        return None
    if inverse in REPLICATE_WEIGHTS:
        inverse = f"1/`{name}`^2"
    return Remark(
        f"“{name}” is named like a {meaning}. Used as weights, it would make the least precise "
        f"rows count the most. The usual weights are {inverse}.",
        (
            Fix(f"Weight by {inverse}", {"weights": inverse}),
            *known,
            Fix(f"Weight by {name} anyway", {"weights": f"I({quoted})"}),
        ),
    )


def _wrong_dose_scale(table: Table, settings: Settings) -> Remark | None:
    """Detect log doses in a curve of doses, or doses in a curve of log doses."""
    curve = CURVES.get(settings.curve or "")
    if not (curve and curve.dose and settings.suits_model("curve")) or settings.formula:
        return None
    name, *others = [each for each in settings.x or () if each != settings.by] or [""]
    if others or name not in table.by_name or table[name].kind != "number":
        return None
    named_log = bool(_LOG.search(words_of(name)))
    if curve.dose == "linear" and not named_log and table[name].extremes[0] >= 0:
        return None
    formula = formula_of(table, settings)
    doses = np.unique(table[name].values[select_rows(table, formula).keep])
    if not len(doses):
        return None
    equation = read_curve(table, formula, formula=None, curve=settings.curve, fixed={}, start=None)
    typed = f"{quote_name(formula.y)} ~ {label(equation[1].expression)}"
    constraints = {
        name: value for name in ("bounds", "share") if (value := getattr(settings, name))
    }
    insist = Fix(
        "Fit this curve anyway",
        {"curve": None, "formula": typed, "fixed": settings.fixed} | constraints,
    )
    if curve.dose == "log":
        skewed = np.median(doses) < doses[-1] / 8
        if named_log or doses[0] < 0 or not (skewed or doses[-1] > MAX_LOG_DOSE):
            return None
        return Remark(
            f"This curve takes log₁₀ of the dose, but “{name}” seems to hold the doses themselves.",
            (Fix("Use the 4PL for doses", {"curve": "4pl"}), insist),
        )
    if doses[0] >= 0 and not named_log:
        return None
    for_logs = {"curve": "4pl-log", "fixed": curve.held_in_4pl}
    fixes = [Fix("Use the 4PL for log doses", for_logs), insist]
    if doses[0] < 0 < doses[-1]:
        where = both_conditions(settings.where, f"{quote_name(name)} >= 0")
        fixes.insert(1, Fix("Leave out the negative doses", {"where": where}))
    cause = "has negative values" if doses[0] < 0 else "is named like a logarithm"
    return Remark(
        f"This curve takes doses, but “{name}” {cause}. If it holds log₁₀ of the dose, use the "
        "curve 4pl-log.",
        tuple(fixes),
    )
