"""A box, or any closed line of background: what it encloses, and a first guess at the object's seeds."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.edt import distance_to
from limner.grid.filters import quick_blur
from limner.grid.labels import bounding_box
from limner.grid.morphology import fill_holes
from limner.walker.image.picture import Picture
from limner.walker.seeding.background import BACKGROUND, OBJECT, POINTS, SEEDS, distances_between, some
from limner.walker.seeding.seeds import Seeds

MARGIN = 0.2  # The window reaches this share of the box's side beyond it.
CORE = 0.1  # The share of a box that the first guess seeds.


@dataclass(frozen=True)
class Box:
    """The `inner` pixels of a 2-D `window`, which a line of seeds encloses."""

    window: tuple[slice | int, ...]
    inner: Array

    @classmethod
    def of(cls, line: Array) -> "Box":
        """What the mask `line` encloses, which may be nothing. In a volume it is on the line's fullest slice."""
        window: list[slice | int] = list(bounding_box(line))
        if line.ndim == 3:
            counts = [np.count_nonzero(line, tuple({0, 1, 2} - {axis})) for axis in range(3)]
            axis = int(np.argmax([each.max() for each in counts]))
            window[axis] = int(counts[axis].argmax())
        for axis, side in enumerate(window):
            if isinstance(side, slice):
                margin = int(MARGIN * (side.stop - side.start))
                window[axis] = slice(max(side.start - margin, 0), side.stop + margin)
        return cls(tuple(window), fill_holes(ring := line[tuple(window)]) & ~ring)

    def crop(self, picture: Picture) -> Picture:
        """The `picture` within the window."""
        spacing = tuple(picture.spacing[axis] for axis, side in enumerate(self.window) if isinstance(side, slice))
        return Picture(picture.channels[:, *self.window], picture.inside[self.window], spacing, picture.options)

    def marks(self, seeds: Seeds, shape: tuple[int, ...]) -> Array:
        """The window's image of the `seeds` of an object and the background, under their conventional labels."""
        marks = np.zeros(shape, np.uint8)
        marks.flat[seeds.pixels] = np.where(seeds.labels == object_label(seeds), OBJECT, BACKGROUND)
        return marks[self.window]

    def rim(self, shape: tuple[int, ...], width: int) -> Array:
        """The window's pixels that lie within `width` of the frame of an image of `shape`."""
        sides = [(np.arange(n)[side], n) for side, n in zip(self.window, shape, strict=True) if isinstance(side, slice)]
        return np.logical_or.outer(*((places < width) | (places >= n - width) for places, n in sides))

    def pixels(self, places: Array, shape: tuple[int, ...]) -> Array:
        """The flat positions in an image of `shape` of flat `places` in the window."""
        within = iter(np.unravel_index(places, self.inner.shape))
        at = [side.start + next(within) if isinstance(side, slice) else side for side in self.window]
        return np.ravel_multi_index(at, shape)

    def with_core(self, picture: Picture, seeds: Seeds) -> Seeds:
        """The `seeds` of an object and the background, with more of the object's deep inside, in an unlike colour."""
        crop, marks = self.crop(picture), self.marks(seeds, picture.shape)
        depth, line = distance_to(~self.inner) * (crop.inside & (marks == 0)), np.flatnonzero(marks == BACKGROUND)
        if not (depth.any() and len(line)):
            return seeds
        values = crop.channels.astype(float)
        blurred = quick_blur(values / (abs(values).max() or 1), np.array([0, 1, 1]) * depth.max() / 20)
        colours, within = blurred.reshape(len(values), -1), some(np.flatnonzero(depth), 4 * POINTS)
        apart = distances_between(colours[:, within], colours[:, some(line, 2 * SEEDS)])
        unlike = np.quantile(apart, 0.25, axis=1)  # Not the least: the box may cut through something like the object.
        score = (unlike + 1e-9) * depth.flat[within]
        core = within[score >= np.quantile(score, 1 - CORE)]
        return seeds.with_more(self.pixels(core, picture.shape), object_label(seeds))


def object_label(seeds: Seeds) -> int:
    """Of two labels, the index of the one that is not the background."""
    return int(seeds.values[0] == BACKGROUND)
