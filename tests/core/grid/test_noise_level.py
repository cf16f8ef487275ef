import numpy as np
import pytest

from limner.grid.filters import gaussian
from limner.grid.noise import cosine_transform, noise_level, relative_noise


def ball(shape):
    return max(shape) / 3 > np.linalg.norm(np.indices(shape).T - np.array(shape) / 2, axis=-1).T


def white(shape):
    return np.random.default_rng(0).normal(size=shape)


@pytest.mark.parametrize("shape", [(200, 200), (1, 9000), (4000, 3), (40, 48, 48), (90, 90, 3)])
@pytest.mark.parametrize("scale", [1, 2])
def test_white_noise_is_measured_past_outlines(shape, scale):
    assert noise_level(50 * ball(shape) + 2 * white(shape), scale=scale) == pytest.approx(2, rel=0.08)


@pytest.mark.parametrize(("gain", "offset"), [(1e-30, 0), (1e200, 0), (1, 1e9), (-3, 7)])
def test_the_result_follows_the_units(gain, offset):
    noise = white((64, 64))
    assert noise_level(gain * noise + offset) / abs(gain) == pytest.approx(noise_level(noise), rel=1e-3)


def test_blank_borders_saturation_and_hot_pixels_are_ignored():
    image = np.pad(np.minimum(100 + 5 * white((150, 150)) + 500 * ball((150, 150)), 255), 60)
    image[70::23, 70::29] = 60_000
    assert noise_level(image.round().astype(np.uint16)) == pytest.approx(5, rel=0.08)


def test_only_the_mask_is_measured():
    inside = ball((160, 160))
    image = white(inside.shape) * np.where(inside, 9, 1)
    assert [noise_level(image, mask=mask) for mask in (inside, ~inside)] == pytest.approx([9, 1], rel=0.08)
    assert noise_level(image, mask=np.zeros_like(inside)) == 0


def test_a_coarser_scale_sees_correlated_noise():
    blurred = gaussian(white((400, 400)), 0.8)
    assert noise_level(blurred) < 0.1
    assert 0.5 < noise_level(blurred, scale=4) < 1


def test_few_photons_are_noise():
    assert noise_level(np.random.default_rng(0).poisson(0.25, (128, 128))) == pytest.approx(0.5, rel=0.15)


@pytest.mark.parametrize("image", [ball((64, 64)), np.ones((30, 30)), np.ones((1, 1)), np.eye(3), ball((20, 20, 20))])
def test_drawings_have_none(image):
    assert noise_level(image) == 0


def test_the_cosine_transform_is_orthonormal_and_starts_with_the_mean():
    blocks = white((8, 5, 3))
    coefficients = cosine_transform(blocks)
    assert np.allclose((coefficients**2).sum((0, 1)), (blocks**2).sum((0, 1)))
    assert np.allclose(coefficients[0, 0], blocks.mean((0, 1)) * 40**0.5, atol=1e-6)


def test_relative_noise_is_a_share_of_the_contrast(rng):
    noise, everywhere = rng.normal(size=(1, 128, 128)), np.ones((128, 128), bool)
    assert relative_noise(20 * np.tri(128) + noise, everywhere) == pytest.approx(1 / 20, rel=0.1)
    assert relative_noise(noise, everywhere) > 2
