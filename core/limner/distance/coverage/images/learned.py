"""The coverage of objects in a raw image, from a small convolutional network that also finds their size."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.distance.channels import as_intensities
from limner.distance.checks import is_binary, relative_spacing
from limner.distance.coverage.images.doubts import doubts
from limner.distance.coverage.images.giants import with_giants
from limner.distance.coverage.images.margins import fill_margin, find_margin
from limner.distance.coverage.images.pools import find_pool
from limner.distance.coverage.images.sizes import (
    LARGEST,
    MAPS,
    SAMPLE,
    SLIGHT,
    SMALLEST,
    Copy,
    measure_size,
    probability,
    scaled,
)
from limner.distance.coverage.images.waists import waists
from limner.distance.coverage.kernel import P_MIN
from limner.grid.filters import gaussian
from limner.grid.noise import relative_noise
from limner.grid.resample import resize
from limner.networks import Weights, load_weights
from limner.networks.inputs import network_input
from limner.networks.unet import UNSEEN, run_unet
from limner.options import optional_number
from limner.parallel import ATTENTION
from limner.steps import Progress, Steps, drain, part, stepwise

_ENLARGEMENT = 1.6  # For objects under `SMALLEST`. More gains little, and its cost is its square.
# In heavy noise the network hedges: it draws objects too small, and the gaps between them too faint. So the image is
# blurred a little and reduced further, which pools its pixels, and the log odds are shifted. The values were
# set on nuclei at about three photons a pixel.
_NOISY_BLUR, _NOISY_LARGEST, _NOISY_SHIFT = 0.6, 17, 0.7
_NOISINESS = (0.08, 0.18, 0.6, 1.2), (0, 1, 1, 0)  # By `relative_noise`. Beyond the last, a field is only noise.
_SEAM = -6  # The log odds of lying apart, on the waist between two discs.


@dataclass(frozen=True)
class LearnedCoverage:
    """What the network saw in an image. The maps are float32, of the image's shape.

    Attributes
    ----------
    inside : array
        The probability that a pixel lies inside an object.
    apart : array
        The probability that a pixel of an object lies away from other objects.
    diameter : float
        The objects' typical diameter, in pixels along the axis of finest spacing.
    notices : tuple of str
        Sentences for the user, where the result is in doubt.
    """

    inside: Array
    apart: Array
    diameter: float
    notices: tuple[str, ...] = ()

    @property
    def coverage(self) -> Array:
        """The probability of lying inside an object and away from its neighbours."""
        return self.inside * self.apart


@stepwise
def learned_coverage(
    image: ArrayLike,
    *,
    channel_axis: int | None = None,
    channel: int | str | None = None,
    diameter: float | None = None,
    spacing: ArrayLike | None = None,
) -> Steps[LearnedCoverage]:
    """Run the network that tells compact objects, bright or dark, from their background and from each other.

    Parameters
    ----------
    image : 2-D or 3-D array
        Of any real dtype and intensity scale. A boolean one is read by weights that were trained further on masks. A
        volume is read in slices along each axis that is sampled finely enough.
    channel_axis : int, optional
        The axis of the channels, if any.
    channel : int or "all", optional
        See `find_objects`. Of all channels, three are taken for red, green and blue; any other number is averaged.
    diameter : float, optional
        The objects' typical diameter, in pixels along the axis of finest `spacing`. By default the network measures
        it, from about 4 to 200, and in 2-D finds far larger objects too. Raise it if objects fall into pieces, and
        lower it if clumps are taken for objects.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.

    Returns
    -------
    LearnedCoverage
        For `split_coverage`. The previews of ``learned_coverage.steps`` are rougher ones.

    Examples
    --------
    >>> from limner.scenes.nuclei import nuclei
    >>> image, truth = nuclei(np.random.default_rng(0), (96, 96), radius=10)
    >>> seen = learned_coverage(image)
    >>> 17 < seen.diameter < 23, bool(np.mean((seen.inside > 0.5) == (truth > 0)) > 0.97)
    (True, True)
    """
    optional_number(diameter, "diameter", 2, 2000)
    channels = as_intensities(image, channel_axis, channel)
    weights = load_weights("masks" if np.asarray(image).dtype == bool else "images")
    grey = channels.mean(0)
    read = partial(_read, weights, channels, relative_spacing(spacing, grey.ndim), diameter)
    if is_binary(channels):
        return (yield from read(np.zeros(grey.shape, bool), is_mask=True))
    margin, pool, start = find_margin(grey), find_pool(grey), 0.0
    if pool and (diameter is None or diameter < pool.radius):
        start = 0.5 if pool.may_be_object else 1
        seen = yield from part(read(margin | pool.surround, largest=pool.radius), 0, start, lambda rough: rough)
        if not (pool.may_be_object and seen.notices):  # A disc that holds no sure objects is read as one itself.
            return seen
    return (yield from part(read(margin), start, 1, lambda rough: rough))


def _read(
    weights: Weights,
    channels: Array,
    steps: Array,
    diameter: float | None,
    margin: Array,
    *,
    largest: float = np.inf,
    is_mask: bool = False,
) -> Steps[LearnedCoverage]:
    """What the network sees outside the `margin`. Without a `diameter` it measures one, which is under `largest`."""
    if margin.any():
        channels = fill_margin(channels, margin)
    shape, grey = margin.shape, channels.mean(0)
    may_blur = len(shape) == 2 and not is_mask  # A volume's slices are averaged, which smooths it already.
    noisy = float(np.interp(relative_noise(grey[None], ~margin), *_NOISINESS)) if may_blur else 0.0
    blurred = gaussian(channels, (0, noisy * _NOISY_BLUR, noisy * _NOISY_BLUR)) if noisy else channels
    previews, large, start = _Previews(shape), grey.size > 5 * SAMPLE**2, 0.0
    copies: Sequence[Copy] = ()
    if diameter is None:
        start = 0.9 if len(shape) == 2 and not large else 0.2
        measuring = measure_size(weights, blurred, steps, largest)
        diameter, copies = yield from part(measuring, 0, start, lambda found: previews.of(*found))
    zoom = _ENLARGEMENT if diameter < SMALLEST else min((LARGEST + noisy * (_NOISY_LARGEST - LARGEST)) / diameter, 1)
    channels = channels if diameter < SMALLEST else blurred  # The blur would fade the smallest objects.
    if copies and copies[-1].reduction == 1 and SLIGHT < zoom <= 1:
        maps = copies[-1].maps
    else:
        if large and len(shape) == 2 and previews.last is None:  # Small objects show only at full resolution.
            glimpse = partial(_glimpse, weights, channels, steps * zoom)
            yield Progress("Running the network", start, lambda: previews.of(diameter, glimpse()))
        running = _run_on_slices(weights, channels, steps * zoom, diameter * zoom)
        maps = yield from part(running, start, 1, partial(previews.of, diameter))
    maps = with_giants(maps, grey, diameter, [copy for copy in copies if copy.reduction * zoom > 1])
    inside, apart = _probabilities(maps, shape, diameter, noisy)
    inside *= ~margin
    return LearnedCoverage(inside, apart, round(diameter, 1), doubts(inside, grey, diameter))


def _probabilities(maps: Array, shape: tuple[int, ...], diameter: float, noisy: float) -> list[Array]:
    """Of lying inside and apart, in an image of `shape`, from the log odds of `MAPS`. `noisy` is from 0 to 1."""
    # The Bowl's small nuclei are outlined generously. This brings blurred discs back to their true areas.
    inside = maps[0] + np.float32(noisy * _NOISY_SHIFT - np.interp(diameter, [7, 13], [1, 0]))
    apart = maps[1] - np.float32(noisy * _NOISY_SHIFT)
    if len(shape) == 2:
        apart[waists(inside, apart)] = _SEAM
    return [np.clip((probability(resize(each, shape)) - P_MIN) / (1 - 2 * P_MIN), 0, 1) for each in (inside, apart)]


class _Previews:
    """Rough results for an image of `shape`. Where one has seen nothing yet, the one before it shows."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self.last: Array | None = None

    def of(self, diameter: float, maps: Array) -> LearnedCoverage:
        """From the log odds of `MAPS`, with a ramp for the logistic function, which costs far more."""
        if self.last is not None:
            maps = np.where(maps == UNSEEN, resize(self.last, maps.shape), maps)
        self.last = maps
        inside, apart = (resize(np.clip(each / 4 + 0.5, 0, 1), self._shape) for each in maps[:2])
        return LearnedCoverage(inside, apart, round(diameter, 1))


