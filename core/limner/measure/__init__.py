"""Measurements of numbered objects: their table, rules that filter and classify them, summaries and meshes."""

from limner.measure.cells import measure_cells, stained_area
from limner.measure.parents import add_counts, add_parents, objects_within
from limner.measure.properties import measure_objects
from limner.measure.rules import Rule, add_ratios, apply_rules, keep_objects
from limner.measure.summaries import pool_objects, summarise_conditions, summarise_images
from limner.measure.surfaces.mesh import Mesh, surface_mesh
from limner.objects.edits import delete_objects, merge_objects, split_objects_along

__all__ = [
    "Mesh",
    "Rule",
    "add_counts",
    "add_parents",
    "add_ratios",
    "apply_rules",
    "delete_objects",
    "keep_objects",
    "measure_cells",
    "measure_objects",
    "merge_objects",
    "objects_within",
    "pool_objects",
    "split_objects_along",
    "stained_area",
    "summarise_conditions",
    "summarise_images",
    "surface_mesh",
]
