import numpy as np
import pytest

from limner.grid.filters import gaussian
from peers import ndi


@pytest.mark.parametrize(("shape", "sigma"), [((30, 41), 1.5), ((3, 50), 4), ((8, 9, 10), (0, 1, 2))])
def test_gaussian_equals_scipy(shape, sigma, rng, reference):
    image = rng.random(shape)
    np.testing.assert_allclose(gaussian(image, sigma), reference(lambda: ndi.gaussian_filter(image, sigma)), atol=1e-12)
