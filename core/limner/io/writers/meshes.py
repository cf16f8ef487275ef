"""Meshes as STL and OBJ."""

from __future__ import annotations

import numpy as np

from limner.arrays import InputError
from limner.measure.surfaces.mesh import Mesh
from limner.options import require_choice

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_STL_HEADER_BYTES = 80


def write_mesh(mesh: Mesh, *, format: str = "stl") -> bytes:
    """Encode a mesh for 3D Slicer, MeshLab, Blender or a 3-D printer.

    Neither format has a field for the convention of its coordinates. The first line says "SPACE=RAS" or "SPACE=LPS",
    as in the files of 3D Slicer.

    Parameters
    ----------
    mesh : Mesh
        From `limner.measure.surface_mesh`. It must not be empty.
    format : {"stl", "obj"}
        Binary STL, or Wavefront OBJ.

    Returns
    -------
    bytes
        The content of the file.

    Examples
    --------
    >>> from limner.measure import surface_mesh
    >>> len(write_mesh(surface_mesh([[[1]]])))  # A header, and 50 bytes for each side of an octahedron.
    484
    """
    require_choice(format, ("stl", "obj"), "format")
    if not len(mesh.faces):
        raise InputError("There are no objects, so there is no surface to save.")
    header = "Limner surface." + (f" SPACE={mesh.space}" if mesh.space else "")
    if format == "obj":
        vertices = "v %.9g %.9g %.9g\n" * len(mesh.vertices) % tuple(mesh.vertices.ravel().tolist())
        faces = "f %d %d %d\n" * len(mesh.faces) % tuple((mesh.faces + 1).ravel().tolist())
        return f"# {header}\n{vertices}{faces}".encode()
    facets = np.zeros(len(mesh.faces), _FACET)
    facets["normal"], facets["corners"] = mesh.normals, mesh.vertices.take(mesh.faces, 0)
    return header.encode().ljust(_STL_HEADER_BYTES) + len(facets).to_bytes(4, "little") + facets.tobytes()
