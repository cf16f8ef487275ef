"""Where the voxels of a medical scan lie in the scanner.

`Image.geometry` is a dictionary of JSON data:

shape
    The numbers of columns, rows and planes.
affine, unit
    The 4 × 4 matrix from (column, row, plane) to NIfTI's RAS coordinates, and their unit, by default millimetres.
placed
    False if the file gives no position, so that the affine holds only the size of a voxel.
planes
    Only for unevenly spaced slices: the plane coordinate of each, which then stands in for its index.
nifti
    For all but DICOM: the axes that were "flipped" on reading (0 is columns), and the "header" fields that place it.
"""

import math
from itertools import permutations
from typing import Any

import numpy as np

from limner.arrays import Array, ShearedSpacing, as_edges
from limner.io.image import Image

Geometry = dict[str, Any]

_LEAST_SHEAR = 0.3  # Degrees. Below this, shear is taken for the rounding of positions.


def shear_angle(affine: Array) -> float:
    """The most, in degrees, that a voxel's edges depart from a right angle; 0 if that is negligible."""
    edges = affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0)
    angle = math.degrees(math.asin(min(np.abs(np.triu(edges.T @ edges, 1)).max(), 1)))
    return angle if angle >= _LEAST_SHEAR else 0.0


def with_shear(image: Image, affine: Array) -> Image:
    """Calibrated `image`, with a spacing that holds the shear of `affine` if it has any."""
    if image.spacing is None or len(image.spacing) < 3 or not (angle := shear_angle(affine)):
        return image
    edges, spacing = as_edges(affine[:3, 2::-1].T, 3), ShearedSpacing(image.spacing)
    spacing.edges = tuple(map(tuple, (edges / np.diag(edges) * spacing).round(9).tolist()))
    notice = (
        f"The slices are sheared by {angle:.3g}°, as by a tilted gantry. The table of objects, meshes and NIfTI "
        "exports allow for this. Views across the slices and distances do not."
    )
    return image.noting(notice, spacing=spacing)


def patient_axes(geometry: Geometry | None) -> tuple[tuple[int, bool], ...] | None:
    """For the patient's right, front and head: the array axis that lies nearest that way, and whether it rises.

    It is None if the file gives no position, or measures in micrometres, as microscopes do.
    """
    if not (geometry and geometry["placed"]) or geometry.get("unit") == "µm":
        return None
    edges = np.array(geometry["affine"])[:3, 2::-1]
    cosines = edges / np.linalg.norm(edges, axis=0)
    best = max(permutations(range(3)), key=lambda axes: np.square(cosines[range(3), axes]).sum())
    return tuple((axis, bool(cosines[world, axis] > 0)) for world, axis in enumerate(best))


def flipped_axes(geometry: Geometry | None) -> tuple[int, ...]:
    """The array axes, counted from the last, that run the other way in the image's own file."""
    return tuple(-1 - axis for axis in (geometry or {}).get("nifti", {}).get("flipped", ()))


def evenly_spaced(volume: Array, geometry: Geometry) -> Array:
    """`volume` with a plane at each whole plane coordinate of the affine, which repeats the nearest slice."""
    if "planes" not in geometry:
        return volume
    planes = np.array(geometry["planes"])
    return volume[np.searchsorted((planes[1:] + planes[:-1]) / 2, np.arange(round(planes[-1]) + 1))]
