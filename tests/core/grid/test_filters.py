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


@pytest.mark.parametrize("blur", [gaussian, box_mean])
@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (210, 330)])
def test_filters_take_any_layout_and_return_an_array_of_their_own(blur, shape, rng):
    image = rng.integers(0, 256, shape).astype(np.uint8)
    image.flags.writeable = False
    np.testing.assert_allclose(blur(image.T, 3).T, blur(image.astype(float), 3), atol=1e-3)
    floats = image.astype(np.float32)
    assert not np.shares_memory(blur(floats, 0 if blur is gaussian else 1), floats)


def test_a_mirrored_image_gives_exactly_the_mirrored_blur(rng):
    image = rng.random((210, 331), np.float32)
    np.testing.assert_array_equal(gaussian(image[::-1, ::-1], 2)[::-1, ::-1], gaussian(image, 2))


def test_a_blur_whose_taps_together_pass_2_gib_works_in_32_bits():
    line = np.zeros(2_800_000)
    line[-1000] = 1
    np.testing.assert_allclose(gaussian(line, 12)[-2000:], gaussian(line[-2000:], 12), atol=1e-15)
