"""Objects that are locked against later strokes. Their file holds 256 times each one's number, plus its class's."""

import io

import numpy as np

import limner
from limner.arrays import Array
from limner.grid.labels import compact
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.scene import Scene
from limner_app.state.project.document import File

ACCEPT = "Accept object"


def accepted(scene: Scene) -> tuple[Node, Node] | None:
    """The numbers of the accepted objects and of their classes, on the scene's grid."""
    if not (whole := stored_objects(scene)):
        return None
    both = scene.grid.labels(whole, "accepted")
    return call("accepted", np.floor_divide, both, 256), call("accepted_labels", np.remainder, both, 256)


def accepting(scene: Scene, objects: Node, classes: Node) -> Node:
    """The node of the file in which `objects` are accepted. Those accepted outside the region stay."""
    grid, before = scene.grid, stored_objects(scene)
    if scene.whole or not (grid.region and before):  # A region that was found holds all that were accepted.
        return view(_saved, grid.placed(view(_packed, objects, classes), "accepted"))
    inside = grid.placed(view(np.ones, grid.shape, bool), "inside")
    return view(_with_earlier, grid.placed(objects, "objects"), grid.placed(classes, "labels"), before, inside)


def without_accepted(file: File, number: int) -> File:
    """The `file` without the objects of one class."""
    objects, classes = np.divmod(limner.read_labels(file.data).astype(np.int32), 256)
    return _file(objects * (classes != number), classes * (classes != number)) if (classes == number).any() else file


def stored_objects(scene: Scene) -> Node | None:
    file = scene.files.get("accepted")
    return call("accepted", limner.read_labels, file) if file else None


def _with_earlier(objects: Array, classes: Array, before: Array, inside: Array) -> File:
    """An object that was accepted keeps its number, and so stays one with its part outside. New ones follow them."""
    earlier, earlier_classes = np.divmod(before.astype(np.int32), 256)
    is_new = objects > (earlier * inside).max()
    return _file(
        np.where(inside, objects + is_new * earlier.max(), earlier), np.where(inside, classes, earlier_classes)
    )


def _file(objects: Array, classes: Array) -> File:
    return _saved(_packed(objects, classes))


def _packed(objects: Array, classes: Array) -> Array:
    numbers, ranks = compact(objects.ravel())
    both = 256 * (ranks.reshape(objects.shape) + (numbers[0] > 0)) + classes
    return both.astype(np.min_scalar_type(both.max()))


def _saved(packed: Array) -> File:
    np.save(stream := io.BytesIO(), packed)
    return File("accepted.npy", stream.getvalue())
