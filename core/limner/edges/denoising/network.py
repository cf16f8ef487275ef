"""Enhanced's later passes: shrinkage on trained filters, by amounts that a small network sets from each code's context.

With the codes c = analysis · patch in units of their noise, and r(x) = x + |x|, a pass computes::

    own    = r(describe(c² / (1 + c²)))
    joint  = own + r(combine(own, own of the eight patches around))
    noise  = synthesis · (decide(joint) c / (1 + c²))

So small codes are taken away in a proportion that their context decides, and large ones are left. Before each pass, the
share ``feedback`` of what earlier passes removed is put back, so that lost detail can return.
"""

from itertools import product

import numpy as np

from limner.arrays import Array
from limner.edges.denoising.patches import CENTRE, subtract_patchwise
from limner.edges.denoising.shrinkage import component_noise
from limner.networks import dense, load_weights, transform
from limner.steps import Steps

GRIDS = ((6, 1), (16, 3), (8, 2), (4, 1))  # Each pass's patch size and offset. Patches overlap by half.
NEIGHBOURS = [shift for shift in product((-1, 0, 1), repeat=2) if shift != (0, 0)]


def network_pass(plane: Array, noisy: Array, spectrum: Array, index: int) -> Steps[None]:
    """Improve `plane`, the estimate so far of `noisy` without its noise, in place by the pass numbered `index`."""
    weights = {name[2:]: value for name, value in load_weights("denoiser").items() if name[0] == str(index)}
    levels = component_noise(weights["analysis"], spectrum)
    analysis, synthesis = weights["analysis"] / levels[:, None], weights["synthesis"] * levels

    def noise(patches: Array) -> Array:
        codes = transform(analysis, patches)
        activity = np.square(codes)
        activity += 1
        np.reciprocal(activity, out=activity)
        codes *= activity
        own = dense(weights, "describe", np.subtract(1, activity, out=activity))
        own += np.abs(own)
        context = _with_neighbours(own)
        joint = dense(weights, "combine", context)
        joint += np.abs(joint)
        joint += context[: len(own)]
        removed = dense(weights, "decide", joint)
        del activity, own, context, joint  # The next product reuses their memory while it is in the cache.
        removed *= codes[CENTRE]
        return transform(synthesis, removed)

    size, offset = GRIDS[index]
    plane += weights["feedback"] * (noisy - plane)
    yield from subtract_patchwise(plane, noise, size // 2, size=size, offset=offset, halo=1)


def _with_neighbours(features: Array) -> Array:
    """Each inner patch's features, followed by as many again: an eighth of them from each of its neighbours."""
    eighths = features.reshape(len(NEIGHBOURS), -1, *features.shape[1:])
    around = [
        part[:, 1 + down : down - 1 or None, 1 + across : across - 1 or None]
        for part, (down, across) in zip(eighths, NEIGHBOURS, strict=True)
    ]
    return np.concatenate([features[CENTRE], *around])
