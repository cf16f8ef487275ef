"""From a segmentation to numbered objects: their classes, and the corrections that a user made by hand."""

from limner.objects.classes import Classes, ObjectClass
from limner.objects.corrections import Corrected, Correction, Extent, apply_corrections, correct_objects
from limner.objects.naming import add_classes
from limner.objects.numbering import add_objects, background_label, connected_objects, inherit_classes, label_objects

__all__ = [
    "Classes",
    "Corrected",
    "Correction",
    "Extent",
    "ObjectClass",
    "add_classes",
    "add_objects",
    "apply_corrections",
    "background_label",
    "connected_objects",
    "correct_objects",
    "inherit_classes",
    "label_objects",
]
