"""The strength of white noise, from the finest detail of an image's flattest blocks."""

import math

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_channels
from limner.edges.patches import SIZE, blocks, cosines
from limner.edges.planes import Planes
from limner.edges.products import transform

_BLOCKS = 4096
_BANDS = (0.8, 1.2)  # Where middle and fine frequencies begin, as the sum over both axes, each from 0 to 1.


def estimate_noise(image: ArrayLike, *, channel_axis: int | None = None) -> float:
    """The standard deviation of white noise in `image`, in its own units; for colour, the RMS over channels."""
    planes = Planes.of(as_channels(image, channel_axis, (2,)), decorrelate=True)
    return planes.span * root_mean_square([plane_noise(plane) for plane in planes.values])


def root_mean_square(sigmas: list[float]) -> float:
    """One figure for the noise of several planes, which no rotation of colour changes."""
    return math.hypot(*sigmas) / math.sqrt(len(sigmas))


def plane_noise(plane: Array) -> float:
    """The noise in one plane.

    Blocks are chosen by their coarse cosine coefficients and measured by their fine ones. White noise is independent
    between the two, so picking the flattest blocks does not bias the result.
    """
    sample = _unclipped(_sample_blocks(plane))
    height, width, count = sample.shape
    if count == 0 or height * width < 16:
        return 0.0
    band = np.digitize(np.add.outer(np.arange(height) / height, np.arange(width) / width).ravel()[1:], _BANDS)
    sample = sample.reshape(-1, count)
    energy = transform(cosines(height, width), sample - sample[0]) ** 2
    coarse = energy[band == 0].mean(0)
    energy = energy[:, np.argsort(coarse, kind="stable")]
    detail, fewest = energy[band > 0].mean(0), max(count // 20, 16)
    for _ in range(5):  # Keep the blocks that are no busier than noise alone would make them.
        count = max(int(np.count_nonzero(coarse <= detail[:count].mean())), fewest)
    middle, fine = (_typical(energy[band == index, :count]) for index in (1, 2))
    # Noise is as strong in both bands. Texture fades, so an excess in the middle tells of some in the fine band too.
    return math.sqrt(max(fine - 0.75 * max(middle - 1.2 * fine, 0), fine / 4) if fine else middle)


def _typical(energy: Array) -> float:
    """The mean of (frequencies, blocks) of squared Gaussian values, by way of the median over blocks."""
    return float(np.median(energy.mean(0))) / (1 - 2 / (9 * len(energy))) ** 3 if len(energy) else 0.0


def _sample_blocks(plane: Array) -> Array:
    """Blocks spread evenly over `plane`, as (height, width, n): 8 × 8, or as near 64 pixels as a thin plane allows."""
    rows, cols = plane.shape
    width = min(cols, SIZE**2 // min(rows, SIZE))
    shape = min(rows, SIZE**2 // width), width
    return blocks(plane, shape, max(round(math.sqrt(plane.size / _BLOCKS)), 2)).reshape(*shape, -1)


def _unclipped(sample: Array) -> Array:
    """Without blocks in which many neighbours are equal: saturation, blank borders and drawings hide the noise there.

    If hardly any others are left, the image is a drawing, and none are returned.
    """
    pixels = sample.reshape(-1, sample.shape[2])
    live = (pixels[1:] == pixels[:-1]).mean(0) < 0.4 if len(pixels) > 1 else np.zeros(1, bool)
    return sample[..., live & (live.mean() > 0.05)]
