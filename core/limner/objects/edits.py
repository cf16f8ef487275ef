"""Deleting, merging and splitting the objects at given positions. `corrections` records such edits, to replay them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, describe_shape, require_shape
from limner.grid.components import label_components
from limner.grid.edt import nearest_index
from limner.grid.labels import as_labels, bounding_box
from limner.options import require_choice


def delete_objects(labels: ArrayLike, where: ArrayLike) -> Array:
    """Turn the objects under `where` into background.

    Parameters
    ----------
    labels : ([planes,] rows, cols) array of int
        Numbered objects.
    where : array of bool or int
        A mask of the labels' shape, or positions, one a row.

    Returns
    -------
    array of int32
        New labels, in which the other objects keep their numbers.

    Examples
    --------
    >>> delete_objects([[1, 0, 2]], [(0, 2)]).tolist()
    [[1, 0, 0]]
    """
    result = as_labels(labels).astype(np.int32)
    result[np.isin(result, _under(result, _to_mask(where, result.shape)))] = 0
    return result


def merge_objects(labels: ArrayLike, where: ArrayLike) -> Array:
    """Give the objects under `where` the lowest of their numbers. They need not touch.

    Parameters
    ----------
    labels : ([planes,] rows, cols) array of int
        Numbered objects.
    where : array of bool or int
        A mask of the labels' shape, or positions, one a row.

    Returns
    -------
    array of int32
        New labels, in which the other objects keep their numbers.

    Examples
    --------
    >>> merge_objects([[1, 0, 2]], [(0, 0), (0, 2)]).tolist()
    [[1, 0, 1]]
    """
    result = as_labels(labels).astype(np.int32)
    chosen = _under(result, _to_mask(where, result.shape))
    if len(chosen) > 1:
        result[np.isin(result, chosen)] = chosen[0]
    return result


def split_objects_along(labels: ArrayLike, where: ArrayLike, *, axis: int | None = None) -> Array:
    """Split each object that the stroke `where` cuts through. Its pixels under the stroke join the nearest piece.

    The largest piece keeps the number, and the others take new ones.

    Parameters
    ----------
    labels : ([planes,] rows, cols) array of int
        Numbered objects.
    where : array of bool or int
        A mask of the labels' shape, or positions, one a row.
    axis : int, optional
        In a volume, the cut runs right through those objects along this axis, that of the slice which was drawn on.
        By default it is the first on which the stroke is flat.

    Returns
    -------
    array of int32
        New labels, in which the other objects keep their numbers.

    Examples
    --------
    >>> split_objects_along([[1, 1, 1, 1, 1, 1]], [(0, 3)]).tolist()
    [[1, 1, 1, 1, 2, 2]]
    """
    result = as_labels(labels).astype(np.int32)
    stroke = _to_mask(where, result.shape)
    chosen, highest = _under(result, stroke), int(result.max())
    if result.ndim == 3 and len(chosen):
        require_choice(axis, (None, 0, 1, 2), "axis")
        flat = (
            [at for at, span in enumerate(bounding_box(stroke)) if span.stop - span.start == 1]
            if axis is None
            else [axis]
        )
        stroke = np.broadcast_to(stroke.any(axis=tuple(flat[:1]), keepdims=True), stroke.shape)
    for label in chosen:
        box = bounding_box(whole := result == label)
        pieces = _cut(whole[box], stroke[box])
        if highest + int(pieces.max()) >= 2**31:
            raise InputError("There are no label numbers left for the new pieces.")
        result[box][pieces > 0] = highest + pieces[pieces > 0]
        highest += int(pieces.max())
    return result


def _cut(inside: Array, stroke: Array) -> Array:
    """0 for the largest piece of the object `inside`, and 1, 2... for the others."""
    pieces, count = label_components(inside & ~stroke)
    sizes = np.bincount(pieces.ravel(), minlength=count + 1)
    sizes[0] = 0
    beside = np.zeros(count + 1, bool)
    for axis in range(inside.ndim):
        numbers, cut = np.moveaxis(pieces, axis, 0), np.moveaxis(inside & stroke, axis, 0)
        beside[numbers[1:][cut[:-1]]] = beside[numbers[:-1][cut[1:]]] = True
    # Neither a part that was separate already, nor a crumb at the stroke's ragged edge, is a new object.
    cores = np.flatnonzero(beside & (sizes > min(4, sizes.max() // 20)))
    if len(cores) < 2:
        return np.zeros(inside.shape, np.int32)
    rank = np.full(count + 1, -1, np.int32)
    rank[cores[np.argsort(-sizes[cores], kind="stable")]] = np.arange(len(cores))
    nearest = rank[pieces].ravel()[nearest_index(rank[pieces] >= 0)]
    rank[pieces] = nearest  # Any one pixel decides for a whole part or crumb.
    return np.where(pieces > 0, rank[pieces], nearest) * inside


def _under(labels: Array, mask: Array) -> Array:
    found = np.unique(labels[mask])
    return found[found > 0]


def _to_mask(where: ArrayLike, shape: tuple[int, ...]) -> Array:
    where = np.asarray(where)
    if where.dtype == bool:
        require_shape(where, shape, "stroke", "label image")
        return where
    mask, positions = np.zeros(shape, bool), np.atleast_2d(where)
    if where.size:
        if where.dtype.kind not in "iu" or positions.shape[1:] != (len(shape),):
            raise InputError(f"Give a boolean mask, or whole-number positions with {len(shape)} coordinates each.")
        if ((positions < 0) | (positions >= shape)).any():
            raise InputError(f"A position lies outside the {describe_shape(shape)} image.")
        mask[tuple(positions.T)] = True
    return mask
