"""The helper functions that an exported script needs for the numpy source of expressions.

In a script a category is an array of texts, in which "" is a missing value.
"""

import re

_HELPERS = '''
def _missing(x):
    x = np.asarray(x)
    return 1.0 * (x == "" if x.dtype.kind == "U" else np.isnan(x))


def _blank(x, where):
    return np.where(where, "" if x.dtype.kind == "U" else np.nan, x)


def _compare(test, a, b):
    return np.where(_missing(a) + _missing(b), np.nan, test(a, b))


def _among(x, choices):
    return np.where(_missing(x), np.nan, np.isin(x, choices))


def _and(a, b):
    return np.where((a == 0) | (b == 0), 0.0, a * b)


def _or(a, b):
    return np.where((a == 1) | (b == 1), 1.0, a + b)


def _ifelse(condition, a, b):
    return _blank(np.where(condition == 1, a, b), np.isnan(condition))


def _lag(x, rows=1):
    return _blank(np.roll(x, int(rows)), np.arange(len(x)) < rows)


def _diff(x, rows=1):
    return x - _lag(x, rows)


def _round(x, digits=0):
    return np.round(x, int(digits))


def _cut(x, breaks):
    return np.searchsorted(breaks, x) + 0 * x


def _months(days):
    """Whole months since January 1970."""
    dates = np.floor(np.nan_to_num(days)).astype("int64").astype("datetime64[D]")
    return dates.astype("datetime64[M]").astype("int64") + 0 * days


def _labels(codes, levels):
    return np.array([*levels, ""])[np.nan_to_num(codes, nan=-1).astype(int)]


def _piecewise_cubic(x, knots, coefficients):
    """Each piece has the coefficients of 1, t, t^2 and t^3, where t counts from its knot."""
    piece = np.searchsorted(knots, x, side="right")
    t = x - np.array([knots[0], *knots])[piece]
    a, b, c, d = np.array(coefficients)[piece].T
    return a + t * (b + t * (c + t * d))
'''


def helpers_for(code: str) -> str:
    """Return the definitions of the helpers that this code calls, directly or through others."""
    needed = ""
    for helper in reversed(_HELPERS.strip().split("\n\n\n")):
        name = helper.removeprefix("def ").partition("(")[0]
        # A pattern that starts with its text is found quickly, even among a local fit's rows.
        if any(re.search(rf"{name}\((?<!\w{name}\()", text) for text in (code, needed)):
            needed = f"{helper}\n\n\n{needed}"
    return needed
