"""From a cloud of localisations to a grid of pixels, and to the coverage of the structure behind them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_real, as_spacing, describe_shape, require_shape
from limner.distance.checks import as_coverage, relative_spacing
from limner.distance.coverage.masks.estimation import estimate_coverage
from limner.grid.filters import gaussian
from limner.grid.morphology import local_maximum
from limner.options import number
from limner.steps import Steps, stepwise

MAX_PIXELS = 1 << 25
_MARGIN = 4  # Empty pixels around the cloud.
# Coverage rises from 0 to 1 between these shares of the highest density nearby. Set on simulated filaments.
_FLANK, _CREST = 0.6, 0.9
_BLOCK = 1 << 16  # Points counted at a time, which bounds the memory.


@dataclass(frozen=True)
class Raster:
    """Localisations on a grid.

    Attributes
    ----------
    counts : int32 array
        The number of points in each pixel; the input for `point_coverage`.
    mask : bool array
        The pixels that hold enough points.
    spacing, origin : tuple of float
        A pixel's size, and the position of the first pixel's outer corner, in the points' units.
    """

    counts: Array
    mask: Array
    spacing: tuple[float, ...]
    origin: tuple[float, ...]


def rasterise(
    points: ArrayLike,
    *,
    pixel_size: ArrayLike | None = None,
    min_count: int = 1,
    bounds: ArrayLike | None = None,
    where: ArrayLike | None = None,
) -> Raster:
    """Count `points` into pixels. Pass the result's `spacing` to `sdt` for distances in the points' units.

    Parameters
    ----------
    points : (N, 2) or (N, 3) array
        Positions in the order of the image's axes, (y, x) or (z, y, x), usually in nanometres.
    pixel_size : float or sequence of float, optional
        By default a round size that gives at most about 512 pixels a side, or 160 in 3-D.
    min_count : int
        The fewest points that set a pixel of the mask. Raise it when the background is crowded.
    bounds : (2, ndim) array, optional
        The lowest and highest corner of the field; points outside are left out. By default all points, with a margin.
    where : (N,) array of bool, optional
        The points to count, such as those of one channel. The grid is still that of them all.

    Returns
    -------
    Raster

    Examples
    --------
    >>> raster = rasterise([[5, 5], [6, 7], [5, 25]], pixel_size=10, bounds=[[0, 0], [10, 30]])
    >>> raster.counts.tolist()
    [[2, 0, 1]]
    """
    points = as_real(points, "table of points", (2,))
    counted = np.ones(len(points), bool) if where is None else as_real(where, "where", (1,)) != 0
    require_shape(counted, points.shape[:1], "where", "table of points")
    ndim = points.shape[1]
    if ndim not in (2, 3):
        raise InputError(f"Points need 2 or 3 coordinates, one point a row; got {describe_shape(points.shape)}.")
    corners = np.array([points.min(0), points.max(0)]) if bounds is None else as_real(bounds, "bounds", (2,))
    if corners.shape != (2, ndim) or (corners[1] < corners[0]).any():
        raise InputError(f"bounds must be the lowest corner and then the highest, with {ndim} coordinates each.")
    number(min_count, "min_count", 1)
    low, high = corners.astype(float)
    if pixel_size is None:
        pixel_size = _round_up(float((high - low).max()) / (512 if ndim == 2 else 160) or 1)
    size = np.array(as_spacing(pixel_size, ndim, "pixel_size"))
    if bounds is None:
        low, high = (np.floor(low / size) - _MARGIN) * size, (np.floor(high / size) + 1 + _MARGIN) * size
    lengths = np.maximum(np.ceil((high - low) / size - 1e-9), 1).tolist()
    if math.prod(lengths) > MAX_PIXELS:
        raise InputError(
            f"That pixel size gives an image of {' × '.join(f'{n:.0f}' for n in lengths)}, over the limit of "
            f"{MAX_PIXELS:,} pixels. Choose larger pixels."
        )
    counts = np.zeros(tuple(map(int, lengths)), np.int32)
    for start in range(0, len(points), _BLOCK):
        cells = np.floor((points[start : start + _BLOCK] - low) / size)
        cells = cells[((cells >= 0) & (cells < counts.shape)).all(1) & counted[start : start + _BLOCK]]
        np.add.at(counts.ravel(), np.ravel_multi_index(tuple(cells.astype(np.intp).T), counts.shape), np.int32(1))
    return Raster(counts, counts >= min_count, tuple(size.tolist()), tuple(low.tolist()))


@stepwise
def point_coverage(
    counts: ArrayLike, *, bands: ArrayLike | None = None, spacing: ArrayLike | None = None
) -> Steps[Array]:
    """The probability that each pixel holds the structure that was localised, with no tuning.

    Errors of localisation spread a filament into a band. `estimate_coverage` tells the bands from stray points, and the
    counts then narrow each band to its crest.

    Parameters
    ----------
    counts : 2-D or 3-D array
        The number of localisations in each pixel, from `rasterise`.
    bands : array, optional
        The coverage to narrow. By default `estimate_coverage` of the pixels that hold a localisation.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.

    Returns
    -------
    float64 array
        From 0 to 1, for `sdt`.

    Examples
    --------
    >>> band = np.tile([0, 0, 0, 1, 4, 9, 4, 1, 0, 0, 0], (20, 1))
    >>> point_coverage(band)[10].round().tolist()
    [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0]
    """
    counts = np.maximum(as_real(counts, "counts"), 0)
    bands = (yield from estimate_coverage.steps(counts, spacing=spacing)) if bands is None else as_coverage(bands)
    require_shape(bands, counts.shape, "bands", "counts")
    # The square root keeps a dye that blinks many times from hiding its neighbours.
    density = gaussian(np.sqrt(counts, dtype=float), (1 / relative_spacing(spacing, counts.ndim)).tolist())
    share = density / np.maximum(local_maximum(density, 2), 1e-9)
    p = bands * np.clip((share - _FLANK) / (_CREST - _FLANK), 0, 1)
    return p * (p >= 0.05)


def _round_up(size: float) -> float:
    decade = 10.0 ** math.floor(math.log10(size))
    return next(step * decade for step in (1, 2, 2.5, 4, 5, 8, 10) if step * decade >= size * (1 - 1e-9))
