"""A local fit as Python code that needs only numpy."""

from linreg_gui.core.arrays import Floats
from linreg_gui.models.local.kernels import KERNELS, NEGLIGIBLE, VANISHED
from linreg_gui.models.local.smoother import Smoother

TEMPLATE = '''\
NAMES = {names!r}
WIDTHS = np.array({widths!r})  # the bandwidth, in each predictor's units
X = np.array([{x}]).T
Y = np.array({y})
WEIGHTS = {weights}


def _at(point):
    squares = (((X - point) / WIDTHS) ** 2).sum(axis=1)
    closeness = {kernel}
    if not closeness.max() > {vanished!r}:
        return np.nan
    near = closeness > {negligible!r} * closeness.max()
    weights = (closeness * WEIGHTS)[near] / (closeness * WEIGHTS)[near].sum()
    anchor = X[squares.argmin()]
    offsets = X[near] - anchor
    sizes = np.sqrt(weights @ offsets**2) + 1e-100 * WIDTHS
    means, mean_y = weights @ offsets, weights @ Y[near]
    terms = (offsets - means) / sizes
    values, vectors = np.linalg.eigh(terms.T * weights @ terms)
    vectors, values = vectors[:, values > 1e-12], values[values > 1e-12]
    slopes = vectors @ (weights * (Y[near] - mean_y) @ terms @ vectors / values)
    return mean_y + (point - anchor - means) / sizes @ slopes


def _model(x):
    """The value of the local line at each point; NaN where no row has weight."""
    return np.array([_at(point) for point in np.column_stack([x[name] for name in NAMES])])
'''


def _list_literal(values: Floats) -> str:
    pieces = (repr(values[at : at + 1000].tolist())[1:-1] for at in range(0, len(values), 1000))
    return "[" + ",\n    ".join(pieces) + "]"


def local_source(smoother: Smoother, kernel: str, bandwidth: float) -> str:
    """Python code that defines `_model(x)`, where x maps each predictor's name to an array."""
    design = smoother.design
    return TEMPLATE.format(
        names=list(design.values),
        widths=[bandwidth * smoother.scale_of(name) for name in design.values],
        x=", ".join(map(_list_literal, design.values.values())),
        y=_list_literal(design.y),
        weights="1.0" if design.weights is None else f"np.array({_list_literal(design.weights)})",
        kernel=KERNELS[kernel].source,
        vanished=VANISHED,
        negligible=NEGLIGIBLE,
    )
