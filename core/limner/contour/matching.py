"""Bringing an image and a prior to the same channels and the same scale."""

import numpy as np

from limner.arrays import Array
from limner.contour.bins import components, span
from limner.contour.model import Model
from limner.contour.prior import Prior


def match(channels: Array, prior: Prior | None, colour: bool, notices: list[str]) -> tuple[Array, Model | None]:
    """The components that image and prior have in common, on the prior's scale, and the prior's model of them."""
    count = min(len(channels), 3) if colour else 1
    if not prior:
        return components(channels, count), None
    if colour and prior.channels != len(channels):
        ours, theirs = ("is grey" if n == 1 else f"has {n} channels" for n in (prior.channels, len(channels)))
        notices.append(f"The prior {ours} and the image {theirs}, so only brightness is compared.")
        count = 1
    values, model = components(channels, count), prior.model(count)
    ends = np.array(span(values[:1]))
    factor = model.depth_factor(channels.dtype.name, ends)
    if factor != 1:
        values *= factor
        notices.append(f"The image's bit depth is not the examples', so its values were multiplied by {factor:.4g}.")
    (low, high), bins = factor * ends[:, 0], model.bins
    if min(high, bins.high[0]) - max(low, bins.low[0]) < 0.25 * (high - low):
        notices.append(
            f"The image's brightness ({low:.4g} to {high:.4g}) lies mostly outside the prior's range "
            f"({bins.low[0]:.4g} to {bins.high[0]:.4g}). Add an example from an image like this one."
        )
    return values, model
