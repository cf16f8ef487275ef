"""From a segmentation to numbered objects, with the corrections that a user made by hand."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_real, require_shape
from limner.grid.components import label_components
from limner.grid.labels import as_labels, bounding_box
from limner.grid.morphology import on_frame
from limner.metrics.overlap import label_pairs
from limner.options import require_choice
from limner.strokes import Stroke, paint

# An object is still the same one if its outline has moved outwards by no more than a pixel and this share of its
# width. That allows 1.44 times the area, so two objects of like size that have joined no longer pass for one of them.
_DRIFT = 0.1
_NO_EFFECT = {
    "delete": "There is no object under it.",
    "merge": "It does not run through two objects.",
    "split": "It cuts no object in two. Draw it right across, from outside to outside, where the object is widest "
    "if this is a volume.",
}


def connected_objects(labels: ArrayLike, *, background: int = 0) -> Array:
    """Number each connected part of each label. Corners count as touching.

    Parameters
    ----------
    labels : ([planes,] rows, cols) array of int or bool
        A segmentation, in which 0 is no object.
    background : int
        One more label that is no object.

    Returns
    -------
    array of int
        The objects, numbered from 1.

    Examples
    --------
    >>> connected_objects([[1, 2, 1], [1, 2, 3]], background=2).tolist()
    [[1, 0, 2], [1, 0, 3]]
    """
    labels = as_real(labels, "labels")
    return label_components(labels * (labels != background) if background else labels, connectivity=labels.ndim)[0]


def background_label(labels: ArrayLike, *, usual: int | None = None) -> int:
    """The label that stands for the background.

    Parameters
    ----------
    labels : ([planes,] rows, cols) array of int
        A segmentation, in which 0 is unlabelled.
    usual : int, optional
        The label that is the background by convention, if any pixel has it.

    Returns
    -------
    int
        `usual`, or else the label that holds most of the image's frame. It is 0 if no label touches the frame.

    Examples
    --------
    >>> background_label([[3, 3, 3], [3, 1, 3], [1, 3, 3]], usual=2)
    3
    """
    labels = as_real(labels, "labels")
    if usual is not None and (labels == usual).any():
        return usual
    frame = on_frame(labels)
    values, counts = np.unique(frame[frame != 0], return_counts=True)
    return int(values[counts.argmax()]) if len(values) else 0


def label_objects(objects: ArrayLike, labels: ArrayLike) -> Array:
    """Give each object, as a whole, the label that most of its pixels have.

    Parameters
    ----------
    objects : ([planes,] rows, cols) array of int
        Numbered objects, perhaps corrected by hand.
    labels : array of int
        The segmentation that they were made from.

    Returns
    -------
    array of int
        The labels of the objects, and 0 elsewhere.

    Examples
    --------
    >>> label_objects([[1, 1, 1, 0]], [[3, 3, 5, 2]]).tolist()
    [[3, 3, 3, 0]]
    """
    objects, labels = as_labels(objects, "objects"), as_labels(labels)
    require_shape(labels, objects.shape, "label image", "objects")
    numbers, under, pixels = label_pairs(objects, labels)
    label_of, rising = np.zeros(int(objects.max()) + 1, labels.dtype), np.argsort(pixels, kind="stable")
    label_of[numbers[rising]] = under[rising]
    label_of[0] = 0
    return label_of[objects]


def add_objects(earlier: ArrayLike, later: ArrayLike) -> Array:
    """Put two images of objects together. The earlier objects keep their pixels and their numbers.

    Parameters
    ----------
    earlier, later : ([planes,] rows, cols) array of int
        Numbered objects.

    Returns
    -------
    array of int32
        The `later` objects are numbered on from the highest of the `earlier`.

    Examples
    --------
    >>> add_objects([[2, 2, 0, 0]], [[0, 1, 1, 0]]).tolist()
    [[2, 2, 3, 0]]
    """
    earlier, later = (as_labels(each, "objects").astype(np.int32) for each in (earlier, later))
    require_shape(later, earlier.shape, "later one", "earlier image of objects")
    return np.where((earlier == 0) & (later > 0), later + earlier.max(), earlier)


@dataclass(frozen=True)
class Extent:
    """Where some objects lie, and how large they are.

    Attributes
    ----------
    start, stop : tuple of int
        The corners of their bounding box; `stop` is exclusive.
    pixels : int
        Their area or volume.
    """

    start: tuple[int, ...]
    stop: tuple[int, ...]
    pixels: int

    def __post_init__(self) -> None:
        plain = {"start": tuple(map(int, self.start)), "stop": tuple(map(int, self.stop)), "pixels": int(self.pixels)}
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        if len(self.start) != len(self.stop) or any(map(int.__ge__, self.start, self.stop)):
            raise InputError("An extent's box must stop after it starts, along every axis.")

    def holds(self, other: Extent) -> bool:
        """Whether `other` could be these objects, or a part of them, with their outline moved a little."""
        if not (self.pixels and len(self.start) == len(other.start)):
            return False
        sides = np.subtract(self.stop, self.start)
        drift = 1 + _DRIFT * sides
        overhang = np.maximum(np.subtract(self.start, other.start), np.subtract(other.stop, self.stop))
        return bool((overhang <= 2 * drift).all() and other.pixels <= self.pixels * np.prod(1 + 2 * drift / sides))


@dataclass(frozen=True)
class Correction:
    """An edit of objects by hand.

    Attributes
    ----------
    kind : {"delete", "merge", "split"}
        Whether the objects under the stroke go, become one, or are cut along it.
    stroke : Stroke
        Where it was drawn.
    extent : Extent, optional
        The objects that it was made on. It is set aside if those under the stroke have outgrown this, so that it never
        acts on another object. Without an extent it acts on whatever is there.
    """

    kind: str
    stroke: Stroke
    extent: Extent | None = None

    def __post_init__(self) -> None:
        require_choice(self.kind, ("delete", "merge", "split"), "A correction")


@dataclass(frozen=True)
class Corrected:
    """Objects after their corrections, and what became of each correction.

    Attributes
    ----------
    objects : array of int32
        The corrected objects. Those that no correction touched keep their numbers.
    extents : tuple of Extent
        For each correction, the objects that lay under its stroke.
    problems : tuple of str
        For each correction, a sentence on why it changed nothing; empty if it acted.
    """

    objects: Array
    extents: tuple[Extent, ...]
    problems: tuple[str, ...]


def apply_corrections(objects: ArrayLike, corrections: Iterable[Correction]) -> Corrected:
    """Apply each correction in turn, and say which of them could not act.

    Parameters
    ----------
    objects : ([planes,] rows, cols) array of int
        Numbered objects. Corrections go by position, so the numbers do not matter.
    corrections : iterable of Correction
        In the order in which they were made.

    Returns
    -------
    Corrected

    Examples
    --------
    >>> click = Stroke(1, 1, [(0, 0)])
    >>> speck = apply_corrections([[1] + [0] * 29], [Correction("delete", click)]).extents[0]
    >>> apply_corrections([[1] * 30], [Correction("delete", click, speck)]).problems
    ('What is there now is not the object that it was made on.',)
    """
    from limner import measure

    objects = np.array(as_real(objects, "objects"), np.int32)
    extents, problems = [], []
    for correction in corrections:
        where, plane = paint(objects.shape, [correction.stroke]) > 0, correction.stroke.plane
        extents.append(_extent_under(objects, where))
        if correction.extent and extents[-1].pixels and not correction.extent.holds(extents[-1]):
            problems.append("What is there now is not the object that it was made on.")
            continue
        before = objects
        if correction.kind == "split":
            objects = measure.split_objects_along(objects, where, axis=None if plane is None else plane[0])
        else:
            objects = (measure.delete_objects if correction.kind == "delete" else measure.merge_objects)(objects, where)
        problems.append(_NO_EFFECT[correction.kind] if np.array_equal(before, objects) else "")
    return Corrected(objects, tuple(extents), tuple(problems))


def correct_objects(objects: ArrayLike, corrections: Iterable[Correction]) -> Array:
    """Apply each correction in turn.

    Parameters
    ----------
    objects, corrections
        As for `apply_corrections`.

    Returns
    -------
    array of int32
        The corrected objects.

    Examples
    --------
    >>> correct_objects([[1, 0, 2]], [Correction("delete", Stroke(1, 1, [(0, 2)]))]).tolist()
    [[1, 0, 0]]
    """
    return apply_corrections(objects, corrections).objects


def _extent_under(objects: Array, where: Array) -> Extent:
    touched = np.unique(objects[where])
    chosen = np.isin(objects, touched[touched > 0])
    box = bounding_box(chosen) if touched.any() else (slice(0, 1),) * objects.ndim
    return Extent(tuple(span.start for span in box), tuple(span.stop for span in box), int(np.count_nonzero(chosen)))
