"""Changing each channel's contrast, colour and visibility. A drag is stored only when it ends."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import param

from limner.arrays import Array, InputError
from limner.io.display.contrast import CT_WINDOWS, Limits, contrast_limits, is_ct, sample, stretched_limits, window
from limner_app.state.display.looks import Channel, channels_of, histogram
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.engine.source import Source
from limner_app.state.project.display import DisplaySettings

DEFAULT, STRETCH, FULL = "Default", "Stretch", "Full range"
_BINS = 96
_DOUBLINGS = 4  # Of the window's width, in a drag across the whole stage.
_WINDOWS = 2  # How many widths the level moves in a drag down the whole stage.


class Contrast(param.Parameterized):
    """Watch `settings`: the project's, or while `dragging` those of the drag."""

    settings: Any = param.Parameter()
    dragging: Any = param.Boolean(False)

    def __init__(self, viewer: Viewer) -> None:
        super().__init__(settings=viewer.session.document.display)
        self._viewer, self._session = viewer, viewer.session
        self._surveyed: tuple[object, dict[str, tuple[Limits, Array]], bool] = None, {}, False
        self._session.param.watch(lambda _: self._show(self._stored), "document", precedence=0)

    @property
    def channels(self) -> tuple[Channel, ...]:
        return channels_of(self._source, self.settings)

    @property
    def is_scan(self) -> bool:
        """Whether its users think in windows and levels."""
        facts = self._source.facts
        return facts.channel_axis is None and bool(facts.modality or facts.geometry or self._survey()[2])

    @property
    def presets(self) -> tuple[str, ...]:
        return (*(CT_WINDOWS if self._survey()[2] else ()), DEFAULT, STRETCH, FULL)

    def histogram(self, channel: Channel) -> tuple[Limits, Array]:
        """The range of a channel's values, without stray ones, and the heights of their histogram over it."""
        known = self._survey()[1]
        if channel.key not in known:
            values = channel.values(self._source)
            ends = contrast_limits(values)
            if self._survey()[2]:  # Bone is rare enough to pass for stray values, and padding lies below air.
                ends = max(ends[0], -1024), max(ends[1], min(float(values.max()), window(*CT_WINDOWS["Bone"])[1]))
            known[channel.key] = ends, histogram(sample(values), ends, _BINS)
        return known[channel.key]

    def change(self, key: str, *, lasting: bool = True, **changes: Any) -> None:
        """Set fields of one channel's `ChannelSettings`."""
        self._apply(self._stored.with_channel(key, **changes), lasting)

    def type(self, key: str, name: str, value: float) -> None:
        """Set a channel's "black" or "white" value, or its "window" or "level", and keep the other of the two."""
        low, high = self._channel(key).limits
        if name == "window" and value <= 0:
            raise InputError("The window is a width, so it must be above 0.")
        limits = {
            "black": (value, high),
            "white": (low, value),
            "window": window(value, (low + high) / 2),
            "level": window(high - low, value),
        }
        self.change(key, limits=limits[name])

    def slide(self, key: str, name: str, share: float, *, lasting: bool = True) -> None:
        """Move the "black" or "white" value to a share of the histogram's range. It stops short of the other."""
        channel = self._channel(key)
        (least, most), (low, high) = self.histogram(channel)[0], channel.limits
        value, gap = least + share * (most - least), (most - least) / 1000
        limits = (min(value, high - gap), high) if name == "black" else (low, max(value, low + gap))
        self.change(key, limits=limits, lasting=lasting)

    def drag(self, across: float, down: float, *, lasting: bool = True) -> None:
        """Widen the window of each channel that shows to the right, and raise its level downwards, which darkens it.

        The distances are shares of the stage, from where the drag began.
        """
        limits = {}
        for channel in channels_of(self._source, self._stored):
            low, high = channel.limits
            level = (low + high) / 2 + down * _WINDOWS * (high - low)
            limits[channel] = window((high - low) * 2 ** (across * _DOUBLINGS), level)
        self._set_shown(limits, lasting)

    def preset(self, name: str) -> None:
        """Give one of the `presets` to each channel that shows."""
        self._set_shown({channel: self._preset(name, channel) for channel in self.channels}, True)

    def toggle(self, key: str, *, alone: bool = False) -> None:
        """Show or hide a channel. Or show it `alone`, or all of them again if it is alone already."""
        channels, settings = self.channels, self._stored
        if not alone:
            return self.change(key, hidden=not self._channel(key).hidden)
        was_alone = all(channel.hidden == (channel.key != key) for channel in channels)
        for channel in channels:
            settings = settings.with_channel(channel.key, hidden=not was_alone and channel.key != key)
        return self._apply(settings, True)

    def project(self, projected: bool) -> None:
        self._apply(replace(self._stored, projected=projected), True)

    @property
    def _source(self) -> Source:
        return self._viewer.plan.scene.source

    @property
    def _stored(self) -> DisplaySettings:
        return self._session.document.display

    def _channel(self, key: str) -> Channel:
        if found := [channel for channel in self.channels if channel.key == key]:
            return found[0]
        raise InputError("That channel was of the image that was open before.")

    def _survey(self) -> tuple[object, dict[str, tuple[Limits, Array]], bool]:
        """The image's node, its histograms so far, and whether it is CT."""
        if self._surveyed[0] is not self._source.read:
            self._surveyed = self._source.read, {}, is_ct(self._source.facts)
        return self._surveyed

    def _preset(self, name: str, channel: Channel) -> Limits | None:
        values = channel.values(self._source)
        if name == FULL and (ends := (float(values.min()), float(values.max())))[0] < ends[1]:
            return ends
        if name == STRETCH:
            return stretched_limits(values)
        return window(*CT_WINDOWS[name]) if name in CT_WINDOWS else None

    def _set_shown(self, limits: Mapping[Channel, Limits | None], lasting: bool) -> None:
        settings = self._stored
        for channel, ends in limits.items():
            settings = settings if channel.hidden else settings.with_channel(channel.key, limits=ends)
        self._apply(settings, lasting)

    def _apply(self, settings: DisplaySettings, lasting: bool) -> None:
        if lasting:
            self._session.restyle(settings)
        self._show(settings, dragging=not lasting)

    def _show(self, settings: DisplaySettings, *, dragging: bool = False) -> None:
        if (settings, dragging) != (self.settings, self.dragging):
            self.param.update(settings=settings, dragging=dragging)
