"""Which of a tile's candidate points can matter to any of its pixels.

Let r be a point's offset from the centre of a tile of half-widths h, and r₀ the nearest point's. Up to a term that all
points share, the squared distance from any pixel of the tile lies within ``|r|² ± 2 Σ h |r - r₀|``. Walking the upper
bounds in order until the mass is used up gives a limit, and a point whose lower bound exceeds it is dropped.
"""

import numpy as np

from limner.arrays import Array
from limner.distance.search.ranking import Rule, running, sort_columns

FAR = 1e12  # Where the points that pad a short list lie, in units of the coarsest spacing.
_NO_LIMIT = np.float32(1e22).view(np.int32)  # Above any true squared distance, and below the padding's.
_SHORTLIST = 16
# A bound carries its point's code in its lowest bits, so that one sort of int32 orders both.
_CODE_BITS = 13
_CODE = (1 << _CODE_BITS) - 1


def mass_codes(values: Array, rule: Rule) -> Array:
    """The share of a walk that each point completes, as the leading bits of a float32. Rounding down is safe."""
    return rule.shares(values).astype(np.float32).view(np.int32) >> 32 - _CODE_BITS


def survivors(squared: Array, scaled: list[Array], codes: Array, wanted: Array) -> Array:
    """Which points can come before the end of the walk, for some pixel of each child of each tile.

    Parameters
    ----------
    squared : float32 (point, child, tile)
        ``|r|²``. It is overwritten.
    scaled : list of float32 (point, tile)
        The points' positions along each axis, times 2h.
    codes : int32 (point, tile)
        From `mass_codes`.
    wanted : bool (child, tile)
        The other children keep nothing.
    """
    low_bits = (1 << len(squared).bit_length()) - 1
    # Any point can serve as r₀, so the nearest need only be found roughly, with its row in the lowest bits.
    bits = squared.view(np.int32) & ~low_bits
    bits |= np.arange(len(squared), dtype=np.int32)[:, None, None]
    nearest = bits.min(0) & low_bits, np.arange(squared.shape[2])
    slack, spare = np.empty_like(squared), bits.view(np.float32)
    for axis, position in enumerate(scaled):
        term = np.subtract(position[:, None], position[nearest], out=spare if axis else slack)
        np.abs(term, out=term)
        if axis:
            slack += term
    np.add(squared, slack, out=spare)
    bits &= ~_CODE
    bits |= codes[:, None]
    limit = _limit(bits, _SHORTLIST if len(bits) < 3 * _SHORTLIST else 2 * _SHORTLIST).view(np.float32)
    limit[~wanted] = -np.inf
    squared -= slack
    return squared <= limit


def count_rows(marks: Array) -> Array:
    """How many of each column are true, in the narrowest type that is safe."""
    return marks.view(np.uint8).sum(0, np.uint8 if len(marks) < 256 else np.intp)


def _limit(upper: Array, shortlist: int) -> Array:
    """For each column, the bits of an upper bound at which the mass is used up.

    Any subset of the points gives a valid limit, so the list is first folded to the best of each of a few groups.
    """
    folds = max(len(upper) // shortlist, 1)
    whole, rest = upper[: folds * shortlist], upper[folds * shortlist :]
    best = whole.reshape(folds, -1, *upper.shape[1:]).min(0)
    np.minimum(best[: len(rest)], rest, out=best[: len(rest)])
    ordered = sort_columns(best.reshape(len(best), -1))
    short = running(np.add, 0, (ordered << 32 - _CODE_BITS).view(np.float32)) < 1
    limit = ordered[count_rows(short[:-1]), np.arange(short.shape[1])] | _CODE
    limit[short[-1]] = _NO_LIMIT
    limit = np.minimum(limit, _NO_LIMIT).reshape(upper.shape[1:])
    if len(upper) > shortlist and (unmet := limit == _NO_LIMIT).any():
        limit[unmet] = _limit(upper[:, unmet], 3 * shortlist)
    return limit
