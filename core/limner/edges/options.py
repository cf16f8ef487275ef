"""Checks on numeric options."""

import math
from numbers import Real

from limner.arrays import InputError


def number(value: object, name: str, low: float = 0, high: float = math.inf) -> float:
    """`value` as a float, once it is known to be finite and from `low` to `high`."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        bounds = f", {low} or more" if high == math.inf else f" from {low} to {high}"
        raise InputError(f"{name} must be a number{bounds}; got {value!r}.")
    return float(value)


def whole_number(value: object, name: str, low: int, high: int) -> int:
    """`value` as an int, once it is known to be whole and from `low` to `high`."""
    if not (isinstance(value, Real) and low <= float(value) <= high and float(value).is_integer()):
        raise InputError(f"{name} must be a whole number from {low} to {high:,}; got {value!r}.")
    return int(float(value))
