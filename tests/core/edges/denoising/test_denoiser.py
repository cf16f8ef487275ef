from itertools import product

import numpy as np
import pytest

import limner
from limner import InputError
from limner.edges import DENOISERS, denoise, find_edges, remove_noise, shipped_basis
from limner.edges.denoising import adaptive, patches
from limner.metrics.fidelity import psnr
from peers import skimage

ACTIVE = [method for method in DENOISERS if method != "none"]


@pytest.mark.parametrize("step", [1, 3, 8])
def test_the_papers_method_equals_a_loop_over_patches(step, noisy):
    image, basis = noisy[20:39, 5:26], shipped_basis()
    scale, before = np.sqrt(image.var() - 0.1**2), 8 - step
    padded = np.pad(image, (before, 8), "symmetric")
    total, count, densities = np.zeros(padded.shape), np.zeros(padded.shape), basis.densities()
    for row, col in product(*(range(0, length - 7, step) for length in padded.shape)):
        window = np.s_[row : row + 8, col : col + 8]
        codes = densities.shrink(basis.matrix @ padded[window].reshape(64, 1) / scale, 0.1 / scale)
        total[window] += scale * (basis.matrix.T @ codes).reshape(8, 8) + padded[window].mean()
        count[window] += 1
    inside = np.s_[before:-8, before:-8]
    np.testing.assert_allclose(denoise(image, 0.1, method="paper", step=step), total[inside] / count[inside], atol=1e-4)


def test_published_is_the_papers_method_with_its_parameters(noisy):
    expected = denoise(noisy, method="paper", step=1, density="strong")
    np.testing.assert_array_equal(denoise(noisy, published=True), expected)
    found = limner.detect_edges(noisy, published=True)
    np.testing.assert_array_equal(found.denoised, expected)
    np.testing.assert_array_equal(found.edges, find_edges(expected, detector="canny", removed_noise=found.sigma).edges)


def test_nonlocal_means_equals_a_loop_over_pixels(noisy):
    image = np.stack([noisy[10:22, 10:24], noisy[30:42, 10:24]])
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(image, [(0, 0), (8, 8), (8, 8)], "reflect"), (5, 5), (1, 2)
    )
    expected = np.empty(image.shape)
    for row, col in np.ndindex(image.shape[1:]):
        near = windows[:, row : row + 13, col : col + 13]
        distance = ((near - near[:, 6:7, 6:7]) ** 2).mean((0, 3, 4))
        weights = np.exp(-np.maximum(distance - 2 * 0.1**2, 0) / 0.06**2)
        expected[:, row, col] = (weights * near[..., 2, 2]).sum((1, 2)) / weights.sum()
    np.testing.assert_allclose(denoise(image, 0.1, method="nlm", channel_axis=0), expected, atol=1e-4)


def test_the_default_beats_scikit_images_nonlocal_means_on_a_photograph(rng, reference):
    clean = reference(lambda: skimage.data.camera()[80:240, 180:340] / 255)
    noisy = clean + rng.normal(0, 0.1, clean.shape)
    peer = reference(lambda: skimage.restoration.denoise_nl_means(noisy, 5, 6, 0.06, sigma=0.1))
    assert psnr(limner.denoise(noisy), clean) > psnr(peer, clean) + 0.5


def test_faint_detail_keeps_over_half_its_contrast(rng, reference):
    clean = reference(lambda: skimage.data.camera()[350:510, 340:500] / 255)
    result = denoise(clean + rng.normal(0, 0.1, clean.shape))
    kept, whole = (np.median(find_edges(image, smoothing=1.4, high=1).strength) for image in (result, clean))
    assert 0.6 < kept / whole < 1.1


def test_colour_beats_taking_the_channels_apart(rng, reference):
    clean = reference(lambda: skimage.data.astronaut()[60:156, 170:266] / 255)
    noisy = clean + rng.normal(0, 0.1, clean.shape)
    apart = np.dstack([denoise(noisy[..., channel]) for channel in range(3)])
    assert psnr(denoise(noisy, channel_axis=-1), clean) > psnr(apart, clean) + 1


def test_smooth_colour_is_denoised_at_half_size_and_keeps_a_lone_spot(rng, monkeypatch):
    clean = np.tri(96)[..., None] + np.linspace(0, 0.3, 96)[:, None, None] * [1, 0, -1]
    clean[20, 70] += [0.25, -0.5, 0.25]
    noisy = clean + rng.normal(0, 0.05, clean.shape)
    monkeypatch.setattr(adaptive, "_EXCESS", 0)
    whole = denoise(noisy, 0.05, channel_axis=-1)
    monkeypatch.setattr(adaptive, "_EXCESS", 1)
    halved = denoise(noisy, 0.05, channel_axis=-1)
    assert not np.allclose(halved, whole, atol=1e-3)
    assert np.median(abs(halved - clean)) < 1.1 * np.median(abs(whole - clean))
    assert halved[20, 70, 0] - halved[20, 70, 1] > 0.5


