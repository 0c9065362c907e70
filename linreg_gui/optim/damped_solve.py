"""The small least-squares problem behind a Gauss–Newton or a Levenberg–Marquardt step."""

import numpy as np

from linreg_gui.core.arrays import Floats

RANK_TOLERANCE = 1e-10
"""Singular values below this fraction of the largest count as 0, as in a linear fit."""


def column_lengths(matrices: Floats) -> Floats:
    """Column norms of a matrix, or of each in a stack, without overflow and never 0."""
    return np.hypot.reduce(matrices, axis=-2, initial=1e-300)


@np.errstate(all="ignore")
def damped_solve(
    matrices: Floats, targets: Floats, lengths: Floats, damping: Floats | float = 0.0
) -> tuple[Floats, Floats]:
    """Damped least squares: the d that minimises ‖Md − t‖² + damping‖lengths · d‖².

    M may be a stack. Also returns the undamped decrease in ‖Md − t‖². d is 0 in M's null space.
    """
    scaled = matrices / lengths[..., None, :]
    if not np.isfinite(scaled).all():
        scaled = np.nan_to_num(scaled, nan=0, posinf=0, neginf=0)
    if scaled.shape[-1] == 1:
        values = np.linalg.norm(scaled, axis=-2)
        left, right = scaled / values[..., None], np.ones_like(values)[..., None]
    else:
        left, values, right = np.linalg.svd(scaled, full_matrices=False)
    kept = values > RANK_TOLERANCE * values[..., :1]
    along = np.where(kept, np.vecmat(targets, left), 0)
    shares = np.where(kept, along * values / (values**2 + np.expand_dims(damping, -1)), 0)
    return np.vecmat(shares, right) / lengths, np.vecdot(along, along)
