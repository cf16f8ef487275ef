"""An image that has been checked, its reduced copies and its features."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_array, as_channels, as_mask, as_spacing, require_shape, without_alpha
from limner.grid.noise import relative_noise
from limner.grid.resample import shrink
from limner.options import require_choice
from limner.steps import Steps, part
from limner.walker.image.intensities import Scale, Window, measure, smooth, smoothing_for
from limner.walker.options import CONNECTIVITIES, Options


@dataclass(frozen=True)
class Picture:
    """An image with its channel axis first, and the pixels that count."""

    channels: Array
    inside: Array
    spacing: tuple[float, ...]
    options: Options
    scale: Scale | Window | None = None  # None is the picture's own range.

    @classmethod
    def of(cls, image: ArrayLike, options: Options) -> "Picture":
        image = np.array(as_array(image))  # A copy, since the caller may change the array between two solves.
        inside = None if options.mask is None else as_mask(options.mask).copy()
        if inside is not None and inside.any() and image.dtype.kind == "f" and not np.isfinite(image).all():
            channels = as_channels(np.zeros_like(image, bool), options.channel_axis)
            require_shape(inside, channels.shape[1:], "mask")
            outside = ~inside if options.channel_axis is None else np.expand_dims(~inside, options.channel_axis)
            np.copyto(image, 0, where=outside)
        channels = as_channels(image, options.channel_axis)
        if inside is None:
            inside = np.ones(channels.shape[1:], bool)
        else:
            require_shape(inside, channels.shape[1:], "mask")
            if not inside.any():
                raise InputError("The mask is empty, so it leaves nothing to segment.")
            # What is left out must not stretch the image's range.
            channels[:, ~inside] = channels[:, inside][:, :1]
        if options.connectivity is not None:
            require_choice(options.connectivity, CONNECTIVITIES[inside.ndim], f"connectivity in {inside.ndim}-D")
        return cls(without_alpha(channels), inside, as_spacing(options.spacing, inside.ndim), options)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.inside.shape

    @cached_property
    def is_grey(self) -> bool:
        """Whether there is one channel, or several that are equal."""
        return all(np.array_equal(self.channels[0], other) for other in self.channels[1:])

    def reduced(self, factors: tuple[int, ...]) -> "Picture":
        """Block means over the pixels that count. A block counts if any of its pixels does."""
        if max(factors) == 1:
            return self
        share = shrink(self.inside, factors)
        channels = np.array([shrink(plane * self.inside, factors) for plane in self.channels]) / np.maximum(share, 1e-9)
        channels[:, share == 0] = channels[:, share > 0][:, :1]
        spacing = tuple(step * factor for step, factor in zip(self.spacing, factors, strict=True))
        blur = self.options.smoothing and self.options.smoothing * min(self.spacing) / min(spacing)
        return Picture(channels, share > 0, spacing, replace(self.options, smoothing=blur))

    def features(self) -> Steps[tuple[Array, float]]:
        """(channels, pixels) features, and the blur that they have had."""
        adaptive, sigma = self.options.weights == "adaptive", self.options.smoothing
        scale = self.scale or Scale.of(self.channels, adaptive)
        features = yield from part(measure(self.channels, scale, np.float32 if adaptive else np.float64), 0, 0.7)
        if sigma is None and isinstance(scale, Window):
            sigma = scale.smoothing
        elif sigma is None:
            sigma = smoothing_for(relative_noise(features, self.inside), self.inside.ndim) if adaptive else 0.0
        yield from part(smooth(features, self.inside, sigma, self.spacing), 0.7, 1)
        return features.reshape(len(features), -1), sigma
