"""Edits of numbered objects, in place. Each works in the window that it can change, so many of them stay cheap."""

from collections.abc import Iterable

import numpy as np

from limner.arrays import Array
from limner.grid.components import Window, label_components
from limner.grid.morphology import fill_holes, on_frame
from limner.grid.runs import Runs
from limner.objects.edits import split_objects_along
from limner.strokes import Stroke, footprint


class Editor:
    """Changes `objects`, and the `classes` of their pixels, which are 0 elsewhere. It paints only `within` a mask.

    The methods that can fail to change anything return whether they did.
    """

    def __init__(self, objects: Array, classes: Array, within: Array | None) -> None:
        self.objects, self.classes, self._within = objects, classes, within
        runs = Runs.of(objects)
        starts, stops = (np.transpose(corners).tolist() for corners in runs.boxes(objects.shape))
        # For each object, a window that holds it. An eraser may leave it larger than it need be.
        self._boxes: dict[int, Window] = {
            number: tuple(map(slice, start, stop))
            for number, start, stop in zip(runs.labels.tolist(), starts, stops, strict=True)
        }

    def under(self, stroke: Stroke) -> tuple[list[int], Window, Array]:
        """The numbers of the objects under a stroke, a window that holds them, and their pixels there."""
        window, covered = footprint(stroke, self.objects.shape)
        numbers = np.setdiff1d(self.objects[window][covered], [0]).tolist()
        window = _union([window, *(self._boxes[number] for number in numbers)])
        return numbers, window, np.isin(self.objects[window], numbers)

    def delete(self, stroke: Stroke) -> bool:
        numbers, window, chosen = self.under(stroke)
        self._write(window, chosen, 0, 0)
        for number in numbers:
            del self._boxes[number]
        return bool(numbers)

    def merge(self, stroke: Stroke) -> bool:
        numbers, window, chosen = self.under(stroke)
        if numbers:
            self.objects[window][chosen] = numbers[0]
            self._boxes[numbers[0]] = _union([self._boxes.pop(number) for number in numbers])
        return len(numbers) > 1

    def split(self, stroke: Stroke) -> bool:
        numbers, window, chosen = self.under(stroke)
        if not numbers:
            return False
        own, covered = footprint(stroke, self.objects.shape)
        line = np.zeros(chosen.shape, bool)
        line[tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(own, window, strict=True))] = covered
        axis = stroke.plane[0] if stroke.plane else None
        pieces = split_objects_along(self.objects[window] * chosen, line, axis=axis) - numbers[-1]
        highest = max(self._boxes)
        self.objects[window][pieces > 0] = highest + pieces[pieces > 0]
        self._boxes |= {highest + piece: window for piece in range(1, int(pieces.max()) + 1)}
        return bool(pieces.max() > 0)

    def classify(self, stroke: Stroke) -> bool:
        numbers, window, chosen = self.under(stroke)
        self.classes[window][chosen] = stroke.label
        return bool(numbers)

    def paint(self, stroke: Stroke) -> bool:
        return self._paint(stroke, self._joined(stroke))

    def add(self, stroke: Stroke) -> bool:
        return self._paint(stroke, 0)

    def erase(self, stroke: Stroke) -> bool:
        self._write(*footprint(stroke, self.objects.shape), 0, 0)
        return True

    def fill_holes(self) -> bool:
        """Only an object with a gap on its right that cannot reach the frame can have a hole, so few are looked at."""
        gaps, count = label_components(self.objects == 0)
        closed = np.ones(count + 1, bool)
        closed[on_frame(gaps)] = closed[0] = False
        changed = False
        for number in np.setdiff1d(self.objects[..., :-1][closed[gaps[..., 1:]]], [0]).tolist()[::-1]:
            window = self._boxes[number]  # From the last, so that a ring inside another ring fills its own hole.
            own = self.objects[window] == number
            holes = self._allowed(window, fill_holes(own) & (self.objects[window] == 0))
            self._write(window, holes, number, self.classes[window][own][0])
            changed |= bool(holes.any())
        return changed

    def keep_largest(self) -> bool:
        pieces, count = label_components(self.objects, connectivity=self.objects.ndim)
        runs = Runs.of(pieces)
        class_of = runs.extreme(np.maximum, self.classes.ravel()[runs.start])
        falling = np.argsort(-runs.total(runs.length), kind="stable")
        dropped = np.ones(count + 1, bool)
        dropped[1 + falling[np.unique(class_of[falling], return_index=True)[1]]] = dropped[0] = False
        self._write((slice(None),), dropped[pieces], 0, 0)
        return bool(dropped.any())

    def _joined(self, stroke: Stroke) -> int:
        """The object of the stroke's class that it adds to, or 0.

        That is the one which it starts on. Failing that, it is the one which a brush overlaps most, or which any
        stroke overlaps most on the slices on either side.
        """
        shape, (axis, index) = self.objects.shape, stroke.plane or (0, 0)
        start = footprint(Stroke(1, 1, stroke.points[:1], plane=stroke.plane), shape)
        window, covered = footprint(stroke, shape)
        beside = [at for at in (index - 1, index + 1) if stroke.plane and at in range(shape[axis])]
        places = [start, (window, covered)] if stroke.tool == "brush" else [start]
        places += [((*window[:axis], slice(at, at + 1), *window[axis + 1 :]), covered) for at in beside]
        for where, pixels in places:
            met = self.objects[where][pixels & (self.classes[where] == stroke.label)]
            if met.size:
                numbers, counts = np.unique(met, return_counts=True)
                return int(numbers[counts.argmax()])
        return 0

    def _paint(self, stroke: Stroke, number: int) -> bool:
        window, covered = footprint(stroke, self.objects.shape)
        number = number or max(self._boxes, default=0) + 1
        self._write(window, self._allowed(window, covered), number, stroke.label)
        self._boxes[number] = _union([window, self._boxes.get(number, window)])
        return True

    def _allowed(self, window: Window, pixels: Array) -> Array:
        return pixels if self._within is None else pixels & self._within[window]

    def _write(self, window: Window, pixels: Array, number: int, its_class: int) -> None:
        self.objects[window][pixels], self.classes[window][pixels] = number, its_class


def _union(windows: Iterable[Window]) -> Window:
    return tuple(
        slice(min(span.start for span in spans), max(span.stop for span in spans))
        for spans in zip(*windows, strict=True)
    )
