import numpy as np
import pytest

import limner
from limner import InputError
from limner.edges import DETECTORS, boundary_weights, detect_edges, find_edges, remove_noise, score
from limner.edges.gradients import responses
from limner.grid.filters import gaussian
from limner.metrics.edges import edge_scores
from peers import ndi, skimage

STEP = np.repeat([[0.0] * 15 + [3.0] * 15], 20, axis=0)


@pytest.mark.parametrize("smoothing", [1, 2.5])
def test_canny_agrees_with_scikit_image_across_tiles(smoothing, reference):
    image = reference(lambda: skimage.data.camera()[50:330, 100:400] / 255)
    unit = 4 * responses(smoothing, "canny")[0]  # Its Sobel kernels are not normalised.
    theirs = reference(lambda: skimage.feature.canny(image, smoothing, 0.04 * unit, 0.1 * unit, mode="reflect"))
    ours = find_edges(image, smoothing=smoothing, low=0.04, high=0.1).edges
    assert theirs.sum() > 2000
    assert (ours != theirs).sum() < 0.005 * theirs.sum()


@pytest.mark.parametrize(("detector", "weight"), [("sobel", 4), ("prewitt", 3)])
def test_sobel_and_prewitt_equal_scipys(detector, weight, noisy, reference):
    expected = reference(lambda: np.hypot(*(getattr(ndi, detector)(noisy, axis) for axis in (0, 1))))
    np.testing.assert_allclose(find_edges(noisy, detector=detector).strength, expected / weight, atol=1e-5)


@pytest.mark.parametrize("smoothing", [0, 1, 3])
def test_thresholds_are_step_heights_and_a_tie_gives_one_line(smoothing):
    found = find_edges(STEP, smoothing=smoothing, high=2.99)
    assert found.strength.max() == pytest.approx(3, rel=1e-4)
    np.testing.assert_array_equal(np.argwhere(found.edges), [(row, 15) for row in range(1, 19)])
    np.testing.assert_allclose(found.points[:, 1], 14.5, atol=1e-3)
    assert not find_edges(STEP, smoothing=smoothing, high=3.01).edges.any()


def test_points_lie_on_a_circle_to_a_tenth_of_a_pixel():
    rows, cols = np.indices((300, 280))
    found = find_edges(np.clip(120.8 - np.hypot(rows - 150.2, cols - 139.6), 0, 1))
    assert abs(np.hypot(*(found.points - (150.2, 139.6)).T) - 120.3).mean() < 0.1
    assert abs(found.points - np.argwhere(found.edges)).max() <= 0.5001
    assert len(found.points) > 650


def test_hysteresis_keeps_a_weak_edge_only_when_it_joins_a_strong_one():
    image = np.zeros((60, 40))
    image[:, 10:] = np.linspace(1, 0.3, 60)[:, None]
    image[:, 25:] += 0.4
    edges = find_edges(image, low=0.2, high=0.8).edges
    assert edges[1:-1, 9:11].any(1).all()
    assert not edges[:, 20:].any()


def test_a_boundary_between_hues_of_equal_mean_is_found():
    image = np.dstack([STEP, 3 - STEP, 0 * STEP])
    found = find_edges(image, channel_axis=-1)
    assert (found.edges[1:-1].sum(1) == 1).all()
    assert found.strength.max() == pytest.approx(3 * (2 / 3) ** 0.5, rel=1e-4)


def test_grey_stored_as_rgb_gives_the_grey_edges(noisy):
    assert (
        find_edges(np.stack([noisy] * 3), high=0.2, channel_axis=0).edges != find_edges(noisy, high=0.2).edges
    ).sum() <= 2


@pytest.mark.parametrize("detector", DETECTORS)
@pytest.mark.parametrize(
    "image", [np.full((20, 20), 0.3), np.ones((1, 1)), np.arange(30)[None], np.eye(2), np.indices((40, 40))[0]]
)
def test_flat_sloping_and_tiny_images_have_no_edges(image, detector):
    found = detect_edges(image, detector=detector)
    assert not found.edges.any()
    assert found.points.shape == (0, 2)


