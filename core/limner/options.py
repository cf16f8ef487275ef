"""Checks that public functions apply to their options."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np

from limner.arrays import InputError

Rng = np.random.Generator | int | None  # A generator, a seed, or None for fresh randomness.


def require_choice(value: object, choices: Collection[Any], name: str) -> None:
    """Refuse a `value` that is not among `choices`."""
    if not (value is None or np.isscalar(value)) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def refuse_options(why: str, **options: object) -> None:
    """Refuse any of `options` that was given, since it can have no effect. `why` ends the sentence."""
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"{given[0]} has no effect {why}.")


def number(value: object, name: str, low: float = 0, high: float = math.inf) -> float:
    """`value` as a float, once it is known to be finite and from `low` to `high`."""
    if not low <= (result := _finite(value)) <= high:
        raise InputError(f"{name} must be a finite number{_bounds(low, high)}; got {value!r}.")
    return result


def optional_number(value: object, name: str, low: float = 0, high: float = math.inf) -> float | None:
    """`number`, for an option that may be None."""
    return None if value is None else number(value, name, low, high)


def positive_number(value: object, name: str) -> float:
    """`value` as a float, once it is known to be finite and above 0."""
    if not (result := _finite(value)) > 0:
        raise InputError(f"{name} must be a finite number above 0; got {value!r}.")
    return result


def whole_number(value: object, name: str, low: int = 0, high: float = math.inf) -> int:
    """`value` as an int, once it is known to be whole and from `low` to `high`."""
    if not (low <= (result := _finite(value)) <= high and result.is_integer()):
        raise InputError(f"{name} must be a whole number{_bounds(low, high)}; got {value!r}.")
    return int(result)


def as_generator(rng: Rng) -> np.random.Generator:
    """`rng` itself if it is a generator, and otherwise one that it seeds."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(f"rng must be a Generator, or a whole number of 0 or more as a seed; got {rng!r}.") from None


def _finite(value: object) -> float:
    """`value` as a float; NaN, which fails every comparison, if it is no finite number."""
    return float(value) if isinstance(value, Real) and math.isfinite(value) else math.nan


def _bounds(low: float, high: float) -> str:
    return f" from {low:,} to {high:,}" if high < math.inf else f", {low:,} or more" if low > -math.inf else ""
