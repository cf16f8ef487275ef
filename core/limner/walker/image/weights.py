"""Edge weights from differences between neighbours (slides 31 and 49)."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array

# What beta is, in units of 1 / mean(d²) for the slides' two functions, when the caller leaves it out.
AUTOMATIC_BETA = {"adaptive": 4.0, "gaussian": 4.0, "reciprocal": 1000.0}
BETA_WITH_PRIOR = 2.3  # Adaptive weights can be gentler when they do not work alone.
# In a window this stands for rms d, so that no part of the image that is far from the seeds can change the weights.
WINDOW_STEP = {2: 0.1, 3: 0.088}


@dataclass(frozen=True)
class Weighting:
    """A weighting function with its β, and the image's mean squared difference between neighbours."""

    kind: str
    beta: float
    mean_square: float

    @classmethod
    def choose(cls, kind: str, beta: float | None, mean_square: float, prior: bool) -> "Weighting":
        mean_square = max(mean_square, 1e-30)
        if beta is None and kind == "adaptive" and prior:
            beta = BETA_WITH_PRIOR
        elif beta is None:
            beta = AUTOMATIC_BETA[kind] / (1 if kind == "adaptive" else mean_square)
        return cls(kind, float(beta), mean_square)

    def __call__(self, squares: Array) -> Array:
        """The weights of edges with these squared differences. A floor keeps the graph connected."""
        if self.kind == "adaptive":
            exponent = np.minimum(np.sqrt(squares / self.mean_square) * min(self.beta, 1e18), 30)
            return np.exp(-exponent).astype(float) + 1e-6
        scaled = self.beta * squares.astype(float, copy=False)
        if self.kind == "gaussian":
            return np.exp(-scaled) + 1e-10  # Slide 31.
        return 1 / (1 + scaled) + 1e-10  # Slide 49.


def squared_differences(features: Array, tail: slice | Array, head: slice | Array) -> Array:
    """Along each edge, summed over the rows of (channels, pixels) `features`."""
    total = np.square(features[0][tail] - features[0][head])
    for plane in features[1:]:
        total += np.square(plane[tail] - plane[head])
    return total
