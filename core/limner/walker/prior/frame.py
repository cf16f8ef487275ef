"""The frame of a photograph is mostly background, and shows parts of it that no stroke touches."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.walker.lattice import Lattice
from limner.walker.seeds import Seeds

MAJORITY = 2 / 3  # The background's seeds are the nearest to this share of the frame.
POINTS, SEEDS = 512, 64  # About how many pixels of the frame, and seeds of each label, are measured.


@dataclass(frozen=True)
class Backdrop:
    """The background's label, some pixels on the frame, and how far each stands for that label: about 1 in all."""

    label: int
    pixels: Array
    weights: Array


def find_backdrop(lattice: Lattice, seeds: Seeds) -> Backdrop | None:
    """The backdrop of a 2-D colour image in which one label's seeds surround the others'.

    The frame counts for less near the other labels' seeds, so that an object may reach it. Grey images and volumes have
    no backdrop: they mostly show fields of objects that run off every side.
    """
    picture = lattice.picture
    if not lattice.scale.lab or len(picture.shape) != 2 or len(seeds.values) < 2:
        return None
    frame = picture.inside.copy()
    frame[1:-1, 1:-1] = False
    pixels = _some(np.flatnonzero(frame), POINTS)

    def places(flat: Array) -> Array:
        rows, cols = np.divmod(flat, picture.shape[1])
        return rows + 1j * cols * (picture.spacing[1] / picture.spacing[0])

    strokes = (places(_some(seeds.pixels[seeds.labels == label], SEEDS)) for label in range(len(seeds.values)))
    distances = np.array([abs(places(pixels)[:, None] - stroke).min(1, initial=1e30) for stroke in strokes])
    votes = np.bincount(distances.argmin(0), minlength=1)
    if votes.max() <= MAJORITY * len(pixels):
        return None
    label = int(votes.argmax())
    others = np.delete(distances, label, 0).min(0)
    return Backdrop(label, pixels, np.square(2 * others / (others + distances[label])) / len(pixels))


def _some(values: Array, count: int) -> Array:
    return values[:: len(values) // count | 1]
