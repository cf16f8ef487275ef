"""The surface of a mask as triangles, in the coordinates of its scan."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_edges, as_mask, as_origin, perpendicular_steps, require_shape
from limner.grid.labels import bounding_box
from limner.measure.surfaces.cubes import keep_volumes, march, prisms
from limner.options import require_choice
from limner.steps import Progress, Steps, stepwise

_SAME_SPACING = 1e-4  # Files round their spacings, so one that is this near the affine's is taken to be the same.


@dataclass(frozen=True, eq=False)
class Mesh:
    """A closed surface, in which each edge belongs to two triangles.

    Attributes
    ----------
    vertices : (vertices, 3) array of float
        Each as (x, y, z).
    faces : (triangles, 3) array of int
        Indices of `vertices`, anticlockwise when seen from outside.
    space : {"RAS", "LPS", None}
        The sides of the patient that x, y and z point to. With None they run along the columns, rows and planes.
    """

    vertices: Array
    faces: Array
    space: str | None = None

    @property
    def volume(self) -> float:
        """What it encloses, in the cube of the unit of its coordinates."""
        return float(prisms(self.vertices.T, self.faces.T).sum())

    @property
    def normals(self) -> Array:
        """The outward unit normal of each triangle."""
        a, b, c = self.vertices.take(self.faces.T, 0)
        normals = np.cross(b - a, c - a)
        return normals / np.linalg.norm(normals, axis=1, keepdims=True)


@stepwise
def surface_mesh(
    mask: ArrayLike,
    *,
    spacing: ArrayLike | None = None,
    origin: ArrayLike | None = None,
    geometry: dict[str, Any] | None = None,
    space: str | None = None,
) -> Steps[Mesh]:
    """Make a watertight mesh of a mask, which encloses the volume of its voxels.

    It is found by marching cubes, on a copy that is blurred by less than a voxel. Each closed part is then moved in or
    out until its volume is within 0.2% of its voxels'. Voxels that share only an edge or a corner get separate
    surfaces, and an object that touches the frame is closed there.

    Parameters
    ----------
    mask : (planes, rows, cols) array
        Whatever is not zero is inside. For one class of a segmentation, give ``labels == n``.
    spacing : float, sequence of float or matrix, optional
        The size of a voxel, as for `measure_objects`. With a `geometry`, it replaces the file's own.
    origin : sequence of float, optional
        The position of the first voxel's outer corner, as (plane, row, col). Left out, its centre is at 0.
    geometry : dict, optional
        The `Image.geometry` of the scan. The mesh then lies in the scan's coordinates, whatever the `origin`.
    space : {"RAS", "LPS"}, optional
        The convention of those coordinates. Left out, it is LPS for DICOM, and RAS for NIfTI, NRRD and MGZ.

    Returns
    -------
    Mesh
        Its ``vertices``, ``faces`` and ``volume``. `limner.io.write_mesh` saves it. An empty mask has no faces.

    References
    ----------
    Lorensen and Cline, "Marching cubes: a high resolution 3D surface construction algorithm", SIGGRAPH 1987.

    Examples
    --------
    >>> mesh = surface_mesh(np.ones((2, 3, 4)), spacing=(5, 1, 1))
    >>> len(mesh.faces), round(mesh.volume)
    (100, 120)
    """
    mask = as_mask(mask, ndims=(3,))
    affine, space = _placement(mask, spacing, origin, geometry, space)
    if not mask.any():
        return Mesh(np.zeros((0, 3)), np.zeros((0, 3), np.intp), space)
    box = bounding_box(mask)
    yield Progress("Meshing", 0.1)
    surface = yield from keep_volumes(march(mask[box]))
    points = surface.points + [[side.start] for side in box]
    if geometry and "planes" in geometry:  # Each end slice reaches as far outwards as inwards.
        planes = np.pad(geometry["planes"], 1, "reflect", reflect_type="odd")
        points[0] = np.interp(points[0], np.arange(-1, len(mask) + 1), planes)
    vertices = np.einsum("ij,jn->ni", affine[:3, 2::-1], points) + affine[:3, 3]
    mirrored = np.linalg.det(affine[:3, 2::-1]) < 0
    return Mesh(vertices, surface.faces[:: -1 if mirrored else 1].T, space)


def _placement(
    mask: Array, spacing: ArrayLike | None, origin: ArrayLike | None, geometry: dict[str, Any] | None, space: str | None
) -> tuple[Array, str | None]:
    """The matrix from (column, row, plane) to coordinates, and their convention."""
    edges = as_edges(spacing, 3)[::-1, ::-1].T
    if space is not None:
        require_choice(space, ("RAS", "LPS"), "space")
    if not geometry:
        if space:
            raise InputError(f"A mesh in {space} coordinates needs the scan's geometry; pass geometry=image.geometry.")
        affine = np.eye(4)
        affine[:3, :3] = edges
        affine[:3, 3] = 0 if origin is None else as_origin(origin, 3)[::-1] + edges.sum(1) / 2
        return affine, None
    require_shape(mask, geometry["shape"][::-1], "mask", "scan")
    affine = np.array(geometry["affine"], float)
    steps, own = np.diag(edges), perpendicular_steps(affine)
    if not own.all():  # The file gives no size of a voxel.
        return _placement(mask, spacing, origin, None, space)
    if spacing is not None and "planes" not in geometry and not np.allclose(steps, own, rtol=_SAME_SPACING, atol=0):
        affine[:3, :3] *= steps / own
    space = space or ("RAS" if "nifti" in geometry else "LPS")
    affine[:2] *= 1 if space == "RAS" else -1
    return affine, space
