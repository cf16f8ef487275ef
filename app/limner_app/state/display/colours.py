"""Colour-blind-safe label colours and perceptual colour maps, as packed RGBA."""

from functools import cache

import numpy as np

from limner.arrays import Array
from limner.objects.classes import PALETTE

LABELS = PALETTE
HIGHLIGHT, MARK, OUTLINE = "#ffffff", LABELS[0], "#fff200"
LINE = "#00d5ff"  # Rare in photographs and in stains, so a thin line of it shows on most images.

# Evenly spaced stops. Viridis and magma are by van der Walt and Smith (CC0).
MAPS = {
    "viridis": ("#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"),
    "magma": ("#000004", "#1d1147", "#51127c", "#832681", "#b73779", "#e75263", "#fc8961", "#fec488", "#fcfdbf"),
    "diverging": ("#2166ac", "#67a9cf", "#d1e5f0", "#f7f7f7", "#fddbc7", "#ef8a62", "#b2182b"),
    "grey": ("#000000", "#ffffff"),
}


def label_colour(label: int) -> str:
    return LABELS[(label - 1) % len(LABELS)]


def rgb(*colours: str) -> Array:
    """One row of bytes for each "#rrggbb"."""
    return np.frombuffer(bytearray.fromhex("".join(colours).replace("#", "")), np.uint8).reshape(-1, 3)


@cache
def ramp(name: str) -> Array:
    """The 256 rows of a colour map."""
    stops = rgb(*MAPS[name])
    positions = np.linspace(0, len(stops) - 1, 256)
    return np.stack([np.interp(positions, np.arange(len(stops)), x) for x in stops.T], 1).round().astype(np.uint8)


def pack(colours: Array, opacity: float) -> Array:
    """Bytes with red, green and blue on the last axis, as one 32-bit RGBA number each."""
    packed = np.full((*colours.shape[:-1], 4), round(255 * min(opacity, 1)), np.uint8)
    for channel in range(3):  # NumPy is slow on rows of three.
        packed[..., channel] = colours[..., channel]
    return packed.view(np.uint32)[..., 0]


def unpack(packed: Array) -> Array:
    return np.ascontiguousarray(packed)[..., None].view(np.uint8)
