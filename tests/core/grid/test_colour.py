import numpy as np

from limner.grid.colour import to_grey, to_lab
from peers import skimage


def test_lab_equals_scikit_image(rng, reference):
    rgb = rng.integers(0, 256, (3, 200, 170)).astype(np.uint8)
    expected = reference(lambda: skimage.color.rgb2lab(rgb, channel_axis=0))
    np.testing.assert_allclose(to_lab(rgb), expected, atol=1e-3)
    np.testing.assert_allclose(to_lab(rgb / 255), expected, atol=1e-3)


def test_grey_equals_scikit_image(rng, reference):
    rgb = rng.random((3, 20, 30))
    np.testing.assert_allclose(to_grey(rgb), reference(lambda: skimage.color.rgb2gray(rgb, channel_axis=0)), atol=1e-6)
