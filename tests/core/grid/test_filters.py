import numpy as np
import pytest

from limner.grid.filters import box_mean, gaussian
from peers import ndi


@pytest.mark.parametrize(("shape", "sigma"), [((30, 41), 1.5), ((3, 50), 4), ((8, 9, 10), (0, 1, 2))])
def test_gaussian_equals_scipy(shape, sigma, rng, reference):
    image = rng.random(shape)
    np.testing.assert_allclose(gaussian(image, sigma), reference(lambda: ndi.gaussian_filter(image, sigma)), atol=1e-12)


@pytest.mark.parametrize(("shape", "size"), [((30, 41), 7), ((3, 50), 12), ((1, 1), 3), ((8, 9, 10), (1, 2, 5))])
def test_box_mean_equals_scipy(shape, size, rng, reference):
    image = rng.random(shape)
    np.testing.assert_allclose(box_mean(image, size), reference(lambda: ndi.uniform_filter(image, size)), atol=1e-12)
