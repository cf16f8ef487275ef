"""What the user has set of how images are shown. A project's images share it, and no result depends on it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from limner.arrays import InputError
from limner.io.display.composite import COLOUR
from limner.io.display.contrast import Limits


@dataclass(frozen=True)
class ChannelSettings:
    """The values that show as black and as the full `colour`. What is None follows each image's own default."""

    limits: Limits | None = None
    colour: str | None = None
    hidden: bool = False

    def __post_init__(self) -> None:
        if self.limits is not None:
            low, high = map(float, self.limits)
            if not -math.inf < low < high < math.inf:
                raise InputError(f"The value that shows as black, {low:g}, must be below that for white, {high:g}.")
            object.__setattr__(self, "limits", (low, high))
        if self.colour is not None and not COLOUR.fullmatch(self.colour):
            raise InputError(f'A colour is written as "#rrggbb", and {self.colour!r} is not.')


@dataclass(frozen=True)
class DisplaySettings:
    """
    Attributes
    ----------
    channels : by a channel's name and type, such as "DAPI uint16", so that limits never reach another kind of image
    projected : whether a volume shows as its maximum projection
    layers : for each step, the layer that was chosen
    opacities : for each layer, by its step and name, such as "seeds Labels"
    """

    channels: Mapping[str, ChannelSettings] = field(default_factory=dict)
    projected: bool = False
    layers: Mapping[str, str] = field(default_factory=dict)
    opacities: Mapping[str, float] = field(default_factory=dict)

    def channel(self, key: str) -> ChannelSettings:
        return self.channels.get(key, ChannelSettings())

    def with_channel(self, key: str, **changes: Any) -> "DisplaySettings":
        return replace(self, channels={**self.channels, key: replace(self.channel(key), **changes)})

    @classmethod
    def from_json(cls, data: Any) -> "DisplaySettings":
        """The inverse of `dataclasses.asdict`, where empty parts may be left out."""
        return cls(
            {key: ChannelSettings(**each) for key, each in data.get("channels", {}).items()},
            bool(data.get("projected")),
            {key: str(name) for key, name in data.get("layers", {}).items()},
            {key: min(1.0, max(0.0, float(share))) for key, share in data.get("opacities", {}).items()},
        )
