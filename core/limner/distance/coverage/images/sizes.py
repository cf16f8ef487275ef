"""The objects' typical diameter, for which they vote in reduced copies of the image."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from limner.arrays import Array
from limner.grid.resample import resize
from limner.networks import Weights
from limner.networks.inputs import network_input
from limner.networks.unet import run_unet
from limner.steps import Progress, Steps, part

MAPS = "inside", "apart", "measurable"  # The network's outputs that make the coverage.
# The network works best on objects of these diameters in pixels. An image of others is resized towards them.
SMALLEST, LARGEST = 7.5, 22
SLIGHT = 0.8  # A reduction by less than this is not worth another run.
SAMPLE = 256  # A copy larger than five squares of this side is only sampled, in four.
_PLENTY = 8  # So many objects settle the size.
_REDUCTIONS = 8, 4, 2, 1  # The sizes are measured on these reduced copies, which cover 4 to 300 pixels.
_COARSEST = 16  # A large image is reduced this far too, only to show giants.
_VISIBLE = 4  # The network still sees objects of this diameter, though roughly.


@dataclass(frozen=True)
class Copy:
    """The log odds of `MAPS` in a copy of a whole 2-D image, and the diameter seen at each of its pixels."""

    reduction: int
    maps: Array
    diameters: Array


def measure_size(weights: Weights, channels: Array, steps: Array, largest: float) -> Steps[tuple[float, list[Copy]]]:
    """The typical diameter, and the copies that were read whole on the way, from coarse to fine.

    On each reduced copy, every object that the network can measure votes for its own diameter, if that is under
    `largest`. Previews are the diameter so far, and the log odds of `MAPS` on a copy.
    """
    shape, sizes, votes = channels.shape[1:], np.zeros(0), np.zeros(0)
    if len(shape) == 3:  # A few slices across the coarsest axis will do.
        axis = int(np.argmax(steps + 1 / np.array(shape)))
        chosen = np.unique((np.array([0.25, 0.5, 0.75]) * shape[axis]).astype(int))
        planes, steps = np.moveaxis(channels.take(chosen, axis + 1), axis + 1, 1), np.delete(steps, axis)
    else:
        planes = channels[:, None]
    copies = []
    if len(shape) == 2 and min(sides := scaled(shape, steps / _COARSEST)) >= 2 * LARGEST:
        copy = resize(planes, (*planes.shape[:2], *sides))
        maps, diameters, _ = yield from part(_poll(weights, copy, _COARSEST), 0, 0.25 / _REDUCTIONS[0] ** 2)
        copies.append(Copy(_COARSEST, maps[:, 0], diameters[0]))
    for reduction in _REDUCTIONS:
        sides = scaled(planes.shape[2:], steps / reduction)
        if min(sides) < 12 and reduction > 1:
            continue
        copy = resize(planes, (*planes.shape[:2], *sides))
        expected = _mode(sizes, votes)
        hasty = reduction <= 2 and planes[0].size > 10 * SAMPLE**2 and expected < SAMPLE / 8 * reduction
        for side in (SAMPLE // 2, SAMPLE) if hasty else (SAMPLE,):  # Smaller squares will do if they confirm it.
            sample = _corners(copy, side) if copy[0].size > 5 * side**2 else copy
            maps, diameters, weight = yield from part(
                _poll(weights, sample, reduction), 0.25 / reduction**2, 1 / reduction**2
            )
            seen = np.log2(diameters[maps[-1] > 0] * reduction)
            weight *= seen < np.log2(largest)
            polled = np.append(sizes, seen), np.append(votes, weight * copy.size / sample.size)
            diameter = _mode(*polled)
            confirms = weight.sum() > _PLENTY * diameter**0.5 and SLIGHT < diameter / expected < 1 / SLIGHT
            if confirms or sample is copy:
                break
        sizes, votes = polled
        if whole := len(shape) == 2 and sample is copy:
            copies.append(Copy(reduction, maps[:, 0], diameters[0]))
        if reduction == 2 and diameter * SLIGHT > LARGEST and votes.sum() > _PLENTY * diameter**0.5:
            break  # The last copy costs the most, and could add only specks.
        if whole and reduction > 1 and votes.any() and diameter / reduction > _VISIBLE:
            yield Progress("Measuring the objects", 1 / reduction**2, partial(tuple, (diameter, maps[:, 0])))
    return diameter, copies


def _poll(weights: Weights, planes: Array, reduction: int) -> Steps[tuple[Array, Array, Array]]:
    """The log odds of `MAPS` in `planes`, the diameter seen at each pixel, and the vote of each measurable one."""
    inputs = network_input(planes)
    outputs = yield from run_unet(weights, inputs, (*MAPS, "size"))
    maps, diameters = outputs[:-1], 16 * np.exp2(np.minimum(outputs[-1], 4))
    sure = maps[-1] > 0
    votes = _vote(probability(maps[-1][sure]), inputs[..., 2][sure], diameters[sure], reduction)
    return maps, diameters, votes * ~_is_lighting(planes.mean(0), diameters[sure])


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


def scaled(shape: tuple[int, ...], scales: Array) -> list[int]:
    """`shape` with each axis stretched by its scale."""
    return np.maximum(np.rint(shape * scales), 1).astype(int).tolist()


def probability(log_odds: Array) -> Array:
    """The logistic function."""
    return 1 / (1 + np.exp(np.clip(-log_odds, -30, 30)))
