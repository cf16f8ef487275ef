"""The noise in a mask, place by place: how often background is set (salt) and objects are cleared (pepper)."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.filters import gaussian, window_sum
from limner.grid.morphology import dilate, erode
from limner.grid.resample import enlarge, shrink


@dataclass(frozen=True)
class Noise:
    """For each block of an image of `shape`: the share of set pixels in background (`salt`) and in objects (`fill`)."""

    salt: Array
    fill: Array
    shape: tuple[int, ...]

    def at_pixels(self, field: Array, step: int = 1) -> Array:
        """A `field` of one value a block, interpolated to every pixel; with a `step` of 2, to every other."""
        return enlarge(field, [-(-length // step) for length in self.shape], _block(field.ndim) // step, order=1)

    def evidence(self, mask: Array, salt: Array, fill: Array) -> Array:
        """Each pixel's log likelihood ratio: that it is set with probability `fill`, against `salt`."""
        return np.where(mask, self.at_pixels(np.log(fill / salt)), self.at_pixels(np.log((1 - fill) / (1 - salt))))


def measure_noise(mask: Array, objects: Array, salt: float | None, pepper: float | None) -> Noise:
    """The noise in `mask` if `objects` is the truth, away from its doubtful outline. Given rates are taken as told."""
    a = measure_salt(mask, objects, salt)
    inner = mask & objects if is_drawing(mask & objects) else erode(objects)
    b = _local_share(mask, inner if inner.any() else objects, 3, 1)
    # Far from any object that has been found, fill is a guess: it is kept far enough above salt to be told from it.
    b = np.maximum(b, a + np.minimum(0.6 * np.sqrt(a), 0.15)) if pepper is None else np.full_like(b, 1 - pepper)
    return Noise(a, np.clip(b, a + 0.01, 1 - _least_rate(mask)), mask.shape)


def measure_salt(mask: Array, objects: Array, salt: float | None) -> Array:
    """The `Noise.salt` of `measure_noise`."""
    a = _local_share(mask, ~dilate(objects), 2, 0)
    a += np.maximum(a - gaussian(a, 2, 3), 0)  # Smoothing lowers the peaks, where false objects would then appear.
    return np.clip(a if salt is None else np.full_like(a, salt), _least_rate(mask), 0.8)


def is_clean(mask: Array) -> bool:
    """Whether `mask` shows no speckle: no lone pixels and no pinholes, but for the few that line drawings have."""
    if mask.size == 1:
        return True
    mask = mask.squeeze()
    around, alone = _count_around(np.pad(mask, 1, "edge")), _count_around(np.pad(mask, 1))
    full, area = 3**mask.ndim, np.count_nonzero(mask)
    lone, pinholes = np.count_nonzero(mask & (alone == 1)), np.count_nonzero(~mask & (around == full - 1))
    solid = np.count_nonzero(around == full) > area / 4
    # Heavy noise leaves no pixel alone, least of all in 3-D; but then neighbours differ about as often as strangers.
    share = area / mask.size
    changes = min(np.mean(np.diff(mask, axis=axis)) for axis in range(mask.ndim)) if mask.size > 1000 else 0
    static = mask.ndim == 3 and share > 0.05 and changes > share * (1 - share)
    return bool(lone <= (0 if solid else 3) and pinholes <= 3 + area / 2000 and not static)


def is_drawing(mask: Array) -> bool:
    """Whether most set pixels have just two set neighbours, as in lines one pixel wide and in no random scatter."""
    on_lines = np.count_nonzero(mask & (_count_around(np.pad(mask, 1)) == 3))
    return bool(on_lines > 0.55 * np.count_nonzero(mask) + 5)


def _count_around(padded: Array) -> Array:
    """The number of set pixels in each 3 × 3 window, or 3 × 3 × 3."""
    counts = padded.view(np.uint8)
    for axis in range(padded.ndim):
        counts = window_sum(counts, 3, axis)
    return counts


def _least_rate(mask: Array) -> float:
    return max(0.5 / (mask.size + 1000), 1e-6)


def _block(ndim: int) -> int:
    return 8 if ndim == 2 else 4


def _local_share(mask: Array, region: Array, sigma: float, default: float) -> Array:
    """The share of `region` that is set, within about `sigma` blocks; the overall share where none of it is near."""
    hits, trials = (shrink(part, _block(mask.ndim)) for part in (mask & region, region))
    overall = hits.sum() / trials.sum() if trials.any() else default
    return (gaussian(hits, sigma, 3) + 0.003 * overall) / (gaussian(trials, sigma, 3) + 0.003)
