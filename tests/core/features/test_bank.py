import numpy as np
import pytest

from limner import InputError
from limner.features import filter_bank, normalise, robust_range, separate_stains
from limner.features.bank import Feature
from limner.grid.filters import gaussian
from peers import scipy, skimage


def feature(bank, *what):
    return bank.image(bank.features.index(Feature(*what)))


@pytest.mark.parametrize("scale", [1, 2, 4, 8])
def test_intensities_and_gradients_are_scipy_s(scale, rng, reference):
    image = gaussian(rng.normal(size=(128, 160)), 6)
    plain, bank, inner = normalise(image, *robust_range(image)), filter_bank(image), np.s_[24:-24, 24:-24]
    blurred = reference(lambda: scipy.ndimage.gaussian_filter(plain, scale))
    gradient = reference(lambda: scale * scipy.ndimage.gaussian_gradient_magnitude(plain, scale))
    np.testing.assert_allclose(feature(bank, "intensity", "brightness", scale)[inner], blurred[inner], atol=0.06)
    np.testing.assert_allclose(feature(bank, "gradient", "brightness", scale)[inner], gradient[inner], atol=0.08)


def test_curvatures_are_the_hessian_s_eigenvalues(rng):
    image = gaussian(rng.normal(size=(40, 50)), 2)
    bank = filter_bank(image)
    hessian = np.array([np.gradient(first) for first in np.gradient(feature(bank, "intensity", "brightness", 1))])
    lowest, highest = np.linalg.eigvalsh(hessian.T).T
    np.testing.assert_allclose(feature(bank, "valley", "brightness", 1), highest, atol=1e-5)
    np.testing.assert_allclose(feature(bank, "ridge", "brightness", 1), -lowest, atol=1e-5)


@pytest.mark.parametrize(("shape", "spacing"), [((37, 50), None), ((1, 9), None), ((9, 21, 22), (3, 1, 1))])
def test_samples_and_sums_agree_with_whole_images(shape, spacing, rng):
    bank = filter_bank(rng.random(shape), spacing=spacing)
    whole, weights = np.array([bank.image(i) for i in range(len(bank.features))]), rng.normal(size=len(bank.features))
    np.testing.assert_allclose(bank.at(np.arange(whole[0].size)), whole.reshape(len(whole), -1), atol=1e-4)
    np.testing.assert_allclose(bank.combine(weights), np.tensordot(weights, whole, 1), atol=1e-3)


@pytest.mark.parametrize("channels", [1, 2, 3])
def test_neither_direction_nor_exposure_matters(channels, rng):
    image = gaussian(rng.random((channels, 64, 64)), (0, 1, 2))
    first, turned = (filter_bank(each, channel_axis=0) for each in (image, 1e6 * np.rot90(image, 1, (1, 2))))
    for index in range(len(first.features)):
        np.testing.assert_allclose(np.rot90(first.image(index)), turned.image(index), atol=0.05)


def test_spacing_evens_out_thick_slices(rng):
    image = gaussian(rng.normal(size=(128, 64)), 6)
    banks = filter_bank(image), filter_bank(image[1::2], spacing=(2, 1))
    whole, thick = (feature(bank, "gradient", "brightness", 4) for bank in banks)
    assert abs(whole[1::2] - thick).mean() < 0.1 * whole.mean()


def test_the_range_ignores_hot_pixels_padding_and_what_a_mask_leaves_out(rng):
    image = rng.normal(100, 5, (128, 128))
    spoilt = np.pad(image, ((0, 0), (0, 300)))
    spoilt[::20, ::20] = 1e6
    np.testing.assert_allclose(robust_range(spoilt[:, :128]), robust_range(image), atol=1)
    np.testing.assert_allclose(robust_range(np.pad(image, ((0, 300), (0, 0)))), robust_range(image), atol=1.5)
    assert robust_range(np.hstack([image, 9 * image]), mask=np.arange(256) < np.full((128, 1), 128))[1] < 110


def test_a_least_contrast_keeps_noise_small(rng):
    noise = rng.normal(size=(64, 64))
    stretched, kept = (filter_bank(noise, least_contrast=least) for least in (0, 40))
    assert 1.5 < stretched.contrast < 2.5
    assert kept.image(0).std() < 0.1 * stretched.image(0).std()


def test_stains_are_scikit_image_s(rng, reference):
    amounts = rng.uniform(0, 0.03, (20, 3))
    rgb = reference(lambda: skimage.color.hed2rgb(amounts))
    np.testing.assert_allclose(separate_stains(rgb.T, white=1).T, amounts * np.log(1e6), atol=0.02)


def test_a_mask_of_another_size_is_refused():
    with pytest.raises(InputError, match="same size"):
        filter_bank(np.ones((9, 9)), mask=np.ones((3, 3)))


def test_the_features_keep_their_meaning():
    """Stored priors and appearances hold values of these features. Changing one needs a new version of both formats."""
    image = np.random.default_rng(0).random((40, 48, 3)) + np.linspace(0, 1, 48)[:, None]
    values = filter_bank(image, channel_axis=-1).at(np.array([0, 500, 1111]))
    assert len(values) == 51
    np.testing.assert_allclose(np.cos(np.arange(len(values))) @ values, [-1.357, -2.55, -1.821], atol=0.005)
