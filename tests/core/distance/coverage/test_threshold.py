import numpy as np
import pytest

from limner.distance import find_foreground
from limner.metrics.overlap import overlap_scores
from limner.scenes.masks import ball, corrupt, discs, lines
from limner.scenes.nuclei import nuclei

IMAGE, TRUTH = nuclei(np.random.default_rng(0), (150, 170))


def dice(image, truth=TRUTH):
    return overlap_scores(find_foreground(image).mask, truth > 0).dice


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x,
        lambda x: 1e-6 * (1 - x),
        lambda x: x.astype(float) + 1e9,
        lambda x: x + np.linspace(0, 2, len(x))[:, None] ** 2,
        lambda x: np.where(np.arange(x.size).reshape(x.shape) == 7000, 1000, x),
        lambda x: x + 20 * ball(x.shape, np.array([75, 85]), 7),
        lambda x: np.maximum(x - 0.27, 0),
    ],
    ids=["plain", "dark and faint", "far from zero", "steep background", "hot pixel", "debris", "clipped background"],
)
def test_nuclei_are_found_however_they_are_lit(change):
    assert dice(change(IMAGE)) > 0.88


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("widths", "value"), [(2, 9), (((0, 0), (0, 60)), 0)], ids=["white frame", "black strip"])
def test_a_constant_margin_sets_nothing(sign, widths, value):
    assert dice(np.pad(5 + sign * IMAGE, widths, constant_values=value), np.pad(TRUTH, widths)) > 0.9


def test_shapes_that_are_not_blobs_are_found(rng):
    for truth in (lines(rng, count=4, radius=2), ball((100, 100), np.array([50, 50]), 37)):
        assert dice(truth + rng.normal(0, 0.1, truth.shape), truth) > 0.85


def test_in_a_stained_section_the_nuclei_are_the_objects_and_not_the_gaps():
    gaps = np.roll(TRUTH > 0, 75, 0) | np.roll(TRUTH > 0, 40, 1)
    colours = np.select([TRUTH[..., None] > 0, gaps[..., None]], [[90, 40, 120], [245, 240, 245]], [170, 100, 170])
    assert find_foreground(colours, channel_axis=-1).polarity == "dark"


def test_reported_values_reproduce_the_mask():
    found = find_foreground(IMAGE)
    chosen = {name: getattr(found, name) for name in ("polarity", "smoothing", "flatten", "threshold")}
    np.testing.assert_array_equal(find_foreground(IMAGE, **chosen).mask, found.mask)
    plain = find_foreground(IMAGE, threshold=0.3, adaptive=False)
    np.testing.assert_array_equal(plain.mask, plain.flattened > 0.3)


def test_a_mask_passes_through(rng):
    noisy = corrupt(rng, discs(rng), 0.1, 0.2)
    for image in (noisy, noisy * np.uint8(255), np.where(noisy, 3.0, 8.0)):
        np.testing.assert_array_equal(find_foreground(image).mask, noisy)


def test_blank_images_hold_nothing_and_say_so(rng):
    for image in (np.full((40, 40), 7), np.zeros((1, 1)), rng.normal(size=(100, 100)), np.indices((50, 60)).sum(0)):
        found = find_foreground(image)
        assert found.notices
        assert not found.mask.any()
