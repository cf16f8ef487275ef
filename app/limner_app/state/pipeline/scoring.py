"""What every workspace with objects shares: their layer, their table, and their scores against a ground truth."""

from dataclasses import replace
from typing import Any

import numpy as np

from limner import measure
from limner.arrays import Array
from limner.metrics.objects import object_scores
from limner.metrics.overlap import error_map, overlap_scores
from limner.metrics.surface import surface_distances
from limner_app.state.display import colours
from limner_app.state.display.pictures import Regions
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.scene import Scene
from limner_app.state.workspaces.declaration import OBJECTS, Layer, Output, Recipe

_ERRORS = {"found": "#009e73", "false alarm": "#d55e00", "missed": "#56b4e9"}


def with_objects(recipe: Recipe, scene: Scene) -> Recipe:
    """`recipe` with the user's corrections applied to its objects, and with the layers and figures that follow."""
    if recipe.objects is None:
        return recipe
    objects = scene.corrected(recipe.objects)
    layers = {**recipe.layers, OBJECTS: object_layer(objects)}
    figures = [call("count", _count, objects), *recipe.figures]
    if truth := recipe.truth or scene.truth:
        overlap = call("overlap", overlap_scores, objects, truth)
        surface = call("surface", surface_distances, objects, truth, spacing=scene.spacing)
        matched = call("matched", object_scores, objects, call("instances", _instances, truth))
        figures.insert(0, view(_scores, overlap, surface, matched, scene.unit))
        errors = call("errors", error_map, objects, truth)
        keyed = view(Regions, errors, "error", palette=tuple(_ERRORS.values()), keys=tuple(_ERRORS), outline=0)
        layers |= {"Errors": Layer(keyed, opacity=0.6), "Ground truth": Layer(view(Regions, truth, "truth"))}
    outputs = {**recipe.outputs, "objects": Output("Objects", objects)}
    mask = recipe.mask if objects is recipe.objects else objects
    return replace(recipe, layers=layers, outputs=outputs, figures=tuple(figures), objects=objects, mask=mask)


def object_layer(objects: Node) -> Layer:
    return Layer(view(Regions, objects, "object", palette=colours.LABELS))


def object_table(recipe: Recipe, scene: Scene) -> Node | None:
    """Measurements of every channel of the image as it was opened. A reduced copy is never measured."""
    if recipe.objects is None or scene.grid.reduced:
        return None
    source, grid = scene.source, scene.grid
    return call(
        "table",
        measure.measure_objects,
        recipe.objects,
        grid.cut(source.original, "original"),
        channel_axis=source.facts.channel_axis,
        spacing=scene.spacing,
        unit=source.unit,
        channel_names=source.facts.channel_names or None,
        missing=None if source.facts.missing is None else grid.cut(source.read.dot("missing"), "missing"),
    )


def _count(objects: Array) -> dict[str, int]:
    return {"Objects": int(np.count_nonzero(np.bincount(objects.ravel())[1:]))}


def _instances(truth: Array) -> Array:
    return truth > 0 if truth.max() <= 1 else truth


def _scores(overlap: Any, surface: Any, matched: Any, unit: str) -> dict[str, float]:
    return {
        "Dice": overlap.dice,
        "IoU": overlap.iou,
        "Precision": overlap.precision,
        "Recall": overlap.recall,
        "F-measure": overlap.f_measure,
        "Object F1": matched.f1,
        f"Hausdorff, {unit}": surface.hausdorff,
        f"Hausdorff 95, {unit}": surface.hausdorff_95,
    }
