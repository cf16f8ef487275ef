"""Masks whose edges were blurred by anti-aliasing or JPEG. Colours are packed as 0xRRGGBB, and grey has R = G = B."""

from collections.abc import Callable

import numpy as np

from limner.arrays import Array, InputError
from limner.measure.labels import compact

WHITE = 0xFFFFFF

_CALM = 24  # The most that a channel varies within 3 × 3 pixels inside a region.
_APART = {True: 20, False: 56}  # The least difference between two labels, in grey and in colour.
_MOST_COLOURS = 32
_NOT_A_MASK = "This looks like a photograph, or a mask whose labels JPEG has run together. Use a mask saved as PNG."


def pack_colours(rgb: Array) -> Array:
    """uint8 RGB on the last axis, as one int32."""
    return (rgb[..., 0].astype(np.int32) << 8 | rgb[..., 1]) << 8 | rgb[..., 2]


def is_soft(colours: Array) -> bool:
    """Whether most of the values occur only as blends: in no flat patch, and between a lower and a higher neighbour."""
    present, numbers = compact(colours.ravel())
    if len(present) < 5:
        return False
    counts = np.bincount(numbers)
    numbered = (np.diff(present) == 0x010101).all() and counts[-1] <= 8 * np.median(counts)
    if numbered and (present[-1] < WHITE or colours.size < 4096):  # Objects 1, 2, 3..., however small they are.
        return False
    low, high = _around(colours, np.minimum).ravel(), _around(colours, np.maximum).ravel()
    thin = np.bincount(numbers[low == high], minlength=len(present)) == 0
    if thin.mean() <= 0.5:
        return False
    between = (low < colours.ravel()) & (colours.ravel() < high)
    return bool(between[thin.take(numbers)].mean() > 1 / 3)


def harden(colours: Array) -> Array:
    """`colours` with each pixel set to the nearest of the colours that fill regions."""
    channels = [(colours >> shift & 255).astype(np.int16) for shift in (16, 8, 0)]
    grey = all(np.array_equal(channels[0], channel) for channel in channels[1:])
    channels = channels[:1] if grey else channels
    calm = np.all([_around(c, np.maximum) - _around(c, np.minimum) <= _CALM for c in channels], axis=0)
    main = _main_colours(colours[calm], _APART[grey]) or [int(colours.min())]
    if len(main) == 1:  # Strokes too thin to have an inside: the colour furthest from the background is theirs.
        distance = _distance(channels, main[0])
        if distance.max() > _APART[grey]:
            main.append(int(colours.ravel()[distance.argmax()]))
        elif distance.any():
            raise InputError(_NOT_A_MASK)

    result, least = np.empty_like(colours), np.full(colours.shape, 2**14, np.int16)
    for colour in main:
        distance = _distance(channels, colour)
        if len(main) > 2:  # Half-way from black to white is not the grey label, unless that label lies near by.
            near = calm & (distance <= _APART[grey] // 2)
            for _ in range(4):
                near = _around(near, np.maximum)
            distance[~near] += 128
        np.copyto(result, colour, where=distance < least)
        np.minimum(least, distance, out=least)
    if np.count_nonzero(least <= 5) < 0.65 * least.size:
        raise InputError(_NOT_A_MASK)
    return result


def _main_colours(colours: Array, apart: int) -> list[int]:
    """The commonest colour, then the commonest that is unlike it, and so on."""
    present, numbers = compact(colours)
    counts, channels = np.bincount(numbers), [present >> shift & 255 for shift in (16, 8, 0)]
    main: list[int] = []
    left = counts.copy()
    while left.any():
        colour, count = int(present[left.argmax()]), left.max()
        alike = _distance(channels, colour) <= apart
        if left[alike].sum() >= 4 and counts[alike].max() <= 2 * count:  # A peak, not the tail of another colour.
            main.append(colour)
        left[alike] = 0
        if len(main) > _MOST_COLOURS:
            raise InputError(_NOT_A_MASK)
    return main


def _distance(channels: list[Array], colour: int) -> Array:
    return np.max([abs(c - (colour >> shift & 255)) for c, shift in zip(channels, (16, 8, 0), strict=False)], axis=0)


def _around(array: Array, pick: Callable[..., Array]) -> Array:
    """The minimum or maximum over 3 × 3 pixels of each plane."""
    for _ in range(2):
        result = array.copy(order="K")
        pick(result[..., 1:], array[..., :-1], out=result[..., 1:])
        pick(result[..., :-1], array[..., 1:], out=result[..., :-1])
        array = result.swapaxes(-1, -2)
    return array
