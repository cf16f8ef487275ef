import numpy as np
import pytest

from limner import InputError, find_objects, sdt, split_objects
from limner.distance import filter_objects, find_foreground, speck_size
from limner.metrics.objects import object_f1
from limner.scenes.masks import ball, corrupt, discs
from limner.scenes.nuclei import nuclei

PAIR = ball((70, 90), np.array([35, 28]), 16) | ball((70, 90), np.array([35, 57]), 20)


@pytest.fixture(scope="module")
def scene():
    return nuclei(np.random.default_rng(0), (150, 170))


def test_a_bar_is_one_object_and_two_discs_are_two(rng):
    bar = np.pad(np.ones((11, 60), bool), 8)
    for mask, count in ((bar, 1), (PAIR, 2)):
        assert split_objects(mask).max() == count
        assert sum(split_objects(corrupt(rng, mask, 0.05, 0.15)).max() == count for _ in range(20)) >= 18
        np.testing.assert_array_equal(split_objects(mask) > 0, mask)
    assert split_objects(PAIR, depth=sdt(~PAIR * 0.25, p_max=0.75)).max() == 2
    assert split_objects(PAIR, depth=PAIR).max() == 1


def test_a_slanted_bar_among_small_discs_stays_whole():
    rows, columns = np.indices((100, 120))
    bar = (abs(0.93 * rows - 0.37 * columns - 30) < 5.5) & (abs(0.37 * rows + 0.93 * columns - 75) < 35)
    mask = bar | (np.hypot(rows - 8, columns % 15 - 7) < 5)
    assert len(np.unique(split_objects(mask)[bar])) == 1


def test_a_bar_is_one_object_at_any_angle():
    rows, columns = np.indices((76, 76)) - 38
    for angle in np.linspace(0, np.pi / 2, 12):
        across, along = rows * np.cos(angle) + columns * np.sin(angle), columns * np.cos(angle) - rows * np.sin(angle)
        assert split_objects((abs(across) < 5.5) & (abs(along) < 30)).max() == 1


def test_a_dark_rim_does_not_bend_the_background(rng):
    radius = np.hypot(*(np.indices((160, 140)) - np.array([90, 110])[:, None, None]))
    image = np.where(radius < 15, 2, 1 - np.exp(-(radius - 15).clip(0) / 10)) + rng.normal(0, 0.02, radius.shape)
    assert object_f1(find_objects(image), radius < 15) == 1


def test_balls_are_parted_with_spacing():
    mask = (ball((44, 30, 30), np.array([14, 15, 15]), 10) | ball((44, 30, 30), np.array([30, 15, 15]), 10))[::2]
    labels = split_objects(mask, spacing=(2, 1, 1))
    assert labels.max() == 2
    assert labels[7, 15, 15] != labels[15, 15, 15]


def test_the_split_control_runs_from_components_to_every_neck(scene):
    counts = [split_objects(scene[1], split=split).max() for split in (0, 0.01, 0.5, 1)]
    assert counts == sorted(counts)
    assert counts[0] < counts[2]
    assert split_objects(PAIR, split=0).max() == 1


def test_a_dark_seam_tips_the_balance():
    mask = ball((40, 50), np.array([20, 20]), 12) | ball((40, 50), np.array([20, 30]), 12)
    seam = np.tile(np.where(abs(np.arange(50) - 25) < 2, 0.2, 1), (40, 1))
    splits = np.linspace(0.1, 0.9, 9)
    plain, dark = (sum(split_objects(mask, image=image, split=s).max() for s in splits) for image in (None, seam))
    assert dark > plain