def _glimpse(weights: Weights, channels: Array, scales: Array) -> Array:
    """The log odds of `MAPS` in a small square around the place that is being looked at, and `UNSEEN` elsewhere."""
    shape, sides = np.array(channels.shape[1:]), (SAMPLE / scales).astype(int)
    corner = np.maximum(np.minimum(shape * ATTENTION.get() - sides / 2, shape - sides), 0).astype(int)
    (rows, cols), maps = map(slice, corner, corner + sides), np.full((len(MAPS), *shape), UNSEEN, np.float32)
    seen = drain(_run_on_slices(weights, channels[:, rows, cols], scales, 0))
    maps[:, rows, cols] = resize(seen, maps[:, rows, cols].shape)
    return maps


def _run_on_slices(weights: Weights, channels: Array, scales: Array, diameter: float) -> Steps[Array]:
    """The log odds of `MAPS`, with each axis stretched by its scale. `diameter` is the objects' after that."""
    sides = scaled(channels.shape[1:], scales)
    if len(sides) == 2:
        running = run_unet(weights, network_input(resize(channels, (len(channels), *sides))[:, None]), MAPS)
        return (yield from part(running, 0, 1, lambda maps: maps[:, 0]))[:, 0]
    # An axis can lie in a slice if it has three samples to an object, and is at least one object long.
    coarseness = np.maximum(3 * scales / diameter, diameter / np.array(sides))
    stacked = [int(coarseness.argmax())] if coarseness.max() > 1 else range(3)
    total = np.zeros((len(MAPS), *np.minimum(sides, channels.shape[1:])), np.float32)
    for done, axis in enumerate(stacked):
        count = int(np.clip(5 * sides[axis] / diameter, 1, channels.shape[axis + 1]))  # Five slices to an object.
        planes = resize(channels, (len(channels), *sides[:axis], count, *sides[axis + 1 :]))
        running = run_unet(weights, network_input(np.moveaxis(planes, axis + 1, 1)), MAPS)
        maps = yield from part(running, done / len(stacked), (done + 1) / len(stacked))
        # One slice that is sure of itself must not outvote the others.
        total += resize(np.moveaxis(maps.clip(-4, 4), 1, axis + 1), total.shape)
    return total / len(stacked)
