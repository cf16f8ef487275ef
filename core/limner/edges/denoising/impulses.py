"""Salt-and-pepper noise, which shrinkage would keep as detail."""

import numpy as np

from limner.arrays import Array
from limner.grid.filters import box_mean

_RAREST = 5e-4  # The share of pixels from which lone black and white ones count as noise.
_SAMPLED, _BAND = 2**19, 32  # A plane of several times so many pixels is first judged by bands of so many rows.


def mend_impulses(plane: Array) -> bool:
    """If `plane` is strewn with lone pixels of both 0 and 1, set them to the mean of their sound neighbours.

    Returns whether anything was mended.
    """
    every = plane.size // _SAMPLED
    if every > 2 and len(plane) > _BAND and not mend_impulses(plane[np.arange(len(plane)) // _BAND % every == 0]):
        return False
    pepper, salt, fewest = plane == 0, plane == 1, max(_RAREST * plane.size, 8)
    if min(np.count_nonzero(pepper), np.count_nonzero(salt)) < fewest:
        return False
    sound = ~(pepper | salt)
    if sound.mean() < 0.5:
        return False
    share = box_mean(sound, 3)
    expected = box_mean(plane * sound, 3) / (share + 1e-9)
    jump = np.abs(plane - expected)
    others = jump[sound]  # Clipped Gaussian noise reaches 0 and 1 too, but with jumps like everyone else's.
    sigma = 1.6 * float(np.median(others[:: len(others) // 10_000 | 1]))
    lone = (share > 0.75) & (jump > max(5 * sigma, 0.3))
    if min(np.count_nonzero(lone & pepper), np.count_nonzero(lone & salt)) < fewest:
        return False
    np.copyto(plane, expected, where=~sound & (share > 0.2) & (jump > 2 * sigma))
    return True
