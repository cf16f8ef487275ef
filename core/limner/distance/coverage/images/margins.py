"""Constant margins: a frame, missing tiles, or the corners that turning an image leaves."""

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components
from limner.grid.filters import quick_blur
from limner.grid.labels import bounding_box
from limner.grid.morphology import dilate, fill_holes


def find_margin(grey: Array) -> Array:
    """The region of the lowest or highest value that runs along a side and leaves one large field, if there is one."""
    margin = np.zeros(grey.shape, bool)
    for constant in (grey == grey.min(), grey == grey.max()):
        if any(constant.take(end, axis).mean() > 0.9 for axis in range(grey.ndim) for end in (0, -1)):
            margin |= constant & ~fill_holes(~constant)
    if margin.any() and (field := ~dilate(margin, 2)).any():
        sizes = np.bincount(label_components(field)[0].ravel())[1:]
        extent = np.divide(field[bounding_box(field)].shape, grey.shape).max()
        if sizes.max() > 0.9 * sizes.sum() and extent > 0.85:  # Otherwise it is a clipped background around objects.
            return margin
    return np.zeros(grey.shape, bool)


def fill_margin(channels: Array, margin: Array) -> Array:
    """`channels` with `margin` and its blurred edge painted over in the colour of the field nearby."""
    field, sigmas = ~dilate(margin), np.full(margin.ndim, 12.0)
    weight, filled = quick_blur(field, sigmas) + 0.01, channels.copy()
    for channel in filled:
        far = np.median(channel[field][::7])
        np.copyto(channel, far + quick_blur((channel - far) * field, sigmas) / weight, where=~field)
    return filled
