"""What a box around an object means beside the strokes before it. Box after box gives object after object."""

from collections.abc import Sequence

import numpy as np

from limner.arrays import Array
from limner.strokes import Stroke
from limner_app.state.engine.scene import Scene
from limner_app.state.workspaces.seeds.labels import USUAL_BACKGROUND

_SAME_BOX = 0.6  # The intersection over union from which a box is another try at the one before.


def redraws(box: Stroke, other: Stroke) -> bool:
    """Whether `box` is another try at the `other` stroke, which it then replaces."""
    if not (box.around and other.around and box.plane == other.plane):
        return False
    starts, stops = ([end(each.points, axis=0) for each in (box, other)] for end in (np.min, np.max))
    shared = (np.min(stops, axis=0) - np.max(starts, axis=0)).clip(0).prod(dtype=float)
    return bool(shared >= _SAME_BOX * (np.subtract(stops, starts).prod(1, dtype=float).sum() - shared))


def begins_object(stroke: Stroke, earlier: Sequence[Stroke]) -> bool:
    """Whether a stroke is of a new object: a box with no object's seeds in it, or such seeds outside the last box.

    In a volume none is, since strokes and boxes on several slices can be of one object.
    """
    if stroke.plane or not earlier:
        return False
    if stroke.around:
        return not any(_is_seed(each) and _within(each, stroke).all() for each in earlier)
    boxes = [each for each in earlier if each.around]
    return bool(boxes and _is_seed(stroke) and not _within(stroke, boxes[-1]).any())


def is_boxed(scene: Scene) -> bool:
    """Whether the strokes on the grid are of the object in a box."""
    return any(stroke.around and scene.grid.stroke(stroke) for stroke in scene.step.strokes)


def began_with_box(scene: Scene) -> bool:
    """Whether a box came before any of the object's seeds, which then add to what it found."""
    telling = (each for each in scene.step.strokes if (each.around or _is_seed(each)) and scene.grid.stroke(each))
    return next((bool(each.around) for each in telling), False)


def boxed_class(scene: Scene) -> int:
    """The class that was chosen when the last box was drawn around an object."""
    return next((stroke.around for stroke in scene.step.strokes[::-1] if stroke.around), scene.classes.first)


def _is_seed(stroke: Stroke) -> bool:
    return stroke.label not in (0, USUAL_BACKGROUND)


def _within(stroke: Stroke, box: Stroke) -> Array:
    """Which of a stroke's points lie in a box."""
    return ((np.min(box.points, axis=0) <= stroke.points) & (stroke.points <= np.max(box.points, axis=0))).all(1)
