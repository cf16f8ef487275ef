"""Statistics of one channel under each object."""

from itertools import pairwise

import numpy as np

from limner.arrays import Array
from limner.grid.runs import Runs
from limner.steps import Progress, Steps

_BLOCK = 2**18  # Pixels at a time, so that the float64 copies stay small.


def intensities(runs: Runs, values: Array) -> Steps[dict[str, Array]]:
    """The mean, standard deviation (over n), minimum, maximum and sum of `values`, the pixels of `runs` in order."""
    ends = np.cumsum(runs.length)
    starts, length = ends - runs.length, runs.length.astype(float)
    sums, squares = np.empty((2, len(length)))
    cuts = np.unique(np.searchsorted(starts, [*range(0, values.size, _BLOCK), values.size])).tolist()
    for first, last in pairwise(cuts):
        block, at = values[starts[first] : ends[last - 1]].astype(float), starts[first:last] - starts[first]
        sums[first:last] = np.add.reduceat(block, at)
        block -= (sums[first:last] / length[first:last]).repeat(runs.length[first:last])
        squares[first:last] = np.add.reduceat(np.square(block, out=block), at)
        yield Progress("Measuring", last / len(length))
    pixels, total = runs.total(length), runs.total(sums)
    mean = total / pixels
    # Squares about each run's own mean, then about the object's: no large sums cancel.
    variance = runs.total(squares + length * (sums / length - mean[runs.owner]) ** 2) / pixels
    least, most = (runs.extreme(pick, pick.reduceat(values, starts)).astype(float) for pick in (np.minimum, np.maximum))
    return {"mean": mean, "std": np.sqrt(variance), "min": least, "max": most, "sum": total}
