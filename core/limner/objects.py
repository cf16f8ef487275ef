"""From a segmentation to numbered objects, with the corrections that a user made by hand."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_real
from limner.grid.components import label_components
from limner.grid.morphology import on_frame
from limner.options import require_choice
from limner.strokes import Stroke, paint


def connected_objects(labels: ArrayLike, *, background: int = 0) -> Array:
    """Number each connected part of each label, leaving out 0 and `background`. Corners count as touching."""
    labels = as_real(labels, "labels")
    return label_components(labels * (labels != background) if background else labels, connectivity=labels.ndim)[0]


@dataclass(frozen=True)
class Correction:
    """An edit by hand: "delete" or "merge" the objects under `stroke`, or "split" them along it."""

    kind: str
    stroke: Stroke

    def __post_init__(self) -> None:
        require_choice(self.kind, ("delete", "merge", "split"), "A correction")


def correct_objects(objects: ArrayLike, corrections: Iterable[Correction]) -> Array:
    """`objects` after each correction in turn. They act on positions, so they still apply if the numbers change."""
    from limner import measure

    objects = np.array(as_real(objects, "objects"), np.int32)
    for correction in corrections:
        where, plane = paint(objects.shape, [correction.stroke]) > 0, correction.stroke.plane
        if correction.kind == "split":
            objects = measure.split_objects_along(objects, where, axis=None if plane is None else plane[0])
        else:
            objects = (measure.delete_objects if correction.kind == "delete" else measure.merge_objects)(objects, where)
    return objects


def border_label(labels: ArrayLike) -> int:
    """The label that holds most of the image's frame, which is usually the background."""
    labels = as_real(labels, "labels")
    values, counts = np.unique(on_frame(labels), return_counts=True)
    return int(values[counts.argmax()])
