import numpy as np
import pytest

from limner.edges import denoise, estimate_noise, remove_noise
from limner.metrics.fidelity import psnr


@pytest.mark.parametrize("sigma", [0.01, 0.1, 1])
def test_noise_is_estimated_within_a_few_percent(sigma, picture, rng):
    image = picture + rng.normal(0, sigma, picture.shape)
    result = remove_noise(image)
    assert (result.sigma, result.notices) == (estimate_noise(image), ())
    assert result.sigma == pytest.approx(sigma, rel=0.06)
    assert estimate_noise(np.pad(image, 60)) == pytest.approx(sigma, rel=0.1)


def test_photon_noise_is_evened_out_without_changing_brightness(picture, rng):
    photons = 20 * picture
    counts = rng.poisson(photons)
    result = remove_noise(counts)
    assert "brightness" in result.notices[0]
    assert result.sigma == pytest.approx(photons.mean() ** 0.5, rel=0.1)
    assert result.image.mean() == pytest.approx(photons.mean(), abs=0.1)
    assert psnr(result.image, photons) > psnr(denoise(counts, result.sigma), photons) + 1


def test_salt_and_pepper_are_filled_in(picture, rng):
    image = rng.choice([0, 1, np.nan], picture.shape, p=[0.04, 0.04, 0.92])
    image = np.where(np.isnan(image), picture, image)
    result = remove_noise(image)
    assert "salt-and-pepper" in result.notices[0]
    assert psnr(result.image, picture) > psnr(image, picture) + 10


def test_clipped_gaussian_noise_is_not_taken_for_salt_and_pepper(picture, rng):
    notices = remove_noise(np.clip(picture + rng.normal(0, 0.2, picture.shape), 0, 1)).notices
    assert not any("salt" in notice for notice in notices)
