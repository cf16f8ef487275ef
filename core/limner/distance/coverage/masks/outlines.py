"""Redrawing a smoothed outline pixel by pixel, which brings back its corners and the notches between objects."""

import numpy as np

from limner.arrays import Array
from limner.grid.filters import gaussian
from limner.networks import dense, load_weights
from limner.steps import Progress, Steps

_RADIUS = {2: 3.7, 3: 2.3}  # Of the neighbourhood that is read: 44 pixels, or 56 voxels.
_SURE = 4.5  # The greatest log odds that neighbours can give, so a pixel that is rarely wrong has the last word.
_CHUNK = 4096


class Outline:
    """The doubtful pixels (`at`, as flat indices) of a coverage `p`, and the features for judging them.

    `evidence` is each pixel's log likelihood ratio of object to background.
    """

    def __init__(self, p: Array, evidence: Array) -> None:
        self.vote = gaussian(p, 1, 2.5)
        self.at = np.flatnonzero((self.vote > 0.1) & (self.vote < 0.9))
        self._reach = int(_RADIUS[p.ndim])
        self._padded = np.pad(np.clip(evidence, -3, 3), self._reach)
        self._smooth = gaussian(self._padded, 1, 2.5)
        shifts = np.indices((2 * self._reach + 1,) * p.ndim).reshape(p.ndim, -1) - self._reach
        length = np.linalg.norm(shifts, axis=0)
        self._shifts = shifts[:, (length > 0) & (length <= _RADIUS[p.ndim])]

    def features(self, at: Array) -> Array:
        """A column for each pixel of `at`: its neighbours' evidence, and the smoothed coverage.

        Each neighbourhood is turned to face up its gradient, so that a mirrored mask gives the mirrored result.
        """
        shape = self._padded.shape
        centre = np.ravel_multi_index(np.add(np.unravel_index(at, self.vote.shape), self._reach), shape)
        strides = np.cumprod((1, *shape[:0:-1]))[::-1, None]
        gradient = self._smooth.take(centre + strides) - self._smooth.take(centre - strides)
        steps = np.take_along_axis(np.where(gradient < 0, -strides, strides), abs(gradient).argsort(0), 0)
        neighbours = np.einsum("ak,an->kn", self._shifts, steps) + centre
        return np.vstack([self._padded.take(neighbours), self.vote.take(at)])


def redraw_outline(p: Array, evidence: Array) -> Steps[Array]:
    """`p` with each pixel near its outline decided anew, by its own `evidence` and a prior from its neighbours'."""
    outline, weights = Outline(p, evidence), load_weights("outlines")
    p = (outline.vote > 0.5).astype(np.float32)
    for start in range(0, len(outline.at), _CHUNK):
        yield Progress("Outlining", start / len(outline.at))
        at = outline.at[start : start + _CHUNK]
        own = evidence.take(at)
        hidden = np.maximum(dense(weights, f"{p.ndim}d0", outline.features(at).astype(np.float32)), 0)
        (prior,) = dense(weights, f"{p.ndim}d2", np.maximum(dense(weights, f"{p.ndim}d1", hidden), 0))
        odds = own + np.clip(prior, -_SURE, _SURE)
        # Heavy noise leaves a wide fringe at even odds. Only its outermost pixels would set the distances.
        odds -= 2 * np.maximum(1 - abs(own) / 1.8, 0)
        p.put(at, np.clip(0.5 + odds / 2, 0, 1))
    return p