@pytest.mark.parametrize("method", ["adaptive", "paper", "nlm", "none"])
def test_noise_alone_has_almost_no_edges(method, rng):
    assert detect_edges(rng.normal(size=(128, 128)), method=method).edges.mean() < 0.002


def test_colour_noise_alone_has_almost_no_edges(rng):
    for method in ("adaptive", "none"):
        assert detect_edges(rng.normal(size=(96, 96, 3)), method=method, channel_axis=-1).edges.mean() < 0.002


@pytest.mark.parametrize(("radius", "noise"), [(10, 0), (45, 0), (45, 0.1)])
def test_an_object_on_faint_texture_is_outlined_and_the_texture_is_not(radius, noise, rng):
    beyond = np.hypot(*(np.indices((200, 200)) - 100)) - radius
    texture = gaussian(rng.normal(size=beyond.shape), 1.5)
    image = (beyond < 0) + 0.06 * texture / texture.std() + rng.normal(0, noise, beyond.shape)
    match = edge_scores(detect_edges(image).edges, abs(beyond) < 0.5)
    assert min(match.precision, match.recall) > 0.95


def test_texture_with_nothing_on_it_is_the_subject(reference):
    assert find_edges(reference(lambda: skimage.data.gravel()[:128, :128])).edges.mean() > 0.1


@pytest.mark.parametrize("name", ["grass", "gravel"])
def test_the_texture_around_a_lone_small_object_is_not_marked(name, reference):
    beyond = np.hypot(*np.mgrid[-100:156, -140:116]) - 14
    image = np.where(beyond < 0, 255, reference(lambda: getattr(skimage.data, name)()[128:384, 128:384]) * 0.8)
    match = edge_scores(detect_edges(image).edges, abs(beyond) < 0.5)
    assert min(match.precision, match.recall) > 0.8


def test_a_scale_bar_does_not_hide_grainy_cells_that_fill_the_image(rng):
    cells, grain = (gaussian(rng.normal(size=(256, 256)), blur) for blur in (5, 1.2))
    image = np.tanh(3 * cells / cells.std()) + 0.4 * grain / grain.std()
    marked = image.copy()
    marked[200:206, 50:110] = 8
    before, after = (detect_edges(each).edges[:170].sum() for each in (image, marked))
    assert 0.75 < after / before < 1.33


@pytest.mark.parametrize(("contrast", "blur"), [(0.12, 0.7), (0.5, 4)])
def test_a_faint_or_soft_outline_is_kept_among_many_sharp_ones(contrast, blur, rng):
    rows, cols = np.indices((280, 280))
    beyond = np.hypot(rows - 140, cols - 140) - 28
    sharp = (np.hypot(rows % 40 - 20, cols % 40 - 20) < 11) & (np.maximum(abs(rows - 140), abs(cols - 140)) > 60)
    image = gaussian(sharp, 0.7) + contrast * gaussian(beyond < 0, blur) + rng.normal(0, 0.01, rows.shape)
    match = edge_scores(detect_edges(image).edges & (beyond < 25), abs(beyond) < 0.5)
    assert min(match.precision, match.recall) > 0.95


def test_a_faint_object_is_kept_beside_a_bright_one_and_hot_pixels(rng):
    image = rng.normal(0, 0.01, (200, 200))
    image[20:80, 20:80] += 1
    image[120:180, 120:180] += 0.3
    image[[30, 150], [150, 30]] = 100
    assert find_edges(image).edges[125:175, 118:122].any(1).all()


def test_brightness_and_scale_change_no_edge(noisy):
    expected = limner.detect_edges(noisy)
    for gain, offset in ((1, 1e6), (255, -40)):
        found = limner.detect_edges(gain * noisy + offset)
        np.testing.assert_array_equal(found.edges, expected.edges)
        assert (found.high, found.sigma) == pytest.approx((gain * expected.high, gain * expected.sigma), rel=1e-3)


@pytest.mark.parametrize("turn", [np.flipud, np.fliplr, np.transpose])
def test_edges_turn_with_the_image(turn, noisy):
    options = {"smoothing": 1.5, "high": 0.2}
    np.testing.assert_array_equal(find_edges(turn(noisy), **options).edges, turn(find_edges(noisy, **options).edges))


