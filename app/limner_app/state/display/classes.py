"""Pictures in the colours of the classes, whose read-outs and legends give the classes' names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from limner.arrays import Array
from limner.objects import Classes, ObjectClass
from limner_app.state.display.colours import label_colour
from limner_app.state.display.pictures import Legend, Regions

_LONGEST_LEGEND = 12


@dataclass(frozen=True, eq=False)
class ClassRegions(Regions):
    """Labels that each have one of the `classes`. If they are `numbered` objects, the read-out gives the number too."""

    classes: Mapping[int, ObjectClass] = field(default_factory=dict)
    numbered: bool = False

    def legend(self) -> Legend | None:
        """One class needs none."""
        shown = {each.number: each for label, each in self.classes.items() if label != self.background}
        keys = {shown[number].name: shown[number].colour for number in sorted(shown)[:_LONGEST_LEGEND]}
        return Legend(keys=keys) if len(keys) > 1 else None

    def read(self, pixel: tuple[int, ...]) -> str:
        found = self.classes.get(label := int(self.array[pixel]))
        if not (found and self.name):
            return ""
        return f"{found.name} #{label}" if self.numbered else found.name


def labels_by_class(labels: Array, classes: tuple[tuple[int, ObjectClass], ...], **style: Any) -> ClassRegions:
    """Seeds, or the walker's labels, given the class of each label."""
    by_label = dict(classes)
    every = range(1, max(by_label, default=1) + 1)
    palette = tuple(by_label[label].colour if label in by_label else label_colour(label) for label in every)
    return ClassRegions(labels, "class", palette, classes=by_label, **style)


def class_of_each(objects: Array, classes: Array) -> dict[int, int]:
    """For each object's number, that of its class."""
    inside, table = objects > 0, np.zeros(int(objects.max()) + 1, classes.dtype)
    table[objects[inside]] = classes[inside]
    return {number: its_class for number, its_class in enumerate(table.tolist()) if its_class}


def objects_by_class(objects: Array, class_of: Mapping[int, int], classes: Classes, **style: Any) -> ClassRegions:
    known = {number: classes[number] for number in {*class_of.values()}}
    return classified_objects(objects, {number: known[its_class] for number, its_class in class_of.items()}, **style)


def classified_objects(objects: Array, by_object: Mapping[int, ObjectClass], **style: Any) -> ClassRegions:
    """Each object has an outline of its own, so two of one class that touch still show as two."""
    every = range(1, max(by_object, default=1) + 1)
    palette = tuple(by_object[number].colour if number in by_object else label_colour(1) for number in every)
    return ClassRegions(objects, "object", palette, classes=by_object, numbered=True, **style)
