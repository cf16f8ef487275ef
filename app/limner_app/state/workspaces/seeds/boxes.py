"""What a box around an object means beside the strokes before it. Box after box gives object after object."""

from collections.abc import Iterable

import numpy as np

from limner.strokes import Stroke
from limner_app.state.workspaces.seeds.labels import USUAL_BACKGROUND

_SAME_BOX = 0.6  # The intersection over union from which a box is another try at the one before.


def redraws(box: Stroke, other: Stroke) -> bool:
    """Whether `box` is another try at the `other` stroke, which it then replaces."""
    if not (box.around and other.around and box.plane == other.plane):
        return False
    starts, stops = ([end(each.points, axis=0) for each in (box, other)] for end in (np.min, np.max))
    shared = (np.min(stops, axis=0) - np.max(starts, axis=0)).clip(0).prod(dtype=float)
    return bool(shared >= _SAME_BOX * (np.subtract(stops, starts).prod(1, dtype=float).sum() - shared))


def begins_object(box: Stroke, earlier: Iterable[Stroke]) -> bool:
    """Whether `box` is around a new object. One around seeds confines theirs, as do boxes on a volume's slices."""
    if not box.around or box.plane:
        return False
    start, stop = np.min(box.points, axis=0), np.max(box.points, axis=0)
    seeds = (each.points for each in earlier if each.label not in (0, USUAL_BACKGROUND))
    return not any(((start <= points) & (points <= stop)).all() for points in seeds)