def test_detection_is_the_two_stages_and_its_reported_values_repeat_it(noisy):
    found, clean = detect_edges(noisy), remove_noise(noisy)
    np.testing.assert_array_equal(found.denoised, clean.image)
    np.testing.assert_array_equal(
        found.edges,
        find_edges(clean.image, weights=boundary_weights(clean.image), removed_noise=clean.coarse_sigma).edges,
    )
    again = detect_edges(noisy, sigma=found.sigma, smoothing=found.smoothing, low=found.low, high=found.high)
    np.testing.assert_array_equal(again.edges, found.edges)


def test_defaults_find_objects_of_unequal_contrast_in_noise(picture, noisy):
    found = detect_edges(noisy)
    scores = score(picture, found.denoised, found.edges)
    assert list(scores) == ["eRMS", "SNR", "PSNR", "SSIM", "Pratt", "precision", "recall"]
    assert min(scores["Pratt"], scores["precision"], scores["recall"]) > 0.9
    assert edge_scores(found.edges, abs(picture - np.roll(picture, 1, 0)) > 0.2).recall > 0.75


@pytest.mark.parametrize(
    "option", [{"smoothing": 3}, {"low": 0.01}, {"high": 0.55}, {"detector": "sobel"}, {"removed_noise": 3}]
)
def test_each_option_has_an_effect(option, noisy):
    assert (find_edges(noisy, **option).edges != find_edges(noisy).edges).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"low": 2, "high": 1}, "above the edge"), ({"smoothing": 1e6}, "smoothing"), ({"detector": "x"}, "detector")],
)
def test_bad_options_are_named_before_any_work(options, message):
    with pytest.raises(InputError, match=message):
        next(detect_edges.steps(STEP, **options))


def framed(image):
    return np.pad(image[2:-2, 2:-2], 2, constant_values=5 * image.max())


def captioned(image):
    image = image.copy()
    image[-24:] = 0
    image[-18:-6, 10:-10:5] = 5 * image.max()
    return image


def with_debris(image):
    image = image.copy()
    image[24:44, 24:44] = 5 * image.max()
    return image


@pytest.mark.parametrize("change", [framed, captioned, with_debris])
@pytest.mark.parametrize("detector", [None, "canny"])
def test_a_frame_a_caption_or_one_bright_object_does_not_set_the_threshold(change, detector, reference):
    image, away = reference(lambda: skimage.data.coins()[20:260, 40:300]).astype(float), np.s_[70:-50, 70:-20]
    before, after = (detect_edges(each, detector=detector).edges[away].sum() for each in (image, change(image)))
    assert 0.75 < after / before < 1.33


@pytest.mark.parametrize("blur", [0.7, 1.5])
def test_correlated_noise_alone_has_almost_no_edges(blur, rng):
    assert detect_edges(gaussian(rng.normal(size=(160, 160)), blur)).edges.mean() < 0.002


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_volume_has_the_edges_of_its_slices(axis, noisy):
    slices = np.stack([noisy[:40, :50], noisy[30:70, 20:70], noisy[50:90, :50]] * 2)
    options = {"smoothing": 1.5, "high": 0.2}
    found = find_edges(np.moveaxis(slices, 0, axis), slice_axis=axis, **options)
    np.testing.assert_array_equal(np.moveaxis(found.edges, axis, 0), [find_edges(s, **options).edges for s in slices])
    assert abs(found.points - np.argwhere(found.edges)).max() <= 0.5001


def test_one_threshold_serves_every_slice_so_that_an_empty_one_has_no_edges(rng):
    radius = np.linalg.norm(np.mgrid[-10:10, -24:24, -24:24] * np.reshape([2.5, 1, 1], (3, 1, 1, 1)), axis=0)
    found = detect_edges((radius < 16) + rng.normal(0, 0.3, radius.shape))
    assert not found.edges[:3].any()
    assert edge_scores(found.edges[10], abs(radius[10] - 16) < 0.5).pratt > 0.85
