"""Watch and steer a regression as it is fitted. Importing this loads neither numpy nor Qt."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from linreg_gui.core.errors import InputError
from linreg_gui.keywords import Keywords, listing_keywords
from linreg_gui.version import VERSION

if TYPE_CHECKING:
    from linreg_gui.described import Description
    from linreg_gui.fitted import Fit
    from linreg_gui.qt.shell.window import Window

__version__ = VERSION
__all__ = ["InputError", "describe", "explore", "fit"]


@listing_keywords
def fit(data: Any, *, predict: Any = None, inverse: Any = None, **options: Unpack[Keywords]) -> Fit:
    """Fit a model and return the result, which can `predict`, `save` and be printed.

    `data` and `predict` are each a path, a pandas or polars frame, or a mapping of names to
    arrays. `inverse` holds measured values of y whose x is wanted; a list among them holds several
    readings of one unknown. The other keywords are the command's options, such as
    `formula="log(price) ~ area"`, `solver="lbfgs"` or `standardize=False`.
    Bad input raises `InputError`.
    """
    from linreg_gui.fitted import Fit
    from linreg_gui.study.actions.opening import solve

    study, result = solve(data, options, predict, inverse)
    return Fit(study, result, sources=(data, predict, options.get("replace_data")))


@listing_keywords
def explore(data: Any = None, *, predict: Any = None, **options: Unpack[Keywords]) -> Window:
    """Show the window on `data`, paused at step 0.

    The settings are those of `fit`, and the rows of `predict` go to the Predict tab.
    This returns at once if a QApplication exists, and otherwise when the window has closed.
    """
    from linreg_gui.qt.app import show

    return show(data, options, predict)


def describe(data: Any, **options: Any) -> Description:
    """Summarise each column of `data`, which is anything that `fit` takes.

    The keywords are those of `fit` that read and prepare the data, such as `sheet` or `missing`.
    The result can be printed and saved, and has `columns` and `correlations()`.
    """
    from linreg_gui.described import Description
    from linreg_gui.study.actions.opening import open_table

    return Description(open_table(data, options), sources=(data,))
