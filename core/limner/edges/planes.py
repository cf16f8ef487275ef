"""An image as a float32 stack of a known scale, and the tiles in which it is worked on."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise, product

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_image
from limner.options import whole_number


def as_stack(image: ArrayLike, channel_axis: int | None) -> Array:
    """A view of `image` as (channels, slices, rows, cols), with no alpha, and with one slice if it is 2-D."""
    channels = as_image(image, channel_axis)
    return channels if channels.ndim == 4 else channels[:, None]


def slices_of(
    image: ArrayLike, channel_axis: int | None, slice_axis: int
) -> tuple[Array, float, Callable[[Array], Array]]:
    """The stack of `image` from 0 to 1, its range, and a function that lays a (slices, rows, cols) map out as it is."""
    stack = as_stack(image, channel_axis)
    is_volume = np.ndim(image) - (channel_axis is not None) == 3
    axis = whole_number(slice_axis, "slice_axis", 0, 2 if is_volume else 0)
    planes, _, span = to_unit_range(np.moveaxis(stack, axis + 1, 1))
    return planes, span, lambda slices: np.moveaxis(slices, 0, axis) if is_volume else slices[0]


def to_unit_range(channels: Array) -> tuple[Array, float, float]:
    """``(channels − lowest) / span`` as float32 from 0 to 1, with `lowest` and `span` (1 for a constant image)."""
    lowest = float(channels.min())
    span = float(channels.max()) - lowest or 1.0
    if not math.isfinite(span):
        raise InputError("The image's values span more than a float can hold; scale them down first.")
    planes = np.empty(channels.shape, np.float32)
    for rows, cols in tiles(channels.shape[-2:], 256):
        planes[..., rows, cols] = np.subtract(channels[..., rows, cols], lowest, dtype=float) / span
    return planes, lowest, span


def tiles(shape: tuple[int, ...], side: int) -> list[tuple[slice, ...]]:
    """Windows of about equal size, and at most `side` along each axis, that cover `shape`.

    Work that goes tile by tile fits in the cache, and can yield between tiles.
    """

    def spans(length: int) -> Iterator[slice]:
        count = -(-length // side)
        return (slice(*ends) for ends in pairwise(length * index // count for index in range(count + 1)))

    return list(product(*map(spans, shape)))
