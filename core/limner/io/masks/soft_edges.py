"""Masks whose edges were blurred by anti-aliasing or JPEG. Colours are packed as 0xRRGGBB, and grey has R = G = B."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from limner.arrays import Array, InputError
from limner.grid.labels import compact

WHITE = 0xFFFFFF

_FLAT = 24  # The most that a channel varies within 3 × 3 pixels inside a region.
_APART = {True: 20, False: 56}  # The least difference between two labels, in grey and in colour.
_SAME_HUE = 0.85  # The least cosine between two shades of one colour, seen from the background.
_MOST_COLOURS = 32
_NOT_A_MASK = "This looks like a photograph, or a mask whose labels JPEG has run together. Use a mask saved as PNG."


def pack_colours(rgb: Array) -> Array:
    """uint8 RGB on the last axis, as one int32."""
    return (rgb[..., 0].astype(np.int32) << 8 | rgb[..., 1]) << 8 | rgb[..., 2]


def distinct(colours: Array) -> Array:
    """The colours that occur, ascending. Only the start of each run is looked at, which saves memory."""
    flat = colours.ravel()
    return compact(flat[np.append(True, flat[1:] != flat[:-1])])[0]


def is_soft(colours: Array) -> bool:
    """Whether a mask has soft edges: most of its values fill no patch, and lie between a lower and a higher one."""
    if len(distinct(colours)) < 5:
        return False
    present, numbers = compact(colours.ravel())
    counts = np.bincount(numbers)
    numbered = (np.diff(present) == 0x010101).all() and counts[-1] <= 8 * np.median(counts)
    # Consecutive greys are the numbers of objects, unless they are both many and large, as in a smooth photograph.
    if numbered and min(len(present), np.median(counts)) <= 32:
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
    flat = np.all([_around(c, np.maximum) - _around(c, np.minimum) <= _FLAT for c in channels], axis=0)
    main = _main_colours(colours[flat], _APART[grey]) or [int(colours.min())]
    strokes = _stroke_colours(colours, channels, main) if len(main) == 1 or not grey else []
    if len(main + strokes) == 1 and _distance(channels, main[0]).any():
        raise InputError(_NOT_A_MASK)

    result, least = np.empty_like(colours), np.full(colours.shape, 2**14, np.int16)
    for colour in main + strokes:
        distance = _distance(channels, colour)
        # A blend of two labels can look like a third, so a label is penalised over 4 pixels from its sure pixels.
        if len(main + strokes) > 2:
            near = (
                (distance <= _APART[grey]) if colour in strokes or not grey else flat & (distance <= _APART[grey] // 2)
            )
            for _ in range(4):
                near = _around(near, np.maximum)
            distance[~near] += 128
        np.copyto(result, colour, where=distance < least)
        np.minimum(least, distance, out=least)
    # In a mask, most pixels are close to the colour that they took.
    if np.count_nonzero(least <= (6 if grey else 12)) < 0.65 * least.size:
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
        if left[alike].sum() >= 8 and counts[alike].max() <= 2 * count:  # A peak, not the tail of another colour.
            main.append(colour)
        left[alike] = 0
        if len(main) > _MOST_COLOURS:
            raise InputError(_NOT_A_MASK)
    return main


def _stroke_colours(colours: Array, channels: list[Array], main: list[int]) -> list[int]:
    """The colours of strokes that are too thin to have a flat inside.

    Seen from the background colour, the blends of one stroke lie in one direction, and its own colour is the furthest.
    """
    strong = colours[_distance(channels, main[0]) > 64]

    def from_background(packed: Array) -> Array:
        return np.column_stack([(packed >> shift & 255) - (main[0] >> shift & 255) for shift in (16, 8, 0)]) * 1.0

    strokes: list[int] = []
    offsets = from_background(strong)
    lengths = np.linalg.norm(offsets, axis=1)
    known = from_background(np.array(main[1:], np.int32))
    blends = [*known, *(one + other for one, other in combinations(known, 2))]
    for direction in blends:
        lengths[offsets @ direction > _SAME_HUE * lengths * np.linalg.norm(direction)] = 0
    while lengths.max(initial=0) > (100 if len(main + strokes) > 1 else 0) and len(strokes) < _MOST_COLOURS:
        furthest = lengths.argmax()
        alike = (offsets @ offsets[furthest] > _SAME_HUE * lengths * lengths[furthest]) & (lengths > 0)
        if np.count_nonzero(alike) >= 16 or len(main + strokes) == 1:
            strokes.append(int(strong[furthest]))
        lengths[alike] = 0
    return strokes


def _distance(channels: list[Array], colour: int) -> Array:
    """The largest difference from `colour` in any channel."""
    return np.max([abs(c - (colour >> shift & 255)) for c, shift in zip(channels, (16, 8, 0), strict=False)], axis=0)


def _around(array: Array, pick: Callable[..., Array]) -> Array:
    """The minimum or maximum over 3 × 3 pixels of each plane."""
    for _ in range(2):
        result = array.copy(order="K")
        pick(result[..., 1:], array[..., :-1], out=result[..., 1:])
        pick(result[..., :-1], array[..., 1:], out=result[..., :-1])
        array = result.swapaxes(-1, -2)
    return array
