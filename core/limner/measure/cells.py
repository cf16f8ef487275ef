"""Cells around their nuclei: where a stain shows them, and what each compartment holds."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, as_real, require_shape
from limner.grid.filters import gaussian
from limner.grid.labels import as_labels, compact
from limner.measure.background import FEWEST, Field, Surface
from limner.measure.properties import measure_objects
from limner.options import number, optional_number
from limner.steps import Steps, part, stepwise
from limner.table import Table

_SHAPES = ("eccentricity", "circularity", "sphericity", "solidity", "feret")


def stained_area(nuclei: ArrayLike, image: ArrayLike, *, level: float = 0.3) -> Array:
    """Find where a stain of the cytoplasm stands out, whether it is bright or dark.

    Parameters
    ----------
    nuclei : integer array
        In 2-D or 3-D. The cytoplasm's intensity is the median just around them.
    image : array
        One channel, of the same shape.
    level : float
        The threshold, from 0 at the background's intensity to 1 at the cytoplasm's. Lower it for larger cells. The
        background may be uneven.

    Returns
    -------
    bool array
        The stained pixels and the nuclei: a `mask` for `limner.grow_objects`. In a confluent field it is every pixel.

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
    field = Field.of(image, inside)
    if (pixels := field.background()) is not None:
        above, least = field.blurred - Surface.through(field.blurred, pixels).image(), 0.0
    else:  # What lies far from the nuclei is a busy background, or else more cytoplasm.
        far = field.blurred.flat[field.furthest(np.flatnonzero(~inside))]
        above, least = field.blurred - np.median(far), float(np.ptp(np.quantile(far, [0.25, 0.75])))
    contrast = np.median(above.flat[field.ring()])
    return inside | (abs(contrast) <= least) | (above * np.sign(contrast) > level * abs(contrast))


@stepwise
def measure_cells(
    nuclei: ArrayLike,
    cells: ArrayLike,
    image: ArrayLike,
    *,
    channels: ArrayLike | None = None,
    channel_names: Sequence[str] | None = None,
    background: float | None = None,
    spacing: ArrayLike | None = None,
    unit: str | None = None,
) -> Steps[Table]:
    """Measure nucleus, cytoplasm and whole cell: one row a cell, ascending.

    Parameters
    ----------
    nuclei, cells : integer arrays
        In 2-D or 3-D. A cell's nucleus is its part where `nuclei` is not 0, and its cytoplasm is the rest.
    image : array
        The main channel to measure, of the same shape.
    channels : array, optional
        Further channels, on the last axis. Each is measured too, with its name after those of its columns.
    channel_names : sequence of str, optional
        Left out, `channels` are numbered from 1.
    background : float, optional
        What every channel shows where there is no cell, such as the camera's offset. None measures it between the
        cells, and follows uneven light. Where none shows, as in a confluent field, nothing is then subtracted.
    spacing : float or sequence, optional
        The size of a pixel along each axis.
    unit : str, optional
        Added to the names of the scaled columns.

    Returns
    -------
    Table
        The cell's label; "nucleus_to_cytoplasm", the ratio of their net means; the area or volume, net mean, mean and
        sum of each compartment; the "background" under the cell, or NaN if none shows; the cell's centroid; and the
        shape of the nucleus and of the cell. A net mean is the mean less the background. A compartment with no pixels
        has a mean of NaN, and a cell that is no different from the background has a ratio of NaN.

    Examples
    --------
    >>> radius = np.hypot(*np.mgrid[-30:31, -30:31])
    >>> table = measure_cells(radius < 4, radius < 12, np.select([radius < 4, radius < 12], [160, 120], 100))
    >>> table["background"].round().tolist(), table["nucleus_to_cytoplasm"].round(2).tolist()
    ([100.0], [3.0])
    """
    cells, inside = as_labels(cells, "cells"), as_labels(nuclei, "nuclei") > 0
    require_shape(inside, cells.shape, "nuclei", "image of cells")
    require_shape(cells, (image := as_real(image)).shape, "image of cells")
    stack, suffixes, background = [image], [""], optional_number(background, "background", -np.inf)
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

    grounds = _backgrounds(stack, inside, cells, background)
    size = next(name for name in whole if name.startswith(("area", "volume")))
    columns = {"label": whole["label"], "nucleus_to_cytoplasm": whole["label"]}
    columns |= {f"{name}_{size}": spread(name, size) for name in tables}
    for place, (suffix, (ground, doubt)) in enumerate(zip(suffixes, grounds, strict=True), 1):
        own = f"_{place}" if len(suffixes) > 1 else ""
        net = {name: spread(name, f"mean{own}") - np.nan_to_num(ground) for name in tables}
        columns[f"nucleus_to_cytoplasm{suffix}"] = _ratio(net["nucleus"], net["cytoplasm"], doubt)
        columns |= {f"{name}_net_mean{suffix}": means for name, means in net.items()}
        columns |= {f"{name}_{q}{suffix}": spread(name, q + own) for q in ("mean", "sum") for name in tables}
        columns[f"background{suffix}"] = ground
    columns |= {name: values for name, values in whole.items() if name.startswith("centroid")}
    shapes = [name for name in whole if name.startswith(_SHAPES)]
    return Table(columns | {f"{name}_{shape}": spread(name, shape) for name in ("nucleus", "cell") for shape in shapes})


def _backgrounds(stack: list[Array], nuclei: Array, cells: Array, given: float | None) -> list[tuple[Array, float]]:
    """For each channel, the background under each cell and how far it is in doubt. The first shows where it lies."""
    places = _centroids(cells)
    if given is None:
        pixels = Field.of(stack[0], nuclei).background()
        if pixels is not None and np.count_nonzero(cells.flat[pixels] == 0) >= FEWEST:
            surfaces = (Surface.through(gaussian(channel.astype(float), 1), pixels) for channel in stack)
            return [(surface.at(places), surface.deviation) for surface in surfaces]
    return [(np.full(len(places), np.nan if given is None else given), 0.0)] * len(stack)


def _centroids(cells: Array) -> Array:
    """The flat position of each cell's centroid."""
    places = np.nonzero(cells)
    ranks = compact(cells[places])[1]
    middles = (np.bincount(ranks, along) / np.bincount(ranks) for along in places)
    return np.ravel_multi_index([along.astype(np.intp) for along in middles], cells.shape)


def _ratio(inner: Array, outer: Array, doubt: float) -> Array:
    """The ratio of net means. A cytoplasm within `doubt` of the background counts as that much, to keep it finite."""
    sign = -1 if np.nansum(inner) + np.nansum(outer) < 0 else 1  # The stain may be dark.
    inner, outer = inner * sign, outer * sign
    known = (np.maximum(inner, outer) > doubt) & (np.maximum(outer, doubt) > 0)
    return np.maximum(inner, 0) / np.where(known, np.maximum(outer, doubt), np.nan)
