"""The coverage of objects in a raw image, from a small convolutional network that also finds their size."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.distance.channels import as_intensities
from limner.distance.checks import is_binary, relative_spacing
from limner.distance.coverage.kernel import P_MIN
from limner.distance.coverage.margins import fill_margin, find_margin
from limner.grid.filters import gaussian
from limner.grid.noise import relative_noise
from limner.grid.resample import resize
from limner.networks import Weights, load_weights
from limner.networks.inputs import network_input
from limner.networks.unet import UNSEEN, run_unet
from limner.options import optional_number
from limner.parallel import ATTENTION
from limner.steps import Progress, Steps, drain, part, stepwise

# The network works best on objects of these diameters in pixels. An image of others is resized towards them.
SMALLEST, LARGEST = 7.5, 22
_ENLARGEMENT = 1.6  # For smaller objects. More gains little, and its cost is its square.
_SLIGHT = 0.8  # A reduction by less than this is not worth another run.
_PLENTY = 8  # So many objects settle the size.
_REDUCTIONS = 8, 4, 2, 1  # The sizes are measured on these reduced copies, which cover 4 to 300 pixels.
_SAMPLE = 256  # A copy larger than five squares of this side is only sampled, in four.
_VISIBLE = 4  # The network still sees objects of this diameter, though roughly.
# In heavy noise the network hedges: it draws objects too small, and the gaps between them too faint. So the image is
# blurred a little and reduced further, which pools its pixels, and the log odds of `_MAPS` are shifted. The values were
# set on nuclei at about three photons a pixel.
_NOISY_BLUR, _NOISY_LARGEST, _NOISY_SHIFT = 0.6, 17, (0.7, -0.7)
_NOISINESS = (0.08, 0.18, 0.6, 1.2), (0, 1, 1, 0)  # By `relative_noise`. Beyond the last, a field is only noise.
_MAPS = "inside", "apart"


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
        it, from about 4 to 200. Raise it if objects fall into pieces, and lower it if clumps are taken for objects.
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
    shape, weights = channels.shape[1:], load_weights("masks" if np.asarray(image).dtype == bool else "images")
    is_mask = is_binary(channels)
    margin = np.zeros(shape, bool) if is_mask else find_margin(channels.mean(0))
    if margin.any():
        channels = fill_margin(channels, margin)
    may_pool = len(shape) == 2 and not is_mask  # A volume's slices are averaged, which pools its pixels already.
    noisy = float(np.interp(relative_noise(channels.mean(0)[None], ~margin), *_NOISINESS)) if may_pool else 0.0
    pooled = gaussian(channels, (0, noisy * _NOISY_BLUR, noisy * _NOISY_BLUR)) if noisy else channels
    steps, native, start = relative_spacing(spacing, len(shape)), None, 0.0
    previews, large = _Previews(shape), channels[0].size > 5 * _SAMPLE**2
    if diameter is None:
        start = 0.9 if len(shape) == 2 and not large else 0.2
        measuring = _measure_size(weights, pooled, steps)
        diameter, native = yield from part(measuring, 0, start, lambda found: previews.of(*found))
    zoom = _ENLARGEMENT if diameter < SMALLEST else min((LARGEST + noisy * (_NOISY_LARGEST - LARGEST)) / diameter, 1)
    channels = channels if diameter < SMALLEST else pooled  # The blur would fade the smallest objects.
    if native is None or not _SLIGHT < zoom <= 1:
        if large and len(shape) == 2 and previews.last is None:  # Small objects show only at full resolution.
            glimpse = partial(_glimpse, weights, channels, steps * zoom)
            yield Progress("Running the network", start, lambda: previews.of(diameter, glimpse()))
        running = _run_on_slices(weights, channels, steps * zoom, diameter * zoom)
        native = yield from part(running, start, 1, partial(previews.of, diameter))
    return _result(native, ~margin, diameter, noisy)


def _result(maps: Array, field: Array, diameter: float, noisy: float) -> LearnedCoverage:
    """From the log odds of `_MAPS`, at any resolution. Objects lie only within `field`; `noisy` is from 0 to 1."""
    shape = field.shape
    # The Bowl's small nuclei are outlined generously. This brings blurred discs back to their true areas.
    shift = np.multiply(noisy, _NOISY_SHIFT) - (np.interp(diameter, [7, 13], [1, 0]), 0)
    maps = maps + shift.astype(np.float32).reshape(2, *(1,) * len(shape))
    inside, apart = (np.clip((_probability(resize(each, shape)) - P_MIN) / (1 - 2 * P_MIN), 0, 1) for each in maps)
    inside *= field
    found, doubtful = (np.count_nonzero(region) for region in (inside > 0.5, abs(inside - 0.5) < 0.25))
    notices: tuple[str, ...] = ()
    if not found:
        notices = ("The network sees no objects here. Set their diameter, or use a threshold.",)
    elif doubtful > found:
        notices = ("The network is unsure of much of this image. Check the objects, or use a threshold.",)
    return LearnedCoverage(inside, apart, round(diameter, 1), notices)


class _Previews:
    """Rough results for an image of `shape`. Where one has seen nothing yet, the one before it shows."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self.last: Array | None = None

    def of(self, diameter: float, maps: Array) -> LearnedCoverage:
        """From the log odds of `_MAPS`, with a ramp for the logistic function, which costs far more."""
        if self.last is not None:
            maps = np.where(maps == UNSEEN, resize(self.last, maps.shape), maps)
        self.last = maps
        inside, apart = (resize(np.clip(each / 4 + 0.5, 0, 1), self._shape) for each in maps)
        return LearnedCoverage(inside, apart, round(diameter, 1))


