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
    """Whether the darker pixels look like the background: more of them, better connected, and more often on the frame."""
    small = shrink(grey, _factors(grey.shape, 1 << 15))
    detail = small - _quadratic(small, 1) * 0.8
    low, high = np.quantile(detail, [0.001, 0.999])
    bright = detail > otsu(np.clip(detail, low, high) if low < high else detail)

    def like_background(side: Array) -> float:
        sizes = np.bincount(label_components(side)[0].ravel(), minlength=2)[1:]
        return float(sizes.max() / max(sizes.sum(), 1) + side.mean() + on_frame(side).mean() / 2)

    return like_background(~bright) >= like_background(bright)


def rough_background(grey: Array) -> Array:
    """A quadratic surface that runs under bright objects of any size."""
    factors = _factors(grey.shape, 1 << 12)
    return enlarge(_quadratic(shrink(grey, factors), 8), grey.shape, factors, order=1)


def local_background(grey: Array, empty: Array, sigmas: Array) -> Array:
    """The Gaussian-weighted mean of the `empty` pixels around each pixel, reaching further where none is near."""
    factors = np.maximum(sigmas / 2, 1).astype(int).tolist()
    total, weight = shrink(grey * empty, factors), shrink(empty, factors)
    level = np.full_like(total, total.sum() / max(weight.sum(), 1e-6))
    for widening in (3, 1):
        width = (widening * sigmas / factors).tolist()
        level = (gaussian(total, width, 3) + 0.01 * level) / (gaussian(weight, width, 3) + 0.01)
    return enlarge(level, grey.shape, factors, order=1)


def _factors(shape: tuple[int, ...], pixels: int) -> list[int]:
    """Block sizes that leave about `pixels` pixels, and keep short axes whole."""
    factor = int(np.ceil((np.prod(shape, dtype=float) / pixels) ** (1 / len(shape))))
    return [max(min(factor, length // 8), 1) for length in shape]


def _quadratic(small: Array, rounds: int) -> Array:
    """A least-squares quadratic. Each round after the first leaves out the pixels that stand well above the last fit."""
    axes = np.meshgrid(*(np.linspace(-1, 1, length) for length in small.shape), indexing="ij")
    factors = [np.ones(small.size), *(axis.ravel() for axis in axes)]
    terms = np.array([a * b for a, b in combinations_with_replacement(factors, 2)])
    values = small.ravel().astype(float)
    used, fit = np.ones(small.size, bool), np.median(values)
    for done in range(rounds):
        if done:
            below = (fit - values)[values <= fit]
            used = values - fit <= (2 * np.median(below) if done > 3 and len(below) else 1e-9 * np.ptp(values))
        chosen = terms[:, used]
        normal = np.einsum("ik,jk->ij", chosen, chosen) + 1e-6 * np.eye(len(terms))
        fit = np.linalg.solve(normal, chosen @ values[used]) @ terms
    return np.reshape(fit, small.shape).astype(np.float32)
