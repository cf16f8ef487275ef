from pathlib import Path

import numpy as np
import pytest

from limner import InputError, find_objects, read_image, read_labels, split_objects
from limner.distance import find_foreground
from limner.grid.filters import gaussian
from limner.grid.resample import enlarge
from limner.metrics.objects import object_f1
from limner.scenes.masks import ball, corrupt, discs
from limner.scenes.nuclei import nuclei

SAMPLES = Path(__file__).parents[4] / "static" / "samples"
IMAGE, TRUTH = nuclei(np.random.default_rng(0), (110, 120))


@pytest.mark.parametrize(("name", "floor"), [("nuclei", 0.85), ("tissue", 0.82)])
def test_real_nuclei_that_the_network_never_saw(name, floor):
    image, truth = read_image(SAMPLES / f"{name}.png"), read_labels(SAMPLES / f"{name}-truth.png")
    assert object_f1(find_objects(image.data, channel_axis=image.channel_axis), truth) > floor


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x,
        lambda x: 1e-6 * (1 - x),
        lambda x: (x * 4000 + 30000).astype(np.uint16),
        lambda x: x + np.linspace(0, 2, len(x))[:, None] ** 2,
        lambda x: np.where(np.arange(x.size).reshape(x.shape) == 7000, 1000, x),
        lambda x: np.pad(x[2:-2, 2:-2], 2, constant_values=x.max()),
    ],
    ids=["plain", "dark and faint", "integers", "steep background", "hot pixel", "white frame"],
)
def test_nuclei_are_found_however_they_are_lit(change):
    assert object_f1(find_objects(change(IMAGE)), TRUTH) > 0.9


def test_allowing_for_heavy_noise_finds_more_nuclei(rng, monkeypatch):
    scenes = [nuclei(rng, (96, 96), radius=5) for _ in range(3)]
    scenes = [(image + rng.normal(0, 0.2, image.shape), truth) for image, truth in scenes]

    def score():
        return np.mean([object_f1(find_objects(image), truth) for image, truth in scenes])

    allowing = score()
    monkeypatch.setattr("limner.distance.coverage.images.learned.relative_noise", lambda *_: 0)
    assert allowing > score() + 0.02


def test_a_black_margin_is_no_object_and_hides_none():
    margin = (0, 0), (0, 50)
    assert object_f1(find_objects(np.pad(IMAGE + 5, margin)), np.pad(TRUTH, margin)) > 0.9


def test_colour():
    stained = np.dstack([1 - IMAGE / 2, 1 - IMAGE, 1 - IMAGE / 4])
    assert object_f1(find_objects(stained, channel_axis=-1), TRUTH) > 0.9


def stains(rng):
    """Nuclei, the cytoplasm around them, and spots that have nothing to do with them."""
    cytoplasm = np.clip(3 * gaussian(TRUTH > 0, 6), 0, 1) * (TRUTH == 0)
    spots = 12 * gaussian(rng.random(TRUTH.shape) < 0.005, 1.2)
    return [np.clip(each + rng.normal(0, 0.02, TRUTH.shape), 0, 1) for each in (IMAGE, cytoplasm, spots)]


@pytest.mark.parametrize("route", ["network", "threshold"])
def test_the_nuclear_stain_is_counted_and_not_a_blend(route, rng):
    nuclear, cytoplasm, spots = stains(rng)
    for planes, dtype, gain, offset, place in (
        ([cytoplasm, nuclear], np.float32, 1, 0, 1),
        ([spots, cytoplasm, nuclear], np.uint8, 255, 0, 2),
        ([0 * spots, cytoplasm, nuclear], np.uint8, 255, 0, 2),
        ([nuclear, spots, cytoplasm], np.uint16, 300, 500, 0),
    ):
        image = (np.array(planes) * gain + offset).astype(dtype)
        alone = find_objects(image[place], route=route)
        np.testing.assert_array_equal(find_objects(image, channel_axis=0, route=route), alone)
    assert (find_objects(image, channel_axis=0, channel="all", route=route) != alone).any()
    np.testing.assert_array_equal(
        find_objects(image, channel_axis=0, channel=1, route=route), find_objects(image[1], route=route)
    )


