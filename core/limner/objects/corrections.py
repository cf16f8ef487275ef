"""Corrections by hand, as plain data that can be applied again to objects with other numbers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_mask, require_shape
from limner.grid.labels import as_labels, bounding_box
from limner.objects.editor import Editor
from limner.objects.numbering import label_objects
from limner.options import require_choice
from limner.strokes import Stroke

OF_OBJECTS = ("delete", "merge", "split", "classify")  # These act on whole objects, and so have an extent.
OF_PIXELS = ("paint", "add", "erase")
OF_ALL = ("fill_holes", "keep_largest")  # These have no stroke.
WITH_CLASS = ("classify", "paint", "add")  # The label of their stroke is the number of a class.

# An object is still the same one if its outline has moved outwards by no more than a pixel and this share of its
# width. That allows 1.44 times the area, so two objects of like size that have joined no longer pass for one of them.
_DRIFT = 0.1
_NO_EFFECT = {
    "delete": "There is no object under it.",
    "classify": "There is no object under it.",
    "merge": "It does not run through two objects.",
    "split": "It cuts no object in two. Draw it right across, from outside to outside, where the object is widest "
    "if this is a volume.",
    "fill_holes": "No object has a hole.",
    "keep_largest": "No class has more than one piece.",
}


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
    kind : str
        "delete", "merge" or "split": the objects under the stroke go, become one, or are cut along it.
        "classify": they take the class that is the stroke's label.
        "add": the stroke's pixels become a new object of that class.
        "paint": they join the object of that class which the stroke starts on, or which a brush overlaps most, or
        which lies under it on a neighbouring slice. With no such object they become a new one.
        "erase": they become background.
        "fill_holes": each object gains the background that it encloses.
        "keep_largest": of each class, only the largest connected piece stays.
    stroke : Stroke, optional
        Where it was drawn. The last two kinds have none.
    extent : Extent, optional
        For the first four kinds, the objects that it was made on. It is set aside if those under the stroke have
        outgrown this, so that it never acts on another object. Without an extent it acts on whatever is there.
    """

    kind: str
    stroke: Stroke | None = None
    extent: Extent | None = None

    def __post_init__(self) -> None:
        require_choice(self.kind, (*OF_OBJECTS, *OF_PIXELS, *OF_ALL), "A correction")
        if (self.stroke is None) != (self.kind in OF_ALL):
            raise InputError(f"The correction {self.kind!r} {'takes no' if self.stroke else 'needs a'} stroke.")
        if self.stroke and self.kind in WITH_CLASS and not self.stroke.label:
            raise InputError(f"The correction {self.kind!r} needs the number of a class as its stroke's label.")


@dataclass(frozen=True)
class Corrected:
    """Objects after their corrections, and what became of each correction.

    Attributes
    ----------
    objects : array of int32
        The corrected objects. Those that no correction touched keep their numbers.
    extents : tuple of Extent or None
        For each correction that acts on whole objects, those that lay under its stroke.
    problems : tuple of str
        For each correction, a sentence on why it changed nothing; empty if it acted.
    classes : array of int
        The number of each object's class, and 0 elsewhere. A merged object has the class of most of its pixels.
    """

    objects: Array
    extents: tuple[Extent | None, ...]
    problems: tuple[str, ...]
    classes: Array


def apply_corrections(
    objects: ArrayLike, corrections: Iterable[Correction], *, classes: ArrayLike = 1, within: ArrayLike | None = None
) -> Corrected:
    """Apply each correction in turn, and say which of them could not act.

    Parameters
    ----------
    objects : ([planes,] rows, cols) array of int
        Numbered objects. Corrections go by position, so the numbers do not matter.
    corrections : iterable of Correction
        In the order in which they were made.
    classes : int or array of int
        The number of every object's class, or of each object's, as `label_objects` gives them.
    within : array of bool, optional
        Nothing is painted outside this mask.

    Returns
    -------
    Corrected

    Examples
    --------
    >>> click = Stroke(1, 1, [(0, 0)])
    >>> speck = apply_corrections([[1] + [0] * 29], [Correction("delete", click)]).extents[0]
    >>> apply_corrections([[1] * 30], [Correction("delete", click, speck)]).problems
    ('What is there now is not the object that it was made on.',)
    >>> painted = apply_corrections([[1, 0, 0, 0]], [Correction("paint", Stroke(3, 1, [(0, 1), (0, 2)]))])
    >>> painted.objects.tolist(), painted.classes.tolist()
    ([[1, 2, 2, 0]], [[1, 3, 3, 0]])
    """
    objects, corrections = np.array(as_labels(objects, "objects"), np.int32), tuple(corrections)
    given = as_labels(classes if np.ndim(classes) else np.full((1, 1), classes), "image of classes")
    if np.ndim(classes):
        require_shape(given, objects.shape, "image of classes", "objects")
    if within is not None:
        require_shape(within := as_mask(within), objects.shape, "mask", "objects")
    editor = Editor(objects, given.astype(np.min_scalar_type(given.max()), copy=False) * (objects > 0), within)
    extents, problems = [], []
    for correction in corrections:
        stroke, kind = correction.stroke, correction.kind
        extents.append(extent := _extent(*editor.under(stroke)[1:]) if stroke and kind in OF_OBJECTS else None)
        if correction.extent and extent and extent.pixels and not correction.extent.holds(extent):
            problems.append("What is there now is not the object that it was made on.")
        else:
            edit = getattr(editor, kind)
            problems.append("" if (edit(stroke) if stroke else edit()) else _NO_EFFECT[kind])
    merged = any(correction.kind == "merge" for correction in corrections)
    classes = label_objects(objects, editor.classes) if merged else editor.classes
    return Corrected(objects, tuple(extents), tuple(problems), classes)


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


def _extent(window: tuple[slice, ...], chosen: Array) -> Extent:
    """That of the `chosen` pixels of a `window`."""
    if not chosen.any():
        return Extent((0,) * chosen.ndim, (1,) * chosen.ndim, 0)
    spans = [
        (outer.start + inner.start, outer.start + inner.stop)
        for outer, inner in zip(window, bounding_box(chosen), strict=True)
    ]
    start, stop = zip(*spans, strict=True)
    return Extent(start, stop, int(np.count_nonzero(chosen)))
