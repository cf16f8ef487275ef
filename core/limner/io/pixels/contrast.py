"""Display limits."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.grid.threshold import inner_range

_SAMPLE = 2**17
_TAIL = 0.001


def contrast_limits(data: ArrayLike) -> tuple[float, float]:
    """Choose the range of values to display.

    It is the data's own range, except that an end which lies far beyond the 0.1st or 99.9th percentile (a hot pixel)
    gives way to that percentile.

    Parameters
    ----------
    data : array
        Of any shape. NaN and infinity are ignored. Pass one channel to stretch it on its own.

    Returns
    -------
    low, high : float
        The values to show as black and as white. `low` is always below `high`.

    Examples
    --------
    >>> contrast_limits([*range(100), 65535])
    (0.0, 99.0)
    """
    values = np.asarray(data).ravel()
    if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
        values = values[finite]
    if values.size == 0:
        return 0.0, 1.0
    least, most = float(values.min()), float(values.max())
    if least == most:
        return min(least, 0.0), max(most, 0.0) if least else 1.0
    sample = values
    if values.size > _SAMPLE:  # At random, since a stride can fall in step with the channels or the columns.
        sample = values[np.random.default_rng(0).integers(values.size, size=_SAMPLE, dtype=np.intp)]
    low, high = _bulk(sample.astype(float))
    if low == high:  # A few small objects on a blank background: look at those.
        rest = values[values != low].astype(float)
        low, high = min(low, _bulk(rest)[0]), max(high, _bulk(rest)[1])
    reach = (high - low) / 2
    return least if least >= low - reach else low, most if most <= high + reach else high


def _bulk(values: np.ndarray) -> tuple[float, float]:
    low, high = inner_range(values, max(int(_TAIL * values.size), values.size >= 16)).tolist()
    return low, high
