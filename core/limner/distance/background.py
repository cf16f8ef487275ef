"""The smooth background of an image, and which side of it the objects lie on. All of it works on reduced copies."""

from itertools import combinations_with_replacement

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components
from limner.grid.filters import gaussian
from limner.grid.morphology import on_frame
from limner.grid.resample import enlarge, shrink
from limner.grid.threshold import otsu


def objects_are_bright(grey: Array) -> bool:
    """Whether the darker pixels look like background: more of them, better connected, more often on the frame."""
    small = shrink(grey, _factors(grey.shape, 1 << 15))
    low, high = np.quantile(small, [0.0005, 0.9995])  # A few hot or dead pixels must not decide.
    small = np.clip(small, low, high) if low < high else small
    detail = small - _quadratic(small, 1) * 0.9
    bright = detail > otsu(detail)

    def like_background(side: Array) -> float:
        sizes = np.bincount(label_components(side)[0].ravel(), minlength=2)[1:]
        return float(sizes.max() / max(sizes.sum(), 1) + side.mean() + on_frame(side).mean() / 2)

    return like_background(~bright) >= like_background(bright)


def rough_background(grey: Array) -> Array:
    """A quadratic surface that runs under bright objects of any size."""
    return _quadratic(grey, 12)


def local_background(grey: Array, sigmas: Array, empty: Array) -> Array:
    """The Gaussian-weighted mean of the `empty` pixels, reaching further where none is near."""
    sigmas = np.minimum(sigmas, 2 * np.array(grey.shape))
    factors = np.maximum(sigmas / 2, 1).astype(int).tolist()
    widths = sigmas / factors
    total, weight = shrink(grey * empty, factors), shrink(empty, factors)
    level = np.full_like(total, total.sum() / max(weight.sum(), 1e-6))
    for width in ((3 * widths).tolist(), widths.tolist()):
        level = (gaussian(total, width, 3) + 0.01 * level) / (gaussian(weight, width, 3) + 0.01)
    return enlarge(level, grey.shape, factors, order=1)


def _factors(shape: tuple[int, ...], pixels: int) -> list[int]:
    """Block sizes that leave about `pixels` pixels, and keep short axes whole."""
    factor = int(np.ceil((np.prod(shape, dtype=float) / pixels) ** (1 / len(shape))))
    return [max(min(factor, length // 8), 1) for length in shape]


def _quadratic(grey: Array, rounds: int) -> Array:
    """A least-squares quadratic. Each round after the first leaves out the pixels that stand off the last fit."""
    axes = [np.ones((1,) * grey.ndim), *np.ix_(*(np.linspace(-1, 1, length) for length in grey.shape))]
    pairs, factors = list(combinations_with_replacement(axes, 2)), _factors(grey.shape, 1 << 12)
    values = shrink(grey, factors).astype(float)
    reduced = [shrink(axis, factors) for axis in axes]
    terms = np.array(
        [np.broadcast_to(a * b, values.shape).ravel() for a, b in combinations_with_replacement(reduced, 2)]
    )
    values, used = values.ravel(), np.ones(values.size, bool)
    for done in range(rounds):
        chosen = terms[:, used]
        normal = np.einsum("ik,jk->ij", chosen, chosen) + 1e-9 * np.eye(len(terms))
        weights = np.linalg.solve(normal, chosen @ values[used])
        above = values - weights @ terms
        # First sink below the objects. Then settle on the pixels that fit best, which leaves out dark rims too.
        used = above <= max(np.quantile(above, 0.25), 0) if done < 2 else abs(above) <= 2 * np.quantile(abs(above), 0.3)
    surface = np.zeros(grey.shape, np.float32)
    for weight, (a, b) in zip(weights, pairs, strict=True):
        surface += (weight * a * b).astype(np.float32)
    return surface
