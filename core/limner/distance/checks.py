"""Checks of the arguments that this package's functions share."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_real, as_spacing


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
    require_positive(d_max, "d_max")
    return float(d_max)


def require_range(
    value: float | None, name: str, low: float, high: float = math.inf, *, optional: bool = False
) -> None:
    """Refuse a `value` that is not a finite number from `low` to `high`, or None where it is `optional`."""
    if value is None and optional:
        return
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        allowed = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}" if low > -math.inf else ""
        raise InputError(f"{name} must be a finite number {allowed}".rstrip() + f"; got {value!r}.")


def require_positive(value: float, name: str) -> None:
    """Refuse a `value` that is not a finite number above 0."""
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise InputError(f"{name} must be a finite number above 0; got {value!r}.")


def relative_spacing(spacing: ArrayLike | None, ndim: int) -> Array:
    """A pixel's size along each axis, in units of the finest."""
    steps = np.array(as_spacing(spacing, ndim))
    return steps / steps.min()
