"""Reduced copies by whole blocks, and the way back. Factors are one integer an axis; 1 leaves an axis alone."""

from collections.abc import Sequence

import numpy as np

from limner.arrays import Array


def shrink(array: Array, factors: int | Sequence[int]) -> Array:
    """The mean of each block. A last block that is cut short is the mean of what it holds.

    The result is float32 where that holds the array's values exactly, and otherwise float64.
    """
    dtype = np.result_type(array.dtype, np.float32)
    result = array
    for axis, factor in enumerate(np.broadcast_to(factors, array.ndim).tolist()):
        if factor > 1:
            before, length = (slice(None),) * axis, array.shape[axis]
            total: Array = np.array(result[(*before, slice(0, None, factor))], dtype)
            for offset in range(1, min(factor, length)):
                more = result[(*before, slice(offset, None, factor))]
                total[(*before, slice(more.shape[axis]))] += more
            counts = np.minimum(factor, length - np.arange(0, length, factor))
            total /= _along(counts.astype(dtype), axis, array.ndim)
            result = total
    return np.array(array, dtype) if result is array else result


def block_maxima(array: Array, factors: int | Sequence[int]) -> Array:
    """The highest value in each of the blocks of `shrink`, in the array's own dtype."""
    for axis, factor in enumerate(np.broadcast_to(factors, array.ndim).tolist()):
        rows = np.moveaxis(array, axis, 0)
        highest = rows[::factor].copy(order="K")
        for offset in range(1, factor):
            more = rows[offset::factor]
            np.maximum(highest[: len(more)], more, out=highest[: len(more)])
        array = np.moveaxis(highest, 0, axis)
    return array


def enlarge(array: Array, shape: Sequence[int], factors: int | Sequence[int], order: int = 0) -> Array:
    """The inverse of `shrink`: an array of `shape` from its reduced copy.

    Order 0 repeats each value and keeps the dtype. Order 1 is linear between the centres of whole blocks and constant
    beyond the outermost; float64 stays float64, and every other dtype gives float32.
    """
    result = array if order == 0 or array.dtype == np.float64 else array.astype(np.float32, copy=False)
    # The last axis goes first, while the array is small: the others then copy whole rows.
    for axis, factor in reversed(list(enumerate(np.broadcast_to(factors, array.ndim).tolist()))):
        if factor == 1:
            continue
        if order == 0:
            result = result.take(np.arange(shape[axis]) // factor, axis)
            continue
        last = array.shape[axis] - 1
        position = np.clip((np.arange(shape[axis]) + 0.5) / factor - 0.5, 0, last)
        low = position.astype(np.intp)
        rise = np.diff(result, axis=axis, append=result.take([last], axis)).take(low, axis)
        rise *= _along((position - low).astype(result.dtype), axis, array.ndim)
        rise += result.take(low, axis)
        result = rise
    return array.copy() if result is array else result


def _along(values: Array, axis: int, ndim: int) -> Array:
    return values.reshape(-1, *(1,) * (ndim - 1 - axis))
