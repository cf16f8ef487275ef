"""The table of objects: the size, place, shape and intensity of each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, as_edges, as_mask, as_origin, require_shape
from limner.grid.labels import as_labels
from limner.grid.runs import Runs
from limner.measure import shapes
from limner.measure.borders import border_sizes
from limner.measure.hulls import Hulls
from limner.measure.intensities import intensities
from limner.steps import Progress, Steps, part, stepwise
from limner.table import Table

if TYPE_CHECKING:
    from limner.io.image import Image

_AXES = ("plane", "row", "col")


@stepwise
def measure_objects(
    labels: ArrayLike,
    image: Image | ArrayLike | None = None,
    *,
    painted: ArrayLike | None = None,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    origin: ArrayLike | None = None,
    unit: str | None = None,
    channel_names: Sequence[str] | None = None,
    missing: ArrayLike | None = None,
) -> Steps[Table]:
    """Measure each non-zero label of a 2-D or 3-D label image: one row a label, ascending.

    Parameters
    ----------
    labels : array of int
        Pixels with one number are one object, whether or not they touch.
    image : Image or array, optional
        Adds the columns mean, std, min, max and sum; for several channels, each with the channel's name. An `Image`
        from `read_image` also supplies its `channel_axis`, `channel_names`, `missing`, and `spacing` with its `unit`.
    painted : array of int, optional
        A label for each object as a whole, from `limner.objects.label_objects`. The columns "object" and
        "painted_label" then take the place of "label".
    channel_axis : int, optional
        The axis of `image` that holds channels.
    spacing : float, sequence of float or matrix, optional
        Scales sizes, centroids and axes. The box (min_row to max_col, the latter exclusive) stays in pixels. The
        `Image.spacing` of a sheared scan holds its shear. For another sheared grid, give each step as a vector.
    origin : sequence of float, optional
        The position of the first pixel's outer corner, such as `Raster.origin`, in whose coordinates the centroids
        are then given. Left out, the first pixel's centre is at 0.
    unit : str, optional
        Added to the names of the scaled columns, as in "area (µm²)".
    channel_names : sequence of str, optional
        Left out, channels are numbered from 1.
    missing : array of bool, optional
        Pixels to leave out of the intensity statistics, such as `Image.missing`.

    Returns
    -------
    Table
        Each object's label, pixel count, area or volume, perimeter or surface, centroid, box, axis lengths,
        eccentricity, and circularity or sphericity; and in 2-D its orientation, solidity, and greatest and least Feret
        diameter. A volume has none of those last four. Perimeters and surfaces follow the Cauchy–Crofton formula.

    Examples
    --------
    >>> disc = np.hypot(*np.mgrid[-12:13, -12:13]) < 10.2
    >>> table = measure_objects(disc, spacing=0.5, unit="µm")
    >>> round(table["area (µm²)"][0]), round(table["perimeter (µm)"][0])
    (83, 33)
    """
    labels = as_labels(labels)
    if hasattr(image, "channel_axis"):
        read = cast("Image", image)
        image, channel_axis, channel_names = read.data, read.channel_axis, channel_names or read.channel_names
        missing = read.missing if missing is None else missing
        if spacing is None:
            if unit not in (None, read.unit):
                raise InputError(f"The image is not calibrated in {unit}. Give its spacing in that unit too.")
            spacing, unit = read.spacing, read.unit
    edges = as_edges(spacing, labels.ndim)
    channels = {} if image is None else _name_channels(as_channels(image, channel_axis), channel_names)
    for channel in channels.values():
        require_shape(labels, channel.shape, "label image")

    runs = Runs.of(labels)
    yield Progress("Measuring", 0.1)
    border = yield from part(border_sizes(labels, runs.labels, edges), 0.1, 0.5)
    columns = _shape_columns(runs, labels.shape, edges, border, unit)
    if origin is not None:
        centroids = [name for name in columns if name.startswith("centroid_")]
        for name, corner, step in zip(centroids, as_origin(origin, labels.ndim), edges.sum(0), strict=True):
            columns[name] = columns[name] + corner + step / 2

    if painted is not None:
        require_shape(painted := as_labels(painted), labels.shape, "image of painted labels")
        label_of = np.zeros(len(runs.labels), np.int32)
        label_of[np.searchsorted(runs.labels, labels[labels != 0])] = painted[labels != 0]
        columns = {"object": columns.pop("label"), "painted_label": label_of, **columns}

    known, known_runs = labels, runs
    if missing is not None:
        require_shape(missing := as_mask(missing), labels.shape, "mask of missing pixels")
        known = np.where(missing, 0, labels)
        known_runs = Runs.of(known)
    inside, rows = known != 0, np.searchsorted(runs.labels, known_runs.labels)
    for done, (suffix, channel) in enumerate(channels.items()):
        start, stop = (0.5 + 0.5 * count / len(channels) for count in (done, done + 1))
        for name, values in (yield from part(intensities(known_runs, channel[inside]), start, stop)).items():
            columns[name + suffix] = np.full(len(runs.labels), np.nan)
            columns[name + suffix][rows] = values
    return Table(columns)


def _name_channels(channels: Array, names: Sequence[str] | None) -> dict[str, Array]:
    """Each channel under the suffix of its columns."""
    if len(channels) == 1:
        return {"": channels[0]}
    names = names or [str(number + 1) for number in range(len(channels))]
    if not len(names) == len(set(names)) == len(channels):
        raise InputError(f"channel_names must be {len(channels)} different names; got {list(names)}.")
    # "min_row" and its kin are taken by the box.
    suffixes = (f"_channel_{name}" if name.partition(" ")[0] in _AXES else f"_{name}" for name in names)
    return dict(zip(suffixes, channels, strict=True))


def _shape_columns(
    runs: Runs, shape: tuple[int, ...], edges: Array, border: Array, unit: str | None
) -> dict[str, Array]:
    flat, axes = len(shape) == 2, _AXES[-len(shape) :]
    length, area, volume = (f" ({unit}{power})" if unit else "" for power in ("", "²", "³"))
    pixels = runs.total(runs.length)
    size = pixels * np.diag(edges).prod()
    centroid, covariance = shapes.moments(runs, shape, edges)
    lengths = shapes.axis_lengths(covariance)
    columns: dict[str, Array] = {
        "label": runs.labels.astype(np.int32),
        "pixels": pixels.astype(np.int64),
        f"area{area}" if flat else f"volume{volume}": size,
        f"perimeter{length}" if flat else f"surface{area}": border,
    }
    columns |= {f"centroid_{axis}{length}": values for axis, values in zip(axes, centroid.T, strict=True)}
    for end, corner in zip(("min", "max"), runs.boxes(shape), strict=True):
        columns |= {f"{end}_{axis}": values for axis, values in zip(axes, corner, strict=True)}
    names = ("major", "minor") if flat else ("major", "middle", "minor")
    columns |= {f"{name}_axis{length}": values for name, values in zip(names, lengths.T, strict=True)}
    columns["eccentricity"] = shapes.eccentricity(lengths)
    # Both measures of roundness stop at 1, which the estimated border of a few pixels would take them past.
    if not flat:
        return columns | {"sphericity": np.minimum(np.cbrt(36 * np.pi * size**2) / border, 1)}
    hulls = Hulls.of(runs, shape[-1])
    longest, narrowest = hulls.feret_diameters(edges)
    return columns | {
        "orientation": shapes.orientation(covariance),
        "circularity": np.minimum(4 * np.pi * size / border**2, 1),
        "solidity": pixels / hulls.pixels(),
        f"feret_max{length}": longest,
        f"feret_min{length}": narrowest,
    }
