"""What every workspace with objects shares: their layer, their table, and their scores against a ground truth."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from limner import measure
from limner.arrays import Array
from limner.grid.labels import label_pairs
from limner.metrics.objects import object_scores
from limner.metrics.overlap import error_map, overlap_scores
from limner.metrics.surface import surface_distances
from limner.objects import Classes, add_classes, connected_objects
from limner_app.state.display.classes import class_of_each, objects_by_class
from limner_app.state.display.colours import OUTLINE
from limner_app.state.display.headlines import COVERED
from limner_app.state.display.pictures import Regions
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.grid import without
from limner_app.state.engine.scene import Scene
from limner_app.state.pipeline.volumes import volume_figures
from limner_app.state.workspaces.declaration import OBJECTS, OUTLINES, Layer, Output, Products, Recipe

_MOST_CLASSES = 12  # A truth with more values than this numbers its objects, not their classes.
_ERRORS = {"found": "#009e73", "false alarm": "#d55e00", "missed": "#56b4e9"}


def with_objects(recipe: Recipe, scene: Scene) -> Recipe:
    """`recipe` with its corrected objects as a layer, an output and its mask, and with the figures that follow."""
    products, drawing, readings = recipe.products, recipe.drawing, recipe.readings
    if products.found is None:
        return recipe
    objects, classes = (how(products.found, products.classes) for how in (scene.corrected, scene.classified))
    layers = {**drawing.layers, OBJECTS: Layer(view(Regions, objects, "object"))}
    outputs = {**products.outputs, "objects": Output("Objects", objects)}
    if not products.classes and scene.classes.numbers:  # They were inherited, or given by hand.
        outputs["labels"] = Output("Classes", classes, main=True)
        if len(scene.classes.numbers) > 1:
            class_of = call("class_of", class_of_each, objects, classes)
            layers[OBJECTS] = Layer(view(objects_by_class, objects, class_of, scene.classes))
    count, figures = call("count", _count, objects), readings.figures
    has_shares = bool(figures) and figures[0].name == "shares"
    if scene.ndim == 2 and not (has_shares or products.table):
        figures = (call("covered", _covered, objects, scene.grid.inside), *figures)
    # Where classes are taught, their shares are the answer, and the number of their pieces is not.
    figures = (figures[0], count, *figures[1:]) if has_shares else (count, *figures)
    if truth := products.truth or scene.truth:
        figures = (*_scored(objects, products, truth, scene), *figures)
        errors = call("errors", error_map, objects, truth)
        keyed = view(Regions, errors, "error", palette=tuple(_ERRORS.values()), keys=tuple(_ERRORS), outline=0)
        layers |= {"Errors": Layer(keyed, opacity=0.6), "Ground truth": Layer(view(Regions, truth, "truth"))}
    figures = (*volume_figures(classes, scene), *figures)
    notices = readings.notices
    if correcting := scene.correcting(products.found, products.classes):
        notices = (view(_set_aside, correcting.dot("problems")), *notices)
    return replace(
        recipe,
        products=replace(products, outputs=outputs, mask=objects),
        drawing=replace(drawing, layers=layers),
        readings=replace(readings, figures=figures, notices=notices),
    )


def with_outlines(recipe: Recipe) -> Recipe:
    """`recipe` with a layer of outlines alone, of its objects or else of its edges, unless it has one of its own."""
    products, layers = recipe.products, recipe.drawing.layers
    if OUTLINES in layers or not (products.mask and layers):
        return recipe
    picture = view(Regions, products.mask, "object" if products.found else "edge", (OUTLINE,), fill=0, cased=True)
    first, *rest = layers.items()
    layers = dict([first, (OUTLINES, Layer(picture, opacity=1)), *rest])
    return replace(recipe, drawing=replace(recipe.drawing, layers=layers))


def _scored(objects: Node, products: Products, truth: Node, scene: Scene) -> Iterator[Node]:
    """The nodes of the scores. Painted labels are classes, so their truth's objects are its connected parts."""
    if products.found and (classes := products.classes):
        corrected = scene.classified(products.found, classes)
        yield call("by_class", _dice_by_class, corrected, truth, classes, scene.classes)
    overlap = call("overlap", overlap_scores, objects, truth)
    surface = call("surface", surface_distances, objects, truth, spacing=scene.spacing)
    instances = call("instances", connected_objects, truth) if products.classes else truth
    yield view(_scores, overlap, surface, call("matched", object_scores, objects, instances), scene.unit)


def _dice_by_class(classes: Array, truth: Array, found: Array, names: Classes) -> dict[str, float]:
    """Each class against the truth's class of the same number, or if the numbers differ, of most overlap."""
    mine, theirs, pixels = label_pairs(classes, truth)
    seeded = np.flatnonzero(np.bincount(found.ravel())).tolist()  # Even if all their objects are deleted.
    labels, values = {*mine.tolist(), *seeded} - {0}, {*theirs.tolist()} - {0}
    if len(labels) < 2 or not 2 <= len(values) <= _MOST_CLASSES:
        return {}
    pairs = zip(mine.tolist(), theirs.tolist(), pixels, strict=True)
    dice = {(a, b): 2 * n / (pixels[mine == a].sum() + pixels[theirs == b].sum()) for a, b, n in pairs if a and b}
    partner = {label: label for label in labels} if labels == values else {}
    for label, value in sorted(dice, key=dice.__getitem__, reverse=True):
        if label not in partner and value not in partner.values():
            partner[label] = value
    scores = {
        f"Dice, {names[n].name} as truth {partner.get(n, 'none')}": float(dice.get((n, partner.get(n, 0)), 0))
        for n in sorted(labels)
    }
    return {"Mean Dice of classes": float(np.mean([*scores.values()])), **scores}


def _set_aside(problems: tuple[str, ...]) -> tuple[str, ...]:
    count = sum(map(bool, problems))
    subject = "1 correction is" if count == 1 else f"{count} corrections are"
    return (f"{subject} set aside, since the objects have changed.",) if count else ()


def object_table(products: Products, scene: Scene) -> Node | None:
    """Measurements of every channel of the image as it was opened. A reduced copy is never measured."""
    if products.found is None or scene.grid.reduced:
        return None
    source, grid = scene.source, scene.grid
    spacing = without(source.voxel_edges, grid.plane) if source.voxel_edges else scene.spacing
    objects, classes = (how(products.found, products.classes) for how in (scene.corrected, scene.classified))
    table = products.table or call(
        "table",
        measure.measure_objects,
        objects,
        grid.cut(source.original, "original"),
        painted=products.classes and classes,
        channel_axis=source.facts.channel_axis,
        spacing=spacing,
        origin=scene.origin,
        unit=source.unit,
        channel_names=source.facts.channel_names or None,
        missing=None if source.facts.missing is None else grid.cut(source.read.dot("missing"), "missing"),
    )
    if products.classes or scene.classes.numbers:
        table = call("table", add_classes, table, objects, classes, scene.classes)
    if scene.within:
        table = call("table", measure.add_parents, table, objects, scene.within)
    return grid.placed_table(table, scene.spacing if products.table else spacing)


def _count(objects: Array) -> dict[str, int]:
    return {"Objects": int(np.count_nonzero(np.bincount(objects.ravel())[1:]))}


def _covered(objects: Array, inside: Array | None) -> dict[str, float]:
    """The objects' share of the image, or of its region."""
    return {COVERED: 100 * np.count_nonzero(objects) / (objects.size if inside is None else np.count_nonzero(inside))}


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
