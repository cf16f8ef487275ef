"""From an image and the project's display settings to its picture, and to the `Look` that it is drawn with."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.io.display.channels import WHITE, channel_colours, is_colour
from limner.io.display.contrast import Limits, default_limits
from limner_app.state.display.pictures import Look, Photo, Projection
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.source import Source
from limner_app.state.project.display import DisplaySettings


@dataclass(frozen=True)
class Channel:
    """What has a contrast of its own: one stain, a grey image, or all the colours of a photograph.

    Attributes
    ----------
    key : its place in `DisplaySettings.channels`
    index : its place on the image's last axis, if it is one of several
    colour : None for a photograph
    default : its limits until the user sets them
    """

    name: str
    key: str
    index: int | None
    colour: str | None
    hidden: bool
    limits: Limits
    default: Limits

    def values(self, source: Source) -> Array:
        return source.facts.data if self.index is None else source.facts.data[..., self.index]


def channels_of(source: Source, settings: DisplaySettings) -> tuple[Channel, ...]:
    facts = source.facts
    defaults, colours = source.know(automatic_limits(source)), source.know(_colours(source))

    def channel(name: str, index: int | None, colour: str | None) -> Channel:
        key, default = " ".join(filter(None, (name, facts.modality, facts.data.dtype.name))), defaults[index or 0]
        own = settings.channel(key)
        hidden = own.hidden and index is not None
        return Channel(name, key, index, colour and (own.colour or colour), hidden, own.limits or default, default)

    if source.nuclear is None:
        return (channel("Grey", None, colours[0]) if facts.channel_axis is None else channel("Colours", None, None),)
    names = facts.channel_names[:3] if is_colour(facts) else facts.channel_names
    return tuple(channel(name, index, colours[index]) for index, name in enumerate(names))


def look_of(source: Source, settings: DisplaySettings, opacity: float = 1) -> Look:
    """What to render any sheet of this image with."""
    channels, colours = channels_of(source, settings), source.know(_colours(source))
    if channels[0].colour is None:
        return Look(opacity, (channels[0].limits,) * len(colours), colours, source.facts.inverted)
    shown = tuple(None if channel.hidden else channel.colour for channel in channels)
    return Look(opacity, tuple(channel.limits for channel in channels), shown, source.facts.inverted)


def picture_of(source: Source, settings: DisplaySettings) -> Node:
    """A node that gives the `Photo` of every channel, or of just what noise was added to."""
    noisy = source.image is not source.unspoiled
    image, channel = (source.image, source.channel) if noisy else (source.original, None)
    if settings.projected and source.plane:
        return call("projection", Projection, image, "maximum", channel)  # It is kept, and keeps each view's.
    return view(Photo, image, "value", channel)


def automatic_limits(source: Source) -> Node:
    return view(tuple, (source.limits,)) if source.points else call("limits", default_limits, source.read)


def histogram(values: Array, limits: Limits, bins: int) -> Array:
    """Heights from 0 to 1, on a logarithmic scale, so that a few bright objects show beside their background."""
    low, high = limits
    if values.dtype.kind != "f":  # Each bin holds the same number of whole values.
        step = max(-(-(high - low + 1) // bins), 1)
        bins = int(-(-(high - low + 1) // step))
        low, high = low - 0.5, low - 0.5 + step * bins
    heights = np.log1p(np.histogram(values.astype(float), bins, (low, high))[0])
    return heights / (heights.max() or 1)


def _colours(source: Source) -> Node:
    if source.points:
        return view(tuple, (WHITE,))
    return call("colours", channel_colours, source.read, source.nuclear)


def display_nodes(source: Source, settings: DisplaySettings) -> list[Node]:
    """What drawing the image needs kept."""
    return [automatic_limits(source), _colours(source), picture_of(source, settings)]
