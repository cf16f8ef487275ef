"""Plots as data. The views draw them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array


@dataclass(frozen=True, eq=False)
class Curve:
    """One series. Bars are centred on `x`. Without a `colour` it takes the next label colour."""

    name: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "dashed", "bars", "dots"] = "line"
    colour: str | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """Curves on shared axes. `marker` is an x to point out, such as the current value of a parameter."""

    title: str
    x_label: str
    curves: tuple[Curve, ...]
    marker: float | None = None


@dataclass(frozen=True, eq=False)
class Tile:
    """A small grey picture, with values from 0 to 1, that stands among the charts."""

    title: str
    array: Array


def histogram(name: str, values: ArrayLike, bins: int = 24, limits: tuple[float, float] | None = None) -> Curve:
    values = np.asarray(values, float).ravel()
    counts, edges = np.histogram(values[np.isfinite(values)], bins, limits)
    return Curve(name, (edges[:-1] + edges[1:]) / 2, counts, "bars")
