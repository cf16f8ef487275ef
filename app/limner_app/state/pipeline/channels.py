"""The channel of each step in a chain. A `feed` is the scene of the step that gives it its image, or its nuclei."""

from dataclasses import replace

from limner_app.state.engine.channels import position_of
from limner_app.state.engine.graph import view
from limner_app.state.engine.scene import Scene
from limner_app.state.project.document import ALL, IMAGE, Document
from limner_app.state.workspaces import WORKSPACES
from limner_app.state.workspaces.declaration import Recipe, Workspace

_BLENDED = "The channels are blended into one image, which can hide objects or join them. Choose one under Channel."


def offering_channels(scene: Scene, workspace: Workspace, feed: Scene | None) -> Scene:
    """`scene` with the channels that its step can choose from. An image that is chained to it may have only one."""
    if feed and (workspace.channel_from or feed.channel_axis is None):
        return scene
    source = scene.source
    return replace(scene, channels=source.facts.channel_names, default_channel=workspace.default_channel(source))


def channel_of(scene: Scene, workspace: Workspace, feed: Scene | None) -> int | None:
    """The channel that a step works on, or None for all."""
    if scene.channels:
        return position_of(workspace.channel, scene.channels, scene.default_channel)
    return feed.source.channel if feed else None


def saying_blend(recipe: Recipe, scene: Scene, workspace: Workspace) -> Recipe:
    """`recipe` with a notice if it makes one image of separate stains."""
    blended = scene.source.nuclear is not None and scene.channel_axis is not None and workspace.reads_image(scene)
    if not (blended and workspace.blends and scene.channels):
        return recipe
    notices = (view(tuple, (_BLENDED,)), *recipe.readings.notices)
    return replace(recipe, readings=replace(recipe.readings, notices=notices))


def with_step_channels(document: Document) -> Document:
    """Version 1 had one channel, among the image's settings, and None for all. Each of its steps gets that one."""
    settings = dict(document.step(IMAGE).parameters)
    if "channel" not in settings:
        return document
    channel = settings.pop("channel")
    for key, workspace in WORKSPACES.items():
        if not workspace.channel_from:
            document = document.with_entries(key, "parameters", {"channel": ALL if channel is None else channel})
    return document.with_step(IMAGE, parameters=settings)
