"""Reduced copies by whole blocks, and the way back. Factors are one integer an axis; 1 leaves an axis alone."""

import math
from collections.abc import Sequence

import numpy as np

from limner.arrays import Array

# The page's preview and the walker's coarse solve are of the same copy, so that they agree.
LARGEST_UNREDUCED, REDUCED_PIXELS = 1_500_000, 800_000


def reduction(shape: Sequence[int], spacing: Sequence[float], limit: int) -> tuple[int, ...]:
    """The least factors that leave at most `limit` pixels, and keep them as near cubes as they can."""
    factors, lengths = np.ones(len(shape), np.int64), np.array(shape, np.int64)
    while math.prod((-(-lengths // factors)).tolist()) > limit:
        sizes = np.where(factors < lengths, factors * spacing, np.inf)
        factors += sizes <= 1.2 * sizes.min()
    return tuple(factors.tolist())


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
            result = result.take(np.arange(shape[axis]) // factor, axis, mode="clip")
        else:
            result = _interpolate(result, axis, (np.arange(shape[axis]) + 0.5) / factor - 0.5)
    return array.copy() if result is array else result


def _along(values: Array, axis: int, ndim: int) -> Array:
    return values.reshape(-1, *(1,) * (ndim - 1 - axis))


def resize(array: Array, shape: Sequence[int]) -> Array:
    """`array` as float32 of any other `shape`, with the frames aligned. It may share memory with `array`.

    Whole blocks are averaged as far as the new size allows, and the rest is linear interpolation.
    """
    factors = [max(round(old / new - 0.2), 1) for old, new in zip(array.shape, shape, strict=True)]
    result = (shrink(array, factors) if max(factors) > 1 else array).astype(np.float32, copy=False)
    # The last axis costs most for each value, so its turn comes when the array is smallest.
    for axis in range(array.ndim) if shape[-1] < result.shape[-1] else reversed(range(array.ndim)):
        if (step := array.shape[axis] / shape[axis] / factors[axis]) != 1:
            result = _interpolate(result, axis, (np.arange(shape[axis]) + 0.5) * step - 0.5)
    return result


def _interpolate(array: Array, axis: int, position: Array) -> Array:
    """`array` at fractional indices along `axis`: linear between its values, and constant beyond them."""
    last = array.shape[axis] - 1
    position = np.clip(position, 0, last)
    low = position.astype(np.intp)
    rise = np.diff(array, axis=axis, append=array.take([last], axis)).take(low, axis, mode="clip")
    rise *= _along((position - low).astype(array.dtype), axis, array.ndim)
    rise += array.take(low, axis, mode="clip")
    return rise
