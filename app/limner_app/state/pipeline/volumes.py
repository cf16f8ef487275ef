"""The volumes of what was found in a scan, in millilitres."""

import math

import numpy as np

from limner.arrays import Array
from limner.io.units import convert
from limner.objects import Classes
from limner_app.state.engine.graph import Node, call
from limner_app.state.engine.scene import Scene

_SCAN_UNITS = ("mm", "cm", "m")
_MOST_CLASSES = 12


def volume_figures(classes: Node, scene: Scene) -> tuple[Node, ...]:
    """The node of the figures, if the scene is a calibrated scan."""
    if not (scene.ndim == 3 and scene.spacing and scene.unit in _SCAN_UNITS):
        return ()
    voxel = math.prod(convert(step, scene.unit, "cm") or 0 for step in scene.spacing)
    return (call("volumes", _millilitres, classes, scene.classes, voxel),)


def _millilitres(labels: Array, classes: Classes, voxel: float) -> dict[str, float]:
    """The whole volume, and that of each class if there are several."""
    found = labels[labels != 0]
    counts = np.bincount(found)
    present = np.flatnonzero(counts)[:_MOST_CLASSES].tolist()
    each = {f"Volume of {classes[n].name}, mL": float(counts[n] * voxel) for n in present}
    return {"Volume, mL": len(found) * voxel} | (each if len(each) > 1 else {})
