"""The examples that teach the contour: the stored prior, and the buttons that change it."""

from dataclasses import replace
from functools import partial
from typing import Any

import limner
from limner.arrays import Array
from limner_app.state.engine.graph import Node, call, contents, view
from limner_app.state.engine.scene import Scene
from limner_app.state.project.document import File
from limner_app.state.project.pairing import pair_with_masks
from limner_app.state.workspaces.declaration import Action

_PRIOR_FILE = "examples.limner-prior"


def read_prior(source: bytes) -> Any:
    return limner.contour.Prior.from_bytes(source)


def stored_prior(scene: Scene) -> Node | None:
    file = scene.files.get("prior")
    return call("prior", limner.contour.Prior.from_bytes, contents(file)) if file else None


def example_names(scene: Scene) -> tuple[str, ...]:
    prior = stored_prior(scene)
    return scene.know(prior).names if prior else ()


def example_actions(scene: Scene, prior: Node | None, mask: Node) -> tuple[Action, ...]:
    def add(outline: Node) -> Any:
        return lambda _: call(
            "examples", _added, prior, scene.image, outline, scene.channel_axis, scene.spacing, scene.source.name
        )

    actions = [
        Action(f"Remove {name}", "", "prior", partial(_removing, prior, index), item=name)
        for index, name in enumerate(example_names(scene))
        if prior
    ]
    actions.append(Action("Add as example", "Teach the contour with the present outline.", "prior", add(mask)))
    if scene.mask:
        actions.append(Action("Add the input as example", "Teach it with the chained mask.", "prior", add(scene.mask)))
    help_files = "Pick images and their masks together, such as cell.png and cell_mask.png."
    return (
        *actions,
        Action("Add files…", help_files, "prior", partial(_adding_files, prior, scene.source.channel), picks=True),
    )


def _removing(prior: Node, index: int, _: tuple[File, ...]) -> Node:
    return call("examples", _as_file, view(prior.dot("remove"), index))


def _adding_files(prior: Node | None, channel: int | None, files: tuple[File, ...]) -> Node:
    for image, mask in pair_with_masks(files):
        read = call("example", limner.read_image, image)
        labels = call("outline", limner.read_labels, mask, like=read)
        read = view(_in_channel, read, channel)
        prior = call(
            "prior",
            _with_example,
            prior,
            read.dot("data"),
            labels,
            read.dot("channel_axis"),
            read.dot("spacing"),
            image.stem,
        )
    return call("examples", _as_file, prior)


def _in_channel(image: Any, channel: int | None) -> Any:
    """An example in the step's `channel`, if it has that one."""
    if channel not in range(len(image.channel_names)):
        return image
    return replace(image, data=image.data[..., channel], channel_axis=None)


def _with_example(prior: Any, image: Array, mask: Array, channel_axis: int | None, spacing: Any, name: str) -> Any:
    return (prior or limner.contour.Prior()).add(image, mask, channel_axis=channel_axis, spacing=spacing, name=name)


def _added(*example: Any) -> File | None:
    return _as_file(_with_example(*example))


def _as_file(prior: Any) -> File | None:
    return File(_PRIOR_FILE, prior.to_bytes()) if len(prior) else None
