import numpy as np
import pytest

from limner.edges import denoise, estimate_noise, remove_noise
from limner.edges.denoising import impulses
from limner.grid.filters import gaussian
from limner.metrics.fidelity import psnr
from peers import skimage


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


def as_jpeg(image):
    import imagecodecs

    return imagecodecs.jpeg_decode(imagecodecs.jpeg_encode(image, 70))


def gain(noisy, clean, **options):
    return psnr(denoise(noisy, **options), clean, data_range=1) - psnr(noisy, clean, data_range=1)


@pytest.mark.parametrize(("blur", "least"), [(0.6, 6), (1.2, 3)])
def test_correlated_noise_is_measured_named_and_removed(blur, least, picture, rng):
    clean = np.kron(picture, np.ones((2, 2)))
    noise = gaussian(rng.normal(size=clean.shape), blur)
    noisy = clean + 0.05 * noise / noise.std()
    result = remove_noise(noisy)
    assert result.sigma == pytest.approx(0.05, rel=0.2)
    assert result.spectrum[2] > 2 * result.spectrum[0]
    assert "correlated" in result.notices[0]
    assert gain(noisy, clean) > least > gain(noisy, clean, published=True)
    np.testing.assert_allclose(denoise(noisy, result.sigma), result.image, atol=1e-4)
    assert "Only Enhanced" in remove_noise(noisy, published=True, step=8).notices[0]


def test_the_noise_of_a_compressed_colour_photograph_is_removed(rng, reference):
    clean = reference(lambda: skimage.data.astronaut()[20:180, 130:290])
    noisy = np.uint8((clean + rng.normal(0, 15, clean.shape)).clip(0, 255))
    saved = reference(lambda: as_jpeg(noisy))
    assert gain(saved / 255, clean / 255, channel_axis=-1) > 2.5


@pytest.mark.parametrize("name", ["grass", "gravel", "brick"])
def test_clean_texture_is_not_taken_for_noise(name, reference):
    texture = reference(lambda: getattr(skimage.data, name)()[:200, :200])
    assert psnr(denoise(texture), texture) > 50


@pytest.mark.parametrize("peak", [0.3, 1])
def test_less_than_a_photon_a_pixel_is_pooled_and_denoised(peak, picture, rng):
    photons = peak * np.kron(picture, np.ones((2, 2)))
    counts = rng.poisson(photons)
    result = remove_noise(counts)
    assert "pooled" in result.notices[1]
    assert result.image.mean() == pytest.approx(photons.mean(), rel=0.05)
    assert np.std(result.image - photons) < np.std(gaussian(counts, 2) - photons)


@pytest.mark.parametrize("depth", [3, 10])
def test_a_volume_gains_from_its_neighbouring_slices(depth, picture, rng):
    clean = np.stack([np.roll(picture[:64, :64], index // 4, 0) for index in range(depth)])
    noisy = clean + rng.normal(0, 0.2, clean.shape)
    assert psnr(denoise(noisy), clean) > psnr([denoise(each) for each in noisy], clean) + 0.7
    np.testing.assert_allclose(
        denoise(noisy, 0.2, published=True, step=8)[1], denoise(noisy[1], 0.2, published=True, step=8), atol=1e-4
    )


@pytest.mark.parametrize("seed", range(6))
def test_even_noise_is_not_taken_for_photons_even_where_its_variance_equals_the_mean(seed, picture):
    image = 200 * picture + np.random.default_rng(seed).normal(0, 9, picture.shape)
    assert remove_noise(image).notices == remove_noise(image.round()).notices == ()


ROWS, COLS = np.indices((128, 128))
PATTERNS = {
    "grating": np.sin(0.9 * ROWS + 0.5 * COLS),
    "chequers": (ROWS // 4 + COLS // 4) % 2 * 2.0,
    "lattice": (np.cos(0.9 * COLS) + np.cos(0.45 * COLS + 0.78 * ROWS) + np.cos(0.45 * COLS - 0.78 * ROWS)) / 2,
    "blobs": gaussian(np.sign(gaussian(np.random.default_rng(0).normal(size=ROWS.shape), 1.3)), 1),
}


@pytest.mark.parametrize("name", PATTERNS)
@pytest.mark.parametrize("sigma", [0, 0.05])
def test_an_even_pattern_is_not_taken_for_correlated_noise(name, sigma, rng):
    assert np.std(denoise(PATTERNS[name] + rng.normal(0, sigma, ROWS.shape)) - PATTERNS[name]) < sigma + 0.01


@pytest.mark.parametrize("share", [0, 0.01])
def test_bands_of_a_large_plane_judge_its_impulses_as_the_whole_does(share, monkeypatch):
    rng = np.random.default_rng(0)
    plane = rng.normal(np.linspace(0, 1, 200), 0.05, (300, 200)).clip(0, 1).astype(np.float32)
    for value in (0, 1):
        plane[rng.random(plane.shape) < share] = value
    whole, sampled = plane.copy(), plane.copy()
    assert impulses.mend_impulses(whole) == bool(share)
    monkeypatch.setattr(impulses, "_SAMPLED", 15_000)
    assert impulses.mend_impulses(sampled) == bool(share)
    np.testing.assert_array_equal(sampled, whole)
