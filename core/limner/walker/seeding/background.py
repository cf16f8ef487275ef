"""What stands for the background when little of it is painted: the image's frame, or a box around the object."""

from dataclasses import dataclass, replace

import numpy as np

from limner.arrays import Array, InputError
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.grid.labels import bounding_box
from limner.grid.morphology import boundary, fill_holes
from limner.objects import background_label
from limner.walker.image.picture import Picture
from limner.walker.seeding.seeds import Seeds

OBJECT, BACKGROUND = 1, 2  # The labels that mean this by convention.
NEARER = 0.6  # A label claims a pixel of the frame if its seeds are this much nearer to it than any other's.
SEEDED = 0.1  # The share of a box that gets seeds.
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
    pixels = _some(np.flatnonzero(outer if outer.any() else boundary(picture.inside)), POINTS)
    if len(seeds.values) < 2 or not len(pixels):
        return None

    def places(flat: Array) -> Array:
        return np.array(np.unravel_index(flat, picture.shape)) * np.c_[list(picture.spacing)] / min(picture.spacing)

    strokes = (places(_some(seeds.pixels[seeds.labels == label], SEEDS)) for label in range(len(seeds.values)))
    distances = np.array([_distances(places(pixels), stroke).min(1, initial=np.inf) for stroke in strokes]) + 0.5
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


def with_second_label(picture: Picture, seeds: Seeds, drawn: Array) -> Seeds:
    """Complete the seeds of one label. An object gains a background with no seeds, for which the frame will stand."""
    if seeds.values[0] != BACKGROUND:
        return with_background(seeds)
    completed = with_enclosed(picture, seeds.among(np.array([OBJECT, BACKGROUND], seeds.values.dtype)), drawn)
    if len(completed.pixels) == len(seeds.pixels):
        raise InputError("Only label 2, the background, has seeds; paint the object with label 1, or surround it.")
    return completed


def with_enclosed(picture: Picture, seeds: Seeds, drawn: Array) -> Seeds:
    """The seeds of an object and the background, with more of the object's in whatever area they enclose.

    Those lie deep inside, in a colour unlike the background's. `drawn` has the seeds outside the mask too, so that a
    box is still closed where it crosses the mask.
    """
    window, inner = enclosure(drawn)
    ring, index = (
        (drawn[window] == BACKGROUND) & picture.inside[window],
        np.arange(drawn.size).reshape(drawn.shape)[window],
    )
    depth = distance_to(~inner) * picture.inside[window]
    if not (depth.any() and ring.any()):
        return seeds
    values = np.array([channel[window] for channel in picture.channels]).astype(float)
    colours = gaussian(values / (abs(values).max() or 1), (0, *[float(depth.max()) / 20] * 2)).reshape(len(values), -1)
    within = _some(np.flatnonzero(depth), 4 * POINTS)
    apart = _distances(colours[:, within], colours[:, _some(np.flatnonzero(ring), 2 * SEEDS)])
    unlike = np.quantile(apart, 0.25, axis=1)  # Not the least: the box may cut through something like the object.
    score = (unlike + 1e-9) * depth.flat[within]
    best = index.flat[within[score >= np.quantile(score, 1 - SEEDED)]]
    labels = np.full(len(best), int(seeds.values[0] == BACKGROUND))
    return replace(seeds, pixels=np.append(seeds.pixels, best), labels=np.append(seeds.labels, labels))


def enclosure(marks: Array) -> tuple[tuple[slice | int, ...], Array]:
    """A 2-D window around `marks`, and the pixels there that they enclose. In a volume it is on their fullest slice."""
    window: list[slice | int] = list(bounding_box(marks != 0))
    if marks.ndim == 3:
        counts = [np.count_nonzero(marks, tuple({0, 1, 2} - {axis})) for axis in range(3)]
        axis = int(np.argmax([each.max() for each in counts]))
        window[axis] = int(counts[axis].argmax())
    return tuple(window), fill_holes(ring := marks[tuple(window)] != 0) & ~ring


def _distances(points: Array, others: Array) -> Array:
    """The distance from each column of `points` to each column of `others`."""
    return np.sqrt(np.square(points[:, :, None] - others[:, None]).sum(0))


def _some(values: Array, count: int) -> Array:
    return values[:: len(values) // count | 1]
