import numpy as np
import pytest

from limner import InputError
from limner.metrics.fidelity import psnr, rms_error, snr, ssim
from peers import skimage


@pytest.mark.parametrize(("shape", "channel_axis"), [((300, 130), None), ((20, 30, 3), -1)])
def test_scores_equal_scikit_images(shape, channel_axis, rng, reference):
    clean = rng.integers(0, 256, shape).astype(np.uint8)
    image = np.clip(clean + rng.normal(0, 30, shape), 0, 255).astype(np.uint8)
    expected = reference(
        lambda: [
            skimage.metrics.mean_squared_error(clean, image) ** 0.5,
            -20 * np.log10(skimage.metrics.normalized_root_mse(clean, image)),
            skimage.metrics.peak_signal_noise_ratio(clean, image),
            skimage.metrics.structural_similarity(clean, image, channel_axis=channel_axis),
        ]
    )
    ours = rms_error(image, clean), snr(image, clean), psnr(image, clean), ssim(image, clean, channel_axis=channel_axis)
    np.testing.assert_allclose(ours, expected, rtol=1e-9)


@pytest.mark.parametrize("image", [np.zeros((1, 1)), np.arange(9)[None], np.eye(9, dtype=bool)])
def test_equal_images_score_perfectly(image):
    assert (rms_error(image, image), snr(image, image), psnr(image, image)) == (0, np.inf, np.inf)
    assert ssim(image, image) == pytest.approx(1)


def test_the_range_can_be_given(rng):
    clean, image = rng.random((2, 12, 12))
    assert psnr(image, clean, data_range=10) == pytest.approx(psnr(image, clean, data_range=1) + 20)
    assert ssim(image, clean, data_range=100) > 0.9 > ssim(image, clean)


@pytest.mark.parametrize("metric", [rms_error, snr, psnr, ssim])
def test_bad_images_are_named(metric):
    with pytest.raises(InputError, match="same size"):
        metric(np.ones((9, 9)), np.ones((9, 1)))
    with pytest.raises(InputError, match="NaN"):
        metric(np.ones((9, 9)), np.full((9, 9), np.nan))


@pytest.mark.parametrize(("dtype", "low"), [(np.uint8, 10), (np.uint16, 10), (np.int16, 10), (np.int16, -90)])
def test_an_integer_images_peak_is_its_dtypes(dtype, low, rng, reference):
    clean = rng.integers(low, 240, (20, 20)).astype(dtype)
    image = clean + rng.integers(0, 9, clean.shape).astype(dtype)
    expected = reference(lambda: skimage.metrics.peak_signal_noise_ratio(clean, image))
    np.testing.assert_allclose([psnr(image, clean), psnr(image * 1.0, clean)], expected)


@pytest.mark.parametrize("metric", [psnr, ssim])
def test_unlike_scales_are_refused_but_heavy_noise_and_a_blank_are_scored(metric, rng):
    clean = rng.integers(0, 256, (20, 20)).astype(np.uint8)
    for other in (clean.astype(np.uint16) * 257, clean.astype(np.uint16) * 16, clean / 255):
        with pytest.raises(InputError, match="unlike scales"):
            metric(clean, other)
    assert metric(clean + rng.normal(0, 5000, clean.shape), clean) < 0.1
    assert metric(0 * clean, clean) < 6
