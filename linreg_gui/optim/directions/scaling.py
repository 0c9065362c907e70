"""The division that AdaGrad, RMSProp and Adam share."""

import numpy as np

from linreg_gui.core.arrays import Floats


def divide_by_root(gradient: Floats, squares: Floats) -> Floats:
    """g / (√s + ε). The usual ε = 1e-8 would tie the step to y's units, so ε is relative."""
    root = np.sqrt(squares)
    return gradient / (root + 1e-12 * root.max() + 1e-300)