@pytest.mark.parametrize("step", [1, 3, 6])
def test_volumes_with_any_spacing_of_slices(step, rng):
    volume, truth = nuclei(rng, (42, 48, 48), 8, radius=7)
    assert object_f1(find_objects(volume[::step], spacing=(step, 1, 1)), truth[::step]) > 0.85


def test_confluent_cells_are_counted(rng):
    centres = 14 * np.indices((8, 8)).reshape(2, -1).T + 7 + rng.normal(0, 2, (64, 2))
    distances = np.hypot(*(np.indices((112, 112))[..., None] - centres.T[:, None, None]))
    nearest, second = np.moveaxis(np.sort(distances)[..., :2], -1, 0)
    image = gaussian(second - nearest > 1.5, 0.8) + rng.normal(0, 0.05, nearest.shape)
    for each in (image, -image):
        assert object_f1(find_objects(each), distances.argmin(-1) + 1) > 0.9


def test_empty_fields_hold_no_objects(rng):
    noise, light = rng.normal(size=(96, 96)), np.exp(-(np.hypot(*np.mgrid[-48:48, -48:48]) ** 2) / 6000)
    textured = noise, gaussian(noise, 1), enlarge(noise[:48, :48], (96, 96), 2, order=1), rng.poisson(300 * light)
    for image in (*textured, np.full((40, 40), 7), np.zeros((1, 1)), np.indices((50, 60)).sum(0)):
        assert find_objects(image).max() == 0


def test_the_threshold_route_is_its_stages():
    image = IMAGE[:80, :80]
    mask = find_foreground(image).mask
    np.testing.assert_array_equal(find_objects(image, route="threshold"), split_objects(mask))
    np.testing.assert_array_equal(find_objects(image, published=True), split_objects(mask, published=True))


@pytest.mark.parametrize(
    ("route", "options"),
    [
        ("network", {"diameter": 60, "sensitivity": 1, "split": 0, "min_size": 300, "max_size": 300}),
        ("network", {"keep_border": False, "spacing": (1, 3)}),
        ("threshold", {"polarity": "dark", "smoothing": 3, "flatten": 0, "threshold": 0.4, "adaptive": False}),
        ("threshold", {"split": 0, "published": True, "flatten": 5}),
    ],
    ids=str,
)
def test_each_option_has_an_effect(route, options):
    image = IMAGE[:80, :80]
    usual = find_objects(image, route=route)
    for name, value in options.items():
        assert (find_objects(image, route=route, **{name: value}) != usual).any(), name


@pytest.mark.parametrize("shape", [(1, 3), (1, 50), (50, 1), (2, 2), (3, 40), (1, 20, 20), (3, 4, 5)])
def test_any_shape_gives_labels(shape, rng):
    image = rng.random(shape)[::-1] ** 8
    image.flags.writeable = False
    found = [find_objects(image, **options) for options in ({}, {"route": "threshold"}, {"published": True})]
    for labels in (*found, split_objects(image > 0.1), split_objects(np.ones(shape))):
        assert (labels.shape, labels.dtype) == (shape, np.int32)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"polarity": "light"}, "polarity must be"),
        ({"channel": 1}, "channel must be"),
        ({"route": "network", "threshold": 3}, "threshold has no effect"),
        ({"route": "network", "published": True}, "published has no effect"),
        ({"published": True, "diameter": 9}, "diameter has no effect"),
        ({"flatten": 0, "sensitivity": 0.2}, "sensitivity has no effect"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        find_objects(IMAGE, **options)


def test_colour_is_not_taken_for_a_volume():
    with pytest.raises(InputError, match="channel_axis=-1"):
        find_objects(np.zeros((40, 40, 3), np.uint8))


def test_a_noisy_mask_given_as_an_image_is_split_as_the_mask_is(rng):
    noisy = corrupt(rng, discs(rng, (96, 96), 8) | ball((96, 96), np.array([40, 40]), 9))
    np.testing.assert_array_equal(find_objects(noisy * np.uint16(40_000), split=0.8), split_objects(noisy, split=0.8))
