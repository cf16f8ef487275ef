"""Sentences for the user, where what the network found is probably not what the image shows."""

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components
from limner.grid.morphology import dilate
from limner.grid.resample import resize

_ACROSS = 11  # An image is judged with this many pixels to an object.
# These were set on fibres, vessels and whole cells, against nuclei in culture and in tissue.
_UNSURE = 0.15  # The share of what may be objects that lies away from anything sure.
_ALIKE = 0.3  # Spaces differ from the background by less than this share of the contrast of their walls.
_ADVICE = (
    "For branched or thin objects, use a threshold. "
    "For whole cells, choose the channel or set the diameter of their nuclei, and count those."
)


def doubts(inside: Array, grey: Array, diameter: float) -> tuple[str, ...]:
    """About the probabilities `inside`, of objects of this `diameter` in the image `grey`."""
    if inside.max() <= 0.5:
        return ("The network sees no objects here. Set their diameter, or use a threshold.",)
    if grey.ndim == 3:  # The plane that holds the most stands for the volume.
        plane = inside.sum((1, 2)).argmax()
        inside, grey = inside[plane], grey[plane]
    shape = [max(round(side * min(_ACROSS / diameter, 1)), 1) for side in grey.shape]
    inside = resize(inside, shape)
    likely, sure = inside > 0.4, inside > np.interp(diameter, [7, 13], [0.65, 0.85])  # A small object is all rim.
    smudge = min(_ACROSS**2, sure.size / 100) * sure.any()  # One in a wide field is no cause for doubt.
    if np.count_nonzero(likely & ~dilate(sure, 2)) > max(_UNSURE * np.count_nonzero(likely), smudge):
        return (f"The network is unsure of much of this image, so check the objects. {_ADVICE}",)
    if _are_spaces(inside > 0.5, resize(grey, shape)):
        return ("These objects are the spaces between lines. To find vessels or fibres themselves, use a threshold.",)
    return ()


def _are_spaces(objects: Array, grey: Array) -> bool:
    """Whether the `objects` look like the background, and adjoin, which bubbles do not."""
    near = dilate(objects, 2)
    if near.all() or not objects.any():
        return False
    parts = (grey[each] for each in (objects, ~near, near & ~objects))
    own, ground, walls = (each[:: each.size // 2**10 | 1] for each in parts)
    if abs((level := np.median(own)) - np.median(ground)) >= _ALIKE * np.quantile(abs(walls - level), 0.9):
        return False
    clusters = np.bincount(label_components(near)[0][objects])
    return bool(clusters.max() > max(clusters.sum() / 2, 3 * _ACROSS**2))
