"""From a segmentation to numbered objects, and back."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from limner.arrays import Array, as_real, require_shape
from limner.grid.components import label_components
from limner.grid.labels import as_labels, commonest_labels
from limner.grid.morphology import on_frame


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
    return _painted(objects, *commonest_labels(objects, labels, with_zero=True), labels.dtype)


def inherit_classes(objects: ArrayLike, classes: ArrayLike, *, otherwise: int = 1) -> Array:
    """Give each object the class of what it lies on, as a cell has its nucleus's, and a nucleus its tissue's.

    Parameters
    ----------
    objects : ([planes,] rows, cols) array of int
        Numbered objects.
    classes : array of int
        Of the same shape: the numbers of the classes of other objects, with 0 for the background, which has no say.
    otherwise : int
        The class of an object that lies on none.

    Returns
    -------
    array of int
        The class that covers most of each object, and 0 elsewhere.

    Examples
    --------
    >>> inherit_classes([[1, 1, 1, 0, 2]], [[0, 0, 3, 3, 0]]).tolist()
    [[3, 3, 3, 0, 1]]
    """
    objects, classes = as_labels(objects, "objects"), as_labels(classes, "classes")
    require_shape(classes, objects.shape, "image of the classes", "objects")
    numbers, under = commonest_labels(objects, classes)
    return _painted(objects, numbers, np.where(under > 0, under, otherwise), np.int32)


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


def _painted(objects: Array, numbers: Array, values: Array, dtype: DTypeLike) -> Array:
    """`objects` with `values` in place of their `numbers`, which ascend. The background stays 0."""
    value_of = np.zeros(int(numbers[-1]) + 1, dtype)
    value_of[numbers] = values * (numbers > 0)
    return value_of[objects]
