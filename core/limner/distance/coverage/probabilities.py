"""A classifier's probabilities, which are never quite 0. In the SDT small ones add up, as if an object lay near."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_mask, as_real
from limner.distance.coverage.kernel import P_MIN

_SAMPLES = 2**14  # Pixels from which the background is measured.
_DEVIATIONS = 5  # Gaussian noise strays further than this in one pixel of three million.
_QUARTILE = 0.6745  # Of a Gaussian, in standard deviations.


def mask_and_probabilities(given: ArrayLike) -> tuple[Array, Array | None]:
    """The mask that `given` stands for; and itself as float64 if it is floats from 0 to 1 that are not just a mask."""
    values = as_real(given, "mask")
    in_range = values.dtype.kind == "f" and values.min() >= 0 and values.max() <= 1
    if in_range and ((values > 0) & (values < values.max())).any():
        return values > 0.5, values.astype(float)
    return as_mask(values), None


def without_background(probabilities: Array) -> Array:
    """`probabilities` with 0 for those under `P_MIN`, and for those up to ½ that the background's noise reaches."""
    sample = probabilities.ravel()[:: probabilities.size // _SAMPLES | 1]
    if not (background := sample[sample < 0.5]).size:
        return probabilities * (probabilities >= P_MIN)
    # Where most are exactly 0, as with a forest's votes, the upper quartile still shows the noise.
    median, quartile = (np.log(q / (1 - q)) for q in np.quantile(background, [0.5, 0.75]).clip(1e-6))
    deviation = max((quartile - median) / _QUARTILE, 0.01)
    reach = 1 / (1 + np.exp(-min(median + _DEVIATIONS * deviation, 0)))
    return probabilities * (probabilities >= max(reach, P_MIN))
