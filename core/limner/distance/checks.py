"""Checks of the arguments that this package's functions share."""

import math

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_real, as_spacing
from limner.options import positive_number


def as_coverage(coverage: ArrayLike) -> Array:
    """`coverage` as float64, once it is known to hold probabilities. It may share memory: never write to it."""
    p = as_real(coverage, "coverage")
    low, high = p.min(), p.max()
    if low < -1e-6 or high > 1 + 1e-6:
        raise InputError(
            f"The coverage must hold probabilities from 0 to 1, but it runs from {low:g} to {high:g}. "
            "For a mask, call estimate_coverage first."
        )
    return (np.clip(p, 0, 1) if low < 0 or high > 1 else p).astype(np.float64, copy=False)


def as_d_max(d_max: float | None, shape: tuple[int, ...], spacing: tuple[float, ...]) -> float:
    """The cap on distances: `d_max`, or the distance between opposite corners."""
    if d_max is None:
        return math.hypot(*((length - 1) * step for length, step in zip(shape, spacing, strict=True)))
    return positive_number(d_max, "d_max")


def relative_spacing(spacing: ArrayLike | None, ndim: int) -> Array:
    """A pixel's size along each axis, in units of the finest."""
    steps = np.array(as_spacing(spacing, ndim))
    return steps / steps.min()


def is_binary(image: Array) -> bool:
    """Whether `image` holds no more than two values, and so is a mask."""
    return len(np.unique(image.flat[:: image.size // 256 | 1])) <= 2 and bool(
        ((image == image.min()) | (image == image.max())).all()
    )
