"""Cells around their nuclei: where a stain shows them, and what each compartment holds."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, as_real, require_shape
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.grid.labels import as_labels
from limner.measure.properties import measure_objects
from limner.options import number
from limner.steps import Steps, part, stepwise
from limner.table import Table

RING = 3  # Cytoplasm is sampled up to this many pixels from the nuclei.
FAR = 0.8  # The background is sampled beyond this quantile of the distance from them.
_SHAPES = ("eccentricity", "circularity", "sphericity", "solidity", "feret")


def stained_area(nuclei: ArrayLike, image: ArrayLike, *, level: float = 0.3) -> Array:
    """Find where a stain of the cytoplasm stands out, whether it is bright or dark.

    Parameters
    ----------
    nuclei : integer array
        In 2-D or 3-D. The cytoplasm's intensity is the median just around them, and the background's the median far
        from them.
    image : array
        One channel, of the same shape.
    level : float
        The threshold, from 0 at the background's intensity to 1 at the cytoplasm's. Lower it for larger cells.

    Returns
    -------
    bool array
        The stained pixels and the nuclei: a `mask` for `limner.grow_objects`.

    Examples
    --------
    >>> radius = np.hypot(*np.mgrid[-30:31, -30:31])
    >>> area = stained_area(radius < 4, 50 * (radius < 12), level=0.5)
    >>> bool(area[radius < 11].all() and not area[radius > 13].any())
    True
    """
    inside, image, level = as_labels(nuclei, "nuclei") > 0, as_real(image), number(level, "level", 0, 1)
    require_shape(inside, image.shape, "label image")
    if inside.all() or not inside.any():
        return inside
    distance, blurred = distance_to(inside), gaussian(image.astype(float), 1)
    background = np.median(blurred[distance >= np.quantile(distance[~inside], FAR)])
    contrast = np.median(blurred[~inside & (distance <= RING)]) - background
    return inside | ((blurred - background) * np.sign(contrast) > level * abs(contrast))


@stepwise
def measure_cells(
    nuclei: ArrayLike,
    cells: ArrayLike,
    image: ArrayLike,
    *,
    channels: ArrayLike | None = None,
    channel_names: Sequence[str] | None = None,
    spacing: ArrayLike | None = None,
    unit: str | None = None,
) -> Steps[Table]:
    """Measure nucleus, cytoplasm and whole cell: one row a cell, ascending.

    Parameters
    ----------
    nuclei, cells : integer arrays
        In 2-D or 3-D. A cell's nucleus is its part where `nuclei` is not 0, and its cytoplasm is the rest.
    image : array
        The main channel to measure, of the same shape. No background is subtracted.
    channels : array, optional
        Further channels, on the last axis. Each is measured too, with its name after those of its columns.
    channel_names : sequence of str, optional
        Left out, `channels` are numbered from 1.
    spacing : float or sequence, optional
        The size of a pixel along each axis.
    unit : str, optional
        Added to the names of the scaled columns.

    Returns
    -------
    Table
        The cell's label; "nucleus_to_cytoplasm", the ratio of their mean intensities; the area or volume, mean and sum
        of each compartment; the cell's centroid; and the shape of the nucleus and of the cell. A compartment with no
        pixels has a mean of NaN.

    Examples
    --------
    >>> measure_cells([[0, 5, 0, 0]], [[5, 5, 5, 0]], [[2, 9, 4, 0]])["nucleus_to_cytoplasm"].tolist()
    [3.0]
    """
    cells, inside = as_labels(cells, "cells"), as_labels(nuclei, "nuclei") > 0
    require_shape(inside, cells.shape, "nuclei", "image of cells")
    require_shape(cells, (image := as_real(image)).shape, "image of cells")
    stack, suffixes = [image], [""]
    if channels is not None:
        further = as_channels(channels, -1)
        require_shape(cells, further.shape[1:], "image of cells", "channels")
        names = channel_names or [str(number + 1) for number in range(len(further))]
        if not len(names) == len({*names}) == len(further):
            raise InputError(f"channel_names must be {len(further)} different names; got {list(names)}.")
        stack, suffixes = [image, *further], ["", *(f"_{name}" for name in names)]
    tables = {}
    for done, (name, where) in enumerate({"nucleus": inside, "cytoplasm": ~inside, "cell": True}.items()):
        measuring = measure_objects.steps(
            cells * where, np.stack(stack, -1), channel_axis=-1, spacing=spacing, unit=unit
        )
        tables[name] = yield from part(measuring, done / 3, (done + 1) / 3)
    whole = tables["cell"].columns

    def spread(compartment: str, quantity: str) -> Array:
        """A compartment's column, with a row for every cell."""
        values = np.full(len(whole["label"]), 0.0 if quantity.startswith(("area", "volume", "sum")) else np.nan)
        values[np.searchsorted(whole["label"], tables[compartment]["label"])] = tables[compartment][quantity]
        return values

    size = next(name for name in whole if name.startswith(("area", "volume")))
    columns = {"label": whole["label"], "nucleus_to_cytoplasm": whole["label"]}
    columns |= {f"{name}_{size}": spread(name, size) for name in tables}
    for place, suffix in enumerate(suffixes, 1):
        own = f"_{place}" if len(suffixes) > 1 else ""
        inner, outer = (spread(name, f"mean{own}") for name in ("nucleus", "cytoplasm"))
        columns[f"nucleus_to_cytoplasm{suffix}"] = inner / np.where(outer == 0, np.nan, outer)
        columns |= {f"{name}_{q}{suffix}": spread(name, q + own) for q in ("mean", "sum") for name in tables}
    columns |= {name: values for name, values in whole.items() if name.startswith("centroid")}
    shapes = [name for name in whole if name.startswith(_SHAPES)]
    return Table(columns | {f"{name}_{shape}": spread(name, shape) for name in ("nucleus", "cell") for shape in shapes})
