"""Outlines as ImageJ ROIs."""

from __future__ import annotations

import io
import zipfile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError
from limner.grid.labels import as_labels
from limner.measure.polygons import trace_polygons
from limner.steps import Progress, Steps, stepwise

_LONGEST = 2**15 - 1
_MOVE, _LINE, _CLOSE = 0, 1, 4  # The codes of path segments in a composite ROI.


@stepwise
def write_outlines(labels: ArrayLike) -> Steps[bytes]:
    """Encode the outlines of objects for ImageJ's ROI Manager.

    Parameters
    ----------
    labels : (rows, cols) or (planes, rows, cols) array of int
        It must hold an object, and be at most 32,767 pixels high and wide.

    Returns
    -------
    bytes
        A zip file with one ROI for each object and plane, which encloses exactly its pixels.

    Examples
    --------
    >>> zipfile.ZipFile(io.BytesIO(write_outlines([[1, 0, 2]]))).namelist()
    ['label-0001.roi', 'label-0002.roi']
    """
    labels = as_labels(labels)
    if max(labels.shape[-2:]) > _LONGEST:
        raise InputError(f"ImageJ outlines reach only {_LONGEST:,} pixels. Save the labels as TIFF instead.")
    if not labels.any():
        raise InputError("There are no objects to outline.")
    planes, stream = labels.reshape(-1, *labels.shape[-2:]), io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for at, plane in enumerate(planes):
            polygons = trace_polygons(plane)
            for done, (label, rings) in enumerate(polygons.items()):
                roi = _to_roi(rings)
                roi.name = f"label-{label:04}" + (f"-plane-{at + 1:04}" if labels.ndim == 3 else "")
                roi.position = at + 1 if labels.ndim == 3 else 0
                archive.writestr(zipfile.ZipInfo(f"{roi.name}.roi"), roi.tobytes())
                if done % 200 == 0:
                    yield Progress("Outlining", (at + done / len(polygons)) / len(planes))
    return stream.getvalue()


def _to_roi(rings: list[Array]) -> Any:
    """A traced polygon, or for an object with holes or several parts a composite shape."""
    from roifile import ROI_TYPE, ImagejRoi

    corners = np.concatenate(rings)[:, ::-1]
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    roi = ImagejRoi(left=left, top=top, right=right, bottom=bottom)
    if len(rings) == 1 and len(corners) < 2**16:
        roi.roitype, roi.n_coordinates = ROI_TYPE.TRACED, len(corners)
        roi.integer_coordinates = (corners - (left, top)).astype(np.int32)
        return roi
    path = []
    for ring in rings:
        segments = np.column_stack([np.full(len(ring), _LINE), ring[:, ::-1]])
        segments[0, 0] = _MOVE
        path.append(np.append(segments, _CLOSE))
    roi.multi_coordinates = np.concatenate(path).astype(np.float32)
    roi.roitype, roi.shape_roi_size = ROI_TYPE.RECT, roi.multi_coordinates.size
    return roi
