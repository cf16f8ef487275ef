"""Enhanced's evidence for Canny's detector: where a step is likely to be an object's boundary, and not texture."""

from __future__ import annotations

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.edges.gradients import step_heights
from limner.edges.planes import slices_of
from limner.features import filter_bank
from limner.grid.filters import gaussian
from limner.grid.resample import enlarge, shrink
from limner.steps import Progress, Steps, part, stepwise

# How much each feature counts. They are round numbers near the best for 15 photographs with outlines that people drew.
_TEXTURE, _COLOUR, _CLUTTER = 2.0, 4.0, 3.5
_TYPICAL, _QUIET = 0.6, 3  # Where the most detail nearby is below this quantile, up to so many times less counts.
_PLAIN = (8, 16), (0.25, 1)  # Its exponent, at each ratio of strong detail to median detail. Photographs have 2 to 9.
_POOL = 16  # The σ, in pixels, over which the filter bank's texture energies are averaged.
_CELL = 4  # Features are measured once for this many pixels each way.
_STAGE = "Weighing boundaries"
_PIXELS = 600_000  # A larger image is judged from a reduced copy.


@stepwise
def boundary_weights(image: ArrayLike, *, slice_axis: int = 0, channel_axis: int | None = None) -> Steps[Array]:
    """Weigh each place by how likely a step there is to be the boundary of an object.

    The weight rises where texture or hue differs between the two sides, and where no stronger step is near. It
    falls where both sides are cluttered.

    Parameters
    ----------
    image : ([slices,] rows, cols[, channels]) array
        Usually a denoised one. Each slice of a volume is judged apart.
    slice_axis : int
        The spatial axis along which a volume is sliced.
    channel_axis : int, optional
        The colour axis.

    Returns
    -------
    ([slices,] rows, cols) float32 array
        The ``weights`` for `find_edges`. They are about 2 on the outline of a plain object, and below 1 in texture.

    Examples
    --------
    >>> half_rough = np.random.default_rng(0).normal(size=(128, 256)) * (np.arange(256) < 128)
    >>> weights = boundary_weights(half_rough)
    >>> bool(weights[64, 128] > 3 * weights[64, 40])
    True
    """
    planes, _, unslice = slices_of(image, channel_axis, slice_axis)
    shape, factor = planes.shape[2:], math.ceil(math.sqrt(planes[0, 0].size / _PIXELS))
    weights = np.ones(planes.shape[1:], np.float32)
    for index in range(len(weights) if min(shape) >= 2 * _POOL * factor else 0):
        weighing = _weigh(shrink(planes[:, index], (1, factor, factor)))
        cells = yield from part(weighing, index / len(weights), (index + 1) / len(weights), stage=_STAGE)
        weights[index] = enlarge(cells, shape, _CELL * factor, 1)
    return unslice(weights)


def _weigh(planes: Array) -> Steps[Array]:
    """The weight of each cell of one slice."""
    cells = shrink(planes, (1, _CELL, _CELL))
    detail = gaussian(shrink(step_heights(planes, 1), _CELL), 0.6)
    contrast = step_heights(cells, 1) + detail + 1e-6
    colour = step_heights(cells - cells.mean(0), 1) / contrast
    # The least detail nearby is high only if no side of a place is plain.
    clutter = gaussian(_nearby(np.minimum, detail), 1) / contrast
    quiet = _quiet(detail, gaussian(_nearby(np.maximum, detail), 1.5) + 1e-6)
    yield Progress(_STAGE, 0.2)
    bank = yield from part(filter_bank.steps(planes, channel_axis=0), 0.2, 1)
    pooled = [index for index, feature in enumerate(bank.features) if feature.pool == _POOL]
    reduction = bank.factors[pooled[0]][0]
    squares = [np.square(np.gradient(bank.planes[index])).sum(0) for index in pooled]
    texture = enlarge(np.sqrt(np.mean(squares, axis=0)) * _POOL / reduction, detail.shape, reduction // _CELL, 1)
    # A strong step has energy of its own, whose flanks would pass for a change of texture.
    texture *= np.minimum(contrast / gaussian(contrast, _POOL / _CELL, 2), 1) ** 2
    return np.exp(_TEXTURE * texture) * (1 + _COLOUR * colour) * quiet / (1 + _CLUTTER * clutter)


def _nearby(extreme: np.ufunc, cells: Array) -> Array:
    """The least or the most of each 5 × 5 `cells`."""
    rows = extreme.reduce(sliding_window_view(np.pad(cells, 2, "edge"), len(cells), 0), axis=0)
    return extreme.reduce(sliding_window_view(rows, cells.shape[1], 0), axis=0)


def _quiet(detail: Array, most: Array) -> Array:
    """A factor that raises a step towards the image's typical outline, as far as the `most` detail near it is less.

    On a plain ground a faint step can only be an outline, so it counts in full. In a photograph it is often shading.
    """
    inner = tuple(slice(length // 8, length - length // 8) for length in detail.shape)  # Without frames and captions.
    median, strong = np.quantile(detail[inner], [0.5, 0.95]).tolist()
    exponent = float(np.interp(strong / (median + 1e-6), *_PLAIN))
    return np.clip(float(np.quantile(most[inner], _TYPICAL)) / most, 1, _QUIET) ** exponent
