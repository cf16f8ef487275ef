"""An image as float32 planes of a known scale, and the tiles in which they are worked on."""

import math
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from limner.arrays import Array, InputError


def to_unit_range(channels: Array) -> tuple[Array, float, float]:
    """``(channels − lowest) / span`` as float32 from 0 to 1, with `lowest` and `span` (1 for a constant image)."""
    lowest = float(channels.min())
    span = float(channels.max()) - lowest or 1.0
    if not math.isfinite(span):
        raise InputError("The image's values span more than a float can hold; scale them down first.")
    planes = np.empty(channels.shape, np.float32)
    for window in tiles(channels.shape[1:], 512):
        planes[:, *window] = np.subtract(channels[:, *window], lowest, dtype=float) / span
    return planes, lowest, span


def tiles(shape: tuple[int, ...], side: int) -> list[tuple[slice, ...]]:
    """Windows of about equal size, and at most `side` along each axis, that cover `shape`.

    Work that goes tile by tile fits in the cache, and can yield between tiles.
    """

    def spans(length: int) -> Iterator[slice]:
        count = -(-length // side)
        return (slice(*ends) for ends in pairwise(length * index // count for index in range(count + 1)))

    return list(product(*map(spans, shape)))