def test_filters():
    labels = np.zeros((30, 30), np.int64)
    labels[:5, :5], labels[10:20, 10:20], labels[25, 25] = 4, 10**12, 9
    assert speck_size(labels) == 16
    for options, sizes in (
        ({}, [25, 100]),
        ({"min_size": 0, "max_size": 50}, [25, 1]),
        ({"keep_border": False}, [100]),
    ):
        assert np.bincount(filter_objects(labels, **options).ravel())[1:].tolist() == sizes


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x,
        lambda x: 1e-6 * (1 - x),
        lambda x: (x * 4000 + 30000).astype(np.uint16),
        lambda x: x.astype(float) + 1e9,
        lambda x: x + np.linspace(0, 2, len(x))[:, None] ** 2,
        lambda x: np.where(np.arange(x.size).reshape(x.shape) == 7000, 1000, x),
    ],
    ids=["plain", "dark and faint", "integers", "far from zero", "steep background", "hot pixel"],
)
def test_nuclei_are_found_however_they_are_lit(change, scene):
    image, truth = scene
    assert object_f1(find_objects(change(image)), truth) > 0.9


def test_colour_and_volumes(scene, rng):
    image, truth = scene
    assert object_f1(find_objects(np.dstack([1 - image / 2, 1 - image, 1 - image / 4]), channel_axis=-1), truth) > 0.9
    volume, truth = nuclei(rng, (36, 50, 50), 8, radius=7)
    assert object_f1(find_objects(volume), truth) > 0.85


def test_the_pipeline_is_its_stages_and_reported_values_reproduce_it(scene):
    found = find_foreground(scene[0])
    np.testing.assert_array_equal(find_objects(scene[0]), split_objects(found.mask, image=found.flattened))
    chosen = {name: getattr(found, name) for name in ("polarity", "smoothing", "flatten", "threshold")}
    np.testing.assert_array_equal(find_foreground(scene[0], **chosen).mask, found.mask)
    plain = find_foreground(scene[0], threshold=0.3, adaptive=False)
    np.testing.assert_array_equal(plain.mask, plain.flattened > 0.3)


@pytest.mark.parametrize(
    "options",
    [
        {"polarity": "dark"},
        {"smoothing": 3},
        {"flatten": 0},
        {"flatten": 5},
        {"threshold": 0.4},
        {"adaptive": False},
        {"split": 0},
        {"min_size": 300},
        {"max_size": 300},
        {"keep_border": False},
        {"spacing": (1, 3)},
    ],
    ids=str,
)
def test_each_option_has_an_effect(options, scene):
    assert (find_objects(scene[0][:90, :90], **options) != find_objects(scene[0][:90, :90])).any()


def test_a_mask_passes_through_the_threshold(rng):
    noisy = corrupt(rng, PAIR, 0.1, 0.2)
    for image in (noisy, noisy * np.uint8(255), np.where(noisy, 3.0, 8.0)):
        np.testing.assert_array_equal(find_foreground(image).mask, noisy)


def test_blank_images_hold_no_objects(rng):
    for image in (np.full((40, 40), 7), np.zeros((1, 1)), rng.normal(size=(100, 100)), np.indices((50, 60)).sum(0)):
        assert find_objects(image).max() == 0
        assert find_foreground(image).notices


@pytest.mark.parametrize("shape", [(1, 3), (1, 50), (50, 1), (2, 2), (3, 40), (1, 20, 20), (3, 4, 5)])
def test_any_shape_gives_labels(shape, rng):
    image = rng.random(shape)[::-1] ** 8
    image.flags.writeable = False
    for labels in (find_objects(image), split_objects(image > 0.1), split_objects(np.ones(shape))):
        assert (labels.shape, labels.dtype) == (shape, np.int32)


def test_bad_input_is_named():
    with pytest.raises(InputError, match="polarity"):
        find_objects(PAIR, polarity="light")
    with pytest.raises(InputError, match="same size"):
        split_objects(PAIR, image=PAIR.T)
    with pytest.raises(InputError, match="channel_axis=-1"):
        find_objects(np.zeros((40, 40, 3), np.uint8))


def test_a_noisy_mask_given_as_an_image_is_split_as_the_mask_is(rng):
    for _ in range(5):
        noisy = corrupt(rng, discs(rng, (128, 160), 14))
        np.testing.assert_array_equal(
            find_objects(noisy * np.uint16(40_000), split=0.8), split_objects(noisy, split=0.8)
        )
