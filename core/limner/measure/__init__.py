"""Measurements of labelled objects, and corrections by hand."""

from limner.measure.corrections import delete_objects, merge_objects, split_objects_along
from limner.measure.objects import measure_objects

__all__ = ["delete_objects", "measure_objects", "merge_objects", "split_objects_along"]
