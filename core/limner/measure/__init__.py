"""Measurements of labelled objects, and corrections by hand."""

from limner.measure.cells import measure_cells, stained_area
from limner.measure.corrections import delete_objects, merge_objects, split_objects_along
from limner.measure.objects import measure_objects

__all__ = ["delete_objects", "measure_cells", "measure_objects", "merge_objects", "split_objects_along", "stained_area"]
