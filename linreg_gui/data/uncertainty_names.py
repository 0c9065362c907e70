"""Recognising the name of a column of standard deviations or standard errors."""

import re

_TERMS = r"sd|se|sem|st(d|andard)? ?(dev(iation)?|err(or)?)|sigma|σ|err|unc(ertainty)?"
_WHOLE_NAME = re.compile(rf"(y ?)?({_TERMS})( ?y)?")
_FIRST_LETTER = re.compile(r"(?i)[\W_]*[ysσeu]")  # of such a name, which is quicker to test
# These words may also name a measurement, so they are only a reason to ask the user.
_HINT = re.compile(
    rf"\b([xy]?({_TERMS}|errors?)[xy]?|sei|s d|s e|std|st?d?dev|dev(iations?)?|uncert(ainties)?"
    r"|dy|rsd)\b|^[us]$"
)


def words_of(name: str) -> str:
    """Split a name such as `yErr_(mV)` into lower-case words: `y err mv`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def named_as_deviation(name: str) -> bool:
    """Whether a whole name, apart from its units, means y's standard deviation or error."""
    if not _FIRST_LETTER.match(name):
        return False
    return bool(_WHOLE_NAME.fullmatch(words_of(re.split(r"[(\[]", name)[0])))


def named_like_deviation(name: str) -> bool:
    """Whether any word of a name suggests a standard deviation or a standard error."""
    return bool(_HINT.search(words_of(name)))
