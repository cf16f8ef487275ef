"""The surfaces of a result in a volume, as files: one for each class."""

import re
from typing import Any

import numpy as np

import limner
from limner.arrays import Array, InputError
from limner.io.units import convert
from limner.steps import Steps
from limner_app.state.engine.jobs import counted
from limner_app.state.engine.scene import Scene

FORMATS = {"stl": "STL", "obj": "OBJ"}


def mesh_files(labels: Array, scene: Scene, format: str) -> Steps[dict[str, bytes]]:
    """The content of each file, by the ending of its name. The classes' `labels` lie on the scene's grid."""
    source, classes, region = scene.source, scene.classes, scene.grid.region
    geometry, spacing = source.facts.geometry, source.spacing
    if geometry and spacing:  # Its positions are in the file's own unit, whichever one is chosen for measuring.
        spacing = tuple(convert(step, source.unit, geometry.get("unit", "mm")) or step for step in spacing)
    files, present = {}, np.flatnonzero(np.bincount(labels[labels != 0])).tolist()
    if not present:
        raise InputError("There are no objects, so there is no surface to save.")
    placed: dict[str, Any] = {"spacing": spacing, "origin": source.origin, "geometry": geometry}
    for done, number in enumerate(present):
        mask = region.place(labels == number, source.shape) if region else labels == number
        meshing = limner.measure.surface_mesh.steps(mask, **placed)
        mesh = yield from counted(meshing, "Meshing", done, len(present))
        named = present[1:] or number in classes.numbers
        name = re.sub(r"[^\w-]", "_", f"surface-{number}-{classes[number].name}") if named else "surface"
        files[f"{name}.{format}"] = limner.io.write_mesh(mesh, format=format)
    return files