def _glimpse(weights: Weights, channels: Array, scales: Array) -> Array:
    """The log odds of `_MAPS` in a small square around the place that is being looked at, and `UNSEEN` elsewhere."""
    shape, sides = np.array(channels.shape[1:]), (_SAMPLE / scales).astype(int)
    corner = np.maximum(np.minimum(shape * ATTENTION.get() - sides / 2, shape - sides), 0).astype(int)
    (rows, cols), maps = map(slice, corner, corner + sides), np.full((len(_MAPS), *shape), UNSEEN, np.float32)
    seen = drain(_run_on_slices(weights, channels[:, rows, cols], scales, 0))
    maps[:, rows, cols] = resize(seen, maps[:, rows, cols].shape)
    return maps


def _probability(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(np.clip(-log_odds, -30, 30)))


def _run_on_slices(weights: Weights, channels: Array, scales: Array, diameter: float) -> Steps[Array]:
    """The log odds of `_MAPS`, with each axis stretched by its scale. `diameter` is the objects' after that."""
    sides = _scaled(channels.shape[1:], scales)
    if len(sides) == 2:
        running = run_unet(weights, network_input(resize(channels, (len(channels), *sides))[:, None]), _MAPS)
        return (yield from part(running, 0, 1, lambda maps: maps[:, 0]))[:, 0]
    # An axis can lie in a slice if it has three samples to an object, and is at least one object long.
    coarseness = np.maximum(3 * scales / diameter, diameter / np.array(sides))
    stacked = [int(coarseness.argmax())] if coarseness.max() > 1 else range(3)
    total = np.zeros((len(_MAPS), *np.minimum(sides, channels.shape[1:])), np.float32)
    for done, axis in enumerate(stacked):
        count = int(np.clip(5 * sides[axis] / diameter, 1, channels.shape[axis + 1]))  # Five slices to an object.
        planes = resize(channels, (len(channels), *sides[:axis], count, *sides[axis + 1 :]))
        running = run_unet(weights, network_input(np.moveaxis(planes, axis + 1, 1)), _MAPS)
        maps = yield from part(running, done / len(stacked), (done + 1) / len(stacked))
        # One slice that is sure of itself must not outvote the others.
        total += resize(np.moveaxis(maps.clip(-4, 4), 1, axis + 1), total.shape)
    return total / len(stacked)


