"""Plots as data. The views draw them."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.table import Table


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
    """Curves on shared axes. `marker` is an x to point out, and `names` label the positions 0, 1, ...

    Charts are folded away, unless one is `wanted`: it is an answer itself, or the user has just asked for it.
    """

    title: str
    x_label: str
    y_label: str
    curves: tuple[Curve, ...]
    marker: float | None = None
    names: tuple[str, ...] = ()
    wanted: bool = False


@dataclass(frozen=True, eq=False)
class Tile:
    """A small grey picture, with values from 0 to 1, that stands among the charts."""

    title: str
    array: Array


def histogram(name: str, values: ArrayLike, bins: int = 24, limits: tuple[float, float] | None = None) -> Curve:
    values = np.asarray(values, float).ravel()
    counts, edges = np.histogram(values[np.isfinite(values)], bins, limits)
    return Curve(name, (edges[:-1] + edges[1:]) / 2, counts, "bars")


def chart_of(
    table: Table, title: str, x: str, y: str, by: tuple[str, ...] = (), x_label: str = "", y_label: str = ""
) -> Chart:
    """Column `y` against `x`, with a curve for each value of the columns `by`. Text in `x` gives dots or bars."""
    rows = list(table.rows())
    names = tuple(dict.fromkeys(row[x] for row in rows)) if table[x].dtype.kind == "U" else ()
    groups: dict[str, list[tuple[float, float]]] = {}
    for row in rows if names else (row for row in rows if np.isfinite(row[x])):
        point = (names.index(row[x]) if names else row[x], row[y])
        groups.setdefault(", ".join(str(row[column]) for column in by) or y, []).append(point)
    style: Any = "line" if not names else "dots" if by else "bars"
    curves = (Curve(name, *np.array(points, float).T, style=style) for name, points in groups.items())  # type: ignore[misc]
    return Chart(title, x_label or x, y_label or y, tuple(curves), names=names)