def test_a_clean_image_passes_through(picture, reference):
    photograph = reference(lambda: skimage.data.camera()[40:200, 180:340])
    assert psnr(denoise(photograph), photograph) > 45
    drawing = np.where(picture > 0.7, 200, 10)
    result = remove_noise(drawing)
    np.testing.assert_array_equal(result.image, drawing)
    assert "No noise" in result.notices[0]


@pytest.mark.parametrize("sigma", [None, 0.1])
def test_grey_stored_as_rgb_gives_the_grey_result(sigma, noisy):
    result = denoise(np.dstack([noisy] * 3), sigma, channel_axis=-1)
    np.testing.assert_allclose(result, np.dstack([denoise(noisy, sigma)] * 3), atol=2e-3)


@pytest.mark.parametrize("method", ["adaptive", "paper"])
def test_tiles_leave_no_seams(method, noisy, monkeypatch):
    whole = denoise(noisy, method=method)
    monkeypatch.setattr(patches, "_TILE", 11)
    np.testing.assert_allclose(denoise(noisy, method=method), whole, atol=1e-3)


@pytest.mark.parametrize("method", ACTIVE)
def test_any_scale_and_layout_gives_the_same_result(method, noisy):
    image = noisy[:48, :56]
    expected = denoise(image, method=method)
    np.testing.assert_allclose(denoise(1e-20 * image, method=method) * 1e20, expected, atol=2e-3)
    np.testing.assert_allclose(denoise(np.asfortranarray(image + 1e9), method=method) - 1e9, expected, atol=2e-3)
    np.testing.assert_allclose(denoise(image[..., None], method=method, channel_axis=2)[..., 0], expected, atol=1e-6)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.uint16, np.int64, np.float16, ">f4"])
def test_any_dtype_is_taken(dtype, noisy):
    image = (noisy[:24, :24] > 0.3 if dtype is bool else 100 * noisy[:24, :24].clip(0, 1)).astype(dtype)
    result = denoise(image, 5)
    assert result.dtype == (np.float64 if dtype is np.int64 else np.float32)
    np.testing.assert_allclose(result, denoise(image.astype(float), 5), atol=1e-3)


@pytest.mark.parametrize("method", ACTIVE)
def test_no_noise_or_no_contrast_returns_the_input(method, noisy):
    np.testing.assert_array_equal(denoise(noisy, 0, method=method), noisy)
    for sigma in (None, 3):
        np.testing.assert_array_equal(denoise(np.full((9, 9, 3), 7), sigma, method=method, channel_axis=-1), 7)


@pytest.mark.parametrize("method", ACTIVE)
@pytest.mark.parametrize("shape", [(1, 1), (1, 200), (200, 1), (2, 3), (5, 17)])
def test_tiny_and_thin_images_get_no_noisier(method, shape, rng):
    image = rng.normal(size=shape)
    for sigma in (None, 1, 1e30):
        result = denoise(image, sigma, method=method)
        assert result.shape == shape
        assert result.std() <= image.std() * (0.6 if image.size > 100 else 1) + 1e-6


@pytest.mark.parametrize("option", [{"sigma": 0.05}, {"step": 4}, {"density": "mild"}, {"method": "dct"}])
def test_each_option_has_an_effect(option, noisy):
    assert not np.allclose(denoise(noisy, **{"method": "paper"} | option), denoise(noisy, method="paper"), atol=1e-3)


def test_previews_start_useful_and_end_at_the_result(picture, noisy):
    steps = [(now.fraction, now.preview and now.preview()) for now in remove_noise.steps(noisy)]
    previews = [image for _, image in steps if image is not None]
    assert (np.diff([fraction for fraction, _ in steps]) >= 0).all()
    assert psnr(previews[0], picture) > psnr(noisy, picture) + 5
    np.testing.assert_array_equal(previews[-1], denoise(noisy))


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (np.full((9, 9), np.nan), {}, "NaN"),
        (np.ones((9, 9, 3)), {}, "channel_axis"),
        (np.ones((9, 9)), {"sigma": -1}, "sigma"),
        (np.ones((9, 9)), {"sigma": np.nan}, "sigma"),
        (np.ones((9, 9)), {"step": 9, "published": True}, "step"),
        (np.ones((9, 9)), {"step": 1.5, "published": True}, "step"),
        (np.ones((9, 9)), {"method": "bm3d"}, "method"),
        (np.ones((9, 9)), {"density": "thin", "published": True}, "density"),
        (np.ones((9, 9)), {"step": 2}, "step has no effect"),
        (np.ones((9, 9)), {"density": "mild", "method": "nlm"}, "density has no effect"),
        (np.ones((9, 9)), {"basis": shipped_basis(), "method": "dct"}, "basis has no effect"),
        (np.ones((9, 9)), {"sigma": 1, "method": "none"}, "sigma has no effect"),
        (np.ones((9, 9)), {"published": True, "method": "adaptive"}, "not the paper's"),
        (np.ones((9, 9)), {"basis": "mine.basis"}, "Basis.load"),
    ],
)
def test_bad_input_is_named(image, options, message):
    with pytest.raises(InputError, match=message):
        denoise(image, **options)