def _measure_size(weights: Weights, channels: Array, steps: Array) -> Steps[tuple[float, Array | None]]:
    """The typical diameter; and the log odds of `_MAPS` at the image's own size, if they were found on the way.

    On each reduced copy, every object that the network can measure votes for its own diameter. Previews are the
    diameter so far, and the log odds on a copy.
    """
    shape, sizes, votes = channels.shape[1:], np.zeros(0), np.zeros(0)
    if len(shape) == 3:  # A few slices across the coarsest axis will do.
        axis = int(np.argmax(steps + 1 / np.array(shape)))
        chosen = np.unique((np.array([0.25, 0.5, 0.75]) * shape[axis]).astype(int))
        planes, steps = np.moveaxis(channels.take(chosen, axis + 1), axis + 1, 1), np.delete(steps, axis)
    else:
        planes = channels[:, None]
    whole = None
    for reduction in _REDUCTIONS:
        sides = _scaled(planes.shape[2:], steps / reduction)
        if min(sides) < 12 and reduction > 1:
            continue
        copy = resize(planes, (*planes.shape[:2], *sides))
        expected = _mode(sizes, votes)
        hasty = reduction <= 2 and planes[0].size > 10 * _SAMPLE**2 and expected < _SAMPLE / 8 * reduction
        for side in (_SAMPLE // 2, _SAMPLE) if hasty else (_SAMPLE,):  # Smaller squares will do if they confirm it.
            sample = _corners(copy, side) if copy[0].size > 5 * side**2 else copy
            maps, seen, weight = yield from part(
                _poll(weights, sample, reduction), 0.25 / reduction**2, 1 / reduction**2
            )
            polled = np.append(sizes, np.log2(seen * reduction)), np.append(votes, weight * copy.size / sample.size)
            diameter = _mode(*polled)
            confirms = weight.sum() > _PLENTY * diameter**0.5 and _SLIGHT < diameter / expected < 1 / _SLIGHT
            if confirms or sample is copy:
                break
        sizes, votes = polled
        whole = maps[:, 0] if len(shape) == 2 and sample is copy else None
        if reduction == 2 and diameter * _SLIGHT > LARGEST and votes.sum() > _PLENTY * diameter**0.5:
            return diameter, None  # The last copy costs the most, and could add only specks.
        if whole is not None and reduction > 1 and votes.any() and diameter / reduction > _VISIBLE:
            yield Progress("Measuring the objects", 1 / reduction**2, partial(tuple, (diameter, whole)))
    return diameter, whole


def _poll(weights: Weights, planes: Array, reduction: int) -> Steps[tuple[Array, Array, Array]]:
    """The log odds of `_MAPS` in `planes`; and for each pixel of a measurable object, its diameter and its vote."""
    inputs = network_input(planes)
    outputs = yield from run_unet(weights, inputs, (*_MAPS, "size", "measurable"))
    sure = outputs[-1] > 0
    size, measurable = outputs[-2:, sure]
    seen = 16 * 2 ** np.minimum(size, 4)
    votes = _vote(_probability(measurable), inputs[..., 2][sure], seen, reduction)
    return outputs[:-2], seen, votes * ~_is_lighting(planes.mean(0), seen)


def _is_lighting(grey: Array, diameters: Array) -> Array:
    """Where an object would span much of the image, though nothing there is steep enough to be its outline."""
    wide = diameters > 0.4 * max(grey.shape[1:])
    steepest = np.quantile(abs(np.diff(grey, append=grey[..., -1:])), 0.99) if wide.any() else 0
    return wide & (diameters * steepest < 4 * np.ptp(grey))


def _vote(confidence: Array, contrast: Array, seen: Array, reduction: int) -> Array:
    """Each pixel's vote. An object has the square root of its diameter in all, so that a crowd of specks and one large
    dish both lose to the objects between them. Grain of little `contrast` beside the rest of the image hardly counts.
    """
    return (2 * confidence - 1) ** 2 * np.minimum(abs(contrast), 1) ** 3 / seen**2 * np.sqrt(seen * reduction)


def _mode(sizes: Array, votes: Array) -> float:
    """The diameter that has the most `votes` within an octave, given their log2 `sizes`."""
    if votes.sum() < 0.2:
        return 16.0
    counts, edges = np.histogram(sizes, 40, (0, 10), weights=votes)
    peak = edges[np.convolve(counts, [1, 2, 3, 2, 1], "same").argmax()] + 0.125
    return float(2 ** np.average(sizes, weights=votes * (abs(sizes - peak) < 0.75)))


def _corners(planes: Array, side: int) -> Array:
    """Four squares of `planes`, as planes themselves, each at the centre of a quarter."""
    tops, lefts = ([max(k * length // 4 - side // 2, 0) for k in (1, 3)] for length in planes.shape[2:])
    height, width = (min(side, length // 2 + length % 2) for length in planes.shape[2:])
    windows = [planes[:, :, top:, left:][:, :, :height, :width] for top in tops for left in lefts]
    return np.concatenate(windows, 1)


def _scaled(shape: tuple[int, ...], scales: Array) -> list[int]:
    return np.maximum(np.rint(shape * scales), 1).astype(int).tolist()
