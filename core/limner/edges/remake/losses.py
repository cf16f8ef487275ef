"""What the gates are fitted for. Pictures are in units of σ, and each loss comes as its slope in the estimate."""

import functools

import numpy as np

from limner.arrays import Array
from limner.grid.filters import box_mean, gaussian

_BLUR, _POOL = 1.55, 2  # In pixels: the scale of Canny's gradient, and that over which strengths are averaged.
_KNEE = 0.2  # The step height above which a change of strength counts ever less.


def error_slope(estimate: Array, clean: Array) -> Array:
    """The slope of the squared error, taken relative to the error nearby."""
    error = estimate - clean
    # Dividing by the local error makes the loss nearly logarithmic, like PSNR, so busy parts do not rule.
    return error / (box_mean(error * error, 32) + 0.1)


def contrast_loss(estimate: Array, clean: Array) -> tuple[float, Array]:
    """Half the squared difference in local edge strength between two square pictures, and its slope.

    The least squared error comes from fading whatever is uncertain, and so faint edges drop below any threshold.
    This term asks that each neighbourhood keep the strength that it had, flat ground included.
    """
    blur, change, pool = _filters(len(clean))
    both = np.stack([estimate, clean])
    down, across = change @ both @ blur.T, blur @ both @ change.T
    strength = np.sqrt(down * down + across * across + 0.003)
    felt = strength / (strength + _KNEE)
    excess = pool @ (felt[0] - felt[1]) @ pool.T
    pull = pool.T @ excess @ pool * _KNEE / ((strength[0] + _KNEE) ** 2 * strength[0])
    return float((excess**2).sum() / 2), change.T @ (pull * down[0]) @ blur + blur.T @ (pull * across[0]) @ change


@functools.cache
def _filters(side: int) -> tuple[Array, Array, Array]:
    """Filters along one axis as matrices, whose transposes take slopes back. A step of 1 gives a change of about 1."""
    blur, pool = (gaussian(np.eye(side, dtype=np.float32), (width, 0)) for width in (_BLUR, _POOL))
    return blur, 4 * np.gradient(blur, axis=0), pool
