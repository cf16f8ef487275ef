"""What stands for the background when little of it is painted: the image's frame."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.morphology import boundary
from limner.objects import background_label
from limner.walker.image.picture import Picture
from limner.walker.seeding.seeds import Seeds

OBJECT, BACKGROUND = 1, 2  # The labels that mean this by convention.
NEARER = 0.6  # A label claims a pixel of the frame if its seeds are this much nearer to it than any other's.
POINTS, SEEDS = 512, 64  # About how many pixels of the frame or of a box, and seeds of each label, are measured.


@dataclass(frozen=True)
class Frame:
    """The background's index among the labels, some pixels on the frame, and how far each stands for the background."""

    label: int
    pixels: Array
    weights: Array


def find_frame(picture: Picture, seeds: Seeds) -> Frame | None:
    """The frame, if one label is the background. It counts for less near an object's seeds, so objects may reach it."""
    outer = picture.inside.copy()
    outer[tuple(slice(1, -1) if n > 1 else slice(None) for n in picture.shape)] = False
    pixels = some(np.flatnonzero(outer if outer.any() else boundary(picture.inside)), POINTS)
    if len(seeds.values) < 2 or not len(pixels):
        return None

    def places(flat: Array) -> Array:
        return np.array(np.unravel_index(flat, picture.shape)) * np.c_[list(picture.spacing)] / min(picture.spacing)

    strokes = (places(some(seeds.pixels[seeds.labels == label], SEEDS)) for label in range(len(seeds.values)))
    distances = np.array([distances_between(places(pixels), stroke).min(1, initial=np.inf) for stroke in strokes]) + 0.5
    # What no label clearly claims goes to the conventional background. A label with no seeds claims the whole frame.
    reach = np.nan_to_num(distances, posinf=0)
    nearest, second = np.sort(reach, 0)[:2]
    claims = np.where(nearest < NEARER * second, seeds.values[reach.argmin(0)], BACKGROUND)
    if (value := background_label(claims[None])) not in seeds.values:
        return None
    label = seeds.values.tolist().index(value)
    others = np.minimum(np.delete(distances, label, 0).min(0), 1e9)
    own = np.minimum(distances[label], others.mean())
    return Frame(label, pixels, np.square(2 * others / (others + own)) / len(pixels))


def with_background(seeds: Seeds) -> Seeds:
    """With a background among the labels. If it has no seeds, the frame will stand for it."""
    return seeds.among(np.union1d(seeds.values, [BACKGROUND]).astype(seeds.values.dtype))


def distances_between(points: Array, others: Array) -> Array:
    """The distance from each column of `points` to each column of `others`."""
    return np.sqrt(np.square(points[:, :, None] - others[:, None]).sum(0))


def some(values: Array, count: int) -> Array:
    """About `count` of the `values`, evenly spread."""
    return values[:: len(values) // count | 1]
