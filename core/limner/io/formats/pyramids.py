"""Tiled images and their pyramids: which level and which part of it to decode."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from limner.arrays import Array, InputError, describe_shape
from limner.io.formats.axes import Axes
from limner.io.image import Image, Selection
from limner.io.limits import check_index, fits


@dataclass(frozen=True)
class Cut:
    """The `rows` and `cols` of one `level`, whose pixels are `scale` times as large as those at full resolution."""

    level: int
    rows: slice
    cols: slice
    scale: Sequence[float]
    axes: Axes

    def describe(self, image: Image, levels: Sequence[Axes], selection: Selection) -> Image:
        """`image`, which has the calibration of the full resolution, with its own and with what it is a part of."""
        full, region, notices = describe_shape(levels[0].shape), None, []
        if selection.region is not None:
            (top, bottom), (left, right) = (
                (round(part.start * step), min(round(part.stop * step), length))
                for part, step, length in zip((self.rows, self.cols), self.scale[1:], levels[0].shape[-2:], strict=True)
            )
            region = (top, left, bottom, right)
            notices.append(
                f"This is a part of an image of {full} pixels. Positions count from its corner, at row {top:,} and "
                f"column {left:,}."
            )
        if self.level and selection.level is None:
            what = "The part is" if region else f"At {full} pixels the image is"
            notices.append(
                f"{what} too large; the largest level that fits was read: level {self.level}, with pixels "
                f"{self.scale[-1]:.3g} times as wide."
            )
        own = image.spacing or ()
        spacing = tuple(step * scale for step, scale in zip(own, self.scale[3 - len(own) :], strict=True)) or None
        shapes = tuple(level.shape for level in levels)
        return image.noting(*notices, spacing=spacing, level=self.level, levels=shapes, region=region)


def choose_cut(levels: Sequence[Axes], itemsize: int, selection: Selection, steps: Sequence[int] = ()) -> Cut:
    """The chosen region of the chosen level, or else of the largest level at which it is within the limits.

    `steps` gives the width of each level's pixels, where that is known better than from its shape.
    """
    height, width = levels[0].shape[-2:]
    top, left, bottom, right = (0, 0, height, width) if selection.region is None else selection.region
    if selection.region is not None and not (0 <= top < min(bottom, height) and 0 <= left < min(right, width)):
        raise InputError(
            f"The region {selection.region} holds nothing of this image of {describe_shape((height, width))} pixels. "
            "Give its top, left, bottom and right, in pixels at full resolution."
        )

    def span(start: int, stop: int, step: float, length: int) -> slice:
        return slice(min(math.floor(start / step + 1e-6), length - 1), min(math.ceil(stop / step - 1e-6), length))

    cuts = []
    for number, axes in enumerate(levels):
        scale = [levels[0].count(role) / axes.count(role) for role in "ZYX"]
        scale[1:] = [steps[number]] * 2 if steps else scale[1:]
        rows, cols = span(top, bottom, scale[1], axes.count("Y")), span(left, right, scale[2], axes.count("X"))
        cuts.append(Cut(number, rows, cols, scale, axes.resized(rows.stop - rows.start, cols.stop - cols.start)))
    if selection.level is not None:
        check_index("level", selection.level, len(cuts))
        return cuts[selection.level]
    return next((cut for cut in cuts if fits(cut.axes.shape, cut.axes.count("C") * itemsize)), cuts[-1])


def paste(canvas: Array, tile: Array, corner: Sequence[int]) -> None:
    """Copy whatever of `tile` lies on `canvas` when its first element is at `corner`."""
    ends = [
        (max(at, 0), max(min(at + n, size), at, 0))
        for at, n, size in zip(corner, tile.shape, canvas.shape, strict=True)
    ]
    part = tile[tuple(slice(start - at, stop - at) for (start, stop), at in zip(ends, corner, strict=True))]
    if part.size:
        canvas[tuple(slice(*end) for end in ends)] = part
