"""Cells around their nuclei: where a stain shows them, and what each compartment holds."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_real, require_shape
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.grid.labels import as_labels
from limner.measure.objects import measure_objects
from limner.options import number
from limner.steps import Steps, part, stepwise
from limner.table import Table

RING = 3  # Cytoplasm is sampled up to this many pixels from the nuclei.
FAR = 0.8  # The background is sampled beyond this quantile of the distance from them.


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
    nuclei: ArrayLike, cells: ArrayLike, image: ArrayLike, *, spacing: ArrayLike | None = None, unit: str | None = None
) -> Steps[Table]:
    """Measure nucleus, cytoplasm and whole cell: one row a cell, ascending.

    Parameters
    ----------
    nuclei, cells : integer arrays
        In 2-D or 3-D. A cell's nucleus is its part where `nuclei` is not 0, and its cytoplasm is the rest.
    image : array
        The one channel to measure, of the same shape. No background is subtracted.
    spacing : float or sequence, optional
        The size of a pixel along each axis.
    unit : str, optional
        Added to the names of the scaled columns.

    Returns
    -------
    Table
        The cell's label; "nucleus_to_cytoplasm", the ratio of their mean intensities; the area or volume, mean and sum
        of each compartment; and the cell's centroid. A compartment with no pixels has a mean of NaN.

    Examples
    --------
    >>> measure_cells([[0, 5, 0, 0]], [[5, 5, 5, 0]], [[2, 9, 4, 0]])["nucleus_to_cytoplasm"].tolist()
    [3.0]
    """
    cells, inside = as_labels(cells, "cells"), as_labels(nuclei, "nuclei") > 0
    require_shape(inside, cells.shape, "nuclei", "image of cells")
    tables = {}
    for done, (name, where) in enumerate({"nucleus": inside, "cytoplasm": ~inside, "cell": True}.items()):
        measuring = measure_objects.steps(cells * where, image, spacing=spacing, unit=unit)
        tables[name] = yield from part(measuring, done / 3, (done + 1) / 3)
    whole, columns = tables["cell"].columns, {}
    for quantity in (next(name for name in whole if name.startswith(("area", "volume"))), "mean", "sum"):
        for name, table in tables.items():
            columns[f"{name}_{quantity}"] = values = np.full(len(whole["label"]), np.nan if quantity == "mean" else 0.0)
            values[np.searchsorted(whole["label"], table["label"])] = table[quantity]
    ratio = columns["nucleus_mean"] / np.where(columns["cytoplasm_mean"] == 0, np.nan, columns["cytoplasm_mean"])
    centroid = {name: values for name, values in whole.items() if name.startswith("centroid")}
    return Table({"label": whole["label"], "nucleus_to_cytoplasm": ratio, **columns, **centroid})
