"""The U-Net that gives the coverage of objects. ``core/training/coverage/model.py`` is its twin in PyTorch."""

from functools import partial
from itertools import product

import numpy as np

from limner.arrays import Array
from limner.networks.layers import convolve
from limner.networks.storage import Weights
from limner.parallel import centre, spread
from limner.steps import Progress, Steps

# Log odds of lying inside an object, and of lying apart from other objects; the depth as a share of the object's
# greatest, which only guides training; log2(diameter / 16); and log odds of lying in an object of measurable size.
OUTPUTS = "inside", "apart", "depth", "size", "measurable"
UNSEEN = -30  # Log odds that rule everything out.
_LEVELS = 4
_TILE, _HALO = 1024, 48  # Multiples of 2 ** _LEVELS. Pixels beyond the halo have next to no influence.
_GREY = 3  # The inputs after these are of colour.
_STAGE = "Running the network"


def run_unet(weights: Weights, inputs: Array, wanted: tuple[str, ...]) -> Steps[Array]:
    """The `wanted` `OUTPUTS` as (outputs, planes, rows, cols), from `network_input`, a tile or a few planes at once.

    Previews hold the tiles that are finished, and `UNSEEN` elsewhere.
    """
    planes, rows, cols, _ = inputs.shape
    result, together = np.full((len(wanted), planes, rows, cols), UNSEEN, np.float32), max(2**18 // (rows * cols), 1)
    kept = np.arange(4 * len(OUTPUTS)).reshape(4, -1)[:, [OUTPUTS.index(name) for name in wanted]].ravel()
    weights = {**weights, "head": weights["head"][kept], "head_bias": weights["head_bias"][kept]}
    stacks = (slice(first, first + together) for first in range(0, planes, together))
    tiles = list(product(stacks, _spans(rows), _spans(cols)))

    def with_halo(span: slice) -> slice:
        return slice(max(span.start - _HALO, 0), span.stop + _HALO)

    def take(index: int, outputs: Array) -> None:
        target = result[:, *tiles[index]]
        top, left = (min(span.start, _HALO) for span in tiles[index][1:])
        target[...] = np.moveaxis(outputs[:, top : top + target.shape[2], left : left + target.shape[3]], -1, 0)

    calls = [partial(_forward, weights, inputs[stack, *map(with_halo, window)]) for stack, *window in tiles]
    places = [centre(window, (rows, cols)) for _, *window in tiles]
    yield from spread(calls, _STAGE, take, places=places, preview=lambda: result, worthwhile=len(calls) > 1)
    return result


def _spans(length: int) -> list[slice]:
    """Pieces of about equal length, at most `_TILE`, that begin where a pixel of the coarsest level does."""
    side = -(-length // (-(-length // _TILE) * 2**_LEVELS)) * 2**_LEVELS
    return [slice(start, start + side) for start in range(0, length, side)]


def _forward(weights: Weights, inputs: Array) -> Steps[Array]:
    def layer(name: str, features: Array, stride: int = 1) -> Array:
        result = convolve(weights, name, features, stride)
        bits = result.view(np.int32)  # The rectifier. As floats, it takes six times as long in a browser.
        np.maximum(bits, 0, out=bits)
        return result

    features, skips = np.moveaxis(inputs, -1, 0), []
    if not features[_GREY:].any():
        features, weights = features[:_GREY], {**weights, "down0": weights["down0"][..., :_GREY]}
    for level in range(_LEVELS):
        yield Progress(_STAGE, level / _LEVELS / 2)
        features = layer(f"down{level}", features, 2)
        features += layer(f"encode{level}", features)
        skips.append(features)
    for level in reversed(range(_LEVELS)):
        for name in (f"decode{level}", f"refine{level}"):
            if name in weights:
                yield Progress(_STAGE, 1 - (level + 1) / _LEVELS / 2)
                features = features + layer(name, features)
        if level:
            finer = _unfold(layer(f"up{level}", features), skips[level - 1].shape[2:])
            features = skips[level - 1] + finer
    return np.moveaxis(_unfold(convolve(weights, "head", features), inputs.shape[1:3]), 0, -1)


def _unfold(features: Array, sides: tuple[int, ...]) -> Array:
    """Twice the resolution, from a quarter of the channels for each of 2 × 2 pixels, cut to `sides`."""
    channels, planes, rows, cols = features.shape
    finer = np.empty((channels // 4, planes, 2 * rows, 2 * cols), np.float32)
    for (down, across), quarter in zip(product((0, 1), repeat=2), np.split(features, 4), strict=True):
        finer[..., down::2, across::2] = quarter
    return finer[..., : sides[0], : sides[1]]
