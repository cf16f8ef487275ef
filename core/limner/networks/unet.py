"""The U-Net that gives the coverage of objects. ``core/training/coverage/model.py`` is its twin in PyTorch."""

from itertools import product

import numpy as np

from limner.arrays import Array
from limner.networks.layers import convolve
from limner.networks.storage import Weights
from limner.steps import Progress, Steps, part

# Log odds of lying inside an object, and of lying apart from other objects; the depth as a share of the object's
# greatest, which only guides training; log2(diameter / 16); and log odds of lying in an object of measurable size.
OUTPUTS = "inside", "apart", "depth", "size", "measurable"
_LEVELS = 4
_TILE, _HALO = 768, 48  # Multiples of 2 ** _LEVELS. Pixels beyond the halo have next to no influence.
_STAGE = "Running the network"


def run_unet(weights: Weights, inputs: Array, wanted: tuple[str, ...]) -> Steps[Array]:
    """The `wanted` `OUTPUTS` as (outputs, planes, rows, cols), from `network_input`, a tile or a few planes at once."""
    planes, rows, cols, _ = inputs.shape
    result, together = np.empty((len(wanted), planes, rows, cols), np.float32), max(2**18 // (rows * cols), 1)
    kept = np.arange(4 * len(OUTPUTS)).reshape(4, -1)[:, [OUTPUTS.index(name) for name in wanted]].ravel()
    weights = {**weights, "head": weights["head"][kept], "head_bias": weights["head_bias"][kept]}
    tiles = list(product(range(0, planes, together), range(0, rows, _TILE), range(0, cols, _TILE)))
    for done, (first, top, left) in enumerate(tiles):
        above, before, stack = min(top, _HALO), min(left, _HALO), slice(first, first + together)
        tile = inputs[stack, top - above : top + _TILE + _HALO, left - before : left + _TILE + _HALO]
        outputs = yield from part(_forward(weights, tile), done / len(tiles), (done + 1) / len(tiles))
        core = outputs[:, above : above + _TILE, before : before + _TILE]
        result[:, stack, top : top + _TILE, left : left + _TILE] = np.moveaxis(core, -1, 0)
    return result


def _forward(weights: Weights, inputs: Array) -> Steps[Array]:
    def layer(name: str, features: Array, stride: int = 1) -> Array:
        result = convolve(weights, name, features, stride)
        bits = result.view(np.int32)  # The rectifier. As floats, it takes six times as long in a browser.
        np.maximum(bits, 0, out=bits)
        return result

    features, skips = inputs, []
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
            features = skips[level - 1] + _unfold(layer(f"up{level}", features), skips[level - 1].shape)
    return _unfold(convolve(weights, "head", features), inputs.shape)


def _unfold(features: Array, shape: tuple[int, ...]) -> Array:
    """Twice the resolution, from a quarter of the channels for each of 2 × 2 pixels, cut to the sides of `shape`."""
    planes, rows, cols, _ = features.shape
    finer = features.reshape(planes, rows, cols, 2, -1).swapaxes(2, 3).reshape(planes, 2 * rows, 2 * cols, -1)
    return finer[:, : shape[1], : shape[2]]
