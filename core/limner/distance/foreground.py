"""From a raw image to a mask: choose the polarity, take away the background, and threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_channels
from limner.grid.colour import to_grey
from limner.grid.filters import gaussian
from limner.grid.threshold import otsu
from limner.steps import Progress, Steps, stepwise

POLARITIES = ("bright", "dark")


@dataclass(frozen=True)
class Foreground:
    mask: Array
    flattened: Array
    polarity: str
    smoothing: float
    flatten: float
    threshold: float
    notices: tuple[str, ...] = ()


@stepwise
def find_foreground(
    image: ArrayLike,
    *,
    channel_axis: int | None = None,
    polarity: str | None = None,
    smoothing: float | None = None,
    flatten: float | None = None,
    threshold: float | None = None,
    adaptive: bool = True,
    spacing: ArrayLike | None = None,
) -> Steps[Foreground]:
    grey = gaussian(to_grey(as_channels(image, channel_axis)), 1 if smoothing is None else smoothing)
    yield Progress("Thresholding", 0.5)
    polarity = polarity or ("bright" if grey.mean() >= np.median(grey) else "dark")
    grey = grey if polarity == "bright" else -grey
    grey -= np.median(grey)
    threshold = otsu(grey) if threshold is None else threshold
    return Foreground(grey > threshold, grey, polarity, 1.0, 0.0, threshold)
