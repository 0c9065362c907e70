"""Watch and steer a regression as it is fitted. Importing this loads neither numpy nor Qt."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linreg_gui.core.errors import InputError
from linreg_gui.version import VERSION

if TYPE_CHECKING:
    from linreg_gui.qt.window import Window
    from linreg_gui.study.result import Result

__version__ = VERSION
__all__ = ["InputError", "explore", "fit"]


def fit(data: Any, *, predict: Any = None, inverse: Any = None, **options: Any) -> Result:
    """Fit a model and return the result. `result.to_dict()` is the exported JSON.

    `data` and `predict` are each a path, a pandas or polars frame, or a mapping of names to
    arrays. `inverse` holds measured values of y whose x is wanted. The other keywords are the
    command's options, such as `y="price"`, `x=["area"]`, `solver="lbfgs"` or `standardize=False`.
    Bad input raises `InputError`.
    """
    from linreg_gui.study.opening import solve

    return solve(data, options, predict, inverse)[1]


def explore(data: Any = None, *, predict: Any = None, **options: Any) -> Window:
    """Show the window on `data`, paused at step 0.

    The settings are those of `fit`, and the rows of `predict` go to the Predict tab.
    This returns at once if a QApplication exists, and otherwise when the window has closed.
    """
    from linreg_gui.qt.app import show

    return show(data, options, predict)
