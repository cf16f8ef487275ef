"""The labels of the seeds, and the classes that they stand for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

import limner
from limner.arrays import Array
from limner.objects import Classes, ObjectClass
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.scene import Scene
from limner_app.state.project.document import File

USUAL_BACKGROUND = 2  # The label that the walker itself takes for the background.


@dataclass(frozen=True)
class Labelling:
    """
    Attributes
    ----------
    classes : the project's, with the label of the background's seeds
    painted : the labels that have seeds where the walker can still go
    numbers : for each label of the result, ascending, the number of its class
    """

    classes: Classes
    painted: tuple[int, ...]
    numbers: Mapping[int, int]

    @property
    def present(self) -> tuple[int, ...]:
        return tuple(self.numbers)

    @property
    def pairs(self) -> tuple[tuple[int, ObjectClass], ...]:
        """Each label of the result, with its class."""
        return tuple((label, self.classes[number]) for label, number in self.numbers.items())

    def name(self, label: int) -> str:
        return self.classes[self.numbers[label]].name

    def with_labels(self, *labels: int) -> "Labelling":
        """With more labels in the result: those that were taught, or that a click or a box implies."""
        numbers = {label: self.classes.number(label) for label in labels} | dict(self.numbers)
        return replace(self, numbers=dict(sorted(numbers.items())))

    def renumbered(self, labels: Node) -> Node:
        """The walker's `labels`, with each object's label replaced by the number of its class."""
        for label, number in self.numbers.items():
            if number not in (0, label):
                labels = call("numbers", np.where, view(np.equal, labels, label), number, labels)
        return labels

    def of_file(self, values: Node, file: File, scene: Scene) -> Node:
        """The `values` in a file of seeds, as labels. They are labels already, unless the file names their classes."""
        labels = values
        for each in scene.know(call("segments", _named_in, file)).named:
            if (label := self.classes.label(0 if each.is_background else each.number)) != each.number:
                labels = call("loaded_seeds", np.where, view(np.equal, values, each.number), label, labels)
        return labels


def _named_in(data: bytes) -> Classes:
    return limner.io.read_label_image(data).classes if limner.io.identify(data).name == "NRRD" else Classes()


def labelling_of(scene: Scene, marks: Node | None, background: int | None) -> Labelling:
    """The labelling of `marks` alone."""
    classes = replace(scene.classes, background_label=USUAL_BACKGROUND if background is None else background)
    painted = scene.know(call("present", labels_in, marks)) if marks else ()
    return Labelling(classes, painted, {}).with_labels(*painted)


def labels_in(seeds: Array) -> tuple[int, ...]:
    return tuple(np.flatnonzero(np.bincount(seeds[seeds > 0])).tolist())
