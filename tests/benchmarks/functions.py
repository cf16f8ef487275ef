"""Times the cases. Natively it adds their peers and their peak memory."""

import math
import re
import time
import tracemalloc

from benchmarks.cases import cases
from benchmarks.inputs import SHAPES, Inputs

ENOUGH_SECONDS = 1


def chosen(size, pattern):
    arrays = Inputs(SHAPES[size])
    return [(name, *calls, arrays) for name, calls in cases(len(arrays.shape)).items() if re.search(pattern, name)]


def seconds(call, arrays):
    """The best of up to five runs, or NaN if the call declines by giving False."""
    times = []
    while len(times) < 5 and sum(times) < (ENOUGH_SECONDS if len(times) > 1 else 3 * ENOUGH_SECONDS):
        made, start = len(vars(arrays)), time.perf_counter()
        if call(arrays) is False:
            return math.nan
        if len(vars(arrays)) == made:  # Otherwise that run also made its inputs.
            times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(call, arrays):
    tracemalloc.start()
    call(arrays)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def native(size, pattern):
    return {
        name: {
            "native s": seconds(ours, arrays),
            "peer s": seconds(peer, arrays) if peer else math.nan,
            "peak MB": peak_megabytes(ours, arrays),
        }
        for name, ours, peer, arrays in chosen(size, pattern)
    }


def ours_alone(size, pattern):
    return {name: seconds(ours, arrays) for name, ours, _, arrays in chosen(size, pattern)}
