"""Correlated noise against texture, in images of any size."""

import re

import numpy as np
import pytest

from limner import InputError
from limner.edges import denoise, remove_noise
from limner.grid.filters import gaussian
from limner.metrics.fidelity import psnr
from peers import skimage


def grain(rng, shape, blur):
    field = gaussian(rng.normal(size=shape), (0,) * (len(shape) - 2) + (blur, blur))
    return field / field.std()


def gain(result, noisy, clean):
    return psnr(result, clean, data_range=1) - psnr(noisy, clean, data_range=1)


@pytest.mark.parametrize("side", [64, 200])
@pytest.mark.parametrize("blur", [0.8, 1.2, 2])
def test_a_gaussian_texture_that_is_all_the_image_holds_is_kept(side, blur, rng):
    texture = grain(rng, (side, side), blur)
    assert np.std(denoise(texture) - texture) < 0.1


def test_a_kept_grain_is_named_with_the_sigma_that_removes_it(rng):
    texture = grain(rng, (128, 128), 1)
    result = remove_noise(texture)
    (notice,) = result.notices
    assert "texture or noise. It was kept" in notice
    sigma = float(re.findall(r"[\d.]+\d", notice)[-1])
    assert sigma == pytest.approx(1, rel=0.15)
    assert denoise(texture, sigma).std() < 0.4
    np.testing.assert_allclose(denoise(texture, result.sigma), result.image, atol=1e-4)


def test_a_strong_grain_under_an_object_is_removed_with_a_notice(rng):
    disc = 1.0 * (np.hypot(*np.mgrid[-64:64, -64:64]) < 35)
    noisy = disc + 0.2 * grain(rng, disc.shape, 0.8)
    result = remove_noise(noisy)
    assert gain(result.image, noisy, disc) > 6
    assert "to keep it, lower σ" in result.notices[-1]


@pytest.mark.parametrize("period", [3, 4, 7])
def test_a_weave_around_an_object_is_kept(period, rng):
    rows, cols = np.indices((128, 128))
    weave = 0.12 * np.sin(2 * np.pi * rows / period) * np.sin(2 * np.pi * cols / period)
    clean = np.where(np.hypot(rows - 64, cols - 64) < 22, 0.8, 0.3 + weave)
    assert np.std(denoise(clean + rng.normal(0, 0.01, clean.shape)) - clean) < weave.std() / 4


def test_the_levels_of_a_grain_are_those_of_its_filtered_copies(rng):
    field = grain(rng, (256, 256), 0.7)
    copies = [field.reshape(256 // n, n, -1, n).mean((1, 3)) * n for n in (1, 2, 4)]
    white = rng.normal(size=field.shape)
    expected = [np.std(each - gaussian(each, 1)) / np.std(white - gaussian(white, 1)) for each in copies]
    np.testing.assert_allclose(remove_noise(field + 20 * np.tri(256), method="none").spectrum[:3], expected, rtol=0.15)


def test_a_caption_on_a_blank_image_is_no_noise(reference):
    image = np.zeros((200, 300))
    image[-30:] = reference(lambda: skimage.data.page()[12:42, :300] < 100)
    np.testing.assert_allclose(denoise(image), image, atol=1e-3)


def test_faint_white_noise_on_strong_texture_is_removed(rng, reference):
    clean = reference(lambda: skimage.data.gravel()[:160, :160] / 255)
    noisy = clean + rng.normal(0, 0.02, clean.shape)
    assert gain(denoise(noisy), noisy, clean) > 1


@pytest.mark.parametrize("side", [64, 128, 256])
def test_correlated_noise_is_found_in_a_thumbnail_as_in_the_photograph(side, rng, reference):
    clean = reference(lambda: skimage.data.camera().reshape(side, 512 // side, side, -1).mean((1, 3)) / 255)
    noisy = clean + 0.04 * grain(rng, clean.shape, 0.8)
    result = remove_noise(noisy)
    assert result.sigma == pytest.approx(0.04, rel=0.25)
    assert gain(result.image, noisy, clean) > 2


@pytest.mark.parametrize("part", [np.s_[0, 60:92, :32], np.s_[:, 60:92, :32]])
@pytest.mark.parametrize("channel_axis", [None, -1])
def test_a_plain_part_takes_its_noise_from_the_whole(part, channel_axis, picture, rng):
    clean = np.stack([picture] * 5)
    clean[:, 56:, :36] = 0.3
    noisy = clean + 0.04 * grain(rng, clean.shape, 1)
    if channel_axis:
        clean, noisy = np.stack([clean] * 2, -1), np.stack([noisy, clean + 0.04 * grain(rng, clean.shape, 1)], -1)
    alone, helped = (remove_noise(noisy[part], noise_from=whole, channel_axis=channel_axis) for whole in (None, noisy))
    assert alone.sigma < 0.02
    assert helped.sigma == pytest.approx(0.04, rel=0.35)
    assert gain(helped.image, noisy[part], clean[part]) > 6


def test_white_noise_is_measured_in_the_part_itself(rng):
    whole = rng.normal(size=(64, 200)) * np.where(np.arange(200) < 64, 3, 1)
    assert remove_noise(whole[:, :64], noise_from=whole).sigma == pytest.approx(3, rel=0.1)


@pytest.mark.parametrize("shape", [(8, 30, 2), (30, 30, 3)])
def test_a_whole_that_cannot_hold_the_image_is_refused(shape):
    with pytest.raises(InputError, match="no part of noise_from"):
        remove_noise(np.ones((20, 20, 2)), noise_from=np.ones(shape), channel_axis=2)
